/* The float32 row kernels: softmax and cross-entropy. */
#include "cpu/kernels/maths.h"
#include "cpu/kernels/vector.h"

#define ELEMENTS_PER_TASK 4096
#define SUM(i, n, ...)                                                                             \
  _Pragma (G_STRINGIFY (omp simd reduction (+ : __VA_ARGS__))) for (int64_t i = 0; (i) < (n); (i)++)

typedef struct {
  const TsRowsCommand *c;
  int64_t rows_per_task;
  const float *x, *a, *b, *statistics;
  float *out, *extra;
} Job;

/* NaN is skipped here, and reaches the result through the sum. */
INLINE float
find_largest (const float *x, float scale, int64_t n)
{
  float largest = -INFINITY;

#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < n; i++)
    largest = x[i] * scale > largest ? x[i] * scale : largest;
  return largest;
}

/* Returns the sum of exp (x scale - shift), and stores its terms if asked. Rows of a few
 * classes are all tail, so that is a vector too. */
INLINE float
exponentiate (bool stores, float *out, const float *x, float scale, float shift, int64_t n)
{
  int64_t whole = n / LANES * LANES;
  float total = 0, tail[LANES] ALIGNED;

  SUM (i, whole, total) {
    float e = fast_exp (x[i] * scale - shift);

    if (stores)
      out[i] = e;
    total += e;
  }
  if (whole == n)
    return total;
  *(Vector *) tail = load_part (x + whole, n - whole);
  SUM (i, LANES, total) {
    float e = fast_exp (tail[i] * scale - shift);

    tail[i] = (int32_t) i < (int32_t) (n - whole) ? e : 0;
    total += tail[i];
  }
  if (stores)
    store_part (out + whole, *(Vector *) tail, n - whole);
  return total;
}

/* The logarithm of the sum of exp (x - largest). */
INLINE float
find_log_total (const float *x, float largest, int64_t n)
{
  return logf (exponentiate (false, NULL, x, 1, largest, n));
}

static void
softmax (const float *x, float *out, float scale, int64_t kept, int64_t n)
{
  float factor = 1 / exponentiate (true, out, x, scale, find_largest (x, scale, kept), kept);

  EACH (i, kept)
    out[i] *= factor;
  memset (out + kept, 0, (n - kept) * sizeof (float));
}

static void
softmax_gradient (const float *y, const float *g, float *out, float scale, int64_t n)
{
  float dot = 0;

  SUM (i, n, dot)
    dot += y[i] * g[i];
  EACH (i, n)
    out[i] = scale * y[i] * (g[i] - dot);
}

static void
log_softmax (const float *x, float *out, int64_t n)
{
  float largest = find_largest (x, 1, n), log_total = find_log_total (x, largest, n);

  EACH (i, n)
    out[i] = x[i] - largest - log_total;
}

static void
log_softmax_gradient (const float *y, const float *g, float *out, int64_t n)
{
  float total = 0;

  SUM (i, n, total)
    total += g[i];
  EACH (i, n)
    out[i] = g[i] - fast_exp (y[i]) * total;
}

INLINE void
deliver_entropy (const Job *job, int64_t row, int64_t n, float largest, float log_total)
{
  const float *x = job->x + row * n;
  int64_t label = ((const int64_t *) job->a)[row];
  bool counted = label != job->c->ignored;

  job->out[2 * row] = counted ? log_total - (x[label] - largest) : 0;
  job->out[2 * row + 1] = counted;
  job->extra[row] = largest + log_total;
}

static void
cross_entropy (const Job *job, int64_t row, int64_t n)
{
  const float *x = job->x + row * n;
  float largest = find_largest (x, 1, n);

  deliver_entropy (job, row, n, largest, find_log_total (x, largest, n));
}

/* For a few classes, up to LANES rows at once, each in a lane. */
static void
short_cross_entropies (const Job *job, int64_t first, int64_t n_rows, int64_t n)
{
  float x[LANES][LANES] ALIGNED, largest[LANES] ALIGNED, total[LANES] ALIGNED = { 0 };

  load_columns ((Vector *) x, job->x + first * n, n_rows, n, n);
  EACH (i, LANES)
    largest[i] = -INFINITY;
  for (int64_t k = 0; k < n; k++)
    EACH (i, LANES)
      largest[i] = x[k][i] > largest[i] ? x[k][i] : largest[i];
  for (int64_t k = 0; k < n; k++)
    EACH (i, LANES)
      x[k][i] = fast_exp (x[k][i] - largest[i]);
  for (int64_t k = 0; k < n; k++)
    EACH (i, LANES)
      total[i] += x[k][i];
  for (int64_t i = 0; i < n_rows; i++)
    deliver_entropy (job, first + i, n, largest[i], logf (total[i]));
}

static void
cross_entropy_gradient (const Job *job, int64_t row, int64_t n)
{
  const float *x = job->x + row * n;
  int64_t label = ((const int64_t *) job->a)[row];
  float *out = job->out + row * n, g = job->b[row * job->c->gradient_row];
  float log_total = job->statistics[row];

  if (label == job->c->ignored) {
    memset (out, 0, n * sizeof (float));
    return;
  }
  exponentiate (true, out, x, 1, log_total, n);
  EACH (i, n)
    out[i] *= g;
  out[label] -= g;
}

static void
run_rows (void *data, int64_t task)
{
  const Job *job = data;
  const TsRowsCommand *c = job->c;
  int64_t n = c->length, end = MIN ((task + 1) * job->rows_per_task, c->rows);

  if (c->kernel == TS_ROWS_CROSS_ENTROPY && n < LANES) {
    for (int64_t row = task * job->rows_per_task; row < end; row += LANES)
      short_cross_entropies (job, row, MIN (LANES, end - row), n);
    return;
  }
  for (int64_t row = task * job->rows_per_task; row < end; row++) {
    int64_t at = row * n;

    switch (c->kernel) {
    case TS_ROWS_SOFTMAX:
      softmax (job->x + at, job->out + at, c->scale, c->causal ? MIN (row % c->causal + 1, n) : n,
               n);
      break;
    case TS_ROWS_SOFTMAX_GRADIENT:
      softmax_gradient (job->x + at, job->a + at, job->out + at, c->scale, n);
      break;
    case TS_ROWS_LOG_SOFTMAX:
      log_softmax (job->x + at, job->out + at, n);
      break;
    case TS_ROWS_LOG_SOFTMAX_GRADIENT:
      log_softmax_gradient (job->x + at, job->a + at, job->out + at, n);
      break;
    case TS_ROWS_CROSS_ENTROPY:
      cross_entropy (job, row, n);
      break;
    case TS_ROWS_CROSS_ENTROPY_GRADIENT:
      cross_entropy_gradient (job, row, n);
      break;
    default:
      g_assert_not_reached ();
    }
  }
}

bool
KERNEL (rows) (const TsRowsCommand *c, GError **error)
{
  Job job = { c,
              ts_ceil_div (ELEMENTS_PER_TASK, c->length),
              data_of (c->x),
              data_of (c->a),
              data_of (c->b),
              data_of (c->c),
              data_of (c->out),
              data_of (c->extra) };
  const int64_t *labels = data_of (c->a);

  if (c->kernel == TS_ROWS_NORM || c->kernel == TS_ROWS_NORM_GRADIENT) {
    KERNEL (norm) (c);
    return true;
  }
  for (int64_t row = 0; row < c->rows && c->kernel >= TS_ROWS_CROSS_ENTROPY; row++)
    if (labels[row] != c->ignored && (labels[row] < 0 || labels[row] >= c->length))
      return ts_set_index_error (error, labels[row], c->length);
  ts_cpu_run (ts_ceil_div (c->rows, job.rows_per_task), c->rows * c->length * 4, run_rows, &job);
  return true;
}
