/* tensorscope-cli train: a new run, a resumed one or a branch. */
#include "cli/train.h"

#include <stdio.h>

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
