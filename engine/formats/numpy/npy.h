/* The bytes of a .npy file, for keeping a tensor inside something else. Any thread may call. */
#pragma once

#include "formats/format.h"

/* Hands `sink` the file in order, in pieces of `chunk_size` bytes but for the last. */
bool ts_npy_write_tensor (TsTensor *tensor, size_t chunk_size, TsSinkFunc sink, gpointer data,
                          GError **error);

/* A view of the array in a whole file's bytes. The header is checked against their number. */
TsArray *ts_npy_read (GBytes *bytes, GError **error);

/* Gathers a stream of bytes: in memory while it is small, then in a nameless file in the user's
 * cache folder, which is mapped. With it a .npy of any size can be read back piece by piece. */
typedef struct TsSpool TsSpool;

TsSpool *ts_spool_new (void);
bool ts_spool_append (TsSpool *spool, const void *bytes, size_t size, GError **error);
GBytes *ts_spool_finish (TsSpool *spool, GError **error); /* once */
void ts_spool_free (TsSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsSpool, ts_spool_free)
