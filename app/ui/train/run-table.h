/* A row for each run or group of seeds, with its results and those settings in which the runs
 * differ. It sorts by any column, and filters. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_RUN_TABLE (ts_run_table_get_type ())
G_DECLARE_FINAL_TYPE (TsRunTable, ts_run_table, TS, RUN_TABLE, AdwBin)

/* Adds the actions train-filter-runs, train-sort-runs (a key, after "-" to fall) and
 * train-draw-listed. */
void ts_run_table_attach (TsRunTable *self, TsTraining *training, GActionMap *window);
