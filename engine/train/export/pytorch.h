/* A run as a stand-alone PyTorch program. Any thread may call. */
#pragma once

#include "train/run/run.h"

/* It trains the same model with the same settings, their changes and the same order of samples.
 * Fails, with the place, if the model uses one of the few operations that it cannot express. */
char *ts_run_to_pytorch (TsRun *run, GError **error);

/* Why that program's losses will not be the run's, which it also prints; or NULL. */
char *ts_run_dup_pytorch_notice (TsRun *run);
