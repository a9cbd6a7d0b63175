/* The recipe that the Train page shows, as it is edited: by hand, from a run, from a preset or by a
 * guess. Its device is always the document's. Main thread only.
 *
 * Signals:
 *   "changed"
 *   "model-edited"                  the script or the choice of data was
 *   "fitted" (const char *problem)  a preset has written its script, or says why it cannot */
#pragma once

#include "document/document.h"
#include "training/recipe.h"

#define TS_TYPE_RECIPE_EDITOR (ts_recipe_editor_get_type ())
G_DECLARE_FINAL_TYPE (TsRecipeEditor, ts_recipe_editor, TS, RECIPE_EDITOR, GObject)

TsRecipeEditor *ts_recipe_editor_new (TsDocument *document);

const TsRecipe *ts_recipe_editor_get_recipe (TsRecipeEditor *self);
void ts_recipe_editor_set_pick (TsRecipeEditor *self, TsDataPart part, TsPick pick);

/* Validation is by this share of the data from now on, and not by other tensors. */
void ts_recipe_editor_set_split (TsRecipeEditor *self, double split);

void ts_recipe_editor_set_weights (TsRecipeEditor *self, const char *path);
void ts_recipe_editor_set_script (TsRecipeEditor *self, const char *file, const char *script);

/* A script from a file, with the starting weights and the batch size that it asks for. */
void ts_recipe_editor_open_script (TsRecipeEditor *self, const char *path, const char *script);
void ts_recipe_editor_set_settings (TsRecipeEditor *self, const TsSettings *settings,
                                    int64_t steps);

/* What to call the starting weights; NULL if they are as the script makes them. */
char *ts_recipe_editor_describe_weights (TsRecipeEditor *self);

/* Makes it the recipe of that run. */
void ts_recipe_editor_fill (TsRecipeEditor *self, TsRun *run);

/* Writes the script, and again whenever the data changes, until the user edits it. */
void ts_recipe_editor_use_preset (TsRecipeEditor *self, TsPreset preset);
int ts_recipe_editor_get_preset (TsRecipeEditor *self); /* -1 if the script is the user's */
bool ts_recipe_editor_is_fitting (TsRecipeEditor *self);

/* Makes its last column the targets, and the others the inputs. */
void ts_recipe_editor_split_table (TsRecipeEditor *self, TsEntry *table);

/* While no data is picked, it picks the inputs and targets that the open tensors suggest. */
void ts_recipe_editor_set_guessing (TsRecipeEditor *self, bool guesses);

/* The edition counts changes of the data and the starting weights. A new run accepts the one that
 * it was made from. */
guint ts_recipe_editor_get_data_edition (TsRecipeEditor *self);
void ts_recipe_editor_accept_data (TsRecipeEditor *self, guint edition);

/* Whether it has another model or other data than the run that it was last filled from or made. */
bool ts_recipe_editor_differs (TsRecipeEditor *self, TsRun *run);
bool ts_recipe_editor_has_other_data (TsRecipeEditor *self);

/* Its part of a session. `ahead` is NULL, or a run whose settings are newer than the session. */
void ts_recipe_editor_save (TsRecipeEditor *self, JsonObject *state);
void ts_recipe_editor_restore (TsRecipeEditor *self, JsonObject *state, TsRun *ahead);
