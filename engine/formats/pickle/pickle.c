/* A file of Python's pickle or joblib. */
#include "formats/archive/inflate.h"
#include "formats/pickle/walk.h"

#include <zlib.h>

#define MAX_UNPACKED (INT64_C (16) << 30)
#define MAX_PICKLES 100000

#define MAGIC(text)                                                                                \
  {                                                                                                \
    text, sizeof (text) - 1                                                                        \
  }

typedef struct {
  const char *bytes;
  size_t size;
} Magic;

static bool
starts_with (const uint8_t *bytes, size_t size, Magic magic)
{
  return size >= magic.size && memcmp (bytes, magic.bytes, magic.size) == 0;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  /* Protocols 0 and 1 have no signature, but a dict, a list or an array starts in few ways. */
  static const Magic starts[] = {
    MAGIC ("(dp0\n"),  MAGIC ("(dp1\n"),   MAGIC ("(lp0\n"),      MAGIC ("(lp1\n"),
    MAGIC ("}q\0("),   MAGIC ("}q\1("),    MAGIC ("]q\0("),       MAGIC ("]q\1("),
    MAGIC ("cnumpy."), MAGIC ("(cnumpy."), MAGIC ("ccopy_reg\n"), MAGIC ("ccollections\n"),
  };

  for (size_t i = 0; i < G_N_ELEMENTS (starts); i++)
    if (starts_with (bytes, size, starts[i]))
      return true;
  return size > 3 && bytes[0] == 0x80 && bytes[1] >= 2 && bytes[1] <= 5 && bytes[2] != 0
         && strchr ("\x95}])(cXUTBC\x8a\x8c\x8f", bytes[2]) != NULL;
}

/* joblib compresses with zlib unless it is told otherwise. */
static GBytes *
unpack (GBytes *contents, const TsMonitor *monitor, GError **error)
{
  static const struct {
    Magic magic;
    const char *name;
  } others[] = {
    { MAGIC ("BZh"), "bzip2" },
    { MAGIC ("\xfd"
             "7zXZ"),
      "xz" },
    { MAGIC ("]\0\0"), "LZMA" },
    { MAGIC ("\4\x22\x4d\x18"), "LZ4" },
    { MAGIC ("\x28\xb5\x2f\xfd"), "Zstandard" },
    { MAGIC ("ZF0x"), "a joblib before 0.10" },
  };
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);

  for (size_t i = 0; i < G_N_ELEMENTS (others); i++)
    if (starts_with (bytes, size, others[i].magic)) {
      ts_format_error (error, "it is compressed with %s; unpack it, or save it with gzip or zlib",
                       others[i].name);
      return NULL;
    }
  if (size < 6 || bytes[0] != 0x78 || ts_read_be (bytes, 2) % 31 != 0)
    return g_bytes_ref (contents);

  g_autoptr (GBytes) deflated = g_bytes_new_from_bytes (contents, 2, size - 6);
  g_autoptr (GBytes) unpacked = ts_inflate (deflated, false, MAX_UNPACKED, NULL, monitor, error);
  if (unpacked == NULL)
    return NULL;
  if (adler32_z (1, g_bytes_get_data (unpacked, NULL), g_bytes_get_size (unpacked))
      == ts_read_be (bytes + size - 4, 4))
    return g_steal_pointer (&unpacked);
  ts_format_error (error, "it is damaged, or over 16 GiB unpacked: its checksum is wrong");
  return NULL;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GBytes) unpacked = unpack (contents, monitor, error);
  g_autoptr (TsPickle) pickle = unpacked != NULL ? ts_pickle_new (unpacked) : NULL;
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (TsPickled));
  TsPickled value;

  if (pickle == NULL || !ts_pickle_load (pickle, &value, monitor, error))
    return false;

  /* Several dumps into one file are listed like a list of them. */
  size_t size = g_bytes_get_size (unpacked), end;
  do {
    g_array_append_val (values, value);
    end = pickle->position;
  } while (end < size && values->len < MAX_PICKLES
           && ts_pickle_load (pickle, &value, monitor, NULL));
  if (end < size)
    ts_file_warn (file, "%zu bytes after the last whole pickle are ignored", size - end);

  TsPickledItems items = { (TsPickled *) (void *) values->data, values->len };
  value = values->len > 1 ? (TsPickled){ TS_PICKLED_LIST, .items = &items } : items.v[0];
  return ts_monitor_update (monitor, 1, error)
         && ts_pickle_add_members (file, pickle, NULL, value, monitor, error)
         && ts_file_review_members (file, error);
}

const TsFormat ts_pickle_format = { "pickle", "pkl pickle joblib", recognise, list };
