/* One chart on screen. A click picks a step, a drag zooms to a stretch, and Ctrl with the wheel
 * zooms round the pointer.
 *
 * Signals:
 *   "view-changed" ()        it has changed the zoom or the hover that the plots share
 *   "picked" (double step) */
#pragma once

#include "render/chart/chart.h"

#include <gtk/gtk.h>

#define TS_TYPE_PLOT (ts_plot_get_type ())
G_DECLARE_FINAL_TYPE (TsPlot, ts_plot, TS, PLOT, GtkDrawingArea)

typedef TsChartFrame (*TsPlotFunc) (TsPlot *plot, cairo_t *cr, int width, int height,
                                    gpointer data);

/* `shared` and `data` must outlive the plot. */
void ts_plot_set_up (TsPlot *self, TsChart *shared, TsPlotFunc func, gpointer data);
