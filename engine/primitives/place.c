/* Copies: bringing tensors to a device, a dtype and a layout. */
#include "core/lazy.h"
#include "primitives/primitives.h"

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

static TsTensor *
read_lazy (TsScope *s, TsTensor *x)
{
  GError *error = NULL;
  TsTensor *values = x->storage->lazy->read (x, s->cancellable, &error);

  if (!values)
    return ts_scope_take_error (s, error);
  return ts_scope_take (s, values);
}

bool
ts_prim_fill (TsScope *s, TsTensor *x)
{
  GError *error = NULL;

  if (!ts_scope_failed (s) && x->storage->lazy
      && !x->storage->lazy->fill (x, s->cancellable, &error))
    ts_scope_take_error (s, error);
  return !ts_scope_failed (s);
}

TsTensor *
ts_prim_move (TsScope *s, TsTensor *x, TsDevice *device)
{
  TsDevice *cpu = ts_device_get_cpu ();
  int64_t low = 0, high = 0;

  if (ts_scope_failed (s) || (x->storage->lazy && !(x = read_lazy (s, x))))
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

/* The same memory as integers, which every back end can move. A complex number is two of them. */
static TsTensor *
view_as_bits (TsScope *s, TsTensor *x, int part)
{
  static const TsDType by_size[] = {
    [1] = TS_UINT8, [2] = TS_INT16, [4] = TS_INT32, [8] = TS_INT64
  };
  int parts = ts_dtype_is_complex (x->dtype) ? 2 : 1;
  TsTensor *view = ts_prim_alias (s, x);

  if (!view)
    return NULL;
  view->is_number = false;
  view->dtype = by_size[ts_dtype_get_size (x->dtype) / parts];
  view->offset = x->offset * parts + part;
  for (int i = 0; i < x->rank; i++)
    view->strides[i] *= parts;
  return view;
}

/* The back ends have no complex numbers, so they convert on the host, in a plain pass. */
static TsTensor *
convert_on_host (TsScope *s, TsTensor *x, TsDType dtype)
{
  x = ts_prim_contiguous (s, ts_prim_move (s, x, ts_device_get_cpu ()));

  TsTensor *out = x ? ts_prim_new (s, x->storage->device, dtype, ts_tensor_get_shape (x), NULL) : x;
  if (out)
    ts_dtype_convert (ts_tensor_get_data (out), dtype, 1, ts_tensor_get_data (x), x->dtype, 1,
                      ts_tensor_get_numel (x));
  return out;
}

static bool
copy (TsScope *s, TsTensor *to, TsTensor *from, bool is_new)
{
  const TsFormula *identity = ts_formula_get ("x -> x");

  if (!ts_prim_fill (s, to))
    return false;

  TsDevice *device = to->storage->device;
  bool complex = ts_dtype_is_complex (to->dtype) || ts_dtype_is_complex (from->dtype);
  bool unusual = complex || !device->backend->supports (to->dtype)
                 || (!from->is_number && !device->backend->supports (from->dtype));

  if (from->storage == to->storage)
    from = ts_prim_copy_new (s, from, from->dtype, NULL);
  else if (unusual && from->dtype != to->dtype)
    from = convert_on_host (s, from, to->dtype);
  if (from && (unusual || !from->is_number))
    from = ts_prim_move (s, from, device);
  if (!from)
    return false;
  if (unusual) {
    GCancellable *cancellable = s->cancellable;

    /* Once the real parts are written, the imaginary ones must be too. */
    for (int part = 0; part < (ts_dtype_is_complex (to->dtype) ? 2 : 1); part++) {
      ts_prim_dispatch_map (
          s, device, identity, TS_INT64,
          (TsTensor *[]){ view_as_bits (s, from, part), view_as_bits (s, to, part) }, NULL, is_new);
      s->cancellable = NULL;
    }
    s->cancellable = cancellable;
    return !ts_scope_failed (s);
  }

  /* Computing in the destination's type would round a float before it is truncated or compared. */
  bool by_source = to->dtype <= TS_INT64 && from->dtype > TS_INT64;
  TsDType compute = ts_compute_type (by_source ? from->dtype : to->dtype);
  if (by_source && from->is_number) {
    int64_t bits = 0;

    ts_dtype_convert (&bits, to->dtype, 1, from->storage->data, from->dtype, 1, 1);
    from = ts_prim_number (s, to->dtype, &bits);
    compute = TS_INT64;
  }
  return ts_prim_dispatch_map (s, device, identity, compute, (TsTensor *[]){ from, to }, NULL,
                               is_new);
}

bool
ts_prim_copy (TsScope *s, TsTensor *to, TsTensor *from)
{
  return copy (s, to, from, false);
}

TsTensor *
ts_prim_copy_new (TsScope *s, TsTensor *x, TsDType dtype, const int *order)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDevice *device = x->storage->device;
  if (dtype != x->dtype && !x->is_number)
    device = ts_prim_place (s, dtype, &x, 1);

  TsTensor *out = x ? ts_prim_new (s, device, dtype, ts_tensor_get_shape (x), order) : NULL;
  return copy (s, out, x, true) ? out : NULL;
}
