/* Finding the usable Vulkan devices, and opening one. */
#include "vulkan/gpu.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 16

/* Elements of a pool's window. Lavapipe ends a loop after 65,535 turns, without an error. */
#define SOFTWARE_WINDOW 16384
#define HARDWARE_WINDOW 262144

static TsDevice *gpus[MAX_DEVICES + 1];

/* A driver's own threads must not run on while the process is torn down. */
static void
wait_for_all (void)
{
  for (TsDevice **device = gpus; *device; device++) {
    TsGpu *gpu = (TsGpu *) *device;

    g_rec_mutex_lock (&gpu->lock);
    if (gpu->device)
      vkDeviceWaitIdle (gpu->device);
    g_rec_mutex_unlock (&gpu->lock);
  }
}

bool
ts_gpu_open (TsGpu *gpu, GError **error)
{
  if (gpu->device || gpu->lost)
    return ts_gpu_check (gpu, VK_SUCCESS, NULL, error);

  VkPhysicalDeviceVulkan12Features features = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = VK_TRUE,
    .timelineSemaphore = VK_TRUE
  };
  VkDeviceQueueCreateInfo queue = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                    .queueFamilyIndex = gpu->queue_family, .queueCount = 1,
                                    .pQueuePriorities = &(float){ 0.5F } };
  VkDeviceCreateInfo device = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                                .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                                .pEnabledFeatures =
                                    &(VkPhysicalDeviceFeatures){ .shaderInt64 = VK_TRUE } };
  VkPipelineLayoutCreateInfo layout = {
    VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
    .pPushConstantRanges = &(VkPushConstantRange){ VK_SHADER_STAGE_COMPUTE_BIT, 0, 128 }
  };
  GError *failure = NULL;

  gpu->blocks = g_ptr_array_new ();
  if (ts_gpu_check (gpu, vkCreateDevice (gpu->physical, &device, NULL, &gpu->device), "starting",
                    &failure)
      && ts_gpu_check (gpu, vkCreatePipelineLayout (gpu->device, &layout, NULL, &gpu->layout),
                       "starting", &failure)
      && ts_gpu_start_queue (gpu, &failure) && ts_gpu_start_transfers (gpu, &failure)) {
    atexit (wait_for_all);
    return true;
  }
  g_clear_error (&gpu->lost);
  gpu->lost = failure;
  return ts_gpu_check (gpu, VK_SUCCESS, NULL, error);
}

static int
find_queue_family (VkPhysicalDevice physical)
{
  VkQueueFamilyProperties families[16];
  uint32_t n = G_N_ELEMENTS (families);

  vkGetPhysicalDeviceQueueFamilyProperties (physical, &n, families);
  return ts_gpu_choose_queue_family (families, (int) n);
}

static bool
has_extension (VkPhysicalDevice physical, const char *name)
{
  uint32_t n = 0;

  vkEnumerateDeviceExtensionProperties (physical, NULL, &n, NULL);

  g_autofree VkExtensionProperties *extensions = g_new0 (VkExtensionProperties, n + 1);
  vkEnumerateDeviceExtensionProperties (physical, NULL, &n, extensions);
  for (uint32_t i = 0; i < n; i++)
    if (g_str_equal (extensions[i].extensionName, name))
      return true;
  return false;
}

static TsGpu *
examine (VkPhysicalDevice physical)
{
  VkPhysicalDeviceIDProperties id = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES };
  VkPhysicalDeviceVulkan12Properties more = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &id
  };
  VkPhysicalDeviceProperties2 all = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &more };
  VkPhysicalDeviceVulkan12Features newer = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES
  };
  VkPhysicalDeviceFeatures2 features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer };
  const VkPhysicalDeviceLimits *limits = &all.properties.limits;
  int family = find_queue_family (physical);

  vkGetPhysicalDeviceProperties (physical, &all.properties);
  if (all.properties.apiVersion < VK_API_VERSION_1_2)
    return NULL;
  vkGetPhysicalDeviceProperties2 (physical, &all);
  vkGetPhysicalDeviceFeatures2 (physical, &features);
  if (!features.features.shaderInt64 || !newer.bufferDeviceAddress || !newer.timelineSemaphore
      || !more.shaderSignedZeroInfNanPreserveFloat32
      || MIN (limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0])
             < TS_GPU_THREADS
      || limits->maxComputeSharedMemorySize < 32768 || family < 0)
    return NULL;

  TsGpu *gpu = g_new0 (TsGpu, 1);
  TsDeviceInfo *info = &gpu->parent.info;
  bool software = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;

  g_rec_mutex_init (&gpu->lock);
  gpu->parent.backend = &ts_vulkan_backend;
  gpu->parent.is_discrete = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  gpu->parent.largest_window = software ? SOFTWARE_WINDOW : HARDWARE_WINDOW;
  gpu->identity = (TsGpuIdentity){ all.properties.deviceType, all.properties.vendorID,
                                   all.properties.deviceID, more.driverID };
  memcpy (gpu->identity.uuid, id.deviceUUID, VK_UUID_SIZE);
  gpu->physical = physical;
  gpu->tells_budget = has_extension (physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  gpu->batch_work = gpu->parent.is_discrete ? 2e10 : software ? 1e8 : 4e9;
  gpu->queue_family = family;
  *info = (TsDeviceInfo){ NULL, g_strdup (all.properties.deviceName), software,
                          (int) limits->maxComputeWorkGroupInvocations };
  vkGetPhysicalDeviceMemoryProperties (physical, &gpu->memory_types);
  for (uint32_t i = 0; i < gpu->memory_types.memoryHeapCount; i++)
    if (gpu->memory_types.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      info->memory = MAX (info->memory, gpu->memory_types.memoryHeaps[i].size);
  return gpu;
}

static VkBool32
warn (VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
      const VkDebugUtilsMessengerCallbackDataEXT *data, void *user_data)
{
  g_warning ("%s", data->pMessage);
  return VK_FALSE;
}

static VkResult
create_instance (bool validate, VkInstance *instance)
{
  VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                    .pEngineName = "Tensorscope",
                                    .apiVersion = VK_API_VERSION_1_3 };
  VkInstanceCreateInfo info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                .pApplicationInfo = &application,
                                .enabledLayerCount = validate,
                                .ppEnabledLayerNames =
                                    (const char *[]){ "VK_LAYER_KHRONOS_validation" },
                                .enabledExtensionCount = validate,
                                .ppEnabledExtensionNames =
                                    (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME } };
  VkDebugUtilsMessengerCreateInfoEXT listener = {
    VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
                       | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = warn
  };
  static VkDebugUtilsMessengerEXT messenger;
  VkResult result = vkCreateInstance (&info, NULL, instance);

  if (result != VK_SUCCESS || !validate)
    return result;
  return ((PFN_vkCreateDebugUtilsMessengerEXT) vkGetInstanceProcAddr (
      *instance, "vkCreateDebugUtilsMessengerEXT")) (*instance, &listener, NULL, &messenger);
}

static int
compare_gpus (const void *a, const void *b)
{
  return ts_gpu_compare (&(*(TsGpu *const *) a)->identity, &(*(TsGpu *const *) b)->identity);
}

/* Returns why there is no device, for when there is none. */
static const char *
discover (void)
{
  static const GDebugKey keys[] = { { "validate", TS_GPU_VALIDATE },
                                    { "barriers", TS_GPU_BARRIERS },
                                    { "poison", TS_GPU_POISON },
                                    { "hardware", TS_GPU_HARDWARE } };
  static VkInstance instance;
  TsGpuDebug debug =
      g_parse_debug_string (g_getenv ("TENSORSCOPE_VULKAN"), keys, G_N_ELEMENTS (keys));
  VkResult result = create_instance (debug & TS_GPU_VALIDATE, &instance);
  VkPhysicalDevice found[MAX_DEVICES];
  uint32_t n_found = MAX_DEVICES;
  int n = 0;

  if (result == VK_ERROR_LAYER_NOT_PRESENT)
    return "the Vulkan validation layer is not installed";
  if (result != VK_SUCCESS || vkEnumeratePhysicalDevices (instance, &n_found, found) < 0
      || n_found == 0)
    return "no Vulkan driver was found";
  for (uint32_t i = 0; i < n_found; i++) {
    TsGpu *gpu = examine (found[i]);

    if (gpu) {
      gpu->debug = debug;
      gpus[n++] = &gpu->parent;
    }
  }
  qsort (gpus, n, sizeof (TsDevice *), compare_gpus);
  for (int i = 0; i < n; i++)
    gpus[i]->info.name = g_strdup_printf ("vulkan:%d", i);
  return "no device has Vulkan 1.2 with 64-bit integers and buffer addresses";
}

TsDevice *const *
ts_vulkan_list_devices (const char **why_none)
{
  static const char *reason;

  if (g_once_init_enter (&reason))
    g_once_init_leave (&reason, discover ());
  if (why_none)
    *why_none = reason;
  return gpus;
}
