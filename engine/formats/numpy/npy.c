/* NumPy's file of one array. */
#include "formats/numpy/npy.h"

#include "formats/archive/inflate.h"
#include "formats/numpy/npy-header.h"
#include "formats/pickle/walk.h"

#define USUAL_HEADER_SIZE 128

typedef struct {
  GArray *fields;
  guint position;
  TsPacked packed;
} Reader;

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Reader *reader = data;
  g_autoptr (GBytes) bytes = ts_packed_read (&reader->packed, monitor, error);

  if (bytes == NULL)
    return NULL;
  return ts_npy_read_field (bytes, &g_array_index (reader->fields, TsNpyField, reader->position),
                            monitor, error);
}

static TsArray *
open_member (gpointer data, GError **error)
{
  const Reader *reader = data;
  const TsNpyField *field = &g_array_index (reader->fields, TsNpyField, reader->position);
  g_autoptr (TsArraySource) source = ts_packed_open (&reader->packed);

  return ts_array_new_from_source (source, &field->layout, error);
}

static void
free_reader (gpointer data)
{
  Reader *reader = data;

  g_array_unref (reader->fields);
  g_bytes_unref (reader->packed.bytes);
  g_free (reader);
}

void
ts_npy_add_members (TsFile *file, const char *name, GArray *fields, const TsPacked *packed)
{
  for (guint i = 0; i < fields->len; i++) {
    const TsNpyField *field = &g_array_index (fields, TsNpyField, i);
    g_autofree char *full_name =
        name != NULL ? g_strjoin (".", name, field->name, NULL) : g_strdup (field->name);
    Reader reader = { g_array_ref (fields), i, *packed };
    TsMember member = { .name = full_name,
                        .type_name = field->type_name,
                        .dtype = field->dtype,
                        .shape = { field->layout.shape, field->layout.rank },
                        .problem = field->problem,
                        .note = field->note };

    g_bytes_ref (packed->bytes);
    ts_file_add_member (file, &member, read_member, g_memdup2 (&reader, sizeof reader),
                        free_reader);
    if (field->encoding == TS_NPY_PLAIN && ts_packed_wants_blocks (packed))
      ts_file_offer_blocks (file, open_member);
  }
}

bool
ts_npy_is_pickled (GArray *fields)
{
  return fields->len > 0 && g_array_index (fields, TsNpyField, 0).is_pickled;
}

bool
ts_npy_add_pickled (TsFile *file, const char *name, const TsPacked *packed, size_t *memory,
                    const TsMonitor *monitor, GError **error)
{
  g_autoptr (GBytes) bytes = ts_packed_read (packed, monitor, error);
  size_t start = 0;

  return bytes != NULL
         && ts_npy_get_header_size (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                    &start, error)
         && ts_pickle_list (file, name, bytes, start, memory, monitor, error);
}

GArray *
ts_npy_read_header (const TsPacked *packed, GError **error)
{
  g_autoptr (GBytes) start = ts_packed_read_head (packed, USUAL_HEADER_SIZE, error);
  size_t size = 0;

  if (start == NULL
      || !ts_npy_get_header_size (g_bytes_get_data (start, NULL), g_bytes_get_size (start), &size,
                                  error))
    return NULL;

  g_autoptr (GBytes) head = size <= USUAL_HEADER_SIZE
                                ? g_bytes_ref (start)
                                : ts_packed_read_head (packed, (int64_t) size, error);
  if (head == NULL)
    return NULL;
  return ts_npy_parse_header (g_bytes_get_data (head, NULL), g_bytes_get_size (head), packed->size,
                              error);
}

static TsPacked
as_stored (GBytes *contents)
{
  return (TsPacked){ contents, TS_PACKING_NONE, (int64_t) g_bytes_get_size (contents) };
}

static GArray *
parse_file (TsPacked packed, GError **error)
{
  g_autoptr (GArray) fields = ts_npy_read_header (&packed, error);
  const char *problem = "its records have no fields";

  if (fields == NULL)
    return NULL;
  for (guint i = 0; i < fields->len; i++) {
    problem = g_array_index (fields, TsNpyField, i).problem;
    if (problem == NULL || ts_npy_is_pickled (fields))
      return g_steal_pointer (&fields);
  }
  ts_format_error (error, "%s", problem);
  return NULL;
}

static bool
list_packed (TsFile *file, TsPacked packed, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GArray) fields = parse_file (packed, error);

  if (fields == NULL)
    return false;
  if (ts_npy_is_pickled (fields))
    return ts_npy_add_pickled (file, NULL, &packed, &(size_t){ 0 }, monitor, error)
           && ts_file_review_members (file, error);
  ts_npy_add_members (file, NULL, fields, &packed);

  const TsNpyField *first = &g_array_index (fields, TsNpyField, 0);
  int64_t end, size = packed.size;
  if (first->name == NULL && ts_layout_get_end (&first->layout, &end, NULL)
      && size > MAX (end, first->layout.offset))
    ts_file_warn (file, "%" G_GINT64_FORMAT " bytes after the array are ignored",
                  size - MAX (end, first->layout.offset));
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return list_packed (file, as_stored (contents), monitor, error);
}

static bool
list_gzipped (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  TsPacked packed = { contents, TS_PACKING_GZIP, INT64_MAX };
  g_autoptr (GArray) fields = parse_file (packed, error);

  if (fields == NULL)
    return false;
  packed.size = 0;
  for (guint i = 0; i < fields->len; i++) {
    int64_t end;

    if (ts_layout_get_end (&g_array_index (fields, TsNpyField, i).layout, &end, NULL))
      packed.size = MAX (packed.size, end);
  }
  if (!ts_packed_wants_blocks (&packed) || ts_npy_is_pickled (fields)) {
    g_autoptr (GBytes) unpacked = ts_gunzip (contents, monitor, error);

    return unpacked != NULL && list (file, unpacked, monitor, error);
  }

  /* Gzip ends with the low bits of its size. If the header disagrees, only counting can tell. */
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  if (ts_read_le (bytes + size - 4, 4) != (uint32_t) packed.size
      || packed.size / TS_MAX_DEFLATE_RATIO > (int64_t) size) {
    g_autoptr (TsInflater) inflater = ts_inflater_new (contents, true);

    packed.size = ts_inflater_finish (inflater, packed.size, monitor, error);
  }
  return packed.size >= 0 && list_packed (file, packed, monitor, error);
}

TsArray *
ts_npy_read (GBytes *bytes, GError **error)
{
  g_autoptr (GArray) fields = parse_file (as_stored (bytes), error);

  if (fields == NULL)
    return NULL;
  if (fields->len > 1 || ts_npy_is_pickled (fields)) {
    ts_format_error (error, "it holds records or pickled objects, not one array");
    return NULL;
  }
  return ts_npy_read_field (bytes, &g_array_index (fields, TsNpyField, 0), NULL, error);
}

bool
ts_npy_write (TsOutput *output, TsArray *array, GError **error)
{
  g_autoptr (GString) header = g_string_new (NULL);

  ts_npy_append_header (header, array);
  return ts_output_write (output, header->str, header->len, error)
         && ts_output_write_elements (output, array, TS_DTYPE_AUTO, error);
}

typedef struct {
  GByteArray *pending;
  size_t size;
  TsSinkFunc sink;
  gpointer data;
} Chunker;

static bool
cut_chunks (const void *bytes, size_t size, gpointer data, GError **error)
{
  Chunker *chunker = data;
  GByteArray *pending = chunker->pending;

  for (size_t done = 0, n; done < size; done += n) {
    n = MIN (size - done, chunker->size - pending->len);
    g_byte_array_append (pending, (const uint8_t *) bytes + done, n);
    if (pending->len < chunker->size)
      continue;
    if (!chunker->sink (pending->data, pending->len, chunker->data, error))
      return false;
    g_byte_array_set_size (pending, 0);
  }
  return true;
}

bool
ts_npy_write_tensor (TsTensor *tensor, size_t chunk_size, TsSinkFunc sink, gpointer data,
                     GError **error)
{
  g_autoptr (TsArray) array = ts_array_new_sharing_tensor (tensor, error);
  g_autoptr (GByteArray) pending = g_byte_array_new ();
  TsOutput output = { cut_chunks, &(Chunker){ pending, chunk_size, sink, data } };

  return array != NULL && ts_npy_write (&output, array, error) && ts_array_check (array, error)
         && (pending->len == 0 || sink (pending->data, pending->len, data, error));
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= strlen (TS_NPY_MAGIC) && memcmp (bytes, TS_NPY_MAGIC, strlen (TS_NPY_MAGIC)) == 0;
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  return ts_npy_write (output, arrays[0], error);
}

const TsFormat ts_npy_format = { "npy", "npy", recognise, list, write_file };
const TsFormatHooks ts_npy_hooks = { .list_gzipped = list_gzipped };
