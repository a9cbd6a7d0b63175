/* The widest vector of a variant, for kernels that arrange their own registers. */
#pragma once

#include "cpu/kernels/variant.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif
#if defined(__AVX512F__) && defined(FOR_FLOAT32)
#define HAVE_MASKS
#elif defined(__AVX2__) && defined(FOR_FLOAT32)
#define FIRST_LANES(n) ((__m256i) ((Bits){ 0, 1, 2, 3, 4, 5, 6, 7 } < (int32_t) (n)))
#endif

#define UNROLL _Pragma ("GCC unroll 16")

typedef T Vector __attribute__ ((vector_size (VECTOR_BYTES), aligned (sizeof (T)), may_alias));

#ifdef FOR_FLOAT32
typedef int32_t Bits __attribute__ ((vector_size (VECTOR_BYTES))); /* as comparisons give */

INLINE Bits
find_nans (Vector v)
{
  return ~(v >= -__builtin_inff ());
}

INLINE Bits
choose (Bits mask, Bits yes, Bits no)
{
  return (yes & mask) | (no & ~mask);
}
#endif

/* The first n elements, from 1 to LANES, and then zeros. */
INLINE Vector
load_part (const T *from, int64_t n)
{
#ifdef HAVE_MASKS
  return (Vector) _mm512_maskz_loadu_ps ((__mmask16) ((1U << n) - 1), from);
#elif defined(FIRST_LANES)
  if (__builtin_constant_p (n) && n == LANES)
    return *(const Vector *) from;
  return (Vector) _mm256_maskload_ps (from, FIRST_LANES (n));
#else
  T part[LANES] = { 0 };

  if (n == LANES)
    return *(const Vector *) from;
  __builtin_memcpy (part, from, n * sizeof (T));
  return *(const Vector *) part;
#endif
}

INLINE void
store_part (T *to, Vector v, int64_t n)
{
#ifdef HAVE_MASKS
  _mm512_mask_storeu_ps (to, (__mmask16) ((1U << n) - 1), (__m512) v);
#elif defined(FIRST_LANES)
  /* A masked store is slow on AMD's processors. */
  if (n == LANES)
    *(Vector *) to = v;
  else
    _mm256_maskstore_ps (to, FIRST_LANES (n), (__m256) v);
#else
  if (n == LANES) {
    *(Vector *) to = v;
  } else {
    Vector part = v;

    __builtin_memcpy (to, &part, n * sizeof (T));
  }
#endif
}

#ifdef FOR_FLOAT32
#define N_LANES (VECTOR_BYTES / 4)
#else
#define N_LANES (VECTOR_BYTES / 8)
#endif

/* The lanes of two vectors in turn, from lane i on. */
#define ZIP_2(i) (i), (i) + N_LANES
#define ZIP_4(i) ZIP_2 (i), ZIP_2 ((i) + 1)
#define ZIP_8(i) ZIP_4 (i), ZIP_4 ((i) + 2)
#define ZIP_16(i) ZIP_8 (i), ZIP_8 ((i) + 4)
#if N_LANES == 16
#define ZIP ZIP_16
#elif N_LANES == 8
#define ZIP ZIP_8
#elif N_LANES == 4
#define ZIP ZIP_4
#else
#define ZIP ZIP_2
#endif

/* Each perfect shuffle moves one bit of a row's number into the lane's. */
INLINE void
transpose (Vector rows[LANES])
{
  UNROLL for (int bit = 0; bit < __builtin_ctz (N_LANES); bit++)
  {
    Vector mixed[LANES];

    UNROLL for (int64_t i = 0; i < LANES / 2; i++)
    {
      mixed[2 * i] = __builtin_shufflevector (rows[i], rows[i + LANES / 2], ZIP (0));
      mixed[2 * i + 1] = __builtin_shufflevector (rows[i], rows[i + LANES / 2], ZIP (N_LANES / 2));
    }
    UNROLL for (int i = 0; i < LANES; i++) rows[i] = mixed[i];
  }
}

/* The columns of a matrix of up to LANES by LANES, whose rows are `stride` apart, filled up with
 * zeros. */
INLINE void
load_columns (Vector columns[LANES], const T *from, int64_t n_rows, int64_t width, int64_t stride)
{
  UNROLL for (int i = 0; i < LANES; i++) columns[i] =
      i < n_rows ? load_part (from + i * stride, width) : (Vector){ 0 };
  transpose (columns);
}

/* Zero times a value is NaN unless the value is finite. */
static inline void
raise_alarm_unless_finite (const TsMapCommand *c, const T *values, int64_t n)
{
  Vector even = { 0 }, odd = { 0 };
  int64_t i = 0;

  if (!c->alarm)
    return;
  for (; i + 2 * LANES <= n; i += 2 * LANES) {
    even += *(const Vector *) (values + i) * 0;
    odd += *(const Vector *) (values + i + LANES) * 0;
  }
  for (; i < n; i += LANES)
    even += load_part (values + i, MIN (LANES, n - i)) * 0;
  even += odd;

  int bad = 0;
  for (int k = 0; k < LANES; k++)
    bad |= is_nan (even[k]);
  if (bad)
    __atomic_store_n ((int32_t *) ts_tensor_get_data (c->alarm), 1, __ATOMIC_RELAXED);
}
