/* Where tensors live and compute. Devices last as long as the process and serve any thread. */
#pragma once

#include "core/dtype.h"
#include "core/error.h"

typedef struct TsDevice TsDevice;

typedef struct {
  const char *name;        /* "cpu", "vulkan:0" */
  const char *description; /* the processor's or the driver's own name for it */
  bool is_software;        /* a Vulkan driver that runs on the CPU */
  int threads;             /* CPU threads, or a GPU's largest workgroup */
  uint64_t memory;         /* bytes */
} TsDeviceInfo;

/* Running totals since the device was opened. */
typedef struct {
  uint64_t dispatches, barriers, submits, waits, allocations;
} TsDeviceCounters;

TsDevice *ts_device_get_cpu (void);

/* The CPU, then each usable Vulkan device, in the same order every time; ends with NULL. The first
 * call loads the drivers. */
TsDevice *const *ts_device_list (void);

/* Opens "auto", "cpu", "vulkan" or "vulkan:N". "auto" is a discrete GPU, or else the CPU. */
TsDevice *ts_device_find (const char *name, GError **error);

const TsDeviceInfo *ts_device_get_info (TsDevice *device);
TsDeviceCounters ts_device_get_counters (TsDevice *device);

/* Starts the work queued so far and returns without waiting for it. */
bool ts_device_flush (TsDevice *device, GError **error);

/* Waits for all queued work. Reports a lost device, and any check that a scope deferred. */
bool ts_device_wait (TsDevice *device, GError **error);
