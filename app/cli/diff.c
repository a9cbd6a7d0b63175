/* tensorscope-cli diff: how far two files, or two tensors, are apart. */
#include "cli/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char *const statuses[] = {
  [TS_MATCH_DIFFERENT] = "different",   [TS_MATCH_OTHER_SHAPE] = "other_shape",
  [TS_MATCH_UNREADABLE] = "unreadable", [TS_MATCH_ONLY_IN_A] = "only_in_a",
  [TS_MATCH_ONLY_IN_B] = "only_in_b",   [TS_MATCH_CLOSE] = "close",
  [TS_MATCH_EQUAL] = "equal",
};

static JsonObject *
describe (const TsComparison *row)
{
  JsonObject *object = json_object_new ();
  const TsDifference *d = &row->difference;

  json_object_set_string_member (object, "name", row->name);
  json_object_set_string_member (object, "status", statuses[row->match]);
  json_object_set_int_member (object, "place", row->place);
  if (ts_comparison_has_figures (row)) {
    json_object_set_double_member (object, "max_abs", d->max_abs);
    json_object_set_int_member (object, "mismatched", d->mismatched);
    json_object_set_int_member (object, "non_finite", d->non_finite);
    json_object_set_int_member (object, "count", d->count);
    json_object_set_double_member (object, "mean_abs", d->mean_abs);
    json_object_set_double_member (object, "max_rel", d->max_rel);
    json_object_set_double_member (object, "cosine", d->cosine);
    if (row->match != TS_MATCH_EQUAL)
      ts_json_set_ints (object, "worst_index", (TsInts){ d->worst_index, row->a->shape.n });
  } else {
    json_object_set_null_member (object, "max_abs");
    json_object_set_null_member (object, "mismatched");
  }
  if (row->a != NULL) {
    json_object_set_string_member (object, "dtype_a", row->a->type_name);
    ts_json_set_ints (object, "shape_a", row->a->shape);
  }
  if (row->b != NULL) {
    json_object_set_string_member (object, "dtype_b", row->b->type_name);
    ts_json_set_ints (object, "shape_b", row->b->shape);
  }
  if (row->problem != NULL)
    json_object_set_string_member (object, "error", row->problem);
  return object;
}

static char *
dup_remark (const TsComparison *row)
{
  if (row->a == NULL || row->b == NULL)
    return g_strdup (row->a != NULL ? "only in A" : "only in B");
  if (row->match == TS_MATCH_UNREADABLE)
    return g_strdup (row->problem);
  if (row->match == TS_MATCH_OTHER_SHAPE) {
    g_autofree char *a = ts_ints_to_string (row->a->shape);
    g_autofree char *b = ts_ints_to_string (row->b->shape);

    return g_strdup_printf ("the shapes differ: %s and %s", a, b);
  }

  GString *remark = g_string_new (NULL);
  if (row->difference.non_finite > 0)
    g_string_printf (remark, "%" PRId64 " not finite  ", row->difference.non_finite);
  if (strcmp (row->a->type_name, row->b->type_name) != 0)
    g_string_append_printf (remark, "%s and %s", row->a->type_name, row->b->type_name);
  return g_string_free (remark, FALSE);
}

static void
print_table (GPtrArray *rows, guint n_different)
{
  static const char *const headings[] = { "name",    "mismatched", "of",      "max abs",
                                          "max rel", "cosine",     "worst at" };
  g_autoptr (TsTextTable) table = ts_text_table_new ("lrrrrrl");

  for (size_t i = 0; i < G_N_ELEMENTS (headings); i++)
    ts_text_table_add (table, "%s", headings[i]);
  ts_text_table_end_row (table, NULL);
  for (guint i = 0; i < rows->len; i++) {
    const TsComparison *row = rows->pdata[i];
    const TsDifference *d = &row->difference;
    g_autofree char *remark = dup_remark (row);

    ts_text_table_add (table, "%s", row->name);
    if (ts_comparison_has_figures (row)) {
      g_autofree char *worst = ts_ints_to_string ((TsInts){ d->worst_index, row->a->shape.n });

      ts_text_table_add (table, "%" PRId64, d->mismatched);
      ts_text_table_add (table, "%" PRId64, d->count);
      ts_text_table_add_number (table, d->max_abs, 3);
      ts_text_table_add_number (table, d->max_rel, 3);
      ts_text_table_add_number (table, d->cosine, 8);
      ts_text_table_add (table, "%s", row->match != TS_MATCH_EQUAL ? worst : "-");
    }
    ts_text_table_end_row (table, remark);
  }
  ts_text_table_print (table);
  if (n_different > 1 && ts_comparisons_find_first (rows))
    printf ("The first in the file is %s\n", ts_comparisons_find_first (rows)->name);
  printf ("%u of %u differ\n", n_different, rows->len);
}

static TsArray *
read_table (TsFile *file, const TsMember *member)
{
  return g_str_equal (ts_file_get_format_name (file), "CSV")
             ? ts_file_read (file, member, NULL, NULL)
             : NULL;
}

/* Cells are paired by their place, which means little if the columns are not the same. */
static void
warn_of_names (TsFile *file_a, TsFile *file_b, const TsComparison *row)
{
  g_autoptr (TsArray) a = ts_comparison_has_figures (row) ? read_table (file_a, row->a) : NULL;
  g_autoptr (TsArray) b = a != NULL ? read_table (file_b, row->b) : NULL;

  for (int64_t column = 0; b != NULL && column < b->shape[1]; column++) {
    const char *name_a = ts_array_get_column_name (a, column);
    const char *name_b = ts_array_get_column_name (b, column);

    if (name_a != NULL && name_b != NULL && !g_str_equal (name_a, name_b)) {
      fprintf (stderr, "%s: warning: column %" PRId64 " is “%s” in A, but “%s” in B\n", row->name,
               column + 1, name_a, name_b);
      return;
    }
  }
}

static bool
parse_tolerance (const char *option, const char *text, double *value, GError **error)
{
  char *end;

  if (text == NULL)
    return true;
  *value = g_ascii_strtod (text, &end);
  return (end != text && *end == '\0' && *value >= 0 && isfinite (*value))
         || ts_cli_usage_error (error, "%s takes a number from 0 up, such as 1e-5, not “%s”",
                                option, text);
}

bool
ts_cli_diff (TsCli *cli, GError **error)
{
  g_autofree char *rtol = NULL;
  g_autofree char *atol = NULL;
  gboolean json = FALSE;
  const GOptionEntry options[] = {
    { "rtol", 0, 0, G_OPTION_ARG_STRING, &rtol, "The tolerance relative to B (1e-5)", "R" },
    { "atol", 0, 0, G_OPTION_ARG_STRING, &atol, "The absolute tolerance (1e-8)", "A" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL },
    { NULL },
  };
  TsTolerance tolerance = TS_DEFAULT_TOLERANCE;
  TsMonitor monitor = ts_cli_make_monitor (cli, "Comparing");
  const TsMember *member_a, *member_b;

  if (!ts_cli_parse (cli, options, 2, 2, error)
      || !parse_tolerance ("--rtol", rtol, &tolerance.rtol, error)
      || !parse_tolerance ("--atol", atol, &tolerance.atol, error))
    return false;

  g_autoptr (TsFile) a = ts_cli_open_source (cli, cli->args[0], &member_a, error);
  g_autoptr (TsFile) b =
      a != NULL ? ts_cli_open_source (cli, cli->args[1], &member_b, error) : NULL;
  g_autoptr (GPtrArray) rows =
      b != NULL ? ts_compare_files (a, member_a, b, member_b, tolerance, &monitor, error) : NULL;
  if (rows == NULL)
    return false;

  g_autoptr (JsonArray) list = json_array_new ();
  const char *problem = NULL;
  guint n_different = 0;

  ts_cli_clear_progress ();
  for (guint i = 0; i < rows->len; i++) {
    const TsComparison *row = rows->pdata[i];

    warn_of_names (a, b, row);
    n_different += row->match < TS_MATCH_CLOSE;
    problem = problem != NULL ? problem : row->problem;
    if (json)
      json_array_add_object_element (list, describe (row));
  }

  if (json)
    ts_cli_print_json_list (list);
  else
    print_table (rows, n_different);
  cli->status = n_different > 0 ? TS_EXIT_DIFFERENT : TS_EXIT_DONE;
  if (problem != NULL)
    g_set_error_literal (error, TS_ERROR, TS_ERROR_FORMAT, problem);
  return problem == NULL;
}
