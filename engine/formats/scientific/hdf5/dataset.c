/* A dataset is read in the quickest of three ways that it allows. Contiguous bytes are mapped.
 * Stored chunks are fetched, and decoded on the caller's threads. For the rest, libhdf5 reads
 * boxes. */
#include "formats/scientific/hdf5/dataset.h"

#include "array/chunked.h"

/* Small chunks are asked for several at a time. */
#define MIN_REQUEST_SIZE (256 << 10)
#define MAX_CHUNKS_IN_REQUEST 4096
#define UNCHUNKED_REQUEST_SIZE (1 << 20)

typedef struct {
  TsHdf5Object *dataset;
  guint position;
  TsChunkGrid boxes, chunks;
  TsPipeline pipeline;
} Reader;

static void
free_reader (gpointer reader)
{
  ts_hdf5_object_unref (((Reader *) reader)->dataset);
  g_free (reader);
}

TsHdf5Field
ts_hdf5_dataset_get_field (TsHdf5Object *dataset, guint position)
{
  g_autoptr (GVariant) entry = g_variant_get_child_value (dataset->fields, position);
  TsHdf5Field field = { .kind = ts_hdf5_get_int (entry, "kind", TS_HDF5_FIELD_UNREADABLE) };
  bool is_known = ts_hdf5_field_get_layout (entry, &field.layout);
  TsLayout *layout = &field.layout;
  int64_t inner[TS_MAX_RANK], end;
  int inner_rank = ts_hdf5_get_sizes (entry, "shape", inner);

  g_variant_lookup (entry, "name", "^&ay", &field.name);
  g_variant_lookup (entry, "note", "^&ay", &field.note);
  g_variant_lookup (dataset->description, "problem", "^&ay", &field.problem);
  layout->rank = MIN (dataset->rank + inner_rank, TS_MAX_RANK);
  for (int axis = 0; axis < layout->rank; axis++)
    layout->shape[axis] = axis < dataset->rank ? dataset->shape[axis] : inner[axis - dataset->rank];

  if (field.kind == TS_HDF5_FIELD_UNREADABLE)
    field.problem = g_steal_pointer (&field.note);
  else if (!is_known)
    field.problem = "it is damaged: its type makes no sense";
  else if (dataset->rank + inner_rank > TS_MAX_RANK)
    field.problem = "it has more than 32 axes, the limit";
  else if (!ts_layout_get_end (layout, &end, NULL))
    field.problem = "its shape is too large for any file";

  if (!is_known || layout->element != TS_ELEMENT_NUMBER)
    layout->dtype = TS_DTYPE_AUTO;
  field.type_name = !is_known || field.kind == TS_HDF5_FIELD_UNREADABLE ? "object"
                    : layout->element == TS_ELEMENT_NUMBER ? ts_dtype_get_name (layout->dtype)
                    : layout->element == TS_ELEMENT_BYTES  ? "str"
                                                           : "void";
  return field;
}

static GBytes *
ask_for_box (TsHdf5Object *dataset, TsHdf5Request task, guint position, const int64_t *start,
             const int64_t *count, int64_t *item_size, GError **error)
{
  GVariantBuilder request = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  g_autoptr (GBytes) payload = NULL;

  ts_hdf5_put_int (&request, "field", position);
  ts_hdf5_put_sizes (&request, "start", start, dataset->rank);
  ts_hdf5_put_sizes (&request, "count", count, dataset->rank);

  g_autoptr (GVariant) reply = ts_hdf5_object_ask (dataset, task, &request, &payload, error);
  if (reply != NULL && item_size != NULL)
    *item_size = ts_hdf5_get_int (reply, "item_size", 0);
  return reply != NULL ? g_steal_pointer (&payload) : NULL;
}

static bool
refuse_reply (GError **error)
{
  return ts_format_error (error, "it is damaged, or was rewritten while in use");
}

static bool
read_box (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const Reader *reader = data;
  g_autoptr (GBytes) values = ask_for_box (reader->dataset, TS_HDF5_READ, reader->position, start,
                                           reader->boxes.chunk, NULL, error);

  if (values == NULL)
    return false;
  if ((int64_t) g_bytes_get_size (values) != size)
    return refuse_reply (error);
  memcpy (items, g_bytes_get_data (values, NULL), size);
  return true;
}

/* Decodes the chunk at `*at` in the payload, and moves past it. */
static bool
decode_chunk (const Reader *reader, GBytes *payload, size_t *at, void *items, int64_t size,
              GError **error)
{
  size_t end;
  const uint8_t *bytes = g_bytes_get_data (payload, &end);
  TsHdf5Chunk head;

  if (sizeof head > end - *at)
    return refuse_reply (error);
  memcpy (&head, bytes + *at, sizeof head);
  bytes += *at + sizeof head;
  if (head.size > end - *at - sizeof head
      || (head.is_constant && (int64_t) head.size != reader->chunks.item_size))
    return refuse_reply (error);
  *at += sizeof head + head.size;
  if (!head.is_constant)
    return ts_pipeline_undo_exactly (&reader->pipeline, head.skipped, bytes, head.size, items, size,
                                     error);
  ts_fill_chunk (items, size, bytes, reader->chunks.item_size);
  return true;
}

static bool
read_chunks (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const Reader *reader = data;
  const TsChunkGrid *grid = &reader->chunks;
  int64_t at[TS_MAX_RANK], end[TS_MAX_RANK], chunk_size = grid->item_size;
  TsRegion box;
  size_t place = 0;

  for (int axis = 0; axis < grid->rank; axis++) {
    at[axis] = box.start[axis] = start[axis];
    box.count[axis] = reader->boxes.chunk[axis];
    end[axis] = MIN (start[axis] + box.count[axis], grid->shape[axis]);
    chunk_size *= grid->chunk[axis];
  }

  g_autoptr (GBytes) payload =
      ask_for_box (reader->dataset, TS_HDF5_FETCH, 0, start, box.count, NULL, error);
  if (payload == NULL || chunk_size == size)
    return payload != NULL && decode_chunk (reader, payload, &place, items, size, error);

  g_autofree void *chunk = ts_allocate_bytes (chunk_size, error);
  do {
    if (chunk == NULL || !decode_chunk (reader, payload, &place, chunk, chunk_size, error))
      return ts_blame_chunk (grid->rank, at, error);
    ts_place_chunk (grid, chunk, at, &box, items);
  } while (ts_hdf5_find_next_chunk (grid->rank, start, end, grid->chunk, at));
  return true;
}

static bool
read_pipeline (GVariant *description, TsPipeline *pipeline)
{
  g_autoptr (GVariant) list =
      g_variant_lookup_value (description, "filters", G_VARIANT_TYPE ("a(uau)"));

  if (list == NULL || g_variant_n_children (list) > TS_MAX_FILTERS)
    return false;
  for (gsize i = 0; i < g_variant_n_children (list); i++) {
    g_autoptr (GVariant) settings = NULL;
    guint32 code;
    gsize count;

    g_variant_get_child (list, i, "(u@au)", &code, &settings);

    const unsigned *values = g_variant_get_fixed_array (settings, &count, sizeof *values);
    if (!ts_hdf5_find_filter (code, values, count, &pipeline->filters[pipeline->count++]))
      return false;
  }
  return true;
}

/* A virtual dataset's chunk is that of a source, which may lack the first axes. */
static bool
plan_boxes (Reader *reader, int64_t item_size, GError **error)
{
  TsHdf5Object *dataset = reader->dataset;
  int64_t sides[TS_MAX_RANK], size = item_size;
  int n_sides = ts_hdf5_get_sizes (dataset->description, "chunk", sides);
  int64_t goal = n_sides > 0 ? MIN_REQUEST_SIZE : UNCHUNKED_REQUEST_SIZE;
  int64_t most_chunks = n_sides > 0 ? MAX_CHUNKS_IN_REQUEST : goal;

  reader->chunks = (TsChunkGrid){ dataset->rank, item_size };
  for (int axis = 0, i = n_sides - dataset->rank; axis < dataset->rank; axis++, i++) {
    reader->chunks.shape[axis] = dataset->shape[axis];
    reader->chunks.chunk[axis] = i >= 0 ? sides[i] : 1;
  }
  if (!ts_chunk_grid_check (&reader->chunks, error))
    return false;
  reader->boxes = reader->chunks;
  for (int axis = 0; axis < dataset->rank; axis++)
    size *= reader->chunks.chunk[axis];
  for (int axis = dataset->rank - 1; axis >= 0; axis--) {
    int64_t side = MAX (reader->chunks.chunk[axis], 1);
    int64_t wanted = MIN (goal / MAX (size, 1), most_chunks);
    int64_t factor = CLAMP ((dataset->shape[axis] + side - 1) / side, 1, MAX (wanted, 1));

    reader->boxes.chunk[axis] *= factor;
    size *= factor;
    most_chunks /= MAX (factor, 1);
  }
  return true;
}

/* A file that is being appended to changes all the time, but not in what is already there. */
static TsArraySource *
open_source (TsHdf5Object *dataset, guint position, int64_t item_size, bool is_stored,
             GBytes *contents, GError **error)
{
  Reader *reader = g_new0 (Reader, 1);

  reader->dataset = ts_hdf5_object_ref (dataset);
  reader->position = position;
  if (!plan_boxes (reader, item_size, error)
      || (is_stored && !read_pipeline (dataset->description, &reader->pipeline)
          && !refuse_reply (error))) {
    free_reader (reader);
    return NULL;
  }
  return ts_array_source_new_chunked (
      &reader->boxes, ts_hdf5_get_int (dataset->description, "is_live", false) ? NULL : contents,
      is_stored ? read_chunks : read_box, reader, free_reader, error);
}

/* `records` has the dataset's shape, and starts at the field. */
static TsArray *
add_inner_axes (TsArray *records, const TsLayout *whole, const int64_t *inner_strides, int64_t room,
                GError **error)
{
  int64_t strides[TS_MAX_RANK];

  room -= whole->item_size;
  for (int axis = 0; axis < whole->rank; axis++) {
    strides[axis] =
        axis < records->rank ? records->strides[axis] : inner_strides[axis - records->rank];
    if (axis >= records->rank && room >= 0 && whole->shape[axis] > 1)
      room = strides[axis] < 0 || strides[axis] > room / (whole->shape[axis] - 1)
                 ? -1
                 : room - strides[axis] * (whole->shape[axis] - 1);
  }
  if (room >= 0)
    return ts_array_restride (records, 0, (TsInts){ whole->shape, whole->rank }, strides);
  ts_format_error (error, "it is damaged: a field lies outside its record");
  return NULL;
}

static TsArray *
open_stored (TsHdf5Object *dataset, GVariant *entry, const TsLayout *whole, GBytes *contents,
             GError **error)
{
  int64_t start = ts_hdf5_get_int (dataset->description, "offset", -1),
          strides[TS_MAX_RANK] = { 0 };
  int64_t offset = ts_hdf5_get_int (entry, "offset", 0);
  TsLayout layout = *whole;

  layout.rank = dataset->rank;
  layout.record_size = ts_hdf5_get_int (dataset->description, "record_size", 0);
  if (offset < 0 || layout.record_size > G_MAXUINT32
      || offset > layout.record_size - layout.item_size) {
    ts_format_error (error, "it is damaged: a field lies outside its record");
    return NULL;
  }

  /* All of each record has to be there, as inner axes reach into it. */
  TsLayout all = layout;
  all.element = TS_ELEMENT_RAW;
  all.item_size = layout.record_size;
  all.offset = start;
  if (start >= 0 && !ts_layout_check (&all, (int64_t) g_bytes_get_size (contents), error))
    return NULL;
  layout.offset = MAX (start, 0) + offset;

  g_autoptr (TsArraySource) source =
      start < 0 ? open_source (dataset, 0, layout.record_size, true, contents, error) : NULL;
  g_autoptr (TsArray) records = start >= 0 ? ts_array_new_from_layout (contents, &layout, error)
                                : source != NULL ? ts_array_new_from_source (source, &layout, error)
                                                 : NULL;
  ts_hdf5_get_sizes (entry, "strides", strides);
  return records != NULL
             ? add_inner_axes (records, whole, strides, layout.record_size - offset, error)
             : NULL;
}

static TsArray *
read_texts (TsHdf5Object *dataset, guint position, TsLayout layout, GError **error)
{
  if (!ts_layout_check (&layout, TS_HDF5_MAX_TEXT_SIZE, NULL)) {
    ts_format_error (error, "its texts take more than 256 MiB, the limit");
    return NULL;
  }

  g_autoptr (GBytes) texts =
      ask_for_box (dataset, TS_HDF5_READ, position, (int64_t[TS_MAX_RANK]){ 0 }, dataset->shape,
                   &layout.item_size, error);
  return texts != NULL && (layout.item_size > 0 || refuse_reply (error))
             ? ts_array_new_from_layout (texts, &layout, error)
             : NULL;
}

static bool
is_padded (TsHdf5Object *dataset)
{
  int64_t stored[TS_MAX_RANK];

  return memcmp (stored, dataset->shape,
                 ts_hdf5_get_sizes (dataset->description, "shape", stored) * sizeof *stored)
         != 0;
}

TsArray *
ts_hdf5_dataset_open (TsHdf5Object *dataset, guint position, GError **error)
{
  g_autoptr (GVariant) entry = g_variant_get_child_value (dataset->fields, position);
  TsHdf5Field field = ts_hdf5_dataset_get_field (dataset, position);
  const char *path = "";
  int64_t size = 0;

  if (field.problem != NULL) {
    ts_format_error (error, "%s", field.problem);
    return NULL;
  }
  g_variant_lookup (dataset->description, "file", "^&ay", &path);

  g_autoptr (GBytes) contents = ts_hdf5_map (dataset->hdf5, path, error);
  if (contents == NULL || !ts_layout_get_end (&field.layout, &size, error))
    return NULL;
  if (size == 0)
    return ts_array_new_from_layout (contents, &field.layout, error);
  if (field.kind == TS_HDF5_FIELD_TEXT)
    return read_texts (dataset, position, field.layout, error);

  bool is_live = ts_hdf5_get_int (dataset->description, "is_live", false);
  bool is_contiguous = ts_hdf5_get_int (dataset->description, "offset", -1) >= 0;
  if (ts_hdf5_get_int (entry, "offset", -1) >= 0 && !is_padded (dataset)
      && !(is_live && is_contiguous))
    return open_stored (dataset, entry, &field.layout, contents, error);

  for (int axis = 0; axis < dataset->rank; axis++)
    size /= dataset->shape[axis];

  g_autoptr (TsArraySource) source = open_source (dataset, position, size, false, contents, error);
  return source != NULL ? ts_array_new_from_source (source, &field.layout, error) : NULL;
}
