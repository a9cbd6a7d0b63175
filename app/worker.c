#include "worker.h"

#include <stdatomic.h>
#include <sys/resource.h>

#define NICENESS 4

typedef struct TsErrand {
  TsWorker *worker; /* NULL once it is cancelled */
  const TsWork *work;
  gpointer owner, job;
  GCancellable *cancellable;
  GError *error;
  _Atomic float fraction;
} Errand;

static int n_awaited;

static void
free_errand (Errand *errand)
{
  errand->work->free (errand->job);
  g_object_unref (errand->cancellable);
  g_clear_error (&errand->error);
  g_free (errand);
}

static void
note_progress (double fraction, gpointer data)
{
  ((Errand *) data)->fraction = (float) fraction;
}

/* It gives way to the main loop, which matters when a scan takes every core. A thread cannot take
 * its priority back, so it is not one of GTask's pool. */
static gpointer
run_errand (gpointer data)
{
  g_autoptr (GTask) task = data;
  Errand *errand = g_task_get_task_data (task);

  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, 0) + NICENESS);
  if (!g_cancellable_is_cancelled (errand->cancellable))
    errand->work->work (errand->job, &(TsMonitor){ errand->cancellable, note_progress, errand },
                        &errand->error);
  g_task_return_boolean (task, TRUE);
  return NULL;
}

static void launch (Errand *errand);

static void
on_errand_done (GObject *source, GAsyncResult *result, gpointer data)
{
  Errand *errand = data;
  TsWorker *worker = errand->worker;

  if (worker != NULL) {
    worker->running = NULL;
    n_awaited--;
    if (worker->waiting != NULL)
      launch (g_steal_pointer (&worker->waiting));
    errand->work->done (errand->owner, errand->job, errand->error);
  }
  free_errand (errand);
}

static void
launch (Errand *errand)
{
  GTask *task = g_task_new (NULL, NULL, on_errand_done, errand);

  errand->worker->running = errand;
  n_awaited++;
  g_task_set_task_data (task, errand, NULL);
  g_thread_unref (g_thread_new ("view", run_errand, task));
}

void
ts_worker_queue (TsWorker *worker, const TsWork *work, gpointer owner, gpointer job)
{
  Errand *errand = g_new (Errand, 1);

  *errand = (Errand){ worker, work, owner, job, g_cancellable_new () };
  g_clear_pointer (&worker->waiting, free_errand);
  if (worker->running != NULL)
    worker->waiting = errand;
  else
    launch (errand);
}

void
ts_worker_start (TsWorker *worker, const TsWork *work, gpointer owner, gpointer job)
{
  ts_worker_cancel (worker);
  ts_worker_queue (worker, work, owner, job);
}

void
ts_worker_cancel (TsWorker *worker)
{
  g_clear_pointer (&worker->waiting, free_errand);
  if (worker->running == NULL)
    return;
  worker->running->worker = NULL;
  g_cancellable_cancel (worker->running->cancellable);
  worker->running = NULL;
  n_awaited--;
}

bool
ts_worker_is_busy (const TsWorker *worker)
{
  return worker->running != NULL;
}

double
ts_worker_get_fraction (const TsWorker *worker)
{
  return worker->running != NULL ? worker->running->fraction : 0;
}

bool
ts_workers_are_busy (void)
{
  return n_awaited > 0;
}
