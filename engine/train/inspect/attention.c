#include "train/inspect/attention.h"

#include "core/backend.h"
#include "core/node.h"
#include "ops/ops.h"
#include "train/inspect/outline.h"

#include <math.h>

static bool
is_fused (const TsNode *node)
{
  return g_str_equal (node->operation, "attention");
}

static int
compare_serials (gconstpointer a, gconstpointer b)
{
  uint64_t left = (*(TsNode *const *) a)->serial, right = (*(TsNode *const *) b)->serial;

  return (left > right) - (left < right);
}

GPtrArray *
ts_list_attentions (TsTensor *root)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  GPtrArray *found = g_ptr_array_new ();

  if (root && ts_tensor_get_node (root))
    g_ptr_array_add (nodes, root->node);
  for (guint n = 0; n < nodes->len; n++) {
    TsNode *node = nodes->pdata[n];

    if (!node->released && (is_fused (node) || g_str_equal (node->operation, "attention weights")))
      g_ptr_array_add (found, node);
    for (int i = 0; i < node->n_inputs; i++)
      if (ts_node_get_parent (node, i) && g_hash_table_add (seen, ts_node_get_parent (node, i)))
        g_ptr_array_add (nodes, ts_node_get_parent (node, i));
  }
  g_ptr_array_sort (found, compare_serials);
  return found;
}

TsTensor *
ts_attention_dup_outline (TsNode *node)
{
  const TsTensor *like = node->value;
  int64_t shape[TS_MAX_RANK];

  memcpy (shape, like->shape, sizeof shape);
  if (is_fused (node))
    shape[like->rank - 1] = node->inputs[1].value->shape[like->rank - 2];
  return ts_outline_new (like->dtype, (TsInts){ shape, like->rank }, NULL);
}

TsTensor *
ts_attention_weigh (TsScope *s, TsNode *node)
{
  if (!is_fused (node))
    return ts_scope_take (s, ts_tensor_ref (node->value));

  const TsAttentionCommand *settings = node->attributes;
  TsTensor *scores = ts_mul (
      s, ts_matmul (s, node->inputs[0].value, ts_transpose (s, node->inputs[1].value, -2, -1)),
      ts_scalar (s, settings->scale));

  if (scores && settings->causal) {
    TsInts matrix = { scores->shape + scores->rank - 2, 2 };
    TsTensor *seen = ts_tril (s, ts_ones (s, matrix, TS_BOOL), 0);

    scores = ts_where (s, ts_to_device (s, seen, ts_tensor_get_device (scores)), scores,
                       ts_scalar (s, -INFINITY));
  }
  return ts_softmax (s, scores, TS_INTS (-1));
}

char *
ts_attention_dup_name (TsNode *node, GHashTable *taken)
{
  const char *slash = node->site ? strrchr (node->site->call, '/') : NULL;
  GString *name = g_string_new (slash ? slash + 1 : "");

  g_string_append (name, slash ? ".attention_weights" : "attention_weights");
  for (size_t n = 2, length = name->len; g_hash_table_contains (taken, name->str); n++)
    g_string_append_printf (g_string_truncate (name, length), "_%zu", n);
  g_hash_table_add (taken, g_strdup (name->str));
  return g_string_free (name, FALSE);
}
