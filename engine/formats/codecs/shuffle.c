#include "formats/codecs/codecs.h"

typedef uint8_t Bytes __attribute__ ((vector_size (16), aligned (1), may_alias));

#define LOW_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31

/* Takes 16 items at a time, of 2, 4 or 8 bytes, and returns how many it did. Each round of
 * interleaving moves one bit of a byte's row number into its place in the item. */
static inline __attribute__ ((always_inline)) size_t
unshuffle_vectors (const uint8_t *from, uint8_t *to, size_t count, size_t item_size)
{
  size_t i = 0;

  for (; i + 16 <= count; i += 16) {
    Bytes rows[8], next[8];

#pragma GCC unroll 8
    for (size_t j = 0; j < item_size; j++)
      rows[j] = *(const Bytes *) (from + j * count + i);
#pragma GCC unroll 3
    for (size_t round = 1; round < item_size; round *= 2) {
#pragma GCC unroll 4
      for (size_t j = 0; j < item_size / 2; j++) {
        next[2 * j] = __builtin_shufflevector (rows[j], rows[j + item_size / 2], LOW_HALVES);
        next[2 * j + 1] = __builtin_shufflevector (rows[j], rows[j + item_size / 2], HIGH_HALVES);
      }
#pragma GCC unroll 8
      for (size_t j = 0; j < item_size; j++)
        rows[j] = next[j];
    }
#pragma GCC unroll 8
    for (size_t j = 0; j < item_size; j++)
      *(Bytes *) (to + i * item_size + 16 * j) = rows[j];
  }
  return i;
}

void
ts_unshuffle (const void *from, void *to, size_t size, size_t item_size)
{
  const uint8_t *rows = from;
  uint8_t *items = to;
  size_t count = item_size > 1 ? size / item_size : 0;
  size_t done = item_size == 2   ? unshuffle_vectors (rows, items, count, 2)
                : item_size == 4 ? unshuffle_vectors (rows, items, count, 4)
                : item_size == 8 ? unshuffle_vectors (rows, items, count, 8)
                                 : 0;

  for (size_t i = done; i < count; i++)
    for (size_t j = 0; j < item_size; j++)
      items[i * item_size + j] = rows[j * count + i];
  memcpy (items + count * item_size, rows + count * item_size, size - count * item_size);
}

/* Of a matrix whose rows are the bytes, by swapping ever larger squares across the diagonal. */
static uint64_t
transpose_bits (uint64_t bits)
{
  static const uint64_t masks[] = { 0x00AA00AA00AA00AA, 0x0000CCCC0000CCCC, 0x00000000F0F0F0F0 };

  for (int i = 0; i < 3; i++) {
    uint64_t changed = (bits ^ bits >> (7 << i)) & masks[i];

    bits ^= changed | changed << (7 << i);
  }
  return bits;
}

void
ts_unshuffle_bits (const void *from, void *to, size_t count, size_t item_size)
{
  size_t row_size = count / 8;

  for (size_t j = 0; j < item_size; j++) {
    const uint8_t *rows = (const uint8_t *) from + j * count;

    for (size_t group = 0; group < row_size; group++) {
      uint8_t *items = (uint8_t *) to + 8 * group * item_size + j;
      uint64_t bits = 0;

#pragma GCC unroll 8
      for (int k = 0; k < 8; k++)
        bits |= (uint64_t) rows[k * row_size + group] << 8 * k;
      bits = transpose_bits (bits);
#pragma GCC unroll 8
      for (int k = 0; k < 8; k++)
        items[k * item_size] = bits >> 8 * k;
    }
  }
}
