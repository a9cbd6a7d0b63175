/* The errors of reading arrays. */
#pragma once

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Sets a TS_ERROR_FORMAT and returns false. */
bool ts_format_error (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Uninitialised memory whose size a file has chosen, for g_free(). */
void *ts_allocate_bytes (int64_t size, GError **error);
