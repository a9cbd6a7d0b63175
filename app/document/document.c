#include "document/document.h"

#include "common/list-update.h"
#include "common/signals.h"

G_DEFINE_FINAL_TYPE (TsDocument, ts_document, G_TYPE_OBJECT)

TsDocument *
ts_document_new (void)
{
  return g_object_new (TS_TYPE_DOCUMENT, NULL);
}

static void
stop_work (TsDocument *self)
{
  ts_jobs_close (self->jobs);
  ts_file_list_stop_watching (self->files);
}

void
ts_document_close (TsDocument *self)
{
  stop_work (self);
  if (ts_draft_get_project (self->draft))
    ts_project_discard_draft (ts_draft_get_project (self->draft));
}

bool
ts_document_is_blank (TsDocument *self)
{
  g_autofree char *path = ts_draft_dup_path (self->draft);

  return !path && ts_draft_count_changes (self->draft) == 0
         && g_list_model_get_n_items (ts_file_list_get_sources (self->files)) == 0;
}

GListModel *
ts_document_get_entries (TsDocument *self)
{
  return G_LIST_MODEL (self->entries);
}

TsEntry *
ts_document_find_entry (TsDocument *self, const char *id)
{
  return id ? g_hash_table_lookup (self->by_id, id) : NULL;
}

TsEntry *
ts_document_get_selected (TsDocument *self)
{
  return self->selected;
}

void
ts_document_select (TsDocument *self, TsEntry *entry)
{
  if (g_set_object (&self->selected, entry))
    g_signal_emit_by_name (self, "selection-changed");
}

void
ts_document_select_id (TsDocument *self, const char *id)
{
  TsEntry *entry = ts_document_find_entry (self, id);

  if (entry)
    ts_document_select (self, entry);
}

static void
gather (GPtrArray *entries, GListModel *list)
{
  for (guint i = 0, n = g_list_model_get_n_items (list); i < n; i++)
    g_ptr_array_add (entries, g_list_model_get_item (list, i));
}

static void
update_entries (TsDocument *self)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);
  GListModel *sources = ts_file_list_get_sources (self->files);

  for (guint i = 0; i < g_list_model_get_n_items (sources); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (sources, i);

    gather (entries, G_LIST_MODEL (source->entries));
  }
  gather (entries, ts_workspace_get_entries (self->workspace));
  gather (entries, ts_saved_list_get_entries (self->saved));

  g_hash_table_remove_all (self->by_id);
  for (guint i = 0; i < entries->len; i++)
    g_hash_table_replace (self->by_id, (gpointer) ts_entry_get_id (entries->pdata[i]),
                          entries->pdata[i]);
  ts_list_store_update (self->entries, entries, NULL);
  if (self->selected)
    ts_document_select (self, ts_document_find_entry (self, ts_entry_get_id (self->selected)));
  g_signal_emit_by_name (self, "entries-changed");
}

/* The console's names for the tensors of files do not depend on its own variables. */
static void
update_named_entries (TsDocument *self)
{
  g_clear_pointer (&self->by_name, g_hash_table_unref);
  update_entries (self);
}

static void
ts_document_dispose (GObject *object)
{
  stop_work (TS_DOCUMENT (object));
  G_OBJECT_CLASS (ts_document_parent_class)->dispose (object);
}

static void
ts_document_finalize (GObject *object)
{
  TsDocument *self = TS_DOCUMENT (object);
  gpointer objects[] = { self->entries, self->sessions,  self->logs,  self->runs,
                         self->saved,   self->workspace, self->files, self->devices,
                         self->draft,   self->messages,  self->jobs };

  g_hash_table_unref (self->by_id);
  g_clear_object (&self->selected);
  g_clear_pointer (&self->by_name, g_hash_table_unref);
  g_clear_pointer (&self->undo_stack, g_ptr_array_unref);
  ts_stored_sessions_clear (&self->loaded_sessions);
  for (size_t i = 0; i < G_N_ELEMENTS (objects); i++)
    g_object_unref (objects[i]);
  G_OBJECT_CLASS (ts_document_parent_class)->finalize (object);
}

static void
ts_document_class_init (TsDocumentClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_document_dispose;
  G_OBJECT_CLASS (klass)->finalize = ts_document_finalize;
  ts_add_signals (TS_TYPE_DOCUMENT, "entries-changed", "selection-changed", "loaded");
}

static void
ts_document_init (TsDocument *self)
{
  GConnectFlags swapped = G_CONNECT_SWAPPED;

  self->jobs = ts_jobs_new ();
  self->messages = g_object_new (TS_TYPE_MESSAGES, NULL);
  self->draft = g_object_new (TS_TYPE_DRAFT, NULL);

  TsServices services = { self->jobs, self->messages, self->draft };
  self->devices = ts_device_choice_new (self->messages);
  self->files = ts_file_list_new (services);
  self->workspace = ts_workspace_new (services, self->devices);
  self->saved = ts_saved_list_new (services);
  self->runs = ts_run_list_new (services);
  self->logs = ts_log_follower_new (services, self->runs);
  self->sessions = ts_sessions_new (self->draft);
  self->entries = g_list_store_new (TS_TYPE_ENTRY);
  self->by_id = g_hash_table_new (g_str_hash, g_str_equal);

  g_signal_connect_object (self->files, "changed", G_CALLBACK (update_named_entries), self,
                           swapped);
  g_signal_connect_object (self->workspace, "listed", G_CALLBACK (update_entries), self, swapped);
  g_signal_connect_object (self->saved, "changed", G_CALLBACK (update_named_entries), self,
                           swapped);
  g_signal_connect_object (self->files, "opened", G_CALLBACK (ts_document_select_id), self,
                           swapped);
  g_signal_connect_object (self->files, "located", G_CALLBACK (ts_run_list_set_data_hint),
                           self->runs, swapped);
  g_signal_connect_object (self->draft, "changed", G_CALLBACK (ts_document_schedule_autosave), self,
                           swapped);
}
