#include "config.h"

#include "document/run-list.h"

#include "common/signals.h"

#include <glib/gi18n.h>

/* A run's revisions start at 0, so these are one more, and 0 stands for none. */
typedef struct {
  uint64_t noted, stored;
  bool is_hidden, has_failed;
} Record;

struct _TsRunList {
  GObject parent;
  TsServices services;
  GPtrArray *runs;
  GHashTable *records; /* by run */
  GPtrArray *removed;  /* deleted here, and perhaps not yet in the draft */
  GPtrArray *last_deleted;
  char *data_hint;
};

G_DEFINE_FINAL_TYPE (TsRunList, ts_run_list, G_TYPE_OBJECT)

static GPtrArray *
new_runs (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref);
}

TsRunList *
ts_run_list_new (TsServices services)
{
  TsRunList *self = g_object_new (TS_TYPE_RUN_LIST, NULL);

  self->services = services;
  return self;
}

GPtrArray *
ts_run_list_get_runs (TsRunList *self)
{
  return self->runs;
}

TsRun *
ts_run_list_find (TsRunList *self, const char *name)
{
  for (guint i = 0; name && i < self->runs->len; i++) {
    g_autofree char *other = ts_run_dup_name (self->runs->pdata[i]);

    if (g_str_equal (other, name))
      return self->runs->pdata[i];
  }
  return NULL;
}

char *
ts_run_list_find_free_name (TsRunList *self, const char *stem)
{
  g_auto (GStrv) taken = g_new0 (char *, self->runs->len + 1);

  for (guint i = 0; i < self->runs->len; i++)
    taken[i] = ts_run_dup_name (self->runs->pdata[i]);
  return ts_run_find_free_name (stem, (const char *const *) taken);
}

static bool
has_failed (TsRun *run)
{
  g_autofree char *failure = ts_run_dup_failure (run);

  return failure != NULL;
}

static void
append (TsRunList *self, TsRun *run, bool is_stored)
{
  uint64_t revision = ts_run_get_revision (run) + 1;
  Record record = { revision, is_stored ? revision : 0, .has_failed = has_failed (run) };

  g_ptr_array_add (self->runs, ts_run_ref (run));
  g_hash_table_insert (self->records, run, g_memdup2 (&record, sizeof record));
}

static void
announce_edit (TsRunList *self)
{
  ts_draft_mark_modified (self->services.draft);
  g_signal_emit_by_name (self, "changed");
}

static void
append_by_free_name (TsRunList *self, TsRun *run)
{
  g_autofree char *name = ts_run_dup_name (run);

  if (ts_run_list_find (self, name)) {
    g_autofree char *free_name = ts_run_list_find_free_name (self, name);
    ts_run_set_name (run, free_name);
  }
  append (self, run, false);
}

void
ts_run_list_add (TsRunList *self, TsRun *run)
{
  append_by_free_name (self, run);
  announce_edit (self);
}

void
ts_run_list_add_all (TsRunList *self, const GPtrArray *runs)
{
  for (guint i = 0; i < runs->len; i++)
    append_by_free_name (self, runs->pdata[i]);
  announce_edit (self);
}

void
ts_run_list_replace (TsRunList *self, TsRun *old, TsRun *run)
{
  g_autofree char *name = ts_run_dup_name (old);
  Record *record;
  guint index;

  if (!g_ptr_array_find (self->runs, old, &index))
    return;
  ts_run_set_name (run, name);
  g_hash_table_steal_extended (self->records, old, NULL, (gpointer *) &record);
  *record = (Record){ ts_run_get_revision (run) + 1, .is_hidden = record->is_hidden };
  g_hash_table_insert (self->records, run, record);
  g_ptr_array_add (self->removed, old);
  self->runs->pdata[index] = ts_run_ref (run);
  announce_edit (self);
}

bool
ts_run_list_note_progress (TsRunList *self, TsRun *run)
{
  Record *record = g_hash_table_lookup (self->records, run);

  if (!record || record->noted == ts_run_get_revision (run) + 1)
    return false;
  record->noted = ts_run_get_revision (run) + 1;
  ts_draft_mark_modified (self->services.draft);
  if (record->has_failed != has_failed (run)) {
    record->has_failed = !record->has_failed;
    g_signal_emit_by_name (self, "changed");
  }
  return true;
}

void
ts_run_list_store_again (TsRunList *self, TsRun *run)
{
  Record *record = g_hash_table_lookup (self->records, run);

  if (record) {
    record->stored = 0;
    ts_draft_mark_modified (self->services.draft);
  }
}

void
ts_run_list_rename (TsRunList *self, TsRun *run, const char *name)
{
  TsRun *other = ts_run_list_find (self, name);

  if (other == run || !*name || !g_hash_table_contains (self->records, run))
    return;
  if (other) {
    ts_messages_toast (self->services.messages, _ ("There already is a run “%s”"), name);
    return;
  }
  ts_run_set_name (run, name);
  announce_edit (self);
}

void
ts_run_list_delete (TsRunList *self, TsRun *run)
{
  ts_run_list_delete_all (self, &(GPtrArray){ (gpointer *) &run, 1 });
}

void
ts_run_list_delete_all (TsRunList *self, const GPtrArray *runs)
{
  GPtrArray *deleted = new_runs ();
  guint index;

  for (guint i = 0; i < runs->len; i++)
    if (g_ptr_array_find (self->runs, runs->pdata[i], &index)) {
      g_ptr_array_add (deleted, g_ptr_array_steal_index (self->runs, index));
      g_ptr_array_add (self->removed, ts_run_ref (runs->pdata[i]));
      g_hash_table_remove (self->records, runs->pdata[i]);
    }
  g_ptr_array_unref (self->last_deleted);
  self->last_deleted = deleted;
  if (deleted->len > 0)
    announce_edit (self);
}

void
ts_run_list_undo_delete (TsRunList *self)
{
  g_autoptr (GPtrArray) runs = self->last_deleted;

  self->last_deleted = new_runs ();
  for (guint i = 0; i < runs->len; i++)
    g_ptr_array_remove (self->removed, runs->pdata[i]);
  if (runs->len > 0)
    ts_run_list_add_all (self, runs);
}

bool
ts_run_list_is_shown (TsRunList *self, TsRun *run)
{
  const Record *record = g_hash_table_lookup (self->records, run);

  return record && !record->is_hidden;
}

void
ts_run_list_set_shown (TsRunList *self, TsRun *run, bool shown)
{
  ts_run_list_set_all_shown (self, &(GPtrArray){ (gpointer *) &run, 1 }, shown);
}

void
ts_run_list_set_all_shown (TsRunList *self, const GPtrArray *runs, bool shown)
{
  bool has_changed = false;

  for (guint i = 0; i < runs->len; i++) {
    Record *record = g_hash_table_lookup (self->records, runs->pdata[i]);

    if (record && record->is_hidden == shown) {
      record->is_hidden = !shown;
      has_changed = true;
    }
  }
  if (has_changed)
    g_signal_emit_by_name (self, "changed");
}

typedef struct {
  TsProject *project;
  TsRun *run;
  char *path, *warning;
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->project, ts_project_unref);
  g_clear_pointer (&job->run, ts_run_unref);
  g_free (job->path);
  g_free (job->warning);
  g_free (job);
}

static bool
read_log (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  g_autoptr (TsFile) file = ts_file_open (job->path, monitor, error);

  job->warning = file ? g_strdup (ts_file_get_warning (file)) : NULL;
  job->run = file ? ts_run_import_log (job->path, error) : NULL;
  return job->run != NULL;
}

static void
finish_import (gpointer self, gpointer job, const GError *error)
{
  ts_messages_report (TS_RUN_LIST (self)->services.messages, error);
  if (error)
    return;
  if (((Job *) job)->warning)
    ts_messages_problem (TS_RUN_LIST (self)->services.messages, ((Job *) job)->warning);
  ts_run_list_add (self, ((Job *) job)->run);
}

void
ts_run_list_import_log (TsRunList *self, const char *path)
{
  static const TsJobKind kind = { read_log, finish_import, free_job };
  Job job = { .path = g_strdup (path) };

  ts_jobs_start (self->services.jobs, TS_LANE_FILES, &kind, self, g_memdup2 (&job, sizeof job),
                 _ ("Reading the log"));
}

static bool
embed_data (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_project_load_run_data (job->project, job->run, NULL, monitor->cancellable, error)
         && ts_project_put_run (job->project, job->run, monitor->cancellable, error)
         && ts_project_embed_run_data (job->project, job->run, monitor->cancellable, error);
}

static void
finish_embedding (gpointer self, gpointer job, const GError *error)
{
  ts_messages_report (TS_RUN_LIST (self)->services.messages, error);
}

void
ts_run_list_embed_data (TsRunList *self, TsRun *run)
{
  static const TsJobKind kind = { embed_data, finish_embedding, free_job };
  TsProject *project = ts_draft_get_project (self->services.draft);

  if (!run || !project)
    return;

  Job job = { ts_project_ref (project), ts_run_ref (run) };
  ts_jobs_start (self->services.jobs, TS_LANE_PROJECT, &kind, self, g_memdup2 (&job, sizeof job),
                 _ ("Storing the data"));
  ts_draft_mark_modified (self->services.draft);
}

void
ts_run_list_set_data_hint (TsRunList *self, const char *path)
{
  g_free (self->data_hint);
  self->data_hint = g_strdup (path);
  g_signal_emit_by_name (self, "data-found");
}

const char *
ts_run_list_get_data_hint (TsRunList *self)
{
  return self->data_hint;
}

GPtrArray *
ts_read_runs (TsProject *project, GError **damage, GError **error)
{
  g_auto (GStrv) names = ts_project_list_runs (project, error);
  GPtrArray *runs = names ? new_runs () : NULL;

  for (char **name = names; name && *name; name++) {
    TsRun *run = ts_project_dup_run (project, *name, *damage ? NULL : damage);

    if (run)
      g_ptr_array_add (runs, run);
  }
  return runs;
}

void
ts_run_list_adopt (TsRunList *self, GPtrArray *runs)
{
  g_hash_table_remove_all (self->records);
  g_ptr_array_set_size (self->runs, 0);
  g_ptr_array_set_size (self->removed, 0);
  g_ptr_array_set_size (self->last_deleted, 0);
  for (guint i = 0; i < runs->len; i++)
    append (self, runs->pdata[i], true);
  g_signal_emit_by_name (self, "changed");
}

typedef struct {
  GPtrArray *removed, *changed;
  GArray *revisions; /* of the changed ones */
} Changes;

/* Runs may have traded names, so one that holds the name of another gives it up first. It is
 * among those to write, since it has been renamed. */
static bool
put_run (TsRun *run, TsProject *project, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (ts_project_put_run (project, run, cancellable, &failure))
    return true;
  if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_EXISTS)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return false;
  }

  g_autofree char *name = ts_run_dup_name (run);
  g_autofree char *unique = g_uuid_string_random ();
  g_autoptr (TsRun) holder = ts_project_dup_run (project, name, error);
  if (!holder)
    return false;
  ts_run_set_name (holder, unique);
  return ts_project_put_run (project, holder, cancellable, error)
         && ts_project_put_run (project, run, cancellable, error);
}

static bool
write_changes (gpointer data, TsProject *project, GCancellable *cancellable, GError **error)
{
  const Changes *changes = data;

  for (guint i = 0; i < changes->removed->len; i++)
    if (!ts_project_delete_run (project, changes->removed->pdata[i], error))
      return false;
  for (guint i = 0; i < changes->changed->len; i++)
    if (!put_run (changes->changed->pdata[i], project, cancellable, error))
      return false;
  return true;
}

static void
note_written (gpointer part, gpointer data, bool is_saved)
{
  TsRunList *self = part;
  const Changes *changes = data;

  for (guint i = 0; i < changes->removed->len; i++)
    if (!g_ptr_array_remove (self->removed, changes->removed->pdata[i]))
      ts_run_list_store_again (self, changes->removed->pdata[i]); /* it may be back by now */
  for (guint i = 0; i < changes->changed->len; i++) {
    Record *record = g_hash_table_lookup (self->records, changes->changed->pdata[i]);

    if (record)
      record->stored = g_array_index (changes->revisions, uint64_t, i);
  }
}

static void
free_changes (gpointer data)
{
  Changes *changes = data;

  g_ptr_array_unref (changes->removed);
  g_ptr_array_unref (changes->changed);
  g_array_unref (changes->revisions);
  g_free (changes);
}

TsSnapshot
ts_run_list_snapshot (TsRunList *self)
{
  Changes changes = { new_runs (), new_runs (), g_array_new (FALSE, FALSE, sizeof (uint64_t)) };

  for (guint i = 0; i < self->removed->len; i++)
    g_ptr_array_add (changes.removed, ts_run_ref (self->removed->pdata[i]));
  for (guint i = 0; i < self->runs->len; i++) {
    const Record *record = g_hash_table_lookup (self->records, self->runs->pdata[i]);
    uint64_t revision = ts_run_get_revision (self->runs->pdata[i]) + 1;

    if (record->stored != revision) {
      g_ptr_array_add (changes.changed, ts_run_ref (self->runs->pdata[i]));
      g_array_append_val (changes.revisions, revision);
    }
  }
  return (TsSnapshot){ self, g_memdup2 (&changes, sizeof changes), write_changes, note_written,
                       free_changes };
}

static void
ts_run_list_finalize (GObject *object)
{
  TsRunList *self = TS_RUN_LIST (object);

  g_hash_table_unref (self->records);
  g_ptr_array_unref (self->runs);
  g_ptr_array_unref (self->removed);
  g_ptr_array_unref (self->last_deleted);
  g_free (self->data_hint);
  G_OBJECT_CLASS (ts_run_list_parent_class)->finalize (object);
}

static void
ts_run_list_class_init (TsRunListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_run_list_finalize;
  ts_add_signals (TS_TYPE_RUN_LIST, "changed", "data-found");
}

static void
ts_run_list_init (TsRunList *self)
{
  self->runs = new_runs ();
  self->removed = new_runs ();
  self->last_deleted = new_runs ();
  self->records = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}
