/* Quantiles, and the statistics that pass over NaN. */
#include "ops/define.h"

#define FAMILY "Statistics"
#define QUANTILE "input:T, q:T, dim:I=None, keepdim:b=False, interpolation:s='linear'"

static TsTensor *
count_numbers (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  return ts_sum (s, ts_eq (s, x, x), dims, keepdim);
}

TsTensor *
ts_nansum (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  TS_ENTER (s);
  return ts_sum (s, ts_masked_fill (s, x, ts_isnan (s, x), ts_integer (s, 0)), dims, keepdim);
}

TsTensor *
ts_nanmean (TsScope *s, TsTensor *x, TsInts dims, bool keepdim)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input"))
    return NULL;

  TsTensor *total = ts_nansum (s, ts_to_dtype (s, x, ts_compute_type (x->dtype)), dims, keepdim);
  return ts_to_dtype (s, ts_div (s, total, count_numbers (s, x, dims, keepdim)), x->dtype);
}

/* The places of the quantiles in each sorted row, as [..., q]. NaN is sorted last. */
static TsTensor *
find_ranks (TsScope *s, TsTensor *sorted, TsTensor *q, TsTensor *last, bool skips_nan)
{
  TsTensor *count = count_numbers (s, sorted, TS_INTS (-1), true);
  TsTensor *ranks =
      ts_mul (s, q, ts_clamp_min (s, ts_sub (s, count, ts_integer (s, 1)), ts_integer (s, 0)));

  return skips_nan ? ranks : ts_masked_fill (s, ranks, ts_le (s, count, last), last);
}

static TsTensor *
take_ranks (TsScope *s, TsTensor *sorted, TsTensor *ranks)
{
  return ts_gather (s, sorted, -1, ts_to_dtype (s, ts_detach (s, ranks), TS_INT64));
}

TsTensor *
ts_quantile (TsScope *s, TsTensor *x, TsTensor *q, TsInts dims, bool keepdim,
             const char *interpolation, bool skips_nan)
{
  enum { LINEAR, LOWER, HIGHER, NEAREST, MIDPOINT };

  TS_ENTER (s);

  int kind =
      ts_choose (s, "interpolation", interpolation,
                 (const char *[]){ "linear", "lower", "higher", "nearest", "midpoint", NULL });
  uint64_t axes = ts_resolve_axes (s, dims, x->rank);
  int64_t n = ts_count_over (x, axes);
  if (!ts_need_float (s, x, "the input") || !ts_need_rank (s, q, "q", 0, 1) || !ts_need_real (s, q)
      || !ts_need_room (s, x->rank + q->rank) || n == 0)
    return ts_fail (s, "there are no values");
  if (ts_is_any (s, TS_COMPUTE (s, "q -> (q >= 0) * (q <= 1) == 0", ts_detach (s, q))))
    return ts_fail (s, "q must be from 0 to 1");

  /* float32 counts only to 2^24. */
  TsTensor *fractions = ts_to_dtype (s, ts_flatten (s, q, 0, -1),
                                     n > 1 << 24 ? TS_FLOAT64 : ts_compute_type (x->dtype));
  TsTensor *sorted = ts_sort (s, ts_merge_last (s, x, axes), -1, false, NULL);
  TsTensor *ranks = find_ranks (s, sorted, fractions, ts_integer (s, n - 1), skips_nan);
  TsTensor *out = take_ranks (s, sorted,
                              kind == HIGHER    ? ts_ceil (s, ranks)
                              : kind == NEAREST ? ts_round (s, ranks, 0)
                                                : ranks);
  if (kind == LINEAR || kind == MIDPOINT)
    out = ts_lerp (s, out, take_ranks (s, sorted, ts_ceil (s, ranks)),
                   kind == LINEAR ? ts_to_dtype (s, ts_frac (s, ranks), x->dtype)
                                  : ts_scalar (s, 0.5));

  TsShape shape = ts_shape_from (TS_SHAPE (q));
  for (int i = 0; i < x->rank; i++)
    if (keepdim || !(axes >> i & 1))
      shape.v[shape.n++] = axes >> i & 1 ? 1 : x->shape[i];
  return ts_reshape (s, ts_movedim (s, out, -1, 0), TS_AS_INTS (shape));
}

TS_OP (quantile, QUANTILE, "The value below which the share q of the others lie.",
       "quantile(arange(5.0), 0.9)", "",
       ts_quantile (s, a[0].t, a[1].t, a[2].ints, a[3].b, a[4].s, false));
TS_OP (nanquantile, QUANTILE, "quantile, of all but NaN.", "nanquantile(tensor([1, nan, 3]), 0.5)",
       "", ts_quantile (s, a[0].t, a[1].t, a[2].ints, a[3].b, a[4].s, true));
TS_OP (nansum, "input:T, dim:I=None, keepdim:b=False", "sum, of all but NaN.",
       "nansum(tensor([1, nan, 3]))", "", ts_nansum (s, a[0].t, a[1].ints, a[2].b));
TS_OP (nanmean, "input:T, dim:I=None, keepdim:b=False", "mean, of all but NaN.",
       "nanmean(tensor([1, nan, 3]))", "", ts_nanmean (s, a[0].t, a[1].ints, a[2].b));

TsTensor *
ts_kthvalue (TsScope *s, TsTensor *x, int64_t k, int64_t dim, bool keepdim, TsTensor **indices)
{
  TS_ENTER (s);

  int axis = ts_resolve_axis (s, dim, x->rank);
  if (axis < 0 || k < 1 || k > (x->rank ? x->shape[axis] : 1))
    return ts_fail (s, "k must be from 1 to the axis's size, not %" PRId64, k);

  TsTensor *places = ts_argsort (s, x, axis, false);
  places = x->rank ? ts_narrow (s, places, axis, k - 1, 1) : places;
  if (indices)
    *indices = keepdim ? places : ts_squeeze (s, places, TS_INTS (axis));

  TsTensor *values = ts_gather (s, x, axis, places);
  return keepdim ? values : ts_squeeze (s, values, TS_INTS (axis));
}

static TsValue *
find_kth (TsScope *s, const TsArg *a)
{
  TsTensor *indices = NULL, *values = ts_kthvalue (s, a[0].t, a[1].i, a[2].i, a[3].b, &indices);

  return values ? ts_value_new_pair (values, indices) : NULL;
}

static TsValue *
find_extremes (TsScope *s, const TsArg *a)
{
  static const char *const fields[] = { "min", "max" };
  TsTensor *low = ts_amin (s, a[0].t, a[1].ints, a[2].b),
           *high = ts_amax (s, a[0].t, a[1].ints, a[2].b);
  TsValue *pair = low && high ? ts_value_new_tensors (TS_LIST (low, high)) : NULL;

  if (pair)
    pair->fields = fields;
  return pair;
}

TS_OP (kthvalue, "input:T, k:i, dim:i=-1, keepdim:b=False",
       "The kth smallest value along an axis, as (values, indices).",
       "kthvalue(tensor([3, 1, 2]), 2)", "", find_kth (s, a));
TS_OP (aminmax, "input:T, dim:I=None, keepdim:b=False",
       "The least and the greatest value, as (min, max).", "aminmax(tensor([3, 1, 2]))", "",
       find_extremes (s, a));
