/* The error domain of the whole library. Cancellation is G_IO_ERROR_CANCELLED. */
#pragma once

#include <gio/gio.h>

#define TS_ERROR (ts_error_quark ())

typedef enum {
  TS_ERROR_ARGUMENT, /* a bad shape, axis, index, dtype or setting */
  TS_ERROR_MEMORY,
  TS_ERROR_DEVICE,
  TS_ERROR_AUTOGRAD,
  TS_ERROR_FORMAT,
  TS_ERROR_SCRIPT,
  TS_ERROR_TRAIN,
  TS_ERROR_NON_FINITE,
  TS_ERROR_PROJECT,
} TsError;

GQuark ts_error_quark (void);
