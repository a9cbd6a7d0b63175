#include "array/spool.h"

#include "array/mapping.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

#define MEMORY_LIMIT (64 << 20)

struct TsSpool {
  GByteArray *memory;
  GOutputStream *file; /* once the memory is outgrown */
};

TsSpool *
ts_spool_new (void)
{
  TsSpool *spool = g_new0 (TsSpool, 1);

  spool->memory = g_byte_array_new ();
  return spool;
}

void
ts_spool_free (TsSpool *spool)
{
  g_clear_pointer (&spool->memory, g_byte_array_unref);
  g_clear_object (&spool->file);
  g_free (spool);
}

bool
ts_spool_check_room (int64_t size, GError **error)
{
  struct statvfs disk;

  if (size <= MEMORY_LIMIT)
    return true;
  g_mkdir_with_parents (g_get_user_cache_dir (), 0700);
  if (statvfs (g_get_user_cache_dir (), &disk) != 0
      || (double) size < (double) disk.f_bavail * (double) disk.f_frsize)
    return true;

  g_autofree char *text = g_format_size (size);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
               "it unpacks to %s, for which there is no room in %s", text, g_get_user_cache_dir ());
  return false;
}

int
ts_spool_open_file (GError **error)
{
  g_autofree char *path = g_build_filename (g_get_user_cache_dir (), "tensorscope-XXXXXX", NULL);

  g_mkdir_with_parents (g_get_user_cache_dir (), 0700);

  int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (fd < 0)
    ts_set_system_error (error);
  else
    g_unlink (path);
  return fd;
}

static bool
move_to_file (TsSpool *spool, GError **error)
{
  int fd = ts_spool_open_file (error);

  if (fd < 0)
    return false;

  g_autoptr (GByteArray) memory = g_steal_pointer (&spool->memory);
  spool->file = g_unix_output_stream_new (fd, TRUE);
  return memory->len == 0
         || g_output_stream_write_all (spool->file, memory->data, memory->len, NULL, NULL, error);
}

bool
ts_spool_append (TsSpool *spool, const void *bytes, size_t size, GError **error)
{
  if (spool->file == NULL && spool->memory->len + size <= MEMORY_LIMIT) {
    g_byte_array_append (spool->memory, bytes, size);
    return true;
  }
  if ((spool->file != NULL || move_to_file (spool, error))
      && g_output_stream_write_all (spool->file, bytes, size, NULL, NULL, error))
    return true;
  g_prefix_error (error, "cannot unpack into %s: ", g_get_user_cache_dir ());
  return false;
}

GBytes *
ts_spool_finish (TsSpool *spool, GError **error)
{
  if (spool->file == NULL)
    return g_byte_array_free_to_bytes (g_steal_pointer (&spool->memory));

  GUnixOutputStream *stream = G_UNIX_OUTPUT_STREAM (spool->file);
  g_unix_output_stream_set_close_fd (stream, FALSE);
  return ts_map_descriptor (g_unix_output_stream_get_fd (stream), "a temporary file", error);
}
