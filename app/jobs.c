#include "jobs.h"

#define PROGRESS_STEPS 1000

struct _TsJobs {
  GObject parent;
  GThreadPool *lanes[TS_N_LANES];
  GQueue running;
  bool is_closed;
};

typedef struct {
  GList link;
  TsJobs *jobs;
  GApplication *application; /* kept running until the job ends */
  const TsJobKind *kind;
  gpointer owner, data;
  char *label;
  GCancellable *cancellable;
  int progress;
  GError *error;
} Job;

G_DEFINE_FINAL_TYPE (TsJobs, ts_jobs, G_TYPE_OBJECT)

static guint changed_signal;

static gboolean
finish_job (gpointer data)
{
  Job *job = data;

  g_queue_unlink (&job->jobs->running, &job->link);
  if (job->kind->done && !job->jobs->is_closed)
    job->kind->done (job->data, job->error);
  if (job->label)
    g_signal_emit (job->jobs, changed_signal, 0);
  if (job->kind->free)
    job->kind->free (job->data);
  g_object_unref (job->owner);
  if (job->application)
    g_application_release (job->application);
  g_clear_object (&job->application);
  g_clear_error (&job->error);
  g_object_unref (job->cancellable);
  g_object_unref (job->jobs);
  g_free (job->label);
  g_free (job);
  return G_SOURCE_REMOVE;
}

static void
report_progress (double fraction, gpointer job)
{
  g_atomic_int_set (&((Job *) job)->progress, (int) (fraction * PROGRESS_STEPS));
}

static void
run_job (gpointer data, gpointer unused)
{
  Job *job = data;

  if (!g_cancellable_set_error_if_cancelled (job->cancellable, &job->error))
    job->kind->work (job->data, &(TsMonitor){ job->cancellable, report_progress, job },
                     &job->error);
  g_idle_add_full (G_PRIORITY_DEFAULT, finish_job, job, NULL);
}

void
ts_jobs_start (TsJobs *self, const TsJobKind *kind, gpointer owner, gpointer data,
               const char *label, GCancellable *cancellable)
{
  Job *job = g_new0 (Job, 1);

  job->link.data = job;
  job->jobs = g_object_ref (self);
  job->kind = kind;
  job->owner = g_object_ref (owner);
  job->data = data;
  job->label = g_strdup (label);
  job->cancellable = cancellable ? g_object_ref (cancellable) : g_cancellable_new ();
  if (g_set_object (&job->application, g_application_get_default ()))
    g_application_hold (job->application);
  if (self->is_closed)
    g_cancellable_cancel (job->cancellable);
  g_queue_push_tail_link (&self->running, &job->link);
  g_thread_pool_push (self->lanes[kind->lane], job, NULL);
  if (label)
    g_signal_emit (self, changed_signal, 0);
}

static Job *
find_current (TsJobs *self)
{
  for (GList *link = self->running.head; link; link = link->next)
    if (((Job *) link->data)->label)
      return link->data;
  return NULL;
}

const char *
ts_jobs_get_current (TsJobs *self, double *fraction)
{
  Job *job = find_current (self);

  *fraction = job ? (double) g_atomic_int_get (&job->progress) / PROGRESS_STEPS : 0;
  return job ? job->label : NULL;
}

void
ts_jobs_cancel_current (TsJobs *self)
{
  Job *job = find_current (self);

  if (job)
    g_cancellable_cancel (job->cancellable);
}

bool
ts_jobs_are_idle (TsJobs *self)
{
  return self->running.length == 0;
}

void
ts_jobs_close (TsJobs *self)
{
  self->is_closed = true;
  for (GList *link = self->running.head; link; link = link->next)
    g_cancellable_cancel (((Job *) link->data)->cancellable);
}

bool
ts_error_is_news (const GError *error)
{
  return error && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

void
ts_task_abandon (GTask *task)
{
  if (!task)
    return;
  g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "cancelled");
  g_object_unref (task);
}

TsJobs *
ts_jobs_new (void)
{
  return g_object_new (TS_TYPE_JOBS, NULL);
}

static void
ts_jobs_finalize (GObject *object)
{
  for (int i = 0; i < TS_N_LANES; i++)
    g_thread_pool_free (TS_JOBS (object)->lanes[i], FALSE, FALSE);
  G_OBJECT_CLASS (ts_jobs_parent_class)->finalize (object);
}

static void
ts_jobs_class_init (TsJobsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_jobs_finalize;
  changed_signal = g_signal_new ("changed", TS_TYPE_JOBS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
ts_jobs_init (TsJobs *self)
{
  for (int i = 0; i < TS_N_LANES; i++)
    self->lanes[i] = g_thread_pool_new (run_job, NULL, 1, FALSE, NULL);
}
