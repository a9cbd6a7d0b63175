#include "core/ledger.h"

/* Guards the ledgers of all scopes. */
static GMutex lock;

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

void
ts_ledger_move_all (TsLedger *from, TsLedger *to)
{
  g_mutex_lock (&lock);
  while (from->nodes.head)
    move_node (from->nodes.head->data, to);
  g_mutex_unlock (&lock);
}

void
ts_history_free (TsHistory *history)
{
  ts_ledger_move_all (&history->looped, NULL);
  ts_ledger_move_all (&history->kept, NULL);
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

TsNode *
ts_ledger_take_excess (TsLedger *ledger, int64_t most_bytes, guint most_nodes, const TsNode *latest)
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
change_payer (const TsTensor *x, uint64_t from, uint64_t to)
{
  return x
         && __atomic_compare_exchange_n (&x->storage->payer, &from, to, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED);
}

int64_t
ts_ledger_charge (const TsTensor *x, uint64_t payer)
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
ts_ledger_add (TsLedger *ledger, TsNode *node)
{
  node->link.data = node;
  g_mutex_lock (&lock);
  move_node (node, ledger);
  g_mutex_unlock (&lock);
}

int64_t
ts_history_count_bytes (const TsHistory *history)
{
  g_mutex_lock (&lock);
  int64_t bytes = history->looped.bytes + history->kept.bytes;
  g_mutex_unlock (&lock);

  return bytes;
}
