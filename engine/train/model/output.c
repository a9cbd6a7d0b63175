/* What forward() returns, when that may be more than one tensor. */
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

static TsValue *
map (TsScope *s, TsValue *output, TsChangeFunc change, gpointer data, int depth)
{
  TsValuePart part;

  if (output->kind == TS_VALUE_TENSOR)
    return ts_value_new_tensor (change (s, output->tensor, data)) ?: ts_value_new_none ();
  if (!is_holder (output) || depth == MOST_DEPTH)
    return ts_value_ref (output);

  bool is_dict = output->kind == TS_VALUE_DICT;
  TsValue *copy = is_dict ? ts_value_new_dict () : ts_value_new_sequence (output->kind);
  for (guint cursor = 0; ts_value_next_part (output, &cursor, &part);) {
    g_autoptr (TsValue) item = map (s, part.value, change, data, depth + 1);

    if (is_dict)
      ts_dict_set (copy, ts_value_get_part_key (output, &part), item);
    else
      ts_value_take_item (copy, g_steal_pointer (&item));
  }
  if (!is_dict)
    copy->fields = output->fields;
  return copy;
}

TsValue *
ts_output_map (TsScope *s, TsValue *output, TsChangeFunc change, gpointer data)
{
  return map (s, output, change, data, 0);
}
