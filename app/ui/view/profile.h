/* The line through a view's cursor, along an axis that the user picks. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_PROFILE (ts_profile_get_type ())
G_DECLARE_FINAL_TYPE (TsProfile, ts_profile, TS, PROFILE, AdwBin)

/* It shows itself while the model has a cursor and `profile_axis` is not -1. */
void ts_profile_set_model (TsProfile *self, TsViewModel *model);

/* The model of the line itself. */
TsViewModel *ts_profile_get_line (TsProfile *self);
