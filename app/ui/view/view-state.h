/* A view model's settings and place as JSON, which projects store. Keys are never renamed, and any
 * that is missing, unknown or unfit is passed over. */
#pragma once

#include "ui/view/view-model.h"

char *ts_view_state_save (TsViewModel *model);
void ts_view_state_restore (TsViewModel *model, const char *json);
