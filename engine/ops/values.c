/* Between tensors and the nested lists and numbers of a script. */
#include "ops/complex-private.h"

#define FAMILY "Creation"
#define MAX_LIST_ITEMS ((int64_t) 1 << 24)

/* The shape is read off the first item of each list. */
static bool
measure (TsScope *s, const TsValue *data, TsShape *shape)
{
  for (; ts_value_is_sequence (data); data = ts_value_get_item (data, 0)) {
    if (!ts_need_room (s, shape->n + 1))
      return false;
    shape->v[shape->n++] = data->items->len;
    if (data->items->len == 0)
      return true;
  }
  if (data->kind == TS_VALUE_TENSOR && !ts_need_room (s, shape->n + data->tensor->rank))
    return false;
  for (int i = 0; data->kind == TS_VALUE_TENSOR && i < data->tensor->rank; i++)
    shape->v[shape->n++] = data->tensor->shape[i];
  return true;
}

/* Checks the data against the shape. Finds its dtype if `out` is NULL, and else writes it there. */
static bool
walk (TsScope *s, const TsValue *data, TsInts shape, TsDType *dtype, char **out)
{
  TsDType own = data->kind == TS_VALUE_BOOL  ? TS_BOOL
                : data->kind == TS_VALUE_INT ? TS_INT64
                : ts_value_is_complex (data) ? TS_COMPLEX64
                                             : TS_FLOAT32;
  TsInts found = data->kind == TS_VALUE_TENSOR ? TS_SHAPE (data->tensor) : TS_NO_INTS;
  GError *error = NULL;
  int64_t count = 1;

  if (ts_value_is_sequence (data)) {
    if (shape.n == 0 || data->items->len != shape.v[0])
      return ts_fail (s, "the data is ragged: a list of %u stands where the shape %s belongs",
                      data->items->len, ts_show (shape));
    for (guint i = 0; i < data->items->len; i++)
      if (!walk (s, ts_value_get_item (data, i), (TsInts){ shape.v + 1, shape.n - 1 }, dtype, out))
        return false;
    return true;
  }
  if (!ts_value_is_number (data) && own != TS_COMPLEX64 && data->kind != TS_VALUE_TENSOR)
    return ts_fail (s, "the data must be numbers, not %s", ts_value_get_type_name (data));
  if (!ts_ints_equal (found, shape))
    return ts_fail (s, "the data is ragged: the shape %s stands where %s belongs", ts_show (found),
                    ts_show (shape));
  if (!out) {
    own = data->kind == TS_VALUE_TENSOR ? data->tensor->dtype : own;
    *dtype = *dtype == TS_DTYPE_AUTO ? own : ts_dtype_promote (*dtype, own);
    return true;
  }
  if (data->kind == TS_VALUE_TENSOR)
    count = ts_tensor_read_into (data->tensor, *dtype, *out, 0, INT64_MAX, &error);
  else if (own == TS_COMPLEX64 && !ts_dtype_is_complex (*dtype))
    return ts_fail (s, "%s cannot hold a complex number", ts_dtype_get_name (*dtype));
  else if (own == TS_COMPLEX64)
    ts_dtype_convert (*out, *dtype, 1, data->data, TS_COMPLEX128, 1, 1);
  else
    ts_dtype_convert (*out, *dtype, 1, &data->integer, own == TS_FLOAT32 ? TS_FLOAT64 : TS_INT64, 1,
                      1);
  if (error)
    return ts_scope_take_error (s, error);
  *out += count * ts_dtype_get_size (*dtype);
  return true;
}

TsTensor *
ts_tensor_from_value (TsScope *s, const TsValue *data, TsDType dtype)
{
  TS_ENTER_AS (s, "tensor");

  TsShape shape = { 0 };
  double count = 1;

  if (!measure (s, data, &shape))
    return NULL;
  for (int i = 0; i < shape.n && ts_value_is_sequence (data); i++)
    count *= (double) MAX (shape.v[i], 1);
  if (count > 16.0 * MAX_LIST_ITEMS)
    return ts_fail (s, "lists of the shape %s are too large", ts_show (TS_AS_INTS (shape)));
  if (dtype == TS_DTYPE_AUTO && !walk (s, data, TS_AS_INTS (shape), &dtype, NULL))
    return NULL;
  dtype = dtype == TS_DTYPE_AUTO ? TS_FLOAT32 : dtype;

  TsTensor *host = ts_prim_new (s, ts_device_get_cpu (), dtype, TS_AS_INTS (shape), NULL);
  char *out = host ? ts_tensor_get_data (host) : NULL;
  return host && walk (s, data, TS_AS_INTS (shape), &dtype, &out)
             ? ts_prim_move (s, host, s->device)
             : NULL;
}

static TsTensor *
new_tensor (TsScope *s, const TsArg *a)
{
  ts_scope_set_device (s, a[3].given ? a[3].device : a[0].t->storage->device);
  return ts_tensor_from_value (s, a[1].v, a[2].given ? a[2].dtype : a[0].t->dtype);
}

TS_OP (tensor, "data:v" TS_MADE, "A tensor from nested lists of numbers.",
       "tensor([[1.5, 2], [3, 4]])",
       "C init, toTensor; D tensor; E fromarray; N construct1d, construct2d",
       ts_tensor_from_value (s, a[0].v, a[1].dtype));
TS_OP (new_tensor, "input:T, data:v" TS_MADE, "A tensor from nested lists, with another's dtype.",
       "ones(1).new_tensor([7, 8])", "D like", new_tensor (s, a));

#undef FAMILY
#define FAMILY "Inspection"

static TsValue *
list_axis (const TsTensor *host, int axis, int64_t offset)
{
  if (axis == host->rank) {
    const char *element =
        (char *) ts_tensor_get_data (host) + offset * (int64_t) ts_dtype_get_size (host->dtype);
    double _Complex both;

    if (ts_is_complex (host)) {
      ts_dtype_convert (&both, TS_COMPLEX128, 1, element, host->dtype, 1, 1);
      return ts_value_new_complex (both);
    }

    TsValue *number = host->dtype == TS_BOOL    ? ts_value_new_bool (false)
                      : host->dtype <= TS_INT64 ? ts_value_new_int (0)
                                                : ts_value_new_float (0);

    ts_dtype_convert (&number->integer, host->dtype <= TS_INT64 ? TS_INT64 : TS_FLOAT64, 1, element,
                      host->dtype, 1, 1);
    return number;
  }

  TsValue *list = ts_value_new_sequence (TS_VALUE_LIST);
  for (int64_t i = 0; i < host->shape[axis]; i++)
    ts_value_take_item (list, list_axis (host, axis + 1, offset + i * host->strides[axis]));
  return list;
}

TsValue *
ts_tolist (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  int64_t count = 1;
  for (int i = 0; i < x->rank && x->shape[i] > 0; i++)
    count *= x->shape[i];
  if (count > MAX_LIST_ITEMS)
    return ts_fail (s, "a list holds at most %" PRId64 " numbers, but the shape is %s",
                    MAX_LIST_ITEMS, TS_SHOW (x));
  if (x->dtype == TS_UINT64)
    x = ts_to_dtype (s, ts_to_device (s, x, ts_device_get_cpu ()), TS_FLOAT64);
  x = ts_prim_move (s, x, ts_device_get_cpu ());
  return x ? list_axis (x, 0, 0) : NULL;
}

static TsTensor *
as_one_element (TsScope *s, TsTensor *x)
{
  if (ts_tensor_get_numel (x) != 1)
    return ts_fail (s, "only a tensor of one element is a number, but the shape is %s",
                    TS_SHOW (x));
  return ts_prim_reshape (s, x, TS_NO_INTS);
}

double
ts_item (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsTensor *host = ts_prim_move (s, as_one_element (s, x), ts_device_get_cpu ());
  double value = 0;

  if (host)
    ts_dtype_convert (&value, TS_FLOAT64, 1, ts_tensor_get_data (host), host->dtype, 1, 1);
  return value;
}

TS_OP (item, "input:T", "The only element, as a number.", "arange(6)[4].item()",
       "A scalar, apply; N operator()", ts_tolist (s, as_one_element (s, a[0].t)));
TS_OP (tolist, "input:T", "The values as nested lists.", "iota(2, 3).tolist()",
       "A scalars, convertDataToAxes; C toArray, toNDArray; E getdata", ts_tolist (s, a[0].t));
