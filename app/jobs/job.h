/* Work that runs on another thread for an owner. All of the application's does, under one rule:
 *
 * A job does not keep its owner alive. When the owner is disposed, the job is cancelled and never
 * calls back. So `work` uses only what its data holds. The result reaches the main loop at a
 * priority above drawing, which therefore cannot starve it.
 *
 * jobs.h and worker.h give jobs their threads. The functions are for the main thread. */
#pragma once

#include <tensorscope.h>

typedef struct TsJob TsJob;

typedef struct {
  bool (*work) (gpointer data, const TsMonitor *monitor, GError **error);

  /* These run on the main thread, and any may be NULL. */
  void (*done) (gpointer owner, gpointer data, const GError *error);
  GDestroyNotify free;
  void (*poll) (gpointer owner, gpointer data); /* now and then, and once more before `done` */
} TsJobKind;

/* Keeps `*slot`, a field of the owner, pointing at the job until that ends or is abandoned. */
void ts_job_track (TsJob *job, TsJob **slot);

/* Both stop the work, and take NULL. After the first, `done` still hears how it ended. */
void ts_job_cancel (TsJob *job);
void ts_job_abandon (TsJob *job);

/* From 0, until the work reports, to 1. */
double ts_job_get_fraction (const TsJob *job);

/* Whether an error is worth telling: there is one, and the user did not ask for it. */
bool ts_error_is_news (const GError *error);

/* Whether any owner in the process still waits for a job. */
bool ts_job_any_awaited (void);

/* For those who give jobs their threads. */

typedef void (*TsJobLeaveFunc) (TsJob *job, gpointer scheduler);

/* `owner` is a GObject. `leave` is called once: before `done`, or when the job is abandoned. */
TsJob *ts_job_new (const TsJobKind *kind, gpointer owner, gpointer data, TsJobLeaveFunc leave,
                   gpointer scheduler);

/* Promises that some thread will call ts_job_run(). Until then, abandoning the job frees it. */
TsJob *ts_job_commit (TsJob *job);
void ts_job_run (TsJob *job);
