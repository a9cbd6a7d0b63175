#include "render/array/picture.h"

#include "render/array/view-kind.h"

#define SLOW_BYTES (48 << 20)

bool
ts_cells_are_slow (const TsPlane *plane, const TsCells *cells)
{
  int64_t stride = MIN (ts_plane_get_stride (plane, 0), ts_plane_get_stride (plane, 1));

  return cells->count[0] * cells->count[1] * plane->n_channels
         > SLOW_BYTES / CLAMP (stride, 4, 1024);
}

TsPicture *
ts_picture_new (const TsPlane *plane, const TsCells *cells, const int64_t pixels[2],
                const TsColouring *colouring, bool sampled, GCancellable *cancellable)
{
  g_autoptr (TsPicture) picture = g_atomic_rc_box_new0 (TsPicture);

  picture->exact = !sampled;
  picture->marks = g_array_new (FALSE, FALSE, sizeof (TsMark));
  picture->binning.cells = *cells;
  for (int d = 0; d < 2; d++)
    picture->binning.n_bins[d] = MIN (cells->count[d], CLAMP (pixels[d], 1, G_MAXINT16));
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
