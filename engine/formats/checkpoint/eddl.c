/* EDDL's .bin: an int32 rank, int32 sizes and float32 values. */
#include "formats/file-private.h"

static TsArray *
parse (GBytes *contents, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  int64_t rank = size >= 4 ? (int32_t) ts_read_le (bytes, 4) : 0, end;
  TsLayout layout = { .dtype = TS_FLOAT32, .rank = (int) rank, .offset = 4 + 4 * rank };

  if (rank < 1 || rank > TS_MAX_RANK || layout.offset > (int64_t) size) {
    ts_format_error (error, "its header gives a rank of %d in %zu bytes", (int) rank, size);
    return NULL;
  }
  for (int64_t axis = 0; axis < rank; axis++)
    layout.shape[axis] = (int32_t) ts_read_le (bytes + 4 + 4 * axis, 4);
  if (!ts_layout_get_end (&layout, &end, error))
    return NULL;

  /* With no magic number, the length is all that tells this from any other .bin. */
  if (MAX (end, layout.offset) < (int64_t) size) {
    ts_format_error (error, "its header accounts for only %" G_GINT64_FORMAT " of %zu bytes",
                     MAX (end, layout.offset), size);
    return NULL;
  }
  return ts_array_new_from_layout (contents, &layout, error);
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (TsArray) array = parse (contents, &cause);

  if (array == NULL)
    return ts_format_error (error, "it is not an EDDL tensor: %s (name it .raw to see its bytes)",
                            cause->message);
  ts_file_add_array (file, NULL, array, NULL);
  return true;
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  TsArray *array = arrays[0];
  int32_t header[1 + TS_MAX_RANK] = { array->rank };

  if (array->rank == 0)
    return ts_format_error (error, "EDDL takes no tensor of rank 0");
  for (int axis = 0; axis < array->rank; axis++) {
    if (array->shape[axis] > G_MAXINT32)
      return ts_format_error (error, "EDDL takes no axis longer than %d", G_MAXINT32);
    header[1 + axis] = (int32_t) array->shape[axis];
  }
  return ts_require_exact (array, TS_FLOAT32, error)
         && ts_output_write (output, header, (1 + array->rank) * sizeof *header, error)
         && ts_output_write_elements (output, array, TS_FLOAT32, error);
}

const TsFormat ts_eddl_format = { "EDDL", "bin", NULL, list, write_file };
