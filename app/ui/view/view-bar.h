/* The menus that choose the kind of view and what each axis does. They use the "view" actions. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_VIEW_BAR (ts_view_bar_get_type ())
G_DECLARE_FINAL_TYPE (TsViewBar, ts_view_bar, TS, VIEW_BAR, GtkBox)

void ts_view_bar_set_model (TsViewBar *self, TsViewModel *model);

/* The axes that can take a role, or with TS_N_ROLES that a line can run along. */
GMenuModel *ts_axis_menu_new (TsViewModel *model, TsRole role);
