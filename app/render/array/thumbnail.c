#include "render/array/thumbnail.h"

#include "render/array/bins.h"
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

/* The means of many weights are all near zero, and would be blank on the weights' own range. */
static void
fit_range_to_means (TsArray *array, TsViewSpec *spec, int width, int height)
{
  TsPlane plane = ts_plane_make (array, spec);
  TsBinning binning = { { .count = { plane.size[0], plane.size[1] } },
                        { MIN (plane.size[0], width), MIN (plane.size[1], height) } };
  int64_t count = binning.n_bins[0] * binning.n_bins[1];
  double low = 0, high = 0;

  if (spec->kind != TS_VIEW_HEATMAP || array->element != TS_ELEMENT_NUMBER
      || plane.size[0] * plane.size[1] <= 2 * count)
    return;

  g_autofree TsBin *bins = g_new (TsBin, count);
  ts_plane_fill_bins (&plane, 0, &binning, 0, binning.n_bins[1], false, bins, NULL);
  for (int64_t i = 0; i < count; i++)
    if (bins[i].has_finite) {
      low = MIN (low, bins[i].mean);
      high = MAX (high, bins[i].mean);
    }
  if (low < 0 && high > 0) {
    spec->range = TS_RANGE_FIXED;
    spec->high = MAX (high, -low);
    spec->low = -spec->high;
  }
}

static bool
draw (cairo_t *cr, TsArray *array, int width, int height, bool dark)
{
  TsViewSpec spec = ts_view_spec_choose (array);
  g_autoptr (TsArray) shown = take_first_tiles (array, &spec, width, height);

  fit_range_to_means (shown, &spec, width, height);
  TsExport export = { shown, spec, .style = TS_FRAME_NONE, .size = { width, height },
                      .dark = dark };

  return ts_export_draw (cr, &export, NULL, NULL);
}

cairo_surface_t *
ts_thumbnail_new (TsArray *array, int width, int height, bool dark)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  cairo_t *cr = cairo_create (image);
  bool drawn = draw (cr, array, width, height, dark);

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
  draw (cr, array, (int) width, (int) height, dark);
  cairo_restore (cr);
}
