/* A tensor's dtype, device and history, and asking about them. */
#pragma once

#include "core/value.h"

typedef TsTensor *(*TsTensorFunc) (TsScope *s, TsTensor *const *inputs, int n_inputs,
                                   gpointer data);

/* These three return x itself if it is already as asked. */
TsTensor *ts_to_dtype (TsScope *s, TsTensor *x, TsDType dtype);

TsTensor *ts_to_device (TsScope *s, TsTensor *x, TsDevice *device);

/* To the scope's device, unless it is lazy: moving that would read all of it. */
TsTensor *ts_place_loaded (TsScope *s, TsTensor *x);

TsTensor *ts_contiguous (TsScope *s, TsTensor *x);
TsTensor *ts_clone (TsScope *s, TsTensor *x);
TsTensor *ts_real (TsScope *s, TsTensor *x);
TsTensor *ts_imag (TsScope *s, TsTensor *x);
TsTensor *ts_angle (TsScope *s, TsTensor *x);

/* The same memory, with no history. */
TsTensor *ts_detach (TsScope *s, TsTensor *x);

TsTensor *ts_requires_grad_ (TsScope *s, TsTensor *x, bool requires_grad);

/* A trainable copy of x. */
TsTensor *ts_param (TsScope *s, TsTensor *x);

/* Makes backward keep the gradient of a tensor that is not a leaf. */
bool ts_retain_grad (TsScope *s, TsTensor *x);

/* Compares backward with central differences, for every floating-point input, on float64 copies on
 * the CPU. A mismatch fails the scope and says where it is. */
bool ts_gradcheck (TsScope *s, TsTensorFunc function, gpointer data, TsTensor *const *inputs,
                   int n_inputs, double eps, double atol, double rtol);

/* The sizes joined with "x", as in "2x3x4". */
char *ts_shape_string (const TsTensor *x);

/* The shape, layout, dtype and device, one to a line. */
char *ts_info (TsTensor *x);

TsTensor *ts_assert_rank (TsScope *s, TsTensor *x, int64_t rank);
TsTensor *ts_assert_dtype (TsScope *s, TsTensor *x, TsDType dtype);

/* Of the dtype, shape and values. Equal tensors of one dtype have equal hashes, on any device. */
int64_t ts_hash (TsScope *s, TsTensor *x);

/* Takes what ts_device_find() takes, and "gpu" for "vulkan". */
bool ts_has_device (const char *name);
