#include "formats/pickle/value.h"

#include "array/mapping.h"
#include "array/spool.h"

#define MAX_KEYS_SEARCHED 64
#define PIECE_SIZE 65536

guint
ts_pickled_count (TsPickled value)
{
  return value.kind >= TS_PICKLED_LIST ? value.items->n : 0;
}

TsPickled
ts_pickled_at (TsPickled value, guint position)
{
  return position < ts_pickled_count (value) ? value.items->v[position] : (TsPickled){ 0 };
}

/* Only the small dicts that describe an object are searched. */
TsPickled
ts_pickled_lookup (TsPickled dict, const char *key)
{
  guint count = dict.kind == TS_PICKLED_DICT ? MIN (dict.items->n, 2 * MAX_KEYS_SEARCHED) : 0;

  for (guint i = 0; i < count; i += 2)
    if (ts_pickled_equals (dict.items->v[i], key))
      return ts_pickled_at (dict, i + 1);
  return (TsPickled){ 0 };
}

bool
ts_pickled_is_count (TsPickled value)
{
  return value.kind == TS_PICKLED_INTEGER && value.integer >= 0
         && value.integer < INT64_C (1) << 56;
}

bool
ts_pickled_is_call (TsPickled value)
{
  return value.kind >= TS_PICKLED_CALL;
}

TsPickled
ts_pickled_get_argument (TsPickled call, guint position)
{
  return ts_pickled_is_call (call) ? ts_pickled_at (call.items->v[TS_CALL_ARGUMENTS], position)
                                   : (TsPickled){ 0 };
}

bool
ts_pickled_equals (TsPickled value, const char *text)
{
  return (value.kind == TS_PICKLED_TEXT || value.kind == TS_PICKLED_STRING)
         && value.size == strlen (text) && memcmp (value.bytes, text, value.size) == 0;
}

const char *
ts_pickled_get_name (TsPickled value)
{
  TsPickled name = ts_pickled_is_call (value) ? value.items->v[TS_CALL_FUNCTION] : value;

  return name.kind == TS_PICKLED_NAME ? name.name : "";
}

bool
ts_pickled_get_shape (TsPickled value, int64_t *sizes, int *rank, GError **error)
{
  if (ts_pickled_is_call (value) && strcmp (ts_pickled_get_name (value), "torch.Size") == 0)
    value = ts_pickled_get_argument (value, 0);
  if (value.kind != TS_PICKLED_LIST)
    return ts_format_error (error, "it is damaged: it has no shape");
  if (value.items->n > TS_MAX_RANK)
    return ts_format_error (error, "it has %u axes, and the limit is %d", value.items->n,
                            TS_MAX_RANK);
  for (*rank = 0; *rank < (int) value.items->n; ++*rank) {
    if (value.items->v[*rank].kind != TS_PICKLED_INTEGER)
      return ts_format_error (error, "it is damaged: a size is not an integer");
    sizes[*rank] = value.items->v[*rank].integer;
  }
  return true;
}

static gunichar
read_digits (const uint8_t **at, const uint8_t *end, int base, int most)
{
  gunichar code = 0;

  for (int digit;
       most > 0 && *at < end && (digit = g_ascii_xdigit_value ((char) **at)) >= 0 && digit < base;
       most--, ++*at)
    code = code * base + digit;
  return code;
}

/* A character of a text, or a byte of anything else. */
static gunichar
read_code (TsPickled value, const uint8_t **at)
{
  static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
  const uint8_t *end = value.bytes + value.size;
  gunichar code = *(*at)++;

  if (!value.is_escaped) {
    if (value.kind != TS_PICKLED_TEXT || code < 0x80)
      return code;
    return (code & 0xFE) == 0xC2 && *at < end ? (code & 3) << 6 | (*(*at)++ & 0x3F) : G_MAXUINT32;
  }
  if (code != '\\' || *at == end || (value.kind == TS_PICKLED_TEXT && (**at | 0x20) != 'u'))
    return code;
  if (**at >= '0' && **at <= '7')
    return read_digits (at, end, 8, 3);

  code = *(*at)++;
  if (code == 'x' || value.kind == TS_PICKLED_TEXT)
    return read_digits (at, end, 16, code == 'x' ? 2 : code == 'u' ? 4 : 8);

  const char *letter = code != 0 ? strchr (letters, (int) code) : NULL;
  return letter != NULL ? (gunichar) meanings[letter - letters] : code;
}

char *
ts_pickled_dup_text (TsPickled value, size_t limit)
{
  if (value.kind != TS_PICKLED_TEXT && value.kind != TS_PICKLED_STRING)
    return NULL;
  if (!value.is_escaped)
    return g_strndup ((const char *) value.bytes, MIN (value.size, limit));

  GString *text = g_string_new (NULL);
  for (const uint8_t *at = value.bytes; at < value.bytes + value.size && text->len < limit;) {
    gunichar code = read_code (value, &at);

    if (value.kind == TS_PICKLED_TEXT)
      g_string_append_unichar (text, g_unichar_validate (code) ? code : 0xFFFD);
    else
      g_string_append_c (text, (char) code);
  }
  return g_string_free (text, FALSE);
}

TsPickled
ts_pickled_find_bytes (TsPickled value)
{
  /* Before protocol 3, a bytearray is a call with a call inside. */
  for (int depth = 0; depth < 2 && ts_pickled_is_call (value); depth++) {
    const char *name = ts_pickled_get_name (value);

    if (strcmp (name, "_codecs.encode") != 0 && strcmp (name, "builtins.bytearray") != 0
        && strcmp (name, "builtins.bytes") != 0)
      break;
    value = ts_pickled_get_argument (value, 0);
    if (value.kind == TS_PICKLED_NONE)
      return (TsPickled){ TS_PICKLED_BYTES };
  }
  return value.kind >= TS_PICKLED_TEXT && value.kind <= TS_PICKLED_STRING ? value
                                                                          : (TsPickled){ 0 };
}

GBytes *
ts_pickled_read_bytes (TsPickled value, GBytes *contents, size_t limit, const TsMonitor *monitor,
                       GError **error)
{
  if (value.size == 0)
    return g_bytes_new (NULL, 0);
  if (value.kind != TS_PICKLED_TEXT && !value.is_escaped)
    return g_bytes_new_from_bytes (
        contents, value.bytes - (const uint8_t *) g_bytes_get_data (contents, NULL), value.size);

  g_autoptr (TsSpool) spool = ts_spool_new ();
  g_autofree uint8_t *piece = g_malloc (PIECE_SIZE);
  const uint8_t *at = value.bytes, *end = at + value.size;
  for (size_t n; at < end && limit > 0; limit -= n) {
    gunichar all = 0, code;

    for (n = 0; at < end && n < MIN (limit, PIECE_SIZE); all |= code)
      piece[n++] = code = read_code (value, &at);
    if (all > 255) {
      ts_format_error (error, "it is damaged: its values are not bytes");
      return NULL;
    }
    if (!ts_spool_append (spool, piece, n, error)
        || !ts_monitor_update (monitor, (double) (at - value.bytes) / (double) value.size, error))
      return NULL;
  }
  return ts_mapping_check (value.bytes, error) ? ts_spool_finish (spool, error) : NULL;
}
