/* Gives a tensor view its data, which may take time, and the state that waits for it. */
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-state.h"

#include <glib/gi18n.h>

#define PROGRESS_MS 150

typedef struct {
  TsFile *file;
  const TsMember *member;
  TsTensor *tensor;
  char *title;
  bool is_raw;
  TsArray *array;
  TsLabels *labels;
} Load;

/* Drops what was waiting for data of another title. */
static void
prepare (TsTensorView *self, const char *title)
{
  ts_tensor_view_stop_loading (self);
  if (g_strcmp0 (title != NULL ? title : "", self->title) == 0)
    return;
  g_clear_pointer (&self->next_state, g_free);
  self->next_cursor.is_set = false;
}

void
ts_tensor_view_set_labelled (TsTensorView *self, TsArray *array, TsLabels *labels,
                             const char *title)
{
  prepare (self, title);
  self->is_raw = false;
  ts_tensor_view_show (self, array, labels, title, NULL);
}

void
ts_tensor_view_set_array (TsTensorView *self, TsArray *array, const char *title)
{
  ts_tensor_view_set_labelled (self, array, NULL, title);
}

void
ts_tensor_view_set_message (TsTensorView *self, const char *title, const char *text)
{
  /* A file that is broken for a moment comes back to the same place. */
  g_autofree char *state =
      g_strcmp0 (title, self->title) == 0 ? ts_tensor_view_dup_state (self) : NULL;

  ts_tensor_view_set_array (self, NULL, title);
  self->next_state = g_steal_pointer (&state);
  ts_tensor_view_show_status (self, "", text);
}

bool
ts_tensor_view_is_ready (TsTensorView *self)
{
  return !ts_worker_is_busy (&self->loader) && !ts_worker_is_busy (&self->model->scene_worker)
         && (self->model->slice.is_set || !ts_worker_is_busy (&self->model->slice_worker));
}

char *
ts_tensor_view_dup_state (TsTensorView *self)
{
  if (self->next_state != NULL)
    return g_strdup (self->next_state);
  return self->model->array != NULL ? ts_view_state_save (self->model) : NULL;
}

void
ts_tensor_view_restore_state (TsTensorView *self, const char *json)
{
  g_clear_pointer (&self->next_state, g_free);
  if (ts_worker_is_busy (&self->loader) || self->model->array == NULL)
    self->next_state = g_strdup (json);
  else if (json != NULL)
    ts_view_state_restore (self->model, json);
}

void
ts_tensor_view_reveal (TsTensorView *self, TsInts index)
{
  TsSpot spot = { true };

  for (int axis = 0; axis < MIN (index.n, TS_MAX_RANK); axis++)
    spot.index[axis] = index.v[axis];
  if (ts_worker_is_busy (&self->loader))
    self->next_cursor = spot;
  else
    ts_view_model_reveal (self->model, spot.index);
}

static bool
load (gpointer data, const TsMonitor *monitor, GError **error)
{
  Load *job = data;

  if (job->file == NULL)
    return (job->array = ts_array_new_from_tensor (job->tensor, error)) != NULL;

  const TsMember *raw = ts_file_get_raw (job->file, job->member);
  job->is_raw &= raw != NULL;
  job->array = ts_file_open_member (job->file, job->is_raw ? raw : job->member, TS_ACCESS_RANDOM,
                                    monitor, error);
  job->labels = ts_labels_read (job->file, job->member, monitor->cancellable);
  if (job->is_raw)
    g_clear_pointer (&job->labels->unit, g_free);
  return job->array != NULL;
}

static void
free_load (gpointer data)
{
  Load *job = data;

  g_clear_pointer (&job->file, ts_file_unref);
  g_clear_pointer (&job->tensor, ts_tensor_unref);
  g_clear_pointer (&job->array, ts_array_unref);
  ts_labels_unref (job->labels);
  g_free (job->title);
  g_free (job);
}

/* A toast is soon gone, but how a table was read matters for as long as it is looked at. */
static const char *
find_note (const Load *job)
{
  if (job->member == NULL)
    return NULL;
  if (job->is_raw)
    return _ (
        "These are the numbers as they are stored, before scaling and with their fill values.");
  if (ts_file_get_raw (job->file, job->member) != NULL)
    return NULL;
  return job->member->note != NULL || !ts_file_is_single (job->file)
             ? job->member->note
             : ts_file_get_warning (job->file);
}

static void
on_loaded (gpointer data, gpointer result, const GError *error)
{
  TsTensorView *self = data;
  const Load *job = result;

  g_clear_handle_id (&self->loading_source, g_source_remove);
  self->is_raw = job->is_raw;
  if (error != NULL)
    ts_tensor_view_set_message (self, job->title, error->message);
  else
    ts_tensor_view_show (self, job->array, job->labels, job->title, find_note (job));
}

/* What was there stays for a moment, so that quick loads do not flash, and stays for good while the
 * same tensor is read again. */
static gboolean
show_progress (gpointer data)
{
  TsTensorView *self = data;

  if (self->model->array != NULL && g_strcmp0 (self->title, self->loading_title) == 0)
    return G_SOURCE_CONTINUE;
  if (g_strcmp0 (self->title, self->loading_title) != 0) {
    char *state = g_steal_pointer (&self->next_state);
    TsSpot cursor = self->next_cursor;

    ts_tensor_view_show (self, NULL, NULL, self->loading_title, NULL);
    self->next_state = state;
    self->next_cursor = cursor;
  }
  gtk_stack_set_visible_child_name (self->stack, "loading");
  gtk_progress_bar_set_fraction (self->loading_bar, ts_worker_get_fraction (&self->loader));
  return G_SOURCE_CONTINUE;
}

static void
start_loading (TsTensorView *self, Load job, const char *title)
{
  static const TsJobKind work = { load, on_loaded, free_load };

  job.title = g_strdup (title != NULL ? title : "");
  if (!ts_worker_is_busy (&self->loader) || g_strcmp0 (job.title, self->loading_title) != 0) {
    prepare (self, title);
    self->loading_title = g_strdup (job.title);
  }
  if (self->loading_source == 0)
    self->loading_source = g_timeout_add (PROGRESS_MS, show_progress, self);
  ts_worker_queue (&self->loader, &work, self, g_memdup2 (&job, sizeof job));
}

void
ts_tensor_view_stop_loading (TsTensorView *self)
{
  ts_worker_cancel (&self->loader);
  g_clear_handle_id (&self->loading_source, g_source_remove);
  g_clear_pointer (&self->loading_title, g_free);
}

void
ts_tensor_view_set_member (TsTensorView *self, TsFile *file, const TsMember *member,
                           const char *title)
{
  bool stays_raw = self->is_raw && g_strcmp0 (title, self->title) == 0;

  start_loading (self, (Load){ ts_file_ref (file), member, .is_raw = stays_raw }, title);
}

void
ts_tensor_view_set_raw (TsTensorView *self, bool raw)
{
  const TsLabels *labels = self->model->labels;

  if (labels != NULL && labels->file != NULL && !ts_worker_is_busy (&self->loader))
    start_loading (self, (Load){ ts_file_ref (labels->file), labels->member, .is_raw = raw },
                   self->title);
}

void
ts_tensor_view_set_tensor (TsTensorView *self, TsTensor *tensor, const char *title)
{
  if (tensor != NULL && ts_tensor_get_device (tensor) != ts_device_get_cpu ()) {
    start_loading (self, (Load){ .tensor = ts_tensor_ref (tensor) }, title);
    return;
  }

  g_autoptr (TsArray) array = tensor != NULL ? ts_array_new_sharing_tensor (tensor, NULL) : NULL;
  ts_tensor_view_set_array (self, array, title);
}
