/* IDX, the big-endian format of MNIST. */
#include "formats/archive/inflate.h"
#include "formats/archive/packed.h"
#include "formats/file-private.h"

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
parse_header (GBytes *contents, TsLayout *layout, GError **error)
{
  uint8_t header[MAX_HEADER] = { 0 };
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
  TsPacked packed;
  TsLayout layout;
} Gzipped;

static TsArray *
read_gzipped (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Gzipped *idx = data;
  g_autoptr (GBytes) bytes = ts_packed_read (&idx->packed, monitor, error);

  return bytes != NULL ? ts_array_new_from_layout (bytes, &idx->layout, error) : NULL;
}

static TsArray *
open_gzipped (gpointer data, GError **error)
{
  const Gzipped *idx = data;
  g_autoptr (TsArraySource) source = ts_packed_open (&idx->packed);

  return ts_array_new_from_source (source, &idx->layout, error);
}

static void
free_gzipped (gpointer data)
{
  g_bytes_unref (((Gzipped *) data)->packed.bytes);
  g_free (data);
}

static bool
list_gzipped (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  Gzipped idx = { { contents, TS_PACKING_GZIP } };
  g_autoptr (GBytes) head = ts_packed_read_head (&idx.packed, MAX_HEADER, error);

  if (head == NULL || !parse_header (head, &idx.layout, error)
      || !ts_layout_get_end (&idx.layout, &idx.packed.size, error))
    return false;
  if (idx.packed.size / TS_MAX_DEFLATE_RATIO > (int64_t) g_bytes_get_size (contents))
    return ts_format_error (error,
                            "it is truncated: it cannot unpack to the %" G_GINT64_FORMAT
                            " bytes that its header asks for",
                            idx.packed.size);

  TsMember member = { .dtype = idx.layout.dtype, .shape = { idx.layout.shape, idx.layout.rank } };
  g_bytes_ref (contents);
  ts_file_add_member (file, &member, read_gzipped, g_memdup2 (&idx, sizeof idx), free_gzipped);
  if (ts_packed_wants_blocks (&idx.packed))
    ts_file_offer_blocks (file, open_gzipped);
  return true;
}

const TsFormat ts_idx_format = { "IDX", "idx idx1-ubyte idx3-ubyte", recognise, list };
const TsFormatHooks ts_idx_hooks = { .list_gzipped = list_gzipped };
