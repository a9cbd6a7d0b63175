/* Decides where barriers go. Shaders reach memory by address, so the validation layer cannot see a
 * missing one. It tracks addresses and not tensors, since freed memory is used again at once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TS_MAX_HAZARDS 64

typedef struct {
  uint64_t start, end; /* the end is not included */
} TsRange;

/* What was read and written since the last barrier. */
typedef struct {
  int n_reads, n_writes;
  TsRange reads[TS_MAX_HAZARDS], writes[TS_MAX_HAZARDS];
} TsHazards;

/* Notes a command, and says whether a barrier must come before it. */
bool ts_hazards_add (TsHazards *hazards, const TsRange *reads, int n_reads, const TsRange *writes,
                     int n_writes);
