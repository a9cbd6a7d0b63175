/* The shaders, and a pipeline for each set of constants that they are used with. */
#include "vulkan/gpu.h"

#include <string.h>

#define WINDOW 20 /* its first constant */

static const uint32_t depthwise_float32[] = {
#include "shaders/depthwise-float32.inc"
};
static const uint32_t index_float32[] = {
#include "shaders/index-float32.inc"
};
static const uint32_t index_int64[] = {
#include "shaders/index-int64.inc"
};
static const uint32_t map_float32[] = {
#include "shaders/map-float32.inc"
};
static const uint32_t map_int64[] = {
#include "shaders/map-int64.inc"
};
static const uint32_t moments_float32[] = {
#include "shaders/moments-float32.inc"
};
static const uint32_t pool_float32[] = {
#include "shaders/pool-float32.inc"
};
static const uint32_t pool_int64[] = {
#include "shaders/pool-int64.inc"
};
static const uint32_t product_float32[] = {
#include "shaders/product-float32.inc"
};
static const uint32_t product_int64[] = {
#include "shaders/product-int64.inc"
};
static const uint32_t random_float32[] = {
#include "shaders/random-float32.inc"
};
static const uint32_t random_int64[] = {
#include "shaders/random-int64.inc"
};
static const uint32_t reduce_float32[] = {
#include "shaders/reduce-float32.inc"
};
static const uint32_t reduce_int64[] = {
#include "shaders/reduce-int64.inc"
};
static const uint32_t rows_float32[] = {
#include "shaders/rows-float32.inc"
};
static const uint32_t scan_float32[] = {
#include "shaders/scan-float32.inc"
};
static const uint32_t scan_int64[] = {
#include "shaders/scan-int64.inc"
};
static const uint32_t sort_float32[] = {
#include "shaders/sort-float32.inc"
};
static const uint32_t sort_int64[] = {
#include "shaders/sort-int64.inc"
};

#define CODE(words)                                                                                \
  {                                                                                                \
    words, sizeof (words)                                                                          \
  }

static const struct {
  const uint32_t *words;
  size_t size;
} code[TS_N_SHADERS][2] = {
  [TS_SHADER_DEPTHWISE] = { CODE (depthwise_float32) },
  [TS_SHADER_INDEX] = { CODE (index_float32), CODE (index_int64) },
  [TS_SHADER_MAP] = { CODE (map_float32), CODE (map_int64) },
  [TS_SHADER_MOMENTS] = { CODE (moments_float32) },
  [TS_SHADER_POOL] = { CODE (pool_float32), CODE (pool_int64) },
  [TS_SHADER_PRODUCT] = { CODE (product_float32), CODE (product_int64) },
  [TS_SHADER_RANDOM] = { CODE (random_float32), CODE (random_int64) },
  [TS_SHADER_REDUCE] = { CODE (reduce_float32), CODE (reduce_int64) },
  [TS_SHADER_ROWS] = { CODE (rows_float32) },
  [TS_SHADER_SCAN] = { CODE (scan_float32), CODE (scan_int64) },
  [TS_SHADER_SORT] = { CODE (sort_float32), CODE (sort_int64) },
};

void
ts_launch_set_window (TsLaunch *launch, const TsSlidingWindow *w)
{
  const int64_t *triples[] = { w->input, w->output, w->kernel, w->stride, w->padding, w->dilation };
  uint32_t *constant = launch->constants + WINDOW;

  *constant++ = w->in_channels;
  *constant++ = w->out_channels;
  *constant++ = w->groups;
  for (size_t i = 0; i < G_N_ELEMENTS (triples); i++)
    for (int axis = 0; axis < 3; axis++)
      *constant++ = triples[i][axis];
  launch->n_constants = (int) (constant - launch->constants);
}

/* A key is the start of a launch: its shader, type and constants. */
static size_t
get_key_size (const TsLaunch *launch)
{
  return G_STRUCT_OFFSET (TsLaunch, constants) + launch->n_constants * sizeof (uint32_t);
}

static guint
hash_key (gconstpointer key)
{
  const TsLaunch *launch = key;
  guint hash = launch->shader;

  for (int i = 0; i < launch->n_constants; i++)
    hash += launch->constants[i] * (2654435761U * (2 * i + 1));
  return hash;
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  return get_key_size (a) == get_key_size (b) && memcmp (a, b, get_key_size (a)) == 0;
}

static VkPipeline
create_pipeline (TsGpu *gpu, const TsLaunch *launch, GError **error)
{
  int variant = launch->compute == TS_INT64;
  VkShaderModule *module = &gpu->modules[launch->shader][variant];
  VkShaderModuleCreateInfo source = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code[launch->shader][variant].size,
                                      .pCode = code[launch->shader][variant].words };
  VkSpecializationMapEntry entries[TS_GPU_MAX_CONSTANTS];
  VkPipeline pipeline = VK_NULL_HANDLE;

  if (!*module
      && !ts_gpu_check (gpu, vkCreateShaderModule (gpu->device, &source, NULL, module),
                        "loading a shader", error))
    return VK_NULL_HANDLE;
  for (int i = 0; i < launch->n_constants; i++)
    entries[i] = (VkSpecializationMapEntry){ i, i * sizeof (uint32_t), sizeof (uint32_t) };

  VkSpecializationInfo constants = { launch->n_constants, entries,
                                     launch->n_constants * sizeof (uint32_t), launch->constants };
  VkComputePipelineCreateInfo info = {
    VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .flags = VK_PIPELINE_CREATE_DISPATCH_BASE,
    .stage = { VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
               .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = *module, .pName = "main",
               .pSpecializationInfo = &constants },
    .layout = gpu->layout,
  };
  VkResult result =
      vkCreateComputePipelines (gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
  return ts_gpu_check (gpu, result, "compiling a shader", error) ? pipeline : VK_NULL_HANDLE;
}

VkPipeline
ts_gpu_get_pipeline (TsGpu *gpu, const TsLaunch *launch, GError **error)
{
  if (!gpu->pipelines)
    gpu->pipelines = g_hash_table_new (hash_key, keys_equal);

  VkPipeline pipeline = g_hash_table_lookup (gpu->pipelines, launch);
  if (!pipeline && (pipeline = create_pipeline (gpu, launch, error)))
    g_hash_table_insert (gpu->pipelines, g_memdup2 (launch, sizeof *launch), pipeline);
  return pipeline;
}
