/* Passing over all of an array's positions on every core, with the same result on any number. */
#pragma once

#include "array/array-private.h"

#define TS_SCAN_BLOCK 2048

typedef struct {
  size_t state_size; /* of what one stretch of positions adds up to; it starts as zeros */

  /* Takes the next TS_SCAN_BLOCK positions of a stretch, or fewer. Runs on any thread. */
  void (*visit) (void *state, int64_t start, int64_t count, const void *data);

  /* Takes each stretch in order, on the caller's thread. Returns false to stop early. */
  bool (*merge) (const void *state, void *data);
} TsScan;

/* Covers the positions from `start` up to `end`. It fails only if it is cancelled. */
bool ts_scan (const TsScan *scan, int64_t start, int64_t end, void *data, const TsMonitor *monitor,
              GError **error);
