/* Bringing the right operand of a product into the order in which the panel kernel reads it. */
#include "cpu/kernels/panel.h"
#include "cpu/kernels/vector.h"

static void
pack_rows (T *to, const T *b, int64_t row_stride, int64_t depth, int64_t width)
{
  int64_t whole = width / LANES * LANES;

  for (int64_t k = 0; k < depth; k++, b += row_stride) {
    __builtin_prefetch (b + 8 * row_stride);
    for (int64_t j = 0; j < whole; j += LANES, to += LANES)
      *(Vector *) to = *(const Vector *) (b + j);
    if (whole < width) {
      *(Vector *) to = load_part (b + whole, width - whole);
      to += LANES;
    }
  }
}

/* Up to LANES columns, each of which is contiguous. */
static void
pack_columns (T *to, int64_t strip, const T *b, int64_t column_stride, int64_t depth, int64_t width)
{
  int64_t k = 0;

  for (; k + LANES <= depth; k += LANES) {
    Vector block[LANES];

    load_columns (block, b + k, width, LANES, column_stride);
    UNROLL for (int i = 0; i < LANES; i++) * (Vector *) (to + (k + i) * strip) = block[i];
  }
  for (; k < depth; k++)
    for (int64_t j = 0; j < LANES; j++)
      to[k * strip + j] = j < width ? b[j * column_stride + k] : 0;
}

static void
pack_strip (T *to, const T *b, int64_t row_stride, int64_t column_stride, int64_t depth,
            int64_t width)
{
  int64_t padded = ts_ceil_div (width, LANES) * LANES;

  if (column_stride == 1) {
    pack_rows (to, b, row_stride, depth, width);
  } else if (row_stride == 1) {
    for (int64_t j = 0; j < width; j += LANES)
      pack_columns (to + j, padded, b + j * column_stride, column_stride, depth,
                    MIN (LANES, width - j));
  } else {
    for (int64_t k = 0; k < depth; k++)
      for (int64_t j = 0; j < padded; j++)
        *to++ = j < width ? b[k * row_stride + j * column_stride] : 0;
  }
}

void
KERNEL (pack) (T *to, int64_t strip, const T *b, int64_t row_stride, int64_t column_stride,
               int64_t depth, int64_t width)
{
  for (int64_t j = 0; j < width; j += strip)
    pack_strip (to + j * depth, b + j * column_stride, row_stride, column_stride, depth,
                MIN (strip, width - j));
}
