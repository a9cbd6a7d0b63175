/* What the other operations need in order to take complex operands. */
#pragma once

#include "ops/define.h"

static inline bool
ts_is_complex (const TsTensor *x)
{
  return x && ts_dtype_is_complex (x->dtype);
}

/* The element-wise operation `name`, when one of its operands is complex. */
TsTensor *ts_apply_complex (TsScope *s, const char *name, TsTensor *const *inputs, int n);

/* A function that is linear over the reals, applied to each part. `part` is the variable that
 * `expression` reads. */
#define TS_BY_PARTS(s, x, expression)                                                              \
  ({                                                                                               \
    TsTensor *part = ts_real (s, x), *first_ = expression;                                         \
    part = ts_imag (s, x);                                                                         \
    ts_complex (s, first_, expression);                                                            \
  })

/* The last two axes swapped, and conjugated. */
TsTensor *ts_adjoint (TsScope *s, TsTensor *x);

/* A script's complex number, such as 1j. Getting also takes the other kinds of number. */
TsValue *ts_value_new_complex (double _Complex number);
bool ts_value_is_complex (const TsValue *value);
double _Complex ts_value_get_complex (const TsValue *value);
