/* Counting references. A tensor owns its node and a node owns tensors, so they are freed together.
 */
#include "core/family.h"
#include "core/history.h"

static void
storage_unref (TsStorage *storage)
{
  if (!g_atomic_int_dec_and_test (&storage->ref_count))
    return;
  if (storage->release)
    storage->release (storage->owner);
  else if (storage->size > 0)
    storage->device->backend->free (storage->device, storage);
  g_clear_pointer (&storage->nominal, ts_nominal_free);
  g_free (storage);
}

void
ts_tensor_set_storage (TsTensor *tensor, TsStorage *storage)
{
  g_atomic_int_inc (&storage->ref_count);
  storage_unref (tensor->storage);
  tensor->storage = storage;
}

void
ts_storage_hold (TsStorage *storage)
{
  g_atomic_int_inc (&storage->ref_count);
  g_atomic_int_inc (&storage->n_held);
}

void
ts_storage_let_go (TsStorage *storage)
{
  g_atomic_int_add (&storage->n_held, -1);
  storage_unref (storage);
}

int
ts_storage_count_users (const TsStorage *storage)
{
  return g_atomic_int_get (&storage->ref_count) - g_atomic_int_get (&storage->n_held);
}

TsTensor *
ts_tensor_ref (TsTensor *tensor)
{
  g_atomic_int_inc (&tensor->ref_count);
  return tensor;
}

void
ts_tensor_unref (TsTensor *tensor)
{
  if (!g_atomic_int_dec_and_test (&tensor->ref_count))
    return;
  if (tensor->is_in_family)
    ts_nominal_leave (tensor);
  g_clear_pointer (&tensor->node, ts_node_unref);
  g_clear_pointer (&tensor->base, ts_tensor_unref);
  storage_unref (tensor->storage);
  g_free (tensor);
}

TsNode *
ts_node_ref (TsNode *node)
{
  g_atomic_int_inc (&node->ref_count);
  return node;
}

void
ts_node_release (TsNode *node)
{
  if (node->bytes > 0)
    ts_history_release (node);
  for (int i = 0; i < node->n_inputs; i++)
    g_clear_pointer (&node->inputs[i].value, ts_tensor_unref);
  g_clear_pointer (&node->value, ts_tensor_unref);
  for (int i = 0; i < 2; i++)
    g_clear_pointer (&node->saved[i], ts_tensor_unref);
  node->released = true;
}

/* A chain can be millions of nodes long, so dead nodes wait in a list instead of on the stack. It
 * is threaded through their `attributes`. */
void
ts_node_unref (TsNode *node)
{
  if (!g_atomic_int_dec_and_test (&node->ref_count))
    return;
  for (node->attributes = NULL; node;) {
    TsNode *next = node->attributes;

    if (node->link.data)
      ts_history_remove (node);
    for (int i = 0; i < node->n_inputs; i++) {
      TsNode *parent = node->inputs[i].parent;

      if (parent && g_atomic_int_dec_and_test (&parent->ref_count)) {
        parent->attributes = next;
        next = parent;
      }
    }
    ts_node_release (node);
    g_clear_pointer (&node->grad, ts_tensor_unref);
    g_clear_pointer (&node->site, ts_site_unref);
    g_free (node);
    node = next;
  }
}
