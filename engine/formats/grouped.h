/* Arrays whose values are stored in small groups of equal size: two in a byte, or 256 that share a
 * scale. A group is decoded whenever one of its values is read, and nothing is cached. */
#pragma once

#include "array/array-private.h"

#define TS_MAX_GROUP_LENGTH 256

typedef struct TsGrouping TsGrouping;

struct TsGrouping {
  int length;    /* the values in a group */
  int size;      /* its bytes */
  TsDType dtype; /* of the values, at most four bytes wide */
  void (*decode) (const uint8_t *group, void *values, const TsGrouping *grouping);
};

/* How many bytes hold that shape. Fails if it is negative or too large. */
bool ts_grouping_get_size (const TsGrouping *grouping, TsInts shape, int64_t *size, GError **error);

/* Row-major values. `grouping` must last. Fails if `bytes` are too few. */
TsArray *ts_array_new_grouped (GBytes *bytes, const TsGrouping *grouping, TsInts shape,
                               GError **error);

/* Numbers of less than a byte, of which the first lies in the lowest bits. */
extern const TsGrouping ts_grouping_uint4, ts_grouping_int4, ts_grouping_uint2, ts_grouping_int2,
    ts_grouping_float4;

/* The values of the 16 codes of float4_e2m1. */
extern const float ts_float4_values[16];
