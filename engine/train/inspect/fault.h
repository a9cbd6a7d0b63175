/* Finding the operation that first made a non-finite value. Private to the engine. */
#pragma once

#include "train/inspect/step.h"
#include "train/model/optimizer.h"

/* Runs the backward pass a node at a time, and notes who first sent each node a bad gradient. */
GHashTable *ts_backward_watched (TsScope *s, TsTensor *loss);

/* Fills in `step->fault` if the loss, a gradient, an update or a moment is not finite. `senders`
 * comes from ts_backward_watched(), and `parameters` are the live ones. */
void ts_step_find_fault (TsStep *step, TsTracer *tracer, GHashTable *senders,
                         const TsTensorMap *parameters, const TsOptimizer *optimizer,
                         const TsSettings *settings);

/* Makes the non-finite value of `vertex` the step's fault. */
void ts_step_blame_vertex (TsStep *step, int vertex);

/* Adds the module and the line of Python to the fault's message, if `script` says what they are. */
void ts_step_add_fault_origin (TsStep *step, const char *script);
