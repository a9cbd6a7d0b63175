/* A parameter's histogram over time: a column for each step, darker where values are denser. */
#include "render/chart/axes.h"

#define WIDTH (2 + TS_SERIES_BINS)

static guint
find_row (GArray *steps, double step, guint from)
{
  while (
      from + 1 < steps->len
      && (double) (g_array_index (steps, int64_t, from) + g_array_index (steps, int64_t, from + 1))
                 / 2
             < step)
    from++;
  return from;
}

/* The square root keeps thin tails in sight. */
static void
shade_column (const TsChartFrame *frame, const double *row, uint8_t *pixel, int stride, int height)
{
  double most = 0, span = row[1] - row[0];

  for (int bin = 0; bin < TS_SERIES_BINS; bin++)
    most = MAX (most, row[2 + bin]);
  for (int y = 0; y < height && most > 0; y++, pixel += stride) {
    double top = ts_value_scale_get_value (&frame->scale, 1 - (double) y / height);
    double bottom = ts_value_scale_get_value (&frame->scale, 1 - (y + 1.0) / height);

    if (!(top >= row[0] && bottom <= row[1]))
      continue;

    double place =
        span > top - bottom ? ((top + bottom) / 2 - row[0]) / span * TS_SERIES_BINS : NAN;
    double share = isnan (place) ? most : row[2 + (int) CLAMP (place, 0, TS_SERIES_BINS - 1)];
    *pixel = (uint8_t) (share > 0 ? 20 + 235 * sqrt (share / most) : 0);
  }
}

static void
draw_columns (TsPen *pen, const TsChartFrame *frame, GArray *steps, GArray *rows)
{
  int width = (int) frame->box.width, height = (int) frame->box.height;
  cairo_surface_t *mask = cairo_image_surface_create (CAIRO_FORMAT_A8, width, height);
  uint8_t *pixels = cairo_image_surface_get_data (mask);
  int stride = cairo_image_surface_get_stride (mask);
  double last = (double) g_array_index (steps, int64_t, steps->len - 1);
  double reach =
      steps->len > 1 ? last - (double) g_array_index (steps, int64_t, steps->len - 2) : 1;
  guint row = 0;

  for (int x = 0; pixels && x < width; x++) {
    double step = ts_chart_frame_to_step (frame, frame->box.x + x + 0.5);

    if (step > last + reach)
      break;
    row = find_row (steps, step, row);
    shade_column (frame, &g_array_index (rows, double, (size_t) row *WIDTH), pixels + x, stride,
                  height);
  }
  cairo_surface_mark_dirty (mask);
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), 1);
  cairo_mask_surface (pen->cr, mask, frame->box.x, frame->box.y);
  cairo_surface_destroy (mask);
}

TsChartFrame
ts_chart_draw_histograms (cairo_t *cr, const TsChart *chart, GArray *steps, GArray *rows,
                          double width, double height)
{
  g_auto (TsPen) pen = ts_pen_make (cr, NULL, chart->dark);
  bool usable = steps->len > 0 && rows->len == steps->len * WIDTH;
  double last = usable ? (double) g_array_index (steps, int64_t, steps->len - 1) : 0;
  TsChartFrame frame = ts_chart_frame_make (chart, 0, last, 34, width, height);
  TsExtent extent = TS_NO_EXTENT;

  for (size_t i = 0; usable && i < steps->len; i++) {
    if (i > 0 && (double) g_array_index (steps, int64_t, i - 1) > frame.last)
      break;
    ts_extent_add (&extent, g_array_index (rows, double, i *WIDTH));
    ts_extent_add (&extent, g_array_index (rows, double, i *WIDTH + 1));
  }
  frame.scale = ts_value_scale_make (TS_SCALING_LINEAR, extent.min, extent.max, NAN);
  ts_chart_draw_axes (&pen, chart, &frame);
  if (usable)
    draw_columns (&pen, &frame, steps, rows);
  ts_chart_draw_marks (&pen, chart, &frame);
  return frame;
}
