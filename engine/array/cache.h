/* The one cache of decoded blocks, shared by all arrays. When it is full, the block that has gone
 * unused for longest leaves. Any thread may call. */
#pragma once

#include "array/array.h"

typedef GBytes *(*TsLoadBlockFunc) (gpointer owner, int64_t number, GCancellable *cancellable,
                                    GError **error);

/* A reference to a block, which is loaded if it is not at hand. Of threads that ask at once, one
 * loads it and the others wait, each until its own cancellable says otherwise. */
GBytes *ts_cache_fetch (gpointer owner, int64_t number, TsLoadBlockFunc load,
                        GCancellable *cancellable, GError **error);

/* True if the block is at hand, or is being loaded. */
bool ts_cache_contains (gpointer owner, int64_t number);

/* Drops an owner's blocks, none of which may be loading. */
void ts_cache_forget (gpointer owner);
