/* Between the host and the device. Tensors are never mapped, on any device: all goes through
 * staging buffers, so the path that a discrete GPU needs is the one that every test takes. */
#include "vulkan/gpu.h"

#include <string.h>

#define STAGING_SIZE ((size_t) 16 << 20)
#define N_FAULTS 1024

/* Written by report_index() in the shaders. Each host thread has one. */
typedef struct {
  uint32_t operation; /* 0 if all is well */
  int32_t length;
  int64_t index;
} Fault;

bool
ts_gpu_start_transfers (TsGpu *gpu, GError **error)
{
  VkMemoryPropertyFlags host =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

  if (!ts_gpu_create_buffer (gpu, &gpu->upload, STAGING_SIZE, host, 0, error)
      || !ts_gpu_create_buffer (gpu, &gpu->readback, STAGING_SIZE, host,
                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT, error)
      || !ts_gpu_create_buffer (gpu, &gpu->faults, N_FAULTS * sizeof (Fault), host,
                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT, error))
    return false;
  memset (gpu->faults.mapped, 0, gpu->faults.size);
  gpu->operations = g_ptr_array_new ();
  return true;
}

bool
ts_gpu_stage (TsGpu *gpu, const void *data, size_t size, uint64_t *offset, GError **error)
{
  if (gpu->upload_used + size > STAGING_SIZE && !ts_gpu_finish (gpu, error))
    return false;
  *offset = gpu->upload_used;
  gpu->upload_used += (size + 15) / 16 * 16;
  memcpy (gpu->upload.mapped + *offset, data, size);
  return true;
}

bool
ts_gpu_write (TsGpu *gpu, TsStorage *storage, size_t offset, const char *data, size_t size,
              GError **error)
{
  const TsGpuBuffer *block = storage->owner;

  for (size_t done = 0; done < size; done += STAGING_SIZE) {
    uint64_t start = storage->address + offset + done;
    VkBufferCopy copy = { 0, start - block->address, MIN (size - done, STAGING_SIZE) };

    if (!ts_gpu_stage (gpu, data + done, copy.size, &copy.srcOffset, error)
        || !ts_gpu_begin (gpu, NULL, 0, &(TsRange){ start, start + copy.size }, 1, error))
      return false;
    vkCmdCopyBuffer (gpu->open, gpu->upload.buffer, block->buffer, 1, &copy);
  }
  return true;
}

bool
ts_gpu_read (TsGpu *gpu, TsStorage *storage, size_t offset, char *data, size_t size, GError **error)
{
  const TsGpuBuffer *block = storage->owner;

  for (size_t done = 0; done < size; done += STAGING_SIZE) {
    uint64_t start = storage->address + offset + done;
    VkBufferCopy copy = { start - block->address, 0, MIN (size - done, STAGING_SIZE) };

    if (!ts_gpu_begin (gpu, &(TsRange){ start, start + copy.size }, 1, NULL, 0, error))
      return false;
    vkCmdCopyBuffer (gpu->open, block->buffer, gpu->readback.buffer, 1, &copy);
    if (!ts_gpu_finish (gpu, error))
      return false;
    memcpy (data + done, gpu->readback.mapped, copy.size);
  }
  return ts_gpu_check_fault (gpu, error);
}

static size_t
get_fault_offset (void)
{
  static _Thread_local unsigned number;
  static unsigned threads;

  if (number == 0)
    number = __atomic_add_fetch (&threads, 1, __ATOMIC_RELAXED);
  return number % N_FAULTS * sizeof (Fault);
}

uint64_t
ts_gpu_get_fault (TsGpu *gpu, const char *name, uint32_t *operation)
{
  guint position = gpu->operations->len;

  name = name ? name : "indexing";
  if (!g_ptr_array_find (gpu->operations, name, &position))
    g_ptr_array_add (gpu->operations, (gpointer) name);
  *operation = position + 1;
  return gpu->faults.address + get_fault_offset ();
}

bool
ts_gpu_check_fault (TsGpu *gpu, GError **error)
{
  Fault *fault = (Fault *) (gpu->faults.mapped + get_fault_offset ());

  if (fault->operation == 0)
    return true;

  /* The code marks the message as naming its operation already. */
  ts_set_index_error (error, fault->index, fault->length);
  g_prefix_error (error, "%s: ", (const char *) gpu->operations->pdata[fault->operation - 1]);
  if (error)
    (*error)->code = TS_ERROR_DEVICE;
  fault->operation = 0;
  return false;
}
