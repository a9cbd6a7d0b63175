/* The autograd graph: its nodes, and the backward pass over them.
 *
 * A node is one step of the computation with one output. An operation that is composed of others
 * makes several nodes, which share one TsSite; the last of them holds the operation's result.
 * A node keeps its inputs and its output, and the graph outlives backward. */
#pragma once

#include "core/scope.h"

bool ts_tensor_get_requires_grad (TsTensor *tensor);
bool ts_tensor_is_parameter (const TsTensor *tensor); /* made by ts_param() */

/* The node that made the tensor, a leaf's own node, or NULL if it has no history. */
TsNode *ts_tensor_get_node (TsTensor *tensor);

/* The gradient accumulated in a leaf, or kept for another tensor; NULL if there is none. */
TsTensor *ts_tensor_get_grad (TsTensor *tensor);
void ts_tensor_set_grad (TsTensor *tensor, TsTensor *grad);

TsNode *ts_node_ref (TsNode *node);
void ts_node_unref (TsNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsNode, ts_node_unref)

const char *ts_node_get_operation (const TsNode *node); /* "leaf" for a leaf */
TsSite *ts_node_get_site (const TsNode *node);          /* NULL outside a script */
uint64_t ts_node_get_serial (const TsNode *node);       /* grows in the order of making */
bool ts_node_is_leaf (const TsNode *node);
bool ts_node_get_requires_grad (const TsNode *node); /* false for a node that is only traced */
int ts_node_get_n_inputs (const TsNode *node);

/* Input `index` without its history; NULL for an optional input that was left out. */
TsTensor *ts_node_get_input (const TsNode *node, int index);
bool ts_node_input_is_number (const TsNode *node, int index); /* the 2 of `x * 2` */
TsNode *ts_node_get_parent (const TsNode *node, int index);   /* NULL for a constant */
TsTensor *ts_node_get_value (const TsNode *node);
bool ts_node_value_changed (const TsNode *node); /* in place, since the node made it */
TsTensor *ts_node_get_grad (const TsNode *node); /* NULL unless a leaf's, or kept */

typedef enum {
  /* Every node keeps the gradient of its output. The overwritten states and passing views of a loop
   * over elements keep only 64 MiB between them. */
  TS_BACKWARD_KEEP_GRADS = 1 << 0,
  TS_BACKWARD_RELEASE = 1 << 1, /* nodes drop their tensors once passed, to save memory */
} TsBackwardFlags;

/* Adds to the gradient of every leaf behind `root`. `seed` may be NULL if root has one element. */
bool ts_backward (TsScope *s, TsTensor *root, TsTensor *seed, TsBackwardFlags flags);

/* Flags added to every backward pass in the scope, so also to a script's `backward()`. */
void ts_scope_set_backward_flags (TsScope *s, TsBackwardFlags flags);

/* Stores d root / d inputs[i] in grads[i], NULL where root does not depend on it, and leaves the
 * leaves alone. With `create_graph` the gradients have histories of their own. */
bool ts_grad (TsScope *s, TsTensor *root, TsTensor *seed, TsTensor *const *inputs, int n_inputs,
              bool create_graph, TsTensor **grads);

/* The same pass, one node at a time, latest node first. */
typedef struct TsBackward TsBackward;

TsBackward *ts_backward_new (TsScope *s, TsTensor *root, TsTensor *seed, TsBackwardFlags flags);
void ts_backward_free (TsBackward *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsBackward, ts_backward_free)

/* The node that the next step runs, or NULL at the end. */
TsNode *ts_backward_peek (TsBackward *pass);

/* Runs that node and returns it; NULL at the end or on failure. */
TsNode *ts_backward_step (TsBackward *pass);

/* What the node just run sent to its input `index`, before it was added to anything; or NULL. */
TsTensor *ts_backward_get_sent (TsBackward *pass, int index);
