/* The inner kernel of matrix products and convolutions:
 *
 *   out[out_rows[i] + j] = sum over t and k of a[rows[i] + taps[t] + k * step] * b[t, k, j]
 *
 * The left operand is read where it lies, through tables of offsets. For a convolution the rows are
 * pixels and the taps are places in the window, so no patch is ever copied out. */
#pragma once

#include "cpu/kernels/variant.h"

#define PANEL_VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define PANEL_WIDTH (PANEL_VECTORS * LANES)
#define PANEL_ROWS 96 /* a good number of rows for one call: every tile height divides it */

typedef struct {
  const T *a;
  const int64_t *rows, *taps;
  int64_t n_rows, n_taps, run, step;
  const T *b; /* row t * run + k; whole vectors of it are read, even past `width` */
  int64_t b_stride;
  T *out;
  const int64_t *out_rows;
  int64_t width;   /* up to PANEL_WIDTH */
  const T *bias;   /* [width] or NULL */
  bool accumulate; /* add to out instead, and ignore the bias */
} Panel;

#pragma GCC visibility push(hidden)
void KERNEL (multiply_panel) (const Panel *p);

/* Copies b [depth, width] into rows of `to_stride` elements, padded with zeros. */
void KERNEL (pack) (T *to, int64_t to_stride, const T *b, int64_t row_stride, int64_t column_stride,
                    int64_t depth, int64_t width);
#pragma GCC visibility pop

/* How many elements of each row of b a panel of this width reads. */
static inline int64_t
get_padded_width (int64_t width)
{
  return width <= LANES ? LANES : width <= 2 * LANES ? 2 * LANES : PANEL_WIDTH;
}
