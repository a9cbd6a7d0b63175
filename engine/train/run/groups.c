/* Runs that differ only in their seed, and their metrics as means with a spread. */
#include "train/run/compare.h"
#include "train/run/run-private.h"

#include <math.h>

/* The name without "seed=3", "seed_3" or the like. `seed` gets that number, or -1. */
static char *
strip_seed (const char *name, int64_t *seed)
{
  static GRegex *pattern;
  g_autoptr (GMatchInfo) match = NULL;

  if (g_once_init_enter (&pattern))
    g_once_init_leave (&pattern,
                       g_regex_new ("(?:^|[ _/,-])seed[=_-]?([0-9]+)", G_REGEX_CASELESS, 0, NULL));

  g_autofree char *digits =
      g_regex_match (pattern, name, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
  *seed = digits ? g_ascii_strtoll (digits, NULL, 10) : -1;
  return digits ? g_strstrip (g_regex_replace_literal (pattern, name, -1, 0, "", 0, NULL))
                : g_strdup (name);
}

static void
describe_settings (GString *text, TsRun *run)
{
  g_autoptr (GArray) changes = ts_run_dup_changes (run);
  g_autofree char *previous = NULL;

  for (guint i = 0; i < changes->len; i++) {
    const TsSettingsChange *change = &g_array_index (changes, TsSettingsChange, i);
    const TsSettings *s = &change->settings;
    char *now = g_strdup_printf (
        "%d %a %a %a %a %a %a %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %d",
        s->optimizer, s->lr, s->momentum, s->beta1, s->beta2, s->weight_decay, s->clip, s->schedule,
        s->warmup, s->horizon, s->batch, s->shuffle);

    if (g_strcmp0 (now, previous) != 0)
      g_string_append_printf (text, "\n%" G_GINT64_FORMAT ": %s", change->step, now);
    g_free (previous);
    previous = now;
  }
}

/* All that kin have in common, or NULL if the run can have none. The runs of two sweeps are kept
 * apart by their names. */
static char *
describe_kin (TsRun *run, int64_t *seed)
{
  g_autofree char *name = ts_run_dup_name (run);
  g_autofree char *stem = strip_seed (name, seed);

  if (!run->script)
    return *seed >= 0 ? g_steal_pointer (&stem) : NULL;

  GString *text = g_string_new (*seed >= 0 ? stem : "");
  *seed = ts_run_get_settings (run, G_MAXINT64).seed;
  g_string_append_printf (text, "\n%x %zu %a %" G_GINT64_FORMAT, g_str_hash (run->script),
                          strlen (run->script), run->split, run->branch_step);
  for (int i = 0; i < TS_MOST_DATA_PARTS; i++)
    g_string_append_printf (text, "\n%s", run->parts[i].label ?: "");
  describe_settings (text, run);
  return g_string_free (text, FALSE);
}

GPtrArray *
ts_runs_group_by_seed (TsRun *const *runs, guint count)
{
  g_autoptr (GHashTable) by_kin = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) seeds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < count; i++) {
    int64_t seed;
    g_autofree char *kin = describe_kin (runs[i], &seed);
    bool is_new =
        kin && g_hash_table_add (seeds, g_strdup_printf ("%" G_GINT64_FORMAT " %s", seed, kin));
    GPtrArray *group = is_new ? g_hash_table_lookup (by_kin, kin) : NULL;

    if (!group)
      g_ptr_array_add (groups,
                       group = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref));
    if (is_new)
      g_hash_table_insert (by_kin, g_steal_pointer (&kin), group);
    g_ptr_array_add (group, ts_run_ref (runs[i]));
  }
  return groups;
}

char *
ts_run_group_dup_name (const GPtrArray *group)
{
  g_autofree char *name = ts_run_dup_name (group->pdata[0]);
  int64_t seed;
  g_autofree char *stem = strip_seed (name, &seed);

  return g_strdup (group->len > 1 && *stem ? stem : name);
}

typedef struct {
  GArray *steps, *values;
  guint next;
} Reader;

static void
clear_reader (gpointer reader)
{
  g_array_unref (((Reader *) reader)->steps);
  g_array_unref (((Reader *) reader)->values);
}

static int64_t
peek (const Reader *reader)
{
  return reader->next < reader->steps->len ? g_array_index (reader->steps, int64_t, reader->next)
                                           : G_MAXINT64;
}

/* Welford's update; `std` holds the sum of squares meanwhile. */
static void
add_to_spread (TsSpread *spread, double value)
{
  double gap = value - spread->mean;

  spread->mean = isfinite (gap) ? spread->mean + gap / (double) ++spread->n_runs
                                : (spread->n_runs++, spread->mean + value);
  spread->std += gap * (value - spread->mean);
  spread->min = fmin (spread->min, value);
  spread->max = fmax (spread->max, value);
}

GArray *
ts_run_group_measure (const GPtrArray *group, const char *metric)
{
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (Reader));
  GArray *spreads = g_array_new (FALSE, FALSE, sizeof (TsSpread));

  g_array_set_clear_func (array, clear_reader);
  for (guint i = 0; i < group->len; i++) {
    const char *series = ts_run_find_metric (group->pdata[i], metric);
    Reader reader = { g_array_new (FALSE, FALSE, sizeof (int64_t)),
                      g_array_new (FALSE, FALSE, sizeof (double)) };

    if (series && ts_run_read_series (group->pdata[i], series, 0, reader.steps, reader.values) != 1)
      g_array_set_size (reader.steps, 0);
    g_array_append_val (array, reader);
  }
  for (Reader *readers = (Reader *) array->data;;) {
    TsSpread spread = { G_MAXINT64, .min = NAN, .max = NAN };

    for (guint i = 0; i < array->len; i++)
      spread.step = MIN (spread.step, peek (&readers[i]));
    if (spread.step == G_MAXINT64)
      return spreads;
    for (guint i = 0; i < array->len; i++)
      if (peek (&readers[i]) == spread.step)
        add_to_spread (&spread, g_array_index (readers[i].values, double, readers[i].next++));
    spread.std = spread.n_runs > 1 ? sqrt (spread.std / (double) (spread.n_runs - 1)) : 0;
    g_array_append_val (spreads, spread);
  }
}

static void
append_rows (GString *text, const GPtrArray *group, const char *metric)
{
  g_autoptr (GArray) spreads = ts_run_group_measure (group, metric);
  g_autofree char *name = ts_run_group_dup_name (group);
  g_autoptr (GString) start = g_string_new (NULL);

  ts_log_append_text (start, name);
  ts_log_append_text (g_string_append_c (start, ','), metric);
  for (guint i = 0; i < spreads->len; i++) {
    const TsSpread *spread = &g_array_index (spreads, TsSpread, i);
    const double figures[] = { spread->mean, spread->std, spread->min, spread->max };

    g_string_append_printf (text, "%s,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, start->str,
                            spread->step, spread->n_runs);
    for (size_t k = 0; k < G_N_ELEMENTS (figures); k++)
      ts_dtype_append_element (g_string_append_c (text, ','), TS_FLOAT64, &figures[k]);
    g_string_append_c (text, '\n');
  }
}

char *
ts_run_groups_to_csv (const GPtrArray *groups, const char *const *metrics)
{
  GString *text = g_string_new ("group,metric,step,runs,mean,std,min,max\n");

  for (guint i = 0; i < groups->len; i++) {
    const GPtrArray *group = groups->pdata[i];
    g_auto (GStrv) own = ts_runs_list_metrics ((TsRun *const *) group->pdata, group->len);

    for (const char *const *metric = metrics ?: (const char *const *) own; *metric; metric++) {
      g_autofree char *twin = g_strconcat (TS_SERIES_TEST, *metric, NULL);

      append_rows (text, group, *metric);
      append_rows (text, group, twin);
    }
  }
  return g_string_free (text, FALSE);
}
