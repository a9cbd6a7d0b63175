/* Recording dispatches, and submitting them in batches short enough for a desktop's watchdog. */
#include "vulkan/gpu.h"

#define MAX_BATCH_DISPATCHES 96
#define GROUPS_ACROSS 32768
#define QUICK_PART_US 10000
#define SLOW_PART_US 200000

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

/* Records `n` of the launch's groups. They lie in rows, as in get_group() of the shaders. */
static bool
record (TsGpu *gpu, const TsLaunch *launch, VkPipeline pipeline, int64_t first, int64_t n,
        GError **error)
{
  /* The parts of a launch touch no element in common, so only the first can need a barrier. */
  VkCommandBuffer commands = ts_gpu_begin (gpu, launch->reads, first ? 0 : launch->n_reads,
                                           launch->writes, first ? 0 : launch->n_writes, error);

  if (!commands)
    return false;
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdPushConstants (commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                      launch->parameters_size, launch->parameters);
  while (n > 0) {
    int64_t column = first % GROUPS_ACROSS, across = MIN (n, GROUPS_ACROSS - column);
    int64_t down = across == GROUPS_ACROSS ? n / GROUPS_ACROSS : 1;

    vkCmdDispatchBase (commands, column, first / GROUPS_ACROSS, 0, across, down, 1);
    first += across * down;
    n -= across * down;
  }
  gpu->parent.counters.dispatches++;
  return true;
}

/* Parts begin short enough for a slow device, and grow while they prove quick, so that they fill a
 * fast one. Two are in flight at a time. A group's result does not depend on its part. */
static bool
launch_in_parts (TsGpu *gpu, const TsLaunch *launch, VkPipeline pipeline, int64_t size,
                 GError **error)
{
  int64_t before = g_get_monotonic_time (), n;

  for (int64_t first = 0; first < launch->groups; first += n) {
    n = MIN (size, launch->groups - first);
    if (g_cancellable_set_error_if_cancelled (ts_interrupt_get (), error)
        || !record (gpu, launch, pipeline, first, n, error) || !ts_gpu_submit (gpu, error)
        || !wait_for_batch (gpu, gpu->submitted - 1, error))
      return false;

    int64_t now = g_get_monotonic_time ();
    if (first > 0 && now - before < QUICK_PART_US)
      size *= 2;
    else if (now - before > SLOW_PART_US)
      size = ts_ceil_div (size, 2);
    before = now;
  }
  return true;
}

bool
ts_gpu_launch (TsGpu *gpu, const TsLaunch *launch, GError **error)
{
  double groups = (double) launch->groups;
  double work = MAX (launch->work, groups * TS_GPU_THREADS * TS_GPU_ELEMENT_WORK);
  VkPipeline pipeline = ts_gpu_get_pipeline (gpu, launch, error);

  if (!pipeline || g_cancellable_set_error_if_cancelled (ts_interrupt_get (), error)
      || (gpu->open_work + work > 2 * gpu->batch_work && !ts_gpu_submit (gpu, error)))
    return false;
  if (work > gpu->batch_work)
    return launch_in_parts (gpu, launch, pipeline,
                            (int64_t) MAX (groups * gpu->batch_work / work, 1), error);
  if (!record (gpu, launch, pipeline, 0, launch->groups, error))
    return false;
  gpu->open_work += work;
  return (++gpu->open_dispatches < MAX_BATCH_DISPATCHES && gpu->open_work < gpu->batch_work)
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
