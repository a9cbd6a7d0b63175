/* Figures over all the numbers of an array, of any size, in little memory. They use every core, and
 * the results do not depend on how many there are. Any thread may call. */
#pragma once

#include "array/array.h"

typedef struct {
  int64_t count, finite, zeros, nan, posinf, neginf;
  /* Over the finite values, and NaN if there are none. `std` is the population's. */
  double min, max, mean, std;
  double least_magnitude; /* of those that are not zero */
  /* Where the first minimum and maximum are stored, if `finite` is not zero. */
  int64_t min_index[TS_MAX_RANK], max_index[TS_MAX_RANK];
  /* Where the first NaN, +Inf and −Inf are stored, of those that there are. */
  int64_t non_finite_index[3][TS_MAX_RANK];
} TsStatistics;

bool ts_array_get_statistics (TsArray *array, TsPart part, TsStatistics *statistics,
                              const TsMonitor *monitor, GError **error);

/* A float64 vector of at most `limit` values from all over the array, touching few pages. If
 * they could not be read, ts_array_verify fails for the sample too. */
TsArray *ts_array_sample (TsArray *array, TsPart part, int64_t limit);

/* Counts the values in `n_bins` bins between `n_bins + 1` rising edges. A bin holds its lower edge,
 * and the last one its upper edge too. */
bool ts_array_count_bins (TsArray *array, TsPart part, const double *edges, int n_bins,
                          int64_t *counts, const TsMonitor *monitor, GError **error);

/* The finite values that have `fraction` of the others below them, and above them: exactly NumPy's
 * quantiles by the methods "lower" and "higher". `statistics` are the array's. */
bool ts_array_get_quantiles (TsArray *array, TsPart part, const TsStatistics *statistics,
                             double fraction, double *low, double *high, const TsMonitor *monitor,
                             GError **error);

/* Moves `index` to the next element equal to `value`, which may be NaN, in the order of storage and
 * round the end. With `from_start` it finds the first. Fails with G_IO_ERROR_NOT_FOUND. */
bool ts_array_find_next (TsArray *array, TsPart part, double value, bool from_start, int64_t *index,
                         const TsMonitor *monitor, GError **error);
