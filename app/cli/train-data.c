/* The data of tensorscope-cli train: --x, --y, --test-x and --test-y. */
#include "cli/report.h"

void
ts_data_flags_clear (TsDataFlags *flags)
{
  g_strfreev (flags->x);
  g_strfreev (flags->test_x);
  g_free (flags->y);
  g_free (flags->test_y);
}

static bool
sort_inputs (GStrv given, bool is_test, const char *const *names, const char **sources,
             GError **error)
{
  const char *flag = is_test ? "--test-x" : "--x";
  g_autofree char *known = names ? g_strjoinv (", ", (GStrv) names) : NULL;

  for (int i = 0; given && given[i]; i++) {
    g_autofree char *name = NULL;
    const char *source = ts_source_split_name (given[i], &name);
    int input = 0;

    while (name && names && names[input] && !g_str_equal (names[input], name))
      input++;
    if (name && !names)
      return ts_cli_usage_error (error, "%s names '%s', but the one input has no name", flag, name);
    if (names && (name ? !names[input] : names[1] != NULL))
      return ts_cli_usage_error (error, "%s '%s' must be NAME=SOURCE, with one of the names %s",
                                 flag, given[i], known);

    const char **place = &sources[ts_data_part_for_input (input, is_test)];
    if (*place)
      return ts_cli_usage_error (error,
                                 "%s is given twice, as '%s' and '%s'; several inputs each need "
                                 "their own name, as NAME=SOURCE",
                                 flag, *place, source);
    *place = source;
  }
  return true;
}

bool
ts_data_flags_sort (const TsDataFlags *flags, const char *const *names,
                    const char *sources[TS_MOST_DATA_PARTS], GError **error)
{
  memset (sources, 0, TS_MOST_DATA_PARTS * sizeof *sources);
  sources[TS_DATA_Y] = flags->y;
  sources[TS_DATA_TEST_Y] = flags->test_y;
  if (names && g_strv_length ((GStrv) names) > TS_MOST_INPUTS)
    return ts_cli_usage_error (error, "a model takes at most %d inputs", TS_MOST_INPUTS);
  return sort_inputs (flags->x, false, names, sources, error)
         && sort_inputs (flags->test_x, true, names, sources, error);
}

/* NULL if none has a name. */
static GStrv
list_names (GStrv given)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  for (int i = 0; given && given[i]; i++) {
    g_autofree char *name = NULL;

    ts_source_split_name (given[i], &name);
    if (name && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
      g_ptr_array_add (names, g_steal_pointer (&name));
  }
  return names->len ? g_strdupv ((GStrv) names->pdata) : NULL;
}

bool
ts_data_flags_check (const TsDataFlags *flags, GError **error)
{
  g_auto (GStrv) names = list_names (flags->x);
  const char *sources[TS_MOST_DATA_PARTS];

  return ts_data_flags_sort (flags, (const char *const *) names, sources, error);
}

/* Said before the data is read, and in the command line's own terms. */
static bool
check_against_model (const char *const *names, const char *script, GError **error)
{
  guint n_required = 0;
  g_auto (GStrv) wanted = script ? ts_script_list_inputs (script, &n_required) : NULL;

  if (!script && names && (names[1] || !g_str_equal (names[0], "x")))
    return ts_cli_usage_error (error, "a preset takes one input, as --x SOURCE");
  for (guint i = 0; i < n_required; i++)
    if (names ? !g_strv_contains (names, wanted[i]) : n_required > 1) {
      g_autofree char *all = g_strjoinv (", ", wanted);

      return ts_cli_usage_error (error, "the model has forward(%s), so it needs --x %s=SOURCE", all,
                                 wanted[i]);
    }
  return true;
}

/* What a part's source turned out to be. */
typedef struct {
  char *path;
  int64_t column; /* of a CSV file's matrix, or -1 */
  bool is_whole;  /* the file's one array */
} Origin;

static GArray *
list_columns (int64_t first, int64_t end, int64_t left_out)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (int64_t));

  for (int64_t column = first; column < end; column++)
    if (column != left_out)
      g_array_append_val (columns, column);
  return columns;
}

/* A column of words has its codes in the matrix. */
static bool
read_part (TsCli *cli, const char *source, TsDataChoice *choice, Origin *origin, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) file = ts_cli_open_source (cli, source, &member, error);

  if (!file || !(member = member ?: ts_file_find_member (file, NULL, error)))
    return false;
  *origin = (Origin){ g_canonicalize_filename (ts_file_get_path (file), NULL),
                      ts_file_get_column_number (file, member), ts_file_stands_for (file, member) };
  choice->input = (TsDataInput){ NULL, source, ts_source_make_absolute (source) };
  if (origin->column >= 0 && member->dtype == TS_DTYPE_AUTO) {
    choice->columns = list_columns (origin->column, origin->column + 1, -1);
    member = ts_file_get_member (file, 0);
  }
  choice->array = ts_cli_read_member (cli, source, file, member, error);
  return choice->array != NULL;
}

/* A model that is shown its targets has nothing to learn. */
static void
hide_targets (TsDataChoice *choices, const Origin *origins, TsDataPart part)
{
  TsDataPart y = ts_data_part_is_test (part) ? TS_DATA_TEST_Y : TS_DATA_Y;
  const TsArray *table = choices[part].array;

  if (!origins[part].is_whole || g_strcmp0 (origins[part].path, origins[y].path) != 0
      || origins[y].column < 0 || table->shape[1] - ts_table_count_index_columns (table) < 2)
    return;

  g_autofree char *notice = g_strdup_printf ("%s: the column %s is the target, so it is left out",
                                             choices[part].input.label, choices[y].input.label);
  choices[part].columns =
      list_columns (ts_table_count_index_columns (table), table->shape[1], origins[y].column);
  ts_cli_print_message (TS_MESSAGE_NOTICE, notice, NULL);
}

TsDataset *
ts_cli_load_data (TsCli *cli, const TsDataFlags *flags, const char *script, double split,
                  GError **error)
{
  g_auto (GStrv) listed = list_names (flags->x);
  const char *const *names = (const char *const *) listed, *sources[TS_MOST_DATA_PARTS];
  TsDataChoice choices[TS_MOST_DATA_PARTS] = { 0 };
  Origin origins[TS_MOST_DATA_PARTS] = { 0 };
  bool is_read = ts_data_flags_sort (flags, names, sources, error)
                 && check_against_model (names, script, error);

  for (int i = 0; is_read && i < TS_MOST_DATA_PARTS; i++)
    is_read = !sources[i] || read_part (cli, sources[i], &choices[i], &origins[i], error);
  for (int i = 0; is_read && i < TS_MOST_DATA_PARTS; i++)
    hide_targets (choices, origins, i);

  TsDataset *data =
      is_read ? ts_dataset_new_from_named_tables (choices, names, split, cli->cancellable, error)
              : NULL;
  for (int i = 0; i < TS_MOST_DATA_PARTS; i++) {
    g_clear_pointer (&choices[i].array, ts_array_unref);
    g_clear_pointer ((GArray **) &choices[i].columns, g_array_unref);
    g_free ((char *) choices[i].input.source);
    g_free (origins[i].path);
  }
  if (data && ts_dataset_get_notice (data))
    ts_cli_print_message (TS_MESSAGE_NOTICE, ts_dataset_get_notice (data), NULL);
  return data;
}

bool
ts_cli_find_data (TsCli *cli, const TsDataFlags *flags, TsProject *project, TsRun *run,
                  GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  const char *sources[TS_MOST_DATA_PARTS];

  if (!ts_data_flags_sort (flags, ts_run_get_input_names (run), sources, error))
    return false;
  for (int i = 0; i < TS_MOST_DATA_PARTS; i++)
    g_ptr_array_add (paths, sources[i] ? ts_source_make_absolute (sources[i]) : NULL);
  return ts_project_load_moved_run_data (project, run, (const char *const *) paths->pdata,
                                         cli->cancellable, error);
}
