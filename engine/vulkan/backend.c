/* The back end's entry points: each takes the GPU's lock, and opens it on first use. */
#include "vulkan/gpu.h"

#define LOCKED(device, call)                                                                       \
  TsGpu *gpu = (TsGpu *) (device);                                                                 \
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&gpu->lock);                        \
  (void) locker;                                                                                   \
  return ts_gpu_open (gpu, error) && (call)

/* Shaders count elements in 32 bits. */
static bool
fit (const TsTensor *const *tensors, GError **error)
{
  for (; *tensors; tensors++)
    if (!ts_gpu_check_count (
            MAX (ts_tensor_get_numel (*tensors),
                 (int64_t) ((*tensors)->storage->size / ts_dtype_get_size ((*tensors)->dtype))),
            error))
      return false;
  return true;
}

#define PRIMITIVE(name, Command, ...)                                                              \
  static bool run_##name (TsDevice *device, const Command *c, GError **error)                      \
  {                                                                                                \
    LOCKED (device, fit ((const TsTensor *[]){ __VA_ARGS__, NULL }, error)                         \
                        && ts_gpu_##name (gpu, c, error));                                         \
  }

PRIMITIVE (map, TsMapCommand, c->alarm)
PRIMITIVE (reduce, TsAxisCommand, c->x)
PRIMITIVE (scan, TsAxisCommand, c->x)
PRIMITIVE (sort, TsAxisCommand, c->x)
PRIMITIVE (product, TsProductCommand, c->a, c->b, c->out)
PRIMITIVE (gather, TsIndexCommand, c->table, c->index, c->items)
PRIMITIVE (scatter, TsIndexCommand, c->table, c->index, c->items)
PRIMITIVE (convolve, TsConvolutionCommand, c->x, c->weight, c->y)
PRIMITIVE (pool, TsPoolCommand, c->x, c->y)
PRIMITIVE (rows, TsRowsCommand, c->x, c->out)
PRIMITIVE (moments, TsMomentsCommand, c->x)
PRIMITIVE (random, TsRandomCommand, c->out)

static bool
supports (TsDType dtype)
{
  return dtype == TS_FLOAT32 || (dtype <= TS_INT64 && dtype != TS_UINT64);
}

static bool
allocate (TsDevice *device, TsStorage *storage, GError **error)
{
  LOCKED (device, ts_gpu_allocate (gpu, storage, error));
}

static void
free_storage (TsDevice *device, TsStorage *storage)
{
  TsGpu *gpu = (TsGpu *) device;

  g_rec_mutex_lock (&gpu->lock);
  ts_gpu_free (gpu, storage);
  g_rec_mutex_unlock (&gpu->lock);
}

static bool
write_storage (TsStorage *storage, size_t offset, const void *data, size_t size, GError **error)
{
  LOCKED (storage->device, ts_gpu_write (gpu, storage, offset, data, size, error));
}

static bool
read_storage (TsStorage *storage, size_t offset, void *data, size_t size, GError **error)
{
  LOCKED (storage->device, ts_gpu_read (gpu, storage, offset, data, size, error));
}

static bool
flush (TsDevice *device, bool wait, GError **error)
{
  LOCKED (device, wait ? ts_gpu_finish (gpu, error) && ts_gpu_check_fault (gpu, error)
                       : ts_gpu_submit (gpu, error));
}

const TsBackend ts_vulkan_backend = {
  .supports = supports,
  .allocate = allocate,
  .free = free_storage,
  .write = write_storage,
  .read = read_storage,
  .flush = flush,
  .map = run_map,
  .reduce = run_reduce,
  .scan = run_scan,
  .sort = run_sort,
  .product = run_product,
  .gather = run_gather,
  .scatter = run_scatter,
  .convolve = run_convolve,
  .pool = run_pool,
  .rows = run_rows,
  .moments = run_moments,
  .random = run_random,
};
