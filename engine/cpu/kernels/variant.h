/* The type and the names of one variant of the kernels. The build defines VARIANT, and one of
 * FOR_FLOAT32, FOR_FLOAT64 and FOR_INT64. Integers wrap, by -fwrapv. */
#pragma once

#include "cpu/kernels/kernels.h"

#if defined(FOR_FLOAT32)
typedef float T;
typedef double Wide; /* for totals */
#define T_DTYPE TS_FLOAT32
#elif defined(FOR_FLOAT64)
typedef double T;
typedef double Wide;
#define T_DTYPE TS_FLOAT64
#else
typedef int64_t T;
typedef int64_t Wide;
#define T_DTYPE TS_INT64
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define LANES ((int64_t) (VECTOR_BYTES / sizeof (T)))
#define ALIGNED __attribute__ ((aligned (64)))
#define INLINE static inline __attribute__ ((always_inline))
#define EACH(i, n) _Pragma ("omp simd") for (int64_t i = 0; (i) < (n); (i)++)

#define KERNEL(name) G_PASTE (ts_##name##_, VARIANT)

#pragma GCC visibility push(hidden)
bool KERNEL (map) (const TsMapCommand *c, GError **error);
bool KERNEL (reduce) (const TsAxisCommand *c, GError **error);
bool KERNEL (scan) (const TsAxisCommand *c, GError **error);
bool KERNEL (sort) (const TsAxisCommand *c, GError **error);
bool KERNEL (product) (const TsProductCommand *c, GError **error);
bool KERNEL (scatter) (const TsIndexCommand *c, GError **error);
bool KERNEL (convolve) (const TsConvolutionCommand *c, GError **error);
bool KERNEL (pool) (const TsPoolCommand *c, GError **error);
bool KERNEL (random) (const TsRandomCommand *c, GError **error);
bool KERNEL (attend) (const TsAttentionCommand *c, GError **error);
bool KERNEL (moments) (const TsMomentsCommand *c, GError **error);
bool KERNEL (rows) (const TsRowsCommand *c, GError **error);
void KERNEL (norm) (const TsRowsCommand *c);

/* A whole formula as one loop over a block of each input and output, or NULL if there is none. */
typedef struct {
  const char *text;
  void (*run) (T *const *out, const T *const *in, int64_t count);
  unsigned numbers; /* a bit for each input that must be a number, and is read once */
} CompiledFormula;

const CompiledFormula *KERNEL (find_compiled) (const TsMapCommand *c);

/* Runs the command if it is of a kind that needs no interpreting. */
bool KERNEL (map_directly) (const TsMapCommand *c, const CompiledFormula *compiled);

/* Runs one instruction on n values. `out` may be an operand. */
void KERNEL (execute) (TsInstruction instruction, T *out, const T *a, const T *b, const T *c,
                       int64_t n);
#pragma GCC visibility pop

static inline void *
data_of (const TsTensor *tensor)
{
  return tensor ? ts_tensor_get_data (tensor) : NULL;
}

/* For a long loop of short turns. */
INLINE bool
is_interrupted_at (int64_t turn)
{
  return (turn & 0xffff) == 0xffff && ts_is_interrupted ();
}

INLINE bool
is_nan (T x)
{
#ifdef FOR_INT64
  return false;
#else
  return __builtin_isnan (x);
#endif
}

/* Adds runs of n elements, which lie `stride` apart, to `total` in their order. */
INLINE void
add_runs (T *total, const T *runs, int64_t n_runs, int64_t stride, int64_t n)
{
  for (int64_t run = 0; run < n_runs; run++)
    EACH (i, n)
      total[i] += runs[run * stride + i];
}
