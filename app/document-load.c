/* Opening a project: its private copy first, then its links and variables, and last its session. */
#include "config.h"

#include "document-private.h"
#include "state.h"

#include <glib/gi18n.h>

typedef struct {
  TsDocument *document;
  char *path;
  TsOpenMode mode;
  TsProject *project;
  GPtrArray *saved, *links;
  JsonObject *sessions;
  char *session, *variables;
} Load;

char *
ts_document_dup_draft_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "tensorscope", "drafts", NULL);
}

/* A session that cannot be read starts afresh, and the rest still opens. */
static bool
read_sessions (Load *load, GError **error)
{
  g_auto (GStrv) names = ts_project_list_texts (load->project, TS_TEXT_SESSION, error);

  load->sessions = json_object_new ();
  for (char **name = names; name && *name; name++) {
    g_autofree char *text = ts_project_dup_text (load->project, TS_TEXT_SESSION, *name, NULL);
    g_autofree char *shown = g_utf8_make_valid (*name, -1);
    JsonObject *session = ts_state_parse (text);

    json_object_set_object_member (load->sessions, shown, session ? session : json_object_new ());
  }
  load->session = ts_project_dup_text (load->project, TS_TEXT_PROPERTY, "session", NULL);
  load->variables = ts_project_dup_text (load->project, TS_TEXT_PROPERTY, "variables", NULL);
  return names != NULL;
}

static bool
read_project (gpointer data, const TsMonitor *monitor, GError **error)
{
  Load *load = data;
  g_autofree char *folder = ts_document_dup_draft_folder ();

  load->project = load->mode == TS_OPEN_DRAFT
                      ? ts_project_open (load->path, TS_PROJECT_WRITE, error)
                      : ts_project_new_draft (folder, load->path, monitor->cancellable, error);
  return load->project
         && (load->saved = ts_project_list_tensors (load->project, TS_SHELF_SAVED, error))
         && (load->links = ts_project_list_links (load->project, error))
         && read_sessions (load, error);
}

static void
adopt_project (TsDocument *self, Load *load)
{
  if (self->project)
    ts_project_discard_draft (self->project);
  g_clear_pointer (&self->project, ts_project_unref);
  self->project = g_steal_pointer (&load->project);
  g_clear_pointer (&self->loaded_sessions, json_object_unref);
  self->loaded_sessions = g_steal_pointer (&load->sessions);
  g_free (self->session);
  self->session = g_strdup (load->session ? load->session : "");

  ts_document_set_saved (self, load->saved);
  for (guint i = 0; i < load->links->len; i++)
    ts_document_open_link (self, load->links->pdata[i]);
  if (load->variables)
    ts_document_restore_variables (self, load->variables);
  if (load->mode == TS_OPEN_DRAFT)
    ts_document_mark_modified (self);
  g_object_notify (G_OBJECT (self), "modified");
}

static void
finish_load (gpointer data, const GError *error)
{
  Load *load = data;
  TsDocument *self = load->document;

  ts_document_report (self, error);
  if (!error)
    adopt_project (self, load);
  else if (load->path && !self->project)
    ts_document_load (self, NULL, TS_OPEN_PROJECT);
  ts_document_end_load (self);
}

static void
free_load (gpointer data)
{
  Load *load = data;

  if (load->project && load->mode != TS_OPEN_DRAFT)
    ts_project_discard_draft (load->project);
  g_clear_pointer (&load->project, ts_project_unref);
  g_clear_pointer (&load->saved, g_ptr_array_unref);
  g_clear_pointer (&load->links, g_ptr_array_unref);
  g_clear_pointer (&load->sessions, json_object_unref);
  g_free (load->path);
  g_free (load->session);
  g_free (load->variables);
  g_free (load);
}

void
ts_document_load (TsDocument *self, const char *path, TsOpenMode mode)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, read_project, finish_load, free_load };
  Load load = { self, g_strdup (path), mode };

  self->n_loads++;
  ts_jobs_start (self->jobs, &kind, self, g_memdup2 (&load, sizeof load),
                 path ? _ ("Opening the project") : NULL, NULL);
}

void
ts_document_end_load (TsDocument *self)
{
  if (--self->n_loads > 0)
    return;
  if (self->loaded_sessions)
    ts_document_set_sessions (self, g_steal_pointer (&self->loaded_sessions), self->session);
  g_signal_emit_by_name (self, "loaded");
}

bool
ts_document_is_loaded (TsDocument *self)
{
  return self->n_loads == 0;
}

char *
ts_document_dup_path (TsDocument *self)
{
  return self->project ? ts_project_dup_path (self->project) : NULL;
}
