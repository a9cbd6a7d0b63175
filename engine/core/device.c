#include "core/backend.h"

const TsDeviceInfo *
ts_device_get_info (TsDevice *device)
{
  return &device->info;
}

TsDeviceCounters
ts_device_get_counters (TsDevice *device)
{
  return device->counters;
}

bool
ts_device_flush (TsDevice *device, GError **error)
{
  return !device->backend->flush || device->backend->flush (device, false, error);
}

bool
ts_device_wait (TsDevice *device, GError **error)
{
  return !device->backend->flush || device->backend->flush (device, true, error);
}

bool
ts_set_index_error (GError **error, int64_t index, int64_t length)
{
  g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
               "index %" PRId64 " is out of range for an axis of size %" PRId64, index, length);
  return false;
}
