/* Element-wise operations of one tensor. */
#include "core/hot-formulas.h"
#include "ops/rule.h"

#include <math.h>

#define FAMILY "Element-wise"
#define SAMPLE "tensor([0.25, 0.5, 0.75])"
#define SIGNED "tensor([-1.5, 0.0, 0.5, 2.5])"

#define UNARY(name, kind, forward, gradient, help, sample, origins)                                \
  TsTensor *ts_##name (TsScope *s, TsTensor *x)                                                    \
  {                                                                                                \
    static const TsRule rule = {                                                                   \
      #name, TS_RULE_##kind, "x -> " forward, { "x, y, g -> " gradient }                           \
    };                                                                                             \
    return TS_APPLY (s, rule, x);                                                                  \
  }                                                                                                \
  TsTensor *ts_##name##_ (TsScope *s, TsTensor *x)                                                 \
  {                                                                                                \
    TS_IN_PLACE (ts_##name (s, x), NULL);                                                          \
  }                                                                                                \
  TS_OP_ (name, "input:T", help, #name "(" sample ")", origins, ts_##name (s, a[0].t))

/* Unlike g * 0, this stays 0 when g is not finite. */
#define FLAT "select(g, 0, 0)"

UNARY (neg, NUMERIC, "-x", "-g", "The negative.", SIGNED, "E neg");
UNARY (sign, ANY, "(x > 0) - (x < 0)", FLAT, "-1, 0 or 1; NaN gives 0.", SIGNED, "E sign");
UNARY (reciprocal, FLOAT, "1 / x", "-g * y * y", "1 / x.", SAMPLE, "E reciprocal");
UNARY (square, ANY, "x * x", "2 * x * g", "x * x.", SIGNED, "E sqr");
UNARY (sqrt, FLOAT, "sqrt(x)", "g / (2 * y)", "The square root.", SAMPLE, "E sqrt");
UNARY (rsqrt, FLOAT, "1 / sqrt(x)", "-0.5 * g * y * y * y", "1 / sqrt(x).", SAMPLE, "E rsqrt");
UNARY (exp, FLOAT, "exp(x)", "g * y", "e to the power x.", SIGNED, "C exp; E exp");
UNARY (expm1, FLOAT, "expm1(x)", "g * (y + 1)", "exp(x) - 1, accurate near 0.", SIGNED, "");
UNARY (log, FLOAT, "log(x)", "g / x", "The natural logarithm.", SAMPLE, "E log");
UNARY (log1p, FLOAT, "log1p(x)", "g / (x + 1)", "log(1 + x), accurate near 0.", SAMPLE, "");
UNARY (log2, FLOAT, "log2(x)", "g / (x * 0.6931471805599453)", "The logarithm to base 2.", SAMPLE,
       "E log2");
UNARY (log10, FLOAT, "log10(x)", "g / (x * 2.302585092994046)", "The logarithm to base 10.", SAMPLE,
       "E log10");
UNARY (sin, FLOAT, "sin(x)", "g * cos(x)", "The sine, of radians.", SIGNED, "E sin");
UNARY (cos, FLOAT, "cos(x)", "-g * sin(x)", "The cosine, of radians.", SIGNED, "E cos");
UNARY (tan, FLOAT, "tan(x)", "g * (1 + y * y)", "The tangent, of radians.", SAMPLE, "E tan");
UNARY (asin, FLOAT, "asin(x)", "g / sqrt(1 - x * x)", "The inverse sine.", SAMPLE, "E asin");
UNARY (acos, FLOAT, "acos(x)", "-g / sqrt(1 - x * x)", "The inverse cosine.", SAMPLE, "E acos");
UNARY (atan, FLOAT, "atan2(x, 1)", "g / (1 + x * x)", "The inverse tangent.", SIGNED, "E atan");
UNARY (sinh, FLOAT, "sinh(x)", "g * cosh(x)", "The hyperbolic sine.", SIGNED, "E sinh");
UNARY (cosh, FLOAT, "cosh(x)", "g * sinh(x)", "The hyperbolic cosine.", SIGNED, "E cosh");
UNARY (tanh, FLOAT, "tanh(x)", "g * (1 - y * y)", "The hyperbolic tangent.", SIGNED, "E tanh");
UNARY (erf, FLOAT, "erf(x)", "g * 1.1283791670955126 * exp(-x * x)", "The error function.", SIGNED,
       "");
UNARY (ceil, NUMERIC, "-floor(-x)", FLAT, "Rounds up.", SIGNED, "E ceil");
UNARY (floor, NUMERIC, "floor(x)", FLAT, "Rounds down.", SIGNED, "E floor");
UNARY (trunc, NUMERIC, "trunc(x)", FLAT, "Rounds towards 0.", SIGNED, "E trunc");
UNARY (frac, NUMERIC, "x - trunc(x)", "g", "The fractional part, with x's sign.", SIGNED, "");
UNARY (round_away, NUMERIC, "w = trunc(x); select(2 * abs(x - w) >= 1, w + (x > 0) - (x < 0), w)",
       FLAT, "Rounds to the nearest integer, halves away from 0.", SIGNED, "E round");
UNARY (sigmoid, FLOAT, "1 / (1 + exp(-x))", "g * (1 - y) * y", "1 / (1 + exp(-x)).", SIGNED,
       "E sigmoid");
UNARY (logsigmoid, FLOAT, "min(x, 0) - log1p(exp(-abs(x)))", "g / (1 + exp(x))",
       "log(sigmoid(x)), without overflow.", SIGNED, "");
UNARY (relu6, NUMERIC, "min(max(x, 0), 6)", "select((x <= 0) + (x >= 6), 0, g)",
       "x limited to 0 to 6.", SIGNED, "");
UNARY (mish, FLOAT, "x * tanh(log1p(exp(x)))",
       "t = tanh(log1p(exp(x))); g * (t + x * (1 - t * t) / (1 + exp(-x)))",
       "x * tanh(softplus(x)).", SIGNED, "");
UNARY (isnan, TEST, "x != x", FLAT, "True where x is NaN.", "tensor([1, nan, inf])", "");
UNARY (isinf, TEST, "d = x - x; (d != d) * (x == x)", FLAT, "True where x is infinite.",
       "tensor([1, nan, inf])", "");
UNARY (isfinite, TEST, "x - x == 0", FLAT, "True where x is neither NaN nor infinite.",
       "tensor([1, nan, inf])", "");
UNARY (logical_not, TEST, "x == 0", FLAT, "True where x is 0.", SIGNED, "");

TsTensor *
ts_relu (TsScope *s, TsTensor *x)
{
  static const TsRule rule = {
    "relu", TS_RULE_NUMERIC, TS_FORMULA_RELU, { TS_FORMULA_RELU_GRADIENT }
  };

  return TS_APPLY (s, rule, x);
}

TsTensor *
ts_relu_ (TsScope *s, TsTensor *x)
{
  TS_IN_PLACE (ts_relu (s, x), NULL);
}

TS_OP_ (relu, "input:T", "max(x, 0).", "relu(" SIGNED ")", "C relu", ts_relu (s, a[0].t));

TsTensor *
ts_abs (TsScope *s, TsTensor *x)
{
  static const TsRule rule = {
    "abs", TS_RULE_ANY, "x -> abs(x)", { "x, y, g -> g * ((x > 0) - (x < 0))" }
  };

  return TS_APPLY (s, rule, x);
}

TsTensor *
ts_abs_ (TsScope *s, TsTensor *x)
{
  TS_IN_PLACE (ts_abs (s, x), NULL);
}

TS_OP_ (abs, "input:T", "The magnitude.", "abs(" SIGNED ")", "E abs", ts_abs (s, a[0].t));

TsTensor *
ts_round (TsScope *s, TsTensor *x, int64_t decimals)
{
  static const TsRule rule = { "round",
                               TS_RULE_NUMERIC,
                               "x, up, down -> round(x * up / down) * down / up",
                               { "x, up, down, y, g -> " FLAT } };

  TS_ENTER (s);
  if (decimals != 0 && !ts_need_float (s, x, "with decimals, the input"))
    return NULL;

  TsTensor *one = ts_integer (s, 1),
           *power = decimals ? ts_scalar (s, pow (10, fabs ((double) decimals))) : one;
  return x->dtype <= TS_INT64
             ? ts_clone (s, x)
             : TS_APPLY (s, rule, x, decimals > 0 ? power : one, decimals < 0 ? power : one);
}

TS_OP_ (round, "input:T, decimals:i=0", "Rounds to the nearest integer, halves to the even one.",
        "round(" SIGNED ")", "", ts_round (s, a[0].t, a[1].i));

TsTensor *
ts_bitwise_not (TsScope *s, TsTensor *x)
{
  static const TsRule rule = { "bitwise_not", TS_RULE_BITS, "x -> -1 - x" };

  TS_ENTER (s);
  return x->dtype == TS_BOOL ? ts_logical_not (s, x) : TS_APPLY (s, rule, x);
}

TS_OP_ (bitwise_not, "input:T", "~x: flips every bit, or a bool.", "~tensor([True, False])", "",
        ts_bitwise_not (s, a[0].t));

TsTensor *
ts_logn (TsScope *s, TsTensor *x, double base)
{
  static const TsRule rule = {
    "logn", TS_RULE_FLOAT, "x, k -> log(x) / k", { "x, k, y, g -> g / (x * k)" }
  };

  TS_ENTER (s);
  if (!(base > 0) || base == 1)
    return ts_fail (s, "the base must be positive and not 1, but it is %g", base);
  return TS_APPLY (s, rule, x, ts_scalar (s, log (base)));
}

TsTensor *
ts_logn_ (TsScope *s, TsTensor *x, double base)
{
  TS_IN_PLACE (ts_logn (s, x, base), NULL);
}

TS_OP_ (logn, "input:T, base:f", "The logarithm to any base.", "logn(tensor([1.0, 3, 9]), 3)",
        "E logn", ts_logn (s, a[0].t, a[1].f));

TsTensor *
ts_leaky_relu (TsScope *s, TsTensor *x, double negative_slope)
{
  static const TsRule rule = { "leaky_relu",
                               TS_RULE_FLOAT,
                               "x, k -> select(x > 0, x, k * x)",
                               { "x, k, y, g -> select(x > 0, g, k * g)" } };

  return TS_APPLY (s, rule, x, ts_scalar (s, negative_slope));
}

TS_OP_ (leaky_relu, "input:T, negative_slope:f=0.01", "x where positive, else negative_slope * x.",
        "leaky_relu(" SIGNED ", 0.1)", "D leakyRelu", ts_leaky_relu (s, a[0].t, a[1].f));

TsTensor *
ts_elu (TsScope *s, TsTensor *x, double alpha)
{
  static const TsRule rule = { "elu",
                               TS_RULE_FLOAT,
                               "x, k -> select(x > 0, x, k * expm1(x))",
                               { "x, k, y, g -> select(x <= 0, g * k * exp(min(x, 0)), g)" } };

  return TS_APPLY (s, rule, x, ts_scalar (s, alpha));
}

TS_OP_ (elu, "input:T, alpha:f=1.0", "x where positive, else alpha * (exp(x) - 1).",
        "elu(" SIGNED ")", "", ts_elu (s, a[0].t, a[1].f));

TsTensor *
ts_softplus (TsScope *s, TsTensor *x, double beta, double threshold)
{
  static const TsRule rule = { "softplus",
                               TS_RULE_FLOAT,
                               "x, k, t -> select(k * x > t, x, log1p(exp(k * x)) / k)",
                               { "x, k, t, y, g -> select(k * x > t, g, g / (1 + exp(-k * x)))" } };

  return TS_APPLY (s, rule, x, ts_scalar (s, beta), ts_scalar (s, threshold));
}

TS_OP (softplus, "input:T, beta:f=1.0, threshold:f=20.0",
       "log(1 + exp(beta * x)) / beta: a smooth relu.", "softplus(" SIGNED ")", "",
       ts_softplus (s, a[0].t, a[1].f, a[2].f));

TsTensor *
ts_silu (TsScope *s, TsTensor *x)
{
  static const TsRule rule = {
    "silu", TS_RULE_FLOAT, TS_FORMULA_SILU, { TS_FORMULA_SILU_GRADIENT }
  };

  return TS_APPLY (s, rule, x);
}

TsTensor *
ts_silu_ (TsScope *s, TsTensor *x)
{
  TS_IN_PLACE (ts_silu (s, x), NULL);
}

TS_OP_ (silu, "input:T", "x * sigmoid(x).", "silu(" SIGNED ")", "", ts_silu (s, a[0].t));

TsTensor *
ts_gelu (TsScope *s, TsTensor *x, const char *approximate)
{
  static const TsRule rules[] = {
    { "gelu", TS_RULE_FLOAT, TS_FORMULA_GELU, { TS_FORMULA_GELU_GRADIENT } },
    { "gelu", TS_RULE_FLOAT, TS_FORMULA_GELU_TANH, { TS_FORMULA_GELU_TANH_GRADIENT } },
  };

  TS_ENTER (s);

  int form = ts_choose (s, "approximate", approximate, (const char *[]){ "none", "tanh", NULL });
  return form < 0 ? NULL : TS_APPLY (s, rules[form], x);
}

TS_OP (gelu, "input:T, approximate:s='none'", "x times the normal distribution function of x.",
       "gelu(" SIGNED ")", "", ts_gelu (s, a[0].t, a[1].s));

static double
get_largest (TsDType dtype)
{
  static const double largest[TS_N_DTYPES] = {
    [TS_FLOAT8_E4M3FN] = 448,     [TS_FLOAT8_E4M3FNUZ] = 240,    [TS_FLOAT8_E5M2] = 57344,
    [TS_FLOAT8_E5M2FNUZ] = 57344, [TS_FLOAT8_E8M0FNU] = 0x1p127, [TS_FLOAT16] = 65504,
    [TS_BFLOAT16] = 0x1.fep127,   [TS_FLOAT32] = G_MAXFLOAT,     [TS_FLOAT64] = G_MAXDOUBLE,
  };

  return largest[dtype];
}

TsTensor *
ts_nan_to_num (TsScope *s, TsTensor *x, double nan, TsTensor *posinf, TsTensor *neginf)
{
  static const TsRule rule = {
    "nan_to_num",
    TS_RULE_ANY,
    "x, n, high, low -> select(x != x, n, select(x == inf, high, select(x == -inf, low, x)))",
    { "x, n, high, low, y, g -> select(abs(x) < inf, g, 0)" }
  };

  TS_ENTER (s);
  if (x->dtype <= TS_INT64)
    return ts_clone (s, x);
  return TS_APPLY (s, rule, x, ts_scalar (s, nan),
                   posinf ? posinf : ts_scalar (s, get_largest (x->dtype)),
                   neginf ? neginf : ts_scalar (s, -get_largest (x->dtype)));
}

TS_OP_ (nan_to_num, "input:T, nan:f=0.0, posinf:T=None, neginf:T=None",
        "Replaces NaN and the infinities by finite numbers.",
        "nan_to_num(tensor([1, nan, inf]), posinf=9)", "",
        ts_nan_to_num (s, a[0].t, a[1].f, a[2].t, a[3].t));

TsTensor *
ts_minmax_scale (TsScope *s, TsTensor *x, double low, double high)
{
  TS_ENTER (s);
  x = x->dtype <= TS_INT64 ? ts_to_dtype (s, x, TS_FLOAT32) : x;
  return TS_COMPUTE (s, "x, a, b, low, size -> low + (x - a) / select(a == b, 1, b - a) * size", x,
                     ts_amin (s, x, TS_NO_INTS, false), ts_amax (s, x, TS_NO_INTS, false),
                     ts_scalar (s, low), ts_scalar (s, high - low));
}

TsTensor *
ts_minmax_scale_ (TsScope *s, TsTensor *x, double low, double high)
{
  TS_IN_PLACE (ts_minmax_scale (s, x, low, high), NULL);
}

TS_OP_ (minmax_scale, "input:T, low:f=0, high:f=1",
        "Maps the tensor's least and greatest values onto low and high.",
        "minmax_scale(" SIGNED ")", "E normalize", ts_minmax_scale (s, a[0].t, a[1].f, a[2].f));
