/* Making tensors and views inside the engine. Nothing here records history. */
#pragma once

#include "core/backend.h"

/* A shape or a list of axes that owns its numbers. */
typedef struct {
  int n;
  int64_t v[TS_MAX_RANK];
} TsShape;

#define TS_AS_INTS(shape) ((TsInts){ (shape).v, (shape).n })

/* `ints` must have at most TS_MAX_RANK numbers. */
TsShape ts_shape_from (TsInts ints);

/* The product of the sizes, or an error for a bad rank, a negative size or an overflow. */
bool ts_shape_count (TsInts shape, int64_t *count, GError **error);

/* A dense tensor whose axes lie in memory in `order`, outermost first; row-major if NULL. */
TsTensor *ts_tensor_new_on (TsDevice *device, TsDType dtype, TsInts shape, const int *order,
                            GError **error);

/* The same, over memory that is there already. The shape must be valid. */
TsTensor *ts_tensor_new_over (TsStorage storage, TsDType dtype, TsInts shape, const int *order);

/* The same view of the same storage, with no history. The caller may then change its geometry. */
TsTensor *ts_tensor_new_alias (const TsTensor *tensor);

/* Points the tensor at other storage, which it references. */
void ts_tensor_set_storage (TsTensor *tensor, TsStorage *storage);

/* A reference for a command that is held back. */
void ts_storage_hold (TsStorage *storage);
void ts_storage_let_go (TsStorage *storage);
int ts_storage_count_users (const TsStorage *storage); /* the other references */

/* Host memory, after the calling thread's held commands on it have run. */
void *ts_storage_get_data (TsStorage *storage);

/* The axes by falling stride. Axes that say nothing about the layout keep their places. */
void ts_tensor_get_order (const TsTensor *tensor, int *order);

/* Whether the elements fill a block of memory with no gap or overlap, in some order of the axes. */
bool ts_tensor_is_dense (const TsTensor *tensor);

/* The strides that show the tensor in another shape of equal count; false if there are none. */
bool ts_tensor_find_strides (const TsTensor *tensor, TsInts shape, int64_t *strides);

/* `view` shows some elements of `from`, and `to` has from's shape. Gives the view the offset and
 * strides that show the same elements of `to`; false, with nothing changed, if there are none. */
bool ts_tensor_restride (TsTensor *view, const TsTensor *from, const TsTensor *to);

/* Whether the tensor is dense and leaves nothing of its storage out. */
bool ts_tensor_is_whole (const TsTensor *tensor);

/* The lowest and highest element offsets that a non-empty view reaches. */
void ts_find_extent (int rank, const int64_t *shape, const int64_t *strides, int64_t offset,
                     int64_t *low, int64_t *high);
