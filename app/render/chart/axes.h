/* What the kinds of chart share: the frame, its axes and the marks across it. */
#pragma once

#include "render/chart/chart.h"

/* The frame over the steps from `first` to `last`, unless the chart is zoomed. It has no scale yet.
 */
TsChartFrame ts_chart_frame_make (const TsChart *chart, double first, double last, double top,
                                  double width, double height);

/* The title, the grid and both axes. */
void ts_chart_draw_axes (TsPen *pen, const TsChart *chart, const TsChartFrame *frame);

/* The cursor, the failure and the changes of settings. */
void ts_chart_draw_marks (TsPen *pen, const TsChart *chart, const TsChartFrame *frame);

void ts_path_rounded_box (cairo_t *cr, double x, double y, double width, double height,
                          double radius);
