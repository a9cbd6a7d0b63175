/* What differs between two runs' scripts, and what to call a branch. Any thread may call. */
#pragma once

#include "train/run/run.h"

/* The lines that differ, as a unified diff without its two lines of file names. Each stretch starts
 * "@@ -LINE,COUNT +LINE,COUNT @@", and then names the function that it is in. Empty if none do. */
char *ts_scripts_compare (const char *before, const char *after);

/* A name that says how a branch at `step` differs from its parent, and is not among `taken`:
 * "run-1 lr=0.0001", "run-1 edit=attention" or, if nothing does, "run-1 from=400". */
char *ts_run_name_branch (TsRun *parent, int64_t step, const TsSettings *settings,
                          const char *script, const char *const *taken);
