/* The line under a view: the element under the pointer or the cursor, the selection, and progress.
 */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_READOUT (ts_readout_get_type ())
G_DECLARE_FINAL_TYPE (TsReadout, ts_readout, TS, READOUT, GtkBox)

void ts_readout_set_model (TsReadout *self, TsViewModel *model);
void ts_readout_set_compact (TsReadout *self, bool compact);
const char *ts_readout_get_text (TsReadout *self);
