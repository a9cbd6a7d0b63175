/* Lazy tensors over arrays: see core/lazy.h. */
#pragma once

#include "array/array.h"

TsTensor *ts_lazy_tensor_new (TsArray *array, GError **error);

/* The elements of a lazy tensor without reading them. */
TsArray *ts_lazy_tensor_dup_array (const TsTensor *tensor);
