#include "render/array/picture.h"

#include "render/array/view-kind.h"

#include <math.h>

#define SLOW_BYTES (48 << 20)
#define SLOW_POINTS (1 << 21)

bool
ts_cells_are_slow (const TsPlane *plane, const TsCells *cells)
{
  if (plane->spec.kind->is_cloud)
    return plane->scene != NULL && plane->scene->points != NULL
           && plane->scene->points->count > SLOW_POINTS;

  int64_t stride = MIN (ts_plane_get_stride (plane, 0), ts_plane_get_stride (plane, 1));

  return cells->count[0] * cells->count[1] * plane->n_channels
         > SLOW_BYTES / CLAMP (stride, 4, 1024);
}

/* A bin for each wide cell, and one for the narrow cells of each pixel. */
static void
space_bins (TsBinning *binning, const TsRuler *ruler, int d, int64_t pixels)
{
  int64_t first = binning->cells.start[d], end = first + binning->cells.count[d], n = 0;
  double from = ts_ruler_stretch (ruler, (double) first),
         to = ts_ruler_stretch (ruler, (double) end);
  int64_t *starts = binning->starts[d] = g_new (int64_t, pixels + 1);

  starts[n++] = first;
  for (int64_t i = 1; i < pixels; i++) {
    int64_t cell =
        llround (ts_ruler_unstretch (ruler, from + (to - from) * (double) i / (double) pixels));

    if (cell > starts[n - 1] && cell < end)
      starts[n++] = cell;
  }
  starts[n] = end;
  binning->n_bins[d] = n;
}

TsPicture *
ts_picture_new (const TsPlane *plane, const TsCells *cells, const int64_t pixels[2],
                const TsColouring *colouring, bool sampled, GCancellable *cancellable)
{
  g_autoptr (TsPicture) picture = g_atomic_rc_box_new0 (TsPicture);

  picture->exact = !sampled;
  picture->marks = g_array_new (FALSE, FALSE, sizeof (TsMark));
  picture->binning.cells = *cells;
  for (int d = 0; d < 2; d++) {
    picture->binning.n_bins[d] = MIN (cells->count[d], CLAMP (pixels[d], 1, G_MAXINT16));
    if (plane->rulers[d].is_uneven && !sampled)
      space_bins (&picture->binning, &plane->rulers[d], d, CLAMP (pixels[d], 1, G_MAXINT16));
  }
  plane->spec.kind->load (picture, &(TsPictureOrder){ plane, pixels, colouring, cancellable });
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&picture);
}

TsPicture *
ts_picture_ref (TsPicture *picture)
{
  return g_atomic_rc_box_acquire (picture);
}

static void
clear_picture (gpointer data)
{
  TsPicture *picture = data;

  g_clear_pointer (&picture->surface, cairo_surface_destroy);
  g_clear_pointer (&picture->layer, cairo_surface_destroy);
  g_free (picture->binning.starts[0]);
  g_free (picture->binning.starts[1]);
  g_clear_pointer (&picture->texts, g_ptr_array_unref);
  g_array_unref (picture->marks);
  if (picture->free_data != NULL)
    picture->free_data (picture->data);
}

void
ts_picture_unref (TsPicture *picture)
{
  g_atomic_rc_box_release_full (picture, clear_picture);
}
