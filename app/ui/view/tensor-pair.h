/* Views of A, B and A − B that move together, side by side or one on top of the others. */
#pragma once

#include "render/array/labels.h"
#include "ui/view/tensor-view.h"

typedef enum { TS_PANE_A, TS_PANE_B, TS_PANE_DIFFERENCE, TS_PANE_ALL } TsPane;

#define TS_TYPE_TENSOR_PAIR (ts_tensor_pair_get_type ())
G_DECLARE_FINAL_TYPE (TsTensorPair, ts_tensor_pair, TS, TENSOR_PAIR, GtkBox)

/* Either array may be NULL, and then its `excuse` is shown. */
void ts_tensor_pair_set (TsTensorPair *self, TsArray *const arrays[2], TsLabels *const labels[2],
                         const char *const titles[2], const char *const excuses[2]);
void ts_tensor_pair_show (TsTensorPair *self, TsPane pane);
TsTensorView *ts_tensor_pair_get_view (TsTensorPair *self, TsPane pane);
