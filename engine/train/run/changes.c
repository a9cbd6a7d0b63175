#include "train/run/changes.h"

#define CONTEXT 2

/* Past this many pairs of lines to weigh, the middle counts as all changed. */
#define MOST_PAIRS (INT64_C (1) << 25)

typedef struct {
  char sign;         /* ' ', '-' or '+' */
  int before, after; /* lines from 0, which it comes before if it has none there */
  const char *text;
} Line;

static GStrv
split_lines (const char *text)
{
  g_autofree char *bare = g_strchomp (g_strdup (text));

  return g_regex_split_simple ("\\r?\\n", bare, G_REGEX_RAW, 0);
}

/* For each pair of places, the longest run of common lines after them. */
static uint16_t *
weigh_pairs (char **a, int n, char **b, int m)
{
  if ((int64_t) (n + 1) * (m + 1) > MOST_PAIRS)
    return NULL;

  uint16_t *common = g_new0 (uint16_t, (size_t) (n + 1) * (m + 1));
  for (int i = n; i-- > 0;)
    for (int k = m; k-- > 0;) {
      uint16_t *here = common + (size_t) i * (m + 1) + k;

      *here = g_str_equal (a[i], b[k]) ? here[m + 2] + 1 : MAX (here[1], here[m + 1]);
    }
  return common;
}

static GArray *
align (char **a, char **b)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));
  int n = (int) g_strv_length (a), m = (int) g_strv_length (b), head = 0;

  while (head < n && head < m && g_str_equal (a[head], b[head]))
    head++;
  for (; n > head && m > head && g_str_equal (a[n - 1], b[m - 1]); m--)
    n--;

  g_autofree uint16_t *common = weigh_pairs (a + head, n - head, b + head, m - head);
  for (int i = 0, k = 0; a[i] || b[k];) {
    size_t row = m - head + 1, here = (i - head) * row + k - head;
    char sign = i < head || (i >= n && k >= m)           ? ' '
                : i >= n                                 ? '+'
                : k >= m || !common                      ? '-'
                : g_strcmp0 (a[i], b[k]) == 0            ? ' '
                : common[here + row] >= common[here + 1] ? '-'
                                                         : '+';

    g_array_append_vals (lines, &(Line){ sign, i, k, sign == '+' ? b[k] : a[i] }, 1);
    i += sign != '+';
    k += sign != '-';
  }
  return lines;
}

/* The module, function or variable of the top level that a line belongs to; NULL if none. */
static char *
find_owner (const Line *lines, int index)
{
  g_autoptr (GRegex) start =
      g_regex_new ("^(?|@module\\(.([^\"']+)|def +(\\w+)|(\\w+) *=)", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  while (index > 0
         && (!g_ascii_isgraph (*lines[index].text) || strchr ("#)]}", *lines[index].text)))
    index--;
  if (index > 0 && g_str_has_prefix (lines[index - 1].text, "@module("))
    index--;
  return g_regex_match (start, lines[index].text, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static void
append_stretch (GString *text, const Line *lines, int first, int end, int change)
{
  g_autofree char *owner = find_owner (lines, change);
  int n_before = 0, n_after = 0;

  for (int i = first; i < end; i++) {
    n_before += lines[i].sign != '+';
    n_after += lines[i].sign != '-';
  }
  g_string_append_printf (text, "@@ -%d,%d +%d,%d @@%s%s\n", lines[first].before + (n_before > 0),
                          n_before, lines[first].after + (n_after > 0), n_after, owner ? " " : "",
                          owner ?: "");
  for (int i = first; i < end; i++)
    g_string_append_printf (text, "%c%s\n", lines[i].sign, lines[i].text);
}

char *
ts_scripts_compare (const char *before, const char *after)
{
  g_auto (GStrv) a = split_lines (before);
  g_auto (GStrv) b = split_lines (after);
  g_autoptr (GArray) array = align (a, b);
  const Line *lines = (Line *) array->data;
  GString *text = g_string_new (NULL);

  for (int i = 0, count = (int) array->len; i < count; i++) {
    int last = i;

    if (lines[i].sign == ' ')
      continue;
    for (int k = i; k < count && k <= last + 2 * CONTEXT + 1; k++)
      last = lines[k].sign != ' ' ? k : last;
    append_stretch (text, lines, MAX (0, i - CONTEXT), MIN (count, last + CONTEXT + 1), i);
    i = last;
  }
  return g_string_free (text, FALSE);
}

/* A newer value takes the place of the parent's. */
static void
set_word (GString *name, const char *key, const char *value)
{
  g_autofree char *pattern = g_strconcat (" ", key, "=\\S*( \\(\\d+\\))?", NULL);
  g_autoptr (GRegex) old = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal (old, name->str, -1, 0, "", 0, NULL);

  g_string_printf (name, "%s %s=%s", rest, key, value);
}

static char *
name_edit (const char *before, const char *after)
{
  g_autofree char *difference = ts_scripts_compare (before, after);
  const char *heading = *difference ? strstr (difference + 2, "@@") + 2 : "\n";

  return *heading == ' ' ? g_strndup (heading + 1, strcspn (heading + 1, "\n"))
                         : g_strdup ("script");
}

char *
ts_run_name_branch (TsRun *parent, int64_t step, const TsSettings *settings, const char *script,
                    const char *const *taken)
{
  static const char *const unsaid[] = { "horizon", "budget", "validate-every", NULL };
  g_autofree char *own = ts_run_dup_name (parent);
  g_autoptr (GString) name = g_string_new (own);
  TsSettings before = ts_run_get_settings (parent, step);
  const char *old_script = ts_run_get_script_at (parent, step, NULL);
  bool differs = old_script && !g_str_equal (old_script, script);

  if (differs) {
    g_autofree char *place = name_edit (old_script, script);
    set_word (name, "edit", place);
  }
  for (guint i = 0; ts_settings_get_info (i); i++) {
    const char *key = ts_settings_get_info (i)->key;
    g_autofree char *was = ts_settings_dup_text (&before, key);
    g_autofree char *now = ts_settings_dup_text (settings, key);

    if (!g_str_equal (was, now) && !g_strv_contains (unsaid, key)) {
      set_word (name, key, now);
      differs = true;
    }
  }

  g_autofree char *from = g_strdup_printf ("%" G_GINT64_FORMAT, step);
  if (!differs || g_strv_contains (taken, name->str))
    set_word (name, "from", from);
  for (size_t number = 2, length = name->len; g_strv_contains (taken, name->str); number++)
    g_string_append_printf (g_string_truncate (name, length), " (%zu)", number);
  return g_strdup (name->str);
}
