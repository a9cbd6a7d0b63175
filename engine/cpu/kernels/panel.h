/* The inner kernel of matrix products and convolutions:
 *
 *   out[out_rows[i] + j] = sum over t and k of a[rows[i] + taps[t] + k * step] * b[t, k, j]
 *
 * The left operand is read where it lies, through tables of offsets. For a convolution the rows are
 * pixels and the taps are places in the window, so no patch is ever copied out. A matrix needs no
 * tables: its rows are evenly spaced, and it has one tap. */
#pragma once

#include "cpu/kernels/variant.h"

#define PANEL_VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define PANEL_WIDTH (PANEL_VECTORS * LANES)
#define PANEL_ROWS 96 /* a good number of rows for one call: every tile height divides it */

/* Memory that the caller will want next. The kernel fetches a little of it at each k, so that
 * waiting for memory and multiplying overlap. Tiles serve the two in turn. Zeros ask for nothing.
 */
typedef struct {
  const char *at;
  int64_t step;
} Ahead;

typedef struct {
  const T *a;
  const int64_t *rows, *out_rows, *taps; /* all NULL for a matrix */
  int64_t row_stride, out_stride;        /* of a matrix */
  int64_t n_rows, n_taps, run, step;
  const T *b; /* [n_taps * run, padded width] */
  T *out;
  int64_t width;   /* up to PANEL_WIDTH */
  const T *bias;   /* [width] or NULL */
  bool accumulate; /* add to out instead, and ignore the bias */
  Ahead ahead[2];
} Panel;

#pragma GCC visibility push(hidden)
void KERNEL (multiply_panel) (Panel *p);

/* Copies b [depth, width] into strips of [depth, strip], where `strip` is a whole number of
 * vectors. The last strip has only as many vectors as it needs, filled up with zeros. */
void KERNEL (pack) (T *to, int64_t strip, const T *b, int64_t row_stride, int64_t column_stride,
                    int64_t depth, int64_t width);
#pragma GCC visibility pop

/* How many elements of each row of b a panel of this width reads. */
static inline int64_t
get_padded_width (int64_t width)
{
  return MIN (ts_ceil_div (width, LANES) * LANES, PANEL_WIDTH);
}

static inline int
get_tile_height (int64_t width)
{
  return get_padded_width (width) == PANEL_WIDTH ? 6 : 8;
}

/* Spreads `count` elements over calls that take `steps` steps in all, counting each k of each tile.
 * What does not fit in is left to the processor. */
static inline Ahead
look_ahead (const T *start, int64_t count, int64_t steps)
{
  return (Ahead){ (const char *) start,
                  MIN (64, ts_ceil_div (count * (int64_t) sizeof (T) * 2, steps)) };
}
