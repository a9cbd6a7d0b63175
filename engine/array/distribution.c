/* Histograms, exact quantiles, and finding a value. */
#include "array/cursor.h"
#include "array/derived.h"
#include "array/pass.h"
#include "array/statistics.h"

#include <math.h>

#define QUANTILE_BITS 12
#define QUANTILE_BINS (1 << QUANTILE_BITS)

typedef struct {
  const TsArray *array;
  TsPart part;
  const double *edges;
  int n_bins;
  int64_t *counts;
} Histogram;

static int
search_edges (const Histogram *h, double x)
{
  int low = 0;

  for (int span = h->n_bins; span > 1; span -= span / 2)
    low += h->edges[low + span / 2] <= x ? span / 2 : 0;
  return low;
}

static void
count_batch (void *state, int64_t start, int64_t count, const void *data)
{
  const Histogram *h = data;
  const double *edges = h->edges;
  double values[TS_PASS_BATCH], first = edges[0], last = edges[h->n_bins];
  double scale = h->n_bins / (last - first), top = h->n_bins - 1;
  int64_t *counts = state;

  ts_array_read_flat (h->array, start, count, h->part, values);
  for (int64_t i = 0; i < count; i++) {
    double x = values[i], place = (x - first) * scale;

    if (!(x >= first && x <= last))
      continue;

    /* Most edges are evenly spaced, which spares the search. */
    int bin = (int) (place < top ? place : top);
    counts[x >= edges[bin] && x < edges[bin + 1] ? bin : search_edges (h, x)]++;
  }
}

static bool
add_counts (const void *state, void *data)
{
  Histogram *h = data;

  for (int i = 0; i < h->n_bins; i++)
    h->counts[i] += ((const int64_t *) state)[i];
  return true;
}

bool
ts_array_count_bins (TsArray *array, TsPart part, const double *edges, int n_bins, int64_t *counts,
                     const TsMonitor *monitor, GError **error)
{
  TsArrayPass pass = { n_bins * sizeof *counts, count_batch, add_counts };
  int axes[TS_MAX_RANK];
  g_autoptr (TsArray) sorted = ts_array_sort_for_pass (array, axes, monitor);

  memset (counts, 0, pass.state_size);
  return ts_array_require_numbers (array, error)
         && ts_pass_run (&pass, sorted, 0, ts_array_get_numel (array),
                         &(Histogram){ sorted, part, edges, n_bins, counts }, monitor, error);
}

/* Each pass sorts the candidates for a rank into bins by their leading bits, and keeps one bin. */
typedef struct {
  uint64_t count, min, max;
} Bin;

typedef struct {
  const TsArray *array;
  TsPart part;
  uint64_t low[2], high[2], rank[2];
  int shift[2];
  Bin bins[2 * QUANTILE_BINS];
} Selection;

/* Keys have the order of the numbers. */
static uint64_t
to_key (double x)
{
  uint64_t bits;

  x += 0.0; /* -0 is 0 */
  memcpy (&bits, &x, sizeof bits);
  return bits ^ (-(bits >> 63) | UINT64_C (1) << 63);
}

static double
from_key (uint64_t key)
{
  uint64_t bits = key >> 63 ? key ^ UINT64_C (1) << 63 : ~key;
  double x;

  memcpy (&x, &bits, sizeof x);
  return x;
}

static void
add_to_bin (Bin *to, Bin from)
{
  to->min = to->count == 0 ? from.min : MIN (to->min, from.min);
  to->max = MAX (to->max, from.max);
  to->count += from.count;
}

static void
select_in_batch (void *state, int64_t start, int64_t count, const void *data)
{
  const Selection *s = data;
  double values[TS_PASS_BATCH];

  ts_array_read_flat (s->array, start, count, s->part, values);
  for (int64_t side = 0; side < 2; side++) {
    uint64_t low = s->low[side], span = s->high[side] - low;
    Bin *bins = (Bin *) state + side * QUANTILE_BINS;

    for (int64_t i = 0; span > 0 && i < count; i++) {
      uint64_t key = to_key (values[i]);

      if (key - low <= span)
        add_to_bin (&bins[(key - low) >> s->shift[side]], (Bin){ 1, key, key });
    }
  }
}

static bool
merge_bins (const void *state, void *data)
{
  const Bin *bins = state;

  for (int i = 0; i < 2 * QUANTILE_BINS; i++)
    if (bins[i].count > 0)
      add_to_bin (&((Selection *) data)->bins[i], bins[i]);
  return true;
}

static void
narrow (Selection *s, int64_t side)
{
  const Bin *bin = &s->bins[side * QUANTILE_BINS], *end = bin + QUANTILE_BINS;

  for (; bin < end && s->rank[side] >= bin->count; bin++)
    s->rank[side] -= bin->count;
  if (bin == end) { /* done already, or the file has changed */
    s->high[side] = s->low[side];
    return;
  }
  s->low[side] = bin->min;
  s->high[side] = bin->max;
}

bool
ts_array_get_quantiles (TsArray *array, TsPart part, const TsStatistics *statistics,
                        double fraction, double *low, double *high, const TsMonitor *monitor,
                        GError **error)
{
  static const TsArrayPass pass = { sizeof (Bin[2 * QUANTILE_BINS]), select_in_batch, merge_bins };
  int axes[TS_MAX_RANK];
  g_autoptr (TsArray) sorted = ts_array_sort_for_pass (array, axes, monitor);
  g_autofree Selection *s = g_new0 (Selection, 1);
  uint64_t last = MAX (statistics->finite, 1) - 1;

  s->array = sorted;
  s->part = part;
  s->low[0] = s->low[1] = to_key (statistics->min);
  s->high[0] = s->high[1] = to_key (statistics->max);
  s->rank[0] = (uint64_t) floor (CLAMP (fraction, 0, 1) * (double) last);
  s->rank[1] = last - s->rank[0];
  while (s->low[0] < s->high[0] || s->low[1] < s->high[1]) {
    for (int side = 0; side < 2; side++)
      s->shift[side] = MAX ((int) g_bit_storage (s->high[side] - s->low[side]) - QUANTILE_BITS, 0);
    memset (s->bins, 0, sizeof s->bins);
    if (!ts_pass_run (&pass, sorted, 0, statistics->count, s, monitor, error))
      return false;
    narrow (s, 0);
    narrow (s, 1);
  }
  *low = from_key (s->low[0]);
  *high = from_key (s->low[1]);
  return true;
}

typedef struct {
  const TsArray *array;
  TsPart part;
  double value;
  int64_t after; /* the position after the one found, or zero */
} Search;

static void
search_batch (void *state, int64_t start, int64_t count, const void *data)
{
  const Search *search = data;
  int64_t *after = state;
  double values[TS_PASS_BATCH];
  bool want_nan = isnan (search->value);

  if (*after > 0)
    return;
  ts_array_read_flat (search->array, start, count, search->part, values);
  for (int64_t i = 0; i < count; i++)
    if (want_nan ? isnan (values[i]) && !ts_is_absent (values[i]) : values[i] == search->value) {
      *after = start + i + 1;
      return;
    }
}

static bool
take_first (const void *state, void *data)
{
  Search *search = data;

  search->after = *(const int64_t *) state;
  return search->after == 0;
}

bool
ts_array_find_next (TsArray *array, TsPart part, double value, bool from_start, int64_t *index,
                    const TsMonitor *monitor, GError **error)
{
  static const TsArrayPass pass = { sizeof (int64_t), search_batch, take_first };
  int axes[TS_MAX_RANK];
  g_autoptr (TsArray) sorted = ts_array_sort_for_pass (array, axes, monitor);
  Search search = { sorted, part, value };
  int64_t count = ts_array_get_numel (array), start = 0, in_sorted[TS_MAX_RANK];

  for (int i = 0; !from_start && i < array->rank; i++)
    in_sorted[i] = index[axes[i]];
  if (!from_start && count > 0)
    start = ts_array_find_position (sorted, in_sorted);
  start = MIN (start + !from_start, count);
  if (!ts_array_require_numbers (array, error)
      || !ts_pass_run (&pass, sorted, start, count, &search, monitor, error)
      || (search.after == 0 && !ts_pass_run (&pass, sorted, 0, start, &search, monitor, error)))
    return false;
  if (search.after == 0) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no such value");
    return false;
  }
  ts_array_unravel (sorted, axes, search.after - 1, index);
  return true;
}
