#include "render/array/viewport.h"

#include "render/array/view-kind.h"

#include <math.h>

#define MAX_CELL_SIZE 160
#define MAX_FITTED_CELL_SIZE 110
#define MAX_STRETCH 3 /* a heatmap that would fill less than a third of the plot is stretched */
#define DIGIT_WIDTH 7

typedef enum { SQUARES, STRETCHED, CHART } Layout;

typedef struct {
  double before[2], after[2];
} Margins;

static Margins
get_margins (const TsPlane *plane, TsFrameStyle style, bool is_chart)
{
  bool named_rows = ts_array_get_column_axis (plane->array) >= 0
                    && ts_array_get_column_axis (plane->array) == plane->spec.axes[TS_ROLE_ROWS];
  double digits =
      named_rows ? 14
                 : floor (log10 ((double) MAX (MAX (plane->tile_size[1], plane->n_tiles), 10))) + 1;

  if (style >= TS_FRAME_NONE)
    return (Margins){ 0 };
  if (style == TS_FRAME_COMPACT)
    return is_chart ? (Margins){ { 50, 8 }, { 14, 22 } } : (Margins){ { 6, 6 }, { 6, 28 } };
  if (is_chart)
    return (Margins){ { 72, 28 }, { 28, 44 } };
  return (Margins){ { 34 + DIGIT_WIDTH * digits, 28 }, { 84, 44 } };
}

/* The size of a cell when the whole plane shows. */
static void
fit_cells (const TsPlane *plane, TsFrameStyle style, Layout layout, const double room[2],
           double fit[2])
{
  for (int d = 0; d < 2; d++)
    fit[d] = room[d] / (double) MAX (plane->size[d], 1);
  if (style == TS_FRAME_BARE || layout == CHART)
    return;

  int loose = fit[1] > fit[0];
  bool square = layout == SQUARES || plane->size[0] == plane->size[1]
                || fit[loose] <= MAX_STRETCH * fit[!loose];
  if (square)
    fit[loose] = fit[!loose];
  for (int d = 0; d < 2 && style != TS_FRAME_NONE; d++)
    fit[d] = MIN (fit[d], MAX_FITTED_CELL_SIZE);
}

static TsFrame
lay_out (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *given, Layout layout)
{
  bool is_chart = layout == CHART;
  Margins margins = get_margins (plane, given->style, is_chart);
  TsFrame frame = { given->style, { given->width, given->height } };
  double room[2], fit[2];

  margins.before[1] += given->top;
  for (int d = 0; d < 2; d++)
    room[d] = MAX (frame.size[d] - margins.before[d] - margins.after[d], 1);
  fit_cells (plane, given->style, layout, room, fit);

  /* Zooming a stretched heatmap first makes its cells square. */
  double least = is_chart ? fit[0] : MIN (fit[0], fit[1]);
  frame.max_zoom = MAX (log2 (MAX_CELL_SIZE / least), 0);
  viewport->zoom = CLAMP (viewport->zoom, 0, frame.max_zoom);

  for (int d = 0; d < 2; d++) {
    double n = (double) MAX (plane->size[d], 1);
    double size = is_chart && d == 1 ? fit[d] : MAX (fit[d], least * exp2 (viewport->zoom));
    double shown = MIN (room[d] / size, n), slack = (1 - shown / n) / 2;

    viewport->centre[d] = CLAMP (viewport->centre[d], -slack, slack);
    frame.extent[d] = MAX (round (shown * size), 1);
    frame.origin[d] = round (margins.before[d] + (room[d] - frame.extent[d]) / 2);
    frame.cell_size[d] = frame.extent[d] / shown;
    frame.first_cell[d] = MAX ((0.5 + viewport->centre[d]) * n - shown / 2, 0);
    frame.cells.start[d] = MIN ((int64_t) frame.first_cell[d], (int64_t) n - 1);
    frame.cells.count[d] = MAX (MIN ((int64_t) ceil (frame.first_cell[d] + shown), plane->size[d])
                                    - frame.cells.start[d],
                                1);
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
         + (cell - frame->first_cell[direction]) * frame->cell_size[direction];
}

double
ts_frame_to_cell (const TsFrame *frame, int direction, double point)
{
  return frame->first_cell[direction]
         + (point - frame->origin[direction]) / frame->cell_size[direction];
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
    double spare = MAX (least - cells->count[d] * frame->cell_size[d], 0) / 2;

    from[d] = ts_frame_to_point (frame, d, (double) cells->start[d]) - spare;
    to[d] = ts_frame_to_point (frame, d, (double) (cells->start[d] + cells->count[d])) + spare;
    from[d] = round (CLAMP (from[d], -10, frame->size[d] + 10));
    to[d] = round (CLAMP (to[d], -10, frame->size[d] + 10));
  }
  return (cairo_rectangle_t){ from[0], from[1], to[0] - from[0], to[1] - from[1] };
}

void
ts_frame_count_pixels (const TsFrame *frame, double scale, int64_t pixels[2])
{
  /* Never more bins than pixels: one that fell between two would not be seen. */
  for (int d = 0; d < 2; d++)
    pixels[d] = MAX ((int64_t) (frame->cells.count[d] * frame->cell_size[d] * scale + 1e-6), 1);
}

void
ts_viewport_pin (TsViewport *viewport, const TsPlane *plane, const TsFrame *frame,
                 const double cell[2], const double point[2])
{
  for (int d = 0; d < 2; d++)
    viewport->centre[d] +=
        (cell[d] - ts_frame_to_cell (frame, d, point[d])) / (double) MAX (plane->size[d], 1);
}
