/* All that a run needs to go on from the start of one step. Counted, for any thread. Private to the
 * engine. */
#pragma once

#include "train/data/tensor-map.h"
#include "train/run/piece.h"
#include "train/run/run.h"

typedef struct {
  int64_t step;          /* the step that comes next */
  int64_t epoch, offset; /* the epoch, from 0, and the samples of it that are used up */
  uint64_t counter;      /* of the random numbers */
  TsOptimizerKind optimizer;
} TsPosition;

/* A checkpoint has a tensor of this name if its run computes with TS_SCOPE_FAST_CONVOLUTION. */
#define TS_FAST_CONVOLUTION_KEY "arithmetic/shortcuts"

/* Once it is shared, it does not change. */
typedef struct {
  TsPosition position;
  char *variables;           /* JSON for the variables of the model that have changed */
  GPtrArray *names, *pieces; /* of its tensors */
  int64_t bytes;
} TsCheckpoint;

TsCheckpoint *ts_checkpoint_new (TsPosition position, const char *variables);
TsCheckpoint *ts_checkpoint_ref (TsCheckpoint *checkpoint);
void ts_checkpoint_unref (TsCheckpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsCheckpoint, ts_checkpoint_unref)

void ts_checkpoint_take_piece (TsCheckpoint *checkpoint, const char *name, TsPiece *piece);

TsTensorMap *ts_checkpoint_dup_tensors (TsCheckpoint *checkpoint, GError **error);

/* A run's checkpoints. Adding one thins the others out to the run's budget, but the first, the
 * last and the first of each script always stay. */
void ts_run_add_checkpoint (TsRun *run, TsCheckpoint *checkpoint);
void ts_run_forget_checkpoints (TsRun *run);                           /* all but those */
GPtrArray *ts_run_dup_checkpoints (TsRun *run);                        /* by step */
TsCheckpoint *ts_run_dup_checkpoint_before (TsRun *run, int64_t step); /* or at it; NULL if none */

/* The fewest steps between new checkpoints that keeps them evenly spread within the budget. */
int64_t ts_run_get_checkpoint_spacing (TsRun *run);

/* The steps between checkpoints that spread the budget evenly from step 1 to the run's goal. */
int64_t ts_run_get_final_checkpoint_spacing (TsRun *run);
