/* One training step, laid open. Counted and immutable, for any thread. All tensors are snapshots,
 * or outlines if it was inspected within some room. */
#pragma once

#include "train/data/tensor-map.h"
#include "train/inspect/trace.h"
#include "train/model/settings.h"

typedef enum { TS_PHASE_FORWARD, TS_PHASE_BACKWARD, TS_PHASE_UPDATE } TsPhase;

/* Where a non-finite value was first made. */
typedef struct {
  char *message; /* "step 7: mlp.tscript:8:14: sqrt made NaN at [3], so the loss is not finite" */
  TsPhase phase;
  int vertex;   /* of the trace; -1 if it is not in it */
  int receiver; /* in the backward phase, the vertex whose gradient has the cell */
  int rank;
  int64_t cell[TS_MAX_RANK];
} TsFault;

typedef struct {
  int64_t number, epoch; /* both from 1 */
  double loss;
  bool approximate; /* the replay did not give the logged losses, bit for bit */

  TsTensor *samples;    /* the batch's rows in the data */
  TsTensorMap *tensors; /* parameters, other globals, x, y, output, loss, locals and NAME.grad;
                           and CALL.attention_weights */
  TsTensorMap *updates; /* for each parameter, what the optimiser added to it */

  /* Only if asked for. The fault's message is NULL if all is finite. */
  TsTrace *trace;
  TsFault fault;

  guint n_batch_tensors; /* the first of `tensors`: the inputs, then y */
  GStrv globals;         /* the names of the model's variables and functions */
} TsStep;

TsStep *ts_step_ref (TsStep *step);
void ts_step_unref (TsStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsStep, ts_step_unref)

/* Of a regression: the mean absolute error, the root of the mean squared error, and the share of
 * the targets' variance that is explained. */
typedef struct {
  double mae, rmse, r2;
  bool is_in_data_units; /* and not in those of some function of the targets */
} TsErrors;

/* How the parameters of one step do on the validation data or, without any, on the training data.
 */
typedef struct {
  int64_t step, n_samples;
  bool is_validation;
  GStrv classes;       /* the model's global list of names, `classes`, or NULL */
  TsTensor *confusion; /* int64 [true class, predicted class]; NULL unless it classifies */

  /* The samples with the highest losses, worst first. */
  TsTensor *worst_x, *worst_output;
  struct {
    int64_t row, label, guess; /* the last two are -1 unless each sample has one class */
    double loss;
  } worst[12];
  int n_worst;

  /* For a classifier of two features: the float32 scores [row, column, class] on a grid over
   * `bounds` (left, right, bottom, top; row 0 is the bottom), and some samples as rows of both
   * features and the label. */
  TsTensor *regions, *points;
  double bounds[4];

  /* For a regression: some float64 rows of a true and a predicted value, and the errors of all. */
  TsTensor *pairs;
  TsErrors errors;

  /* If the model has a `vocabulary`: the worst samples as text, and its best token for each place.
   */
  GStrv worst_text, worst_guessed_text;
} TsEvaluation;

TsEvaluation *ts_evaluation_ref (TsEvaluation *evaluation);
void ts_evaluation_unref (TsEvaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsEvaluation, ts_evaluation_unref)
