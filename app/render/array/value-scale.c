#include "render/array/value-scale.h"

#include <float.h>
#include <math.h>

#define SYMLOG_DECADES 4

/* A linear scale works in halves, so that the whole range of doubles has a finite span. */
static double
stretch (const TsValueScale *scale, double value)
{
  if (scale->scaling == TS_SCALING_LOG)
    return value > 0 ? log (value) : -INFINITY;
  return scale->scaling == TS_SCALING_SYMLOG ? asinh (value / scale->threshold) : value / 2;
}

TsValueScale
ts_value_scale_make (TsScaling scaling, double low, double high, double least)
{
  if (!isfinite (low) || !isfinite (high)) {
    low = 0;
    high = 1;
  }
  if (scaling == TS_SCALING_LOG) {
    high = high > 0 ? high : 1;
    low = low > 0 ? low : least < high ? least : MAX (high / 1000, DBL_TRUE_MIN);
  }

  TsValueScale scale = { scaling, MIN (low, high), MAX (low, high) };
  double largest = MAX (fabs (low), fabs (high));

  scale.threshold = pow (10, floor (log10 (MAX (largest, 1e-300))) - SYMLOG_DECADES + 1);
  if (least > scale.threshold && least < largest)
    scale.threshold = pow (10, floor (log10 (least)));
  if (!(stretch (&scale, scale.high) > stretch (&scale, scale.low))) {
    double margin = largest > 1e-300 ? largest / 2 : 1;

    scale.low =
        scaling == TS_SCALING_LOG ? MAX (low / 2, DBL_TRUE_MIN) : MAX (low - margin, -DBL_MAX);
    scale.high = MIN (high + margin, DBL_MAX);
    scale.threshold = MAX (scale.threshold, margin / 10);
  }
  scale.origin = stretch (&scale, scale.low);
  scale.span = stretch (&scale, scale.high) - scale.origin;
  return scale;
}

TsValueScale
ts_value_scale_narrow (const TsValueScale *scale, double low, double high)
{
  TsValueScale part = { scale->scaling, low, high, scale->threshold };

  part.origin = stretch (&part, low);
  part.span = stretch (&part, high) - part.origin;
  return part.span > 0 && isfinite (part.span) ? part : *scale;
}

double
ts_value_scale_place (const TsValueScale *scale, double value)
{
  return (stretch (scale, value) - scale->origin) / scale->span;
}

double
ts_value_scale_get_value (const TsValueScale *scale, double place)
{
  double stretched = scale->origin + place * scale->span;

  if (place == 0 || place == 1)
    return place == 0 ? scale->low : scale->high;
  if (scale->scaling == TS_SCALING_LOG)
    return exp (stretched);
  return scale->scaling == TS_SCALING_SYMLOG ? sinh (stretched) * scale->threshold : stretched * 2;
}

double
ts_round_step_up (double step)
{
  double unit = pow (10, floor (log10 (step)));

  return unit * (step <= unit ? 1 : step <= 2 * unit ? 2 : step <= 5 * unit ? 5 : 10);
}

char *
ts_print_number (char text[TS_NUMBER_TEXT_SIZE], double value, int digits)
{
  char format[8];

  g_snprintf (format, sizeof format, "%%.%dg", CLAMP (digits, 1, 17));
  g_ascii_formatd (text, TS_NUMBER_TEXT_SIZE, format, isnan (value) ? NAN : value + 0.0);

  char *e = strchr (text, 'e');
  if (e == NULL)
    return text;

  int exponent = (int) g_ascii_strtoll (e + 1, NULL, 10);
  if (exponent > 0 && exponent < 5)
    g_ascii_formatd (text, TS_NUMBER_TEXT_SIZE, "%.0f", value);
  else
    g_snprintf (e, 8, "e%d", exponent);
  return text;
}

char *
ts_typeset_number (char text[2 * TS_NUMBER_TEXT_SIZE], const char *number)
{
  static const char *const raised[] = { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" };
  const size_t size = 2 * TS_NUMBER_TEXT_SIZE;
  const char *e = strchr (number, 'e');

  g_strlcpy (text, *number == '-' ? "−" : "", size);
  number += *number == '-';
  if (e == NULL || e[1 + strspn (e + 1, "-0123456789")] != '\0') {
    g_strlcat (text, number, size);
    return text;
  }
  if (e - number != 1 || *number != '1')
    g_snprintf (text + strlen (text), size - strlen (text), "%.*s×", (int) (e - number), number);
  g_strlcat (text, "10", size);
  for (e++; *e != '\0'; e++)
    g_strlcat (text, *e == '-' ? "⁻" : raised[*e - '0'], size);
  return text;
}

static int
add_tick (const TsValueScale *scale, double value, int digits, TsValueTick *ticks, int count)
{
  double place = ts_value_scale_place (scale, value);

  if (count == TS_MAX_VALUE_TICKS || !(place > -1e-6 && place < 1 + 1e-6))
    return count;
  ticks[count].place = place;
  ts_print_number (ticks[count].text, value, digits);
  return count + 1;
}

static int
get_even_ticks (const TsValueScale *scale, int wanted, TsValueTick *ticks)
{
  double step = ts_round_step_up (MAX (scale->high / wanted - scale->low / wanted, 1e-320));
  double first = ceil (scale->low / step - 1e-6);
  double largest = MAX (fabs (scale->low), fabs (scale->high));
  int count = 0;

  if (!isfinite (step) || !isfinite (largest / step))
    return 0;

  int digits = (int) (floor (log10 (largest)) - floor (log10 (step) + 1e-9)) + 1;
  for (int i = 0; i <= wanted; i++)
    count = add_tick (scale, (first + i) * step, MAX (digits, 2), ticks, count);
  return count < 2 && wanted < 6 ? get_even_ticks (scale, wanted + 1, ticks) : count;
}

int
ts_value_scale_get_ticks (const TsValueScale *scale, int wanted,
                          TsValueTick ticks[TS_MAX_VALUE_TICKS])
{
  bool is_log = scale->scaling == TS_SCALING_LOG;
  int count = 0;

  wanted = CLAMP (wanted, 2, TS_MAX_VALUE_TICKS / 2);
  if (scale->scaling == TS_SCALING_LINEAR)
    return get_even_ticks (scale, wanted, ticks);

  int top = (int) floor (log10 (MAX (fabs (scale->low), fabs (scale->high))) + 1e-9);
  int bottom = (int) ceil (is_log ? log10 (scale->low) - 1e-9 : log10 (scale->threshold) + 0.5);
  int step = MAX ((int) ceil (scale->span / G_LN10 / wanted), 1);

  for (int power = top; power >= bottom; power -= step) {
    count = add_tick (scale, pow (10, power), 1, ticks, count);
    if (!is_log)
      count = add_tick (scale, -pow (10, power), 1, ticks, count);
  }
  if (!is_log)
    count = add_tick (scale, 0, 1, ticks, count);
  return count >= 2 ? count : get_even_ticks (scale, wanted, ticks);
}
