/* Calling what is not written in a script: the table's operations, with their sites, and the
 * built-in functions. */
#include "script/interpreter.h"

typedef struct {
  const TsOp *op;
  TsValue *self;
  const TsPlainMethod *method; /* in place of `op` */
} Operation;

/* A built-in function needs its interpreter when an operation such as map calls it back. */
static _Thread_local TsScript *calling_script;

TsValue *
ts_call_plain_method (TsScript *script, const TsPlainMethod *method, TsValue *self,
                      TsArguments args)
{
  TsValue *bound[3];

  if (*method->parameters != '*')
    return ts_bind_arguments (script, strchr (method->name, '.') + 1, args, method->parameters,
                              method->n_required, bound)
               ? method->func (script, self, bound)
               : NULL;

  g_autoptr (TsValue) positional = ts_value_new_sequence (TS_VALUE_TUPLE);
  g_autoptr (TsValue) named = ts_value_new_dict ();
  int n_positional = args.n - args.n_keywords;

  ts_script_note_files (script, args.values, args.n);
  for (int i = 0; i < n_positional; i++)
    ts_value_take_item (positional, ts_value_ref (args.values[i]));
  for (int k = 0; k < args.n_keywords; k++) {
    g_autoptr (TsValue) key = ts_value_new_string (args.keywords[k]);

    ts_dict_set (named, key, args.values[n_positional + k]);
  }
  return method->func (script, self, (TsValue *[]){ positional, named });
}

static TsValue *
call_operation (TsScript *script, const Operation *operation, TsArguments args)
{
  if (operation->method)
    return operation->self
               ? ts_call_plain_method (script, operation->method, operation->self, args)
               : ts_script_fail (script, "%s: it has lost its value", operation->method->name);
  if (!operation->self)
    return ts_call_op (script, operation->op, args);

  g_autofree TsValue **values = g_new (TsValue *, args.n + 1);
  values[0] = operation->self;
  for (int i = 0; i < args.n; i++)
    values[i + 1] = args.values[i];
  return ts_call_op (script, operation->op,
                     (TsArguments){ values, args.n + 1, args.keywords, args.n_keywords });
}

static TsValue *
call_back_operation (TsScope *s, gpointer data, TsValue *const *args, int n_args)
{
  if (!calling_script)
    return ts_fail (s, "a script's function cannot be called outside it");
  return call_operation (calling_script, data, (TsArguments){ args, n_args });
}

static void
describe_operation (gpointer data, GString *text)
{
  const TsOp *op = ((Operation *) data)->op;

  if (!op)
    g_string_append_printf (text, "<method %s>", ((Operation *) data)->method->name);
  else
    g_string_append_printf (text, "<%s: %s>", ts_op_get_signature (op), ts_op_get_help (op));
}

static void
free_operation (gpointer data)
{
  g_clear_pointer (&((Operation *) data)->self, ts_value_unref);
  g_free (data);
}

static const TsObjectClass operation_class = { "function", call_back_operation, describe_operation,
                                               free_operation };

TsValue *
ts_callable_new_op (const TsOp *op, TsValue *self)
{
  Operation *operation = g_new (Operation, 1);

  *operation = (Operation){ op, self ? ts_value_ref (self) : NULL };
  return ts_value_new_object (&operation_class, operation);
}

TsValue *
ts_callable_new_method (const TsPlainMethod *method, TsValue *self)
{
  TsValue *callable = ts_callable_new_op (NULL, self);

  ((Operation *) callable->data)->method = method;
  return callable;
}

const char *
ts_method_get_operation (const TsValue *value)
{
  bool is_operation = value->kind == TS_VALUE_OBJECT && value->klass == &operation_class;

  if (!is_operation || !ts_method_get_self (value))
    return NULL;
  if (((Operation *) value->data)->method)
    return ((Operation *) value->data)->method->name;

  const char *name = ts_op_get_name (((Operation *) value->data)->op);
  return name + (g_str_has_prefix (name, "Tensor.") ? strlen ("Tensor.") : 0);
}

TsValue *
ts_method_get_self (const TsValue *value)
{
  return ((Operation *) value->data)->self;
}

void
ts_method_set_self (TsValue *value, TsValue *self)
{
  Operation *operation = value->data;
  g_autofree char *type = g_strconcat (ts_value_get_type_name (self), ".", NULL);

  if (!operation->self
      && g_str_has_prefix (operation->method ? operation->method->name : "Tensor.", type))
    operation->self = ts_value_ref (self);
}

/* `abs` or `max` of a tensor is the table's; of anything else, Python's. */
static TsValue *
call_builtin (TsScript *script, const TsBuiltin *builtin, TsArguments args)
{
  bool is_for_table = !builtin->info.help && args.n > 0 && args.values[0]->kind == TS_VALUE_TENSOR
                      && ts_op_find (builtin->info.name);

  if (!g_str_equal (builtin->info.name, "len"))
    ts_script_note_files (script, args.values, args.n);
  return is_for_table ? ts_call_op_named (script, builtin->info.name, args)
                      : builtin->func (script, args);
}

static TsValue *
call_back_builtin (TsScope *s, gpointer data, TsValue *const *args, int n_args)
{
  if (!calling_script)
    return ts_fail (s, "a script's function cannot be called outside it");
  return call_builtin (calling_script, data, (TsArguments){ args, n_args });
}

static void
describe_builtin (gpointer data, GString *text)
{
  g_string_append_printf (text, "<function %s>", ((const TsBuiltin *) data)->info.name);
}

static const TsObjectClass builtin_class = { "function", call_back_builtin, describe_builtin };

TsValue *
ts_callable_new_builtin (const TsBuiltin *builtin)
{
  return ts_value_new_object (&builtin_class, (gpointer) builtin);
}

const char *
ts_callable_get_name (const TsValue *value)
{
  const TsObjectClass *klass = value->kind == TS_VALUE_OBJECT ? value->klass : NULL;

  if (klass == &operation_class && !((Operation *) value->data)->self
      && ((Operation *) value->data)->op)
    return ts_op_get_name (((Operation *) value->data)->op);
  return klass == &builtin_class ? ((const TsBuiltin *) value->data)->info.name : NULL;
}

bool
ts_is_native (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT
         && (value->klass == &operation_class || value->klass == &builtin_class);
}

TsValue *
ts_call_native (TsScript *script, const TsValue *callee, TsArguments args)
{
  return callee->klass == &operation_class ? call_operation (script, callee->data, args)
                                           : call_builtin (script, callee->data, args);
}

/* The table knows neither ranges nor Python's `int` and `float`, which PyTorch takes as lists and
 * as dtypes. Ranges are looked for one level down too, for `x[range(n), y]`. */
static bool
needs_translation (const TsValue *value, int depth)
{
  if (value->kind == TS_VALUE_OBJECT && value->klass == &builtin_class)
    return g_str_equal (ts_callable_get_name (value), "int")
           || g_str_equal (ts_callable_get_name (value), "float");
  for (guint i = 0; depth > 0 && ts_value_is_sequence (value) && i < value->items->len; i++)
    if (needs_translation (ts_value_get_item (value, i), depth - 1))
      return true;
  return ts_is_range (value);
}

static TsValue *
translate (TsScript *script, TsValue *value, int depth)
{
  if (!needs_translation (value, depth))
    return ts_value_ref (value);
  if (ts_is_range (value))
    return ts_range_to_list (script, value);
  if (value->kind == TS_VALUE_OBJECT)
    return ts_value_new_dtype (g_str_equal (ts_callable_get_name (value), "int") ? TS_INT64
                                                                                 : TS_FLOAT64);

  g_autoptr (TsValue) copy = ts_value_new_sequence (value->kind);
  for (guint i = 0; i < value->items->len; i++) {
    TsValue *item = translate (script, ts_value_get_item (value, i), depth - 1);

    if (!item)
      return NULL;
    ts_value_take_item (copy, item);
  }
  return g_steal_pointer (&copy);
}

static TsValue *
call_at_site (TsScript *script, const TsOp *op, TsArguments args)
{
  TsScope *s = script->s;
  const TsSyntax *node = script->node;
  g_autoptr (TsSite) outer_site =
      ts_scope_get_site (s) ? ts_site_ref (ts_scope_get_site (s)) : NULL;
  g_autoptr (TsSite) site =
      ts_site_new (ts_op_get_name (op), script->file, ts_call_get_path (script->call),
                   node ? node->line : 0, node ? node->column : 0);
  TsScript *outer_script = calling_script;
  guint mark = ts_scope_mark (s);

  ts_script_note_files (script, args.values, args.n);
  if (script->has_used_files && args.n > 0
      && (g_str_equal (site->operation, "backward") || g_str_equal (site->operation, "grad")))
    ts_script_note_files_behind (script, args.values[0]);

  calling_script = script;
  ts_scope_set_site (s, site);
  g_autoptr (TsValue) result =
      ts_op_call (s, op, args.values, args.n, args.keywords, args.n_keywords);
  ts_scope_set_site (s, outer_site);
  calling_script = outer_script;

  if (result && script->observer)
    script->observer (site, args.values, args.n, result, script->observer_data);
  if (result && script->hooks.operation)
    script->hooks.operation (site, args.values, args.n, result, script->hook_data);
  ts_scope_release (s, mark);
  return ts_scope_failed (s) ? NULL : g_steal_pointer (&result);
}

TsValue *
ts_call_op (TsScript *script, const TsOp *op, TsArguments args)
{
  bool is_plain = true;

  /* PyTorch has two operations of this name. */
  if (args.n == 1 && args.n_keywords == 0 && g_str_equal (ts_op_get_name (op), "where")) {
    g_autoptr (TsValue) as_tuple = ts_value_new_bool (true);

    return ts_call_op (script, ts_op_find ("nonzero"), TS_ARGUMENTS (args.values[0], as_tuple));
  }
  for (int i = 0; i < args.n && is_plain; i++)
    is_plain = !needs_translation (args.values[i], 1);
  if (is_plain)
    return call_at_site (script, op, args);

  g_autoptr (TsValue) values = ts_value_new_sequence (TS_VALUE_TUPLE);
  for (int i = 0; i < args.n; i++) {
    TsValue *value = translate (script, args.values[i], 1);

    if (!value)
      return NULL;
    ts_value_take_item (values, value);
  }
  args.values = (TsValue **) values->items->pdata;
  return call_at_site (script, op, args);
}

TsValue *
ts_call_op_named (TsScript *script, const char *name, TsArguments args)
{
  const TsOp *op = ts_op_find (name);

  return op ? ts_call_op (script, op, args) : ts_fail_unknown_method (script, name);
}

bool
ts_bind_arguments (TsScript *script, const char *function, TsArguments args, const char *names,
                   int n_required, TsValue **bound)
{
  g_auto (GStrv) parameters = g_strsplit (names, " ", -1);
  int n_parameters = (int) g_strv_length (parameters), n_positional = args.n - args.n_keywords;

  for (int i = 0; i < n_parameters; i++)
    bound[i] = i < n_positional ? args.values[i] : NULL;
  if (n_positional > n_parameters)
    return ts_script_fail (script, "%s: it takes at most %d argument%s, not %d", function,
                           n_parameters, n_parameters == 1 ? "" : "s", n_positional);

  for (int k = 0; k < args.n_keywords; k++) {
    int i = 0;

    while (i < n_parameters && !g_str_equal (parameters[i], args.keywords[k]))
      i++;
    if (i == n_parameters)
      return ts_script_fail (script, "%s: it has no parameter '%s'", function, args.keywords[k]);
    if (bound[i])
      return ts_script_fail (script, "%s: '%s' is given twice", function, args.keywords[k]);
    bound[i] = args.values[n_positional + k];
  }
  for (int i = 0; i < n_required; i++)
    if (!bound[i])
      return ts_script_fail (script, "%s: the argument '%s' is missing", function, parameters[i]);
  return true;
}
