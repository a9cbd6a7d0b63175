#pragma once

#include "training/runner.h"
#include "training/training.h"

/* Where to stand within a step once it has arrived. */
typedef enum { TS_LAND_WHOLE, TS_LAND_FIRST, TS_LAND_LAST, TS_LAND_BREAK } TsLanding;

typedef struct {
  TsOrderKind kind;
  int64_t step;
  bool takes_steps;
  TsLanding landing;
  char *path;
} TsWish;

struct _TsTraining {
  GObject parent_instance;
  TsDocument *document; /* owns us */
  TsProject *project;

  GPtrArray *runs;
  GtkStringList *run_names;
  GHashTable *hidden;
  GHashTable *stored; /* each run's revision when it last went to the project */
  TsRun *run, *deleted;
  guint store_timer;
  bool is_loaded, store_failed;

  TsRecipe *recipe;
  bool data_edited; /* since the run was selected or made */
  int preset;       /* that the script follows, or -1 */
  GCancellable *preset_job;
  bool plays_after_preset, knows_device;
  JsonObject *unfound_picks; /* of the session, until their tensors have been opened */

  /* One order is under way, and of those that come meanwhile the latest waits. */
  TsRunner *runner;
  TsWish doing, waiting;
  bool is_busy, is_waiting, is_pausing;
  bool has_arrived; /* the order under way has brought a step */
  bool is_stale;    /* it is for a run that was left */

  int64_t position;
  TsStep *step;
  GArray *moves;
  int move; /* -1 for the whole step */
  TsEvaluation *evaluation;
  GPtrArray *pictures;
  char *problem;

  GHashTable *breakpoints;
  bool strict, dark, watched[2];
  int n_figures;
};

#define ts_training_emit(self, signal) g_signal_emit_by_name (self, signal)

/* training-transport.c */
void ts_training_set_problem (TsTraining *self, const char *text);
void ts_training_leave_run (TsTraining *self);
void ts_training_refresh (TsTraining *self);

/* training-runs.c */
void ts_training_add_run (TsTraining *self, TsRun *run);
char *ts_training_find_free_name (TsTraining *self, const char *stem);
void ts_training_store_soon (TsTraining *self);
void ts_training_store (TsTraining *self);
void ts_training_load_runs (TsTraining *self);

/* training-recipe.c */
void ts_training_fill_recipe (TsTraining *self);
void ts_training_follow_entries (TsTraining *self);
void ts_training_follow_device (TsTraining *self);

/* training-state.c: its part of the session. */
void ts_training_save_state (TsTraining *self);
void ts_training_restore_state (TsTraining *self);
void ts_training_restore_picks (TsTraining *self);
