/* How far two arrays are apart. B is the reference, as in numpy.isclose. Any thread may call. */
#pragma once

#include "array/array.h"

typedef struct {
  double rtol, atol;
} TsTolerance;

#define TS_DEFAULT_TOLERANCE ((TsTolerance){ .rtol = 1e-5, .atol = 1e-8 })

typedef struct {
  int64_t count;
  int64_t mismatched; /* what numpy.isclose (a, b, rtol, atol, equal_nan=True) rejects */
  int64_t non_finite; /* those of them where either side is NaN or infinite */
  /* Over the pairs of finite values; NaN where they are not defined, as for text. */
  double max_abs, mean_abs;
  double max_rel; /* |a - b| / |b|, where b is not zero */
  double cosine;
  /* The first non-finite mismatch, else the mismatch furthest apart, else the pair furthest apart.
   * Set if `count` is not zero. */
  int64_t worst_index[TS_MAX_RANK];
} TsDifference;

/* The shapes must be equal. The dtypes may differ. The words of two tables are compared as words,
 * and count only among the mismatches. */
bool ts_compare_arrays (TsArray *a, TsArray *b, TsTolerance tolerance, TsDifference *difference,
                        const TsMonitor *monitor, GError **error);
