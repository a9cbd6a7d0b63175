/* The inside of a backward pass. */
#pragma once

#include "ops/define.h"

typedef struct {
  TsNode *node;
  TsTensor *gradient;
  bool is_rectified; /* so the node, a ReLU, would not change it */
} TsPendingNode;

struct TsBackward {
  TsScope *s;
  TsBackwardFlags flags;
  bool create_graph;
  bool is_query;         /* for ts_grad(), which may ask about any node */
  GTree *pending;        /* by serial */
  TsNode *current;       /* the node last run */
  GPtrArray *sent;       /* NULL if nobody will ask */
  int64_t passing_bytes; /* of the gradients that a loop over elements keeps on its way */
};
