/* Activations and other functions that are one formula, whose gradient is derived from it. */
#include "core/hot-formulas.h"
#include "ops/rule.h"

#include <math.h>

#define FAMILY "Element-wise"
#define SIGNED "tensor([-4.0, 0.0, 0.5, 2.5])"

#define ACTIVATION(name, formula, help)                                                            \
  TsTensor *ts_##name (TsScope *s, TsTensor *x)                                                    \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return ts_need_float (s, x, "the input") ? TS_COMPUTE (s, "x -> " formula, x) : NULL;          \
  }                                                                                                \
  TS_OP_ (name, "input:T", help, #name "(" SIGNED ")", "", ts_##name (s, a[0].t))

ACTIVATION (
    selu, "1.0507009873554805 * select(x > 0, x, 1.6732632423543772 * expm1(select(x > 0, 0, x)))",
    "elu, scaled so that it keeps a mean of 0 and a variance of 1.");
ACTIVATION (hardsigmoid, "select(x <= -3, 0, select(x >= 3, 1, (x + 3) / 6))", "relu6(x + 3) / 6.");
ACTIVATION (hardswish, "select(x <= -3, 0, select(x >= 3, x, x * (x + 3) / 6))",
            "x * hardsigmoid(x).");
ACTIVATION (softsign, "x / (1 + abs(x))", "x / (1 + |x|).");
ACTIVATION (tanhshrink, "x - tanh(x)", "x - tanh(x).");

#define FUNCTION(name, formula, help)                                                              \
  TsTensor *ts_##name (TsScope *s, TsTensor *x)                                                    \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return TS_COMPUTE (s, "x -> " formula, as_float (s, x));                                       \
  }                                                                                                \
  TS_OP_ (name, "input:T", help, #name "(" SIGNED ")", "", ts_##name (s, a[0].t))

static TsTensor *
as_float (TsScope *s, TsTensor *x)
{
  return !ts_need_real (s, x)           ? NULL
         : ts_dtype_is_float (x->dtype) ? x
                                        : ts_to_dtype (s, x, TS_FLOAT32);
}

FUNCTION (exp2, "pow(2, x)", "2 to the power x.");
FUNCTION (atanh, "(log1p(x) - log1p(-x)) / 2", "The inverse hyperbolic tangent.");
FUNCTION (deg2rad, "x * 0.017453292519943295", "Degrees as radians.");
FUNCTION (rad2deg, "x * 57.29577951308232", "Radians as degrees.");
FUNCTION (sinc, "a = 3.141592653589793 * select(x == 0, 1, x); select(x == 0, 1, sin(a) / a)",
          "sin(pi x) / (pi x), and 1 at 0.");

TsTensor *
ts_xlogy (TsScope *s, TsTensor *x, TsTensor *y)
{
  TS_ENTER (s);
  return TS_COMPUTE (
      s, "x, y -> x * log(select((x == 0) * ((y <= 0) + (y - y != 0)) * (y == y), 1, y))",
      as_float (s, x), as_float (s, y));
}

TsTensor *
ts_celu (TsScope *s, TsTensor *x, double alpha)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input") || alpha == 0)
    return ts_fail (s, "alpha must not be 0");
  return TS_COMPUTE (s, "x, k -> select(x > 0, x, k * expm1(select(x > 0, 0, x) / k))", x,
                     ts_scalar (s, alpha));
}

TsTensor *
ts_softshrink (TsScope *s, TsTensor *x, double lambda)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input") || !(lambda >= 0))
    return ts_fail (s, "lambd must be 0 or more");
  return TS_COMPUTE (s, "x, k -> select(abs(x) <= k, 0, select(x > 0, x - k, x + k))", x,
                     ts_scalar (s, lambda));
}

TS_OP_ (xlogy, "input:T, other:T", "input * log(other), and 0 where input is 0.",
        "xlogy(arange(2.0), arange(2.0))", "", ts_xlogy (s, a[0].t, a[1].t));
TS_OP_ (celu, "input:T, alpha:f=1.0", "x where positive, else alpha * (exp(x / alpha) - 1).",
        "celu(" SIGNED ")", "", ts_celu (s, a[0].t, a[1].f));
TS_OP (softshrink, "input:T, lambd:f=0.5", "Moves x by lambd towards 0, and no further.",
       "softshrink(" SIGNED ")", "", ts_softshrink (s, a[0].t, a[1].f));
TS_OP (threshold, "input:T, threshold:T, value:T",
       "x where it is above the threshold, else the value.", "threshold(" SIGNED ", 0.1, -1)", "",
       ts_masked_fill (s, a[0].t, ts_le (s, a[0].t, a[1].t), a[2].t));

TsTensor *
ts_hardtanh (TsScope *s, TsTensor *x, double low, double high)
{
  static const TsRule rule = {
    "hardtanh", TS_RULE_FLOAT, TS_FORMULA_HARDTANH, { TS_FORMULA_HARDTANH_GRADIENT }
  };

  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input") || !(low <= high))
    return ts_fail (s, "min_val, %g, must not be above max_val, %g", low, high);
  return TS_APPLY (s, rule, x, ts_scalar (s, low), ts_scalar (s, high));
}

TsTensor *
ts_logit (TsScope *s, TsTensor *x, double eps)
{
  TS_ENTER (s);
  x = as_float (s, x);
  return TS_COMPUTE (s,
                     "x, e -> p = select(x < e, e, select(x > 1 - e, 1 - e, x)); log(p / (1 - p))",
                     x, ts_scalar (s, isnan (eps) ? -INFINITY : eps));
}

TsTensor *
ts_prelu (TsScope *s, TsTensor *x, TsTensor *weight)
{
  TS_ENTER (s);

  int64_t count = ts_tensor_get_numel (weight), channels = x->rank > 1 ? x->shape[1] : 1;
  if (!ts_need_float (s, x, "the input") || !ts_need_rank (s, weight, "the weight", 0, 1)
      || !ts_need_same_dtype (s, x, weight) || (count != 1 && count != channels))
    return ts_fail (s, "there are %" PRId64 " weights for %" PRId64 " channels", count, channels);
  return TS_COMPUTE (s, "x, k -> select(x > 0, x, k * x)", x, ts_lay_along (s, weight, 1, x->rank));
}

TsTensor *
ts_addcmul (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, TsTensor *value)
{
  TS_ENTER (s);
  return ts_add (s, x, ts_mul (s, ts_mul (s, a, value), b));
}

TsTensor *
ts_addcdiv (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, TsTensor *value)
{
  TS_ENTER (s);
  return ts_add (s, x, ts_div (s, ts_mul (s, a, value), b));
}

TS_OP_ (hardtanh, "input:T, min_val:f=-1.0, max_val:f=1.0", "x limited to a range.",
        "hardtanh(" SIGNED ")", "", ts_hardtanh (s, a[0].t, a[1].f, a[2].f));
TS_OP_ (logit, "input:T, eps:f=None", "log(x / (1 - x)): the inverse of sigmoid.",
        "logit(tensor([0.1, 0.5]))", "", ts_logit (s, a[0].t, a[1].given ? a[1].f : NAN));
TS_OP (prelu, "input:T, weight:T", "leaky_relu with a slope for each channel, or one for all.",
       "prelu(" SIGNED ", tensor([0.2]))", "", ts_prelu (s, a[0].t, a[1].t));
TS_OP_ (addcmul, "input:T, tensor1:T, tensor2:T, value:T=1", "input + value * tensor1 * tensor2.",
        "addcmul(ones(2), ones(2), ones(2), value=3)", "",
        ts_addcmul (s, a[0].t, a[1].t, a[2].t, a[3].t));
TS_OP_ (addcdiv, "input:T, tensor1:T, tensor2:T, value:T=1", "input + value * tensor1 / tensor2.",
        "addcdiv(ones(2), ones(2), ones(2), value=3)", "",
        ts_addcdiv (s, a[0].t, a[1].t, a[2].t, a[3].t));

#undef FAMILY
#define FAMILY "Networks"

TsTensor *
ts_glu (TsScope *s, TsTensor *x, int64_t dim)
{
  TS_ENTER (s);

  int axis = ts_resolve_axis (s, dim, x->rank);
  if (axis < 0 || !ts_need_float (s, x, "the input")
      || !ts_need_rank (s, x, "the input", 1, TS_MAX_RANK) || x->shape[axis] % 2)
    return ts_fail (s, "axis %d of the shape %s cannot be halved", axis, TS_SHOW (x));

  int64_t half = x->shape[axis] / 2;
  return ts_mul (s, ts_narrow (s, x, axis, 0, half),
                 ts_sigmoid (s, ts_narrow (s, x, axis, half, half)));
}

TsTensor *
ts_gumbel_softmax (TsScope *s, TsTensor *x, double tau, bool hard, int64_t dim)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input"))
    return NULL;

  TsTensor *noise = TS_COMPUTE (s, "u -> -log(-log(max(u, 1e-30)))",
                                ts_rand_like (s, ts_to_dtype (s, x, ts_compute_type (x->dtype))));
  TsTensor *soft = ts_to_dtype (
      s, ts_softmax (s, ts_div (s, ts_add (s, x, noise), ts_scalar (s, tau)), TS_INTS (dim)),
      x->dtype);
  if (!hard)
    return soft;

  TsTensor *chosen = ts_scatter (s, ts_zeros_like (s, soft), dim,
                                 ts_argmax (s, soft, TS_INTS (dim), true), ts_scalar (s, 1));
  return ts_add (s, chosen, ts_sub (s, soft, ts_detach (s, soft)));
}

TS_OP (glu, "input:T, dim:i=-1", "An axis's first half times the sigmoid of its second.",
       "glu(" SIGNED ")", "", ts_glu (s, a[0].t, a[1].i));
TS_OP (gumbel_softmax, "logits:T, tau:f=1, hard:b=False, eps:f=1e-10, dim:i=-1",
       "A random choice by the logits that has a gradient; one-hot if hard.",
       "gumbel_softmax(zeros(3), hard=True)", "",
       ts_gumbel_softmax (s, a[0].t, a[1].f, a[2].b, a[4].i));
