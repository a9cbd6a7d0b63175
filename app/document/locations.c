#include "config.h"

#include "document/locations.h"

#include "document/timeline.h"

#include <glib/gi18n.h>

#define MAX_SEPARATE_FILES 200
#define MIN_OFFERED_FILES 3

bool
ts_path_has_extension (const char *path, const char *extension)
{
  const char *dot = strrchr (path, '.');

  return dot && g_ascii_strcasecmp (dot + 1, extension) == 0;
}

void
ts_locations_init (TsLocations *self)
{
  *self = (TsLocations){ g_ptr_array_new_with_free_func (g_free),
                         g_ptr_array_new_with_free_func (g_free),
                         g_ptr_array_new_with_free_func (g_free) };
}

void
ts_locations_clear (TsLocations *self)
{
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->scripts);
  g_ptr_array_unref (self->logs);
  g_free (self->timeline);
  g_free (self->stack);
  g_strfreev (self->frames);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

static bool
is_known (const char *path, const char *const *extensions)
{
  for (; *extensions; extensions++)
    if (ts_path_has_extension (path, *extensions))
      return !ts_path_has_extension (path, "json");
  return g_file_test (path, G_FILE_TEST_IS_DIR) && ts_is_array_folder (path);
}

/* An index stands for its shards. */
static bool
list_folder (GPtrArray *sources, const char *given, GError **error)
{
  g_autofree char *path = ts_path_dup_lasting (given);
  g_autoptr (GDir) folder = g_dir_open (path, 0, error);
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_auto (GStrv) extensions = ts_list_extensions (false);
  bool is_sharded = false;

  if (!folder)
    return false;
  for (const char *name; (name = g_dir_read_name (folder));) {
    g_autofree char *inner = g_build_filename (path, name, NULL);
    bool is_index = g_str_has_suffix (name, ".index.json");

    if (is_index && !is_sharded)
      g_ptr_array_set_size (found, 0);
    is_sharded |= is_index;
    if (*name != '.'
        && (is_sharded ? is_index : is_known (inner, (const char *const *) extensions)))
      g_ptr_array_add (found, g_steal_pointer (&inner));
  }
  if (found->len == 0) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("%s has no files of tensors"), path);
    return false;
  }
  g_ptr_array_sort (found, compare_paths);
  g_ptr_array_extend_and_steal (sources, g_steal_pointer (&found));
  return true;
}

static bool
require_local (const char *location, GError **error)
{
  if (g_path_is_absolute (location) || !strstr (location, "://"))
    return true;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               _ ("%s is not a local file; copy it here first"), location);
  return false;
}

static bool
take_logs (TsLocations *self, const char *path)
{
  g_auto (GStrv) logs = ts_find_event_logs (path, NULL);

  if (logs[0])
    g_ptr_array_add (self->logs, ts_path_dup_lasting (path));
  return logs[0] != NULL;
}

/* A timeline takes the place of its files, and comes last so that it is what shows. */
static bool
sort_folder (TsLocations *self, const char *folder, GError **error)
{
  char *timeline = ts_find_timeline (folder);
  g_auto (GStrv) frames = timeline ? ts_pattern_expand (timeline) : NULL;
  bool has_more = take_logs (self, folder) || timeline;
  bool is_listed = list_folder (self->sources, folder, has_more ? NULL : error);

  for (guint i = self->sources->len; frames && i-- > 0;)
    if (g_strv_contains ((const char *const *) frames, self->sources->pdata[i]))
      g_ptr_array_remove_index (self->sources, i);
  if (timeline) {
    g_ptr_array_add (self->sources, g_strdup (timeline));
    g_free (self->timeline);
    self->timeline = timeline;
  }
  return is_listed || has_more;
}

static bool
sort_location (TsLocations *self, const char *location, GError **error)
{
  if (!require_local (location, error))
    return false;

  if (g_file_test (location, G_FILE_TEST_IS_DIR) && !ts_is_array_folder (location))
    return sort_folder (self, location, error);
  if (!g_file_test (location, G_FILE_TEST_IS_DIR) && take_logs (self, location))
    return true;
  if (!ts_path_has_extension (location, "tscript")) {
    g_ptr_array_add (self->sources, g_strdup (location));
    return true;
  }

  char *text = ts_syntax_read_file (location, error);
  if (text) {
    g_ptr_array_add (self->scripts, g_strdup (location));
    g_ptr_array_add (self->scripts, text);
  }
  return text != NULL;
}

static void
take_stack (TsLocations *self, char *pattern)
{
  self->stack = pattern;
  self->frames = pattern ? ts_pattern_expand (pattern) : NULL;
}

/* The files of the commonest extension, by their lasting paths. The array ends with NULL. */
static GPtrArray *
find_like_files (GPtrArray *sources)
{
  g_autoptr (GHashTable) groups =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  GPtrArray *largest = NULL;

  for (guint i = 0; i < sources->len; i++) {
    const char *path = sources->pdata[i], *ending = strrchr (path, '.') ?: "";
    GPtrArray *group = g_hash_table_lookup (groups, ending);

    if (!g_file_test (path, G_FILE_TEST_EXISTS))
      continue;
    if (!group)
      g_hash_table_insert (groups, (char *) ending,
                           group = g_ptr_array_new_null_terminated (1, g_free, TRUE));
    g_ptr_array_add (group, ts_path_dup_lasting (path));
    largest = !largest || group->len > largest->len ? group : largest;
  }
  return largest ? g_ptr_array_ref (largest) : NULL;
}

static bool
find_stack (TsLocations *self, GError **error)
{
  g_autoptr (GPtrArray) like = find_like_files (self->sources);
  guint count = self->sources->len;

  if (like && count == 1)
    take_stack (self, ts_pattern_for_series (like->pdata[0]));
  else if (like && like->len >= MIN_OFFERED_FILES)
    take_stack (self, ts_pattern_for_files ((const char *const *) like->pdata));
  if (self->stack && (!self->frames || g_strv_length (self->frames) < MIN_OFFERED_FILES))
    g_clear_pointer (&self->stack, g_free);
  if (count <= MAX_SEPARATE_FILES)
    return true;

  /* The others are opened beside the stack. */
  g_autoptr (GPtrArray) all = g_steal_pointer (&self->sources);
  self->sources = g_ptr_array_new_with_free_func (g_free);
  if (!like || !self->stack || count - like->len > MAX_SEPARATE_FILES) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("%u files are too many to open one by one, and not of one kind to stack; the "
                    "limit is %d"),
                 count, MAX_SEPARATE_FILES);
    return false;
  }
  for (guint i = 0; i < count; i++)
    if (g_strcmp0 (strrchr (all->pdata[i], '.'), strrchr (like->pdata[0], '.')) != 0)
      g_ptr_array_add (self->sources, g_strdup (all->pdata[i]));
  g_ptr_array_add (self->sources, g_strdup (self->stack));
  return true;
}

bool
ts_locations_sort (TsLocations *self, const char *const *given, GError **error)
{
  bool is_whole = true;

  for (; *given; given++)
    is_whole &= sort_location (self, *given, is_whole ? error : NULL);
  return find_stack (self, is_whole ? error : NULL) && is_whole;
}

bool
ts_locations_stack (TsLocations *self, const char *const *given, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (const char *const *location = given; *location; location++) {
    g_autofree char *path = ts_path_dup_lasting (*location);

    if (!require_local (*location, error))
      return false;
    g_strv_builder_add (builder, path);
  }

  g_auto (GStrv) paths = g_strv_builder_end (builder);
  if (!paths[0])
    return true;

  bool is_folder = g_file_test (paths[0], G_FILE_TEST_IS_DIR) && !ts_is_array_folder (paths[0]);
  take_stack (self, paths[1]    ? ts_pattern_for_files ((const char *const *) paths)
                    : is_folder ? ts_pattern_for_folder (paths[0])
                    : g_file_test (paths[0], G_FILE_TEST_EXISTS) ? ts_pattern_for_series (paths[0])
                                                                 : g_strdup (paths[0]));
  if (self->stack)
    g_ptr_array_add (self->sources, g_strdup (self->stack));
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 is_folder ? _ ("%s has no files of tensors")
                           : _ ("A stack takes several files, and no other is named like %s"),
                 paths[0]);
  return self->stack != NULL;
}
