/* Finding the files that a pattern names. */
#include "formats/stack/pattern.h"

#include <errno.h>
#include <glob.h>

#define LONGEST_SHOWN_LIST 80

int
ts_compare_naturally (const void *a, const void *b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

/* The first of the characters that no backslash makes plain, or the end of the text. */
static const char *
find_special (const char *text, const char *characters)
{
  for (; *text != '\0' && strchr (characters, *text) == NULL; text++)
    text += *text == '\\' && text[1] != '\0';
  return text;
}

/* Folders that are there are taken as they are spelled, so that a pattern can move with them. */
static const char *
skip_folders (const char *path)
{
  const char *rest = path;

  for (const char *slash; (slash = strchr (rest, '/')) != NULL; rest = slash + 1) {
    g_autofree char *folder = g_strndup (path, slash + 1 - path);

    if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
      break;
  }
  return rest;
}

static char *
unescape (const char *folder, const char *name)
{
  GString *path = g_string_new (folder);

  for (const char *c = name; *c != '\0'; c++) {
    c += *c == '\\' && c[1] != '\0';
    g_string_append_c (path, *c);
  }
  return g_string_free (path, FALSE);
}

/* Brackets and question marks are common in names, so they mean nothing here. */
static void
add_matches (GPtrArray *paths, const char *folder, const char *name)
{
  g_autoptr (GString) pattern = g_string_new (NULL);
  glob_t found;

  for (const char *c = folder; *c != '\0'; c++)
    g_string_append_printf (pattern, "%s%c", strchr ("*?[\\", *c) != NULL ? "\\" : "", *c);
  for (const char *c = name; *c != '\0'; c++) {
    bool is_plain = *c == '?' || *c == '[' || (*c == '\\' && c[1] != '\0' && *++c != '/');

    g_string_append_printf (pattern, "%s%c", is_plain ? "\\" : "", *c);
  }
  if (glob (pattern->str, GLOB_NOSORT, NULL, &found) == 0) {
    qsort (found.gl_pathv, found.gl_pathc, sizeof (char *), ts_compare_naturally);
    for (size_t i = 0; i < found.gl_pathc; i++)
      g_ptr_array_add (paths, g_strdup (found.gl_pathv[i]));
  }
  globfree (&found);
}

static void
add_files (GPtrArray *paths, const char *folder, const char *name)
{
  if (*find_special (name, "*") != '\0')
    add_matches (paths, folder, name);
  else
    g_ptr_array_add (paths, unescape (folder, name));
}

/* Gives the opening brace of the list, or NULL. */
static const char *
find_list (const char *text, const char **close)
{
  const char *open = find_special (text, "{");

  *close = find_special (open, "}");
  return **close != '\0' && find_special (open, ",") < *close ? open : NULL;
}

GStrv
ts_pattern_expand (const char *path)
{
  if (strpbrk (path, "*{") == NULL || g_file_test (path, G_FILE_TEST_EXISTS))
    return NULL;

  const char *rest = skip_folders (path), *close, *open = find_list (rest, &close);
  if (open == NULL && *find_special (rest, "*") == '\0')
    return NULL;

  g_autofree char *folder = g_strndup (path, rest - path);
  GPtrArray *paths = g_ptr_array_new ();
  if (open == NULL)
    add_files (paths, folder, rest);
  for (const char *item = open, *end; item != NULL && item < close; item = end) {
    end = find_special (++item, ",}");

    g_autofree char *name = g_strdup_printf ("%.*s%.*s%s", (int) (open - rest), rest,
                                             (int) (end - item), item, close + 1);
    add_files (paths, folder, name);
  }
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

bool
ts_path_take_stamp (const char *path, TsStamp *stamp)
{
  g_auto (GStrv) paths = ts_pattern_expand (path);
  bool has_any = false;
  TsStamp one;

  if (paths == NULL)
    return ts_stamp_take (path, stamp);
  *stamp = (TsStamp){ 0 };
  for (char **each = paths; *each != NULL; each++) {
    has_any |= ts_stamp_take (*each, &one);
    stamp->inode = (stamp->inode * 31 + one.inode) * 31 + (uint64_t) one.modified;
    stamp->size += one.size;
    stamp->modified = MAX (stamp->modified, one.modified);
  }
  errno = ENOENT;
  return has_any;
}

bool
ts_path_exists (const char *path)
{
  g_auto (GStrv) paths = ts_pattern_expand (path);

  for (char **each = paths; each != NULL && *each != NULL; each++)
    if (g_file_test (*each, G_FILE_TEST_EXISTS))
      return true;
  return g_file_test (path, G_FILE_TEST_EXISTS);
}

/* From the start of the name in which the first `*` or list stands, past the folders that are
 * there.
 */
static const char *
find_tail (const char *whole)
{
  const char *pattern = skip_folders (whole);
  const char *close, *open = find_list (pattern, &close), *star = find_special (pattern, "*");
  const char *slash = memrchr (pattern, '/', (open != NULL ? MIN (open, star) : star) - pattern);

  return slash != NULL ? slash + 1 : pattern;
}

char *
ts_pattern_move (const char *pattern, const char *folder)
{
  return g_build_filename (folder, find_tail (pattern), NULL);
}

char *
ts_pattern_dup_title (const char *pattern)
{
  const char *tail = find_tail (pattern), *close, *open = find_list (tail, &close);
  g_autofree char *title = open == NULL
                               ? g_strdup (tail)
                               : g_strdup_printf ("%.*s*%s", (int) (open - tail), tail, close + 1);

  g_autofree char *plain = unescape ("", title);

  return g_filename_display_name (plain);
}

char *
ts_path_dup_display (const char *path)
{
  const char *close, *open = find_list (path, &close);

  if (open == NULL || close - open <= LONGEST_SHOWN_LIST)
    return g_filename_display_name (path);

  g_autofree char *start = g_strndup (path, find_special (open, ",") - path);
  g_autofree char *shorter = g_strconcat (start, ",...", close, NULL);
  return g_filename_display_name (shorter);
}

char *
ts_pattern_dup_stem (const char *pattern)
{
  const char *tail = find_tail (pattern), *end = find_special (tail, "*{");

  while (end > tail && strchr ("_-. ", end[-1]) != NULL)
    end--;
  if (end > tail)
    return g_strndup (tail, end - tail);

  g_autofree char *folder = g_strndup (pattern, tail - pattern);
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  return g_path_get_basename (absolute);
}

void
ts_pattern_append_plain (GString *pattern, const char *text, size_t length)
{
  for (size_t i = 0; i < length; i++) {
    if (strchr ("*{},\\", text[i]) != NULL)
      g_string_append_c (pattern, '\\');
    g_string_append_c (pattern, text[i]);
  }
}

static bool
is_cut_at (const char *name, size_t at)
{
  return ((uint8_t) name[at] & 0xC0) == 0x80
         || (at > 0 && g_ascii_isdigit (name[at - 1]) && g_ascii_isdigit (name[at]));
}

void
ts_find_common_ends (const char *const *names, size_t *start, size_t *end)
{
  size_t first_length = strlen (names[0]);

  *start = *end = first_length;
  for (const char *const *name = names; *name != NULL; name++) {
    size_t n = 0;

    while (n < *start && (*name)[n] == names[0][n])
      n++;
    while (n > 0 && (is_cut_at (*name, n) || is_cut_at (names[0], n)))
      n--;
    *start = n;
  }
  for (const char *const *name = names; *name != NULL; name++) {
    size_t length = strlen (*name), n = 0;

    while (n < MIN (*end, length - *start)
           && (*name)[length - n - 1] == names[0][first_length - n - 1])
      n++;
    while (n > 0 && (is_cut_at (*name, length - n) || is_cut_at (names[0], first_length - n)))
      n--;
    *end = n;
  }
}
