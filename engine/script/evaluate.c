/* Expressions. */
#include "core/scope-private.h"
#include "script/interpreter.h"

/* Calls and nesting multiply, so their sum is bounded too: this is what protects the C stack. */
#define MAX_DEPTH 2000

bool
ts_evaluate_truth (TsScript *script, const TsSyntax *node, bool *truth)
{
  g_autoptr (TsValue) value = ts_evaluate (script, node);

  if (value && ts_get_truth (script, value, truth))
    return true;
  ts_script_blame (script, node);
  return false;
}

/* Appends a node's value to a sequence, or all of its items if it is starred. */
static bool
append_item (TsScript *script, TsValue *sequence, const TsSyntax *node)
{
  bool is_wrapped = node && (node->kind == TS_SYNTAX_STAR || node->kind == TS_SYNTAX_KEYWORD);
  g_autoptr (TsValue) value =
      node ? ts_evaluate (script, is_wrapped ? node->children[0] : node) : ts_value_new_none ();

  if (!value)
    return false;
  if (node && node->kind == TS_SYNTAX_STAR)
    return ts_sequence_extend (script, sequence, value);
  ts_value_take_item (sequence, g_steal_pointer (&value));
  return ts_script_check_length (script, sequence->items->len);
}

static TsValue *
evaluate_sequence (TsScript *script, const TsSyntax *node, TsValueKind kind)
{
  g_autoptr (TsValue) sequence = ts_value_new_sequence (kind);

  for (int i = 0; i < node->n_children; i++)
    if (!append_item (script, sequence, node->children[i]))
      return NULL;
  return g_steal_pointer (&sequence);
}

static bool
add_entries (TsScript *script, TsValue *dict, const TsSyntax *node)
{
  for (int i = 0; i < node->n_children; i += 2) {
    const TsSyntax *first = node->children[i], *second = node->children[i + 1];
    g_autoptr (TsValue) key = first ? ts_evaluate (script, first) : NULL;
    g_autoptr (TsValue) value = key || !first ? ts_evaluate (script, second) : NULL;

    if (!value
        || !(key ? ts_mapping_set (script, dict, key, value)
                 : ts_mapping_merge (script, dict, value))) {
      ts_script_blame (script, first ?: second);
      return false;
    }
  }
  return true;
}

static TsValue *
evaluate_dict (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) dict = ts_value_new_dict ();

  return add_entries (script, dict, node) ? g_steal_pointer (&dict) : NULL;
}

/* Appends the values of `**node` to a call's, and their keys to its keywords. */
static bool
unpack_keywords (TsScript *script, const TsSyntax *node, TsValue *values, GPtrArray *keywords)
{
  g_autoptr (TsValue) given = ts_evaluate (script, node);
  g_autoptr (TsValue) dict = ts_value_new_dict ();
  TsValue *key, *value;

  if (!given || !ts_mapping_merge (script, dict, given))
    return false;
  for (guint cursor = 0; ts_dict_next (dict, &cursor, &key, &value);) {
    if (key->kind != TS_VALUE_STRING)
      return ts_script_fail (script, "a keyword is a string, not %s", ts_value_get_type_name (key));
    g_ptr_array_add (keywords, (gpointer) ts_intern (key->string));
    ts_value_take_item (values, ts_value_ref (value));
  }
  return ts_script_check_length (script, values->items->len);
}

static bool
check_keywords (TsScript *script, const GPtrArray *keywords)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < keywords->len; i++)
    if (!g_hash_table_add (seen, keywords->pdata[i]))
      return ts_script_fail (script, "'%s' is given twice", (const char *) keywords->pdata[i]);
  return true;
}

static TsValue *
evaluate_slice (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) parts = evaluate_sequence (script, node, TS_VALUE_TUPLE);
  g_autoptr (TsValue) slice = ts_value_new_sequence (TS_VALUE_SLICE);

  for (int i = 0; parts && i < 3; i++) {
    TsValue *part = ts_value_get_item (parts, i);
    int64_t integer = 0;

    if (part->kind != TS_VALUE_NONE && !ts_to_integer (script, "a slice", part, &integer))
      return NULL;
    ts_value_take_item (slice, part->kind == TS_VALUE_NONE ? ts_value_new_none ()
                                                           : ts_value_new_int (integer));
  }
  return parts ? g_steal_pointer (&slice) : NULL;
}

/* The sum in `relu(linear(...))` has no name, so the ReLU may take its memory. */
static TsTensor *
find_spare (TsScript *script, const TsValue *function, TsArguments args)
{
  if (!script->s->is_unseen || args.n != 1 || args.values[0]->kind != TS_VALUE_TENSOR
      || args.values[0]->ref_count != 1)
    return NULL;
  return g_strcmp0 (ts_callable_get_name (function), "relu") == 0 ? args.values[0]->tensor : NULL;
}

static TsValue *
evaluate_call (TsScript *script, const TsSyntax *node)
{
  const TsSyntax *callee = node->children[0];
  bool is_method = callee->kind == TS_SYNTAX_ATTRIBUTE;
  g_autoptr (TsValue) function = ts_evaluate (script, is_method ? callee->children[0] : callee);
  g_autoptr (TsValue) values = ts_value_new_sequence (TS_VALUE_TUPLE);
  g_autoptr (GPtrArray) keywords = NULL;
  bool has_unpacked = false;

  if (!function)
    return NULL;
  if (is_method && ts_is_module (function)) {
    g_autoptr (TsValue) module = function;

    is_method = false;
    if (!(function = ts_module_get (script, module, callee->name)))
      return NULL;
  }
  if (is_method)
    ts_value_take_item (values, ts_value_ref (function));

  for (int i = 1; i < node->n_children; i++) {
    const TsSyntax *argument = node->children[i];
    bool is_keyword = argument->kind == TS_SYNTAX_KEYWORD, unpacks = is_keyword && !argument->name;

    if (is_keyword && !keywords)
      keywords = g_ptr_array_new ();
    if (!(unpacks ? unpack_keywords (script, argument->children[0], values, keywords)
                  : append_item (script, values, argument)))
      return NULL;
    if (is_keyword && !unpacks)
      g_ptr_array_add (keywords, (gpointer) argument->name);
    has_unpacked |= unpacks;
  }
  if (has_unpacked && !check_keywords (script, keywords))
    return NULL;

  TsArguments args = { (TsValue **) values->items->pdata, (int) values->items->len,
                       keywords ? (const char **) keywords->pdata : NULL,
                       keywords ? (int) keywords->len : 0 };
  script->node = node;
  if (is_method)
    return ts_call_method (script, callee->name, args);

  script->s->spare = find_spare (script, function, args);
  TsValue *result = ts_call_value (script, function, args);
  script->s->spare = NULL;
  return result;
}

/* Runs the clauses from number `at` on. The first loop's sequence comes from outside the frame. */
static bool
comprehend (TsScript *script, const TsSyntax *node, int at, TsValue *outermost, TsValue *list)
{
  bool holds = true;

  for (; holds && at < node->n_children && node->children[at]->kind != TS_SYNTAX_FOR; at++)
    if (!ts_evaluate_truth (script, node->children[at], &holds))
      return false;
  if (!holds)
    return true;
  if (at == node->n_children)
    return list->kind == TS_VALUE_DICT ? add_entries (script, list, node->children[0])
                                       : append_item (script, list, node->children[0]);

  const TsSyntax *loop = node->children[at];
  g_autoptr (TsValue) items =
      outermost ? ts_value_ref (outermost) : ts_evaluate (script, loop->children[1]);
  script->depth++;
  for (int64_t position = 0; items;) {
    script->node = loop;
    g_autoptr (TsValue) item = ts_iterate (script, items, &position);

    if (!item || !ts_assign (script, loop->children[0], item)
        || !comprehend (script, node, at + 1, NULL, list))
      break;
  }
  script->depth--;
  return !ts_scope_failed (script->s);
}

static TsValue *
evaluate_comprehension (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) outermost = ts_evaluate (script, node->children[1]->children[1]);
  g_autoptr (TsValue) list =
      node->op == TS_OPERATOR_BIT_OR ? ts_value_new_dict () : ts_value_new_sequence (TS_VALUE_LIST);

  if (!outermost)
    return NULL;

  TsStackFrame *outer = ts_call_frame_enter (script, node, script->frame);
  bool done = comprehend (script, node, 1, outermost, list);
  ts_call_frame_leave (script, outer);
  return done ? g_steal_pointer (&list) : NULL;
}

static TsValue *
evaluate_with_operands (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) first = ts_evaluate (script, node->children[0]);
  bool truth;

  if (!first)
    return NULL;
  script->node = node;
  if (node->kind == TS_SYNTAX_ATTRIBUTE)
    return ts_get_attribute (script, first, node->name);
  if (node->kind == TS_SYNTAX_UNARY)
    return ts_apply_unary (script, node->op, first);
  if (node->op == TS_OPERATOR_AND || node->op == TS_OPERATOR_OR) {
    if (!ts_get_truth (script, first, &truth))
      return NULL;
    return truth == (node->op == TS_OPERATOR_OR) ? g_steal_pointer (&first)
                                                 : ts_evaluate (script, node->children[1]);
  }

  g_autoptr (TsValue) second = ts_evaluate (script, node->children[1]);
  if (!second)
    return NULL;
  script->node = node;
  return node->kind == TS_SYNTAX_INDEX ? ts_get_index (script, first, second)
                                       : ts_apply_binary (script, node->op, first, second);
}

static TsValue *
evaluate_comparison (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) left = ts_evaluate (script, node->children[0]);

  for (int i = 1; left; i++) {
    const TsSyntax *link = node->children[i];
    g_autoptr (TsValue) right = ts_evaluate (script, link->children[0]);
    bool holds;

    script->node = link;
    g_autoptr (TsValue) result = right ? ts_apply_binary (script, link->op, left, right) : NULL;
    if (!result || i == node->n_children - 1)
      return g_steal_pointer (&result);
    if (!ts_get_truth (script, result, &holds))
      return NULL;
    if (!holds)
      return g_steal_pointer (&result);
    ts_value_unref (left);
    left = g_steal_pointer (&right);
  }
  return NULL;
}

static bool
append_field (TsScript *script, GString *text, const TsSyntax *field)
{
  g_autoptr (TsValue) value = ts_evaluate (script, field->children[0]);

  return value && ts_append_field (script, text, value, field->op == TS_OPERATOR_REPR, field->name);
}

static TsValue *
evaluate_format (TsScript *script, const TsSyntax *node)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < node->n_children; i++) {
    const TsSyntax *part = node->children[i];

    if (part->kind == TS_SYNTAX_CONSTANT)
      g_string_append (text, part->value->string);
    else if (!append_field (script, text, part))
      return NULL;
  }
  return ts_script_check_length (script, text->len) ? ts_value_new_string (text->str) : NULL;
}

static TsValue *
evaluate_node (TsScript *script, const TsSyntax *node)
{
  bool truth;

  switch (node->kind) {
  case TS_SYNTAX_CONSTANT:
    return ts_value_ref (node->value);
  case TS_SYNTAX_NAME:
    return ts_look_up (script, node->name);
  case TS_SYNTAX_CALL:
    return evaluate_call (script, node);
  case TS_SYNTAX_ATTRIBUTE:
  case TS_SYNTAX_INDEX:
  case TS_SYNTAX_UNARY:
  case TS_SYNTAX_BINARY:
    return evaluate_with_operands (script, node);
  case TS_SYNTAX_SLICE:
    return evaluate_slice (script, node);
  case TS_SYNTAX_TUPLE:
    return evaluate_sequence (script, node, TS_VALUE_TUPLE);
  case TS_SYNTAX_LIST:
    return evaluate_sequence (script, node, TS_VALUE_LIST);
  case TS_SYNTAX_DICT:
    return evaluate_dict (script, node);
  case TS_SYNTAX_COMPREHENSION:
    return evaluate_comprehension (script, node);
  case TS_SYNTAX_COMPARISON:
    return evaluate_comparison (script, node);
  case TS_SYNTAX_CONDITIONAL:
    if (!ts_evaluate_truth (script, node->children[0], &truth))
      return NULL;
    return ts_evaluate (script, node->children[truth ? 1 : 2]);
  case TS_SYNTAX_LAMBDA:
    return ts_function_new (script, node);
  case TS_SYNTAX_FORMAT:
    return evaluate_format (script, node);
  default:
    g_assert_not_reached ();
  }
}

TsValue *
ts_evaluate (TsScript *script, const TsSyntax *node)
{
  TsValue *value =
      ++script->depth > MAX_DEPTH
          ? ts_script_fail (script, "calls and expressions nest more than %d deep", MAX_DEPTH)
          : evaluate_node (script, node);

  script->depth--;
  if (!value)
    ts_script_blame (script, node);
  return value;
}
