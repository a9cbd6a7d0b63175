#include "formats/archive/inflate.h"
#include "formats/archive/zip.h"

#define END_SIZE 22
#define LOCATOR_SIZE 20
#define END64_SIZE 56
#define CENTRAL_SIZE 46
#define LOCAL_SIZE 30

typedef struct {
  GBytes *owner;
  const uint8_t *bytes;
  uint64_t size;
} Archive;

/* The record at `offset`, if it has that signature and fits. */
static const uint8_t *
get_record (const Archive *zip, uint64_t offset, const char *signature, uint64_t size)
{
  if (offset > zip->size || size > zip->size - offset)
    return NULL;
  return memcmp (zip->bytes + offset, signature, 4) == 0 ? zip->bytes + offset : NULL;
}

static bool
find_directory (const Archive *zip, uint64_t *offset, uint64_t *count, GError **error)
{
  for (uint64_t back = END_SIZE; back <= MIN (zip->size, END_SIZE + G_MAXUINT16); back++) {
    uint64_t at = zip->size - back;
    const uint8_t *end = get_record (zip, at, "PK\5\6", END_SIZE);

    if (end == NULL)
      continue;

    const uint8_t *locator = get_record (zip, at - LOCATOR_SIZE, "PK\6\7", LOCATOR_SIZE);
    const uint8_t *end64 = locator != NULL
                               ? get_record (zip, ts_read_le (locator + 8, 8), "PK\6\6", END64_SIZE)
                               : NULL;

    *count = end64 != NULL ? ts_read_le (end64 + 32, 8) : ts_read_le (end + 10, 2);
    *offset = end64 != NULL ? ts_read_le (end64 + 48, 8) : ts_read_le (end + 16, 4);
    return *count <= TS_MAX_MEMBERS
           || ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
  }
  return ts_format_error (error, "it is truncated, or is no ZIP archive: the directory at its end "
                                 "is missing");
}

/* Of the unpacked size, packed size and offset, those that overflowed are in an extra field. */
static void
read_zip64_extra (const uint8_t *extra, uint64_t size, uint64_t numbers[3])
{
  for (uint64_t at = 0; at + 4 <= size;) {
    uint64_t id = ts_read_le (extra + at, 2), end = at + 4 + ts_read_le (extra + at + 2, 2);

    at += 4;
    for (int i = 0; id == 1 && i < 3; i++)
      if (numbers[i] == G_MAXUINT32 && at + 8 <= MIN (end, size)) {
        numbers[i] = ts_read_le (extra + at, 8);
        at += 8;
      }
    at = end;
  }
}

static const char *
locate_entry (const Archive *zip, const uint8_t *central, const uint64_t numbers[3],
              TsZipEntry *entry)
{
  uint64_t size = numbers[0], packed_size = numbers[1], method = ts_read_le (central + 10, 2);
  const uint8_t *local = get_record (zip, numbers[2], "PK\3\4", LOCAL_SIZE);

  if (central[8] & 1)
    return "it is encrypted";
  if (method != 0 && method != 8)
    return "it is compressed by a ZIP method other than deflate; save it with numpy.savez";
  if (local == NULL)
    return "the ZIP directory is damaged: it points to no entry";

  uint64_t start =
      numbers[2] + LOCAL_SIZE + ts_read_le (local + 26, 2) + ts_read_le (local + 28, 2);
  if (start > zip->size || packed_size > zip->size - start)
    return "it is truncated: its bytes run past the end of the archive";
  if (method == 0 ? size != packed_size : size / TS_MAX_DEFLATE_RATIO > packed_size)
    return "the ZIP directory is damaged: the sizes in bytes disagree";

  entry->packed = (TsPacked){ g_bytes_new_from_bytes (zip->owner, start, packed_size),
                              method == 8 ? TS_PACKING_DEFLATE : TS_PACKING_NONE, (int64_t) size,
                              ts_read_le (central + 16, 4) };
  return NULL;
}

static void
clear_entry (gpointer data)
{
  TsZipEntry *entry = data;

  g_free (entry->name);
  g_clear_pointer (&entry->packed.bytes, g_bytes_unref);
}

GArray *
ts_zip_list (GBytes *archive, GError **error)
{
  Archive zip = { archive, g_bytes_get_data (archive, NULL), g_bytes_get_size (archive) };
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (TsZipEntry));
  uint64_t offset = 0, count = 0;

  g_array_set_clear_func (entries, clear_entry);
  if (!find_directory (&zip, &offset, &count, error))
    return NULL;

  for (uint64_t i = 0; i < count; i++) {
    const uint8_t *central = get_record (&zip, offset, "PK\1\2", CENTRAL_SIZE);
    uint64_t name_size = central != NULL ? ts_read_le (central + 28, 2) : 0;
    uint64_t extra_size = central != NULL ? ts_read_le (central + 30, 2) : 0;

    if (central == NULL || CENTRAL_SIZE + name_size + extra_size > zip.size - offset) {
      ts_format_error (error, "the ZIP directory is damaged at entry %" G_GUINT64_FORMAT, i + 1);
      return NULL;
    }

    TsZipEntry entry = { g_strndup ((const char *) central + CENTRAL_SIZE, name_size) };
    uint64_t numbers[3] = { ts_read_le (central + 24, 4), ts_read_le (central + 20, 4),
                            ts_read_le (central + 42, 4) };

    read_zip64_extra (central + CENTRAL_SIZE + name_size, extra_size, numbers);
    entry.problem = locate_entry (&zip, central, numbers, &entry);
    g_array_append_val (entries, entry);
    offset += CENTRAL_SIZE + name_size + extra_size + ts_read_le (central + 32, 2);
  }
  return g_steal_pointer (&entries);
}

bool
ts_zip_has_entry (const uint8_t *bytes, size_t size, const char *name)
{
  Archive zip = { NULL, bytes, size };
  uint64_t offset = 0, count = 0, length = strlen (name);
  const uint8_t *central;

  if (get_record (&zip, 0, "PK\3\4", LOCAL_SIZE) == NULL
      || !find_directory (&zip, &offset, &count, NULL))
    return false;
  while ((central = get_record (&zip, offset, "PK\1\2", CENTRAL_SIZE)) != NULL) {
    uint64_t name_size = ts_read_le (central + 28, 2);

    if (CENTRAL_SIZE + name_size > size - offset)
      return false;

    const uint8_t *end = central + CENTRAL_SIZE + name_size;
    if (name_size >= length && memcmp (end - length, name, length) == 0
        && (name_size == length || *(end - length - 1) == '/'))
      return true;
    offset +=
        CENTRAL_SIZE + name_size + ts_read_le (central + 30, 2) + ts_read_le (central + 32, 2);
  }
  return false;
}
