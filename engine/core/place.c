/* Bringing tensors to a device, a dtype and a layout. */
#include "core/history.h"
#include "core/primitives.h"

#include <string.h>

TsDType
ts_compute_type (TsDType dtype)
{
  if (dtype == TS_FLOAT64 || dtype == TS_COMPLEX128)
    return TS_FLOAT64;
  return dtype <= TS_INT64 ? TS_INT64 : TS_FLOAT32;
}

TsDevice *
ts_prim_place (TsScope *s, TsDType compute, TsTensor **tensors, int n)
{
  TsDevice *cpu = ts_device_get_cpu (), *device = NULL;
  TsDType needed = compute;

  if (ts_scope_failed (s))
    return cpu;
  for (int i = 0; i < n; i++)
    if (tensors[i] && !tensors[i]->is_number && (!device || device == cpu))
      device = tensors[i]->storage->device;
  if (!device)
    device = s->device;
  for (int i = 0; i < n; i++)
    if (tensors[i] && !tensors[i]->is_number && !device->backend->supports (tensors[i]->dtype))
      needed = tensors[i]->dtype;
  if (!device->backend->supports (needed)) {
    if (s->flags & TS_SCOPE_NO_FALLBACK)
      ts_fail (s, "%s cannot compute in %s, and falling back to the CPU is turned off",
               device->info.name, ts_dtype_get_name (needed));
    else
      ts_scope_notice (s, "%s cannot compute in %s, so that work ran on the CPU", device->info.name,
                       ts_dtype_get_name (needed));
    device = cpu;
  }
  for (int i = 0; i < n; i++)
    if (tensors[i] && !tensors[i]->is_number)
      tensors[i] = ts_prim_move (s, tensors[i], device);
  return device;
}

TsTensor *
ts_prim_new (TsScope *s, TsDevice *device, TsDType dtype, TsInts shape, const int *order)
{
  GError *error = NULL;
  TsTensor *x = ts_scope_failed (s) ? NULL : ts_tensor_new_on (device, dtype, shape, order, &error);
  int64_t count;

  if (error && error->code == TS_ERROR_MEMORY && ts_shape_count (shape, &count, NULL)
      && ts_history_give_way (s, count * (int64_t) ts_dtype_get_size (dtype))) {
    g_clear_error (&error);
    x = ts_tensor_new_on (device, dtype, shape, order, &error);
  }
  return error ? ts_scope_take_error (s, error) : ts_scope_take (s, x);
}

TsTensor *
ts_prim_alias (TsScope *s, TsTensor *x)
{
  return ts_scope_failed (s) ? NULL : ts_scope_take (s, ts_tensor_new_alias (x));
}

TsTensor *
ts_prim_number (TsScope *s, TsDType dtype, const void *value)
{
  TsTensor *x = ts_prim_new (s, ts_device_get_cpu (), dtype, TS_NO_INTS, NULL);

  if (x) {
    memcpy (x->storage->data, value, ts_dtype_get_size (dtype));
    x->is_number = true;
  }
  return x;
}

/* Copies the span of memory that x reaches, and keeps its strides. */
static TsTensor *
transfer (TsScope *s, TsTensor *x, TsDevice *device)
{
  size_t size = ts_dtype_get_size (x->dtype);
  int64_t low = 0, high = -1;
  GError *error = NULL;

  if (ts_tensor_get_numel (x) > 0)
    ts_find_extent (x->rank, x->shape, x->strides, x->offset, &low, &high);

  TsTensor *out = ts_prim_new (s, device, x->dtype, TS_INTS (high + 1 - low), NULL);
  if (!out)
    return NULL;

  TsStorage *from = x->storage, *to = out->storage;
  if (to->size > 0 && device == ts_device_get_cpu ())
    from->device->backend->read (from, low * size, to->data, to->size, &error);
  else if (to->size > 0)
    device->backend->write (to, 0, (char *) ts_storage_get_data (from) + low * size, to->size,
                            &error);
  out->rank = x->rank;
  out->offset = to->size > 0 ? x->offset - low : 0;
  memcpy (out->shape, x->shape, sizeof x->shape);
  memcpy (out->strides, x->strides, sizeof x->strides);
  return error ? ts_scope_take_error (s, error) : out;
}

TsTensor *
ts_prim_move (TsScope *s, TsTensor *x, TsDevice *device)
{
  TsDevice *cpu = ts_device_get_cpu ();
  int64_t low = 0, high = 0;

  if (ts_scope_failed (s))
    return NULL;
  if (x->storage->device == device)
    return x;
  if (x->storage->device != cpu && device != cpu)
    return ts_prim_move (s, ts_prim_move (s, x, cpu), device);
  ts_find_extent (x->rank, x->shape, x->strides, 0, &low, &high);
  if (high - low >= ts_tensor_get_numel (x))
    x = ts_prim_contiguous (s, x);
  return x ? transfer (s, x, device) : NULL;
}

TsTensor *
ts_prim_prepare (TsScope *s, TsTensor *x, TsDType dtype)
{
  if (ts_scope_failed (s))
    return NULL;
  if (x->dtype == dtype && ts_tensor_is_contiguous (x) && !x->is_number)
    return x;
  return ts_prim_copy_new (s, x, dtype, NULL);
}

TsTensor *
ts_prim_contiguous (TsScope *s, TsTensor *x)
{
  return ts_scope_failed (s) ? NULL : ts_prim_prepare (s, x, x->dtype);
}

TsTensor *
ts_prim_cast (TsScope *s, TsTensor *x, TsDType dtype)
{
  int order[TS_MAX_RANK];

  if (ts_scope_failed (s))
    return NULL;
  if (x->dtype == dtype)
    return x;
  ts_tensor_get_order (x, order);
  return ts_prim_copy_new (s, x, dtype, order);
}

TsTensor *
ts_prim_reshape (TsScope *s, TsTensor *x, TsInts shape)
{
  int64_t strides[TS_MAX_RANK];

  if (ts_scope_failed (s))
    return NULL;
  if (!ts_tensor_find_strides (x, shape, strides))
    return ts_prim_reshape (s, ts_prim_contiguous (s, x), shape);

  TsTensor *view = ts_prim_alias (s, x);
  view->rank = shape.n;
  view->is_number = false;
  for (int i = 0; i < shape.n; i++) {
    view->shape[i] = shape.v[i];
    view->strides[i] = strides[i];
  }
  return view;
}

TsTensor *
ts_prim_permute (TsScope *s, TsTensor *x, const int *order)
{
  TsTensor *view = ts_prim_alias (s, x);

  for (int i = 0; view && i < x->rank; i++) {
    view->shape[i] = x->shape[order[i]];
    view->strides[i] = x->strides[order[i]];
  }
  return view;
}
