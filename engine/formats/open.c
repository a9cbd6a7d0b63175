/* Opening a file: telling its format, under gzip too, and having that list it. */
#include "array/mapping.h"
#include "formats/archive/inflate.h"
#include "formats/stack.h"
#include "formats/stack/frames.h"
#include "formats/table.h"

#define HEAD_SIZE 256

static bool
list_gzipped (TsFile *file, const char *path, GBytes *contents, const TsMonitor *monitor,
              GError **error)
{
  g_autofree char *name = g_strdup (path);
  g_autofree char *extension = ts_path_dup_extension (name);
  g_autoptr (GBytes) head = ts_inflate (contents, true, HEAD_SIZE, NULL, NULL, error);

  if (head == NULL)
    return false;
  if (strcmp (extension, "gz") == 0)
    name[strlen (name) - strlen (".gz")] = '\0';

  /* The first bytes are enough to refuse a foreign file. */
  const TsFormat *format = ts_format_for_reading (name, head, error);
  if (format == NULL)
    return false;
  ts_file_set_format (file, name, format);
  ts_file_set_gzipped (file);

  TsListFunc *list_in_place = ts_format_get_hooks (format)->list_gzipped;
  if (list_in_place != NULL || format == &ts_gzip_format)
    return (list_in_place != NULL ? list_in_place : format->list) (file, contents, monitor, error);

  g_autoptr (GBytes) unpacked = ts_gunzip (contents, monitor, error);
  return unpacked != NULL && format->list (file, unpacked, monitor, error);
}

static bool
list (TsFile *file, const char *path, const TsMonitor *monitor, GError **error)
{
  bool is_folder = g_file_test (path, G_FILE_TEST_IS_DIR);
  const TsFormat *format = is_folder ? ts_format_for_folder (path) : NULL;

  if (format != NULL) {
    ts_file_set_format (file, path, format);
    return ts_format_get_hooks (format)->list_folder (file, path, monitor, error);
  }

  g_autofree char *pattern = is_folder ? ts_pattern_for_folder (path) : NULL;
  GStrv frames = ts_pattern_expand (pattern ?: path);
  if (frames != NULL)
    return ts_stack_list (file, pattern ?: path, frames, ts_file_open, monitor, error);

  g_autoptr (GBytes) contents = ts_map_file (path, error);
  format = contents != NULL ? ts_format_for_reading (path, contents, error) : NULL;
  if (format == NULL)
    return false;
  ts_file_set_format (file, path, format);
  return format == &ts_gzip_format ? list_gzipped (file, path, contents, monitor, error)
                                   : format->list (file, contents, monitor, error);
}

TsFile *
ts_file_open (const char *path, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsFile) file = ts_file_new (path);

  if (list (file, path, monitor, error))
    return g_steal_pointer (&file);

  g_autofree char *display_path = ts_path_dup_display (path);
  g_prefix_error (error, "%s: ", display_path);
  return NULL;
}
