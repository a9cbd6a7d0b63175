/* The ticks and titles along a figure's sides. */
#include "render/array/figure.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

#define TICK 4
#define FONT_SIZE 11
#define NARROW_SPAN 2e-3
#define MIN_NAME_WIDTH 44
#define MIN_NAME_HEIGHT 14

static void
draw_tick (TsPen *pen, const TsFrame *frame, int direction, double point, const char *text,
           double room)
{
  double bottom = frame->origin[1] + frame->extent[1];

  ts_pen_use_ink (pen, 0.35);
  if (direction == 0)
    ts_pen_fill (pen, floor (point), bottom, 1, TICK);
  else
    ts_pen_fill (pen, frame->origin[0] - TICK, floor (point), TICK, 1);
  ts_pen_use_ink (pen, 0.7);
  if (direction == 0)
    ts_pen_write (pen, text, point, bottom + TICK + 1, 0.5, 0, room);
  else
    ts_pen_write (pen, text, frame->origin[0] - TICK - 3, point, 1, 0.5, room);
}

static void
draw_title (TsPen *pen, const TsFigure *figure, int direction, int axis, double label_width)
{
  const TsFrame *frame = figure->frame;
  const char *name = ts_labels_get_name (figure->labels, axis);
  g_autofree char *text = name != NULL ? g_strdup_printf (_ ("index of %s"), name)
                                       : g_strdup_printf (_ ("axis %d"), axis);
  double middle = frame->origin[direction] + frame->extent[direction] / 2;

  if (axis < 0 || frame->style != TS_FRAME_FULL)
    return;
  ts_pen_use_ink (pen, 0.55);
  if (direction == 0) {
    ts_pen_write (pen, text, middle, frame->origin[1] + frame->extent[1] + 23, 0.5, 0, 0);
    return;
  }
  cairo_save (pen->cr);
  cairo_translate (pen->cr, round (frame->origin[0] - label_width - 13), round (middle));
  cairo_rotate (pen->cr, -G_PI / 2);
  ts_pen_write (pen, text, 0, 0, 0.5, 1, 0);
  cairo_restore (pen->cr);
}

void
ts_figure_draw_index_axis (TsPen *pen, const TsFigure *figure, int direction)
{
  const TsPlane *plane = figure->plane;
  const TsFrame *frame = figure->frame;
  const int *axes = plane->spec.axes;
  bool tiled = plane->n_tiles > 1, wraps = tiled && axes[TS_ROLE_GRID_COLUMNS] < 0;
  int axis = !tiled           ? axes[direction == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS]
             : direction == 0 ? axes[TS_ROLE_GRID_COLUMNS]
                              : axes[TS_ROLE_GRID];

  /* A tick marks a cell, or in a grid a tile. */
  double pitch = tiled ? plane->tile_size[direction] + 1.0 : 1,
         middle = tiled ? (pitch - 1) / 2 : 0.5;
  double spacing = pitch * frame->cell_size[direction], widest = 0;
  int64_t count = tiled ? plane->tiles[direction] : plane->size[direction];
  bool named = axis >= 0 && axis == ts_array_get_column_axis (plane->array)
               && spacing >= (direction == 0 ? MIN_NAME_WIDTH : MIN_NAME_HEIGHT);
  double needed = direction == 0 ? 7 * log10 ((double) count + 1) + 36 : 32;
  int64_t step = named ? 1 : (int64_t) MAX (ts_round_step_up (needed / spacing), 1);
  int64_t first = (int64_t) (frame->first_cell[direction] / pitch) / step * step;

  if (axis < 0 && !tiled)
    return;

  /* Where rows count from the bottom, so do their round numbers. */
  bool upward = direction == 1 && !tiled && plane->is_upward;
  for (int64_t place = first + (upward ? (count - 1) % step : 0); place < count; place += step) {
    int64_t i = upward ? count - 1 - place : place;
    double point = ts_frame_to_point (frame, direction, place * pitch + middle);
    const char *name = named ? ts_array_get_column_name (plane->array, i) : NULL;
    char number[TS_NUMBER_TEXT_SIZE];

    if (point > frame->origin[direction] + frame->extent[direction])
      break;
    if (point < frame->origin[direction])
      continue;
    g_snprintf (number, sizeof number, wraps && direction == 0 ? "+%" PRId64 : "%" PRId64,
                wraps && direction == 1 ? i * plane->tiles[0] : i);

    double room = name == NULL ? 0 : direction == 0 ? spacing - 4 : 96;
    draw_tick (pen, frame, direction, point, name != NULL ? name : number, room);
    widest = MAX (widest, name != NULL ? room : ts_pen_measure (pen, number));
  }
  draw_title (pen, figure, direction, axis, widest);
}

/* Values that differ only in their late digits are labelled by their distance from a round one. */
static double
choose_offset (const TsValueScale *scale)
{
  double span = scale->high - scale->low;

  if (scale->scaling != TS_SCALING_LINEAR || !(span < fabs (scale->low) * NARROW_SPAN))
    return 0;

  double unit = pow (10, ceil (log10 (span)) + 1);
  return round (scale->low / unit) * unit;
}

static void
draw_offset (TsPen *pen, const TsFrame *frame, const TsValueScale *scale, double offset)
{
  char number[TS_NUMBER_TEXT_SIZE];
  int digits = (int) ceil (log10 (fabs (offset) / (scale->high - scale->low)));
  g_autofree char *text = g_strconcat (ts_print_number (number, offset, digits), " +", NULL);

  ts_pen_use_ink (pen, 0.7);
  ts_pen_write (pen, text, frame->origin[0] + 3, MAX (frame->origin[1] - 15, 0), 0, 0, 0);
}

void
ts_figure_draw_value_axis (TsPen *pen, const TsFrame *frame, const TsValueScale *scale,
                           int direction)
{
  double offset = direction == 1 ? choose_offset (scale) : 0;
  TsValueScale shifted =
      ts_value_scale_make (TS_SCALING_LINEAR, scale->low - offset, scale->high - offset, NAN);
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  double length = frame->extent[direction] - 1, room = frame->origin[0] - TICK - 4, widest = room;
  int count = ts_value_scale_get_ticks (offset != 0 ? &shifted : scale,
                                        (int) (length / (direction == 0 ? 64 : 26)), ticks);

  if (offset != 0)
    draw_offset (pen, frame, scale, offset);
  for (int i = 0; direction == 1 && i < count; i++)
    widest = fmax (widest, ts_pen_measure (pen, ticks[i].text));
  if (direction == 1)
    ts_pen_set_font (pen, FONT_SIZE * room / widest, false);
  for (int i = 0; i < count; i++) {
    double point =
        frame->origin[direction] + length * (direction == 0 ? ticks[i].place : 1 - ticks[i].place);

    draw_tick (pen, frame, direction, point, ticks[i].text, 0);
    if (direction == 1) {
      ts_pen_use_ink (pen, strcmp (ticks[i].text, "0") == 0 ? 0.25 : 0.08);
      ts_pen_fill (pen, frame->origin[0], floor (point), frame->extent[0], 1);
    }
  }
  ts_pen_set_font (pen, FONT_SIZE, false);
}
