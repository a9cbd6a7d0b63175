/* Runs one job at a time beside the main loop, for results of which only the newest matters. It
 * starts as zeros inside its owner, who cancels it before going. Main thread only. */
#pragma once

#include <tensorscope.h>

typedef struct {
  bool (*work) (gpointer job, const TsMonitor *monitor, GError **error);
  void (*done) (gpointer owner, gpointer job, const GError *error); /* not once it is cancelled */
  GDestroyNotify free;
} TsWork;

typedef struct {
  struct TsErrand *running, *waiting;
} TsWorker;

/* Cancels what runs, and starts `job`. */
void ts_worker_start (TsWorker *worker, const TsWork *work, gpointer owner, gpointer job);

/* Lets what runs finish first, so that a stream of requests still gives a stream of results. */
void ts_worker_queue (TsWorker *worker, const TsWork *work, gpointer owner, gpointer job);

void ts_worker_cancel (TsWorker *worker);
bool ts_worker_is_busy (const TsWorker *worker);
double ts_worker_get_fraction (const TsWorker *worker);

/* True while any worker has a job whose result is awaited. */
bool ts_workers_are_busy (void);
