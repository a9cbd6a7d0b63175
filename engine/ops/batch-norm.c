/* Batch norm, as one node: each way it sums over the batch once, and then maps. */
#include "core/hot-formulas.h"
#include "ops/define.h"
#include "ops/normalization-private.h"

#define FAMILY "Networks"
#define OVER_BATCH (~(uint64_t) 2) /* every axis but the channels' */

typedef struct {
  double eps;
  bool training;
} Settings;

TsTensor *
ts_per_channel (TsScope *s, TsTensor *vector, const char *what, TsTensor *x)
{
  if (vector && !ts_ints_equal (TS_SHAPE (vector), (TsInts){ x->shape + 1, 1 }))
    return ts_fail (s, "%s has shape %s, but the input has %" PRId64 " channels", what,
                    TS_SHOW (vector), x->shape[1]);
  return vector ? ts_lay_along (s, vector, 1, x->rank) : NULL;
}

static TsShape
list_other_axes (const TsTensor *x)
{
  TsShape dims = { x->rank - 1 };

  for (int i = 1; i < dims.n; i++)
    dims.v[i] = i + 1;
  return dims;
}

/* Without `g`, each channel's mean and variance. With it, the sums of g and of g (x - mean). They
 * keep x's rank. */
static void
sum_channels (TsScope *s, TsTensor *x, TsTensor *g, TsTensor *mean, TsTensor *sums[2])
{
  TsShape dims = list_other_axes (x);

  if (!ts_is_recording (s) && ts_prim_moments (s, x, g, mean, sums))
    return;
  if (g) {
    sums[0] = ts_sum (s, g, TS_AS_INTS (dims), true);
    sums[1] =
        ts_sum (s, TS_COMPUTE (s, "g, x, m -> g * (x - m)", g, x, mean), TS_AS_INTS (dims), true);
  } else {
    sums[0] = ts_mean (s, x, TS_AS_INTS (dims), true);
    sums[1] = ts_mean (s, TS_COMPUTE (s, "x, m -> d = x - m; d * d", x, sums[0]), TS_AS_INTS (dims),
                       true);
  }
}

static TsTensor *
find_scale (TsScope *s, TsTensor *variance, TsTensor *weight, double eps)
{
  return TS_COMPUTE (s, "v, w, e -> w / sqrt(v + e)", variance, weight ?: ts_scalar (s, 1),
                     ts_scalar (s, eps));
}

static TsTensor *
batch_norm_gradient (TsScope *s, TsFlow *f)
{
  const Settings *settings = f->attributes;
  TsTensor *x = ts_flow_input (s, f, 0), *g = f->g;
  TsTensor *own[2] = { f->node->saved[0], f->node->saved[1] }, **sums = f->memo;

  if (!x)
    return NULL;
  if (settings->training && ts_is_recording (s))
    sum_channels (s, x, NULL, NULL, own);
  if (!sums[0] && (f->input > 0 || settings->training))
    sum_channels (s, x, g, own[0], sums);
  if (f->input > 0)
    return f->input == 2 ? sums[0] : find_scale (s, own[1], sums[1], settings->eps);

  TsTensor *scale = find_scale (s, own[1], ts_flow_input (s, f, 1), settings->eps);
  if (!settings->training)
    return ts_mul (s, g, scale);

  TsTensor *count = ts_scalar (s, (double) ts_count_over (x, OVER_BATCH));
  TsTensor *slope = TS_COMPUTE (s, "t, v, e, n -> t / (n * (v + e))", sums[1], own[1],
                                ts_scalar (s, settings->eps), count);
  TsTensor *inputs[] = { x, g, own[0], scale, ts_div (s, sums[0], count), slope };
  const TsFormula *formula = ts_formula_get (TS_FORMULA_BATCH_NORM_GRADIENT);

  if (!f->may_reuse_g || memcmp (g->strides, x->strides, x->rank * sizeof (int64_t)) != 0)
    return ts_compute (s, formula, inputs);
  return ts_formula_run (s, formula, g->dtype, inputs, &g, NULL) ? g : NULL;
}

static void
track (TsScope *s, TsTensor *running, TsTensor *value, double factor, double momentum)
{
  if (!running)
    return;
  running = ts_detach (s, running);
  ts_copy_ (s, running,
            TS_COMPUTE (s, "old, x, k, m -> (1 - m) * old + m * k * x", running, value,
                        ts_scalar (s, factor), ts_scalar (s, momentum)));
}

/* The statistics that were used go into `own`. */
static TsTensor *
normalize (TsScope *s, TsTensor *const inputs[3], TsTensor *const running[2], TsTensor *own[2],
           Settings settings, double momentum)
{
  TsTensor *x = inputs[0];
  double count = (double) ts_count_over (x, OVER_BATCH);

  if (settings.training) {
    sum_channels (s, x, NULL, NULL, own);
    track (s, running[0], own[0], 1, momentum);
    track (s, running[1], own[1], count / (count - 1), momentum);
  } else {
    for (int i = 0; i < 2; i++)
      own[i] = ts_clone (s, ts_to_dtype (s, running[i], x->dtype));
  }
  return TS_COMPUTE (s, TS_FORMULA_BATCH_NORM, x, own[0],
                     find_scale (s, own[1], inputs[1], settings.eps),
                     inputs[2] ?: ts_zeros_like (s, own[0]));
}

TsTensor *
ts_batch_norm (TsScope *s, TsTensor *x, TsTensor *running_mean, TsTensor *running_var,
               TsTensor *weight, TsTensor *bias, bool training, double momentum, double eps)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input") || !ts_need_rank (s, x, "the input", 2, TS_MAX_RANK))
    return NULL;

  TsTensor *running[] = { ts_per_channel (s, running_mean, "running_mean", x),
                          ts_per_channel (s, running_var, "running_var", x) };
  TsTensor *inputs[] = { x, ts_per_channel (s, weight, "the weight", x),
                         ts_per_channel (s, bias, "the bias", x) },
           *own[2] = { NULL };
  Settings settings = { eps, training };

  if (!training && (!running[0] || !running[1]))
    return ts_fail (s, "outside training it needs running_mean and running_var");
  if (training && ts_count_over (x, OVER_BATCH) == 1)
    return ts_fail (s, "training needs more than one value for each channel, but the shape is %s",
                    TS_SHOW (x));
  if (ts_scope_failed (s))
    return NULL;

  TsDType dtype = ts_result_type (inputs, 3);
  for (int i = 0; i < 3; i++)
    inputs[i] = inputs[i] ? ts_to_dtype (s, inputs[i], ts_compute_type (dtype)) : NULL;
  if (ts_scope_failed (s))
    return NULL;

  TsScopeFlags flags = s->flags;
  s->flags |= TS_SCOPE_NO_GRAD;
  TsTensor *out = normalize (s, inputs, running, own, settings, momentum);
  s->flags = flags;
  return ts_to_dtype (s,
                      TS_RECORD (s, out, "batch_norm", batch_norm_gradient, inputs, 3,
                                 TS_ATTRIBUTES (settings), .saved = { own[0], own[1] }),
                      dtype);
}

TS_OP (batch_norm,
       "input:T, running_mean:T?, running_var:T?, weight:T=None, bias:T=None, training:b=False, "
       "momentum:f=0.1, eps:f=1e-05",
       "Normalises each channel over the batch. Training updates the running statistics in place.",
       "batch_norm(randn(8, 2), None, None, training=True)", "",
       ts_batch_norm (s, a[0].t, a[1].t, a[2].t, a[3].t, a[4].t, a[5].b, a[6].f, a[7].f));
