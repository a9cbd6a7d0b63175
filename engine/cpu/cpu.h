/* What the parts of the CPU back end share. */
#pragma once

#include "core/backend.h"

/* Measures the device's memory, and counts allocations in it from then on. */
void ts_cpu_start_memory (TsDevice *cpu);

/* Aligned memory from a cache of freed blocks, so that a steady loop meets no page fault. `size` is
 * raised to that of the block, which is what freeing takes. */
void *ts_cpu_allocate (size_t *size, GError **error);
void ts_cpu_free (void *block, size_t size);

/* Says that the process is about to grow by `size` bytes, and fails if that would leave too little.
 * Allocating calls it. */
bool ts_cpu_claim (size_t size, GError **error);

/* In bytes, within the machine, the process's control group and its limit on addresses. */
typedef struct {
  int64_t total, left;
} TsCpuRoom;

TsCpuRoom ts_cpu_measure_room (void);

/* While this is on, the calling thread makes do with cached blocks that are too large. */
void ts_cpu_set_borrowing (bool borrows);

/* A kernel's working memory. */
typedef struct {
  void *data;
  size_t size;
} TsCpuBuffer;

/* `count` is a double so that a product of sizes cannot wrap round. */
void *ts_cpu_buffer_allocate (TsCpuBuffer *buffer, double count, size_t size, GError **error);
void ts_cpu_buffer_clear (TsCpuBuffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsCpuBuffer, ts_cpu_buffer_clear)

typedef void (*TsTaskFunc) (void *data, int64_t task);

/* Runs tasks 0 to count - 1, on several threads if `cost`, a rough count of the elements touched,
 * repays waking them. Callers cut their work by its shape alone, never by the number of threads,
 * which keeps results the same on any machine with the same vector instructions.
 *
 * After an interruption no more tasks begin. One that can be long asks ts_is_interrupted() too. */
void ts_cpu_run (int64_t count, int64_t cost, TsTaskFunc run, void *data);

typedef struct TsStretch TsStretch;
typedef struct {
  TsStretch *stretches;
  int count, index; /* of the workers */
  int n_emptied;
  GCancellable *cancellable;
} TsCpuWorker;

typedef void (*TsWorkFunc) (void *data, TsCpuWorker *worker);

/* The same, for tasks that share what a thread has prepared. Each thread that comes in time calls
 * `work` once, which takes tasks until there are none. */
void ts_cpu_share (int64_t count, int64_t cost, TsWorkFunc work, void *data);
bool ts_cpu_take_task (TsCpuWorker *worker, int64_t *task);
int ts_cpu_count_workers (int64_t count, int64_t cost);

/* A column is summed in pieces of this many rows, whose totals are added in double precision. */
#define TS_CPU_COLUMN_PIECE 256

/* The commands that follow a product or a convolution, as in cpu/chain.h. A kernel that finishes
 * whole rows or images on one thread leads them: it reports each of these units once it is done.
 * The chain is NULL if there are none, which all of these accept. */
typedef struct TsChain TsChain;

const TsChain *ts_chain_lead (void);
void ts_chain_follow (const TsChain *chain, int64_t first, int64_t n);

/* The memory that they will touch, for the leader to fetch while it multiplies. */
typedef struct {
  const char *start;
  int64_t size; /* bytes in a unit */
} TsChainNeed;

int ts_chain_list_needs (const TsChain *chain, TsChainNeed *needs, int most);

bool ts_cpu_gather (const TsIndexCommand *command, GError **error);

/* Finds the first index outside the table. */
bool ts_cpu_check_indices (const TsIndexCommand *command, GError **error);

/* Row-major float32 c = a b by oneDNN, on the calling thread. False if the build lacks oneDNN or
 * the strides do not suit it. */
bool ts_cpu_library_product (int64_t m, int64_t n, int64_t k, const float *a,
                             const int64_t a_strides[2], const float *b, const int64_t b_strides[2],
                             bool accumulate, float *c, int64_t c_stride);
