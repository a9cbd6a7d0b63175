/* The backward pass. Nodes run from the latest to the earliest, which is a topological order. */
#include "ops/backward.h"

#define MOST_PASSING_BYTES ((int64_t) 64 << 20)

static int
compare_serials (gconstpointer a, gconstpointer b, gpointer data)
{
  uint64_t x = ((const TsNode *) a)->serial, y = ((const TsNode *) b)->serial;

  return (x > y) - (x < y);
}

static void
pending_free (TsPendingNode *pending)
{
  ts_node_unref (pending->node);
  ts_tensor_unref (pending->gradient);
  g_free (pending);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsPendingNode, pending_free)

static void
unref_if_any (gpointer tensor)
{
  if (tensor)
    ts_tensor_unref (tensor);
}

static bool
is_private (const TsTensor *x)
{
  return x->ref_count == 1 && ts_storage_count_users (x->storage) == 1 && ts_tensor_is_whole (x);
}

static bool
is_unseen (const TsBackward *pass)
{
  return !pass->sent && !pass->create_graph;
}

static void
send (TsBackward *pass, TsNode *node, TsTensor *gradient, bool is_rectified)
{
  TsPendingNode *pending = g_tree_lookup (pass->pending, node);

  if (pending)
    is_rectified = pending->is_rectified = false;
  if (pending && is_unseen (pass) && is_private (pending->gradient)) {
    ts_formula_run (pass->s, ts_formula_get ("a, b -> a + b"), ts_compute_type (gradient->dtype),
                    (TsTensor *[]){ pending->gradient, gradient }, &pending->gradient, NULL);
    return;
  }
  if (pending)
    gradient = ts_add (pass->s, pending->gradient, gradient);
  if (!gradient)
    return;
  pending = g_new (TsPendingNode, 1);
  *pending = (TsPendingNode){ ts_node_ref (node), ts_tensor_ref (gradient), is_rectified };
  g_tree_insert (pass->pending, node, pending);
}

static TsTensor *
fit (TsScope *s, TsTensor *gradient, const TsTensor *like)
{
  gradient = ts_to_dtype (s, ts_sum_to (s, gradient, ts_tensor_get_shape (like)), like->dtype);
  return ts_to_device (s, gradient, like->storage->device);
}

static TsBackward *
start (TsScope *s, TsTensor *root, TsTensor *seed, TsBackwardFlags flags)
{
  if (!ts_tensor_get_requires_grad (root))
    return ts_fail (s, "the tensor does not depend on any that requires a gradient");
  if (!seed && ts_tensor_get_numel (root) != 1)
    return ts_fail (s, "a tensor of shape %s needs a gradient to start from; sum it first",
                    TS_SHOW (root));
  if (seed && !ts_ints_equal (ts_tensor_get_shape (seed), ts_tensor_get_shape (root)))
    return ts_fail (s, "the gradient has shape %s, but the tensor %s", TS_SHOW (seed),
                    TS_SHOW (root));

  guint mark = ts_scope_mark (s);
  g_autoptr (TsBackward) pass = g_new0 (TsBackward, 1);
  pass->s = s;
  pass->flags = flags | s->backward_flags;
  pass->pending = g_tree_new_full (compare_serials, NULL, NULL, (GDestroyNotify) pending_free);
  send (pass, root->node, seed ? fit (s, seed, root) : ts_ones_like (s, root), false);
  ts_scope_release (s, mark);
  return ts_scope_failed (s) ? NULL : g_steal_pointer (&pass);
}

TsBackward *
ts_backward_new (TsScope *s, TsTensor *root, TsTensor *seed, TsBackwardFlags flags)
{
  TS_ENTER_AS (s, "backward");

  TsBackward *pass = start (s, root, seed, flags);
  if (pass)
    pass->sent = g_ptr_array_new_with_free_func (unref_if_any);
  return pass;
}

void
ts_backward_free (TsBackward *pass)
{
  g_tree_unref (pass->pending);
  g_clear_pointer (&pass->current, ts_node_unref);
  g_clear_pointer (&pass->sent, g_ptr_array_unref);
  g_free (pass);
}

TsNode *
ts_backward_peek (TsBackward *pass)
{
  GTreeNode *last = g_tree_node_last (pass->pending);

  return last ? g_tree_node_key (last) : NULL;
}

TsTensor *
ts_backward_get_sent (TsBackward *pass, int index)
{
  return (guint) index < pass->sent->len ? g_ptr_array_index (pass->sent, index) : NULL;
}

/* A leaf's gradient may be changed in place, so it must share its memory with nothing. */
static void
keep_gradient (TsScope *s, TsNode *node, TsTensor *gradient)
{
  bool accumulates = ts_node_is_leaf (node) || node->retains_grad;

  if (node->grad && accumulates)
    gradient = ts_add (s, node->grad, gradient);
  else if (accumulates && !is_private (gradient))
    gradient = ts_clone (s, gradient);
  if (!gradient)
    return;
  g_clear_pointer (&node->grad, ts_tensor_unref);
  node->grad = ts_tensor_new_alias (gradient);
}

static bool
wants_gradient (const TsEdge *edge)
{
  return edge->parent && edge->parent->requires_grad;
}

/* The first input's gradient is what the next node works on, so it is best made last. That changes
 * the order of no sum if the inputs all differ. */
static bool
can_turn_round (const TsNode *node)
{
  if (node->n_inputs > 3)
    return false;
  for (int i = 0; i < node->n_inputs; i++)
    for (int k = 0; k < i; k++)
      if (node->inputs[i].parent && node->inputs[i].parent == node->inputs[k].parent)
        return false;
  return true;
}

static void
propagate (TsBackward *pass, const TsPendingNode *pending)
{
  TsNode *node = pending->node;
  TsTensor *gradient = pending->gradient;
  TsFlow flow = { node, gradient, .attributes = node->attributes };
  bool unseen = is_unseen (pass), turned = unseen && can_turn_round (node);
  int n_left = 0;

  if (unseen && pass->flags == TS_BACKWARD_RELEASE && !pass->is_query)
    flow.pass = pass;
  for (int i = 0; i < node->n_inputs; i++)
    n_left += wants_gradient (&node->inputs[i]);
  for (int i = 0; i < node->n_inputs && !ts_scope_failed (pass->s); i++) {
    flow.input = turned ? node->n_inputs - 1 - i : i;

    const TsEdge *edge = &node->inputs[flow.input];
    TsTensor *result = NULL;

    if (wants_gradient (edge)) {
      TsPendingNode *so_far = g_tree_lookup (pass->pending, edge->parent);

      flow.partial = so_far && unseen && is_private (so_far->gradient) ? so_far->gradient : NULL;
      flow.may_reuse_g = --n_left == 0 && unseen && is_private (gradient);
      result = pending->is_rectified ? gradient : node->gradient (pass->s, &flow);
      if (result && result != flow.partial && (result = fit (pass->s, result, edge->value)))
        send (pass, edge->parent, result, flow.is_rectified);
    }
    if (pass->sent)
      g_ptr_array_add (pass->sent, result ? ts_tensor_ref (result) : NULL);
  }
}

static void
explain_failure (TsScope *s, const TsNode *node)
{
  if (s->error->domain != TS_ERROR || s->error->code == TS_ERROR_DEVICE)
    return;
  if (node->site)
    g_prefix_error (&s->error, "backward through line %d: ", node->site->line);
  else
    g_prefix_error (&s->error, "backward: ");
}

/* Each turn of a loop over elements has nodes for a whole tensor, and keeping all their gradients
 * would take time and memory by the square of its size. */
static bool
can_afford (TsBackward *pass, const TsTensor *value)
{
  pass->passing_bytes += ts_tensor_get_numel (value) * (int64_t) ts_dtype_get_size (value->dtype);
  return pass->passing_bytes <= MOST_PASSING_BYTES;
}

static bool
is_worth_keeping (TsBackward *pass, const TsNode *node)
{
  return pass->flags & TS_BACKWARD_KEEP_GRADS
         && (!node->view_gradient || !ts_node_value_changed (node)
             || can_afford (pass, node->value));
}

/* For a view of views, such as `x[0, i]`: adds its gradient straight to x's, instead of spreading
 * it over zeros for each view between. They would have run next, so no sum changes its order. */
static bool
pass_over_views (TsBackward *pass, TsNode *node, TsTensor *gradient)
{
  if (!node->is_view || !is_unseen (pass) || pass->is_query)
    return false;

  const TsNode *next = ts_backward_peek (pass), *first = node;
  for (const TsNode *p; (p = first->inputs[0].parent) && p->is_view && !p->released
                        && !p->retains_grad && (!next || next->serial < p->serial);)
    first = p;

  const TsEdge *edge = &first->inputs[0];
  TsPendingNode *so_far =
      first != node && edge->parent ? g_tree_lookup (pass->pending, edge->parent) : NULL;
  if (!so_far || !is_private (so_far->gradient) || edge->value->storage != node->value->storage
      || (pass->flags & TS_BACKWARD_KEEP_GRADS && can_afford (pass, first->value)))
    return false;
  so_far->is_rectified = false;
  return ts_add_through_view (pass->s, so_far->gradient, edge->value, node->value, gradient);
}

static TsNode *
step (TsBackward *pass, bool keep)
{
  TsScope *s = pass->s;
  TsNode *node = ts_backward_peek (pass);

  if (!node || ts_scope_failed (s))
    return NULL;

  g_autoptr (TsPendingNode) pending = g_tree_lookup (pass->pending, node);
  guint mark = ts_scope_mark (s);
  TsScopeFlags flags = s->flags;
  const char *operation = s->operation;

  g_tree_steal (pass->pending, node);
  g_clear_pointer (&pass->current, ts_node_unref);
  pass->current = ts_node_ref (node);
  if (pass->sent)
    g_ptr_array_set_size (pass->sent, 0);
  s->flags = pass->create_graph ? flags & ~TS_SCOPE_NO_GRAD : flags | TS_SCOPE_NO_GRAD;
  s->operation = node->site ? node->site->operation : node->operation;
  if (keep && (ts_node_is_leaf (node) || node->retains_grad || is_worth_keeping (pass, node)))
    keep_gradient (s, node, pending->gradient);
  if (node->released)
    ts_fail (s, "an earlier backward pass has released what its gradient needs");
  else if (node->gradient && !pass_over_views (pass, node, pending->gradient))
    propagate (pass, pending);
  if (node->gradient && keep && pass->flags & TS_BACKWARD_RELEASE)
    ts_node_release (node);
  s->flags = flags;
  s->operation = operation;
  ts_scope_release (s, mark);
  if (!ts_scope_failed (s))
    return node;
  explain_failure (s, node);
  return NULL;
}

TsNode *
ts_backward_step (TsBackward *pass)
{
  return step (pass, true);
}

bool
ts_backward (TsScope *s, TsTensor *root, TsTensor *seed, TsBackwardFlags flags)
{
  TS_ENTER (s);

  g_autoptr (TsBackward) pass = start (s, root, seed, flags);
  while (pass && step (pass, true))
    continue;
  return !ts_scope_failed (s);
}

bool
ts_grad (TsScope *s, TsTensor *root, TsTensor *seed, TsTensor *const *inputs, int n_inputs,
         bool create_graph, TsTensor **grads)
{
  TS_ENTER (s);

  uint64_t earliest = UINT64_MAX;
  for (int i = 0; i < n_inputs; i++) {
    if (!ts_tensor_get_requires_grad (inputs[i]))
      return ts_fail (s, "input %d does not require a gradient", i);
    earliest = MIN (earliest, inputs[i]->node->serial);
    grads[i] = NULL;
  }

  g_autoptr (TsBackward) pass = start (s, root, seed, 0);
  for (TsNode *node; pass && (node = ts_backward_peek (pass));) {
    TsTensor *gradient = ((TsPendingNode *) g_tree_lookup (pass->pending, node))->gradient;

    for (int i = 0; i < n_inputs; i++)
      if (inputs[i]->node == node)
        grads[i] = ts_scope_take (s, create_graph ? ts_tensor_ref (gradient)
                                                  : ts_tensor_new_alias (gradient));
    pass->create_graph = create_graph;
    pass->is_query = true;
    if (node->serial <= earliest || !step (pass, false))
      break;
  }
  return !ts_scope_failed (s);
}
