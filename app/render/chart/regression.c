/* A regression's predictions against their targets. */
#include "render/chart/axes.h"
#include "render/chart/evaluation.h"

#define TOP 40
#define LEFT 58
#define BOTTOM 40
#define FIGURES 130

static void
draw_grid (TsPen *pen, const TsValueScale *scale, const cairo_rectangle_t *box)
{
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  int count = ts_value_scale_get_ticks (scale, CLAMP ((int) (box->width / 60), 3, 8), ticks);
  double bottom = box->y + box->height;

  for (int i = 0; i < count; i++) {
    double x = box->x + ticks[i].place * box->width, y = bottom - ticks[i].place * box->height;

    ts_pen_use_ink (pen, 0.08);
    ts_pen_fill (pen, box->x, y - 0.5, box->width, 1);
    ts_pen_fill (pen, x - 0.5, box->y, 1, box->height);
    ts_pen_use_ink (pen, 0.65);
    ts_pen_write (pen, ticks[i].text, box->x - 6, y, 1, 0.5, LEFT - 20);
    ts_pen_write (pen, ticks[i].text, x, bottom + 4, 0.5, 0, 0);
  }
  ts_pen_write (pen, "true", box->x + box->width / 2, bottom + 19, 0.5, 0, 0);
  cairo_save (pen->cr);
  cairo_translate (pen->cr, box->x - LEFT + 12, box->y + box->height / 2);
  cairo_rotate (pen->cr, -G_PI_2);
  ts_pen_write (pen, "predicted", 0, 0, 0.5, 0.5, 0);
  cairo_restore (pen->cr);

  ts_pen_use_ink (pen, 0.4);
  cairo_set_line_width (pen->cr, 1);
  cairo_move_to (pen->cr, box->x, bottom);
  cairo_line_to (pen->cr, box->x + box->width, box->y);
  cairo_stroke (pen->cr);
}

static void
draw_errors (TsPen *pen, const TsErrors *errors, double x, double y)
{
  const char *const names[] = { "mean absolute error", "root mean square error", "R²" };
  const double values[] = { errors->mae, errors->rmse, errors->r2 };
  char text[TS_NUMBER_TEXT_SIZE];

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++, y += 42) {
    ts_pen_set_font (pen, 16, true);
    ts_pen_use_ink (pen, 0.85);
    ts_pen_write (pen, ts_print_number (text, values[i], 4), x, y, 0, 0, FIGURES);
    ts_pen_set_font (pen, 11, false);
    ts_pen_use_ink (pen, 0.6);
    ts_pen_write (pen, names[i], x, y + 19, 0, 0, FIGURES);
  }
  if (!errors->is_in_data_units)
    ts_pen_write (pen, "in the loss's units", x, y, 0, 0, FIGURES);
}

void
ts_draw_regression (TsPen *pen, const TsEvaluation *evaluation, double width, double height)
{
  if (!evaluation->pairs)
    return;

  const double *values = ts_tensor_get_data (evaluation->pairs);
  int64_t count = evaluation->pairs->shape[0];
  TsExtent extent = TS_NO_EXTENT;
  for (int64_t i = 0; i < 2 * count; i++)
    ts_extent_add (&extent, values[i]);

  double margin = (extent.max - extent.min) * 0.04, tall = MAX (1, floor (height - TOP - BOTTOM));
  double wide = CLAMP (floor (width - LEFT - FIGURES - 30), 1, 1.6 * tall);
  TsValueScale scale =
      ts_value_scale_make (TS_SCALING_LINEAR, extent.min - margin, extent.max + margin, NAN);
  cairo_rectangle_t box = { LEFT + MAX (0, round ((width - LEFT - FIGURES - 30 - wide) / 2)), TOP,
                            wide, tall };

  draw_grid (pen, &scale, &box);
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), count > 1000 ? 0.3 : 0.6);
  for (const double *pair = values; pair < values + 2 * count; pair += 2) {
    double x = box.x + ts_value_scale_place (&scale, pair[0]) * wide;
    double y = box.y + (1 - ts_value_scale_place (&scale, pair[1])) * tall;

    if (isfinite (pair[0] + pair[1] + x + y))
      cairo_arc (pen->cr, x, y, count > 1000 ? 1.5 : 2.3, 0, 2 * G_PI);
    cairo_fill (pen->cr);
  }
  draw_errors (pen, &evaluation->errors, box.x + wide + 20, TOP);
}
