#include "core/backend.h"

TsDevice *const *
ts_vulkan_list_devices (const char **why_none)
{
  static TsDevice *const none[] = { NULL };

  if (why_none)
    *why_none = "this build has no Vulkan back end";
  return none;
}
