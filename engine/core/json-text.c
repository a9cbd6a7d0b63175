#include "core/json-text.h"

#include <string.h>

/* The parser recurses. A checkpoint's variables nest deepest. */
#define MAX_NESTING 512

static size_t
measure_string (const char *text)
{
  size_t n = 1;

  while (text[n] && text[n] != '"')
    n += text[n] == '\\' && text[n + 1] ? 2 : 1;
  return n + (text[n] != '\0');
}

/* A number, or a word such as true. */
static void
append_word (GString *mended, const char *word, size_t n)
{
  const char *magnitude = word + (*word == '-'), *exponent = memchr (word, 'e', n);

  if (g_str_has_prefix (magnitude, "inf") || g_str_has_prefix (magnitude, "nan")) {
    g_string_append (mended, "null");
  } else if (exponent && exponent < word + n - 2 && memcmp (word + n - 2, ".0", 2) == 0) {
    g_string_append_len (mended, word, exponent - word);
    g_string_append (mended, ".0");
    g_string_append_len (mended, exponent, word + n - 2 - exponent);
  } else {
    g_string_append_len (mended, word, (gssize) n);
  }
}

static char *
mend (const char *text, int *deepest)
{
  GString *mended = g_string_new (NULL);
  int depth = 0;

  for (size_t n; *text; text += n) {
    n = strspn (text, "+-.0123456789abcdefghijklmnopqrstuvwxyz");
    if (n > 0) {
      append_word (mended, text, n);
      continue;
    }
    n = *text == '"' ? measure_string (text) : 1;
    depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    *deepest = MAX (*deepest, depth);
    g_string_append_len (mended, text, (gssize) n);
  }
  return g_string_free (mended, FALSE);
}

char *
ts_json_to_text (JsonNode *node)
{
  g_autofree char *text = json_to_string (node, FALSE);

  return mend (text, &(int){ 0 });
}

JsonNode *
ts_json_parse (const char *text)
{
  int deepest = 0;
  g_autofree char *mended = text ? mend (text, &deepest) : NULL;

  return mended && deepest <= MAX_NESTING ? json_from_string (mended, NULL) : NULL;
}
