/* Draws a view with its axes, colour bar and legend. It reads no elements, so the main loop may. */
#pragma once

#include "render/array/pen.h"
#include "render/array/picture.h"
#include "render/array/viewport.h"

typedef struct {
  const TsPlane *plane;
  const TsFrame *frame;
  const TsColouring *colouring;
  const TsStatistics *statistics;   /* of the slice, for the legend; may be NULL */
  const TsPicture *picture;         /* may be NULL, or be of other cells than the frame's */
  const TsPicture *backdrop;        /* shows where the picture does not reach; may be NULL */
  const TsViewHistogram *histogram; /* for that kind of view */
  const char *title;                /* may be NULL */
  const char *font_family;          /* may be NULL */
  double resolution;                /* device pixels to a unit, if more than 1 */
  bool dark;
  const TsLabels *labels; /* may be NULL */
  bool is_print;          /* it is an export */
  double above;           /* of one of those, the room between the title and the plot */
} TsFigure;

#define TS_FIGURE_TITLE_HEIGHT 22
#define TS_MIN_CURSOR_SIZE 9

void ts_figure_draw (cairo_t *cr, const TsFigure *figure);

/* The `draw`, `find` and `draw_selection` of a kind of view that is made of cells. */
void ts_figure_draw_cells (TsPen *pen, const TsFigure *figure);
bool ts_figure_find_cell (const TsFigure *figure, const double point[2], int64_t *index);
void ts_figure_outline_cells (TsPen *pen, const TsFigure *figure, const TsCells *region,
                              const int64_t *cursor);

/* The first of those in two parts, without the axes between them. */
void ts_figure_draw_picture (TsPen *pen, const TsFigure *figure);
void ts_figure_draw_colour_keys (TsPen *pen, const TsFigure *figure);

/* Parts that any kind may draw. The titles may be NULL, and the user's own come before them. */
void ts_figure_draw_index_axis (TsPen *pen, const TsFigure *figure, int direction);
void ts_figure_draw_value_axis (TsPen *pen, const TsFigure *figure, const TsValueScale *scale,
                                int direction, const char *title);
void ts_figure_draw_labelled_axis (TsPen *pen, const TsFigure *figure, const TsAxisLabel *label,
                                   const TsValueScale *scale, int direction);
void ts_figure_draw_spines (TsPen *pen, const TsFrame *frame);
void ts_figure_draw_scale_bar (TsPen *pen, const TsFigure *figure);
void ts_figure_paint_layer (TsPen *pen, const TsFigure *figure, double opacity);

typedef struct {
  const char *text, *detail; /* the second may be NULL */
  uint32_t colour;
} TsKey;

/* These stand to the right of the plot, and return how wide they are. A bar starts `offset`
 * further.
 */
double ts_figure_draw_key (TsPen *pen, const TsFigure *figure, const char *title, const TsKey *keys,
                           int count);
double ts_figure_draw_colour_bar (TsPen *pen, const TsFigure *figure, const TsColouring *colouring,
                                  const char *title, double offset);

/* Paints a colormap from low to high: left to right, or upwards. `scale` may be NULL; otherwise it
 * is the one that the strip spans, which may be wider than the colouring's. */
void ts_draw_colour_strip (cairo_t *cr, const TsColouring *colouring, const TsValueScale *scale,
                           const cairo_rectangle_t *box, bool upwards);
