#include "script/range.h"

#include <inttypes.h>

/* Wide enough for any sum or product of two integers of the language. */
typedef __int128 Wide;

static void
describe_range (gpointer data, GString *text)
{
  const TsScriptRange *range = data;

  g_string_append_printf (text, "range(%" PRId64 ", %" PRId64, range->start, range->stop);
  if (range->step != 1)
    g_string_append_printf (text, ", %" PRId64, range->step);
  g_string_append_c (text, ')');
}

static const TsObjectClass range_class = { "range", .describe = describe_range, .free = g_free };

bool
ts_range_measure (TsScript *script, TsScriptRange *range)
{
  Wide span = (Wide) range->stop - range->start, step = range->step;

  if (step == 0)
    return ts_script_fail (script, "the step must not be zero");

  Wide length = MAX ((span + step - (step > 0 ? 1 : -1)) / step, 0);
  if (length > INT64_MAX)
    return ts_script_fail (script, "the range's length does not fit in 64 bits");
  range->length = (int64_t) length;
  return true;
}

int64_t
ts_range_get (const TsScriptRange *range, int64_t position)
{
  return (int64_t) (range->start + (Wide) range->step * position);
}

TsValue *
ts_range_new (TsScript *script, int64_t start, int64_t stop, int64_t step)
{
  TsScriptRange range = { start, stop, step };

  if (!ts_range_measure (script, &range))
    return NULL;
  return ts_value_new_object (&range_class, g_memdup2 (&range, sizeof range));
}

bool
ts_is_range (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &range_class;
}

TsValue *
ts_range_to_list (TsScript *script, const TsValue *value)
{
  const TsScriptRange *range = value->data;

  if (!ts_script_check_length (script, (uint64_t) range->length))
    return NULL;

  TsValue *list = ts_value_new_sequence (TS_VALUE_LIST);
  for (int64_t i = 0; i < range->length; i++)
    ts_value_take_item (list, ts_value_new_int (ts_range_get (range, i)));
  return list;
}
