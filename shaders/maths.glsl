/* Elementary functions with C's special cases. GLSL lacks some, and lets others be off by thousands
 * of units or undefined outside a small range. */
const float PI = 3.14159265358979;

bool is_negative (float x) { return floatBitsToInt (x) < 0; }
float with_sign (float x, float s) { return uintBitsToFloat (floatBitsToUint (abs (x)) | floatBitsToUint (s) & 0x80000000u); }
float power_of_two (int n) { return intBitsToFloat ((n + 127) << 23); }

/* A GPU's quotient may be off by 2.5 units, which would put 6 / 3 below 2. One step corrects it. */
float
divide (float a, float b, bool already_exact)
{
  precise float q = a / b;
  precise float corrected = fma (fma (-q, b, a), 1.0 / b, q);

  return already_exact || q == 0.0 || !is_finite (corrected) ? q : corrected;
}

/* Splits x into n ln 2 + r and returns exp (r) - 1. */
float
reduce_exponent (float x, out int n)
{
  float whole = roundEven (x * 1.44269504);
  precise float r = x - whole * 0.693359375 + whole * 2.12194440e-4;

  n = int (whole);
  return r + r * r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r / 5040.0)))));
}

float
true_exp (float x)
{
  int n;
  precise float y = 1.0 + reduce_exponent (clamp (x, -104.0, 89.0), n);

  y = y * power_of_two (n >> 1) * power_of_two (n - (n >> 1));
  return is_nan (x) ? x : x < -104.0 ? 0.0 : y;
}

float
true_expm1 (float x)
{
  int n;
  float r = reduce_exponent (clamp (x, -20.0, 89.0), n), scale = power_of_two (n - 1);
  precise float y = 2.0 * (scale * r + (scale - 0.5));

  return is_nan (x) || abs (x) < 1e-9 ? x : y;
}

/* Splits x into 2^n m and returns log m. */
float
reduce_logarithm (float x, out float n)
{
  int exponent = (floatBitsToInt (x) - 0x3f3504f3) >> 23;
  float m = intBitsToFloat (floatBitsToInt (x) - (exponent << 23));
  float s = (m - 1.0) / (m + 1.0), t = s * s;

  n = float (exponent);
  return 2.0 * s + s * t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0 + t * (2.0 / 9.0))));
}

/* n times `per_octave`, plus log m times `factor`. */
float
true_log (float x, float per_octave, float factor)
{
  float n, y = reduce_logarithm (x, n);

  return is_nan (x) || x < 0.0 ? NAN : x == 0.0 ? -INF : !is_finite (x) ? x : n * per_octave + y * factor;
}

float
true_log1p (float x)
{
  precise float u = 1.0 + x, lost = x - (u - 1.0);

  return true_log (u, 0.693147181, 1.0) + (is_finite (u) && u > 0.0 ? lost / u : 0.0);
}

float
true_tanh (float x)
{
  float e = true_expm1 (2.0 * clamp (x, -9.0, 9.0));

  return is_nan (x) ? x : abs (x) > 9.0 ? sign (x) : e / (e + 2.0);
}

/* sinh for a sign of -1, cosh for +1. */
float
hyperbolic (float x, float sign)
{
  float e = true_expm1 (abs (x)), root = true_exp (0.5 * abs (x));
  precise float y = abs (x) > 20.0 ? 0.5 * root * root : sign < 0.0 ? 0.5 * (e + e / (e + 1.0)) : 1.0 + 0.5 * e * e / (e + 1.0);

  return sign < 0.0 ? with_sign (y, x) : y;
}

/* The rational function of engine/cpu/kernels/maths.h. */
float
true_erf (float x)
{
  float t = x * x;
  float p = 1.128379145 + t * (1.907832588e-1 + t * (5.279020717e-2 + t * (3.779584264e-3 + t * (2.848079702e-4 + t * 2.041973963e-6))));
  float q = 1.0 + t * (5.024099805e-1 + t * (1.142572831e-1 + t * (1.499738685e-2 + t * (1.165206565e-3 + t * 3.800407539e-5))));

  return is_nan (x) ? x : with_sign (abs (x) > 3.9 ? 1.0 : min (abs (x * p / q), 1.0), x);
}

/* The sine and the cosine. Multiplying the mantissa by the right 96 bits of 2 / pi gives the angle
 * in quarter turns, modulo 4, however large x is. */
vec2
sine_cosine (float x)
{
  const uint bits[8] = uint[] (0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
  uint word = floatBitsToUint (abs (x)), quadrant = 0u;
  float r = abs (x);

  if (!is_finite (x))
    return vec2 (NAN);
  if (r > 0.25 * PI) {
    uint start = (word >> 23) - 120u;
    uint64_t mantissa = uint64_t (word & 0x7fffffu | 0x800000u), products[3];

    [[unroll]] for (uint i = 0u; i < 3u; i++)
      products[i] = mantissa * (packUint2x32 (uvec2 (bits[start / 32u + i + 1u], bits[start / 32u + i])) << start % 32u >> 32);

    uint64_t turns = (products[0] << 32) + products[1] + (products[2] >> 32);
    quadrant = uint ((turns + (1ul << 61)) >> 62);
    r = float (int64_t (turns - (uint64_t (quadrant) << 62))) * (0.5 * PI / 4611686018427387904.0);
  }

  float t = r * r;
  vec2 y = vec2 (r + r * t * (-1.0 / 6.0 + t * (1.0 / 120.0 + t * (-1.0 / 5040.0 + t / 362880.0))),
                 1.0 + t * (-0.5 + t * (1.0 / 24.0 + t * (-1.0 / 720.0 + t * (1.0 / 40320.0 - t / 3628800.0)))));

  y = (quadrant & 1u) != 0u ? vec2 (y.y, -y.x) : y;
  y = (quadrant & 2u) != 0u ? -y : y;
  return vec2 (is_negative (x) ? -y.x : y.x, y.y);
}

float
true_atan2 (float y, float x)
{
  float low = min (abs (x), abs (y)), high = max (abs (x), abs (y));
  float r = high == 0.0 ? 0.0 : low == high ? 1.0 : low / high;
  bool far = r > 0.41421356;

  r = far ? (r - 1.0) / (r + 1.0) : r;

  float t = r * r, series = 0.0;
  [[unroll]] for (int k = 17; k > 0; k -= 2)
    series = 1.0 / float (k) - t * series;

  float angle = r * series + (far ? 0.25 * PI : 0.0);
  angle = abs (y) > abs (x) ? 0.5 * PI - angle : angle;
  return is_nan (x) || is_nan (y) ? NAN : with_sign (is_negative (x) ? PI - angle : angle, y);
}

float true_sqrt (float x) { return x < 0.0 ? NAN : sqrt (x); }

float
true_pow (float x, float y)
{
  bool whole = floor (y) == y, odd = whole && is_finite (y) && floor (0.5 * y) != 0.5 * y;
  float result = 1.0, base = abs (x);

  if (y == 0.0 || x == 1.0 || (x == -1.0 && !is_nan (y) && !is_finite (y)))
    return 1.0;
  if (is_nan (x) || is_nan (y) || (x < 0.0 && is_finite (x) && !whole))
    return NAN;
  if (whole && abs (y) < 32.0) {
    [[unroll]] for (int bit = 0; bit < 5; bit++, base *= base)
      result *= (int (abs (y)) >> bit & 1) != 0 ? base : 1.0;
    result = y < 0.0 ? 1.0 / result : result;
  } else
    result = true_exp (y * true_log (base, 0.693147181, 1.0));
  return odd && is_negative (x) ? -result : result;
}

/* Long division in binary, in which every subtraction is exact. */
float
true_fmod (float x, float y)
{
  precise float r = abs (x);

  if (!is_finite (x) || is_nan (y) || abs (y) < 1.17549435e-38)
    return NAN;
  while (r >= abs (y)) {
    uint shifted = floatBitsToUint (r) & 0x7f800000u | floatBitsToUint (y) & 0x7fffffu;

    r -= uintBitsToFloat (uintBitsToFloat (shifted) > r ? shifted - 0x800000u : shifted);
  }
  return with_sign (r, x);
}
