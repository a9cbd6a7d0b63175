/* A view model's slice as a table of any size. Only the cells in sight are read, on another thread.
 */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_TABLE_VIEW (ts_table_view_get_type ())
G_DECLARE_FINAL_TYPE (TsTableView, ts_table_view, TS, TABLE_VIEW, GtkWidget)

void ts_table_view_set_model (TsTableView *self, TsViewModel *model);

/* What a cell shows; NULL if it has not been read. */
const char *ts_table_view_get_text (TsTableView *self, int64_t row, int64_t column);
