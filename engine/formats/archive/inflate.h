/* Unpacking deflated and gzipped bytes. */
#pragma once

#include "array/monitor.h"

#include <stdint.h>

/* Unpacks no more than the first `limit` bytes, into a TsSpool. `crc` may be NULL. */
GBytes *ts_inflate (GBytes *packed, bool gzip, int64_t limit, uint32_t *crc,
                    const TsMonitor *monitor, GError **error);
