/* A run's metrics as CSV, out and in. */
#include "formats/text/csv.h"
#include "train/run/run-private.h"

#include <math.h>

#define MOST_IMPORTED_COLUMNS 1000

typedef struct {
  GArray *steps, *values;
  guint next;
} Column;

static void
clear_column (gpointer data)
{
  g_array_unref (((Column *) data)->steps);
  g_array_unref (((Column *) data)->values);
}

/* A spreadsheet would run a cell that starts like a formula. */
void
ts_log_append_text (GString *text, const char *name)
{
  g_autoptr (GString) cell = g_string_new (name);

  if (*name && strchr ("=+-@\t\r", *name))
    g_string_prepend_c (cell, '\'');
  if (strpbrk (name, ",\"\r\n")) {
    g_string_replace (cell, "\"", "\"\"", 0);
    g_string_append_printf (text, "\"%s\"", cell->str);
  } else {
    g_string_append (text, cell->str);
  }
}

static void
add_column (TsRun *run, const char *name, GArray *columns, GString *text)
{
  Column column = { g_array_new (FALSE, FALSE, sizeof (int64_t)),
                    g_array_new (FALSE, FALSE, sizeof (double)) };

  if (ts_run_read_series (run, name, 0, column.steps, column.values) > 1) {
    clear_column (&column);
    return;
  }
  g_array_append_val (columns, column);
  ts_log_append_text (g_string_append_c (text, ','), name);
}

static int64_t
peek_step (const Column *column)
{
  return column->next < column->steps->len ? g_array_index (column->steps, int64_t, column->next)
                                           : G_MAXINT64;
}

char *
ts_run_to_csv (TsRun *run)
{
  g_auto (GStrv) names = ts_run_dup_series_names (run);
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (Column));
  GString *text = g_string_new ("step");

  g_array_set_clear_func (array, clear_column);
  add_column (run, TS_SERIES_LOSS, array, text);
  for (int diagnostic = 0; diagnostic < 2; diagnostic++)
    for (char **name = names; *name; name++)
      if (!g_str_equal (*name, TS_SERIES_LOSS) && (strchr (*name, '/') != NULL) == diagnostic)
        add_column (run, *name, array, text);

  Column *columns = (Column *) array->data;
  while (true) {
    int64_t step = G_MAXINT64;

    g_string_append_c (text, '\n');
    for (guint i = 0; i < array->len; i++)
      step = MIN (step, peek_step (&columns[i]));
    if (step == G_MAXINT64)
      return g_string_free (text, FALSE);

    ts_dtype_append_element (text, TS_INT64, &step);
    for (guint i = 0; i < array->len; i++) {
      g_string_append_c (text, ',');
      if (peek_step (&columns[i]) == step)
        ts_dtype_append_element (text, TS_FLOAT64,
                                 &g_array_index (columns[i].values, double, columns[i].next++));
    }
  }
}

static int64_t
find_step_column (const TsArray *table)
{
  static const char *const names[] = {
    "step", "global_step", "_step", "iteration", "iter", "epoch"
  };

  for (size_t n = 0; n < G_N_ELEMENTS (names); n++)
    for (int64_t column = 0; column < table->shape[1]; column++) {
      g_autofree char *plain = ts_metric_dup_plain (ts_array_get_column_name (table, column) ?: "");
      if (g_str_equal (plain, names[n]))
        return column;
    }
  return -1;
}

static double
read_cell (const TsArray *table, int64_t row, int64_t column)
{
  double value;

  ts_array_read_line (table, (int64_t[]){ row, column }, 0, 1, TS_PART_REAL, &value);
  return value;
}

/* An empty cell is left out, and one that says NaN is kept. Rows may share a step. */
static bool
import_column (TsRun *run, const TsArray *table, int64_t column, int64_t step_column,
               GError **error)
{
  const char *heading = ts_array_get_column_name (table, column) ?: "unnamed";
  const char *name = ts_metric_find_own_name (heading);
  double previous = 0;
  g_autofree char *numbered =
      g_strdup_printf ("%s (column %" G_GINT64_FORMAT ")", heading, column + 1);

  if (!name || ts_run_find_value (run, name, G_MAXINT64, NULL, NULL))
    name = heading;
  if (ts_run_find_value (run, name, G_MAXINT64, NULL, NULL))
    name = numbered;
  for (int64_t row = 0; row < table->shape[0]; row++) {
    double step = step_column < 0 ? (double) row + 1 : read_cell (table, row, step_column);
    double value = read_cell (table, row, column);

    if ((isnan (value) && !ts_csv_is_spelled_nan (value))
        || ts_array_get_label (table, (int64_t[]){ row, column }))
      continue;
    if (!(step >= previous && step < 1e15 && step == floor (step))) {
      g_set_error (error, TS_ERROR, TS_ERROR_FORMAT,
                   "the steps must be whole numbers that never fall, but row %" G_GINT64_FORMAT
                   " has %g after %g",
                   row + 1, step, previous);
      return false;
    }
    previous = step;
    ts_run_append (run, name, (int64_t) step, isnan (value) ? NAN : value);
    run->n_steps = MAX (run->n_steps, (int64_t) step);
  }
  return true;
}

static bool
import_table (TsRun *run, const TsArray *table, GError **error)
{
  if (table->rank != 2 || ts_array_get_column_axis (table) != 1
      || !ts_array_get_column_name (table, 0) || table->shape[1] > MOST_IMPORTED_COLUMNS) {
    g_set_error (error, TS_ERROR, TS_ERROR_FORMAT,
                 "a log is a table of up to %d columns, with a header such as step,loss",
                 MOST_IMPORTED_COLUMNS);
    return false;
  }

  int64_t step_column = find_step_column (table);
  for (int64_t column = 0; column < table->shape[1]; column++)
    if (column != step_column && !import_column (run, table, column, step_column, error))
      return false;
  if (run->series->len == 0)
    g_set_error (error, TS_ERROR, TS_ERROR_FORMAT, "the log has no numbers beside its steps");
  return run->series->len > 0;
}

TsRun *
ts_run_import_log (const char *path, GError **error)
{
  g_autoptr (TsFile) file = ts_file_open (path, NULL, error);
  const TsMember *member = file ? ts_file_find_member (file, NULL, error) : NULL;
  g_autoptr (TsArray) table = member ? ts_file_read (file, member, NULL, error) : NULL;

  if (!table)
    return NULL;

  g_autoptr (TsArray) marked = ts_csv_read_marking_nan (file);
  g_autoptr (TsRun) run = ts_run_new_empty (member->name);
  if (import_table (run, marked ?: table, error))
    return g_steal_pointer (&run);
  g_prefix_error (error, "%s: ", path);
  return NULL;
}
