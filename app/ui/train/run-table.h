/* A row for each run, with its results and those settings in which the runs differ. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_RUN_TABLE (ts_run_table_get_type ())
G_DECLARE_FINAL_TYPE (TsRunTable, ts_run_table, TS, RUN_TABLE, AdwBin)

void ts_run_table_attach (TsRunTable *self, TsTraining *training);
