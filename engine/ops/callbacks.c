/* Operations that take the caller's own function: of numbers in C, and of tensors in a script. */
#include "ops/define.h"

#define FAMILY "Element-wise"

static TsTensor *
map_on_host (TsScope *s, TsTensor *x, TsMapFunc function, gpointer data)
{
  TsTensor *values =
      ts_need_real (s, x)
          ? ts_prim_copy_new (s, ts_prim_move (s, x, ts_device_get_cpu ()), TS_FLOAT64, NULL)
          : NULL;
  double *numbers = values ? ts_tensor_get_data (values) : NULL;

  for (int64_t i = 0, n = values ? ts_tensor_get_numel (values) : 0; i < n; i++)
    numbers[i] = function (numbers[i], data);
  return values;
}

static TsTensor *
send_back (TsScope *s, TsTensor *values, TsDType dtype, TsTensor *x)
{
  return ts_prim_move (s, ts_prim_cast (s, values, dtype == TS_DTYPE_AUTO ? x->dtype : dtype),
                       x->storage->device);
}

TsTensor *
ts_map (TsScope *s, TsTensor *x, TsMapFunc function, gpointer data, TsDType dtype)
{
  TS_ENTER (s);
  return send_back (s, map_on_host (s, x, function, data), dtype, x);
}

static TsTensor *
gather_axes (TsScope *s, TsTensor *x, TsInts dims, uint64_t *axes)
{
  if (ts_scope_failed (s))
    return NULL;
  *axes = ts_resolve_axes (s, dims, x->rank);
  if (ts_count_over (x, *axes) == 0)
    return ts_fail (s, "there is nothing to combine; the shape is %s", TS_SHOW (x));
  return ts_merge_last (s, x, *axes);
}

TsTensor *
ts_map_reduce (TsScope *s, TsTensor *x, TsMapFunc function, TsCombineFunc combine, gpointer data,
               TsInts dims, bool keepdim, TsDType dtype)
{
  TS_ENTER (s);

  uint64_t axes = 0;
  TsTensor *rows = map_on_host (s, gather_axes (s, ts_detach (s, x), dims, &axes), function, data);
  double *numbers = rows ? ts_tensor_get_data (rows) : NULL;

  for (int64_t i = 0, n = rows ? ts_tensor_get_numel (rows) : 0; i < n; i++) {
    int64_t first = i - i % rows->shape[rows->rank - 1];

    if (i > first)
      numbers[first] = combine (numbers[first], numbers[i], data);
  }
  return send_back (
      s, ts_reshape_reduced (s, ts_clone (s, ts_select (s, rows, -1, 0)), x, axes, keepdim), dtype,
      x);
}

/* The function is associative and commutative, so halves can be combined at once. */
static TsTensor *
fold_halves (TsScope *s, const TsArg *a)
{
  uint64_t axes = 0;
  TsTensor *mapped = ts_call_function (s, &a[0].t, 1, a[1].v),
           *rows = gather_axes (s, mapped, a[3].ints, &axes);

  while (rows && rows->shape[rows->rank - 1] > 1) {
    int64_t length = rows->shape[rows->rank - 1], half = length / 2;
    TsTensor *front = ts_narrow (s, rows, -1, 0, half);
    TsTensor *both =
        ts_call_function (s, TS_LIST (front, ts_narrow (s, rows, -1, half, half)), a[2].v);

    if (both && !ts_ints_equal (TS_SHAPE (both), TS_SHAPE (front)))
      return ts_fail (s, "combine must work element by element, but it made %s of %s",
                      TS_SHOW (both), TS_SHOW (front));
    rows = length % 2 ? ts_cat (s, TS_LIST (both, ts_narrow (s, rows, -1, -1, 1)), -1) : both;
  }
  return ts_reshape_reduced (s, rows, mapped, axes, a[4].b);
}

TS_OP (map, "input:T, function:v, dtype:d=None", "Applies an element-wise function, given by name.",
       "map(arange(3.0), exp)", "A map",
       ts_to_dtype (s, ts_call_function (s, &a[0].t, 1, a[1].v), a[2].dtype));

#undef FAMILY
#define FAMILY "Reductions"

TS_OP (map_reduce, "input:T, function:v, combine:v, dim:I=None, keepdim:b=False",
       "Maps each element, then combines over axes with an associative, commutative function.",
       "map_reduce(arange(4), square, add)", "A foldMap", fold_halves (s, a));
