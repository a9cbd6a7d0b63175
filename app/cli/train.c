/* tensorscope-cli train: a new run, a resumed one or a branch. */
#include "cli/train.h"

#include <stdio.h>

#define SLICE_SECONDS 0.1
#define STORE_SECONDS 2

static void
clear_job (Job *job)
{
  g_clear_pointer (&job->trainer, ts_trainer_free);
  g_clear_pointer (&job->run, ts_run_unref);
  g_clear_pointer (&job->project, ts_project_unref);
  ts_data_flags_clear (&job->data);
  for (int i = 0; i < MOST_SETTINGS; i++)
    g_free (job->settings[i]);
  g_strfreev (job->sweep);
  g_free (job->init);
  g_free (job->log);
  g_free (job->weights);
  g_free (job->project_path);
  g_free (job->name);
  g_free (job->resume);
  g_free (job->preset);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, clear_job)

static bool
parse (Job *job, GError **error)
{
  const GOptionArg file = G_OPTION_ARG_FILENAME, whole = G_OPTION_ARG_INT64;
  const GOptionEntry own[] = {
    { "x", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &job->data.x,
      "The inputs, a sample a row; repeat it for several by name", "[NAME=]SOURCE" },
    { "y", 0, 0, file, &job->data.y, "The targets", "SOURCE" },
    { "test-x", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &job->data.test_x, "Inputs to validate on",
      "[NAME=]SOURCE" },
    { "test-y", 0, 0, file, &job->data.test_y, "Their targets", "SOURCE" },
    { "split", 0, 0, G_OPTION_ARG_DOUBLE, &job->split, "Or hold out this share (0)", "SHARE" },
    { "preset", 0, 0, G_OPTION_ARG_STRING, &job->preset, "Fit a model to the data, for MODEL",
      "linear|mlp|cnn|autoencoder|transformer" },
    { "steps", 0, 0, whole, &job->steps, "The step to stop after", "N" },
    { "epochs", 0, 0, whole, &job->epochs, "Or the epoch (1)", "N" },
    { "init", 0, 0, file, &job->init, "Starting weights, by name", "FILE" },
    { "log", 0, 0, file, &job->log, "Write the metrics", "OUT.csv" },
    { "save-weights", 0, 0, file, &job->weights, "Write the final weights", "FILE" },
    { "project", 0, 0, file, &job->project_path, "Keep the run here", "P" },
    { "run", 0, 0, G_OPTION_ARG_STRING, &job->name, "The new run's name", "NAME" },
    { "resume", 0, 0, G_OPTION_ARG_STRING, &job->resume, "Go on with a run of the project", "RUN" },
    { "at", 0, 0, whole, &job->at, "Branch: repeat this step and go on from it", "STEP" },
    { "sweep", 0, 0, G_OPTION_ARG_STRING_ARRAY, &job->sweep,
      "A run for each value of a setting; repeat it for every combination", "KEY=A,B,..." },
    { "queue", 0, 0, G_OPTION_ARG_NONE, &job->queue, "Train the runs that a sweep left waiting",
      NULL },
    { "no-shuffle", 0, 0, G_OPTION_ARG_NONE, &job->no_shuffle, "Take the samples in order", NULL },
  };
  g_autoptr (GArray) entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));

  g_array_append_vals (entries, own, G_N_ELEMENTS (own));
  for (guint i = 0; ts_settings_get_info (i); i++) {
    const TsSettingInfo *info = ts_settings_get_info (i);
    GOptionEntry entry = {
      info->key, 0, 0, G_OPTION_ARG_STRING, &job->settings[i], info->help, info->placeholder
    };

    if (!g_str_equal (info->key, "device"))
      g_array_append_val (entries, entry);
  }
  return ts_cli_parse (job->cli, (GOptionEntry *) entries->data, 0, 1, error);
}

static bool
has_recipe (const Job *job)
{
  for (int i = 0; i < MOST_SETTINGS; i++)
    if (job->settings[i])
      return true;
  return job->cli->n_args || job->cli->device || job->preset || job->sweep || job->resume
         || job->name || job->init || job->no_shuffle || job->split != 0 || job->steps != UNSET
         || job->epochs != UNSET || job->at != UNSET;
}

static const char *
find_misuse (const Job *job)
{
  int n_models = job->cli->n_args + (job->preset != NULL);

  if ((job->sweep || job->queue) && !job->project_path)
    return "--sweep and --queue need --project";
  if (job->queue)
    return has_recipe (job) ? "the runs of --queue have their models and settings already" : NULL;
  if (job->steps != UNSET && job->epochs != UNSET)
    return "give --steps or --epochs, not both";
  if ((job->steps != UNSET && job->steps < 0) || (job->epochs != UNSET && job->epochs < 0)
      || job->steps > 1000000000000000 || job->epochs > 1000000000)
    return "--steps takes a number from 0 to 10^15, and --epochs one from 0 to 10^9";
  if ((job->name || job->resume) && !job->project_path)
    return "--run and --resume need --project";
  if (job->resume && (job->preset || job->init || job->split != 0))
    return "a resumed run keeps its weights and split, and takes no preset";
  if (job->resume)
    return job->at != UNSET && job->steps != UNSET && job->steps < job->at - 1
               ? "--steps is the step to stop after, so it cannot come before --at"
               : NULL;
  if (job->at != UNSET)
    return "--at needs --resume";
  if (n_models != 1)
    return "name one MODEL, or a --preset, or a run to --resume";
  if (!job->data.x || !job->data.y)
    return "--x and --y are needed";
  if (!job->data.test_x != !job->data.test_y)
    return "--test-x and --test-y go together";
  if (job->split != 0 && (job->data.test_x || !(job->split > 0 && job->split < 1)))
    return "--split takes a share between 0 and 1, in place of --test-x and --test-y";
  return NULL;
}

static bool
apply_flags (const Job *job, TsSettings *settings, GError **error)
{
  g_autoptr (GError) bad = NULL;

  for (guint i = 0; ts_settings_get_info (i); i++)
    if (job->settings[i]
        && !ts_settings_set_text (settings, ts_settings_get_info (i)->key, job->settings[i], &bad))
      return ts_cli_usage_error (error, "--%s", bad->message);
  settings->shuffle &= !job->no_shuffle;

  g_autoptr (GArray) points =
      job->sweep ? ts_sweep_expand (settings, (const char *const *) job->sweep, &bad) : NULL;
  if (bad)
    return ts_cli_usage_error (error, "--sweep: %s", bad->message);
  if (job->resume && !job->cli->device)
    return true;

  TsDevice *device = ts_device_find (job->cli->device ?: "auto", error);
  if (device)
    g_strlcpy (settings->device, ts_device_get_info (device)->name, sizeof settings->device);
  return device != NULL;
}

static bool
check_outputs (const Job *job, GError **error)
{
  g_autofree char *name = job->weights ? g_ascii_strdown (job->weights, -1) : NULL;

  if (name && !g_str_has_suffix (name, ".npz") && !g_str_has_suffix (name, ".safetensors"))
    return ts_cli_usage_error (error, "--save-weights writes .npz or .safetensors");
  return ts_cli_check_writable (job->log, error) && ts_cli_check_writable (job->weights, error);
}

static char *
write_preset (const Job *job, TsDataset *data, GError **error)
{
  for (TsPreset preset = 0; preset < TS_N_PRESETS; preset++)
    if (g_str_equal (job->preset, ts_preset_get_name (preset)))
      return ts_preset_write (preset, ts_dataset_get_part (data, TS_DATA_X)->tensor,
                              ts_dataset_get_part (data, TS_DATA_Y)->tensor,
                              ts_dataset_get_classes (data), error);
  ts_cli_usage_error (error, "there is no preset '%s'", job->preset);
  return NULL;
}

static bool
choose_name (Job *job, const char *stem, GError **error)
{
  g_auto (GStrv) taken =
      job->project ? ts_project_list_runs (job->project, error) : g_new0 (char *, 1);

  for (char **name = taken; job->sweep && name && *name; name++)
    (*name)[strcspn (*name, " ")] = '\0';
  if (taken && !job->name)
    job->name = ts_run_find_free_name (stem, (const char *const *) taken);
  return taken != NULL;
}

static bool
open_project (Job *job, TsProjectMode mode, GError **error)
{
  return !job->project_path || (job->project = ts_project_open (job->project_path, mode, error));
}

static bool
start_run (Job *job, TsSettings *settings, GError **error)
{
  g_autofree char *script = NULL;

  if (!ts_data_flags_check (&job->data, error)
      || (!job->preset && !(script = ts_syntax_read_file (job->cli->args[0], error))))
    return false;
  settings->batch = (script ? ts_script_find_fixed_batch (script) : 0) ?: settings->batch;
  if (!apply_flags (job, settings, error))
    return false;

  g_autoptr (TsDataset) data = ts_cli_load_data (job->cli, &job->data, script, job->split, error);
  g_autofree char *file = job->preset ? g_strconcat (job->preset, ".tscript", NULL)
                                      : g_filename_display_basename (job->cli->args[0]);
  if (!data || (job->preset && !(script = write_preset (job, data, error)))
      || !open_project (job, TS_PROJECT_CREATE, error)
      || !choose_name (job, job->sweep ? "sweep" : "run", error))
    return false;
  job->run = ts_run_new (job->name, file, script, data, settings);
  return true;
}

/* With a MODEL, the branch goes on with that script. */
static bool
branch_run (Job *job, int64_t step, const TsSettings *settings, GError **error)
{
  g_autoptr (TsRun) parent = g_steal_pointer (&job->run);
  g_auto (GStrv) taken = ts_project_list_runs (job->project, error);
  bool is_edited = job->cli->n_args > 0;

  if (!taken || !ts_run_check_step (parent, step, error))
    return false;

  g_autofree char *file = is_edited ? g_filename_display_basename (job->cli->args[0]) : NULL;
  g_autofree char *script = is_edited ? ts_syntax_read_file (job->cli->args[0], error)
                                      : g_strdup (ts_run_get_script_at (parent, step, NULL));
  if (!script)
    return false;
  if (!job->name)
    job->name = ts_run_name_branch (parent, step, settings, script, (const char *const *) taken);
  job->run = ts_run_new_edited_branch (parent, job->name, step, file, script, error);
  return job->run != NULL;
}

static bool
resume_run (Job *job, TsSettings *settings, GError **error)
{
  if (!open_project (job, TS_PROJECT_WRITE, error)
      || !(job->run = ts_project_dup_run (job->project, job->resume, error)))
    return false;

  int64_t step = job->at != UNSET ? job->at : ts_run_get_n_steps (job->run) + 1;
  bool branches = job->at != UNSET || job->cli->n_args > 0
                  || (job->name && !g_str_equal (job->name, job->resume));

  *settings = ts_run_get_settings (job->run, step);
  return apply_flags (job, settings, error)
         && (!branches || branch_run (job, step, settings, error))
         && ts_cli_find_data (job->cli, &job->data, job->project, job->run, error);
}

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
ts_train_make_trainer (Job *job, GError **error)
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
  if (job->trainer && job->project)
    ts_trainer_set_store (job->trainer, store_checkpoint, job->project);
  return job->trainer && store (job, error);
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

bool
ts_cli_train (TsCli *cli, GError **error)
{
  g_auto (Job) job = { cli, .steps = UNSET, .epochs = UNSET, .at = UNSET };
  TsSettings settings = ts_settings_default ();

  if (!parse (&job, error))
    return false;
  if (find_misuse (&job))
    return ts_cli_usage_error (error, "%s", find_misuse (&job));
  if (job.queue)
    return check_outputs (&job, error) && ts_train_queue (&job, error);
  if (!check_outputs (&job, error)
      || !(job.resume ? resume_run : start_run) (&job, &settings, error))
    return false;
  if (job.sweep)
    return ts_train_sweep (&job, &settings, error);
  ts_train_set_goal (&job, &settings);
  return ts_train_make_trainer (&job, error) && ts_train_carry_out (&job, error);
}
