#include "train/inspect/outline.h"

#include "core/backend.h"

typedef struct {
  double element[2];
  TsTensor *glimpse;
} Outline;

static void
free_outline (gpointer data)
{
  g_clear_pointer (&((Outline *) data)->glimpse, ts_tensor_unref);
  g_free (data);
}

TsTensor *
ts_outline_new (TsDType dtype, TsInts shape, TsTensor *glimpse)
{
  static const int64_t strides[TS_MAX_RANK];
  Outline *outline = g_new0 (Outline, 1);

  outline->glimpse = glimpse ? ts_tensor_ref (glimpse) : NULL;
  return ts_tensor_new_wrapping (dtype, shape, strides, outline->element, free_outline, outline,
                                 NULL);
}

bool
ts_tensor_is_outline (const TsTensor *tensor)
{
  return tensor && tensor->storage->release == free_outline;
}

TsTensor *
ts_outline_get_glimpse (const TsTensor *outline)
{
  return ((const Outline *) outline->storage->owner)->glimpse;
}
