/* A script's values as text. */
#include "core/value.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

/* A list can hold itself, or be nested as deep as a script cares to loop. */
#define MAX_PRINT_DEPTH 32
#define MAX_PRINT_LENGTH (16 << 20)

static void
append_quoted (GString *text, const char *string)
{
  g_string_append_c (text, '\'');
  for (const char *c = string; *c; c++)
    if (*c == '\'' || *c == '\\')
      g_string_append_printf (text, "\\%c", *c);
    else if (*c == '\n' || *c == '\t')
      g_string_append (text, *c == '\n' ? "\\n" : "\\t");
    else if (g_ascii_iscntrl (*c))
      g_string_append_printf (text, "\\x%02x", *c);
    else
      g_string_append_c (text, *c);
  g_string_append_c (text, '\'');
}

static bool append_value (GString *text, const TsValue *value, int depth, GError **error);

static bool
append_items (GString *text, const TsValue *value, int depth, GError **error)
{
  bool list = value->kind == TS_VALUE_LIST;

  g_string_append (text, list ? "[" : value->kind == TS_VALUE_SLICE ? "slice(" : "(");
  for (guint i = 0; i < value->items->len; i++) {
    g_string_append (text, i ? ", " : "");
    if (depth == MAX_PRINT_DEPTH || text->len > MAX_PRINT_LENGTH) {
      g_string_append (text, "...");
      break;
    }
    if (value->fields)
      g_string_append_printf (text, "%s=", value->fields[i]);
    if (!append_value (text, ts_value_get_item (value, i), depth + 1, error))
      return false;
  }
  g_string_append (text, list ? "]" : value->items->len == 1 ? ",)" : ")");
  return true;
}

static bool
append_entries (GString *text, const TsValue *dict, int depth, GError **error)
{
  TsValue *key, *value;

  g_string_append_c (text, '{');
  for (guint cursor = 0, n = 0; ts_dict_next (dict, &cursor, &key, &value); n++) {
    g_string_append (text, n ? ", " : "");
    if (depth == MAX_PRINT_DEPTH || text->len > MAX_PRINT_LENGTH) {
      g_string_append (text, "...");
      break;
    }
    if (!append_value (text, key, depth + 1, error)
        || !append_value (g_string_append (text, ": "), value, depth + 1, error))
      return false;
  }
  g_string_append_c (text, '}');
  return true;
}

static bool
append_value (GString *text, const TsValue *value, int depth, GError **error)
{
  g_autofree char *tensor_text = NULL;

  switch (value->kind) {
  case TS_VALUE_NONE:
    g_string_append (text, "None");
    break;
  case TS_VALUE_ELLIPSIS:
    g_string_append (text, "Ellipsis");
    break;
  case TS_VALUE_BOOL:
    g_string_append (text, value->integer ? "True" : "False");
    break;
  case TS_VALUE_INT:
    g_string_append_printf (text, "%" PRId64, value->integer);
    break;
  case TS_VALUE_FLOAT:
    ts_dtype_append_element (text, TS_FLOAT64, &value->number);
    break;
  case TS_VALUE_STRING:
    append_quoted (text, value->string);
    break;
  case TS_VALUE_DTYPE:
    g_string_append (text, ts_dtype_get_name (value->dtype));
    break;
  case TS_VALUE_TENSOR:
    tensor_text = ts_tensor_to_string (value->tensor, error);
    if (!tensor_text)
      return false;
    g_string_append (text, tensor_text);
    break;
  case TS_VALUE_OBJECT:
    if (value->klass->describe)
      value->klass->describe (value->data, text);
    else
      g_string_append_printf (text, "<%s>", value->klass->type_name);
    break;
  case TS_VALUE_DICT:
    return append_entries (text, value, depth, error);
  default:
    return append_items (text, value, depth, error);
  }
  return true;
}

char *
ts_value_to_string (const TsValue *value, GError **error)
{
  GString *text = g_string_new (NULL);

  return g_string_free (text, !append_value (text, value, 0, error));
}
