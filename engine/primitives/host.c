/* What the host stands behind: new scopes, and tensors made from its memory or read into it. */
#include "cpu/cpu.h"
#include "primitives/primitives.h"

#include <string.h>

TsTensor *
ts_tensor_new (TsDType dtype, TsInts shape, GError **error)
{
  return ts_tensor_new_on (ts_device_get_cpu (), dtype, shape, NULL, error);
}

TsTensor *
ts_tensor_new_from_data (TsDType dtype, TsInts shape, const void *data, GError **error)
{
  TsTensor *tensor = ts_tensor_new (dtype, shape, error);

  if (tensor && tensor->storage->size > 0)
    memcpy (tensor->storage->data, data, tensor->storage->size);
  return tensor;
}

static void
release_nothing (gpointer owner)
{
}

TsTensor *
ts_tensor_new_wrapping (TsDType dtype, TsInts shape, const int64_t *strides, void *data,
                        GDestroyNotify release, gpointer owner, GError **error)
{
  TsStorage storage = { .device = ts_device_get_cpu (), .data = data, .owner = owner };
  int64_t count, low, high = -1;

  storage.release = release ? release : release_nothing;
  if (!ts_shape_count (shape, &count, error)) {
    storage.release (owner);
    return NULL;
  }

  TsTensor *tensor = ts_tensor_new_over (storage, dtype, shape, NULL);
  if (strides)
    memcpy (tensor->strides, strides, shape.n * sizeof *strides);
  if (count > 0)
    ts_find_extent (shape.n, tensor->shape, tensor->strides, 0, &low, &high);
  tensor->storage->size = (high + 1) * ts_dtype_get_size (dtype);
  return tensor;
}

TsTensor *
ts_tensor_dup_to_host (TsTensor *tensor, GError **error)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *copy = ts_prim_contiguous (s, ts_prim_move (s, tensor, ts_device_get_cpu ()));

  if (copy && copy->storage == tensor->storage)
    copy = ts_prim_copy_new (s, copy, copy->dtype, NULL);
  return ts_scope_check (s, error) ? ts_tensor_ref (copy) : NULL;
}

int64_t
ts_tensor_read_into (TsTensor *tensor, TsDType dtype, void *buffer, int64_t offset,
                     int64_t capacity, GError **error)
{
  int64_t count = ts_tensor_get_numel (tensor);

  if (offset < 0 || capacity < offset || count > capacity - offset) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "read_into: %" PRId64 " values do not fit at offset %" PRId64
                 " of a buffer of %" PRId64,
                 count, offset, capacity);
    return -1;
  }
  if (count == 0)
    return 0;

  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *host = ts_prim_contiguous (s, ts_prim_move (s, tensor, ts_device_get_cpu ()));
  if (!ts_scope_check (s, error))
    return -1;
  ts_dtype_convert ((char *) buffer + offset * ts_dtype_get_size (dtype), dtype, 1,
                    ts_tensor_get_data (host), host->dtype, 1, count);
  return count;
}

TsScope *
ts_scope_new (TsDevice *device)
{
  TsScope *s = g_new0 (TsScope, 1);

  s->tensors = g_ptr_array_new_full (16, (GDestroyNotify) ts_tensor_unref);
  s->host = ts_device_get_cpu ();
  ts_scope_set_device (s, device);
  return s;
}

void
ts_prim_run_on_host (TsScope *s, int64_t count, int64_t cost, TsTaskFunc run, void *data)
{
  GCancellable *outer = ts_interrupt_set (s->cancellable);
  GError *error = NULL;

  if (!ts_scope_failed (s))
    ts_cpu_run (count, cost, run, data);
  ts_interrupt_set (outer);
  if (g_cancellable_set_error_if_cancelled (s->cancellable, &error))
    ts_scope_take_error (s, error);
}
