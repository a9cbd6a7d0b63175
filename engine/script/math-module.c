/* Python's math module, as far as models use it for their constants. */
#include "script/interpreter.h"

#include <math.h>

typedef struct {
  const char *name;
  double (*func) (double);
  TsValueKind result;
  double (*of_two) (double, double); /* `func` or this may be NULL */
} MathFunction;

static double
is_nan (double x)
{
  return isnan (x);
}

static double
is_inf (double x)
{
  return isinf (x);
}

static double
is_finite (double x)
{
  return isfinite (x);
}

static double
log_to_base (double x, double base)
{
  return log (x) / log (base);
}

static const MathFunction functions[] = {
  { "pow", NULL, TS_VALUE_FLOAT, pow },
  { "atan2", NULL, TS_VALUE_FLOAT, atan2 },
  { "hypot", NULL, TS_VALUE_FLOAT, hypot },
  { "atan", atan, TS_VALUE_FLOAT },
  { "asin", asin, TS_VALUE_FLOAT },
  { "acos", acos, TS_VALUE_FLOAT },
  { "erf", erf, TS_VALUE_FLOAT },
  { "log1p", log1p, TS_VALUE_FLOAT },
  { "expm1", expm1, TS_VALUE_FLOAT },
  { "fabs", fabs, TS_VALUE_FLOAT },
  { "sqrt", sqrt, TS_VALUE_FLOAT },
  { "exp", exp, TS_VALUE_FLOAT },
  { "log", log, TS_VALUE_FLOAT, log_to_base },
  { "log2", log2, TS_VALUE_FLOAT },
  { "log10", log10, TS_VALUE_FLOAT },
  { "sin", sin, TS_VALUE_FLOAT },
  { "cos", cos, TS_VALUE_FLOAT },
  { "tan", tan, TS_VALUE_FLOAT },
  { "tanh", tanh, TS_VALUE_FLOAT },
  { "floor", floor, TS_VALUE_INT },
  { "ceil", ceil, TS_VALUE_INT },
  { "isnan", is_nan, TS_VALUE_BOOL },
  { "isinf", is_inf, TS_VALUE_BOOL },
  { "isfinite", is_finite, TS_VALUE_BOOL },
};

static TsValue *
call_math (TsScope *s, gpointer data, TsValue *const *args, int n_args)
{
  const MathFunction *function = data;

  if (!(n_args == 1 ? function->func != NULL : n_args == 2 && function->of_two)
      || !ts_value_is_number (args[0]) || !ts_value_is_number (args[n_args - 1]))
    return ts_fail (s, "math.%s: it takes %s", function->name,
                    !function->func    ? "two numbers"
                    : function->of_two ? "one number or two"
                                       : "one number");

  double x = ts_number_get (args[0]);
  double y = n_args == 1 ? function->func (x) : function->of_two (x, ts_number_get (args[1]));
  if (function->result == TS_VALUE_BOOL)
    return ts_value_new_bool (y != 0);
  if (function->result == TS_VALUE_INT && args[0]->kind != TS_VALUE_FLOAT)
    return ts_value_new_int (args[0]->integer);
  if (function->result == TS_VALUE_INT ? !(fabs (y) < 0x1p63) : isfinite (x) && !isfinite (y))
    return ts_fail (s, "math.%s: there is no result for %g", function->name, x);
  return function->result == TS_VALUE_INT ? ts_value_new_int ((int64_t) y) : ts_value_new_float (y);
}

static void
describe_math (gpointer data, GString *text)
{
  g_string_append_printf (text, "<function math.%s>", ((const MathFunction *) data)->name);
}

static const TsObjectClass math_class = { "function", call_math, describe_math };

TsValue *
ts_math_get (const char *name)
{
  static const struct {
    const char *name;
    double number;
  } constants[] = {
    { "e", G_E }, { "inf", INFINITY }, { "nan", NAN }, { "pi", G_PI }, { "tau", 2 * G_PI }
  };

  for (size_t i = 0; i < G_N_ELEMENTS (constants); i++)
    if (g_str_equal (name, constants[i].name))
      return ts_value_new_float (constants[i].number);
  for (size_t i = 0; i < G_N_ELEMENTS (functions); i++)
    if (g_str_equal (name, functions[i].name))
      return ts_value_new_object (&math_class, (gpointer) &functions[i]);
  return NULL;
}

const char *
ts_math_get_name (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &math_class
             ? ((const MathFunction *) value->data)->name
             : NULL;
}
