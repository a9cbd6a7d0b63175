/* Progress and cancellation of long work. Wherever a monitor is taken, NULL will do. */
#pragma once

#include "core/error.h"

#include <stdbool.h>

typedef struct {
  GCancellable *cancellable;                       /* may be NULL */
  void (*report) (double fraction, gpointer data); /* may be NULL; runs on the caller's thread */
  gpointer data;
} TsMonitor;

#define TS_MONITOR(cancellable_) (&(const TsMonitor){ .cancellable = (cancellable_) })

/* Reports `fraction`. False, with G_IO_ERROR_CANCELLED, once the work should stop. */
bool ts_monitor_update (const TsMonitor *monitor, double fraction, GError **error);

GCancellable *ts_monitor_get_cancellable (const TsMonitor *monitor);

/* Any thread may ask. */
bool ts_monitor_is_cancelled (const TsMonitor *monitor);
