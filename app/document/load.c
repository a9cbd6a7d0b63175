/* Opening a project: its private copy first, then its links and variables, and last its session. */
#include "config.h"

#include "document/document.h"

#include <glib/gi18n.h>

typedef struct {
  char *path;
  TsOpenMode mode;
  TsProject *project;
  GPtrArray *saved, *links, *runs;
  TsStoredSessions sessions;
  char *variables;
  GError *damage, *lack_of_room;
} Load;

/* With no room for a draft, the work must still be possible, and be saved somewhere. */
static TsProject *
make_draft (Load *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = ts_draft_dup_folder ();
  g_autoptr (GError) failure = NULL;
  TsProject *draft = ts_project_new_draft (folder, load->path, cancellable, &failure);

  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    draft = ts_project_new_draft (g_get_tmp_dir (), load->path, cancellable, NULL);
  if (failure)
    g_propagate_error (draft ? &load->lack_of_room : error, g_steal_pointer (&failure));
  return draft;
}

static bool
read_project (gpointer data, const TsMonitor *monitor, GError **error)
{
  Load *load = data;

  load->project = load->mode == TS_OPEN_DRAFT
                      ? ts_project_open (load->path, TS_PROJECT_WRITE, error)
                      : make_draft (load, monitor->cancellable, error);
  if (!load->project)
    return false;
  load->variables = ts_project_dup_text (load->project, TS_TEXT_PROPERTY, "variables", NULL);
  return (load->saved = ts_project_list_tensors (load->project, TS_SHELF_SAVED, error))
         && (load->links = ts_project_list_links (load->project, error))
         && (load->runs = ts_read_runs (load->project, &load->damage, error))
         && ts_stored_sessions_read (&load->sessions, load->project, error);
}

/* Ends one part of a load. */
static void
end_load (gpointer owner)
{
  TsDocument *self = owner;

  if (--self->n_loads > 0)
    return;
  if (self->loaded_sessions.by_name)
    ts_sessions_adopt (self->sessions, &self->loaded_sessions);
  ts_stored_sessions_clear (&self->loaded_sessions);
  ts_log_follower_resume (self->logs);
  g_signal_emit_by_name (self, "loaded");
}

static void
on_link_opened (gpointer self, TsSource *source, gpointer unused)
{
  end_load (self);
}

static void
tell_of_losses (TsDocument *self, const Load *load)
{
  ts_messages_report (self->messages, load->damage);
  if (load->sessions.unreadable) {
    g_autofree char *text = g_strdup_printf (
        _ ("The session “%s” cannot be read, and starts afresh"), load->sessions.unreadable);

    ts_messages_problem (self->messages, text);
  }
  if (load->lack_of_room)
    ts_messages_problem (self->messages, _ ("The disk for private copies is full, so work that is "
                                            "not saved cannot be recovered after a crash"));
}

static void
adopt_project (TsDocument *self, Load *load)
{
  tell_of_losses (self, load);
  ts_draft_replace (self->draft, g_steal_pointer (&load->project));
  ts_stored_sessions_clear (&self->loaded_sessions);
  self->loaded_sessions = load->sessions;
  load->sessions = (TsStoredSessions){ 0 };

  ts_saved_list_set (self->saved, load->saved);
  ts_run_list_adopt (self->runs, load->runs);
  self->n_loads += (int) load->links->len + (load->variables != NULL);
  for (guint i = 0; i < load->links->len; i++)
    ts_file_list_open_link (self->files, load->links->pdata[i], self, on_link_opened);
  if (load->variables)
    ts_workspace_restore (self->workspace, load->variables, self, end_load);
  if (load->mode == TS_OPEN_DRAFT)
    ts_draft_mark_modified (self->draft);
}

static void
finish_load (gpointer owner, gpointer data, const GError *error)
{
  TsDocument *self = owner;
  Load *load = data;

  ts_messages_report (self->messages, error);
  if (!error)
    adopt_project (self, load);
  else if (load->path && !ts_draft_get_project (self->draft))
    ts_document_load (self, NULL, TS_OPEN_PROJECT);
  end_load (self);
}

static void
free_load (gpointer data)
{
  Load *load = data;

  if (load->project && load->mode != TS_OPEN_DRAFT)
    ts_project_discard_draft (load->project);
  g_clear_pointer (&load->runs, g_ptr_array_unref);
  g_clear_pointer (&load->project, ts_project_unref);
  g_clear_pointer (&load->saved, g_ptr_array_unref);
  g_clear_pointer (&load->links, g_ptr_array_unref);
  ts_stored_sessions_clear (&load->sessions);
  g_clear_error (&load->damage);
  g_clear_error (&load->lack_of_room);
  g_free (load->path);
  g_free (load->variables);
  g_free (load);
}

void
ts_document_load (TsDocument *self, const char *path, TsOpenMode mode)
{
  static const TsJobKind kind = { read_project, finish_load, free_load };
  Load load = { g_strdup (path), mode };

  self->n_loads++;
  ts_jobs_start (self->jobs, TS_LANE_PROJECT, &kind, self, g_memdup2 (&load, sizeof load),
                 path ? _ ("Opening the project") : NULL);
}

bool
ts_document_is_loaded (TsDocument *self)
{
  return self->n_loads == 0;
}
