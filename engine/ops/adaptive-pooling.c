/* Pools to a given size. Cell i of m covers the elements from floor(i n / m) to ceil((i + 1) n /
 * m), and each axis is pooled in turn. */
#include "ops/define.h"

#define FAMILY "Convolution and pooling"

/* Splits an axis into cells and their elements. A cell that is shorter than others repeats its last
 * element; `is_own` is then false there. It is NULL if all cells are equal. */
static TsTensor *
open_cells (TsScope *s, TsTensor *x, int axis, int64_t m, TsTensor **is_own)
{
  int64_t n = x ? x->shape[axis] : 0, width = ts_ceil_div (n, m) + 1;

  *is_own = NULL;
  if (n % m == 0)
    return ts_unflatten (s, x, axis, TS_INTS (m, n / m));

  TsTensor *cells = ts_unsqueeze (s, ts_count_to (s, m, x), 1);
  TsTensor *places = TS_COMPUTE (s, "i, j, n, m -> i * n / m + j", cells, ts_count_to (s, width, x),
                                 ts_integer (s, n), ts_integer (s, m));
  TsTensor *lasts = TS_COMPUTE (s, "i, n, m -> ((i + 1) * n - 1) / m", cells, ts_integer (s, n),
                                ts_integer (s, m));
  *is_own = ts_le (s, places, lasts);
  for (int i = axis + 1; i < x->rank; i++)
    *is_own = ts_unsqueeze (s, *is_own, -1);
  return ts_unflatten (
      s, ts_index_select (s, x, axis, ts_flatten (s, ts_minimum (s, places, lasts), 0, 1)), axis,
      TS_INTS (m, width));
}

static bool
check_sizes (TsScope *s, TsTensor *x, TsInts size)
{
  if (size.n < 1 || size.n > 3)
    return ts_fail (s, "it pools one to three axes, not %d", size.n);
  if (!ts_need_float (s, x, "the input")
      || !ts_need_rank (s, x, "the input", size.n + 1, size.n + 2))
    return false;
  for (int i = 0; i < size.n; i++)
    if (size.v[i] < 1 || size.v[i] > INT32_MAX || x->shape[x->rank - size.n + i] < 1)
      return ts_fail (s, "the shape %s cannot be pooled to %s", TS_SHOW (x), ts_show (size));
  return true;
}

TsTensor *
ts_adaptive_avg_pool (TsScope *s, TsTensor *x, TsInts size)
{
  TS_ENTER (s);
  if (!check_sizes (s, x, size))
    return NULL;

  TsTensor *out = ts_to_dtype (s, x, ts_compute_type (x->dtype)), *is_own;
  for (int i = 0, axis = x->rank - size.n; i < size.n; i++, axis++) {
    TsInts inner = TS_INTS (axis - x->rank);

    out = open_cells (s, out, axis, size.v[i], &is_own);
    out = is_own
              ? ts_div (s, ts_sum (s, ts_where (s, is_own, out, ts_integer (s, 0)), inner, false),
                        ts_sum (s, is_own, inner, false))
              : ts_mean (s, out, inner, false);
  }
  return ts_to_dtype (s, out, x->dtype);
}

TsTensor *
ts_adaptive_max_pool (TsScope *s, TsTensor *x, TsInts size, TsTensor **indices)
{
  TS_ENTER (s);
  if (!check_sizes (s, x, size))
    return NULL;

  TsInts plane = { x->shape + x->rank - size.n, size.n };
  TsTensor *places =
      indices ? ts_expand (s, ts_to_device (s, ts_iota (s, plane, TS_INT64), x->storage->device),
                           TS_SHAPE (x))
              : NULL;
  TsTensor *is_own, *best = NULL;

  /* The last axis first, so that of equal values the first in row-major order wins. */
  for (int i = size.n - 1, axis = x->rank - 1; i >= 0; i--, axis--) {
    x = ts_max (s, open_cells (s, x, axis, size.v[i], &is_own), axis + 1, false, &best);
    if (indices)
      places = ts_squeeze (s,
                           ts_gather (s, open_cells (s, places, axis, size.v[i], &is_own), axis + 1,
                                      ts_unsqueeze (s, best, axis + 1)),
                           TS_INTS (axis + 1));
  }
  if (indices)
    *indices = places;
  return ts_scope_failed (s) ? NULL : x;
}

/* One size for all `n` axes, or one for each, where None keeps the input's. */
static TsValue *
pool (TsScope *s, const TsArg *a, int n, bool takes_max)
{
  bool several = ts_value_is_sequence (a[1].v), has_indices = takes_max && a[2].b;
  TsTensor *x = a[0].t, *indices = NULL;
  TsShape size = { n };

  if (!ts_need_rank (s, x, "the input", n + 1, n + 2) || (several && (int) a[1].v->items->len != n))
    return ts_fail (s, "output_size is one number, or %d", n);
  for (int i = 0; i < n; i++) {
    const TsValue *given = several ? ts_value_get_item (a[1].v, i) : a[1].v;

    size.v[i] = x->shape[x->rank - n + i];
    if (given->kind != TS_VALUE_NONE)
      ts_value_to_int (s, given, "output_size", &size.v[i]);
  }
  x = takes_max ? ts_adaptive_max_pool (s, x, TS_AS_INTS (size), has_indices ? &indices : NULL)
                : ts_adaptive_avg_pool (s, x, TS_AS_INTS (size));
  return x && has_indices ? ts_value_new_tensors (TS_LIST (x, indices)) : ts_value_new_tensor (x);
}

#define POOLS(n, sample)                                                                           \
  TS_OP (adaptive_avg_pool##n##d, "input:T, output_size:v",                                        \
         "The means of as many windows as make the given size.",                                   \
         "adaptive_avg_pool" #n "d(" sample ", 2)", "", pool (s, a, n, false));                    \
  TS_OP (adaptive_max_pool##n##d, "input:T, output_size:v, return_indices:b=False",                \
         "The largest values of as many windows as make the given size.",                          \
         "adaptive_max_pool" #n "d(" sample ", 2)", "", pool (s, a, n, true))

POOLS (1, "rand(1, 5)");
POOLS (2, "rand(1, 5, 5)");
POOLS (3, "rand(1, 3, 3, 3)");
