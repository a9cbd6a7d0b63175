#include "config.h"

#include "training/run-rows.h"

#include "common/signals.h"
#include "render/array/value-scale.h"

#include <glib/gi18n.h>
#include <math.h>

#define MOST_RESULTS 10
#define MOST_LISTED 4

struct TsRunRows {
  GHashTable *singles, *groups; /* by their first run */
};

G_DEFINE_FINAL_TYPE (TsRunRow, ts_run_row, G_TYPE_OBJECT)

static void
clear_column (gpointer column)
{
  g_free (((TsRunColumn *) column)->key);
  g_free (((TsRunColumn *) column)->title);
}

static void
add_column (GArray *columns, const char *key, const char *title, bool is_result)
{
  g_array_append_vals (columns, &(TsRunColumn){ g_strdup (key), g_strdup (title), is_result }, 1);
}

static bool
has_metric (const GPtrArray *runs, const char *metric)
{
  for (guint i = 0; i < runs->len; i++)
    if (ts_run_find_metric (runs->pdata[i], metric))
      return true;
  return false;
}

/* Of any metric but the loss, validation says enough. */
static void
add_results (GArray *columns, const GPtrArray *runs)
{
  g_auto (GStrv) metrics = ts_runs_list_metrics ((TsRun *const *) runs->pdata, runs->len);

  add_column (columns, "steps", _ ("steps"), true);
  for (char **metric = metrics; *metric && columns->len < MOST_RESULTS; metric++) {
    g_autofree char *twin = g_strconcat (TS_SERIES_TEST, *metric, NULL);
    g_autofree char *title = g_strdup_printf (_ ("val. %s"), *metric);
    bool has_twin = has_metric (runs, twin);

    if (!g_str_equal (*metric, TS_SERIES_RATE)
        && (!has_twin || g_str_equal (*metric, TS_SERIES_LOSS)))
      add_column (columns, *metric, *metric, true);
    if (has_twin)
      add_column (columns, twin, title, true);
  }
}

static void
add_if_different (GArray *columns, const GPtrArray *runs, const char *key)
{
  g_autofree char *first = NULL;
  double number;

  for (guint i = 0; i < runs->len; i++) {
    const char *script = ts_run_get_script (runs->pdata[i]);
    g_autofree char *fact = script ? ts_run_dup_fact (runs->pdata[i], key, &number) : NULL;
    g_autofree char *text =
        script ? g_strconcat (fact ?: "", g_str_equal (key, "model") ? script : "", NULL) : NULL;

    if (text && first && !g_str_equal (text, first)) {
      add_column (columns, key, key, false);
      return;
    }
    first = first ?: g_steal_pointer (&text);
  }
}

/* A sweep's settings are in its names too, so the results come first. */
GArray *
ts_run_columns_list (const GPtrArray *runs)
{
  static const char *const others[] = { "model", "x", "y", "split", "origin" };
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (TsRunColumn));

  g_array_set_clear_func (columns, clear_column);
  add_results (columns, runs);
  for (guint i = 0; ts_settings_get_info (i); i++)
    add_if_different (columns, runs, ts_settings_get_info (i)->key);
  for (size_t i = 0; i < G_N_ELEMENTS (others); i++)
    add_if_different (columns, runs, others[i]);
  return columns;
}

/* Returns how many of the runs have the fact. */
static guint
measure (const TsRunRow *row, const char *key, double *mean, double *std)
{
  double squares = 0, number;
  guint n = 0;

  *mean = 0;
  for (guint i = 0; i < row->runs->len; i++) {
    g_autofree char *fact = ts_run_dup_fact (row->runs->pdata[i], key, &number);
    double gap = number - *mean;

    if (fact) {
      *mean += gap / ++n;
      squares += gap * (number - *mean);
    }
  }
  *std = n > 1 ? sqrt (squares / (n - 1)) : 0;
  return n;
}

static char *
describe_result (const TsRunRow *row, const char *key)
{
  char first[TS_NUMBER_TEXT_SIZE], second[TS_NUMBER_TEXT_SIZE];
  double mean, std;

  if (measure (row, key, &mean, &std) == 0)
    return g_strdup ("–");
  if (g_str_equal (key, "steps"))
    return g_strdup_printf ("%.0f", mean);

  bool is_share = g_str_has_suffix (key, TS_SERIES_ACCURACY) && mean <= 1;
  double factor = is_share ? 100 : 1;
  return g_strconcat (ts_print_number (first, mean * factor, 3), std > 0 ? " ± " : "",
                      std > 0 ? ts_print_number (second, std * factor, 2) : "", is_share ? "%" : "",
                      NULL);
}

/* A group's different values, such as its seeds. */
static char *
describe_setting (const TsRunRow *row, const char *key)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  double number;

  for (guint i = 0; i < row->runs->len && values->len <= MOST_LISTED + 1; i++) {
    g_autofree char *fact = ts_run_get_script (row->runs->pdata[i])
                                ? ts_run_dup_fact (row->runs->pdata[i], key, &number)
                                : NULL;

    if (fact && !g_ptr_array_find_with_equal_func (values, fact, g_str_equal, NULL))
      g_ptr_array_add (values,
                       values->len > MOST_LISTED ? g_strdup ("…") : g_steal_pointer (&fact));
  }
  if (g_str_equal (key, "model") && row->version > 1)
    return g_strdup_printf (_ ("%s, version %d"), (char *) values->pdata[0], row->version);
  return values->len ? g_strjoinv (", ", (GStrv) values->pdata) : g_strdup ("–");
}

char *
ts_run_row_dup_text (TsRunRow *row, const TsRunColumn *column)
{
  return (column->is_result ? describe_result : describe_setting) (row, column->key);
}

char *
ts_run_row_dup_name (TsRunRow *row)
{
  return ts_run_group_dup_name (row->runs);
}

int
ts_run_row_compare (TsRunRow *a, TsRunRow *b, const TsRunColumn *column)
{
  double x, y, std;

  if (!column->is_result)
    return ts_run_compare_by (a->runs->pdata[0], b->runs->pdata[0], column->key, false)
               ?: g_str_equal (column->key, "model") * (a->version - b->version);
  x = measure (a, column->key, &x, &std) > 0 ? x : NAN;
  y = measure (b, column->key, &y, &std) > 0 ? y : NAN;
  return isnan (x) || isnan (y) ? !!isnan (x) - !!isnan (y) : (x > y) - (x < y);
}

void
ts_run_row_refresh (TsRunRow *row)
{
  uint64_t revision = 0;

  for (guint i = 0; i < row->runs->len; i++)
    revision += ts_run_get_revision (row->runs->pdata[i]);
  if (revision != row->revision)
    g_signal_emit_by_name (row, "changed");
  row->revision = revision;
}

static GHashTable *
new_row_table (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
}

TsRunRows *
ts_run_rows_new (void)
{
  return g_memdup2 (&(TsRunRows){ new_row_table (), new_row_table () }, sizeof (TsRunRows));
}

void
ts_run_rows_free (TsRunRows *rows)
{
  g_hash_table_unref (rows->singles);
  g_hash_table_unref (rows->groups);
  g_free (rows);
}

/* Moves the row of these runs from `old` to `rows`, or makes one. */
static TsRunRow *
take_row (TsRunRows *rows, const TsRunRows *old, TsRun *const *runs, guint count, int colour,
          int version)
{
  TsRunRow *row = g_hash_table_lookup (count > 1 ? old->groups : old->singles, runs[0]);
  g_autoptr (GPtrArray) before = row ? row->runs : NULL;

  row = row ? g_object_ref (row) : g_object_new (TS_TYPE_RUN_ROW, NULL);
  row->runs = g_ptr_array_new_full (count, (GDestroyNotify) ts_run_unref);
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (row->runs, ts_run_ref (runs[i]));
  row->colour = colour;
  row->version = version;
  row->is_member = false;
  g_hash_table_insert (count > 1 ? rows->groups : rows->singles, runs[0], row);
  return row;
}

/* `scripts` has, for each file's name, the scripts that have been met under it. */
static int
number_script (GHashTable *scripts, TsRun *run)
{
  const char *script = ts_run_get_script (run);
  guint index;

  if (!script)
    return 0;

  GPtrArray *known = g_hash_table_lookup (scripts, ts_run_get_file (run));
  if (!known)
    g_hash_table_insert (scripts, (char *) ts_run_get_file (run), known = g_ptr_array_new ());
  if (g_ptr_array_find_with_equal_func (known, script, g_str_equal, &index))
    return (int) index + 1;
  g_ptr_array_add (known, (char *) script);
  return (int) known->len;
}

static void
add_members (TsRunRows *rows, const TsRunRows *old, const TsRunRow *group, GPtrArray *listed,
             GCompareDataFunc compare, gpointer data)
{
  GPtrArray *members = g_ptr_array_new ();

  for (guint i = 0; i < group->runs->len; i++) {
    TsRunRow *row = take_row (rows, old, (TsRun *const *) group->runs->pdata + i, 1, group->colour,
                              group->version);

    row->is_member = true;
    g_ptr_array_add (members, row);
  }
  g_ptr_array_sort_with_data (members, compare, data);
  g_ptr_array_extend_and_steal (listed, members);
}

GPtrArray *
ts_run_rows_list (TsRunRows *rows, TsTraining *training, const char *filter,
                  GCompareDataFunc compare, gpointer data)
{
  g_autoptr (GHashTable) scripts =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) heads = g_ptr_array_new ();
  GPtrArray *groups = ts_training_get_groups (training), *listed = g_ptr_array_new ();
  TsRunRows old = *rows;

  *rows = (TsRunRows){ new_row_table (), new_row_table () };
  for (guint i = 0; i < groups->len; i++) {
    const GPtrArray *group = groups->pdata[i];
    g_autoptr (GPtrArray) passing = g_ptr_array_new ();
    int version = number_script (scripts, group->pdata[0]);

    for (guint k = 0; k < group->len; k++)
      if (!*filter || ts_run_matches (group->pdata[k], filter))
        g_ptr_array_add (passing, group->pdata[k]);
    if (passing->len > 0)
      g_ptr_array_add (heads, take_row (rows, &old, (TsRun *const *) passing->pdata, passing->len,
                                        (int) i, version));
  }
  g_ptr_array_sort_with_data (heads, compare, data);
  for (guint i = 0; i < heads->len; i++) {
    TsRunRow *row = heads->pdata[i];

    g_ptr_array_add (listed, row);
    if (row->runs->len > 1 && row->is_expanded)
      add_members (rows, &old, row, listed, compare, data);
  }
  g_hash_table_unref (old.singles);
  g_hash_table_unref (old.groups);
  return listed;
}

static void
ts_run_row_finalize (GObject *object)
{
  g_ptr_array_unref (TS_RUN_ROW (object)->runs);
  G_OBJECT_CLASS (ts_run_row_parent_class)->finalize (object);
}

static void
ts_run_row_class_init (TsRunRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_run_row_finalize;
  ts_add_signals (TS_TYPE_RUN_ROW, "changed");
}

static void
ts_run_row_init (TsRunRow *self)
{
}
