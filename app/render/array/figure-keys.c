/* What tells the meaning of a figure's marks: a legend, and a scale bar. */
#include "render/array/figure.h"

#include <math.h>

#define KEY_GAP 14
#define KEY_PITCH 16
#define KEY_WIDTH 96
#define BAR_SHARE 0.25 /* of the plot's width, at most */

double
ts_figure_draw_key (TsPen *pen, const TsFigure *figure, const char *title, const TsKey *keys,
                    int count)
{
  const TsFrame *frame = figure->frame;
  double x = frame->origin[0] + frame->extent[0] + frame->beyond + KEY_GAP,
         y = frame->origin[1] + 7;
  double room = pen->is_print ? 2 * KEY_WIDTH : MAX (frame->size[0] - x - 16, 20), widest = 0;
  double height = frame->extent[1] + frame->beyond + 24;

  ts_pen_use_ink (pen, 0.62);
  if (title != NULL) {
    widest = ts_pen_write (pen, title, x, y, 0, 0.5, room + 13);
    y += KEY_PITCH + 1;
  }

  double pitch = CLAMP ((frame->origin[1] + height - y) / MAX (count, 1), 12, KEY_PITCH);
  for (int i = 0; i < count; i++, y += pitch) {
    ts_pen_use_ink (pen, 0.8);
    if (y + 2 * pitch > frame->origin[1] + height + 12 && i + 1 < count) {
      ts_pen_write (pen, "…", x + 13, y, 0, 0.5, 0);
      break;
    }
    widest = fmax (widest, 13 + ts_pen_write (pen, keys[i].text, x + 13, y, 0, 0.5, room));
    cairo_arc (pen->cr, x + 4, y, 4, 0, 2 * G_PI);
    ts_pen_use_colour (pen, keys[i].colour, 1);
    cairo_fill_preserve (pen->cr);
    ts_pen_use_ink (pen, 0.2);
    cairo_set_line_width (pen->cr, 0.75);
    cairo_stroke (pen->cr);
    if (keys[i].detail != NULL) {
      ts_pen_use_ink (pen, 0.62);
      widest = fmax (widest, 13 + ts_pen_write (pen, keys[i].detail, x + 13, y + 13, 0, 0.5, room));
      y += 15;
    }
  }
  return KEY_GAP + widest;
}

/* How light the picture is where the bar lies, from 0 to 255. */
static double
measure_light (const TsPicture *picture)
{
  const uint32_t *pixels = picture != NULL && picture->surface != NULL
                               ? (const uint32_t *) cairo_image_surface_get_data (picture->surface)
                               : NULL;
  double sum = 0;

  for (int i = 0; pixels != NULL && i < 64; i++) {
    const int64_t *n = picture->binning.n_bins;
    uint32_t pixel = pixels[n[1] * (88 + 3 * (i / 16)) / 100 * n[0] + n[0] * (78 + i % 16) / 100];

    sum += (0.3 * (pixel >> 16 & 0xFF) + 0.59 * (pixel >> 8 & 0xFF) + 0.11 * (pixel & 0xFF)) / 64;
  }
  return sum;
}

void
ts_figure_draw_scale_bar (TsPen *pen, const TsFigure *figure)
{
  const TsFrame *frame = figure->frame;
  const TsRuler *ruler = &figure->plane->rulers[0];
  const char *const *settings = figure->plane->spec.settings;
  double per_unit =
      frame->cell_size[0]
      * (ruler->is_measured ? (double) ruler->count / fabs (ruler->ends[1] - ruler->ends[0]) : 1);
  double length =
      ts_view_setting_get_number (settings[TS_SET_SCALE_BAR_LENGTH],
                                  ts_round_step_up (BAR_SHARE / 2.5 * frame->extent[0] / per_unit));
  double size =
      frame->style == TS_FRAME_BARE ? MAX (MIN (frame->extent[0], frame->extent[1]) / 24, 8) : 11;
  double width = length * per_unit, right = frame->origin[0] + frame->extent[0] - size;
  double bottom = frame->origin[1] + frame->extent[1] - size;
  char number[TS_NUMBER_TEXT_SIZE];

  if ((settings[TS_SET_SCALE_BAR] == NULL && settings[TS_SET_SCALE_BAR_LENGTH] == NULL)
      || frame->style == TS_FRAME_NONE || width > frame->extent[0] - size)
    return;

  const char *unit = !ruler->is_measured                        ? "px"
                     : ts_axis_label_get_compass (ruler->label) ? "°"
                                                                : ruler->label->unit;
  g_autofree char *text = g_strjoin (g_strcmp0 (unit, "°") == 0 ? "" : " ",
                                     ts_print_number (number, length, 6), unit, NULL);
  ts_pen_use_colour (pen, measure_light (figure->picture) > 150 ? 0x000000 : 0xFFFFFF, 1);
  cairo_rectangle (pen->cr, right - width, round (bottom - size / 3.5), width, round (size / 3.5));
  cairo_fill (pen->cr);
  ts_pen_set_font (pen, size, true);

  double half = ts_pen_measure (pen, text) / 2;
  ts_pen_write (pen, text, MIN (right - width / 2, right + size / 2 - half), bottom - size / 2, 0.5,
                1, 0);
  ts_pen_set_font (pen, 11, false);
}
