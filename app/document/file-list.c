#include "config.h"

#include "document/file-list.h"

#include "common/settings.h"
#include "common/signals.h"
#include "document/file-watcher.h"

#include <glib/gi18n.h>

struct _TsFileList {
  GObject parent;
  TsServices services;
  GListStore *sources;
};

G_DEFINE_FINAL_TYPE (TsFileList, ts_file_list, G_TYPE_OBJECT)

typedef struct {
  TsFileList *list;
  char *location;   /* FILE or FILE:MEMBER */
  TsSource *source; /* NULL for a file that may not be open yet */
  TsOpenedFunc opened;
  gpointer data;
  GDestroyNotify free_data;
  TsFile *file;
  const TsMember *member;
  char *title; /* of a stack */
} Opening;

TsFileList *
ts_file_list_new (TsServices services)
{
  TsFileList *self = g_object_new (TS_TYPE_FILE_LIST, NULL);

  self->services = services;
  return self;
}

GListModel *
ts_file_list_get_sources (TsFileList *self)
{
  return G_LIST_MODEL (self->sources);
}

/* Lent; NULL past the last. */
static TsSource *
get_source (TsFileList *self, guint position)
{
  g_autoptr (TsSource) source = g_list_model_get_item (G_LIST_MODEL (self->sources), position);

  return source;
}

static TsSource *
find_source (TsFileList *self, size_t field, const char *text)
{
  TsSource *source;

  for (guint i = 0; (source = get_source (self, i)); i++)
    if (g_strcmp0 (G_STRUCT_MEMBER (const char *, source, field), text) == 0)
      break;
  return source;
}

TsSource *
ts_file_list_find_path (TsFileList *self, const char *path)
{
  return find_source (self, offsetof (TsSource, path), path);
}

TsSource *
ts_file_list_find (TsFileList *self, const char *id)
{
  return find_source (self, offsetof (TsSource, id), id);
}

/* Files of the same name are told apart by their folders, and then by number. */
static TsSource *
add_source (TsFileList *self, const char *path, const char *title)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *base = g_strdup (title) ?: g_filename_display_basename (path);
  g_autofree char *place = g_filename_display_basename (folder);
  g_autofree char *name = g_strdup (base);

  for (int n = 1; find_source (self, offsetof (TsSource, name), name); n++) {
    g_free (name);
    name = n == 1 ? g_strdup_printf ("%s (%s)", base, place) : g_strdup_printf ("%s (%d)", base, n);
  }

  g_autoptr (TsSource) source = ts_source_new (name, path);
  g_list_store_append (self->sources, source);
  return source;
}

static void
on_reloaded (GObject *watcher, TsFile *file, TsFileList *self)
{
  TsSource *source = g_object_get_data (watcher, "source");

  if (g_settings_get_boolean (ts_settings_get (), "reload-files"))
    ts_source_set_file (source, file);
  else
    ts_source_set_problem (source, _ ("This file has changed. Open it again to see the new data."));
  g_signal_emit_by_name (self, "changed");
}

static void
on_watch_failed (GObject *watcher, const char *message, TsFileList *self)
{
  TsSource *source = g_object_get_data (watcher, "source");

  ts_source_set_problem (source, message);
  g_signal_emit_by_name (self, "changed");
  ts_messages_toast (self->services.messages, _ ("“%s” can no longer be read"), source->name);
}

static void
show_file (TsFileList *self, TsSource *source, TsFile *file)
{
  ts_source_set_file (source, file);
  g_clear_object (&source->watcher);
  source->watcher = G_OBJECT (ts_file_watcher_new (file));
  g_object_set_data (source->watcher, "source", source);
  g_signal_connect_object (source->watcher, "reloaded", G_CALLBACK (on_reloaded), self, 0);
  g_signal_connect_object (source->watcher, "failed", G_CALLBACK (on_watch_failed), self, 0);
  g_signal_emit_by_name (self, "changed");
  if (ts_file_get_warning (file)) {
    g_autofree char *text = g_strjoin (": ", source->name, ts_file_get_warning (file), NULL);

    ts_messages_problem (self->services.messages, text);
  }
}

/* Without a member, its main one. */
static void
show_member (TsFileList *self, TsSource *source, const TsMember *member)
{
  TsEntry *shown = ts_source_get_main_entry (source);

  for (guint i = 0; member && i < g_list_model_get_n_items (G_LIST_MODEL (source->entries)); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (G_LIST_MODEL (source->entries), i);
    const TsMember *own = ts_entry_get_member (entry);

    if (own == member || ts_file_get_raw (source->file, own) == member)
      shown = entry;
  }
  if (shown)
    g_signal_emit_by_name (self, "opened", ts_entry_get_id (shown));
}

/* A chooser of files cannot pick a folder, but it can pick the file that describes one. */
static char *
find_described (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_regex_match_simple ("/(zarr\\.json|\\.z(array|group|attrs|metadata))$", path,
                               G_REGEX_RAW, 0)
                 && ts_is_array_folder (folder)
             ? ts_path_dup_lasting (folder)
             : ts_path_dup_lasting (path);
}

static bool
open_file (gpointer data, const TsMonitor *monitor, GError **error)
{
  Opening *opening = data;
  g_autofree char *location = find_described (opening->location);

  opening->file = opening->source ? ts_file_open (location, monitor, error)
                                  : ts_source_open (location, &opening->member, monitor, error);
  if (opening->file && !g_file_test (ts_file_get_path (opening->file), G_FILE_TEST_EXISTS))
    opening->title = ts_pattern_dup_title (ts_file_get_path (opening->file));
  return opening->file != NULL;
}

static void
free_opening (gpointer data)
{
  Opening *opening = data;

  if (opening->free_data)
    opening->free_data (opening->data);
  g_clear_object (&opening->source);
  g_clear_pointer (&opening->file, ts_file_unref);
  g_free (opening->location);
  g_free (opening->title);
  g_free (opening);
}

static void
start_opening (const TsJobKind *kind, gpointer owner, Opening opening)
{
  g_autofree char *path = ts_path_dup_display (opening.location);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *label = g_strdup_printf (_ ("Opening “%s”"), name);

  ts_jobs_start (opening.list->services.jobs, TS_LANE_FILES, kind, owner,
                 g_memdup2 (&opening, sizeof opening), label);
}

static void
finish_new_file (gpointer owner, gpointer data, const GError *error)
{
  Opening *opening = data;
  TsFileList *self = opening->list;

  ts_messages_report (self->services.messages, error);
  if (!error) {
    const char *path = ts_file_get_path (opening->file);
    TsSource *source = ts_file_list_find_path (self, path);

    if (!source)
      ts_draft_mark_touched (self->services.draft);
    opening->source = g_object_ref (source ?: add_source (self, path, opening->title));
    show_file (self, opening->source, opening->file);
    show_member (self, opening->source, opening->member);
  }
  if (opening->opened)
    opening->opened (owner, opening->source, opening->data);
}

void
ts_file_list_open (TsFileList *self, const char *location, gpointer owner, TsOpenedFunc opened,
                   gpointer data, GDestroyNotify free_data)
{
  static const TsJobKind kind = { open_file, finish_new_file, free_opening };

  start_opening (
      &kind, owner,
      (Opening){ self, g_canonicalize_filename (location, NULL), NULL, opened, data, free_data });
}

static bool
is_listed (const Opening *opening)
{
  return g_list_store_find (opening->list->sources, opening->source, NULL);
}

static void
finish_link (gpointer owner, gpointer data, const GError *error)
{
  Opening *opening = data;

  if (error) {
    ts_source_set_problem (opening->source, error->message);
    g_signal_emit_by_name (opening->list, "changed");
  } else if (is_listed (opening)) {
    show_file (opening->list, opening->source, opening->file);
  }
  opening->opened (owner, error ? NULL : opening->source, NULL);
}

void
ts_file_list_open_link (TsFileList *self, const TsLinkInfo *link, gpointer owner,
                        TsOpenedFunc opened)
{
  static const TsJobKind kind = { open_file, finish_link, free_opening };
  TsSource *source = ts_source_new (link->name, link->path);

  source->has_changed = link->state == TS_LINK_CHANGED;
  g_list_store_append (self->sources, source);
  start_opening (&kind, owner, (Opening){ self, g_strdup (link->path), source, opened });
}

static void
accept_new_place (TsFileList *self, const Opening *opening)
{
  opening->source->has_changed = false;
  show_file (self, opening->source, opening->file);
  ts_draft_mark_touched (self->services.draft);
}

/* `data` is the old path. A file that is still there has not moved, whatever is wrong with it. */
static bool
open_if_moved (gpointer data, const TsMonitor *monitor, GError **error)
{
  return ts_path_exists (((Opening *) data)->data) || open_file (data, monitor, error);
}

static void
finish_guess (gpointer self, gpointer data, const GError *error)
{
  Opening *opening = data;

  if (opening->file && is_listed (opening) && opening->source->problem) {
    accept_new_place (self, opening);
    ts_messages_toast (TS_FILE_LIST (self)->services.messages, "%s",
                       _ ("Other files that moved with it were found too"));
  }
}

/* Cuts off the folders that both paths end with, which leaves the one that moved. */
static void
cut_common_end (char *from, char *to)
{
  for (char *a, *b; (a = strrchr (from, '/')) && (b = strrchr (to, '/')) && g_str_equal (a, b);)
    *a = *b = '\0';
}

static void
follow_move (TsFileList *self, const char *old_path, const char *new_path)
{
  static const TsJobKind kind = { open_if_moved, finish_guess, free_opening };
  g_autofree char *from = g_path_get_dirname (old_path);
  g_autofree char *to = g_path_get_dirname (new_path);
  TsSource *source;

  cut_common_end (from, to);
  for (guint i = 0; (source = get_source (self, i)); i++)
    if (source->problem && g_str_has_prefix (source->path, from)
        && source->path[strlen (from)] == '/')
      start_opening (&kind, self,
                     (Opening){ self, g_strconcat (to, source->path + strlen (from), NULL),
                                g_object_ref (source), NULL, g_strdup (source->path), g_free });
}

static void
finish_relocation (gpointer owner, gpointer data, const GError *error)
{
  TsFileList *self = owner;
  Opening *opening = data;
  g_autofree char *old_path = g_strdup (opening->source->path);

  ts_messages_report (self->services.messages, error);
  if (error || !is_listed (opening))
    return;
  accept_new_place (self, opening);
  show_member (self, opening->source, NULL);
  follow_move (self, old_path, opening->source->path);
  g_signal_emit_by_name (self, "located", opening->source->path);
}

/* `data` is the pattern of a stack, which has moved to the folder. */
static bool
open_in_new_place (gpointer data, const TsMonitor *monitor, GError **error)
{
  Opening *opening = data;

  if (opening->data && g_file_test (opening->location, G_FILE_TEST_IS_DIR)) {
    g_autofree char *given = opening->location;
    g_autofree char *folder = ts_path_dup_lasting (given);

    opening->location = ts_pattern_move (opening->data, folder);
  }
  return open_file (data, monitor, error);
}

void
ts_file_list_relocate (TsFileList *self, TsSource *source, const char *path)
{
  static const TsJobKind kind = { open_in_new_place, finish_relocation, free_opening };

  start_opening (&kind, self,
                 (Opening){ self, g_strdup (path), g_object_ref (source), NULL,
                            ts_source_is_stack (source) ? g_strdup (source->path) : NULL, g_free });
}

void
ts_file_list_close (TsFileList *self, TsSource *source)
{
  guint position;

  if (!g_list_store_find (self->sources, source, &position))
    return;
  g_clear_object (&source->watcher);
  g_list_store_remove (self->sources, position);
  g_signal_emit_by_name (self, "changed");
  ts_draft_mark_touched (self->services.draft);
}

void
ts_file_list_stop_watching (TsFileList *self)
{
  TsSource *source;

  for (guint i = 0; (source = get_source (self, i)); i++)
    g_clear_object (&source->watcher);
}

typedef struct {
  GPtrArray *names;
  GPtrArray *paths; /* NULL for a link to leave as it is */
} Links;

static bool
write_links (gpointer data, TsProject *project, GCancellable *cancellable, GError **error)
{
  const Links *links = data;
  g_autoptr (GPtrArray) old = ts_project_list_links (project, error);

  if (!old)
    return false;
  for (guint i = 0; i < old->len; i++) {
    const TsLinkInfo *link = old->pdata[i];

    if (!g_ptr_array_find_with_equal_func (links->names, link->name, g_str_equal, NULL)
        && !ts_project_delete_link (project, link->name, error))
      return false;
  }
  for (guint i = 0; i < links->names->len; i++) {
    const char *path = links->paths->pdata[i];

    /* A file that has just gone must not keep the rest from being saved. */
    if (path && ts_path_exists (path)
        && !ts_project_put_link (project, links->names->pdata[i], path, error))
      return false;
  }
  return true;
}

static void
accept_changes (gpointer self, gpointer data, bool is_saved)
{
  TsSource *source;

  if (!is_saved)
    return;
  for (guint i = 0; (source = get_source (self, i)); i++)
    source->has_changed = false;
  g_signal_emit_by_name (self, "changed");
}

static void
free_links (gpointer data)
{
  g_ptr_array_unref (((Links *) data)->names);
  g_ptr_array_unref (((Links *) data)->paths);
  g_free (data);
}

TsSnapshot
ts_file_list_snapshot (TsFileList *self)
{
  Links links = { g_ptr_array_new_with_free_func (g_free),
                  g_ptr_array_new_with_free_func (g_free) };
  TsSource *source;

  for (guint i = 0; (source = get_source (self, i)); i++) {
    g_ptr_array_add (links.names, g_strdup (source->name));
    g_ptr_array_add (links.paths, source->file ? g_strdup (source->path) : NULL);
  }
  return (TsSnapshot){ self, g_memdup2 (&links, sizeof links), write_links, accept_changes,
                       free_links };
}

static void
ts_file_list_finalize (GObject *object)
{
  ts_file_list_stop_watching (TS_FILE_LIST (object));
  g_object_unref (TS_FILE_LIST (object)->sources);
  G_OBJECT_CLASS (ts_file_list_parent_class)->finalize (object);
}

static void
ts_file_list_class_init (TsFileListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_file_list_finalize;
  ts_add_signals (TS_TYPE_FILE_LIST, "changed");
  ts_add_text_signal (TS_TYPE_FILE_LIST, "opened");
  ts_add_text_signal (TS_TYPE_FILE_LIST, "located");
}

static void
ts_file_list_init (TsFileList *self)
{
  self->sources = g_list_store_new (TS_TYPE_SOURCE);
}
