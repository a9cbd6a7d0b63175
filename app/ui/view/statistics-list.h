/* The figures of a view's tensor, slice or selection, with buttons that jump to what they count. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_STATISTICS_LIST (ts_statistics_list_get_type ())
G_DECLARE_FINAL_TYPE (TsStatisticsList, ts_statistics_list, TS, STATISTICS_LIST, GtkGrid)

void ts_statistics_list_set_model (TsStatisticsList *self, TsViewModel *model);
