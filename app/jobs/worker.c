#include "jobs/worker.h"

#include <sys/resource.h>

#define NICENESS 4

/* It gives way to the main loop, which matters when a scan takes every core. A thread cannot take
 * its priority back, so it is not one of a pool. */
static gpointer
run (gpointer job)
{
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, 0) + NICENESS);
  ts_job_run (job);
  return NULL;
}

static void
launch_waiting (TsWorker *worker)
{
  if (worker->running != NULL || worker->waiting == NULL)
    return;
  worker->running = g_steal_pointer (&worker->waiting);
  g_thread_unref (g_thread_new ("worker", run, ts_job_commit (worker->running)));
}

static void
leave (TsJob *job, gpointer data)
{
  TsWorker *worker = data;

  *(job == worker->running ? &worker->running : &worker->waiting) = NULL;
  launch_waiting (worker);
}

void
ts_worker_queue (TsWorker *worker, const TsJobKind *kind, gpointer owner, gpointer data)
{
  ts_job_abandon (worker->waiting);
  worker->waiting = ts_job_new (kind, owner, data, leave, worker);
  launch_waiting (worker);
}

void
ts_worker_start (TsWorker *worker, const TsJobKind *kind, gpointer owner, gpointer data)
{
  ts_worker_cancel (worker);
  ts_worker_queue (worker, kind, owner, data);
}

void
ts_worker_cancel (TsWorker *worker)
{
  ts_job_abandon (worker->waiting);
  ts_job_abandon (worker->running);
}

bool
ts_worker_is_busy (const TsWorker *worker)
{
  return worker->running != NULL;
}

double
ts_worker_get_fraction (const TsWorker *worker)
{
  return ts_job_get_fraction (worker->running);
}
