#include "core/history.h"

#define MOST_LOOPED_BYTES ((int64_t) 256 << 20)
#define MOST_LOOPED_NODES 10000
#define NOBODY UINT64_MAX

struct TsLedger {
  GQueue nodes; /* oldest first */
  int64_t bytes;
};

struct TsHistory {
  TsLedger looped;      /* of this command, from a place in the script that it has passed before */
  TsLedger kept;        /* all others */
  GHashTable *places;   /* the first TsSite at each line and column of this command */
  int64_t for_gradient; /* bytes of the latest nodes that are not listed */
};

/* Guards the ledgers of all scopes. */
static GMutex lock;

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

static void
move_node (TsNode *node, TsLedger *to)
{
  if (node->ledger) {
    g_queue_unlink (&node->ledger->nodes, &node->link);
    node->ledger->bytes -= node->bytes;
  }
  if ((node->ledger = to)) {
    g_queue_push_tail_link (&to->nodes, &node->link);
    to->bytes += node->bytes;
  }
}

static void
move_all (TsLedger *from, TsLedger *to)
{
  g_mutex_lock (&lock);
  while (from->nodes.head)
    move_node (from->nodes.head->data, to);
  g_mutex_unlock (&lock);
}

void
ts_scope_begin_command (TsScope *s)
{
  if (!s->history) {
    s->history = g_new0 (TsHistory, 1);
    s->history->places =
        g_hash_table_new_full (hash_place, places_equal, (GDestroyNotify) ts_site_unref, NULL);
  }
  move_all (&s->history->looped, &s->history->kept);
  g_hash_table_remove_all (s->history->places);
  s->history->for_gradient = 0;
}

void
ts_history_free (TsHistory *history)
{
  move_all (&history->looped, NULL);
  move_all (&history->kept, NULL);
  g_hash_table_unref (history->places);
  g_free (history);
}

void
ts_history_remove (TsNode *node)
{
  g_mutex_lock (&lock);
  move_node (node, NULL);
  g_mutex_unlock (&lock);
}

/* Another thread may have dropped the last reference, and be waiting for the lock. */
static bool
ref_if_alive (TsNode *node)
{
  for (int count; (count = g_atomic_int_get (&node->ref_count)) > 0;)
    if (g_atomic_int_compare_and_exchange (&node->ref_count, count, count + 1))
      return true;
  return false;
}

/* The oldest node of a ledger that is over its limits, unless it is of the same call as `latest`.
 */
static TsNode *
take_excess (TsLedger *ledger, int64_t most_bytes, guint most_nodes, const TsNode *latest)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  (void) locker;
  while (ledger->bytes > most_bytes || ledger->nodes.length > most_nodes) {
    TsNode *node = ledger->nodes.head->data;

    if (latest && (node == latest || (node->site && node->site == latest->site)))
      break;
    move_node (node, NULL);
    if (ref_if_alive (node))
      return node;
  }
  return NULL;
}

static bool
trim (TsLedger *ledger, int64_t most_bytes, guint most_nodes, const TsNode *latest)
{
  bool trimmed = false;

  for (TsNode *node; (node = take_excess (ledger, most_bytes, most_nodes, latest));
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
  g_mutex_lock (&lock);
  bool helps = s->history && s->history->looped.bytes + s->history->kept.bytes >= size;
  g_mutex_unlock (&lock);

  if (helps) {
    trim (&s->history->looped, 0, 0, NULL);
    trim (&s->history->kept, 0, 0, NULL);
    tell_of_older_graphs (s);
  }
  return helps;
}

static bool
change_payer (const TsTensor *x, uint64_t from, uint64_t to)
{
  return x
         && __atomic_compare_exchange_n (&x->storage->payer, &from, to, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED);
}

static int64_t
count_once (const TsTensor *x, uint64_t payer)
{
  return change_payer (x, 0, payer) ? (int64_t) x->storage->size : 0;
}

void
ts_history_release (TsNode *node)
{
  change_payer (node->value, node->serial, 0);
  for (int i = 0; i < node->n_inputs; i++)
    change_payer (node->inputs[i].value, node->serial, 0);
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
    int64_t bytes = count_once (edge->value, is_looped ? node->serial : NOBODY);

    if (edge->parent && edge->parent->requires_grad && !node->requires_grad) {
      bytes += history->for_gradient;
      history->for_gradient = 0;
    }
    node->bytes += is_looped ? bytes : 0;
  }
  node->bytes +=
      (int64_t) ts_node_estimate_size (node->n_inputs) + count_once (node->value, node->serial)
      + count_once (node->saved[0], node->serial) + count_once (node->saved[1], node->serial);
  if (node->requires_grad) {
    history->for_gradient += node->bytes;
    return;
  }

  node->link.data = node;
  g_mutex_lock (&lock);
  move_node (node, is_looped ? &history->looped : &history->kept);
  g_mutex_unlock (&lock);
  if (is_looped && trim (&history->looped, MOST_LOOPED_BYTES, MOST_LOOPED_NODES, node))
    ts_scope_notice (s, "a long loop's graph keeps only its latest operations, to save memory");
  if (trim (&history->kept, (int64_t) s->device->info.memory / 4, G_MAXUINT, node))
    tell_of_older_graphs (s);
}
