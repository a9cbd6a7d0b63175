/* Choices among what the drivers offer. */
#include "vulkan/gpu.h"

#include <string.h>

static uint32_t
rank_type (VkPhysicalDeviceType type)
{
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0
         : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 2
                                                      : 1;
}

/* The loader's own order changes with the display, the environment and the drivers' files. A UUID
 * is the same in every process and after every boot. */
int
ts_gpu_compare (const TsGpuIdentity *a, const TsGpuIdentity *b)
{
  const uint32_t keys[][2] = { { rank_type (a->type), rank_type (b->type) },
                               { a->vendor, b->vendor },
                               { a->model, b->model },
                               { a->driver, b->driver } };

  for (size_t i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return memcmp (a->uuid, b->uuid, VK_UUID_SIZE);
}

/* A queue that cannot draw runs beside the desktop's, and does not hold up its frames. */
int
ts_gpu_choose_queue_family (const VkQueueFamilyProperties *families, int n)
{
  int shared = -1;

  for (int i = 0; i < n; i++) {
    if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT))
      continue;
    if (!(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT))
      return i;
    shared = shared < 0 ? i : shared;
  }
  return shared;
}
