/* Small pictures of arrays, in the view that suits each and with no axes. Any thread may call. */
#pragma once

#include "render/array/labels.h"

#include <cairo.h>
#include <tensorscope.h>

/* A new image of `width` by `height` pixels, clear where the picture does not reach. It reads all
 * of the slice that it shows, so keep it off the main loop. NULL if there are no numbers to show.
 */
cairo_surface_t *ts_thumbnail_new (TsArray *array, TsLabels *labels, int width, int height,
                                   bool dark);

/* Draws the same into a rectangle. */
void ts_thumbnail_draw (cairo_t *cr, TsArray *array, double x, double y, double width,
                        double height, bool dark);
