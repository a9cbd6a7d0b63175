/* A large loaded tensor is its file, mapped. If the file is rewritten, the scripts that computed
 * with it must fail, and no others. */
#include "array/array.h"
#include "core/autograd.h"
#include "core/backend.h"
#include "script/interpreter.h"

static void
note_tensor (TsScript *script, TsTensor *tensor)
{
  if (!tensor || !tensor->storage->release)
    return;
  script->has_used_files = true;
  if (!g_hash_table_contains (script->mapped, tensor->storage))
    g_hash_table_insert (script->mapped, tensor->storage, ts_tensor_ref (tensor));
}

void
ts_script_note_files (TsScript *script, TsValue *const *values, int n)
{
  TsValue *key, *held;

  for (int i = 0; i < n; i++) {
    if (values[i]->kind == TS_VALUE_TENSOR)
      note_tensor (script, values[i]->tensor);
    for (guint k = 0; ts_value_is_sequence (values[i]) && k < values[i]->items->len; k++)
      if (ts_value_get_item (values[i], k)->kind == TS_VALUE_TENSOR)
        note_tensor (script, ts_value_get_item (values[i], k)->tensor);
    for (guint at = 0;
         values[i]->kind == TS_VALUE_DICT && ts_dict_next (values[i], &at, &key, &held);)
      if (held->kind == TS_VALUE_TENSOR)
        note_tensor (script, held->tensor);
  }
}

void
ts_script_note_files_behind (TsScript *script, const TsValue *root)
{
  if (root->kind != TS_VALUE_TENSOR || !ts_tensor_get_node (root->tensor))
    return;

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  g_ptr_array_add (nodes, ts_tensor_get_node (root->tensor));
  for (guint n = 0; n < nodes->len; n++)
    for (int i = 0; i < ts_node_get_n_inputs (nodes->pdata[n]); i++) {
      TsNode *parent = ts_node_get_parent (nodes->pdata[n], i);

      note_tensor (script, ts_node_get_input (nodes->pdata[n], i));
      if (parent && ts_node_get_requires_grad (parent) && g_hash_table_add (seen, parent))
        g_ptr_array_add (nodes, parent);
    }
}

bool
ts_script_check_files (TsScript *script, GError **error)
{
  GHashTableIter iter;
  gpointer tensor;

  g_hash_table_iter_init (&iter, script->mapped);
  while (g_hash_table_iter_next (&iter, NULL, &tensor))
    if (!ts_tensor_check_file (tensor, error))
      return false;
  return true;
}
