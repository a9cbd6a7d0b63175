/* Attention's matrix of weights, which the fused kernel never stores. Private to the engine. */
#pragma once

#include "core/autograd.h"

/* For each attention behind `root`, in order, the node that has or can give its matrix. They must
 * have been recorded with TS_SCOPE_TRACE. */
GPtrArray *ts_list_attentions (TsTensor *root);

/* An outline of the matrix: [..., queries, keys]. */
TsTensor *ts_attention_dup_outline (TsNode *node);

/* The matrix, which belongs to the scope. */
TsTensor *ts_attention_weigh (TsScope *s, TsNode *node);

/* "block[1].attention_weights", after the call that it is in. `taken` tells those of one call
 * apart: an empty set of strings at first, which frees its keys. */
char *ts_attention_dup_name (TsNode *node, GHashTable *taken);
