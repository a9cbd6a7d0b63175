/* Passing over all of an array's positions on every core, with the same result on any number. */
#pragma once

#include "array/array-private.h"

#define TS_PASS_BATCH 2048

typedef struct {
  size_t state_size; /* of what one stretch of positions adds up to; it starts as zeros */

  /* Takes the next TS_PASS_BATCH positions of a stretch, or fewer. Runs on any thread. */
  void (*visit) (void *state, int64_t start, int64_t count, const void *data);

  /* Takes each stretch in order, on the caller's thread. Returns false to stop early. */
  bool (*merge) (const void *state, void *data);
} TsArrayPass;

/* Covers the positions from `start` up to `end`. It fails if it is cancelled, or if the array that
 * `visit` reads, which comes from ts_array_sort_for_pass(), could not be read. */
bool ts_pass_run (const TsArrayPass *pass, const TsArray *array, int64_t start, int64_t end,
                  void *data, const TsMonitor *monitor, GError **error);
