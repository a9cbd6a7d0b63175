/* Elementary functions with C's special cases. GLSL lacks some, and lets others be off by thousands
 * of units or undefined outside a small range. */
const float PI = 3.14159265358979;

bool is_negative (float x) { return floatBitsToInt (x) < 0; }
float with_sign (float x, float s) { return uintBitsToFloat (floatBitsToUint (x) & 0x7fffffffu | floatBitsToUint (s) & 0x80000000u); }
float power_of_two (int n) { return intBitsToFloat ((n + 127) << 23); }

/* A GPU may take a subnormal number for 0 in any arithmetic, so these go by the bits. */
uint magnitude (float x) { return floatBitsToUint (x) & 0x7fffffffu; }
bool is_zero (float x) { return magnitude (x) == 0u; }
bool is_below_zero (float x) { return is_negative (x) && !is_zero (x); }

/* The 24 bits m of a finite x that is not 0, so that its size is 2^exponent m / 2^23. */
uint
unpack (float x, out int exponent)
{
  uint bits = magnitude (x);
  int shift = max (23 - findMSB (bits), 0);

  exponent = max (int (bits >> 23), 1) - 127 - shift;
  return bits << shift & 0x7fffffu | 0x800000u;
}

float to_fraction (uint m) { return uintBitsToFloat (m + 0x3f000000u); }

/* 2^n x for a positive normal x, rounded if that is subnormal. A tie goes by the sign of what x
 * itself has left out, or else to even. */
float
scale_by (float x, int n, int left_out)
{
  int exponent;
  uint m = unpack (x, exponent), lost = uint (clamp (-126 - exponent - n, 1, 25));

  if (exponent + n >= -126)
    return exponent + n > 127 ? INF : intBitsToFloat (floatBitsToInt (x) + (n << 23));
  return uintBitsToFloat (m + (1u << lost - 1u) - 1u + (left_out == 0 ? m >> lost & 1u : uint (left_out > 0)) >> lost);
}

/* A GPU's quotient may be off by 2.5 units, which would put 6 / 3 below 2, and by more if b is huge.
 * So the fractions are divided, and one step corrects that. Its remainder is found in integers,
 * since a driver need not fuse fma(), and is small enough for their lowest 32 bits. */
float
divide (float a, float b, bool already_exact)
{
  int a_exponent, b_exponent;
  uint top = unpack (a, a_exponent), bottom = unpack (b, b_exponent);

  if (already_exact)
    return a / b;

  precise float rough = to_fraction (top) / to_fraction (bottom);
  uint units = uint (rough * 16777216.0);
  precise float remainder = float (int ((top << 24) - units * bottom)) * power_of_two (-47);
  precise float q = fma (remainder, 1.0 / to_fraction (bottom), float (units) * power_of_two (-24));
  int left_out = int ((top << 24) - uint (q * 16777216.0) * bottom);

  if (is_nan (a) || is_nan (b) || (is_zero (a) && is_zero (b)) || (!is_finite (a) && !is_finite (b)))
    return NAN;
  q = is_zero (a) || !is_finite (b) ? 0.0 : is_zero (b) || !is_finite (a) ? INF : scale_by (q, a_exponent - b_exponent, left_out);
  return uintBitsToFloat (floatBitsToUint (q) | (floatBitsToUint (a) ^ floatBitsToUint (b)) & 0x80000000u);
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
  int exponent;
  uint bits = unpack (x, exponent), is_high = uint (bits >= 0xb504f3u); /* the root of 2 */
  float m = to_fraction (bits - (is_high << 23));
  float s = (m - 1.0) / (m + 1.0), t = s * s;

  n = float (exponent + int (is_high));
  return 2.0 * s + s * t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0 + t * (2.0 / 9.0))));
}

/* n times `per_octave`, plus log m times `factor`. */
float
true_log (float x, float per_octave, float factor)
{
  float n, y = reduce_logarithm (x, n);

  return is_nan (x) || is_below_zero (x) ? NAN : is_zero (x) ? -INF : !is_finite (x) ? x : n * per_octave + y * factor;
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
  uint low = min (magnitude (x), magnitude (y)), high = max (magnitude (x), magnitude (y));
  bool is_plain = low >= 0x800000u && high <= 0x7e800000u;
  float r = high == 0u ? 0.0 : low == high ? 1.0 : divide (uintBitsToFloat (low), uintBitsToFloat (high), is_plain);
  bool far = r > 0.41421356;

  r = far ? (r - 1.0) / (r + 1.0) : r;

  float t = r * r, series = 0.0;
  [[unroll]] for (int k = 17; k > 0; k -= 2)
    series = 1.0 / float (k) - t * series;

  float angle = r * series + (far ? 0.25 * PI : 0.0);
  angle = magnitude (y) > magnitude (x) ? 0.5 * PI - angle : angle;
  return is_nan (x) || is_nan (y) ? NAN : with_sign (is_negative (x) ? PI - angle : angle, y);
}

float
true_sqrt (float x)
{
  /* A subnormal number is its bits times 2^-149. */
  bool is_tiny = magnitude (x) < 0x800000u;
  precise float root = sqrt (is_tiny ? float (2u * magnitude (x)) : x) * (is_tiny ? power_of_two (-75) : 1.0);

  return is_zero (x) ? x : is_negative (x) ? NAN : root;
}

float
true_pow (float x, float y)
{
  bool whole = floor (y) == y, odd = whole && is_finite (y) && floor (0.5 * y) != 0.5 * y;
  float result = 1.0, base = with_sign (x, 1.0);

  if (y == 0.0 || x == 1.0 || (x == -1.0 && !is_nan (y) && !is_finite (y)))
    return 1.0;
  if (is_nan (x) || is_nan (y) || (is_below_zero (x) && is_finite (x) && !whole))
    return NAN;
  if (whole && abs (y) < 32.0) {
    float size = base;

    [[unroll]] for (int bit = 0; bit < 5; bit++, base *= base)
      result *= (int (abs (y)) >> bit & 1) != 0 ? base : 1.0;
    /* A power that is out of range can have an inverse that is not. */
    if (y < 0.0)
      result = result >= power_of_two (-126) && result <= power_of_two (126) ? 1.0 / result : true_exp (y * true_log (size, 0.693147181, 1.0));
  } else
    result = true_exp (y * true_log (base, 0.693147181, 1.0));
  return odd && is_negative (x) ? -result : result;
}

/* Long division, on the bits. */
float
true_fmod (float x, float y)
{
  int x_exponent, y_exponent;
  uint rest = unpack (x, x_exponent), divisor = unpack (y, y_exponent);

  if (!is_finite (x) || is_nan (y) || is_zero (y))
    return NAN;
  if (magnitude (x) < magnitude (y))
    return x;
  rest %= divisor;
  for (int left = x_exponent - y_exponent; left > 0; left -= 8)
    rest = (rest << min (left, 8)) % divisor;
  return with_sign (rest == 0u ? 0.0 : scale_by (float (rest), y_exponent - 23, 0), x);
}
