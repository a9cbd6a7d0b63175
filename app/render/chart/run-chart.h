/* Runs as a source of curves, and their loss chart as a picture file. Any thread may call. */
#pragma once

#include "render/chart/chart.h"

/* Appends what the run's series has gained. */
void ts_curve_follow (TsCurve *curve, TsRun *run, const char *series);

/* PNG, SVG or PDF by the extension. `look` gives the title, the zoom, the scale and the smoothing;
 * NULL gives the usual ones. */
bool ts_save_loss_chart (TsRun *const *runs, int n_runs, const TsChart *look, const char *path,
                         GError **error);
