#include "train/run/regression.h"

#include "ops/ops.h"

#include <math.h>

#define MOST_COLUMNS 256
#define MOST_PAIRS 4000

/* Sums over one column, of t, the target that the loss took, and of y. Both are less their first
 * values, which keeps the sums exact beside a large mean. */
typedef struct {
  double first_t, first_y;
  double n, t, y, tt, ty, yy;
  double absolute, squared; /* of the errors */
} Column;

typedef struct {
  double target, predicted;
  int64_t column;
} Pair;

struct TsRegression {
  Column columns[MOST_COLUMNS];
  GArray *pairs;
  int64_t seen, every;
};

TsRegression *
ts_regression_new (void)
{
  TsRegression *regression = g_new0 (TsRegression, 1);

  regression->pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  regression->every = 1;
  return regression;
}

void
ts_regression_free (TsRegression *regression)
{
  g_array_unref (regression->pairs);
  g_free (regression);
}

/* Thinning by three keeps every column of a table of two or four in the picture. */
static void
keep_pair (TsRegression *regression, Pair pair)
{
  GArray *pairs = regression->pairs;

  if (pairs->len == MOST_PAIRS) {
    for (guint i = 0; i < MOST_PAIRS; i += 3)
      g_array_index (pairs, Pair, i / 3) = g_array_index (pairs, Pair, i);
    g_array_set_size (pairs, (MOST_PAIRS + 2) / 3);
    regression->every *= 3;
  }
  if (regression->seen++ % regression->every == 0)
    g_array_append_val (pairs, pair);
}

static void
add_value (Column *c, double predicted, double target, double y)
{
  if (c->n++ == 0) {
    c->first_t = target;
    c->first_y = y;
  }
  c->absolute += fabs (predicted - target);
  c->squared += (predicted - target) * (predicted - target);
  target -= c->first_t;
  y -= c->first_y;
  c->t += target;
  c->y += y;
  c->tt += target * target;
  c->ty += target * y;
  c->yy += y * y;
}

void
ts_regression_add (TsRegression *regression, TsModel *model, TsTensor *y)
{
  TsScope *s = model->s;
  const double *values[3];

  if (ts_scope_failed (s) || !model->regressed[0])
    return;

  guint mark = ts_scope_mark (s);
  int64_t width = y->rank == 2 && y->shape[1] <= MOST_COLUMNS ? y->shape[1] : 1;
  for (int i = 0; i < 3; i++) {
    TsTensor *x = ts_to_device (s, i < 2 ? model->regressed[i] : y, ts_device_get_cpu ());

    x = ts_contiguous (s, ts_to_dtype (s, x, TS_FLOAT64));
    values[i] = x ? ts_tensor_get_data (x) : NULL;
  }
  for (int64_t i = 0; values[0] && values[1] && values[2] && i < ts_tensor_get_numel (y); i++)
    if (isfinite (values[1][i] + values[2][i])) {
      add_value (&regression->columns[i % width], values[0][i], values[1][i], values[2][i]);
      keep_pair (regression, (Pair){ values[1][i], values[0][i], i % width });
    }
  ts_scope_release (s, mark);
}

/* y = slope * t + offset. False if y is not that, as after a logarithm. */
static bool
find_units (const Column *c, double *slope, double *offset)
{
  double tt = c->tt - c->t * c->t / c->n, yy = c->yy - c->y * c->y / c->n;
  double ty = c->ty - c->t * c->y / c->n;
  bool is_line = ty * ty >= tt * yy * (1 - 1e-6) && (tt > 0) == (yy > 0);

  *slope = is_line && tt > 0 ? ty / tt : 1;
  *offset = is_line ? c->first_y + c->y / c->n - *slope * (c->first_t + c->t / c->n) : 0;
  return is_line;
}

bool
ts_regression_get_errors (const TsRegression *regression, TsErrors *errors)
{
  double n = 0, spread = 0, slope, offset;

  *errors = (TsErrors){ .is_in_data_units = true };
  for (const Column *c = regression->columns; c < regression->columns + MOST_COLUMNS; c++) {
    if (c->n == 0)
      continue;
    errors->is_in_data_units &= find_units (c, &slope, &offset);
    errors->mae += fabs (slope) * c->absolute;
    errors->rmse += slope * slope * c->squared;
    spread += slope * slope * (c->tt - c->t * c->t / c->n);
    n += c->n;
  }
  errors->r2 = spread > 0 ? 1 - errors->rmse / spread : NAN;
  errors->mae /= n;
  errors->rmse = sqrt (errors->rmse / n);
  return n > 0;
}

TsTensor *
ts_regression_dup_pairs (const TsRegression *regression)
{
  guint count = regression->pairs->len;
  TsTensor *pairs = count ? ts_tensor_new (TS_FLOAT64, TS_INTS (count, 2), NULL) : NULL;
  double *cell = pairs ? ts_tensor_get_data (pairs) : NULL, slope, offset;

  for (guint i = 0; cell && i < count; i++) {
    const Pair *pair = &g_array_index (regression->pairs, Pair, i);

    find_units (&regression->columns[pair->column], &slope, &offset);
    *cell++ = slope * pair->target + offset;
    *cell++ = slope * pair->predicted + offset;
  }
  return pairs;
}
