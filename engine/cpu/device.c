/* The CPU as a device: it hands each command to the kernels for its type and this processor. */
#include "cpu/chain.h"

#include <omp.h>

static const TsKernels *float32_kernels = &ts_kernels_float32_baseline;
static const TsKernels *float64_kernels = &ts_kernels_float64_baseline;

static const TsKernels *
get_kernels (TsDevice *device, TsDType compute)
{
  __atomic_add_fetch (&device->counters.dispatches, 1, __ATOMIC_RELAXED);
  if (compute == TS_INT64)
    return &ts_kernels_int64_baseline;
  return compute == TS_FLOAT32 ? float32_kernels : float64_kernels;
}

#define FORWARD(name, Command, type)                                                               \
  static bool cpu_##name (TsDevice *device, const Command *c, GError **error)                      \
  {                                                                                                \
    ts_chain_run ();                                                                               \
    return ts_chain_check (error) && get_kernels (device, type)->name (c, error);                  \
  }

#define HOLD_OR_FORWARD(name, kind, Command, type)                                                 \
  static bool cpu_##name (TsDevice *device, const Command *c, GError **error)                      \
  {                                                                                                \
    const TsKernels *kernels = get_kernels (device, type);                                         \
                                                                                                   \
    return ts_chain_hold (kind, kernels, c)                                                        \
           || (ts_chain_check (error) && kernels->name (c, error));                                \
  }

HOLD_OR_FORWARD (map, TS_CHAIN_LINK_MAP, TsMapCommand, c->compute)
HOLD_OR_FORWARD (reduce, TS_CHAIN_LINK_REDUCE, TsAxisCommand, c->compute)
HOLD_OR_FORWARD (product, TS_CHAIN_LINK_PRODUCT, TsProductCommand, c->out->dtype)
HOLD_OR_FORWARD (convolve, TS_CHAIN_LINK_CONVOLVE, TsConvolutionCommand, c->x->dtype)
HOLD_OR_FORWARD (pool, TS_CHAIN_LINK_POOL, TsPoolCommand, c->x->dtype)
HOLD_OR_FORWARD (rows, TS_CHAIN_LINK_ROWS, TsRowsCommand, TS_FLOAT32)
FORWARD (scan, TsAxisCommand, c->compute)
FORWARD (sort, TsAxisCommand, c->compute)
FORWARD (scatter, TsIndexCommand, c->table->dtype)
FORWARD (attend, TsAttentionCommand, TS_FLOAT32)
FORWARD (moments, TsMomentsCommand, TS_FLOAT32)
FORWARD (random, TsRandomCommand, c->out->dtype)

static bool
cpu_gather (TsDevice *device, const TsIndexCommand *c, GError **error)
{
  ts_chain_run ();
  return ts_chain_check (error) && ts_cpu_gather (c, error);
}

static void
cpu_begin_step (bool is_short)
{
  ts_chain_open ();
  ts_cpu_set_borrowing (is_short);
}

static bool
cpu_end_step (GError **error)
{
  bool ok = ts_chain_close (error);

  ts_cpu_set_borrowing (false);
  return ok;
}

static bool
cpu_supports (TsDType dtype)
{
  return true;
}

static bool
cpu_allocate (TsDevice *device, TsStorage *storage, GError **error)
{
  size_t size = storage->size;

  storage->data = ts_cpu_allocate (&size, error);
  storage->owner = GSIZE_TO_POINTER (size);
  return storage->data != NULL;
}

static void
cpu_free (TsDevice *device, TsStorage *storage)
{
  ts_cpu_free (storage->data, GPOINTER_TO_SIZE (storage->owner));
}

static const TsBackend backend = {
  .supports = cpu_supports,
  .allocate = cpu_allocate,
  .free = cpu_free,
  .claim = ts_cpu_claim,
  .begin_step = cpu_begin_step,
  .end_step = cpu_end_step,
  .catch_up = ts_chain_run,
  .map = cpu_map,
  .reduce = cpu_reduce,
  .scan = cpu_scan,
  .sort = cpu_sort,
  .product = cpu_product,
  .gather = cpu_gather,
  .scatter = cpu_scatter,
  .convolve = cpu_convolve,
  .pool = cpu_pool,
  .rows = cpu_rows,
  .attend = cpu_attend,
  .moments = cpu_moments,
  .random = cpu_random,
};

/* TENSORSCOPE_CPU=baseline or avx2 holds the choice down, so that tests reach every variant. */
static const char *
choose_kernels (void)
{
#ifdef __x86_64__
  const char *limit = g_getenv ("TENSORSCOPE_CPU");

  if (g_strcmp0 (limit, "baseline") != 0 && __builtin_cpu_supports ("avx2")
      && __builtin_cpu_supports ("fma")) {
    bool wide = g_strcmp0 (limit, "avx2") != 0 && __builtin_cpu_supports ("avx512vl")
                && __builtin_cpu_supports ("avx512dq") && __builtin_cpu_supports ("avx512bw");

    float32_kernels = wide ? &ts_kernels_float32_avx512 : &ts_kernels_float32_avx2;
    float64_kernels = &ts_kernels_float64_avx2;
    return wide ? "CPU with AVX-512" : "CPU with AVX2";
  }
#endif
  return "CPU";
}

TsDevice *
ts_device_get_cpu (void)
{
  static TsDevice cpu = { &backend, { .name = "cpu" }, .is_host = true };
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    cpu.info.description = choose_kernels ();
    cpu.info.threads = omp_get_max_threads ();
    ts_cpu_start_memory (&cpu);
    g_once_init_leave (&ready, 1);
  }
  return &cpu;
}
