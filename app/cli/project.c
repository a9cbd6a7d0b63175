/* The commands that read a project or add to it: put and runs. */
#include "cli/report.h"
#include "render/chart/run-chart.h"

#include <stdio.h>

void
ts_cli_print_message (TsMessageKind kind, const char *text, gpointer unused)
{
  ts_cli_clear_progress ();
  fprintf (kind == TS_MESSAGE_PRINT ? stdout : stderr, "%s\n", text);
}

bool
ts_cli_put (TsCli *cli, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);

  if (!ts_cli_parse (cli, NULL, 2, G_MAXINT, error))
    return false;

  /* All is read first, so that a bad source leaves the project as it was. */
  for (int i = 1; i < cli->n_args; i++) {
    g_auto (GStrv) pair = g_strsplit (cli->args[i], "=", 2);

    if (!pair[0] || !*pair[0] || !pair[1])
      return ts_cli_usage_error (error, "'%s' is not NAME=SOURCE", cli->args[i]);
    if (g_ptr_array_find_with_equal_func (names, pair[0], g_str_equal, NULL))
      return ts_cli_usage_error (error, "the name '%s' is given twice", pair[0]);

    TsArray *array = ts_cli_read_source (cli, pair[1], error);
    if (!array)
      return false;
    g_ptr_array_add (names, g_strdup (pair[0]));
    g_ptr_array_add (arrays, array);
  }

  g_autoptr (TsProject) project = ts_project_open (cli->args[0], TS_PROJECT_CREATE, error);
  for (guint i = 0; project && i < names->len; i++) {
    ts_cli_show_progress ((double) i / names->len, "Saving %s", (char *) names->pdata[i]);
    if (!ts_project_put_array (project, TS_SHELF_SAVED, names->pdata[i], arrays->pdata[i],
                               cli->cancellable, error))
      return false;
  }
  return project && ts_check_mapped_tensors (error);
}

static void
print_value (TsRun *run, const char *series)
{
  double value;

  if (ts_run_find_value (run, series, G_MAXINT64, NULL, &value))
    printf ("  %10.4g", value);
  else
    printf ("  %10s", "-");
}

static void
print_run (TsRun *run, const char *name, int width)
{
  int64_t n_steps = ts_run_get_n_steps (run), branch_step;
  TsSettings settings = ts_run_get_settings (run, n_steps);
  const char *parent = ts_run_get_parent (run, &branch_step);
  g_autofree char *failure = ts_run_dup_failure (run);
  g_autofree char *optimizer = ts_settings_dup_text (&settings, "optimizer");

  printf ("%s%*s  %8" G_GINT64_FORMAT, name, width - (int) g_utf8_strlen (name, -1), "", n_steps);
  print_value (run, TS_SERIES_LOSS);
  print_value (run, TS_SERIES_TEST_LOSS);
  if (ts_run_get_script (run))
    printf ("  %s, %s at %g, batch %" G_GINT64_FORMAT ", %s", ts_run_get_file (run), optimizer,
            settings.lr, settings.batch, settings.device);
  else
    printf ("  an imported log");
  if (parent)
    printf ("; from %s at step %" G_GINT64_FORMAT, parent, branch_step);
  if (failure)
    printf ("; stopped at %s", failure);
  putchar ('\n');
}

static bool
list_runs (TsProject *project, GError **error)
{
  g_auto (GStrv) names = ts_project_list_runs (project, error);
  int width = (int) strlen ("run");

  if (!names)
    return false;
  for (char **name = names; *name; name++)
    width = MAX (width, (int) g_utf8_strlen (*name, -1));
  printf ("%-*s  %8s  %10s  %10s  %s\n", width, "run", "steps", "loss", "test loss", "about");
  for (char **name = names; *name; name++) {
    g_autoptr (TsRun) run = ts_project_dup_run (project, *name, error);
    if (!run)
      return false;
    print_run (run, *name, width);
  }
  return true;
}

static bool
import_log (TsCli *cli, const char *path, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) for_warnings = ts_cli_open_source (cli, path, &member, error);
  g_autoptr (TsRun) run = for_warnings ? ts_run_import_log (path, error) : NULL;
  g_autoptr (TsProject) project =
      run ? ts_project_open (cli->args[0], TS_PROJECT_CREATE, error) : NULL;

  if (project && cli->n_args == 2)
    ts_run_set_name (run, cli->args[1]);
  return project && ts_project_put_run (project, run, cli->cancellable, error);
}

static bool
export_run (TsRun *run, const char *path, GError **error)
{
  g_autofree char *name = g_ascii_strdown (path ?: ".csv", -1);
  g_autofree char *text = NULL;

  if (g_str_has_suffix (name, ".csv"))
    text = ts_run_to_csv (run);
  else if (g_str_has_suffix (name, ".py"))
    text = ts_run_to_pytorch (run, error);
  else
    return ts_save_loss_chart (&run, 1, NULL, path, error);
  if (!path)
    fputs (text, stdout);
  return text && (!path || g_file_set_contents (path, text, -1, error));
}

static bool
print_difference (TsProject *project, TsRun *run, const char *other_name, GError **error)
{
  g_autoptr (TsRun) other = ts_project_dup_run (project, other_name, error);

  if (!other || !ts_run_check_step (run, 1, error) || !ts_run_check_step (other, 1, error))
    return false;

  g_autofree char *name = ts_run_dup_name (run);
  g_autofree char *lines = ts_scripts_compare (ts_run_get_script (other), ts_run_get_script (run));
  if (*lines)
    printf ("--- %s\n+++ %s\n%s", other_name, name, lines);
  return true;
}

bool
ts_cli_runs (TsCli *cli, GError **error)
{
  g_autofree char *output = NULL;
  g_autofree char *log = NULL;
  g_autofree char *other = NULL;
  const GOptionEntry options[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      "Write the run's log, its loss chart or a PyTorch program", "OUT.csv|svg|png|pdf|py" },
    { "import", 0, 0, G_OPTION_ARG_FILENAME, &log, "Add a log from elsewhere as RUN", "LOG.csv" },
    { "diff", 0, 0, G_OPTION_ARG_STRING, &other, "Print how RUN's script differs from another's",
      "OTHER" },
    G_OPTION_ENTRY_NULL,
  };

  if (!ts_cli_parse (cli, options, 1, 2, error))
    return false;
  if (output && (log || cli->n_args == 1))
    return ts_cli_usage_error (error, "-o needs a RUN, and no --import");
  if (other && (output || log || cli->n_args == 1))
    return ts_cli_usage_error (error, "--diff needs a RUN, and no -o or --import");
  if (log)
    return import_log (cli, log, error);

  g_autoptr (TsProject) project = ts_project_open (cli->args[0], TS_PROJECT_READ, error);
  if (!project || cli->n_args == 1)
    return project && list_runs (project, error);

  g_autoptr (TsRun) run = ts_project_dup_run (project, cli->args[1], error);
  if (run && other)
    return print_difference (project, run, other, error);
  return run && export_run (run, output, error);
}
