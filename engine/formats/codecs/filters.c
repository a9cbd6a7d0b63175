#include "formats/codecs/filters.h"

#include "formats/file-private.h"

#include <zlib.h>

#define BLOCKS_HEADER_SIZE 12
#define LIKELY_RATIO 4
#define BITSHUFFLE_BLOCK_SIZE 8192
#define BITSHUFFLE_MIN_ITEMS 128

typedef struct {
  const uint8_t *bytes;
  size_t size;
} Span;

static bool
refuse_sizes (GError **error)
{
  return ts_format_error (error, "it is damaged: the sizes in its compressed data do not fit");
}

static bool
refuse_room (GError **error)
{
  return ts_format_error (error, "it is damaged: " TS_TOO_LONG);
}

/* Splits off the first bytes. */
static bool
take (Span *span, size_t size, Span *front, GError **error)
{
  *front = (Span){ span->bytes, MIN (size, span->size) };
  span->bytes += front->size;
  span->size -= front->size;
  return front->size == size || refuse_sizes (error);
}

static bool
take_block (Span *span, Span *block, GError **error)
{
  return take (span, 4, block, error) && take (span, ts_read_be (block->bytes, 4), block, error);
}

static bool
take_header (Span *span, size_t *size, size_t *block_size, GError **error)
{
  Span header;

  if (!take (span, BLOCKS_HEADER_SIZE, &header, error))
    return false;
  if (ts_read_be (header.bytes, 8) > *size)
    return refuse_room (error);
  *size = ts_read_be (header.bytes, 8);
  *block_size = ts_read_be (header.bytes + 8, 4);
  return true;
}

static bool
undo_lz4_blocks (Span in, uint8_t *out, size_t *size, GError **error)
{
  size_t block_size = 0;

  if (!take_header (&in, size, &block_size, error))
    return false;
  for (size_t done = 0, n; done < *size; done += n) {
    Span block;

    n = MIN (block_size, *size - done);
    if (!take_block (&in, &block, error))
      return false;
    if (block.size == n)
      memcpy (out + done, block.bytes, n);
    else if (!ts_decompress_exactly (TS_CODEC_LZ4, block.bytes, block.size, out + done, n, error))
      return false;
  }
  return true;
}

static bool
undo_bitshuffle (const TsFilter *filter, Span in, uint8_t *out, size_t *size, GError **error)
{
  bool is_packed = filter->kind == TS_FILTER_BITSHUFFLE_BLOCKS;
  size_t item_size = MAX (filter->item_size, 1), block_size = filter->block_items * item_size;
  Span block;

  if (!is_packed)
    *size = in.size;
  else if (!take_header (&in, size, &block_size, error))
    return false;
  if (block_size == 0)
    block_size = MAX (BITSHUFFLE_BLOCK_SIZE / item_size / 8 * 8, BITSHUFFLE_MIN_ITEMS) * item_size;
  if (block_size % (8 * item_size) != 0)
    return refuse_sizes (error);

  size_t end = *size - *size % (8 * item_size);
  g_autofree uint8_t *rows = ts_allocate_bytes ((int64_t) MIN (block_size, end), error);
  if (rows == NULL)
    return false;
  for (size_t done = 0, n; done < end; done += n) {
    n = MIN (block_size, end - done);
    if (is_packed
            ? !take_block (&in, &block, error)
                  || !ts_decompress_exactly (filter->codec, block.bytes, block.size, rows, n, error)
            : !take (&in, n, &block, error))
      return false;
    ts_unshuffle_bits (is_packed ? rows : block.bytes, out + done, n / item_size, item_size);
  }
  if (!take (&in, *size - end, &block, error))
    return false;
  memcpy (out + end, block.bytes, block.size);
  return true;
}

static bool
undo (const TsFilter *filter, Span in, uint8_t *out, size_t *size, GError **error)
{
  Span header;

  if ((filter->kind == TS_FILTER_SHUFFLE || filter->kind == TS_FILTER_BITSHUFFLE)
      && in.size > *size)
    return refuse_room (error);
  switch (filter->kind) {
  case TS_FILTER_COMPRESS:
    return ts_decompress (filter->codec, in.bytes, in.size, out, size, error);
  case TS_FILTER_LZ4_SIZED:
    return take (&in, 4, &header, error)
           && (ts_read_le (header.bytes, 4) <= *size || refuse_room (error))
           && ts_decompress (TS_CODEC_LZ4, in.bytes, in.size, out, size, error);
  case TS_FILTER_LZ4_BLOCKS:
    return undo_lz4_blocks (in, out, size, error);
  case TS_FILTER_SHUFFLE:
    ts_unshuffle (in.bytes, out, *size = in.size, filter->item_size);
    return true;
  default:
    return undo_bitshuffle (filter, in, out, size, error);
  }
}

static bool
is_checksum (const TsFilter *filter)
{
  return filter->kind >= TS_FILTER_FLETCHER32;
}

static bool
strip_checksum (const TsFilter *filter, Span *span, GError **error)
{
  if (span->size < 4)
    return refuse_sizes (error);
  span->size -= 4;

  uint32_t stored = ts_read_le (span->bytes + (filter->leads ? 0 : span->size), 4);
  span->bytes += filter->leads ? 4 : 0;

  uint32_t sum = filter->kind == TS_FILTER_FLETCHER32 ? ts_fletcher32 (span->bytes, span->size)
                 : filter->kind == TS_FILTER_CRC32C   ? ts_crc32c (span->bytes, span->size)
                 : filter->kind == TS_FILTER_CRC32    ? crc32_z (0, span->bytes, span->size)
                                                      : adler32_z (1, span->bytes, span->size);
  /* Before version 1.6.3, HDF5 swapped the bytes of each half. */
  uint32_t swapped = (sum & 0x00FF00FF) << 8 | (sum >> 8 & 0x00FF00FF);

  return stored == sum || (filter->kind == TS_FILTER_FLETCHER32 && stored == swapped)
         || ts_format_error (error, "it is damaged: its bytes do not match their checksum");
}

bool
ts_pipeline_undo (const TsPipeline *pipeline, uint32_t skipped, const void *stored,
                  size_t stored_size, void *bytes, size_t *size, GError **error)
{
  Span span = { stored_size > 0 ? stored : "", stored_size };
  g_autofree uint8_t *buffer = NULL;

  for (int i = pipeline->count - 1; i >= 0; i--) {
    const TsFilter *filter = &pipeline->filters[i];
    bool is_last = (~skipped & ((UINT32_C (1) << i) - 1)) == 0;

    if (skipped >> i & 1)
      continue;
    if (is_checksum (filter)) {
      if (!strip_checksum (filter, &span, error))
        return false;
      continue;
    }
    if (is_last)
      return undo (filter, span, bytes, size, error);

    /* Compressing can make data a little larger. */
    size_t room = *size + *size / 8 + 4096;
    g_autofree uint8_t *previous = g_steal_pointer (&buffer);
    buffer = ts_allocate_bytes ((int64_t) room, error);
    if (buffer == NULL || !undo (filter, span, buffer, &room, error))
      return false;
    span = (Span){ buffer, room };
  }
  if (span.size > *size)
    return refuse_room (error);
  memcpy (bytes, span.bytes, *size = span.size);
  return true;
}

bool
ts_pipeline_undo_exactly (const TsPipeline *pipeline, uint32_t skipped, const void *stored,
                          size_t stored_size, void *bytes, size_t size, GError **error)
{
  size_t made = size;

  return ts_pipeline_undo (pipeline, skipped, stored, stored_size, bytes, &made, error)
         && (made == size
             || ts_format_error (error, "it is damaged or truncated: it has %zu bytes, not %zu",
                                 made, size));
}

GBytes *
ts_pipeline_undo_up_to (const TsPipeline *pipeline, const void *stored, size_t stored_size,
                        size_t limit, GError **error)
{
  for (size_t room = LIKELY_RATIO * stored_size + 4096;; room *= LIKELY_RATIO) {
    size_t size = MIN (room, limit);
    g_autofree void *bytes = ts_allocate_bytes ((int64_t) size, error);
    g_autoptr (GError) cause = NULL;

    if (bytes == NULL)
      return NULL;
    if (ts_pipeline_undo (pipeline, 0, stored, stored_size, bytes, &size, &cause))
      return g_bytes_new_take (g_realloc (g_steal_pointer (&bytes), size), size);
    if (room >= limit || !g_str_has_suffix (cause->message, TS_TOO_LONG)) {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
  }
}
