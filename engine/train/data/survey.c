#include "train/data/survey.h"

#include "ops/ops.h"

#include <math.h>

/* Small enough for the cache on the host; a device is asked less often. */
#define HOST_BLOCK (1 << 14)
#define DEVICE_BLOCK (1 << 22)

typedef struct {
  TsScope *s;
  TsDType dtype;
  TsBlockFunc visit;
  gpointer data;
  void *buffer;
  int64_t capacity, done;
} Walk;

static void
walk_tensor (Walk *walk, TsTensor *tensor)
{
  int64_t count = ts_tensor_get_numel (tensor);
  GError *error = NULL;

  if (g_cancellable_set_error_if_cancelled (g_cancellable_get_current (), &error)) {
    ts_scope_take_error (walk->s, error);
    return;
  }
  if (count <= walk->capacity) {
    if (ts_tensor_read_into (tensor, walk->dtype, walk->buffer, 0, walk->capacity, &error) < 0)
      ts_scope_take_error (walk->s, error);
    else
      walk->visit (walk->buffer, walk->done, count, walk->dtype, walk->data);
    walk->done += count;
    return;
  }

  if (ts_tensor_is_lazy (tensor) && count <= DEVICE_BLOCK) {
    TsTensor *values = ts_clone (walk->s, tensor);
    if (values)
      walk_tensor (walk, values);
    return;
  }

  /* A file is read several blocks at a time, which are cut as they would be in memory. */
  int64_t length = tensor->shape[0], rows = walk->capacity / (count / length);
  if (ts_tensor_is_lazy (tensor))
    rows = DEVICE_BLOCK / (count / length) / MAX (rows, 1) * MAX (rows, 1);
  for (int64_t i = 0; i < length && !ts_scope_failed (walk->s); i += MAX (rows, 1)) {
    guint mark = ts_scope_mark (walk->s);
    TsTensor *part = rows ? ts_narrow (walk->s, tensor, 0, i, MIN (rows, length - i))
                          : ts_select (walk->s, tensor, 0, i);
    if (part)
      walk_tensor (walk, part);
    ts_scope_release (walk->s, mark);
  }
}

bool
ts_visit_blocks (TsTensor *tensor, TsDType dtype, TsBlockFunc visit, gpointer data, GError **error)
{
  int64_t count = ts_tensor_get_numel (tensor);
  if (count == 0)
    return true;

  int64_t capacity = MIN (
      count, ts_tensor_get_device (tensor) == ts_device_get_cpu () ? HOST_BLOCK : DEVICE_BLOCK);
  g_autofree void *buffer = g_malloc_n (capacity, ts_dtype_get_size (dtype));
  g_autoptr (TsScope) s = ts_scope_new (NULL);

  ts_scope_set_flags (s, TS_SCOPE_NO_GRAD);
  walk_tensor (&(Walk){ s, dtype, visit, data, buffer, capacity }, tensor);
  return ts_scope_check (s, error);
}

static void
survey_slowly (const double *values, int64_t first, int64_t count, TsSurvey *survey)
{
  for (int64_t i = 0; i < count; i++) {
    double value = values[i];

    if (isnan (value)) {
      if (survey->n_nan++ == 0)
        survey->first_nan = first + i;
    } else if (isinf (value)) {
      if (survey->n_inf++ == 0)
        survey->first_inf = first + i;
    } else {
      survey->min = MIN (survey->min, value);
      survey->max = MAX (survey->max, value);
      survey->mean += value;
      survey->rms += value * value;
    }
  }
}

/* Until the end, `mean` and `rms` hold the sums of the values and of their squares. */
static void
survey_block (const void *block, int64_t first, int64_t count, TsDType dtype, gpointer data)
{
  const double *values = block;
  TsSurvey *survey = data;
  double low = survey->min, high = survey->max, sum = 0, squares = 0;

#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum, squares)
  for (int64_t i = 0; i < count; i++) {
    low = values[i] < low ? values[i] : low;
    high = values[i] > high ? values[i] : high;
    sum += values[i];
    squares += values[i] * values[i];
  }
  if (isfinite (sum)) {
    survey->min = low;
    survey->max = high;
    survey->mean += sum;
    survey->rms += squares;
  } else {
    survey_slowly (values, first, count, survey);
  }
  for (int64_t i = 0; i < count && survey->all_whole; i++)
    survey->all_whole = isfinite (values[i]) && values[i] == floor (values[i]);
}

bool
ts_survey_tensor (TsTensor *tensor, TsSurvey *survey, GError **error)
{
  *survey = (TsSurvey){ .count = ts_tensor_get_numel (tensor),
                        .first_nan = -1,
                        .first_inf = -1,
                        .min = INFINITY,
                        .max = -INFINITY,
                        .all_whole = true };
  if (!ts_visit_blocks (tensor, TS_FLOAT64, survey_block, survey, error))
    return false;

  double n_finite = (double) (survey->count - survey->n_nan - survey->n_inf);
  if (n_finite == 0) {
    survey->min = survey->max = survey->mean = survey->rms = NAN;
  } else {
    survey->mean /= n_finite;
    survey->rms = sqrt (survey->rms / n_finite);
  }
  return true;
}

bool
ts_tensor_is_all_finite (TsTensor *tensor)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsSurvey survey;

  /* A sum of finite values may still overflow. */
  ts_scope_set_flags (s, TS_SCOPE_NO_GRAD);
  double sum = ts_item (s, ts_sum (s, tensor, TS_NO_INTS, false));
  return (ts_scope_check (s, NULL) && isfinite (sum))
         || (ts_survey_tensor (tensor, &survey, NULL) && ts_survey_is_finite (&survey));
}
