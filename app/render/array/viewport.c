#include "render/array/viewport.h"

#include "render/array/view-kind.h"

#include <math.h>

#define MAX_CELL_SIZE 160
#define MAX_FITTED_CELL_SIZE 110
#define MAX_STRETCH 3 /* a heatmap that would fill less than a third of the plot is stretched */
#define MAX_ASPECT 1e6
#define MAX_TRUE_SHAPE 6

typedef enum { SQUARES, STRETCHED, FILLED, CHART } Layout;

double
ts_plane_get_aspect (const TsPlane *plane)
{
  const char *aspect = plane->spec.settings[TS_SET_ASPECT] ?: "auto";
  double ratio;

  if ((!ts_ruler_compare (&plane->rulers[1], &plane->rulers[0], &ratio)
       && g_str_equal (aspect, "auto"))
      || g_str_equal (aspect, "square"))
    return 1;
  ratio *= ts_view_setting_get_number (aspect, 1);
  return CLAMP (ratio, 1 / MAX_ASPECT, MAX_ASPECT);
}

static Layout
follow_aspect (const TsPlane *plane, Layout layout)
{
  const char *aspect = plane->spec.settings[TS_SET_ASPECT] ?: "auto";
  double ratio;

  if (layout == CHART)
    return layout;
  if (plane->spec.kind->is_cloud || g_str_equal (aspect, "fill"))
    return FILLED;
  if (!g_str_equal (aspect, "auto"))
    return SQUARES;
  if (layout == SQUARES || !ts_ruler_compare (&plane->rulers[1], &plane->rulers[0], &ratio))
    return layout == SQUARES ? SQUARES : FILLED;

  /* A map keeps its shape in any window, but a section a hundred times as long as deep does not. */
  ratio *= (double) plane->size[1] / (double) MAX (plane->size[0], 1);
  return plane->rulers[0].is_measured && ratio < MAX_TRUE_SHAPE && ratio > 1.0 / MAX_TRUE_SHAPE
             ? SQUARES
             : layout;
}

bool
ts_frame_keeps_aspect (const TsPlane *plane)
{
  const TsViewKind *kind = plane->spec.kind;

  return !kind->is_chart && follow_aspect (plane, kind->is_matrix ? STRETCHED : SQUARES) != FILLED;
}

/* The size of a cell when the whole plane shows, and the proportions that zooming leads to. */
static void
fit_cells (const TsPlane *plane, TsFrameStyle style, Layout layout, const double room[2],
           double fit[2], double shape[2])
{
  for (int d = 0; d < 2; d++)
    shape[d] = fit[d] = room[d] / (double) MAX (plane->size[d], 1);
  if (style == TS_FRAME_BARE || layout >= FILLED)
    return;

  double aspect = ts_plane_get_aspect (plane), sides[2] = { fit[0], fit[1] / aspect };
  int loose = sides[1] > sides[0];
  shape[0] = 1;
  shape[1] = aspect;
  if (layout == SQUARES || (plane->size[0] == plane->size[1] && aspect == 1)
      || sides[loose] <= MAX_STRETCH * sides[!loose])
    sides[loose] = sides[!loose];
  for (int d = 0; d < 2; d++)
    fit[d] = shape[d]
             * (style == TS_FRAME_NONE || plane->spec.kind->has_crosshair
                    ? sides[d]
                    : MIN (sides[d], MAX_FITTED_CELL_SIZE / MIN (aspect, 1)));
}

void
ts_frame_list_cells (TsFrame *frame, int d, int64_t count)
{
  double first = ts_frame_to_cell (frame, d, frame->origin[d]);
  double end = ts_frame_to_cell (frame, d, frame->origin[d] + frame->extent[d]);

  frame->cells.start[d] = CLAMP ((int64_t) first, 0, MAX (count, 1) - 1);
  frame->cells.count[d] = MAX (MIN ((int64_t) ceil (end - 1e-9), count) - frame->cells.start[d], 1);
}

static TsFrame
lay_out (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *given, Layout layout)
{
  bool is_chart = layout == CHART;
  TsMargins margins = ts_frame_get_margins (plane, given);
  TsFrame frame = { given->style,
                    { given->width, given->height },
                    .rulers = { plane->rulers[0], plane->rulers[1] } };
  double room[2], fit[2], shape[2];

  for (int d = 0; d < 2; d++)
    room[d] = MAX (frame.size[d] - margins.before[d] - margins.after[d], 1);
  fit_cells (plane, given->style, follow_aspect (plane, layout), room, fit, shape);

  /* Zooming a stretched heatmap first gives its cells their own shape. */
  double least = MIN (fit[0] / shape[0], fit[1] / shape[1]);
  double smallest = least * (is_chart ? shape[0] : MIN (shape[0], shape[1]));
  frame.max_zoom = MAX (log2 ((plane->spec.kind->is_cloud ? 1 : MAX_CELL_SIZE) / smallest), 0);
  viewport->zoom = CLAMP (viewport->zoom, 0, frame.max_zoom);

  for (int d = 0; d < 2; d++) {
    double n = (double) MAX (plane->size[d], 1);
    double size =
        is_chart && d == 1 ? fit[d] : MAX (fit[d], least * shape[d] * exp2 (viewport->zoom));
    double shown = MIN (room[d] / size, n), slack = (1 - shown / n) / 2;

    viewport->centre[d] = CLAMP (viewport->centre[d], -slack, slack);
    frame.extent[d] = MAX (round (shown * size), 1);
    frame.origin[d] = round (margins.before[d] + (room[d] - frame.extent[d]) / 2);
    frame.cell_size[d] = frame.extent[d] / shown;
    frame.first_cell[d] = MAX ((0.5 + viewport->centre[d]) * n - shown / 2, 0);
    ts_frame_list_cells (&frame, d, plane->size[d]);
    if (shown == n) {
      frame.cells.start[d] = 0;
      frame.cells.count[d] = (int64_t) n;
    }
  }
  return frame;
}

TsFrame
ts_frame_lay_out_squares (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *room)
{
  return lay_out (plane, viewport, room, SQUARES);
}

TsFrame
ts_frame_lay_out_stretched (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *room)
{
  return lay_out (plane, viewport, room, STRETCHED);
}

TsFrame
ts_frame_lay_out_chart (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *room)
{
  return lay_out (plane, viewport, room, CHART);
}

TsFrame
ts_frame_make (const TsPlane *plane, TsViewport *viewport, TsFrameStyle style, double width,
               double height, double top)
{
  return plane->spec.kind->lay_out (plane, viewport, &(TsFrameRoom){ style, width, height, top });
}

double
ts_frame_to_point (const TsFrame *frame, int direction, double cell)
{
  return frame->origin[direction]
         + (ts_ruler_stretch (&frame->rulers[direction], cell) - frame->first_cell[direction])
               * frame->cell_size[direction];
}

double
ts_frame_to_cell (const TsFrame *frame, int direction, double point)
{
  return ts_ruler_unstretch (&frame->rulers[direction], frame->first_cell[direction]
                                                            + (point - frame->origin[direction])
                                                                  / frame->cell_size[direction]);
}

bool
ts_frame_find_cell (const TsFrame *frame, const double point[2], int64_t cell[2])
{
  bool inside = true;

  for (int d = 0; d < 2; d++) {
    inside &= point[d] >= frame->origin[d] && point[d] < frame->origin[d] + frame->extent[d];
    cell[d] = CLAMP ((int64_t) floor (ts_frame_to_cell (frame, d, point[d])), frame->cells.start[d],
                     frame->cells.start[d] + frame->cells.count[d] - 1);
  }
  return inside;
}

cairo_rectangle_t
ts_frame_enclose (const TsFrame *frame, const TsCells *cells, double least)
{
  double from[2], to[2];

  for (int d = 0; d < 2; d++) {
    from[d] = ts_frame_to_point (frame, d, (double) cells->start[d]);
    to[d] = ts_frame_to_point (frame, d, (double) (cells->start[d] + cells->count[d]));

    double spare = MAX (least - (to[d] - from[d]), 0) / 2;
    from[d] = round (CLAMP (from[d] - spare, -10, frame->size[d] + 10));
    to[d] = round (CLAMP (to[d] + spare, -10, frame->size[d] + 10));
  }
  return (cairo_rectangle_t){ from[0], from[1], to[0] - from[0], to[1] - from[1] };
}

void
ts_frame_count_pixels (const TsFrame *frame, double scale, int64_t pixels[2])
{
  /* Never more bins than pixels: one that fell between two would not be seen. */
  for (int d = 0; d < 2; d++) {
    double start = (double) frame->cells.start[d];
    double span = ts_ruler_stretch (&frame->rulers[d], start + (double) frame->cells.count[d])
                  - ts_ruler_stretch (&frame->rulers[d], start);

    span = MIN (span * frame->cell_size[d], 3 * frame->extent[d] + 2 * MAX_CELL_SIZE);
    pixels[d] = MAX ((int64_t) (span * scale + 1e-6), 1);
  }
}

void
ts_viewport_pin (TsViewport *viewport, const TsPlane *plane, const TsFrame *frame,
                 const double cell[2], const double point[2])
{
  for (int d = 0; d < 2; d++)
    viewport->centre[d] += (ts_frame_to_point (frame, d, cell[d]) - point[d]) / frame->cell_size[d]
                           / (double) MAX (plane->size[d], 1);
}
