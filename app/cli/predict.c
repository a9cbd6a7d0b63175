/* tensorscope-cli predict: a run's outputs for new data. */
#include "cli/report.h"

static void
show_progress (double fraction, gpointer unused)
{
  ts_cli_show_progress (fraction, "Predicting");
}

static bool
read_inputs (TsCli *cli, const TsDataFlags *flags, TsRun *run, TsDataChoice *inputs,
             GPtrArray *arrays, GError **error)
{
  const char *const *names = ts_run_get_input_names (run), *sources[TS_MOST_DATA_PARTS];

  if (!ts_data_flags_sort (flags, names, sources, error))
    return false;
  for (int i = 0; names ? names[i] != NULL : i == 0; i++) {
    const char *source = sources[ts_data_part_for_input (i, false)];

    if (!source)
      return ts_cli_usage_error (error, "the run needs --x %s=SOURCE too", names ? names[i] : "x");
    inputs[i] = (TsDataChoice){ { .label = source }, ts_cli_read_source (cli, source, error) };
    if (!inputs[i].array)
      return false;
    g_ptr_array_add (arrays, inputs[i].array);
  }
  return true;
}

bool
ts_cli_predict (TsCli *cli, GError **error)
{
  g_auto (TsDataFlags) flags = { 0 };
  g_autofree char *output = NULL;
  gint64 step = G_MININT64;
  const GOptionEntry entries[] = {
    { "x", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.x,
      "The inputs, a sample a row; repeat it for several by name", "[NAME=]SOURCE" },
    { "at", 0, 0, G_OPTION_ARG_INT64, &step,
      "With the weights before this step's update (the final ones)", "STEP" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the outputs", "OUT.npy|npz|csv..." },
    G_OPTION_ENTRY_NULL,
  };

  if (!ts_cli_parse (cli, entries, 2, 2, error))
    return false;
  if (!flags.x || !output)
    return ts_cli_usage_error (error, "--x and -o are needed");

  TsTrainerOptions options = { .no_fallback = cli->no_fallback, .listener = ts_cli_print_message };
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);
  g_autoptr (TsProject) project = ts_project_open (cli->args[0], TS_PROJECT_READ, error);
  g_autoptr (TsRun) run = project ? ts_project_dup_run (project, cli->args[1], error) : NULL;
  TsDataChoice inputs[TS_MOST_INPUTS];

  step = run && step == G_MININT64 ? ts_run_get_n_steps (run) + 1 : step;
  if (!run || !ts_run_check_step (run, step, error) || !ts_cli_check_writable (output, error)
      || !read_inputs (cli, &flags, run, inputs, arrays, error)
      || (cli->device && !(options.device = ts_device_find (cli->device, error)))
      || !ts_project_load_run_data (project, run, NULL, cli->cancellable, error))
    return false;

  g_autoptr (TsTrainer) trainer = ts_trainer_new (run, &options, cli->cancellable, error);
  return trainer
         && ts_trainer_predict (trainer, step, inputs, NULL, output,
                                &(TsMonitor){ cli->cancellable, show_progress }, error);
}
