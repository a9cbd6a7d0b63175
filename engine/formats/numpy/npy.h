/* The bytes of a .npy file, for keeping a tensor inside something else. Any thread may call. */
#pragma once

#include "array/spool.h"
#include "formats/format.h"

/* Hands `sink` the file in order, in pieces of `chunk_size` bytes but for the last. */
bool ts_npy_write_tensor (TsTensor *tensor, size_t chunk_size, TsSinkFunc sink, gpointer data,
                          GError **error);

/* A view of the array in a whole file's bytes. The header is checked against their number. */
TsArray *ts_npy_read (GBytes *bytes, GError **error);
