/* The commands that read a project or add to it: put and runs. */
#include "cli/report.h"
#include "render/chart/run-chart.h"

#include <stdio.h>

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
print_value (TsRun *run, const char *key)
{
  int width = MAX (10, (int) strlen (key));
  double value;
  g_autofree char *fact = ts_run_dup_fact (run, key, &value);

  if (isnan (value))
    printf ("  %*s", width, fact ?: "-");
  else
    printf ("  %*.4g", width, value);
}

static void
print_run (TsRun *run, int width, const char *shown)
{
  g_autofree char *name = ts_run_dup_name (run);
  int64_t n_steps = ts_run_get_n_steps (run), branch_step;
  TsSettings settings = ts_run_get_settings (run, n_steps);
  const char *parent = ts_run_get_parent (run, &branch_step);
  g_autofree char *failure = ts_run_dup_failure (run);
  g_autofree char *optimizer = ts_settings_dup_text (&settings, "optimizer");

  printf ("%s%*s  %8" G_GINT64_FORMAT, name, width - (int) g_utf8_strlen (name, -1), "", n_steps);
  print_value (run, TS_SERIES_LOSS);
  print_value (run, TS_SERIES_TEST_LOSS);
  if (shown)
    print_value (run, shown);
  if (ts_run_get_script (run))
    printf ("  %s, %s at %g, batch %" G_GINT64_FORMAT ", %s", ts_run_get_file (run), optimizer,
            settings.lr, settings.batch, settings.device);
  else
    printf ("  an imported log");
  if (parent)
    printf ("; from %s at step %" G_GINT64_FORMAT, parent, branch_step);
  if (failure)
    printf ("; stopped at %s", failure);
  puts (ts_run_is_queued (run) ? "; queued" : "");
}

static bool
list_runs (const GPtrArray *runs, const char *sort)
{
  const char *shown = sort ? sort + (*sort == '-') : NULL;
  int width = (int) strlen ("run");

  if (shown
      && g_strv_contains ((const char *[]){ "name", "steps", "loss", "test_loss", NULL }, shown))
    shown = NULL;
  for (guint i = 0; i < runs->len; i++) {
    g_autofree char *name = ts_run_dup_name (runs->pdata[i]);

    width = MAX (width, (int) g_utf8_strlen (name, -1));
  }
  printf ("%-*s  %8s  %10s  %10s", width, "run", "steps", "loss", "test loss");
  if (shown)
    printf ("  %10s", shown);
  puts ("  about");
  for (guint i = 0; i < runs->len; i++)
    print_run (runs->pdata[i], width, shown);
  return true;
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

  g_autofree char *notice =
      g_str_has_suffix (name, ".py") && text ? ts_run_dup_pytorch_notice (run) : NULL;
  if (notice)
    ts_cli_print_message (TS_MESSAGE_NOTICE, notice, NULL);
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
  g_autofree char *filter = NULL;
  g_autofree char *sort = NULL;
  g_autofree char *other = NULL;
  g_auto (GStrv) metrics = NULL;
  const GOptionEntry options[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      "Write a run's log, chart or PyTorch program; of several, their means by seed",
      "OUT.csv|svg|png|pdf|py" },
    { "import", 0, 0, G_OPTION_ARG_FILENAME, &log, "Add a log from elsewhere as RUN",
      "LOG.csv|DIR" },
    { "filter", 0, 0, G_OPTION_ARG_STRING, &filter, "Take only the runs that pass",
      "'lr=0.1 loss<2'" },
    { "sort", 0, 0, G_OPTION_ARG_STRING, &sort, "Order by a setting or a result; -KEY falls",
      "KEY" },
    { "metric", 0, 0, G_OPTION_ARG_STRING_ARRAY, &metrics,
      "What -o draws or tabulates; repeat it for several", "NAME" },
    { "diff", 0, 0, G_OPTION_ARG_STRING, &other, "Print how RUN's script differs from another's",
      "OTHER" },
    G_OPTION_ENTRY_NULL,
  };

  if (!ts_cli_parse (cli, options, 1, G_MAXINT, error))
    return false;
  if (log && (output || filter || sort || metrics || cli->n_args > 2))
    return ts_cli_usage_error (error, "--import takes just PROJECT and a RUN to name");
  if (metrics && !output)
    return ts_cli_usage_error (error, "--metric needs -o");
  if (other && (output || log || filter || sort || cli->n_args != 2))
    return ts_cli_usage_error (error, "--diff needs one RUN, and no other option");
  if (log)
    return ts_cli_import_runs (cli, log, error);

  g_autoptr (TsProject) project = ts_project_open (cli->args[0], TS_PROJECT_READ, error);
  g_autoptr (GError) failure = NULL;
  if (!project)
    return false;

  g_autoptr (TsRun) run = cli->n_args == 2 && !filter && !sort && !metrics
                              ? ts_project_dup_run (project, cli->args[1], &failure)
                              : NULL;
  if (run)
    return other ? print_difference (project, run, other, error) : export_run (run, output, error);

  g_autoptr (GPtrArray) runs =
      other ? NULL : ts_cli_choose_runs (cli, project, filter, sort, failure ? NULL : error);
  if (!runs && failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  return runs
         && (output ? ts_cli_export_means (runs, (const char *const *) metrics, output, error)
                    : list_runs (runs, sort));
}
