/* Telling the infinities that a script writes on purpose, as in a mask, from those that arithmetic
 * makes. Private to the engine. */
#pragma once

#include "train/inspect/trace.h"

/* What a vertex does not say about itself. */
typedef struct {
  GPtrArray *constants;  /* the numbers and tensors without history that its operation used */
  gconstpointer storage; /* of its value, before that was copied; only compared */
  TsNode *node;          /* that has its value, or NULL; lent by the graph */
} TsVertexExtras;

/* Sets `deliberate`, given the extras of each vertex and the names of the batch's tensors. Where
 * only some infinities are, the survey's `first_inf` moves to the first that is not. */
void ts_trace_mark_masks (TsTrace *trace, const TsVertexExtras *extras, const char *const *batch,
                          guint n_batch);
