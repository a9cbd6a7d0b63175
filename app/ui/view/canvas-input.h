/* The pointer and the keyboard on a canvas. */
#pragma once

#include "ui/view/canvas.h"

void ts_view_canvas_add_input (TsViewCanvas *self);

/* The keys that a canvas and a table share: they move the cursor, and with Shift select. Gives the
 * cell that was reached. */
bool ts_view_handle_cursor_key (TsViewModel *model, guint key, GdkModifierType modifiers,
                                const TsCells *shown, int64_t cell[2]);
