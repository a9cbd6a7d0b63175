/* A model whose global `state_dict` says under which names PyTorch keeps its tensors. */
#include "core/scope-private.h"
#include "train/model/model.h"

TsTensorMap *
ts_model_dup_state_dict (TsModel *model)
{
  TsValue *dict = ts_script_get_global (model->script, TS_STATE_DICT), *key, *value;

  if (!dict || dict->kind != TS_VALUE_DICT)
    return NULL;

  TsTensorMap *tensors = ts_tensor_map_new ();
  for (guint cursor = 0; ts_dict_next (dict, &cursor, &key, &value);)
    if (key->kind == TS_VALUE_STRING && value->kind == TS_VALUE_TENSOR)
      ts_tensor_map_add (tensors, key->string, value->tensor);
  return tensors;
}

TsTensorMap *
ts_model_dup_saved_tensors (TsModel *model)
{
  TsTensorMap *declared = ts_model_dup_state_dict (model);

  if (!declared)
    return ts_model_dup_tensors (model);
  for (const char *const *name = ts_tensor_map_get_names (model->parameters); *name; name++)
    if (!ts_tensor_map_lookup (declared, *name)
        && ts_tensor_get_requires_grad (ts_tensor_map_lookup (model->parameters, *name)))
      ts_scope_notice (model->s, "The parameter %s is not saved, since it is not in state_dict",
                       *name);
  return declared;
}

TsTensorMap *
ts_model_dup_untied (TsModel *model, const TsTensorMap *weights)
{
  g_autoptr (TsTensorMap) declared = ts_model_dup_state_dict (model) ?: ts_tensor_map_new ();
  g_autoptr (GHashTable) first_keys = g_hash_table_new (NULL, NULL);
  TsTensorMap *untied = ts_tensor_map_new ();

  for (const char *const *key = ts_tensor_map_get_names (declared); *key; key++)
    if (!g_hash_table_contains (first_keys, ts_tensor_map_lookup (declared, *key)))
      g_hash_table_insert (first_keys, ts_tensor_map_lookup (declared, *key), (gpointer) *key);
  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++)
    ts_tensor_map_add (
        untied, g_hash_table_lookup (first_keys, ts_tensor_map_lookup (declared, *name)) ?: *name,
        ts_tensor_map_lookup (weights, *name));
  return untied;
}
