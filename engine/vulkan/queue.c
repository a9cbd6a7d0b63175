/* Recording dispatches, and submitting them in batches short enough for a desktop's watchdog. */
#include "vulkan/gpu.h"

#define MAX_BATCH_DISPATCHES 96
#define MAX_BATCH_WORK 2e10
#define MAX_GROUPS_ACROSS 65535

bool
ts_gpu_start_queue (TsGpu *gpu, GError **error)
{
  VkSemaphoreTypeCreateInfo type = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                     .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
  VkCommandPoolCreateInfo pool = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                   .queueFamilyIndex = gpu->queue_family };
  VkResult result = vkCreateSemaphore (
      gpu->device, &(VkSemaphoreCreateInfo){ VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type }, NULL,
      &gpu->timeline);

  vkGetDeviceQueue (gpu->device, gpu->queue_family, 0, &gpu->queue);
  for (int i = 0; i < TS_GPU_BATCHES && result == VK_SUCCESS; i++) {
    result = vkCreateCommandPool (gpu->device, &pool, NULL, &gpu->pools[i]);

    VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = gpu->pools[i], .commandBufferCount = 1 };
    if (result == VK_SUCCESS)
      result = vkAllocateCommandBuffers (gpu->device, &info, &gpu->batches[i]);
  }
  return ts_gpu_check (gpu, result, "starting", error);
}

static bool
wait_for_batch (TsGpu *gpu, uint64_t count, GError **error)
{
  VkSemaphoreWaitInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                               .pSemaphores = &gpu->timeline, .pValues = &count };

  if (count > gpu->finished
      && !ts_gpu_check (gpu, vkWaitSemaphores (gpu->device, &info, UINT64_MAX), "computing", error))
    return false;
  gpu->finished = MAX (gpu->finished, count);
  return true;
}

static void
insert_barrier (TsGpu *gpu, bool for_host)
{
  VkPipelineStageFlags stages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, writes,
                              for_host ? VK_ACCESS_HOST_READ_BIT
                                       : writes | VK_ACCESS_SHADER_READ_BIT
                                             | VK_ACCESS_TRANSFER_READ_BIT };

  vkCmdPipelineBarrier (gpu->open, stages, for_host ? VK_PIPELINE_STAGE_HOST_BIT : stages, 0, 1,
                        &barrier, 0, NULL, 0, NULL);
}

VkCommandBuffer
ts_gpu_begin (TsGpu *gpu, const TsRange *reads, int n_reads, const TsRange *writes, int n_writes,
              GError **error)
{
  if (!gpu->open) {
    VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
    uint64_t slot = gpu->submitted % TS_GPU_BATCHES;

    if (!wait_for_batch (
            gpu, gpu->submitted < TS_GPU_BATCHES ? 0 : gpu->submitted - TS_GPU_BATCHES + 1, error)
        || !ts_gpu_check (gpu, vkResetCommandPool (gpu->device, gpu->pools[slot], 0), "recording",
                          error)
        || !ts_gpu_check (gpu, vkBeginCommandBuffer (gpu->batches[slot], &info), "recording",
                          error))
      return NULL;
    gpu->open = gpu->batches[slot];
  }
  if (ts_hazards_add (&gpu->hazards, reads, n_reads, writes, n_writes)
      || gpu->debug & TS_GPU_BARRIERS) {
    insert_barrier (gpu, false);
    gpu->parent.counters.barriers++;
  }
  return gpu->open;
}

bool
ts_gpu_submit (TsGpu *gpu, GError **error)
{
  uint64_t count = gpu->submitted + 1;
  VkCommandBuffer commands = gpu->open;
  VkTimelineSemaphoreSubmitInfo signal = { VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                           .signalSemaphoreValueCount = 1,
                                           .pSignalSemaphoreValues = &count };
  VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, &signal,
                        .commandBufferCount = 1,       .pCommandBuffers = &commands,
                        .signalSemaphoreCount = 1,     .pSignalSemaphores = &gpu->timeline };

  if (!commands)
    return true;
  insert_barrier (gpu, true);
  gpu->open = NULL;
  gpu->open_dispatches = 0;
  gpu->open_work = 0;

  /* Work that is dropped leaves tensors unwritten, so no failure here can be recovered from. */
  bool sent = vkEndCommandBuffer (commands) == VK_SUCCESS
              && vkQueueSubmit (gpu->queue, 1, &info, VK_NULL_HANDLE) == VK_SUCCESS;
  gpu->submitted += sent;
  gpu->parent.counters.submits++;
  return ts_gpu_check (gpu, sent ? VK_SUCCESS : VK_ERROR_DEVICE_LOST, "taking work", error);
}

bool
ts_gpu_finish (TsGpu *gpu, GError **error)
{
  if (!ts_gpu_submit (gpu, error))
    return false;
  gpu->parent.counters.waits += gpu->finished < gpu->submitted;
  if (!wait_for_batch (gpu, gpu->submitted, error))
    return false;
  gpu->upload_used = 0;
  return true;
}

bool
ts_gpu_launch (TsGpu *gpu, const TsLaunch *launch, GError **error)
{
  VkPipeline pipeline = ts_gpu_get_pipeline (gpu, launch, error);
  VkCommandBuffer commands = pipeline ? ts_gpu_begin (gpu, launch->reads, launch->n_reads,
                                                      launch->writes, launch->n_writes, error)
                                      : NULL;
  int64_t down = ts_ceil_div (launch->groups, MAX_GROUPS_ACROSS);

  if (!commands)
    return false;
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdPushConstants (commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                      launch->parameters_size, launch->parameters);
  vkCmdDispatch (commands, ts_ceil_div (launch->groups, down), down, 1);
  gpu->parent.counters.dispatches++;
  gpu->open_work += MAX (launch->work, (double) launch->groups * 64 * TS_GPU_THREADS);
  return (++gpu->open_dispatches < MAX_BATCH_DISPATCHES && gpu->open_work < MAX_BATCH_WORK)
         || ts_gpu_submit (gpu, error);
}

static uint64_t
note_range (TsRange *ranges, int *n, const TsTensor *x)
{
  if (!x)
    return 0;

  uint64_t size = ts_dtype_get_size (x->dtype), base = x->storage->address;
  int64_t low, high;

  ts_find_extent (x->rank, x->shape, x->strides, x->offset, &low, &high);
  g_assert (low >= 0 && (high + 1) * size <= x->storage->size);
  ranges[(*n)++] = (TsRange){ base + low * size, base + (high + 1) * size };
  return base + x->offset * size;
}

uint64_t
ts_launch_reads (TsLaunch *launch, const TsTensor *x)
{
  return note_range (launch->reads, &launch->n_reads, x);
}

uint64_t
ts_launch_writes (TsLaunch *launch, const TsTensor *x)
{
  return note_range (launch->writes, &launch->n_writes, x);
}
