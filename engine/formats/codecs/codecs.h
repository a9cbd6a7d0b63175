/* Undoing compression and shuffling, on buffers in memory. Each library loads on first need. Any
 * thread may call. Errors give just the cause. */
#pragma once

#include "array/error.h"

typedef enum {
  TS_CODEC_ZLIB,
  TS_CODEC_GZIP,
  TS_CODEC_ZSTD,
  TS_CODEC_LZ4, /* a bare block */
  TS_CODEC_LZF,
  TS_CODEC_BLOSC,
  TS_CODEC_BZIP2,
  TS_CODEC_XZ, /* or the older .lzma */
} TsCodec;

/* How an error ends if more room may help. */
#define TS_TOO_LONG "it unpacks to more than it should"

/* `size` gives the room in `bytes`, and is set to what was made. More than fits is an error. */
bool ts_decompress (TsCodec codec, const void *packed, size_t packed_size, void *bytes,
                    size_t *size, GError **error);

/* Fails too if that makes less than `size` bytes. */
bool ts_decompress_exactly (TsCodec codec, const void *packed, size_t packed_size, void *bytes,
                            size_t size, GError **error);

/* `from` has the first bytes of all items, then their second bytes, and so on. Bytes after the last
 * whole item are copied. The buffers must not overlap. */
void ts_unshuffle (const void *from, void *to, size_t size, size_t item_size);

/* The same by bits, for a count of items that is a multiple of 8. */
void ts_unshuffle_bits (const void *from, void *to, size_t count, size_t item_size);

uint32_t ts_fletcher32 (const uint8_t *bytes, size_t size); /* as HDF5 computes it */
uint32_t ts_crc32c (const uint8_t *bytes, size_t size);
uint32_t ts_lookup3 (const uint8_t *bytes, size_t size); /* Bob Jenkins's hash, seeded with 0 */
