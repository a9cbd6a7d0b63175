/* A script's values as an operation's arguments. */
#include "ops/complex-private.h"
#include "ops/signature.h"

void *
ts_refuse_argument (TsScope *s, const char *what, const char *wanted, const TsValue *value)
{
  return ts_fail (s, "%s must be %s, not %s", what, wanted, ts_value_get_type_name (value));
}

TsTensor *
ts_value_to_tensor (TsScope *s, const TsValue *value, const char *what)
{
  switch (value->kind) {
  case TS_VALUE_TENSOR:
    return value->tensor;
  case TS_VALUE_FLOAT:
    return ts_scalar (s, value->number);
  case TS_VALUE_INT:
    return ts_integer (s, value->integer);
  case TS_VALUE_BOOL:
    return ts_prim_number (s, TS_BOOL, &(bool){ value->integer });
  default:
    return ts_value_is_complex (value) ? ts_prim_number (s, TS_COMPLEX128, value->data)
                                       : ts_refuse_argument (s, what, "a tensor", value);
  }
}

bool
ts_value_is_one_element (const TsValue *value)
{
  return value->kind == TS_VALUE_TENSOR && ts_tensor_get_numel (value->tensor) == 1;
}

bool
ts_value_to_int (TsScope *s, const TsValue *value, const char *what, int64_t *integer)
{
  GError *error = NULL;

  if (value->kind == TS_VALUE_INT || value->kind == TS_VALUE_BOOL) {
    *integer = value->integer;
    return true;
  }
  if (!ts_value_is_one_element (value) || value->tensor->dtype > TS_INT64)
    return ts_refuse_argument (s, what, "an integer", value);
  return ts_tensor_read_into (value->tensor, TS_INT64, integer, 0, 1, &error) == 1
         || ts_scope_take_error (s, error);
}

TsTensor *
ts_call_function (TsScope *s, TsTensor *const *inputs, int n_inputs, gpointer function)
{
  const TsValue *callee = function;

  if (ts_scope_failed (s))
    return NULL;
  if (callee->kind != TS_VALUE_OBJECT || !callee->klass->call)
    return ts_refuse_argument (s, "the function", "something to call", callee);

  g_autoptr (TsValue) args = ts_value_new_tensors (inputs, n_inputs);
  const char *operation = g_steal_pointer (&s->operation);
  g_autoptr (TsValue) result =
      callee->klass->call (s, callee->data, (TsValue **) args->items->pdata, n_inputs);

  s->operation = operation;
  if (!result)
    return NULL;
  if (result->kind != TS_VALUE_TENSOR)
    return ts_refuse_argument (s, "the function's result", "a tensor", result);
  return ts_scope_take (s, ts_tensor_ref (result->tensor));
}
