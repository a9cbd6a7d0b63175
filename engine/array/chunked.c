#include "array/chunked.h"

#include "array/cursor.h"
#include "array/mapping.h"

/* Smaller chunks are decoded and cached several together. */
#define MIN_BLOCK_SIZE (64 << 10)

#define BLAME "the chunk at "

typedef struct {
  TsArraySource source;
  TsChunkGrid grid; /* with one axis at least */
  GBytes *stored;
  TsReadChunkFunc read;
  gpointer data;
  GDestroyNotify destroy;
} Chunked;

static bool
check_chunked (TsArraySource *source, GError **error)
{
  GBytes *stored = ((Chunked *) source)->stored;

  return stored == NULL || ts_mapping_check (g_bytes_get_data (stored, NULL), error);
}

bool
ts_blame_chunk (int rank, const int64_t *start, GError **error)
{
  g_autoptr (GString) index = g_string_new (NULL);

  for (int axis = 0; axis < rank; axis++)
    g_string_append_printf (index, "%s%" G_GINT64_FORMAT, axis > 0 ? ", " : "", start[axis]);
  if (error != NULL && !g_str_has_prefix ((*error)->message, BLAME))
    g_prefix_error (error, BLAME "[%s]: ", index->str);
  return false;
}

static bool
read_chunk (Chunked *self, const int64_t *start, void *items, int64_t size, GError **error)
{
  if (self->read (self->data, start, items, size, error))
    return true;
  if (!check_chunked (&self->source, NULL)) {
    g_clear_error (error);
    return ts_format_error (error, "it was truncated or rewritten while in use; load it again");
  }
  return ts_blame_chunk (self->source.rank, start, error);
}

void
ts_fill_chunk (void *items, int64_t size, const void *item, int64_t item_size)
{
  memcpy (items, item, item_size);
  for (int64_t done = item_size; done < size; done *= 2)
    memcpy ((uint8_t *) items + done, items, MIN (done, size - done));
}

void
ts_place_chunk (const TsChunkGrid *grid, const void *chunk, const int64_t *start,
                const TsRegion *region, void *items)
{
  int rank = grid->rank;
  int64_t item_size = grid->item_size, chunk_strides[TS_MAX_RANK], strides[TS_MAX_RANK];
  TsCursor from, to;
  TsIndexBox box;

  for (int axis = 0; axis < rank; axis++) {
    box.start[axis] = start[axis] - region->start[axis];
    box.count[axis] = MIN (grid->chunk[axis], region->count[axis] - box.start[axis]);
  }
  ts_fill_strides (rank, grid->chunk, item_size, chunk_strides);
  ts_fill_strides (rank, region->count, item_size, strides);
  ts_cursor_init (&from, rank, NULL, box.count, chunk_strides, 0);
  ts_cursor_init (&to, rank, box.start, box.count, strides, 0);
  while (from.left > 0) {
    const uint8_t *run = (const uint8_t *) chunk + from.offset;
    int64_t count = ts_cursor_advance (&from, from.strides[0] == item_size ? from.left : 1);

    ts_cursor_scatter (&to, run, count, item_size, items);
  }
}

static bool
find_next_chunk (const Chunked *self, const TsRegion *region, int64_t *start)
{
  for (int axis = self->source.rank - 1; axis >= 0; axis--) {
    start[axis] += self->grid.chunk[axis];
    if (start[axis] < region->start[axis] + region->count[axis])
      return true;
    start[axis] = region->start[axis];
  }
  return false;
}

static bool
read_chunks (TsArraySource *source, const TsRegion *region, void *items, GCancellable *cancellable,
             GError **error)
{
  Chunked *self = (Chunked *) source;
  int64_t start[TS_MAX_RANK], strides[TS_MAX_RANK];
  int64_t size = ts_fill_strides (source->rank, self->grid.chunk, source->item_size, strides);

  if (memcmp (region->count, self->grid.chunk, source->rank * sizeof *start) == 0)
    return read_chunk (self, region->start, items, size, error);

  g_autofree uint8_t *chunk = ts_allocate_bytes (size, error);
  memcpy (start, region->start, source->rank * sizeof *start);
  do {
    if (chunk == NULL || g_cancellable_set_error_if_cancelled (cancellable, error)
        || !read_chunk (self, start, chunk, size, error))
      return false;
    ts_place_chunk (&self->grid, chunk, start, region, items);
  } while (find_next_chunk (self, region, start));
  return true;
}

static void
clear_chunked (TsArraySource *source)
{
  Chunked *self = (Chunked *) source;

  if (self->destroy != NULL)
    self->destroy (self->data);
  g_bytes_unref (self->stored);
}

bool
ts_chunk_grid_check (const TsChunkGrid *grid, GError **error)
{
  TsLayout layout = { TS_ELEMENT_RAW, .item_size = grid->item_size, .rank = grid->rank };
  int64_t size = grid->item_size, end;
  bool fits = size > 0 && size <= TS_MAX_CHUNK_SIZE;

  for (int axis = 0; axis < grid->rank; axis++) {
    layout.shape[axis] = grid->shape[axis];
    fits = fits && grid->chunk[axis] > 0 && !__builtin_mul_overflow (size, grid->chunk[axis], &size)
           && size <= TS_MAX_CHUNK_SIZE;
  }
  if (fits)
    return ts_layout_get_end (&layout, &end, error);

  g_autofree char *shape = ts_ints_to_string ((TsInts){ grid->chunk, grid->rank });
  return ts_format_error (error, "its chunks of %s are empty, or above the limit of 1 GiB", shape);
}

TsArraySource *
ts_array_source_new_chunked (const TsChunkGrid *grid, GBytes *stored, TsReadChunkFunc read,
                             gpointer data, GDestroyNotify destroy, GError **error)
{
  static const TsArraySourceKind kind = { .read = read_chunks,
                                          .check = check_chunked,
                                          .clear = clear_chunked };
  Chunked *self = ts_array_source_new (&kind, sizeof *self);
  g_autoptr (TsArraySource) source = &self->source;
  int64_t size = grid->item_size;

  self->stored = stored != NULL ? g_bytes_ref (stored) : NULL;
  self->read = read;
  self->data = data;
  self->destroy = destroy;
  if (!ts_chunk_grid_check (grid, error))
    return NULL;

  source->rank = self->grid.rank = MAX (grid->rank, 1);
  source->item_size = self->grid.item_size = grid->item_size;
  for (int axis = 0; axis < source->rank; axis++) {
    source->shape[axis] = grid->rank > 0 ? grid->shape[axis] : 1;
    self->grid.chunk[axis] = grid->rank > 0 ? grid->chunk[axis] : 1;
    size *= CLAMP (source->shape[axis], 1, self->grid.chunk[axis]);
  }
  for (int axis = source->rank - 1; axis >= 0; axis--) {
    int64_t side = CLAMP (source->shape[axis], 1, self->grid.chunk[axis]);

    source->block[axis] = CLAMP (source->shape[axis], 1, side * MAX (MIN_BLOCK_SIZE / size, 1));
    size = size / side * source->block[axis];
  }
  return g_steal_pointer (&source);
}

TsArray *
ts_array_new_chunked (TsChunkGrid grid, TsDType dtype, bool swapped, GBytes *stored,
                      TsReadChunkFunc read, gpointer data, GDestroyNotify destroy, GError **error)
{
  TsLayout layout = { .dtype = dtype, .swapped = swapped, .rank = grid.rank };

  grid.item_size = (int64_t) ts_dtype_get_size (dtype);
  memcpy (layout.shape, grid.shape, sizeof layout.shape);

  g_autoptr (TsArraySource) source =
      ts_array_source_new_chunked (&grid, stored, read, data, destroy, error);
  return source != NULL ? ts_array_new_from_source (source, &layout, error) : NULL;
}
