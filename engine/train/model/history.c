/* A checkpoint holds no graph, so no graph may outlast a step. A tensor that does keeps a stump in
 * place of its history: it still requires a gradient, but none can go through it. A view of a
 * parameter is the exception, since its history is always the same. */
#include "ops/define.h"
#include "primitives/nominal.h"
#include "train/model/model.h"

static const char leaf[] = "leaf", top_level[] = "top-level", earlier_step[] = "earlier-step";

static bool
is_stump (const TsNode *node)
{
  return node && (node->operation == top_level || node->operation == earlier_step);
}

static bool
is_leaf (const TsTensor *tensor)
{
  return tensor->node && ts_node_is_leaf (tensor->node);
}

const char *
ts_tensor_get_history (TsTensor *tensor)
{
  return is_leaf (tensor) ? leaf : is_stump (tensor->node) ? tensor->node->operation : NULL;
}

bool
ts_tensor_set_history (TsTensor *tensor, const char *history, TsSite *site)
{
  bool is_top = g_strcmp0 (history, top_level) == 0;
  bool is_cut = is_top || g_strcmp0 (history, earlier_step) == 0;

  if (tensor->dtype <= TS_INT64 || (!is_cut && g_strcmp0 (history, leaf) != 0)) {
    g_clear_pointer (&tensor->node, ts_node_unref);
    return history == NULL;
  }

  TsTensor *base = is_cut ? g_steal_pointer (&tensor->base) : NULL;
  ts_tensor_make_leaf (tensor, site);
  tensor->base = base;
  if (is_cut) {
    tensor->node->operation = is_top ? top_level : earlier_step;
    tensor->node->gradient = ts_same_gradient;
  }
  return true;
}

static void
cut (TsModel *model, int place)
{
  TsTensor *tensor = ts_walk_get_tensor (model->walk, place);
  g_autoptr (TsNode) node = tensor->node ? ts_node_ref (tensor->node) : NULL;
  TsTensor *base = tensor->base;

  if (base && ts_walk_find (model->walk, base) < 0
      && !g_hash_table_contains (model->logged, base)) {
    g_clear_pointer (&tensor->base, ts_tensor_unref);
    base = NULL;
  }
  if (base)
    tensor->base_history = base->history;

  if (base && is_leaf (base)) {
    ts_renew_view (tensor);
  } else if (!node || !node->requires_grad || (base && !ts_tensor_get_requires_grad (base))) {
    ts_tensor_set_history (tensor, NULL, NULL);
  } else if (!is_leaf (tensor)) {
    ts_tensor_set_history (tensor,
                           is_stump (node)  ? node->operation
                           : model->has_run ? earlier_step
                                            : top_level,
                           node->site);
    tensor->node->released = model->finds_parameters;
    if (node->retains_grad || is_stump (node))
      ts_tensor_set_grad (tensor, node->grad);
    model->has_stumps = true;
  }
}

/* Nor does a checkpoint hold a nominal layout. What the top level made stays as it lies if it can,
 * since stored runs have summed it in that order. */
static void
fix_layout (TsModel *model, TsTensor *tensor)
{
  guint mark = ts_scope_mark (model->s);

  ts_nominal_realize (model->s, tensor, model->has_run);
  ts_nominal_forget (tensor);
  ts_scope_release (model->s, mark);
  if (is_leaf (tensor) && tensor->node->value->storage != tensor->storage) {
    ts_tensor_unref (tensor->node->value);
    tensor->node->value = ts_tensor_new_alias (tensor);
  }
}

void
ts_model_cut_history (TsModel *model)
{
  g_clear_pointer (&model->walk, ts_walk_free);
  model->walk = g_steal_pointer (&model->next_walk) ?: ts_model_walk (model);

  /* Views catch up with their bases first, while those still have their histories. */
  for (int i = 0; i < model->walk->n_places; i++)
    if (ts_walk_get_tensor (model->walk, i)) {
      ts_tensor_get_node (ts_walk_get_tensor (model->walk, i));
      fix_layout (model, ts_walk_get_tensor (model->walk, i));
    }
  for (int i = 0; i < model->walk->n_places; i++)
    if (ts_walk_get_tensor (model->walk, i))
      cut (model, i);
  ts_model_note_logs (model);
}

/* Of the tensor that has the stump or, if that was changed in place since, its memory. */
static char *
dup_name (const TsModel *model, const TsNode *stump)
{
  for (int by_memory = 0; by_memory < 2; by_memory++)
    for (int i = 0; i < model->walk->n_places; i++) {
      const TsTensor *tensor = ts_walk_get_tensor (model->walk, i);

      if (tensor
          && (by_memory && stump->value ? tensor->storage == stump->value->storage
                                        : tensor->node == stump))
        return ts_walk_dup_name (model->walk, i);
    }
  return g_strdup ("an item of a list");
}

/* A stored run that got away with it goes on, without that part of the gradient. */
static void
report_stump (TsModel *model, TsNode *stump)
{
  g_autofree char *name = dup_name (model, stump);

  model->may_lack_state |= !model->finds_parameters;
  ts_model_report (
      model, model->finds_parameters, stump->site,
      stump->operation == top_level
          ? "%s is computed from a parameter just once, at the top level, so it cannot be trained: "
            "write param(x * 0.01), not param(x) * 0.01; or compute it in forward(); or add "
            ".detach() to make it a constant"
          : "%s is kept from an earlier step, where no gradient can follow it: keep its .detach(), "
            "or change a parameter in place under no_grad()",
      name);
}

GPtrArray *
ts_list_gradient_path (TsTensor *root)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *nodes = g_ptr_array_new ();

  if (ts_tensor_get_requires_grad (root))
    g_ptr_array_add (nodes, root->node);
  for (guint n = 0; n < nodes->len; n++)
    for (int i = 0; i < ts_node_get_n_inputs (nodes->pdata[n]); i++) {
      TsNode *parent = ts_node_get_parent (nodes->pdata[n], i);

      if (parent && parent->requires_grad && g_hash_table_add (seen, parent))
        g_ptr_array_add (nodes, parent);
    }
  return nodes;
}

void
ts_model_check_history (TsModel *model, TsTensor *root)
{
  if (!model->has_stumps)
    return;

  g_autoptr (GPtrArray) nodes = ts_list_gradient_path (root);
  for (guint i = 0; i < nodes->len; i++)
    if (is_stump (nodes->pdata[i]))
      report_stump (model, nodes->pdata[i]);
}
