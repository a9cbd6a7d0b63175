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
  TsCheckpoint *recent;  /* before the step that was last looked at */

  /* The steps that are taken but not yet read back. */
  int64_t first_pending;
  int n_pending;
  int64_t n_guesses[TS_MOST_PENDING];
  double rates[TS_MOST_PENDING];

  double since_checkpoint, checkpoint_cost; /* seconds */
};

/* A step under way. Its tensors belong to the scope. */
typedef struct {
  guint mark;
  TsInputs inputs;
  TsTensor *rows, *y, *loss;
  TsValue *output;
} TsPass;

/* trainer-state.c: the model on its device, and its state. */

void ts_trainer_build (TsTrainer *t, TsDevice *device);
void ts_trainer_dismantle (TsTrainer *t);
void ts_trainer_leave_lost_device (TsTrainer *t);
TsDevice *ts_trainer_choose_device (TsTrainer *t, int64_t step);
TsCheckpoint *ts_trainer_capture (TsTrainer *t, bool to_host);
void ts_trainer_restore (TsTrainer *t, TsCheckpoint *checkpoint, TsDevice *device);
void ts_trainer_clear_alarms (TsTrainer *t);
void ts_trainer_set_grad_mode (TsTrainer *t, bool record);

/* Fails if a file that the data is mapped from has changed. Call it before trusting a result. */
bool ts_trainer_check_data (TsTrainer *t);

/* Rows of a part of the data, on the device. */
TsTensor *ts_trainer_gather (TsTrainer *t, TsDataPart part, TsTensor *rows);

/* The same of every input. `part` is TS_DATA_X or TS_DATA_TEST_X. */
TsInputs ts_trainer_gather_inputs (TsTrainer *t, TsDataPart part, TsTensor *rows);

/* pass.c: one step, in its stages. Each does nothing once the scope has failed, but for the end. */

void ts_pass_begin (TsTrainer *t, TsPass *pass);
void ts_pass_forward (TsTrainer *t, TsPass *pass, GArray *output_locals, GArray *loss_locals);
void ts_pass_update (TsTrainer *t, TsPass *pass);
void ts_pass_end (TsTrainer *t, TsPass *pass);

/* A whole step that nobody looks at. */
void ts_pass_take (TsTrainer *t);

/* The class that the output names for each of y's labels, in y's shape; NULL if it names none.
 * Call it after the loss, which tells what a single number stands for. If that took only
 * some of the labels, `y` becomes those. */
TsTensor *ts_trainer_guess (TsTrainer *t, TsValue *output, TsTensor **y, int64_t *n_classes);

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

/* diagnostics.c: a whole step, and the figures of it. Returns as ts_trainer_settle() does. */
int64_t ts_trainer_take_diagnosed_step (TsTrainer *t);

/* evaluate.c: records the validation metrics for the step just taken. */
void ts_trainer_validate (TsTrainer *t);

/* batches.c: how many of so many samples make batches that the script takes. */
int64_t ts_trainer_count_usable (TsTrainer *t, int64_t n_samples);
