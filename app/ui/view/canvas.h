/* Draws a view model's figure, and zooms, pans and selects in it. Pictures are made on another
 * thread; meanwhile it shows the last ones, moved and scaled. */
#pragma once

#include "ui/view/view-model.h"

#include <adwaita.h>

#define TS_TYPE_VIEW_CANVAS (ts_view_canvas_get_type ())
G_DECLARE_FINAL_TYPE (TsViewCanvas, ts_view_canvas, TS, VIEW_CANVAS, GtkWidget)

void ts_view_canvas_set_model (TsViewCanvas *self, TsViewModel *model);
TsViewModel *ts_view_canvas_get_model (TsViewCanvas *self);
void ts_view_canvas_set_style (TsViewCanvas *self, TsFrameStyle style);

/* False if there is no plane to lay out. */
bool ts_view_canvas_get_frame (TsViewCanvas *self, TsFrame *frame);

/* Zooms by `steps` doublings, about `point`, or if that is NULL about the cursor or the middle. */
void ts_view_canvas_zoom (TsViewCanvas *self, double steps, const double point[2]);
void ts_view_canvas_pan (TsViewCanvas *self, double dx, double dy);

/* Pans just far enough for a cell to show. */
void ts_view_canvas_scroll_to (TsViewCanvas *self, const int64_t cell[2]);

/* NULL until there is one. */
const TsPicture *ts_view_canvas_get_picture (TsViewCanvas *self);

/* The element at a point. False if there is none. */
bool ts_view_canvas_find (TsViewCanvas *self, const double point[2], int64_t *index);
