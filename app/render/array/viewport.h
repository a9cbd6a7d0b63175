/* Where a plane's cells lie in a figure, at some zoom. Pure arithmetic; pairs are x, then y. */
#pragma once

#include "render/array/plane.h"

#include <cairo.h>

/* All zeros shows the whole plane. */
typedef struct {
  double zoom;      /* the logarithm to base 2 of the magnification */
  double centre[2]; /* how far from the middle, as a fraction of the plane */
} TsViewport;

static inline bool
ts_viewport_equal (const TsViewport *a, const TsViewport *b)
{
  return a->zoom == b->zoom && a->centre[0] == b->centre[0] && a->centre[1] == b->centre[1];
}

typedef enum {
  TS_FRAME_FULL,    /* with axes and a colour bar */
  TS_FRAME_COMPACT, /* with no axes, and a slim bar */
  TS_FRAME_NONE,    /* the cells alone, in their own proportions */
  TS_FRAME_BARE,    /* the cells alone, filling everything */
} TsFrameStyle;

typedef struct {
  TsFrameStyle style;
  double size[2];                     /* of the whole figure */
  double origin[2], extent[2];        /* of the plot within it */
  double first_cell[2], cell_size[2]; /* where cells differ in size, by their mean */
  double max_zoom;
  TsCells cells; /* those that show, at least in part */
  TsRuler rulers[2];

  /* Of a view with a crosshair: the panes to the right and below, and their gap. */
  double beyond, depth_size;
} TsFrame;

/* Lays out a figure below `top`, and holds the viewport within its limits. */
TsFrame ts_frame_make (const TsPlane *plane, TsViewport *viewport, TsFrameStyle style, double width,
                       double height, double top);

typedef struct {
  double before[2], after[2];
} TsMargins;

typedef struct {
  TsFrameStyle style;
  double width, height, top;
  const TsMargins *margins; /* NULL for those that the plane's labels are likely to need */
} TsFrameRoom;

/* With `top` added. */
TsMargins ts_frame_get_margins (const TsPlane *plane, const TsFrameRoom *room);

#define TS_MAX_TICK_LENGTH 110

/* False if the plane fills whatever room it has. */
bool ts_frame_keeps_aspect (const TsPlane *plane);

/* The height of a cell over its width, unless it is stretched. */
double ts_plane_get_aspect (const TsPlane *plane);

/* The layouts that a kind of view can name: square cells; cells that are stretched if square ones
 * would leave most of the plot empty; and columns under a value axis. Coordinates and the aspect
 * setting come before the first two. A plane of points fills its plot. */
TsFrame ts_frame_lay_out_squares (const TsPlane *plane, TsViewport *viewport,
                                  const TsFrameRoom *room);
TsFrame ts_frame_lay_out_stretched (const TsPlane *plane, TsViewport *viewport,
                                    const TsFrameRoom *room);
TsFrame ts_frame_lay_out_chart (const TsPlane *plane, TsViewport *viewport,
                                const TsFrameRoom *room);

double ts_frame_to_point (const TsFrame *frame, int direction, double cell);
double ts_frame_to_cell (const TsFrame *frame, int direction, double point);

/* The cell at a point, or the nearest that shows. True if the point is on the plot. */
bool ts_frame_find_cell (const TsFrame *frame, const double point[2], int64_t cell[2]);

/* A box on whole units round cells, at least `least` wide and high. It ends soon after the figure.
 */
cairo_rectangle_t ts_frame_enclose (const TsFrame *frame, const TsCells *cells, double least);

/* How many device pixels the frame's cells span. */
void ts_frame_count_pixels (const TsFrame *frame, double scale, int64_t pixels[2]);

/* Sets the frame's cells along one direction, from its first cell and its sizes. */
void ts_frame_list_cells (TsFrame *frame, int direction, int64_t count);

/* Moves the viewport so that the place `cell` comes to lie at `point`. */
void ts_viewport_pin (TsViewport *viewport, const TsPlane *plane, const TsFrame *frame,
                      const double cell[2], const double point[2]);
