#include "formats/archive/inflate.h"

#include "formats/file-private.h"
#include "formats/numpy/npy.h"

#define ZLIB_CONST
#include <zlib.h>

#define CHUNK (1 << 18)
#define MAX_GZIP_SIZE (INT64_C (16) << 30)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (z_stream, inflateEnd)

static bool
is_gzip (const uint8_t *bytes, size_t size)
{
  return size > 3 && memcmp (bytes, "\x1f\x8b\x08", 3) == 0 && bytes[3] < 0x20;
}

GBytes *
ts_inflate (GBytes *packed, bool gzip, int64_t limit, uint32_t *crc, const TsMonitor *monitor,
            GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (packed, &size);
  g_autoptr (TsSpool) spool = ts_spool_new ();
  g_autofree uint8_t *chunk = g_malloc (CLAMP (limit, 1, CHUNK));
  g_auto (z_stream) stream = { .next_in = bytes };
  int status = inflateInit2 (&stream, gzip ? MAX_WBITS + 16 : -MAX_WBITS);
  size_t used = 0;

  while (status == Z_OK && limit > 0) {
    stream.avail_in = MIN (size - used, CHUNK);
    stream.next_out = chunk;
    stream.avail_out = MIN (limit, CHUNK);
    status = inflate (&stream, Z_NO_FLUSH);
    used = stream.next_in - bytes;

    size_t made = stream.next_out - chunk;
    limit -= (int64_t) made;
    if (crc != NULL)
      *crc = crc32_z (*crc, chunk, made);
    if (!ts_spool_append (spool, chunk, made, error)
        || !ts_monitor_update (monitor, (double) used / (double) MAX (size, 1), error))
      return NULL;
    if (status == Z_STREAM_END && gzip && is_gzip (bytes + used, size - used))
      status = inflateReset (&stream);
  }
  if (status == Z_OK || status == Z_STREAM_END)
    return ts_spool_finish (spool, error);

  if (status == Z_BUF_ERROR)
    ts_format_error (error, "it is truncated: the compressed data ends too soon");
  else
    ts_format_error (error, "the compressed data is damaged: %s",
                     stream.msg != NULL ? stream.msg : zError (status));
  return NULL;
}

/* A gzipped file of any other format. */
static bool
list_gzip (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autofree char *name = g_strdup (ts_file_get_listed_name (file));
  g_autofree char *extension = ts_path_dup_extension (name);
  g_autoptr (GBytes) head = ts_inflate (contents, true, TS_IDX_MAX_HEADER, NULL, NULL, error);

  if (head == NULL)
    return false;
  if (strcmp (extension, "gz") == 0)
    name[strlen (name) - strlen (".gz")] = '\0';

  /* The first bytes are enough to refuse a foreign file, and to list the commonest kind. */
  const TsFormat *format = ts_format_for_reading (name, head, error);
  if (format == NULL)
    return false;
  if (format == &ts_gzip_format)
    return ts_format_error (error, "it is gzipped twice, or is named .gz twice; unpack it first");
  if (format == &ts_idx_format) {
    ts_file_set_format (file, name, format);
    return ts_idx_list_gzipped (file, head, contents, error);
  }

  g_autoptr (GBytes) unpacked = ts_inflate (contents, true, MAX_GZIP_SIZE, NULL, monitor, error);
  if (unpacked == NULL)
    return false;
  if ((int64_t) g_bytes_get_size (unpacked) == MAX_GZIP_SIZE)
    return ts_format_error (error, "it unpacks to 16 GiB or more; unpack it with gunzip first");
  ts_file_set_format (file, name, format);
  return format->list (file, unpacked, monitor, error);
}

const TsFormat ts_gzip_format = { "gzip", "gz", is_gzip, list_gzip };
