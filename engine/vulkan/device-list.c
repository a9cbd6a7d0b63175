/* Finding a device: the CPU, or one of the GPUs. */
#include "core/backend.h"

TsDevice *const *
ts_device_list (void)
{
  static TsDevice **devices;

  if (g_once_init_enter (&devices)) {
    GPtrArray *all = g_ptr_array_new ();

    g_ptr_array_add (all, ts_device_get_cpu ());
    for (TsDevice *const *gpu = ts_vulkan_list_devices (NULL); *gpu; gpu++)
      g_ptr_array_add (all, *gpu);
    g_ptr_array_add (all, NULL);
    g_once_init_leave (&devices, (TsDevice **) g_ptr_array_free (all, FALSE));
  }
  return devices;
}

/* An integrated GPU shares the CPU's memory and power, and is often the slower of the two. */
TsDevice *
ts_device_choose (TsDevice *const *gpus)
{
  for (; *gpus; gpus++)
    if ((*gpus)->is_discrete)
      return *gpus;
  return ts_device_get_cpu ();
}

TsDevice *
ts_device_find (const char *name, GError **error)
{
  bool automatic = g_str_equal (name, "auto"), any_gpu = g_str_equal (name, "vulkan");
  const char *why_none = NULL;

  if (g_str_equal (name, "cpu"))
    return ts_device_get_cpu ();
  if (!automatic && !any_gpu && !g_str_has_prefix (name, "vulkan:")) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "there is no device '%s'; the names are auto, cpu, vulkan and vulkan:N", name);
    return NULL;
  }

  TsDevice *const *gpus = ts_vulkan_list_devices (&why_none);
  if (automatic)
    return ts_device_choose (gpus);
  for (TsDevice *const *gpu = gpus; *gpu; gpu++)
    if (any_gpu || g_str_equal (name, (*gpu)->info.name))
      return *gpu;
  g_set_error (error, TS_ERROR, TS_ERROR_DEVICE, "there is no device '%s': %s", name,
               gpus[0] ? "no Vulkan device has that number" : why_none);
  return NULL;
}
