#include "document-private.h"

G_DEFINE_FINAL_TYPE (TsDocument, ts_document, G_TYPE_OBJECT)

enum { PROP_DEVICE = 1, PROP_SELECTED, PROP_MODIFIED };

TsDocument *
ts_document_new (void)
{
  return g_object_new (TS_TYPE_DOCUMENT, NULL);
}

void
ts_document_close (TsDocument *self)
{
  g_signal_emit_by_name (self, "closing");
  ts_jobs_close (self->jobs);
  self->is_closed = true;
  g_clear_handle_id (&self->autosave_source, g_source_remove);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sources)); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (G_LIST_MODEL (self->sources), i);

    g_clear_object (&source->watcher);
  }
  if (self->project)
    ts_project_discard_draft (self->project);
}

TsJobs *
ts_document_get_jobs (TsDocument *self)
{
  return self->jobs;
}

bool
ts_document_is_blank (TsDocument *self)
{
  g_autofree char *path = ts_document_dup_path (self);

  return !path && self->changes == 0
         && g_list_model_get_n_items (G_LIST_MODEL (self->sources)) == 0;
}

GListModel *
ts_document_get_entries (TsDocument *self)
{
  return G_LIST_MODEL (self->entries);
}

GListModel *
ts_document_get_sources (TsDocument *self)
{
  return G_LIST_MODEL (self->sources);
}

GListModel *
ts_document_get_variables (TsDocument *self)
{
  return G_LIST_MODEL (self->variables);
}

GListModel *
ts_document_get_saved (TsDocument *self)
{
  return G_LIST_MODEL (self->saved);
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
    g_object_notify (G_OBJECT (self), "selected");
}

void
ts_document_select_id (TsDocument *self, const char *id)
{
  TsEntry *entry = ts_document_find_entry (self, id);

  if (entry)
    ts_document_select (self, entry);
}

static void
gather (GPtrArray *entries, GListStore *list)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (list)); i++)
    g_ptr_array_add (entries, g_list_model_get_item (G_LIST_MODEL (list), i));
}

void
ts_document_update_entries (TsDocument *self)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sources)); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (G_LIST_MODEL (self->sources), i);

    gather (entries, source->entries);
  }
  gather (entries, self->variables);
  gather (entries, self->saved);

  g_clear_pointer (&self->by_name, g_hash_table_unref);
  g_hash_table_remove_all (self->by_id);
  for (guint i = 0; i < entries->len; i++)
    g_hash_table_insert (self->by_id, (gpointer) ts_entry_get_id (entries->pdata[i]),
                         entries->pdata[i]);
  ts_list_store_update (self->entries, entries, NULL);
  if (self->selected)
    ts_document_select (self, ts_document_find_entry (self, ts_entry_get_id (self->selected)));
  g_signal_emit_by_name (self, "entries-changed");
}

TsDevice *
ts_document_get_device (TsDocument *self)
{
  return self->device;
}

TsDevice *const *
ts_document_get_devices (TsDocument *self)
{
  return self->devices;
}

TsProject *
ts_document_get_project (TsDocument *self)
{
  return self->project;
}

bool
ts_document_is_modified (TsDocument *self)
{
  return self->changes != self->saved_changes;
}

void
ts_document_mark_modified (TsDocument *self)
{
  if (self->changes++ == self->saved_changes)
    g_object_notify (G_OBJECT (self), "modified");
  ts_document_schedule_autosave (self);
}

void
ts_document_mark_links_changed (TsDocument *self)
{
  g_autofree char *path = ts_document_dup_path (self);

  if (path || ts_document_is_modified (self))
    ts_document_mark_modified (self);
}

void
ts_document_toast (TsDocument *self, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  g_signal_emit_by_name (self, "toast", text);
}

void
ts_document_report (TsDocument *self, const GError *error)
{
  if (ts_error_is_news (error)) {
    g_autofree char *text = g_utf8_make_valid (error->message, -1);

    g_signal_emit_by_name (self, "problem", text);
  }
}

static void
ts_document_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  TsDocument *self = TS_DOCUMENT (object);

  if (id == PROP_DEVICE)
    g_value_set_pointer (value, self->device);
  else if (id == PROP_SELECTED)
    g_value_set_object (value, self->selected);
  else
    g_value_set_boolean (value, ts_document_is_modified (self));
}

static void
ts_document_finalize (GObject *object)
{
  TsDocument *self = TS_DOCUMENT (object);

  g_clear_handle_id (&self->autosave_source, g_source_remove);
  g_object_unref (self->jobs);
  g_hash_table_unref (self->by_id);
  g_clear_pointer (&self->by_name, g_hash_table_unref);
  g_object_unref (self->sources);
  g_object_unref (self->variables);
  g_object_unref (self->saved);
  g_object_unref (self->entries);
  g_clear_object (&self->selected);
  ts_variables_unref (self->captured);
  ts_kernel_free (self->kernel);
  g_string_free (self->output, TRUE);
  g_mutex_clear (&self->output_lock);
  g_hash_table_unref (self->stored_variables);
  g_clear_pointer (&self->undo_stack, g_ptr_array_unref);
  g_clear_pointer (&self->project, ts_project_unref);
  json_object_unref (self->sessions);
  g_clear_pointer (&self->loaded_sessions, json_object_unref);
  g_clear_pointer (&self->saved_session, json_object_unref);
  g_free (self->session);
  G_OBJECT_CLASS (ts_document_parent_class)->finalize (object);
}

static void
ts_document_class_init (TsDocumentClass *klass)
{
  static const char *const plain_signals[] = { "entries-changed",  "variables-changed",
                                               "sessions-changed", "save-state",
                                               "restore-state",    "loaded",
                                               "closing" };
  static const char *const text_signals[] = { "toast", "problem", "undoable", "output" };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ts_document_get_property;
  object_class->finalize = ts_document_finalize;
  g_object_class_install_property (object_class, PROP_DEVICE,
                                   g_param_spec_pointer ("device", NULL, NULL, G_PARAM_READABLE));
  g_object_class_install_property (
      object_class, PROP_SELECTED,
      g_param_spec_object ("selected", NULL, NULL, TS_TYPE_ENTRY, G_PARAM_READABLE));
  g_object_class_install_property (
      object_class, PROP_MODIFIED,
      g_param_spec_boolean ("modified", NULL, NULL, FALSE, G_PARAM_READABLE));
  for (size_t i = 0; i < G_N_ELEMENTS (plain_signals); i++)
    g_signal_new (plain_signals[i], TS_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 0);
  for (size_t i = 0; i < G_N_ELEMENTS (text_signals); i++)
    g_signal_new (text_signals[i], TS_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ts_document_init (TsDocument *self)
{
  self->jobs = ts_jobs_new ();
  self->device = ts_device_get_cpu ();
  self->sources = g_list_store_new (TS_TYPE_SOURCE);
  self->variables = g_list_store_new (TS_TYPE_ENTRY);
  self->saved = g_list_store_new (TS_TYPE_ENTRY);
  self->entries = g_list_store_new (TS_TYPE_ENTRY);
  self->by_id = g_hash_table_new (g_str_hash, g_str_equal);
  self->stored_variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->sessions = json_object_new ();
  self->session = g_strdup ("");
  ts_document_init_console (self);
}
