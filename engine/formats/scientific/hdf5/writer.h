#pragma once

#include "formats/file-private.h"

#define TS_HDF5_SIGNATURE "\x89HDF\r\n\x1a\n"

/* A slash in a name makes a group. */
bool ts_hdf5_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
                    GError **error);
