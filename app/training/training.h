/* A document's runs, and the debugger's place in one of them. The Train and Graph pages show it.
 * Main thread only.
 *
 * Signals:
 *   "changed"             anything below has changed, or the run has gained steps
 *   "runs-changed"        a run came, went, was renamed, selected, hidden or shown
 *   "recipe-changed"      the recipe was edited or replaced
 *   "step-changed"        there is another step, or another move within it
 *   "evaluation-changed"
 *   "halted"              it stopped at an operation, which the graph should now show */
#pragma once

#include "document.h"
#include "render/graph/draw.h"
#include "training/recipe.h"

#include <gtk/gtk.h>

#define TS_TYPE_TRAINING (ts_training_get_type ())
G_DECLARE_FINAL_TYPE (TsTraining, ts_training, TS, TRAINING, GObject)

/* Lends the document's own, which is made on first use. */
TsTraining *ts_training_get (TsDocument *document);
TsDocument *ts_training_get_document (TsTraining *self);

/* training-runs.c */

GListModel *ts_training_get_run_names (TsTraining *self); /* of GtkStringObject */
GPtrArray *ts_training_get_runs (TsTraining *self);       /* of TsRun, in the same order */
TsRun *ts_training_find_run (TsTraining *self, const char *name);

/* The run that the controls work on; NULL before a new one. Selecting fills the recipe from it. */
TsRun *ts_training_get_run (TsTraining *self);
void ts_training_select_run (TsTraining *self, TsRun *run);

/* Whether its curves are laid over the others. */
bool ts_training_is_shown (TsTraining *self, TsRun *run);
void ts_training_set_shown (TsTraining *self, TsRun *run, bool shown);

void ts_training_rename_run (TsTraining *self, TsRun *run, const char *name);
void ts_training_delete_run (TsTraining *self, TsRun *run);
void ts_training_undo_delete (TsTraining *self);
void ts_training_import_log (TsTraining *self, const char *path);

/* For the selected run: stores its linked data in the project, or finds it in a file that moved. */
void ts_training_embed_data (TsTraining *self);
void ts_training_relocate_data (TsTraining *self, const char *path);

/* training-recipe.c */

const TsRecipe *ts_training_get_recipe (TsTraining *self);
void ts_training_set_pick (TsTraining *self, TsDataPart part, TsPick pick);

/* Validation is by this share of the data from now on, and not by other tensors. */
void ts_training_set_split (TsTraining *self, double split);

void ts_training_set_weights (TsTraining *self, const char *path);
void ts_training_set_script (TsTraining *self, const char *file, const char *script);

/* During training, these take effect with the next step. */
void ts_training_set_settings (TsTraining *self, const TsSettings *settings, int64_t steps);

/* Writes the script, and again whenever the data changes, until the user edits it. */
void ts_training_use_preset (TsTraining *self, TsPreset preset);
int ts_training_get_preset (TsTraining *self); /* -1 if the script is the user's */

#define TS_MOST_TABLE_COLUMNS 256

/* Whether its columns can be picked. */
bool ts_entry_is_table (TsEntry *entry);

/* Makes its last column the targets, and the others the inputs. */
void ts_training_split_table (TsTraining *self, TsEntry *table);

/* Picks the inputs and targets that the open tensors suggest, if none are picked yet. */
void ts_training_guess_data (TsTraining *self);

/* Whether the next step would be the first of a new run: none is selected, or the recipe has
 * another model or other data. */
bool ts_training_starts_anew (TsTraining *self);

/* training-transport.c */

void ts_training_play (TsTraining *self);
void ts_training_pause (TsTraining *self); /* a second time, it does not wait for the step */
void ts_training_reset (TsTraining *self);

/* Steps that the run already has are replayed, and those after them are taken. */
void ts_training_step_batch (TsTraining *self);
void ts_training_step_epoch (TsTraining *self);
void ts_training_step_operation (TsTraining *self, bool backwards);

void ts_training_rewind (TsTraining *self, int64_t step);

/* Plays a new run that repeats the step on show, with the recipe's settings. */
void ts_training_branch (TsTraining *self);

/* The weights before the update of `step`, which may be one past the last. */
void ts_training_export_weights (TsTraining *self, const char *path, int64_t step);

bool ts_training_is_playing (TsTraining *self);
bool ts_training_is_busy (TsTraining *self);

/* The step that is on show or on its way, or 0, and the last that can be. */
int64_t ts_training_get_position (TsTraining *self);
int64_t ts_training_get_last_position (TsTraining *self);

/* Any of these may be NULL. The move is set while stepping by operation. */
TsStep *ts_training_get_step (TsTraining *self);
const TsMove *ts_training_get_move (TsTraining *self, int *number, int *count);
TsEvaluation *ts_training_get_evaluation (TsTraining *self, GPtrArray **pictures);
const char *ts_training_get_problem (TsTraining *self);

/* Steps are replayed only once a page looks at them, and traced only for the graph. */
void ts_training_set_watched (TsTraining *self, bool by_graph, bool watched);

/* While a run plays, it is evaluated only if some figure of the evaluation is on screen. */
void ts_training_count_figure (TsTraining *self, bool shown);
void ts_training_set_dark (TsTraining *self, bool dark);

bool ts_training_has_breakpoint (TsTraining *self, const TsVertex *vertex);
void ts_training_toggle_breakpoint (TsTraining *self, const TsVertex *vertex);
void ts_training_clear_breakpoints (TsTraining *self);

/* Whether to stop at any non-finite value, also one that does not reach the loss. */
void ts_training_set_strict (TsTraining *self, bool strict);

/* Makes a copy of a step's tensor a variable of the console. */
void ts_training_keep_tensor (TsTraining *self, const char *name, TsTensor *tensor);

/* training-examples.c: "fashion-mnist" or "spirals". */
void ts_training_start_example (TsTraining *self, const char *name);
