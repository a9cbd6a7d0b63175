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

#define MOST_AHEAD 16
#define PACE_UNIT 16

typedef struct {
  const char *at;
  int64_t pace;    /* bytes in PACE_UNIT steps */
  int64_t stride;  /* or else a column of cache lines, one in each step, */
  const char *end; /* up to here */
} AheadRange;

/* Memory that the caller will want next. The kernel fetches a little of it at each k, so that
 * waiting for memory and multiplying overlap. Tiles serve the ranges in turn. */
typedef struct {
  int count, turn;
  AheadRange ranges[MOST_AHEAD];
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
  Ahead *ahead;    /* or NULL */
} Panel;

#pragma GCC visibility push(hidden)
void KERNEL (multiply_panel) (Panel *p);

/* Copies b [depth, width] into strips of [depth, strip], where `strip` is a whole number of
 * vectors. The last strip has only as many vectors as it needs, filled up with zeros. */
void KERNEL (pack) (T *to, int64_t strip, const T *b, int64_t row_stride, int64_t column_stride,
                    int64_t depth, int64_t width);

/* Runs `p` on each panel of a packed b [depth, width], given its out and bias from the first. */
void KERNEL (multiply_across) (Panel *p, const T *packed, int64_t depth, int64_t width, T *out,
                               const T *bias);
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
static inline void
look_ahead (Ahead *ahead, const T *start, int64_t count, int64_t steps)
{
  if (ahead->count < MOST_AHEAD && steps > 0)
    ahead->ranges[ahead->count++] =
        (AheadRange){ (const char *) start,
                      ts_ceil_div (count * (int64_t) sizeof (T) * PACE_UNIT, steps) };
}

/* For a narrow matrix whose rows lie apart. */
static inline void
look_down (Ahead *ahead, const T *start, int64_t n_rows, int64_t width, int64_t stride)
{
  for (int64_t j = 0; j < width && ahead->count < MOST_AHEAD; j += 64 / sizeof (T))
    ahead->ranges[ahead->count++] =
        (AheadRange){ (const char *) (start + j), 0, stride * (int64_t) sizeof (T),
                      (const char *) (start + n_rows * stride) };
}

/* For what a chain needs for n units. */
static inline void
look_ahead_of_chain (Ahead *ahead, const TsChain *chain, int64_t first, int64_t n, int64_t steps)
{
  TsChainNeed needs[MOST_AHEAD];
  int count = ts_chain_list_needs (chain, needs, MOST_AHEAD);

  for (int i = 0; i < count; i++)
    look_ahead (ahead, (const T *) (needs[i].start + first * needs[i].size),
                n * needs[i].size / (int64_t) sizeof (T), steps);
}
