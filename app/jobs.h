/* Work that runs beside the main loop, with progress and cancellation. Main thread only.
 *
 * Signal "changed": a job with a label began or ended. */
#pragma once

#include <tensorscope.h>

/* The jobs of one lane run one after another, in the order in which they were started. */
typedef enum {
  TS_LANE_CONSOLE,
  TS_LANE_PROJECT,
  TS_LANE_FILES,
  TS_LANE_VIEW,
  TS_LANE_THUMBNAILS,
  TS_N_LANES,
} TsLane;

typedef struct {
  TsLane lane;
  bool (*work) (gpointer data, const TsMonitor *monitor, GError **error);

  /* These two run on the main thread, and either may be NULL. */
  void (*done) (gpointer data, const GError *error);
  GDestroyNotify free;
} TsJobKind;

#define TS_TYPE_JOBS (ts_jobs_get_type ())
G_DECLARE_FINAL_TYPE (TsJobs, ts_jobs, TS, JOBS, GObject)

TsJobs *ts_jobs_new (void);

/* `owner` lives until the job has been freed. A job with a `label` is shown to the user, who can
 * cancel it. `label` and `cancellable` may be NULL. */
void ts_jobs_start (TsJobs *self, const TsJobKind *kind, gpointer owner, gpointer data,
                    const char *label, GCancellable *cancellable);

/* The oldest job with a label; NULL if there is none. `fraction` is 0 until it reports. */
const char *ts_jobs_get_current (TsJobs *self, double *fraction);
void ts_jobs_cancel_current (TsJobs *self);

bool ts_jobs_are_idle (TsJobs *self);

/* Cancels every job, now and to come. None is told that it is done. */
void ts_jobs_close (TsJobs *self);

/* Whether an error is worth telling: there is one, and the user did not ask for it. */
bool ts_error_is_news (const GError *error);

/* Drops a task that a job never answered, and tells its caller that it was cancelled. Takes NULL.
 */
void ts_task_abandon (GTask *task);
