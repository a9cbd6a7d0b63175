/* How the selected run's script differs from another run's: its parent's, unless the user chooses.
 * It hides while all the scripts are the same. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_SCRIPT_DIFF (ts_script_diff_get_type ())
G_DECLARE_FINAL_TYPE (TsScriptDiff, ts_script_diff, TS, SCRIPT_DIFF, AdwBin)

void ts_script_diff_attach (TsScriptDiff *self, TsTraining *training);
