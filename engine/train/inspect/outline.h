/* An *outline* stands in for a tensor of a step that was not kept. It has the dtype and the shape,
 * and none of the values: its elements must not be read. Any thread may call. */
#pragma once

#include "core/tensor.h"

/* `glimpse` may be NULL. */
TsTensor *ts_outline_new (TsDType dtype, TsInts shape, TsTensor *glimpse);

/* False for NULL. */
bool ts_tensor_is_outline (const TsTensor *tensor);

/* Lends a small matrix of values from the start of the tensor, for a thumbnail; or gives NULL. */
TsTensor *ts_outline_get_glimpse (const TsTensor *outline);
