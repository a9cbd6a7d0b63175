/* What the parts of the Vulkan back end share. A GPU has one queue and one open command buffer, and
 * its lock is held for each whole command. */
#pragma once

#include "primitives/primitives.h"
#include "vulkan/hazards.h"

#include <vulkan/vulkan.h>

#define TS_GPU_THREADS 256 /* in a workgroup */
#define TS_GPU_BATCHES 16  /* command buffers in flight before the host is held back */
#define TS_GPU_MAX_CONSTANTS 300
#define TS_GPU_MAX_ELEMENTS 2000000000
#define TS_GPU_ELEMENT_WORK 64.0

/* From the environment variable TENSORSCOPE_VULKAN, a list such as "validate,poison". */
typedef enum {
  TS_GPU_VALIDATE = 1 << 0, /* the validation layer, with its findings as warnings */
  TS_GPU_BARRIERS = 1 << 1, /* a barrier before every dispatch */
  TS_GPU_POISON = 1 << 2,   /* new memory is filled with NaN */
  TS_GPU_HARDWARE = 1 << 3, /* a software driver runs the shader variants meant for a real GPU */
} TsGpuDebug;

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
  uint64_t address, size;
  uint32_t heap;
  uint64_t taken;      /* of the heap */
  char *mapped;        /* for host memory */
  GArray *free_ranges; /* for a block of tensors; of TsRange, in order */
} TsGpuBuffer;

typedef enum {
  TS_SHADER_DEPTHWISE,
  TS_SHADER_INDEX,
  TS_SHADER_MAP,
  TS_SHADER_MOMENTS,
  TS_SHADER_POOL,
  TS_SHADER_PRODUCT,
  TS_SHADER_RANDOM,
  TS_SHADER_REDUCE,
  TS_SHADER_ROWS,
  TS_SHADER_SCAN,
  TS_SHADER_SORT,
  TS_N_SHADERS,
} TsShader;

/* What a device is told from others by. */
typedef struct {
  VkPhysicalDeviceType type;
  uint32_t vendor, model, driver;
  uint8_t uuid[VK_UUID_SIZE];
} TsGpuIdentity;

typedef struct {
  TsDevice parent;
  TsGpuIdentity identity;
  GRecMutex lock;
  TsGpuDebug debug;
  VkPhysicalDevice physical;
  VkPhysicalDeviceMemoryProperties memory_types;
  bool tells_budget; /* it has VK_EXT_memory_budget */
  uint32_t queue_family;
  double batch_work; /* the most for one submission, before the device's speed is known */
  GError *lost;      /* once set, every call fails with it */

  VkDevice device; /* made on first use */
  VkQueue queue;
  VkPipelineLayout layout;
  VkShaderModule modules[TS_N_SHADERS][2];
  GHashTable *pipelines;

  VkSemaphore timeline; /* counts finished batches */
  VkCommandPool pools[TS_GPU_BATCHES];
  VkCommandBuffer batches[TS_GPU_BATCHES], open;
  uint64_t submitted, finished;
  int open_dispatches;
  double open_work;
  TsHazards hazards;

  uint64_t taken[VK_MAX_MEMORY_HEAPS];
  GPtrArray *blocks;
  TsGpuBuffer upload, readback, faults;
  uint64_t upload_used;
  GPtrArray *operations; /* the names that faults refer to */
} TsGpu;

/* One run of a shader. Constant 0 is the workgroup's size. */
typedef struct {
  TsShader shader;
  TsDType compute;
  int n_constants;
  uint32_t constants[TS_GPU_MAX_CONSTANTS];
  const void *parameters;
  size_t parameters_size;
  int64_t groups;
  double work; /* in multiplications; an element that goes to or from memory counts as many */
  int n_reads, n_writes;
  TsRange reads[TS_FORMULA_MAX_INPUTS], writes[TS_FORMULA_MAX_OUTPUTS + 1];
} TsLaunch;

#define TS_CONSTANTS(...)                                                                          \
  .constants = { __VA_ARGS__ }, .n_constants = G_N_ELEMENTS (((uint32_t[]){ __VA_ARGS__ }))

#define TS_PARAMETERS(launch, value)                                                               \
  ((launch).parameters = &(value), (launch).parameters_size = sizeof (value))

/* choice.c. The order puts discrete GPUs first and software last. The family is -1 if none suits.
 */
int ts_gpu_compare (const TsGpuIdentity *a, const TsGpuIdentity *b);
int ts_gpu_choose_queue_family (const VkQueueFamilyProperties *families, int n);

/* errors.c */
bool ts_gpu_check (TsGpu *gpu, VkResult result, const char *doing, GError **error);
bool ts_gpu_check_count (int64_t count, GError **error);

/* instance.c */
bool ts_gpu_open (TsGpu *gpu, GError **error);

/* memory.c */
bool ts_gpu_create_buffer (TsGpu *gpu, TsGpuBuffer *buffer, uint64_t size,
                           VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred,
                           GError **error);
bool ts_gpu_allocate (TsGpu *gpu, TsStorage *storage, GError **error);
void ts_gpu_free (TsGpu *gpu, TsStorage *storage);

/* queue.c. Beginning gives the open command buffer, after a barrier if the ranges need one. */
bool ts_gpu_start_queue (TsGpu *gpu, GError **error);
VkCommandBuffer ts_gpu_begin (TsGpu *gpu, const TsRange *reads, int n_reads, const TsRange *writes,
                              int n_writes, GError **error);
bool ts_gpu_submit (TsGpu *gpu, GError **error);
bool ts_gpu_finish (TsGpu *gpu, GError **error);

/* A launch with too much work for one submission goes in several, and can be interrupted. */
bool ts_gpu_launch (TsGpu *gpu, const TsLaunch *launch, GError **error);

/* Note a tensor's range in the launch and return its address; 0 for NULL. */
uint64_t ts_launch_reads (TsLaunch *launch, const TsTensor *x);
uint64_t ts_launch_writes (TsLaunch *launch, const TsTensor *x);

/* transfer.c. Staging puts bytes where the next command can read them, and gives their offset. */
bool ts_gpu_start_transfers (TsGpu *gpu, GError **error);
bool ts_gpu_stage (TsGpu *gpu, const void *data, size_t size, uint64_t *offset, GError **error);
bool ts_gpu_write (TsGpu *gpu, TsStorage *storage, size_t offset, const char *data, size_t size,
                   GError **error);
bool ts_gpu_read (TsGpu *gpu, TsStorage *storage, size_t offset, char *data, size_t size,
                  GError **error);

/* Where shaders report a bad index to the calling thread, and the operation's number there. */
uint64_t ts_gpu_get_fault (TsGpu *gpu, const char *name, uint32_t *operation);
bool ts_gpu_check_fault (TsGpu *gpu, GError **error);

/* pipeline.c */
VkPipeline ts_gpu_get_pipeline (TsGpu *gpu, const TsLaunch *launch, GError **error);

/* The constants of shaders/window.glsl. */
void ts_launch_set_window (TsLaunch *launch, const TsSlidingWindow *w);

/* Adds the rows of parts [count, out's elements] into `out`. */
bool ts_gpu_add_parts (TsGpu *gpu, TsTensor *parts, TsTensor *out, GError **error);

/* The primitives. */
bool ts_gpu_map (TsGpu *gpu, const TsMapCommand *c, GError **error);
bool ts_gpu_reduce (TsGpu *gpu, const TsAxisCommand *c, GError **error);
bool ts_gpu_scan (TsGpu *gpu, const TsAxisCommand *c, GError **error);
bool ts_gpu_sort (TsGpu *gpu, const TsAxisCommand *c, GError **error);
bool ts_gpu_gather (TsGpu *gpu, const TsIndexCommand *c, GError **error);
bool ts_gpu_scatter (TsGpu *gpu, const TsIndexCommand *c, GError **error);
bool ts_gpu_rows (TsGpu *gpu, const TsRowsCommand *c, GError **error);
bool ts_gpu_random (TsGpu *gpu, const TsRandomCommand *c, GError **error);
bool ts_gpu_product (TsGpu *gpu, const TsProductCommand *c, GError **error);
bool ts_gpu_convolve (TsGpu *gpu, const TsConvolutionCommand *c, GError **error);
bool ts_gpu_pool (TsGpu *gpu, const TsPoolCommand *c, GError **error);
bool ts_gpu_moments (TsGpu *gpu, const TsMomentsCommand *c, GError **error);

bool ts_gpu_suits_depthwise (const TsConvolutionCommand *c);
bool ts_gpu_depthwise (TsGpu *gpu, const TsConvolutionCommand *c, GError **error);

/* backend.c */
extern const TsBackend ts_vulkan_backend;

/* A software driver compiles slowly and gains nothing from wide tiles, so it gets small shaders. */
static inline bool
ts_gpu_is_tuned (const TsGpu *gpu)
{
  return !gpu->parent.info.is_software || gpu->debug & TS_GPU_HARDWARE;
}
