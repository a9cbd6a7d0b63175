/* ChAI's .chdata: records of an int64 rank, int64 sizes and floats. The first layout does not say
 * how wide the floats are; a later one puts their bits after the sizes. */
#include "formats/file-private.h"

#define MAX_RANK 6

typedef struct {
  bool says_bits;
  TsDType dtype;
} Reading;

/* In order of preference, should a file fit more than one. */
static const Reading readings[] = { { true, TS_FLOAT64 },
                                    { false, TS_FLOAT64 },
                                    { false, TS_FLOAT32 } };

static bool
read_integer (GBytes *contents, int64_t *offset, int64_t *value, GError **error)
{
  const uint8_t *bytes = g_bytes_get_region (contents, 8, *offset, 1);

  if (bytes == NULL)
    return ts_format_error (error, "it is truncated: its bytes end within a header");
  *value = (int64_t) ts_read_le (bytes, 8);
  *offset += 8;
  return true;
}

static bool
parse_record (GBytes *contents, Reading reading, int64_t *offset, TsLayout *layout, GError **error)
{
  int64_t rank = 0, bits = 0, end;

  if (!read_integer (contents, offset, &rank, error))
    return false;
  if (rank < 1 || rank > MAX_RANK)
    return ts_format_error (
        error, "the header gives a rank of %" G_GINT64_FORMAT ", and ChAI's is 1 to %d", rank,
        MAX_RANK);
  *layout = (TsLayout){ .dtype = reading.dtype, .rank = (int) rank };
  for (int axis = 0; axis < rank; axis++)
    if (!read_integer (contents, offset, &layout->shape[axis], error))
      return false;

  if (reading.says_bits) {
    if (!read_integer (contents, offset, &bits, error))
      return false;
    if (bits != 16 && bits != 32 && bits != 64)
      return ts_format_error (error, "the header gives no precision");
    layout->dtype = bits == 16 ? TS_FLOAT16 : bits == 32 ? TS_FLOAT32 : TS_FLOAT64;
  }
  layout->offset = *offset;
  if (!ts_layout_check (layout, (int64_t) g_bytes_get_size (contents), error)
      || !ts_layout_get_end (layout, &end, error))
    return false;
  *offset = MAX (*offset, end);
  return true;
}

/* Zero unless whole records fill the file. */
static guint
count_records (GBytes *contents, Reading reading, GError **error)
{
  guint count = 0;
  TsLayout layout;

  for (int64_t offset = 0; offset < (int64_t) g_bytes_get_size (contents); count++) {
    if (count == TS_MAX_MEMBERS)
      return ts_format_error (error, "it has more than %d records, the limit", TS_MAX_MEMBERS);
    if (!parse_record (contents, reading, &offset, &layout, error))
      return 0;
  }
  return count;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  const Reading *reading = readings;
  guint count = 0;
  int64_t offset = 0;

  for (size_t i = 0; count == 0 && i < G_N_ELEMENTS (readings); i++) {
    reading = &readings[i];
    count = count_records (contents, *reading, i + 1 == G_N_ELEMENTS (readings) ? error : NULL);
  }
  if (count == 0) {
    g_prefix_error (error, "its bytes are not whole records of float64, nor of float32: ");
    return false;
  }

  for (guint i = 0; i < count; i++) {
    g_autofree char *name = count > 1 ? g_strdup_printf ("%u", i) : NULL;
    TsLayout layout;

    if (!parse_record (contents, *reading, &offset, &layout, error))
      return false;

    g_autoptr (TsArray) array = ts_array_new_from_layout (contents, &layout, error);
    if (array == NULL)
      return false;
    ts_file_add_array (file, name, array, NULL);
  }
  return true;
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  if (count == 0)
    return ts_format_error (error, "a .chdata file needs at least one array");
  for (guint i = 0; i < count; i++) {
    int64_t rank = arrays[i]->rank;

    if (rank < 1 || rank > MAX_RANK)
      return ts_format_error (error, "ChAI takes a rank of 1 to %d, not %d", MAX_RANK, (int) rank);
    if (!ts_require_exact (arrays[i], TS_FLOAT64, error)
        || !ts_output_write (output, &rank, sizeof rank, error)
        || !ts_output_write (output, arrays[i]->shape, rank * sizeof (int64_t), error)
        || !ts_output_write_elements (output, arrays[i], TS_FLOAT64, error))
      return false;
  }
  return true;
}

const TsFormat ts_chdata_format = { "ChAI", "chdata", NULL, list, write_file, .holds_many = true };
