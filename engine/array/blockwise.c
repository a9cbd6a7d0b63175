#include "array/blockwise.h"

typedef struct {
  TsArraySource source;
  TsArray *operand;
  TsFillBlockFunc fill;
  gpointer data;
  GDestroyNotify destroy;
} Blockwise;

static bool
read_block (TsArraySource *source, const TsRegion *region, void *items, GCancellable *cancellable,
            GError **error)
{
  const Blockwise *self = (Blockwise *) source;
  g_autoptr (TsArray) operand = ts_array_with_cancellable (self->operand, cancellable);

  self->fill (operand, region, items, self->data, cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static bool
verify (TsArraySource *source, const TsMonitor *monitor, GError **error)
{
  return ts_array_verify (((Blockwise *) source)->operand, monitor, error);
}

static bool
check (TsArraySource *source, GError **error)
{
  return ts_array_check (((Blockwise *) source)->operand, error);
}

static bool
has_failed (TsArraySource *source)
{
  return ts_array_source_has_failed (((Blockwise *) source)->operand->source);
}

static void
clear (TsArraySource *source)
{
  Blockwise *self = (Blockwise *) source;

  ts_array_unref (self->operand);
  self->destroy (self->data);
}

TsArray *
ts_array_new_blockwise (TsArray *operand, const TsLayout *layout, const int64_t *block,
                        TsFillBlockFunc fill, gpointer data, GDestroyNotify destroy)
{
  static const TsArraySourceKind kind = {
    .read = read_block, .verify = verify, .check = check, .has_failed = has_failed, .clear = clear
  };
  Blockwise *self = ts_array_source_new (&kind, sizeof *self);
  g_autoptr (TsArraySource) source = &self->source;

  self->operand = ts_array_ref (operand);
  self->fill = fill;
  self->data = data;
  self->destroy = destroy;
  source->rank = layout->rank;
  source->item_size = layout->item_size;
  for (int axis = 0; axis < layout->rank; axis++) {
    source->shape[axis] = layout->shape[axis];
    source->block[axis] = CLAMP (block[axis], 1, layout->shape[axis]);
  }
  return ts_array_new_from_source (source, layout, NULL);
}
