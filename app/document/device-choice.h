/* The device that the console and the next training step use. Main thread only.
 *
 * Signal "changed": one was asked for, or has been opened. */
#pragma once

#include "document/messages.h"

#include <tensorscope.h>

#define TS_TYPE_DEVICE_CHOICE (ts_device_choice_get_type ())
G_DECLARE_FINAL_TYPE (TsDeviceChoice, ts_device_choice, TS, DEVICE_CHOICE, GObject)

TsDeviceChoice *ts_device_choice_new (TsMessages *messages);

/* Opens "auto", "cpu" or "vulkan:N" on another thread. If that is not there or has been lost, the
 * CPU is taken and the user is told. */
void ts_device_choice_request (TsDeviceChoice *self, const char *name);

/* The same in two parts. The second does nothing if there has been a request since. */
void ts_device_choice_prefer (TsDeviceChoice *self, const char *name);
void ts_device_choice_open (TsDeviceChoice *self);

/* The name that was asked for, until it is open; then the device's own. Interned. */
const char *ts_device_choice_get_name (TsDeviceChoice *self);

TsDevice *ts_device_choice_get_device (TsDeviceChoice *self);
TsDevice *const *ts_device_choice_list (TsDeviceChoice *self); /* NULL until the first is open */
