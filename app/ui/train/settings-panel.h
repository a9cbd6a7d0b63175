/* The optimiser and the other settings. A change applies to the run's next step, also while it
 * trains. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_SETTINGS_PANEL (ts_settings_panel_get_type ())
G_DECLARE_FINAL_TYPE (TsSettingsPanel, ts_settings_panel, TS, SETTINGS_PANEL, AdwBin)

/* Adds the action train-set, which takes "KEY=VALUE". */
void ts_settings_panel_attach (TsSettingsPanel *self, TsTraining *training, GActionMap *window);
