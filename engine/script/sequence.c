/* Lengths, indexing and iteration of tuples, lists, strings, ranges, mappings and tensors. */
#include "script/range.h"

#include <inttypes.h>

bool
ts_get_length (TsScript *script, const TsValue *value, int64_t *length)
{
  if (ts_value_is_sequence (value))
    *length = value->items->len;
  else if (value->kind == TS_VALUE_STRING)
    *length = g_utf8_strlen (value->string, -1);
  else if (ts_get_keyed (value))
    *length = ts_dict_get_size (ts_get_keyed (value));
  else if (ts_is_range (value))
    *length = ((const TsScriptRange *) value->data)->length;
  else if (value->kind == TS_VALUE_TENSOR && value->tensor->rank > 0)
    *length = value->tensor->shape[0];
  else if (value->kind == TS_VALUE_TENSOR)
    return ts_script_fail (script, "a tensor of rank 0 has no items");
  else
    return ts_script_fail (script, "a value of type %s has no items",
                           ts_value_get_type_name (value));
  return true;
}

static TsValue *
first_character (const char *text)
{
  char character[8] = { 0 };

  return ts_value_new_string (g_utf8_strncpy (character, text, 1));
}

static TsValue *
get_item (TsScript *script, TsValue *object, int64_t position)
{
  if (ts_value_is_sequence (object))
    return ts_value_ref (ts_value_get_item (object, (guint) position));
  if (object->kind == TS_VALUE_STRING)
    return first_character (g_utf8_offset_to_pointer (object->string, position));
  if (ts_is_range (object))
    return ts_value_new_int (ts_range_get (object->data, position));

  g_autoptr (TsValue) index = ts_value_new_int (position);
  return ts_get_index (script, object, index);
}

TsValue *
ts_iterate (TsScript *script, TsValue *iterable, int64_t *position)
{
  int64_t length = 0;

  if (!ts_script_may_go_on (script))
    return NULL;
  if (ts_get_keyed (iterable))
    return ts_mapping_next_key (script, ts_get_keyed (iterable), position);
  if (iterable->kind == TS_VALUE_STRING) {
    const char *at = iterable->string + *position;

    *position += *at ? g_utf8_next_char (at) - at : 0;
    return *at ? first_character (at) : NULL;
  }
  if (!ts_get_length (script, iterable, &length) || *position >= length)
    return NULL;
  return get_item (script, iterable, (*position)++);
}

bool
ts_sequence_extend (TsScript *script, TsValue *sequence, TsValue *iterable)
{
  int64_t length = 0, position = 0;

  if (!ts_get_length (script, iterable, &length)
      || !ts_script_check_length (script, (uint64_t) length + sequence->items->len))
    return false;
  for (int64_t i = 0; i < length; i++) {
    TsValue *item = ts_iterate (script, iterable, &position);

    if (!item)
      return false;
    ts_value_take_item (sequence, item);
  }
  return true;
}

TsValue *
ts_to_sequence (TsScript *script, TsValueKind kind, TsValue *iterable)
{
  g_autoptr (TsValue) sequence = ts_value_new_sequence (kind);

  return ts_sequence_extend (script, sequence, iterable) ? g_steal_pointer (&sequence) : NULL;
}

static bool
resolve_slice (TsScript *script, const TsValue *slice, int64_t length, TsScriptRange *range)
{
  const TsValue *step = ts_value_get_item (slice, 2);
  int64_t *ends[] = { &range->start, &range->stop };

  range->step = step->kind == TS_VALUE_NONE ? 1 : step->integer;
  int64_t lowest = range->step < 0 ? -1 : 0, highest = lowest + length;
  for (int i = 0; i < 2; i++) {
    const TsValue *end = ts_value_get_item (slice, i);

    if (end->kind == TS_VALUE_NONE)
      *ends[i] = (i == 0) == (range->step > 0) ? lowest : highest;
    else
      *ends[i] = CLAMP (end->integer + (end->integer < 0 ? length : 0), lowest, highest);
  }
  return ts_range_measure (script, range);
}

static bool
resolve_index (TsScript *script, const TsValue *object, TsValue *index, int64_t *position)
{
  int64_t length = 0, given = 0;

  if (!ts_get_length (script, object, &length)
      || !ts_to_integer (script, "an index", index, &given))
    return false;
  *position = given < 0 ? given + length : given;
  if (*position < 0 || *position >= length)
    return ts_script_fail (script, "index %" PRId64 " is outside a %s of %" PRId64, given,
                           ts_value_get_type_name (object), length);
  return true;
}

static TsValue *
slice_string (const char *string, const TsScriptRange *range)
{
  g_autofree gunichar *characters = g_utf8_to_ucs4_fast (string, -1, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int64_t i = 0; i < range->length; i++)
    g_string_append_unichar (text, characters[ts_range_get (range, i)]);
  return ts_value_new_string (text->str);
}

static TsValue *
get_slice (TsScript *script, TsValue *object, const TsValue *slice)
{
  int64_t length = 0;
  TsScriptRange range;

  if (!ts_get_length (script, object, &length) || !resolve_slice (script, slice, length, &range)
      || !ts_script_check_length (script, range.length))
    return NULL;
  if (object->kind == TS_VALUE_STRING)
    return slice_string (object->string, &range);

  TsValue *part = ts_value_new_sequence (ts_is_range (object) ? TS_VALUE_LIST : object->kind);
  for (int64_t i = 0; i < range.length; i++)
    ts_value_take_item (part, get_item (script, object, ts_range_get (&range, i)));
  return part;
}

TsValue *
ts_get_index (TsScript *script, TsValue *object, TsValue *index)
{
  int64_t position = 0;

  if (object->kind == TS_VALUE_TENSOR)
    return ts_call_op_named (script, "getitem", TS_ARGUMENTS (object, index));
  if (ts_is_mapping (object))
    return ts_mapping_get (script, object, index);
  if (ts_is_key_set (object))
    return ts_script_fail (script, "keys have no positions; make a list() of them first");
  if (index->kind == TS_VALUE_SLICE)
    return get_slice (script, object, index);
  return resolve_index (script, object, index, &position) ? get_item (script, object, position)
                                                          : NULL;
}

static void
replace_item (TsValue *list, int64_t position, TsValue *value)
{
  TsValue *old = list->items->pdata[position];

  list->items->pdata[position] = ts_value_ref (value);
  ts_value_unref (old);
}

static bool
set_slice (TsScript *script, TsValue *list, const TsValue *slice, TsValue *iterable)
{
  g_autoptr (TsValue) items = ts_to_sequence (script, TS_VALUE_TUPLE, iterable);
  TsScriptRange range;

  if (!items || !ts_check_item (script, list, items)
      || !resolve_slice (script, slice, list->items->len, &range))
    return false;

  guint n = items->items->len;
  if (range.step != 1) {
    if (n != range.length)
      return ts_script_fail (script, "there are %u values for a slice of %" PRId64, n,
                             range.length);
    for (guint i = 0; i < n; i++)
      replace_item (list, ts_range_get (&range, i), ts_value_get_item (items, i));
    return true;
  }
  if (!ts_script_check_length (script, list->items->len - range.length + n))
    return false;

  /* The tail moves over to follow the new items. */
  for (guint i = range.start + range.length; i < list->items->len; i++)
    ts_value_take_item (items, ts_value_ref (ts_value_get_item (list, i)));
  g_ptr_array_set_size (list->items, (int) range.start);
  return ts_sequence_extend (script, list, items);
}

bool
ts_set_index (TsScript *script, TsValue *object, TsValue *index, TsValue *value)
{
  int64_t position = 0;

  if (object->kind == TS_VALUE_TENSOR) {
    g_autoptr (TsValue) result =
        ts_call_op_named (script, "setitem", TS_ARGUMENTS (object, index, value));

    return result != NULL;
  }
  if (object->kind == TS_VALUE_DICT)
    return ts_mapping_set (script, object, index, value);
  if (object->kind != TS_VALUE_LIST)
    return ts_script_fail (script, "a value of type %s cannot be changed",
                           ts_value_get_type_name (object));
  if (index->kind == TS_VALUE_SLICE)
    return set_slice (script, object, index, value);
  if (!resolve_index (script, object, index, &position) || !ts_check_item (script, object, value))
    return false;
  replace_item (object, position, value);
  return true;
}

bool
ts_delete_index (TsScript *script, TsValue *object, TsValue *index)
{
  TsScriptRange range = { .step = 1, .length = 1 };

  if (object->kind == TS_VALUE_DICT) {
    g_autoptr (TsValue) value = ts_mapping_get (script, object, index);

    if (value)
      ts_dict_remove (object, index);
    return value != NULL;
  }
  if (object->kind != TS_VALUE_LIST)
    return ts_script_fail (script, "nothing can be deleted from a value of type %s",
                           ts_value_get_type_name (object));
  if (!(index->kind == TS_VALUE_SLICE ? resolve_slice (script, index, object->items->len, &range)
                                      : resolve_index (script, object, index, &range.start)))
    return false;
  if (range.length == 1) {
    g_ptr_array_remove_index (object->items, (guint) range.start);
    return true;
  }

  g_autoptr (TsValue) kept = ts_value_new_sequence (TS_VALUE_TUPLE);
  for (int64_t i = 0; i < object->items->len; i++) {
    int64_t number = (i - range.start) / range.step;

    if (number < 0 || number >= range.length || ts_range_get (&range, number) != i)
      ts_value_take_item (kept, ts_value_ref (ts_value_get_item (object, (guint) i)));
  }
  return ts_value_refill (object, kept);
}

bool
ts_list_extend (TsScript *script, TsValue *list, TsValue *iterable)
{
  g_autoptr (TsValue) items = ts_to_sequence (script, TS_VALUE_TUPLE, iterable);

  return items && ts_check_item (script, list, items) && ts_sequence_extend (script, list, items);
}

void
ts_sequence_reverse (TsValue *sequence)
{
  GPtrArray *items = sequence->items;

  for (guint i = 0; i < items->len / 2; i++) {
    gpointer item = items->pdata[i];

    items->pdata[i] = items->pdata[items->len - 1 - i];
    items->pdata[items->len - 1 - i] = item;
  }
}
