#include "cpu/kernels/panel.h"

#include <string.h>

#define UNROLL _Pragma ("GCC unroll 12")

typedef T Vector __attribute__ ((vector_size (VECTOR_BYTES), aligned (sizeof (T)), may_alias));
typedef T Quad __attribute__ ((vector_size (4 * sizeof (T)), aligned (sizeof (T)), may_alias));

/* `height` and `vectors` are constants, so the sums live in registers. `start` is a whole row. */
INLINE void
multiply_tile (const Panel *p, const int64_t *rows, T *const *out, const T *start, int height,
               int vectors)
{
  Vector sums[12][PANEL_VECTORS];
  const T *a[12], *b = p->b;
  const int64_t step = p->step, b_stride = p->b_stride;

  UNROLL for (int r = 0; r < height; r++)
  {
    a[r] = p->a + rows[r];
    UNROLL for (int v = 0; v < vectors; v++)
    {
      sums[r][v] = ((const Vector *) start)[v];
      __builtin_prefetch (out[r] + v * LANES, 1);
    }
  }
  for (int64_t t = 0; t < p->n_taps; t++) {
    const T *end = b + p->run * b_stride;

    for (int64_t at = p->taps[t]; b != end; at += step, b += b_stride) {
      Vector row[PANEL_VECTORS];

      UNROLL for (int v = 0; v < vectors; v++) row[v] = ((const Vector *) b)[v];
      UNROLL for (int r = 0; r < height; r++)
      {
        T factor = a[r][at];

        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] += factor * row[v];
      }
    }
  }
  if (p->accumulate) {
    UNROLL for (int r = 0; r < height; r++)
    {
      UNROLL for (int v = 0; v < vectors; v++) ((Vector *) out[r])[v] += sums[r][v];
    }
    return;
  }
  UNROLL for (int r = 0; r < height; r++)
  {
    UNROLL for (int v = 0; v < vectors; v++) ((Vector *) out[r])[v] = sums[r][v];
  }
}

/* A tile at an edge repeats its last row, and goes through a buffer if it is narrow. */
INLINE void
multiply_tiles (const Panel *p, int height, int vectors)
{
  T start[PANEL_WIDTH] ALIGNED = { 0 }, spare[12][PANEL_WIDTH] ALIGNED;
  size_t row_size = p->width * sizeof (T);
  bool narrow = p->width < vectors * LANES;

  if (p->bias && !p->accumulate)
    memcpy (start, p->bias, row_size);
  if (p->accumulate && (narrow || p->n_rows % height))
    memset (spare, 0, sizeof spare);
  for (int64_t first = 0; first < p->n_rows; first += height) {
    int64_t rows[12], n = MIN (height, p->n_rows - first);
    T *out[12];

    UNROLL for (int r = 0; r < height; r++)
    {
      rows[r] = p->rows[first + MIN (r, n - 1)];
      out[r] = narrow || r >= n ? spare[r] : p->out + p->out_rows[first + r];
    }
    for (int64_t r = 0; r < n && narrow && p->accumulate; r++)
      memcpy (spare[r], p->out + p->out_rows[first + r], row_size);
    multiply_tile (p, rows, out, start, height, vectors);
    for (int64_t r = 0; r < n && narrow; r++)
      memcpy (p->out + p->out_rows[first + r], spare[r], row_size);
  }
}

void
KERNEL (multiply_panel) (const Panel *p)
{
  if (p->width <= LANES)
    multiply_tiles (p, 8, 1);
  else if (p->width <= 2 * LANES && PANEL_VECTORS > 2)
    multiply_tiles (p, 8, 2);
  else
    multiply_tiles (p, 6, PANEL_VECTORS);
}

INLINE void
transpose_quads (T *to, int64_t to_stride, const T *from, int64_t from_stride)
{
  Quad a = *(const Quad *) from, b = *(const Quad *) (from + from_stride);
  Quad c = *(const Quad *) (from + 2 * from_stride), d = *(const Quad *) (from + 3 * from_stride);
  Quad ab_low = __builtin_shufflevector (a, b, 0, 4, 1, 5);
  Quad ab_high = __builtin_shufflevector (a, b, 2, 6, 3, 7);
  Quad cd_low = __builtin_shufflevector (c, d, 0, 4, 1, 5);
  Quad cd_high = __builtin_shufflevector (c, d, 2, 6, 3, 7);

  *(Quad *) to = __builtin_shufflevector (ab_low, cd_low, 0, 1, 4, 5);
  *(Quad *) (to + to_stride) = __builtin_shufflevector (ab_low, cd_low, 2, 3, 6, 7);
  *(Quad *) (to + 2 * to_stride) = __builtin_shufflevector (ab_high, cd_high, 0, 1, 4, 5);
  *(Quad *) (to + 3 * to_stride) = __builtin_shufflevector (ab_high, cd_high, 2, 3, 6, 7);
}

void
KERNEL (pack) (T *to, int64_t to_stride, const T *b, int64_t row_stride, int64_t column_stride,
               int64_t depth, int64_t width)
{
  bool transposed = row_stride == 1 && column_stride != 1;
  int64_t quad_depth = transposed ? depth / 4 * 4 : 0, quad_width = width / 4 * 4;

  for (int64_t j = 0; j < quad_width && transposed; j += 4)
    for (int64_t k = 0; k < quad_depth; k += 4)
      transpose_quads (to + k * to_stride + j, to_stride, b + j * column_stride + k, column_stride);
  for (int64_t k = 0; k < depth; k++, to += to_stride, b += row_stride) {
    int64_t j = k < quad_depth ? quad_width : 0;

    for (; column_stride == 1 && j + LANES <= width; j += LANES) {
      __builtin_prefetch (b + 8 * row_stride + j);
      *(Vector *) (to + j) = *(const Vector *) (b + j);
    }
    for (; j < width; j++)
      to[j] = b[j * column_stride];
    for (; j < to_stride; j++)
      to[j] = 0;
  }
}
