/* A scatter plot's picture: the points in sight as dots, or as their density if they are many. */
#pragma once

#include "render/array/view-kind.h"

typedef struct {
  float at[2]; /* from 0 to 1 across the picture's cells, and down them */
  uint32_t colour;
  int64_t number;
} TsDot;

/* The `data` of such a picture, whose layer shows it. */
typedef struct {
  GArray *dots;  /* TsDot; NULL if there are too many */
  double radius; /* of a dot, in units */
  double opacity;

  int size[2];      /* of the squares in which points are counted */
  int64_t *numbers; /* of a point in each, plus 1; or 0 */
  double most;      /* points in one */

  int64_t n_unplaced; /* of the slice's points, for want of a finite x or y */
} TsCloud;

void ts_cloud_load (TsPicture *picture, const TsPictureOrder *order);

uint32_t ts_get_class_colour (int64_t class);

/* Paints the dots into a box. */
void ts_cloud_paint_dots (cairo_t *cr, const TsCloud *cloud, const cairo_rectangle_t *box,
                          double scale);

/* The colours of counts from 1 to `most`. */
TsColouring ts_colour_density (const TsColouring *chosen, double most);
