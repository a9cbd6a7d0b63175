/* Takes a run's steps, and brings any of them back by replay from the checkpoint before it.
 *
 * A trainer belongs to one thread at a time, and a run has one trainer. The calls may come in any
 * order and none changes a bit of what the others give. After an error, a cancellation too, the run
 * holds all the steps that were whole and the trainer can be used again. */
#pragma once

#include "train/inspect/outline.h"
#include "train/inspect/step.h"
#include "train/run/run.h"

typedef struct TsTrainer TsTrainer;

typedef struct {
  TsDevice *device; /* for replaying steps elsewhere than they were taken; NULL for their own */
  bool no_fallback;
  bool diagnostics; /* also record gradient norms, update ratios, histograms and dead units */
  const TsTensorMap *weights; /* to start a new run from, or NULL */

  /* Hears notices, and what the model prints the first time that a step is taken. */
  TsMessageFunc listener;
  gpointer listener_data;

  /* For a run that nobody will rewind: only its first and its latest checkpoint are kept. */
  bool forgets;

  /* Nobody will look at the last step next, so the state before it is not kept in memory. */
  bool unattended;
} TsTrainerOptions;

/* The path of the starting weights that an exported script names, beside it; or NULL. */
char *ts_script_dup_weights_path (const char *text, const char *script_path);

/* The tensors of `source`, with the script's constants from `own_path`. Either may be NULL; without
 * a source all come from `own_path`. */
TsTensorMap *ts_starting_weights_load (const char *source, const char *own_path,
                                       GCancellable *cancellable, GError **error);

/* The run must have its data. For a new run, this runs the script's top level. */
TsTrainer *ts_trainer_new (TsRun *run, const TsTrainerOptions *options, GCancellable *cancellable,
                           GError **error);

/* The same, for weights of another script: a parameter that they lack, or have in another shape,
 * keeps the script's values. A notice lists those, and the weights that were not used. */
TsTrainer *ts_trainer_new_lenient (TsRun *run, const TsTrainerOptions *options,
                                   GCancellable *cancellable, GError **error);
void ts_trainer_free (TsTrainer *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTrainer, ts_trainer_free)

/* Turns to a new branch of its run. That spares the replay which a new trainer would need. After a
 * failure the trainer can only be freed. */
bool ts_trainer_turn_to_branch (TsTrainer *t, TsRun *branch, GCancellable *cancellable,
                                GError **error);

/* Gives the trainer a way to have the run put into its project. A large checkpoint then goes there
 * straight from the model, and is copied in memory only if that fails. */
typedef void (*TsStoreFunc) (TsRun *run, gpointer data);
void ts_trainer_set_store (TsTrainer *t, TsStoreFunc store, gpointer data);

/* The weights that a run was given to start from: its parameters, and any other tensor that is not
 * as its script makes it. Empty if it was given none. It needs neither data nor a trainer, but may
 * run the script's top level, so keep it off a window's thread. */
TsTensorMap *ts_run_dup_starting_weights (TsRun *run, GCancellable *cancellable, GError **error);

/* Whether there are any. It is quick, unless version 0.1 began the run; then false may be a
 * failure. */
bool ts_run_has_starting_weights (TsRun *run, GCancellable *cancellable, GError **error);

/* Whether both began from the same starting weights, or neither has any. It reads them. */
bool ts_runs_start_alike (TsRun *a, TsRun *b);

/* Takes new steps up to and with `last`, but stops early once `seconds` have passed. An error in a
 * step starts "step N: " and becomes the run's failure; for a non-finite loss, gradient or update
 * it is TS_ERROR_NON_FINITE and names the operation that first made it. If a mapped data file
 * changes, the steps that may have read it are dropped. */
bool ts_trainer_train (TsTrainer *t, int64_t last, double seconds, GCancellable *cancellable,
                       GError **error);

/* Adds a checkpoint after the last step, so that the run goes on from there with no replay. */
bool ts_trainer_checkpoint (TsTrainer *t, GCancellable *cancellable, GError **error);

/* In the calls below, the step is from 1 to one past the last that was taken. */

typedef enum {
  TS_INSPECT_TRACE = 1 << 0,  /* the graph, and any fault in loss, gradients or update */
  TS_INSPECT_STRICT = 1 << 1, /* with it, any non-finite value that is not deliberate is a fault */
} TsInspectFlags;

TsStep *ts_trainer_inspect (TsTrainer *t, int64_t number, TsInspectFlags flags,
                            GCancellable *cancellable, GError **error);

/* What to keep of a step that may be too large to keep whole. */
typedef struct {
  int64_t room;             /* in bytes, for values; their gradients and updates come on top */
  const char *const *names; /* of tensors to keep in any case; may be NULL */
  int vertex; /* likewise, and its neighbours come next; -1 for the fault's, or else the first */
} TsFocus;

#define TS_USUAL_ROOM (INT64_C (128) << 20)

/* The same, but a tensor that there is no room for is only an outline: see inspect/outline.h. */
TsStep *ts_trainer_inspect_within (TsTrainer *t, int64_t number, TsInspectFlags flags,
                                   const TsFocus *focus, GCancellable *cancellable, GError **error);

/* Looks at no more than `limit` samples, spread over the data. */
TsEvaluation *ts_trainer_evaluate (TsTrainer *t, int64_t step, int64_t limit,
                                   GCancellable *cancellable, GError **error);

/* Host copies of the parameters and the model's other tensors, before the update of `step`. */
TsTensorMap *ts_trainer_dup_weights (TsTrainer *t, int64_t step, GCancellable *cancellable,
                                     GError **error);

/* Whether a replay has ever missed a logged loss, as after a change of machine. */
bool ts_trainer_is_approximate (TsTrainer *t);
