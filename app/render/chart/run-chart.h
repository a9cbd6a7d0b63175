/* Runs as a source of curves, and their charts as a picture file. Any thread may call. */
#pragma once

#include "render/chart/chart.h"

/* Appends what the run's series has gained. */
void ts_curve_follow (TsCurve *curve, TsRun *run, const char *series);

/* The curves of runs and of their groups, kept from one drawing to the next. For one thread. */
typedef struct TsCurves TsCurves;

TsCurves *ts_curves_new (void);
void ts_curves_free (TsCurves *curves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsCurves, ts_curves_free)

/* Forgets those of runs that are not among these. */
void ts_curves_keep (TsCurves *curves, const GPtrArray *runs);

/* An empty array of TsChartLine that frees their labels. */
GArray *ts_chart_lines_new (void);

/* Adds a group's metric and its validation twin, as far as it has them. Several runs give their
 * mean in a band of one standard deviation. The lines last until the group's metric is next asked
 * for. */
void ts_curves_add_lines (TsCurves *curves, const GPtrArray *group, const char *metric, int colour,
                          bool is_alone, GArray *lines);

/* Gives the chart its title and the ways of drawing that suit the metric. */
void ts_chart_fit_metric (TsChart *chart, const char *metric);

/* A chart for each metric, of groups as from ts_runs_group_by_seed(): PNG, SVG or PDF by the
 * extension. `look` gives the zoom, the scale and the smoothing; NULL gives the usual ones. */
bool ts_save_charts (const GPtrArray *groups, const char *const *metrics, const TsChart *look,
                     const char *path, GError **error);

/* The same for the loss alone. */
bool ts_save_loss_chart (TsRun *const *runs, int n_runs, const TsChart *look, const char *path,
                         GError **error);
