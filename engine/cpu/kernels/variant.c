#include "cpu/kernels/variant.h"

const TsKernels KERNEL (kernels) = {
  .map = KERNEL (map),
  .reduce = KERNEL (reduce),
  .scan = KERNEL (scan),
  .sort = KERNEL (sort),
  .product = KERNEL (product),
  .scatter = KERNEL (scatter),
  .convolve = KERNEL (convolve),
  .pool = KERNEL (pool),
  .random = KERNEL (random),
#ifdef FOR_FLOAT32
  .rows = KERNEL (rows),
  .attend = KERNEL (attend),
  .moments = KERNEL (moments),
#endif
};
