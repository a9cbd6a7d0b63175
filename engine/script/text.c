/* Values as text: str, repr, the fields of f-strings and format(), and the % operator. */
#include "script/interpreter.h"

#include <inttypes.h>
#include <math.h>

#define MAX_WIDTH 400

/* [[fill]align][sign][0][width][,][.precision][type] */
typedef struct {
  char fill, align, sign, type;
  bool groups;
  int width, precision;
} Format;

bool
ts_append_repr (TsScript *script, GString *text, TsValue *value)
{
  GError *error = NULL;
  g_autofree char *repr = ts_value_to_string (value, &error);

  if (!repr)
    return ts_scope_take_error (script->s, error);
  return ts_script_check_length (script, g_string_append (text, repr)->len);
}

bool
ts_append_str (TsScript *script, GString *text, TsValue *value)
{
  if (value->kind != TS_VALUE_STRING)
    return ts_append_repr (script, text, value);
  return ts_script_check_length (script, g_string_append (text, value->string)->len);
}

static char
accept (const char **at, const char *choices)
{
  return **at && strchr (choices, **at) ? *(*at)++ : '\0';
}

static int
read_count (const char **at)
{
  int count = 0;

  while (g_ascii_isdigit (**at) && count <= MAX_WIDTH)
    count = count * 10 + *(*at)++ - '0';
  return count;
}

/* Returns the text after the format. */
static const char *
parse_format (const char *at, Format *format)
{
  *format = (Format){ .fill = ' ', .precision = -1 };
  if (at[0] && at[1] && g_ascii_isprint (at[0]) && strchr ("<>^", at[1]))
    format->fill = *at++;
  format->align = accept (&at, "<>^");
  format->sign = accept (&at, "+- ");
  if (accept (&at, "0")) {
    format->fill = '0';
    format->align = format->align ? format->align : '=';
  }
  format->width = read_count (&at);
  format->groups = accept (&at, ",");
  if (accept (&at, "."))
    format->precision = read_count (&at);
  format->type = accept (&at, "sdfegEGx%");
  return at;
}

static bool
append_digits (TsScript *script, GString *text, TsValue *number, const Format *format)
{
  char type = format->type, pattern[16], buffer[4 * MAX_WIDTH];
  double x = ts_number_get (number);

  if (type == 'd' || type == 'x') {
    uint64_t size = number->integer < 0 ? -(uint64_t) number->integer : (uint64_t) number->integer;

    if (number->kind == TS_VALUE_FLOAT)
      return ts_script_fail (script, "the format '%c' takes an integer, not float", type);
    g_string_append_printf (text, type == 'd' ? "%s%" PRIu64 : "%s%" PRIx64, x < 0 ? "-" : "",
                            size);
    return true;
  }
  if (!type && format->precision < 0)
    return ts_append_repr (script, text, number);

  g_snprintf (pattern, sizeof pattern, "%%.%d%c", format->precision < 0 ? 6 : format->precision,
              type == '%' ? 'f'
              : type      ? type
                          : 'g');
  g_ascii_formatd (buffer, sizeof buffer, pattern, isnan (x) ? NAN : type == '%' ? x * 100 : x);
  g_string_append_printf (text, "%s%s", buffer, type == '%' ? "%" : "");
  return true;
}

static bool
append_number (TsScript *script, GString *text, TsValue *value, const Format *format)
{
  g_autoptr (TsValue) number = ts_to_number (script, "this format", value);

  if (!number || !append_digits (script, text, number, format))
    return false;
  if (text->str[0] != '-' && format->sign && format->sign != '-')
    g_string_prepend_c (text, format->sign);

  int first = (int) strspn (text->str, "+- ");
  int end = first + (int) strspn (text->str + first, "0123456789");
  for (int at = end - 3; format->groups && at > first; at -= 3)
    g_string_insert_c (text, at, ',');
  return true;
}

static bool
append_with_format (TsScript *script, GString *text, TsValue *value, const Format *format)
{
  g_autoptr (GString) field = g_string_new (NULL);
  bool is_text =
      format->type == 's'
      || (!format->type && !ts_value_is_number (value) && value->kind != TS_VALUE_TENSOR);

  if (format->width > MAX_WIDTH || format->precision > MAX_WIDTH)
    return ts_script_fail (script, "a width or precision is at most %d", MAX_WIDTH);
  if (!(is_text ? ts_append_str (script, field, value)
                : append_number (script, field, value, format)))
    return false;
  if (is_text && format->precision >= 0 && format->precision < g_utf8_strlen (field->str, -1))
    g_string_truncate (field,
                       g_utf8_offset_to_pointer (field->str, format->precision) - field->str);

  int align = format->align ? format->align : is_text ? '<' : '>';
  int n_pads = format->width - (int) g_utf8_strlen (field->str, -1);
  int after_sign = align == '=' ? (int) strspn (field->str, "+- ") : 0;
  for (int i = 0; i < n_pads; i++) {
    bool goes_after = align == '<' || (align == '^' && i % 2 == 0);

    g_string_insert_c (field, goes_after ? -1 : after_sign, format->fill);
  }
  return ts_script_check_length (script, g_string_append (text, field->str)->len);
}

static bool
append_formatted (TsScript *script, GString *text, TsValue *value, const char *spec)
{
  Format format;

  /* PyTorch formats a tensor of rank 0 as its number. */
  if (!*spec && (value->kind != TS_VALUE_TENSOR || value->tensor->rank > 0))
    return ts_append_str (script, text, value);
  if (*parse_format (spec, &format))
    return ts_script_fail (script, "'%s' is not a format", spec);
  return append_with_format (script, text, value, &format);
}

bool
ts_append_field (TsScript *script, GString *text, TsValue *value, bool as_repr, const char *format)
{
  if (!as_repr)
    return append_formatted (script, text, value, format);

  g_autoptr (GString) repr = g_string_new (NULL);
  g_autoptr (TsValue) string =
      ts_append_repr (script, repr, value) ? ts_value_new_string (repr->str) : NULL;
  return string && append_formatted (script, text, string, format);
}

/* `field` is "name!r:format", of which any part may be missing. */
static bool
append_braced (TsScript *script, GString *text, const char *field, TsValue *values, TsValue *named,
               guint64 *next)
{
  g_autofree char *name = g_strndup (field, strcspn (field, "!:"));
  g_autoptr (TsValue) key = ts_value_new_string (name);
  const char *rest = field + strlen (name);
  bool as_repr = g_str_has_prefix (rest, "!r");
  guint64 number = *name ? G_MAXUINT : (*next)++;

  g_ascii_string_to_unsigned (name, 10, 0, G_MAXUINT, &number, NULL);
  rest += as_repr || g_str_has_prefix (rest, "!s") ? 2 : 0;

  TsValue *value = number < values->items->len ? ts_value_get_item (values, (guint) number)
                                               : ts_dict_lookup (named, key);
  if (!value)
    return ts_script_fail (script, "format: there is no value for {%s}", field);
  return ts_append_field (script, text, value, as_repr, rest + (*rest == ':'));
}

TsValue *
ts_format_braces (TsScript *script, const char *template, TsValue *values, TsValue *named)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint64 next = 0;

  for (const char *at = template; *at;) {
    bool is_brace = *at == '{' || *at == '}';

    if (!is_brace || at[1] == *at) {
      g_string_append_c (text, *at);
      at += 1 + is_brace;
      continue;
    }

    size_t length = strcspn (at + 1, "{}");
    g_autofree char *field = g_strndup (at + 1, length);
    if (*at == '}' || at[1 + length] != '}')
      return ts_script_fail (script, "format: a brace has no partner; write it twice to show it");
    if (!ts_script_may_go_on (script) || !append_braced (script, text, field, values, named, &next))
      return NULL;
    at += length + 2;
  }
  return ts_script_check_length (script, text->len) ? ts_value_new_string (text->str) : NULL;
}

static bool
append_percent_field (TsScript *script, GString *text, TsValue *value, Format *format)
{
  g_autoptr (TsValue) whole = NULL;

  format->align = format->sign == '-' ? '<' : format->align ? format->align : '>';
  if (format->type == 'd' && value->kind == TS_VALUE_FLOAT
      && !(value = whole = ts_number_truncate (script, value->number)))
    return false;
  return append_with_format (script, text, value, format);
}

TsValue *
ts_format_percent (TsScript *script, const char *template, TsValue *values)
{
  g_autoptr (GString) text = g_string_new (NULL);
  bool is_tuple = values->kind == TS_VALUE_TUPLE;
  guint n_values = is_tuple ? values->items->len : 1, n_fields = 0;

  for (const char *at = template; *at;) {
    Format format;

    if (*at != '%' || at[1] == '%') {
      g_string_append_c (text, *at);
      at += *at == '%' ? 2 : 1;
      continue;
    }
    at = parse_format (at + 1, &format);
    if (!format.type)
      return ts_script_fail (script, "a '%%' must be followed by s, d, f, e, g, x or '%%'");
    if (n_fields++ < n_values
        && !append_percent_field (
            script, text, is_tuple ? ts_value_get_item (values, n_fields - 1) : values, &format))
      return NULL;
  }
  if (n_fields != n_values)
    return ts_script_fail (script, "the string has %u fields for %u values", n_fields, n_values);
  return ts_value_new_string (text->str);
}
