/* Shows the work that is taking long, with its progress and a button to cancel it. */
#pragma once

#include "jobs/jobs.h"

#include <adwaita.h>

#define TS_TYPE_JOB_BAR (ts_job_bar_get_type ())
G_DECLARE_FINAL_TYPE (TsJobBar, ts_job_bar, TS, JOB_BAR, AdwBin)

/* Call once. Adds the action "cancel-job" to the window. */
void ts_job_bar_attach (TsJobBar *self, TsJobs *jobs, GActionMap *window);
