/* Softmax and what is built on it. Each row kernel stands in for a composition, which serves other
 * dtypes, very long rows and gradients of gradients. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Networks"

/* What to subtract before exp. An infinite maximum would turn a whole row into NaN. */
static TsTensor *
find_shift (TsScope *s, TsTensor *x, TsInts dims)
{
  if (!x || ts_tensor_get_numel (x) == 0)
    return ts_sum (s, ts_detach (s, x), dims, true);
  return TS_COMPUTE (s, "m -> select(abs(m) == inf, 0, m)",
                     ts_amax (s, ts_detach (s, x), dims, true));
}

static TsTensor *
widen (TsScope *s, TsTensor *x)
{
  return ts_need_real (s, x) ? ts_to_dtype (s, x, x->dtype == TS_FLOAT64 ? TS_FLOAT64 : TS_FLOAT32)
                             : NULL;
}

TsTensor *
ts_logsumexp (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  TS_ENTER (s);

  TsTensor *wide = widen (s, x), *shift = find_shift (s, wide, dims);
  TsTensor *total = ts_sum (s, TS_COMPUTE (s, "x, m -> exp(x - m)", wide, shift), dims, true);
  TsTensor *out = TS_COMPUTE (s, "total, m -> log(total) + m", total, shift);

  out = ts_reshape_reduced (s, out, x, ts_resolve_axes (s, dims, x->rank), keepdim);
  return ts_dtype_is_float (x->dtype) ? ts_to_dtype (s, out, x->dtype) : out;
}

/* Through y = softmax (scale x), in operations that can be differentiated in turn. */
static TsTensor *
softmax_gradient (TsScope *s, TsTensor *y, TsTensor *g, double scale)
{
  return TS_COMPUTE (s, "y, g, dot, scale -> scale * y * (g - dot)", y, g,
                     ts_sum (s, ts_mul (s, y, g), TS_INTS (-1), true), ts_scalar (s, scale));
}

static TsTensor *
rows_gradient (TsScope *s, TsFlow *f)
{
  TsRowsCommand c = *(const TsRowsCommand *) f->attributes;
  TsTensor *y = ts_flow_output (s, f);
  bool logarithm = c.kernel == TS_ROWS_LOG_SOFTMAX;

  if (ts_is_recording (s) && logarithm)
    return TS_COMPUTE (s, "y, g, total -> g - exp(y) * total", y, f->g,
                       ts_sum (s, f->g, TS_INTS (-1), true));
  if (ts_is_recording (s))
    return softmax_gradient (s, y, f->g, c.scale);
  c.kernel = logarithm ? TS_ROWS_LOG_SOFTMAX_GRADIENT : TS_ROWS_SOFTMAX_GRADIENT;
  c.x = y;
  c.a = f->g;
  return ts_prim_rows (s, &c, false);
}

/* Along the last axis. If `causal`, row i of each matrix keeps its first i + 1 elements. */
static TsTensor *
normalize_rows (TsScope *s, TsTensor *x, bool logarithm, double scale, bool causal)
{
  if (ts_scope_failed (s))
    return NULL;

  TsRowsCommand c = { logarithm ? TS_ROWS_LOG_SOFTMAX : TS_ROWS_SOFTMAX,
                      .length = x->rank ? x->shape[x->rank - 1] : 1, .x = x, .scale = (float) scale,
                      .causal = causal ? x->shape[x->rank - 2] : 0 };
  if (ts_prim_has_rows (x, c.length)) {
    TsTensor *out = ts_prim_rows (s, &c, false);

    return TS_RECORD (s, out, logarithm ? "log_softmax" : "softmax", rows_gradient, TS_INPUTS (x),
                      TS_ATTRIBUTES (c));
  }
  if (causal) {
    TsTensor *all = ts_ones_like (s, ts_prim_new (s, x->storage->device, TS_BOOL,
                                                  (TsInts){ x->shape + x->rank - 2, 2 }, NULL));

    x = ts_where (s, ts_tril (s, all, 0), ts_mul (s, x, ts_scalar (s, scale)),
                  ts_scalar (s, -INFINITY));
  } else if (scale != 1)
    x = ts_mul (s, x, ts_scalar (s, scale));
  x = ts_sub (s, x, find_shift (s, x, TS_INTS (-1)));

  TsTensor *e = ts_exp (s, x), *total = ts_sum (s, e, TS_INTS (-1), true);
  return logarithm ? ts_sub (s, x, ts_log (s, total)) : ts_div (s, e, total);
}

static TsTensor *
normalize_axis (TsScope *s, TsTensor *x, TsInts dims, bool logarithm)
{
  if (!ts_need_float (s, x, "the input") || dims.n > 1)
    return ts_fail (s, "dim must be one axis or None, not %s", ts_show (dims));
  if (dims.n == 0)
    return ts_reshape (s, normalize_axis (s, ts_flatten (s, x, 0, -1), TS_INTS (0), logarithm),
                       TS_SHAPE (x));

  bool last = ts_resolve_axis (s, dims.v[0], x->rank) >= x->rank - 1;
  TsTensor *out = normalize_rows (s, widen (s, last ? x : ts_transpose (s, x, dims.v[0], -1)),
                                  logarithm, 1, false);
  return ts_to_dtype (s, last ? out : ts_transpose (s, out, dims.v[0], -1), x->dtype);
}

TsTensor *
ts_softmax (TsScope *s, TsTensor *x, TsInts dims)
{
  TS_ENTER (s);
  return normalize_axis (s, x, dims, false);
}

TsTensor *
ts_log_softmax (TsScope *s, TsTensor *x, TsInts dims)
{
  TS_ENTER (s);
  return normalize_axis (s, x, dims, true);
}

/* A row that the mask leaves nothing of attends to nothing, and gives zeros. */
static TsTensor *
weigh_masked (TsScope *s, TsTensor *scores, TsTensor *mask, double scale)
{
  TsTensor *lowest = ts_scalar (s, -INFINITY), *zero = ts_scalar (s, 0);

  scores = ts_mul (s, scores, ts_scalar (s, scale));
  scores = mask->dtype == TS_BOOL ? ts_where (s, mask, scores, lowest) : ts_add (s, scores, mask);

  TsTensor *blind = ts_all (s, ts_eq (s, scores, lowest), TS_INTS (-1), true);
  return ts_where (s, blind, zero,
                   normalize_rows (s, ts_where (s, blind, zero, scores), false, 1, false));
}

static TsTensor *
weigh (TsScope *s, TsTensor *query, TsTensor *key, TsTensor *mask, double scale, bool causal)
{
  TsTensor *scores = ts_multiply (s, query, ts_transpose (s, key, -2, -1), NULL, NULL);

  return mask ? weigh_masked (s, scores, mask, scale)
              : normalize_rows (s, scores, false, scale, causal);
}

static TsTensor *
attention_gradient (TsScope *s, TsFlow *f)
{
  TsAttentionCommand c = *(const TsAttentionCommand *) f->attributes;

  if (f->memo[f->input])
    return f->memo[f->input];
  c.q = ts_flow_input (s, f, 0);
  c.k = ts_flow_input (s, f, 1);
  c.v = ts_flow_input (s, f, 2);
  c.out = f->g;
  if (!ts_is_recording (s)) {
    ts_prim_attend (s, &c);
    memcpy (f->memo, c.gradients, sizeof c.gradients);
    return f->memo[f->input];
  }

  TsTensor *weights = weigh (s, c.q, c.k, NULL, c.scale, c.causal);
  TsTensor *scores =
      softmax_gradient (s, weights, ts_matmul (s, f->g, ts_transpose (s, c.v, -2, -1)), c.scale);

  f->memo[0] = ts_matmul (s, scores, c.k);
  f->memo[1] = ts_matmul (s, ts_transpose (s, scores, -2, -1), c.q);
  f->memo[2] = ts_matmul (s, ts_transpose (s, weights, -2, -1), f->g);
  return f->memo[f->input];
}

static TsTensor *
attend_fused (TsScope *s, TsTensor *const qkv[3], double scale, bool causal)
{
  TsAttentionCommand settings = { .scale = (float) scale, .causal = causal };
  TsTensor *out =
      ts_prim_attend (s, &(TsAttentionCommand){ qkv[0], qkv[1], qkv[2], .scale = settings.scale,
                                                .causal = causal });

  return TS_RECORD (s, out, "attention", attention_gradient, TS_INPUTS (qkv[0], qkv[1], qkv[2]),
                    TS_ATTRIBUTES (settings));
}

TsTensor *
ts_scaled_dot_product_attention (TsScope *s, TsTensor *query, TsTensor *key, TsTensor *value,
                                 TsTensor *mask, double dropout_p, bool is_causal, double scale)
{
  TS_ENTER (s);

  TsTensor *qkv[] = { query, key, value };
  for (int i = 0; i < 3; i++)
    if (!ts_need_rank (s, qkv[i], (const char *[]){ "the query", "the key", "the value" }[i], 2,
                       TS_MAX_RANK)
        || !ts_need_float (s, qkv[i], "each operand") || !ts_need_same_dtype (s, query, qkv[i]))
      return NULL;
  if (query->shape[query->rank - 1] != key->shape[key->rank - 1]
      || key->shape[key->rank - 2] != value->shape[value->rank - 2])
    return ts_fail (s, "the query %s, key %s and value %s do not fit together", TS_SHOW (query),
                    TS_SHOW (key), TS_SHOW (value));
  if (mask && is_causal)
    return ts_fail (s, "give attn_mask or is_causal, not both");
  if (isnan (scale))
    scale = 1 / sqrt ((double) query->shape[query->rank - 1]);
  for (int i = 0; i < 3; i++)
    qkv[i] = widen (s, qkv[i]);
  if (!ts_broadcast_matrices (s, qkv, 3))
    return NULL;
  if (!mask && dropout_p == 0 && ts_prim_has_attention (qkv))
    return ts_to_dtype (s, attend_fused (s, qkv, scale, is_causal), query->dtype);

  TsTensor *weights = weigh (s, qkv[0], qkv[1], mask, scale, is_causal);
  if (weights && weights->node && s->flags & TS_SCOPE_TRACE)
    weights->node->operation = "attention weights"; /* by which a trace finds them */
  weights = ts_dropout (s, weights, dropout_p, true, true);
  return ts_to_dtype (
      s, mask ? ts_matmul (s, weights, qkv[2]) : ts_multiply (s, weights, qkv[2], NULL, qkv[0]),
      query->dtype);
}

/* Repeats each head of a key or a value for the query's heads that share it. */
static TsTensor *
share_heads (TsScope *s, TsTensor *x, const TsTensor *query, bool is_grouped)
{
  if (!is_grouped)
    return x;
  if (x->rank < 3 || query->rank < 3 || x->shape[x->rank - 3] == 0
      || query->shape[query->rank - 3] % x->shape[x->rank - 3])
    return ts_fail (s, "the heads of %s do not divide those of the query, %s", TS_SHOW (x),
                    TS_SHOW (query));

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  shape.v[shape.n - 3] = query->shape[query->rank - 3] / x->shape[x->rank - 3];
  if (!ts_need_room (s, shape.n + 1))
    return NULL;
  memmove (shape.v + 1, shape.v, shape.n++ * sizeof *shape.v);
  memcpy (shape.v, x->shape, (x->rank - 2) * sizeof *shape.v);
  return ts_flatten (s, ts_expand (s, ts_unsqueeze (s, x, -3), TS_AS_INTS (shape)), -4, -3);
}

TS_OP (softmax, "input:T, dim:I?, dtype:d=None",
       "exp(x) divided by its sum along an axis, or over everything if dim is None.",
       "softmax(arange(3.0), 0)", "C softmax; D softmax",
       ts_softmax (s, ts_to_dtype (s, a[0].t, a[2].dtype), a[1].ints));
TS_OP (log_softmax, "input:T, dim:I?, dtype:d=None", "The logarithm of softmax, without overflow.",
       "log_softmax(arange(3.0), 0)", "D logsoftmax",
       ts_log_softmax (s, ts_to_dtype (s, a[0].t, a[2].dtype), a[1].ints));
TS_OP (logsumexp, "input:T, dim:I=None, keepdim:b=False",
       "log(sum(exp(x))) over axes, without overflow.", "logsumexp(arange(3.0), 0)", "D logsumexp",
       ts_logsumexp (s, a[0].t, a[1].ints, a[2].b));
TS_OP (scaled_dot_product_attention,
       "query:T, key:T, value:T, attn_mask:T=None, dropout_p:f=0.0, is_causal:b=False, "
       "scale:f=None, enable_gqa:b=False",
       "softmax(query @ key.T * scale) @ value, over the last two axes.",
       "q = randn(4, 8); scaled_dot_product_attention(q, q, q, is_causal=True)", "",
       ts_scaled_dot_product_attention (s, a[0].t, share_heads (s, a[1].t, a[0].t, a[7].b),
                                        share_heads (s, a[2].t, a[0].t, a[7].b), a[3].t, a[4].f,
                                        a[5].b, a[6].given ? a[6].f : NAN));
