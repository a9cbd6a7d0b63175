/* tensorscope-cli train --sweep and --queue. All of a sweep's runs are in the project before the
 * first is trained, so nothing is lost when it is interrupted. */
#include "cli/train.h"

#include <stdio.h>

static void
put_down_run (Job *job)
{
  g_clear_pointer (&job->trainer, ts_trainer_free);
  g_clear_pointer (&job->run, ts_run_unref);
}

static bool
is_same_recipe (TsRun *stored, TsRun *wanted)
{
  int64_t step = ts_run_get_n_steps (wanted) + 1;
  TsSettings a = ts_run_get_settings (stored, step), b = ts_run_get_settings (wanted, step);
  g_autoptr (TsDataset) data = ts_run_dup_dataset (wanted);
  int64_t stored_at, wanted_at;

  memcpy (a.device, b.device, sizeof a.device);
  return g_strcmp0 (ts_run_get_parent (stored, &stored_at), ts_run_get_parent (wanted, &wanted_at))
             == 0
         && stored_at == wanted_at
         && g_strcmp0 (ts_run_get_script (stored), ts_run_get_script (wanted)) == 0
         && ts_settings_equal (&a, &b) && ts_run_get_split (stored) == ts_run_get_split (wanted)
         && ts_run_set_dataset (stored, data, NULL) && ts_runs_start_alike (stored, wanted);
}

/* The same command again goes on with the runs that it has made. */
static bool
take_up_stored (Job *job, const char *name, GError **error)
{
  g_autoptr (TsRun) stored = ts_project_dup_run (job->project, name, error);

  if (stored && !is_same_recipe (stored, job->run))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                 "there already is a run '%s', with another model, data, settings or start; give "
                 "the sweep another name with --run",
                 name);
  if (*error)
    return false;
  ts_run_set_goal (stored, MAX (job->steps, ts_run_get_n_steps (stored)));
  ts_run_set_queued (stored, ts_run_get_n_steps (stored) < job->steps);
  return ts_project_put_run (job->project, stored, NULL, error);
}

/* Only a trainer puts starting weights into a run. The first also shows whether the script runs. */
static bool
queue_point (Job *job, TsRun *base, const char *name, TsSettings settings, bool is_first,
             const char *const *taken, GError **error)
{
  g_autoptr (TsDataset) data = ts_run_dup_dataset (base);
  const char *script = ts_run_get_script (base);
  g_autofree char *own_weights = ts_script_dup_weights_path (script, ".");
  bool has_weights = job->init || own_weights;

  job->run = job->resume ? ts_run_new_branch (base, name, ts_run_get_n_steps (base) + 1, error)
                         : ts_run_new (name, ts_run_get_file (base), script, data, &settings);
  if (!job->run)
    return false;
  ts_train_set_goal (job, &settings);
  if (g_strv_contains (taken, name))
    return (!has_weights || ts_train_start_trainer (job, error))
           && take_up_stored (job, name, error);
  ts_run_set_queued (job->run, true);
  return is_first || has_weights
             ? ts_train_make_trainer (job, error)
             : ts_project_put_run (job->project, job->run, job->cli->cancellable, error);
}

/* "log.csv" becomes "log seed=1.csv". */
static char *
name_output (const char *path, const char *suffix)
{
  const char *dot = path ? strrchr (path, '.') : NULL;

  if (!path || !dot || strchr (dot, '/'))
    return path ? g_strconcat (path, " ", suffix, NULL) : NULL;
  return g_strdup_printf ("%.*s %s%s", (int) (dot - path), path, suffix, dot);
}

/* `data` is that of the run before, which this one most likely shares. */
static bool
train_stored (Job *job, const char *name, TsDataset **data, GError **error)
{
  if (!(job->run = ts_project_dup_run (job->project, name, error)))
    return false;
  g_free (job->name);
  job->name = g_strdup (name);
  job->steps = ts_run_get_goal (job->run);
  if (!(*data && ts_run_set_dataset (job->run, *data, NULL))
      && !ts_cli_find_data (job->cli, &job->data, job->project, job->run, error))
    return false;
  g_clear_pointer (data, ts_dataset_unref);
  *data = ts_run_dup_dataset (job->run);

  bool has_trainer = ts_train_make_trainer (job, error);
  if (has_trainer)
    ts_train_carry_out (job, error);
  if (g_cancellable_is_cancelled (job->cli->cancellable))
    return !*error;
  if (!has_trainer)
    ts_run_set_failure (job->run, (*error)->message);
  ts_run_set_queued (job->run, false);
  return ts_project_put_run (job->project, job->run, NULL, *error ? NULL : error) && !*error;
}

/* Each run's outputs are named by what its name has after `skip` bytes. */
static bool
train_all (Job *job, const GPtrArray *names, size_t skip, TsDataset *known, GError **error)
{
  g_autoptr (TsDataset) data = known ? ts_dataset_ref (known) : NULL;
  g_autofree char *log = g_steal_pointer (&job->log);
  g_autofree char *weights = g_steal_pointer (&job->weights);
  guint n_failed = 0;

  /* The runs have their weights by now, and their names. */
  g_clear_pointer (&job->init, g_free);
  job->resume = job->resume ?: g_strdup ("");
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *suffix = g_strdelimit (g_strdup ((char *) names->pdata[i] + skip), "/", '-');
    g_autoptr (GError) failure = NULL;

    job->log = name_output (log, suffix);
    job->weights = name_output (weights, suffix);

    bool trained = train_stored (job, names->pdata[i], &data, &failure);
    put_down_run (job);
    g_clear_pointer (&job->log, g_free);
    g_clear_pointer (&job->weights, g_free);
    if (g_cancellable_is_cancelled (job->cli->cancellable)) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                   "interrupted in run %u of %u; train --project %s --queue goes on", i + 1,
                   names->len, job->project_path);
      return false;
    }
    if (!trained)
      fprintf (stderr, "%s: %s\n", (char *) names->pdata[i], failure->message);
    n_failed += !trained;
  }
  if (n_failed > 0)
    g_set_error (error, TS_ERROR, TS_ERROR_TRAIN, "%u of %u runs failed", n_failed, names->len);
  return n_failed == 0;
}

bool
ts_train_sweep (Job *job, const TsSettings *settings, GError **error)
{
  g_autoptr (TsRun) base = g_steal_pointer (&job->run);
  g_autoptr (TsDataset) data = ts_run_dup_dataset (base);
  g_autoptr (GArray) points = ts_sweep_expand (settings, (const char *const *) job->sweep, error);
  g_auto (GStrv) taken = points ? ts_project_list_runs (job->project, error) : NULL;
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *stem = g_strdup (job->name ?: job->resume);
  int64_t steps = job->steps;

  if (!taken)
    return false;

  /* An edited script gets its state from a trainer, and branches name the run that they come of. */
  if (job->resume) {
    g_autoptr (TsTrainer) trainer =
        ts_trainer_new (base, &(TsTrainerOptions){ .listener = ts_cli_print_message },
                        job->cli->cancellable, error);

    if (!trainer)
      return false;
    ts_run_set_name (base, job->resume);
  }
  for (guint i = 0; i < points->len; i++) {
    const TsSweepPoint *point = &g_array_index (points, TsSweepPoint, i);

    g_ptr_array_add (names, g_strconcat (stem, " ", point->suffix, NULL));
    job->steps = steps;
    if (!queue_point (job, base, names->pdata[i], point->settings, i == 0,
                      (const char *const *) taken, error))
      return false;
    put_down_run (job);
  }
  return train_all (job, names, strlen (stem) + 1, data, error);
}

bool
ts_train_queue (Job *job, GError **error)
{
  job->project = ts_project_open (job->project_path, TS_PROJECT_WRITE, error);

  g_auto (GStrv) queued = job->project ? ts_project_list_queued_runs (job->project, error) : NULL;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (char **name = queued; name && *name; name++)
    g_ptr_array_add (names, *name);
  if (queued && !*queued)
    fprintf (stderr, "%s: no run is waiting\n", job->project_path);
  return queued && train_all (job, names, 0, NULL, error);
}
