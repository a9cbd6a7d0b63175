#include "core/dtype.h"

#include <math.h>
#include <stdlib.h>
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

static bool
reads_back (const char *text, TsDType dtype, double value)
{
  double parsed = g_ascii_strtod (text, NULL), rounded;
  uint64_t stored;

  ts_dtype_convert (&stored, dtype, 1, &parsed, TS_FLOAT64, 1, 1);
  ts_dtype_convert (&rounded, TS_FLOAT64, 1, &stored, dtype, 1, 1);
  return rounded == value;
}

/* Python's repr(): positional from 1e-4 up to 1e16, and never a bare integer. */
static void
append_float (GString *text, TsDType dtype, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE], format[16];
  int decimals = 0;

  if (!isfinite (value)) {
    g_string_append (text, isnan (value) ? "nan" : value < 0 ? "-inf" : "inf");
    return;
  }
  for (;; decimals++) {
    g_snprintf (format, sizeof format, "%%.%de", decimals);
    g_ascii_formatd (digits, sizeof digits, format, value);
    if (decimals == 16 || reads_back (digits, dtype, value))
      break;
  }

  int exponent = (int) strtol (strchr (digits, 'e') + 1, NULL, 10);
  if (exponent >= -4 && exponent < 16) {
    g_snprintf (format, sizeof format, "%%.%df", MAX (decimals - exponent, 1));
    g_ascii_formatd (digits, sizeof digits, format, value);
  }
  g_string_append (text, digits);
}

void
ts_dtype_append_element (GString *text, TsDType dtype, const void *element)
{
  uint64_t aligned[2];

  memcpy (aligned, element, dtypes[dtype].size);
  if (ts_dtype_is_complex (dtype)) {
    TsDType part = dtype == TS_COMPLEX64 ? TS_FLOAT32 : TS_FLOAT64;
    double parts[2];

    ts_dtype_convert (parts, TS_FLOAT64, 1, aligned, part, 1, 2);
    append_float (text, part, parts[0]);
    g_string_append_c (text, signbit (parts[1]) && !isnan (parts[1]) ? '-' : '+');
    append_float (text, part, fabs (parts[1]));
    g_string_append_c (text, 'j');
  } else if (ts_dtype_is_float (dtype)) {
    double value;

    ts_dtype_convert (&value, TS_FLOAT64, 1, aligned, dtype, 1, 1);
    append_float (text, dtype, value);
  } else {
    int64_t value;

    ts_dtype_convert (&value, TS_INT64, 1, aligned, dtype, 1, 1);
    if (dtype == TS_BOOL)
      g_string_append (text, value ? "True" : "False");
    else if (dtype == TS_UINT64)
      g_string_append_printf (text, "%" G_GUINT64_FORMAT, (guint64) value);
    else
      g_string_append_printf (text, "%" G_GINT64_FORMAT, (gint64) value);
  }
}
