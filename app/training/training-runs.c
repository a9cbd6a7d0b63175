/* The list of runs, and keeping it in the project. */
#include "training/training-private.h"

#include <glib/gi18n.h>

#define STORE_SECONDS 2

typedef struct {
  TsTraining *self;
  TsProject *project;
  GPtrArray *runs;
  char *path;
  GError *first_error; /* of a job that goes on after one */
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  ts_project_unref (job->project);
  g_ptr_array_unref (job->runs);
  g_clear_error (&job->first_error);
  g_free (job->path);
  g_free (job);
}

static Job *
new_job (TsTraining *self, TsRun *run)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ self, ts_project_ref (self->project),
                g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref) };
  if (run)
    g_ptr_array_add (job->runs, ts_run_ref (run));
  return job;
}

static void
start_job (const TsJobKind *kind, Job *job, const char *label)
{
  ts_jobs_start (ts_document_get_jobs (job->self->document), kind, job->self, job, label, NULL);
}

static void
report (gpointer job, const GError *error)
{
  ts_document_report (((Job *) job)->self->document, error);
}

GListModel *
ts_training_get_run_names (TsTraining *self)
{
  return G_LIST_MODEL (self->run_names);
}

GPtrArray *
ts_training_get_runs (TsTraining *self)
{
  return self->runs;
}

TsRun *
ts_training_get_run (TsTraining *self)
{
  return self->run;
}

TsRun *
ts_training_find_run (TsTraining *self, const char *name)
{
  for (guint i = 0; name && i < self->runs->len; i++)
    if (g_str_equal (gtk_string_list_get_string (self->run_names, i), name))
      return self->runs->pdata[i];
  return NULL;
}

char *
ts_training_find_free_name (TsTraining *self, const char *stem)
{
  g_autofree const char **taken = g_new0 (const char *, self->runs->len + 1);

  for (guint i = 0; i < self->runs->len; i++)
    taken[i] = gtk_string_list_get_string (self->run_names, i);
  return ts_run_find_free_name (stem, taken);
}

static bool
put_runs (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  for (guint i = 0; i < job->runs->len; i++)
    if (!ts_project_put_run (job->project, job->runs->pdata[i], monitor->cancellable, error))
      return false;
  return true;
}

/* After a failure, as on a full disk, the runs stay in memory and go with the next store. */
static void
end_store (gpointer data, const GError *error)
{
  Job *job = data;
  TsTraining *self = job->self;

  if (error)
    g_hash_table_remove_all (self->stored);
  if (!self->store_failed)
    ts_document_report (self->document, error);
  self->store_failed = error != NULL;
}

void
ts_training_store (TsTraining *self)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, put_runs, end_store, free_job };
  Job *job = self->project ? new_job (self, NULL) : NULL;

  g_clear_handle_id (&self->store_timer, g_source_remove);
  for (guint i = 0; job && i < self->runs->len; i++) {
    TsRun *run = self->runs->pdata[i];
    gpointer revision = GSIZE_TO_POINTER (ts_run_get_revision (run) + 1);

    if (g_hash_table_lookup (self->stored, run) != revision)
      g_ptr_array_add (job->runs, ts_run_ref (run));
    g_hash_table_insert (self->stored, run, revision);
  }
  if (job && job->runs->len > 0) {
    start_job (&kind, job, NULL);
    ts_document_mark_modified (self->document);
  } else if (job) {
    free_job (job);
  }
}

static gboolean
store_now (gpointer self)
{
  ((TsTraining *) self)->store_timer = 0;
  ts_training_store (self);
  return G_SOURCE_REMOVE;
}

void
ts_training_store_soon (TsTraining *self)
{
  if (!self->store_timer)
    self->store_timer = g_timeout_add_seconds (STORE_SECONDS, store_now, self);
}

static void
append_run (TsTraining *self, TsRun *run)
{
  g_ptr_array_add (self->runs, ts_run_ref (run));
  gtk_string_list_take (self->run_names, ts_run_dup_name (run));
}

void
ts_training_add_run (TsTraining *self, TsRun *run)
{
  g_autofree char *name = ts_run_dup_name (run);

  if (ts_training_find_run (self, name)) {
    g_autofree char *free_name = ts_training_find_free_name (self, name);
    ts_run_set_name (run, free_name);
  }
  append_run (self, run);
  ts_training_store (self);
  ts_training_emit (self, "runs-changed");
  ts_training_emit (self, "changed");
}

void
ts_training_select_run (TsTraining *self, TsRun *run)
{
  if (run == self->run)
    return;
  ts_training_leave_run (self);
  if (run) {
    g_autofree char *failure = ts_run_dup_failure (run);

    self->run = ts_run_ref (run);
    self->position = ts_training_get_last_position (self);
    g_hash_table_remove (self->hidden, run);
    ts_training_set_problem (self, failure);
    ts_training_fill_recipe (self);
    ts_training_refresh (self);
  }
  ts_training_emit (self, "runs-changed");
  ts_training_emit (self, "changed");
}

bool
ts_training_is_shown (TsTraining *self, TsRun *run)
{
  return !g_hash_table_contains (self->hidden, run);
}

void
ts_training_set_shown (TsTraining *self, TsRun *run, bool shown)
{
  if (shown ? g_hash_table_remove (self->hidden, run) : g_hash_table_add (self->hidden, run))
    ts_training_emit (self, "runs-changed");
}

void
ts_training_rename_run (TsTraining *self, TsRun *run, const char *name)
{
  TsRun *other = ts_training_find_run (self, name);
  guint index;

  if (other == run || !*name || !g_ptr_array_find (self->runs, run, &index))
    return;
  if (other) {
    ts_document_toast (self->document, _ ("There already is a run “%s”"), name);
    return;
  }
  ts_run_set_name (run, name);
  gtk_string_list_splice (self->run_names, index, 1, (const char *[]){ name, NULL });
  ts_training_store (self);
  ts_training_emit (self, "runs-changed");
}

static bool
delete_run (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_project_delete_run (job->project, job->runs->pdata[0], error);
}

void
ts_training_delete_run (TsTraining *self, TsRun *run)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, delete_run, report, free_job };
  guint index;

  if (!g_ptr_array_find (self->runs, run, &index))
    return;
  if (run == self->run)
    ts_training_leave_run (self);
  g_clear_pointer (&self->deleted, ts_run_unref);
  self->deleted = g_ptr_array_steal_index (self->runs, index);
  gtk_string_list_remove (self->run_names, index);
  g_hash_table_remove (self->hidden, run);
  g_hash_table_remove (self->stored, run);
  start_job (&kind, new_job (self, run), NULL);
  ts_document_mark_modified (self->document);
  ts_training_emit (self, "runs-changed");
  ts_training_emit (self, "changed");
}

void
ts_training_undo_delete (TsTraining *self)
{
  g_autoptr (TsRun) run = g_steal_pointer (&self->deleted);

  if (run)
    ts_training_add_run (self, run);
}

static bool
read_log (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  TsRun *run = ts_run_import_log (job->path, error);

  if (run)
    g_ptr_array_add (job->runs, run);
  return run != NULL;
}

static void
end_import (gpointer data, const GError *error)
{
  Job *job = data;

  report (job, error);
  if (!error && job->project == job->self->project)
    ts_training_add_run (job->self, job->runs->pdata[0]);
}

void
ts_training_import_log (TsTraining *self, const char *path)
{
  static const TsJobKind kind = { TS_LANE_FILES, read_log, end_import, free_job };
  Job *job = new_job (self, NULL);

  job->path = g_strdup (path);
  start_job (&kind, job, _ ("Reading the log"));
}

static bool
embed_data (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_project_load_run_data (job->project, job->runs->pdata[0], NULL, monitor->cancellable,
                                   error)
         && ts_project_embed_run_data (job->project, job->runs->pdata[0], monitor->cancellable,
                                       error);
}

void
ts_training_embed_data (TsTraining *self)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, embed_data, report, free_job };

  if (!self->run)
    return;
  start_job (&kind, new_job (self, self->run), _ ("Storing the data"));
  ts_document_mark_modified (self->document);
}

static bool
relocate_data (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  TsRun *run = job->runs->pdata[0];

  return ts_project_find_run_data (job->project, run, job->path, monitor->cancellable, error)
         && ts_project_put_run (job->project, run, monitor->cancellable, error);
}

static void
end_relocation (gpointer data, const GError *error)
{
  TsTraining *self = ((Job *) data)->self;

  ts_training_set_problem (self, ts_error_is_news (error) ? error->message : NULL);
  if (!error) {
    ts_document_mark_modified (self->document);
    ts_training_refresh (self);
  }
  ts_training_emit (self, "changed");
}

void
ts_training_relocate_data (TsTraining *self, const char *path)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, relocate_data, end_relocation, free_job };

  if (!self->run)
    return;

  Job *job = new_job (self, self->run);
  job->path = g_strdup (path);
  start_job (&kind, job, _ ("Reading the data"));
}

/* A damaged run does not keep the others from opening. */
static bool
read_runs (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_auto (GStrv) names = ts_project_list_runs (job->project, error);

  for (char **name = names; name && *name; name++) {
    TsRun *run =
        ts_project_dup_run (job->project, *name, job->first_error ? NULL : &job->first_error);
    if (run)
      g_ptr_array_add (job->runs, run);
  }
  return names != NULL;
}

static void
end_loading (gpointer data, const GError *error)
{
  Job *job = data;
  TsTraining *self = job->self;

  if (job->project != self->project)
    return;
  report (job, error ?: job->first_error);
  for (guint i = 0; i < job->runs->len; i++) {
    append_run (self, job->runs->pdata[i]);
    g_hash_table_insert (self->stored, job->runs->pdata[i],
                         GSIZE_TO_POINTER (ts_run_get_revision (job->runs->pdata[i]) + 1));
  }
  self->is_loaded = true;
  ts_training_restore_state (self);
}

void
ts_training_load_runs (TsTraining *self)
{
  static const TsJobKind kind = { TS_LANE_PROJECT, read_runs, end_loading, free_job };

  self->is_loaded = false;
  start_job (&kind, new_job (self, NULL), NULL);
}

typedef struct {
  TsTraining *self;
  char *name;
  TsTensor *tensor;
} KeepJob;

/* The console may change its variables in place, and the step's own must stay as it is. */
static bool
copy_tensor (gpointer data, const TsMonitor *monitor, GError **error)
{
  KeepJob *job = data;
  g_autoptr (TsTensor) original = job->tensor;

  job->tensor = ts_tensor_dup_to_host (original, error);
  return job->tensor != NULL;
}

static void
add_variable (gpointer data, const GError *error)
{
  KeepJob *job = data;

  ts_document_report (job->self->document, error);
  if (!error)
    ts_document_add_variable (job->self->document, job->name, job->tensor);
}

static void
free_keep_job (gpointer data)
{
  KeepJob *job = data;

  g_clear_pointer (&job->tensor, ts_tensor_unref);
  g_free (job->name);
  g_free (job);
}

void
ts_training_keep_tensor (TsTraining *self, const char *name, TsTensor *tensor)
{
  static const TsJobKind kind = { TS_LANE_FILES, copy_tensor, add_variable, free_keep_job };
  KeepJob job = { self, g_strdup (name), ts_tensor_ref (tensor) };

  ts_jobs_start (ts_document_get_jobs (self->document), &kind, self, g_memdup2 (&job, sizeof job),
                 NULL, NULL);
}
