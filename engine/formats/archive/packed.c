/* Deflate can only be read from its start. So the first reading of each block leaves a seek point,
 * a copy of the inflater, from which the next block can be read at any time and on any thread. */
#include "formats/archive/packed.h"

#include "array/array-private.h"
#include "array/mapping.h"
#include "formats/archive/inflate.h"

#include <zlib.h>

/* A seek point takes 40 KiB, so blocks grow with the stream, up to a size that is quick to read. */
#define USUAL_BLOCKS 1024
#define MIN_BLOCK_SIZE 4096
#define MAX_BLOCK_SIZE (8 << 20)
#define BLOCKS_IN_CACHE 256
#define WHOLE_SHARE_OF_CACHE 4

typedef struct {
  TsArraySource source;
  TsPacked packed;
  TsInflater **points; /* before each block, and after the last */
  int64_t n_points;
  uint32_t crc; /* of the blocks that have been read */
} Deflated;

static bool
check_crc (const TsPacked *packed, uint32_t crc, GError **error)
{
  return packed->packing != TS_PACKING_DEFLATE || crc == packed->crc
         || ts_format_error (error, "it is damaged: its bytes do not match the archive's checksum");
}

GBytes *
ts_packed_read_head (const TsPacked *packed, int64_t size, GError **error)
{
  if (packed->packing == TS_PACKING_NONE)
    return g_bytes_ref (packed->bytes);
  return ts_inflate (packed->bytes, packed->packing == TS_PACKING_GZIP, size, NULL, NULL, error);
}

GBytes *
ts_packed_read (const TsPacked *packed, const TsMonitor *monitor, GError **error)
{
  bool gzip = packed->packing == TS_PACKING_GZIP;
  uint32_t crc = 0;

  if (packed->packing == TS_PACKING_NONE)
    return g_bytes_ref (packed->bytes);

  /* Asking for a byte more takes zlib on to gzip's checksum. */
  g_autoptr (GBytes) bytes =
      ts_inflate (packed->bytes, gzip, packed->size + gzip, gzip ? NULL : &crc, monitor, error);
  return bytes != NULL && check_crc (packed, crc, error) ? g_steal_pointer (&bytes) : NULL;
}

bool
ts_packed_wants_blocks (const TsPacked *packed)
{
  return packed->packing != TS_PACKING_NONE
         && packed->size > ts_block_cache_get_limit () / WHOLE_SHARE_OF_CACHE;
}

static bool
inflate_block (Deflated *self, const TsRegion *region, void *items, GCancellable *cancellable,
               GError **error)
{
  int64_t number = region->start[0] / self->source.block[0], size = region->count[0];
  g_autoptr (TsInflater) inflater = ts_inflater_dup (self->points[number]);
  bool is_new = self->points[number + 1] == NULL, gzip = self->packed.packing == TS_PACKING_GZIP;

  if (!is_new)
    ts_inflater_skip_checksum (inflater);

  int64_t made = ts_inflater_read (inflater, items, size, cancellable, error);
  if (made < 0)
    return false;
  if (made < size)
    return ts_format_error (
        error, "it is truncated: it unpacks to %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " bytes",
        region->start[0] + made, self->packed.size);
  if (!is_new)
    return true;

  uint32_t crc = gzip ? 0 : crc32_z (self->crc, items, size);
  if (number + 2 == self->n_points
      && (gzip ? ts_inflater_finish (inflater, 0, TS_MONITOR (cancellable), error) < 0
               : !check_crc (&self->packed, crc, error)))
    return false;
  self->crc = crc;
  self->points[number + 1] = g_steal_pointer (&inflater);
  return true;
}

static bool
check_deflated (TsArraySource *source, GError **error)
{
  return ts_mapping_check (g_bytes_get_data (((Deflated *) source)->packed.bytes, NULL), error);
}

static bool
read_deflated (TsArraySource *source, const TsRegion *region, void *items,
               GCancellable *cancellable, GError **error)
{
  bool inflated = inflate_block ((Deflated *) source, region, items, cancellable, error);

  /* Whatever zlib made of a file that has changed, that is the cause. */
  if (check_deflated (source, NULL))
    return inflated;
  g_clear_error (error);
  return ts_format_error (error, "it was truncated or rewritten while in use; load it again");
}

static void
clear_deflated (TsArraySource *source)
{
  Deflated *self = (Deflated *) source;

  for (int64_t i = 0; i < self->n_points && self->points[i] != NULL; i++)
    ts_inflater_free (self->points[i]);
  g_free (self->points);
  g_bytes_unref (self->packed.bytes);
}

TsArraySource *
ts_packed_open (const TsPacked *packed)
{
  static const TsArraySourceKind kind = {
    .read = read_deflated, .check = check_deflated, .clear = clear_deflated, .is_stream = true
  };
  Deflated *self = ts_array_source_new (&kind, sizeof *self);
  int64_t block = MAX (packed->size / USUAL_BLOCKS, ts_block_cache_get_limit () / BLOCKS_IN_CACHE);

  block = CLAMP (block, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE) / MIN_BLOCK_SIZE * MIN_BLOCK_SIZE;
  block = CLAMP (packed->size, 1, block);
  self->source.rank = 1;
  self->source.item_size = 1;
  self->source.shape[0] = packed->size;
  self->source.block[0] = block;
  self->packed = *packed;
  g_bytes_ref (packed->bytes);
  self->n_points = (packed->size + block - 1) / block + 1;
  self->points = g_new0 (TsInflater *, self->n_points);
  self->points[0] = ts_inflater_new (packed->bytes, packed->packing == TS_PACKING_GZIP);
  return &self->source;
}
