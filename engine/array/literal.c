#include "array/literal.h"

#include "array/array-private.h"

#define MAX_DEPTH 32
#define MAX_VALUES 8000000

typedef struct {
  const char *start, *at, *end;
  int depth, n_values;
  GError **error;
} Parser;

static bool parse_value (Parser *p, TsLiteral *value);

static bool
fail (Parser *p, const char *what)
{
  return ts_format_error (p->error, "%s at byte %td", p->at < p->end ? what : "it ends too soon",
                          p->at - p->start);
}

static char
peek (const Parser *p)
{
  return p->at < p->end ? *p->at : '\0';
}

static void
skip_space (Parser *p)
{
  while (g_ascii_isspace (peek (p)))
    p->at++;
}

static bool
accept (Parser *p, char c)
{
  skip_space (p);
  if (peek (p) != c)
    return false;
  p->at++;
  return true;
}

static void
clear_literal (gpointer data)
{
  TsLiteral *literal = data;

  if (literal->kind == TS_LITERAL_STRING)
    g_free (literal->string);
  if (literal->kind >= TS_LITERAL_LIST) {
    for (guint i = 0; i < literal->n_items; i++)
      clear_literal (&literal->items[i]);
    g_free (literal->items);
  }
}

static gunichar
parse_hex (Parser *p, int digits)
{
  gunichar c = 0;

  for (int digit; digits > 0 && (digit = g_ascii_xdigit_value (peek (p))) >= 0; digits--, p->at++)
    c = c << 4 | digit;
  return c;
}

static void
parse_escape (Parser *p, GString *text)
{
  static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
  char letter = *p->at++;
  const char *known = letter != '\0' ? strchr (letters, letter) : NULL;

  if (letter != 'x' && letter != 'u' && letter != 'U') {
    g_string_append_c (text, known != NULL ? meanings[known - letters] : letter);
    return;
  }

  gunichar c = parse_hex (p, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
  if (c >> 10 == 0xD800 >> 10 && p->end - p->at >= 2 && memcmp (p->at, "\\u", 2) == 0) {
    p->at += 2;
    c = 0x10000 + ((c & 0x3FF) << 10) + (parse_hex (p, 4) & 0x3FF);
  }
  g_string_append_unichar (text, c != 0 && g_unichar_validate (c) ? c : 0xFFFD);
}

static bool
parse_string (Parser *p, TsLiteral *value)
{
  g_autoptr (GString) text = g_string_sized_new (16);
  char quote = *p->at++;

  while (p->at < p->end) {
    char c = *p->at++;

    if (c == quote) {
      *value = (TsLiteral){ TS_LITERAL_STRING, .string = g_strdup (text->str) };
      return true;
    }
    if (c == '\\' && p->at < p->end)
      parse_escape (p, text);
    else
      g_string_append_c (text, c);
  }
  return fail (p, NULL);
}

static bool
parse_items (Parser *p, char close, TsLiteral *value)
{
  guint capacity = 0;

  *value = (TsLiteral){ close == '}' ? TS_LITERAL_DICT : TS_LITERAL_LIST };
  p->at++;
  while (!accept (p, close)) {
    for (int i = 0; i < (close == '}' ? 2 : 1); i++) {
      if (i == 1
          && (value->items[value->n_items - 1].kind != TS_LITERAL_STRING || !accept (p, ':')))
        return fail (p, "a key and a colon are expected");
      if (value->n_items == capacity) {
        capacity = MAX (2, capacity * 2);
        value->items = g_renew (TsLiteral, value->items, capacity);
      }
      if (!parse_value (p, &value->items[value->n_items++]))
        return false;
    }
    if (!accept (p, ',') && peek (p) != close)
      return fail (p, "a comma is expected");
  }
  return true;
}

static bool
parse_word (Parser *p, TsLiteral *value)
{
  char word[64], *end;
  size_t length = 0;

  for (char c = peek (p); g_ascii_isalnum (c) || (c != '\0' && strchr ("+-._", c)); c = peek (p)) {
    if (length + 1 < sizeof word)
      word[length++] = c;
    p->at++;
  }
  word[length] = '\0';
  if (length == 0)
    return fail (p, "a value is expected");

  /* Python 2's u'name', and the np.int64(3) that NumPy 2 leaves in a memmap's shape. */
  if (strcmp (word, "u") == 0 && (peek (p) == '\'' || peek (p) == '"'))
    return parse_string (p, value);
  if (accept (p, '('))
    return parse_value (p, value) && (accept (p, ')') || fail (p, "“)” is expected"));

  if (g_ascii_strcasecmp (word, "true") == 0 || g_ascii_strcasecmp (word, "false") == 0) {
    *value = (TsLiteral){ TS_LITERAL_BOOL, .integer = length == strlen ("true") };
    return true;
  }
  if (word[length - 1] == 'L')
    word[length - 1] = '\0';
  if (g_ascii_string_to_signed (word, 10, G_MININT64, G_MAXINT64, &value->integer, NULL))
    value->kind = TS_LITERAL_INTEGER;
  else if (g_ascii_string_to_unsigned (word, 10, 0, G_MAXUINT64, &value->natural, NULL))
    value->kind = TS_LITERAL_UNSIGNED;
  else if (value->real = g_ascii_strtod (word, &end), end > word && *end == '\0')
    value->kind = TS_LITERAL_REAL;
  return true;
}

static bool
parse_value (Parser *p, TsLiteral *value)
{
  *value = (TsLiteral){ TS_LITERAL_OTHER };
  skip_space (p);
  if (p->depth == MAX_DEPTH)
    return fail (p, "it nests too deeply");
  if (++p->n_values > MAX_VALUES)
    return fail (p, "it has too many entries");

  char c = peek (p);
  p->depth++;
  bool parsed = c == '"' || c == '\'' ? parse_string (p, value)
                : c == '('            ? parse_items (p, ')', value)
                : c == '['            ? parse_items (p, ']', value)
                : c == '{'            ? parse_items (p, '}', value)
                                      : parse_word (p, value);
  p->depth--;
  return parsed;
}

TsLiteral *
ts_literal_parse (const char *text, size_t size, GError **error)
{
  Parser p = { text, text, text + size, .error = error };
  g_autoptr (TsLiteral) literal = g_new (TsLiteral, 1);

  if (!parse_value (&p, literal))
    return NULL;
  skip_space (&p);
  if (peek (&p) != '\0') {
    fail (&p, "there is more after its end");
    return NULL;
  }
  return g_steal_pointer (&literal);
}

void
ts_literal_free (TsLiteral *literal)
{
  clear_literal (literal);
  g_free (literal);
}

const TsLiteral *
ts_literal_lookup (const TsLiteral *dict, const char *key, TsLiteralKind kind)
{
  for (guint i = 0; dict->kind == TS_LITERAL_DICT && i < dict->n_items; i += 2)
    if (dict->items[i + 1].kind == kind && strcmp (dict->items[i].string, key) == 0)
      return &dict->items[i + 1];
  return NULL;
}

bool
ts_literal_append_shape (const TsLiteral *literal, int64_t *shape, int *rank, GError **error)
{
  bool is_list = literal->kind == TS_LITERAL_LIST;
  guint count = is_list ? literal->n_items : 1;

  if (*rank + count > TS_MAX_RANK)
    return ts_format_error (error, "the shape has %u axes, and the limit is %d", *rank + count,
                            TS_MAX_RANK);
  for (guint i = 0; i < count; i++) {
    const TsLiteral *size = is_list ? &literal->items[i] : literal;

    if (size->kind != TS_LITERAL_INTEGER)
      return ts_format_error (error, "the shape has a size that is too large or not an integer");
    shape[(*rank)++] = size->integer;
  }
  return true;
}

void
ts_literal_append_string (GString *json, const char *text)
{
  g_string_append_c (json, '"');
  for (const char *c = text; *c != '\0'; c++)
    if ((guchar) *c < ' ' || *c == '"' || *c == '\\')
      g_string_append_printf (json, "\\u%04x", *c);
    else
      g_string_append_c (json, *c);
  g_string_append_c (json, '"');
}
