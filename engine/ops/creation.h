/* Making tensors, and reading them back. */
#pragma once

#include "core/value.h"

/* A number as an operand: it takes the other operand's type, as a Python number does. */
TsTensor *ts_scalar (TsScope *s, double number);

TsTensor *ts_integer (TsScope *s, int64_t integer);
TsTensor *ts_full (TsScope *s, TsInts shape, TsTensor *value, TsDType dtype);
TsTensor *ts_zeros (TsScope *s, TsInts shape, TsDType dtype);
TsTensor *ts_ones (TsScope *s, TsInts shape, TsDType dtype);

/* The `like` forms take x's dtype, device and layout, and the `new` forms its dtype and device. */
TsTensor *ts_full_like (TsScope *s, TsTensor *x, TsTensor *value);

TsTensor *ts_zeros_like (TsScope *s, TsTensor *x);
TsTensor *ts_ones_like (TsScope *s, TsTensor *x);
TsTensor *ts_new_full (TsScope *s, TsTensor *x, TsInts shape, TsTensor *value);
TsTensor *ts_new_zeros (TsScope *s, TsTensor *x, TsInts shape);

/* The bounds come from ts_scalar() or ts_integer(). */
TsTensor *ts_arange (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *step, TsDType dtype);

TsTensor *ts_arange_inclusive (TsScope *s, TsTensor *start, TsTensor *end, TsTensor *step,
                               TsDType dtype);

/* 0, 1, 2 and so on, in row-major order. */
TsTensor *ts_iota (TsScope *s, TsInts shape, TsDType dtype);

TsTensor *ts_linspace (TsScope *s, double start, double end, int64_t steps, TsDType dtype);
TsTensor *ts_logspace (TsScope *s, double start, double end, int64_t steps, double base,
                       TsDType dtype);

/* n by m, with ones where the column is the row plus `offset`. */
TsTensor *ts_eye (TsScope *s, int64_t n, int64_t m, int64_t offset, TsDType dtype);

/* `num_classes` is -1 for one more than the largest id. */
TsTensor *ts_one_hot (TsScope *s, TsTensor *ids, int64_t num_classes);

TsTensor *ts_unit_vector (TsScope *s, int64_t length, int64_t hot, TsDType dtype);

/* A copy of a number, a tensor, or nested lists of those. */
TsTensor *ts_tensor_from_value (TsScope *s, const TsValue *data, TsDType dtype);

/* Nested lists, as a new reference. */
TsValue *ts_tolist (TsScope *s, TsTensor *x);

double ts_item (TsScope *s, TsTensor *x);

TsTensor *ts_rand (TsScope *s, TsInts shape, TsDType dtype);
TsTensor *ts_randn (TsScope *s, TsInts shape, TsDType dtype);
TsTensor *ts_rand_like (TsScope *s, TsTensor *x);
TsTensor *ts_randn_like (TsScope *s, TsTensor *x);

/* From `low` up to, but not including, `high`. */
TsTensor *ts_randint (TsScope *s, int64_t low, int64_t high, TsInts shape, TsDType dtype);

TsTensor *ts_randperm (TsScope *s, int64_t n);

/* 1 with the probability that each element holds, else 0. */
TsTensor *ts_bernoulli (TsScope *s, TsTensor *p);

TsTensor *ts_multinomial (TsScope *s, TsTensor *weights, int64_t count, bool replacement);
TsTensor *ts_dropout (TsScope *s, TsTensor *x, double p, bool training, bool rescale);
TsTensor *ts_dropout2d (TsScope *s, TsTensor *x, double p, bool training, bool rescale);
TsTensor *ts_dropout3d (TsScope *s, TsTensor *x, double p, bool training, bool rescale);

/* `size` may be empty, for the shape of the two broadcast. */
TsTensor *ts_normal (TsScope *s, TsTensor *mean, TsTensor *std, TsInts size, TsDType dtype);
