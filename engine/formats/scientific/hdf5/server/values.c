/* Reading a dataset's values, and its stored chunks. */
#include "formats/scientific/hdf5/server/fields.h"
#include "formats/scientific/hdf5/server/files.h"
#include "formats/scientific/hdf5/server/requests.h"

#define MAX_BOX_SIZE (INT64_C (1) << 30)
#define SLOWEST_TEXTS_PER_SECOND 2000
#define SLOWEST_BYTES_PER_SECOND (2 << 20)

typedef struct {
  int rank;
  int64_t start[TS_MAX_RANK], count[TS_MAX_RANK], shape[TS_MAX_RANK];
} Box;

static bool
find_box (hid_t dataset, GVariant *request, Box *box, GError **error)
{
  Chunk chunk;

  if (!check_storage (dataset, &chunk, error))
    return false;

  g_auto (Handle) space = H5Dget_space (dataset);
  box->rank = H5Sget_simple_extent_dims (space, (hsize_t *) box->shape, NULL);
  return (ts_hdf5_get_sizes (request, "start", box->start) == box->rank
          && ts_hdf5_get_sizes (request, "count", box->count) == box->rank)
         || ts_format_error (error, "it was rewritten while in use; load it again");
}

static bool
measure (int rank, const int64_t *shape, hid_t type, int64_t *size, GError **error)
{
  *size = (int64_t) H5Tget_size (type);
  for (int axis = 0; axis<rank && * size> 0; axis++)
    if (__builtin_mul_overflow (*size, shape[axis], size))
      *size = -1;
  if (*size <= 0 || *size > MAX_BOX_SIZE)
    return ts_format_error (error, "a piece of it is above the limit of 1 GiB");
  allow_time (5 * USUAL_SECONDS + *size / SLOWEST_BYTES_PER_SECOND);
  return true;
}

/* libhdf5 leaves alone what lies outside the dataset, and sometimes what was never written. */
static void
fill (hid_t dataset, hid_t type, uint8_t *values, int64_t size)
{
  g_auto (Handle) settings = H5Dget_create_plist (dataset);
  int64_t item_size = (int64_t) H5Tget_size (type);

  memset (values, 0, item_size);
  H5Pget_fill_value (settings, type, values);
  for (int64_t done = item_size; done < size; done *= 2)
    memcpy (values + done, values, MIN (done, size - done));
}

static bool
read_values (hid_t dataset, hid_t type, const Box *box, void *values, GError **error)
{
  hsize_t inside[H5S_MAX_RANK], origin[H5S_MAX_RANK] = { 0 };

  for (int axis = 0; axis < box->rank; axis++) {
    if (box->start[axis] >= box->shape[axis])
      return true;
    inside[axis] = MIN (box->count[axis], box->shape[axis] - box->start[axis]);
  }

  g_auto (Handle) from = H5Dget_space (dataset);
  g_auto (Handle) to = H5Screate_simple (box->rank, (const hsize_t *) box->count, NULL);
  if (box->rank > 0
      && (H5Sselect_hyperslab (from, H5S_SELECT_SET, (hsize_t *) box->start, NULL, inside, NULL) < 0
          || H5Sselect_hyperslab (to, H5S_SELECT_SET, origin, NULL, inside, NULL) < 0))
    return fail (error);
  return H5Dread (dataset, type, to, from, H5P_DEFAULT, values) >= 0 || fail (error);
}

GBytes *
read_box (hid_t dataset, GVariant *request, GVariantBuilder *reply, GError **error)
{
  g_auto (Handle) type = H5Dget_type (dataset);
  g_autoptr (GArray) fields = list_fields (type);
  uint64_t position = ts_hdf5_get_int (request, "field", 0);
  int64_t size;
  Box box;

  if (position >= fields->len) {
    ts_format_error (error, "it was rewritten while in use; load it again");
    return NULL;
  }

  Field *field = &g_array_index (fields, Field, position);
  g_autofree uint8_t *values =
      find_box (dataset, request, &box, error)
              && measure (box.rank, box.count, field->memory_type, &size, error)
          ? ts_allocate_bytes (size, error)
          : NULL;
  if (values == NULL)
    return NULL;
  if (field->kind == TS_HDF5_FIELD_FIXED) {
    fill (dataset, field->memory_type, values, size);
  } else {
    memset (values, 0, size);
    allow_time (USUAL_SECONDS + size / (int64_t) sizeof (char *) / SLOWEST_TEXTS_PER_SECOND);
  }
  if (!read_values (dataset, field->memory_type, &box, values, error))
    return NULL;

  GBytes *payload =
      field->kind == TS_HDF5_FIELD_TEXT
          ? pad_texts ((char **) values, size / sizeof (char *), &field->item_size, error)
          : g_bytes_new_take (g_steal_pointer (&values), size);
  ts_hdf5_put_int (reply, "item_size", field->item_size);
  return payload;
}

/* Makes room for a chunk at the end of the payload, and returns where its bytes go. */
static uint8_t *
reserve (GByteArray *payload, guint start, uint64_t size)
{
  g_byte_array_set_size (payload, start + sizeof (TsHdf5Chunk) + size);
  return payload->data + start + sizeof (TsHdf5Chunk);
}

/* No call tells in every version whether a chunk is absent or its index is damaged. So wherever the
 * stored bytes cannot be had, libhdf5 reads the values, and gives either the fill or the cause. */
static bool
append_chunk (hid_t dataset, hid_t type, const Box *chunk, int64_t size, GByteArray *payload,
              GError **error)
{
  const hsize_t *start = (const hsize_t *) chunk->start;
  size_t item_size = H5Tget_size (type);
  guint place = payload->len;
  TsHdf5Chunk head = { 0 };
  hsize_t stored = 0;

  if (H5Dget_chunk_storage_size (dataset, start, &stored) >= 0 && stored > 0) {
    head.size = stored;
    if (stored > 2 * (hsize_t) size + 4096 || stored + place > G_MAXINT)
      return ts_format_error (error, "it is damaged: it claims %" G_GUINT64_FORMAT " bytes",
                              head.size);
#if H5_VERS_MAJOR >= 2
    if (H5Dread_chunk1 (dataset, H5P_DEFAULT, start, &head.skipped,
                        reserve (payload, place, stored))
        < 0)
#else
    if (H5Dread_chunk (dataset, H5P_DEFAULT, start, &head.skipped, reserve (payload, place, stored))
        < 0)
#endif
      return fail (error);
  } else {
    uint8_t *values = reserve (payload, place, size);

    fill (dataset, type, values, size);
    if (!read_values (dataset, type, chunk, values, error))
      return false;
    head.skipped = G_MAXUINT32;
    head.is_constant = memcmp (values, values + item_size, size - item_size) == 0;
    head.size = head.is_constant ? item_size : (size_t) size;
    reserve (payload, place, head.size);
  }
  memcpy (payload->data + place, &head, sizeof head);
  return true;
}

GBytes *
fetch_chunks (hid_t dataset, GVariant *request, GError **error)
{
  g_auto (Handle) type = H5Dget_type (dataset);
  g_autoptr (GByteArray) payload = g_byte_array_new ();
  int64_t end[TS_MAX_RANK], size;
  Chunk sides;
  Box box;

  if (!find_box (dataset, request, &box, error) || !check_storage (dataset, &sides, error))
    return NULL;

  Box chunk = box;
  for (int axis = 0; axis < box.rank; axis++) {
    chunk.count[axis] = axis < sides.rank ? (int64_t) sides.sides[axis] : 0;
    end[axis] = MIN (box.start[axis] + box.count[axis], box.shape[axis]);
  }
  if (!measure (box.rank, chunk.count, type, &size, error))
    return NULL;
  do {
    if (!append_chunk (dataset, type, &chunk, size, payload, error))
      return NULL;
  } while (ts_hdf5_find_next_chunk (box.rank, box.start, end, chunk.count, chunk.start));
  return g_byte_array_free_to_bytes (g_steal_pointer (&payload));
}
