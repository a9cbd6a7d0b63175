#include "render/array/thumbnail.h"

#include "render/array/export.h"

#include <math.h>

#define MAX_TILE_PIXELS 14

/* Of a grid, only as many tiles as can still be made out. */
static TsArray *
take_first_tiles (TsArray *array, const TsViewSpec *spec, int width, int height)
{
  TsPlane plane = ts_plane_make (array, spec);
  int64_t across = MAX (width / MIN (plane.tile_size[0] + 1, MAX_TILE_PIXELS), 1);
  int64_t down = MAX (height / MIN (plane.tile_size[1] + 1, MAX_TILE_PIXELS), 1);
  const int *axes = spec->axes;
  int64_t limits[] = { axes[TS_ROLE_GRID_COLUMNS] >= 0 ? down : down * across, across };
  TsArray *shown = ts_array_ref (array);

  for (int i = 0; i < 2; i++) {
    int axis = axes[TS_ROLE_GRID + i];

    if (axis >= 0 && array->shape[axis] > limits[i]) {
      g_autoptr (TsArray) wider = shown;

      shown = ts_array_slice (wider, axis, 0, limits[i], 1);
    }
  }
  return shown;
}

static bool
draw (cairo_t *cr, TsArray *array, TsLabels *labels, int width, int height, bool dark)
{
  TsViewSpec spec = ts_view_spec_choose_labelled (array, labels);
  g_autoptr (TsArray) shown = take_first_tiles (array, &spec, width, height);
  TsExport export = { shown,
                      spec,
                      .style = TS_FRAME_NONE,
                      .size = { width, height },
                      .dark = dark,
                      .labels = shown == array ? labels : NULL };

  return ts_export_draw (cr, &export, NULL, NULL);
}

cairo_surface_t *
ts_thumbnail_new (TsArray *array, TsLabels *labels, int width, int height, bool dark)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  cairo_t *cr = cairo_create (image);
  bool drawn = draw (cr, array, labels, width, height, dark);

  cairo_destroy (cr);
  if (!drawn)
    g_clear_pointer (&image, cairo_surface_destroy);
  return image;
}

void
ts_thumbnail_draw (cairo_t *cr, TsArray *array, double x, double y, double width, double height,
                   bool dark)
{
  cairo_save (cr);
  cairo_translate (cr, round (x), round (y));
  draw (cr, array, NULL, (int) width, (int) height, dark);
  cairo_restore (cr);
}
