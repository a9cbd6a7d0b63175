/* tensorscope-cli overview: the figures of a checkpoint's tensors and modules, and their drift. */
#include "cli/report.h"
#include "render/chart/drift-chart.h"

#include <math.h>

static bool
measure (TsCli *cli, TsOverview *overview, GError **error)
{
  TsMonitor monitor = ts_cli_make_monitor (cli, "Reading");
  const TsMonitor *quiet = TS_MONITOR (cli->cancellable);

  for (guint i = 0; i < overview->tensors->len; i++) {
    TsOverviewRow *row = overview->tensors->pdata[i];
    g_autoptr (GError) problem = NULL;
    TsFigures figures;
    bool is_read = ts_member_measure (overview->file, row->member, overview->n_files - 1, &figures,
                                      quiet, &problem);
    g_autoptr (GArray) drift =
        is_read && overview->n_files
            ? ts_member_measure_drift (overview->file, row->member, quiet, &problem)
            : NULL;

    if (!ts_monitor_update (&monitor, (double) i / overview->tensors->len, error))
      return false;
    ts_overview_row_set_figures (row, &figures,
                                 row->member->problem
                                     ?: problem ? problem->message
                                                : NULL);
    if (drift)
      ts_overview_row_set_drift (row, drift);
  }
  ts_cli_clear_progress ();
  return true;
}

static void
list_tree (GPtrArray *rows, TsOverviewRow *module, int depth)
{
  for (guint i = 0; module->children && module->depth + 1 < depth && i < module->children->len;
       i++) {
    g_ptr_array_add (rows, module->children->pdata[i]);
    list_tree (rows, module->children->pdata[i], depth);
  }
}

static void
add_row (TsTextTable *table, const TsOverviewRow *row, bool is_tree, int64_t n_files)
{
  static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
  g_autofree char *shape = row->member ? ts_ints_to_string (row->shape) : g_strdup ("");
  g_autoptr (GString) note = g_string_new (row->problem);

  ts_text_table_add (table, "%*s%s", is_tree ? 2 * MAX (0, row->depth) : 0, "",
                     !row->parent ? "total"
                     : is_tree    ? row->label
                                  : row->name);
  ts_text_table_add (table, "%s", row->type_name ?: "");
  ts_text_table_add (table, "%s", shape);
  for (const char *const *key = ts_overview_get_keys () + 2; *key && (key[1] || n_files); key++) {
    double number = ts_overview_row_get_number (row, *key, n_files - 1);

    if (isnan (number))
      ts_text_table_add (table, "-");
    else if (g_str_equal (*key, "zeros"))
      ts_text_table_add (table, "%.3g%%", 100 * number);
    else
      ts_text_table_add_number (table, number,
                                g_str_equal (*key, "size") || g_str_equal (*key, "bad") ? 15 : 4);
  }
  for (int i = 0; row->member && row->figures.n_finite > 1 && i < TS_OVERVIEW_BINS; i += 2)
    g_string_append (
        note, bars[(int) ceilf (8 * fmaxf (row->figures.bins[i], row->figures.bins[i + 1]))]);
  if (row->weight && row->parent && (!is_tree || !row->parent->weight))
    g_string_append_printf (note, "%sof %s", note->len ? "  " : "", row->weight->name);
  ts_text_table_end_row (table, note->len ? g_strchomp (note->str) : NULL);
}

static JsonObject *
describe (const TsOverviewRow *row)
{
  JsonObject *object = json_object_new ();
  JsonArray *drift = row->drift ? json_array_new () : NULL;

  json_object_set_string_member (object, "name", row->name);
  json_object_set_string_member (object, "dtype", row->type_name);
  json_object_set_int_member (object, "tensors", row->n_tensors);
  if (row->member)
    ts_json_set_ints (object, "shape", row->shape);
  for (const char *const *key = ts_overview_get_keys () + 2; key[1]; key++)
    json_object_set_double_member (object, *key, ts_overview_row_get_number (row, *key, -1));
  for (guint i = 0; drift && i < row->drift->len; i++)
    json_array_add_double_element (drift, ts_overview_row_get_drift (row, i, TS_DRIFT_FROM_FIRST));
  if (drift)
    json_object_set_array_member (object, "drift", drift);
  if (row->weight)
    json_object_set_string_member (object, "of", row->weight->name);
  if (row->problem)
    json_object_set_string_member (object, "error", row->problem);
  return object;
}

static void
print_rows (const GPtrArray *rows, bool as_json, bool is_tree, int64_t n_files)
{
  g_autoptr (TsTextTable) table = ts_text_table_new ("lllrrrrrrr");
  g_autoptr (JsonArray) list = json_array_new ();

  for (const char *const *key = ts_overview_get_keys (); *key && (key[1] || n_files); key++) {
    if (g_str_equal (*key, "size"))
      ts_text_table_add (table, "shape");
    ts_text_table_add (table, "%s", *key);
  }
  ts_text_table_end_row (table, NULL);
  for (guint i = 0; i < rows->len; i++)
    if (as_json)
      json_array_add_object_element (list, describe (rows->pdata[i]));
    else
      add_row (table, rows->pdata[i], is_tree, n_files);
  if (as_json)
    ts_cli_print_json_list (list);
  else
    ts_text_table_print (table);
}

bool
ts_cli_overview (TsCli *cli, GError **error)
{
  g_autofree char *sort = NULL, *chart = NULL;
  gboolean json = FALSE;
  int depth = G_MAXINT;
  const GOptionEntry options[] = {
    { "sort", 0, 0, G_OPTION_ARG_STRING, &sort,
      "List just the tensors, by name, dtype, size, rms, min, max, zeros, bad or drift; -KEY puts "
      "the greatest first",
      "KEY" },
    { "depth", 0, 0, G_OPTION_ARG_INT, &depth, "List only N levels of modules", "N" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &chart,
      "Draw each layer's drift over a folder of checkpoints", "FILE.svg|png|pdf" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL },
    { NULL },
  };
  const TsMember *only;

  if (!ts_cli_parse (cli, options, 1, 1, error))
    return false;

  const char *key = sort ? sort + (*sort == '-') : NULL;
  if (key && !g_strv_contains (ts_overview_get_keys (), key))
    return ts_cli_usage_error (
        error, "--sort takes name, dtype, size, rms, min, max, zeros, bad or drift, not '%s'", key);

  g_autoptr (TsFile) file = ts_cli_open_source (cli, cli->args[0], &only, error);
  g_autoptr (TsOverview) overview = file ? ts_overview_new (file) : NULL;
  if (file && chart && overview->n_files == 0)
    return ts_cli_usage_error (
        error, "-o draws the drift over several files, so give a folder or a pattern");
  if (!file || !measure (cli, overview, error))
    return false;

  g_autoptr (GPtrArray) rows =
      key ? g_ptr_array_copy (overview->tensors, NULL, NULL) : g_ptr_array_new ();
  if (key)
    ts_overview_sort (rows, key, *sort == '-', overview->n_files - 1);
  else
    list_tree (rows, overview->root, depth);
  g_ptr_array_add (rows, overview->root);
  print_rows (rows, json, !key, overview->n_files);
  return !chart || ts_save_drift_chart (overview, chart, error);
}
