/* Part of a plane, read and coloured, so that drawing it reads nothing. Immutable and counted. */
#pragma once

#include "render/array/bins.h"
#include "render/array/colouring.h"

#include <cairo.h>

/* A value that is too small on the screen to be noticed by its colour alone. */
typedef struct {
  int64_t cell[2];
  double value;
  uint32_t colour;
} TsMark;

typedef struct {
  TsBinning binning;
  bool exact;

  /* Of a kind of view that is made of cells. */
  cairo_surface_t *surface; /* a pixel for each bin */
  GArray *marks;            /* TsMark */
  GPtrArray *texts;         /* if there are few cells, a string or NULL for each, row by row */

  /* Dots or an overlay, over the same cells at the screen's own resolution; or NULL. */
  cairo_surface_t *layer;

  /* Of any other: whatever it needs. */
  gpointer data;
  GDestroyNotify free_data;
} TsPicture;

/* What ts_picture_new() was given, for the kind of view that fills the picture. */
typedef struct {
  const TsPlane *plane;
  const int64_t *pixels;
  const TsColouring *colouring;
  GCancellable *cancellable;
} TsPictureOrder;

/* Makes at most `pixels` bins in each direction. With `sampled`, a plane that is slow to read gives
 * a coarse picture at once. Returns NULL if it is cancelled. Any thread may call. */
TsPicture *ts_picture_new (const TsPlane *plane, const TsCells *cells, const int64_t pixels[2],
                           const TsColouring *colouring, bool sampled, GCancellable *cancellable);

TsPicture *ts_picture_ref (TsPicture *picture);
void ts_picture_unref (TsPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsPicture, ts_picture_unref)

/* The `load` of a kind of view that is made of cells. */
void ts_picture_paint_cells (TsPicture *picture, const TsPictureOrder *order);

/* Part of that: lays the scene's overlay on the picture's layer. */
void ts_picture_paint_overlay (TsPicture *picture, const TsPictureOrder *order);

/* How the field that a plane's scene lays over it is coloured. */
TsColouring ts_plane_colour_overlay (const TsPlane *plane);

/* The values at which that field has its contours. Returns how many. */
int ts_list_contour_levels (const TsColouring *colouring, double levels[TS_MAX_VALUE_TICKS]);

/* True if reading all those cells takes long. */
bool ts_cells_are_slow (const TsPlane *plane, const TsCells *cells);

/* A cell's label, its text, or its number in about `digits` digits; 0 gives all that it has. */
void ts_append_cell_text (const TsArray *array, const int64_t *index, TsPart part, int digits,
                          GString *text);
