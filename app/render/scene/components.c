/* The first two principal components of some rows.
 *
 * A few directions are multiplied by the covariance again and again, and so turn towards those in
 * which the rows vary most. The covariance is never formed, since a row may be very wide. Of very
 * many rows a sample finds the directions; all of them then give the points and the shares. */
#include "render/scene/work.h"

#include <glib/gi18n.h>
#include <math.h>

#define K 8 /* directions: the spare ones make the first two settle sooner */
#define SAMPLED_VALUES (INT64_C (1) << 23)
#define MIN_SAMPLED_ROWS 64
#define MAX_ROUNDS 60
#define SETTLED 1e-6
#define BATCH_VALUES (INT64_C (1) << 16)

typedef struct {
  const TsSceneWork *work;
  TsArray *rows;
  int64_t total, width, n; /* rows, their length, and how many of a row's values are used */
  int64_t *used;
  bool *has_number; /* each of those, in some row of the sample */
  double *mean;
  float *sample; /* finite rows, centred and scaled to at most 1 */
  int64_t n_sampled;
  double *directions; /* K of them, of length 1 or 0 */
} Analysis;

static bool
pick_row (const Analysis *a, const double *row, double *picked)
{
  double sum = 0;

  for (int64_t j = 0; j < a->n; j++) {
    picked[j] = row[a->used[j]] - a->mean[j];
    sum += picked[j] * 0;
  }
  return !isnan (sum);
}

static bool
read_sample (Analysis *a, GError **error)
{
  int64_t count = MIN (a->total, MAX (SAMPLED_VALUES / a->n, MIN_SAMPLED_ROWS));
  g_autofree double *row = g_new (double, a->width);
  g_autofree double *values = g_try_new0 (double, count * a->n);
  g_autoptr (GRand) random = g_rand_new_with_seed (0);
  double largest = 0;

  g_free (a->sample);
  a->sample = g_try_new (float, count * a->n);
  if (values == NULL || a->sample == NULL)
    return ts_refuse (error, "there is no memory to find the principal components");
  for (int64_t i = 0; i < count; i++) {
    /* At random within equal shares, since classes often take turns. */
    double place = ((double) i + g_rand_double (random)) / (double) count;

    if (i % 1024 == 0 && !ts_monitor_update (a->work->monitor, place, error))
      return false;
    ts_array_read_flat (
        a->rows, (count == a->total ? i : (int64_t) (place * (double) (a->total - 1))) * a->width,
        a->width, a->work->spec->part, row);
    for (int64_t j = 0; j < a->n; j++)
      a->has_number[j] |= isfinite (row[a->used[j]]);
    a->n_sampled += pick_row (a, row, values + a->n_sampled * a->n);
  }
  for (int64_t i = 0; i < a->n_sampled; i++)
    for (int64_t j = 0; j < a->n; j++)
      a->mean[j] += values[i * a->n + j] / (double) a->n_sampled;
  for (int pass = 0; pass < 2; pass++)
    for (int64_t i = 0; i < a->n_sampled; i++)
      for (int64_t j = 0; j < a->n; j++)
        if (pass == 0)
          largest = MAX (largest, fabs (values[i * a->n + j] - a->mean[j]));
        else
          a->sample[i * a->n + j] =
              largest > 0 ? (float) ((values[i * a->n + j] - a->mean[j]) / largest) : 0;
  return true;
}

/* A column without a number would leave no row whole. */
static bool
find_whole_rows (Analysis *a, GError **error)
{
  int64_t n_kept = 0;

  if (!read_sample (a, error))
    return false;
  for (int64_t j = 0; j < a->n; j++)
    if (a->has_number[j])
      a->used[n_kept++] = a->used[j];
  if (n_kept > 0 && n_kept < a->n) {
    a->n = n_kept;
    a->work->scene->notice = N_ ("Columns without any finite number are left out");
    if (!read_sample (a, error))
      return false;
  }
  return a->n_sampled > 0
         || ts_refuse (error, "there are no principal components, since every row has a value that "
                              "is missing or not finite");
}

TS_VECTORISED static double
dot (const double *x, const double *y, int64_t n)
{
  double sum = 0;

#pragma omp simd reduction(+ : sum)
  for (int64_t j = 0; j < n; j++)
    sum += x[j] * y[j];
  return sum;
}

TS_VECTORISED static void
add_scaled (double *restrict to, double factor, const double *restrict x, int64_t n)
{
#pragma omp simd
  for (int64_t j = 0; j < n; j++)
    to[j] += factor * x[j];
}

/* Gram and Schmidt. A direction that the earlier ones leave nothing of becomes zero. */
static void
make_orthonormal (double *directions, int64_t n)
{
  for (double *v = directions; v < directions + K * n; v += n) {
    double before = sqrt (dot (v, v, n));

    for (int again = 0; again < 2; again++)
      for (const double *u = directions; u < v; u += n)
        add_scaled (v, -dot (u, v, n), u, n);

    double length = sqrt (dot (v, v, n));
    for (int64_t j = 0; j < n; j++)
      v[j] = length > 1e-12 * before ? v[j] / length : 0;
  }
}

/* Jacobi's rotations make the small matrix diagonal. The vectors are the rows of `vectors`. */
static void
diagonalise (double m[K][K], double vectors[K][K])
{
  for (int i = 0; i < K * K; i++)
    vectors[i / K][i % K] = i / K == i % K;
  for (int sweep = 0; sweep < 12; sweep++)
    for (int p = 0; p < K; p++)
      for (int q = p + 1; q < K; q++) {
        double angle = m[p][q] != 0 ? atan (2 * m[p][q] / (m[p][p] - m[q][q])) / 2 : 0;
        double c = cos (angle), s = sin (angle);

        for (int side = 0; side < 3; side++)
          for (int i = 0; i < K; i++) {
            double *x = side == 0 ? &m[p][i] : side == 1 ? &m[i][p] : &vectors[p][i];
            double *y = side == 0 ? &m[q][i] : side == 1 ? &m[i][q] : &vectors[q][i];
            double turned = c * *x + s * *y;

            *y = c * *y - s * *x;
            *x = turned;
          }
      }
}

/* Improves the directions, and writes the best two that they span to `best`. Returns the variance
 * along those. */
static double
improve (Analysis *a, double *best)
{
  g_autofree double *next = g_new0 (double, K * a->n), *row = g_new (double, a->n);
  double small[K][K] = { 0 }, vectors[K][K], variance = 0;

  for (int64_t i = 0; i < a->n_sampled; i++) {
    for (int64_t j = 0; j < a->n; j++)
      row[j] = a->sample[i * a->n + j];
    for (int k = 0; k < K; k++)
      add_scaled (next + k * a->n, dot (a->directions + k * a->n, row, a->n), row, a->n);
  }
  for (int i = 0; i < K * K; i++)
    small[i / K][i % K] =
        dot (a->directions + MIN (i / K, i % K) * a->n, next + MAX (i / K, i % K) * a->n, a->n);
  diagonalise (small, vectors);

  memset (best, 0, 2 * a->n * sizeof *best);
  for (int component = 0; component < 2; component++) {
    int largest = 0;

    for (int k = 1; k < K; k++)
      largest = small[k][k] > small[largest][largest] ? k : largest;
    for (int k = 0; k < K; k++)
      add_scaled (best + component * a->n, vectors[largest][k], a->directions + k * a->n, a->n);
    variance += small[largest][largest];
    small[largest][largest] = -1;
  }
  make_orthonormal (next, a->n);
  memcpy (a->directions, next, K * a->n * sizeof *next);
  return variance;
}

/* A direction's sign is arbitrary. It stays as it was, so that moving points do not flip over. */
static void
choose_signs (double *best, int64_t n, const double *earlier)
{
  for (double *v = best; v < best + 2 * n; v += n) {
    double leaning = 0;

    for (int64_t j = 0; j < n; j++)
      leaning = fabs (v[j]) > fabs (leaning) ? v[j] : leaning;
    if (earlier != NULL)
      leaning = dot (v, earlier + (v - best), n);
    for (int64_t j = 0; leaning < 0 && j < n; j++)
      v[j] = -v[j];
  }
}

static bool
find_directions (Analysis *a, double *best, GError **error)
{
  const TsScene *previous = a->work->order->previous;
  const TsPoints *old = previous != NULL ? previous->points : NULL;
  const double *earlier = old != NULL && old->width == a->n ? old->directions : NULL;
  g_autoptr (GRand) random = g_rand_new_with_seed (0);
  double variance = 0;

  for (int64_t i = 0; i < K * a->n; i++)
    a->directions[i] = g_rand_double (random) - 0.5;
  make_orthonormal (a->directions, a->n);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    double before = variance;

    if (!ts_monitor_update (a->work->monitor, (double) round / MAX_ROUNDS, error))
      return false;
    variance = improve (a, best);
    if (variance - before <= SETTLED * variance)
      break;
  }
  choose_signs (best, a->n, earlier);
  return true;
}

static bool
project (const Analysis *a, TsPoints *points, GError **error)
{
  int64_t batch = MAX (BATCH_VALUES / a->width, 1);
  g_autofree double *rows = g_new (double, batch * a->width), *row = g_new (double, a->n);
  g_autofree double *pairs = g_new (double, 2 * batch);
  g_autoptr (TsSpool) spool = ts_spool_new ();
  double variances[3] = { 0 }; /* along each, and in all */

  for (int64_t start = 0; start < a->total; start += batch) {
    int64_t count = MIN (batch, a->total - start);

    ts_array_read_flat (a->rows, start * a->width, count * a->width, a->work->spec->part, rows);
    for (int64_t i = 0; i < count; i++) {
      bool is_finite = pick_row (a, rows + i * a->width, row);

      for (int k = 0; k < 2; k++) {
        pairs[2 * i + k] = is_finite ? dot (row, points->directions + k * a->n, a->n) : NAN;
        variances[k] += is_finite ? pairs[2 * i + k] * pairs[2 * i + k] : 0;
      }
      variances[2] += is_finite ? dot (row, row, a->n) : 0;
    }
    if (!ts_spool_append (spool, pairs, 2 * count * sizeof *pairs, error)
        || !ts_monitor_update (a->work->monitor, (double) start / (double) a->total, error))
      return false;
  }

  g_autoptr (GBytes) bytes = ts_spool_finish (spool, error);
  g_autoptr (TsArray) both =
      bytes != NULL ? ts_array_new (bytes, 0, TS_FLOAT64, TS_INTS (a->total, 2), error) : NULL;
  for (int k = 0; both != NULL && k < 2; k++) {
    char share[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd (share, sizeof share, "%.1f",
                     variances[2] > 0 ? 100 * variances[k] / variances[2] : 0);
    points->values[k] = ts_array_select (both, 1, k);
    points->labels[k].name = g_strdup_printf ("PC %d", k + 1);
    points->shares[k] = g_strconcat (share, "% of the variance", NULL);
  }
  return both != NULL && ts_array_check (a->rows, error);
}

bool
ts_find_components (const TsSceneWork *work, TsArray *rows, int64_t width, const int64_t *used,
                    int64_t n_used, GError **error)
{
  TsPoints *points = work->scene->points;
  g_autofree double *mean = g_new0 (double, n_used), *directions = g_new (double, K *n_used);
  g_autofree int64_t *kept = g_memdup2 (used, n_used * sizeof *used);
  g_autofree bool *has_number = g_new0 (bool, n_used);
  Analysis a = { work,       rows, ts_array_get_numel (rows) / width, width, n_used, kept,
                 has_number, mean, .directions = directions };

  points->directions = g_new0 (double, 2 * n_used);

  bool found = find_whole_rows (&a, error) && find_directions (&a, points->directions, error);
  points->width = a.n;
  g_free (a.sample);
  return found && project (&a, points, error);
}
