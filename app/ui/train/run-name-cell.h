/* The first cell of a row in the table of runs: a tick, the name, and a menu.
 *
 * Signal "expanded": a group's row has been opened or closed. */
#pragma once

#include "training/run-rows.h"

#include <adwaita.h>

#define TS_TYPE_RUN_NAME_CELL (ts_run_name_cell_get_type ())
G_DECLARE_FINAL_TYPE (TsRunNameCell, ts_run_name_cell, TS, RUN_NAME_CELL, GtkBox)

GtkWidget *ts_run_name_cell_new (TsTraining *training);

/* Shows the row as it is now. */
void ts_run_name_cell_show (TsRunNameCell *self, TsRunRow *row);
