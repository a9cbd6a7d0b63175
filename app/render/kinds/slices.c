/* Three slices of a volume that meet at a crosshair. The plane is the one seen from the front. To
 * its right, depth takes the place of the columns, and below it that of the rows. A picture's data
 * is the pictures of those two sides. */
#include "render/kinds/candidates.h"

#include <glib/gi18n.h>
#include <math.h>

#define GAP 8
#define MIN_SIDE 20
#define MAX_GUESSED_SHARE 0.4 /* of the room, for a depth whose size is not known */
#define CROSSHAIR_COLOUR 0xFFD21F
#define CROSSHAIR_GAP 5

static TsFit
fit (const TsArray *array)
{
  TsCandidates c = ts_list_candidates (array);

  return c.n_long >= (ts_find_channels (array, &c, false) >= 0 ? 4 : 3) ? TS_FIT_POSSIBLE
                                                                        : TS_FIT_NOT;
}

static void
place_axes (int axes[TS_N_ROLES], const TsArray *array, bool asked)
{
  TsCandidates c = ts_list_candidates (array);

  ts_place_sheet (axes, &c, c.n_long > 3 ? ts_find_channels (array, &c, false) : -1);
}

/* The side in which depth runs along `d`. False if there is no depth. */
static bool
make_side (const TsPlane *plane, int d, TsPlane *side)
{
  TsViewSpec spec = plane->spec;
  int depth = ts_view_spec_get_depth (&spec, plane->array);

  if (depth < 0)
    return false;
  spec.axes[d == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS] = depth;
  spec.settings[d == 0 ? TS_SET_X_LABEL : TS_SET_Y_LABEL] = NULL;
  spec.settings[TS_SET_SCALE_BAR] = spec.settings[TS_SET_SCALE_BAR_LENGTH] = NULL;
  *side = plane->scene != NULL ? ts_plane_make_in (plane->scene, &spec)
                               : ts_plane_make (plane->array, &spec);
  side->resolution = plane->resolution;
  return true;
}

/* The size of a cell of depth, over the width of a column. */
static double
measure_depth (const TsPlane *plane, const TsPlane *below, bool *is_known)
{
  double ratio;

  *is_known = ts_ruler_compare (&below->rulers[1], &below->rulers[0], &ratio)
              && below->rulers[1].is_measured
              && g_strcmp0 (plane->spec.settings[TS_SET_ASPECT], "square") != 0;
  return *is_known ? ratio : 1;
}

static TsFrame
lay_out (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *room)
{
  TsMargins margins = ts_frame_get_margins (plane, room);
  double sizes[2] = { (double) plane->size[0],
                      (double) plane->size[1] * ts_plane_get_aspect (plane) };
  double space[2] = { room->width, room->height }, scale = INFINITY, least = INFINITY;
  TsPlane below;
  bool is_known;

  if (!make_side (plane, 1, &below))
    return ts_frame_lay_out_squares (plane, viewport, room);

  double depth = (double) below.size[1] * measure_depth (plane, &below, &is_known);
  for (int d = 0; d < 2; d++) {
    space[d] = MAX (space[d] - margins.before[d] - margins.after[d] - GAP, 2);
    scale = MIN (scale, space[d] / (sizes[d] + depth));
    least = MIN (least, space[d]);
  }

  double side = round (CLAMP (depth * scale, MIN (MIN_SIDE, least / 2),
                              least * (is_known ? 0.9 : MAX_GUESSED_SHARE)));
  side = depth * scale > side && depth <= MIN (sizes[0], sizes[1]) ? floor (depth * scale)
                                                                   : MAX (side, 1);
  for (int d = 0; d < 2; d++)
    margins.after[d] += side + GAP;

  TsFrame frame = ts_frame_lay_out_squares (
      plane, viewport, &(TsFrameRoom){ room->style, room->width, room->height, 0, &margins });
  frame.beyond = side + GAP;
  frame.depth_size = side / (double) below.size[1] * exp2 (viewport->zoom);
  return frame;
}

/* Zoomed in, it shows the page of depth that holds the crosshair, so a drag does not move it. */
static TsFrame
frame_side (const TsFrame *front, const TsPlane *side, int d)
{
  TsFrame frame = *front;
  double count = (double) side->size[d];
  int64_t cell[2];

  frame.beyond = 0;
  frame.rulers[d] = side->rulers[d];
  frame.origin[d] += front->extent[d] + GAP;
  frame.extent[d] = front->beyond - GAP;
  frame.cell_size[d] = front->depth_size;
  ts_plane_get_cell (side, side->spec.index, cell);

  double shown = frame.extent[d] / frame.cell_size[d];
  double page = floor (ts_ruler_stretch (&side->rulers[d], (double) cell[d] + 0.5) / shown);
  frame.first_cell[d] = MAX (MIN (page * shown, count - shown), 0);
  ts_frame_list_cells (&frame, d, side->size[d]);
  return frame;
}

static void
free_sides (gpointer data)
{
  TsPicture **sides = data;

  for (int d = 0; d < 2; d++)
    g_clear_pointer (&sides[d], ts_picture_unref);
  g_free (sides);
}

static void
load (TsPicture *picture, const TsPictureOrder *order)
{
  TsPicture **sides = picture->data = g_new0 (TsPicture *, 2);
  const TsCells *shown = &picture->binning.cells;
  TsPlane side, below;
  bool is_known;

  picture->free_data = free_sides;
  ts_picture_paint_cells (picture, order);
  for (int d = 0;
       d < 2 && make_side (order->plane, d, &side) && make_side (order->plane, 1, &below); d++) {
    TsViewKind flat = *side.spec.kind;
    TsCells cells = *shown;
    int64_t pixels[2] = { order->pixels[0], order->pixels[1] };
    double length = (double) side.size[d] * measure_depth (order->plane, &below, &is_known)
                    * (double) pixels[0] / (double) shown->count[0];

    /* A depth that is not known is squeezed into the room, and needs no more bins than that has. */
    cells.start[d] = 0;
    cells.count[d] = side.size[d];
    pixels[d] = (int64_t) CLAMP (length, MIN_SIDE * side.resolution,
                                 (is_known ? 4.0 : 2.0) * (double) MAX (pixels[0], pixels[1]));
    flat.load = ts_picture_paint_cells;
    side.spec.kind = &flat;
    sides[d] = ts_picture_new (&side, &cells, pixels, order->colouring, !picture->exact,
                               order->cancellable);
  }
}

static void
draw_crosshair (TsPen *pen, const TsPlane *plane, const TsFrame *frame)
{
  int64_t cell[2];
  double at[2];

  ts_plane_get_cell (plane, plane->spec.index, cell);
  for (int d = 0; d < 2; d++)
    at[d] = ts_frame_to_point (frame, d, (double) cell[d] + 0.5);
  ts_pen_use_colour (pen, CROSSHAIR_COLOUR, 0.85);
  for (int d = 0; d < 2; d++) {
    double start = frame->origin[d], end = start + frame->extent[d];
    double gap = MAX (frame->cell_size[d] / 2, CROSSHAIR_GAP);
    double parts[2][2] = { { start, MIN (at[d] - gap, end) }, { MAX (at[d] + gap, start), end } };

    for (int i = 0;
         i < 2 && at[!d] >= frame->origin[!d] && at[!d] <= frame->origin[!d] + frame->extent[!d];
         i++)
      if (parts[i][1] > parts[i][0])
        ts_pen_rule (pen, d == 0 ? parts[i][0] : at[0], d == 0 ? at[1] : parts[i][0],
                     d == 0 ? parts[i][1] - parts[i][0] : 0,
                     d == 0 ? 0 : parts[i][1] - parts[i][0]);
  }
}

static TsFigure
show_side (const TsFigure *figure, int d, const TsPlane *side, const TsFrame *frame)
{
  TsFigure shown = *figure;

  shown.plane = side;
  shown.frame = frame;
  shown.picture = figure->picture != NULL ? ((TsPicture **) figure->picture->data)[d] : NULL;
  shown.backdrop = figure->backdrop != NULL ? ((TsPicture **) figure->backdrop->data)[d] : NULL;
  return shown;
}

/* The axes run down the left and along the bottom of all three. */
static void
draw (TsPen *pen, const TsFigure *figure)
{
  bool is_full = figure->frame->style == TS_FRAME_FULL;
  bool is_marked = figure->frame->style < TS_FRAME_NONE
                   && figure->plane->spec.settings[TS_SET_NO_CROSSHAIR] == NULL;
  TsPlane side;

  if (!make_side (figure->plane, 0, &side)) {
    ts_figure_draw_cells (pen, figure);
    return;
  }
  ts_figure_draw_picture (pen, figure);
  if (is_marked)
    draw_crosshair (pen, figure->plane, figure->frame);
  for (int d = 0; d < 2 && make_side (figure->plane, d, &side); d++) {
    TsFrame frame = frame_side (figure->frame, &side, d);
    TsFigure shown = show_side (figure, d, &side, &frame);

    ts_figure_draw_picture (pen, &shown);
    if (is_marked)
      draw_crosshair (pen, &side, &frame);
    if (is_full)
      ts_figure_draw_index_axis (pen, &shown, 0);
    if (is_full && d == 1)
      ts_figure_draw_index_axis (pen, &shown, 1);
  }
  if (is_full)
    ts_figure_draw_index_axis (pen, figure, 1);
  ts_figure_draw_colour_keys (pen, figure);
}

static bool
find (const TsFigure *figure, const double point[2], int64_t *index)
{
  TsPlane side;

  for (int d = 0; d < 2 && make_side (figure->plane, d, &side); d++) {
    TsFrame frame = frame_side (figure->frame, &side, d);
    TsFigure shown = show_side (figure, d, &side, &frame);

    if (ts_figure_find_cell (&shown, point, index))
      return true;
  }
  return ts_figure_find_cell (figure, point, index);
}

/* The crosshair is the cursor. */
static void
draw_selection (TsPen *pen, const TsFigure *figure, const TsCells *region, const int64_t *cursor)
{
  ts_figure_outline_cells (pen, figure, region, NULL);
}

const TsViewKind ts_slices_kind = {
  .name = "slices",
  .label = N_ ("Three Sides"),
  .fit = fit,
  .roles = {
    [TS_ROLE_ROWS] = { N_ ("Rows") },
    [TS_ROLE_COLUMNS] = { N_ ("Columns") },
    [TS_ROLE_CHANNELS] = { N_ ("Channels"), .optional = true, .least = 2, .most = TS_MAX_CHANNELS },
  },
  .options = TS_OPTION_RANGE | TS_OPTION_COLOURS | TS_OPTION_SHRINK,
  .place_axes = place_axes,
  .composes = true,
  .has_crosshair = true,
  .lay_out = lay_out,
  .load = load,
  .draw = draw,
  .find = find,
  .draw_selection = draw_selection,
};
