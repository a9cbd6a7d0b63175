/* The histogram of a view's slice, with two handles that drag the range of its colours. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_RANGE_HISTOGRAM (ts_range_histogram_get_type ())
G_DECLARE_FINAL_TYPE (TsRangeHistogram, ts_range_histogram, TS, RANGE_HISTOGRAM, GtkWidget)

void ts_range_histogram_set_model (TsRangeHistogram *self, TsViewModel *model);
