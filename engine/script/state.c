/* Where an interpreter stands: its globals, its place among the calls, and whether it has failed.
 */
#include "script/interpreter.h"

void *
ts_script_fail (TsScript *script, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  ts_scope_take_error (script->s, g_error_new_valist (TS_ERROR, TS_ERROR_SCRIPT, format, args));
  va_end (args);
  return NULL;
}

void
ts_script_blame (TsScript *script, const TsSyntax *node)
{
  if (script->error_line > 0)
    return;
  script->error_file = script->file;
  script->error_line = node->line;
  script->error_column = node->column;
}

bool
ts_script_may_go_on (TsScript *script)
{
  if (g_cancellable_is_cancelled (ts_scope_get_cancellable (script->s)))
    ts_scope_take_error (script->s, g_error_new (G_IO_ERROR, G_IO_ERROR_CANCELLED, "cancelled"));
  return !ts_scope_failed (script->s);
}

bool
ts_script_check_length (TsScript *script, uint64_t length)
{
  if (length > TS_SCRIPT_MAX_LENGTH)
    ts_script_fail (
        script, "a list, tuple, dictionary or string holds at most %d items; a tensor holds more",
        TS_SCRIPT_MAX_LENGTH);
  return length <= TS_SCRIPT_MAX_LENGTH;
}

TsValue *
ts_script_get_global (TsScript *script, const char *name)
{
  return g_hash_table_lookup (script->globals, ts_intern (name));
}

void
ts_script_set_global (TsScript *script, const char *name, TsValue *value)
{
  gpointer key = (gpointer) ts_intern (name);

  if (!value && g_hash_table_remove (script->globals, key))
    g_ptr_array_remove (script->global_order, key);
  if (value && g_hash_table_insert (script->globals, key, ts_value_ref (value)))
    g_ptr_array_add (script->global_order, key);
}

guint
ts_script_get_n_globals (TsScript *script)
{
  return script->global_order->len;
}

const char *
ts_script_get_global_name (TsScript *script, guint index)
{
  return g_ptr_array_index (script->global_order, index);
}

static char *
format_call (const TsCall *call)
{
  if (call->number < 0 || (call->is_module && call->number == 0))
    return g_strdup (call->function);
  if (call->number >= TS_MAX_NUMBERED_CALLS)
    return g_strconcat (call->function, "[...]", NULL);
  return g_strdup_printf ("%s[%d]", call->function, call->number);
}

char *
ts_call_qualify (const TsCall *call, const char *name)
{
  if (!call || call->number < 0)
    return g_strdup (name);

  g_autofree char *prefix = format_call (call);
  return g_strconcat (prefix, ".", name, NULL);
}

const char *
ts_call_get_path (TsCall *call)
{
  if (!call)
    return "";
  if (!call->path && call->number < 0)
    call->path = call->function;
  if (!call->path) {
    g_autofree char *last = format_call (call);
    g_autofree char *path =
        g_strconcat (ts_call_get_path (call->caller), call->caller ? "/" : "", last, NULL);

    call->path = ts_intern (path);
  }
  return call->path;
}
