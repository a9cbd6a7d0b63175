/* A drawing as an image, or as a PNG, SVG or PDF file. Any thread may call. */
#pragma once

#include <cairo.h>
#include <tensorscope.h>

typedef struct {
  int width, height;
  double resolution; /* an image's pixels to a unit, if more than 1 */
  bool clear;        /* instead of white */
  bool (*draw) (cairo_t *cr, gpointer data, GError **error);
  gpointer data;
} TsPage;

cairo_surface_t *ts_page_to_image (const TsPage *page, GError **error);

/* By the path's extension. The file is replaced only once it is whole. */
bool ts_page_save (const TsPage *page, const char *path, GError **error);
