/* The one view of a tensor: title, view controls, canvas, sliders, and a panel of range and
 * statistics. It reads and computes on other threads. Main thread only.
 *
 * Signals:
 * - "keep-region" (TsTensor *tensor, char *index): the user wants a region, such as "[3, 0:8]",
 *   kept as a tensor. Both are borrowed.
 * - "point-chosen" (gint64 row): a scatter plot's cursor is on that index of the first axis, or
 *   with -1 on none.
 * - "message" (char *text): plain text for a toast.
 *
 * Its one property is "compact" (boolean).
 *
 * Its commands are the actions of the group "view". */
#pragma once

#include <adwaita.h>
#include <tensorscope.h>

#define TS_TYPE_TENSOR_VIEW (ts_tensor_view_get_type ())
G_DECLARE_FINAL_TYPE (TsTensorView, ts_tensor_view, TS, TENSOR_VIEW, GtkWidget)

GtkWidget *ts_tensor_view_new (void);

/* Shows an array, or nothing if NULL. Data of the same shape under the same title keeps the view,
 * slice, zoom and range; so does data that has only grown or shrunk along an axis. */
void ts_tensor_view_set_array (TsTensorView *self, TsArray *array, const char *title);

/* The same for a tensor, which must not change afterwards: pass a ts_tensor_dup_to_host snapshot of
 * one that may. A tensor on a GPU is fetched on another thread. */
void ts_tensor_view_set_tensor (TsTensorView *self, TsTensor *tensor, const char *title);

/* The same for a member of a file. It is read on another thread, with progress and Cancel, and an
 * error is shown in place. */
void ts_tensor_view_set_member (TsTensorView *self, TsFile *file, const TsMember *member,
                                const char *title);

/* Shows plain text in place of a picture: an error, or why there is nothing to see. */
void ts_tensor_view_set_message (TsTensorView *self, const char *title, const char *text);

TsArray *ts_tensor_view_get_array (TsTensorView *self);

/* False while it is still reading, or measuring what gives the first picture its colours. */
bool ts_tensor_view_is_ready (TsTensorView *self);

/* The TsEntry objects that the view offers as overlays, coordinates and colours. Call it once. */
void ts_tensor_view_set_entries (TsTensorView *self, GListModel *entries);

/* A compact view fits 240 by 200 pixels: its controls and statistics move into a popover. */
void ts_tensor_view_set_compact (TsTensorView *self, gboolean compact);

/* The view, axes, slice, zoom, colours and range as a JSON object; NULL if nothing is shown. */
char *ts_tensor_view_dup_state (TsTensorView *self);

/* Call it just after giving the data, even if that is still being read. What does not fit the data
 * is ignored. */
void ts_tensor_view_restore_state (TsTensorView *self, const char *json);

/* Moves to an element and marks it. */
void ts_tensor_view_reveal (TsTensorView *self, TsInts index);

/* For a window to offer as its own, so that they can be reached over D-Bus. */
GActionGroup *ts_tensor_view_get_actions (TsTensorView *self);

/* Gives the picture or the table the keyboard. */
void ts_tensor_view_focus_values (TsTensorView *self);
