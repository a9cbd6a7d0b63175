#include "core/dtype.h"

#include <string.h>

static const struct {
  const char *name;
  size_t size;
} dtypes[TS_N_DTYPES] = {
  [TS_BOOL] = { "bool", 1 },
  [TS_UINT8] = { "uint8", 1 },
  [TS_INT8] = { "int8", 1 },
  [TS_UINT16] = { "uint16", 2 },
  [TS_INT16] = { "int16", 2 },
  [TS_UINT32] = { "uint32", 4 },
  [TS_INT32] = { "int32", 4 },
  [TS_UINT64] = { "uint64", 8 },
  [TS_INT64] = { "int64", 8 },
  [TS_FLOAT8_E4M3FN] = { "float8_e4m3fn", 1 },
  [TS_FLOAT8_E4M3FNUZ] = { "float8_e4m3fnuz", 1 },
  [TS_FLOAT8_E5M2] = { "float8_e5m2", 1 },
  [TS_FLOAT8_E5M2FNUZ] = { "float8_e5m2fnuz", 1 },
  [TS_FLOAT8_E8M0FNU] = { "float8_e8m0fnu", 1 },
  [TS_FLOAT16] = { "float16", 2 },
  [TS_BFLOAT16] = { "bfloat16", 2 },
  [TS_FLOAT32] = { "float32", 4 },
  [TS_FLOAT64] = { "float64", 8 },
  [TS_COMPLEX64] = { "complex64", 8 },
  [TS_COMPLEX128] = { "complex128", 16 },
};

const char *
ts_dtype_get_name (TsDType dtype)
{
  return dtypes[dtype].name;
}

size_t
ts_dtype_get_size (TsDType dtype)
{
  return dtypes[dtype].size;
}

TsDType
ts_dtype_from_name (const char *name)
{
  for (int i = 0; i < TS_N_DTYPES; i++)
    if (g_str_equal (name, dtypes[i].name))
      return i;
  if (g_str_equal (name, "long"))
    return TS_INT64;
  if (g_str_equal (name, "double"))
    return TS_FLOAT64;
  if (g_str_equal (name, "cfloat") || g_str_equal (name, "cdouble"))
    return name[1] == 'f' ? TS_COMPLEX64 : TS_COMPLEX128;
  return g_str_equal (name, "half") ? TS_FLOAT16 : TS_DTYPE_AUTO;
}

bool
ts_dtype_is_integer (TsDType dtype)
{
  return dtype >= TS_UINT8 && dtype <= TS_INT64;
}

bool
ts_dtype_is_float (TsDType dtype)
{
  return dtype >= TS_FLOAT8_E4M3FN && dtype <= TS_FLOAT64;
}

bool
ts_dtype_is_complex (TsDType dtype)
{
  return dtype >= TS_COMPLEX64;
}

static bool
is_unsigned (TsDType dtype)
{
  return dtype == TS_UINT8 || dtype == TS_UINT16 || dtype == TS_UINT32 || dtype == TS_UINT64;
}

TsDType
ts_dtype_promote (TsDType a, TsDType b)
{
  TsDType low = MIN (a, b), high = MAX (a, b);

  if (a == b || low == TS_BOOL)
    return high;
  if (high == TS_COMPLEX64 && low == TS_FLOAT64)
    return TS_COMPLEX128;
  if (ts_dtype_is_float (low) && high < TS_FLOAT32)
    return TS_FLOAT32;
  if (ts_dtype_is_integer (high) && is_unsigned (low) != is_unsigned (high)) {
    /* The narrowest signed type that holds both. */
    TsDType without_sign = is_unsigned (low) ? low : high;

    if (dtypes[without_sign].size == dtypes[high].size)
      return MIN (without_sign + 3, TS_INT64);
  }
  return high;
}
