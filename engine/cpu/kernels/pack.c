/* Bringing the right operand of a product into the order in which the panel kernel reads it. */
#include "cpu/kernels/panel.h"
#include "cpu/kernels/vector.h"

static void
pack_rows (T *to, int64_t strip, const T *b, int64_t row_stride, int64_t depth, int64_t width)
{
  for (int64_t k = 0; k < depth; k++, b += row_stride) {
    T *row = to + k * strip;

    for (int64_t j = 0, within = 0; j < width; j += LANES, within += LANES) {
      if (within == strip) {
        within = 0;
        row += depth * strip;
      }
      *(Vector *) (row + within) =
          j + LANES <= width ? *(const Vector *) (b + j) : load_part (b + j, width - j);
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

    UNROLL for (int j = 0; j < LANES; j++) block[j] =
        j < width ? *(const Vector *) (b + j * column_stride + k) : (Vector){ 0 };
    transpose (block);
    UNROLL for (int i = 0; i < LANES; i++) * (Vector *) (to + (k + i) * strip) = block[i];
  }
  for (; k < depth; k++)
    for (int64_t j = 0; j < LANES; j++)
      to[k * strip + j] = j < width ? b[j * column_stride + k] : 0;
}

void
KERNEL (pack) (T *to, int64_t strip, const T *b, int64_t row_stride, int64_t column_stride,
               int64_t depth, int64_t width)
{
  if (column_stride == 1) {
    pack_rows (to, strip, b, row_stride, depth, width);
    return;
  }
  for (int64_t j = 0; j < width; j += LANES, b += LANES * column_stride) {
    T *place = to + j / strip * depth * strip + j % strip;

    if (row_stride == 1)
      pack_columns (place, strip, b, column_stride, depth, MIN (LANES, width - j));
    for (int64_t k = 0; k < depth && row_stride != 1; k++)
      for (int64_t i = 0; i < LANES; i++)
        place[k * strip + i] = j + i < width ? b[k * row_stride + i * column_stride] : 0;
  }
}
