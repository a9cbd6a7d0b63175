/* Elementary functions. The float32 ones that networks lean on are written without branches or
 * calls, so that loops over them become vector code. They are good to a few units in the last
 * place. */
#pragma once

#include "cpu/kernels/variant.h"

#include <math.h>
#include <string.h>

#ifndef FOR_FLOAT32
#define LIBM(name) name
#define FAST(name) name
#else
#define LIBM(name) name##f
#define FAST(name) fast_##name

typedef union {
  float number;
  int32_t bits;
} Word;

INLINE float
power_of_two (int32_t n)
{
  return (Word){ .bits = (int32_t) ((uint32_t) (n + 127) << 23) }.number;
}

/* Splits x into n ln 2 + r and returns exp (r) - 1, by Taylor's series. */
INLINE float
reduce_exponent (float x, int32_t *n)
{
  Word shifted = { x * 1.44269504F + 0x1.8p23F }; /* rounds to an integer in the low bits */
  float whole = shifted.number - 0x1.8p23F;
  float r = x - whole * 0.693359375F + whole * 2.12194440e-4F;
  float tail = 1 / 24.F + r * (1 / 120.F + r * (1 / 720.F + r * (1 / 5040.F)));

  *n = (int16_t) shifted.bits;
  return r + r * r * (0.5F + r * (1 / 6.F + r * tail));
}

/* The scale comes in two halves, to reach both overflow and the subnormal numbers. A result of 0
 * is selected, since underflowing to it takes the processor a hundred times as long. */
INLINE float
fast_exp (float x)
{
  int32_t n;
  float y = 1 + reduce_exponent (x < -104 ? 0 : x > 89 ? 89 : x, &n);

  y = y * power_of_two (n >> 1) * power_of_two (n - (n >> 1));
  return x < -104 ? 0 : y;
}

/* exp (x) for an x of at most 0. What would be subnormal is 0. */
INLINE float
fast_weight (float x)
{
  int32_t n;
  float y = 1 + reduce_exponent (x < -87 ? -87 : x, &n);

  return x < -87 ? 0 : y * power_of_two (n);
}

INLINE float
fast_expm1 (float x)
{
  int32_t n;
  float y = reduce_exponent (x < -20 ? -20 : x > 89 ? 89 : x, &n), half = power_of_two (n - 1);

  y = 2 * (half * y + (half - 0.5F));
  return fabsf (x) < 0x1p-30F ? x : y;
}

INLINE float
fast_tanh (float x)
{
  float e = fast_expm1 (fabsf (x) > 10 ? 20 : 2 * fabsf (x));

  return copysignf (e / (e + 2), x);
}

/* x is 2^n m with m near 1, and log m = 2 atanh ((m - 1) / (m + 1)). */
INLINE float
fast_log (float x)
{
  bool subnormal = x < 0x1p-126F;
  uint32_t bits = (Word){ subnormal ? x * 0x1p24F : x }.bits;
  int32_t n = (int32_t) (bits - 0x3f3504f3) >> 23;
  float m = (Word){ .bits = (int32_t) (bits - ((uint32_t) n << 23)) }.number;
  float s = (m - 1) / (m + 1), t = s * s, whole = (float) n - (subnormal ? 24.F : 0);
  float y = 2 * s + s * t * (2 / 3.F + t * (2 / 5.F + t * (2 / 7.F + t * (2 / 9.F))));

  y = y - whole * 2.12194440e-4F + whole * 0.693359375F;
  y = x < INFINITY ? y : x;
  y = x == 0 ? -INFINITY : y;
  return x < 0 ? NAN : y;
}

/* The second term puts back what rounding 1 + x lost. */
INLINE float
fast_log1p (float x)
{
  float u = 1 + x, correction = (x - (u - 1)) / u;

  return fast_log (u) + ((u > 0) & (u < INFINITY) ? correction : 0);
}

/* A rational function of x squared, fitted for least relative error up to where erf rounds to 1. */
INLINE float
fast_erf (float x)
{
  float t = fabsf (x) > 3.9F ? 1 : x * x;
  float p = 3.779584264e-3F + t * (2.848079702e-4F + t * 2.041973963e-6F);
  float q = 1.499738685e-2F + t * (1.165206565e-3F + t * 3.800407539e-5F);

  p = 1.128379145F + t * (1.907832588e-1F + t * (5.279020717e-2F + t * p));
  q = 1 + t * (5.024099805e-1F + t * (1.142572831e-1F + t * q));

  float y = x * p / q;
  return (fabsf (x) > 3.9F) | (fabsf (y) > 1) ? copysignf (1, x) : y;
}
#endif
