/* Gathers a stream of bytes: in memory while it is small, then in a nameless file in the user's
 * cache folder, which is mapped. A spool is for one thread at a time. */
#pragma once

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct TsSpool TsSpool;

TsSpool *ts_spool_new (void);
bool ts_spool_append (TsSpool *spool, const void *bytes, size_t size, GError **error);
GBytes *ts_spool_finish (TsSpool *spool, GError **error); /* once */
void ts_spool_free (TsSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsSpool, ts_spool_free)

/* Fails if a spool of `size` bytes would not fit on its disk. */
bool ts_spool_check_room (int64_t size, GError **error);

/* The descriptor of a new nameless file, such as a spool has, or -1. */
int ts_spool_open_file (GError **error);
