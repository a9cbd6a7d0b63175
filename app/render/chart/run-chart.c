#include "render/chart/run-chart.h"

#include "render/array/page.h"

#include <glib/gi18n.h>

#define WIDTH 720
#define HEIGHT 420
#define MOST_CHARTS 32

/* While a group's runs grow, finding their mean takes at most this share of the time. */
#define BAND_SHARE 0.1
#define QUICK_MICROSECONDS 2000

void
ts_curve_follow (TsCurve *curve, TsRun *run, const char *series)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  size_t width = ts_run_read_series (run, series, ts_curve_get_length (curve), steps, values);

  for (guint i = 0; i < steps->len; i++)
    ts_curve_append (curve, (double) g_array_index (steps, int64_t, i),
                     g_array_index (values, double, i *width));
}

/* One metric of a run, or of the group that it leads. */
typedef struct {
  TsCurve *curve, *low, *high;
  uint64_t members, revision;
  int64_t due;
} Entry;

struct TsCurves {
  GHashTable *by_run; /* to its entries by name */
};

static void
clear_entry (Entry *entry)
{
  g_clear_pointer (&entry->curve, ts_curve_free);
  g_clear_pointer (&entry->low, ts_curve_free);
  g_clear_pointer (&entry->high, ts_curve_free);
}

static void
free_entry (gpointer entry)
{
  clear_entry (entry);
  g_free (entry);
}

TsCurves *
ts_curves_new (void)
{
  TsCurves *curves = g_new (TsCurves, 1);

  curves->by_run = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_run_unref,
                                          (GDestroyNotify) g_hash_table_unref);
  return curves;
}

void
ts_curves_free (TsCurves *curves)
{
  g_hash_table_unref (curves->by_run);
  g_free (curves);
}

static gboolean
is_gone (gpointer run, gpointer entries, gpointer runs)
{
  return !g_ptr_array_find (runs, run, NULL);
}

void
ts_curves_keep (TsCurves *curves, const GPtrArray *runs)
{
  g_hash_table_foreach_remove (curves->by_run, is_gone, (gpointer) runs);
}

static Entry *
get_entry (TsCurves *curves, TsRun *run, const char *metric)
{
  GHashTable *entries = g_hash_table_lookup (curves->by_run, run);

  if (!entries)
    g_hash_table_insert (curves->by_run, ts_run_ref (run),
                         entries =
                             g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_entry));
  if (!g_hash_table_contains (entries, metric))
    g_hash_table_insert (entries, g_strdup (metric), g_new0 (Entry, 1));
  return g_hash_table_lookup (entries, metric);
}

static void
measure_group (Entry *entry, const GPtrArray *group, const char *metric)
{
  int64_t start = g_get_monotonic_time ();
  g_autoptr (GArray) spreads = ts_run_group_measure (group, metric);

  clear_entry (entry);
  entry->curve = ts_curve_new ();
  entry->low = ts_curve_new ();
  entry->high = ts_curve_new ();
  for (guint i = 0; i < spreads->len; i++) {
    const TsSpread *spread = &g_array_index (spreads, TsSpread, i);

    ts_curve_append (entry->curve, (double) spread->step, spread->mean);
    ts_curve_append (entry->low, (double) spread->step, spread->mean - spread->std);
    ts_curve_append (entry->high, (double) spread->step, spread->mean + spread->std);
  }

  int64_t cost = g_get_monotonic_time () - start;
  entry->due = cost < QUICK_MICROSECONDS ? 0 : start + (int64_t) ((double) cost / BAND_SHARE);
}

static const Entry *
follow_group (TsCurves *curves, const GPtrArray *group, const char *metric)
{
  Entry *entry = get_entry (curves, group->pdata[0], metric);
  uint64_t members = 0, revision = 0;
  bool is_growing = false;

  for (guint i = 0; i < group->len; i++) {
    members = members * 31 + GPOINTER_TO_SIZE (group->pdata[i]);
    revision += ts_run_get_revision (group->pdata[i]);
    is_growing |= ts_run_is_queued (group->pdata[i]);
  }
  if (members != entry->members)
    clear_entry (entry);
  entry->members = members;
  if (group->len == 1) {
    const char *series = ts_run_find_metric (group->pdata[0], metric);

    entry->curve = entry->curve ?: ts_curve_new ();
    if (series)
      ts_curve_follow (entry->curve, group->pdata[0], series);
  } else if (!entry->curve
             || (revision != entry->revision
                 && (!is_growing || g_get_monotonic_time () >= entry->due))) {
    measure_group (entry, group, metric);
    entry->revision = revision;
  }
  return entry;
}

static void
clear_line (gpointer line)
{
  g_free ((char *) ((TsChartLine *) line)->label);
}

GArray *
ts_chart_lines_new (void)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (TsChartLine));

  g_array_set_clear_func (lines, clear_line);
  return lines;
}

void
ts_curves_add_lines (TsCurves *curves, const GPtrArray *group, const char *metric, int colour,
                     bool is_alone, GArray *lines)
{
  g_autofree char *stem = ts_run_group_dup_name (group);
  g_autofree char *name =
      group->len > 1 ? g_strdup_printf (_ ("%s (%u seeds)"), stem, group->len) : g_strdup (stem);
  g_autofree char *twin = g_strconcat (TS_SERIES_TEST, metric, NULL);
  guint before = lines->len;

  is_alone &= group->len == 1;
  for (int test = 0; test < 2; test++) {
    const Entry *entry = follow_group (curves, group, test ? twin : metric);
    bool has_twin = lines->len > before;

    if (ts_curve_get_length (entry->curve) == 0)
      continue;

    TsChartLine line = { is_alone ? g_strdup (test ? _ ("validation")
                                              : ts_run_get_script (group->pdata[0]) ? _ ("training")
                                                                                    : name)
                         : test   ? g_strdup_printf (_ ("%s, validation"), name)
                                  : g_strdup (name),
                         entry->curve,
                         colour + (is_alone && test),
                         test,
                         !is_alone && has_twin,
                         entry->low,
                         entry->high };
    g_array_append_val (lines, line);
  }
}

void
ts_chart_fit_metric (TsChart *chart, const char *metric)
{
  bool is_rate = g_str_equal (metric, TS_SERIES_RATE);

  chart->as_percent = g_str_equal (metric, TS_SERIES_ACCURACY);
  chart->title = chart->as_percent                      ? _ ("Accuracy")
                 : is_rate                              ? _ ("Learning Rate")
                 : g_str_equal (metric, TS_SERIES_LOSS) ? _ ("Loss")
                 : g_str_equal (metric, "mae")          ? _ ("Mean Absolute Error")
                 : g_str_equal (metric, "rmse")         ? _ ("Root Mean Square Error")
                                                        : metric;
  chart->log_scale &= !chart->as_percent;
  chart->smoothing = is_rate ? 0 : chart->smoothing;

  /* Some logs have their accuracy in per cent already. */
  for (int i = 0; i < chart->n_lines; i++)
    chart->as_percent &=
        ts_curve_measure (chart->lines[i].curve, 0, ts_curve_get_length (chart->lines[i].curve)).max
        <= 1;
}

typedef struct {
  const GPtrArray *groups;
  const char *const *metrics;
  TsChart look;
  int count, columns;
} Sheet;

static bool
draw (cairo_t *cr, gpointer data, GError **error)
{
  const Sheet *sheet = data;

  for (int i = 0; i < sheet->count; i++) {
    g_autoptr (TsCurves) curves = ts_curves_new ();
    g_autoptr (GArray) lines = ts_chart_lines_new ();
    TsChart chart = sheet->look;
    int row = i / sheet->columns;

    for (guint k = 0; k < sheet->groups->len; k++)
      ts_curves_add_lines (curves, sheet->groups->pdata[k], sheet->metrics[i], (int) k, false,
                           lines);
    chart.lines = (TsChartLine *) lines->data;
    chart.n_lines = (int) lines->len;
    ts_chart_fit_metric (&chart, sheet->metrics[i]);
    cairo_save (cr);
    cairo_translate (cr, i % sheet->columns * WIDTH, row * HEIGHT);
    ts_chart_draw (cr, &chart, WIDTH, HEIGHT);
    cairo_restore (cr);
  }
  return true;
}

bool
ts_save_charts (const GPtrArray *groups, const char *const *metrics, const TsChart *look,
                const char *path, GError **error)
{
  int count = (int) MIN (g_strv_length ((GStrv) metrics), MOST_CHARTS), columns = count > 2 ? 2 : 1;
  int rows = MAX (1, (count + columns - 1) / columns);
  Sheet sheet = { groups, metrics, look ? *look : (TsChart){ .smoothing = 0.9 }, count, columns };

  return ts_page_save (&(TsPage){ columns * WIDTH, rows * HEIGHT, 2, .draw = draw, .data = &sheet },
                       path, error);
}

bool
ts_save_loss_chart (TsRun *const *runs, int n_runs, const TsChart *look, const char *path,
                    GError **error)
{
  g_autoptr (GPtrArray) groups = ts_runs_group_by_seed (runs, n_runs);

  return ts_save_charts (groups, (const char *[]){ TS_SERIES_LOSS, NULL }, look, path, error);
}
