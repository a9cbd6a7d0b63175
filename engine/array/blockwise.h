/* Sources whose blocks are worked out from another array, and cached like decoded ones. */
#pragma once

#include "array/array-private.h"

/* Fills `items` with a region in row-major order. Several threads call at once. Reading `operand`
 * stops early, and so should this, once `cancellable` is cancelled. */
typedef void (*TsFillBlockFunc) (const TsArray *operand, const TsRegion *region, void *items,
                                 gconstpointer data, GCancellable *cancellable);

/* The layout has one axis at least, and is row-major. Takes `data`. */
TsArray *ts_array_new_blockwise (TsArray *operand, const TsLayout *layout, const int64_t *block,
                                 TsFillBlockFunc fill, gpointer data, GDestroyNotify destroy);
