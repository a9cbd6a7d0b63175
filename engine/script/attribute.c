/* What follows a dot: attributes, and the methods of tensors, lists and strings. */
#include "core/autograd.h"
#include "ops/aliasing.h"
#include "script/interpreter.h"

static void
describe_node (gpointer node, GString *text)
{
  const TsSite *site = ts_node_get_site (node);

  g_string_append_printf (text, "<%s>", site ? site->operation : ts_node_get_operation (node));
}

static const TsObjectClass node_class = { "grad_fn", .describe = describe_node,
                                          .free = (GDestroyNotify) ts_node_unref };

static TsNode *
get_grad_fn (TsTensor *tensor)
{
  TsNode *node = ts_tensor_get_node (tensor);

  return node && !ts_node_is_leaf (node) && ts_node_get_requires_grad (node) ? node : NULL;
}

static TsValue *
get_tensor_attribute (TsScript *script, TsValue *value, const char *name)
{
  static const char *const computed[] = { "T", "mT", "real", "imag", NULL };
  TsTensor *x = value->tensor;

  if (g_str_equal (name, "shape"))
    return ts_value_new_ints (ts_tensor_get_shape (x));
  if (g_str_equal (name, "ndim"))
    return ts_value_new_int (x->rank);
  if (g_str_equal (name, "dtype"))
    return ts_value_new_dtype (x->dtype);
  if (g_str_equal (name, "device"))
    return ts_value_new_string (ts_device_get_info (ts_tensor_get_device (x))->name);
  if (g_str_equal (name, "requires_grad"))
    return ts_value_new_bool (ts_tensor_get_requires_grad (x));
  if (g_str_equal (name, "is_leaf"))
    return ts_value_new_bool (!get_grad_fn (x));
  if (g_str_equal (name, "grad"))
    return ts_tensor_get_grad (x) ? ts_value_new_tensor (ts_aliasing_get_grad (x))
                                  : ts_value_new_none ();
  if (g_str_equal (name, "grad_fn"))
    return get_grad_fn (x) ? ts_value_new_object (&node_class, ts_node_ref (get_grad_fn (x)))
                           : ts_value_new_none ();
  if (g_str_equal (name, "data"))
    return ts_call_op_named (script, "detach", TS_ARGUMENTS (value));
  if (g_strv_contains (computed, name))
    return ts_call_op_named (script, name, TS_ARGUMENTS (value));

  const TsOp *op = ts_op_find_method (name);
  return op ? ts_callable_new_op (op, value) : ts_fail_unknown_method (script, name);
}

TsValue *
ts_get_attribute (TsScript *script, TsValue *object, const char *name)
{
  if (object->kind == TS_VALUE_TENSOR)
    return get_tensor_attribute (script, object, name);
  if (ts_is_module (object))
    return ts_module_get (script, object, name);
  for (guint i = 0; object->kind == TS_VALUE_TUPLE && object->fields && i < object->items->len; i++)
    if (g_str_equal (name, object->fields[i]))
      return ts_value_ref (ts_value_get_item (object, i));
  return ts_script_fail (script, "a value of type %s has no attribute '%s'",
                         ts_value_get_type_name (object), name);
}

static bool
set_grad (TsScript *script, TsTensor *x, const TsValue *grad)
{
  if (grad->kind != TS_VALUE_NONE
      && (grad->kind != TS_VALUE_TENSOR || grad->tensor == x || grad->tensor->dtype != x->dtype
          || !ts_ints_equal (ts_tensor_get_shape (grad->tensor), ts_tensor_get_shape (x))))
    return ts_script_fail (script,
                           "grad: it is None, or another tensor of the same shape and dtype");

  /* Without its history, since that may lead back to x. */
  g_autoptr (TsValue) plain =
      grad->kind == TS_VALUE_NONE
          ? NULL
          : ts_call_op_named (script, "detach", TS_ARGUMENTS ((TsValue *) grad));
  if (ts_scope_failed (script->s))
    return false;
  ts_tensor_set_grad (x, plain ? plain->tensor : NULL);
  return true;
}

bool
ts_set_attribute (TsScript *script, TsValue *object, const char *name, TsValue *value)
{
  bool is_tensor = object->kind == TS_VALUE_TENSOR;
  g_autoptr (TsValue) result = NULL;

  if (is_tensor && g_str_equal (name, "grad"))
    return set_grad (script, object->tensor, value);
  if (is_tensor && g_str_equal (name, "requires_grad")) {
    result = ts_call_op_named (script, "requires_grad_", TS_ARGUMENTS (object, value));
  } else if (is_tensor && g_str_equal (name, "data")) {
    TsScopeFlags flags = ts_scope_get_flags (script->s);

    ts_scope_set_flags (script->s, flags | TS_SCOPE_NO_GRAD);
    result = ts_call_op_named (script, "copy_", TS_ARGUMENTS (object, value));
    ts_scope_set_flags (script->s, flags);
  } else {
    ts_script_fail (script, "the attribute '%s' of a %s cannot be set", name,
                    ts_value_get_type_name (object));
  }
  return result != NULL;
}

static TsValue *
list_append (TsScript *script, TsValue *list, TsValue **args)
{
  if (!ts_list_check_item (script, list, args[0])
      || !ts_script_check_length (script, list->items->len + 1))
    return NULL;
  ts_value_take_item (list, ts_value_ref (args[0]));
  return ts_value_new_none ();
}

static TsValue *
list_extend (TsScript *script, TsValue *list, TsValue **args)
{
  return ts_list_extend (script, list, args[0]) ? ts_value_new_none () : NULL;
}

static TsValue *
list_insert (TsScript *script, TsValue *list, TsValue **args)
{
  int64_t at = 0, length = list->items->len;

  if (!ts_to_integer (script, "insert", args[0], &at) || !ts_list_check_item (script, list, args[1])
      || !ts_script_check_length (script, length + 1))
    return NULL;
  g_ptr_array_insert (list->items, (int) CLAMP (at < 0 ? at + length : at, 0, length),
                      ts_value_ref (args[1]));
  return ts_value_new_none ();
}

static TsValue *
list_pop (TsScript *script, TsValue *list, TsValue **args)
{
  int64_t at = -1;

  if (args[0] && !ts_to_integer (script, "pop", args[0], &at))
    return NULL;

  g_autoptr (TsValue) index = ts_value_new_int (at);
  TsValue *item = ts_get_index (script, list, index);
  if (item)
    g_ptr_array_remove_index (list->items, (guint) (at < 0 ? at + list->items->len : at));
  return item;
}

static TsValue *
sequence_index (TsScript *script, TsValue *sequence, TsValue **args)
{
  for (guint i = 0; i < sequence->items->len; i++) {
    bool equal;

    if (!ts_compare (script, TS_OPERATOR_EQ, ts_value_get_item (sequence, i), args[0], &equal))
      return NULL;
    if (equal)
      return ts_value_new_int (i);
  }
  return ts_script_fail (script, "index: the value is not in the %s",
                         ts_value_get_type_name (sequence));
}

static TsValue *
string_join (TsScript *script, TsValue *separator, TsValue **args)
{
  g_autoptr (TsValue) items = ts_to_sequence (script, TS_VALUE_TUPLE, args[0]);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; items && i < items->items->len; i++) {
    TsValue *item = ts_value_get_item (items, i);

    if (item->kind != TS_VALUE_STRING)
      return ts_script_fail (script, "join: it takes strings, not %s",
                             ts_value_get_type_name (item));
    if (!ts_append_str (script, g_string_append (text, i > 0 ? separator->string : ""), item))
      return NULL;
  }
  return items ? ts_value_new_string (text->str) : NULL;
}

static const struct {
  TsValueKind kind;
  const char *name, *parameters;
  int n_required;
  TsValue *(*func) (TsScript *script, TsValue *self, TsValue **args);
} methods[] = {
  { TS_VALUE_LIST, "append", "item", 1, list_append },
  { TS_VALUE_LIST, "extend", "items", 1, list_extend },
  { TS_VALUE_LIST, "insert", "index item", 2, list_insert },
  { TS_VALUE_LIST, "pop", "index", 0, list_pop },
  { TS_VALUE_LIST, "index", "item", 1, sequence_index },
  { TS_VALUE_TUPLE, "index", "item", 1, sequence_index },
  { TS_VALUE_STRING, "join", "items", 1, string_join },
};

TsValue *
ts_call_method (TsScript *script, const char *name, TsArguments args)
{
  TsValue *self = args.values[0], *bound[2];
  TsArguments rest = { args.values + 1, args.n - 1, args.keywords, args.n_keywords };
  const TsOp *op = self->kind == TS_VALUE_TENSOR ? ts_op_find_method (name) : NULL;

  if (op)
    return ts_call_op (script, op, args);
  for (size_t i = 0; i < G_N_ELEMENTS (methods); i++)
    if (methods[i].kind == self->kind && g_str_equal (methods[i].name, name))
      return ts_bind_arguments (script, name, rest, methods[i].parameters, methods[i].n_required,
                                bound)
                 ? methods[i].func (script, self, bound)
                 : NULL;

  g_autoptr (TsValue) attribute = ts_get_attribute (script, self, name);
  return attribute ? ts_call_value (script, attribute, rest) : NULL;
}
