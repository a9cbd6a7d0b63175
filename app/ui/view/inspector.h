/* The panel beside a view: its statistics, its range and its colours. It uses the "view" actions.
 */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_INSPECTOR (ts_inspector_get_type ())
G_DECLARE_FINAL_TYPE (TsInspector, ts_inspector, TS, INSPECTOR, GtkBox)

GtkWidget *ts_inspector_new (TsViewModel *model);

/* Reads a typed number, with a point or a comma for its decimals. False unless it is finite. */
bool ts_parse_typed_number (const char *text, double *value);
