/* Places values between 0 and 1, on a colour bar or along an axis, and marks round ones. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { TS_SCALING_LINEAR, TS_SCALING_LOG, TS_SCALING_SYMLOG } TsScaling;

typedef struct {
  TsScaling scaling;
  double low, high;
  double threshold; /* within which symlog is close to linear */

  /*< private >*/
  double origin, span;
} TsValueScale;

/* The range is mended if it is empty, or not positive on a log scale. `least` is the smallest
 * magnitude in the data that is not zero, or NaN. */
TsValueScale ts_value_scale_make (TsScaling scaling, double low, double high, double least);

/* Part of a scale, which places values as that does. */
TsValueScale ts_value_scale_narrow (const TsValueScale *scale, double low, double high);

/* Outside 0..1 for values out of range. */
double ts_value_scale_place (const TsValueScale *scale, double value);
double ts_value_scale_get_value (const TsValueScale *scale, double place);

#define TS_MAX_VALUE_TICKS 24
#define TS_NUMBER_TEXT_SIZE 40

typedef struct {
  double place;
  char text[TS_NUMBER_TEXT_SIZE];
} TsValueTick;

/* About `wanted` round values. Returns how many. */
int ts_value_scale_get_ticks (const TsValueScale *scale, int wanted,
                              TsValueTick ticks[TS_MAX_VALUE_TICKS]);

/* The smallest of 1, 2, 5, 10... or 0.1, 0.2, 0.5... that is at least `step`. */
double ts_round_step_up (double step);

/* With `digits` significant digits and a short exponent, the same in every locale. */
char *ts_print_number (char text[TS_NUMBER_TEXT_SIZE], double value, int digits);

/* The same text with true minus signs, and powers of ten such as 10⁻³ for "1e-3". */
char *ts_typeset_number (char text[2 * TS_NUMBER_TEXT_SIZE], const char *number);
