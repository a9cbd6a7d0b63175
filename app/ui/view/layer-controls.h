/* The controls of an overlay, and of each channel of a composite. They show where there is one. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_LAYER_CONTROLS (ts_layer_controls_get_type ())
G_DECLARE_FINAL_TYPE (TsLayerControls, ts_layer_controls, TS, LAYER_CONTROLS, GtkBox)

GtkWidget *ts_layer_controls_new (TsViewModel *model);
