/* Ties a widget to one of a view's settings, for as long as the widget lives. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

/* Sets the setting, or with a `position` from 0 up one item of it. False if the text is no value.
 */
bool ts_view_model_set_item (TsViewModel *model, TsViewSetting setting, int position,
                             const char *text);

/* What is typed applies after a pause, or at Enter. A wrong value is marked, and changes nothing.
 */
void ts_bind_setting_to_entry (TsViewModel *model, TsViewSetting setting, int position,
                               gpointer editable);

/* The widget has the property "selected", which counts the `values`. They end with NULL, and start
 * with "" for none. */
void ts_bind_setting_to_list (TsViewModel *model, TsViewSetting setting, const char *const *values,
                              gpointer list);

/* Binds each editable of a builder whose id is the name of a setting. */
void ts_bind_setting_entries (TsViewModel *model, GtkBuilder *builder);
