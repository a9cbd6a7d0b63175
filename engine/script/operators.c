/* Python's operators on every kind of value. */
#include "ops/complex-private.h"
#include "script/interpreter.h"

#include <inttypes.h>

#define MAX_COMPARED_DEPTH 64

/* The table's name for each operator, plain and in place. */
static const char *const tensor_ops[TS_N_OPERATORS][2] = {
  [TS_OPERATOR_ADD] = { "add", "add_" },
  [TS_OPERATOR_SUB] = { "sub", "sub_" },
  [TS_OPERATOR_MUL] = { "mul", "mul_" },
  [TS_OPERATOR_DIV] = { "div", "div_" },
  [TS_OPERATOR_FLOOR_DIV] = { "floor_divide", "floor_divide_" },
  [TS_OPERATOR_MOD] = { "remainder", "remainder_" },
  [TS_OPERATOR_POW] = { "pow", "pow_" },
  [TS_OPERATOR_MATMUL] = { "matmul" },
  [TS_OPERATOR_BIT_AND] = { "bitwise_and", "bitwise_and_" },
  [TS_OPERATOR_BIT_OR] = { "bitwise_or", "bitwise_or_" },
  [TS_OPERATOR_BIT_XOR] = { "bitwise_xor", "bitwise_xor_" },
  [TS_OPERATOR_SHIFT_LEFT] = { "bitwise_left_shift", "bitwise_left_shift_" },
  [TS_OPERATOR_SHIFT_RIGHT] = { "bitwise_right_shift", "bitwise_right_shift_" },
  [TS_OPERATOR_EQ] = { "eq" },
  [TS_OPERATOR_NE] = { "ne" },
  [TS_OPERATOR_LT] = { "lt" },
  [TS_OPERATOR_LE] = { "le" },
  [TS_OPERATOR_GT] = { "gt" },
  [TS_OPERATOR_GE] = { "ge" },
  [TS_OPERATOR_NEGATE] = { "neg" },
  [TS_OPERATOR_INVERT] = { "bitwise_not" },
};

bool
ts_get_truth (TsScript *script, TsValue *value, bool *truth)
{
  int64_t length = 1;

  if (value->kind == TS_VALUE_TENSOR) {
    if (ts_tensor_get_numel (value->tensor) != 1)
      return ts_script_fail (
          script, "a tensor of %" PRId64 " elements is neither true nor false; use any() or all()",
          ts_tensor_get_numel (value->tensor));

    g_autoptr (TsValue) number = ts_call_op_named (script, "item", TS_ARGUMENTS (value));
    return number && ts_get_truth (script, number, truth);
  }
  if (value->kind == TS_VALUE_STRING || ts_value_is_sequence (value) || ts_is_range (value)
      || ts_get_keyed (value))
    ts_get_length (script, value, &length);
  *truth = ts_value_is_number (value) || ts_value_is_complex (value)
               ? ts_value_get_complex (value) != 0
               : value->kind != TS_VALUE_NONE && length > 0;
  return true;
}

TsValue *
ts_apply_unary (TsScript *script, TsOperator op, TsValue *operand)
{
  bool truth;

  if (op == TS_OPERATOR_NOT)
    return ts_get_truth (script, operand, &truth) ? ts_value_new_bool (!truth) : NULL;
  if (operand->kind == TS_VALUE_TENSOR)
    return op == TS_OPERATOR_PLUS
               ? ts_value_ref (operand)
               : ts_call_op_named (script, tensor_ops[op][0], TS_ARGUMENTS (operand));
  if (ts_value_is_complex (operand) && op != TS_OPERATOR_INVERT)
    return op == TS_OPERATOR_PLUS ? ts_value_ref (operand)
                                  : ts_value_new_complex (-ts_value_get_complex (operand));
  if (operand->kind == TS_VALUE_FLOAT && op != TS_OPERATOR_INVERT)
    return ts_value_new_float (op == TS_OPERATOR_NEGATE ? -operand->number : operand->number);
  if (operand->kind != TS_VALUE_INT && operand->kind != TS_VALUE_BOOL)
    return ts_script_fail (script, "'%s' does not apply to %s", ts_operator_get_symbol (op),
                           ts_value_get_type_name (operand));
  if (op == TS_OPERATOR_INVERT)
    return ts_value_new_int (~operand->integer);

  g_autoptr (TsValue) zero = ts_value_new_int (0);
  return ts_number_apply (script, op == TS_OPERATOR_NEGATE ? TS_OPERATOR_SUB : TS_OPERATOR_ADD,
                          zero, operand);
}

static bool
is_same (const TsValue *a, const TsValue *b)
{
  if (a == b || a->kind != b->kind)
    return a == b;
  switch (a->kind) {
  case TS_VALUE_NONE:
  case TS_VALUE_ELLIPSIS:
    return true;
  case TS_VALUE_BOOL:
  case TS_VALUE_INT:
    return a->integer == b->integer;
  case TS_VALUE_DTYPE:
    return a->dtype == b->dtype;
  case TS_VALUE_TENSOR:
    return a->tensor == b->tensor;
  default:
    return false;
  }
}

static TsValue *
compare_integers (TsScript *script, TsOperator op, int64_t a, int64_t b)
{
  g_autoptr (TsValue) x = ts_value_new_int (a);
  g_autoptr (TsValue) y = ts_value_new_int (b);

  return ts_number_apply (script, op, x, y);
}

static TsValue *apply (TsScript *script, TsOperator op, TsValue *a, TsValue *b, int depth);

static bool
holds (TsScript *script, TsOperator op, TsValue *a, TsValue *b, int depth, bool *truth)
{
  g_autoptr (TsValue) result = apply (script, op, a, b, depth);

  return result && ts_get_truth (script, result, truth);
}

bool
ts_compare (TsScript *script, TsOperator op, TsValue *a, TsValue *b, bool *truth)
{
  return holds (script, op, a, b, 0, truth);
}

/* The first items that differ decide. */
static TsValue *
compare_sequences (TsScript *script, TsOperator op, const TsValue *a, const TsValue *b, int depth)
{
  if (depth > MAX_COMPARED_DEPTH)
    return ts_script_fail (script, "lists that nest more than %d deep cannot be compared",
                           MAX_COMPARED_DEPTH);
  for (guint i = 0; i < MIN (a->items->len, b->items->len); i++) {
    TsValue *x = ts_value_get_item (a, i), *y = ts_value_get_item (b, i);
    bool equal = is_same (x, y);

    if (!ts_script_may_go_on (script)
        || (!equal && !holds (script, TS_OPERATOR_EQ, x, y, depth + 1, &equal)))
      return NULL;
    if (!equal)
      return op <= TS_OPERATOR_NE ? ts_value_new_bool (op == TS_OPERATOR_NE)
                                  : apply (script, op, x, y, depth + 1);
  }
  return compare_integers (script, op, a->items->len, b->items->len);
}

static TsValue *
compare_keyed (TsScript *script, TsOperator op, const TsValue *a, const TsValue *b, int depth)
{
  bool equal = ts_dict_get_size (ts_get_keyed (a)) == ts_dict_get_size (ts_get_keyed (b));
  TsValue *key, *held;

  if (depth > MAX_COMPARED_DEPTH)
    return ts_script_fail (script, "dictionaries that nest more than %d deep cannot be compared",
                           MAX_COMPARED_DEPTH);
  for (guint cursor = 0; equal && ts_dict_next (ts_get_keyed (a), &cursor, &key, &held);) {
    equal = ts_dict_lookup (ts_get_keyed (b), key);
    if (!equal || ts_is_key_set (a))
      continue;

    g_autoptr (TsValue) x = ts_mapping_get (script, a, key);
    g_autoptr (TsValue) y = x ? ts_mapping_get (script, b, key) : NULL;
    if (!y || !ts_script_may_go_on (script)
        || (!is_same (x, y) && !holds (script, TS_OPERATOR_EQ, x, y, depth + 1, &equal)))
      return NULL;
  }
  return ts_value_new_bool (equal == (op == TS_OPERATOR_EQ));
}

static TsValue *
merge (TsScript *script, TsValue *a, TsValue *b)
{
  g_autoptr (TsValue) dict = ts_value_new_dict ();

  return ts_mapping_merge (script, dict, a) && ts_mapping_merge (script, dict, b)
             ? g_steal_pointer (&dict)
             : NULL;
}

static bool
contains (TsScript *script, TsValue *container, TsValue *wanted, bool *found)
{
  *found = false;
  if (container->kind == TS_VALUE_STRING && wanted->kind == TS_VALUE_STRING) {
    *found = strstr (container->string, wanted->string);
    return true;
  }
  if (ts_get_keyed (container)) {
    *found = ts_check_key (script, wanted) && ts_dict_lookup (ts_get_keyed (container), wanted);
    return !ts_scope_failed (script->s);
  }
  if (container->kind == TS_VALUE_TENSOR) {
    g_autoptr (TsValue) equal = ts_call_op_named (script, "eq", TS_ARGUMENTS (container, wanted));
    g_autoptr (TsValue) any = equal ? ts_call_op_named (script, "any", TS_ARGUMENTS (equal)) : NULL;

    return any && ts_get_truth (script, any, found);
  }
  for (int64_t position = 0; !*found;) {
    g_autoptr (TsValue) item = ts_iterate (script, container, &position);

    if (!item)
      break;
    *found = is_same (item, wanted);
    if (!*found)
      ts_compare (script, TS_OPERATOR_EQ, item, wanted, found);
  }
  return !ts_scope_failed (script->s);
}

static bool
is_repeatable (const TsValue *value)
{
  return value->kind == TS_VALUE_STRING || ts_value_is_sequence (value);
}

/* `times` copies of `a`, and then `b` unless that is NULL. */
static TsValue *
join (TsScript *script, TsValue *a, int64_t times, TsValue *b)
{
  bool is_text = a->kind == TS_VALUE_STRING;
  uint64_t length = is_text ? strlen (a->string) : a->items->len;

  times = length == 0 ? 0 : CLAMP (times, 0, TS_SCRIPT_MAX_LENGTH + 1);
  if (!ts_script_check_length (script, length * times + (is_text && b ? strlen (b->string) : 0)))
    return NULL;
  if (is_text) {
    g_autoptr (GString) text = g_string_new (NULL);

    while (times-- > 0)
      g_string_append (text, a->string);
    return ts_value_new_string (g_string_append (text, b ? b->string : "")->str);
  }

  g_autoptr (TsValue) joined = ts_value_new_sequence (a->kind);
  for (int64_t i = 0; i < times + (b != NULL); i++)
    if (!ts_sequence_extend (script, joined, i < times ? a : b))
      return NULL;
  return g_steal_pointer (&joined);
}

static bool
is_operand_of_tensor (const TsValue *value)
{
  return value->kind == TS_VALUE_TENSOR || ts_value_is_number (value)
         || ts_value_is_complex (value);
}

/* Two numbers of which one is complex, as tensors of double precision. */
static TsValue *
apply_to_complex (TsScript *script, TsOperator op, TsValue *a, TsValue *b)
{
  double _Complex number = ts_value_get_complex (a);
  GError *error = NULL;
  g_autoptr (TsTensor) tensor =
      ts_tensor_new_from_data (TS_COMPLEX128, TS_NO_INTS, &number, &error);

  if (!tensor)
    return ts_scope_take_error (script->s, error);
  if (op == TS_OPERATOR_DIV && ts_value_get_complex (b) == 0)
    return ts_script_fail (script, "division by zero");

  g_autoptr (TsValue) first = ts_value_new_tensor (tensor);
  g_autoptr (TsValue) result =
      ts_call_op_named (script, tensor_ops[op][0], TS_ARGUMENTS (first, b));
  return result ? ts_call_op_named (script, "item", TS_ARGUMENTS (result)) : NULL;
}

static TsValue *
apply_comparison (TsScript *script, TsOperator op, TsValue *a, TsValue *b, int depth)
{
  if (a->kind == b->kind && a->kind == TS_VALUE_STRING)
    return compare_integers (script, op, strcmp (a->string, b->string), 0);
  if (a->kind == b->kind && ts_value_is_sequence (a))
    return compare_sequences (script, op, a, b, depth);
  if (op <= TS_OPERATOR_NE && ts_get_keyed (a) && ts_get_keyed (b)
      && ts_is_key_set (a) == ts_is_key_set (b))
    return compare_keyed (script, op, a, b, depth);
  if (op == TS_OPERATOR_EQ || op == TS_OPERATOR_NE)
    return ts_value_new_bool (is_same (a, b) == (op == TS_OPERATOR_EQ));
  return ts_script_fail (script, "'%s' cannot compare %s with %s", ts_operator_get_symbol (op),
                         ts_value_get_type_name (a), ts_value_get_type_name (b));
}

static TsValue *
apply (TsScript *script, TsOperator op, TsValue *a, TsValue *b, int depth)
{
  bool found;

  if (op == TS_OPERATOR_IS || op == TS_OPERATOR_IS_NOT)
    return ts_value_new_bool (is_same (a, b) == (op == TS_OPERATOR_IS));
  if (op == TS_OPERATOR_IN || op == TS_OPERATOR_NOT_IN)
    return contains (script, b, a, &found) ? ts_value_new_bool (found == (op == TS_OPERATOR_IN))
                                           : NULL;
  if (ts_value_is_number (a) && ts_value_is_number (b))
    return ts_number_apply (script, op, a, b);
  if (is_operand_of_tensor (a) && is_operand_of_tensor (b))
    return a->kind == TS_VALUE_TENSOR || b->kind == TS_VALUE_TENSOR
               ? ts_call_op_named (script, tensor_ops[op][0], TS_ARGUMENTS (a, b))
               : apply_to_complex (script, op, a, b);
  if (op >= TS_OPERATOR_EQ)
    return apply_comparison (script, op, a, b, depth);
  if (op == TS_OPERATOR_BIT_OR && ts_is_mapping (a) && ts_is_mapping (b))
    return merge (script, a, b);
  if ((op == TS_OPERATOR_SUB || (op >= TS_OPERATOR_BIT_AND && op <= TS_OPERATOR_BIT_XOR))
      && ts_is_key_set (a) && ts_get_keyed (b))
    return ts_key_set_combine (script, op, a, b);
  if (op == TS_OPERATOR_ADD && a->kind == b->kind && is_repeatable (a))
    return join (script, a, 1, b);
  if (op == TS_OPERATOR_MUL && is_repeatable (a) && b->kind == TS_VALUE_INT)
    return join (script, a, b->integer, NULL);
  if (op == TS_OPERATOR_MUL && is_repeatable (b) && a->kind == TS_VALUE_INT)
    return join (script, b, a->integer, NULL);
  if (op == TS_OPERATOR_MOD && a->kind == TS_VALUE_STRING)
    return ts_format_percent (script, a->string, b);
  return ts_script_fail (script, "'%s' does not apply to %s and %s", ts_operator_get_symbol (op),
                         ts_value_get_type_name (a), ts_value_get_type_name (b));
}

TsValue *
ts_apply_binary (TsScript *script, TsOperator op, TsValue *a, TsValue *b)
{
  return apply (script, op, a, b, 0);
}

TsValue *
ts_apply_in_place (TsScript *script, TsOperator op, TsValue *a, TsValue *b)
{
  if (a->kind == TS_VALUE_TENSOR && is_operand_of_tensor (b) && tensor_ops[op][1])
    return ts_call_op_named (script, tensor_ops[op][1], TS_ARGUMENTS (a, b));
  if (a->kind == TS_VALUE_DICT && op == TS_OPERATOR_BIT_OR)
    return ts_dict_update (script, a, b) ? ts_value_ref (a) : NULL;
  if (a->kind == TS_VALUE_LIST && op == TS_OPERATOR_ADD)
    return ts_list_extend (script, a, b) ? ts_value_ref (a) : NULL;
  return apply (script, op, a, b, 0);
}
