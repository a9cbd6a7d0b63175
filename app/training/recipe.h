/* All that a new run is made from, as the user has filled it in. A plain value that owns its parts,
 * so a copy can go to another thread. */
#pragma once

#include "common/entry.h"

/* Where one part of the data comes from: an open tensor, or a part of an earlier run. */
typedef struct {
  TsEntry *entry;
  GArray *columns; /* the int64 columns of a table, rising; NULL for the whole. Never changed. */
  TsRun *run;
  TsDataPart part; /* of that run */
} TsPick;

typedef struct {
  TsPick picks[TS_MOST_DATA_PARTS];
  GStrv names;      /* of forward()'s parameters, or NULL until the script has one */
  guint n_required; /* the first of them, which have no default */
  double split;
  char *file, *script;
  char *weights;      /* the path of starting weights, or NULL */
  TsRun *weights_run; /* or else a run, to start from any that it was given; or NULL */
  TsSettings settings;
  int64_t steps;
} TsRecipe;

TsRecipe *ts_recipe_new (void);
TsRecipe *ts_recipe_copy (const TsRecipe *recipe);
void ts_recipe_free (TsRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsRecipe, ts_recipe_free)

/* Sets both ways of giving weights. Either may be NULL. */
void ts_recipe_set_weights (TsRecipe *recipe, const char *path, TsRun *run);

/* Adds references to what `from` holds. */
void ts_pick_set (TsPick *pick, TsPick from);
bool ts_pick_is_set (const TsPick *pick);

/* "iris.csv › iris, 4 columns"; NULL if nothing is picked. */
char *ts_pick_dup_label (const TsPick *pick);

#define TS_MOST_TABLE_COLUMNS 256

/* Whether its columns can be picked. */
bool ts_entry_is_table (TsEntry *entry);

/* The columns of another table that go with a pick's: by name, or else by place. May be NULL. */
GArray *ts_pick_dup_like_columns (const TsPick *pick, TsEntry *other);

/* How many first columns of a CSV only number its rows. */
int64_t ts_entry_count_index_columns (TsEntry *entry);

/* recipe-inputs.c */

/* At least 1. With more, each has a name. */
int ts_recipe_count_inputs (const TsRecipe *recipe);

/* Lists the inputs anew from the script, and moves the picks along with their names. */
void ts_recipe_follow_script (TsRecipe *recipe);

/* Picks all the data of a run. The script must be the run's by now. */
void ts_recipe_pick_run (TsRecipe *recipe, TsRun *run);

/* The first of the open TsEntry whose name suggests that part; or NULL. */
TsEntry *ts_recipe_guess (const TsRecipe *recipe, TsDataPart part, GListModel *entries);

/* These read files, so they are not for the main thread. */

TsDataset *ts_recipe_load_data (const TsRecipe *recipe, TsProject *project,
                                GCancellable *cancellable, GError **error);
TsTensorMap *ts_recipe_load_weights (const TsRecipe *recipe, GCancellable *cancellable,
                                     GError **error); /* may be empty */
char *ts_recipe_write_preset (const TsRecipe *recipe, TsPreset preset, TsProject *project,
                              GCancellable *cancellable, GError **error);
