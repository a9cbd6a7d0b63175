#include "jobs/job.h"

#include <stdatomic.h>

#define POLL_MS 30

struct TsJob {
  const TsJobKind *kind;
  gpointer owner; /* NULL once it has left */
  gpointer data;
  TsJobLeaveFunc leave;
  gpointer scheduler;
  TsJob **slot;
  guint poll_source;
  bool is_committed;
  GApplication *application; /* kept running until the thread is done with the job */

  GCancellable *cancellable;
  _Atomic float fraction;
  GError *error;
};

static int n_awaited;

static void
free_job (TsJob *job)
{
  if (job->kind->free)
    job->kind->free (job->data);
  if (job->application)
    g_application_release (job->application);
  g_clear_object (&job->application);
  g_clear_error (&job->error);
  g_object_unref (job->cancellable);
  g_free (job);
}

static void
leave_owner (TsJob *job)
{
  job->owner = NULL;
  n_awaited--;
  g_clear_handle_id (&job->poll_source, g_source_remove);
  if (job->slot && *job->slot == job)
    *job->slot = NULL;
  job->leave (job, job->scheduler);
}

static void
on_owner_gone (gpointer data, GObject *owner)
{
  TsJob *job = data;

  g_cancellable_cancel (job->cancellable);
  leave_owner (job);
  if (!job->is_committed)
    free_job (job);
}

TsJob *
ts_job_new (const TsJobKind *kind, gpointer owner, gpointer data, TsJobLeaveFunc leave,
            gpointer scheduler)
{
  TsJob *job = g_new (TsJob, 1);

  *job = (TsJob){ kind, owner, data, leave, scheduler, .cancellable = g_cancellable_new () };
  g_object_weak_ref (owner, on_owner_gone, job);
  n_awaited++;
  return job;
}

/* The pause starts after the call, so that the window gets to draw however long that takes. */
static void
poll_job (gpointer data)
{
  TsJob *job = data;
  g_autoptr (GObject) owner = g_object_ref (job->owner);

  job->poll_source = 0;
  job->kind->poll (owner, job->data);
  if (job->owner)
    job->poll_source = g_timeout_add_once (POLL_MS, poll_job, job);
}

TsJob *
ts_job_commit (TsJob *job)
{
  job->is_committed = true;
  if (g_set_object (&job->application, g_application_get_default ()))
    g_application_hold (job->application);
  if (job->kind->poll)
    job->poll_source = g_timeout_add_once (POLL_MS, poll_job, job);
  return job;
}

static gboolean
finish (gpointer data)
{
  TsJob *job = data;
  g_autoptr (GObject) owner = job->owner ? g_object_ref (job->owner) : NULL;

  if (owner && job->kind->poll)
    job->kind->poll (owner, job->data);
  if (job->owner) {
    g_object_weak_unref (owner, on_owner_gone, job);
    leave_owner (job);
    if (job->kind->done)
      job->kind->done (owner, job->data, job->error);
  }
  free_job (job);
  return G_SOURCE_REMOVE;
}

static void
note_progress (double fraction, gpointer job)
{
  ((TsJob *) job)->fraction = (float) fraction;
}

void
ts_job_run (TsJob *job)
{
  if (!g_cancellable_set_error_if_cancelled (job->cancellable, &job->error))
    job->kind->work (job->data, &(TsMonitor){ job->cancellable, note_progress, job }, &job->error);
  g_idle_add_full (G_PRIORITY_DEFAULT, finish, job, NULL);
}

void
ts_job_track (TsJob *job, TsJob **slot)
{
  *slot = job;
  if (job)
    job->slot = slot;
}

void
ts_job_cancel (TsJob *job)
{
  if (job)
    g_cancellable_cancel (job->cancellable);
}

void
ts_job_abandon (TsJob *job)
{
  if (!job || !job->owner)
    return;
  g_object_weak_unref (job->owner, on_owner_gone, job);
  on_owner_gone (job, NULL);
}

double
ts_job_get_fraction (const TsJob *job)
{
  return job ? job->fraction : 0;
}

bool
ts_error_is_news (const GError *error)
{
  return error && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

bool
ts_job_any_awaited (void)
{
  return n_awaited > 0;
}
