#include "core/value.h"

#include "core/dict.h"

static TsValue *
value_new (TsValue value)
{
  value.ref_count = 1;
  return g_memdup2 (&value, sizeof value);
}

TsValue *
ts_value_new_none (void)
{
  return value_new ((TsValue){ .kind = TS_VALUE_NONE });
}

TsValue *
ts_value_new_ellipsis (void)
{
  return value_new ((TsValue){ .kind = TS_VALUE_ELLIPSIS });
}

TsValue *
ts_value_new_bool (bool flag)
{
  return value_new ((TsValue){ .kind = TS_VALUE_BOOL, .integer = flag });
}

TsValue *
ts_value_new_int (int64_t integer)
{
  return value_new ((TsValue){ .kind = TS_VALUE_INT, .integer = integer });
}

TsValue *
ts_value_new_float (double number)
{
  return value_new ((TsValue){ .kind = TS_VALUE_FLOAT, .number = number });
}

TsValue *
ts_value_new_string (const char *string)
{
  return value_new ((TsValue){ .kind = TS_VALUE_STRING, .string = g_strdup (string) });
}

TsValue *
ts_value_new_dtype (TsDType dtype)
{
  return value_new ((TsValue){ .kind = TS_VALUE_DTYPE, .dtype = dtype });
}

TsValue *
ts_value_new_tensor (TsTensor *tensor)
{
  if (!tensor)
    return NULL;
  return value_new ((TsValue){ .kind = TS_VALUE_TENSOR, .tensor = ts_tensor_ref (tensor) });
}

TsValue *
ts_value_new_ints (TsInts ints)
{
  TsValue *tuple = ts_value_new_sequence (TS_VALUE_TUPLE);

  for (int i = 0; i < ints.n; i++)
    ts_value_take_item (tuple, ts_value_new_int (ints.v[i]));
  return tuple;
}

TsValue *
ts_value_new_object (const TsObjectClass *klass, gpointer data)
{
  return value_new ((TsValue){ .kind = TS_VALUE_OBJECT, .klass = klass, .data = data });
}

TsValue *
ts_value_new_sequence (TsValueKind kind)
{
  GPtrArray *items = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_value_unref);

  return value_new ((TsValue){ .kind = kind, .items = items });
}

TsValue *
ts_value_new_dict (void)
{
  return value_new ((TsValue){ .kind = TS_VALUE_DICT, .dict = ts_dict_new (ts_value_unref) });
}

void
ts_dict_set (TsValue *dict, TsValue *key, TsValue *value)
{
  ts_dict_take (dict->dict, ts_value_ref (key), ts_value_ref (value));
}

TsValue *
ts_value_flatten (const TsValue *holder)
{
  TsValue *items = ts_value_new_sequence (TS_VALUE_TUPLE), *key, *value;

  for (guint i = 0; ts_value_is_sequence (holder) && i < holder->items->len; i++)
    ts_value_take_item (items, ts_value_ref (ts_value_get_item (holder, i)));
  for (guint at = 0; holder->kind == TS_VALUE_DICT && ts_dict_next (holder, &at, &key, &value);) {
    ts_value_take_item (items, ts_value_ref (key));
    ts_value_take_item (items, ts_value_ref (value));
  }
  return items;
}

bool
ts_value_refill (TsValue *holder, const TsValue *items)
{
  if (holder->kind != TS_VALUE_DICT) {
    g_ptr_array_set_size (holder->items, 0);
    for (guint i = 0; i < items->items->len; i++)
      ts_value_take_item (holder, ts_value_ref (ts_value_get_item (items, i)));
    return true;
  }
  ts_dict_clear (holder);
  for (guint i = 0; i < items->items->len; i += 2) {
    if (i + 1 == items->items->len || !ts_value_is_key (ts_value_get_item (items, i)))
      return false;
    ts_dict_set (holder, ts_value_get_item (items, i), ts_value_get_item (items, i + 1));
  }
  return true;
}

void
ts_value_take_item (TsValue *sequence, TsValue *item)
{
  g_ptr_array_add (sequence->items, item);
}

TsValue *
ts_value_get_item (const TsValue *sequence, guint index)
{
  return g_ptr_array_index (sequence->items, index);
}

bool
ts_value_is_sequence (const TsValue *value)
{
  return value->kind == TS_VALUE_TUPLE || value->kind == TS_VALUE_LIST;
}

bool
ts_value_is_number (const TsValue *value)
{
  return value->kind >= TS_VALUE_BOOL && value->kind <= TS_VALUE_FLOAT;
}

TsValue *
ts_value_ref (TsValue *value)
{
  g_atomic_int_inc (&value->ref_count);
  return value;
}

static void
value_free (TsValue *value)
{
  if (value->kind == TS_VALUE_STRING)
    g_free (value->string);
  else if (value->kind == TS_VALUE_TENSOR)
    ts_tensor_unref (value->tensor);
  else if (ts_value_is_sequence (value) || value->kind == TS_VALUE_SLICE)
    g_ptr_array_unref (value->items);
  else if (value->kind == TS_VALUE_DICT)
    ts_dict_free (value->dict);
  else if (value->kind == TS_VALUE_OBJECT && value->klass->free)
    value->klass->free (value->data);
  g_free (value);
}

/* Containers wait in a list, so that freeing a deep nest does not recurse. */
void
ts_value_unref (TsValue *value)
{
  static _Thread_local GSList *waiting;
  static _Thread_local bool freeing;

  if (!value || !g_atomic_int_dec_and_test (&value->ref_count))
    return;
  if (value->kind < TS_VALUE_TUPLE) {
    value_free (value);
    return;
  }
  waiting = g_slist_prepend (waiting, value);
  if (freeing)
    return;
  for (freeing = true; waiting;) {
    value = waiting->data;
    waiting = g_slist_delete_link (waiting, waiting);
    value_free (value);
  }
  freeing = false;
}

const char *
ts_value_get_type_name (const TsValue *value)
{
  static const char *const names[] = { "None",  "ellipsis", "bool",  "int",
                                       "float", "str",      "dtype", "Tensor",
                                       "tuple", "list",     "slice", [TS_VALUE_DICT] = "dict" };

  return value->kind == TS_VALUE_OBJECT ? value->klass->type_name : names[value->kind];
}
