/* Reductions over runs and groups of elements, made of sorting and scanning so that they run on
 * both back ends. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Indexing"

enum { SUM, PROD, MEAN, AMAX, AMIN };

/* x moved `reach` places up its last axis, with `fill` in the gap. */
static TsTensor *
shift_up (TsScope *s, TsTensor *x, int64_t reach, double fill)
{
  return ts_pad (s, x, TS_INTS (reach, -reach), "constant", fill);
}

/* The largest or smallest source of each place, with `start` where there is none. The last write of
 * a scatter wins, so the sources go in order. NaN must come last either way. */
static TsTensor *
scatter_extreme (TsScope *s, TsTensor *start, int64_t dim, TsTensor *index, TsTensor *source,
                 bool largest)
{
  TsTensor *order =
      ts_argsort (s,
                  largest ? source
                          : ts_sub (s, ts_integer (s, 0),
                                    ts_to_dtype (s, source, ts_compute_type (source->dtype))),
                  dim, false);

  return ts_scatter (s, start, dim, ts_gather (s, index, dim, order),
                     ts_gather (s, source, dim, order));
}

/* Equal extremes share the gradient evenly. The inputs are x, the index and the source. */
static TsTensor *
extreme_gradient (TsScope *s, TsFlow *f)
{
  int64_t dim = *(const int64_t *) f->attributes;
  TsTensor *out = ts_flow_output (s, f), *index = ts_flow_input (s, f, 1),
           *counts_own = f->node->saved[0];
  TsTensor *own = ts_to_dtype (s, ts_eq (s, ts_flow_input (s, f, 0), out), f->g->dtype);
  TsTensor *hits = ts_to_dtype (
      s, ts_eq (s, ts_flow_input (s, f, 2), ts_gather (s, out, dim, index)), f->g->dtype);
  TsTensor *share =
      ts_div (s, f->g, ts_scatter_add (s, own = ts_mul (s, own, counts_own), dim, index, hits));

  return f->input == 0 ? ts_mul (s, own, share)
                       : ts_mul (s, hits, ts_gather (s, share, dim, index));
}

/* The product of each place's sources. They are sorted by place, and each round doubles how many of
 * its neighbours an element has multiplied. */
static TsTensor *
scatter_product (TsScope *s, TsTensor *ones, int64_t dim, TsTensor *index, TsTensor *source)
{
  TsTensor *order = NULL,
           *places = ts_sort (s, ts_transpose (s, index, dim, -1), -1, false, &order);
  TsTensor *products = ts_gather (s, ts_transpose (s, source, dim, -1), -1, order);

  for (int64_t reach = 1; products && reach < products->shape[products->rank - 1]; reach *= 2) {
    TsTensor *is_same = ts_eq (s, places, shift_up (s, places, reach, -1));

    products = ts_mul (s, products,
                       ts_where (s, is_same, shift_up (s, products, reach, 1), ts_integer (s, 1)));
  }

  TsTensor *is_last = ts_ne (s, places, ts_pad (s, places, TS_INTS (-1, 1), "constant", -1));
  TsTensor *totals = ts_where (s, is_last, products, ts_integer (s, 0));
  TsTensor *spread = ts_scatter (s, ts_transpose (s, ones, dim, -1), -1, places, ts_integer (s, 0));
  return ts_transpose (s, ts_scatter_add (s, spread, -1, places, totals), dim, -1);
}

static TsTensor *
scatter_reduce (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source,
                const char *how, bool include_self)
{
  int kind =
      ts_choose (s, "reduce", how, (const char *[]){ "sum", "prod", "mean", "amax", "amin", NULL });

  if (!ts_need_real (s, x) || !ts_need_same_dtype (s, x, source)
      || !ts_need_rank (s, x, "the input", 1, TS_MAX_RANK)
      || !ts_need_rank (s, index, "the index", x->rank, x->rank)
      || !ts_need_rank (s, source, "the source", x->rank, x->rank))
    return NULL;

  TsTensor *zero = ts_integer (s, 0), *one = ts_integer (s, 1);
  TsTensor *counts =
      ts_scatter_add (s, ts_to_dtype (s, ts_zeros_like (s, x), TS_INT64), dim, index, one);
  TsTensor *counts_own =
      ts_logical_or (s, ts_logical_not (s, counts), ts_integer (s, include_self));
  for (int i = 0; i < index->rank; i++)
    source = ts_narrow (s, source, i, 0, index->shape[i]);
  if (ts_scope_failed (s) || ts_tensor_get_numel (index) == 0)
    return ts_clone (s, x);
  if (kind == PROD)
    return ts_mul (s, ts_where (s, counts_own, x, one),
                   scatter_product (s, ts_ones_like (s, x), dim, index, source));
  if (kind >= AMAX) {
    TsTensor *own = ts_detach (s, x);
    TsTensor *best = scatter_extreme (s, own, dim, index, ts_detach (s, source), kind == AMAX);

    return TS_RECORD (s,
                      ts_detach (s, include_self
                                        ? (kind == AMAX ? ts_maximum : ts_minimum) (s, own, best)
                                        : best),
                      "scatter_reduce", extreme_gradient, TS_INPUTS (x, index, source),
                      TS_ATTRIBUTES (dim), .saved = { counts_own });
  }

  TsTensor *total = ts_scatter_add (s, ts_to_dtype (s, ts_where (s, counts_own, x, zero), x->dtype),
                                    dim, index, source);
  if (kind == SUM)
    return total;
  return ts_to_dtype (
      s,
      (x->dtype <= TS_INT64 ? ts_floor_divide : ts_div) (s, total, ts_add (s, counts, counts_own)),
      x->dtype);
}

static TsTensor *
reduce_slices (TsScope *s, const TsArg *a)
{
  TsTensor *source = a[3].t;
  int axis = ts_resolve_axis (s, a[1].i, source->rank);

  /* It has the same rules for its shapes. */
  if (!ts_index_add (s, ts_detach (s, a[0].t), a[1].i, a[2].t, ts_detach (s, source)))
    return NULL;
  return scatter_reduce (
      s, a[0].t, axis,
      ts_expand (s, ts_lay_along (s, a[2].t, axis, source->rank), TS_SHAPE (source)), source,
      a[4].s, a[5].b);
}

TS_OP_ (scatter_reduce, "input:T, dim:i, index:T, src:T, reduce:s, include_self:b=True",
        "As scatter_add, by 'sum', 'prod', 'mean', 'amax' or 'amin'.",
        "scatter_reduce(zeros(3), 0, tensor([0, 2, 2]), arange(3.0), 'amax')", "",
        scatter_reduce (s, a[0].t, a[1].i, a[2].t, a[3].t, a[4].s, a[5].b));
TS_OP_ (index_reduce, "input:T, dim:i, index:T, source:T, reduce:s, include_self:b=True",
        "As index_add, by 'prod', 'mean', 'amax' or 'amin'.",
        "index_reduce(ones(3), 0, tensor([2, 2]), tensor([2.0, 3]), 'prod')", "",
        reduce_slices (s, a));

#undef FAMILY
#define FAMILY "Reductions"

/* The places of the running extreme of the last axis. The later of two equals wins, and NaN always.
 */
static TsTensor *
follow_extreme (TsScope *s, TsTensor *x, bool largest)
{
  if (ts_scope_failed (s))
    return NULL;

  int64_t n = x->shape[x->rank - 1];
  TsTensor *places = ts_expand (s, ts_count_to (s, n, x), TS_SHAPE (x));
  for (int64_t reach = 1; reach < n; reach *= 2) {
    guint mark = ts_scope_mark (s);
    TsTensor *earlier = shift_up (s, places, reach, 0);
    TsTensor *own = ts_gather (s, x, -1, places), *other = ts_gather (s, x, -1, earlier);
    TsTensor *stays =
        ts_logical_or (s, (largest ? ts_ge : ts_le) (s, own, other), ts_isnan (s, own));

    places = ts_scope_keep (s, mark, ts_where (s, stays, places, earlier));
  }
  return ts_contiguous (s, places);
}

static TsValue *
scan_extreme (TsScope *s, TsTensor *x, int64_t dim, bool largest)
{
  TsTensor *rows = x->rank ? ts_transpose (s, ts_detach (s, x), dim, -1) : ts_unsqueeze (s, x, 0);
  TsTensor *places = ts_need_real (s, x) ? follow_extreme (s, rows, largest) : NULL;

  places = x->rank ? ts_transpose (s, places, dim, -1) : ts_squeeze (s, places, TS_NO_INTS);
  return ts_value_new_pair (ts_gather (s, x, dim, places), places);
}

/* In sorted order, the end of the first of the longest runs. */
static TsValue *
find_mode (TsScope *s, TsTensor *x, int64_t dim, bool keepdim)
{
  uint64_t axes = ts_resolve_axes (s, TS_INTS (dim), x->rank);
  TsTensor *rows = ts_merge_last (s, x, axes), *order = NULL;
  TsTensor *sorted = ts_sort (s, ts_detach (s, rows), -1, false, &order);
  TsTensor *counts = sorted ? ts_count_to (s, sorted->shape[sorted->rank - 1], x) : NULL;
  TsTensor *is_start = ts_ne (s, sorted, ts_roll (s, sorted, TS_INTS (1), TS_INTS (-1)));
  TsTensor *starts = ts_mul (s, is_start, counts);
  TsTensor *lengths =
      ts_sub (s, counts, ts_gather (s, starts, -1, follow_extreme (s, starts, true)));
  TsTensor *places = ts_gather (s, order, -1, ts_argmax (s, lengths, TS_INTS (-1), true));

  return ts_value_new_pair (
      ts_reshape_reduced (s, ts_gather (s, rows, -1, places), x, axes, keepdim),
      ts_reshape_reduced (s, places, x, axes, keepdim));
}

TS_OP (cummax, "input:T, dim:i", "(values, indices) of the largest so far along an axis.",
       "cummax(tensor([1, 3, 2, 5]), 0)", "", scan_extreme (s, a[0].t, a[1].i, true));
TS_OP (cummin, "input:T, dim:i", "(values, indices) of the smallest so far along an axis.",
       "cummin(tensor([3, 1, 2, 0]), 0)", "", scan_extreme (s, a[0].t, a[1].i, false));
TS_OP (mode, "input:T, dim:i=-1, keepdim:b=False",
       "(values, indices) of the commonest value along an axis; of several, the smallest.",
       "mode(tensor([1, 3, 3, 5]))", "", find_mode (s, a[0].t, a[1].i, a[2].b));
