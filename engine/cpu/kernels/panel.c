#include "cpu/kernels/panel.h"

#include "cpu/kernels/vector.h"

#define MOST_HEIGHT 8

/* Hides what a variable holds. The compiler would otherwise step a pointer for every row, and run
 * out of registers. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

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

typedef struct {
  const char *at;
  int64_t step;
} Cursor;

INLINE Cursor
take_turn (const Panel *p)
{
  if (!p->ahead || p->ahead->count == 0)
    return (Cursor){ (const char *) p->b };

  const AheadRange *range = &p->ahead->ranges[p->ahead->turn];
  if (range->stride)
    return range->at < range->end ? (Cursor){ range->at, range->stride }
                                  : (Cursor){ (const char *) p->b };
  return (Cursor){ range->at, MIN (64, ts_ceil_div (range->pace * p->ahead->count, PACE_UNIT)) };
}

INLINE void
end_turn (Ahead *ahead, Cursor cursor)
{
  if (!ahead || ahead->count == 0)
    return;
  if (cursor.step != 0)
    ahead->ranges[ahead->turn].at = cursor.at;
  ahead->turn = ahead->turn + 1 < ahead->count ? ahead->turn + 1 : 0;
}

INLINE void
fetch (Cursor *ahead)
{
  __builtin_prefetch (ahead->at, 0, 2);
  ahead->at += ahead->step;
}

INLINE void
add_listed_rows (const Panel *p, Sums sums, int64_t first, Cursor *ahead, int height, int vectors)
{
  const T *a[MOST_HEIGHT], *b = p->b;
  const int64_t step = p->step;

  UNROLL for (int r = 0; r < height; r++)
  {
    a[r] = p->a + p->rows[MIN (first + r, p->n_rows - 1)];
    OPAQUE (a[r]);
  }
  for (int64_t t = 0; t < p->n_taps; t++) {
    const T *end = b + p->run * vectors * LANES;

    for (int64_t at = p->taps[t]; b != end; at += step, b += vectors * LANES) {
      OPAQUE (at);
      fetch (ahead);
      add_products (sums, a, at, b, height, vectors);
    }
  }
}

/* One address reaches three rows. */
INLINE void
add_even_rows (const Panel *p, Sums sums, int64_t first, Cursor *ahead, int height, int vectors)
{
  const T *a[MOST_HEIGHT], *b = p->b, *end = b + p->run * vectors * LANES;
  const char *thirds[3];
  int64_t stride = p->row_stride * (int64_t) sizeof (T), step = p->step * (int64_t) sizeof (T);

  UNROLL for (int r = 0; r < height; r += 3) thirds[r / 3] =
      (const char *) p->a + (first + r) * stride;
  do {
    OPAQUE (stride);
    fetch (ahead);
    UNROLL for (int r = 0; r < height; r++) a[r] = (const T *) (thirds[r / 3] + r % 3 * stride);
    add_products (sums, a, 0, b, height, vectors);
    UNROLL for (int r = 0; r < height; r += 3)
    {
      thirds[r / 3] += step;
      OPAQUE (thirds[r / 3]);
    }
    b += vectors * LANES;
  } while (b != end);
}

INLINE T *
find_out (const Panel *p, int64_t row, bool listed)
{
  return p->out + (listed ? p->out_rows[MIN (row, p->n_rows - 1)] : row * p->out_stride);
}

/* A listed tile at the edge repeats its last row, so all of out is read before any is written. */
INLINE void
deliver (const Panel *p, Sums sums, int64_t first, int height, int vectors, bool listed)
{
  int64_t last = vectors - 1, rest = p->width - last * LANES;
  T *out[MOST_HEIGHT];

  OPAQUE (first);
  UNROLL for (int r = 0; r < height; r++) out[r] = find_out (p, first + r, listed);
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
multiply_tiles (Panel *p, int64_t first, int64_t end, int height, int vectors, bool listed)
{
  Vector start[PANEL_VECTORS] = { 0 };

  for (int v = 0; v < vectors && p->bias && !p->accumulate; v++)
    start[v] = load_part (p->bias + v * LANES, MIN (LANES, p->width - v * LANES));
  for (; first < end; first += height) {
    Cursor ahead = take_turn (p);
    Sums sums;

    UNROLL for (int r = 0; r < height; r++)
    {
      UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = start[v];
    }
    for (int r = 0; r < height && p->accumulate && vectors == PANEL_VECTORS; r++) {
      UNROLL for (int v = 0; v < vectors; v++)
          __builtin_prefetch (find_out (p, first + r, listed) + v * LANES, 1);
    }
    if (listed)
      add_listed_rows (p, sums, first, &ahead, height, vectors);
    else
      add_even_rows (p, sums, first, &ahead, height, vectors);
    end_turn (p->ahead, ahead);
    deliver (p, sums, first, height, vectors, listed);
  }
}

typedef void (*Tiles) (Panel *p, int64_t first, int64_t end);

#define TILES(name, height, vectors)                                                               \
  static void name##_even (Panel *p, int64_t first, int64_t end)                                   \
  {                                                                                                \
    multiply_tiles (p, first, end, height, vectors, false);                                        \
  }                                                                                                \
  static void name##_listed (Panel *p, int64_t first, int64_t end)                                 \
  {                                                                                                \
    multiply_tiles (p, first, end, height, vectors, true);                                         \
  }

TILES (multiply_one, 8, 1)
#if VECTOR_BYTES == 64
TILES (multiply_two, 8, 2)
TILES (multiply_three, 8, 3)
#endif
TILES (multiply_full, 6, PANEL_VECTORS)

static void
multiply_pairs_listed (Panel *p, int64_t first, int64_t end)
{
  multiply_tiles (p, first, end, 2, PANEL_VECTORS, true);
}

/* By the number of vectors: evenly spaced rows, listed ones, and the listed ones at the edge. */
static const Tiles tiles[PANEL_VECTORS][3] = {
  { multiply_one_even, multiply_one_listed, multiply_one_listed },
#if VECTOR_BYTES == 64
  { multiply_two_even, multiply_two_listed, multiply_two_listed },
  { multiply_three_even, multiply_three_listed, multiply_three_listed },
#endif
  { multiply_full_even, multiply_full_listed, multiply_pairs_listed },
};

void
KERNEL (multiply_panel) (Panel *p)
{
  const Tiles *kinds = tiles[ts_ceil_div (p->width, LANES) - 1];
  int64_t whole = get_tile_height (p->width) == 6 ? p->n_rows / 6 * 6 : p->n_rows / 8 * 8;
  int64_t rows[MOST_HEIGHT], out_rows[MOST_HEIGHT], no_tap = 0;

  kinds[p->rows != NULL](p, 0, whole);
  if (whole == p->n_rows)
    return;

  Panel edge = *p;
  edge.n_rows -= whole;
  edge.rows = rows;
  edge.out_rows = out_rows;
  edge.taps = p->rows ? p->taps : &no_tap;
  edge.n_taps = p->rows ? p->n_taps : 1;
  for (int64_t i = 0; i < edge.n_rows; i++) {
    rows[i] = p->rows ? p->rows[whole + i] : (whole + i) * p->row_stride;
    out_rows[i] = p->rows ? p->out_rows[whole + i] : (whole + i) * p->out_stride;
  }
  kinds[2](&edge, 0, edge.n_rows);
}

void
KERNEL (multiply_across) (Panel *p, const T *packed, int64_t depth, int64_t width, T *out,
                          const T *bias)
{
  for (int64_t j = 0; j < width; j += PANEL_WIDTH) {
    p->b = packed + j * depth;
    p->width = MIN (PANEL_WIDTH, width - j);
    p->out = out + j;
    p->bias = bias ? bias + j : NULL;
    KERNEL (multiply_panel) (p);
  }
}
