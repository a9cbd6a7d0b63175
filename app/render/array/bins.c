#include "render/array/bins.h"

#include <float.h>
#include <math.h>

#define CHUNK 4096
#define PAGE_SIZE 4096
#define MIN_TASKS 16
#define PARALLEL_FROM_CELLS (1 << 19)

/* Running figures for a chunk of neighbouring cells, over the lines of one row of bins. */
typedef struct {
  double min[CHUNK], max[CHUNK], sum[CHUNK], squares[CHUNK];
} Lanes;

typedef struct {
  double min, max, sum, squares;
  int64_t count;
  uint8_t flags;
} Tally;

typedef struct {
  const TsPlane *plane;
  const TsBinning *binning;
  int channel;
  int along; /* the direction in which cells are read */
  GCancellable *cancellable;
} Reader;

int64_t
ts_binning_get_start (const TsBinning *binning, int direction, int64_t bin)
{
  int64_t count = binning->cells.count[direction], n = binning->n_bins[direction];

  if (binning->starts[direction] != NULL)
    return binning->starts[direction][bin];
  return binning->cells.start[direction] + bin * (count / n) + (bin * (count % n) + n - 1) / n;
}

int64_t
ts_binning_find (const TsBinning *binning, int direction, double place)
{
  const int64_t *starts = binning->starts[direction];
  int64_t n = binning->n_bins[direction], bin = 0;
  double even = (place - binning->cells.start[direction]) * n / binning->cells.count[direction];

  if (!(even >= 0 && even < n))
    return -1;
  for (int64_t span = n; starts != NULL && span > 1; span -= span / 2)
    if (starts[bin + (span >> 1)] <= place)
      bin += span / 2;
  return starts != NULL ? bin : (int64_t) even;
}

double
ts_binning_get_place (const TsBinning *binning, int direction, double bin)
{
  const int64_t *starts = binning->starts[direction];
  int64_t n = binning->n_bins[direction], whole = CLAMP ((int64_t) bin, 0, n - 1);

  if (starts == NULL)
    return binning->cells.start[direction] + bin * binning->cells.count[direction] / n;
  return starts[whole] + (bin - whole) * (starts[whole + 1] - starts[whole]);
}

static inline void
add_cell (Tally *tally, double x)
{
  if (isfinite (x)) {
    tally->min = MIN (tally->min, x);
    tally->max = MAX (tally->max, x);
    tally->sum += x;
    tally->squares += x * x;
    tally->count++;
  } else if (!ts_is_absent (x)) {
    tally->flags |= isnan (x) ? TS_BIN_NAN : x > 0 ? TS_BIN_POSINF : TS_BIN_NEGINF;
  }
}

static TsBin
finish_tally (const Tally *t)
{
  double mean = isfinite (t->sum) ? t->sum / (double) MAX (t->count, 1) : t->min / 2 + t->max / 2;
  double largest = MAX (t->max, -t->min);
  /* The squares of very large or very small values are out of range. */
  double rms = isnormal (t->squares) ? sqrt (t->squares / (double) t->count) : largest / 2;

  return (TsBin){ t->min,       t->max,  CLAMP (mean, t->min, t->max), MAX (rms, fabs (mean)),
                  t->count > 0, t->flags };
}

/* Adds a line to the lanes, unless it holds a value that is not finite. */
TS_VECTORISED static bool
add_finite_line (Lanes *restrict lanes, const double *restrict values, int64_t count)
{
  int64_t odd = 0;

#pragma omp simd reduction(| : odd)
  for (int64_t i = 0; i < count; i++)
    odd |= fabs (values[i]) <= DBL_MAX ? 0 : -1;
  if (odd != 0)
    return false;

#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    double x = values[i], min = lanes->min[i], max = lanes->max[i];

    lanes->min[i] = x < min ? x : min;
    lanes->max[i] = x > max ? x : max;
    lanes->sum[i] += x;
    lanes->squares[i] += x * x;
  }
  return true;
}

/* Adds `count` cells from `start` on, of each line from `first_line` up to `end_line`, to the bins
 * that they fall in. `ends` has the cell after each bin, from the first of those on. */
static void
tally_chunk (const Reader *r, int64_t start, int64_t count, int64_t first_line, int64_t end_line,
             const int64_t *ends, Tally *tallies)
{
  bool use_lanes = end_line - first_line > 2;
  _Alignas(64) double values[CHUNK];
  int64_t n_lines = 0, cell[2];
  _Alignas(64) Lanes lanes;

  for (int64_t i = 0; use_lanes && i < count; i++) {
    lanes.min[i] = INFINITY;
    lanes.max[i] = -INFINITY;
    lanes.sum[i] = lanes.squares[i] = 0;
  }

  cell[r->along] = start;
  for (cell[!r->along] = first_line; cell[!r->along] < end_line; cell[!r->along]++) {
    if (cell[!r->along] % 64 == 0 && g_cancellable_is_cancelled (r->cancellable))
      return;
    ts_plane_read (r->plane, r->channel, cell, r->along, count, values);
    if (use_lanes && add_finite_line (&lanes, values, count)) {
      n_lines++;
      continue;
    }
    for (int64_t i = 0, bin = 0; i < count; bin++) {
      Tally t = tallies[bin];

      for (int64_t end = MIN (ends[bin] - start, count); i < end; i++)
        add_cell (&t, values[i]);
      tallies[bin] = t;
    }
  }

  for (int64_t i = 0, bin = 0; n_lines > 0 && i < count; bin++) {
    Tally t = tallies[bin];

    for (int64_t end = MIN (ends[bin] - start, count); i < end; i++)
      t = (Tally){ MIN (t.min, lanes.min[i]),    MAX (t.max, lanes.max[i]), t.sum + lanes.sum[i],
                   t.squares + lanes.squares[i], t.count + n_lines,         t.flags };
    tallies[bin] = t;
  }
}

/* Sums up `n` bins of one line of bins. `starts` has the first cell of each, and of the next. */
static void
tally_bins (const Reader *r, int64_t line, const int64_t *starts, int64_t n, Tally *tallies)
{
  int64_t first_line = ts_binning_get_start (r->binning, !r->along, line);
  int64_t end_line = ts_binning_get_start (r->binning, !r->along, line + 1);

  for (int64_t start = starts[0], bin = 0;
       start < starts[n] && !g_cancellable_is_cancelled (r->cancellable); start += CHUNK) {
    while (starts[bin + 1] <= start)
      bin++;
    tally_chunk (r, start, MIN (CHUNK, starts[n] - start), first_line, end_line, starts + bin + 1,
                 tallies + bin);
  }
}

static void
sample_bins (const Reader *r, int64_t line, const int64_t *starts, int64_t n, Tally *tallies)
{
  bool is_scattered = ts_plane_get_stride (r->plane, r->along) >= PAGE_SIZE;
  int64_t cell[2], index[TS_MAX_RANK];
  double value;

  cell[!r->along] = ts_binning_get_start (r->binning, !r->along, line);
  for (int64_t bin = 0; is_scattered && bin < n; bin++) {
    cell[r->along] = starts[bin];
    if (ts_plane_get_index (r->plane, cell, index))
      ts_array_prefetch (r->plane->array, index);
  }
  for (int64_t bin = 0; bin < n && !g_cancellable_is_cancelled (r->cancellable); bin++) {
    cell[r->along] = starts[bin];
    ts_plane_read (r->plane, r->channel, cell, r->along, 1, &value);
    add_cell (&tallies[bin], value);
  }
}

/* Along the direction in which cells lie closest, unless the lines would be very short. */
static int
choose_direction (const TsPlane *plane, const TsCells *cells)
{
  int along = ts_plane_get_stride (plane, 1) < ts_plane_get_stride (plane, 0);

  return cells->count[along] < 16 && cells->count[!along] > cells->count[along] ? !along : along;
}

void
ts_plane_fill_bins (const TsPlane *plane, int channel, const TsBinning *binning, int64_t first_row,
                    int64_t n_rows, bool sampled, TsBin *bins, GCancellable *cancellable)
{
  Reader r = { plane, binning, channel, choose_direction (plane, &binning->cells), cancellable };
  int64_t first[2] = { 0, first_row }, count[2] = { binning->n_bins[0], n_rows };
  int64_t steps[2] = { 1, count[0] }, length = count[r.along], n_lines = count[!r.along];
  int64_t n_parts = MIN ((MIN_TASKS + n_lines - 1) / n_lines, length);
  bool parallel = binning->cells.count[0] * binning->cells.count[1] >= PARALLEL_FROM_CELLS;
  g_autofree int64_t *starts = g_new (int64_t, length + 1);

  for (int64_t i = 0; i <= length; i++)
    starts[i] = ts_binning_get_start (binning, r.along, first[r.along] + i);

#pragma omp parallel for schedule(dynamic) if (parallel)
  for (int64_t task = 0; task < n_lines * n_parts; task++) {
    int64_t line = task / n_parts, part = task % n_parts;
    int64_t from = length * part / n_parts, n = length * (part + 1) / n_parts - from;
    Tally *tallies = g_new (Tally, n);

    for (int64_t i = 0; i < n; i++)
      tallies[i] = (Tally){ INFINITY, -INFINITY };
    (sampled ? sample_bins : tally_bins) (&r, first[!r.along] + line, starts + from, n, tallies);
    for (int64_t i = 0; i < n; i++)
      bins[line * steps[!r.along] + (from + i) * steps[r.along]] = finish_tally (&tallies[i]);
    g_free (tallies);
  }
}
