/* Recording the graph. Private to the engine. */
#pragma once

#include "core/scope-private.h"
#include "core/tensor-private.h"

/* What a gradient function sees of the node that backward has reached. */
typedef struct {
  TsNode *node;
  TsTensor *g; /* the gradient of the node's output */
  int input;   /* whose gradient is wanted */
  const void *attributes;
  TsTensor *memo[3]; /* kept from one input of the node to the next */
  /* The input's gradient so far, if nobody else can see it. A function may add to it in place and
   * return it. */
  TsTensor *partial;
  bool may_reuse_g; /* nobody else can see it, and no other input is left to want it */
  TsBackward *pass; /* NULL if anybody may look at the gradients of inner nodes */
  /* Set by a function, given a pass, whose result is zero wherever its input, a ReLU, is. */
  bool is_rectified;
} TsFlow;

/* The nodes that come next, as long as they have this node's gradient function and its only input.
 * It gives them after this one, with their gradients, as TsSibling. If the function answers for
 * them too, it drops them from the pass. */
typedef struct {
  TsNode *node;
  TsTensor *g;
} TsSibling;

GArray *ts_flow_list_siblings (const TsFlow *f);
void ts_flow_drop_siblings (const TsFlow *f, const GArray *siblings);

/* Returns the gradient of one input. It may still be broadcast, or of another dtype or device. */
typedef TsTensor *(*TsGradient) (TsScope *s, TsFlow *f);

static inline TsTensor *
ts_same_gradient (TsScope *s, TsFlow *f)
{
  return f->g;
}

typedef struct {
  TsNode *parent;
  TsTensor *value;
  uint64_t version;
} TsEdge;

typedef struct TsLedger TsLedger;

struct TsNode {
  int ref_count;
  const char *operation;
  TsGradient gradient;      /* NULL for a leaf */
  TsGradient view_gradient; /* if this node changed a tensor in place: for that tensor's views */
  TsSite *site;
  uint64_t serial;
  bool requires_grad, retains_grad, released;
  bool is_view; /* of its only input */
  TsTensor *value, *grad;
  uint64_t version;
  TsTensor *saved[2]; /* by-products of the forward pass that the gradient needs */
  void *attributes;

  /* For core/history.h. The link has data once the node was listed. */
  TsLedger *ledger;
  GList link;
  int64_t bytes;
  bool is_forgotten;

  int n_inputs;
  TsEdge inputs[];
};

typedef struct {
  const char *operation;
  TsGradient gradient; /* NULL if the result has no gradient */
  TsTensor *const *inputs;
  int n_inputs;
  const void *attributes; /* copied */
  size_t attributes_size;
  TsTensor *saved[2];
} TsRecord;

#define TS_INPUTS(...)                                                                             \
  .inputs = (TsTensor *[]){ __VA_ARGS__ },                                                         \
  .n_inputs = G_N_ELEMENTS (((TsTensor *[]){ __VA_ARGS__ }))
#define TS_ATTRIBUTES(value) .attributes = &(value), .attributes_size = sizeof (value)

/* Gives `out`, a new tensor, its history if the scope records and an input has one. Returns out. */
TsTensor *ts_record (TsScope *s, TsTensor *out, const TsRecord *record);

#define TS_RECORD(s, out, ...) ts_record (s, out, &(TsRecord){ __VA_ARGS__ })

static inline bool
ts_is_recording (TsScope *s)
{
  return !(s->flags & TS_SCOPE_NO_GRAD);
}

/* Of the node itself, without the values of its tensors. */
static inline size_t
ts_node_estimate_size (int n_inputs)
{
  return sizeof (TsNode) + (n_inputs + 2) * sizeof (TsTensor);
}

void ts_tensor_make_leaf (TsTensor *tensor, TsSite *site);

/* Drops all that a node keeps for its gradient. */
void ts_node_release (TsNode *node);

/* An input's or the output's value. Fails if it was changed in place. The tensor has its history
 * back when the gradient is being recorded in turn. */
TsTensor *ts_flow_input (TsScope *s, const TsFlow *f, int index);
TsTensor *ts_flow_output (TsScope *s, const TsFlow *f);

/* An input, for its shape, layout and dtype only. */
static inline TsTensor *
ts_flow_like (const TsFlow *f, int index)
{
  return f->node->inputs[index].value;
}
