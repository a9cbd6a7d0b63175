/* IDX, the big-endian format of MNIST. */
#include "formats/archive/inflate.h"
#include "formats/archive/stored.h"

#define MAX_HEADER (4 + 4 * TS_MAX_RANK)

static TsDType
get_dtype (uint8_t code)
{
  static const TsDType dtypes[] = { TS_UINT8, TS_INT8,    TS_DTYPE_AUTO, TS_INT16,
                                    TS_INT32, TS_FLOAT32, TS_FLOAT64 };

  return code >= 8 && code <= 14 ? dtypes[code - 8] : TS_DTYPE_AUTO;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 4 && bytes[0] == 0 && bytes[1] == 0 && get_dtype (bytes[2]) != TS_DTYPE_AUTO
         && bytes[3] >= 1 && bytes[3] <= TS_MAX_RANK;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  bool gzipped = ts_is_gzip (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents));
  uint8_t header[MAX_HEADER];

  if (!ts_read_header (contents, gzipped, header, sizeof header, 0, error))
    return false;
  if (!recognise (header, sizeof header))
    return ts_format_error (error, "it does not start with the header of an IDX file");

  TsLayout layout = { .dtype = get_dtype (header[2]), .swapped = true, .rank = header[3] };
  layout.offset = 4 + 4 * layout.rank;
  for (int64_t axis = 0; axis < layout.rank; axis++)
    layout.shape[axis] = (int64_t) ts_read_be (header + 4 + 4 * axis, 4);
  return ts_read_header (contents, gzipped, header, sizeof header, layout.offset, error)
         && ts_file_add_stored (file, NULL, contents, gzipped, &layout, error);
}

const TsFormat ts_idx_format = { "IDX", "idx idx1-ubyte idx3-ubyte", recognise, list };
const TsFormatHooks ts_idx_hooks = { .list_gzipped = list };
