#include "config.h"

#include "render/chart/drift-chart.h"

#include "render/array/page.h"

#include <glib/gi18n.h>

#define MOST_LINES 128
#define WIDTH 800
#define HEIGHT 480

static void
clear_line (gpointer line)
{
  ts_curve_free (((TsChartLine *) line)->curve);
}

/* The modules that all the names start with say nothing. */
static size_t
measure_stem (const GPtrArray *rows)
{
  const TsOverviewRow *module = rows->len > 0 ? ((TsOverviewRow *) rows->pdata[0])->parent : NULL;

  for (guint i = 0; i < rows->len; i++)
    for (const TsOverviewRow *row = rows->pdata[i]; module->parent; module = module->parent) {
      const TsOverviewRow *above = row->parent;

      while (above && above != module)
        above = above->parent;
      if (above && !g_ascii_isdigit (row->name[strlen (module->name) + 1]))
        break;
    }
  return rows->len > 1 && module->parent ? strlen (module->name) + 1 : 0;
}

GArray *
ts_drift_lines_new (const TsOverview *overview, const GPtrArray *rows, TsDriftKind kind)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (TsChartLine));
  size_t stem = measure_stem (rows);

  g_array_set_clear_func (lines, clear_line);
  for (guint i = 0; i < rows->len && lines->len < MOST_LINES; i++) {
    const TsOverviewRow *row = rows->pdata[i];

    if (!row->drift
        || (kind == TS_DRIFT_FROM_FIRST && ts_overview_row_get_drift (row, 0, TS_DRIFT_NORM) == 0))
      continue;

    TsChartLine line = { row->name + stem, ts_curve_new (), (int) lines->len };
    for (int64_t place = kind == TS_DRIFT_FROM_PREVIOUS; place < overview->n_files; place++)
      ts_curve_append (line.curve, (double) overview->numbers[place],
                       ts_overview_row_get_drift (row, place, kind));
    g_array_append_val (lines, line);
  }
  return lines;
}

void
ts_chart_fit_drift (TsChart *chart, const GArray *lines, TsDriftKind kind)
{
  static const char *const titles[] = { N_ ("Drift"), N_ ("Change"), N_ ("Norm") };

  chart->title = _ (titles[kind]);
  chart->step_name = _ ("file");
  chart->lines = (const TsChartLine *) lines->data;
  chart->n_lines = (int) lines->len;
  chart->as_percent = kind != TS_DRIFT_NORM && !chart->log_scale;
}

static bool
draw (cairo_t *cr, gpointer lines, GError **error)
{
  TsChart chart = { 0 };

  ts_chart_fit_drift (&chart, lines, TS_DRIFT_FROM_FIRST);
  ts_chart_draw (cr, &chart, WIDTH, HEIGHT);
  return true;
}

bool
ts_save_drift_chart (TsOverview *overview, const char *path, GError **error)
{
  g_autoptr (GPtrArray) layers = ts_overview_list_layers (overview);
  g_autoptr (GArray) lines = ts_drift_lines_new (overview, layers, TS_DRIFT_FROM_FIRST);

  return ts_page_save (&(TsPage){ WIDTH, HEIGHT, 2, .draw = draw, .data = lines }, path, error);
}
