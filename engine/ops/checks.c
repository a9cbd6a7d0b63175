/* The checks and small conversions that operations share. */
#include "ops/define.h"

int
ts_resolve_axis (TsScope *s, int64_t dim, int rank)
{
  int64_t n = MAX (rank, 1);

  if (ts_scope_failed (s))
    return -1;
  if (dim < -n || dim >= n) {
    ts_fail (s, "axis %" PRId64 " is out of range; it must be from %" PRId64 " to %" PRId64, dim,
             -n, n - 1);
    return -1;
  }
  return (int) (dim < 0 ? dim + n : dim);
}

uint64_t
ts_resolve_axes (TsScope *s, TsInts dims, int rank)
{
  uint64_t all = ((uint64_t) 1 << rank) - 1, axes = 0;

  for (int i = 0; i < dims.n; i++) {
    int axis = ts_resolve_axis (s, dims.v[i], rank);

    if (axis < 0)
      return 0;
    if (axes >> axis & 1)
      ts_fail (s, "axis %d is named twice in %s", axis, ts_show (dims));
    axes |= (uint64_t) 1 << axis;
  }
  return dims.n == 0 ? all : axes & all;
}

static int
get_category (TsDType dtype)
{
  return (dtype >= TS_BOOL) + (dtype > TS_BOOL) + (dtype > TS_INT64) + (dtype > TS_FLOAT64);
}

/* Tensors with axes outrank those without, which outrank numbers. The lesser ones count only if
 * they are of a higher category. */
TsDType
ts_result_type (TsTensor *const *tensors, int n)
{
  TsDType by_standing[3] = { TS_DTYPE_AUTO, TS_DTYPE_AUTO, TS_DTYPE_AUTO }, result = TS_DTYPE_AUTO;

  for (int i = 0; i < n; i++) {
    const TsTensor *x = tensors[i];

    if (!x)
      continue;

    TsDType dtype = x->is_number && x->dtype == TS_FLOAT64      ? TS_FLOAT32
                    : x->is_number && x->dtype == TS_COMPLEX128 ? TS_COMPLEX64
                                                                : x->dtype;
    TsDType *so_far = &by_standing[x->is_number ? 2 : x->rank == 0];
    *so_far = *so_far == TS_DTYPE_AUTO ? dtype : ts_dtype_promote (*so_far, dtype);
  }
  for (int i = 0; i < 3; i++)
    if (get_category (by_standing[i]) > get_category (result))
      result =
          ts_dtype_is_float (result) ? ts_dtype_promote (result, TS_COMPLEX64) : by_standing[i];
  return result;
}

bool
ts_need_real (TsScope *s, TsTensor *x)
{
  if (ts_scope_failed (s))
    return false;
  if (ts_dtype_is_complex (x->dtype))
    return ts_fail (s, TS_NOT_FOR_COMPLEX);
  if (x->dtype == TS_UINT64)
    return ts_fail (s, "uint64 is not computed on; convert it with long() or double() first");
  return true;
}

bool
ts_need_float (TsScope *s, TsTensor *x, const char *what)
{
  if (ts_scope_failed (s))
    return false;
  return ts_dtype_is_float (x->dtype)
         || ts_fail (s, "%s must be floating-point, not %s", what, ts_dtype_get_name (x->dtype));
}

bool
ts_need_index (TsScope *s, TsTensor *x, const char *what)
{
  if (ts_scope_failed (s))
    return false;
  return ts_dtype_is_integer (x->dtype)
         || ts_fail (s, "%s must hold integers, not %s", what, ts_dtype_get_name (x->dtype));
}

bool
ts_need_rank (TsScope *s, TsTensor *x, const char *what, int low, int high)
{
  if (ts_scope_failed (s))
    return false;
  if (x->rank >= low && x->rank <= high)
    return true;

  int bound = x->rank < low ? low : high;
  const char *side = low == high ? "" : x->rank < low ? "at least " : "at most ";
  return ts_fail (s, "%s must have %s%d %s, but its shape is %s", what, side, bound,
                  bound == 1 ? "axis" : "axes", TS_SHOW (x));
}

bool
ts_need_same_dtype (TsScope *s, TsTensor *a, TsTensor *b)
{
  if (ts_scope_failed (s) || (!ts_dtype_is_complex (a->dtype) && !ts_need_real (s, a)))
    return false;
  return !b || a->dtype == b->dtype
         || ts_fail (s, "the operands must have one dtype, but they are %s and %s",
                     ts_dtype_get_name (a->dtype), ts_dtype_get_name (b->dtype));
}

bool
ts_need_room (TsScope *s, int rank)
{
  if (ts_scope_failed (s))
    return false;
  return rank <= TS_MAX_RANK
         || ts_fail (s, "a tensor has at most %d axes, not %d", TS_MAX_RANK, rank);
}

int
ts_choose (TsScope *s, const char *what, const char *text, const char *const *choices)
{
  for (int i = 0; choices[i]; i++)
    if (g_strcmp0 (text, choices[i]) == 0)
      return i;

  g_autofree char *all = g_strjoinv ("', '", (char **) choices);
  ts_fail (s, "%s must be one of '%s', not '%s'", what, all, text ? text : "None");
  return -1;
}

TsTensor *
ts_upload_ints (TsScope *s, TsInts ints, TsTensor *neighbour)
{
  TsTensor *host = ts_prim_new (s, ts_device_get_cpu (), TS_INT64, TS_INTS (ints.n), NULL);

  if (!host)
    return NULL;
  ts_dtype_convert (ts_tensor_get_data (host), TS_INT64, 1, ints.v, TS_INT64, 1, ints.n);
  return ts_prim_move (s, host, neighbour->storage->device);
}

TsTensor *
ts_count_to (TsScope *s, int64_t n, TsTensor *neighbour)
{
  if (ts_scope_failed (s))
    return NULL;

  TsTensor *out = ts_prim_new (s, neighbour->storage->device, TS_INT64, TS_INTS (n), NULL);
  return ts_formula_run (s, ts_formula_get ("-> index()"), TS_INT64, NULL, &out, NULL) ? out : NULL;
}
