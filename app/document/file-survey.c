#include "document/file-survey.h"

#include "common/signals.h"

G_DEFINE_FINAL_TYPE (TsFileSurvey, ts_file_survey, G_TYPE_OBJECT)

typedef enum { FIGURES, DRIFT } Pass;

typedef struct {
  TsFigures figures;
  GArray *drift;
  GError *problem;
} Result;

typedef struct {
  TsFile *file;
  Pass pass;
  int64_t place;
  guint start, n_series;
  Result *results; /* by member */
  int end;         /* of those that are ready; atomic */
} Job;

static guint
count_series (TsFile *file)
{
  g_autofree char *pattern = ts_pattern_for_series (ts_file_get_path (file));
  g_auto (GStrv) paths = pattern ? ts_pattern_expand (pattern) : NULL;

  return paths ? g_strv_length (paths) : 1;
}

static bool
measure (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  guint count = ts_file_get_n_members (job->file);
  const TsMonitor *quiet = TS_MONITOR (monitor->cancellable);

  if (job->place < 0)
    job->n_series = count_series (job->file);
  for (guint i = job->start; i < count; i++) {
    const TsMember *member = ts_file_get_member (job->file, i);
    Result *result = &job->results[i];

    if (job->pass == DRIFT)
      result->drift = ts_member_measure_drift (job->file, member, quiet, NULL);
    else
      ts_member_measure (job->file, member, job->place, &result->figures, quiet, &result->problem);
    if (!ts_monitor_update (monitor, (double) i / count, error))
      return false;
    g_atomic_int_set (&job->end, (int) i + 1);
  }
  return true;
}

static void
take_results (gpointer owner, gpointer data)
{
  TsFileSurvey *self = owner;
  Job *job = data;
  guint end = (guint) g_atomic_int_get (&job->end), *n_done = &self->n_done[job->pass];

  if (*n_done >= end)
    return;
  for (; *n_done < end; ++*n_done) {
    TsOverviewRow *row = self->overview->tensors->pdata[*n_done];
    const Result *result = &job->results[*n_done];

    if (job->pass == FIGURES)
      ts_overview_row_set_figures (row, &result->figures,
                                   row->member->problem
                                       ?: result->problem ? result->problem->message
                                                          : NULL);
    else if (result->drift)
      ts_overview_row_set_drift (row, result->drift);
  }
  self->n_series = job->n_series;
  g_signal_emit_by_name (self, "changed");
}

static void
free_job (gpointer data)
{
  Job *job = data;

  for (guint i = 0; i < ts_file_get_n_members (job->file); i++) {
    g_clear_pointer (&job->results[i].drift, g_array_unref);
    g_clear_error (&job->results[i].problem);
  }
  ts_file_unref (job->file);
  g_free (job->results);
  g_free (job);
}

static void
go_on (TsFileSurvey *self, Pass pass)
{
  static const TsJobKind kind = { measure, NULL, free_job, take_results };
  guint count = self->overview->tensors->len;

  if (!self->is_wanted || self->n_done[pass] == count) {
    ts_worker_cancel (&self->workers[pass]);
    return;
  }

  Job job = { ts_file_ref (self->overview->file), pass, self->place, self->n_done[pass],
              .results = g_new0 (Result, count) };
  ts_worker_start (&self->workers[pass], &kind, self, g_memdup2 (&job, sizeof job));
}

void
ts_file_survey_set_wanted (TsFileSurvey *self, bool is_wanted)
{
  if (self->is_wanted == is_wanted)
    return;
  self->is_wanted = is_wanted;
  go_on (self, FIGURES);
  go_on (self, DRIFT);
}

void
ts_file_survey_set_place (TsFileSurvey *self, int64_t place)
{
  if (place < 0 || place >= self->overview->n_files || place == self->place)
    return;
  self->place = place;
  self->n_done[FIGURES] = 0;
  ts_overview_forget_figures (self->overview);
  go_on (self, FIGURES);
  g_signal_emit_by_name (self, "changed");
}

double
ts_file_survey_get_fraction (TsFileSurvey *self)
{
  guint count = self->overview->tensors->len;

  return count ? (double) MIN (self->n_done[FIGURES], self->n_done[DRIFT]) / count : 1;
}

TsFileSurvey *
ts_file_survey_new (TsFile *file)
{
  TsFileSurvey *self = g_object_new (TS_TYPE_FILE_SURVEY, NULL);

  self->overview = ts_overview_new (file);
  self->place = self->overview->n_files - 1;
  self->n_done[DRIFT] = self->place < 0 ? self->overview->tensors->len : 0;
  return self;
}

static void
ts_file_survey_finalize (GObject *object)
{
  ts_overview_free (TS_FILE_SURVEY (object)->overview);
  G_OBJECT_CLASS (ts_file_survey_parent_class)->finalize (object);
}

static void
ts_file_survey_class_init (TsFileSurveyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_file_survey_finalize;
  ts_add_signals (TS_TYPE_FILE_SURVEY, "changed");
}

static void
ts_file_survey_init (TsFileSurvey *self)
{
}
