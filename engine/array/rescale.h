/* Numbers that a file stores packed: each value is `stored * scale + offset`, and some stored
 * numbers mark a missing value. NetCDF's CF conventions, NIfTI and FITS all do this. */
#pragma once

#include "array/array-private.h"

#define TS_MAX_FILLS 8

typedef struct {
  double scale, offset;
  bool is_unsigned; /* signed integers are read as unsigned, after the fills have been found */
  int n_fills;
  long double fills[TS_MAX_FILLS]; /* stored numbers that become NaN */
  bool single;                     /* scaled values are float32, not float64 */
} TsRescaling;

/* The dtype of the values. It is `stored` if there is nothing to do, and an integer if the offset
 * only flips the sign bit, as FITS keeps unsigned numbers. */
TsDType ts_rescaling_get_dtype (const TsRescaling *rescaling, TsDType stored);

/* False if the values are just the stored numbers. */
bool ts_rescaling_applies (const TsRescaling *rescaling, TsDType stored);

/* Works them out as they are read. Both parts of a complex number are scaled. */
TsArray *ts_array_new_rescaled (TsArray *stored, const TsRescaling *rescaling);
