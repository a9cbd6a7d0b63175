#include "cpu/kernels/panel.h"

#include "cpu/kernels/vector.h"

#define MOST_HEIGHT 8

/* In all of these `height` and `vectors` are constants, so the sums live in registers. */
typedef Vector Sums[MOST_HEIGHT][PANEL_VECTORS];

INLINE void
add_products (Sums sums, const T *const *a, int64_t at, const T *b, int height, int vectors)
{
  Vector row[PANEL_VECTORS];

  UNROLL for (int v = 0; v < vectors; v++) row[v] = ((const Vector *) b)[v];
  UNROLL for (int r = 0; r < height; r++)
  {
    T factor = a[r][at];

    UNROLL for (int v = 0; v < vectors; v++) sums[r][v] += factor * row[v];
  }
}

INLINE void
add_taps (Panel *p, Sums sums, const T *const *a, int height, int vectors)
{
  const int64_t step = p->step, b_stride = p->b_stride;
  const T *b = p->b;
  Ahead ahead = p->ahead[0].at ? p->ahead[0] : (Ahead){ (uintptr_t) b };

  for (int64_t t = 0; t < p->n_taps; t++) {
    const T *end = b + p->run * b_stride;

    for (int64_t at = p->taps[t]; b != end; at += step, b += b_stride, ahead.at += ahead.step) {
      __asm__("" : "+r"(at)); /* or the compiler keeps a pointer for each row, and runs out */
      __builtin_prefetch ((const void *) ahead.at, 0, 2);
      add_products (sums, a, at, b, height, vectors);
    }
  }
  p->ahead[0] = p->ahead[1];
  p->ahead[1] = ahead;
}

/* A tile at the edge repeats its last row, so all of out is read before any is written. */
INLINE void
deliver (const Panel *p, Sums sums, T *const *out, int height, int vectors)
{
  int64_t last = vectors - 1, rest = p->width - last * LANES;

  if (p->accumulate) {
    UNROLL for (int r = 0; r < height; r++)
    {
      UNROLL for (int v = 0; v < last; v++) sums[r][v] += ((Vector *) out[r])[v];
      sums[r][last] += load_part (out[r] + last * LANES, rest);
    }
  }
  UNROLL for (int r = 0; r < height; r++)
  {
    UNROLL for (int v = 0; v < last; v++) ((Vector *) out[r])[v] = sums[r][v];
    store_part (out[r] + last * LANES, sums[r][last], rest);
  }
}

INLINE void
multiply_tiles (Panel *p, int64_t first, int64_t end, int height, int vectors)
{
  Vector start[PANEL_VECTORS] = { 0 };

  for (int v = 0; v < vectors && p->bias && !p->accumulate; v++)
    start[v] = load_part (p->bias + v * LANES, MIN (LANES, p->width - v * LANES));
  for (; first < end; first += height) {
    const T *a[MOST_HEIGHT];
    T *out[MOST_HEIGHT];
    Sums sums;

    UNROLL for (int r = 0; r < height; r++)
    {
      a[r] = p->a + p->rows[MIN (first + r, end - 1)];
      out[r] = p->out + p->out_rows[MIN (first + r, end - 1)];
      UNROLL for (int v = 0; v < vectors; v++)
      {
        sums[r][v] = start[v];
        if (p->accumulate)
          __builtin_prefetch (out[r] + v * LANES, 1);
      }
    }
    add_taps (p, sums, a, height, vectors);
    deliver (p, sums, out, height, vectors);
  }
}

#define TILE_FUNCTION(name, height, vectors)                                                       \
  static void __attribute__ ((noinline)) name (Panel *p, int64_t first, int64_t end)               \
  {                                                                                                \
    multiply_tiles (p, first, end, height, vectors);                                               \
  }

TILE_FUNCTION (multiply_one_vector, 8, 1)
TILE_FUNCTION (multiply_full, 6, PANEL_VECTORS)
TILE_FUNCTION (multiply_last_rows, 2, PANEL_VECTORS)
#if VECTOR_BYTES == 64
TILE_FUNCTION (multiply_two_vectors, 8, 2)
TILE_FUNCTION (multiply_three_vectors, 8, 3)
#endif

void
KERNEL (multiply_panel) (Panel *p)
{
  int64_t whole = p->n_rows % 6 == 5 ? p->n_rows : p->n_rows / 6 * 6;

  switch (ts_ceil_div (p->width, LANES)) {
  case 1:
    multiply_one_vector (p, 0, p->n_rows);
    break;
#if VECTOR_BYTES == 64
  case 2:
    multiply_two_vectors (p, 0, p->n_rows);
    break;
  case 3:
    multiply_three_vectors (p, 0, p->n_rows);
    break;
#endif
  default:
    multiply_full (p, 0, whole);
    if (whole < p->n_rows)
      multiply_last_rows (p, whole, p->n_rows);
  }
}
