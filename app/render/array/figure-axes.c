/* The ticks and titles along a figure's sides. */
#include "render/array/figure.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

#define TICK 4
#define FONT_SIZE 11
#define LINE_HEIGHT 13
#define NARROW_SPAN 2e-3
#define MAX_NAMED_TICKS 400
#define MIN_WORD_ROOM 56

/* One side of the plot, and how far its ticks' texts reach out from it. */
typedef struct {
  TsPen *pen;
  const TsFrame *frame;
  int direction;
  double reach;
} Side;

static void
draw_tick (Side *side, double point, const char *text, double room, bool is_turned)
{
  TsPen *pen = side->pen;
  const TsFrame *frame = side->frame;
  double bottom = frame->origin[1] + frame->extent[1];

  ts_pen_use_ink (pen, 0.35);
  if (side->direction == 0)
    ts_pen_rule (pen, point, bottom, 0, TICK);
  else
    ts_pen_rule (pen, frame->origin[0] - TICK, point, TICK, 0);
  ts_pen_use_ink (pen, 0.7);

  double width = side->direction == 1
                     ? ts_pen_write (pen, text, frame->origin[0] - TICK - 3, point, 1, 0.5, room)
                 : is_turned
                     ? ts_pen_write_upward (pen, text, point, bottom + TICK + 3, 1, 0.5, room)
                     : ts_pen_write (pen, text, point, bottom + TICK + 1, 0.5, 0, room);
  side->reach = MAX (side->reach, side->direction == 1 || is_turned ? width : LINE_HEIGHT - 1);
}

static void
draw_number (Side *side, double point, const char *number)
{
  char text[2 * TS_NUMBER_TEXT_SIZE];

  draw_tick (side, point, ts_typeset_number (text, number), 0, false);
}

/* The user's own title comes before `text`, which may be NULL. */
static void
draw_title (const Side *side, const char *own, const char *text)
{
  const TsFrame *frame = side->frame;
  double middle = frame->origin[side->direction] + frame->extent[side->direction] / 2;

  text = own ?: text;
  if (text == NULL || frame->style != TS_FRAME_FULL)
    return;
  ts_pen_use_ink (side->pen, 0.62);
  if (side->direction == 0)
    ts_pen_write (side->pen, text, middle, frame->origin[1] + frame->extent[1] + side->reach + 9,
                  0.5, 0, frame->size[0] - 8);
  else
    ts_pen_write_upward (side->pen, text,
                         MAX (frame->origin[0] - side->reach - 11, side->pen->is_print ? -1e6 : 15),
                         middle, 0.5, 1, frame->size[1] - 8);
}

static const char *
get_own_title (const TsFigure *figure, int direction)
{
  return figure->plane->spec.settings[direction == 0 ? TS_SET_X_LABEL : TS_SET_Y_LABEL];
}

/* A cell's name, or its coordinate where those are in no order. */
static char *
dup_name (const TsPlane *plane, int direction, int64_t index)
{
  const TsAxisLabel *label = plane->rulers[direction].label;
  const char *name = ts_plane_get_name (plane, direction, index);

  if (name != NULL || label == NULL || label->positions == NULL)
    return g_strdup (name) ?: g_strdup_printf ("%" PRId64, index);
  return ts_axis_label_print (label, label->positions[index]);
}

/* Every name if there is room, standing on end if need be, and else every second, fifth... */
static void
draw_names (Side *side, const TsPlane *plane)
{
  const TsFrame *frame = side->frame;
  int d = side->direction;
  double spacing = frame->cell_size[d], widest = 0;
  int64_t step = (int64_t) MAX (ts_round_step_up ((LINE_HEIGHT - 2) / spacing), 1);
  int64_t first = (frame->cells.start[d] + step - 1) / step * step;
  int64_t end = MIN (frame->cells.start[d] + frame->cells.count[d], first + MAX_NAMED_TICKS * step);

  for (int is_drawing = 0; is_drawing < 2; is_drawing++)
    for (int64_t place = first; place < end; place += step) {
      g_autofree char *name =
          dup_name (plane, d, plane->rulers[d].is_flipped ? plane->size[d] - 1 - place : place);
      double point = ts_frame_to_point (frame, d, (double) place + 0.5);

      if (!is_drawing && d == 0)
        widest = fmax (widest, ts_pen_measure (side->pen, name));
      if (is_drawing && point >= frame->origin[d] && point <= frame->origin[d] + frame->extent[d])
        draw_tick (side, point, name, TS_MAX_TICK_LENGTH * (side->pen->is_print ? 2 : 1),
                   widest + 5 > spacing * (double) step);
    }
}

static void
draw_indices (Side *side, const TsPlane *plane)
{
  const TsFrame *frame = side->frame;
  int d = side->direction;
  bool tiled = plane->n_tiles > 1, wraps = tiled && plane->spec.axes[TS_ROLE_GRID_COLUMNS] < 0;

  /* A tick marks a cell, or in a grid a tile. */
  double pitch = tiled ? plane->tile_size[d] + 1.0 : 1, middle = tiled ? (pitch - 1) / 2 : 0.5;
  int64_t count = tiled ? plane->tiles[d] : plane->size[d];
  double needed = d == 0 ? 7 * log10 ((double) count + 1) + 30 : 30;
  int64_t step = (int64_t) MAX (ts_round_step_up (needed / (pitch * frame->cell_size[d])), 1);
  int64_t first = (int64_t) (frame->first_cell[d] / pitch) / step * step;

  /* Where indices count from the far end, so do their round numbers. */
  bool is_flipped = !tiled && plane->rulers[d].is_flipped;
  for (int64_t place = first + (is_flipped ? (count - 1) % step : 0); place < count;
       place += step) {
    int64_t i = is_flipped ? count - 1 - place : place;
    double point = ts_frame_to_point (frame, d, place * pitch + middle);
    char number[TS_NUMBER_TEXT_SIZE];

    if (point > frame->origin[d] + frame->extent[d])
      break;
    g_snprintf (number, sizeof number, wraps && d == 0 ? "+%" PRId64 : "%" PRId64,
                wraps && d == 1 ? i * plane->tiles[0] : i);
    if (point >= frame->origin[d])
      draw_number (side, point, number);
  }
}

/* `starts_low` if the scale's low end lies at the left or the top. */
static void
draw_coordinates (Side *side, const TsAxisLabel *label, const TsValueScale *scale, bool starts_low,
                  const char *own_title)
{
  const TsFrame *frame = side->frame;
  int d = side->direction;
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  g_autofree char *day = NULL, *title = ts_axis_label_dup_title (label);
  int count = ts_list_ticks (label, scale, frame->extent[d], d == 0, ticks, &day);
  g_autofree char *dated = day != NULL && title != NULL ? g_strjoin (", ", title, day, NULL) : NULL;

  for (int i = 0; i < count; i++)
    draw_number (side,
                 frame->origin[d]
                     + frame->extent[d] * (starts_low ? ticks[i].place : 1 - ticks[i].place),
                 ticks[i].text);
  draw_title (side, own_title, dated ?: day ?: title);
}

void
ts_figure_draw_index_axis (TsPen *pen, const TsFigure *figure, int direction)
{
  const TsPlane *plane = figure->plane;
  const TsFrame *frame = figure->frame;
  const TsRuler *ruler = &plane->rulers[direction];
  const int *axes = plane->spec.axes;
  bool tiled = plane->n_tiles > 1;
  int axis = !tiled           ? axes[direction == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS]
             : direction == 0 ? axes[TS_ROLE_GRID_COLUMNS]
                              : axes[TS_ROLE_GRID];
  const char *name = ts_labels_get_name (figure->labels, axis);
  Side side = { pen, frame, direction };

  if (axis < 0 && !tiled)
    return;
  if (ruler->is_measured) {
    double from = ts_ruler_get_coordinate (
        ruler, ts_frame_to_cell (frame, direction, frame->origin[direction]));
    double to = ts_ruler_get_coordinate (
        ruler,
        ts_frame_to_cell (frame, direction, frame->origin[direction] + frame->extent[direction]));
    TsValueScale scale = ts_value_scale_make (TS_SCALING_LINEAR, from, to, NAN);

    draw_coordinates (&side, ruler->label, &scale, from < to, get_own_title (figure, direction));
    return;
  }

  bool is_listed =
      ruler->label != NULL && ruler->label->positions != NULL && ruler->label->step == 0;
  if (is_listed || (ruler->label != NULL && ruler->label->texts != NULL)
      || (!tiled && axis == ts_array_get_column_axis (plane->array)
          && frame->cell_size[direction] >= LINE_HEIGHT - 2)) {
    draw_names (&side, plane);
    draw_title (&side, get_own_title (figure, direction), name);
    return;
  }

  g_autofree char *title = name != NULL ? g_strdup_printf (_ ("index of %s"), name)
                           : axis >= 0  ? g_strdup_printf (_ ("axis %d"), axis)
                                        : NULL;
  draw_indices (&side, plane);
  draw_title (&side, get_own_title (figure, direction), title);
}

/* Each word lies at its number. */
static void
draw_words (Side *side, const GPtrArray *words, const TsValueScale *scale)
{
  const TsFrame *frame = side->frame;
  int d = side->direction;
  double spacing = frame->extent[d] / (scale->high - scale->low);
  double least = d == 0 ? MIN_WORD_ROOM : LINE_HEIGHT + 2;
  int64_t step = (int64_t) MAX (ts_round_step_up (least / spacing), 1);

  for (int64_t code = (int64_t) ceil (MAX (scale->low, 0) / (double) step) * step;
       code < words->len && (double) code <= scale->high; code += step) {
    double place = ts_value_scale_place (scale, (double) code);

    draw_tick (side, frame->origin[d] + frame->extent[d] * (d == 0 ? place : 1 - place),
               words->pdata[code],
               MIN (d == 0 ? spacing * (double) step - 6 : INFINITY, TS_MAX_TICK_LENGTH), false);
  }
}

void
ts_figure_draw_labelled_axis (TsPen *pen, const TsFigure *figure, const TsAxisLabel *label,
                              const TsValueScale *scale, int direction)
{
  Side side = { pen, figure->frame, direction };

  if (label->texts == NULL) {
    draw_coordinates (&side, label, scale, direction == 0, get_own_title (figure, direction));
    return;
  }
  draw_words (&side, label->texts, scale);
  draw_title (&side, get_own_title (figure, direction), label->name);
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
ts_figure_draw_value_axis (TsPen *pen, const TsFigure *figure, const TsValueScale *scale,
                           int direction, const char *title)
{
  const TsFrame *frame = figure->frame;
  double offset = direction == 1 ? choose_offset (scale) : 0;
  TsValueScale shifted =
      ts_value_scale_make (TS_SCALING_LINEAR, scale->low - offset, scale->high - offset, NAN);
  TsValueTick ticks[TS_MAX_VALUE_TICKS];
  double length = frame->extent[direction] - 1;
  double room = pen->is_print ? 1e3 : frame->origin[0] - TICK - 4, widest = room;
  int count = ts_value_scale_get_ticks (offset != 0 ? &shifted : scale,
                                        (int) (length / (direction == 0 ? 64 : 26)), ticks);
  Side side = { pen, frame, direction };

  if (offset != 0)
    draw_offset (pen, frame, scale, offset);
  for (int i = 0; direction == 1 && i < count; i++)
    widest = fmax (widest, ts_pen_measure (pen, ticks[i].text));
  if (direction == 1)
    ts_pen_set_font (pen, FONT_SIZE * room / widest, false);
  for (int i = 0; i < count; i++) {
    double point = frame->origin[direction] + 0.5
                   + length * (direction == 0 ? ticks[i].place : 1 - ticks[i].place);

    draw_number (&side, point, ticks[i].text);
    if (direction == 1) {
      ts_pen_use_ink (pen, strcmp (ticks[i].text, "0") == 0 ? 0.25 : 0.08);
      ts_pen_rule (pen, frame->origin[0], point, frame->extent[0], 0);
    }
  }
  ts_pen_set_font (pen, FONT_SIZE, false);
  draw_title (&side, get_own_title (figure, direction), title);
}

void
ts_figure_draw_spines (TsPen *pen, const TsFrame *frame)
{
  ts_pen_use_ink (pen, 0.3);
  ts_pen_rule (pen, frame->origin[0], frame->origin[1] + frame->extent[1], frame->extent[0], 0);
  if (pen->is_print || frame->rulers[0].count == 0)
    ts_pen_rule (pen, frame->origin[0], frame->origin[1], 0, frame->extent[1]);
}
