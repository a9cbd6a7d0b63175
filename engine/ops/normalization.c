/* Layer, RMS, group and instance norm. The weight and the bias may be NULL. */
#include "ops/define.h"
#include "ops/normalization-private.h"

#include <float.h>

#define FAMILY "Networks"

static TsTensor *
apply_affine (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias)
{
  x = weight ? ts_mul (s, x, weight) : x;
  return bias ? ts_add (s, x, bias) : x;
}

static TsTensor *
standardize_by (TsScope *s, TsTensor *x, TsTensor *mean, TsTensor *variance, double eps)
{
  return ts_mul (s, ts_sub (s, x, mean), ts_rsqrt (s, ts_add (s, variance, ts_scalar (s, eps))));
}

static TsTensor *
standardize (TsScope *s, TsTensor *x, TsInts dims, double eps)
{
  return standardize_by (s, x, ts_mean (s, x, dims, true), ts_var (s, x, dims, 0, true), eps);
}

/* The gradients of the composition, which can be differentiated again. */
static TsTensor *
composed_gradient (TsScope *s, TsFlow *f, TsTensor *x, TsTensor *weight, double eps)
{
  TsTensor *unit = standardize (s, x, TS_INTS (-1), eps), *g = apply_affine (s, f->g, weight, NULL);

  if (f->input == 1)
    return ts_mul (s, f->g, unit);
  return TS_COMPUTE (s, "g, unit, a, b, variance, eps -> (g - a - unit * b) / sqrt(variance + eps)",
                     g, unit, ts_mean (s, g, TS_INTS (-1), true),
                     ts_mean (s, ts_mul (s, g, unit), TS_INTS (-1), true),
                     ts_var (s, x, TS_INTS (-1), 0, true), ts_scalar (s, eps));
}

static TsTensor *
layer_norm_gradient (TsScope *s, TsFlow *f)
{
  if (f->input == 2)
    return f->g;
  if (f->memo[f->input])
    return f->memo[f->input];

  TsRowsCommand c = { TS_ROWS_NORM_GRADIENT,
                      .length = f->g->shape[f->g->rank - 1],
                      .x = ts_flow_input (s, f, 0),
                      .a = ts_flow_input (s, f, 1),
                      .b = f->g,
                      .c = f->node->saved[0] };
  if (ts_is_recording (s))
    return composed_gradient (s, f, c.x, c.a, *(const double *) f->attributes);
  f->memo[0] = ts_prim_rows (s, &c, c.a != NULL);
  f->memo[1] = c.extra;
  return f->memo[f->input];
}

static TsTensor *
merge_trailing (TsScope *s, TsTensor *x, const char *what, TsInts shape, bool exactly)
{
  if (!x || !ts_need_float (s, x, what))
    return NULL;
  if (shape.n == 0 || shape.n > x->rank || (exactly && shape.n < x->rank)
      || !ts_ints_equal ((TsInts){ x->shape + x->rank - shape.n, shape.n }, shape))
    return ts_fail (s, "%s has shape %s, but normalized_shape is %s", what, TS_SHOW (x),
                    ts_show (shape));
  return ts_to_dtype (s, shape.n == 1 ? x : ts_flatten (s, x, -shape.n, -1),
                      ts_compute_type (x->dtype));
}

static TsTensor *
restore (TsScope *s, TsTensor *rows, TsTensor *x)
{
  return ts_to_dtype (s, rows && rows->rank == x->rank ? rows : ts_reshape (s, rows, TS_SHAPE (x)),
                      x->dtype);
}

TsTensor *
ts_layer_norm (TsScope *s, TsTensor *x, TsInts shape, TsTensor *weight, TsTensor *bias, double eps)
{
  TS_ENTER (s);

  TsTensor *rows = merge_trailing (s, x, "the input", shape, false);
  weight = merge_trailing (s, weight, "the weight", shape, true);
  bias = merge_trailing (s, bias, "the bias", shape, true);
  if (ts_scope_failed (s))
    return NULL;

  TsRowsCommand c = { TS_ROWS_NORM, .length = rows->shape[rows->rank - 1],
                      .x = rows,    .a = weight,
                      .b = bias,    .scale = (float) eps };
  if (!ts_prim_has_rows (rows, c.length))
    return restore (s, apply_affine (s, standardize (s, rows, TS_INTS (-1), eps), weight, bias), x);

  TsTensor *out = ts_prim_rows (s, &c, true);
  return restore (s,
                  TS_RECORD (s, out, "layer_norm", layer_norm_gradient,
                             TS_INPUTS (rows, weight, bias), TS_ATTRIBUTES (eps),
                             .saved = { c.extra }),
                  x);
}

TsTensor *
ts_rms_norm (TsScope *s, TsTensor *x, TsInts shape, TsTensor *weight, double eps)
{
  TS_ENTER (s);

  TsTensor *rows = merge_trailing (s, x, "the input", shape, false);
  TsTensor *power = ts_mean (s, ts_square (s, rows), TS_INTS (-1), true);

  rows = ts_mul (s, rows, ts_rsqrt (s, ts_add (s, power, ts_scalar (s, eps))));
  return restore (
      s, apply_affine (s, rows, merge_trailing (s, weight, "the weight", shape, true), NULL), x);
}

static TsTensor *
scale_channels (TsScope *s, TsTensor *unit, TsTensor *x, TsTensor *weight, TsTensor *bias)
{
  return apply_affine (s, unit, ts_per_channel (s, weight, "the weight", x),
                       ts_per_channel (s, bias, "the bias", x));
}

TsTensor *
ts_group_norm (TsScope *s, TsTensor *x, int64_t groups, TsTensor *weight, TsTensor *bias,
               double eps)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input") || !ts_need_rank (s, x, "the input", 2, TS_MAX_RANK))
    return NULL;
  if (groups < 1 || x->shape[1] % groups != 0)
    return ts_fail (s, "%" PRId64 " channels do not divide into %" PRId64 " groups", x->shape[1],
                    groups);

  int64_t length = ts_count_over (x, ~(uint64_t) 1) / groups;
  TsTensor *unit = ts_layer_norm (s, ts_reshape (s, x, TS_INTS (x->shape[0], groups, length)),
                                  TS_INTS (length), NULL, NULL, eps);
  return scale_channels (s, ts_reshape (s, unit, TS_SHAPE (x)), x, weight, bias);
}

TS_OP (layer_norm, "input:T, normalized_shape:I, weight:T=None, bias:T=None, eps:f=1e-05",
       "Gives the last axes mean 0 and variance 1, then scales and shifts.",
       "layer_norm(randn(2, 4), (4,))", "",
       ts_layer_norm (s, a[0].t, a[1].ints, a[2].t, a[3].t, a[4].f));
TS_OP (rms_norm, "input:T, normalized_shape:I, weight:T=None, eps:f=None",
       "Divides the last axes by their root mean square, then scales.",
       "rms_norm(randn(2, 4), (4,))", "",
       ts_rms_norm (s, a[0].t, a[1].ints, a[2].t,
                    a[3].given                    ? a[3].f
                    : a[0].t->dtype == TS_FLOAT64 ? DBL_EPSILON
                                                  : FLT_EPSILON));
TS_OP (group_norm, "input:T, num_groups:i, weight:T=None, bias:T=None, eps:f=1e-05",
       "Normalises groups of channels in each sample.", "group_norm(randn(1, 4, 3), 2)", "",
       ts_group_norm (s, a[0].t, a[1].i, a[2].t, a[3].t, a[4].f));

static void
follow_statistic (TsScope *s, TsTensor *running, TsTensor *own, double momentum)
{
  ts_copy_ (s, running,
            ts_lerp (s, running,
                     ts_to_dtype (s, ts_mean (s, own, TS_INTS (0), false), running->dtype),
                     ts_scalar (s, momentum)));
}

TsTensor *
ts_instance_norm (TsScope *s, TsTensor *x, TsTensor *running_mean, TsTensor *running_var,
                  TsTensor *weight, TsTensor *bias, bool uses_input, double momentum, double eps)
{
  TS_ENTER (s);
  if (!uses_input)
    return ts_batch_norm (s, x, running_mean, running_var, weight, bias, false, momentum, eps);
  if (!ts_need_rank (s, x, "the input", 3, TS_MAX_RANK) || ts_count_over (x, ~(uint64_t) 3) == 1)
    return ts_fail (s, "it needs more than one value for each channel, but the shape is %s",
                    TS_SHOW (x));

  TsTensor *out = ts_group_norm (s, x, x->shape[1], weight, bias, eps);
  if (ts_per_channel (s, running_mean, "running_mean", x))
    follow_statistic (s, running_mean,
                      ts_mean (s, ts_flatten (s, ts_detach (s, x), 2, -1), TS_INTS (2), false),
                      momentum);
  if (ts_per_channel (s, running_var, "running_var", x))
    follow_statistic (s, running_var,
                      ts_var (s, ts_flatten (s, ts_detach (s, x), 2, -1), TS_INTS (2), 1, false),
                      momentum);
  return ts_scope_failed (s) ? NULL : out;
}

TS_OP (instance_norm,
       "input:T, running_mean:T=None, running_var:T=None, weight:T=None, bias:T=None, "
       "use_input_stats:b=True, momentum:f=0.1, eps:f=1e-05",
       "Normalises each channel of each sample.", "instance_norm(randn(1, 2, 4))", "",
       ts_instance_norm (s, a[0].t, a[1].t, a[2].t, a[3].t, a[4].t, a[5].b, a[6].f, a[7].f));
