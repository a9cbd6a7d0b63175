/* The middle of the Train page: curves, the parameters' charts, samples and the table of runs. */
#pragma once

#include "render/chart/chart.h"
#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_CHARTS (ts_charts_get_type ())
G_DECLARE_FINAL_TYPE (TsCharts, ts_charts, TS, CHARTS, AdwBin)

/* Adds the actions train-tab, train-log-scale and train-zoom-fit. */
void ts_charts_attach (TsCharts *self, TsTraining *training, GActionMap *window);

/* The zoom, the scale and the smoothing. */
TsChart ts_charts_get_look (TsCharts *self);

/* Those that have a chart under Curves. */
GStrv ts_charts_dup_metrics (TsCharts *self);

void ts_charts_save_state (TsCharts *self, JsonObject *state);
void ts_charts_restore_state (TsCharts *self, JsonObject *state);
