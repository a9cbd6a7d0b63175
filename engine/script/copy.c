#include "script/copy.h"

#include "script/walk.h"

#define MOST_DEPTH 100

static TsValue *
copy_value (TsScope *s, TsValue *value, TsCopyFunc copy_leaf, gpointer data, int depth)
{
  bool is_dict = value->kind == TS_VALUE_DICT;
  TsValuePart part;

  if (value->kind == TS_VALUE_TENSOR || value->kind == TS_VALUE_OBJECT)
    return copy_leaf (s, value, data);
  if (!is_dict && !ts_value_is_sequence (value))
    return ts_value_ref (value);
  if (depth == MOST_DEPTH)
    return NULL;

  g_autoptr (TsValue) copy = is_dict ? ts_value_new_dict () : ts_value_new_sequence (value->kind);
  for (guint cursor = 0; ts_value_next_part (value, &cursor, &part);) {
    g_autoptr (TsValue) item = copy_value (s, part.value, copy_leaf, data, depth + 1);

    if (!item)
      return NULL;
    if (is_dict)
      ts_dict_set (copy, ts_value_get_part_key (value, &part), item);
    else
      ts_value_take_item (copy, g_steal_pointer (&item));
  }
  if (!is_dict)
    copy->fields = value->fields;
  return g_steal_pointer (&copy);
}

TsValue *
ts_value_copy (TsScope *s, TsValue *value, TsCopyFunc copy_leaf, gpointer data)
{
  return copy_value (s, value, copy_leaf, data, 0);
}
