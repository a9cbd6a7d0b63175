#include "config.h"

#include "console/interpreter-private.h"

#include <glib/gi18n.h>

typedef struct {
  TsValue *value;
  uint64_t version;
} Loaded;

static void
free_loaded (gpointer data)
{
  ts_value_unref (((Loaded *) data)->value);
  g_free (data);
}

/* The tensor as a value on the scope's device, with no history. */
static TsValue *
place (TsScope *s, TsTensor *tensor)
{
  guint mark = ts_scope_mark (s);
  TsValue *value = ts_value_new_tensor (ts_detach (s, ts_place_loaded (s, tensor)));

  ts_scope_release (s, mark);
  return value;
}

/* `data` is any entry of the file. */
static TsValue *
fetch_member (TsScope *s, const char *name, gpointer data)
{
  TsFile *file = ts_entry_get_file (data);
  GError *error = NULL;
  const TsMember *member = ts_file_find_member (file, name, &error);
  g_autoptr (TsEntry) entry =
      member ? ts_entry_new_member (ts_entry_get_source_name (data), file, member) : NULL;
  g_autoptr (TsTensor) tensor =
      entry ? ts_entry_read_tensor (entry, ts_scope_get_cancellable (s), &error) : NULL;

  return tensor ? place (s, tensor) : ts_scope_take_error (s, error);
}

static TsValue *
resolve_file (TsInterpreter *interpreter, const char *name)
{
  g_autofree char *key = g_strconcat (TS_WHOLE_FILE, name, NULL);
  TsEntry *entry = interpreter->names ? g_hash_table_lookup (interpreter->names, key) : NULL;

  if (!entry)
    return NULL;

  TsFile *file = ts_entry_get_file (entry);
  g_autofree const char **names = g_new0 (const char *, ts_file_get_n_members (file) + 1);
  for (guint i = 0, n = 0; i < ts_file_get_n_members (file); i++) {
    const TsMember *member = ts_file_get_member (file, i);

    if (!member->problem && member->dtype != TS_DTYPE_AUTO)
      names[n++] = member->name;
  }
  return ts_script_new_members (names, fetch_member, g_object_ref (entry), g_object_unref);
}

static TsValue *
resolve_name (TsScope *s, const char *name, gpointer data)
{
  TsInterpreter *interpreter = data;
  TsEntry *entry = interpreter->names ? g_hash_table_lookup (interpreter->names, name) : NULL;
  Loaded *loaded = g_hash_table_lookup (interpreter->loaded, name);
  GError *error = NULL;

  if (!entry || loaded)
    return loaded ? ts_value_ref (loaded->value) : resolve_file (interpreter, name);

  g_autoptr (TsTensor) tensor = ts_entry_read_tensor (entry, ts_scope_get_cancellable (s), &error);
  TsValue *value = tensor ? place (s, tensor) : ts_scope_take_error (s, error);
  if (!value)
    return NULL;
  loaded = g_new (Loaded, 1);
  *loaded = (Loaded){ value, ts_tensor_get_version (value->tensor) };
  g_hash_table_insert (interpreter->loaded, (gpointer) name, loaded);
  ts_journal_note_name (interpreter->journal, name, value->tensor);
  return ts_value_ref (value);
}

TsValue *
ts_interpreter_resolve (TsInterpreter *interpreter, const char *name)
{
  return resolve_name (interpreter->s, name, interpreter);
}

static void
note_assignment (const char *name, TsTensor *tensor, gpointer data)
{
  TsInterpreter *interpreter = data;

  if (!strchr (name, '[')) {
    g_free (interpreter->assigned);
    interpreter->assigned = g_strdup (name);
  }
}

static void
note_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer data)
{
  TsInterpreter *interpreter = data;

  ts_journal_note_operation (interpreter->journal, ts_script_get_running_text (interpreter->script),
                             site, args, n_args, result);
}

TsInterpreter *
ts_interpreter_new (TsMessageFunc listener, gpointer data)
{
  TsInterpreter *interpreter = g_new0 (TsInterpreter, 1);

  interpreter->s = ts_scope_new (NULL);
  ts_scope_set_flags (interpreter->s, TS_SCOPE_TRACE);
  ts_scope_set_backward_flags (interpreter->s, TS_BACKWARD_KEEP_GRADS);
  ts_scope_set_listener (interpreter->s, listener, data);
  interpreter->script = ts_script_new (interpreter->s, TS_SCRIPT_FILES);
  ts_script_set_hooks (interpreter->script,
                       &(TsScriptHooks){ note_operation, note_assignment, resolve_name },
                       interpreter);
  interpreter->journal = ts_journal_new ();
  interpreter->deleted =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) ts_value_unref);
  interpreter->loaded = g_hash_table_new_full (NULL, NULL, NULL, free_loaded);
  return interpreter;
}

void
ts_interpreter_free (TsInterpreter *interpreter)
{
  g_hash_table_unref (interpreter->deleted);
  g_hash_table_unref (interpreter->loaded);
  g_clear_pointer (&interpreter->variables, ts_variables_unref);
  ts_journal_free (interpreter->journal);
  ts_script_free (interpreter->script);
  ts_scope_free (interpreter->s);
  g_free (interpreter->assigned);
  g_free (interpreter);
}

TsScope *
ts_interpreter_get_scope (TsInterpreter *interpreter)
{
  return interpreter->s;
}

TsJournal *
ts_interpreter_get_journal (TsInterpreter *interpreter)
{
  return interpreter->journal;
}

static gboolean
promote_if_changed (gpointer name, gpointer data, gpointer script)
{
  const Loaded *loaded = data;
  TsTensor *tensor = loaded->value->tensor;

  if (ts_tensor_get_version (tensor) == loaded->version && !ts_tensor_get_requires_grad (tensor))
    return FALSE;
  if (!ts_script_get_global (script, name))
    ts_script_set_global (script, name, loaded->value);
  return TRUE;
}

/* The id under which a command's final tensor can be found. One without a name becomes `_`. */
static char *
name_result (TsInterpreter *interpreter, TsValue *value)
{
  const char *name = "_";
  GHashTableIter iter;
  gpointer key, loaded;

  g_hash_table_iter_init (&iter, interpreter->loaded);
  while (g_hash_table_iter_next (&iter, &key, &loaded))
    if (((Loaded *) loaded)->value->tensor == value->tensor)
      return g_strdup (ts_entry_get_id (g_hash_table_lookup (interpreter->names, key)));
  for (guint i = 0; i < ts_script_get_n_globals (interpreter->script); i++) {
    const char *global = ts_script_get_global_name (interpreter->script, i);
    const TsValue *held = ts_script_get_global (interpreter->script, global);

    if (held->kind == TS_VALUE_TENSOR && held->tensor == value->tensor)
      name = global;
  }
  ts_script_set_global (interpreter->script, name, value);
  return g_strconcat ("variable:", name, NULL);
}

static bool
fill_reply (TsInterpreter *interpreter, TsValue *value, TsInterpreterReply *reply, GError **error)
{
  if (value->kind == TS_VALUE_TENSOR) {
    g_autofree char *id = name_result (interpreter, value);

    /* A plain number, such as a mean, is read in the console and leaves the picture alone. */
    if (value->tensor->rank > 0 || ts_tensor_get_requires_grad (value->tensor))
      reply->shown_id = g_steal_pointer (&id);
    if (ts_tensor_get_numel (value->tensor) > TS_MAX_PRINTED_ELEMENTS) {
      g_autoptr (TsEntry) entry = ts_entry_new_variable ("", value->tensor, value->tensor);

      reply->text = g_strdup (ts_entry_get_summary (entry));
      return true;
    }
  } else if (interpreter->assigned) {
    reply->shown_id = g_strconcat ("variable:", interpreter->assigned, NULL);
  }
  return value->kind == TS_VALUE_NONE || (reply->text = ts_value_to_string (value, error));
}

bool
ts_interpreter_run (TsInterpreter *interpreter, const char *text, GHashTable *names,
                    TsInterpreterReply *reply, GError **error)
{
  g_clear_pointer (&interpreter->assigned, g_free);
  interpreter->names = names;
  ts_journal_begin_command (interpreter->journal);
  ts_scope_begin_command (interpreter->s);

  g_autoptr (TsValue) value = ts_script_run (interpreter->script, "console", text, error);
  g_hash_table_foreach_remove (interpreter->loaded, promote_if_changed, interpreter->script);

  bool done = value && fill_reply (interpreter, value, reply, error);
  g_hash_table_remove_all (interpreter->loaded);
  interpreter->names = NULL;
  return done;
}

char *
ts_interpreter_make_name (const char *text)
{
  GString *name = g_string_new (g_ascii_isdigit (*text) ? "_" : "");

  for (const char *at = text; *at; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);

    if (g_unichar_isalnum (c) || c == '_')
      g_string_append_unichar (name, c);
    else if (!g_str_has_suffix (name->str, "_") && at[1])
      g_string_append_c (name, '_');
  }
  return g_string_free (name, FALSE);
}

char *
ts_interpreter_add_variable (TsInterpreter *interpreter, const char *name, TsTensor *tensor,
                             GError **error)
{
  g_autofree char *stem = ts_interpreter_make_name (name);
  g_autofree char *unique = g_strdup (stem);
  g_autoptr (TsValue) value = place (interpreter->s, tensor);

  if (!ts_scope_check (interpreter->s, error))
    return NULL;
  for (int n = 2; ts_script_get_global (interpreter->script, unique) || !ts_syntax_is_name (unique);
       n++) {
    g_free (unique);
    unique = g_strdup_printf ("%s_%d", stem, n);
  }
  ts_script_set_global (interpreter->script, unique, value);
  return g_steal_pointer (&unique);
}

bool
ts_interpreter_rename_variable (TsInterpreter *interpreter, const char *from, const char *to,
                                GError **error)
{
  TsValue *found = g_ascii_isdigit (*from) ? g_hash_table_lookup (interpreter->deleted, from)
                                           : ts_script_get_global (interpreter->script, from);

  if (!found || ts_script_get_global (interpreter->script, to)) {
    g_set_error (error, G_IO_ERROR, found ? G_IO_ERROR_EXISTS : G_IO_ERROR_NOT_FOUND,
                 found ? _ ("There is a variable named “%s” already")
                       : _ ("There is no variable named “%s”"),
                 found ? to : from);
    return false;
  }
  if (g_ascii_isdigit (*to))
    g_hash_table_insert (interpreter->deleted, g_strdup (to), ts_value_ref (found));
  else
    ts_script_set_global (interpreter->script, to, found);
  ts_script_set_global (interpreter->script, from, NULL);
  g_hash_table_remove (interpreter->deleted, from);
  return true;
}

bool
ts_interpreter_restore (TsInterpreter *interpreter, const char *json, TsProject *project,
                        bool *lost_graphs, GError **error)
{
  ts_script_set_flags (interpreter->script, 0);
  bool done =
      ts_variables_restore (interpreter->script, interpreter->s, json, project, lost_graphs, error);
  ts_script_set_flags (interpreter->script, TS_SCRIPT_FILES);
  return done;
}

TsVariables *
ts_interpreter_capture (TsInterpreter *interpreter)
{
  g_autoptr (TsVariables) previous = interpreter->variables;

  interpreter->variables = ts_variables_capture (interpreter->script, previous);
  return ts_variables_ref (interpreter->variables);
}
