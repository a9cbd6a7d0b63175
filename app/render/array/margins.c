/* The room that a figure's labels are likely to need. It is guessed from their lengths, since a
 * layout is made for every move of the pointer. An export measures them instead. */
#include "render/array/view-kind.h"

#include <math.h>

#define DIGIT_WIDTH 7
#define LETTER_WIDTH 6.2
#define MAX_NAMES_SEEN 200
#define BAR_ROOM 76
#define LABEL_ROOM 16
#define KEY_ROOM 124

/* How long the texts along a side are; 0 if it has none, or if there is no room for them. */
static double
measure_names (const TsPlane *plane, int direction)
{
  const TsAxisLabel *label = plane->rulers[direction].label;
  long longest = label != NULL && label->texts != NULL ? label->longest : 0;

  for (int64_t i = 0; plane->n_tiles == 1 && i < MIN (plane->tile_size[direction], MAX_NAMES_SEEN);
       i++)
    longest = MAX (longest, g_utf8_strlen (ts_plane_get_name (plane, direction, i) ?: "", 64));
  return MIN (longest * LETTER_WIDTH, TS_MAX_TICK_LENGTH);
}

static double
measure_row_ticks (const TsPlane *plane)
{
  const TsRuler *ruler = &plane->rulers[1];
  double digits = floor (log10 ((double) MAX (MAX (plane->tile_size[1], plane->n_tiles), 10))) + 1;

  if (ruler->label != NULL && (ruler->is_measured || ruler->label->positions != NULL))
    digits = ruler->label->epoch != NULL ? 10 : 6;
  return MAX (DIGIT_WIDTH * digits, measure_names (plane, 1));
}

static TsMargins
guess_for_cells (const TsPlane *plane, const TsFrameRoom *room)
{
  const TsScene *scene = plane->scene;
  const TsLabels *labels = scene != NULL ? scene->labels : NULL;
  TsMargins m = { { 34 + measure_row_ticks (plane), 26 }, { BAR_ROOM, 42 } };
  double names = measure_names (plane, 0);

  if (ts_view_spec_is_composed (&plane->spec))
    m.after[0] = KEY_ROOM;
  else if (plane->spec.settings[TS_SET_BAR_LABEL] != NULL
           || (labels != NULL && (labels->unit != NULL || labels->quantity != NULL)))
    m.after[0] += LABEL_ROOM;
  if (scene != NULL && scene->overlay != NULL && !scene->overlay->has_labels)
    m.after[0] += BAR_ROOM + LABEL_ROOM;

  /* Names that do not fit side by side stand on end. */
  double side =
      MIN (room->width - m.before[0] - m.after[0], room->height - m.before[1] - m.after[1]);
  if (names + 6 > side / (double) MAX (plane->size[0], plane->size[1]))
    m.after[1] += MAX (names - 12, 0);
  return m;
}

static double
guess_point_ticks (const TsAxisLabel *y)
{
  if (y->texts != NULL)
    return 40 + CLAMP (y->longest * DIGIT_WIDTH, 36, TS_MAX_TICK_LENGTH);
  return y->epoch != NULL ? 100 : 76;
}

static TsMargins
guess (const TsPlane *plane, const TsFrameRoom *room)
{
  const TsViewKind *kind = plane->spec.kind;
  const TsPoints *points = plane->scene != NULL ? plane->scene->points : NULL;

  if (room->style >= TS_FRAME_NONE)
    return (TsMargins){ 0 };
  if (room->style == TS_FRAME_COMPACT && kind->is_cloud)
    return (TsMargins){ { 6, 6 }, { 6, 20 } };
  if (room->style == TS_FRAME_COMPACT)
    return kind->is_chart ? (TsMargins){ { 50, 8 }, { 14, 22 } }
                          : (TsMargins){ { 6, 6 }, { 6, 28 } };
  if (kind->is_cloud)
    return (TsMargins){ { points != NULL ? guess_point_ticks (&points->labels[1]) : 76, 26 },
                        { points != NULL && ts_points_have_key (points) ? KEY_ROOM : 28, 44 } };
  if (kind->is_chart)
    return (TsMargins){ { 76, 28 }, { 32, 44 + MAX (measure_names (plane, 0) - 12, 0) } };
  return guess_for_cells (plane, room);
}

TsMargins
ts_frame_get_margins (const TsPlane *plane, const TsFrameRoom *room)
{
  TsMargins margins = room->margins != NULL ? *room->margins : guess (plane, room);

  margins.before[1] += room->top;
  return margins;
}
