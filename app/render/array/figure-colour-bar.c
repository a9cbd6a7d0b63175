/* The colour bar, and the strip that it is made of. */
#include "render/array/figure.h"

#include <glib/gi18n.h>
#include <math.h>

#define BAR_WIDTH 12
#define BAR_GAP 12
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
trace_outline (cairo_t *cr, const cairo_rectangle_t *bar, const double tips[2])
{
  cairo_move_to (cr, bar->x, bar->y);
  cairo_rel_line_to (cr, BAR_WIDTH / 2.0, -tips[1]);
  cairo_rel_line_to (cr, BAR_WIDTH / 2.0, tips[1]);
  cairo_rel_line_to (cr, 0, bar->height);
  cairo_rel_line_to (cr, -BAR_WIDTH / 2.0, tips[0]);
  cairo_rel_line_to (cr, -BAR_WIDTH / 2.0, -tips[0]);
  cairo_close_path (cr);
}

static double
draw_ticks (TsPen *pen, const TsValueScale *scale, const TsAxisLabel *times,
            const cairo_rectangle_t *bar)
{
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  g_autofree char *day = NULL;
  int count = times != NULL ? ts_list_ticks (times, scale, bar->height, false, ticks, &day)
                            : ts_value_scale_get_ticks (scale, (int) (bar->height / 30), ticks);
  double widest = 0;

  ts_pen_use_ink (pen, 0.7);
  for (int i = 0; i < count; i++) {
    double y = bar->y + bar->height * (1 - ticks[i].place);
    char text[2 * TS_NUMBER_TEXT_SIZE];

    ts_pen_rule (pen, bar->x + BAR_WIDTH, y, 3, 0);
    widest = fmax (widest, ts_pen_write (pen, ts_typeset_number (text, ticks[i].text),
                                         bar->x + BAR_WIDTH + 6, y, 0, 0.5, 0));
  }
  return widest;
}

double
ts_figure_draw_colour_bar (TsPen *pen, const TsFigure *figure, const TsColouring *colouring,
                           const char *title, double offset)
{
  const TsFrame *frame = figure->frame;
  double height = frame->extent[1] + frame->beyond;
  double length = MAX (height, MIN (MIN_BAR_LENGTH, frame->size[1] / 2));
  cairo_rectangle_t bar = {
    round (frame->origin[0] + frame->extent[0] + frame->beyond + offset + BAR_GAP),
    round (frame->origin[1] + (height - length) / 2), BAR_WIDTH, round (length)
  };
  double tips[2] = { colouring->clipped[0] ? TIP : 0, colouring->clipped[1] ? TIP : 0 };

  bar.y += tips[1];
  bar.height -= tips[0] + tips[1];
  trace_outline (pen->cr, &bar, tips);
  ts_draw_colour_strip (pen->cr, colouring, NULL, &bar, true);
  trace_outline (pen->cr, &bar, tips);
  ts_pen_use_ink (pen, pen->is_print ? 1 : 0.2);
  cairo_set_line_width (pen->cr, pen->is_fine ? 0.75 : 1);
  cairo_stroke (pen->cr);

  const TsPoints *points = figure->plane->scene != NULL ? figure->plane->scene->points : NULL;
  const TsAxisLabel *times = points != NULL && points->labels[TS_POINT_COLOUR].epoch != NULL
                                 ? &points->labels[TS_POINT_COLOUR]
                                 : NULL;
  double width = BAR_WIDTH + 6 + draw_ticks (pen, &colouring->scale, times, &bar);
  if (title == NULL)
    return BAR_GAP + width;
  ts_pen_use_ink (pen, 0.62);
  ts_pen_write_upward (pen, title, bar.x + width + 4, bar.y + bar.height / 2, 0.5, 0,
                       frame->size[1] - 8);
  return BAR_GAP + width + 18;
}

static void
draw_slim_bar (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsValueScale *scale = &figure->colouring->scale;
  double y = frame->origin[1] + frame->extent[1] + frame->beyond + 14, middle = frame->size[0] / 2;
  double half = round (CLAMP (frame->extent[0] / 2 - 58, 24, 90));
  char text[TS_NUMBER_TEXT_SIZE];

  ts_draw_colour_strip (pen->cr, figure->colouring, NULL,
                        &(cairo_rectangle_t){ round (middle - half), y - 3, 2 * half, 6 }, false);
  ts_pen_use_ink (pen, 0.7);
  ts_pen_write (pen, ts_print_number (text, scale->low, 3), middle - half - 6, y, 1, 0.5, 0);
  ts_pen_write (pen, ts_print_number (text, scale->high, 3), middle + half + 6, y, 0, 0.5, 0);
}

static double
draw_channels (TsPen *pen, const TsFigure *figure)
{
  const TsColouring *colouring = figure->colouring;
  int axis = figure->plane->spec.axes[TS_ROLE_CHANNELS], count = 0;
  const GPtrArray *names = ts_labels_get_axis (figure->labels, axis)->texts;
  char numbers[TS_MAX_CHANNELS][24], ranges[TS_MAX_CHANNELS][2 * TS_NUMBER_TEXT_SIZE + 8];
  TsKey keys[TS_MAX_CHANNELS];

  for (int i = 0; i < MIN (colouring->n_channels, figure->plane->n_channels); i++) {
    const struct TsChannelColouring *channel = &colouring->channels[i];
    char low[TS_NUMBER_TEXT_SIZE], high[TS_NUMBER_TEXT_SIZE];

    g_snprintf (numbers[i], sizeof numbers[i], _ ("channel %d"), i);
    g_snprintf (ranges[i], sizeof ranges[i], _ ("%s to %s"),
                ts_print_number (low, channel->scale.low, 3),
                ts_print_number (high, channel->scale.high, 3));
    if (channel->colour != 0)
      keys[count++] =
          (TsKey){ names != NULL ? names->pdata[i] : numbers[i], ranges[i], channel->colour };
  }
  return ts_figure_draw_key (pen, figure, figure->plane->spec.settings[TS_SET_BAR_LABEL], keys,
                             count);
}

void
ts_figure_draw_colour_keys (TsPen *pen, const TsFigure *figure)
{
  const TsPlane *plane = figure->plane;
  const TsOverlay *overlay = plane->scene != NULL ? plane->scene->overlay : NULL;
  bool is_composed = ts_view_spec_is_composed (&plane->spec);
  g_autofree char *quantity = ts_labels_dup_quantity (figure->labels);

  if (figure->frame->style == TS_FRAME_COMPACT && !is_composed)
    draw_slim_bar (pen, figure);
  if (figure->frame->style != TS_FRAME_FULL)
    return;

  double width =
      is_composed
          ? draw_channels (pen, figure)
          : ts_figure_draw_colour_bar (pen, figure, figure->colouring,
                                       plane->spec.settings[TS_SET_BAR_LABEL] ?: quantity, 0);
  if (overlay != NULL && !overlay->has_labels) {
    TsColouring laid = ts_plane_colour_overlay (plane);

    ts_figure_draw_colour_bar (pen, figure, &laid, overlay->title, width - 4);
  }
}
