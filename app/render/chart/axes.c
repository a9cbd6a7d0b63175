#include "render/chart/axes.h"

#define LEFT 52
#define RIGHT 14
#define BOTTOM 24

double
ts_chart_frame_to_step (const TsChartFrame *frame, double x)
{
  return frame->first + (x - frame->box.x) / frame->box.width * (frame->last - frame->first);
}

double
ts_chart_frame_to_x (const TsChartFrame *frame, double step)
{
  double place = (step - frame->first) / (frame->last - frame->first);

  return frame->box.x + CLAMP (place, -1000, 1000) * frame->box.width;
}

/* Cairo's coordinates are 24 bits wide. */
double
ts_chart_frame_to_y (const TsChartFrame *frame, double value)
{
  double place = ts_value_scale_place (&frame->scale, value);

  return frame->box.y + (1 - CLAMP (place, -1000, 1000)) * frame->box.height;
}

TsChartFrame
ts_chart_frame_make (const TsChart *chart, double first, double last, double top, double width,
                     double height)
{
  TsChartFrame frame = { { LEFT, top, MAX (1, floor (width) - LEFT - RIGHT),
                           MAX (1, floor (height) - top - BOTTOM) },
                         chart->first,
                         chart->last };

  if (!(frame.first < frame.last)) {
    frame.first = first <= last ? MIN (first, 0) : 0;
    frame.last = MAX (MAX (first <= last ? last : 0, MAX (chart->failure, chart->cursor)), 10);
  }
  return frame;
}

void
ts_path_rounded_box (cairo_t *cr, double x, double y, double width, double height, double radius)
{
  cairo_new_sub_path (cr);
  cairo_arc (cr, x + width - radius, y + radius, radius, -G_PI_2, 0);
  cairo_arc (cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
  cairo_arc (cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
  cairo_arc (cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
  cairo_close_path (cr);
}

static void
draw_step_axis (TsPen *pen, const TsChartFrame *frame)
{
  const cairo_rectangle_t *box = &frame->box;
  double gap = ts_round_step_up (MAX (1, (frame->last - frame->first) * 70 / box->width));
  double unit = fmod (gap, 1e6) == 0 ? 1e6 : fmod (gap, 1e4) == 0 ? 1e3 : 1;

  for (int i = 0; i < 200; i++) {
    double step = (ceil (frame->first / gap) + i) * gap, x = ts_chart_frame_to_x (frame, step);
    if (step > frame->last)
      break;

    g_autofree char *text = g_strdup_printf ("%.0f%s", step / unit + 0.0,
                                             step == 0 || unit == 1 ? ""
                                             : unit == 1e3          ? "k"
                                                                    : "M");
    double half = ts_pen_measure (pen, text) / 2;
    ts_pen_use_ink (pen, 0.3);
    ts_pen_fill (pen, x - 0.5, box->y + box->height, 1, 4);
    ts_pen_use_ink (pen, 0.65);
    ts_pen_write (pen, text, MIN (x, box->x + box->width + RIGHT - 2 - half),
                  box->y + box->height + 5, 0.5, 0, 0);
  }
  ts_pen_use_ink (pen, 0.3);
  ts_pen_fill (pen, box->x, box->y + box->height, box->width, 1);
}

static void
draw_value_axis (TsPen *pen, const TsChart *chart, const TsChartFrame *frame)
{
  const cairo_rectangle_t *box = &frame->box;
  TsValueScale scale = chart->as_percent
                           ? ts_value_scale_make (frame->scale.scaling, frame->scale.low * 100,
                                                  frame->scale.high * 100, NAN)
                           : frame->scale;
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  int count = ts_value_scale_get_ticks (&scale, MAX (5, (int) (box->height / 26)), ticks);
  double previous = -INFINITY;

  for (int i = 0; i < count; i++) {
    double y = box->y + (1 - ticks[i].place) * box->height;
    g_autofree char *text = g_strconcat (ticks[i].text, chart->as_percent ? "%" : "", NULL);

    if (fabs (y - previous) < 13)
      continue;
    previous = y;
    ts_pen_use_ink (pen, 0.08);
    ts_pen_fill (pen, box->x, y - 0.5, box->width, 1);
    ts_pen_use_ink (pen, 0.65);
    ts_pen_write (pen, text, box->x - 6, y, 1, 0.5, LEFT - 7);
  }
}

void
ts_chart_draw_axes (TsPen *pen, const TsChart *chart, const TsChartFrame *frame)
{
  ts_pen_set_font (pen, 13, true);
  ts_pen_use_ink (pen, 0.85);
  ts_pen_write (pen, chart->title, 12, 16, 0, 0.5, frame->box.width);
  ts_pen_set_font (pen, 11, false);
  draw_value_axis (pen, chart, frame);
  draw_step_axis (pen, frame);
}

static void
draw_mark (TsPen *pen, const TsChartFrame *frame, double step, double width, bool has_head)
{
  double x = round (ts_chart_frame_to_x (frame, step)), top = frame->box.y;

  if (step == 0 || step < frame->first || step > frame->last)
    return;
  ts_pen_fill (pen, x - width / 2, top, width, frame->box.height);
  if (has_head) {
    cairo_move_to (pen->cr, x - 5, top - 5);
    cairo_line_to (pen->cr, x + 5, top - 5);
    cairo_line_to (pen->cr, x, top + 2);
    cairo_fill (pen->cr);
  }
}

void
ts_chart_draw_marks (TsPen *pen, const TsChart *chart, const TsChartFrame *frame)
{
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 6), 0.6);
  for (int i = 0; i < chart->n_changes; i++)
    draw_mark (pen, frame, chart->changes[i], 1, false);
  ts_pen_use_ink (pen, 0.25);
  draw_mark (pen, frame, chart->hover, 1, false);
  ts_pen_use_ink (pen, 0.6);
  draw_mark (pen, frame, chart->cursor, 2, true);
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 3), 1);
  draw_mark (pen, frame, chart->failure, 2, true);
}
