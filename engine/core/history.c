#include "core/ledger.h"

#define MOST_LOOPED_BYTES ((int64_t) 256 << 20)
#define MOST_LOOPED_NODES 10000
#define NOBODY UINT64_MAX

static guint
hash_place (gconstpointer site)
{
  return ((const TsSite *) site)->line * 257U + ((const TsSite *) site)->column;
}

static gboolean
places_equal (gconstpointer a, gconstpointer b)
{
  const TsSite *x = a, *y = b;

  return x->line == y->line && x->column == y->column;
}

void
ts_scope_begin_command (TsScope *s)
{
  if (!s->history) {
    s->history = g_new0 (TsHistory, 1);
    s->history->places =
        g_hash_table_new_full (hash_place, places_equal, (GDestroyNotify) ts_site_unref, NULL);
  }
  ts_ledger_move_all (&s->history->looped, &s->history->kept);
  g_hash_table_remove_all (s->history->places);
  s->history->for_gradient = 0;
}

static bool
trim (TsLedger *ledger, int64_t most_bytes, guint most_nodes, const TsNode *latest)
{
  bool trimmed = false;

  for (TsNode *node; (node = ts_ledger_take_excess (ledger, most_bytes, most_nodes, latest));
       trimmed = true) {
    ts_node_release (node);
    while (node->n_inputs > 0) {
      TsNode *parent = node->inputs[--node->n_inputs].parent;

      g_clear_pointer (&parent, ts_node_unref);
    }
    node->is_forgotten = true;
    ts_node_unref (node);
  }
  return trimmed;
}

static void
tell_of_older_graphs (TsScope *s)
{
  ts_scope_notice (s, "memory is short, so earlier results have lost their graphs");
}

bool
ts_history_give_way (TsScope *s, int64_t size)
{
  bool helps = s->history && ts_history_count_bytes (s->history) >= size;

  if (helps) {
    trim (&s->history->looped, 0, 0, NULL);
    trim (&s->history->kept, 0, 0, NULL);
    tell_of_older_graphs (s);
  }
  return helps;
}

void
ts_history_add (TsScope *s, TsNode *node)
{
  TsHistory *history = s->history;
  TsSite *first = node->site ? g_hash_table_lookup (history->places, node->site) : NULL;
  bool is_looped = first && first != node->site;

  if (node->site && !first)
    g_hash_table_add (history->places, ts_site_ref (node->site));

  /* A constant is likely a variable or a file, unless a loop makes a new one in every turn. So it
   * is with the graph of a gradient, which `correct += output.argmax(1) == y` holds on to. */
  for (const TsEdge *edge = node->inputs; edge < node->inputs + node->n_inputs; edge++) {
    int64_t bytes = ts_ledger_charge (edge->value, is_looped ? node->serial : NOBODY);

    if (edge->parent && edge->parent->requires_grad && !node->requires_grad) {
      bytes += history->for_gradient;
      history->for_gradient = 0;
    }
    node->bytes += is_looped ? bytes : 0;
  }
  node->bytes += (int64_t) ts_node_estimate_size (node->n_inputs)
                 + ts_ledger_charge (node->value, node->serial)
                 + ts_ledger_charge (node->saved[0], node->serial)
                 + ts_ledger_charge (node->saved[1], node->serial);
  if (node->requires_grad) {
    history->for_gradient += node->bytes;
    return;
  }

  ts_ledger_add (is_looped ? &history->looped : &history->kept, node);
  if (is_looped && trim (&history->looped, MOST_LOOPED_BYTES, MOST_LOOPED_NODES, node))
    ts_scope_notice (s, "a long loop's graph keeps only its latest operations, to save memory");
  if (trim (&history->kept, (int64_t) s->device->info.memory / 4, G_MAXUINT, node))
    tell_of_older_graphs (s);
}
