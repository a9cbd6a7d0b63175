/* Writing the document's parts into the private copy: now and then, so that a crash loses little,
 * and before that copy is saved to the project's file. */
#include "config.h"

#include "document/document.h"
#include "jobs/later.h"

#include <glib/gi18n.h>

#define AUTOSAVE_DELAY_MS 2000
#define N_PARTS 4

typedef struct {
  TsDocument *document;
  TsProject *project;
  TsSnapshot parts[N_PARTS];
  guint n_changes;

  /* Unless it is an autosave. */
  char *path;
  bool overwrite;
  TsSavedFunc saved;
} Save;

static bool
write_parts (Save *save, GCancellable *cancellable, GError **error)
{
  for (int i = 0; i < N_PARTS; i++)
    if (!save->parts[i].write (save->parts[i].data, save->project, cancellable, error))
      return false;
  return true;
}

static bool
write_draft (gpointer save, const TsMonitor *monitor, GError **error)
{
  return write_parts (save, monitor->cancellable, error);
}

static bool
write_file (gpointer data, const TsMonitor *monitor, GError **error)
{
  Save *save = data;
  GError *failure = NULL;

  /* A draft whose own disk is full goes where the user has found room. */
  if (!write_parts (save, monitor->cancellable, &failure)) {
    if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE)) {
      g_propagate_error (error, failure);
      return false;
    }
    g_error_free (failure);
    if (!ts_project_move_draft (save->project, save->path, monitor->cancellable, error)
        || !write_parts (save, monitor->cancellable, error))
      return false;
  }
  return ts_project_save (save->project, save->path, save->overwrite, monitor->cancellable, error);
}

static void
note_written (const Save *save)
{
  for (int i = 0; i < N_PARTS; i++)
    save->parts[i].written (save->parts[i].part, save->parts[i].data, save->path != NULL);
}

/* After a failure, as on a full disk, all stays in memory and goes with the next write. */
static void
finish_autosave (gpointer owner, gpointer save, const GError *error)
{
  TsDocument *self = owner;

  if (!error) {
    note_written (save);
  } else if (!self->autosave_failed) {
    g_autofree char *text =
        g_strdup_printf (_ ("Work cannot be recovered after a crash until it is saved: %s"),
                         g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE)
                             ? _ ("the disk for private copies is full")
                             : error->message);

    ts_messages_problem (self->messages, text);
  }
  self->autosave_failed = error != NULL;
}

static void
finish_save (gpointer owner, gpointer data, const GError *error)
{
  const Save *save = data;

  if (!error) {
    note_written (save);
    ts_draft_mark_saved (save->document->draft, save->n_changes);
  }
  save->saved (owner, error);
}

static void
free_save (gpointer data)
{
  Save *save = data;

  for (int i = 0; i < N_PARTS; i++)
    save->parts[i].free (save->parts[i].data);
  ts_project_unref (save->project);
  g_free (save->path);
  g_free (save);
}

static Save *
new_save (TsDocument *self, const char *path)
{
  Save save = { self, ts_project_ref (ts_draft_get_project (self->draft)),
                .path = g_strdup (path) };

  save.parts[0] = ts_sessions_snapshot (self->sessions);
  save.parts[1] = ts_file_list_snapshot (self->files);
  save.parts[2] = ts_run_list_snapshot (self->runs);
  save.parts[3] = ts_workspace_snapshot (self->workspace, path != NULL);
  save.n_changes = ts_draft_count_changes (self->draft);
  return g_memdup2 (&save, sizeof save);
}

static void
autosave (gpointer owner)
{
  static const TsJobKind kind = { write_draft, finish_autosave, free_save };
  TsDocument *self = owner;

  if (self->n_loads > 0 || self->autosave)
    ts_document_schedule_autosave (self);
  else if (ts_draft_get_project (self->draft) && ts_draft_is_modified (self->draft))
    ts_job_track (
        ts_jobs_start (self->jobs, TS_LANE_PROJECT, &kind, self, new_save (self, NULL), NULL),
        &self->autosave);
}

void
ts_document_schedule_autosave (TsDocument *self)
{
  ts_call_later (self, autosave, AUTOSAVE_DELAY_MS);
}

void
ts_document_save (TsDocument *self, const char *path, bool overwrite, gpointer owner,
                  TsSavedFunc saved)
{
  static const TsJobKind kind = { write_file, finish_save, free_save };

  if (!ts_draft_get_project (self->draft) || self->n_loads > 0) {
    g_autoptr (GError) error =
        g_error_new_literal (G_IO_ERROR, G_IO_ERROR_PENDING,
                             _ ("The project cannot be saved, since it is not open yet"));

    saved (owner, error);
    return;
  }

  Save *save = new_save (self, path);
  save->overwrite = overwrite;
  save->saved = saved;
  ts_jobs_start (self->jobs, TS_LANE_PROJECT, &kind, owner, save, _ ("Saving the project"));
}
