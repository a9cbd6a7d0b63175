/* Reading a member for its figures and its drift. */
#include "array/statistics.h"
#include "formats/overview.h"

#include <math.h>

#define SAMPLE 65536
#define BLOCK (1 << 20)

static bool
fill_bins (TsArray *array, TsPart part, TsFigures *figures, GError **error)
{
  g_autoptr (TsArray) sample = ts_array_sample (array, part, SAMPLE);
  const double *values = (const double *) sample->data;
  double span = figures->max / 2 - figures->min / 2;
  float highest = 1;

  for (int64_t i = 0; i < sample->shape[0]; i++)
    if (isfinite (values[i])) {
      double share = span > 0 ? (values[i] / 2 - figures->min / 2) / span : 0.5;
      float *bin = &figures->bins[(int) CLAMP (share * TS_OVERVIEW_BINS, 0, TS_OVERVIEW_BINS - 1)];

      highest = fmaxf (highest, ++*bin);
    }
  for (int i = 0; i < TS_OVERVIEW_BINS; i++)
    figures->bins[i] /= highest;
  return ts_array_check (sample, error);
}

bool
ts_member_measure (TsFile *file, const TsMember *member, int64_t place, TsFigures *figures,
                   const TsMonitor *monitor, GError **error)
{
  *figures = (TsFigures){ .rms = NAN, .min = NAN, .max = NAN };
  if (member->dtype == TS_DTYPE_AUTO && !member->problem)
    return true;

  g_autoptr (TsArray) all = ts_file_open_member (file, member, TS_ACCESS_RANDOM, monitor, error);
  if (!all || all->element != TS_ELEMENT_NUMBER)
    return all != NULL;

  g_autoptr (TsArray) array = place < 0 ? ts_array_ref (all) : ts_array_select (all, 0, place);
  TsPart part = ts_dtype_is_complex (array->dtype) ? TS_PART_MAGNITUDE : TS_PART_REAL;
  TsStatistics s;

  if (!ts_array_get_statistics (array, part, &s, monitor, error) || !ts_array_check (array, error))
    return false;
  *figures = (TsFigures){ s.count, s.zeros, s.count - s.finite, s.finite, hypot (s.mean, s.std),
                          s.min,   s.max };
  return s.finite == 0 || fill_bins (array, part, figures, error);
}

static void
add_block (TsDrift *drift, const double *first, const double *previous, const double *now,
           int64_t count)
{
  TsDrift sums = { 0 };

  for (int64_t i = 0; i < count; i++) {
    sums.values += now[i] * now[i];
    sums.from_first += (now[i] - first[i]) * (now[i] - first[i]);
    sums.from_previous += (now[i] - previous[i]) * (now[i] - previous[i]);
  }
  *drift = (TsDrift){ drift->values + sums.values, drift->from_first + sums.from_first,
                      drift->from_previous + sums.from_previous };
}

GArray *
ts_member_measure_drift (TsFile *file, const TsMember *member, const TsMonitor *monitor,
                         GError **error)
{
  g_autoptr (TsArray) all =
      member->problem || member->dtype == TS_DTYPE_AUTO || !ts_dtype_is_float (member->dtype)
          ? NULL
          : ts_file_open_member (file, member, TS_ACCESS_RANDOM, monitor, error);

  if (!all)
    return NULL;

  int64_t n_files = all->shape[0], size = ts_array_get_numel (all) / n_files,
          block = MIN (size, BLOCK);
  g_autoptr (GArray) drift = g_array_new (FALSE, TRUE, sizeof (TsDrift));
  g_autofree double *first = g_new (double, 3 * block);

  g_array_set_size (drift, (guint) n_files);
  for (int64_t start = 0; start < size; start += block) {
    const double *previous = first;
    int64_t count = MIN (block, size - start);

    for (int64_t i = 0; i < n_files; i++) {
      double *now = i == 0 ? first : first + (1 + i % 2) * block;

      if (!ts_monitor_update (monitor, (double) start / (double) size, error))
        return NULL;
      ts_array_read_flat (all, i * size + start, count, TS_PART_REAL, now);
      add_block (&g_array_index (drift, TsDrift, i), first, previous, now, count);
      previous = now;
    }
  }
  return ts_array_check (all, error) ? g_steal_pointer (&drift) : NULL;
}
