/* What the parts of the CPU back end share. */
#pragma once

#include "core/backend.h"

/* Aligned memory from a cache of freed blocks, so that a steady loop meets no page fault. */
void *ts_cpu_allocate (size_t size, GError **error);
void ts_cpu_free (void *block, size_t size);

typedef void (*TsTaskFunc) (void *data, int64_t task);

/* Runs tasks 0 to count - 1, on several threads if `cost`, a rough count of the elements touched,
 * repays waking them. Callers cut their work by its shape alone, never by the number of threads,
 * which keeps results the same on any machine with the same vector instructions. */
void ts_cpu_run (int64_t count, int64_t cost, TsTaskFunc run, void *data);

bool ts_cpu_gather (TsDevice *device, const TsIndexCommand *command, GError **error);

/* Finds the first index outside the table. */
bool ts_cpu_check_indices (const TsIndexCommand *command, GError **error);

/* Row-major float32 c = a b by oneDNN, on the calling thread. False if the build lacks oneDNN or
 * the strides do not suit it. */
bool ts_cpu_library_product (int64_t m, int64_t n, int64_t k, const float *a,
                             const int64_t a_strides[2], const float *b, const int64_t b_strides[2],
                             bool accumulate, float *c, int64_t c_stride);
