/* Statements. */
#include "script/interpreter.h"

static bool
unpack (TsScript *script, const TsSyntax *targets, TsValue *value)
{
  g_autoptr (TsValue) items = ts_to_sequence (script, TS_VALUE_TUPLE, value);
  int n_plain = 0;

  if (!items)
    return false;
  for (int i = 0; i < targets->n_children; i++)
    n_plain += targets->children[i]->kind != TS_SYNTAX_STAR;

  int n_spare = (int) items->items->len - n_plain;
  if (n_spare < 0 || (n_spare > 0 && n_plain == targets->n_children))
    return ts_script_fail (script, "there are %u values to assign to %d targets", items->items->len,
                           n_plain);

  for (int i = 0, next = 0; i < targets->n_children; i++) {
    const TsSyntax *target = targets->children[i];
    g_autoptr (TsValue) item = NULL;

    if (target->kind == TS_SYNTAX_STAR) {
      target = target->children[0];
      item = ts_value_new_sequence (TS_VALUE_LIST);
      for (int j = 0; j < n_spare; j++)
        ts_value_take_item (item, ts_value_ref (ts_value_get_item (items, next++)));
    } else {
      item = ts_value_ref (ts_value_get_item (items, next++));
    }
    if (!ts_assign (script, target, item))
      return false;
  }
  return true;
}

/* A target whose object and index have been evaluated, since `+=` reads and writes it. */
typedef struct {
  const TsSyntax *node;
  TsValue *object, *index;
} Place;

static void
clear_place (Place *place)
{
  g_clear_pointer (&place->object, ts_value_unref);
  g_clear_pointer (&place->index, ts_value_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Place, clear_place)

static bool
find_place (TsScript *script, const TsSyntax *node, Place *place)
{
  place->node = node;
  if (node->n_children > 0 && !(place->object = ts_evaluate (script, node->children[0])))
    return false;
  return node->n_children < 2 || (place->index = ts_evaluate (script, node->children[1]));
}

static TsValue *
read_place (TsScript *script, const Place *place)
{
  script->node = place->node;
  if (place->index)
    return ts_get_index (script, place->object, place->index);
  return place->object ? ts_get_attribute (script, place->object, place->node->name)
                       : ts_evaluate (script, place->node);
}

static bool
write_place (TsScript *script, const Place *place, TsValue *value)
{
  script->node = place->node;
  if (place->index)
    return ts_set_index (script, place->object, place->index, value);
  if (place->object)
    return ts_set_attribute (script, place->object, place->node->name, value);

  ts_bind (script, place->node->name, value);
  if (script->hooks.assignment && value->kind == TS_VALUE_TENSOR) {
    g_autofree char *name = ts_call_qualify (script->call, place->node->name);

    script->hooks.assignment (name, value->tensor, script->hook_data);
  }
  return !ts_scope_failed (script->s);
}

bool
ts_assign (TsScript *script, const TsSyntax *target, TsValue *value)
{
  g_auto (Place) place = { 0 };

  script->node = target;
  if (target->kind == TS_SYNTAX_TUPLE || target->kind == TS_SYNTAX_LIST
          ? unpack (script, target, value)
          : find_place (script, target, &place) && write_place (script, &place, value))
    return true;
  ts_script_blame (script, target);
  return false;
}

static void
execute_assignment (TsScript *script, const TsSyntax *node)
{
  int n_targets = node->n_children - 1;
  g_autoptr (TsValue) value = ts_evaluate (script, node->children[n_targets]);

  for (int i = 0; value && i < n_targets; i++)
    if (!ts_assign (script, node->children[i], value))
      break;
}

static void
execute_augmentation (TsScript *script, const TsSyntax *node)
{
  g_auto (Place) place = { 0 };
  g_autoptr (TsValue) old =
      find_place (script, node->children[0], &place) ? read_place (script, &place) : NULL;
  g_autoptr (TsValue) operand = old ? ts_evaluate (script, node->children[1]) : NULL;

  script->node = node;
  g_autoptr (TsValue) result = operand ? ts_apply_in_place (script, node->op, old, operand) : NULL;
  if (result)
    write_place (script, &place, result);
}

static TsControl
execute_loop (TsScript *script, const TsSyntax *node)
{
  bool is_for = node->kind == TS_SYNTAX_FOR;
  g_autoptr (TsValue) items = is_for ? ts_evaluate (script, node->children[1]) : NULL;
  int64_t position = 0;

  while (ts_script_may_go_on (script)) {
    bool goes_on = false;

    script->node = node;
    if (is_for) {
      g_autoptr (TsValue) item = ts_iterate (script, items, &position);

      goes_on = item && ts_assign (script, node->children[0], item);
    } else {
      ts_evaluate_truth (script, node->children[0], &goes_on);
    }

    TsControl control =
        goes_on ? ts_execute (script, node->children[node->n_children - 1]) : TS_CONTROL_BREAK;
    if (control == TS_CONTROL_BREAK)
      break;
    if (control == TS_CONTROL_RETURN)
      return control;
  }
  return TS_CONTROL_NEXT;
}

static TsControl
execute_if (TsScript *script, const TsSyntax *node)
{
  int i = 0;

  for (bool holds; i + 1 < node->n_children; i += 2) {
    if (!ts_evaluate_truth (script, node->children[i], &holds))
      return TS_CONTROL_FAILED;
    if (holds)
      return ts_execute (script, node->children[i + 1]);
  }
  return i < node->n_children ? ts_execute (script, node->children[i]) : TS_CONTROL_NEXT;
}

static TsControl
execute_with (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) mode = ts_evaluate (script, node->children[0]);
  TsScopeFlags flags = ts_scope_get_flags (script->s);

  if (!mode || !ts_is_grad_mode (mode)) {
    ts_script_fail (script, "'with' takes no_grad() or enable_grad()");
    return TS_CONTROL_FAILED;
  }
  ts_scope_set_flags (script->s, mode->data ? flags & ~TS_SCOPE_NO_GRAD : flags | TS_SCOPE_NO_GRAD);
  TsControl control = ts_execute (script, node->children[1]);
  ts_scope_set_flags (script->s, flags);
  return control;
}

/* `detail` may be NULL. */
static void
raise_error (TsScript *script, const char *what, const TsSyntax *detail)
{
  g_autoptr (GString) message = g_string_new (what);

  if (detail) {
    g_autoptr (TsValue) reason = ts_evaluate (script, detail);

    if (!reason || !ts_append_str (script, g_string_append (message, ": "), reason))
      return;
  }
  ts_script_fail (script, "%s", message->str);
}

static void
execute_assert (TsScript *script, const TsSyntax *node)
{
  bool holds;

  if (ts_evaluate_truth (script, node->children[0], &holds) && !holds)
    raise_error (script, "assertion failed", node->children[1]);
}

static void
execute_del (TsScript *script, const TsSyntax *node)
{
  for (int i = 0; i < node->n_children; i++) {
    const TsSyntax *target = node->children[i];
    g_auto (Place) place = { 0 };
    g_autoptr (TsValue) value = target->name ? ts_evaluate (script, target) : NULL;

    if (value)
      ts_bind (script, target->name, NULL);
    else if (target->name || !find_place (script, target, &place)
             || !ts_delete_index (script, place.object, place.index))
      return;
  }
}

static TsControl
execute_node (TsScript *script, const TsSyntax *node)
{
  g_autoptr (TsValue) value = NULL;
  TsControl control = TS_CONTROL_NEXT;

  switch (node->kind) {
  case TS_SYNTAX_BLOCK:
    for (int i = 0; i < node->n_children && control == TS_CONTROL_NEXT; i++)
      control = ts_execute (script, node->children[i]);
    return control;
  case TS_SYNTAX_FOR:
  case TS_SYNTAX_WHILE:
    return execute_loop (script, node);
  case TS_SYNTAX_IF:
    return execute_if (script, node);
  case TS_SYNTAX_WITH:
    return execute_with (script, node);
  case TS_SYNTAX_BREAK:
    return TS_CONTROL_BREAK;
  case TS_SYNTAX_CONTINUE:
    return TS_CONTROL_CONTINUE;
  case TS_SYNTAX_RETURN:
    script->call->result = node->children[0] ? ts_evaluate (script, node->children[0]) : NULL;
    return TS_CONTROL_RETURN;
  case TS_SYNTAX_ASSIGN:
    execute_assignment (script, node);
    break;
  case TS_SYNTAX_AUGMENT:
    execute_augmentation (script, node);
    break;
  case TS_SYNTAX_DEF:
    if ((value = ts_function_new (script, node)))
      ts_bind (script, node->name, value);
    break;
  case TS_SYNTAX_ASSERT:
    execute_assert (script, node);
    break;
  case TS_SYNTAX_RAISE:
    raise_error (script, node->name, node->children[0]);
    break;
  case TS_SYNTAX_DEL:
    execute_del (script, node);
    break;
  case TS_SYNTAX_GLOBAL:
  case TS_SYNTAX_PASS:
    break;
  default:
    value = ts_evaluate (script, node);
  }
  return TS_CONTROL_NEXT;
}

TsControl
ts_execute (TsScript *script, const TsSyntax *node)
{
  script->depth++;
  TsControl control = execute_node (script, node);
  script->depth--;

  if (!ts_scope_failed (script->s))
    return control;
  ts_script_blame (script, node);
  return TS_CONTROL_FAILED;
}
