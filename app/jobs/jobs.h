/* A document's jobs, which run in lanes. Main thread only.
 *
 * Signal "changed": a job with a label began or ended. */
#pragma once

#include "jobs/job.h"

/* The jobs of one lane run one after another, in the order in which they were started. */
typedef enum {
  TS_LANE_CONSOLE,
  TS_LANE_TRAINING,
  TS_LANE_PROJECT,
  TS_LANE_FILES,
  TS_LANE_LOGS,
  TS_LANE_VIEW,
  TS_LANE_THUMBNAILS,
  TS_N_LANES,
} TsLane;

#define TS_TYPE_JOBS (ts_jobs_get_type ())
G_DECLARE_FINAL_TYPE (TsJobs, ts_jobs, TS, JOBS, GObject)

TsJobs *ts_jobs_new (void);

/* A job with a `label`, which may be NULL, is shown to the user, who can cancel it. The result is
 * for ts_job_track(); once the jobs are closed it is NULL, and the data has been freed. */
TsJob *ts_jobs_start (TsJobs *self, TsLane lane, const TsJobKind *kind, gpointer owner,
                      gpointer data, const char *label);

/* The oldest job with a label; NULL if there is none. `fraction` is 0 until it reports. */
const char *ts_jobs_get_current (TsJobs *self, double *fraction);
void ts_jobs_cancel_current (TsJobs *self);

/* Cancels the jobs of that owner, which still hears how each ended. */
void ts_jobs_cancel_owned (TsJobs *self, gpointer owner);

/* Abandons every job, now and to come. */
void ts_jobs_close (TsJobs *self);
