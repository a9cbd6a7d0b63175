/* The colour bar, and the strip that it is made of. */
#include "render/array/figure.h"

#include <math.h>

#define BAR_WIDTH 12
#define BAR_GAP 14
#define MIN_BAR_LENGTH 120
#define TIP 9

void
ts_draw_colour_strip (cairo_t *cr, const TsColouring *colouring, const TsValueScale *scale,
                      const cairo_rectangle_t *box, bool upwards)
{
  cairo_pattern_t *gradient = upwards
                                  ? cairo_pattern_create_linear (0, box->y + box->height, 0, box->y)
                                  : cairo_pattern_create_linear (box->x, 0, box->x + box->width, 0);
  uint32_t palette[TS_COLORMAP_SIZE];

  ts_colormap_fill (colouring->colormap, colouring->reversed, palette);
  for (int i = 0; i < TS_COLORMAP_SIZE; i += 5) {
    double place = i / (TS_COLORMAP_SIZE - 1.0);

    if (scale != NULL)
      place = ts_value_scale_place (scale, ts_value_scale_get_value (&colouring->scale, place));
    cairo_pattern_add_color_stop_rgb (
        gradient, CLAMP (place, 0, 1), (palette[i] >> 16 & 0xFF) / 255.0,
        (palette[i] >> 8 & 0xFF) / 255.0, (palette[i] & 0xFF) / 255.0);
  }
  cairo_set_source (cr, gradient);
  cairo_rectangle (cr, box->x, box->y, box->width, box->height);
  cairo_fill (cr);
  cairo_pattern_destroy (gradient);
}

/* A pointed end says that values go on beyond it. */
static void
add_tip (cairo_t *cr, double x, double y, double height)
{
  cairo_move_to (cr, x, y);
  cairo_rel_line_to (cr, BAR_WIDTH / 2.0, height);
  cairo_rel_line_to (cr, BAR_WIDTH / 2.0, -height);
  cairo_close_path (cr);
}

static void
draw_full_bar (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsColouring *colouring = figure->colouring;
  double length = MAX (frame->extent[1], MIN (MIN_BAR_LENGTH, frame->size[1] / 2));
  cairo_rectangle_t bar = { frame->origin[0] + frame->extent[0] + BAR_GAP,
                            round (frame->origin[1] + (frame->extent[1] - length) / 2), BAR_WIDTH,
                            round (length) };
  TsValueTick ticks[TS_MAX_VALUE_TICKS];

  if (colouring->clipped[1]) {
    bar.y += TIP;
    bar.height -= TIP;
    add_tip (pen->cr, bar.x, bar.y, -TIP);
  }
  if (colouring->clipped[0]) {
    bar.height -= TIP;
    add_tip (pen->cr, bar.x, bar.y + bar.height, TIP);
  }
  ts_draw_colour_strip (pen->cr, colouring, NULL, &bar, true);
  ts_pen_use_ink (pen, 0.2);
  cairo_set_line_width (pen->cr, 1);
  cairo_rectangle (pen->cr, bar.x + 0.5, bar.y + 0.5, bar.width - 1, bar.height - 1);
  cairo_stroke (pen->cr);

  int count = ts_value_scale_get_ticks (&colouring->scale, (int) (bar.height / 36), ticks);
  ts_pen_use_ink (pen, 0.7);
  for (int i = 0; i < count; i++) {
    double y = bar.y + (bar.height - 1) * (1 - ticks[i].place);

    ts_pen_fill (pen, bar.x + BAR_WIDTH, y, 3, 1);
    ts_pen_write (pen, ticks[i].text, bar.x + BAR_WIDTH + 6, y, 0, 0.5, 0);
  }
}

static void
draw_slim_bar (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsValueScale *scale = &figure->colouring->scale;
  double y = frame->origin[1] + frame->extent[1] + 14, middle = frame->size[0] / 2;
  double half = round (CLAMP (frame->extent[0] / 2 - 58, 24, 90));
  char text[TS_NUMBER_TEXT_SIZE];

  ts_draw_colour_strip (pen->cr, figure->colouring, NULL,
                        &(cairo_rectangle_t){ round (middle - half), y - 3, 2 * half, 6 }, false);
  ts_pen_use_ink (pen, 0.7);
  ts_pen_write (pen, ts_print_number (text, scale->low, 3), middle - half - 6, y, 1, 0.5, 0);
  ts_pen_write (pen, ts_print_number (text, scale->high, 3), middle + half + 6, y, 0, 0.5, 0);
}

void
ts_figure_draw_colour_bar (TsPen *pen, const TsFigure *figure)
{
  if (figure->frame->style == TS_FRAME_FULL)
    draw_full_bar (pen, figure);
  else if (figure->frame->style == TS_FRAME_COMPACT)
    draw_slim_bar (pen, figure);
}
