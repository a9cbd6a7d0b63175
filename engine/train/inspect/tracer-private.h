/* The stages of ts_tracer_finish(), for a step, which keeps only some of its tensors. */
#pragma once

#include "train/inspect/trace.h"

/* The vertices, whose values and gradients are still the live ones, and are not surveyed. */
TsTrace *ts_tracer_build (TsTracer *tracer, TsTensor *root);

/* The node whose value and gradient are the vertex's; NULL for a constant. */
TsNode *ts_tracer_get_node (TsTracer *tracer, int vertex);

/* Once the values are surveyed. The first `n_batch` names are those of the batch's tensors. */
void ts_tracer_mark_masks (TsTracer *tracer, TsTrace *trace, const char *const *names,
                           guint n_batch);
