/* A row that chooses one part of the data from the open tensors, and a table's columns. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_PICK_ROW (ts_pick_row_get_type ())
G_DECLARE_FINAL_TYPE (TsPickRow, ts_pick_row, TS, PICK_ROW, AdwActionRow)

void ts_pick_row_attach (TsPickRow *self, TsTraining *training, TsDataPart part);
