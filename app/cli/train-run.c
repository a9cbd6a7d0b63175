/* tensorscope-cli train: taking one run to its goal, and keeping its results. */
#include "cli/train.h"

#include <stdio.h>

#define SLICE_SECONDS 0.1
#define STORE_SECONDS 2

/* Whether a new goal lies past the step at which the rate falls to zero, and no flag says so. */
static bool
outlasts_schedule (const Job *job, const TsSettings *settings)
{
  for (guint i = 0; ts_settings_get_info (i); i++)
    if (job->settings[i] && g_str_equal (ts_settings_get_info (i)->key, "horizon"))
      return false;
  return job->steps > ts_run_get_goal (job->run) && settings->lr > 0
         && ts_settings_get_rate (settings, job->steps) == 0;
}

static void
stretch_schedule (const Job *job, TsSettings *settings)
{
  fprintf (stderr,
           "The schedule's horizon moves from step %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
           ", or the rate would be 0; --horizon chooses another\n",
           settings->horizon, job->steps);
  settings->horizon = job->steps;
}

void
ts_train_set_goal (Job *job, TsSettings *settings)
{
  int64_t epoch = ts_run_count_epoch_steps (job->run, settings->batch);

  if (job->steps == UNSET && job->epochs == UNSET && job->resume)
    job->steps = ts_run_get_goal (job->run);
  else if (job->steps == UNSET)
    job->steps = epoch * (job->epochs == UNSET ? 1 : job->epochs);
  if (settings->schedule != TS_SCHEDULE_CONSTANT && settings->horizon == 0)
    settings->horizon = job->steps;
  else if (job->resume && outlasts_schedule (job, settings))
    stretch_schedule (job, settings);
  ts_run_set_goal (job->run, MAX (job->steps, ts_run_get_n_steps (job->run)));
  ts_run_change_settings (job->run, settings);
}

static bool
store (Job *job, GError **error)
{
  return !job->project || ts_project_put_run (job->project, job->run, NULL, error);
}

/* What fails here is tried again, and reported, by the next regular write. */
static void
store_checkpoint (TsRun *run, gpointer project)
{
  ts_project_put_run (project, run, NULL, NULL);
}

bool
ts_train_start_trainer (Job *job, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) for_warnings =
      job->init ? ts_cli_open_source (job->cli, job->init, &member, NULL) : NULL;
  g_autoptr (TsTensorMap) weights = NULL;

  g_autofree char *own =
      job->resume || job->preset
          ? NULL
          : ts_script_dup_weights_path (ts_run_get_script (job->run), job->cli->args[0]);

  if ((job->init || own)
      && !(weights = ts_starting_weights_load (job->init, own, job->cli->cancellable, error)))
    return false;
  job->trainer = ts_trainer_new (job->run,
                                 &(TsTrainerOptions){ .no_fallback = job->cli->no_fallback,
                                                      .diagnostics = job->project != NULL,
                                                      .weights = weights,
                                                      .listener = ts_cli_print_message,
                                                      .forgets = !job->project,
                                                      .unattended = true },
                                 job->cli->cancellable, error);
  return job->trainer != NULL;
}

bool
ts_train_make_trainer (Job *job, GError **error)
{
  if (!ts_train_start_trainer (job, error))
    return false;
  if (job->project)
    ts_trainer_set_store (job->trainer, store_checkpoint, job->project);
  return store (job, error);
}

static char *
describe_progress (TsRun *run, int64_t step)
{
  static const char *const shown[][2] = { { TS_SERIES_LOSS, "loss" },
                                          { TS_SERIES_TEST_LOSS, "validation loss" },
                                          { TS_SERIES_TEST_ACCURACY, "validation accuracy" } };
  GString *text = g_string_new (NULL);
  double value;

  g_string_printf (text, "step %" G_GINT64_FORMAT, step);
  for (size_t i = 0; i < G_N_ELEMENTS (shown); i++)
    if (ts_run_find_value (run, shown[i][0], step, NULL, &value))
      g_string_append_printf (text, ", %s %.4g", shown[i][1], value);
  return g_string_free (text, FALSE);
}

static bool
train (Job *job, GError **error)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  int64_t first = ts_run_get_n_steps (job->run), done = first;
  double next_store = STORE_SECONDS;

  while (done < job->steps) {
    if (!ts_trainer_train (job->trainer, job->steps, SLICE_SECONDS, job->cli->cancellable, error))
      return false;
    done = ts_run_get_n_steps (job->run);

    g_autofree char *progress = describe_progress (job->run, done);
    ts_cli_show_progress ((double) (done - first) / (double) (job->steps - first), "%s", progress);
    if (g_timer_elapsed (timer, NULL) >= next_store) {
      /* A reader that holds the file for long only puts the writing off. */
      if (!store (job, error) && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_BUSY))
        return false;
      g_clear_error (error);
      next_store = g_timer_elapsed (timer, NULL) + STORE_SECONDS;
    }
  }

  g_autofree char *summary = describe_progress (job->run, job->steps);
  ts_cli_clear_progress ();
  printf ("%s%s%s", job->project ? job->name ?: job->resume : "", job->project ? ": " : "",
          summary);
  if (done > first)
    printf (" (%.4g steps/s)", (double) (done - first) / g_timer_elapsed (timer, NULL));
  putchar ('\n');
  return !job->project || ts_trainer_checkpoint (job->trainer, NULL, error);
}

static bool
save_weights (Job *job, GError **error)
{
  int64_t step = MIN (job->steps, ts_run_get_n_steps (job->run)) + 1;
  g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (job->trainer, step, NULL, error);

  return weights && ts_tensor_map_save (weights, job->weights, NULL, error);
}

/* However training ended, each output is still written. Of several errors the first is returned. */
static bool
keep_results (Job *job, GError *failure, GError **error)
{
  GError *errors[] = { failure, NULL, NULL, NULL };
  g_autofree char *log = job->log ? ts_run_to_csv (job->run) : NULL;

  store (job, &errors[1]);
  if (log)
    g_file_set_contents (job->log, log, -1, &errors[2]);
  if (job->weights)
    save_weights (job, &errors[3]);

  ts_cli_clear_progress ();
  for (size_t i = 0; i < G_N_ELEMENTS (errors); i++) {
    if (errors[i] && *error && !g_str_equal (errors[i]->message, (*error)->message))
      fprintf (stderr, "%s\n", errors[i]->message);
    if (errors[i] && !*error)
      *error = g_steal_pointer (&errors[i]);
    g_clear_error (&errors[i]);
  }
  return !*error;
}

bool
ts_train_carry_out (Job *job, GError **error)
{
  GError *failure = NULL;

  train (job, &failure);
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    g_clear_error (&failure);
    g_set_error (&failure, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                 "training was interrupted after step %" G_GINT64_FORMAT,
                 ts_run_get_n_steps (job->run));
  }
  return keep_results (job, failure, error);
}
