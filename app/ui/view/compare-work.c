/* The reading and comparing behind a compare view. */
#include "ui/view/compare-view-private.h"

#include <glib/gi18n.h>

typedef struct {
  TsFile *files[2];
  const TsMember *members[2];
  TsArray *arrays[2];
  TsLabels *labels[2];
  char *excuses[2];
  TsTolerance tolerance;
  GPtrArray *rows;
  TsDifference difference;
} Job;

static Job *
new_job (TsCompareView *self)
{
  Job *job = g_new0 (Job, 1);

  job->tolerance = self->tolerance;
  for (int i = 0; i < 2; i++)
    job->files[i] = self->sides[i].file != NULL ? ts_file_ref (self->sides[i].file) : NULL;
  return job;
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->rows, g_ptr_array_unref);
  for (int i = 0; i < 2; i++) {
    g_clear_pointer (&job->files[i], ts_file_unref);
    g_clear_pointer (&job->arrays[i], ts_array_unref);
    ts_labels_unref (job->labels[i]);
    g_free (job->excuses[i]);
  }
  g_free (job);
}

static bool
compare_files (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  job->rows =
      ts_compare_files (job->files[0], NULL, job->files[1], NULL, job->tolerance, monitor, error);
  return job->rows != NULL;
}

static void
on_files_compared (gpointer data, gpointer result, const GError *error)
{
  TsCompareView *self = data;
  const Job *job = result;

  self->n_rows = job->rows != NULL ? (int) job->rows->len : -1;
  self->n_different = 0;
  for (int i = 0; i < self->n_rows; i++)
    self->n_different += ((const TsComparison *) job->rows->pdata[i])->match < TS_MATCH_CLOSE;
  ts_comparison_table_set_rows (self->table, job->rows);
  ts_compare_view_arrange (self);
}

void
ts_compare_view_compare_files (TsCompareView *self)
{
  static const TsJobKind work = { compare_files, on_files_compared, free_job };

  ts_worker_start (&self->files_worker, &work, self, new_job (self));
}

static bool
compare_pair (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_compare_arrays (job->arrays[0], job->arrays[1], job->tolerance, &job->difference,
                            monitor, error);
}

static void
on_pair_compared (gpointer data, gpointer job, const GError *error)
{
  TsCompareView *self = data;

  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_signal_emit_by_name (self, "message", error->message);
  self->has_difference = error == NULL;
  self->difference = ((Job *) job)->difference;
  ts_compare_view_arrange (self);
  if (self->goes_to_worst)
    g_action_group_activate_action (G_ACTION_GROUP (self->actions), "worst", NULL);
  self->goes_to_worst = false;
}

void
ts_compare_view_compare_pair (TsCompareView *self)
{
  static const TsJobKind work = { compare_pair, on_pair_compared, free_job };

  ts_worker_cancel (&self->pair_worker);
  self->has_difference = false;
  if (self->arrays[0] == NULL || self->arrays[1] == NULL
      || !ts_ints_equal (ts_array_get_shape (self->arrays[0]),
                         ts_array_get_shape (self->arrays[1])))
    return;

  Job *job = new_job (self);
  for (int i = 0; i < 2; i++)
    job->arrays[i] = ts_array_ref (self->arrays[i]);
  ts_worker_start (&self->pair_worker, &work, self, job);
}

static bool
read_pair (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  for (int i = 0; i < 2; i++) {
    g_autoptr (GError) problem = NULL;

    if (job->members[i] != NULL)
      job->arrays[i] =
          ts_file_open_member (job->files[i], job->members[i], TS_ACCESS_RANDOM, monitor, &problem);
    if (job->members[i] != NULL && job->arrays[i] != NULL)
      job->labels[i] = ts_labels_read (job->files[i], job->members[i], monitor->cancellable);
    if (job->arrays[i] == NULL)
      job->excuses[i] = g_strdup (problem != NULL ? problem->message
                                                  : _ ("This file has no tensor of that name"));
  }
  return true;
}

static void
on_pair_read (gpointer data, gpointer result, const GError *error)
{
  TsCompareView *self = data;
  Job *job = result;
  char *titles[2];

  for (int i = 0; i < 2; i++) {
    titles[i] = g_strjoin (" › ", self->sides[i].title, self->open_name, NULL);
    g_clear_pointer (&self->arrays[i], ts_array_unref);
    self->arrays[i] = g_steal_pointer (&job->arrays[i]);
  }
  ts_tensor_pair_set (self->pair, self->arrays, job->labels, (const char *const *) titles,
                      (const char *const *) job->excuses);
  g_free (titles[0]);
  g_free (titles[1]);
  self->has_pair = true;
  ts_compare_view_compare_pair (self);
  ts_compare_view_arrange (self);
}

void
ts_compare_view_read_pair (TsCompareView *self)
{
  static const TsJobKind work = { read_pair, on_pair_read, free_job };
  Job *job = new_job (self);

  for (int i = 0; i < 2; i++) {
    const TsCompareSide *side = &self->sides[i];

    if (side->array != NULL)
      job->arrays[i] = ts_array_ref (side->array);
    else if (side->file != NULL)
      job->members[i] = side->member != NULL
                            ? side->member
                            : ts_file_find_member (side->file, self->open_name, NULL);
  }
  ts_worker_cancel (&self->pair_worker);
  ts_worker_start (&self->read_worker, &work, self, job);
}

void
ts_compare_view_stop (TsCompareView *self)
{
  ts_worker_cancel (&self->files_worker);
  ts_worker_cancel (&self->read_worker);
  ts_worker_cancel (&self->pair_worker);
}
