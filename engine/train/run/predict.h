/* Running a trained model on new data. The rules of train/run/trainer.h hold. */
#pragma once

#include "train/data/tables.h"
#include "train/run/trainer.h"

/* Writes what forward() returns for each sample to `path`, with the weights before the update of
 * `step` and with `training` false. It reads and writes a batch at a time.
 *
 * `inputs` has a choice for each of the run's inputs. A table gets the columns and the codes of the
 * one that was trained on. If the run has not kept those, they come from `trained`, which may be
 * NULL, or from the run's source, as long as that still has the values that the run had.
 *
 * Several outputs go into the file by name. A format of one array takes the scores alone. */
bool ts_trainer_predict (TsTrainer *t, int64_t step, const TsDataChoice *inputs,
                         const TsDataChoice *trained, const char *path, const TsMonitor *monitor,
                         GError **error);
