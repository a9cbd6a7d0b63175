/* An operation's results as a script's values. */
#include "ops/define.h"

TsValue *
ts_value_take_string (char *string)
{
  g_autofree char *owned = string;

  return owned ? ts_value_new_string (owned) : NULL;
}

TsValue *
ts_value_new_tensors (TsTensor *const *tensors, int64_t n)
{
  TsValue *tuple = ts_value_new_sequence (TS_VALUE_TUPLE);

  for (int64_t i = 0; i < n; i++)
    ts_value_take_item (tuple,
                        tensors[i] ? ts_value_new_tensor (tensors[i]) : ts_value_new_none ());
  return tuple;
}

TsValue *
ts_value_new_pair (TsTensor *values, TsTensor *indices)
{
  static const char *const fields[] = { "values", "indices" };
  TsValue *pair = ts_value_new_tensors (TS_LIST (values, indices));

  pair->fields = fields;
  return pair;
}
