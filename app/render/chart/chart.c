#include "render/chart/axes.h"

#define LEGEND_ROW 16
#define MOST_LEGEND_ROWS 3
#define SAMPLE 16
#define MOST_HOVER_ROWS 10
#define TALL_COLUMN 8
#define CROWDED_SPACING 0.05

/* The points that show, and one more on each side for the lines that leave the frame. */
static void
find_visible (const TsCurve *curve, const TsChartFrame *frame, guint margin, guint *first,
              guint *end)
{
  guint before = ts_curve_count_before (curve, frame->first);

  *first = before - MIN (before, margin);
  *end = MIN (ts_curve_get_length (curve),
              ts_curve_count_before (curve, nextafter (frame->last, INFINITY)) + margin);
}

static bool
is_smoothed (const TsChart *chart, const TsChartLine *line)
{
  return chart->smoothing > 0 && !line->dotted;
}

/* Over no more than about a tenth of the points, or a short curve would lose its shape. */
static const TsCurve *
smooth (const TsChart *chart, TsCurve *curve)
{
  double count = ts_curve_get_length (curve);

  return ts_curve_get_smoothed (curve, MIN (chart->smoothing, (count + 1) / (count + 11)));
}

static const TsCurve *
get_edge (const TsChart *chart, const TsChartLine *line, bool is_high)
{
  TsCurve *edge = is_high ? line->high : line->low;

  return is_smoothed (chart, line) ? smooth (chart, edge) : edge;
}

/* A band's lower edge may come as near 0 as it likes, so it does not stretch a logarithmic axis. */
static TsExtent
measure_band (const TsChart *chart, const TsChartLine *line, guint first, guint end)
{
  TsExtent extent = ts_curve_measure (get_edge (chart, line, true), first, end);

  if (!chart->log_scale)
    ts_extent_merge (&extent, ts_curve_measure (get_edge (chart, line, false), first, end));
  return extent;
}

static TsValueScale
choose_scale (const TsChart *chart, const TsChartFrame *frame)
{
  TsExtent extent = TS_NO_EXTENT;

  for (int i = 0; i < chart->n_lines; i++) {
    guint first, end;

    find_visible (chart->lines[i].curve, frame, 0, &first, &end);
    if (end - first < 2)
      find_visible (chart->lines[i].curve, frame, 1, &first, &end);
    ts_extent_merge (&extent, ts_curve_measure (chart->lines[i].curve, first, end));
    if (chart->lines[i].low)
      ts_extent_merge (&extent, measure_band (chart, &chart->lines[i], first, end));
  }

  bool is_log = chart->log_scale && extent.max > 0;
  TsScaling scaling = is_log ? TS_SCALING_LOG : TS_SCALING_LINEAR;
  TsValueScale tight =
      ts_value_scale_make (scaling, is_log ? extent.least_positive : extent.min, extent.max, NAN);
  double low = ts_value_scale_get_value (&tight, -0.04),
         high = ts_value_scale_get_value (&tight, 1.04);

  if (chart->as_percent && extent.max <= 1)
    high = MIN (high, 1.005);
  return ts_value_scale_make (scaling,
                              extent.min >= 0  ? MAX (low, 0)
                              : isfinite (low) ? low
                                               : tight.low,
                              isfinite (high) ? high : tight.high, tight.low);
}

static void
add_point (cairo_t *cr, const TsChartFrame *frame, const TsCurve *curve, guint index)
{
  double value = ts_curve_get_y (curve, index);

  if (isfinite (value))
    cairo_line_to (cr, ts_chart_frame_to_x (frame, ts_curve_get_x (curve, index)),
                   ts_chart_frame_to_y (frame, value));
  else
    cairo_new_sub_path (cr);
}

/* Tall boxes go on whole pixels, which Cairo fills many times faster. Flat ones need soft edges. */
static void
fill_boxes (cairo_t *cr, const GArray *boxes)
{
  for (int tall = 0; tall < 2; tall++) {
    for (guint i = 0; i < boxes->len; i++) {
      const cairo_rectangle_t *box = &g_array_index (boxes, cairo_rectangle_t, i);
      double top = tall ? round (box->y) : box->y, bottom = box->y + box->height;

      if (tall == (box->height > TALL_COLUMN))
        cairo_rectangle (cr, box->x, top, box->width, (tall ? round (bottom) : bottom) - top);
    }
    cairo_fill (cr);
  }
}

/* A box for each pixel column, from the least to the greatest value on the way through it. */
static void
fill_columns (cairo_t *cr, const TsChartFrame *frame, const TsCurve *curve, guint first, guint end)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (cairo_rectangle_t));
  double reach = cairo_get_line_width (cr) / 2;

  for (guint i = first; i < end;) {
    double x = floor (ts_chart_frame_to_x (frame, ts_curve_get_x (curve, i)));
    guint next =
        CLAMP (ts_curve_count_before (curve, ts_chart_frame_to_step (frame, x + 1)), i + 1, end);
    TsExtent extent = ts_curve_measure (curve, i > first ? i - 1 : i, next);
    double left =
        i > first ? floor (ts_chart_frame_to_x (frame, ts_curve_get_x (curve, i - 1))) + 1 : x;

    if (extent.min <= extent.max) {
      double top = ts_chart_frame_to_y (frame, extent.max) - reach;
      cairo_rectangle_t box = { MIN (left, x), top, x + 1 - MIN (left, x),
                                ts_chart_frame_to_y (frame, extent.min) + reach - top };

      g_array_append_val (boxes, box);
    }
    i = next;
  }
  fill_boxes (cr, boxes);
}

/* One point of each pixel column, which is enough for a curve that is smooth. */
static void
stroke_columns (cairo_t *cr, const TsChartFrame *frame, const TsCurve *curve, guint first,
                guint end)
{
  for (guint i = first; i + 1 < end;) {
    double x = ts_chart_frame_to_x (frame, ts_curve_get_x (curve, i));

    add_point (cr, frame, curve, i);
    i = MAX (i + 1, ts_curve_count_before (curve, ts_chart_frame_to_step (frame, x + 1)));
  }
  add_point (cr, frame, curve, end - 1);
  cairo_stroke (cr);
}

static void
draw_dot (cairo_t *cr, const TsChartFrame *frame, const TsCurve *curve, guint index, double radius)
{
  if (isfinite (ts_curve_get_y (curve, index)))
    cairo_arc (cr, ts_chart_frame_to_x (frame, ts_curve_get_x (curve, index)),
               ts_chart_frame_to_y (frame, ts_curve_get_y (curve, index)), radius, 0, 2 * G_PI);
  cairo_fill (cr);
}

static void
set_dashes (cairo_t *cr, bool dotted)
{
  cairo_set_dash (cr, (double[]){ 5, 3 }, dotted ? 2 : 0, 0);
}

/* An edge at each pixel column's furthest value, as points from left to right. */
static GArray *
trace_edge (const TsChartFrame *frame, const TsCurve *edge, bool is_high)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (double[2]));
  guint first, end;

  find_visible (edge, frame, 1, &first, &end);
  for (guint i = first, next; i < end; i = next) {
    double x = ts_chart_frame_to_x (frame, ts_curve_get_x (edge, i));

    next = CLAMP (ts_curve_count_before (edge, ts_chart_frame_to_step (frame, x + 1)), i + 1, end);

    TsExtent extent = ts_curve_measure (edge, i, next);
    double point[] = { x, ts_chart_frame_to_y (
                              frame, is_high ? extent.max : MAX (extent.min, frame->scale.low)) };
    if (extent.min <= extent.max)
      g_array_append_vals (points, point, 1);
  }
  return points;
}

static void
draw_band (TsPen *pen, const TsChart *chart, const TsChartFrame *frame, const TsChartLine *line)
{
  for (int is_high = 0; is_high < 2; is_high++) {
    g_autoptr (GArray) points = trace_edge (frame, get_edge (chart, line, is_high), is_high);

    for (guint i = 0; i < points->len; i++) {
      const double *point =
          (double *) points->data + 2 * (size_t) (is_high ? points->len - 1 - i : i);

      cairo_line_to (pen->cr, point[0], point[1]);
    }
  }
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, line->colour), line->dotted ? 0.12 : 0.22);
  cairo_fill (pen->cr);
}

/* A row of ticks along the top, at the points that are not finite. */
static void
mark_gaps (TsPen *pen, const TsChartFrame *frame, const TsCurve *curve)
{
  const TsCurve *gaps = ts_curve_get_gaps (curve);
  guint first, end;

  if (!gaps)
    return;
  find_visible (gaps, frame, 0, &first, &end);
  for (guint i = first; i < end;) {
    double x = ts_chart_frame_to_x (frame, ts_curve_get_x (gaps, i));

    ts_pen_fill (pen, round (x) - 1, frame->box.y - 3, 2, 8);
    i = MAX (i + 1, ts_curve_count_before (gaps, ts_chart_frame_to_step (frame, x + 2)));
  }
}

static void
draw_line (TsPen *pen, const TsChart *chart, const TsChartFrame *frame, const TsChartLine *line)
{
  cairo_t *cr = pen->cr;
  uint32_t colour = ts_pen_get_series_colour (pen, line->colour);
  guint first, end;

  find_visible (line->curve, frame, 1, &first, &end);
  if (first == end)
    return;

  double spacing = (ts_chart_frame_to_x (frame, ts_curve_get_x (line->curve, end - 1))
                    - ts_chart_frame_to_x (frame, ts_curve_get_x (line->curve, first)) + 1)
                   / MAX (1, end - first - 1);
  ts_pen_use_colour (pen, colour, 1);
  mark_gaps (pen, frame, line->curve);
  ts_pen_use_colour (pen, colour, is_smoothed (chart, line) ? 0.28 : 1);
  cairo_set_line_width (cr, is_smoothed (chart, line) ? 1 : 1.5);
  set_dashes (cr, line->dotted);
  if (line->low && is_smoothed (chart, line)) {
    /* The band says how much it varies. */
  } else if (spacing < 2 && end - first > 2) {
    fill_columns (cr, frame, line->curve, first, end);
  } else {
    for (guint i = first; i < end; i++)
      add_point (cr, frame, line->curve, i);
    cairo_stroke (cr);
  }
  set_dashes (cr, false);
  if (end - first == 1)
    ts_pen_use_colour (pen, colour, 1);
  for (guint i = first; i < end && (end - first == 1 || spacing > (line->dotted ? 9 : 24)); i++)
    draw_dot (cr, frame, line->curve, i, 2.4);

  if (is_smoothed (chart, line)) {
    ts_pen_use_colour (pen, colour, 1);
    cairo_set_line_width (cr, 1.7);
    (spacing < CROWDED_SPACING ? fill_columns : stroke_columns) (
        cr, frame, smooth (chart, line->curve), first, end);
  }
}

static void
draw_sample (TsPen *pen, const TsChartLine *line, double x, double y)
{
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, line->colour), 1);
  ts_pen_fill (pen, x, y - 1, line->dotted ? 5 : SAMPLE - 3, 2);
  ts_pen_fill (pen, x + SAMPLE - 8, y - 1, 5, 2);
}

/* It starts beside the title and wraps. Returns where the plot can start. */
static double
draw_legend (TsPen *pen, const TsChart *chart, double width)
{
  double y = 16;
  int n_rows = 1;

  ts_pen_set_font (pen, 13, true);
  double x = 12 + ts_pen_measure (pen, chart->title) + 18;
  ts_pen_set_font (pen, 11, false);
  for (int i = 0; i < chart->n_lines; i++) {
    const TsChartLine *line = &chart->lines[i];
    double length = MIN (ts_pen_measure (pen, line->label), 180);

    if (line->unlisted)
      continue;
    if (x + SAMPLE + length > width - 20 && n_rows++ == MOST_LEGEND_ROWS) {
      ts_pen_use_ink (pen, 0.7);
      ts_pen_write (pen, "…", x, y, 0, 0.5, 0);
      break;
    }
    if (x + SAMPLE + length > width - 20) {
      x = 12;
      y += LEGEND_ROW;
    }
    draw_sample (pen, line, x, y);
    ts_pen_use_ink (pen, 0.7);
    ts_pen_write (pen, line->label, x + SAMPLE + 1, y, 0, 0.5, 180);
    x += SAMPLE + length + 13;
  }
  return y + 18;
}

static char *
print_value (const TsChart *chart, double value)
{
  char text[TS_NUMBER_TEXT_SIZE];

  return g_strconcat (ts_print_number (text, chart->as_percent ? value * 100 : value, 4),
                      chart->as_percent ? "%" : "", NULL);
}

static bool
reaches (const TsCurve *curve, double step)
{
  guint length = ts_curve_get_length (curve);

  return length > 0 && step <= ts_curve_get_x (curve, length - 1) * 1.1 + 1;
}

/* The raw value of each line nearest to the hovered step. */
static void
draw_hover (TsPen *pen, const TsChart *chart, const TsChartFrame *frame)
{
  g_autofree char *heading = g_strdup_printf ("%s %.0f", chart->step_name ?: "step", chart->hover);
  double labels = 0, x = ts_chart_frame_to_x (frame, chart->hover), y = frame->box.y + 4;
  int room = MIN (MOST_HOVER_ROWS, (int) (frame->box.height / LEGEND_ROW) - 1), n_rows = 0;

  for (const TsChartLine *line = chart->lines; line < chart->lines + chart->n_lines; line++)
    if (reaches (line->curve, chart->hover)) {
      labels = MAX (labels, MIN (150, ts_pen_measure (pen, line->label)));
      n_rows = MIN (room, n_rows + 1);
      ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, line->colour), 1);
      draw_dot (pen->cr, frame, line->curve, ts_curve_find_nearest (line->curve, chart->hover),
                3.5);
    }

  double width = MAX (labels + SAMPLE + 78, ts_pen_measure (pen, heading) + 20);
  x = x > frame->box.x + frame->box.width / 2 ? MAX (2, x - width - 10) : x + 10;
  ts_path_rounded_box (pen->cr, x, y, width, (n_rows + 1) * LEGEND_ROW + 8, 6);
  ts_pen_use_colour (pen, pen->dark ? 0x242424 : 0xFFFFFF, 0.94);
  cairo_fill_preserve (pen->cr);
  ts_pen_use_ink (pen, 0.2);
  cairo_set_line_width (pen->cr, 1);
  cairo_stroke (pen->cr);
  ts_pen_use_ink (pen, 0.6);
  ts_pen_write (pen, heading, x + 8, y += 12, 0, 0.5, 0);

  for (const TsChartLine *line = chart->lines; n_rows > 0; line++) {
    if (!reaches (line->curve, chart->hover))
      continue;

    g_autofree char *value = print_value (
        chart, ts_curve_get_y (line->curve, ts_curve_find_nearest (line->curve, chart->hover)));
    n_rows--;
    draw_sample (pen, line, x + 8, y += LEGEND_ROW);
    ts_pen_use_ink (pen, 0.85);
    ts_pen_write (pen, line->label, x + 9 + SAMPLE, y, 0, 0.5, 150);
    ts_pen_write (pen, value, x + width - 8, y, 1, 0.5, 0);
  }
}

TsChartFrame
ts_chart_draw (cairo_t *cr, const TsChart *chart, double width, double height)
{
  g_auto (TsPen) pen = ts_pen_make (cr, NULL, chart->dark);
  TsExtent steps = TS_NO_EXTENT;

  for (int i = 0; i < chart->n_lines; i++) {
    const TsCurve *curve = chart->lines[i].curve;
    if (ts_curve_get_length (curve) > 0) {
      ts_extent_add (&steps, ts_curve_get_x (curve, 0));
      ts_extent_add (&steps, ts_curve_get_x (curve, ts_curve_get_length (curve) - 1));
    }
  }

  TsChartFrame frame = ts_chart_frame_make (chart, steps.min, steps.max,
                                            draw_legend (&pen, chart, width), width, height);
  frame.scale = choose_scale (chart, &frame);
  ts_chart_draw_axes (&pen, chart, &frame);

  cairo_save (cr);
  cairo_rectangle (cr, frame.box.x, frame.box.y - 3, frame.box.width + 4, frame.box.height + 4);
  cairo_clip (cr);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  for (int i = chart->n_lines; i-- > 0;)
    if (chart->lines[i].low)
      draw_band (&pen, chart, &frame, &chart->lines[i]);
  for (int i = chart->n_lines; i-- > 0;)
    if (!chart->lines[i].dotted)
      draw_line (&pen, chart, &frame, &chart->lines[i]);
  for (int i = chart->n_lines; i-- > 0;)
    if (chart->lines[i].dotted)
      draw_line (&pen, chart, &frame, &chart->lines[i]);
  cairo_restore (cr);

  ts_chart_draw_marks (&pen, chart, &frame);
  if (chart->hover > 0 && chart->hover >= frame.first && chart->hover <= frame.last)
    draw_hover (&pen, chart, &frame);
  return frame;
}
