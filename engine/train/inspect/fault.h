/* Finding the operation that first made a non-finite value. Private to the engine. */
#pragma once

#include "train/inspect/step.h"

/* Notes who first sent each node a bad gradient, given each node that the pass has just run. */
GHashTable *ts_senders_new (void);
void ts_senders_note (GHashTable *senders, TsBackward *pass, TsNode *node);

/* Each of these fills in `step->fault` if it finds one, and there is none yet. They are in the
 * order in which to call them, and `parameters` are the live ones, with their gradients. */
void ts_step_check_loss (TsStep *step); /* while the trace has all its values */
void ts_step_check_gradients (TsStep *step, TsTracer *tracer, GHashTable *senders,
                              const TsTensorMap *parameters);
void ts_step_check_update (TsStep *step, TsTracer *tracer, const char *name, TsTensor *p,
                           TsTensor *update, const TsSettings *settings);
void ts_step_check_moment (TsStep *step, TsTracer *tracer, const char *name, TsTensor *p,
                           TsTensor *mean_square);
void ts_step_check_clipping (TsStep *step, TsTracer *tracer, const TsTensorMap *parameters);

/* Makes the non-finite value of `vertex` the step's fault. */
void ts_step_blame_vertex (TsStep *step, int vertex);

/* Adds the module and the line of Python to the fault's message, if `script` says what they are. */
void ts_step_add_fault_origin (TsStep *step, const char *script);
