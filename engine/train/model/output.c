/* What forward() returns, when that may be more than one tensor. */
#include "script/copy.h"
#include "train/model/model.h"

#define MOST_DEPTH 4

static bool
is_holder (const TsValue *value)
{
  return value->kind == TS_VALUE_DICT || ts_value_is_sequence (value);
}

static TsTensor *
find_scores (const TsValue *output, const TsTensor *y, int depth)
{
  static const char *const usual[] = { "logits", "out", "output", "scores", "predictions" };
  TsTensor *found = NULL;
  TsValuePart part;

  if (output->kind == TS_VALUE_TENSOR)
    return depth == 0
                   || (output->tensor->rank > 0 && ts_dtype_is_float (output->tensor->dtype)
                       && (!y || output->tensor->shape[0] == y->shape[0]))
               ? output->tensor
               : NULL;
  if (!is_holder (output) || depth == MOST_DEPTH)
    return NULL;
  for (size_t i = 0; output->kind == TS_VALUE_DICT && i < G_N_ELEMENTS (usual) && !found; i++) {
    g_autoptr (TsValue) key = ts_value_new_string (usual[i]);
    const TsValue *value = ts_dict_lookup (output, key);

    found = value ? find_scores (value, y, depth + 1) : NULL;
  }
  for (guint cursor = 0; !found && ts_value_next_part (output, &cursor, &part);)
    found = find_scores (part.value, y, depth + 1);
  return found;
}

TsTensor *
ts_output_find_scores (const TsValue *output, const TsTensor *y)
{
  return output ? find_scores (output, y, 0) : NULL;
}

typedef struct {
  TsChangeFunc change;
  gpointer data;
} Change;

static TsValue *
change_leaf (TsScope *s, TsValue *leaf, gpointer data)
{
  const Change *change = data;

  return leaf->kind == TS_VALUE_TENSOR
             ? ts_value_new_tensor (change->change (s, leaf->tensor, change->data))
             : ts_value_ref (leaf);
}

TsValue *
ts_output_map (TsScope *s, TsValue *output, TsChangeFunc change, gpointer data)
{
  return ts_value_copy (s, output, change_leaf, &(Change){ change, data }) ?: ts_value_new_none ();
}
