/* Element-wise operations of several tensors, which broadcast. */
#include "ops/rule.h"

#define FAMILY "Element-wise"
#define PAIR "(tensor([-7.0, 2, 5]), tensor([2.0, 2, -3]))"
#define INTEGERS "(tensor([12, 5, 1]), tensor([2, 3, 1]))"

#define RULE(name, kind, forward, to_a, to_b)                                                      \
  static const TsRule name##_rule = {                                                              \
    #name, TS_RULE_##kind, "a, b -> " forward, { "a, b, y, g -> " to_a, "a, b, y, g -> " to_b }    \
  }

#define IN_PLACE(name)                                                                             \
  TsTensor *ts_##name##_ (TsScope *s, TsTensor *x, TsTensor *other)                                \
  {                                                                                                \
    TS_IN_PLACE (ts_##name (s, x, other), other);                                                  \
  }

#define FUNCTIONS(name, kind, forward, to_a, to_b)                                                 \
  RULE (name, kind, forward, to_a, to_b);                                                          \
  TsTensor *ts_##name (TsScope *s, TsTensor *x, TsTensor *other)                                   \
  {                                                                                                \
    return TS_APPLY (s, name##_rule, x, other);                                                    \
  }                                                                                                \
  IN_PLACE (name)

#define DESCRIBE(name, help, sample, origins)                                                      \
  TS_OP_ (name, "input:T, other:T", help, #name sample, origins, ts_##name (s, a[0].t, a[1].t))

#define BINARY(name, kind, forward, to_a, to_b, help, origins)                                     \
  FUNCTIONS (name, kind, forward, to_a, to_b) DESCRIBE (name, help, PAIR, origins)
#define TEST(name, forward, help, origins) BINARY (name, TEST, forward, "g", "g", help, origins)
#define BITS(name, forward, help)                                                                  \
  FUNCTIONS (name, BITS, forward, "g", "g") DESCRIBE (name, help, INTEGERS, "")

/* Division that stays in the integers has no answer for 0. */
#define DIVISION(name, forward, to_a, to_b, help, origins)                                         \
  RULE (name, NUMERIC, forward, to_a, to_b);                                                       \
  TsTensor *ts_##name (TsScope *s, TsTensor *x, TsTensor *other)                                   \
  {                                                                                                \
    return divide (s, &name##_rule, x, other);                                                     \
  }                                                                                                \
  IN_PLACE (name) DESCRIBE (name, help, PAIR, origins)

#define SIGNS_DIFFER "m = fmod(a, b); d = (m != 0) * ((m < 0) != (b < 0));"

static TsTensor *
divide (TsScope *s, const TsRule *rule, TsTensor *x, TsTensor *other)
{
  TS_ENTER_AS (s, rule->name);
  if (ts_result_type (TS_LIST (x, other)) <= TS_INT64
      && (other->is_number ? ts_item (s, other) == 0 : ts_is_any (s, ts_logical_not (s, other))))
    return ts_fail (s, "integer division by zero");
  return TS_APPLY (s, *rule, x, other);
}

FUNCTIONS (add, ANY, "a + b", "g", "g")
FUNCTIONS (sub, NUMERIC, "a - b", "g", "-g")
FUNCTIONS (div, FLOAT, "a / b", "g / b", "-g * (a / b / b)")
BINARY (mul, ANY, "a * b", "g * b", "g * a", "The product, a * b.", "C *; D mul; E mult");
BINARY (maximum, ANY, "max(a, b)", "select(a < b, 0, select(a == b, g / 2, g))",
        "select(a > b, 0, select(a == b, g / 2, g))", "The larger of each pair; NaN wins.", "");
BINARY (minimum, ANY, "min(a, b)", "select(a > b, 0, select(a == b, g / 2, g))",
        "select(a < b, 0, select(a == b, g / 2, g))", "The smaller of each pair; NaN wins.", "");
BINARY (atan2, FLOAT, "atan2(a, b)", "g * b / (a * a + b * b)", "-g * a / (a * a + b * b)",
        "The angle of the point (other, input).", "");
BINARY (logaddexp, FLOAT, "p = max(a, b); select(abs(p) == inf, p, p + log1p(exp(-abs(a - b))))",
        "g / (1 + exp(b - a))", "g / (1 + exp(a - b))", "log(exp(a) + exp(b)), without overflow.",
        "");
BINARY (hypot, FLOAT,
        "p = max(abs(a), abs(b)); r = min(abs(a), abs(b)) / p; select((p == 0) + (p == inf), p, p "
        "* sqrt(1 + r * r))",
        "g * a / y", "g * b / y", "sqrt(a * a + b * b), without overflow.", "");
DIVISION (fmod, "fmod(a, b)", "g", "-g * trunc(a / b)", "The remainder, with the dividend's sign.",
          "E mod");
DIVISION (remainder, SIGNS_DIFFER "select(d, m + b, m)", "g", "-g * floor(a / b)",
          "a % b: the remainder, with the divisor's sign.", "");
DIVISION (floor_divide, SIGNS_DIFFER "select(b == 0, a / b, round((a - m) / b) - d)",
          "select(g, 0, 0)", "select(g, 0, 0)", "a // b: the quotient, rounded down.", "");
TEST (eq, "a == b", "a == b.", "D eq");
TEST (ne, "a != b", "a != b.", "");
TEST (lt, "a < b", "a < b.", "D lt");
TEST (le, "a <= b", "a <= b.", "D le");
TEST (gt, "a > b", "a > b.", "D gt");
TEST (ge, "a >= b", "a >= b.", "D ge");
TEST (logical_and, "(a != 0) * (b != 0)", "True where neither is 0.", "");
TEST (logical_or, "(a != 0) + (b != 0)", "True where either is not 0.", "");
TEST (logical_xor, "(a != 0) != (b != 0)", "True where just one is 0.", "");
BITS (bitwise_and, "and(a, b)", "a & b.");
BITS (bitwise_or, "or(a, b)", "a | b.");
BITS (bitwise_xor, "xor(a, b)", "a ^ b.");
BITS (bitwise_left_shift, "shl(a, b)", "a << b.");
BITS (bitwise_right_shift, "shr(a, b)", "a >> b.");

static TsTensor *
scaled (TsScope *s, TsTensor *x, TsTensor *alpha)
{
  if (!alpha)
    return x;
  if (x->is_number && alpha->is_number && MAX (x->dtype, alpha->dtype) <= TS_FLOAT64
      && (x->dtype == TS_FLOAT64 || alpha->dtype == TS_FLOAT64))
    return ts_scalar (s, ts_item (s, x) * ts_item (s, alpha));
  return ts_mul (s, x, alpha);
}

static TsTensor *
divide_rounding (TsScope *s, TsTensor *x, TsTensor *other, const char *mode)
{
  static const TsRule rule = { "div",
                               TS_RULE_NUMERIC,
                               "a, b -> trunc(a / b)",
                               { "a, b, y, g -> select(g, 0, 0)",
                                 "a, b, y, g -> select(g, 0, 0)" } };

  if (ts_choose (s, "rounding_mode", mode, (const char *[]){ "trunc", "floor", NULL }) == 0)
    return divide (s, &rule, x, other);
  return ts_floor_divide (s, x, other);
}

TS_OP_ (add, "input:T, other:T, alpha:T=None", "The sum a + b, or a + alpha * b.", "add" PAIR,
        "C +; D add; E add", ts_add (s, a[0].t, scaled (s, a[1].t, a[2].t)));
TS_OP_ (sub, "input:T, other:T, alpha:T=None", "The difference a - b, or a - alpha * b.",
        "sub" PAIR, "C -; D sub; E sub", ts_sub (s, a[0].t, scaled (s, a[1].t, a[2].t)));
TS_OP_ (div, "input:T, other:T, rounding_mode:s=None",
        "The quotient a / b, rounded if rounding_mode is 'trunc' or 'floor'.", "div" PAIR,
        "D div; E div",
        a[2].s ? divide_rounding (s, a[0].t, a[1].t, a[2].s) : ts_div (s, a[0].t, a[1].t));

TsTensor *
ts_pow (TsScope *s, TsTensor *x, TsTensor *other)
{
  RULE (pow, NUMERIC, "pow(a, b)", "select(b == 0, 0, g * b * pow(a, b - 1))",
        "select((a == 0) * (b >= 0), 0, g * y * log(a))");
  static const TsRule squared = {
    "pow", TS_RULE_NUMERIC, "a, b -> a * a", { "a, b, y, g -> 2 * a * g" }
  };
  static const TsRule cubed = {
    "pow", TS_RULE_NUMERIC, "a, b -> a * a * a", { "a, b, y, g -> 3 * a * a * g" }
  };
  static const TsRule root = {
    "pow", TS_RULE_NUMERIC, "a, b -> sqrt(a)", { "a, b, y, g -> 0.5 * g / sqrt(a)" }
  };

  TS_ENTER (s);

  double exponent = other->is_number ? ts_item (s, other) : 1;
  if (exponent < 0 && ts_result_type (TS_LIST (x, other)) <= TS_INT64)
    return ts_fail (s, "integers have no negative powers, such as %g; convert them with float()",
                    exponent);
  return TS_APPLY (s,
                   *(exponent == 2     ? &squared
                     : exponent == 3   ? &cubed
                     : exponent == 0.5 ? &root
                                       : &pow_rule),
                   x, other);
}

IN_PLACE (pow)
TS_OP_ (pow, "input:T, exponent:T", "The power a ** b.", "pow(tensor([1.0, 2, 3]), 2)", "D pow",
        ts_pow (s, a[0].t, a[1].t));

FUNCTIONS (clamp_min, NUMERIC, "max(a, b)", "select(a >= b, g, 0)", "select(a < b, g, 0)")
FUNCTIONS (clamp_max, NUMERIC, "min(a, b)", "select(a <= b, g, 0)", "select(a > b, g, 0)")

TsTensor *
ts_clamp (TsScope *s, TsTensor *x, TsTensor *min, TsTensor *max)
{
  static const TsRule rule = { "clamp",
                               TS_RULE_NUMERIC,
                               "x, a, b -> min(max(x, a), b)",
                               { "x, a, b, y, g -> select((x >= a) * (x <= b), g, 0)",
                                 "x, a, b, y, g -> select((x < a) * (a < b), g, 0)",
                                 "x, a, b, y, g -> select((x > b) + (b < a), g, 0)" } };

  TS_ENTER (s);
  if (!min && !max)
    return ts_fail (s, "give min, max or both");
  return !max   ? ts_clamp_min (s, x, min)
         : !min ? ts_clamp_max (s, x, max)
                : TS_APPLY (s, rule, x, min, max);
}

TsTensor *
ts_clamp_ (TsScope *s, TsTensor *x, TsTensor *min, TsTensor *max)
{
  TS_IN_PLACE (ts_clamp (s, x, min, max), min, max);
}

TS_OP_ (clamp, "input:T, min:T=None, max:T=None", "Limits x to the range from min to max.",
        "clamp(arange(6), 1, 4)", "D clamp; E clamp", ts_clamp (s, a[0].t, a[1].t, a[2].t));
TS_OP_ (clip, "input:T, min:T=None, max:T=None", "The same as clamp.", "clip(arange(6), 1, 4)", "",
        ts_clamp (s, a[0].t, a[1].t, a[2].t));
TS_OP_ (clamp_min, "input:T, min:T", "Limits x from below.", "clamp_min(arange(6), 2)",
        "E clampmin", ts_clamp_min (s, a[0].t, a[1].t));
TS_OP_ (clamp_max, "input:T, max:T", "Limits x from above.", "clamp_max(arange(6), 2)",
        "E clampmax", ts_clamp_max (s, a[0].t, a[1].t));

TsTensor *
ts_where (TsScope *s, TsTensor *condition, TsTensor *x, TsTensor *other)
{
  static const TsRule rule = { "where",
                               TS_RULE_ANY,
                               "a, b, c -> select(c, a, b)",
                               { "a, b, c, y, g -> select(c, g, 0)",
                                 "a, b, c, y, g -> select(c, 0, g)" } };

  TS_ENTER (s);
  if (condition->dtype != TS_BOOL)
    return ts_fail (s, "the condition must be bool, not %s", ts_dtype_get_name (condition->dtype));
  return TS_APPLY (s, rule, x, other, condition);
}

TsTensor *
ts_masked_fill (TsScope *s, TsTensor *x, TsTensor *mask, TsTensor *value)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, value, "the value", 0, 0))
    return NULL;
  if (ts_result_type (TS_LIST (x, value)) != x->dtype)
    value = ts_to_dtype (s, value, x->dtype);
  return ts_where (s, mask, value, x);
}

TS_OP (where, "condition:T, input:T, other:T",
       "input where the condition holds, else other. In a script, where(c) is nonzero(c, True).",
       "where(arange(4) > 1, 1.0, -1.0)", "", ts_where (s, a[0].t, a[1].t, a[2].t));
TS_METHOD (where, "input:T, condition:T, other:T", "input where the condition holds, else other.",
           "ones(4).where(arange(4) > 1, 0)", "", ts_where (s, a[1].t, a[0].t, a[2].t));
TS_OP_ (masked_fill, "input:T, mask:T, value:T", "Puts a value where the mask is True.",
        "ones(4).masked_fill(arange(4) > 1, -inf)", "", ts_masked_fill (s, a[0].t, a[1].t, a[2].t));

TsTensor *
ts_lerp (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *weight)
{
  static const TsRule rule = { "lerp",
                               TS_RULE_FLOAT,
                               "a, b, w -> select(w < 0.5, a + w * (b - a), b - (1 - w) * (b - a))",
                               { "a, b, w, y, g -> g * (1 - w)", "a, b, w, y, g -> g * w",
                                 "a, b, w, y, g -> g * (b - a)" } };

  return TS_APPLY (s, rule, start, end, weight);
}

TS_OP_ (lerp, "input:T, end:T, weight:T", "input + weight * (end - input).",
        "lerp(zeros(3), arange(3.0), 0.5)", "", ts_lerp (s, a[0].t, a[1].t, a[2].t));

TsTensor *
ts_isclose (TsScope *s, TsTensor *x, TsTensor *other, double rtol, double atol, bool equal_nan)
{
  static const TsRule rule = { "isclose", TS_RULE_TEST,
                               "a, b, r, t, n -> d = abs(a - b); (a == b) + (d < inf) * (d <= t + "
                               "r * abs(b)) + n * (a != a) * (b != b)" };

  return TS_APPLY (s, rule, x, other, ts_scalar (s, rtol), ts_scalar (s, atol),
                   ts_integer (s, equal_nan));
}

TS_OP (isclose, "input:T, other:T, rtol:f=1e-05, atol:f=1e-08, equal_nan:b=False",
       "True where abs(a - b) <= atol + rtol * abs(b).", "isclose" PAIR, "",
       ts_isclose (s, a[0].t, a[1].t, a[2].f, a[3].f, a[4].b));
