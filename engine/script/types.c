/* The built-in functions that tell a value's type, or turn it into another. */
#include "script/interpreter.h"

#include <inttypes.h>

/* A type is named by the function that makes it. -1 if `type` is none. */
static int
has_type (const TsValue *x, const TsValue *type)
{
  static const char *const plain[] = { "float", "str",     "list",   "tuple",
                                       "range", "complex", "Tensor", NULL };
  const char *name = ts_callable_get_name (type) ?: "";

  if (type->kind == TS_VALUE_DTYPE && type->dtype == TS_BOOL)
    return x->kind == TS_VALUE_BOOL;
  if (g_str_equal (name, "int"))
    return x->kind == TS_VALUE_INT || x->kind == TS_VALUE_BOOL;
  if (g_str_equal (name, "dict"))
    return ts_is_mapping (x);
  if (g_str_equal (name, "param"))
    return x->kind == TS_VALUE_TENSOR && x->tensor->is_parameter;
  return g_strv_contains (plain, name) ? g_str_equal (name, ts_value_get_type_name (x)) : -1;
}

TsValue *
ts_builtin_isinstance (TsScript *script, TsArguments args)
{
  TsValue *given[2];
  int found = 0;

  if (!ts_bind_arguments (script, "isinstance", args, "x types", 2, given))
    return NULL;

  bool is_tuple = given[1]->kind == TS_VALUE_TUPLE;
  for (guint i = 0; found == 0 && i < (is_tuple ? given[1]->items->len : 1); i++)
    found = has_type (given[0], is_tuple ? ts_value_get_item (given[1], i) : given[1]);
  if (found < 0)
    return ts_script_fail (script,
                           "isinstance: a type is bool, int, float, str, list, tuple, dict, range, "
                           "torch.Tensor or nn.Parameter, or a tuple of them");
  return ts_value_new_bool (found);
}

TsValue *
ts_builtin_ord (TsScript *script, TsArguments args)
{
  TsValue *text;

  if (!ts_bind_arguments (script, "ord", args, "character", 1, &text))
    return NULL;
  if (text->kind != TS_VALUE_STRING || g_utf8_strlen (text->string, -1) != 1)
    return ts_script_fail (script, "ord: it takes a string of one character");
  return ts_value_new_int (g_utf8_get_char (text->string));
}

TsValue *
ts_builtin_chr (TsScript *script, TsArguments args)
{
  char text[8] = { 0 };
  TsValue *given;
  int64_t code = 0;

  if (!ts_bind_arguments (script, "chr", args, "code", 1, &given)
      || !ts_to_integer (script, "chr", given, &code))
    return NULL;
  if (code < 1 || code > G_MAXINT32 || !g_unichar_validate ((gunichar) code))
    return ts_script_fail (script, "chr: a string can hold no character %" PRId64, code);
  g_unichar_to_utf8 ((gunichar) code, text);
  return ts_value_new_string (text);
}

TsValue *
ts_builtin_repr (TsScript *script, TsArguments args)
{
  g_autoptr (GString) text = g_string_new (NULL);
  TsValue *x;

  return ts_bind_arguments (script, "repr", args, "x", 1, &x) && ts_append_repr (script, text, x)
             ? ts_value_new_string (text->str)
             : NULL;
}
