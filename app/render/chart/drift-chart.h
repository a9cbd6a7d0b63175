/* How the layers of a network move over a stack of its checkpoints. */
#pragma once

#include "render/chart/chart.h"

/* A line for each of the first of `rows` that have a drift, over the numbers of the files. The
 * array frees their curves. Their labels are the overview's. */
GArray *ts_drift_lines_new (const TsOverview *overview, const GPtrArray *rows, TsDriftKind kind);

/* Gives the chart the lines, and the title and the ways of drawing that suit them. */
void ts_chart_fit_drift (TsChart *chart, const GArray *lines, TsDriftKind kind);

/* Of all layers, as PNG, SVG or PDF by the extension. */
bool ts_save_drift_chart (TsOverview *overview, const char *path, GError **error);
