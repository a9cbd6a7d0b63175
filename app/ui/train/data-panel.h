/* The inputs, the targets and the validation of the next run, and the preset that is fitted to
 * them. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_DATA_PANEL (ts_data_panel_get_type ())
G_DECLARE_FINAL_TYPE (TsDataPanel, ts_data_panel, TS, DATA_PANEL, AdwBin)

void ts_data_panel_attach (TsDataPanel *self, TsTraining *training);
