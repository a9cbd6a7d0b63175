/* Several runs of a project: choosing them, and writing their means and bands. */
#include "cli/report.h"
#include "render/chart/run-chart.h"

/* A name stands for its own run, and for those of the sweep or the folder that is called so. */
static bool
is_meant (const char *name, const char *given)
{
  return g_pattern_match_simple (given, name)
         || (g_str_has_prefix (name, given) && strchr (" /", name[strlen (given)]));
}

static bool
check_names (TsCli *cli, char **names, GError **error)
{
  for (int i = 1; i < cli->n_args; i++) {
    char **name = names;

    while (*name && !is_meant (*name, cli->args[i]))
      name++;
    if (!*name) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s: there is no run '%s'",
                   cli->args[0], cli->args[i]);
      return false;
    }
  }
  return true;
}

static int
compare_runs (gconstpointer a, gconstpointer b, gpointer data)
{
  const char *key = data;

  return ts_run_compare_by (*(TsRun *const *) a, *(TsRun *const *) b, key + (*key == '-'),
                            *key == '-');
}

static bool
sort_runs (GPtrArray *runs, const char *key, GError **error)
{
  double number;

  g_ptr_array_sort_with_data (runs, compare_runs, (char *) key);

  g_autofree char *fact =
      runs->len ? ts_run_dup_fact (runs->pdata[0], key + (*key == '-'), &number) : NULL;
  return fact || runs->len == 0
         || ts_cli_usage_error (error, "no run has a setting or a result '%s'",
                                key + (*key == '-'));
}

GPtrArray *
ts_cli_choose_runs (TsCli *cli, TsProject *project, const char *filter, const char *sort,
                    GError **error)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref);
  g_auto (GStrv) names = ts_project_list_runs (project, error);

  if (!names || !check_names (cli, names, error))
    return NULL;
  for (char **name = names; *name; name++) {
    bool is_chosen = cli->n_args == 1;

    for (int i = 1; i < cli->n_args; i++)
      is_chosen |= is_meant (*name, cli->args[i]);

    g_autoptr (TsRun) run = is_chosen ? ts_project_dup_run (project, *name, error) : NULL;
    if (is_chosen && !run)
      return NULL;
    if (run && ts_run_matches (run, filter ?: ""))
      g_ptr_array_add (runs, g_steal_pointer (&run));
  }
  return !sort || sort_runs (runs, sort, error) ? g_steal_pointer (&runs) : NULL;
}

static bool
check_metrics (const GPtrArray *runs, const char *const *metrics, GError **error)
{
  g_auto (GStrv) known = ts_runs_list_metrics ((TsRun *const *) runs->pdata, runs->len);

  for (; metrics && *metrics; metrics++) {
    bool is_known = g_strv_contains ((const char *const *) known, *metrics);

    for (guint i = 0; i < runs->len && !is_known; i++)
      is_known = ts_run_find_metric (runs->pdata[i], *metrics) != NULL;
    if (!is_known) {
      g_autofree char *list = g_strjoinv (", ", known);

      return ts_cli_usage_error (error, "there is no metric '%s'; the runs have %s", *metrics,
                                 list);
    }
  }
  return runs->len > 0 || ts_cli_usage_error (error, "no run is chosen");
}

bool
ts_cli_export_means (const GPtrArray *runs, const char *const *metrics, const char *path,
                     GError **error)
{
  g_autoptr (GPtrArray) groups = ts_runs_group_by_seed ((TsRun *const *) runs->pdata, runs->len);
  g_autofree char *name = g_ascii_strdown (path, -1);

  if (!check_metrics (runs, metrics, error))
    return false;
  if (g_str_has_suffix (name, ".py"))
    return ts_cli_usage_error (error, "a PyTorch program is of one RUN");
  if (!g_str_has_suffix (name, ".csv"))
    return ts_save_charts (groups, metrics ?: (const char *[]){ TS_SERIES_LOSS, NULL }, NULL, path,
                           error);

  g_autofree char *text = ts_run_groups_to_csv (groups, metrics);
  return g_file_set_contents (path, text, -1, error);
}
