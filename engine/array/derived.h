/* Arrays that are worked out from another as they are read, so it may be of any size. Making one
 * reads nothing. Any thread may call. */
#pragma once

#include "array/array.h"

#include <string.h>

/* An absent value is a NaN that arithmetic does not produce, and that float32 can hold. Statistics
 * count it in `count` and in nothing else. */
#define TS_ABSENT_BITS UINT64_C (0x7FFC474140000000)

static inline bool
ts_is_absent (double value)
{
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits == TS_ABSENT_BITS;
}

static inline double
ts_absent (void)
{
  uint64_t bits = TS_ABSENT_BITS;
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* The same real numbers as floats, but absent where they equal one of the `fills`, which may be NaN
 * and are first rounded as the array's floats are. */
TsArray *ts_array_new_with_absent (TsArray *array, const double *fills, int count, GError **error);

typedef enum {
  TS_PROJECTION_NONE,
  TS_PROJECTION_MAX,
  TS_PROJECTION_MIN,
  TS_PROJECTION_MEAN,
  TS_PROJECTION_SUM,
  TS_PROJECTION_STD, /* the population's */
} TsProjection;

/* Sums up the numbers along some axes, which have a bit each in `axes` and get the size 1. Absent
 * values are passed over, and a NaN gives NaN. The array must hold at least one number. */
TsArray *ts_array_new_projected (TsArray *array, uint32_t axes, TsProjection how, TsPart part);

/* The slices along `axis` that `indices` lists, as int64 values in range. The array must not be
 * empty, nor the list. */
TsArray *ts_array_new_taken (TsArray *array, int axis, GBytes *indices);

/* A view with a new axis of size 1. The rank must be below TS_MAX_RANK. */
TsArray *ts_array_insert_axis (TsArray *array, int axis);

/* How many words a table's column has codes for, or 0 if it holds numbers; and one of them. */
guint ts_array_count_words (const TsArray *array, int64_t column);
const char *ts_array_get_word (const TsArray *array, int64_t column, guint code);
