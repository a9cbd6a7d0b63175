/* Layer norm and its gradient. Adding up the lanes of a row's sum is slow, so it is done for a
 * group of rows at once. */
#include "cpu/kernels/vector.h"

#include <math.h>

#define ELEMENTS_PER_GROUP 4096

typedef struct {
  int64_t n_rows, n, group;
  const float *x, *weight, *b, *statistics; /* b is the bias, or the result's gradient */
  float *out, *extra;
  float epsilon;
} Job;

typedef enum { PLAIN, SQUARES, PRODUCTS } Terms;

/* The lanes of a row's sum of x, of (x - mean) squared, or of a (x - mean). */
INLINE Vector
sum_row (Terms terms, const float *x, float mean, const float *a, int64_t n)
{
  Vector sum = { 0 };
  int64_t i = 0;

  for (; i + LANES <= n; i += LANES) {
    Vector v = *(const Vector *) (x + i);

    if (terms == PLAIN)
      sum += v;
    else if (terms == SQUARES)
      sum += (v - mean) * (v - mean);
    else
      sum += *(const Vector *) (a + i) * (v - mean);
  }
  for (; i < n; i++)
    if (terms == PLAIN)
      sum[0] += x[i];
    else
      sum[0] += (terms == SQUARES ? x[i] - mean : a[i]) * (x[i] - mean);
  return sum;
}

/* Each row's total, in its lane. */
static Vector
add_lanes (Vector rows[LANES])
{
  Vector totals = { 0 };

  transpose (rows);
  UNROLL for (int i = 0; i < LANES; i++) totals += rows[i];
  return totals;
}

static void
normalize (void *data, int64_t task)
{
  const Job *job = data;
  int64_t n = job->n, first = task * job->group, count = MIN (job->group, job->n_rows - first);
  const float *x = job->x + first * n, *weight = job->weight, *bias = job->b;
  float *out = job->out + first * n;
  Vector sums[LANES] = { 0 };

  for (int64_t r = 0; r < count; r++)
    sums[r] = sum_row (PLAIN, x + r * n, 0, NULL, n);

  Vector means = add_lanes (sums) / (float) n;
  for (int64_t r = 0; r < count; r++)
    sums[r] = sum_row (SQUARES, x + r * n, means[r], NULL, n);

  Vector variances = add_lanes (sums) / (float) n + job->epsilon;
  for (int64_t r = 0; r < count; r++, x += n, out += n) {
    float mean = means[r], factor = 1 / sqrtf (variances[r]);

    if (weight)
      EACH (i, n)
        out[i] = (x[i] - mean) * factor * weight[i];
    else
      EACH (i, n)
        out[i] = (x[i] - mean) * factor;
    if (bias)
      EACH (i, n)
        out[i] += bias[i];
    job->extra[2 * (first + r)] = mean;
    job->extra[2 * (first + r) + 1] = factor;
  }
}

static void
normalize_gradient (void *data, int64_t task)
{
  const Job *job = data;
  int64_t n = job->n, first = task * job->group, count = MIN (job->group, job->n_rows - first);
  const float *weight = job->weight, *weighted = weight ? job->out : job->b;
  Vector sums[LANES] = { 0 }, products[LANES] = { 0 };

  for (int64_t r = 0, at = first * n; r < count; r++, at += n) {
    const float *x = job->x + at, *g = job->b + at;
    float mean = job->statistics[2 * (first + r)], factor = job->statistics[2 * (first + r) + 1];
    float *out = job->out + at, *extra = job->extra;

    if (extra)
      EACH (i, n)
        extra[at + i] = g[i] * (x[i] - mean) * factor;
    if (weight)
      EACH (i, n)
        out[i] = g[i] * weight[i];
    sums[r] = sum_row (PLAIN, weighted + at, 0, NULL, n);
    products[r] = sum_row (PRODUCTS, x, mean, weighted + at, n);
  }

  Vector totals = add_lanes (sums) / (float) n, dots = add_lanes (products);
  for (int64_t r = 0, at = first * n; r < count; r++, at += n) {
    const float *x = job->x + at, *g = weighted + at;
    float mean = job->statistics[2 * (first + r)], factor = job->statistics[2 * (first + r) + 1];
    float *out = job->out + at, total = totals[r], dot = dots[r] * (factor * factor / (float) n);

    EACH (i, n)
      out[i] = factor * (g[i] - total - (x[i] - mean) * dot);
  }
}

void
KERNEL (norm) (const TsRowsCommand *c)
{
  Job job = { .n_rows = c->rows,
              .n = c->length,
              .group = CLAMP (ELEMENTS_PER_GROUP / c->length, 1, LANES),
              .x = data_of (c->x),
              .weight = data_of (c->a),
              .b = data_of (c->b),
              .statistics = data_of (c->c),
              .out = data_of (c->out),
              .extra = data_of (c->extra),
              .epsilon = c->scale };

  ts_cpu_run (ts_ceil_div (c->rows, job.group), c->rows * c->length * 4,
              c->kernel == TS_ROWS_NORM ? normalize : normalize_gradient, &job);
}
