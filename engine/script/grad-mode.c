/* What no_grad() and enable_grad() give to `with`. */
#include "script/interpreter.h"

static void
describe_grad_mode (gpointer enabled, GString *text)
{
  g_string_append (text, enabled ? "enable_grad()" : "no_grad()");
}

static const TsObjectClass grad_mode_class = { "grad mode", .describe = describe_grad_mode };

TsValue *
ts_grad_mode_new (bool enabled)
{
  return ts_value_new_object (&grad_mode_class, enabled ? (gpointer) &grad_mode_class : NULL);
}

bool
ts_is_grad_mode (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &grad_mode_class;
}
