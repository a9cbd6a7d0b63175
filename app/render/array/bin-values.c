/* What a pixel shows of the many cells under it.
 *
 * The mean would hide a spike, and the extreme would turn noise into a wall of extremes. So a bin
 * shows its extreme only if that lies much further from its mean than is usual in the bins around
 * it. Noise, gradients and textures are alike from bin to bin, and keep their means.
 *
 * But values of both signs cancel in a mean, and would leave a matrix of weights blank. There a bin
 * shows how large its cells are, with the sign of their mean. */
#include "render/array/bins.h"

#include <math.h>

#define USUAL_QUANTILE 0.9
#define STANDS_OUT 1.75
#define STANDS_ALONE 4
#define MAX_LONELY_IN_BLOCK 3
#define PROBES_A_SIDE 8
#define PROBE_SIDE 8
#define CANCELS_BELOW 0.3 /* the mean, as a share of the root mean square */

typedef struct {
  const TsBin *bins;
  int64_t width, height;
  TsSigns signs;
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

TsSigns
ts_plane_probe_signs (const TsPlane *plane, GCancellable *cancellable)
{
  int n_filled = 0, n_cancelling = 0;

  for (int i = 0; i < PROBES_A_SIDE * PROBES_A_SIDE; i++) {
    TsBinning patch = { .n_bins = { 1, 1 } };
    TsBin bin = { 0 };

    for (int d = 0; d < 2; d++) {
      int place = d == 0 ? i % PROBES_A_SIDE : i / PROBES_A_SIDE;

      patch.cells.count[d] =
          MIN (plane->size[d], PROBE_SIDE * PROBE_SIDE / MIN (plane->size[!d], PROBE_SIDE));
      patch.cells.start[d] = (plane->size[d] - patch.cells.count[d]) / (PROBES_A_SIDE - 1) * place;
    }
    ts_plane_fill_bins (plane, 0, &patch, 0, 1, false, &bin, cancellable);
    n_filled += bin.has_finite && bin.rms > 0;
    n_cancelling += bin.has_finite && fabs (bin.mean) < CANCELS_BELOW * bin.rms;
  }
  return 2 * n_cancelling > n_filled ? TS_SIGNS_RANDOM : TS_SIGNS_MIXED;
}

/* An exact balance leans either way in turn. */
static double
get_signed_size (const Sheet *sheet, int64_t x, int64_t y)
{
  const TsBin *bin = &sheet->bins[y * sheet->width + x];
  bool is_negative = bin->mean != 0 ? bin->mean < 0 : (x + y) % 2 != 0;

  if (sheet->signs == TS_SIGNS_RANDOM)
    return is_negative ? bin->min : bin->max;
  if (sheet->signs == TS_SIGNS_MIXED && bin->min <= 0 && bin->max >= 0)
    return is_negative ? -bin->rms : bin->rms;
  return bin->mean;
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
    return ts_absent ();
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
  bool has_reach = false;

  for (int64_t y = top; y < bottom; y++)
    for (int64_t at = y * sheet->width + left; at < y * sheet->width + right; at++)
      if (sheet->bins[at].has_finite)
        has_reach |= (reaches[n_finite++] = get_reach (&sheet->bins[at])) != 0;

  double usual = has_reach && n_finite > 1
                     ? select_rank (reaches, n_finite, (int) (USUAL_QUANTILE * (n_finite - 1)))
                     : 0;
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
      } else if (shrink == TS_SHRINK_AUTO && isfinite (values[at])) {
        values[at] = get_signed_size (sheet, x, y);
      }
      n_lonely += lonely[at];
    }

  for (int64_t y = top; n_lonely > MAX_LONELY_IN_BLOCK && y < bottom; y++)
    memset (&lonely[y * sheet->width + left], 0, right - left);
}

void
ts_bins_choose_values (const TsBin *bins, int64_t width, int64_t height, TsShrink shrink,
                       TsSigns signs, double *values, bool *lonely)
{
  Sheet sheet = { bins, width, height, signs };

  for (int64_t top = 0; top < height; top += TS_BIN_BLOCK)
    for (int64_t left = 0; left < width; left += TS_BIN_BLOCK)
      choose_in_block (&sheet, left, top, shrink, values, lonely);
}
