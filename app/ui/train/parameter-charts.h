/* The Parameters tab: gradients, updates, activations and histograms of the selected run, with a
 * line for each module, and a search.
 *
 * Signal "view-changed": one of its plots has changed the shared zoom or hover. */
#pragma once

#include "render/chart/chart.h"
#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_PARAMETER_CHARTS (ts_parameter_charts_get_type ())
G_DECLARE_FINAL_TYPE (TsParameterCharts, ts_parameter_charts, TS, PARAMETER_CHARTS, AdwBin)

/* `shared` must outlive it. Adds the action train-find-parameter (s: the search). */
void ts_parameter_charts_attach (TsParameterCharts *self, TsTraining *training, TsChart *shared,
                                 GActionMap *window);
void ts_parameter_charts_redraw (TsParameterCharts *self);
