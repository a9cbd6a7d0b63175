/* Vulkan's results and limits as errors. */
#include "vulkan/gpu.h"

bool
ts_gpu_check (TsGpu *gpu, VkResult result, const char *doing, GError **error)
{
  const char *name = gpu->parent.info.name;

  if (result == VK_ERROR_DEVICE_LOST && !gpu->lost)
    g_set_error (&gpu->lost, TS_ERROR, TS_ERROR_DEVICE,
                 "%s was lost while %s; restart Tensorscope, or go on with the CPU", name, doing);
  if (gpu->lost)
    g_propagate_error (error, g_error_copy (gpu->lost));
  else if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "%s ran out of memory while %s", name, doing);
  else if (result < 0)
    g_set_error (error, TS_ERROR, TS_ERROR_DEVICE, "%s failed with Vulkan error %d while %s", name,
                 result, doing);
  return result >= 0 && !gpu->lost;
}

bool
ts_gpu_check_count (int64_t count, GError **error)
{
  if (count > TS_GPU_MAX_ELEMENTS)
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY,
                 "a tensor on Vulkan has at most %d elements, not %" PRId64 "; use the CPU",
                 TS_GPU_MAX_ELEMENTS, count);
  return count <= TS_GPU_MAX_ELEMENTS;
}
