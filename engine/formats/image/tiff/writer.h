#pragma once

#include "formats/file-private.h"

/* The `write` of the TIFF format. */
bool ts_tiff_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
                    GError **error);
