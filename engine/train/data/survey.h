/* One pass over a tensor's values: what training asks about data, weights and gradients. */
#pragma once

#include "core/tensor.h"

typedef struct {
  int64_t count, n_nan, n_inf;
  int64_t first_nan, first_inf; /* row-major places; -1 if there is none */
  double min, max, mean, rms;   /* of the finite values; NaN if there are none */
  bool all_whole;
} TsSurvey;

bool ts_survey_tensor (TsTensor *tensor, TsSurvey *survey, GError **error);

static inline bool
ts_survey_is_finite (const TsSurvey *survey)
{
  return survey->n_nan == 0 && survey->n_inf == 0;
}

/* Much quicker than a survey. False also if the values cannot be read. */
bool ts_tensor_is_all_finite (TsTensor *tensor);

/* Of its elements, as a row-major copy would hold them. */
static inline int64_t
ts_tensor_count_bytes (const TsTensor *tensor)
{
  return ts_tensor_get_numel (tensor) * (int64_t) ts_dtype_get_size (tensor->dtype);
}

/* Hands over all the values, row-major and converted to `dtype`, a block at a time. `first` is the
 * place of the block's first value. A tensor of any size takes little memory. It stops once
 * the thread's current GCancellable is cancelled. */
typedef void (*TsBlockFunc) (const void *values, int64_t first, int64_t count, TsDType dtype,
                             gpointer data);
bool ts_visit_blocks (TsTensor *tensor, TsDType dtype, TsBlockFunc visit, gpointer data,
                      GError **error);
