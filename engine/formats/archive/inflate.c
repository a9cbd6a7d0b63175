#include "formats/archive/inflate.h"

#include "array/spool.h"
#include "formats/file-private.h"

#define ZLIB_CONST
#include <zlib.h>

#define CHUNK (1 << 18)
#define MAX_GZIP_SIZE (INT64_C (16) << 30)
#define TOO_LARGE "it unpacks to 16 GiB or more; unpack it with gunzip first"

struct TsInflater {
  z_stream stream;
  int status;
  bool gzip;
  const uint8_t *start, *end;
};

bool
ts_is_gzip (const uint8_t *bytes, size_t size)
{
  return size > 3 && memcmp (bytes, "\x1f\x8b\x08", 3) == 0 && bytes[3] < 0x20;
}

TsInflater *
ts_inflater_new (GBytes *packed, bool gzip)
{
  TsInflater *inflater = g_new0 (TsInflater, 1);
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (packed, &size);

  inflater->gzip = gzip;
  inflater->stream.next_in = inflater->start = size > 0 ? bytes : (const uint8_t *) "";
  inflater->end = inflater->start + size;
  inflater->status = inflateInit2 (&inflater->stream, gzip ? MAX_WBITS + 32 : -MAX_WBITS);
  return inflater;
}

TsInflater *
ts_inflater_dup (TsInflater *inflater)
{
  TsInflater *copy = g_memdup2 (inflater, sizeof *inflater);
  int status = inflateCopy (&copy->stream, &inflater->stream);

  if (status != Z_OK) {
    copy->stream = (z_stream){ 0 };
    copy->status = status;
  }
  return copy;
}

void
ts_inflater_free (TsInflater *inflater)
{
  inflateEnd (&inflater->stream);
  g_free (inflater);
}

void
ts_inflater_skip_checksum (TsInflater *inflater)
{
  inflateValidate (&inflater->stream, 0);
}

int64_t
ts_inflater_read (TsInflater *inflater, void *bytes, int64_t size, GCancellable *cancellable,
                  GError **error)
{
  z_stream *stream = &inflater->stream;
  int64_t made = 0;

  for (stream->next_out = bytes; inflater->status == Z_OK && made < size;) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return -1;
    stream->avail_in = MIN (inflater->end - stream->next_in, CHUNK);
    stream->avail_out = MIN (size - made, CHUNK);
    inflater->status = inflate (stream, Z_NO_FLUSH);
    made = stream->next_out - (uint8_t *) bytes;
    /* Gzipped files that are joined are one file. */
    if (inflater->status == Z_STREAM_END && inflater->gzip
        && ts_is_gzip (stream->next_in, inflater->end - stream->next_in))
      inflater->status = inflateReset (stream);
  }
  if (inflater->status == Z_OK || inflater->status == Z_STREAM_END)
    return made;

  if (inflater->status == Z_BUF_ERROR)
    ts_format_error (error, "it is truncated: the compressed data ends too soon");
  else if (inflater->status == Z_MEM_ERROR)
    g_set_error_literal (error, TS_ERROR, TS_ERROR_MEMORY, "there is no memory to unpack it");
  else
    ts_format_error (error, "the compressed data is damaged: %s",
                     stream->msg != NULL ? stream->msg : zError (inflater->status));
  return -1;
}

/* Unpacks up to `limit` bytes, and returns how many there were, or -1. `spool` may be NULL. */
static int64_t
pour (TsInflater *inflater, int64_t limit, TsSpool *spool, uint32_t *crc, const TsMonitor *monitor,
      GError **error)
{
  g_autofree uint8_t *chunk = g_malloc (CLAMP (limit, 1, CHUNK));
  int64_t total = 0;

  do {
    int64_t made = ts_inflater_read (inflater, chunk, MIN (limit - total, CHUNK),
                                     ts_monitor_get_cancellable (monitor), error);

    if (made < 0 || (spool != NULL && !ts_spool_append (spool, chunk, made, error))
        || !ts_monitor_update (monitor,
                               (double) (inflater->stream.next_in - inflater->start)
                                   / (double) MAX (inflater->end - inflater->start, 1),
                               error))
      return -1;
    if (crc != NULL)
      *crc = crc32_z (*crc, chunk, made);
    total += made;
  } while (inflater->status == Z_OK && total < limit);
  return total;
}

int64_t
ts_inflater_finish (TsInflater *inflater, int64_t expected, const TsMonitor *monitor,
                    GError **error)
{
  int64_t size = pour (inflater, expected + MAX_GZIP_SIZE, NULL, NULL, monitor, error);

  return size < expected + MAX_GZIP_SIZE || ts_format_error (error, TOO_LARGE) ? size : -1;
}

GBytes *
ts_inflate (GBytes *packed, bool gzip, int64_t limit, uint32_t *crc, const TsMonitor *monitor,
            GError **error)
{
  g_autoptr (TsInflater) inflater = ts_inflater_new (packed, gzip);
  g_autoptr (TsSpool) spool = ts_spool_new ();

  if (pour (inflater, limit, spool, crc, monitor, error) < 0)
    return NULL;
  return ts_spool_finish (spool, error);
}

GBytes *
ts_gunzip (GBytes *packed, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GBytes) bytes = ts_inflate (packed, true, MAX_GZIP_SIZE, NULL, monitor, error);

  if (bytes != NULL && (int64_t) g_bytes_get_size (bytes) == MAX_GZIP_SIZE) {
    ts_format_error (error, TOO_LARGE);
    return NULL;
  }
  return g_steal_pointer (&bytes);
}

/* ts_file_open() takes off one layer of gzip, so only a second one is ever listed. */
static bool
refuse (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return ts_format_error (error, "it is gzipped twice, or is named .gz twice; unpack it first");
}

const TsFormat ts_gzip_format = { "gzip", "gz", ts_is_gzip, refuse };
