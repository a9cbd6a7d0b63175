/* Spread, norms and whole-tensor comparisons. */
#include "ops/complex-private.h"

#include <math.h>

#define FAMILY "Statistics"
#define OVER "input:T, dim:v=None, unbiased:b=None, keepdim:b=False, correction:f=None"

static TsTensor *
widen (TsScope *s, TsTensor *x)
{
  return ts_need_float (s, x, "the input") ? ts_to_dtype (s, x, ts_compute_type (x->dtype)) : NULL;
}

/* A root whose slope at 0 is 0, as PyTorch has it for deviations and norms. */
static TsTensor *
take_root (TsScope *s, TsTensor *x)
{
  return TS_COMPUTE (s, "x -> select(x == 0, 0, sqrt(select(x == 0, 1, x)))", x);
}

TsTensor *
ts_var (TsScope *s, TsTensor *x, TsInts dims, double correction, bool keepdim)
{
  TS_ENTER (s);
  if (ts_is_complex (x)) {
    TsTensor *real = ts_var (s, ts_real (s, x), dims, correction, keepdim);

    return ts_add (s, real, ts_var (s, ts_imag (s, x), dims, correction, keepdim));
  }

  TsTensor *wide = widen (s, x);
  TsTensor *squares =
      TS_COMPUTE (s, "x, mean -> d = x - mean; d * d", wide, ts_mean (s, wide, dims, true));
  double count = (double) ts_count_over (x, ts_resolve_axes (s, dims, x->rank));

  return ts_to_dtype (
      s, ts_div (s, ts_sum (s, squares, dims, keepdim), ts_scalar (s, MAX (count - correction, 0))),
      x->dtype);
}

TsTensor *
ts_std (TsScope *s, TsTensor *x, TsInts dims, double correction, bool keepdim)
{
  TS_ENTER (s);
  if (ts_is_complex (x))
    return take_root (s, ts_var (s, x, dims, correction, keepdim));
  return ts_to_dtype (s, take_root (s, ts_var (s, widen (s, x), dims, correction, keepdim)),
                      x->dtype);
}

/* As in PyTorch, a bool in the place of dim is `unbiased`. */
static TsTensor *
spread (TsScope *s, const TsArg *a,
        TsTensor *(*function) (TsScope *, TsTensor *, TsInts, double, bool) )
{
  const TsValue *dim = a[1].v;
  double correction = a[4].given                   ? a[4].f
                      : a[2].given                 ? a[2].b
                      : dim->kind == TS_VALUE_BOOL ? (double) dim->integer
                                                   : 1;
  bool several = ts_value_is_sequence (dim);
  TsShape dims = { several ? (int) dim->items->len : a[1].given && dim->kind != TS_VALUE_BOOL };

  for (int i = 0; i < dims.n && ts_need_room (s, dims.n); i++)
    ts_value_to_int (s, several ? ts_value_get_item (dim, i) : dim, "dim", &dims.v[i]);
  return function (s, a[0].t, TS_AS_INTS (dims), correction, a[3].b);
}

static TsTensor *
take_mean (TsScope *s, TsTensor *x, TsInts dims, double correction, bool keepdim)
{
  return ts_mean (s, x, dims, keepdim);
}

static TsValue *
with_mean (TsScope *s, const TsArg *a, TsTensor *first)
{
  TsTensor *mean = spread (s, a, take_mean);

  return mean ? ts_value_new_tensors (TS_LIST (first, mean)) : NULL;
}

TS_OP (var_mean, OVER, "var and mean, as a pair.", "var_mean(tensor([1.0, 2, 4]))", "",
       with_mean (s, a, spread (s, a, ts_var)));
TS_OP (std_mean, OVER, "std and mean, as a pair.", "std_mean(tensor([1.0, 2, 4]))", "",
       with_mean (s, a, spread (s, a, ts_std)));
TS_OP (var, OVER, "The variance over axes, divided by n - 1 unless correction says otherwise.",
       "var(tensor([1.0, 2, 4]))", "D var", spread (s, a, ts_var));
TS_OP (std, OVER, "The standard deviation: the root of var.", "std(tensor([1.0, 2, 4]))", "D std",
       spread (s, a, ts_std));

TsTensor *
ts_norm (TsScope *s, TsTensor *x, double p, TsInts dims, bool keepdim)
{
  TS_ENTER (s);
  if (ts_is_complex (x))
    return ts_norm (s, ts_abs (s, x), p, dims, keepdim);

  TsTensor *wide = widen (s, x), *out;
  if (isinf (p))
    out = (p > 0 ? ts_amax : ts_amin) (s, ts_abs (s, wide), dims, keepdim);
  else if (p == 0)
    out = ts_count_nonzero (s, wide, dims, keepdim);
  else if (p == 1)
    out = ts_sum (s, ts_abs (s, wide), dims, keepdim);
  else if (p == 2)
    out = take_root (s, ts_sum (s, ts_square (s, wide), dims, keepdim));
  else
    out = ts_pow (s, ts_sum (s, ts_pow (s, ts_abs (s, wide), ts_scalar (s, p)), dims, keepdim),
                  ts_scalar (s, 1 / p));
  return ts_to_dtype (s, out, x->dtype);
}

TsTensor *
ts_dist (TsScope *s, TsTensor *x, TsTensor *other, double p)
{
  TS_ENTER (s);
  return ts_norm (s, ts_sub (s, x, other), p, TS_NO_INTS, false);
}

TsTensor *
ts_normalize (TsScope *s, TsTensor *x, double p, TsInts dims, double eps)
{
  TS_ENTER (s);
  return ts_div (s, x, ts_clamp_min (s, ts_norm (s, x, p, dims, true), ts_scalar (s, eps)));
}

TS_OP (dist, "input:T, other:T, p:f=2", "The p-norm of the difference.",
       "dist(ones(3), zeros(3), 1)", "A l1NormTo", ts_dist (s, a[0].t, a[1].t, a[2].f));
TS_OP (normalize, "input:T, p:f=2, dim:I=1, eps:f=1e-12", "Divides by the p-norm along an axis.",
       "normalize(tensor([[3.0, 4]]))", "", ts_normalize (s, a[0].t, a[1].f, a[2].ints, a[3].f));

static TsTensor *
take_weights (TsScope *s, TsTensor *weights, const char *what, TsTensor *x)
{
  if (!weights || !ts_need_rank (s, weights, what, 1, 1))
    return ts_new_full (s, x, TS_INTS (x->shape[1]), ts_integer (s, 1));
  if (weights->shape[0] != x->shape[1])
    return ts_fail (s, "there are %" PRId64 " %s for %" PRId64 " observations", weights->shape[0],
                    what, x->shape[1]);
  if (ts_is_any (s, ts_lt (s, weights, ts_integer (s, 0))))
    return ts_fail (s, "%s cannot be negative", what);
  return ts_to_dtype (s, weights, x->dtype);
}

TsTensor *
ts_cov (TsScope *s, TsTensor *x, double correction, TsTensor *fweights, TsTensor *aweights)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 0, 2)
      || (fweights && !ts_need_index (s, fweights, "fweights"))
      || (aweights && !ts_need_float (s, aweights, "aweights")))
    return NULL;
  x = ts_to_dtype (s, x->rank == 2 ? x : ts_reshape (s, x, TS_INTS (1, -1)),
                   x->dtype <= TS_INT64 ? TS_FLOAT32 : x->dtype);
  if (!x)
    return NULL;

  TsTensor *reliability = take_weights (s, aweights, "aweights", x);
  TsTensor *w = ts_mul (s, take_weights (s, fweights, "fweights", x), reliability);
  TsTensor *total = ts_sum (s, w, TS_NO_INTS, false);
  TsTensor *centred =
      ts_sub (s, x, ts_div (s, ts_sum (s, ts_mul (s, x, w), TS_INTS (1), true), total));
  TsTensor *divisor = TS_COMPUTE (s, "total, k, product -> max(total - k * product / total, 0)",
                                  total, ts_scalar (s, correction),
                                  ts_sum (s, ts_mul (s, w, reliability), TS_NO_INTS, false));

  return ts_squeeze (
      s, ts_div (s, ts_matmul (s, ts_mul (s, centred, w), ts_conj (s, ts_T (s, centred))), divisor),
      TS_NO_INTS);
}

TsTensor *
ts_corrcoef (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsTensor *c = ts_cov (s, x, 1, NULL, NULL);
  if (!c || c->rank == 0)
    return ts_div (s, c, c);

  TsTensor *deviations = ts_sqrt (s, ts_diagonal (s, c, 0, 0, 1));
  return ts_clamp (s, ts_div (s, ts_div (s, c, ts_unsqueeze (s, deviations, 1)), deviations),
                   ts_scalar (s, -1), ts_scalar (s, 1));
}

TS_OP (cov, "input:T, correction:f=1, fweights:T=None, aweights:T=None",
       "The covariance of the rows, with optional counts and weights for the columns.",
       "cov(randn(2, 50))", "D cov", ts_cov (s, a[0].t, a[1].f, a[2].t, a[3].t));
TS_OP (corrcoef, "input:T", "The correlation of the rows.", "corrcoef(randn(2, 50))", "D corrcoef",
       ts_corrcoef (s, a[0].t));

bool
ts_equal (TsScope *s, TsTensor *x, TsTensor *other)
{
  TS_ENTER (s);
  return ts_ints_equal (TS_SHAPE (x), TS_SHAPE (other)) && !ts_is_any (s, ts_ne (s, x, other))
         && !ts_scope_failed (s);
}

bool
ts_allclose (TsScope *s, TsTensor *x, TsTensor *other, double rtol, double atol, bool equal_nan)
{
  TS_ENTER (s);
  return !ts_is_any (s, ts_logical_not (s, ts_isclose (s, x, other, rtol, atol, equal_nan)))
         && !ts_scope_failed (s);
}

bool
ts_close_to (TsScope *s, TsTensor *x, TsTensor *other, double eps)
{
  TS_ENTER (s);
  if (!ts_ints_equal (TS_SHAPE (x), TS_SHAPE (other)) || !ts_need_real (s, x)
      || !ts_need_real (s, other))
    return false;

  TsTensor *apart = TS_COMPUTE (
      s,
      "a, b, eps -> e = abs(a - b) / select((abs(a) < 1) * (abs(b) < 1), 1, abs(a) + abs(b));"
      "(e < eps) + (a == b) + (a != a) * (b != b) == 0",
      x, other, ts_scalar (s, eps));
  return !ts_is_any (s, apart) && !ts_scope_failed (s);
}

TS_OP (equal, "input:T, other:T", "Whether the shapes and all values are the same.",
       "equal(ones(2), ones(2))", "A equals", ts_equal (s, a[0].t, a[1].t));
TS_OP (allclose, "input:T, other:T, rtol:f=1e-05, atol:f=1e-08, equal_nan:b=False",
       "Whether isclose holds everywhere.", "allclose(ones(2), ones(2) + 1e-7)", "",
       ts_allclose (s, a[0].t, a[1].t, a[2].f, a[3].f, a[4].b));
TS_OP (close_to, "input:T, other:T, eps:f=1e-05",
       "Whether all pairs differ by under eps: absolutely below 1, else relative to the sum of "
       "magnitudes.",
       "close_to(ones(2), ones(2) + 1e-6)", "A closeTo", ts_close_to (s, a[0].t, a[1].t, a[2].f));
