/* IDX, the big-endian format of MNIST. */
#include "formats/archive/inflate.h"
#include "formats/file-private.h"

#define MAX_DEFLATE_RATIO 1032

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
parse_header (GBytes *contents, TsLayout *layout, GError **error)
{
  uint8_t header[TS_IDX_MAX_HEADER] = { 0 };
  size_t size = MIN (g_bytes_get_size (contents), sizeof header);

  memcpy (header, g_bytes_get_data (contents, NULL), size);
  if (!recognise (header, size))
    return ts_format_error (error, "it does not start with the header of an IDX file");

  *layout = (TsLayout){ .dtype = get_dtype (header[2]), .swapped = true, .rank = header[3] };
  layout->offset = 4 + 4 * layout->rank;
  if ((size_t) layout->offset > size)
    return ts_format_error (error, "it is truncated: the header ends after %zu bytes", size);
  for (int64_t axis = 0; axis < layout->rank; axis++)
    layout->shape[axis] = GUINT32_FROM_BE (ts_read_le (header + 4 + 4 * axis, 4));
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  TsLayout layout;

  if (!parse_header (contents, &layout, error))
    return false;

  g_autoptr (TsArray) array = ts_array_new_from_layout (contents, &layout, error);
  if (array != NULL)
    ts_file_add_array (file, NULL, array, NULL);
  return array != NULL;
}

typedef struct {
  GBytes *packed;
  TsLayout layout;
  int64_t size;
} Gzipped;

static TsArray *
read_gzipped (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Gzipped *idx = data;
  /* Asking for a byte more takes zlib on to the checksum. */
  g_autoptr (GBytes) bytes = ts_inflate (idx->packed, true, idx->size + 1, NULL, monitor, error);

  return bytes != NULL ? ts_array_new_from_layout (bytes, &idx->layout, error) : NULL;
}

static void
free_gzipped (gpointer data)
{
  g_bytes_unref (((Gzipped *) data)->packed);
  g_free (data);
}

bool
ts_idx_list_gzipped (TsFile *file, GBytes *head, GBytes *packed, GError **error)
{
  Gzipped idx = { 0 };

  if (!parse_header (head, &idx.layout, error)
      || !ts_layout_get_end (&idx.layout, &idx.size, error))
    return false;
  if (idx.size / MAX_DEFLATE_RATIO > (int64_t) g_bytes_get_size (packed))
    return ts_format_error (error,
                            "it is truncated: it cannot unpack to the %" G_GINT64_FORMAT
                            " bytes that its header asks for",
                            idx.size);

  TsMember member = { .dtype = idx.layout.dtype, .shape = { idx.layout.shape, idx.layout.rank } };
  idx.packed = g_bytes_ref (packed);
  ts_file_add_member (file, &member, read_gzipped, g_memdup2 (&idx, sizeof idx), free_gzipped);
  return true;
}

const TsFormat ts_idx_format = { "IDX", "idx idx1-ubyte idx3-ubyte", recognise, list };
