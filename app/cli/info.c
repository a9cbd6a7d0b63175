/* tensorscope-cli info: what a file holds. */
#include "cli/metadata.h"
#include "cli/report.h"
#include "render/array/settings.h"

#include <inttypes.h>

typedef struct {
  const TsMember *member;
  TsFile *file;
  bool is_first_of_all; /* so it speaks for the file too */
  TsArray *array;       /* set if there are statistics */
  TsStatistics statistics;
  const char *problem;
  bool has_missing;
} Entry;

/* An extreme as the file holds it, which a double may not be able to. */
static char *
dup_extreme (const Entry *entry, const int64_t *index, double value)
{
  GString *text = g_string_new (NULL);

  if (entry->statistics.finite == 0)
    g_string_append (text, "-");
  else if (ts_dtype_is_complex (entry->array->dtype))
    ts_dtype_append_element (text, TS_FLOAT64, &value);
  else
    ts_array_append_element (entry->array, index, text);
  return g_string_free (text, FALSE);
}

static void
set_extreme (JsonObject *object, const char *key, const Entry *entry, const int64_t *index,
             double value)
{
  g_autofree char *text = dup_extreme (entry, index, value);
  int64_t integer;

  if (ts_dtype_is_integer (entry->array->dtype)
      && g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    json_object_set_int_member (object, key, integer);
  else
    json_object_set_double_member (object, key, value);
}

static JsonObject *
describe (const Entry *entry)
{
  JsonObject *object = json_object_new ();
  const TsStatistics *s = &entry->statistics;

  json_object_set_string_member (object, "name", entry->member->name);
  json_object_set_string_member (object, "dtype", entry->member->type_name);
  ts_json_set_ints (object, "shape", entry->member->shape);
  if (entry->array != NULL) {
    set_extreme (object, "min", entry, s->min_index, s->min);
    set_extreme (object, "max", entry, s->max_index, s->max);
    json_object_set_double_member (object, "mean", s->mean);
    json_object_set_double_member (object, "std", s->std);
    json_object_set_int_member (object, "nan", s->nan);
    json_object_set_int_member (object, "posinf", s->posinf);
    json_object_set_int_member (object, "neginf", s->neginf);
    if (entry->has_missing)
      json_object_set_int_member (object, "missing", ts_count_absent (s));
  }
  ts_json_set_metadata (object, entry->file, entry->member, entry->is_first_of_all);
  if (entry->is_first_of_all && ts_file_get_extra (entry->file, 0) != NULL) {
    JsonArray *names = json_array_new ();

    for (guint i = 0; ts_file_get_extra (entry->file, i) != NULL; i++)
      json_array_add_string_element (names, ts_file_get_extra (entry->file, i)->name);
    json_object_set_array_member (object, "members", names);
  }
  if (entry->member->note != NULL)
    json_object_set_string_member (object, "note", entry->member->note);
  if (entry->problem != NULL)
    json_object_set_string_member (object, "error", entry->problem);
  return object;
}

static void
add_row (TsTextTable *table, const Entry *entry)
{
  g_autofree char *shape = ts_ints_to_string (entry->member->shape);
  const TsStatistics *s = &entry->statistics;

  ts_text_table_add (table, "%s", entry->member->name);
  ts_text_table_add (table, "%s", entry->member->type_name);
  ts_text_table_add (table, "%s", shape);
  if (entry->array != NULL) {
    g_autofree char *min = dup_extreme (entry, s->min_index, s->min);
    g_autofree char *max = dup_extreme (entry, s->max_index, s->max);

    ts_text_table_add (table, "%s", min);
    ts_text_table_add (table, "%s", max);
    ts_text_table_add_number (table, s->mean, 6);
    ts_text_table_add_number (table, s->std, 6);
    ts_text_table_add (table, "%" PRId64, s->nan);
    ts_text_table_add (table, "%" PRId64, s->posinf);
    ts_text_table_add (table, "%" PRId64, s->neginf);
  }
  ts_text_table_end_row (table, entry->problem != NULL ? entry->problem
                                : entry->array != NULL && ts_dtype_is_complex (entry->array->dtype)
                                    ? "of the magnitudes"
                                    : entry->member->note);
}

static TsArray *
measure (TsCli *cli, TsFile *file, Entry *entry, const char *missing, GError **error)
{
  TsMonitor monitor = ts_cli_make_monitor (cli, "Reading");
  g_autoptr (TsArray) stored =
      ts_file_open_member (file, entry->member, TS_ACCESS_ONE_PASS, &monitor, error);
  g_autoptr (TsArray) array = stored != NULL && stored->element == TS_ELEMENT_NUMBER
                                  ? ts_mark_missing (stored, missing, false, error)
                                  : NULL;

  entry->has_missing = missing != NULL;
  if (array == NULL
      || !ts_array_get_statistics (array, TS_PART_MAGNITUDE, &entry->statistics, &monitor, error)
      || !ts_array_check (array, error))
    return NULL;
  return g_steal_pointer (&stored);
}

bool
ts_cli_info (TsCli *cli, GError **error)
{
  static const char *const headings[] = { "name", "dtype", "shape", "min",  "max",
                                          "mean", "std",   "nan",   "+inf", "-inf" };
  gboolean stats = FALSE, json = FALSE;
  g_autofree char *fills = NULL;
  const char *missing;
  const GOptionEntry options[] = {
    { "stats", 0, 0, G_OPTION_ARG_NONE, &stats, "Read the values and add their statistics", NULL },
    { "missing", 0, 0, G_OPTION_ARG_STRING, &fills, "Fill values, to leave out of the statistics",
      "V[,V...]" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL },
    { NULL },
  };
  const TsMember *only;

  if (!ts_cli_parse (cli, options, 1, 1, error))
    return false;
  if (!ts_view_setting_parse (TS_SET_MISSING, fills, &missing, error)) {
    g_prefix_error (error, "--");
    return false;
  }

  g_autoptr (TsFile) file = ts_cli_open_source (cli, cli->args[0], &only, error);
  if (file == NULL)
    return false;

  g_autoptr (JsonArray) list = json_array_new ();
  g_autoptr (TsTextTable) table = ts_text_table_new ("lllrrrrrrr");
  g_autoptr (GError) failure = NULL;
  guint count = only != NULL ? 1 : ts_file_get_n_members (file), n_rows = count;

  while (only == NULL && !json && ts_file_get_extra (file, n_rows - count) != NULL)
    n_rows++;

  for (size_t i = 0; i < (stats ? G_N_ELEMENTS (headings) : 3); i++)
    ts_text_table_add (table, "%s", headings[i]);
  ts_text_table_end_row (table, NULL);

  for (guint i = 0; i < n_rows; i++) {
    Entry entry = { only != NULL ? only
                    : i < count  ? ts_file_get_member (file, i)
                                 : ts_file_get_extra (file, i - count),
                    file, only == NULL && i == 0 };
    g_autoptr (GError) problem = NULL;
    g_autoptr (TsArray) array = stats || entry.member->problem != NULL
                                    ? measure (cli, file, &entry, missing, &problem)
                                    : NULL;

    if (g_cancellable_set_error_if_cancelled (cli->cancellable, error))
      return false;
    if (problem != NULL && count == 1) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return false;
    }
    entry.array = array;
    entry.problem =
        problem != NULL && entry.member->problem == NULL ? problem->message : entry.member->problem;
    if (json)
      json_array_add_object_element (list, describe (&entry));
    else
      add_row (table, &entry);

    /* Objects are left out by design, but numbers that cannot be read are a failure. */
    if (stats && failure == NULL && strcmp (entry.member->type_name, "object") != 0)
      failure = g_steal_pointer (&problem);
  }

  ts_cli_clear_progress ();
  if (json) {
    ts_cli_print_json_list (list);
  } else {
    ts_text_table_print (table);
    ts_cli_print_metadata (file, only);
  }
  if (failure == NULL)
    return true;
  g_propagate_error (error, g_steal_pointer (&failure));
  return false;
}
