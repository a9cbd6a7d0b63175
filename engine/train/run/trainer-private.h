/* What the parts of the trainer share. Unless a function takes a GError, its failure stays in the
 * trainer's scope. */
#pragma once

#include "core/autograd.h"
#include "ops/ops.h"
#include "train/model/model.h"
#include "train/model/optimizer.h"
#include "train/run/run-private.h"
#include "train/run/trainer.h"

/* Losses wait on the device and are read this many at a time, so a step never waits for a GPU. */
#define TS_MOST_PENDING 256

struct TsTrainer {
  TsRun *run;
  TsDataset *data;
  int64_t fixed_batch; /* as by ts_script_find_fixed_batch() */
  TsTrainerOptions options;
  TsScope *s;
  bool quiet;   /* the model's prints are dropped */
  bool careful; /* a GPU reports each error at once */
  bool approximate;

  /* All that lives on the device; made anew when a step's settings name another. */
  TsDevice *device;
  const char *absent_device; /* the interned name of one for which the CPU stands in */
  TsModel *model;
  TsOptimizer *optimizer;
  TsTensor *parts[TS_MOST_DATA_PARTS]; /* on the host if the device cannot hold them */
  TsTensor *order;                     /* of the epoch below */
  int64_t order_epoch, order_seed;
  bool order_shuffled;
  TsTensor *losses, *hits, *alarms;

  TsPosition position;
  TsSettings settings;   /* of the step under way */
  bool in_place;         /* the model is exactly at `position` */
  bool fast_convolution; /* as TS_SCOPE_FAST_CONVOLUTION; a run keeps what it began with */
  TsCheckpoint *recent;  /* before the last step that was taken, until the model is back there */
  const char *script;    /* of the model, as the run lends it */

  /* See capture.c. */
  GHashTable *steady;
  TsCheckpoint *borrowing;
  bool changes_weights; /* forward() was seen to change a large parameter */
  TsStoreFunc store;
  gpointer store_data;

  /* The steps that are taken but not yet read back. */
  int64_t first_pending;
  int n_pending;
  int64_t n_guesses[TS_MOST_PENDING];
  double rates[TS_MOST_PENDING];
  GArray *tracked[TS_MOST_PENDING]; /* of TsTracked, or NULL */

  double since_checkpoint, checkpoint_cost, step_cost; /* seconds */
};

/* A step under way. Its tensors belong to the scope. */
typedef struct {
  guint mark;
  TsInputs inputs;
  TsTensor *rows, *y, *loss;
  TsValue *output;
} TsPass;

/* trainer-state.c: the model on its device. */

/* With the script that takes `step`. */
void ts_trainer_build (TsTrainer *t, TsDevice *device, int64_t step);
void ts_trainer_dismantle (TsTrainer *t);
void ts_trainer_leave_lost_device (TsTrainer *t);
TsDevice *ts_trainer_choose_device (TsTrainer *t, int64_t step);
void ts_trainer_clear_alarms (TsTrainer *t);
void ts_trainer_set_grad_mode (TsTrainer *t, bool record);

/* Fails if a file that the data is mapped from has changed. Call it before trusting a result. */
bool ts_trainer_check_data (TsTrainer *t);

/* Rows of a part of the data, on the device. */
TsTensor *ts_trainer_gather (TsTrainer *t, TsDataPart part, TsTensor *rows);

/* The same of every input. `part` is TS_DATA_X or TS_DATA_TEST_X. */
TsInputs ts_trainer_gather_inputs (TsTrainer *t, TsDataPart part, TsTensor *rows);

/* capture.c: the state as a checkpoint, and back. */

/* A tensor of this many bytes is worth not copying. */
#define TS_LARGE_TENSOR (1 << 16)

/* And so is a state. */
#define TS_LARGE_STATE (1 << 25)

TsCheckpoint *ts_trainer_capture (TsTrainer *t, bool to_host);

/* One for the run to keep. */
TsCheckpoint *ts_trainer_capture_for_run (TsTrainer *t);

/* One that borrows the large parameters and moments, so it is good only until one changes. */
TsCheckpoint *ts_trainer_borrow_state (TsTrainer *t);

/* Call it before anything may change the state, for the sake of the run's latest checkpoint. */
void ts_trainer_secure (TsTrainer *t);

void ts_trainer_restore (TsTrainer *t, TsCheckpoint *checkpoint, TsDevice *device);

/* pass.c: one step, in its stages. Each does nothing once the scope has failed, but for the end. */

/* To the device of the next step. Beginning a pass does that too. */
void ts_trainer_move (TsTrainer *t);

void ts_pass_begin (TsTrainer *t, TsPass *pass);
void ts_pass_forward (TsTrainer *t, TsPass *pass, GArray *output_locals, GArray *loss_locals);
void ts_pass_update (TsTrainer *t, TsPass *pass);
void ts_pass_end (TsTrainer *t, TsPass *pass);

/* A whole step that nobody looks at. */
void ts_pass_take (TsTrainer *t);

/* The class that the output names for each of y's labels, in y's shape; NULL if it names none.
 * Call it after the loss, which tells what a single number stands for. If that took only
 * some of the labels, `labels` becomes those. */
TsTensor *ts_trainer_guess (TsTrainer *t, TsValue *output, TsTensor **labels, int64_t *n_classes);

/* Gives a notice, once, if the run has logged another loss for the step. */
void ts_trainer_compare_with_log (TsTrainer *t, int64_t step, double loss);

/* Reads the pending steps back, or drops them if the data has changed. New ones go into the run,
 * and replayed ones are compared with it. Returns the first new step that was not finite, or 0. */
int64_t ts_trainer_settle (TsTrainer *t);

/* replay.c */

/* Starts a public call. */
void ts_trainer_enter (TsTrainer *t, GCancellable *cancellable);

/* Puts the model at the start of `step`. */
void ts_trainer_seek (TsTrainer *t, int64_t step);

/* Keeps the present state as `recent`. */
void ts_trainer_remember (TsTrainer *t);

/* The batch, and then the model's tensors, by name. `n_batch` gets how many are the batch. */
TsTensorMap *ts_pass_dup_start (TsTrainer *t, TsPass *pass, guint *n_batch);

/* Runs ts_pass_forward(), and gives every named tensor of the step, as far as it came. */
TsTensorMap *ts_pass_forward_by_name (TsTrainer *t, TsPass *pass, const TsTensorMap *start,
                                      guint n_batch);

/* excursion.c: running the model without taking a step. Whatever it changes meanwhile, and even if
 * that fails, coming back puts the model at the same position. */

typedef struct {
  TsCheckpoint *state; /* NULL if the scope had failed */
  guint mark;
} TsExcursion;

TsExcursion ts_trainer_leave (TsTrainer *t);
void ts_trainer_come_back (TsTrainer *t, TsExcursion excursion);

/* carry-over.c: takes the model from a branch's old script to its edited one. */
void ts_trainer_carry_over (TsTrainer *t);

/* diagnostics.c: a whole step, and the figures of it. Returns as ts_trainer_settle() does. */
int64_t ts_trainer_take_diagnosed_step (TsTrainer *t);

/* Records the same figures, by replay, for the last steps that the run has taken. */
void ts_trainer_diagnose_last_steps (TsTrainer *t);

/* evaluate.c: records the validation metrics for the step just taken. */
void ts_trainer_validate (TsTrainer *t);

/* batches.c: how many of so many samples make batches that the script takes. */
int64_t ts_trainer_count_usable (TsTrainer *t, int64_t n_samples);

/* Calls `func` with `training` false, and then puts the model back as it was. */
void ts_trainer_run_aside (TsTrainer *t, void (*func) (gpointer data), gpointer data);
