#include "formats/replace.h"

#include "array/mapping.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/stat.h>

static bool
write_to_stream (const void *bytes, size_t size, gpointer stream, GError **error)
{
  return size == 0 || fwrite (bytes, size, 1, stream) == 1 || ts_set_system_error (error);
}

/* g_file_replace would do, but that it writes a new file in place. */
static bool
replace (const char *path, TsProduceFunc produce, gpointer data, GError **error)
{
  struct stat old;
  bool exists = stat (path, &old) == 0;

  if (exists && !S_ISREG (old.st_mode)) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                         "it is not an ordinary file");
    return false;
  }
  if (exists && g_access (path, W_OK) != 0)
    return ts_set_system_error (error);

  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *draft = g_build_filename (folder, ".tensorscope-XXXXXX", NULL);
  int fd = g_mkstemp_full (draft, O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0)
    return ts_set_system_error (error);
  if (exists)
    fchmod (fd, old.st_mode & 0777);

  FILE *stream = fdopen (fd, "wb");
  bool done = (stream != NULL || ts_set_system_error (error))
              && produce (write_to_stream, stream, data, error)
              && ((fflush (stream) == 0 && fsync (fd) == 0) || ts_set_system_error (error));

  if ((stream != NULL ? fclose (stream) : close (fd)) != 0 && done)
    done = ts_set_system_error (error);
  if (done && g_rename (draft, path) != 0)
    done = ts_set_system_error (error);
  if (!done)
    g_unlink (draft);
  return done;
}

bool
ts_replace_file (const char *path, TsProduceFunc produce, gpointer data, GError **error)
{
  g_autofree char *target = realpath (path, NULL);

  if (replace (target != NULL ? target : path, produce, data, error))
    return true;

  g_autofree char *name = g_filename_display_name (path);
  g_prefix_error (error, "%s: ", name);
  return false;
}
