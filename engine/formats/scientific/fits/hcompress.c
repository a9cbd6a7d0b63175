/* HCOMPRESS (R. L. White, 1992). A tile's Haar transform is cut into four quadrants, and each bit
 * plane of a quadrant is stored as a quadtree, or plainly. The signs follow. */
#include "formats/scientific/fits/codecs.h"

#define MAGIC 0xDD99
#define MAX_PLANES 56

/* Part of a matrix. */
typedef struct {
  int64_t *values;
  int64_t rows, columns, stride;
} Area;

/* How many pieces of 2^`level` cover `size`. */
static int64_t
shrink (int64_t size, int level)
{
  return (size + (INT64_C (1) << level) - 1) >> level;
}

static int
count_levels (Area area)
{
  int levels = 0;

  while (shrink (MAX (area.rows, area.columns), levels) > 1)
    levels++;
  return levels;
}

/* A node says which of its four children hold anything, in a Huffman code of 3 to 6 bits. */
static uint8_t
read_node (TsBits *bits)
{
  static const uint8_t nodes[] = { 1, 2, 4, 8, 3, 5, 10, 12, 15, 6, 7, 9, 11, 13, 0, 14 };
  int next = (int) (ts_bits_peek (bits) >> 58);
  int length = next < 32 ? 3 : next < 52 ? 4 : next < 62 ? 5 : 6;
  static const int first[] = { [3] = 0, [4] = 8 - 4, [5] = 26 - 9, [6] = 62 - 14 };

  return nodes[ts_bits_read (bits, length) - first[length]];
}

static int
get_child (const uint8_t *parents, int64_t columns, int64_t row, int64_t column)
{
  return parents[row / 2 * shrink (columns, 1) + column / 2] >> (3 - 2 * (row % 2) - column % 2)
         & 1;
}

/* Leaves the nodes just above the values in `nodes`. Each level is stored last node first, so it
 * can replace its parents in place. */
static bool
read_plane (TsBits *bits, Area area, uint8_t *nodes)
{
  uint32_t form = ts_bits_read (bits, 4);

  if (form == 0) {
    for (int64_t i = 0; i < shrink (area.rows, 1) * shrink (area.columns, 1); i++)
      nodes[i] = ts_bits_read (bits, 4);
    return true;
  }
  nodes[0] = read_node (bits);
  for (int level = count_levels (area); level-- > 1;) {
    int64_t columns = shrink (area.columns, level);

    for (int64_t row = shrink (area.rows, level) - 1; row >= 0; row--)
      for (int64_t column = columns - 1; column >= 0; column--)
        nodes[row * columns + column] =
            get_child (nodes, columns, row, column) ? read_node (bits) : 0;
  }
  return form == 15;
}

static bool
read_quadrant (TsBits *bits, Area area, uint32_t n_planes)
{
  g_autofree uint8_t *nodes = g_malloc0 (shrink (area.rows, 1) * shrink (area.columns, 1) + 1);

  for (int plane = (int) n_planes - 1; plane >= 0; plane--) {
    if (n_planes > MAX_PLANES || !read_plane (bits, area, nodes) || ts_bits_are_overrun (bits))
      return false;
    for (int64_t row = 0; row < area.rows; row++)
      for (int64_t column = 0; column < area.columns; column++)
        area.values[row * area.stride + column] |=
            (int64_t) get_child (nodes, area.columns, row, column) << plane;
  }
  return true;
}

/* To the nearest multiple of a power of two, away from zero at a tie. */
static int64_t
round_to (int64_t value, int64_t unit)
{
  return (value + (unit - (value < 0)) / 2) & -unit;
}

static int64_t
towards_zero (int64_t value, int64_t amount)
{
  return value >= 0 ? value - amount : value + amount;
}

/* Turns a sum and its three differences into four sums of the next level. The transform dropped
 * low bits that the differences imply. */
static void
expand_square (int64_t sum, int64_t down, int64_t across, int64_t cross, int level, int64_t out[4])
{
  int64_t unit = INT64_C (1) << level;
  int shift = level == 0 ? 2 : 1;

  cross = round_to (cross, unit);

  int64_t low = cross & unit;
  down = towards_zero (round_to (down, 2 * unit), low);
  across = towards_zero (round_to (across, 2 * unit), low);

  int64_t high = (cross ^ down ^ across) & 2 * unit;
  sum = low != 0 ? sum + low - high : towards_zero (sum, high);
  out[0] = (sum - down - across + cross) >> shift;
  out[1] = (sum - down + across - cross) >> shift;
  out[2] = (sum + down - across - cross) >> shift;
  out[3] = (sum + down + across + cross) >> shift;
}

/* The sums lie in the top left of `area`, and the differences in its other quadrants. */
static void
expand_level (Area area, int level, int64_t *spare)
{
  int64_t top = shrink (area.rows, 1), left = shrink (area.columns, 1);

  for (int64_t row = 0; row < top; row++)
    for (int64_t column = 0; column < left; column++) {
      const int64_t *sum = area.values + row * area.stride + column;
      bool below = 2 * row + 1 < area.rows, beside = 2 * column + 1 < area.columns;
      int64_t square[4];

      expand_square (*sum, below ? sum[top * area.stride] : 0, beside ? sum[left] : 0,
                     below && beside ? sum[top * area.stride + left] : 0, level, square);
      for (int64_t i = 0; i <= below; i++)
        for (int64_t j = 0; j <= beside; j++)
          spare[(2 * row + i) * area.columns + 2 * column + j] = square[2 * i + j];
    }
  for (int64_t row = 0; row < area.rows; row++)
    memcpy (area.values + row * area.stride, spare + row * area.columns,
            area.columns * sizeof *spare);
}

static bool
read_coefficients (TsBits *bits, Area all)
{
  int64_t top = shrink (all.rows, 1), left = shrink (all.columns, 1);
  uint32_t n_planes[3];

  for (int i = 0; i < 3; i++)
    n_planes[i] = ts_bits_read (bits, 8);
  memset (all.values, 0, all.rows * all.columns * sizeof *all.values);
  for (int64_t i = 0; i < 2; i++)
    for (int64_t j = 0; j < 2; j++) {
      Area quadrant = { all.values + i * top * all.stride + j * left, i == 0 ? top : all.rows - top,
                        j == 0 ? left : all.columns - left, all.stride };

      if (!read_quadrant (bits, quadrant, n_planes[i + j]))
        return false;
    }
  if (ts_bits_read (bits, 4) != 0)
    return false;
  bits->position = shrink (bits->position, 3) * 8;
  for (int64_t i = 0; i < all.rows * all.columns; i++)
    if (all.values[i] != 0 && ts_bits_read (bits, 1) != 0)
      all.values[i] = -all.values[i];
  return !ts_bits_are_overrun (bits);
}

bool
ts_hcompress_decode (TsBits bits, int64_t *values, int64_t count)
{
  Area all = { values };

  if (ts_bits_read (&bits, 16) != MAGIC)
    return false;
  all.rows = (int32_t) ts_bits_read (&bits, 32);
  all.columns = all.stride = (int32_t) ts_bits_read (&bits, 32);

  int64_t scale = (int32_t) ts_bits_read (&bits, 32), limit = INT64_C (1) << MAX_PLANES;
  uint64_t total = (uint64_t) ts_bits_read (&bits, 32) << 32;
  total |= ts_bits_read (&bits, 32);
  if (all.rows < 1 || all.rows * all.columns != count || !read_coefficients (&bits, all))
    return false;
  values[0] = (int64_t) total;
  for (int64_t i = 0; i < count; i++)
    if (__builtin_mul_overflow (values[i], MAX (scale, 1), &values[i]) || values[i] > limit
        || values[i] < -limit)
      return false;

  int levels = count_levels (all);
  g_autofree int64_t *spare = g_new (int64_t, count);
  if (levels > 0)
    values[0] = round_to (values[0], INT64_C (2) << levels);
  for (int level = levels; level-- > 0;)
    expand_level (
        (Area){ values, shrink (all.rows, level), shrink (all.columns, level), all.stride }, level,
        spare);
  return true;
}
