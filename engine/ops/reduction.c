/* Sums, products and extremes over axes. An empty list of axes means all of them. */
#include "ops/complex-private.h"

#define FAMILY "Reductions"
#define OVER "input:T, dim:I=None, keepdim:b=False"

static TsShape
reduce_shape (const TsTensor *x, uint64_t axes, bool keepdim)
{
  TsShape shape = { 0 };

  for (int i = 0; i < x->rank; i++)
    if (keepdim || !(axes >> i & 1))
      shape.v[shape.n++] = axes >> i & 1 ? 1 : x->shape[i];
  return shape;
}

static TsShape
list_axes (uint64_t axes)
{
  TsShape list = { 0 };

  for (int i = 0; axes >> i; i++)
    if (axes >> i & 1)
      list.v[list.n++] = i;
  return list;
}

int64_t
ts_count_over (const TsTensor *x, uint64_t axes)
{
  int64_t count = 1;

  for (int i = 0; i < x->rank; i++)
    count *= axes >> i & 1 ? x->shape[i] : 1;
  return count;
}

TsTensor *
ts_merge_last (TsScope *s, TsTensor *x, uint64_t axes)
{
  if (ts_scope_failed (s))
    return NULL;

  TsShape order = list_axes (~axes & (((uint64_t) 1 << x->rank) - 1)), moved = list_axes (axes);
  for (int i = 0; i < moved.n; i++)
    order.v[order.n++] = moved.v[i];
  x = ts_permute (s, x, TS_AS_INTS (order));
  return moved.n ? ts_flatten (s, x, -moved.n, -1) : ts_unsqueeze (s, x, -1);
}

TsTensor *
ts_reshape_reduced (TsScope *s, TsTensor *result, TsTensor *x, uint64_t axes, bool keepdim)
{
  if (ts_scope_failed (s))
    return NULL;

  TsShape shape = reduce_shape (x, axes, keepdim);
  return ts_reshape (s, result, TS_AS_INTS (shape));
}

static TsTensor *
reduce (TsScope *s, TsReduction reduction, TsTensor *x, TsInts dims, bool keepdim, TsDType dtype,
        TsGradient gradient)
{
  static const char *const names[] = { "sum", "prod", "amax", "amin", "argmax", "argmin" };

  if (!ts_need_real (s, x))
    return NULL;

  uint64_t axes = ts_resolve_axes (s, dims, x->rank);
  TsShape shape = reduce_shape (x, axes, keepdim);

  if (reduction >= TS_REDUCE_MAX && ts_count_over (x, axes) == 0)
    return ts_fail (s, "there is no extreme of no elements; the shape is %s", TS_SHOW (x));

  TsTensor *out = ts_prim_reshape (
      s, ts_prim_cast (s, ts_prim_reduce (s, reduction, x, axes), dtype), TS_AS_INTS (shape));
  return TS_RECORD (s, out, names[reduction], gradient, TS_INPUTS (x), TS_ATTRIBUTES (axes));
}

/* A result, or its gradient, with the reduced axes back in their places. */
static TsTensor *
line_up (TsScope *s, TsFlow *f, TsTensor *reduced)
{
  return ts_reshape_reduced (s, reduced, ts_flow_like (f, 0), *(const uint64_t *) f->attributes,
                             true);
}

static TsTensor *
sum_gradient (TsScope *s, TsFlow *f)
{
  return ts_expand (s, line_up (s, f, f->g), TS_SHAPE (ts_flow_like (f, 0)));
}

TsTensor *
ts_sum (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  TS_ENTER (s);
  if (ts_is_complex (x))
    return TS_BY_PARTS (s, x, ts_sum (s, part, dims, keepdim));
  return reduce (s, TS_REDUCE_SUM, x, dims, keepdim, MAX (x->dtype, TS_INT64), sum_gradient);
}

TsTensor *
ts_mean (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  TS_ENTER (s);
  if (ts_is_complex (x))
    return TS_BY_PARTS (s, x, ts_mean (s, part, dims, keepdim));
  if (!ts_need_float (s, x, "the input"))
    return NULL;

  TsTensor *total = ts_sum (s, ts_to_dtype (s, x, ts_compute_type (x->dtype)), dims, keepdim);
  return ts_to_dtype (
      s, ts_div (s, total, ts_integer (s, ts_count_over (x, ts_resolve_axes (s, dims, x->rank)))),
      x->dtype);
}

/* Along the last axis, the product of all that comes before each element. */
static TsTensor *
multiply_earlier (TsScope *s, TsTensor *x)
{
  return ts_cumprod (s, ts_pad (s, x, TS_INTS (1, -1), "constant", 1), -1);
}

/* The product of the others, found without dividing, since an element may be 0. */
static TsTensor *
last_prod_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *x = ts_flow_input (s, f, 0);

  if (!x || ts_tensor_get_numel (x) == 0)
    return x;
  return TS_COMPUTE (s, "g, a, b -> g * a * b", line_up (s, f, f->g), multiply_earlier (s, x),
                     ts_flip (s, multiply_earlier (s, ts_flip (s, x, TS_INTS (-1))), TS_INTS (-1)));
}

TsTensor *
ts_prod (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  TS_ENTER (s);

  uint64_t axes = ts_resolve_axes (s, dims, x->rank);
  TsTensor *rows = ts_merge_last (s, x, axes);
  TsTensor *out =
      ts_is_complex (x) ? ts_select (
          s, ts_cumprod (s, ts_pad (s, rows, TS_INTS (1, 0), "constant", 1), -1), -1, -1)
                        : reduce (s, TS_REDUCE_PROD, rows, TS_INTS (-1), false,
                                  MAX (x->dtype, TS_INT64), last_prod_gradient);
  return ts_reshape_reduced (s, out, x, axes, keepdim);
}

/* Ties share the gradient evenly. */
static TsTensor *
extreme_gradient (TsScope *s, TsFlow *f)
{
  TsShape axes = list_axes (*(const uint64_t *) f->attributes);
  TsTensor *hits =
      TS_COMPUTE (s, "x, y -> (x == y) + (x != x)", ts_detach (s, ts_flow_input (s, f, 0)),
                  ts_detach (s, line_up (s, f, ts_flow_output (s, f))));

  return TS_COMPUTE (s, "hit, g, count -> select(hit, g / count, 0)", hits, line_up (s, f, f->g),
                     ts_sum (s, hits, TS_AS_INTS (axes), true));
}

#define REDUCTION(name, reduction, input, dtype, gradient, help, origins)                          \
  TsTensor *ts_##name (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)                         \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return reduce (s, TS_REDUCE_##reduction, input, dims, keepdim, dtype, gradient);               \
  }                                                                                                \
  TS_OP (name, OVER, help, #name "(tensor([[0, 5, 2], [7, 1, 3]]), 1)", origins,                   \
         ts_##name (s, a[0].t, a[1].ints, a[2].b))

REDUCTION (amax, MAX, x, x->dtype, extreme_gradient, "The largest value over axes; NaN wins.",
           "A maxAxes");
REDUCTION (amin, MIN, x, x->dtype, extreme_gradient, "The smallest value over axes; NaN wins.", "");
REDUCTION (argmax, ARGMAX, x, TS_INT64, NULL, "The position of the first largest value.",
           "C argmax");
REDUCTION (argmin, ARGMIN, x, TS_INT64, NULL, "The position of the first smallest value.", "");
REDUCTION (any, SUM, ts_to_dtype (s, x, TS_BOOL), TS_BOOL, NULL, "Whether any element is not 0.",
           "");
REDUCTION (all, PROD, ts_to_dtype (s, x, TS_BOOL), TS_BOOL, NULL, "Whether no element is 0.", "");
REDUCTION (count_nonzero, SUM, ts_to_dtype (s, x, TS_BOOL), TS_INT64, NULL,
           "How many elements are not 0.", "");

TS_OP (sum, OVER ", dtype:d=None", "The sum over axes; integers add up in int64.",
       "iota(2, 3).sum(1)", "A sum, sumAxes; C sum; D sum",
       ts_to_dtype (s, ts_sum (s, ts_to_dtype (s, a[0].t, a[3].dtype), a[1].ints, a[2].b),
                    a[3].dtype));
TS_OP (mean, OVER ", dtype:d=None", "The mean over axes.", "rand(2, 3).mean(1)", "D mean",
       ts_mean (s, ts_to_dtype (s, a[0].t, a[3].dtype), a[1].ints, a[2].b));
TS_OP (prod, OVER, "The product over axes.", "prod(arange(1, 6))", "",
       ts_prod (s, a[0].t, a[1].ints, a[2].b));

static TsTensor *
find_extreme (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, bool largest, TsTensor **indices)
{
  TsTensor *at = (largest ? ts_argmax : ts_argmin) (s, x, TS_INTS (dim), true);
  TsTensor *values = ts_gather (s, x, dim, at);

  if (indices)
    *indices = keepdim ? at : ts_squeeze (s, at, TS_INTS (dim));
  return keepdim ? values : ts_squeeze (s, values, TS_INTS (dim));
}

TsTensor *
ts_max (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, TsTensor **indices)
{
  TS_ENTER (s);
  return find_extreme (s, x, dim, keepdim, true, indices);
}

TsTensor *
ts_min (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, TsTensor **indices)
{
  TS_ENTER (s);
  return find_extreme (s, x, dim, keepdim, false, indices);
}

static TsValue *
choose_extreme (TsScope *s, const TsArg *a, bool largest)
{
  TsTensor *indices = NULL;
  int64_t dim;

  if (!a[1].given)
    return ts_value_new_tensor ((largest ? ts_amax : ts_amin) (s, a[0].t, TS_NO_INTS, a[2].b));
  if (a[1].v->kind == TS_VALUE_TENSOR)
    return ts_value_new_tensor ((largest ? ts_maximum : ts_minimum) (s, a[0].t, a[1].v->tensor));
  if (!ts_value_to_int (s, a[1].v, "dim", &dim))
    return NULL;

  TsTensor *values = find_extreme (s, a[0].t, dim, a[2].b, largest, &indices);
  return ts_value_new_pair (values, indices);
}

TS_OP (max, "input:T, dim:v=None, keepdim:b=False",
       "The largest value; (values, indices) along dim; or, of two tensors, maximum.",
       "max(tensor([[0, 5, 2], [7, 1, 3]]), 1)", "A max; C max; E max",
       choose_extreme (s, a, true));
TS_OP (min, "input:T, dim:v=None, keepdim:b=False",
       "The smallest value; (values, indices) along dim; or, of two tensors, minimum.",
       "min(tensor([[0, 5, 2], [7, 1, 3]]), 1)", "E min", choose_extreme (s, a, false));

bool
ts_is_any (TsScope *s, TsTensor *mask)
{
  return ts_item (s, ts_any (s, mask, TS_NO_INTS, false)) != 0;
}

TsTensor *
ts_sum_to (TsScope *s, TsTensor *x, TsInts shape)
{
  TsShape axes = { 0 };

  if (ts_scope_failed (s))
    return NULL;
  if (ts_ints_equal (ts_tensor_get_shape (x), shape))
    return x;
  for (int i = 0, own = shape.n - x->rank; i < x->rank; i++, own++)
    if (own < 0 || shape.v[own] != x->shape[i])
      axes.v[axes.n++] = i;
  return ts_reshape (s, ts_sum (s, x, TS_AS_INTS (axes), true), shape);
}
