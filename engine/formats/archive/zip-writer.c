/* Every entry is ZIP64, as NumPy's are, so that small files take the same path as large ones. */
#include "formats/archive/zip.h"

#include <zlib.h>

#define VERSION 45
#define UTF8_NAMES 0x800
#define FIRST_DATE 0x21 /* 1980-01-01: the same arrays give the same bytes */
#define PADDING_ID 0xD935
#define ALIGNMENT 64

struct TsZipWriter {
  TsOutput *output;
  GString *directory;
  uint64_t count;
};

TsZipWriter *
ts_zip_writer_new (TsOutput *output)
{
  TsZipWriter writer = { output, g_string_new (NULL) };

  return g_memdup2 (&writer, sizeof writer);
}

void
ts_zip_writer_free (TsZipWriter *writer)
{
  g_string_free (writer->directory, TRUE);
  g_free (writer);
}

static void
put (GString *record, uint64_t value, int size)
{
  g_string_append_len (record, (const char *) &value, size);
}

static bool
add_to_checksum (const void *bytes, size_t size, gpointer data, GError **error)
{
  uint32_t *crc = data;

  *crc = crc32_z (*crc, bytes, size);
  return true;
}

/* The fields that the local and the central header share. */
static void
put_common (GString *record, const char *name, uint32_t crc, size_t extra_size)
{
  put (record, VERSION, 2);
  put (record, UTF8_NAMES, 2);
  put (record, 0, 4); /* stored, at midnight */
  put (record, FIRST_DATE, 2);
  put (record, crc, 4);
  put (record, G_MAXUINT64, 8); /* both sizes are in the extra field */
  put (record, strlen (name), 2);
  put (record, extra_size, 2);
}

static void
put_zip64_extra (GString *record, const uint64_t *numbers, uint64_t count)
{
  put (record, 1, 2);
  put (record, 8 * count, 2);
  for (uint64_t i = 0; i < count; i++)
    put (record, numbers[i], 8);
}

bool
ts_zip_writer_add (TsZipWriter *writer, const char *name,
                   bool (*write) (TsOutput *output, TsArray *array, GError **error), TsArray *array,
                   GError **error)
{
  const TsMonitor *monitor = writer->output->monitor;
  uint32_t crc = 0;
  TsOutput trial = { add_to_checksum, &crc,
                     .monitor = TS_MONITOR (monitor != NULL ? monitor->cancellable : NULL) };

  if (strlen (name) > G_MAXUINT16)
    return ts_format_error (error, "a name is longer than %d bytes", G_MAXUINT16);
  if (!write (&trial, array, error))
    return false;

  uint64_t numbers[3] = { trial.position, trial.position, writer->output->position };
  size_t padding = -(numbers[2] + 30 + strlen (name) + 20 + 4) % ALIGNMENT;
  g_autoptr (GString) local = g_string_new ("PK\3\4");

  put_common (local, name, crc, 20 + 4 + padding);
  g_string_append (local, name);
  put_zip64_extra (local, numbers, 2);
  put (local, PADDING_ID, 2);
  put (local, padding, 2);
  g_string_append_len (local, (const char[ALIGNMENT]){ 0 }, (gssize) padding);

  GString *central = g_string_append (writer->directory, "PK\1\2");
  put (central, 3 << 8 | VERSION, 2); /* made on Unix */
  put_common (central, name, crc, 28);
  put (central, 0, 6); /* no comment, the first disk, binary */
  put (central, UINT64_C (0100644) << 16, 4);
  put (central, G_MAXUINT32, 4);
  g_string_append (central, name);
  put_zip64_extra (central, numbers, 3);
  writer->count++;

  return ts_output_write (writer->output, local->str, local->len, error)
         && write (writer->output, array, error);
}

bool
ts_zip_writer_finish (TsZipWriter *writer, GError **error)
{
  GString *end = writer->directory;
  uint64_t offset = writer->output->position, size = end->len;

  /* NumPy knows an empty archive by its starting with the plain end record. */
  if (writer->count > 0) {
    g_string_append (end, "PK\6\6");
    put (end, 44, 8);
    put (end, VERSION << 16 | VERSION, 4);
    put (end, 0, 8);
    put (end, writer->count, 8);
    put (end, writer->count, 8);
    put (end, size, 8);
    put (end, offset, 8);

    g_string_append (end, "PK\6\7");
    put (end, 0, 4);
    put (end, offset + size, 8);
    put (end, 1, 4);
  }

  g_string_append (end, "PK\5\6");
  put (end, 0, 4);
  put (end, MIN (writer->count, G_MAXUINT16), 2);
  put (end, MIN (writer->count, G_MAXUINT16), 2);
  put (end, MIN (size, G_MAXUINT32), 4);
  put (end, MIN (offset, G_MAXUINT32), 4);
  put (end, 0, 2);
  return ts_output_write (writer->output, end->str, end->len, error);
}
