/* Python's arithmetic on plain numbers, with integers of 64 bits. */
#include "ops/complex-private.h"
#include "script/interpreter.h"

#include <inttypes.h>
#include <math.h>

double
ts_number_get (const TsValue *number)
{
  return number->kind == TS_VALUE_FLOAT ? number->number : (double) number->integer;
}

TsValue *
ts_number_truncate (TsScript *script, double number)
{
  if (!(number >= -0x1p63 && number < 0x1p63))
    return ts_script_fail (script, "%g is not an integer of 64 bits", number);
  return ts_value_new_int ((int64_t) number);
}

TsValue *
ts_to_number (TsScript *script, const char *what, TsValue *value)
{
  if (ts_value_is_number (value))
    return ts_value_ref (value);
  if (value->kind != TS_VALUE_TENSOR)
    return ts_script_fail (script, "%s takes a number, not %s", what,
                           ts_value_get_type_name (value));
  if (ts_is_complex (value->tensor))
    return ts_script_fail (script, "%s takes a real number, not a complex one", what);
  if (ts_tensor_get_numel (value->tensor) != 1)
    return ts_script_fail (script, "%s takes one number, not a tensor of %" PRId64, what,
                           ts_tensor_get_numel (value->tensor));
  return ts_call_op_named (script, "item", TS_ARGUMENTS (value));
}

bool
ts_to_integer (TsScript *script, const char *what, TsValue *value, int64_t *integer)
{
  g_autoptr (TsValue) number =
      value->kind == TS_VALUE_TENSOR ? ts_to_number (script, what, value) : ts_value_ref (value);

  if (!number)
    return false;
  if (number->kind != TS_VALUE_INT && number->kind != TS_VALUE_BOOL)
    return ts_script_fail (script, "%s takes an integer, not %s", what,
                           ts_value_get_type_name (number));
  *integer = number->integer;
  return true;
}

static bool
power_overflows (int64_t base, int64_t exponent, int64_t *result)
{
  for (*result = 1; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) && __builtin_mul_overflow (*result, base, result))
      return true;
    if (exponent > 1 && __builtin_mul_overflow (base, base, &base))
      return true;
  }
  return false;
}

static TsValue *
apply_to_integers (TsScript *script, TsOperator op, int64_t a, int64_t b)
{
  bool overflows = false;
  int64_t c = 0;

  switch (op) {
  case TS_OPERATOR_ADD:
    overflows = __builtin_add_overflow (a, b, &c);
    break;
  case TS_OPERATOR_SUB:
    overflows = __builtin_sub_overflow (a, b, &c);
    break;
  case TS_OPERATOR_MUL:
    overflows = __builtin_mul_overflow (a, b, &c);
    break;
  case TS_OPERATOR_FLOOR_DIV:
    if (b == -1)
      overflows = __builtin_sub_overflow (0, a, &c);
    else
      c = a / b - (a % b != 0 && (a < 0) != (b < 0));
    break;
  case TS_OPERATOR_MOD:
    c = b == -1 ? 0 : a % b;
    c += c != 0 && (c < 0) != (b < 0) ? b : 0;
    break;
  case TS_OPERATOR_POW:
    overflows = power_overflows (a, b, &c);
    break;
  case TS_OPERATOR_BIT_AND:
    c = a & b;
    break;
  case TS_OPERATOR_BIT_OR:
    c = a | b;
    break;
  case TS_OPERATOR_BIT_XOR:
    c = a ^ b;
    break;
  default:
    if (b < 0)
      return ts_script_fail (script, "cannot shift by %" PRId64 " bits", b);
    if (op == TS_OPERATOR_SHIFT_RIGHT)
      c = a >> MIN (b, 63);
    else if (a != 0)
      overflows = b > 63 || __builtin_mul_overflow (a, (uint64_t) 1 << b, &c);
  }
  if (overflows)
    return ts_script_fail (script, "%" PRId64 " %s %" PRId64 " does not fit in 64 bits", a,
                           ts_operator_get_symbol (op), b);
  return ts_value_new_int (c);
}

/* The remainder has the divisor's sign. */
static double
floored_remainder (double a, double b)
{
  double c = fmod (a, b);

  return c == 0 ? copysign (0, b) : (c < 0) != (b < 0) ? c + b : c;
}

static double
floored_quotient (double a, double b)
{
  double c = fmod (a, b);
  double quotient = round ((a - c) / b) - (c != 0 && (c < 0) != (b < 0));

  return quotient == 0 ? copysign (0, a / b) : quotient;
}

static TsValue *
apply_to_floats (TsScript *script, TsOperator op, double a, double b)
{
  switch (op) {
  case TS_OPERATOR_ADD:
    return ts_value_new_float (a + b);
  case TS_OPERATOR_SUB:
    return ts_value_new_float (a - b);
  case TS_OPERATOR_MUL:
    return ts_value_new_float (a * b);
  case TS_OPERATOR_DIV:
    return ts_value_new_float (a / b);
  case TS_OPERATOR_FLOOR_DIV:
    return ts_value_new_float (floored_quotient (a, b));
  case TS_OPERATOR_MOD:
    return ts_value_new_float (floored_remainder (a, b));
  case TS_OPERATOR_POW:
    if (isfinite (a) && isfinite (b) && !isfinite (pow (a, b)))
      return ts_script_fail (script, "%g ** %g is not a finite real number", a, b);
    return ts_value_new_float (pow (a, b));
  default:
    return ts_script_fail (script, "'%s' takes integers, not float", ts_operator_get_symbol (op));
  }
}

/* A long double holds every integer and every float exactly. */
static long double
get_exactly (const TsValue *number)
{
  return number->kind == TS_VALUE_FLOAT ? (long double) number->number
                                        : (long double) number->integer;
}

static bool
compare (TsOperator op, long double a, long double b)
{
  switch (op) {
  case TS_OPERATOR_EQ:
    return a == b;
  case TS_OPERATOR_NE:
    return a != b;
  case TS_OPERATOR_LT:
    return a < b;
  case TS_OPERATOR_LE:
    return a <= b;
  case TS_OPERATOR_GT:
    return a > b;
  default:
    return a >= b;
  }
}

TsValue *
ts_number_apply (TsScript *script, TsOperator op, const TsValue *a, const TsValue *b)
{
  bool divides = op == TS_OPERATOR_DIV || op == TS_OPERATOR_FLOOR_DIV || op == TS_OPERATOR_MOD;

  if (op >= TS_OPERATOR_EQ)
    return ts_value_new_bool (compare (op, get_exactly (a), get_exactly (b)));
  if (op == TS_OPERATOR_MATMUL)
    return ts_script_fail (script, "'@' takes tensors, not numbers");
  if (divides && ts_number_get (b) == 0)
    return ts_script_fail (script, "division by zero");
  if (a->kind == TS_VALUE_FLOAT || b->kind == TS_VALUE_FLOAT || op == TS_OPERATOR_DIV
      || (op == TS_OPERATOR_POW && b->integer < 0))
    return apply_to_floats (script, op, ts_number_get (a), ts_number_get (b));

  g_autoptr (TsValue) result = apply_to_integers (script, op, a->integer, b->integer);
  if (result && a->kind == TS_VALUE_BOOL && b->kind == TS_VALUE_BOOL && op >= TS_OPERATOR_BIT_AND
      && op <= TS_OPERATOR_BIT_XOR)
    return ts_value_new_bool (result->integer);
  return g_steal_pointer (&result);
}
