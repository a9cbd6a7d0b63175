/* The model's script in an editor, with its errors marked in place.
 *
 * Signal "error-shown": a run has stopped at a line of it. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

#define TS_TYPE_MODEL_PANEL (ts_model_panel_get_type ())
G_DECLARE_FINAL_TYPE (TsModelPanel, ts_model_panel, TS, MODEL_PANEL, AdwBin)

void ts_model_panel_attach (TsModelPanel *self, TsTraining *training);
void ts_model_panel_go_to_line (TsModelPanel *self, int line);

/* Tints a line of a script, counted from 1, underlines the word at `column` and scrolls there. Line
 * 0 clears the mark. */
void ts_script_view_mark (GtkTextView *view, int line, int column, bool is_error);
void ts_script_view_scroll_to_mark (GtkTextView *view);
