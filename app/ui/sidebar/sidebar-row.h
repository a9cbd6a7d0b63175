/* The widget of one TsRow, with the thumbnail of its tensor. */
#pragma once

#include "document/tree.h"

#include <gtk/gtk.h>

#define TS_TYPE_SIDEBAR_ROW (ts_sidebar_row_get_type ())
G_DECLARE_FINAL_TYPE (TsSidebarRow, ts_sidebar_row, TS, SIDEBAR_ROW, GtkBox)

/* `row` may be NULL. */
void ts_sidebar_row_set_row (TsSidebarRow *self, TsRow *row, TsJobs *jobs);
TsRow *ts_sidebar_row_get_row (TsSidebarRow *self);
