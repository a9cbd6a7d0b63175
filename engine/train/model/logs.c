/* A model is walked in every step, so a list that it appends its losses to would make training
 * quadratic. The start of a long list is therefore passed over while it holds nothing that a walk
 * could act on. That changes no result. */
#include "core/autograd.h"
#include "train/model/model.h"

#define LEAST_ITEMS 32

void
ts_model_forget_logs (TsModel *model)
{
  g_hash_table_remove_all (model->logs);
  g_hash_table_remove_all (model->logged);
}

static bool
starts_with (const TsValue *list, const TsValue *start)
{
  guint count = start->items->len;

  return count == 0
         || (list->items->len >= count
             && memcmp (list->items->pdata, start->items->pdata, count * sizeof (gpointer)) == 0);
}

TsWalk *
ts_model_walk (TsModel *model)
{
  GHashTableIter iter;
  gpointer list, start;
  bool is_intact = true;

  g_hash_table_iter_init (&iter, model->logs);
  while (g_hash_table_iter_next (&iter, &list, &start))
    is_intact &= starts_with (list, start);
  if (!is_intact)
    ts_model_forget_logs (model);

  TsWalk *walk = ts_walk_new_skipping (model->script, model->logs);
  g_hash_table_iter_init (&iter, model->logs);
  while (g_hash_table_iter_next (&iter, &list, NULL))
    is_intact &= ts_walk_find (walk, list) >= 0;
  if (is_intact || g_hash_table_size (model->logs) == 0)
    return walk;
  ts_walk_free (walk);
  ts_model_forget_logs (model);
  return ts_walk_new (model->script);
}

static bool
is_idle (const TsModel *model, TsTensor *tensor)
{
  for (guint i = 0; i < ts_tensor_map_get_size (model->parameters); i++)
    if (ts_tensor_map_get_tensors (model->parameters)[i] == tensor)
      return false;
  return !tensor->is_parameter && !tensor->base
         && (!tensor->node || (model->finds_parameters && !ts_node_is_leaf (tensor->node)));
}

/* A plain value, an idle tensor or a tuple of those. */
static bool
is_entry (const TsModel *model, const TsValue *value, bool may_be_tuple)
{
  if (value->kind == TS_VALUE_TENSOR)
    return is_idle (model, value->tensor);
  if (value->kind != TS_VALUE_TUPLE || !may_be_tuple)
    return !ts_value_get_identity (value);
  for (guint i = 0; i < value->items->len; i++)
    if (!is_entry (model, ts_value_get_item (value, i), false))
      return false;
  return true;
}

static void
note_entry (TsModel *model, const TsValue *value)
{
  if (value->kind == TS_VALUE_TENSOR) {
    g_hash_table_add (model->logged, value->tensor);
    g_hash_table_add (model->logged, value->tensor->storage);
  }
  for (guint i = 0; value->kind == TS_VALUE_TUPLE && i < value->items->len; i++)
    note_entry (model, ts_value_get_item (value, i));
}

void
ts_model_note_logs (TsModel *model)
{
  for (int i = 0; i < model->walk->n_places; i++) {
    TsValue *list = model->walk->places[i].part.value;

    if (list->kind != TS_VALUE_LIST || list->items->len < LEAST_ITEMS)
      continue;
    if (!g_hash_table_contains (model->logs, list))
      g_hash_table_insert (model->logs, ts_value_ref (list),
                           ts_value_new_sequence (TS_VALUE_TUPLE));

    TsValue *start = g_hash_table_lookup (model->logs, list);
    for (guint k = start->items->len;
         k < list->items->len && is_entry (model, ts_value_get_item (list, k), true); k++) {
      note_entry (model, ts_value_get_item (list, k));
      ts_value_take_item (start, ts_value_ref (ts_value_get_item (list, k)));
    }
  }
}
