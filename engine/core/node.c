#include "core/history.h"

#include <string.h>

static TsNode *
node_new (TsTensor *out, const TsRecord *record, TsSite *site)
{
  static uint64_t serial;
  size_t size = sizeof (TsNode) + record->n_inputs * sizeof (TsEdge);
  TsNode *node = g_malloc0 (size + record->attributes_size);

  node->ref_count = 1;
  node->operation = record->operation;
  node->gradient = record->gradient;
  node->site = site ? ts_site_ref (site) : NULL;
  node->value = ts_tensor_new_alias (out);
  node->version = out->storage->version;
  for (int i = 0; i < 2; i++)
    node->saved[i] = record->saved[i] ? ts_tensor_new_alias (record->saved[i]) : NULL;
  if (record->attributes)
    node->attributes = memcpy ((char *) node + size, record->attributes, record->attributes_size);
  node->n_inputs = record->n_inputs;
  for (int i = 0; i < record->n_inputs; i++) {
    TsTensor *input = record->inputs[i];
    TsNode *parent = input ? ts_tensor_get_node (input) : NULL;

    if (input)
      node->inputs[i] = (TsEdge){ parent ? ts_node_ref (parent) : NULL, ts_tensor_new_alias (input),
                                  input->storage->version };
    node->requires_grad |= parent && parent->requires_grad;
  }
  node->requires_grad &= record->gradient && out->dtype > TS_INT64;
  node->serial = __atomic_add_fetch (&serial, 1, __ATOMIC_RELAXED);
  return node;
}

static void
set_node (TsTensor *tensor, TsNode *node)
{
  g_clear_pointer (&tensor->node, ts_node_unref);
  tensor->node = node;
}

TsTensor *
ts_record (TsScope *s, TsTensor *out, const TsRecord *record)
{
  if (ts_scope_failed (s))
    return NULL;
  if (!ts_is_recording (s))
    return out;

  bool wanted = s->flags & TS_SCOPE_TRACE;
  if (record->gradient && out->dtype > TS_INT64)
    for (int i = 0; i < record->n_inputs && !wanted; i++)
      wanted = record->inputs[i] && ts_tensor_get_requires_grad (record->inputs[i]);
  if (!wanted)
    return out;

  GError *error = NULL;
  if (!s->host->backend->claim (ts_node_estimate_size (record->n_inputs), &error))
    return ts_scope_take_error (s, error);
  set_node (out, node_new (out, record, s->site));
  if (s->history)
    ts_history_add (s, out->node);
  return out;
}

void
ts_tensor_make_leaf (TsTensor *tensor, TsSite *site)
{
  g_clear_pointer (&tensor->base, ts_tensor_unref);
  set_node (tensor, node_new (tensor, &(TsRecord){ .operation = "leaf" }, site));
  tensor->node->requires_grad = true;
}

static TsNode *
unless_forgotten (TsNode *node)
{
  return node && node->is_forgotten ? NULL : node;
}

TsNode *
ts_tensor_get_node (TsTensor *tensor)
{
  TsTensor *base = tensor->base;

  /* A change in place gave the base a new history, so the view needs a new one too. */
  if (base && tensor->base_history != base->history && base->node) {
    TsRecord record = { "view", base->node->view_gradient, TS_INPUTS (base) };

    tensor->base_history = base->history;
    set_node (tensor, node_new (tensor, &record, base->node->site));
    tensor->node->is_view = true;
  }
  return unless_forgotten (tensor->node);
}

bool
ts_tensor_get_requires_grad (TsTensor *tensor)
{
  TsNode *node = ts_tensor_get_node (tensor);

  return node && node->requires_grad;
}

bool
ts_tensor_is_parameter (const TsTensor *tensor)
{
  return tensor->is_parameter;
}

TsTensor *
ts_tensor_get_grad (TsTensor *tensor)
{
  TsNode *node = ts_tensor_get_node (tensor);

  return node ? node->grad : NULL;
}

void
ts_tensor_set_grad (TsTensor *tensor, TsTensor *grad)
{
  TsNode *node = ts_tensor_get_node (tensor);
  TsTensor *alias = node && grad ? ts_tensor_new_alias (grad) : NULL;

  if (!node)
    return;
  g_clear_pointer (&node->grad, ts_tensor_unref);
  node->grad = alias;
}

const char *
ts_node_get_operation (const TsNode *node)
{
  return node->operation;
}

TsSite *
ts_node_get_site (const TsNode *node)
{
  return node->site;
}

uint64_t
ts_node_get_serial (const TsNode *node)
{
  return node->serial;
}

bool
ts_node_is_leaf (const TsNode *node)
{
  return node->requires_grad && !node->gradient;
}

bool
ts_node_get_requires_grad (const TsNode *node)
{
  return node->requires_grad;
}

int
ts_node_get_n_inputs (const TsNode *node)
{
  return node->n_inputs;
}

TsTensor *
ts_node_get_input (const TsNode *node, int index)
{
  return node->inputs[index].value;
}

bool
ts_node_input_is_number (const TsNode *node, int index)
{
  return node->inputs[index].value && node->inputs[index].value->is_number;
}

TsNode *
ts_node_get_parent (const TsNode *node, int index)
{
  return unless_forgotten (node->inputs[index].parent);
}

TsTensor *
ts_node_get_value (const TsNode *node)
{
  return node->value;
}

bool
ts_node_value_changed (const TsNode *node)
{
  return node->value && node->version != node->value->storage->version;
}

TsTensor *
ts_node_get_grad (const TsNode *node)
{
  return node->grad;
}

static TsTensor *
restore (TsScope *s, TsEdge edge, const char *what)
{
  if (!edge.value)
    return NULL;
  if (edge.version != edge.value->storage->version)
    return ts_scope_take_error (
        s, g_error_new (TS_ERROR, TS_ERROR_AUTOGRAD,
                        "its gradient needs its %s of shape %s, which was changed in place since",
                        what, TS_SHOW (edge.value)));
  if (!ts_is_recording (s) || !edge.parent)
    return edge.value;

  TsTensor *tensor = ts_scope_take (s, ts_tensor_new_alias (edge.value));
  tensor->node = ts_node_ref (edge.parent);
  return tensor;
}

TsTensor *
ts_flow_input (TsScope *s, const TsFlow *f, int index)
{
  return restore (s, f->node->inputs[index], "input");
}

TsTensor *
ts_flow_output (TsScope *s, const TsFlow *f)
{
  return restore (s, (TsEdge){ f->node, f->node->value, f->node->version }, "result");
}
