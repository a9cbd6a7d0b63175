/* Opening, watching and closing the document's files. */
#include "config.h"

#include "document-private.h"
#include "file-watcher.h"
#include "settings.h"

#include <glib/gi18n.h>

typedef struct {
  TsDocument *document;
  char *location;   /* FILE or FILE:MEMBER */
  TsSource *source; /* NULL for a file that may not be open yet */
  GTask *task;      /* NULL for a link or a relocation */
  bool is_link;
  TsFile *file;
  const TsMember *member;
} Opening;

typedef bool (*SourceTest) (const TsSource *source, const char *text);

static TsSource *
find_source (TsDocument *self, SourceTest test, const char *text)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sources)); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (G_LIST_MODEL (self->sources), i);

    if (test (source, text))
      return source;
  }
  return NULL;
}

static bool
has_id (const TsSource *source, const char *id)
{
  return g_strcmp0 (source->id, id) == 0;
}

static bool
has_name (const TsSource *source, const char *name)
{
  return g_str_equal (source->name, name);
}

static bool
has_path (const TsSource *source, const char *path)
{
  return g_str_equal (source->path, path);
}

TsSource *
ts_document_find_source (TsDocument *self, const char *id)
{
  return find_source (self, has_id, id);
}

/* Files of the same name are told apart by their folders, and then by number. */
static TsSource *
add_source (TsDocument *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *base = g_filename_display_basename (path);
  g_autofree char *place = g_filename_display_basename (folder);
  g_autofree char *name = g_strdup (base);

  for (int n = 1; find_source (self, has_name, name); n++) {
    g_free (name);
    name = n == 1 ? g_strdup_printf ("%s (%s)", base, place) : g_strdup_printf ("%s (%d)", base, n);
  }

  g_autoptr (TsSource) source = ts_source_new (name, path);
  g_list_store_append (self->sources, source);
  return source;
}

static void
on_reloaded (GObject *watcher, TsFile *file, TsDocument *self)
{
  TsSource *source = g_object_get_data (watcher, "source");

  if (g_settings_get_boolean (ts_settings_get (), "reload-files"))
    ts_source_set_file (source, file);
  else
    ts_source_set_problem (source, _ ("This file has changed. Open it again to see the new data."));
  ts_document_update_entries (self);
}

static void
on_watch_failed (GObject *watcher, const char *message, TsDocument *self)
{
  TsSource *source = g_object_get_data (watcher, "source");

  ts_source_set_problem (source, message);
  ts_document_update_entries (self);
  ts_document_toast (self, _ ("“%s” can no longer be read"), source->name);
}

static void
stop_watching (TsDocument *self, TsSource *source)
{
  if (source->watcher)
    g_signal_handlers_disconnect_by_data (source->watcher, self);
  g_clear_object (&source->watcher);
}

static void
show_file (TsDocument *self, TsSource *source, TsFile *file)
{
  ts_source_set_file (source, file);
  stop_watching (self, source);
  source->watcher = G_OBJECT (ts_file_watcher_new (file));
  g_object_set_data (source->watcher, "source", source);
  g_signal_connect_object (source->watcher, "reloaded", G_CALLBACK (on_reloaded), self, 0);
  g_signal_connect_object (source->watcher, "failed", G_CALLBACK (on_watch_failed), self, 0);
  ts_document_update_entries (self);
  if (ts_file_get_warning (file))
    g_signal_emit_by_name (self, "problem", ts_file_get_warning (file));
}

static bool
open_file (gpointer data, const TsMonitor *monitor, GError **error)
{
  Opening *opening = data;

  opening->file = opening->source
                      ? ts_file_open (opening->location, monitor, error)
                      : ts_source_open (opening->location, &opening->member, monitor, error);
  return opening->file != NULL;
}

static void
select_member (TsDocument *self, TsSource *source, const TsMember *member)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (source->entries)); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (G_LIST_MODEL (source->entries), i);

    if (!member || ts_entry_get_member (entry) == member) {
      ts_document_select (self, entry);
      return;
    }
  }
}

static void
finish_new_file (Opening *opening, const GError *error)
{
  TsDocument *self = opening->document;

  if (error) {
    g_task_return_error (opening->task, g_error_copy (error));
    return;
  }

  const char *path = ts_file_get_path (opening->file);
  TsSource *source = find_source (self, has_path, path);
  if (!source) {
    source = add_source (self, path);
    ts_document_mark_links_changed (self);
  }
  show_file (self, source, opening->file);
  select_member (self, source, opening->member);
  g_task_return_pointer (opening->task, g_object_ref (source->entries), g_object_unref);
}

static void
finish_opening (gpointer data, const GError *error)
{
  Opening *opening = data;
  TsDocument *self = opening->document;

  if (opening->task) {
    finish_new_file (opening, error);
    g_clear_object (&opening->task);
  } else if (error && opening->is_link) {
    ts_source_set_problem (opening->source, error->message);
    ts_document_update_entries (self);
  } else if (error) {
    ts_document_report (self, error);
  } else if (g_list_store_find (self->sources, opening->source, NULL)) {
    opening->source->has_changed &= opening->is_link;
    show_file (self, opening->source, opening->file);
    if (!opening->is_link) {
      select_member (self, opening->source, NULL);
      ts_document_mark_links_changed (self);
    }
  }
  if (opening->is_link)
    ts_document_end_load (self);
}

static void
free_opening (gpointer data)
{
  Opening *opening = data;

  ts_task_abandon (opening->task);
  g_clear_object (&opening->source);
  g_clear_pointer (&opening->file, ts_file_unref);
  g_free (opening->location);
  g_free (opening);
}

static void
start_opening (Opening opening, GCancellable *cancellable)
{
  static const TsJobKind kind = { TS_LANE_FILES, open_file, finish_opening, free_opening };
  g_autofree char *name = g_filename_display_basename (opening.location);
  g_autofree char *label = g_strdup_printf (_ ("Opening “%s”"), name);

  ts_jobs_start (opening.document->jobs, &kind, opening.document,
                 g_memdup2 (&opening, sizeof opening), label, cancellable);
}

void
ts_document_open_file_async (TsDocument *self, const char *source, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer data)
{
  start_opening ((Opening){ self, g_canonicalize_filename (source, NULL),
                            .task = g_task_new (self, cancellable, callback, data) },
                 cancellable);
}

GListModel *
ts_document_open_file_finish (TsDocument *self, GAsyncResult *result, GError **error)
{
  g_autoptr (GListModel) entries = g_task_propagate_pointer (G_TASK (result), error);

  /* The file may have been closed since, so the result keeps the list too. */
  if (entries)
    g_task_set_task_data (G_TASK (result), g_object_ref (entries), g_object_unref);
  return entries;
}

void
ts_document_open_link (TsDocument *self, const TsLinkInfo *link)
{
  TsSource *source = ts_source_new (link->name, link->path);

  source->has_changed = link->state == TS_LINK_CHANGED;
  g_list_store_append (self->sources, source);
  self->n_loads++;
  start_opening ((Opening){ self, g_strdup (link->path), source, .is_link = true }, NULL);
}

void
ts_document_relocate_source (TsDocument *self, TsSource *source, const char *path)
{
  start_opening ((Opening){ self, g_strdup (path), g_object_ref (source) }, NULL);
}

void
ts_document_close_source (TsDocument *self, TsSource *source)
{
  guint position;

  if (!g_list_store_find (self->sources, source, &position))
    return;
  stop_watching (self, source);
  g_list_store_remove (self->sources, position);
  ts_document_update_entries (self);
  ts_document_mark_links_changed (self);
}
