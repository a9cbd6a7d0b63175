#include "array/monitor.h"

bool
ts_monitor_update (const TsMonitor *monitor, double fraction, GError **error)
{
  if (monitor == NULL)
    return true;
  if (monitor->report != NULL)
    monitor->report (fraction, monitor->data);
  return !g_cancellable_set_error_if_cancelled (monitor->cancellable, error);
}

bool
ts_monitor_is_cancelled (const TsMonitor *monitor)
{
  return monitor != NULL && g_cancellable_is_cancelled (monitor->cancellable);
}

GCancellable *
ts_monitor_get_cancellable (const TsMonitor *monitor)
{
  return monitor != NULL ? monitor->cancellable : NULL;
}
