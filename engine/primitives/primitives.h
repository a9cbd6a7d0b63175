/* The primitives as functions of tensors. They pick the device, bring the operands into the form
 * that a back end takes, and record no history. The caller has checked shapes and axes.
 * Like operations, they return what the scope owns, and NULL once it has failed. */
#pragma once

#include "core/scope-private.h"
#include "core/tensor-private.h"

/* float32, float64 or int64: the type in which `dtype` is computed. */
TsDType ts_compute_type (TsDType dtype);

/* Chooses the device for work in `compute` and moves `tensors` there, skipping NULLs and numbers.
 * It is the first GPU among them, or else the CPU, or the scope's device if there is no tensor.
 * Work that the device cannot do goes to the CPU, with a notice. */
TsDevice *ts_prim_place (TsScope *s, TsDType compute, TsTensor **tensors, int n);

TsTensor *ts_prim_new (TsScope *s, TsDevice *device, TsDType dtype, TsInts shape, const int *order);
TsTensor *ts_prim_alias (TsScope *s, TsTensor *x);
TsTensor *ts_prim_number (TsScope *s, TsDType dtype, const void *value);

/* A complex tensor's real (0) or imaginary (1) parts, and both along a new last axis. */
TsTensor *ts_prim_view_part (TsScope *s, TsTensor *x, int part);
TsTensor *ts_prim_view_as_pairs (TsScope *s, TsTensor *x);

#define TS_NOT_FOR_COMPLEX                                                                         \
  "it takes no complex numbers; take real(), imag(), abs() or angle() first"

/* ts_cpu_run() for work outside the back ends, whose outputs are new. */
void ts_prim_run_on_host (TsScope *s, int64_t count, int64_t cost,
                          void (*run) (void *data, int64_t task), void *data);

/* Makes the elements of a lazy tensor its own, before they are written to. */
bool ts_prim_fill (TsScope *s, TsTensor *x);

/* These return x itself if it is already as asked. A reshape copies only if it has to. Moving a
 * lazy tensor reads it, even to the CPU, and so does placing it. */
TsTensor *ts_prim_move (TsScope *s, TsTensor *x, TsDevice *device);
TsTensor *ts_prim_contiguous (TsScope *s, TsTensor *x);
TsTensor *ts_prim_prepare (TsScope *s, TsTensor *x, TsDType dtype); /* row-major, in dtype */
TsTensor *ts_prim_cast (TsScope *s, TsTensor *x, TsDType dtype);
TsTensor *ts_prim_reshape (TsScope *s, TsTensor *x, TsInts shape);
TsTensor *ts_prim_permute (TsScope *s, TsTensor *x, const int *order);

/* Broadcasts and converts `from` into `to`, on any devices. The two may overlap. */
bool ts_prim_copy (TsScope *s, TsTensor *to, TsTensor *from);
TsTensor *ts_prim_copy_new (TsScope *s, TsTensor *x, TsDType dtype, const int *order);

/* The shape that the tensors broadcast to, skipping NULLs. */
bool ts_broadcast_shape (TsScope *s, TsTensor *const *tensors, int n, TsShape *shape);

#define TS_MAX_OPERANDS (TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS)

/* `tensors` are the inputs and then the outputs, all on `device`. */
bool ts_prim_dispatch_map (TsScope *s, TsDevice *device, const TsFormula *formula, TsDType compute,
                           TsTensor *const *tensors, TsTensor *alarm, bool are_new);

/* A formula's first output as a new tensor, laid out like the first input that has its shape. */
TsTensor *ts_prim_map (TsScope *s, const TsFormula *formula, TsDType compute, TsDType dtype,
                       TsTensor *const *inputs);

/* Reduces the axes in the bit mask `axes` to size 1. The result is in x's compute type, or int64
 * for the arg forms, which count row-major over those axes. */
TsTensor *ts_prim_reduce (TsScope *s, TsReduction reduction, TsTensor *x, uint64_t axes);
TsTensor *ts_prim_scan (TsScope *s, TsReduction reduction, TsTensor *x, int axis);
TsTensor *ts_prim_argsort (TsScope *s, TsTensor *x, bool descending); /* along the last axis */

/* a [..., m, k] times b [..., k, n], of one dtype and with equal leading axes. If `like` is given,
 * the result is laid out like it where that costs nothing. */
TsTensor *ts_prim_product (TsScope *s, TsTensor *a, TsTensor *b, TsTensor *bias, TsTensor *like);

/* `index` has x's shape but on `axis`. A scatter returns a changed copy of x. */
TsTensor *ts_prim_gather (TsScope *s, TsTensor *x, int axis, TsTensor *index, bool wrap);
TsTensor *ts_prim_scatter (TsScope *s, TsTensor *x, int axis, TsTensor *index, TsTensor *items,
                           bool wrap, bool add);

/* Tensors are [batch, channels, spatial...] in any layout, and results are channels-last in memory.
 * `a` and `b` are x and the weight going forward, y and the weight for the input's gradient, and x
 * and y for the weight's. */
TsTensor *ts_prim_convolve (TsScope *s, TsDirection direction, const TsSlidingWindow *window,
                            TsTensor *a, TsTensor *b, TsTensor *bias);
TsTensor *ts_prim_pool (TsScope *s, TsDirection direction, const TsSlidingWindow *window,
                        TsTensor *a, TsTensor **where);

/* Whether the fused kernel takes these. They must have equal leading axes. */
bool ts_prim_has_attention (TsTensor *const qkv[3]);

/* Runs a command of which the caller gave q, k, v and the settings, and returns the result. Given
 * the result's gradient as `out`, it fills in `gradients` instead. */
TsTensor *ts_prim_attend (TsScope *s, TsAttentionCommand *command);

/* The two sums of a TsMomentsCommand for each channel of x [batch, channels, ...], with x's rank.
 * False, with nothing done, unless x is float32 and channels-last.
 */
bool ts_prim_moments (TsScope *s, TsTensor *x, TsTensor *g, TsTensor *mean, TsTensor *sums[2]);

/* Whether the row kernels take x, with rows of this length. */
bool ts_prim_has_rows (TsTensor *x, int64_t length);

/* Fills in and runs a command of which the caller gave the kernel, `length`, the inputs and the
 * settings. Returns command->out; command->extra is made if `want_extra`. */
TsTensor *ts_prim_rows (TsScope *s, TsRowsCommand *command, bool want_extra);

TsTensor *ts_prim_random (TsScope *s, TsDevice *device, TsDType compute, TsInts shape, bool normal);

/* Runs a back end's function unless the scope has failed or is cancelled. If its outputs `are_new`,
 * cancelling stops it midway too. */
#define TS_DISPATCH_IF(s, device, function, command, are_new)                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    GError *error_ = NULL;                                                                         \
    GCancellable *inner_ = (are_new) ? (s)->cancellable : NULL;                                    \
    GCancellable *outer_ = ts_interrupt_set (inner_);                                              \
    if (!ts_scope_failed (s)                                                                       \
        && (g_cancellable_set_error_if_cancelled ((s)->cancellable, &error_)                       \
            || !(device)->backend->function (device, command, &error_)                             \
            || g_cancellable_set_error_if_cancelled (inner_, &error_)))                            \
      ts_scope_take_error (s, error_);                                                             \
    ts_interrupt_set (outer_);                                                                     \
  }                                                                                                \
  G_STMT_END

#define TS_DISPATCH(s, device, function, command)                                                  \
  TS_DISPATCH_IF (s, device, function, command, true)
