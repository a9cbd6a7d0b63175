/* Writing the pattern for a selection of files, a folder or a series. */
#include "formats/file-private.h"
#include "formats/stack/pattern.h"

/* The pattern's folder is there, and so needs no backslashes. */
static GString *
begin_pattern (const char *path, size_t length)
{
  const char *slash = memrchr (path, '/', length), *name = slash != NULL ? slash + 1 : path;
  GString *pattern = g_string_new_len (path, name - path);

  ts_pattern_append_plain (pattern, name, path + length - name);
  return pattern;
}

static char *
write_star (const char *path, size_t start, size_t end)
{
  GString *pattern = g_string_append_c (begin_pattern (path, start), '*');

  ts_pattern_append_plain (pattern, path + strlen (path) - end, end);
  return g_string_free (pattern, FALSE);
}

char *
ts_pattern_for_files (const char *const *paths)
{
  guint count = g_strv_length ((char **) paths);
  g_autofree const char **sorted = g_memdup2 (paths, (count + 1) * sizeof *paths);
  size_t start, end;

  g_return_val_if_fail (count > 0, NULL);
  if (count == 1)
    return g_strdup (paths[0]);
  qsort (sorted, count, sizeof *sorted, ts_compare_naturally);
  ts_find_common_ends (sorted, &start, &end);

  g_autofree char *starred = write_star (sorted[0], start, end);
  g_auto (GStrv) matches = ts_pattern_expand (starred);
  if (matches != NULL && g_strv_equal ((const char *const *) matches, sorted))
    return g_steal_pointer (&starred);

  GString *pattern = begin_pattern (sorted[0], start);
  for (guint i = 0; i < count; i++)
    ts_pattern_append_plain (g_string_append_c (pattern, i > 0 ? ',' : '{'), sorted[i] + start,
                             strlen (sorted[i]) - start - end);
  ts_pattern_append_plain (g_string_append_c (pattern, '}'), sorted[0] + strlen (sorted[0]) - end,
                           end);
  return g_string_free (pattern, FALSE);
}

static bool
holds_arrays (const char *folder, const char *name, const char *const *extensions)
{
  g_autofree char *extension = ts_path_dup_extension (name);
  g_autofree char *path = g_build_filename (folder, name, NULL);

  if (*name == '.' || *extension == '\0' || g_str_equal (extension, "json"))
    return false;
  return g_strv_contains (extensions, extension) || ts_is_array_folder (path);
}

char *
ts_pattern_for_folder (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) extensions = ts_list_extensions (false);
  g_autofree char *best = NULL;
  guint most = 0;

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    if (!holds_arrays (folder, name, (const char *const *) extensions))
      continue;

    const char *ending = strrchr (name, '.');
    guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, ending)) + 1;
    g_hash_table_insert (counts, g_strdup (ending), GUINT_TO_POINTER (count));
    if (best == NULL || count > most || (count == most && strcmp (ending, best) < 0)) {
      g_free (best);
      best = g_strdup (ending);
      most = count;
    }
  }
  if (best == NULL)
    return NULL;

  g_autofree char *name = g_strconcat ("*", best, NULL);
  return g_build_filename (folder, name, NULL);
}

char *
ts_pattern_for_series (const char *path)
{
  const char *slash = strrchr (path, '/'), *name = slash != NULL ? slash + 1 : path;
  const char *end = strrchr (name, '.') ?: name + strlen (name), *start;

  while (end > name && !g_ascii_isdigit (end[-1]))
    end--;
  for (start = end; start > name && g_ascii_isdigit (start[-1]);)
    start--;
  if (start == end)
    return NULL;

  g_autofree char *starred = write_star (path, start - path, strlen (end));
  g_auto (GStrv) matches = ts_pattern_expand (starred);
  g_autoptr (GPtrArray) series = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  for (char **match = matches; match != NULL && *match != NULL; match++) {
    const char *number = *match + MIN ((size_t) (start - path), strlen (*match));
    size_t n_digits = strspn (number, "0123456789");

    if (n_digits > 0 && g_str_equal (number + n_digits, end))
      g_ptr_array_add (series, *match);
  }
  return series->len > 1 ? ts_pattern_for_files ((const char *const *) series->pdata) : NULL;
}
