/* Bytes as a file holds them, which may be compressed, and the two ways to read them. Any thread
 * may call. Errors give just the cause. */
#pragma once

#include "array/source.h"

typedef enum { TS_PACKING_NONE, TS_PACKING_DEFLATE, TS_PACKING_GZIP } TsPacking;

typedef struct {
  GBytes *bytes;
  TsPacking packing;
  int64_t size; /* unpacked; gzip may hold more after that */
  uint32_t crc; /* of the unpacked bytes, for TS_PACKING_DEFLATE */
} TsPacked;

/* The first `size` bytes or more, or all that there are. */
GBytes *ts_packed_read_head (const TsPacked *packed, int64_t size, GError **error);

GBytes *ts_packed_read (const TsPacked *packed, const TsMonitor *monitor, GError **error);

/* True if it is compressed, and too large to be simply unpacked into memory. */
bool ts_packed_wants_blocks (const TsPacked *packed);

/* A source of the unpacked bytes, which unpacks nothing yet. */
TsArraySource *ts_packed_open (const TsPacked *packed);
