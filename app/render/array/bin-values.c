/* What a pixel shows of the many cells under it.
 *
 * The mean would hide a spike, and the extreme would turn noise into a wall of extremes. So a bin
 * shows its extreme only if that lies much further from its mean than is usual in the bins around
 * it. Noise, gradients and textures are alike from bin to bin, and keep their means. */
#include "render/array/bins.h"

#include <math.h>

#define USUAL_QUANTILE 0.9
#define STANDS_OUT 1.75
#define STANDS_ALONE 4
#define MAX_LONELY_IN_BLOCK 3

typedef struct {
  const TsBin *bins;
  int64_t width, height;
} Sheet;

static double
get_reach (const TsBin *bin)
{
  return MAX (bin->max / 2 - bin->mean / 2, bin->mean / 2 - bin->min / 2);
}

/* Hoare's selection. It reorders the values. */
static double
select_rank (double *values, int count, int rank)
{
  for (int low = 0, high = count - 1; low < high;) {
    double pivot = values[rank];
    int i = low, j = high;

    while (i <= j) {
      while (values[i] < pivot)
        i++;
      while (values[j] > pivot)
        j--;
      if (i <= j) {
        double moved = values[i];

        values[i++] = values[j];
        values[j--] = moved;
      }
    }
    low = j < rank ? i : low;
    high = rank < i ? j : high;
  }
  return values[rank];
}

/* Two cells lie equally far from their mean, so the neighbours say which is the odd one. */
static double
choose_extreme (const Sheet *sheet, int64_t x, int64_t y)
{
  const TsBin *bin = &sheet->bins[y * sheet->width + x];
  double from_min = fabs (bin->mean - bin->min), from_max = fabs (bin->mean - bin->max);

  for (int i = 0; i < 4; i++) {
    int64_t u = x + (i == 0) - (i == 1), v = y + (i == 2) - (i == 3);

    if (u < 0 || v < 0 || u == sheet->width || v == sheet->height)
      continue;

    const TsBin *neighbour = &sheet->bins[v * sheet->width + u];
    if (neighbour->has_finite) {
      from_min += fabs (neighbour->mean - bin->min);
      from_max += fabs (neighbour->mean - bin->max);
    }
  }
  return from_max >= from_min ? bin->max : bin->min;
}

static double
get_plain_value (const TsBin *bin, TsShrink shrink)
{
  if (shrink == TS_SHRINK_MAX && bin->flags & TS_BIN_POSINF)
    return INFINITY;
  if (shrink == TS_SHRINK_MIN && bin->flags & TS_BIN_NEGINF)
    return -INFINITY;
  if (bin->has_finite && (shrink != TS_SHRINK_AUTO || bin->flags == 0))
    return shrink == TS_SHRINK_MAX ? bin->max : shrink == TS_SHRINK_MIN ? bin->min : bin->mean;
  if (bin->flags == 0)
    return ts_gap ();
  return bin->flags & TS_BIN_NAN ? NAN : bin->flags & TS_BIN_POSINF ? INFINITY : -INFINITY;
}

static void
choose_in_block (const Sheet *sheet, int64_t left, int64_t top, TsShrink shrink, double *values,
                 bool *lonely)
{
  int64_t right = MIN (left + TS_BIN_BLOCK, sheet->width);
  int64_t bottom = MIN (top + TS_BIN_BLOCK, sheet->height);
  double reaches[TS_BIN_BLOCK * TS_BIN_BLOCK];
  int n_finite = 0, n_lonely = 0;

  for (int64_t y = top; y < bottom; y++)
    for (int64_t at = y * sheet->width + left; at < y * sheet->width + right; at++)
      if (sheet->bins[at].has_finite)
        reaches[n_finite++] = get_reach (&sheet->bins[at]);

  double usual =
      n_finite > 1 ? select_rank (reaches, n_finite, (int) (USUAL_QUANTILE * (n_finite - 1))) : 0;
  for (int64_t y = top; y < bottom; y++)
    for (int64_t x = left; x < right; x++) {
      int64_t at = y * sheet->width + x;
      const TsBin *bin = &sheet->bins[at];

      values[at] = get_plain_value (bin, shrink);
      lonely[at] = !isfinite (values[at]) && bin->flags != 0;
      if (shrink == TS_SHRINK_AUTO && isfinite (values[at])
          && get_reach (bin) > STANDS_OUT * usual) {
        values[at] = choose_extreme (sheet, x, y);
        lonely[at] = get_reach (bin) > STANDS_ALONE * usual;
      }
      n_lonely += lonely[at];
    }

  for (int64_t y = top; n_lonely > MAX_LONELY_IN_BLOCK && y < bottom; y++)
    memset (&lonely[y * sheet->width + left], 0, right - left);
}

void
ts_bins_choose_values (const TsBin *bins, int64_t width, int64_t height, TsShrink shrink,
                       double *values, bool *lonely)
{
  Sheet sheet = { bins, width, height };

  for (int64_t top = 0; top < height; top += TS_BIN_BLOCK)
    for (int64_t left = 0; left < width; left += TS_BIN_BLOCK)
      choose_in_block (&sheet, left, top, shrink, values, lonely);
}
