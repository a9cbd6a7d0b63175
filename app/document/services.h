/* What every part of a document works with. The document owns them, and closes the jobs before it
 * lets them go, so a part may use them from any call of the main loop. */
#pragma once

#include "document/draft.h"
#include "document/messages.h"
#include "jobs/jobs.h"

typedef struct {
  TsJobs *jobs;
  TsMessages *messages;
  TsDraft *draft;
} TsServices;
