/* How far a regression's predictions are from their targets. Private to the engine.
 *
 * The two are taken from where the loss compares them. If it has first scaled and shifted the
 * targets, that is undone, so the errors are in the data's units. */
#pragma once

#include "train/inspect/step.h"
#include "train/model/model.h"

typedef struct TsRegression TsRegression;

TsRegression *ts_regression_new (void);
void ts_regression_free (TsRegression *regression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsRegression, ts_regression_free)

/* Call it after the loss of a batch whose targets are `y`. */
void ts_regression_add (TsRegression *regression, TsModel *model, TsTensor *y);

/* False if the model is no regression. */
bool ts_regression_get_errors (const TsRegression *regression, TsErrors *errors);

/* Some of the values as float64 rows of the true and the predicted one, or NULL. */
TsTensor *ts_regression_dup_pairs (const TsRegression *regression);
