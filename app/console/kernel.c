#include "config.h"

#include "console/kernel.h"

#include <glib/gi18n.h>

/* A larger tensor is only named in the console, since the view shows it. */
#define MAX_PRINTED_ELEMENTS 64

struct TsKernel {
  TsScope *s;
  TsScript *script;
  TsVariables *variables;
  TsJournal *journal;
  GHashTable *deleted; /* number → TsValue */

  /* During a command. */
  GHashTable *names;
  GHashTable *loaded; /* name → Loaded */
  char *assigned;
};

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
  TsValue *value =
      ts_value_new_tensor (ts_detach (s, ts_to_device (s, tensor, ts_scope_get_device (s))));

  ts_scope_release (s, mark);
  return value;
}

static TsValue *
resolve_name (TsScope *s, const char *name, gpointer data)
{
  TsKernel *kernel = data;
  TsEntry *entry = kernel->names ? g_hash_table_lookup (kernel->names, name) : NULL;
  Loaded *loaded = g_hash_table_lookup (kernel->loaded, name);
  GError *error = NULL;

  if (!entry || loaded)
    return loaded ? ts_value_ref (loaded->value) : NULL;

  g_autoptr (TsTensor) tensor = ts_entry_read_tensor (entry, ts_scope_get_cancellable (s), &error);
  TsValue *value = tensor ? place (s, tensor) : ts_scope_take_error (s, error);
  if (!value)
    return NULL;
  loaded = g_new (Loaded, 1);
  *loaded = (Loaded){ value, ts_tensor_get_version (value->tensor) };
  g_hash_table_insert (kernel->loaded, (gpointer) name, loaded);
  ts_journal_note_name (kernel->journal, name, value->tensor);
  return ts_value_ref (value);
}

static void
note_assignment (const char *name, TsTensor *tensor, gpointer data)
{
  TsKernel *kernel = data;

  if (!strchr (name, '[')) {
    g_free (kernel->assigned);
    kernel->assigned = g_strdup (name);
  }
}

static void
note_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer kernel)
{
  ts_journal_note_operation (((TsKernel *) kernel)->journal, site, args, n_args, result);
}

TsKernel *
ts_kernel_new (TsMessageFunc listener, gpointer data)
{
  TsKernel *kernel = g_new0 (TsKernel, 1);

  kernel->s = ts_scope_new (NULL);
  ts_scope_set_flags (kernel->s, TS_SCOPE_TRACE);
  ts_scope_set_backward_flags (kernel->s, TS_BACKWARD_KEEP_GRADS);
  ts_scope_set_listener (kernel->s, listener, data);
  kernel->script = ts_script_new (kernel->s, TS_SCRIPT_FILES);
  ts_script_set_hooks (kernel->script,
                       &(TsScriptHooks){ note_operation, note_assignment, resolve_name }, kernel);
  kernel->journal = ts_journal_new ();
  kernel->deleted =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) ts_value_unref);
  kernel->loaded = g_hash_table_new_full (NULL, NULL, NULL, free_loaded);
  return kernel;
}

void
ts_kernel_free (TsKernel *kernel)
{
  g_hash_table_unref (kernel->deleted);
  g_hash_table_unref (kernel->loaded);
  g_clear_pointer (&kernel->variables, ts_variables_unref);
  ts_journal_free (kernel->journal);
  ts_script_free (kernel->script);
  ts_scope_free (kernel->s);
  g_free (kernel->assigned);
  g_free (kernel);
}

TsScope *
ts_kernel_get_scope (TsKernel *kernel)
{
  return kernel->s;
}

TsJournal *
ts_kernel_get_journal (TsKernel *kernel)
{
  return kernel->journal;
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
name_result (TsKernel *kernel, TsValue *value)
{
  const char *name = "_";
  GHashTableIter iter;
  gpointer key, loaded;

  g_hash_table_iter_init (&iter, kernel->loaded);
  while (g_hash_table_iter_next (&iter, &key, &loaded))
    if (((Loaded *) loaded)->value->tensor == value->tensor)
      return g_strdup (ts_entry_get_id (g_hash_table_lookup (kernel->names, key)));
  for (guint i = 0; i < ts_script_get_n_globals (kernel->script); i++) {
    const char *global = ts_script_get_global_name (kernel->script, i);
    const TsValue *held = ts_script_get_global (kernel->script, global);

    if (held->kind == TS_VALUE_TENSOR && held->tensor == value->tensor)
      name = global;
  }
  ts_script_set_global (kernel->script, name, value);
  return g_strconcat ("variable:", name, NULL);
}

static bool
fill_reply (TsKernel *kernel, TsValue *value, TsKernelReply *reply, GError **error)
{
  if (value->kind == TS_VALUE_TENSOR) {
    g_autofree char *id = name_result (kernel, value);

    /* A plain number, such as a mean, is read in the console and leaves the picture alone. */
    if (value->tensor->rank > 0 || ts_tensor_get_requires_grad (value->tensor))
      reply->shown_id = g_steal_pointer (&id);
    if (ts_tensor_get_numel (value->tensor) > MAX_PRINTED_ELEMENTS) {
      g_autoptr (TsEntry) entry = ts_entry_new_variable ("", value->tensor, value->tensor);

      reply->text = g_strdup (ts_entry_get_summary (entry));
      return true;
    }
  } else if (kernel->assigned) {
    reply->shown_id = g_strconcat ("variable:", kernel->assigned, NULL);
  }
  return value->kind == TS_VALUE_NONE || (reply->text = ts_value_to_string (value, error));
}

bool
ts_kernel_run (TsKernel *kernel, const char *text, GHashTable *names, TsKernelReply *reply,
               GError **error)
{
  g_clear_pointer (&kernel->assigned, g_free);
  kernel->names = names;
  ts_journal_begin_command (kernel->journal, text);
  ts_scope_begin_command (kernel->s);

  g_autoptr (TsValue) value = ts_script_run (kernel->script, "console", text, error);
  g_hash_table_foreach_remove (kernel->loaded, promote_if_changed, kernel->script);

  bool done = value && fill_reply (kernel, value, reply, error);
  g_hash_table_remove_all (kernel->loaded);
  kernel->names = NULL;
  return done;
}

char *
ts_kernel_make_name (const char *text)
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
ts_kernel_add_variable (TsKernel *kernel, const char *name, TsTensor *tensor, GError **error)
{
  g_autofree char *stem = ts_kernel_make_name (name);
  g_autofree char *unique = g_strdup (stem);
  g_autoptr (TsValue) value = place (kernel->s, tensor);

  if (!ts_scope_check (kernel->s, error))
    return NULL;
  for (int n = 2; ts_script_get_global (kernel->script, unique) || !ts_syntax_is_name (unique);
       n++) {
    g_free (unique);
    unique = g_strdup_printf ("%s_%d", stem, n);
  }
  ts_script_set_global (kernel->script, unique, value);
  return g_steal_pointer (&unique);
}

bool
ts_kernel_rename_variable (TsKernel *kernel, const char *from, const char *to, GError **error)
{
  TsValue *found = g_ascii_isdigit (*from) ? g_hash_table_lookup (kernel->deleted, from)
                                           : ts_script_get_global (kernel->script, from);

  if (!found || ts_script_get_global (kernel->script, to)) {
    g_set_error (error, G_IO_ERROR, found ? G_IO_ERROR_EXISTS : G_IO_ERROR_NOT_FOUND,
                 found ? _ ("There is a variable named “%s” already")
                       : _ ("There is no variable named “%s”"),
                 found ? to : from);
    return false;
  }
  if (g_ascii_isdigit (*to))
    g_hash_table_insert (kernel->deleted, g_strdup (to), ts_value_ref (found));
  else
    ts_script_set_global (kernel->script, to, found);
  ts_script_set_global (kernel->script, from, NULL);
  g_hash_table_remove (kernel->deleted, from);
  return true;
}

bool
ts_kernel_restore (TsKernel *kernel, const char *json, TsProject *project, bool *lost_graphs,
                   GError **error)
{
  ts_script_set_flags (kernel->script, 0);
  bool done = ts_variables_restore (kernel->script, kernel->s, json, project, lost_graphs, error);
  ts_script_set_flags (kernel->script, TS_SCRIPT_FILES);
  return done;
}

TsVariables *
ts_kernel_capture (TsKernel *kernel)
{
  g_autoptr (TsVariables) previous = kernel->variables;

  kernel->variables = ts_variables_capture (kernel->script, previous);
  return ts_variables_ref (kernel->variables);
}
