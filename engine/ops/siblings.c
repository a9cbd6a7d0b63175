/* Lets one gradient function answer for several nodes, as for the parts of a split. */
#include "ops/backward.h"

GArray *
ts_flow_list_siblings (const TsFlow *f)
{
  GArray *siblings = g_array_new (FALSE, FALSE, sizeof (TsSibling));

  g_array_append_val (siblings, ((TsSibling){ f->node, f->g }));
  for (GTreeNode *at = f->pass ? g_tree_node_last (f->pass->pending) : NULL; at;
       at = g_tree_node_previous (at)) {
    const TsPendingNode *next = g_tree_node_value (at);
    const TsNode *node = next->node;

    if (node->gradient != f->node->gradient || node->released || node->retains_grad
        || node->inputs[0].parent != f->node->inputs[0].parent)
      break;
    g_array_append_val (siblings, ((TsSibling){ next->node, next->gradient }));
  }
  return siblings;
}

void
ts_flow_drop_siblings (const TsFlow *f, const GArray *siblings)
{
  for (guint i = 1; i < siblings->len; i++) {
    TsNode *node = g_array_index (siblings, TsSibling, i).node;

    ts_node_release (node);
    g_tree_remove (f->pass->pending, node);
  }
}
