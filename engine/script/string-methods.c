/* The methods of a string. Those that work from the right do so on the reversed text, since
 * strstr() takes linear time and its mirror image does not. */
#include "script/interpreter.h"

static bool
is_given (const TsValue *value)
{
  return value && value->kind != TS_VALUE_NONE;
}

static bool
need_string (TsScript *script, const TsValue *value)
{
  return value->kind == TS_VALUE_STRING
         || ts_script_fail (script, "this method takes a string, not %s",
                            ts_value_get_type_name (value));
}

static TsValue *
new_part (const char *start, const char *end, bool reverses)
{
  g_autofree char *text =
      reverses ? g_utf8_strreverse (start, end - start) : g_strndup (start, end - start);

  return ts_value_new_string (text);
}

static char *
dup_turned (const TsValue *string, bool reverses)
{
  return reverses ? g_utf8_strreverse (string->string, -1) : g_strdup (string->string);
}

static TsValue *
take_text (TsScript *script, char *text)
{
  g_autofree char *owned = text;

  return ts_script_check_length (script, strlen (owned)) ? ts_value_new_string (owned) : NULL;
}

static gboolean
is_space (gunichar c)
{
  return g_unichar_isspace (c) || c == '\v' || c == 0x85 || (c >= 0x1C && c <= 0x1F);
}

static const char *
skip (const char *at, bool spaces)
{
  while (*at && (bool) is_space (g_utf8_get_char (at)) == spaces)
    at = g_utf8_next_char (at);
  return at;
}

static TsValue *
split (TsScript *script, TsValue *self, TsValue *separator, TsValue *most, bool from_right)
{
  int64_t n_left = -1;

  if ((most && !ts_to_integer (script, "maxsplit", most, &n_left))
      || (is_given (separator) && !need_string (script, separator)))
    return NULL;
  if (is_given (separator) && !*separator->string)
    return ts_script_fail (script, "the separator is empty; list(text) gives the characters");

  g_autofree char *text = dup_turned (self, from_right);
  g_autofree char *mark = is_given (separator) ? dup_turned (separator, from_right) : NULL;
  const char *last = text + strlen (text);
  TsValue *list = ts_value_new_sequence (TS_VALUE_LIST);
  for (const char *at = mark ? text : skip (text, true); mark || *at; n_left -= n_left > 0) {
    const char *end = n_left == 0 ? last : mark ? strstr (at, mark) ?: last : skip (at, false);

    ts_value_take_item (list, new_part (at, end, from_right));
    if (end == last)
      break;
    at = mark ? end + strlen (mark) : skip (end, true);
  }
  if (from_right)
    ts_sequence_reverse (list);
  return list;
}

static TsValue *
partition (TsScript *script, TsValue *self, TsValue *separator, bool from_right)
{
  g_autoptr (TsValue) once = ts_value_new_int (1);
  g_autoptr (TsValue) parts =
      need_string (script, separator) ? split (script, self, separator, once, from_right) : NULL;

  if (parts && parts->items->len == 2)
    g_ptr_array_insert (parts->items, 1, ts_value_ref (separator));
  while (parts && parts->items->len < 3)
    g_ptr_array_insert (parts->items, from_right ? 0 : -1, ts_value_new_string (""));
  return parts ? ts_value_flatten (parts) : NULL;
}

static TsValue *
split_lines (TsValue *self)
{
  TsValue *list = ts_value_new_sequence (TS_VALUE_LIST);

  for (const char *at = self->string; *at;) {
    const char *end = at + strcspn (at, "\r\n\v\f");

    ts_value_take_item (list, new_part (at, end, false));
    at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
  }
  return list;
}

static bool
is_stripped (const char *at, GHashTable *set)
{
  gunichar c = g_utf8_get_char (at);

  return set ? g_hash_table_contains (set, GUINT_TO_POINTER (c)) : is_space (c);
}

static TsValue *
strip (TsScript *script, TsValue *self, TsValue *characters, bool left, bool right)
{
  const char *start = self->string, *end = start + strlen (start);
  g_autoptr (GHashTable) set = is_given (characters) ? g_hash_table_new (NULL, NULL) : NULL;

  if (set && !need_string (script, characters))
    return NULL;
  for (const char *at = set ? characters->string : ""; *at; at = g_utf8_next_char (at))
    g_hash_table_add (set, GUINT_TO_POINTER (g_utf8_get_char (at)));
  while (left && start < end && is_stripped (start, set))
    start = g_utf8_next_char (start);
  while (right && start < end && is_stripped (g_utf8_prev_char (end), set))
    end = g_utf8_prev_char (end);
  return new_part (start, end, false);
}

static bool
has_end (const TsValue *self, const TsValue *end, bool at_start)
{
  return at_start ? g_str_has_prefix (self->string, end->string)
                  : g_str_has_suffix (self->string, end->string);
}

static TsValue *
has_any_end (TsScript *script, TsValue *self, TsValue *ends, bool at_start)
{
  bool is_tuple = ends->kind == TS_VALUE_TUPLE, found = false;

  for (guint i = 0; !found && i < (is_tuple ? ends->items->len : 1); i++) {
    const TsValue *end = is_tuple ? ts_value_get_item (ends, i) : ends;

    if (!ts_script_may_go_on (script) || !need_string (script, end))
      return NULL;
    found = has_end (self, end, at_start);
  }
  return ts_value_new_bool (found);
}

static TsValue *
remove_end (TsScript *script, TsValue *self, TsValue *end, bool at_start)
{
  if (!need_string (script, end))
    return NULL;

  size_t n = has_end (self, end, at_start) ? strlen (end->string) : 0;
  const char *start = self->string + (at_start ? n : 0);
  return new_part (start, start + strlen (self->string) - n, false);
}

/* The first place at or after `at` where `wanted` stands. An empty text stands before every
 * character and at the end, so `is_again` moves on by one. */
static const char *
find_next (const char *at, const char *wanted, bool is_again)
{
  if (*wanted || !is_again)
    return strstr (at, wanted);
  return *at ? g_utf8_next_char (at) : NULL;
}

static TsValue *
replace (TsScript *script, TsValue *self, TsValue **args)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *at = self->string, *found;
  int64_t most = -1;

  if (!need_string (script, args[0]) || !need_string (script, args[1])
      || (args[2] && !ts_to_integer (script, "count", args[2], &most)))
    return NULL;
  for (int64_t n = 0; n != most && (found = find_next (at, args[0]->string, n > 0)); n++) {
    if (!ts_append_str (script, g_string_append_len (text, at, found - at), args[1]))
      return NULL;
    at = found + strlen (args[0]->string);
  }
  return take_text (script, g_strconcat (text->str, at, NULL));
}

static TsValue *
count (TsScript *script, TsValue *self, TsValue *wanted)
{
  int64_t n = 0;

  if (!need_string (script, wanted))
    return NULL;
  for (const char *at = self->string; (at = find_next (at, wanted->string, n > 0)); n++)
    at += strlen (wanted->string);
  return ts_value_new_int (n);
}

static TsValue *
find (TsScript *script, TsValue *self, TsValue **args, bool from_right, bool must_find)
{
  int64_t length = g_utf8_strlen (self->string, -1), ends[] = { 0, length };

  for (int i = 0; i < 2; i++) {
    if (is_given (args[i + 1]) && !ts_to_integer (script, "a position", args[i + 1], &ends[i]))
      return NULL;
    ends[i] = CLAMP (ends[i] + (ends[i] < 0 ? length : 0), 0, length + (i == 0));
  }
  if (!need_string (script, args[0]))
    return NULL;

  g_autoptr (TsValue) part =
      ends[0] > ends[1] ? NULL
                        : new_part (g_utf8_offset_to_pointer (self->string, ends[0]),
                                    g_utf8_offset_to_pointer (self->string, ends[1]), from_right);
  g_autofree char *wanted = dup_turned (args[0], from_right);
  const char *found = part ? strstr (part->string, wanted) : NULL;
  if (!found)
    return must_find ? ts_script_fail (script, "index: the text is not in the string")
                     : ts_value_new_int (-1);

  int64_t offset = g_utf8_pointer_to_offset (part->string, found);
  return ts_value_new_int (from_right ? ends[1] - offset - g_utf8_strlen (wanted, -1)
                                      : ends[0] + offset);
}

static bool
is_cased (gunichar c)
{
  return g_unichar_isupper (c) || g_unichar_islower (c) || g_unichar_istitle (c);
}

static TsValue *
capitalize (TsScript *script, TsValue *self, bool every_word)
{
  GString *text = g_string_new (NULL);
  bool starts = true;

  for (const char *at = self->string; *at; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);

    g_string_append_unichar (text, starts ? g_unichar_totitle (c) : g_unichar_tolower (c));
    starts = every_word && !is_cased (c);
  }
  return take_text (script, g_string_free (text, FALSE));
}

/* Whether some character passes, and all do, or all that have a case. */
static TsValue *
is_all (TsValue *self, gboolean (*passes) (gunichar c), bool only_cased)
{
  bool has_any = false;

  for (const char *at = self->string; *at; at = g_utf8_next_char (at)) {
    if (only_cased && !is_cased (g_utf8_get_char (at)))
      continue;
    if (!passes (g_utf8_get_char (at)))
      return ts_value_new_bool (false);
    has_any = true;
  }
  return ts_value_new_bool (has_any);
}

/* `align` is as in a format: '<', '>', '^', or '=' for zeros after the sign. */
static TsValue *
pad (TsScript *script, TsValue *self, TsValue *size, TsValue *fill, char align)
{
  int64_t width = 0;

  if (!ts_to_integer (script, "width", size, &width) || (fill && !need_string (script, fill))
      || !ts_script_check_length (script, MAX (width, 0)))
    return NULL;
  if (fill && g_utf8_strlen (fill->string, -1) != 1)
    return ts_script_fail (script, "the fill must be one character");

  int64_t n = MAX (MAX (width, 0) - g_utf8_strlen (self->string, -1), 0);
  int64_t n_before = align == '<' ? 0 : align == '^' ? n / 2 + (n & width & 1) : n;
  int n_signs = align == '=' && (*self->string == '-' || *self->string == '+');
  GString *text = g_string_new_len (self->string, n_signs);
  for (int64_t i = 0; i <= n; i++) {
    if (i == n_before)
      g_string_append (text, self->string + n_signs);
    if (i < n)
      g_string_append (text, fill ? fill->string : align == '=' ? "0" : " ");
  }
  return take_text (script, g_string_free (text, FALSE));
}

static TsValue *
string_join (TsScript *script, TsValue *separator, TsValue **args)
{
  g_autoptr (TsValue) items = ts_to_sequence (script, TS_VALUE_TUPLE, args[0]);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; items && i < items->items->len; i++) {
    TsValue *item = ts_value_get_item (items, i);

    if (item->kind != TS_VALUE_STRING)
      return ts_script_fail (script, "join: it takes strings, not %s",
                             ts_value_get_type_name (item));
    if (!ts_append_str (script, g_string_append (text, i > 0 ? separator->string : ""), item))
      return NULL;
  }
  return items ? ts_value_new_string (text->str) : NULL;
}

#define METHODS(X)                                                                                 \
  X (capitalize, "", 0, capitalize (script, self, false))                                          \
  X (center, "width fill", 1, pad (script, self, a[0], a[1], '^'))                                 \
  X (count, "text", 1, count (script, self, a[0]))                                                 \
  X (endswith, "suffix", 1, has_any_end (script, self, a[0], false))                               \
  X (find, "text start end", 1, find (script, self, a, false, false))                              \
  X (format, "*", 0, ts_format_braces (script, self->string, a[0], a[1]))                          \
  X (index, "text start end", 1, find (script, self, a, false, true))                              \
  X (isalnum, "", 0, is_all (self, g_unichar_isalnum, false))                                      \
  X (isalpha, "", 0, is_all (self, g_unichar_isalpha, false))                                      \
  X (isdigit, "", 0, is_all (self, g_unichar_isdigit, false))                                      \
  X (islower, "", 0, is_all (self, g_unichar_islower, true))                                       \
  X (isspace, "", 0, is_all (self, is_space, false))                                               \
  X (isupper, "", 0, is_all (self, g_unichar_isupper, true))                                       \
  X (join, "items", 1, string_join (script, self, a))                                              \
  X (ljust, "width fill", 1, pad (script, self, a[0], a[1], '<'))                                  \
  X (lower, "", 0, take_text (script, g_utf8_strdown (self->string, -1)))                          \
  X (lstrip, "characters", 0, strip (script, self, a[0], true, false))                             \
  X (partition, "sep", 1, partition (script, self, a[0], false))                                   \
  X (removeprefix, "prefix", 1, remove_end (script, self, a[0], true))                             \
  X (removesuffix, "suffix", 1, remove_end (script, self, a[0], false))                            \
  X (replace, "old new count", 2, replace (script, self, a))                                       \
  X (rfind, "text start end", 1, find (script, self, a, true, false))                              \
  X (rindex, "text start end", 1, find (script, self, a, true, true))                              \
  X (rjust, "width fill", 1, pad (script, self, a[0], a[1], '>'))                                  \
  X (rpartition, "sep", 1, partition (script, self, a[0], true))                                   \
  X (rsplit, "sep maxsplit", 0, split (script, self, a[0], a[1], true))                            \
  X (rstrip, "characters", 0, strip (script, self, a[0], false, true))                             \
  X (split, "sep maxsplit", 0, split (script, self, a[0], a[1], false))                            \
  X (splitlines, "", 0, split_lines (self))                                                        \
  X (startswith, "prefix", 1, has_any_end (script, self, a[0], true))                              \
  X (strip, "characters", 0, strip (script, self, a[0], true, true))                               \
  X (title, "", 0, capitalize (script, self, true))                                                \
  X (upper, "", 0, take_text (script, g_utf8_strup (self->string, -1)))                            \
  X (zfill, "width", 1, pad (script, self, a[0], NULL, '='))

#define DEFINE(name, parameters, n_required, result)                                               \
  static TsValue *call_##name (TsScript *script, TsValue *self, TsValue **a)                       \
  {                                                                                                \
    return result;                                                                                 \
  }
#define DESCRIBE(name, parameters, n_required, result)                                             \
  { "str." #name, parameters, n_required, call_##name },

METHODS (DEFINE)

const TsPlainMethod ts_string_methods[] = { METHODS (DESCRIBE){ 0 } };
