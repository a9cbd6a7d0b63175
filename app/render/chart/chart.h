/* Curves over the steps of training, with axes. Drawing takes time in proportion to the pixels, not
 * to the points, and each pixel column shows the least and greatest of its points. */
#pragma once

#include "render/array/pen.h"
#include "render/chart/curve.h"

typedef struct {
  const char *label;
  TsCurve *curve;
  int colour;          /* as for ts_pen_get_series_colour() */
  bool dotted;         /* dashed, with a dot at each point, and never smoothed */
  bool unlisted;       /* in the legend */
  TsCurve *low, *high; /* NULL, or the edges of a band with the same steps */
} TsChartLine;

typedef struct {
  const char *title;
  const TsChartLine *lines;
  int n_lines;

  double first, last; /* the steps that show; all of them unless first < last */
  bool log_scale, as_percent;
  double smoothing; /* from 0 for none to below 1 */

  /* Steps, or 0 for none. */
  double cursor, hover, failure;
  const double *changes; /* where settings changed */
  int n_changes;

  bool dark;
  const char *step_name; /* NULL for "step" */
} TsChart;

/* Where the plot lies in the drawing, and what it spans. */
typedef struct {
  cairo_rectangle_t box;
  double first, last;
  TsValueScale scale;
} TsChartFrame;

TsChartFrame ts_chart_draw (cairo_t *cr, const TsChart *chart, double width, double height);

/* The same frame round a histogram over time: rows as in TS_SERIES_HISTOGRAM, at rising steps. */
TsChartFrame ts_chart_draw_histograms (cairo_t *cr, const TsChart *chart, GArray *steps,
                                       GArray *rows, double width, double height);

double ts_chart_frame_to_step (const TsChartFrame *frame, double x);
double ts_chart_frame_to_x (const TsChartFrame *frame, double step);
double ts_chart_frame_to_y (const TsChartFrame *frame, double value);
