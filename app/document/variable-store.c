#include "config.h"

#include "document/variable-store.h"

#include <glib/gi18n.h>

/* A variable with more elements waits for the user to save: it may be a view of a file larger than
 * the disk's free room, and every change to it would be written anew. */
#define MAX_AUTOSAVED_ELEMENTS (64 << 20)

struct TsVariableStore {
  TsMessages *messages;
  GHashTable *written; /* name → the TsEntry last written; for the project's lane */
  bool told_of_size;
};

typedef struct {
  GHashTable *written;
  TsVariables *variables;
  bool is_whole;
  const char *too_large; /* the name of a variable that was passed over */
} Writing;

TsVariableStore *
ts_variable_store_new (TsMessages *messages)
{
  TsVariableStore store = { messages, g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                                             g_object_unref) };

  return g_memdup2 (&store, sizeof store);
}

void
ts_variable_store_free (TsVariableStore *store)
{
  g_hash_table_unref (store->written);
  g_free (store);
}

static void
note_entry (GHashTable *written, TsEntry *entry)
{
  g_hash_table_insert (written, g_strdup (ts_entry_get_name (entry)), g_object_ref (entry));
}

void
ts_variable_store_note_read (TsVariableStore *store, const TsVariables *variables)
{
  for (guint i = 0; i < variables->stored->len; i++)
    note_entry (store->written, variables->stored->pdata[i]);
}

static bool
write_variable (Writing *writing, TsProject *project, TsEntry *entry, GHashTable *stale,
                GCancellable *cancellable, GError **error)
{
  const char *name = ts_entry_get_name (entry);
  bool is_stored =
      g_hash_table_lookup (writing->written, name) == entry && g_hash_table_contains (stale, name);

  if (!is_stored && !writing->is_whole && ts_entry_get_size (entry) > MAX_AUTOSAVED_ELEMENTS) {
    writing->too_large = g_str_equal (name, "_") ? writing->too_large : name;
    return true;
  }
  g_hash_table_remove (stale, name);
  if (is_stored)
    return true;

  g_autoptr (TsTensor) values = ts_entry_read_tensor (entry, cancellable, error);
  if (!values
      || !ts_project_put_tensor (project, TS_SHELF_VARIABLES, name, values, cancellable, error))
    return false;
  note_entry (writing->written, entry);
  return true;
}

static bool
write_variables (gpointer data, TsProject *project, GCancellable *cancellable, GError **error)
{
  Writing *writing = data;
  g_autoptr (GPtrArray) old = ts_project_list_tensors (project, TS_SHELF_VARIABLES, error);
  g_autoptr (GHashTable) stale = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *entries = writing->variables->stored;

  if (!old)
    return false;
  for (guint i = 0; i < old->len; i++)
    g_hash_table_add (stale, ((TsStoredInfo *) old->pdata[i])->name);
  for (guint i = 0; i < entries->len; i++)
    if (!write_variable (writing, project, entries->pdata[i], stale, cancellable, error))
      return false;
  if (!ts_project_put_text (project, TS_TEXT_PROPERTY, "variables", writing->variables->json,
                            error))
    return false;

  g_autoptr (GList) names = g_hash_table_get_keys (stale);
  for (GList *name = names; name; name = name->next) {
    g_hash_table_remove (writing->written, name->data);
    if (!ts_project_delete_tensor (project, TS_SHELF_VARIABLES, name->data, NULL, error))
      return false;
  }
  return true;
}

static void
tell_of_size (gpointer part, gpointer data, bool is_saved)
{
  TsVariableStore *store = part;
  const char *name = ((Writing *) data)->too_large;

  if (name && !store->told_of_size)
    ts_messages_toast (store->messages,
                       _ ("“%s” is too large to recover after a crash; save to keep it"), name);
  store->told_of_size = name != NULL;
}

static void
free_writing (gpointer data)
{
  g_hash_table_unref (((Writing *) data)->written);
  ts_variables_unref (((Writing *) data)->variables);
  g_free (data);
}

TsSnapshot
ts_variable_store_snapshot (TsVariableStore *store, TsVariables *variables, bool is_whole)
{
  Writing writing = { g_hash_table_ref (store->written), ts_variables_ref (variables), is_whole };

  return (TsSnapshot){ store, g_memdup2 (&writing, sizeof writing), write_variables, tell_of_size,
                       free_writing };
}
