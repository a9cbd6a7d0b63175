/* Counts, extremes and moments in one pass. */
#include "array/statistics.h"

#include "array/derived.h"
#include "array/pass.h"
#include "array/vector.h"

#include <math.h>

/* A sample of chunks that decode to more than CHEAP_BYTES decodes only SAMPLED_BYTES of them. */
#define CHEAP_BYTES (64 << 20)
#define SAMPLED_BYTES (16 << 20)
#define LANES 8

/* Long doubles hold every 64-bit integer, and the square of any double. */
typedef struct {
  int64_t finite, zeros;
  int64_t non_finite[3], non_finite_at[3]; /* NaN, +Inf and −Inf */
  int64_t min_at, max_at;
  long double min, max, mean, squares; /* the sum of squared deviations from the mean */
  double least;                        /* zero while there is none */
} Moments;

typedef struct {
  const TsArray *array;
  TsPart part;
  Moments total;
} Job;

typedef struct {
  double min, max, least, sum, zeros;
} Summary;

/* Separate lanes fix the order of the sums, whatever the width of the vectors. */
TS_VECTORISED static Summary
summarise (const double *values, int64_t count)
{
  double min[LANES], max[LANES], least[LANES], sum[LANES] = { 0 }, zeros[LANES] = { 0 };
  Summary s = { INFINITY, -INFINITY, INFINITY };
  int64_t whole = count - count % LANES;

  for (int j = 0; j < LANES; j++) {
    min[j] = least[j] = INFINITY;
    max[j] = -INFINITY;
  }
  for (int64_t i = 0; i < whole; i += LANES)
#pragma omp simd
    for (int j = 0; j < LANES; j++) {
      double x = values[i + j], size = x == 0 ? INFINITY : fabs (x);

      min[j] = x < min[j] ? x : min[j];
      max[j] = x > max[j] ? x : max[j];
      least[j] = size < least[j] ? size : least[j];
      zeros[j] += x == 0 ? 1.0 : 0.0;
      sum[j] += x;
    }

  for (int j = 0; j < LANES; j++)
    s = (Summary){ MIN (min[j], s.min), MAX (max[j], s.max), MIN (least[j], s.least),
                   s.sum + sum[j], s.zeros + zeros[j] };
  for (int64_t i = whole; i < count; i++) {
    double x = values[i];

    s = (Summary){ MIN (x, s.min), MAX (x, s.max), x == 0 ? s.least : MIN (fabs (x), s.least),
                   s.sum + x, s.zeros + (x == 0) };
  }
  return s;
}

TS_VECTORISED static double
sum_squares (const double *values, int64_t count, double mean)
{
  double lanes[LANES] = { 0 }, sum = 0;
  int64_t whole = count - count % (2 * LANES);

  for (int64_t i = 0; i < whole; i += 2 * LANES)
#pragma omp simd
    for (int j = 0; j < LANES; j++) {
      double x = values[i + j] - mean, y = values[i + LANES + j] - mean;

      lanes[j] += x * x + y * y;
    }
  for (int j = 0; j < LANES; j++)
    sum += lanes[j];
  for (int64_t i = whole; i < count; i++)
    sum += (values[i] - mean) * (values[i] - mean);
  return sum;
}

/* Chan's formula for the moments of a union. */
static void
add_moments (Moments *to, const Moments *from)
{
  to->zeros += from->zeros;
  for (int kind = 0; kind < 3; kind++) {
    if (to->non_finite[kind] == 0)
      to->non_finite_at[kind] = from->non_finite_at[kind];
    to->non_finite[kind] += from->non_finite[kind];
  }
  if (from->finite == 0)
    return;

  if (to->finite == 0 || from->min < to->min) {
    to->min = from->min;
    to->min_at = from->min_at;
  }
  if (to->finite == 0 || from->max > to->max) {
    to->max = from->max;
    to->max_at = from->max_at;
  }
  if (from->least > 0 && (to->least == 0 || from->least < to->least))
    to->least = from->least;

  long double delta = from->mean - to->mean;
  long double share = (long double) from->finite / (to->finite + from->finite);
  to->squares += from->squares + delta * delta * share * to->finite;
  to->mean += delta * share;
  to->finite += from->finite;
}

static int64_t
find_value (const double *values, int64_t count, double value)
{
  int64_t i = 0;

  while (i + 1 < count && values[i] != value)
    i++;
  return i;
}

/* For values that doubles would round, or whose squares would overflow or vanish. */
static void
add_one_by_one (Moments *moments, const Job *job, int64_t start, const double *values,
                int64_t count)
{
  TsDType dtype = job->array->dtype;
  int64_t integers[TS_PASS_BATCH];

  if (dtype == TS_INT64 || dtype == TS_UINT64)
    ts_array_copy_flat (job->array, start, count, integers);
  for (int64_t i = 0; i < count; i++) {
    long double x = dtype == TS_INT64    ? (long double) integers[i]
                    : dtype == TS_UINT64 ? (long double) (uint64_t) integers[i]
                                         : values[i];

    if (isfinite (values[i]))
      add_moments (moments, &(Moments){ .finite = 1,
                                        .zeros = x == 0,
                                        .min_at = start + i,
                                        .max_at = start + i,
                                        .min = x,
                                        .max = x,
                                        .mean = x,
                                        .least = fabs (values[i]) });
  }
}

static void
visit (void *state, int64_t start, int64_t count, const void *data)
{
  const Job *job = data;
  Moments *moments = state;
  _Alignas(64) double values[TS_PASS_BATCH], packed[TS_PASS_BATCH];
  const double *finite = values;
  int64_t n = count;

  ts_array_read_flat (job->array, start, count, job->part, values);

  Summary s = summarise (values, count);
  if (!isfinite (s.sum)) {
    n = 0;
    for (int64_t i = 0; i < count; i++) {
      int kind = (values[i] > 0) + 2 * (values[i] < 0);

      if (isfinite (values[i]))
        packed[n++] = values[i];
      else if (!ts_is_absent (values[i]) && moments->non_finite[kind]++ == 0)
        moments->non_finite_at[kind] = start + i;
    }
    if (n == 0)
      return;
    finite = packed;
    s = summarise (packed, n);
  }

  double largest = MAX (fabs (s.min), fabs (s.max));
  if (largest >= (ts_dtype_is_integer (job->array->dtype) ? 0x1p53 : 1e150)
      || (largest > 0 && largest < 1e-130)) {
    add_one_by_one (moments, job, start, values, count);
    return;
  }

  double mean = CLAMP (s.sum / (double) n, s.min, s.max);
  Moments block = { .finite = n,
                    .zeros = (int64_t) s.zeros,
                    .min = s.min,
                    .max = s.max,
                    .mean = mean,
                    .squares = sum_squares (finite, n, mean),
                    .least = largest > 0 ? s.least : 0 };
  if (moments->finite == 0 || s.min < moments->min)
    block.min_at = start + find_value (values, count, s.min);
  if (moments->finite == 0 || s.max > moments->max)
    block.max_at = start + find_value (values, count, s.max);
  add_moments (moments, &block);
}

static bool
merge (const void *state, void *data)
{
  add_moments (&((Job *) data)->total, state);
  return true;
}

bool
ts_array_get_statistics (TsArray *array, TsPart part, TsStatistics *statistics,
                         const TsMonitor *monitor, GError **error)
{
  static const TsArrayPass pass = { sizeof (Moments), visit, merge };
  int axes[TS_MAX_RANK];
  g_autoptr (TsArray) sorted = ts_array_sort_for_pass (array, axes, monitor);
  int64_t count = ts_array_get_numel (array);
  Job job = { sorted, part };
  const Moments *m = &job.total;

  if (!ts_array_require_numbers (array, error)
      || !ts_pass_run (&pass, sorted, 0, count, &job, monitor, error))
    return false;

  *statistics = (TsStatistics){ count,
                                m->finite,
                                m->zeros,
                                m->non_finite[0],
                                m->non_finite[1],
                                m->non_finite[2],
                                NAN,
                                NAN,
                                NAN,
                                NAN,
                                m->least > 0 ? m->least : NAN };
  for (int kind = 0; kind < 3; kind++)
    if (m->non_finite[kind] > 0)
      ts_array_unravel (sorted, axes, m->non_finite_at[kind], statistics->non_finite_index[kind]);
  if (m->finite > 0) {
    statistics->min = (double) m->min;
    statistics->max = (double) m->max;
    statistics->mean = (double) m->mean;
    statistics->std = (double) sqrtl (m->squares / m->finite);
    ts_array_unravel (sorted, axes, m->min_at, statistics->min_index);
    ts_array_unravel (sorted, axes, m->max_at, statistics->max_index);
  }
  return true;
}

/* How many places a sample may visit without decoding much. */
static int64_t
limit_runs (const TsArray *array)
{
  double cost = (double) array->block_size;

  for (int axis = 0; cost > 0 && axis < array->rank; axis++)
    cost *= ceil ((double) array->shape[axis] / (double) array->grain[axis]);
  return cost > CHEAP_BYTES ? MAX (SAMPLED_BYTES / array->block_size, 2) : INT64_MAX;
}

TsArray *
ts_array_sample (TsArray *array, TsPart part, int64_t limit)
{
  int axes[TS_MAX_RANK];
  g_autoptr (TsArray) sorted = ts_array_sort_axes (array, axes);
  int64_t total = ts_array_get_numel (array), count = MIN (total, limit);
  int64_t n_runs = total > limit ? (int64_t) sqrt ((double) MAX (limit, 1)) : 1;
  g_autoptr (GRand) random = g_rand_new_with_seed (0);
  g_autofree int64_t *starts = g_new (int64_t, n_runs);
  double *values = g_new (double, MAX (count, 1));

  sorted->by_tiles = limit_runs (array) < INT64_MAX;
  n_runs = MIN (n_runs, limit_runs (array));
  count -= count % n_runs;

  /* Runs start at random within equal shares, so that they do not fall in step with the rows. */
  int64_t length = count / n_runs, share = total / n_runs;
  for (int64_t i = 0; i < n_runs; i++) {
    int64_t slack = (int64_t) (g_rand_double (random) * (double) (share - length));

    starts[i] = i * share + MIN (slack, share - length);
  }
#pragma omp parallel for if (ts_array_is_chunked(array) && n_runs > 1)
  for (int64_t i = 0; i < n_runs; i++)
    ts_array_read_flat (sorted, starts[i], length, part, values + i * length);

  g_autoptr (GBytes) bytes = g_bytes_new_take (values, count * sizeof *values);
  TsArray *sample = ts_array_new (bytes, 0, TS_FLOAT64, TS_INTS (count), NULL);
  GError *error = NULL;

  if (!ts_array_verify (array, NULL, &error))
    ts_array_source_fail (sample->source, error);
  return sample;
}
