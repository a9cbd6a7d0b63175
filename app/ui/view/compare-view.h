/* Compares two tensors, or two files of them. Main thread only.
 *
 * Two tensors are shown side by side with their difference, or one at a time with a key that flips
 * between them. Two files give a table, worst first, whose rows open that view at the worst cell.
 *
 * Signals: "keep-region" and "message", as TsTensorView has them. */
#pragma once

#include <adwaita.h>
#include <json-glib/json-glib.h>
#include <tensorscope.h>

#define TS_TYPE_COMPARE_VIEW (ts_compare_view_get_type ())
G_DECLARE_FINAL_TYPE (TsCompareView, ts_compare_view, TS, COMPARE_VIEW, GtkWidget)

GtkWidget *ts_compare_view_new (void);

/* One side: an array, or else a file with one member or (NULL) all of them. B is the reference. */
typedef struct {
  const char *title;
  TsArray *array;
  TsFile *file;
  const TsMember *member;
} TsCompareSide;

/* Both sides must be single tensors, or both whole files. Given the same titles again, as after a
 * reload, it keeps its place. */
void ts_compare_view_set_sides (TsCompareView *self, const TsCompareSide *a,
                                const TsCompareSide *b);

/* The tolerance, the open row and the pane, as members of `state`. Restore after setting the sides.
 */
void ts_compare_view_save_state (TsCompareView *self, JsonObject *state);
void ts_compare_view_restore_state (TsCompareView *self, JsonObject *state);

/* The group "compare", for a window to offer as its own. */
GActionGroup *ts_compare_view_get_actions (TsCompareView *self);
