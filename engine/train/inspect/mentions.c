#include "train/inspect/mentions.h"

#include <string.h>

#define MOST_OFFERED 12

static const char *
skip_word (const char *at)
{
  while (g_ascii_isalnum (*at) || *at == '_' || (guchar) *at >= 0x80)
    at++;
  return at;
}

/* Past one `.part` or `[number]`; `at` itself if there is none. */
static const char *
skip_part (const char *at)
{
  size_t digits = *at == '[' ? strspn (at + 1, "0123456789") : 0;

  if (*at == '.' && skip_word (at + 1) > at + 1)
    return skip_word (at + 1);
  return digits > 0 && at[1 + digits] == ']' ? at + digits + 2 : at;
}

static const char *scan (const char *at, const char *end, GArray *mentions);

/* The braces of an f-string hold code. */
static const char *
skip_string (const char *at, bool is_formatted, GArray *mentions)
{
  size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
  const char *opening = at;

  for (at += quotes; *at && strncmp (at, opening, quotes) != 0; at++) {
    if ((*at == '\\' && at[1]) || (is_formatted && at[0] == '{' && at[1] == '{'))
      at++;
    else if (is_formatted && *at == '{' && strchr (at, '}'))
      at = scan (at + 1, strchr (at, '}'), mentions) - 1;
  }
  return *at ? at + quotes : at;
}

static const char *
scan (const char *at, const char *end, GArray *mentions)
{
  while (at < end) {
    const char *word = skip_word (at + (*at == '.'));

    if (*at == '#') {
      at += strcspn (at, "\n");
    } else if (word - at <= 2 && *at != '.' && (*word == '"' || *word == '\'')
               && strspn (at, "fFrRbB") == (size_t) (word - at)) {
      at = skip_string (word, strcspn (at, "fF") < (size_t) (word - at), mentions);
    } else if (word == at || *at == '.' || g_ascii_isdigit (*at)) {
      at = MAX (word, at + 1);
    } else {
      TsMention mention = { at, .root = word - at };

      while (skip_part (word) > word)
        word = skip_part (word);
      mention.length = word - at;
      g_array_append_val (mentions, mention);
      at = word;
    }
  }
  return at;
}

GArray *
ts_list_mentions (const char *text)
{
  GArray *mentions = g_array_new (FALSE, FALSE, sizeof (TsMention));

  scan (text, text + strlen (text), mentions);
  return mentions;
}

char *
ts_mention_dup_name (const TsMention *mention, bool (*test) (const char *name, gpointer data),
                     gpointer data)
{
  for (size_t length = mention->length; length >= mention->root; length--) {
    char next = mention->start[length];

    if (length < mention->length ? next != '.' && next != '[' : next == '(')
      continue;

    g_autofree char *name = g_strndup (mention->start, length);
    if (test (name, data))
      return g_steal_pointer (&name);
  }
  return NULL;
}

bool
ts_mention_is_followed_by (const TsMention *mention, char sign)
{
  const char *next = mention->start + mention->root;

  next += strspn (next, " ");
  return *next == sign && (sign != '=' || next[1] != '=');
}

static GPtrArray *
list_parts_after (const char *start, size_t length, const GPtrArray *names)
{
  GPtrArray *parts = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < names->len && parts->len <= MOST_OFFERED; i++) {
    const char *name = names->pdata[i];
    g_autofree char *part = strncmp (name, start, length) == 0
                                ? g_strndup (name + length, strcspn (name + length, "."))
                                : NULL;

    if (part && !g_ptr_array_find_with_equal_func (parts, part, g_str_equal, NULL))
      g_ptr_array_add (parts, g_steal_pointer (&part));
  }
  return parts;
}

char *
ts_mention_explain (const TsMention *mention, size_t known, const GPtrArray *names)
{
  const char *start = mention->start;

  for (size_t dot = mention->length; --dot > known;) {
    g_autoptr (GPtrArray) parts =
        start[dot] == '.' ? list_parts_after (start, dot + 1, names) : NULL;

    if (!parts || parts->len == 0)
      continue;

    GString *text = g_string_new (NULL);
    g_string_printf (text, "the step has no tensor %.*s; after %.*s comes ", (int) mention->length,
                     start, (int) dot, start);
    for (guint i = 0; i < parts->len; i++)
      g_string_append_printf (text, "%s%s",
                              i == 0               ? ""
                              : i + 1 < parts->len ? ", "
                                                   : " or ",
                              i < MOST_OFFERED ? (char *) parts->pdata[i] : "another");
    return g_string_free (text, FALSE);
  }
  return NULL;
}
