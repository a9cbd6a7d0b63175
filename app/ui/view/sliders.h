/* A slider, which can play, for each axis that a view does not show. It hides if there is none. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_SLIDERS (ts_sliders_get_type ())
G_DECLARE_FINAL_TYPE (TsSliders, ts_sliders, TS, SLIDERS, AdwBin)

void ts_sliders_set_model (TsSliders *self, TsViewModel *model);
void ts_sliders_set_compact (TsSliders *self, bool compact);
