/* Runs one job at a time, for results of which only the newest matters. It starts as zeros inside
 * the owner of its jobs. Main thread only. */
#pragma once

#include "jobs/job.h"

typedef struct {
  TsJob *running, *waiting;
} TsWorker;

/* Abandons what runs, and starts a job. */
void ts_worker_start (TsWorker *worker, const TsJobKind *kind, gpointer owner, gpointer data);

/* Lets what runs finish first, so that a stream of requests still gives a stream of results. */
void ts_worker_queue (TsWorker *worker, const TsJobKind *kind, gpointer owner, gpointer data);

/* Abandons what runs and what waits. */
void ts_worker_cancel (TsWorker *worker);

bool ts_worker_is_busy (const TsWorker *worker);
double ts_worker_get_fraction (const TsWorker *worker);
