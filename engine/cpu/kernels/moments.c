/* The two sums over each column that a batch norm needs, in one pass over memory. A piece of rows
 * is summed in float32 while it is in the cache, and the pieces are added in double precision. */
#include "cpu/kernels/vector.h"

#define PIECE_BYTES 16384
#define LEAST_ROWS 16
#define MOST_PARTS 16

typedef struct {
  const TsMomentsCommand *c;
  const float *x, *g, *mean;
  int64_t piece, n_parts;
  double *totals; /* [part, 2, length] */
} Job;

/* The sums of a, and of a times x - mean, where a is g, or else x - mean too. */
INLINE void
sum_piece (const float *x, const float *g, Vector mean, int64_t count, int64_t stride, int64_t part,
           Vector sums[2])
{
  Vector plain[2] = { 0 }, products[2] = { 0 };

  for (int64_t row = 0; row < count; row += 2)
    UNROLL for (int64_t k = 0; k < 2; k++) if (row + k < count)
    {
      Vector d = load_part (x + (row + k) * stride, part) - mean;
      Vector a = g ? load_part (g + (row + k) * stride, part) : d;

      plain[k] += a;
      products[k] += a * d;
    }
  sums[0] = plain[0] + plain[1];
  sums[1] = products[0] + products[1];
}

/* Values are summed as distances from the first row's, so a large mean cancels nothing. */
static void
add_values (const Job *job, double *totals, int64_t at, int64_t count, int64_t column, int64_t part)
{
  int64_t n = job->c->length;
  Vector mean = load_part (job->x + at, part), sums[2];

  sum_piece (job->x + at, NULL, mean, count, n, part, sums);
  mean += sums[0] / (float) count;
  sum_piece (job->x + at, NULL, mean, count, n, part, sums);
  EACH (i, part) {
    double shift = (double) mean[i] - job->x[column + i], total = sums[0][i];

    totals[column + i] += total + (double) count * shift;
    totals[n + column + i] += sums[1][i] + shift * (2 * total + (double) count * shift);
  }
}

static void
add_products (const Job *job, double *totals, int64_t at, int64_t count, int64_t column,
              int64_t part)
{
  int64_t n = job->c->length;
  Vector sums[2];

  sum_piece (job->x + at, job->g + at, load_part (job->mean + column, part), count, n, part, sums);
  EACH (i, part) {
    totals[column + i] += sums[0][i];
    totals[n + column + i] += sums[1][i];
  }
}

/* The sums go down the columns, which the processor would not see coming. */
static void
fetch (const float *start, int64_t count)
{
  for (int64_t i = 0; start && i < count; i += 16)
    __builtin_prefetch (start + i, 0, 2);
}

static void
sum_part (void *data, int64_t part)
{
  const Job *job = data;
  int64_t n = job->c->length, end = job->c->rows * (part + 1) / job->n_parts;
  double *totals = job->totals + 2 * part * n;

  EACH (i, 2 * n)
    totals[i] = 0;
  for (int64_t row = job->c->rows * part / job->n_parts; row < end; row += job->piece)
    for (int64_t column = 0; column < n; column += LANES) {
      int64_t count = MIN (job->piece, end - row), width = MIN (LANES, n - column);
      int64_t next = (row + count) * n + column * count;

      if (row + 2 * count <= end) {
        fetch (job->x + next, width * count);
        fetch (job->g ? job->g + next : NULL, width * count);
      }
      (job->g ? add_products : add_values) (job, totals, row * n + column, count, column, width);
    }
}

bool
KERNEL (moments) (const TsMomentsCommand *c, GError **error)
{
  int64_t n = c->length;
  g_auto (TsCpuBuffer) totals = { 0 };
  Job job = { c, data_of (c->x), data_of (c->g), data_of (c->mean),
              .piece = MAX (LEAST_ROWS, PIECE_BYTES / (int64_t) sizeof (float) / n) };
  float *first = data_of (c->out[0]), *second = data_of (c->out[1]);

  job.n_parts = CLAMP (c->rows / job.piece / 4, 1, MOST_PARTS);
  job.totals =
      ts_cpu_buffer_allocate (&totals, 2.0 * (double) (job.n_parts * n), sizeof (double), error);
  if (!job.totals)
    return false;
  ts_cpu_run (job.n_parts, c->rows * n, sum_part, &job);
  for (int64_t part = 1; part < job.n_parts; part++)
    EACH (i, 2 * n)
      job.totals[i] += job.totals[2 * part * n + i];
  for (int64_t i = 0; i < n; i++) {
    double mean = job.totals[i] / (double) c->rows;
    double variance = job.totals[n + i] / (double) c->rows - mean * mean;

    first[i] = (float) (c->g ? job.totals[i] : job.x[i] + mean);
    second[i] = (float) (c->g ? job.totals[n + i] : variance < 0 ? 0 : variance);
  }
  return true;
}
