/* A chart for each expression that is plotted over the past, with its progress.
 *
 * Signal "view-changed": one of its plots has changed the shared zoom or hover. */
#pragma once

#include "render/chart/chart.h"
#include "training/training.h"

#include <gtk/gtk.h>

#define TS_TYPE_PAST_CHARTS (ts_past_charts_get_type ())
G_DECLARE_FINAL_TYPE (TsPastCharts, ts_past_charts, TS, PAST_CHARTS, GtkBox)

/* `shared` must outlive it, and its zoom is the range of a new plot. Adds the actions train-plot,
 * train-plot-cancel and train-plot-close, which take the expression. */
void ts_past_charts_attach (TsPastCharts *self, TsTraining *training, TsChart *shared,
                            GActionMap *window);
void ts_past_charts_redraw (TsPastCharts *self, bool log_scale);
