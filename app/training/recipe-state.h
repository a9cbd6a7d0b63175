/* A recipe as a session keeps it. */
#pragma once

#include "document/document.h"
#include "training/recipe.h"

void ts_recipe_describe (const TsRecipe *recipe, JsonObject *state);

/* All but the data. False, and no change, if the state holds no recipe. */
bool ts_recipe_restore (TsRecipe *recipe, JsonObject *state, TsRunList *runs);

/* Moves from `picks`, a copy of the state's "data", those whose tensors the document has by now.
 * Says whether there were any. */
bool ts_recipe_restore_picks (TsRecipe *recipe, JsonObject *picks, TsDocument *document);
