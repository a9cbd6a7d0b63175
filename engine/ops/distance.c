/* Distances, differences, and the norms of torch.linalg. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Statistics"

/* With more rows than this, PyTorch takes Euclidean distances by a product. */
#define MAX_ROWS_SUBTRACTED 25

TsTensor *
ts_cdist (TsScope *s, TsTensor *x, TsTensor *other, double p, bool may_multiply)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "x1") || !ts_need_same_dtype (s, x, other)
      || !ts_need_rank (s, x, "x1", 2, TS_MAX_RANK)
      || !ts_need_rank (s, other, "x2", 2, TS_MAX_RANK)
      || x->shape[x->rank - 1] != other->shape[other->rank - 1])
    return ts_fail (s, "the rows of %s and %s differ in length", TS_SHOW (x), TS_SHOW (other));
  if (!(p >= 0))
    return ts_fail (s, "p must be 0 or more, not %g", p);
  if (p != 2 || !may_multiply
      || MAX (x->shape[x->rank - 2], other->shape[other->rank - 2]) <= MAX_ROWS_SUBTRACTED)
    return ts_norm (s, ts_sub (s, ts_unsqueeze (s, x, -2), ts_unsqueeze (s, other, -3)), p,
                    TS_INTS (-1), false);

  TsTensor *columns = ts_transpose (s, other, -2, -1);
  return TS_COMPUTE (
      s, "a, b, ab -> d = a + b - 2 * ab; select(d <= 0, 0, sqrt(select(d <= 0, 1, d)))",
      ts_sum (s, ts_square (s, x), TS_INTS (-1), true),
      ts_sum (s, ts_square (s, columns), TS_INTS (-2), true), ts_matmul (s, x, columns));
}

TsTensor *
ts_cosine_similarity (TsScope *s, TsTensor *x, TsTensor *other, int64_t dim, double eps)
{
  TS_ENTER (s);

  TsTensor *both = ts_eq (s, x, other);
  TsInts shape = TS_SHAPE (both);
  return ts_sum (s,
                 ts_mul (s, ts_normalize (s, ts_expand (s, x, shape), 2, TS_INTS (dim), eps),
                         ts_normalize (s, ts_expand (s, other, shape), 2, TS_INTS (dim), eps)),
                 TS_INTS (dim), false);
}

TsTensor *
ts_diff (TsScope *s, TsTensor *x, int64_t n, int64_t dim, TsTensor *before, TsTensor *after)
{
  TS_ENTER (s);

  int axis = ts_resolve_axis (s, dim, x->rank);
  if (axis < 0 || !ts_need_rank (s, x, "the input", 1, TS_MAX_RANK) || n < 0)
    return ts_fail (s, "n must be 0 or more");
  if (n == 0)
    return ts_clone (s, x);
  x = before ? ts_cat (s, TS_LIST (before, x), axis) : x;
  x = after ? ts_cat (s, TS_LIST (x, after), axis) : x;
  for (; x && n > 0 && x->shape[axis] > 0; n--)
    x = (x->dtype == TS_BOOL ? ts_ne : ts_sub) (s, ts_slice (s, x, axis, 1, INT64_MAX, 1),
                                                ts_slice (s, x, axis, 0, -1, 1));
  return x;
}

TS_OP (cdist, "x1:T, x2:T, p:f=2, compute_mode:s='use_mm_for_euclid_dist_if_necessary'",
       "The distance from each row to each of another's.", "cdist(eye(2), zeros(3, 2))", "",
       ts_cdist (s, a[0].t, a[1].t, a[2].f, !g_str_equal (a[3].s, "donot_use_mm_for_euclid_dist")));
TS_OP (cosine_similarity, "x1:T, x2:T, dim:i=1, eps:f=1e-08",
       "The cosine of the angle between two tensors, along an axis.",
       "cosine_similarity(eye(2), ones(2, 2))", "",
       ts_cosine_similarity (s, a[0].t, a[1].t, a[2].i, a[3].f));
TS_OP (diff, "input:T, n:i=1, dim:i=-1, prepend:T=None, append:T=None",
       "Each element less the one before it, n times over.", "diff(tensor([1, 4, 9]))", "",
       ts_diff (s, a[0].t, a[1].i, a[2].i, a[3].t, a[4].t));
