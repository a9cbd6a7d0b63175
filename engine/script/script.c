#include "ops/complex-private.h"
#include "script/interpreter.h"

TsScript *
ts_script_new (TsScope *s, TsScriptFlags flags)
{
  TsScript *script = g_new0 (TsScript, 1);

  script->s = s;
  script->flags = flags;
  script->globals = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_value_unref);
  script->global_order = g_ptr_array_new ();
  script->builtins = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_value_unref);
  script->call_counts = g_hash_table_new (NULL, NULL);
  script->mapped = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ts_tensor_unref);
  return script;
}

void
ts_script_free (TsScript *script)
{
  g_hash_table_unref (script->globals);
  ts_functions_detach (script);
  g_ptr_array_unref (script->global_order);
  g_hash_table_unref (script->builtins);
  g_hash_table_unref (script->call_counts);
  g_hash_table_unref (script->mapped);
  g_clear_pointer (&script->text, g_ref_string_release);
  g_free (script);
}

char *
ts_script_get_running_text (TsScript *script)
{
  return script->text;
}

const char *
ts_script_get_running_file (TsScript *script)
{
  return script->file;
}

void
ts_script_set_flags (TsScript *script, TsScriptFlags flags)
{
  script->flags = flags;
}

void
ts_script_set_hooks (TsScript *script, const TsScriptHooks *hooks, gpointer data)
{
  script->hooks = hooks ? *hooks : (TsScriptHooks){ 0 };
  script->hook_data = data;
}

void
ts_script_set_observer (TsScript *script, TsOperationFunc observer, gpointer data)
{
  script->observer = observer;
  script->observer_data = data;
}

static void
begin (TsScript *script)
{
  script->error_line = script->error_column = 0;
  g_hash_table_remove_all (script->call_counts);
}

/* Moves the scope's error out, with its place in front. */
static TsValue *
finish (TsScript *script, TsValue *result, GError **error)
{
  GError *changed = NULL;

  script->node = NULL;
  ts_script_note_files (script, &result, result != NULL);
  if (!ts_script_check_files (script, &changed))
    ts_scope_take_error (script->s, changed);
  g_hash_table_remove_all (script->mapped);
  if (ts_scope_check (script->s, error))
    return result;
  if (script->error_line > 0)
    g_prefix_error (error, "%s:%d:%d: ", script->error_file, script->error_line,
                    script->error_column);
  g_clear_pointer (&result, ts_value_unref);
  return NULL;
}

TsValue *
ts_script_run (TsScript *script, const char *file, const char *text, GError **error)
{
  begin (script);

  g_autoptr (TsSyntax) tree =
      ts_syntax_parse (file, text, &script->error_line, &script->error_column, error);
  if (!tree)
    return NULL;

  script->file = ts_intern (file);
  g_clear_pointer (&script->text, g_ref_string_release);
  script->text = g_ref_string_new (text);
  for (int i = 0; i < tree->n_children; i++) {
    const TsSyntax *node = tree->children[i];

    if (i == tree->n_children - 1 && (node->kind < TS_SYNTAX_BLOCK || node->kind == TS_SYNTAX_DICT))
      return finish (script, ts_evaluate (script, node), error);
    if (ts_execute (script, node) == TS_CONTROL_FAILED)
      break;
  }
  return finish (script, ts_value_new_none (), error);
}

TsValue *
ts_script_call (TsScript *script, const char *name, TsValue *const *args, int n_args,
                GArray *locals, GError **error)
{
  return ts_script_call_by_name (script, name, args, NULL, n_args, locals, error);
}

TsValue *
ts_script_call_by_name (TsScript *script, const char *name, TsValue *const *args,
                        const char *const *keywords, int n_args, GArray *locals, GError **error)
{
  TsValue *global = ts_script_get_global (script, name);
  g_autofree const char **interned = keywords ? g_new (const char *, n_args) : NULL;
  TsArguments arguments = { args, n_args, interned, keywords ? n_args : 0 };

  for (int i = 0; i < arguments.n_keywords; i++)
    interned[i] = ts_intern (keywords[i]);
  begin (script);
  if (!global)
    return finish (script,
                   ts_script_fail (script, "%s: there is no function '%s'",
                                   script->file ? script->file : "script", name),
                   error);

  g_autoptr (TsValue) function = ts_value_ref (global);
  script->locals = locals;
  TsValue *result = ts_script_is_function (function)
                        ? ts_function_call (script, function, arguments, true)
                        : ts_call_value (script, function, arguments);
  script->locals = NULL;
  return finish (script, result, error);
}

char *
ts_script_dup_source (const TsValue *value)
{
  if (value->kind == TS_VALUE_ELLIPSIS)
    return g_strdup ("...");
  if (value->kind <= TS_VALUE_FLOAT || ts_is_range (value) || ts_is_grad_mode (value))
    return ts_value_to_string (value, NULL);
  if (ts_value_is_complex (value)) {
    GString *text = g_string_new ("torch.complex(");

    ts_dtype_append_element (text, TS_FLOAT64, value->data);
    ts_dtype_append_element (g_string_append (text, ", "), TS_FLOAT64, (double *) value->data + 1);
    return g_string_free (g_string_append_c (text, ')'), FALSE);
  }
  if (ts_is_key_set (value))
    return ts_key_set_dup_source (value);
  if (ts_is_module (value))
    return g_strdup (value->data);
  if (ts_math_get_name (value))
    return g_strconcat ("math.", ts_math_get_name (value), NULL);
  return g_strdup (ts_script_is_function (value) ? ts_function_get_source (value)
                                                 : ts_callable_get_name (value));
}
