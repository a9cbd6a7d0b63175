/* Writing what is on screen into the private copy: now and then, so that a crash loses little, and
 * before that copy is saved to the project's file. */
#include "config.h"

#include "document-private.h"
#include "state.h"

#include <glib/gi18n.h>

#define AUTOSAVE_DELAY_S 2

/* A variable with more elements waits for the user to save: it may be a view of a file larger than
 * the disk's free room, and every change to it would be written anew. */
#define MAX_AUTOSAVED_ELEMENTS (64 << 20)

typedef struct {
  TsDocument *document;
  guint changes;
  GHashTable *sessions; /* name → JSON */
  GPtrArray *session_names;
  GHashTable *links; /* name → path, or NULL for a link to leave as it is */
  GPtrArray *link_names;
  char *session;
  TsVariables *variables;
  const char *too_large; /* the name of a variable that an autosave has passed over */

  /* Unless it is an autosave. */
  GTask *task;
  char *path;
  bool overwrite;
} Save;

static bool
write_sessions (const Save *save, TsProject *project, GError **error)
{
  g_auto (GStrv) old = ts_project_list_texts (project, TS_TEXT_SESSION, error);

  if (!old)
    return false;
  for (guint i = 0; i < save->session_names->len; i++) {
    const char *name = save->session_names->pdata[i];

    if (!ts_project_put_text (project, TS_TEXT_SESSION, name,
                              g_hash_table_lookup (save->sessions, name), error))
      return false;
  }
  for (char **name = old; *name; name++)
    if (!g_hash_table_contains (save->sessions, *name)
        && !ts_project_delete_text (project, TS_TEXT_SESSION, *name, error))
      return false;
  return ts_project_put_text (project, TS_TEXT_PROPERTY, "session", save->session, error);
}

static bool
write_links (const Save *save, TsProject *project, GError **error)
{
  g_autoptr (GPtrArray) old = ts_project_list_links (project, error);

  if (!old)
    return false;
  for (guint i = 0; i < old->len; i++) {
    const TsLinkInfo *link = old->pdata[i];

    if (!g_hash_table_contains (save->links, link->name)
        && !ts_project_delete_link (project, link->name, error))
      return false;
  }
  for (guint i = 0; i < save->link_names->len; i++) {
    const char *name = save->link_names->pdata[i];
    const char *path = g_hash_table_lookup (save->links, name);

    /* A file that has just gone must not keep the rest from being saved. */
    if (path && g_file_test (path, G_FILE_TEST_EXISTS)
        && !ts_project_put_link (project, name, path, error))
      return false;
  }
  return true;
}

static bool
write_variable (Save *save, TsEntry *entry, GHashTable *stale, GCancellable *cancellable,
                GError **error)
{
  TsDocument *self = save->document;
  const char *name = ts_entry_get_name (entry);
  bool is_stored = g_hash_table_lookup (self->stored_variables, name) == entry
                   && g_hash_table_contains (stale, name);

  if (!is_stored && !save->path && ts_entry_get_size (entry) > MAX_AUTOSAVED_ELEMENTS) {
    save->too_large = g_str_equal (name, "_") ? save->too_large : name;
    return true;
  }
  g_hash_table_remove (stale, name);
  if (is_stored)
    return true;

  g_autoptr (TsTensor) values = ts_entry_read_tensor (entry, cancellable, error);
  if (!values
      || !ts_project_put_tensor (self->project, TS_SHELF_VARIABLES, name, values, cancellable,
                                 error))
    return false;
  g_hash_table_insert (self->stored_variables, g_strdup (name), g_object_ref (entry));
  return true;
}

static bool
write_variables (Save *save, TsProject *project, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GPtrArray) old = ts_project_list_tensors (project, TS_SHELF_VARIABLES, error);
  g_autoptr (GHashTable) stale = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *entries = save->variables->stored;

  if (!old)
    return false;
  for (guint i = 0; i < old->len; i++)
    g_hash_table_add (stale, ((TsStoredInfo *) old->pdata[i])->name);
  for (guint i = 0; i < entries->len; i++)
    if (!write_variable (save, entries->pdata[i], stale, monitor->cancellable, error))
      return false;
  if (!ts_project_put_text (project, TS_TEXT_PROPERTY, "variables", save->variables->json, error))
    return false;

  g_autoptr (GList) names = g_hash_table_get_keys (stale);
  for (GList *name = names; name; name = name->next) {
    g_hash_table_remove (save->document->stored_variables, name->data);
    if (!ts_project_delete_tensor (project, TS_SHELF_VARIABLES, name->data, NULL, error))
      return false;
  }
  return true;
}

void
ts_document_note_variables_stored (TsDocument *self)
{
  GPtrArray *entries = self->captured->stored;

  for (guint i = 0; i < entries->len; i++)
    g_hash_table_insert (self->stored_variables, g_strdup (ts_entry_get_name (entries->pdata[i])),
                         g_object_ref (entries->pdata[i]));
}

static bool
write_project (gpointer data, const TsMonitor *monitor, GError **error)
{
  Save *save = data;
  TsProject *project = save->document->project;

  return write_sessions (save, project, error) && write_links (save, project, error)
         && write_variables (save, project, monitor, error)
         && (!save->path
             || ts_project_save (project, save->path, save->overwrite, monitor->cancellable,
                                 error));
}

static void
accept_changed_links (TsDocument *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sources)); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (G_LIST_MODEL (self->sources), i);

    source->has_changed = false;
  }
  ts_document_update_entries (self);
}

static void
finish_save (gpointer data, const GError *error)
{
  Save *save = data;
  TsDocument *self = save->document;
  g_autoptr (GTask) task = g_steal_pointer (&save->task);

  if (!task) {
    ts_document_report (self, error);
    if (save->too_large && !self->told_of_size)
      ts_document_toast (self, _ ("“%s” is too large to recover after a crash; save to keep it"),
                         save->too_large);
    self->told_of_size = save->too_large != NULL;
  } else if (error) {
    g_task_return_error (task, g_error_copy (error));
  } else {
    self->saved_changes = save->changes;
    if (!ts_document_is_modified (self))
      g_clear_handle_id (&self->autosave_source, g_source_remove);
    accept_changed_links (self);
    ts_document_note_session_saved (self, g_hash_table_lookup (save->sessions, save->session));
    g_object_notify (G_OBJECT (self), "modified");
    g_task_return_boolean (task, TRUE);
  }
}

static void
free_save (gpointer data)
{
  Save *save = data;

  ts_task_abandon (save->task);
  g_hash_table_unref (save->sessions);
  g_ptr_array_unref (save->session_names);
  g_hash_table_unref (save->links);
  g_ptr_array_unref (save->link_names);
  ts_variables_unref (save->variables);
  g_free (save->session);
  g_free (save->path);
  g_free (save);
}

static void
start_save (TsDocument *self, GTask *task, const char *path, bool overwrite)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, write_project, finish_save, free_save };
  Save *save = g_new (Save, 1);

  g_signal_emit_by_name (self, "save-state");
  *save = (Save){
    .document = self,
    .changes = self->changes,
    .sessions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .session_names = ts_document_list_sessions (self),
    .links = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .link_names = g_ptr_array_new (),
    .session = g_strdup (self->session),
    .variables = ts_variables_ref (self->captured),
    .task = task,
    .path = g_strdup (path),
    .overwrite = overwrite,
  };
  for (guint i = 0; i < save->session_names->len; i++) {
    char *name = save->session_names->pdata[i] = g_strdup (save->session_names->pdata[i]);

    g_hash_table_insert (save->sessions, name,
                         ts_state_to_string (json_object_get_object_member (self->sessions, name)));
  }
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sources)); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (G_LIST_MODEL (self->sources), i);
    char *name = g_strdup (source->name);

    g_ptr_array_add (save->link_names, name);
    g_hash_table_insert (save->links, name, source->file ? g_strdup (source->path) : NULL);
  }
  ts_jobs_start (self->jobs, &kind, self, save, path ? _ ("Saving the project") : NULL, NULL);
}

static gboolean
autosave (gpointer data)
{
  TsDocument *self = data;

  if (!ts_document_is_loaded (self))
    return G_SOURCE_CONTINUE;
  self->autosave_source = 0;
  if (self->project && !self->is_closed)
    start_save (self, NULL, NULL, false);
  return G_SOURCE_REMOVE;
}

void
ts_document_schedule_autosave (TsDocument *self)
{
  if (!self->autosave_source)
    self->autosave_source = g_timeout_add_seconds (AUTOSAVE_DELAY_S, autosave, self);
}

void
ts_document_save_async (TsDocument *self, const char *path, bool overwrite,
                        GAsyncReadyCallback callback, gpointer data)
{
  if (self->project && ts_document_is_loaded (self))
    start_save (self, g_task_new (self, NULL, callback, data), path, overwrite);
  else
    g_task_report_new_error (self, callback, data, NULL, G_IO_ERROR, G_IO_ERROR_PENDING,
                             _ ("The project cannot be saved, since it is not open yet"));
}

const char *
ts_document_get_unsavable (TsDocument *self)
{
  return self->captured->left_out;
}

bool
ts_document_save_finish (TsDocument *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
