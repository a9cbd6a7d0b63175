/* New tensors and views that the scope owns. */
#include "core/history.h"
#include "primitives/primitives.h"

#include <string.h>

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

TsTensor *
ts_prim_view_part (TsScope *s, TsTensor *x, int part)
{
  TsTensor *view = ts_prim_alias (s, x);

  if (!view)
    return NULL;
  view->is_number = false;
  view->dtype = x->dtype == TS_COMPLEX64 ? TS_FLOAT32 : TS_FLOAT64;
  view->offset = 2 * x->offset + part;
  for (int i = 0; i < x->rank; i++)
    view->strides[i] *= 2;
  return view;
}

TsTensor *
ts_prim_view_as_pairs (TsScope *s, TsTensor *x)
{
  TsTensor *view = ts_prim_view_part (s, x, 0);

  if (view && view->rank == TS_MAX_RANK)
    return ts_fail (s, "a complex tensor has at most %d axes here", TS_MAX_RANK - 1);
  if (view) {
    view->shape[view->rank] = 2;
    view->strides[view->rank++] = 1;
  }
  return view;
}
