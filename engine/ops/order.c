/* Operations that depend on the order along one axis: running totals and sorting. */
#include "ops/complex-private.h"

#define FAMILY "Reductions"

static TsTensor *
sum_later (TsScope *s, TsTensor *x, int axis)
{
  return ts_flip (s, ts_cumsum (s, ts_flip (s, x, TS_INTS (axis)), axis), TS_INTS (axis));
}

static TsTensor *
cumsum_gradient (TsScope *s, TsFlow *f)
{
  return sum_later (s, f->g, *(const int *) f->attributes);
}

/* Before the first zero, the slope is the product divided by the element. At that zero it is the
 * product without it, and after it there is none. */
static TsTensor *
cumprod_gradient (TsScope *s, TsFlow *f)
{
  int axis = *(const int *) f->attributes;
  TsTensor *x = ts_flow_input (s, f, 0), *is_zero = ts_logical_not (s, x),
           *zeros = ts_cumsum (s, is_zero, axis);
  TsTensor *first = ts_logical_and (s, is_zero, ts_eq (s, zeros, ts_integer (s, 1)));
  TsTensor *without = ts_cumprod (s, ts_where (s, first, ts_scalar (s, 1), x), axis);

  return TS_COMPUTE (s,
                     "x, first, whole, rest -> select(first, rest, whole / select(x == 0, 1, x))",
                     x, first, sum_later (s, ts_mul (s, f->g, ts_flow_output (s, f)), axis),
                     sum_later (s, ts_mul (s, f->g, without), axis));
}

static TsTensor *
scan (TsScope *s, TsReduction reduction, TsTensor *x, int64_t dim, TsGradient gradient)
{
  int axis = ts_need_real (s, x) ? ts_resolve_axis (s, dim, x->rank) : -1;
  TsTensor *out =
      x->rank ? ts_prim_scan (s, reduction, x, axis) : ts_prim_copy_new (s, x, x->dtype, NULL);

  return TS_RECORD (s, ts_prim_cast (s, out, MAX (x->dtype, TS_INT64)),
                    reduction == TS_REDUCE_SUM ? "cumsum" : "cumprod", gradient, TS_INPUTS (x),
                    TS_ATTRIBUTES (axis));
}

TsTensor *
ts_cumsum (TsScope *s, TsTensor *x, int64_t dim)
{
  TS_ENTER (s);
  if (ts_is_complex (x))
    return TS_BY_PARTS (s, x, ts_cumsum (s, part, dim));
  return scan (s, TS_REDUCE_SUM, x, dim, cumsum_gradient);
}

/* Each round doubles how many elements a product covers. */
static TsTensor *
multiply_by_doubling (TsScope *s, TsTensor *x, int axis)
{
  int64_t n = axis >= 0 && x->rank > 0 ? x->shape[axis] : 0;

  x = ts_clone (s, x);
  for (int64_t reach = 1; reach < n; reach *= 2) {
    TsTensor *later =
        ts_mul (s, ts_narrow (s, x, axis, reach, n - reach), ts_narrow (s, x, axis, 0, n - reach));

    x = ts_cat (s, TS_LIST (ts_narrow (s, x, axis, 0, reach), later), axis);
  }
  return x;
}

TsTensor *
ts_cumprod (TsScope *s, TsTensor *x, int64_t dim)
{
  TS_ENTER (s);
  if (ts_is_complex (x))
    return multiply_by_doubling (s, x, ts_resolve_axis (s, dim, x->rank));
  return scan (s, TS_REDUCE_PROD, x, dim, cumprod_gradient);
}

TsTensor *
ts_argsort (TsScope *s, TsTensor *x, int64_t dim, bool descending)
{
  TS_ENTER (s);
  if (!ts_need_real (s, x) || ts_resolve_axis (s, dim, x->rank) < 0)
    return NULL;
  if (x->rank == 0)
    return ts_argmax (s, x, TS_NO_INTS, false);

  TsTensor *rows = ts_transpose (s, x, dim, -1);
  return ts_transpose (
      s, TS_RECORD (s, ts_prim_argsort (s, rows, descending), "argsort", NULL, TS_INPUTS (rows)),
      dim, -1);
}

static TsTensor *
take_sorted (TsScope *s, TsTensor *x, int64_t dim, TsTensor *positions, TsTensor **indices)
{
  if (indices)
    *indices = positions;
  return ts_gather (s, x, dim, positions);
}

TsTensor *
ts_sort (TsScope *s, TsTensor *x, int64_t dim, bool descending, TsTensor **indices)
{
  TS_ENTER (s);
  return take_sorted (s, x, dim, ts_argsort (s, x, dim, descending), indices);
}

TsTensor *
ts_topk (TsScope *s, TsTensor *x, int64_t k, int64_t dim, bool largest, TsTensor **indices)
{
  TS_ENTER (s);

  TsTensor *positions = ts_argsort (s, x, dim, largest);
  return take_sorted (
      s, x, dim, x->rank == 0 && k == 1 ? positions : ts_narrow (s, positions, dim, 0, k), indices);
}

TsTensor *
ts_median (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, TsTensor **indices)
{
  TS_ENTER (s);
  if (x->rank == 0)
    return ts_sort (s, x, dim, false, indices);

  TsTensor *positions = ts_argsort (s, x, dim, false),
           *has_nan = ts_any (s, ts_isnan (s, x), TS_INTS (dim), true);
  TsTensor *first_nan = ts_argmax (s, x, TS_INTS (dim), true);
  if (!first_nan)
    return NULL;

  int64_t middle = (x->shape[ts_resolve_axis (s, dim, x->rank)] - 1) / 2;
  TsTensor *values = take_sorted (
      s, x, dim, ts_where (s, has_nan, first_nan, ts_narrow (s, positions, dim, middle, 1)),
      indices);
  if (indices && !keepdim)
    *indices = ts_squeeze (s, *indices, TS_INTS (dim));
  return keepdim ? values : ts_squeeze (s, values, TS_INTS (dim));
}

static TsValue *
pair_up (TsTensor *values, TsTensor *const *indices)
{
  return ts_value_new_pair (values, *indices);
}

#define WITH_INDICES(function, ...)                                                                \
  ({                                                                                               \
    TsTensor *indices = NULL;                                                                      \
    pair_up (function (s, a[0].t, __VA_ARGS__, &indices), &indices);                               \
  })

TS_OP (cumsum, "input:T, dim:i, dtype:d=None", "The running sum along an axis.",
       "cumsum(arange(5), 0)", "",
       ts_to_dtype (s, ts_cumsum (s, ts_to_dtype (s, a[0].t, a[2].dtype), a[1].i), a[2].dtype));
TS_OP (cumprod, "input:T, dim:i", "The running product along an axis.", "cumprod(arange(1, 6), 0)",
       "", ts_cumprod (s, a[0].t, a[1].i));
TS_OP (argsort, "input:T, dim:i=-1, descending:b=False, stable:b=True",
       "The positions that would sort an axis.", "argsort(tensor([3, 1, 2]))", "",
       ts_argsort (s, a[0].t, a[1].i, a[2].b));
TS_OP (sort, "input:T, dim:i=-1, descending:b=False, stable:b=True",
       "(values, indices), sorted along an axis; always stable.", "sort(tensor([3, 1, 2]))", "",
       WITH_INDICES (ts_sort, a[1].i, a[2].b));
TS_OP (topk, "input:T, k:i, dim:i=-1, largest:b=True, sorted:b=True",
       "(values, indices) of the k largest along an axis.", "topk(tensor([3, 1, 4, 2]), 2)", "",
       WITH_INDICES (ts_topk, a[1].i, a[2].i, a[3].b));
TS_OP (median, "input:T, dim:i=None, keepdim:b=False",
       "The middle value, or (values, indices) along dim.", "median(tensor([3, 1, 4, 2]))", "",
       a[1].given
           ? WITH_INDICES (ts_median, a[1].i, a[2].b)
           : ts_value_new_tensor (ts_median (s, ts_flatten (s, a[0].t, 0, -1), 0, false, NULL)));
