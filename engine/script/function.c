/* The functions that scripts define, and their frames. */
#include "script/interpreter.h"

typedef struct {
  TsScript *script; /* NULL once that is freed */
  GList link;
  TsSyntax *definition;
  const char *file;
  char *text; /* counted */
  TsStackFrame *closure;
  GPtrArray *defaults; /* one for each parameter, NULL where there is none */
  TsScriptFlags flags;
  GPtrArray *free_names; /* made when first needed */
} Function;

static const TsObjectClass function_class;

static void
drop_value (gpointer value)
{
  if (value)
    ts_value_unref (value);
}

static void
clear_frame (TsStackFrame *frame)
{
  for (guint i = 0; i < frame->names->len; i++)
    g_clear_pointer (&frame->values[i], ts_value_unref);
}

static TsStackFrame *
frame_ref (TsStackFrame *frame)
{
  if (frame)
    frame->ref_count++;
  return frame;
}

static void
frame_unref (TsStackFrame *frame)
{
  while (frame && --frame->ref_count == 0) {
    TsStackFrame *enclosing = frame->enclosing;

    clear_frame (frame);
    g_ptr_array_unref (frame->names);
    g_free (frame);
    frame = enclosing;
  }
}

/* Returns the frame to go back to. */
TsStackFrame *
ts_call_frame_enter (TsScript *script, const TsSyntax *owner, TsStackFrame *enclosing)
{
  TsStackFrame *outer = script->frame;
  TsStackFrame *frame =
      g_malloc0 (sizeof (TsStackFrame) + owner->variables->len * sizeof (TsValue *));

  frame->ref_count = 1;
  frame->enclosing = frame_ref (enclosing);
  frame->names = g_ptr_array_ref (owner->variables);
  script->frame = frame;
  return outer;
}

/* A local function and its frame hold each other. If nothing else holds either, both go now, so
 * that a helper defined inside forward() does not keep every step's tensors. */
void
ts_call_frame_leave (TsScript *script, TsStackFrame *outer)
{
  TsStackFrame *frame = script->frame;
  int n_inner = 0;

  for (guint i = 0; frame->ref_count > 1 && i < frame->names->len; i++) {
    const TsValue *value = frame->values[i];

    n_inner += value && value->ref_count == 1 && ts_script_is_function (value)
               && ((Function *) value->data)->closure == frame;
  }
  if (frame->ref_count == 1 + n_inner)
    clear_frame (frame);
  frame_unref (frame);
  script->frame = outer;
}

static void
detach (Function *function)
{
  if (!function->script)
    return;
  g_queue_unlink (&function->script->functions, &function->link);
  function->script = NULL;

  /* Letting go of these may free the function itself. */
  GPtrArray *defaults = function->defaults;
  TsStackFrame *closure = function->closure;
  g_ptr_array_unref (defaults);
  frame_unref (closure);
}

void
ts_functions_detach (TsScript *script)
{
  while (script->functions.head)
    detach (script->functions.head->data);
}

static void
free_function (gpointer data)
{
  Function *function = data;

  detach (function);
  ts_syntax_unref (function->definition);
  g_clear_pointer (&function->text, g_ref_string_release);
  g_clear_pointer (&function->free_names, g_ptr_array_unref);
  g_free (function);
}

bool
ts_script_is_function (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &function_class;
}

const char *
ts_function_get_source (const TsValue *value)
{
  const Function *function = value->data;

  return function->closure ? NULL : function->definition->value->string;
}

const TsSyntax *
ts_function_get_definition (const TsValue *value)
{
  return ts_script_is_function (value) ? ((Function *) value->data)->definition : NULL;
}

TsValue *
ts_function_new_hollow (TsScript *script, const char *file, const TsSyntax *definition)
{
  Function *function = g_new (Function, 1);

  *function = (Function){ .script = script,
                          .link.data = function,
                          .definition = ts_syntax_ref ((TsSyntax *) definition),
                          .file = ts_intern (file),
                          .text = script->text ? g_ref_string_acquire (script->text) : NULL,
                          .defaults = g_ptr_array_new_with_free_func (drop_value),
                          .flags = script->flags };
  g_ptr_array_set_size (function->defaults, definition->n_children - 1);
  g_queue_push_tail_link (&script->functions, &function->link);
  return ts_value_new_object (&function_class, function);
}

TsValue *
ts_function_new (TsScript *script, const TsSyntax *definition)
{
  g_autoptr (TsValue) value = ts_function_new_hollow (script, script->file, definition);
  Function *function = value->data;

  for (guint i = 0; i < function->defaults->len; i++) {
    const TsSyntax *expression = definition->children[i]->children[0];

    if (expression && !(function->defaults->pdata[i] = ts_evaluate (script, expression)))
      return NULL;
  }
  function->closure = frame_ref (script->frame);
  return g_steal_pointer (&value);
}

static TsValue *
find_captured (TsStackFrame *frame, const char *name)
{
  for (; frame; frame = frame->enclosing)
    if (ts_call_frame_find_slot (frame, name))
      return *ts_call_frame_find_slot (frame, name);
  return NULL;
}

bool
ts_function_next_part (const TsValue *value, guint *cursor, TsValuePart *part)
{
  Function *function = value->data;

  if (!function->script)
    return false;
  if (function->closure && !function->free_names)
    function->free_names = ts_list_free_names (function->definition);

  guint n_defaults = function->defaults->len;
  for (*part = (TsValuePart){ 0 }; !part->value; ++*cursor) {
    if (*cursor < n_defaults) {
      part->name = function->definition->children[*cursor]->name;
      part->value = function->defaults->pdata[*cursor];
    } else if (function->free_names && *cursor - n_defaults < function->free_names->len) {
      part->name = function->free_names->pdata[*cursor - n_defaults];
      part->value = find_captured (function->closure, part->name);
    } else {
      return false;
    }
  }
  return true;
}

/* No statement binds a variable of an enclosing call, so a frame of its own does for each. */
void
ts_function_add_part (TsValue *value, const char *name, TsValue *part)
{
  Function *function = value->data;

  for (guint i = 0; i < function->defaults->len; i++)
    if (function->definition->children[i]->name == name) {
      drop_value (function->defaults->pdata[i]);
      function->defaults->pdata[i] = ts_value_ref (part);
      return;
    }

  TsStackFrame *frame = g_malloc (sizeof (TsStackFrame) + sizeof (TsValue *));
  *frame = (TsStackFrame){ 1, function->closure, g_ptr_array_new () };
  g_ptr_array_add (frame->names, (gpointer) name);
  frame->values[0] = ts_value_ref (part);
  function->closure = frame;
}

/* The parameters are the frame's first variables. */
static bool
bind_parameters (TsScript *script, const Function *function, TsArguments args)
{
  const TsSyntax *definition = function->definition;
  TsValue **slots = script->frame->values;
  int n_parameters = definition->n_children - 1;
  int n_positional = args.n - args.n_keywords, next = 0;
  TsValue *others = NULL;
  bool takes_positional = true;

  for (int i = 0; i < n_parameters; i++) {
    if (definition->children[i]->op == TS_OPERATOR_POW) {
      others = slots[i] = ts_value_new_dict ();
    } else if (definition->children[i]->op == TS_OPERATOR_MUL) {
      slots[i] = ts_value_new_sequence (TS_VALUE_TUPLE);
      takes_positional = *definition->children[i]->name != '*';
      while (takes_positional && next < n_positional)
        ts_value_take_item (slots[i], ts_value_ref (args.values[next++]));
    } else if (takes_positional && next < n_positional) {
      slots[i] = ts_value_ref (args.values[next++]);
    }
  }
  if (next < n_positional)
    return ts_script_fail (script, "%s: it takes %d argument%s, not %d", definition->name, next,
                           next == 1 ? "" : "s", n_positional);

  for (int k = 0; k < args.n_keywords; k++) {
    guint i = 0;
    bool is_known = g_ptr_array_find (definition->variables, args.keywords[k], &i)
                    && (int) i < n_parameters && definition->children[i]->op == TS_OPERATOR_NONE;

    if (!is_known && others) {
      g_autoptr (TsValue) key = ts_value_new_string (args.keywords[k]);

      ts_dict_set (others, key, args.values[n_positional + k]);
      continue;
    }
    if (!is_known)
      return ts_script_fail (script, "%s: it has no parameter '%s'", definition->name,
                             args.keywords[k]);
    if (slots[i])
      return ts_script_fail (script, "%s: '%s' is given twice", definition->name, args.keywords[k]);
    slots[i] = ts_value_ref (args.values[n_positional + k]);
  }

  for (int i = 0; i < n_parameters; i++) {
    if (!slots[i] && !function->defaults->pdata[i])
      return ts_script_fail (script, "%s: the argument '%s' is missing", definition->name,
                             definition->children[i]->name);
    if (!slots[i])
      slots[i] = ts_value_ref (function->defaults->pdata[i]);
  }
  return true;
}

static void
clear_local (gpointer data)
{
  TsScriptLocal *local = data;

  g_free (local->name);
  ts_tensor_unref (local->tensor);
}

GArray *
ts_script_locals_new (void)
{
  GArray *locals = g_array_new (FALSE, FALSE, sizeof (TsScriptLocal));

  g_array_set_clear_func (locals, clear_local);
  return locals;
}

static void
add_local (GArray *locals, const char *name, const TsValue *value)
{
  if (value->kind != TS_VALUE_TENSOR)
    return;

  TsScriptLocal local = { g_strdup (name), ts_tensor_ref (value->tensor) };
  g_array_append_val (locals, local);
}

static void
add_local_and_parts (GArray *locals, const char *name, const TsValue *value)
{
  TsValuePart part;

  add_local (locals, name, value);
  for (guint cursor = 0;
       value->kind != TS_VALUE_OBJECT && ts_data_next_part (value, &cursor, &part);) {
    g_autofree char *inner =
        part.value->kind == TS_VALUE_TENSOR ? ts_value_dup_part_name (value, name, &part) : NULL;

    add_local (locals, inner, part.value);
  }
}

/* A module's result has the module's name. */
static void
report_locals (TsScript *script)
{
  TsCall *call = script->call;

  for (guint i = 0; i < script->frame->names->len; i++)
    if (script->frame->values[i]) {
      g_autofree char *name = ts_call_qualify (call, script->frame->names->pdata[i]);

      add_local_and_parts (script->locals, name, script->frame->values[i]);
    }
  if (call->is_module && call->result) {
    const char *path = ts_call_get_path (call), *slash = strrchr (path, '/');

    add_local_and_parts (script->locals, slash ? slash + 1 : path, call->result);
  }
}

static int
count_call (TsScript *script, const char *name)
{
  int number = GPOINTER_TO_INT (g_hash_table_lookup (script->call_counts, name));

  if (number < TS_MAX_NUMBERED_CALLS)
    g_hash_table_insert (script->call_counts, (gpointer) name, GINT_TO_POINTER (number + 1));
  return number;
}

static TsValue *
run_body (TsScript *script, const Function *function, bool is_entry)
{
  const TsSyntax *definition = function->definition;
  const TsSyntax *body = definition->children[definition->n_children - 1], *node = script->node;
  const char *file = script->file;
  char *text = script->text;
  TsScriptFlags flags = script->flags;
  TsScopeFlags mode = ts_scope_get_flags (script->s);
  const char *name = definition->module ?: definition->name;
  TsCall call = { script->call, name, is_entry ? -1 : count_call (script, name),
                  .is_module = definition->module != NULL };

  script->call = &call;
  script->call_depth++;
  script->file = function->file;
  script->text = function->text;
  script->flags &= function->flags;
  if (definition->op == TS_OPERATOR_NOT)
    ts_scope_set_flags (script->s, mode | TS_SCOPE_NO_GRAD);
  if (definition->kind == TS_SYNTAX_LAMBDA)
    call.result = ts_evaluate (script, body);
  else if (ts_execute (script, body) != TS_CONTROL_FAILED && !call.result)
    call.result = ts_value_new_none ();
  if (definition->op == TS_OPERATOR_NOT)
    ts_scope_set_flags (script->s, mode);
  if (script->locals)
    report_locals (script);
  script->file = file;
  script->text = text;
  script->flags = flags;
  script->node = node;
  script->call_depth--;
  script->call = call.caller;
  return call.result;
}

static TsValue *
call_function (TsScript *script, const Function *function, TsArguments args, bool is_entry)
{
  if (function->script != script)
    return ts_script_fail (script, "%s: it belongs to another script", function->definition->name);
  if (script->call_depth == TS_SCRIPT_MAX_CALL_DEPTH)
    return ts_script_fail (script, "%s: calls nest more than %d deep", function->definition->name,
                           TS_SCRIPT_MAX_CALL_DEPTH);
  if (!ts_script_may_go_on (script))
    return NULL;

  TsStackFrame *outer = ts_call_frame_enter (script, function->definition, function->closure);
  TsValue *result =
      bind_parameters (script, function, args) ? run_body (script, function, is_entry) : NULL;
  ts_call_frame_leave (script, outer);
  if (!result && is_entry)
    ts_script_blame (script, function->definition);
  return result;
}

TsValue *
ts_function_call (TsScript *script, const TsValue *function, TsArguments args, bool is_entry)
{
  return call_function (script, function->data, args, is_entry);
}

static TsValue *
call_from_operation (TsScope *s, gpointer data, TsValue *const *args, int n_args)
{
  Function *function = data;

  if (!function->script || function->script->s != s)
    return ts_fail (s, "%s: it belongs to another script", function->definition->name);
  return call_function (function->script, function, (TsArguments){ args, n_args }, false);
}

static void
describe_function (gpointer data, GString *text)
{
  g_string_append_printf (text, "<function %s>", ((Function *) data)->definition->name);
}

static const TsObjectClass function_class = { "function", call_from_operation, describe_function,
                                              free_function };

TsValue *
ts_call_value (TsScript *script, const TsValue *callee, TsArguments args)
{
  const TsObjectClass *klass = callee->kind == TS_VALUE_OBJECT ? callee->klass : NULL;
  bool truth;

  if (ts_is_native (callee))
    return ts_call_native (script, callee, args);
  if (ts_script_is_function (callee))
    return ts_function_call (script, callee, args, false);
  if (klass && klass->call && args.n_keywords == 0)
    return klass->call (script->s, callee->data, args.values, args.n);
  if (callee->kind == TS_VALUE_DTYPE && callee->dtype == TS_BOOL && args.n == 1)
    return ts_get_truth (script, args.values[0], &truth) ? ts_value_new_bool (truth) : NULL;
  return ts_script_fail (script, "a value of type %s cannot be called",
                         ts_value_get_type_name (callee));
}
