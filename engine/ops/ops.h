/* The operations. Each means what its namesake means in PyTorch, returns a tensor that the scope
 * owns, and returns NULL once the scope has failed. A negative axis counts from the end. */
#pragma once

#include "core/value.h"

/* A number as an operand: it takes the other operand's type, as a Python number does. */
TsTensor *ts_scalar (TsScope *s, double number);
TsTensor *ts_integer (TsScope *s, int64_t integer);

TsTensor *ts_zeros (TsScope *s, TsInts shape, TsDType dtype);
TsTensor *ts_zeros_like (TsScope *s, TsTensor *x);
TsTensor *ts_randn (TsScope *s, TsInts shape, TsDType dtype);
TsTensor *ts_randperm (TsScope *s, int64_t n);
TsTensor *ts_to_dtype (TsScope *s, TsTensor *x, TsDType dtype);
TsTensor *ts_to_device (TsScope *s, TsTensor *x, TsDevice *device);
TsTensor *ts_clone (TsScope *s, TsTensor *x);
TsTensor *ts_detach (TsScope *s, TsTensor *x);
TsTensor *ts_param (TsScope *s, TsTensor *x);
TsTensor *ts_requires_grad_ (TsScope *s, TsTensor *x, bool requires_grad);
TsTensor *ts_copy_ (TsScope *s, TsTensor *x, TsTensor *source);
TsTensor *ts_contiguous (TsScope *s, TsTensor *x);
TsTensor *ts_reshape (TsScope *s, TsTensor *x, TsInts shape);
TsTensor *ts_select (TsScope *s, TsTensor *x, int64_t dim, int64_t index);
TsTensor *ts_narrow (TsScope *s, TsTensor *x, int64_t dim, int64_t start, int64_t length);
TsTensor *ts_index_select (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index);
TsTensor *ts_add (TsScope *s, TsTensor *a, TsTensor *b);
TsTensor *ts_sub (TsScope *s, TsTensor *a, TsTensor *b);
TsTensor *ts_mul (TsScope *s, TsTensor *a, TsTensor *b);
TsTensor *ts_div (TsScope *s, TsTensor *a, TsTensor *b);
TsTensor *ts_eq (TsScope *s, TsTensor *a, TsTensor *b);
TsTensor *ts_square (TsScope *s, TsTensor *x);
TsTensor *ts_sqrt (TsScope *s, TsTensor *x);
TsTensor *ts_sum (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_mean (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_argmax (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
double ts_item (TsScope *s, TsTensor *x);
