/* One element as text. */
#include "core/dtype.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

  memcpy (aligned, element, ts_dtype_get_size (dtype));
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
