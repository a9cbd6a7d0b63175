/* Replacing the elements that an index or a mask picks, and taking them by flat positions. */
#include "ops/define.h"

#define FAMILY "Indexing"

/* One position for each slice of `like` along the axis, over all of its shape. */
static TsTensor *
spread_index (TsScope *s, TsTensor *index, int axis, TsTensor *like)
{
  return like ? ts_expand (s, ts_lay_along (s, index, axis, like->rank), TS_SHAPE (like)) : NULL;
}

static TsTensor *
count_from_end (TsScope *s, TsTensor *index, int64_t n)
{
  return ts_need_index (s, index, "the index")
             ? TS_COMPUTE (s, "i, n -> select(i < 0, i + n, i)", ts_to_dtype (s, index, TS_INT64),
                           ts_integer (s, n))
             : NULL;
}

TsTensor *
ts_index_copy (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source)
{
  TS_ENTER (s);

  TsTensor *old = ts_index_select (s, x, dim, index);
  if (!old || !ts_ints_equal (TS_SHAPE (old), TS_SHAPE (source)))
    return ts_fail (s, "the source must have shape %s, not %s", ts_show (TS_SHAPE (old)),
                    TS_SHOW (source));
  return ts_scatter (s, x, dim, spread_index (s, index, ts_resolve_axis (s, dim, x->rank), old),
                     source);
}

TsTensor *
ts_index_fill (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *value)
{
  TS_ENTER (s);

  int axis = ts_resolve_axis (s, dim, x->rank);
  if (axis < 0 || !ts_need_rank (s, index, "the index", 0, 1))
    return NULL;

  int64_t n = x->rank ? x->shape[axis] : 1;
  TsTensor *marks =
      ts_scatter (s, ts_zeros_like (s, ts_count_to (s, n, x)), 0,
                  ts_flatten (s, count_from_end (s, index, n), 0, -1), ts_integer (s, 1));
  return ts_masked_fill (s, x, ts_lay_along (s, ts_to_dtype (s, marks, TS_BOOL), axis, x->rank),
                         value);
}

TsTensor *
ts_masked_scatter (TsScope *s, TsTensor *x, TsTensor *mask, TsTensor *source)
{
  TS_ENTER (s);
  if (!ts_need_same_dtype (s, x, source) || mask->dtype != TS_BOOL)
    return ts_fail (s, "the mask must be bool, not %s", ts_dtype_get_name (mask->dtype));

  TsTensor *places = ts_nonzero (s, ts_flatten (s, ts_expand (s, mask, TS_SHAPE (x)), 0, -1));
  if (!places || places->shape[0] > ts_tensor_get_numel (source))
    return ts_fail (s, "the source, of shape %s, has too few elements for the mask",
                    TS_SHOW (source));
  return ts_reshape (
      s,
      ts_scatter (s, ts_flatten (s, x, 0, -1), 0, ts_flatten (s, places, 0, 1),
                  ts_narrow (s, ts_flatten (s, source, 0, -1), 0, 0, places->shape[0])),
      TS_SHAPE (x));
}

TsTensor *
ts_take (TsScope *s, TsTensor *x, TsTensor *index)
{
  TS_ENTER (s);

  TsTensor *places = ts_flatten (s, count_from_end (s, index, ts_tensor_get_numel (x)), 0, -1);
  return ts_reshape (s, ts_index_select (s, ts_flatten (s, x, 0, -1), 0, places), TS_SHAPE (index));
}

static TsTensor *
fill_diagonal (TsScope *s, TsTensor *x, TsTensor *value)
{
  return ts_need_rank (s, x, "the input", 2, 2) && ts_fill_ (s, ts_diagonal (s, x, 0, 0, 1), value)
             ? x
             : NULL;
}

TS_OP_ (index_copy, "input:T, dim:i, index:T, source:T",
        "Puts the source's slices at positions along an axis.",
        "zeros(3).index_copy(0, tensor([2]), ones(1))", "",
        ts_index_copy (s, a[0].t, a[1].i, a[2].t, a[3].t));
TS_OP_ (index_fill, "input:T, dim:i, index:T, value:T",
        "Puts a value in the slices at positions along an axis.",
        "zeros(3).index_fill(0, tensor([2]), 5)", "",
        ts_index_fill (s, a[0].t, a[1].i, a[2].t, a[3].t));
TS_OP_ (masked_scatter, "input:T, mask:T, source:T",
        "Puts the source's elements, in turn, where the mask is True.",
        "zeros(3).masked_scatter(arange(3) > 0, rand(2))", "",
        ts_masked_scatter (s, a[0].t, a[1].t, a[2].t));
TS_OP (take, "input:T, index:T", "The elements at positions in row-major order.",
       "iota(2, 3).take(tensor([4]))", "", ts_take (s, a[0].t, a[1].t));
TS_OP (fill_diagonal_, "input:T, fill_value:T", "Puts a value on a matrix's diagonal.",
       "ones(3, 3).fill_diagonal_(0)", "", fill_diagonal (s, a[0].t, a[1].t));
