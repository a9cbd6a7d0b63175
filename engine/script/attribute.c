/* What follows a dot: attributes, methods, and those of lists and tuples in particular. */
#include "core/autograd.h"
#include "ops/aliasing.h"
#include "ops/complex-private.h"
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
  if (g_str_equal (name, "is_cuda"))
    return ts_value_new_bool (false);
  if (g_str_equal (name, "numpy"))
    return ts_script_fail (script,
                           "a script has no NumPy, and a tensor needs no numpy(): leave it out");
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
  if (g_str_equal (name, "mH") || g_str_equal (name, "H"))
    return ts_call_op_named (script, "adjoint", TS_ARGUMENTS (value));
  if (g_strv_contains (computed, name))
    return ts_call_op_named (script, name, TS_ARGUMENTS (value));

  const TsOp *op = ts_op_find_method (name);
  return op ? ts_callable_new_op (op, value) : ts_fail_unknown_method (script, name);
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
  } else if (is_tensor && ts_is_complex (object->tensor)
             && (g_str_equal (name, "real") || g_str_equal (name, "imag"))) {
    g_autoptr (TsValue) part = ts_call_op_named (script, name, TS_ARGUMENTS (object));

    result = part ? ts_call_op_named (script, "copy_", TS_ARGUMENTS (part, value)) : NULL;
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
  if (!ts_check_item (script, list, args[0])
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

  if (!ts_to_integer (script, "insert", args[0], &at) || !ts_check_item (script, list, args[1])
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
sequence_count (TsScript *script, TsValue *sequence, TsValue **args)
{
  int64_t count = 0;
  bool equal;

  for (guint i = 0; i < sequence->items->len; i++) {
    if (!ts_compare (script, TS_OPERATOR_EQ, ts_value_get_item (sequence, i), args[0], &equal))
      return NULL;
    count += equal;
  }
  return ts_value_new_int (count);
}

static TsValue *
list_remove (TsScript *script, TsValue *list, TsValue **args)
{
  g_autoptr (TsValue) index = sequence_index (script, list, args);

  return index && ts_delete_index (script, list, index) ? ts_value_new_none () : NULL;
}

static TsValue *
list_clear (TsScript *script, TsValue *list, TsValue **args)
{
  g_ptr_array_set_size (list->items, 0);
  return ts_value_new_none ();
}

static TsValue *
list_copy (TsScript *script, TsValue *list, TsValue **args)
{
  return ts_to_sequence (script, TS_VALUE_LIST, list);
}

static TsValue *
list_reverse (TsScript *script, TsValue *list, TsValue **args)
{
  ts_sequence_reverse (list);
  return ts_value_new_none ();
}

static TsValue *
list_sort (TsScript *script, TsValue *list, TsValue **args)
{
  g_autoptr (TsValue) none = ts_value_new_none ();
  g_autoptr (TsValue) sorted = ts_builtin_find ("sorted")->func (
      script, TS_ARGUMENTS (list, args[0] ?: none, args[1] ?: none));

  return sorted && ts_check_item (script, list, sorted) && ts_value_refill (list, sorted)
             ? g_steal_pointer (&none)
             : NULL;
}

/* Of a shape. */
static TsValue *
tuple_numel (TsScript *script, TsValue *tuple, TsValue **args)
{
  return ts_builtin_find ("math.prod")->func (script, TS_ARGUMENTS (tuple));
}

static const TsPlainMethod sequence_methods[] = {
  { "list.append", "item", 1, list_append },
  { "list.clear", "", 0, list_clear },
  { "list.copy", "", 0, list_copy },
  { "list.count", "item", 1, sequence_count },
  { "list.extend", "items", 1, list_extend },
  { "list.index", "item", 1, sequence_index },
  { "list.insert", "index item", 2, list_insert },
  { "list.pop", "index", 0, list_pop },
  { "list.remove", "item", 1, list_remove },
  { "list.reverse", "", 0, list_reverse },
  { "list.sort", "key reverse", 0, list_sort },
  { "tuple.count", "item", 1, sequence_count },
  { "tuple.index", "item", 1, sequence_index },
  { "tuple.numel", "", 0, tuple_numel },
  { 0 },
};

/* The method whose name is `type`, a dot and `name`. */
static const TsPlainMethod *
find_method (const char *type, const char *name)
{
  const TsPlainMethod *method = g_str_equal (type, "dict")  ? ts_dict_methods
                                : g_str_equal (type, "str") ? ts_string_methods
                                                            : sequence_methods;
  size_t n = strlen (type);

  for (; method->name; method++)
    if (strncmp (method->name, type, n) == 0 && method->name[n] == '.'
        && g_str_equal (method->name + n + 1, name))
      return method;
  return NULL;
}

static const TsPlainMethod *
find_method_of (const TsValue *self, const char *name)
{
  return find_method (ts_is_mapping (self) ? "dict" : ts_value_get_type_name (self), name);
}

TsValue *
ts_method_new_hollow (const char *operation)
{
  g_auto (GStrv) words = g_strsplit (operation, ".", 2);
  const TsPlainMethod *method = words[0] && words[1] ? find_method (words[0], words[1]) : NULL;
  const TsOp *op = ts_op_find_method (operation);

  if (method)
    return ts_callable_new_method (method, NULL);
  return op ? ts_callable_new_op (op, NULL) : NULL;
}

TsValue *
ts_get_attribute (TsScript *script, TsValue *object, const char *name)
{
  if (object->kind == TS_VALUE_TENSOR)
    return get_tensor_attribute (script, object, name);
  if (object->kind == TS_VALUE_DTYPE && g_str_equal (name, "is_floating_point"))
    return ts_value_new_bool (ts_dtype_is_float (object->dtype));
  if (object->kind == TS_VALUE_DTYPE && g_str_equal (name, "is_complex"))
    return ts_value_new_bool (ts_dtype_is_complex (object->dtype));
  if (ts_value_is_complex (object) && (g_str_equal (name, "real") || g_str_equal (name, "imag")))
    return ts_value_new_float (((const double *) object->data)[*name == 'i']);
  if (ts_is_module (object))
    return ts_module_get (script, object, name);
  for (guint i = 0; object->kind == TS_VALUE_TUPLE && object->fields && i < object->items->len; i++)
    if (g_str_equal (name, object->fields[i]))
      return ts_value_ref (ts_value_get_item (object, i));

  const TsPlainMethod *method = find_method_of (object, name);
  if (method)
    return ts_callable_new_method (method, object);
  if (ts_is_mapping (object))
    return ts_script_fail (script, "a dictionary has no attribute '%s'; a key is written ['%s']",
                           name, name);
  return ts_script_fail (script, "a value of type %s has no attribute '%s'",
                         ts_value_get_type_name (object), name);
}

TsValue *
ts_call_method (TsScript *script, const char *name, TsArguments args)
{
  TsValue *self = args.values[0];
  TsArguments rest = { args.values + 1, args.n - 1, args.keywords, args.n_keywords };
  const TsOp *op = self->kind == TS_VALUE_TENSOR ? ts_op_find_method (name) : NULL;

  if (op)
    return ts_call_op (script, op, args);

  const TsPlainMethod *method = find_method_of (self, name);
  if (g_strcmp0 (ts_callable_get_name (self), "dict") == 0 && g_str_equal (name, "fromkeys"))
    method = &ts_dict_from_keys;
  if (method)
    return ts_call_plain_method (script, method, self, rest);

  g_autoptr (TsValue) attribute = ts_get_attribute (script, self, name);
  return attribute ? ts_call_value (script, attribute, rest) : NULL;
}

/* NULL with the scope working if there is no such attribute and `may_lack` it. */
static TsValue *
find_attribute (TsScript *script, const char *function, TsValue **given, bool may_lack)
{
  if (given[1]->kind != TS_VALUE_STRING)
    return ts_script_fail (script, "%s: the name must be a string, not %s", function,
                           ts_value_get_type_name (given[1]));

  TsValue *value = ts_get_attribute (script, given[0], ts_intern (given[1]->string));
  if (!value && may_lack)
    ts_scope_check (script->s, NULL);
  return value;
}

TsValue *
ts_builtin_getattr (TsScript *script, TsArguments args)
{
  TsValue *given[3];

  if (!ts_bind_arguments (script, "getattr", args, "x name default", 2, given))
    return NULL;

  TsValue *value = find_attribute (script, "getattr", given, args.n == 3);
  return value || ts_scope_failed (script->s) ? value
         : given[2]                           ? ts_value_ref (given[2])
                                              : ts_value_new_none ();
}

TsValue *
ts_builtin_hasattr (TsScript *script, TsArguments args)
{
  TsValue *given[2];

  if (!ts_bind_arguments (script, "hasattr", args, "x name", 2, given))
    return NULL;

  g_autoptr (TsValue) value = find_attribute (script, "hasattr", given, true);
  return ts_scope_failed (script->s) ? NULL : ts_value_new_bool (value != NULL);
}
