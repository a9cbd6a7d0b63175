/* Losses. `reduction` is "mean", "sum" or "none", and a weight may be NULL. */
#include "ops/rule.h"

#define FAMILY "Losses"
#define REDUCTION ", reduction:s='mean'"

typedef enum { MEAN, SUM, NONE } Reduction;

static Reduction
choose_reduction (TsScope *s, const char *reduction)
{
  return MAX (
      ts_choose (s, "reduction", reduction, (const char *[]){ "mean", "sum", "none", NULL }), 0);
}

static TsTensor *
finish (TsScope *s, TsTensor *losses, TsTensor *weight, const char *reduction)
{
  Reduction kind = choose_reduction (s, reduction);

  losses = weight ? ts_mul (s, losses, weight) : losses;
  return kind == NONE ? losses : (kind == MEAN ? ts_mean : ts_sum) (s, losses, TS_NO_INTS, false);
}

/* Broadcasting here is nearly always a mistake, such as [n, 1] against [n]. */
static bool
need_pair (TsScope *s, TsTensor *x, TsTensor *target, bool strict)
{
  if (!ts_ints_equal (TS_SHAPE (x), TS_SHAPE (target)) && strict)
    return ts_fail (s, "the input has shape %s, but the target %s", TS_SHOW (x), TS_SHOW (target));
  if (!ts_ints_equal (TS_SHAPE (x), TS_SHAPE (target)))
    ts_scope_notice (s, "%s: the shapes %s and %s differ, so they are broadcast", s->operation,
                     TS_SHOW (x), TS_SHOW (target));
  return ts_need_float (s, x, "the input") && ts_need_real (s, target);
}

TsTensor *
ts_mse_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction)
{
  TS_ENTER (s);
  need_pair (s, x, target, false);
  return finish (s, TS_COMPUTE (s, "x, t -> d = x - t; d * d", x, target), NULL, reduction);
}

TsTensor *
ts_l1_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction)
{
  TS_ENTER (s);
  need_pair (s, x, target, false);
  return finish (s, TS_COMPUTE (s, "x, t -> abs(x - t)", x, target), NULL, reduction);
}

TsTensor *
ts_huber_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction, double delta)
{
  TS_ENTER (s);
  if (!need_pair (s, x, target, false) || !(delta > 0))
    return ts_fail (s, "delta must be above 0, not %g", delta);
  return finish (
      s,
      TS_COMPUTE (s, "x, t, k -> d = abs(x - t); select(d < k, 0.5 * d * d, k * (d - 0.5 * k))", x,
                  target, ts_scalar (s, delta)),
      NULL, reduction);
}

TsTensor *
ts_binary_cross_entropy (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight,
                         const char *reduction)
{
  static const TsRule rule = { "binary_cross_entropy",
                               TS_RULE_FLOAT,
                               "x, t -> (t - 1) * max(log1p(-x), -100) - t * max(log(x), -100)",
                               { "x, t, y, g -> g * (x - t) / max(x * (1 - x), 1e-12)",
                                 "x, t, y, g -> g * (log1p(-x) - log(x))" } };

  TS_ENTER (s);
  need_pair (s, x, target, true);
  if (ts_is_any (s, TS_COMPUTE (s, "x, t -> (x < 0) + (x > 1) + (t < 0) + (t > 1)",
                                ts_detach (s, x), ts_detach (s, target))))
    return ts_fail (s, "the input and the target must be from 0 to 1; for logits, use "
                       "binary_cross_entropy_with_logits");
  return finish (s, TS_APPLY (s, rule, x, target), weight, reduction);
}

TsTensor *
ts_binary_cross_entropy_with_logits (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight,
                                     const char *reduction, TsTensor *pos_weight)
{
  static const TsRule rule = {
    "binary_cross_entropy_with_logits",
    TS_RULE_FLOAT,
    "x, t, p -> (1 - t) * x + (1 + (p - 1) * t) * (log1p(exp(-abs(x))) - min(x, 0))",
    { "x, t, p, y, g -> g * ((p * t + 1 - t) / (1 + exp(-x)) - p * t)",
      "x, t, p, y, g -> g * ((p - 1) * (log1p(exp(-abs(x))) - min(x, 0)) - x)" }
  };

  TS_ENTER (s);
  need_pair (s, x, target, true);
  return finish (s, TS_APPLY (s, rule, x, target, pos_weight ? pos_weight : ts_integer (s, 1)),
                 weight, reduction);
}

/* The axis of the classes, once the labels and weights are seen to fit. */
static int
check_classes (TsScope *s, TsTensor *x, TsTensor *labels, TsTensor *weight)
{
  int axis = x->rank > 1;
  TsShape expected = { 0 };

  if (!ts_need_float (s, x, "the input") || !ts_need_rank (s, x, "the input", 1, TS_MAX_RANK))
    return -1;
  for (int i = 0; i < x->rank; i++)
    if (i != axis)
      expected.v[expected.n++] = x->shape[i];
  if (labels && !ts_ints_equal (TS_SHAPE (labels), TS_AS_INTS (expected)))
    ts_fail (s, "an input of shape %s needs a target of shape %s, not %s", TS_SHOW (x),
             ts_show (TS_AS_INTS (expected)), TS_SHOW (labels));
  if (labels)
    ts_need_index (s, labels, "a target of classes");
  if (weight && !ts_ints_equal (TS_SHAPE (weight), (TsInts){ x->shape + axis, 1 }))
    ts_fail (s, "the weight has shape %s, but there are %" PRId64 " classes", TS_SHOW (weight),
             x->shape[axis]);
  return ts_scope_failed (s) ? -1 : axis;
}

static TsTensor *
weigh_classes (TsScope *s, TsTensor *x, TsTensor *weight, int axis)
{
  return weight && x ? ts_mul (s, x, ts_lay_along (s, weight, axis, x->rank)) : x;
}

static TsTensor *
pick_labels (TsScope *s, TsTensor *log_p, TsTensor *labels, int axis, TsTensor *weight,
             int64_t ignore_index, Reduction kind, double smoothing)
{
  TsTensor *zero = ts_integer (s, 0), *counted = ts_ne (s, labels, ts_integer (s, ignore_index));
  TsTensor *at = ts_unsqueeze (s, ts_where (s, counted, labels, zero), axis),
           *weighted = weigh_classes (s, log_p, weight, axis);
  TsTensor *scores = ts_squeeze (s, ts_gather (s, weighted, axis, at), TS_INTS (axis));

  if (smoothing > 0)
    scores =
        ts_lerp (s, scores, ts_mean (s, weighted, TS_INTS (axis), false), ts_scalar (s, smoothing));

  TsTensor *losses = ts_where (s, counted, ts_neg (s, scores), zero);
  if (kind != MEAN)
    return kind == SUM ? ts_sum (s, losses, TS_NO_INTS, false) : losses;
  if (weight)
    counted = ts_mul (s, ts_flatten (s, counted, 0, -1),
                      ts_index_select (s, weight, 0, ts_flatten (s, at, 0, -1)));
  return ts_div (s, ts_sum (s, losses, TS_NO_INTS, false), ts_sum (s, counted, TS_NO_INTS, false));
}

TsTensor *
ts_nll_loss (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight, int64_t ignore_index,
             const char *reduction)
{
  TS_ENTER (s);

  int axis = check_classes (s, x, target, weight);
  return axis < 0 ? NULL
                  : pick_labels (s, x, target, axis, weight, ignore_index,
                                 choose_reduction (s, reduction), 0);
}

/* Saved are each row's logsumexp and, for a mean, the number of rows that count. */
static TsTensor *
cross_entropy_gradient (TsScope *s, TsFlow *f)
{
  TsRowsCommand c = *(const TsRowsCommand *) f->attributes;

  c.kernel = TS_ROWS_CROSS_ENTROPY_GRADIENT;
  c.x = ts_flow_input (s, f, 0);
  c.a = ts_flow_input (s, f, 1);
  c.b = f->node->saved[1] ? ts_div (s, f->g, f->node->saved[1]) : f->g;
  c.c = f->node->saved[0];
  if (!ts_is_recording (s))
    return ts_prim_rows (s, &c, false);

  TsTensor *labels = ts_unsqueeze (s, c.a, 1);
  return TS_COMPUTE (s, "p, hit, counted, g -> select(counted, g * (p - hit), 0)",
                     ts_softmax (s, c.x, TS_INTS (1)),
                     ts_eq (s, labels, ts_count_to (s, c.length, labels)),
                     ts_ne (s, labels, ts_integer (s, c.ignored)), ts_unsqueeze (s, c.b, -1));
}

static TsTensor *
fuse_cross_entropy (TsScope *s, TsTensor *x, TsTensor *labels, int64_t ignore_index, Reduction kind)
{
  TsRowsCommand c = { TS_ROWS_CROSS_ENTROPY, .length = x->shape[1], .x = x, .a = labels,
                      .ignored = ignore_index };
  TsTensor *pairs = ts_prim_rows (s, &c, true);

  if (kind != NONE)
    pairs = ts_sum (s, pairs, TS_INTS (0), false);

  TsTensor *total = ts_select (s, pairs, -1, 0),
           *count = kind == MEAN ? ts_select (s, pairs, -1, 1) : NULL;
  TsTensor *out = ts_detach (s, kind == MEAN ? ts_div (s, total, count) : ts_clone (s, total));
  return TS_RECORD (s, out, "cross_entropy", cross_entropy_gradient, TS_INPUTS (x, labels),
                    TS_ATTRIBUTES (c), .saved = { c.extra, count });
}

TsTensor *
ts_cross_entropy (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight, int64_t ignore_index,
                  const char *reduction, double smoothing)
{
  TS_ENTER (s);

  bool soft = ts_dtype_is_float (target->dtype) && ts_ints_equal (TS_SHAPE (x), TS_SHAPE (target));
  Reduction kind = choose_reduction (s, reduction);
  int axis = check_classes (s, x, soft ? NULL : target, weight);

  if (axis < 0 || !(smoothing >= 0 && smoothing <= 1))
    return ts_fail (s, "label_smoothing must be from 0 to 1, not %g", smoothing);
  if (!soft && !weight && smoothing == 0 && x->rank == 2 && ts_prim_has_rows (x, x->shape[1]))
    return fuse_cross_entropy (s, x, target, ignore_index, kind);

  TsTensor *log_p = ts_log_softmax (s, x, TS_INTS (axis));
  if (!soft)
    return pick_labels (s, log_p, target, axis, weight, ignore_index, kind, smoothing);

  TsTensor *terms = TS_COMPUTE (
      s, "l, t, keep, floor -> -l * (t * keep + floor)", weigh_classes (s, log_p, weight, axis),
      target, ts_scalar (s, 1 - smoothing), ts_scalar (s, smoothing / (double) x->shape[axis]));
  return finish (s, ts_sum (s, terms, TS_INTS (axis), false), NULL, reduction);
}

TS_OP (mse_loss, "input:T, target:T" REDUCTION, "The squared difference.",
       "mse_loss(ones(3), arange(3.0))", "D mseLoss", ts_mse_loss (s, a[0].t, a[1].t, a[2].s));
TS_OP (l1_loss, "input:T, target:T" REDUCTION, "The absolute difference.",
       "l1_loss(ones(3), arange(3.0))", "", ts_l1_loss (s, a[0].t, a[1].t, a[2].s));
TS_OP (huber_loss, "input:T, target:T" REDUCTION ", delta:f=1.0",
       "Squared near the target, and linear beyond delta.", "huber_loss(zeros(3), arange(3.0))", "",
       ts_huber_loss (s, a[0].t, a[1].t, a[2].s, a[3].f));
TS_OP (binary_cross_entropy, "input:T, target:T, weight:T=None" REDUCTION,
       "The cross-entropy of probabilities.",
       "binary_cross_entropy(tensor([0.9, 0.2]), tensor([1.0, 0]))", "D bceLoss",
       ts_binary_cross_entropy (s, a[0].t, a[1].t, a[2].t, a[3].s));
TS_OP (binary_cross_entropy_with_logits,
       "input:T, target:T, weight:T=None" REDUCTION ", pos_weight:T=None",
       "binary_cross_entropy of sigmoid(input), without overflow.",
       "binary_cross_entropy_with_logits(tensor([2.0, -1]), tensor([1.0, 0]))", "",
       ts_binary_cross_entropy_with_logits (s, a[0].t, a[1].t, a[2].t, a[3].s, a[4].t));
TS_OP (nll_loss, "input:T, target:T, weight:T=None, ignore_index:i=-100" REDUCTION,
       "Minus the log-probability of each target class.",
       "nll_loss(log_softmax(randn(2, 3), 1), tensor([2, 0]))", "D nllLoss",
       ts_nll_loss (s, a[0].t, a[1].t, a[2].t, a[3].i, a[4].s));
TS_OP (cross_entropy,
       "input:T, target:T, weight:T=None, ignore_index:i=-100" REDUCTION ", label_smoothing:f=0.0",
       "nll_loss of log_softmax along axis 1.", "cross_entropy(randn(2, 3), tensor([2, 0]))",
       "D crossEntropyLoss", ts_cross_entropy (s, a[0].t, a[1].t, a[2].t, a[3].i, a[4].s, a[5].f));

TsTensor *
ts_smooth_l1_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction, double beta)
{
  TS_ENTER (s);
  if (!(beta >= 0))
    return ts_fail (s, "beta must be 0 or more, not %g", beta);
  return beta == 0 ? ts_l1_loss (s, x, target, reduction)
                   : ts_div (s, ts_huber_loss (s, x, target, reduction, beta), ts_scalar (s, beta));
}

TsTensor *
ts_kl_div (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction, bool log_target)
{
  TS_ENTER (s);
  need_pair (s, x, target, false);

  TsTensor *losses = log_target
                         ? TS_COMPUTE (s, "x, t -> exp(t) * (t - x)", x, target)
                         : TS_COMPUTE (s, "x, t -> t * (log(select(t == 0, 1, t)) - x)", x, target);
  if (!g_str_equal (reduction, "batchmean"))
    return finish (s, losses, NULL, reduction);
  return ts_div (s, finish (s, losses, NULL, "sum"), ts_integer (s, x->rank ? x->shape[0] : 1));
}

TS_OP (smooth_l1_loss, "input:T, target:T" REDUCTION ", beta:f=1.0",
       "huber_loss divided by its delta, which is beta.", "smooth_l1_loss(zeros(3), arange(3.0))",
       "", ts_smooth_l1_loss (s, a[0].t, a[1].t, a[2].s, a[3].f));
TS_OP (kl_div, "input:T, target:T" REDUCTION ", log_target:b=False",
       "The Kullback-Leibler divergence of log-probabilities from the target; use 'batchmean'.",
       "kl_div(rand(2, 3).log_softmax(1), ones(2, 3) / 3, reduction='batchmean')", "",
       ts_kl_div (s, a[0].t, a[1].t, a[2].s, a[3].b));

TsTensor *
ts_margin_ranking_loss (TsScope *s, TsTensor *x, TsTensor *other, TsTensor *target, double margin,
                        const char *reduction)
{
  TS_ENTER (s);
  need_pair (s, x, other, false);
  need_pair (s, x, target, false);
  return finish (
      s,
      ts_clamp_min (s, ts_sub (s, ts_scalar (s, margin), ts_mul (s, target, ts_sub (s, x, other))),
                    ts_integer (s, 0)),
      NULL, reduction);
}

TsTensor *
ts_pairwise_distance (TsScope *s, TsTensor *x, TsTensor *other, double p, double eps, bool keepdim)
{
  TS_ENTER (s);
  return ts_norm (s, ts_add (s, ts_sub (s, x, other), ts_scalar (s, eps)), p, TS_INTS (-1),
                  keepdim);
}

static TsTensor *
compare_triplets (TsScope *s, const TsArg *a)
{
  TsTensor *near = ts_pairwise_distance (s, a[0].t, a[1].t, a[4].f, a[5].f, false);
  TsTensor *far = ts_pairwise_distance (s, a[0].t, a[2].t, a[4].f, a[5].f, false);

  if (a[6].b)
    far = ts_minimum (s, far, ts_pairwise_distance (s, a[1].t, a[2].t, a[4].f, a[5].f, false));
  return finish (
      s,
      ts_clamp_min (s, ts_sub (s, ts_add (s, near, ts_scalar (s, a[3].f)), far), ts_integer (s, 0)),
      NULL, a[7].s);
}

TS_OP (margin_ranking_loss, "input1:T, input2:T, target:T, margin:f=0" REDUCTION,
       "How far input1 - input2, times a target of 1 or -1, falls short of the margin.",
       "margin_ranking_loss(zeros(2), ones(2), ones(2))", "",
       ts_margin_ranking_loss (s, a[0].t, a[1].t, a[2].t, a[3].f, a[4].s));
TS_OP (pairwise_distance, "x1:T, x2:T, p:f=2, eps:f=1e-06, keepdim:b=False",
       "The distance between each row and its partner.", "pairwise_distance(eye(2), zeros(2, 2))",
       "", ts_pairwise_distance (s, a[0].t, a[1].t, a[2].f, a[3].f, a[4].b));
TS_OP (triplet_margin_loss,
       "anchor:T, positive:T, negative:T, margin:f=1.0, p:f=2, eps:f=1e-06, swap:b=False" REDUCTION,
       "How far the negative falls short of being the margin further away than the positive.",
       "triplet_margin_loss(eye(2), ones(2, 2), zeros(2, 2))", "", compare_triplets (s, a));
