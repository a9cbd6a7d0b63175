/* Unpacking deflated and gzipped bytes. Errors give just the cause. */
#pragma once

#include "array/monitor.h"

#include <stdint.h>

#define TS_MAX_DEFLATE_RATIO 1032

bool ts_is_gzip (const uint8_t *bytes, size_t size);

/* A place in a stream. It is for one thread at a time, but several may copy it at once. */
typedef struct TsInflater TsInflater;

/* `packed` must outlive it and its copies. `gzip` takes zlib's framing too. */
TsInflater *ts_inflater_new (GBytes *packed, bool gzip);
TsInflater *ts_inflater_dup (TsInflater *inflater);
void ts_inflater_free (TsInflater *inflater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsInflater, ts_inflater_free)

/* Spares the work of gzip's checksum, for bytes that have been through it. */
void ts_inflater_skip_checksum (TsInflater *inflater);

/* Returns how many bytes it made, which is less than `size` only at the end, or -1. */
int64_t ts_inflater_read (TsInflater *inflater, void *bytes, int64_t size,
                          GCancellable *cancellable, GError **error);

/* Passes over the rest without keeping it, and returns its size, or -1. It refuses a rest that is
 * 16 GiB longer than `expected`. */
int64_t ts_inflater_finish (TsInflater *inflater, int64_t expected, const TsMonitor *monitor,
                            GError **error);

/* Unpacks no more than the first `limit` bytes, into a TsSpool. `crc` may be NULL. */
GBytes *ts_inflate (GBytes *packed, bool gzip, int64_t limit, uint32_t *crc,
                    const TsMonitor *monitor, GError **error);

/* All of a gzipped file, up to 16 GiB. */
GBytes *ts_gunzip (GBytes *packed, const TsMonitor *monitor, GError **error);
