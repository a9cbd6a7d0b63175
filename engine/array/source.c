/* Reading a source: finding the blocks that hold some bytes, and getting them from the cache. */
#include "array/source.h"

#include "array/cache.h"
#include "array/error.h"
#include "array/spool.h"

#include <stdatomic.h>

/* Some orders of reading, such as the rows of a large column-major array, want a few bytes of every
 * block again and again, and no bounded cache can serve them. So a source counts as waste the bytes
 * that it decodes, less USE_CREDIT times those that are used. When that reaches
 * WASTED_PASSES times its size, it spills: it decodes all its blocks into a spool, once. */
#define USE_CREDIT 8
#define WASTED_PASSES 3
#define SPILL_NUMBER (-1)

#define MAX_HELD_SIZE (4 << 20)
#define MAX_BLOCKS_AHEAD 256
#define AHEAD_SHARE_OF_CACHE 4

gpointer
ts_array_source_new (const TsArraySourceKind *kind, size_t size)
{
  static _Atomic uint64_t n_sources;
  TsArraySource *source = g_atomic_rc_box_alloc0 (size);

  source->serial = ++n_sources;
  source->kind = kind;
  return source;
}

TsArraySource *
ts_array_source_ref (TsArraySource *source)
{
  return g_atomic_rc_box_acquire (source);
}

static void
clear_source (gpointer data)
{
  TsArraySource *source = data;

  if (source->block[0] > 0)
    ts_cache_forget (source);
  if (source->kind->clear != NULL)
    source->kind->clear (source);
  if (source->failure != NULL)
    g_error_free (source->failure);
  g_bytes_unref (source->spilled);
}

void
ts_array_source_unref (TsArraySource *source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

static int64_t
count_bytes (const TsArraySource *source, const int64_t *shape)
{
  int64_t size = source->item_size;

  for (int axis = 0; axis < source->rank; axis++)
    size *= shape[axis];
  return size;
}

int64_t
ts_array_source_get_size (const TsArraySource *source)
{
  return count_bytes (source, source->shape);
}

void
ts_array_source_fail (TsArraySource *source, GError *error)
{
  GError *none = NULL;

  if (!atomic_compare_exchange_strong (&source->failure, &none, error))
    g_error_free (error);
}

bool
ts_array_source_has_failed (TsArraySource *source)
{
  return source->failure != NULL
         || (source->kind->has_failed != NULL && source->kind->has_failed (source));
}

/* One reader's cancelling is no failure of the source. */
static void
note_error (TsArraySource *source, GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_error_free (error);
  else
    ts_array_source_fail (source, error);
}

static int64_t
count_blocks_along (const TsArraySource *source, int axis)
{
  return (source->shape[axis] + source->block[axis] - 1) / source->block[axis];
}

static int64_t
count_blocks (const TsArraySource *source)
{
  int64_t count = 1;

  for (int axis = 0; axis < source->rank; axis++)
    count *= count_blocks_along (source, axis);
  return count;
}

static GBytes *
load_block (gpointer owner, int64_t number, GCancellable *cancellable, GError **error)
{
  TsArraySource *source = owner;
  int64_t size = count_bytes (source, source->block), rest = number;
  g_autofree void *items = ts_allocate_bytes (size, error);
  TsRegion region;

  if (items == NULL)
    return NULL;
  for (int axis = source->rank - 1; axis >= 0; axis--) {
    region.start[axis] = rest % count_blocks_along (source, axis) * source->block[axis];
    region.count[axis] = MIN (source->block[axis], source->shape[axis] - region.start[axis]);
    region.step[axis] = 1;
    rest /= count_blocks_along (source, axis);
  }

  int64_t filled = count_bytes (source, region.count);
  memset ((uint8_t *) items + filled, 0, size - filled);
  if (g_cancellable_set_error_if_cancelled (cancellable, error)
      || !source->kind->read (source, &region, items, cancellable, error))
    return NULL;

  int64_t n_loaded = source->n_loaded;
  source->waste += filled;
  while (number >= n_loaded
         && !atomic_compare_exchange_weak (&source->n_loaded, &n_loaded, number + 1))
    continue;
  return g_bytes_new_take (g_steal_pointer (&items), size);
}

static GBytes *
fetch_cached (TsArraySource *source, int64_t number, GCancellable *cancellable, GError **error)
{
  /* The blocks on the way stay in the cache, where the threads that come behind find them. */
  for (int64_t next; source->kind->is_stream && (next = source->n_loaded) < number;) {
    g_autoptr (GBytes) passed = ts_cache_fetch (source, next, load_block, cancellable, error);

    if (passed == NULL)
      return NULL;
  }
  return ts_cache_fetch (source, number, load_block, cancellable, error);
}

/* Runs as the loading of an empty block, so that one thread does it while the others wait. */
static GBytes *
spill (gpointer owner, int64_t unused, GCancellable *cancellable, GError **error)
{
  TsArraySource *source = owner;
  g_autoptr (TsSpool) spool = ts_spool_new ();

  if (source->spilled != NULL)
    return g_bytes_new (NULL, 0);
  for (int64_t number = 0; number < count_blocks (source); number++) {
    g_autoptr (GBytes) block = fetch_cached (source, number, cancellable, error);

    if (block == NULL
        || !ts_spool_append (spool, g_bytes_get_data (block, NULL), g_bytes_get_size (block),
                             error))
      return NULL;
  }
  source->spilled = ts_spool_finish (spool, error);
  return source->spilled != NULL ? g_bytes_new (NULL, 0) : NULL;
}

/* Without room on the disk it goes on slowly, and asks again after as much waste. */
static bool
should_spill (TsArraySource *source)
{
  if (source->waste / WASTED_PASSES <= ts_array_source_get_size (source))
    return false;
  if (ts_spool_check_room (ts_array_source_get_size (source), NULL))
    return true;
  source->waste = 0;
  return false;
}

/* The last block that a thread has read. Most reads are short and follow one another, and this
 * spares them the cache's lock. There are two, for the operands of a comparison. */
typedef struct {
  uint64_t serial;
  int64_t number, used;
  GBytes *bytes;
} Held;

static void
free_held (gpointer data)
{
  Held *pair = data;

  g_bytes_unref (pair[0].bytes);
  g_bytes_unref (pair[1].bytes);
  g_free (pair);
}

static Held *
get_held (const TsArraySource *source)
{
  static GPrivate key = G_PRIVATE_INIT (free_held);
  Held *pair = g_private_get (&key);

  if (pair == NULL)
    g_private_set (&key, pair = g_new0 (Held, 2));
  if (pair[0].serial != source->serial) {
    Held other = pair[0];

    pair[0] = pair[1];
    pair[1] = other;
  }
  return pair;
}

static void
release (TsArraySource *source, Held *held)
{
  if (held->serial == source->serial && source->waste > 0)
    source->waste -= held->used * USE_CREDIT;
  g_bytes_unref (held->bytes);
  *held = (Held){ 0 };
}

/* Where the first of some pieces lie in their block. */
typedef struct {
  int64_t number;
  TsPieces pieces; /* none if the first runs on into another block */
  int64_t length;  /* of the bytes that adjoin from the first on */
} Place;

static Place
find_place (const TsArraySource *source, TsPieces pieces)
{
  int64_t rest = pieces.offset / source->item_size, inner = pieces.offset % source->item_size;
  int64_t n_blocks = 1, stride = source->item_size, source_stride = source->item_size;
  Place place = { 0, { inner, pieces.stride, 0, pieces.size }, source->item_size - inner };
  bool adjoins = true, is_in_item = pieces.size <= place.length;

  for (int axis = source->rank - 1; axis >= 0; axis--) {
    int64_t index = rest % source->shape[axis], within = index % source->block[axis];
    int64_t side = MIN (source->block[axis], source->shape[axis] - (index - within));
    int64_t next_stride = source_stride * source->shape[axis];

    if (is_in_item && llabs (pieces.stride) >= source_stride && llabs (pieces.stride) < next_stride
        && pieces.stride % source_stride == 0) {
      int64_t step = pieces.stride / source_stride;

      place.pieces.count = (step > 0 ? side - 1 - within : -within) / step + 1;
      place.pieces.stride = step * stride;
    }
    place.number += index / source->block[axis] * n_blocks;
    place.pieces.offset += within * stride;
    place.length += adjoins ? (side - within - 1) * stride : 0;
    adjoins &= side == source->shape[axis];
    n_blocks *= count_blocks_along (source, axis);
    stride *= side;
    source_stride = next_stride;
    rest /= source->shape[axis];
  }

  int64_t in_a_row = place.length < pieces.size ? 0
                     : pieces.stride > 0        ? (place.length - pieces.size) / pieces.stride + 1
                                                : 1;
  if (in_a_row > place.pieces.count) {
    place.pieces.count = in_a_row;
    place.pieces.stride = pieces.stride;
  }
  place.pieces.count = MIN (place.pieces.count, pieces.count);
  return place;
}

static void
skip_pieces (TsPieces *pieces, int64_t count)
{
  pieces->offset += count * pieces->stride;
  pieces->count -= count;
}

/* Decodes the blocks that a line goes through on all cores. Threads that are reading neighbouring
 * lines come here too, and each passes over the blocks that another has begun. */
static void
load_ahead (TsArraySource *source, TsPieces pieces, GCancellable *cancellable)
{
  int64_t numbers[MAX_BLOCKS_AHEAD], count = 0;
  int64_t room =
      ts_block_cache_get_limit () / AHEAD_SHARE_OF_CACHE / count_bytes (source, source->block);

  while (pieces.count > 0 && count < MIN (room, MAX_BLOCKS_AHEAD)) {
    Place place = find_place (source, pieces);

    if (count == 0 || numbers[count - 1] != place.number)
      numbers[count++] = place.number;
    skip_pieces (&pieces, MAX (place.pieces.count, 1));
  }
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (int64_t i = 0; i < count; i++) {
    GError *error = NULL;

    if (source->failure == NULL && !ts_cache_contains (source, numbers[i]))
      g_bytes_unref (ts_cache_fetch (source, numbers[i], load_block, cancellable, &error));
    if (error != NULL)
      note_error (source, error);
  }
}

/* The bytes of the block in which the pieces start, or NULL. They last until the thread's next
 * reading. */
static const uint8_t *
enter_block (TsArraySource *source, const Place *place, TsPieces pieces, GCancellable *cancellable)
{
  Held *held = get_held (source);
  GError *error = NULL;

  if (held->serial == source->serial && held->number == place->number) {
    held->used += place->pieces.count * pieces.size;
    return g_bytes_get_data (held->bytes, NULL);
  }
  release (source, held);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  GBytes *bytes = NULL;
  if (source->spilled == NULL && should_spill (source)) {
    g_bytes_unref (ts_cache_fetch (source, SPILL_NUMBER, spill, cancellable, &error));
  } else if (source->spilled == NULL) {
    if (place->pieces.count < pieces.count && !source->kind->is_stream
        && !ts_cache_contains (source, place->number))
      load_ahead (source, pieces, cancellable);
    bytes = fetch_cached (source, place->number, cancellable, &error);
  }
  if (error != NULL) {
    note_error (source, error);
    return NULL;
  }
  if (bytes == NULL)
    return (const uint8_t *) g_bytes_get_data (source->spilled, NULL)
           + place->number * count_bytes (source, source->block);

  /* Loading may have read other sources on this thread. */
  held = get_held (source);
  release (source, held);
  *held = (Held){ source->serial, place->number, place->pieces.count * pieces.size, bytes };
  return g_bytes_get_data (bytes, NULL);
}

static bool
gather_blocks (TsArraySource *source, TsPieces pieces, uint8_t *to, GCancellable *cancellable)
{
  while (pieces.count > 0) {
    Place place = find_place (source, pieces);
    const uint8_t *block =
        source->failure == NULL ? enter_block (source, &place, pieces, cancellable) : NULL;
    int64_t count = MAX (place.pieces.count, 1);

    if (block == NULL)
      return false;
    if (place.pieces.count > 0)
      ts_copy_pieces (block, place.pieces, to);
    else if (!gather_blocks (source, (TsPieces){ pieces.offset, 1, pieces.size, 1 }, to,
                             cancellable))
      return false;
    to += count * pieces.size;
    skip_pieces (&pieces, count);
  }
  return true;
}

static bool
gather_directly (TsArraySource *source, TsPieces pieces, void *to, GCancellable *cancellable)
{
  GError *error = NULL;
  TsRegion region;

  region.start[0] = pieces.offset / source->item_size;
  region.count[0] = pieces.count;
  region.step[0] = pieces.stride / source->item_size;
  if (source->kind->read (source, &region, to, cancellable, &error))
    return true;
  note_error (source, error);
  return false;
}

void
ts_array_source_gather (TsArraySource *source, TsPieces pieces, void *to, GCancellable *cancellable)
{
  int64_t size = pieces.count * pieces.size;

  if (size == 0)
    return;
  if (source->block[0] > 0 ? !gather_blocks (source, pieces, to, cancellable)
                           : !gather_directly (source, pieces, to, cancellable))
    memset (to, 0, size);
  if (source->block[0] > 0 && count_bytes (source, source->block) > MAX_HELD_SIZE)
    release (source, get_held (source));
}

static inline void
copy_strided (uint8_t *to, const uint8_t *from, int64_t stride, int64_t count, int64_t size)
{
  for (int64_t i = 0; i < count; i++)
    memcpy (to + i * size, from + i * stride, size);
}

void
ts_copy_pieces (const uint8_t *data, TsPieces pieces, void *to)
{
  const uint8_t *from = data + pieces.offset;

  if (pieces.stride == pieces.size)
    memcpy (to, from, pieces.count * pieces.size);
  else if (pieces.size == 1)
    copy_strided (to, from, pieces.stride, pieces.count, 1);
  else if (pieces.size == 2)
    copy_strided (to, from, pieces.stride, pieces.count, 2);
  else if (pieces.size == 4)
    copy_strided (to, from, pieces.stride, pieces.count, 4);
  else if (pieces.size == 8)
    copy_strided (to, from, pieces.stride, pieces.count, 8);
  else
    copy_strided (to, from, pieces.stride, pieces.count, pieces.size);
}

bool
ts_array_source_verify (TsArraySource *source, const TsMonitor *monitor, GError **error)
{
  GCancellable *cancellable = ts_monitor_get_cancellable (monitor);
  int64_t total = source->kind->is_stream ? count_blocks (source) : 0;

  for (int64_t next; source->failure == NULL && (next = source->n_loaded) < total;) {
    GError *cause = NULL;

    if (!ts_monitor_update (monitor, (double) next / (double) total, error))
      return false;
    g_bytes_unref (fetch_cached (source, next, cancellable, &cause));
    if (cause != NULL)
      note_error (source, cause);
  }
  if (source->failure != NULL) {
    g_propagate_error (error, g_error_copy (source->failure));
    return false;
  }
  return source->kind->verify == NULL || source->kind->verify (source, monitor, error);
}
