#include "render/chart/run-chart.h"

#include "render/array/page.h"

#define WIDTH 720
#define HEIGHT 420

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

static void
clear_line (gpointer data)
{
  TsChartLine *line = data;

  g_free ((char *) line->label);
  ts_curve_free (line->curve);
}

static bool
draw (cairo_t *cr, gpointer chart, GError **error)
{
  ts_chart_draw (cr, chart, WIDTH, HEIGHT);
  return true;
}

bool
ts_save_loss_chart (TsRun *const *runs, int n_runs, const TsChart *look, const char *path,
                    GError **error)
{
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (TsChartLine));
  TsChart chart = look ? *look : (TsChart){ .title = "Loss", .smoothing = 0.9 };

  g_array_set_clear_func (lines, clear_line);
  for (int i = 0; i < n_runs; i++)
    for (int test = 0; test < 2; test++) {
      const char *series = test ? TS_SERIES_TEST_LOSS : TS_SERIES_LOSS;
      if (!ts_run_find_value (runs[i], series, G_MAXINT64, NULL, NULL))
        continue;

      g_autofree char *name = ts_run_dup_name (runs[i]);
      TsChartLine line = { g_strconcat (name, test ? ", validation" : "", NULL), ts_curve_new (),
                           n_runs > 1 ? i : test, test };
      ts_curve_follow (line.curve, runs[i], series);
      g_array_append_val (lines, line);
    }
  chart.lines = (TsChartLine *) lines->data;
  chart.n_lines = (int) lines->len;
  return ts_page_save (&(TsPage){ WIDTH, HEIGHT, 2, .draw = draw, .data = &chart }, path, error);
}
