/* The source whose bytes have an address: in memory, or in a mapped file. Its arrays read straight
 * from their `data`, and the system's page cache does the work of the block cache. */
#include "array/array-private.h"
#include "array/mapping.h"

typedef struct {
  TsArraySource source;
  GBytes *bytes;
} Memory;

static const uint8_t *
get_data (TsArraySource *source)
{
  return g_bytes_get_data (((Memory *) source)->bytes, NULL);
}

static bool
check_memory (TsArraySource *source, GError **error)
{
  return ts_mapping_check (get_data (source), error);
}

static void
prefetch_memory (TsArraySource *source, int64_t offset)
{
  ts_fetch_pages (get_data (source) + offset, 0, 1);
}

static void
clear_memory (TsArraySource *source)
{
  g_bytes_unref (((Memory *) source)->bytes);
}

TsArraySource *
ts_array_source_new_memory (GBytes *bytes)
{
  static const TsArraySourceKind kind = { .check = check_memory,
                                          .prefetch = prefetch_memory,
                                          .clear = clear_memory };
  Memory *self = ts_array_source_new (&kind, sizeof *self);

  self->source.rank = 1;
  self->source.item_size = 1;
  self->source.shape[0] = (int64_t) g_bytes_get_size (bytes);
  self->bytes = g_bytes_ref (bytes);
  return &self->source;
}
