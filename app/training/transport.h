/* The debugger's place in a run, and the controls that move it, as on a tape deck. Main thread
 * only.
 *
 * Signals:
 *   "changed"             anything below has changed, or the run has gained steps
 *   "run-changed"         there is another run, or none
 *   "step-changed"        there is another step, or another move within it
 *   "evaluation-changed"
 *   "halted"              it stopped at an operation, which the graph should now show */
#pragma once

#include "render/graph/draw.h"
#include "training/answer.h"
#include "training/recipe-editor.h"
#include "training/transport-state.h"

#define TS_TYPE_TRANSPORT (ts_transport_get_type ())
G_DECLARE_FINAL_TYPE (TsTransport, ts_transport, TS, TRANSPORT, GObject)

TsTransport *ts_transport_new (TsDocument *document, TsRecipeEditor *editor);

/* The run that the controls work on; NULL before a new one. Selecting fills the recipe from it, and
 * goes to `step`, or as near as the run has. */
TsRun *ts_transport_get_run (TsTransport *self);
void ts_transport_select_run (TsTransport *self, TsRun *run, int64_t step);

/* Whether the next step would be the first of a new run: none is selected, or the recipe has
 * another model or other data. */
bool ts_transport_starts_anew (TsTransport *self);

void ts_transport_play (TsTransport *self);
void ts_transport_pause (TsTransport *self); /* a second time, it does not wait for the step */
void ts_transport_reset (TsTransport *self);

/* Steps that the run already has are replayed, and those after them are taken. */
void ts_transport_step_batch (TsTransport *self);
void ts_transport_step_epoch (TsTransport *self);
void ts_transport_step_operation (TsTransport *self, bool backwards);

void ts_transport_rewind (TsTransport *self, int64_t step);

/* Plays a new run that repeats the step on show, with the recipe's script and settings. */
void ts_transport_branch (TsTransport *self);
bool ts_transport_has_edits (TsTransport *self); /* to the run's script */

/* The weights before the update of `step`, which may be one past the last. */
void ts_transport_export_weights (TsTransport *self, const char *path, int64_t step);
void ts_transport_export_step (TsTransport *self, const char *path); /* the one on show */

TsTransportState ts_transport_get_state (TsTransport *self);
bool ts_transport_is_playing (TsTransport *self); /* or about to */
bool ts_transport_is_busy (TsTransport *self);

/* The step that is on show or on its way, or 0, and the last that can be. */
int64_t ts_transport_get_position (TsTransport *self);
int64_t ts_transport_get_last_position (TsTransport *self);

/* Any of these may be NULL. The move is set while stepping by operation. */
TsStep *ts_transport_get_step (TsTransport *self);
const TsMove *ts_transport_get_move (TsTransport *self, int *number, int *count);
TsEvaluation *ts_transport_get_evaluation (TsTransport *self, GPtrArray **pictures);
const char *ts_transport_get_problem (TsTransport *self);

/* Steps are replayed only once a page looks at them, and traced only for the graph. */
void ts_transport_set_watched (TsTransport *self, bool by_graph, bool watched);

/* Of a large step, only what is looked at is kept: the watched names, and the vertices near one.
 * Whatever is an outline when it comes to be looked at is brought back by another replay. */
void ts_transport_watch (TsTransport *self, GStrv texts);
void ts_transport_look_at (TsTransport *self, int vertex);

/* For a watched text, which may be any expression. Both members are NULL until it is known. */
TsAnswer ts_transport_get_answer (TsTransport *self, const char *text);

/* While a run plays, it is evaluated only if some figure of the evaluation is on screen. */
void ts_transport_count_figure (TsTransport *self, bool shown);
void ts_transport_set_dark (TsTransport *self, bool dark);

bool ts_transport_has_breakpoint (TsTransport *self, const TsVertex *vertex);
void ts_transport_toggle_breakpoint (TsTransport *self, const TsVertex *vertex);
void ts_transport_clear_breakpoints (TsTransport *self);

/* The set of keys, to keep in a session and to fill from one. */
GHashTable *ts_transport_get_breakpoints (TsTransport *self);

/* Whether to stop at any non-finite value, also one that does not reach the loss. */
void ts_transport_set_strict (TsTransport *self, bool strict);
