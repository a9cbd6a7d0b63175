/* Which values a tensor has, how often, and where they would stand in order. */
#include "ops/define.h"

#include <math.h>

#define FAMILY "Statistics"

static TsTensor *
flatten (TsScope *s, TsTensor *x)
{
  return ts_flatten (s, x, 0, -1);
}

static TsTensor *
add_up (TsScope *s, TsTensor *bins, TsTensor *weights, int64_t count)
{
  return ts_index_add (s, ts_new_zeros (s, weights, TS_INTS (count)), 0, bins, weights);
}

/* The order of a matrix's rows by their first elements, then their second... */
static TsTensor *
sort_rows (TsScope *s, TsTensor *rows)
{
  TsTensor *order = ts_count_to (s, rows->shape[0], rows);

  for (int64_t column = rows->shape[1] - 1; order && rows->shape[0] > 1 && column >= 0; column--) {
    TsTensor *keys = ts_index_select (s, ts_select (s, rows, 1, column), 0, order);

    order = ts_index_select (s, order, 0, ts_argsort (s, keys, 0, false));
  }
  return order;
}

TsTensor *
ts_unique (TsScope *s, TsTensor *x, TsInts dims, TsTensor **inverse, TsTensor **counts)
{
  TS_ENTER (s);
  if (dims.n > 1 || !ts_need_real (s, x))
    return ts_fail (s, "dim is one axis, or None");

  TsTensor *slices = ts_detach (s, dims.n ? ts_movedim (s, x, dims.v[0], 0) : flatten (s, x));
  if (!slices || !ts_need_rank (s, slices, "the input", 1, TS_MAX_RANK))
    return NULL;

  int64_t n = slices->shape[0];
  TsTensor *rows = ts_reshape (s, slices, TS_INTS (n, ts_tensor_get_numel (slices) / MAX (n, 1)));
  TsTensor *order = rows ? sort_rows (s, rows) : NULL,
           *sorted = ts_index_select (s, rows, 0, order);
  TsTensor *is_new =
      ts_logical_or (s,
                     ts_any (s, ts_ne (s, sorted, ts_roll (s, sorted, TS_INTS (1), TS_INTS (0))),
                             TS_INTS (1), false),
                     ts_eq (s, ts_count_to (s, n, x), ts_integer (s, 0)));
  TsTensor *groups = ts_sub (s, ts_cumsum (s, is_new, 0), ts_integer (s, 1));
  TsTensor *values = ts_index_select (s, slices, 0, ts_masked_select (s, order, is_new));
  if (!values)
    return NULL;
  if (inverse)
    *inverse = ts_reshape (s, ts_scatter (s, groups, 0, order, groups),
                           dims.n ? TS_INTS (n) : TS_SHAPE (x));
  if (counts)
    *counts = add_up (s, groups, ts_ones_like (s, groups), values->shape[0]);
  return ts_movedim (s, values, 0, dims.n ? dims.v[0] : 0);
}

static TsValue *
call_unique_with (TsScope *s, const TsArg *a)
{
  TsTensor *results[3] = { NULL };
  int n = 1 + a[2].b + a[3].b;

  results[0] = ts_unique (s, a[0].t, a[4].ints, a[2].b ? &results[1] : NULL,
                          a[3].b ? &results[n - 1] : NULL);
  if (ts_scope_failed (s))
    return NULL;
  return n == 1 ? ts_value_new_tensor (results[0]) : ts_value_new_tensors (results, n);
}

TsTensor *
ts_bincount (TsScope *s, TsTensor *x, TsTensor *weights, int64_t least_length)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 1, 1) || x->dtype == TS_BOOL || x->dtype > TS_INT64
      || least_length < 0 || ts_is_any (s, ts_lt (s, x, ts_integer (s, 0))))
    return ts_fail (s, "the input must be integers of 0 or more, and so must minlength");

  double largest = x->shape[0] > 0 ? ts_item (s, ts_amax (s, x, TS_NO_INTS, false)) : -1;
  if (largest >= 0x1p52)
    return ts_fail (s, "there cannot be %g bins", largest);
  x = ts_to_dtype (s, x, TS_INT64);
  if (weights && weights->dtype != TS_FLOAT32 && ts_need_real (s, weights))
    weights = ts_to_dtype (s, weights, TS_FLOAT64);
  return add_up (s, x, weights ? ts_detach (s, weights) : ts_ones_like (s, x),
                 MAX ((int64_t) largest + 1, least_length));
}

TsTensor *
ts_histc (TsScope *s, TsTensor *x, int64_t bins, double low, double high)
{
  TS_ENTER (s);
  if (!ts_need_float (s, x, "the input") || bins < 1)
    return ts_fail (s, "there must be at least one bin");

  TsTensor *values = ts_to_dtype (s, flatten (s, ts_detach (s, x)), ts_compute_type (x->dtype));
  if (low == high && ts_tensor_get_numel (x) > 0) {
    low = ts_item (s, ts_amin (s, values, TS_NO_INTS, false));
    high = ts_item (s, ts_amax (s, values, TS_NO_INTS, false));
  }

  double margin = low == high;
  if (!(low <= high) || !isfinite (high - low))
    return ts_fail (s, "the range from %g to %g cannot be cut into bins", low, high);

  TsTensor *places = TS_COMPUTE (
      s, "x, a, b, n -> select((x >= a) * (x <= b), floor((x - a) * n / (b - a)), -1)", values,
      ts_scalar (s, low - margin), ts_scalar (s, high + margin), ts_integer (s, bins));
  places = ts_to_dtype (s, places, TS_INT64);
  return ts_to_dtype (s,
                      add_up (s, ts_clamp (s, places, ts_integer (s, 0), ts_integer (s, bins - 1)),
                              ts_to_dtype (s, ts_ge (s, places, ts_integer (s, 0)), TS_INT64),
                              bins),
                      x->dtype);
}

TsTensor *
ts_searchsorted (TsScope *s, TsTensor *sorted, TsTensor *values, bool right)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, sorted, "the sorted sequence", 1, TS_MAX_RANK) || !ts_need_real (s, sorted)
      || !ts_need_real (s, values))
    return NULL;

  int last = sorted->rank - 1;
  if (last > 0
      && (values->rank != sorted->rank
          || !ts_ints_equal ((TsInts){ sorted->shape, last }, (TsInts){ values->shape, last })))
    return ts_fail (s, "the shapes %s and %s must agree but for their last axes", TS_SHOW (sorted),
                    TS_SHOW (values));

  /* A binary search, of all values at once. A place past the end means that all come before. */
  int64_t n = sorted->shape[last];
  TsTensor *wanted = ts_detach (s, last > 0 || values->rank == 0 ? values : flatten (s, values));
  TsTensor *places =
      ts_new_zeros (s, ts_count_to (s, 0, sorted), values->rank ? TS_SHAPE (wanted) : TS_INTS (1));
  sorted = ts_detach (s, sorted);
  for (int64_t step = n > 0 ? INT64_C (1) << (g_bit_storage (n) - 1) : 0; step > 0; step /= 2) {
    TsTensor *tried =
        ts_clamp_max (s, ts_add (s, places, ts_integer (s, step - 1)), ts_integer (s, n - 1));
    TsTensor *is_past = (right ? ts_gt : ts_ge) (s, ts_gather (s, sorted, last, tried), wanted);

    places = ts_where (s, is_past, places, ts_add (s, tried, ts_integer (s, 1)));
  }
  return ts_reshape (s, places, TS_SHAPE (values));
}

static TsTensor *
search (TsScope *s, TsTensor *sorted, TsTensor *values, bool as_int32, bool right, const char *side)
{
  right |= side && ts_choose (s, "side", side, (const char *[]){ "left", "right", NULL }) == 1;
  return ts_to_dtype (s, ts_searchsorted (s, sorted, values, right),
                      as_int32 ? TS_INT32 : TS_INT64);
}

TsTensor *
ts_isin (TsScope *s, TsTensor *x, TsTensor *choices)
{
  TS_ENTER (s);

  int64_t n = ts_tensor_get_numel (choices);
  if (n <= 1)
    return n ? ts_eq (s, x, ts_reshape (s, choices, TS_NO_INTS))
             : ts_to_dtype (s, ts_zeros_like (s, x), TS_BOOL);

  /* A NaN matches nothing, and would mislead the search. */
  choices = flatten (s, ts_detach (s, choices));

  TsTensor *sorted =
      ts_sort (s, ts_masked_select (s, choices, ts_eq (s, choices, choices)), 0, false, NULL);
  return ts_lt (s, ts_searchsorted (s, sorted, x, false), ts_searchsorted (s, sorted, x, true));
}

TS_OP (unique, "input:T, sorted:b=True, return_inverse:b=False, return_counts:b=False, dim:I=None",
       "The distinct values in order, or the distinct slices along an axis.",
       "unique(tensor([3, 1, 3]), return_counts=True)", "", call_unique_with (s, a));
TS_OP (bincount, "input:T, weights:T=None, minlength:i=0",
       "How often each of 0, 1, 2... occurs, or the sum of its weights.",
       "bincount(tensor([0, 2, 2]))", "", ts_bincount (s, a[0].t, a[1].t, a[2].i));
TS_OP (histc, "input:T, bins:i=100, min:f=0, max:f=0",
       "Counts in even bins from min to max, or over the data's range.", "histc(rand(100), 4)", "",
       ts_histc (s, a[0].t, a[1].i, a[2].f, a[3].f));
TS_OP (searchsorted, "sorted_sequence:T, values:T, out_int32:b=False, right:b=False, side:s=None",
       "Where each value would go in a sorted last axis.",
       "searchsorted(arange(4.0), tensor([1.5]))", "",
       search (s, a[0].t, a[1].t, a[2].b, a[3].b, a[4].s));
TS_OP (bucketize, "input:T, boundaries:T, out_int32:b=False, right:b=False",
       "The bin of each value, between sorted boundaries.",
       "bucketize(rand(3), tensor([0.3, 0.6]))", "",
       search (s, a[1].t, a[0].t, a[2].b, a[3].b, NULL));
TS_OP (isin, "elements:T, test_elements:T, assume_unique:b=False, invert:b=False",
       "True where an element is among the others.", "isin(arange(4), tensor([1, 3]))", "",
       a[3].b ? ts_logical_not (s, ts_isin (s, a[0].t, a[1].t)) : ts_isin (s, a[0].t, a[1].t));
