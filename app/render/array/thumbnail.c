#include "render/array/thumbnail.h"

#include "render/array/export.h"

#include <math.h>

cairo_surface_t *
ts_thumbnail_new (TsArray *array, int width, int height, bool dark)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  cairo_t *cr = cairo_create (image);
  TsExport export = { array, ts_view_spec_choose (array), .style = TS_FRAME_NONE,
                      .size = { width, height }, .dark = dark };
  bool drawn = ts_export_draw (cr, &export, NULL, NULL);

  cairo_destroy (cr);
  if (!drawn)
    g_clear_pointer (&image, cairo_surface_destroy);
  return image;
}

void
ts_thumbnail_draw (cairo_t *cr, TsArray *array, double x, double y, double width, double height,
                   bool dark)
{
  TsExport export = { array, ts_view_spec_choose (array), .style = TS_FRAME_NONE,
                      .size = { (int) width, (int) height }, .dark = dark };

  cairo_save (cr);
  cairo_translate (cr, round (x), round (y));
  ts_export_draw (cr, &export, NULL, NULL);
  cairo_restore (cr);
}
