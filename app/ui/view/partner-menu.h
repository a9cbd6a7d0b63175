/* Menus of the columns and tensors that could go with a view's own in one of its settings. */
#pragma once

#include "ui/view/view-model.h"

/* `axis` is for a setting that is per axis. The items activate "view." and the setting's name. */
GMenuModel *ts_partner_menu_new (TsViewModel *model, TsViewSetting setting, int axis);

/* True if that menu would offer anything. */
bool ts_partner_menu_has_choices (TsViewModel *model, TsViewSetting setting, int axis);

/* What to call a setting's value. */
const char *ts_partner_get_name (TsViewModel *model, const char *value);

/* The interned id of a vector with a name such as "y" or "labels" that lies beside the array, and
 * has a value for each index along `axis`; or NULL. */
const char *ts_view_model_guess_labels (TsViewModel *model, int axis);
