/* Conversion between element types. Every type converts directly to and from the three compute
 * types; any other pair goes through one of them. */
#include "core/dtype.h"

#include <math.h>
#include <string.h>

typedef union {
  float number;
  uint32_t bits;
} Word;

typedef struct {
  int mantissa_bits, bias;
  unsigned sign_bit, largest, nan;
  unsigned overflow; /* the code of a value past the largest */
} SmallFloat;

static const SmallFloat small_floats[] = {
  [TS_FLOAT8_E4M3FN] = { 3, 7, 0x80, 0x7e, 0x7f, 0x7f },
  [TS_FLOAT8_E4M3FNUZ] = { 3, 8, 0x80, 0x7f, 0x80, 0x80 },
  [TS_FLOAT8_E5M2] = { 2, 15, 0x80, 0x7b, 0x7f, 0x7c },
  [TS_FLOAT8_E5M2FNUZ] = { 2, 16, 0x80, 0x7f, 0x80, 0x80 },
  [TS_FLOAT16] = { 10, 15, 0x8000, 0x7bff, 0x7e00, 0x7c00 },
  [TS_BFLOAT16] = { 7, 127, 0x8000, 0x7f7f, 0x7fc0, 0x7f80 },
};

static float
decode_float8 (TsDType dtype, unsigned code)
{
  if (dtype == TS_FLOAT8_E8M0FNU)
    return code == 0xff ? NAN : ldexpf (1, (int) code - 127);

  const SmallFloat *f = &small_floats[dtype];
  unsigned magnitude = code & 0x7f, one = 1U << f->mantissa_bits;
  int exponent = (int) (magnitude >> f->mantissa_bits);
  float value = ldexpf ((float) ((magnitude & (one - 1)) + (exponent ? one : 0)),
                        MAX (exponent, 1) - f->bias - f->mantissa_bits);

  if (code == f->nan)
    return NAN;
  if (magnitude > f->largest)
    value = magnitude == f->overflow && f->overflow != f->nan ? INFINITY : NAN;
  return code & 0x80 ? -value : value;
}

static const float *
get_float8_table (TsDType dtype)
{
  static float tables[TS_FLOAT16 - TS_FLOAT8_E4M3FN][256];
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    for (TsDType d = TS_FLOAT8_E4M3FN; d < TS_FLOAT16; d++)
      for (unsigned code = 0; code < 256; code++)
        tables[d - TS_FLOAT8_E4M3FN][code] = decode_float8 (d, code);
    g_once_init_leave (&ready, 1);
  }
  return tables[dtype - TS_FLOAT8_E4M3FN];
}

static inline float
decode_half (uint32_t code)
{
  uint32_t magnitude = code & 0x7fff;
  Word normal = { .bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23) };
  Word tiny = { .number = (float) (int32_t) magnitude * 0x1p-24F };
  Word result = { .bits = (magnitude < 0x400 ? tiny.bits : normal.bits) | (code & 0x8000) << 16 };

  return result.number;
}

static unsigned
encode_small (TsDType dtype, double value)
{
  int exponent;

  if (dtype == TS_FLOAT8_E8M0FNU) {
    double fraction = frexp (value, &exponent);

    if (!(value > 0) || isinf (value))
      return 0xff;
    return CLAMP (exponent + (fraction >= 0.75 ? 127 : 126), 0, 0xff);
  }

  const SmallFloat *f = &small_floats[dtype];
  unsigned sign = signbit (value) ? f->sign_bit : 0;

  if (isnan (value))
    return f->nan;
  if (isinf (value))
    return sign | f->overflow;
  frexp (value, &exponent);
  exponent = value == 0 ? 1 - f->bias : MAX (exponent - 1, 1 - f->bias);

  /* A mantissa that rounds up to two carries into the exponent by itself. */
  unsigned mantissa = (unsigned) rint (ldexp (fabs (value), f->mantissa_bits - exponent));
  unsigned code = ((unsigned) (exponent + f->bias - 1) << f->mantissa_bits) + mantissa;

  if (code > f->largest)
    return sign | f->overflow;
  return code == 0 && f->nan == f->sign_bit ? 0 : sign | code;
}

/* C leaves a float outside the integer's range undefined; x86 gives the smallest integer. */
static inline int64_t
truncate_float (double value)
{
  return fabs (value) < 0x1p63 ? (int64_t) value : INT64_MIN;
}

static inline uint64_t
truncate_unsigned (double value)
{
  return value >= 0x1p63 && value < 0x1p64 ? (uint64_t) value : (uint64_t) truncate_float (value);
}

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse) */
#define LOOP(To, From, expression)                                                                 \
  if (to_stride == 1 && from_stride == 1)                                                          \
    for (int64_t i = 0; i < count; i++) {                                                          \
      From x = ((const From *) from)[i];                                                           \
      ((To *) to)[i] = (To) (expression);                                                          \
    }                                                                                              \
  else                                                                                             \
    for (int64_t i = 0; i < count; i++) {                                                          \
      From x = ((const From *) from)[i * from_stride];                                             \
      ((To *) to)[i * to_stride] = (To) (expression);                                              \
    }                                                                                              \
  break

#define PARAMETERS                                                                                 \
  void *to, int64_t to_stride, const void *from, int64_t from_stride, int64_t count, TsDType dtype

#define DEFINE_LOAD(name, T, from_float)                                                           \
  static void name (PARAMETERS)                                                                    \
  {                                                                                                \
    switch (dtype) {                                                                               \
    case TS_BOOL:                                                                                  \
      LOOP (T, uint8_t, x != 0);                                                                   \
    case TS_UINT8:                                                                                 \
      LOOP (T, uint8_t, x);                                                                        \
    case TS_INT8:                                                                                  \
      LOOP (T, int8_t, x);                                                                         \
    case TS_UINT16:                                                                                \
      LOOP (T, uint16_t, x);                                                                       \
    case TS_INT16:                                                                                 \
      LOOP (T, int16_t, x);                                                                        \
    case TS_UINT32:                                                                                \
      LOOP (T, uint32_t, x);                                                                       \
    case TS_INT32:                                                                                 \
      LOOP (T, int32_t, x);                                                                        \
    case TS_UINT64:                                                                                \
      LOOP (T, uint64_t, x);                                                                       \
    case TS_INT64:                                                                                 \
      LOOP (T, int64_t, x);                                                                        \
    case TS_FLOAT16:                                                                               \
      LOOP (T, uint16_t, from_float (decode_half (x)));                                            \
    case TS_BFLOAT16:                                                                              \
      LOOP (T, uint16_t, from_float ((Word){ .bits = (uint32_t) x << 16 }.number));                \
    case TS_FLOAT32:                                                                               \
      LOOP (T, float, from_float (x));                                                             \
    case TS_FLOAT64:                                                                               \
      LOOP (T, double, from_float (x));                                                            \
    default: {                                                                                     \
      const float *table = get_float8_table (dtype);                                               \
      LOOP (T, uint8_t, from_float (table[x]));                                                    \
    }                                                                                              \
    }                                                                                              \
  }

#define DEFINE_STORE(name, T, to_integer, to_unsigned)                                             \
  static void name (PARAMETERS)                                                                    \
  {                                                                                                \
    switch (dtype) {                                                                               \
    case TS_BOOL:                                                                                  \
      LOOP (uint8_t, T, x != 0);                                                                   \
    case TS_UINT8:                                                                                 \
    case TS_INT8:                                                                                  \
      LOOP (uint8_t, T, to_integer (x));                                                           \
    case TS_UINT16:                                                                                \
    case TS_INT16:                                                                                 \
      LOOP (uint16_t, T, to_integer (x));                                                          \
    case TS_UINT32:                                                                                \
    case TS_INT32:                                                                                 \
      LOOP (uint32_t, T, to_integer (x));                                                          \
    case TS_UINT64:                                                                                \
      LOOP (uint64_t, T, to_unsigned (x));                                                         \
    case TS_FLOAT16:                                                                               \
    case TS_BFLOAT16:                                                                              \
      LOOP (uint16_t, T, encode_small (dtype, (double) x));                                        \
    default:                                                                                       \
      LOOP (uint8_t, T, encode_small (dtype, (double) x));                                         \
    }                                                                                              \
  }

DEFINE_LOAD (load_float, float, +)
DEFINE_LOAD (load_double, double, +)
DEFINE_LOAD (load_integer, int64_t, truncate_float)
DEFINE_STORE (store_float, float, truncate_float, truncate_unsigned)
DEFINE_STORE (store_double, double, truncate_float, truncate_unsigned)
DEFINE_STORE (store_integer, int64_t, +, +)

static void
copy_elements (PARAMETERS)
{
  size_t size = ts_dtype_get_size (dtype);

  switch (to_stride == 1 && from_stride == 1 ? 0 : size) {
  case 0:
    memmove (to, from, count * size);
    break;
  case 1:
    LOOP (uint8_t, uint8_t, x);
  case 2:
    LOOP (uint16_t, uint16_t, x);
  case 4:
    LOOP (uint32_t, uint32_t, x);
  default:
    LOOP (uint64_t, uint64_t, x);
  }
}
/* NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse) */

/* A complex array is two interleaved real ones. */
static void
convert_complex (char *to, TsDType to_dtype, int64_t to_stride, const char *from,
                 TsDType from_dtype, int64_t from_stride, int64_t count)
{
  static const double zero = 0;
  bool to_pairs = ts_dtype_is_complex (to_dtype), from_pairs = ts_dtype_is_complex (from_dtype);

  if (to_pairs) {
    to_dtype = to_dtype == TS_COMPLEX64 ? TS_FLOAT32 : TS_FLOAT64;
    to_stride *= 2;
  }
  if (from_pairs) {
    from_dtype = from_dtype == TS_COMPLEX64 ? TS_FLOAT32 : TS_FLOAT64;
    from_stride *= 2;
  }
  ts_dtype_convert (to, to_dtype, to_stride, from, from_dtype, from_stride, count);
  to += ts_dtype_get_size (to_dtype);
  from += ts_dtype_get_size (from_dtype);
  if (to_pairs && from_pairs)
    ts_dtype_convert (to, to_dtype, to_stride, from, from_dtype, from_stride, count);
  else if (to_pairs)
    ts_dtype_convert (to, to_dtype, to_stride, &zero, TS_FLOAT64, 0, count);
}

static void
convert_in_two_steps (char *to, TsDType to_dtype, int64_t to_stride, const char *from,
                      TsDType from_dtype, int64_t from_stride, int64_t count)
{
  uint64_t between[256];
  TsDType via =
      ts_dtype_is_float (from_dtype) || ts_dtype_is_float (to_dtype) ? TS_FLOAT64 : TS_INT64;
  int64_t to_step = to_stride * (int64_t) ts_dtype_get_size (to_dtype);
  int64_t from_step = from_stride * (int64_t) ts_dtype_get_size (from_dtype);

  for (int64_t done = 0; done < count; done += G_N_ELEMENTS (between)) {
    int64_t n = MIN (count - done, (int64_t) G_N_ELEMENTS (between));

    ts_dtype_convert (between, via, 1, from + done * from_step, from_dtype, from_stride, n);
    ts_dtype_convert (to + done * to_step, to_dtype, to_stride, between, via, 1, n);
  }
}

void
ts_dtype_convert (void *to, TsDType to_dtype, int64_t to_stride, const void *from,
                  TsDType from_dtype, int64_t from_stride, int64_t count)
{
  if (count <= 0)
    return;
  if (ts_dtype_is_complex (to_dtype) || ts_dtype_is_complex (from_dtype))
    convert_complex (to, to_dtype, to_stride, from, from_dtype, from_stride, count);
  else if (to_dtype == from_dtype)
    copy_elements (to, to_stride, from, from_stride, count, to_dtype);
  else if (to_dtype == TS_FLOAT32)
    load_float (to, to_stride, from, from_stride, count, from_dtype);
  else if (to_dtype == TS_FLOAT64)
    load_double (to, to_stride, from, from_stride, count, from_dtype);
  else if (to_dtype == TS_INT64)
    load_integer (to, to_stride, from, from_stride, count, from_dtype);
  else if (from_dtype == TS_FLOAT32)
    store_float (to, to_stride, from, from_stride, count, to_dtype);
  else if (from_dtype == TS_FLOAT64)
    store_double (to, to_stride, from, from_stride, count, to_dtype);
  else if (from_dtype == TS_INT64)
    store_integer (to, to_stride, from, from_stride, count, to_dtype);
  else
    convert_in_two_steps (to, to_dtype, to_stride, from, from_dtype, from_stride, count);
}
