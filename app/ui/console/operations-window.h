/* The searchable list of operations. Signal "chosen" (const char *example). */
#pragma once

#include <adwaita.h>

#define TS_TYPE_OPERATIONS_WINDOW (ts_operations_window_get_type ())
G_DECLARE_FINAL_TYPE (TsOperationsWindow, ts_operations_window, TS, OPERATIONS_WINDOW, AdwWindow)
