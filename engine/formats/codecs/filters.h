/* The steps by which HDF5 and Zarr turn a chunk into its stored bytes, and undoing them. Any thread
 * may call. Errors give just the cause. */
#pragma once

#include "formats/codecs/codecs.h"

#define TS_MAX_FILTERS 32

typedef enum {
  TS_FILTER_COMPRESS,   /* by `codec` */
  TS_FILTER_LZ4_SIZED,  /* Zarr's: a little-endian size, then one block */
  TS_FILTER_LZ4_BLOCKS, /* HDF5's: a big-endian header, and a length before each block */
  TS_FILTER_SHUFFLE,
  TS_FILTER_BITSHUFFLE,
  TS_FILTER_BITSHUFFLE_BLOCKS, /* framed like TS_FILTER_LZ4_BLOCKS, and compressed by `codec` */
  TS_FILTER_FLETCHER32,
  TS_FILTER_CRC32,
  TS_FILTER_CRC32C,
  TS_FILTER_ADLER32,
} TsFilterKind;

typedef struct {
  TsFilterKind kind;
  TsCodec codec;
  uint32_t item_size;   /* for shuffling */
  uint32_t block_items; /* for TS_FILTER_BITSHUFFLE; 0 for the usual */
  bool leads;           /* a checksum comes before the bytes, not after */
} TsFilter;

/* In the order of writing. */
typedef struct {
  int count;
  TsFilter filters[TS_MAX_FILTERS];
} TsPipeline;

/* Undoes all filters but those whose bit is set in `skipped`. `size` gives the room in `bytes`, and
 * is set to what was made. */
bool ts_pipeline_undo (const TsPipeline *pipeline, uint32_t skipped, const void *stored,
                       size_t stored_size, void *bytes, size_t *size, GError **error);

/* Fails too if that makes less than `size` bytes. */
bool ts_pipeline_undo_exactly (const TsPipeline *pipeline, uint32_t skipped, const void *stored,
                               size_t stored_size, void *bytes, size_t size, GError **error);

/* For bytes whose size is not known beforehand. */
GBytes *ts_pipeline_undo_up_to (const TsPipeline *pipeline, const void *stored, size_t stored_size,
                                size_t limit, GError **error);
