/* A drawing as an image, or as a PNG, SVG or PDF file. Any thread may call. */
#pragma once

#include <cairo.h>
#include <tensorscope.h>

typedef struct {
  double width, height;
  double resolution; /* an image's pixels to a unit, or 0 for 1 */
  bool clear;        /* instead of white */
  bool (*draw) (cairo_t *cr, gpointer data, GError **error);
  gpointer data;
  double dpi; /* of those pixels on paper; if it is 0, a unit is a point */
} TsPage;

/* Of the page's width or height. */
int ts_page_count_pixels (const TsPage *page, double length);

cairo_surface_t *ts_page_to_image (const TsPage *page, GError **error);

/* By the path's extension. Text that a TsPen writes stays text. The file is replaced only once it
 * is whole. */
bool ts_page_save (const TsPage *page, const char *path, GError **error);
