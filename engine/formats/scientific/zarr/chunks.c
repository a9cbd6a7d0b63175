#include "formats/scientific/zarr/chunks.h"

#include "array/mapping.h"

#define N_HELD_SHARDS 8
#define N_HELD_UNPACKED_SHARDS 2
#define MAX_UNPACKED_SHARD_SIZE (256 << 20)
#define INDEX_ENTRY_SIZE 16
#define MAX_TEXT_CHUNK_SIZE (64 << 20)
#define MAX_TEXTS (1 << 26)
#define MAX_TEXT_CHUNKS (1 << 16)

/* A shard whose index has been checked. */
typedef struct {
  char *key;
  GBytes *bytes;
} Shard;

typedef struct {
  TsZarrArray *array;
  TsChunkGrid grid; /* in the order of a stored chunk's axes */
  GMutex lock;
  Shard shards[N_HELD_SHARDS];
  guint n_shards;
} Reader;

static void
clear_array (gpointer data)
{
  TsZarrArray *array = data;

  ts_zarr_store_unref (array->store);
  ts_zarr_encoding_clear (&array->encoding);
  g_free (array->node);
  g_free (array->metadata_path);
}

TsZarrArray *
ts_zarr_array_new (TsZarrStore *store, const char *node, const char *metadata_key)
{
  TsZarrArray *array = g_atomic_rc_box_new0 (TsZarrArray);

  array->store = ts_zarr_store_ref (store);
  array->node = g_strdup (node);
  array->metadata_path = ts_zarr_store_dup_path (store, metadata_key);
  if (array->metadata_path != NULL)
    ts_stamp_take (array->metadata_path, &array->stamp);
  return array;
}

TsZarrArray *
ts_zarr_array_ref (TsZarrArray *array)
{
  return g_atomic_rc_box_acquire (array);
}

void
ts_zarr_array_unref (TsZarrArray *array)
{
  g_atomic_rc_box_release_full (array, clear_array);
}

static void
clear_shard (Shard *shard)
{
  g_free (shard->key);
  g_bytes_unref (shard->bytes);
}

static void
free_reader (gpointer data)
{
  Reader *reader = data;

  for (int i = 0; i < N_HELD_SHARDS; i++)
    clear_shard (&reader->shards[i]);
  g_mutex_clear (&reader->lock);
  ts_zarr_array_unref (reader->array);
  g_free (reader);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reader, free_reader)

/* The chunks of a store that is gone or made anew would else read as fill values, or as others. */
static bool
check_current (const TsZarrArray *array, GError **error)
{
  TsStamp now;

  return array->metadata_path == NULL
         || (ts_stamp_take (array->metadata_path, &now) && ts_stamp_equal (&now, &array->stamp))
         || ts_format_error (error, "it was removed or rewritten while in use; load it again");
}

static GBytes *
dup_held_shard (Reader *reader, const char *key)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);

  for (int i = 0; i < N_HELD_SHARDS; i++)
    if (g_strcmp0 (reader->shards[i].key, key) == 0)
      return g_bytes_ref (reader->shards[i].bytes);
  return NULL;
}

static void
hold_shard (Reader *reader, const char *key, GBytes *bytes)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  bool is_unpacked = reader->array->encoding.shard_pipeline.count > 0;
  Shard *shard =
      &reader->shards[reader->n_shards++ % (is_unpacked ? N_HELD_UNPACKED_SHARDS : N_HELD_SHARDS)];

  clear_shard (shard);
  *shard = (Shard){ g_strdup (key), g_bytes_ref (bytes) };
}

/* A shard is rarely compressed as a whole, since all of it then has to be unpacked. */
static GBytes *
read_shard (const TsZarrArray *array, const char *key, GError **error)
{
  g_autoptr (GBytes) stored = ts_zarr_store_read (array->store, key, error);

  if (stored == NULL || array->encoding.shard_pipeline.count == 0)
    return g_steal_pointer (&stored);
  return ts_pipeline_undo_up_to (&array->encoding.shard_pipeline, g_bytes_get_data (stored, NULL),
                                 g_bytes_get_size (stored), MAX_UNPACKED_SHARD_SIZE, error);
}

/* The index has an offset and a size for each chunk, all ones for one that is absent, and then just
 * checksums. */
static GBytes *
read_from_shard (Reader *reader, const char *key, const int64_t *numbers, GError **error)
{
  const TsZarrEncoding *encoding = &reader->array->encoding;
  g_autoptr (GBytes) held = dup_held_shard (reader, key);
  g_autoptr (GBytes) shard =
      held != NULL ? g_bytes_ref (held) : read_shard (reader->array, key, error);
  size_t position = 0, count = 1, size;

  if (shard == NULL)
    return NULL;
  for (int i = 0; i < encoding->grid.rank; i++) {
    int axis = encoding->index_axes[i];

    position = position * encoding->chunks_in_shard[axis]
               + numbers[axis] % encoding->chunks_in_shard[axis];
    count *= encoding->chunks_in_shard[axis];
  }

  const uint8_t *index = g_bytes_get_data (shard, &size);
  size_t index_size = count * INDEX_ENTRY_SIZE + 4 * encoding->index_pipeline.count;
  if (size < index_size) {
    ts_format_error (error, "it is truncated: it has no room for its index");
    return NULL;
  }
  index += encoding->index_leads ? 0 : size - index_size;
  if (held == NULL) {
    g_autofree void *scratch = g_malloc (index_size);

    if (!ts_pipeline_undo_exactly (&encoding->index_pipeline, 0, index, index_size, scratch,
                                   count * INDEX_ENTRY_SIZE, error))
      return NULL;
    hold_shard (reader, key, shard);
  }

  uint64_t place[2];
  memcpy (place, index + position * INDEX_ENTRY_SIZE, sizeof place);
  ts_zarr_swap ((TsZarrNumber){ TS_UINT64, encoding->index_swapped }, place, 2);
  if (place[0] <= size && place[1] <= size - place[0])
    return g_bytes_new_from_bytes (shard, place[0], place[1]);
  if (place[0] != G_MAXUINT64 || place[1] != G_MAXUINT64)
    ts_format_error (error, "it is truncated or damaged: its index points past its end");
  return NULL;
}

/* `stored` is set to NULL if the chunk is absent. */
static bool
find_chunk (Reader *reader, const int64_t *start, GBytes **stored, GError **error)
{
  const TsZarrArray *array = reader->array;
  const TsZarrEncoding *encoding = &array->encoding;
  g_autoptr (GString) key = g_string_new (array->node);
  g_autoptr (GError) cause = NULL;
  int64_t numbers[TS_MAX_RANK] = { 0 };

  for (int i = 0; i < encoding->grid.rank; i++)
    numbers[encoding->axes[i]] = start[i] / reader->grid.chunk[i];
  g_string_append (key, encoding->has_key_prefix ? "c" : encoding->grid.rank == 0 ? "0" : "");
  for (int axis = 0; axis < encoding->grid.rank; axis++) {
    if (axis > 0 || encoding->has_key_prefix)
      g_string_append_c (key, encoding->separator);
    g_string_append_printf (key, "%" G_GINT64_FORMAT,
                            numbers[axis] / MAX (encoding->chunks_in_shard[axis], 1));
  }
  *stored = encoding->is_sharded ? read_from_shard (reader, key->str, numbers, &cause)
                                 : ts_zarr_store_read (array->store, key->str, &cause);
  return cause != NULL ? ts_format_error (error, "%s: %s", key->str, cause->message)
                       : check_current (array, error);
}

/* Undoes the recodings from the `first` on, and all that comes after them. */
static bool
decode (const TsZarrEncoding *encoding, int first, GBytes *stored, void *items, int64_t size,
        GError **error)
{
  if (first == encoding->n_recodings)
    return ts_pipeline_undo_exactly (&encoding->pipeline, 0, g_bytes_get_data (stored, NULL),
                                     g_bytes_get_size (stored), items, size, error);

  int64_t coded_size = ts_zarr_recoding_measure (&encoding->recodings[first], size);
  if (coded_size < 0 || coded_size > 2 * TS_MAX_CHUNK_SIZE)
    return ts_format_error (error, "its filters do not fit its data type");

  g_autofree void *coded = ts_allocate_bytes (coded_size, error);
  if (coded == NULL || !decode (encoding, first + 1, stored, coded, coded_size, error))
    return false;
  ts_zarr_recoding_undo (&encoding->recodings[first], coded, items, size);
  return true;
}

/* A count comes first, and then each text behind its length. With no `items`, this only raises
 * `item_size` to the longest. */
static bool
decode_texts (const Reader *reader, GBytes *stored, uint8_t *items, int64_t *item_size,
              GError **error)
{
  size_t size = 0, at = 4, count = 1;
  g_autoptr (GBytes) unpacked =
      ts_pipeline_undo_up_to (&reader->array->encoding.pipeline, g_bytes_get_data (stored, NULL),
                              g_bytes_get_size (stored), MAX_TEXT_CHUNK_SIZE, error);

  if (unpacked == NULL)
    return false;

  const uint8_t *bytes = g_bytes_get_data (unpacked, &size);
  for (int axis = 0; axis < reader->grid.rank; axis++)
    count *= reader->grid.chunk[axis];
  for (size_t i = 0; i < count; i++) {
    size_t length = at + 4 <= size ? ts_read_le (bytes + at, 4) : size;

    if (at + 4 + length > size)
      return ts_format_error (error, "it is damaged: its texts run past its end");
    if (items != NULL)
      memcpy (items + i * *item_size, bytes + at + 4, MIN ((int64_t) length, *item_size));
    else
      *item_size = MAX (*item_size, (int64_t) length);
    at += 4 + length;
  }
  return true;
}

static bool
read_chunk (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  Reader *reader = data;
  const TsZarrEncoding *encoding = &reader->array->encoding;
  int64_t item_size = reader->grid.item_size;
  g_autoptr (GBytes) stored = NULL;

  if (!find_chunk (reader, start, &stored, error))
    return false;
  if (stored == NULL) {
    g_autofree void *fill = g_malloc0 (item_size);

    if (encoding->fill != NULL && g_bytes_get_size (encoding->fill) > 0)
      memcpy (fill, g_bytes_get_data (encoding->fill, NULL), g_bytes_get_size (encoding->fill));
    ts_fill_chunk (items, size, fill, item_size);
    return true;
  }
  return (encoding->is_text
              ? decode_texts (reader, stored, memset (items, 0, size), &item_size, error)
              : decode (encoding, 0, stored, items, size, error))
         && ts_mapping_check (g_bytes_get_data (stored, NULL), error);
}

static bool
measure_texts (Reader *reader, const TsMonitor *monitor, GError **error)
{
  TsChunkGrid *grid = &reader->grid;
  GBytes *fill = reader->array->encoding.fill;
  int64_t count = 1, n_texts = 1, start[TS_MAX_RANK];

  grid->item_size = MAX (fill != NULL ? (int64_t) g_bytes_get_size (fill) : 0, 1);
  for (int axis = 0; axis < grid->rank; axis++) {
    count *= (grid->shape[axis] + grid->chunk[axis] - 1) / grid->chunk[axis];
    n_texts *= grid->shape[axis];
  }
  if (n_texts > MAX_TEXTS || count > MAX_TEXT_CHUNKS)
    return ts_format_error (error, "it has more than %d texts or %d chunks of them, the limits",
                            MAX_TEXTS, MAX_TEXT_CHUNKS);
  for (int64_t number = 0; number < count; number++) {
    g_autoptr (GBytes) stored = NULL;

    for (int64_t axis = 0, rest = number; axis < grid->rank; axis++) {
      int64_t along = (grid->shape[axis] + grid->chunk[axis] - 1) / grid->chunk[axis];

      start[axis] = rest % along * grid->chunk[axis];
      rest /= along;
    }
    if (!ts_monitor_update (monitor, (double) number / (double) count, error)
        || !find_chunk (reader, start, &stored, error)
        || (stored != NULL && !decode_texts (reader, stored, NULL, &grid->item_size, error)))
      return false;
  }
  return true;
}

/* The source has the axes in a stored chunk's order, so transposing is just a view. */
TsArray *
ts_zarr_array_open (TsZarrArray *array, guint field, const TsMonitor *monitor, GError **error)
{
  const TsZarrEncoding *encoding = &array->encoding;
  const TsLayout *inner = &g_array_index (encoding->fields, TsNpyField, field).layout;
  g_autoptr (Reader) reader = g_new0 (Reader, 1);
  int rank = encoding->grid.rank, back[TS_MAX_RANK];
  TsLayout layout = *inner;

  g_mutex_init (&reader->lock);
  reader->array = ts_zarr_array_ref (array);
  reader->grid = encoding->grid;
  layout.rank += rank;
  for (int i = 0; i < layout.rank; i++) {
    back[i < rank ? encoding->axes[i] : i] = i;
    layout.shape[i] = i < rank ? encoding->grid.shape[encoding->axes[i]] : inner->shape[i - rank];
    reader->grid.shape[i] = layout.shape[i];
    reader->grid.chunk[i] = encoding->grid.chunk[encoding->axes[i]];
  }
  if (encoding->is_text) {
    if (!measure_texts (reader, monitor, error))
      return NULL;
    layout.element = TS_ELEMENT_BYTES;
    layout.item_size = reader->grid.item_size;
  }
  layout.record_size = reader->grid.item_size;

  Reader *taken = g_steal_pointer (&reader);
  g_autoptr (TsArraySource) source =
      ts_array_source_new_chunked (&taken->grid, ts_zarr_store_get_archive (array->store),
                                   read_chunk, taken, free_reader, error);
  g_autoptr (TsArray) stored =
      source != NULL ? ts_array_new_from_source (source, &layout, error) : NULL;
  return stored != NULL ? ts_array_permute (stored, back) : NULL;
}
