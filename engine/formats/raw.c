/* Bare little-endian values in row-major order, with no header. */
#include "formats/file-private.h"

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsArray) array =
      ts_array_new (contents, 0, TS_UINT8, TS_INTS ((int64_t) g_bytes_get_size (contents)), error);

  if (array != NULL)
    ts_file_add_array (file, NULL, array,
                       "The file has no header. Read its bytes as the type that you saved.");
  return array != NULL;
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  return ts_output_write_elements (output, arrays[0], TS_DTYPE_AUTO, error);
}

const TsFormat ts_raw_format = { "raw", "raw", NULL, list, write_file };
