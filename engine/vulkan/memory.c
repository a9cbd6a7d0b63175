/* Tensors are ranges of a few large buffers. A freed range is handed out again at once, which is
 * safe because the queue orders all use of an address. */
#include "vulkan/gpu.h"

#define ALIGNMENT 256
#define SMALLEST_BLOCK ((uint64_t) 32 << 20)
#define LARGEST_SHARED_BLOCK ((uint64_t) 256 << 20)

static int
find_memory_type (TsGpu *gpu, uint32_t allowed, VkMemoryPropertyFlags flags)
{
  for (uint32_t i = 0; i < gpu->memory_types.memoryTypeCount; i++)
    if (allowed >> i & 1 && (gpu->memory_types.memoryTypes[i].propertyFlags & flags) == flags)
      return (int) i;
  return -1;
}

/* Drivers may grant more than a heap holds, and then lose the device when it is used. The budget
 * allows for other programs; without one, a sixteenth is left to them and to the driver. */
static bool
has_room (TsGpu *gpu, uint32_t heap, uint64_t size)
{
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT
  };
  VkPhysicalDeviceMemoryProperties2 all = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                            &budget };

  if (gpu->tells_budget)
    vkGetPhysicalDeviceMemoryProperties2 (gpu->physical, &all);
  else
    budget.heapBudget[heap] = gpu->memory_types.memoryHeaps[heap].size / 16 * 15;
  return MAX (gpu->taken[heap], budget.heapUsage[heap]) + size <= budget.heapBudget[heap];
}

static void
destroy_buffer (TsGpu *gpu, TsGpuBuffer *buffer)
{
  gpu->taken[buffer->heap] -= buffer->taken;
  vkDestroyBuffer (gpu->device, buffer->buffer, NULL);
  vkFreeMemory (gpu->device, buffer->memory, NULL);
  g_clear_pointer (&buffer->free_ranges, g_array_unref);
  *buffer = (TsGpuBuffer){ 0 };
}

bool
ts_gpu_create_buffer (TsGpu *gpu, TsGpuBuffer *buffer, uint64_t size,
                      VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred,
                      GError **error)
{
  VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
                                       | VK_BUFFER_USAGE_TRANSFER_SRC_BIT
                                       | VK_BUFFER_USAGE_TRANSFER_DST_BIT
                                       | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
  VkMemoryAllocateFlagsInfo flags = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
  VkResult result = size > gpu->parent.info.memory
                        ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                        : vkCreateBuffer (gpu->device, &info, NULL, &buffer->buffer);
  VkMemoryRequirements needs;

  if (result == VK_SUCCESS) {
    vkGetBufferMemoryRequirements (gpu->device, buffer->buffer, &needs);

    int type = find_memory_type (gpu, needs.memoryTypeBits, required | preferred);
    VkMemoryAllocateInfo memory = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                    type >= 0
                                        ? type
                                        : find_memory_type (gpu, needs.memoryTypeBits, required) };

    buffer->heap = gpu->memory_types.memoryTypes[memory.memoryTypeIndex].heapIndex;
    result = has_room (gpu, buffer->heap, needs.size)
                 ? vkAllocateMemory (gpu->device, &memory, NULL, &buffer->memory)
                 : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    buffer->taken = result == VK_SUCCESS ? needs.size : 0;
    gpu->taken[buffer->heap] += buffer->taken;
  }
  if (result == VK_SUCCESS)
    result = vkBindBufferMemory (gpu->device, buffer->buffer, buffer->memory, 0);
  if (result == VK_SUCCESS && required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
    result =
        vkMapMemory (gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, (void **) &buffer->mapped);
  if (result != VK_SUCCESS) {
    g_autofree char *amount = g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS),
                    *doing = g_strconcat ("allocating ", amount, NULL);

    destroy_buffer (gpu, buffer);
    return ts_gpu_check (gpu, result, doing, error);
  }
  gpu->parent.counters.allocations++;
  buffer->size = size;
  buffer->address = vkGetBufferDeviceAddress (
      gpu->device, &(VkBufferDeviceAddressInfo){ VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                 .buffer = buffer->buffer });
  return true;
}

static uint64_t
round_size (uint64_t size)
{
  return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool
take_range (TsGpuBuffer *block, TsStorage *storage)
{
  for (guint i = 0; i < block->free_ranges->len; i++) {
    TsRange *range = &g_array_index (block->free_ranges, TsRange, i);

    if (range->end - range->start < round_size (storage->size))
      continue;
    storage->owner = block;
    storage->address = range->start;
    range->start += round_size (storage->size);
    if (range->start == range->end)
      g_array_remove_index (block->free_ranges, i);
    return true;
  }
  return false;
}

static bool
is_idle (const TsGpuBuffer *block)
{
  const TsRange *first = (const TsRange *) block->free_ranges->data;

  return block->free_ranges->len == 1 && first->end - first->start == block->size;
}

/* Gives back the empty blocks, if they add up to more than `allowed`. */
static bool
trim (TsGpu *gpu, uint64_t allowed, GError **error)
{
  uint64_t idle = 0;

  for (guint i = 0; i < gpu->blocks->len; i++)
    idle += is_idle (gpu->blocks->pdata[i]) ? ((TsGpuBuffer *) gpu->blocks->pdata[i])->size : 0;
  if (idle <= allowed)
    return true;
  if (!ts_gpu_finish (gpu, error))
    return false;
  for (guint i = gpu->blocks->len; i-- > 0;)
    if (is_idle (gpu->blocks->pdata[i])) {
      destroy_buffer (gpu, gpu->blocks->pdata[i]);
      g_free (g_ptr_array_remove_index (gpu->blocks, i));
    }
  return true;
}

static TsGpuBuffer *
add_block (TsGpu *gpu, uint64_t needed, GError **error)
{
  uint64_t size =
      MAX (needed, MIN (SMALLEST_BLOCK << MIN (gpu->blocks->len, 3), LARGEST_SHARED_BLOCK));
  TsGpuBuffer block = { 0 };

  if (!trim (gpu, gpu->parent.info.memory / 4, error))
    return NULL;
  if (!ts_gpu_create_buffer (gpu, &block, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0, NULL)
      && !(trim (gpu, 0, error)
           && ts_gpu_create_buffer (gpu, &block, needed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0,
                                    error)))
    return NULL;
  block.free_ranges = g_array_new (FALSE, FALSE, sizeof (TsRange));
  g_array_append_vals (block.free_ranges, &(TsRange){ block.address, block.address + block.size },
                       1);
  g_ptr_array_add (gpu->blocks, g_memdup2 (&block, sizeof block));
  return gpu->blocks->pdata[gpu->blocks->len - 1];
}

static void
poison (TsGpu *gpu, const TsStorage *storage)
{
  const TsGpuBuffer *block = storage->owner;
  TsRange range = { storage->address, storage->address + round_size (storage->size) };
  VkCommandBuffer commands = ts_gpu_begin (gpu, NULL, 0, &range, 1, NULL);

  if (commands)
    vkCmdFillBuffer (commands, block->buffer, range.start - block->address, range.end - range.start,
                     0x7fc0dead);
}

bool
ts_gpu_allocate (TsGpu *gpu, TsStorage *storage, GError **error)
{
  bool found = false;

  for (guint i = 0; i < gpu->blocks->len && !found; i++)
    found = take_range (gpu->blocks->pdata[i], storage);
  if (!found) {
    TsGpuBuffer *block = add_block (gpu, round_size (storage->size), error);

    found = block && take_range (block, storage);
  }
  if (found && gpu->debug & TS_GPU_POISON)
    poison (gpu, storage);
  return found;
}

void
ts_gpu_free (TsGpu *gpu, TsStorage *storage)
{
  GArray *ranges = ((TsGpuBuffer *) storage->owner)->free_ranges;
  TsRange freed = { storage->address, storage->address + round_size (storage->size) };
  guint i = 0;

  while (i < ranges->len && g_array_index (ranges, TsRange, i).end < freed.start)
    i++;
  while (i < ranges->len && g_array_index (ranges, TsRange, i).start <= freed.end) {
    freed.start = MIN (freed.start, g_array_index (ranges, TsRange, i).start);
    freed.end = MAX (freed.end, g_array_index (ranges, TsRange, i).end);
    g_array_remove_index (ranges, i);
  }
  g_array_insert_val (ranges, i, freed);
}
