/* Reductions, statistics and linear algebra. An empty list of axes means all of them. */
#pragma once

#include "core/value.h"

TsTensor *ts_sum (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_mean (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_prod (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_amax (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_amin (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_argmax (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_argmin (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_any (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_all (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_count_nonzero (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);

/* Along one axis, with the positions in `indices` unless that is NULL. */
TsTensor *ts_max (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, TsTensor **indices);

TsTensor *ts_min (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, TsTensor **indices);

TsTensor *ts_cumsum (TsScope *s, TsTensor *x, int64_t dim);
TsTensor *ts_cumprod (TsScope *s, TsTensor *x, int64_t dim);

/* Sorting is stable, and NaN counts as the largest value. */
TsTensor *ts_argsort (TsScope *s, TsTensor *x, int64_t dim, bool descending);

/* `indices`, unless NULL, receives the positions. */
TsTensor *ts_sort (TsScope *s, TsTensor *x, int64_t dim, bool descending, TsTensor **indices);

TsTensor *ts_topk (TsScope *s, TsTensor *x, int64_t k, int64_t dim, bool largest,
                   TsTensor **indices);

/* The lower of two middle values, or NaN if there is one. */
TsTensor *ts_median (TsScope *s, TsTensor *x, int64_t dim, bool keepdim, TsTensor **indices);

/* Divides by the count less `correction`. */
TsTensor *ts_var (TsScope *s, TsTensor *x, TsInts dims, double correction, bool keepdim);

TsTensor *ts_std (TsScope *s, TsTensor *x, TsInts dims, double correction, bool keepdim);
TsTensor *ts_norm (TsScope *s, TsTensor *x, double p, TsInts dims, bool keepdim);
TsTensor *ts_dist (TsScope *s, TsTensor *x, TsTensor *other, double p);
TsTensor *ts_normalize (TsScope *s, TsTensor *x, double p, TsInts dims, double eps);

/* Rows are variables and columns observations. Either kind of weights may be NULL. */
TsTensor *ts_cov (TsScope *s, TsTensor *x, double correction, TsTensor *fweights,
                  TsTensor *aweights);

TsTensor *ts_corrcoef (TsScope *s, TsTensor *x);

/* The same shape and values. */
bool ts_equal (TsScope *s, TsTensor *x, TsTensor *other);

bool ts_allclose (TsScope *s, TsTensor *x, TsTensor *other, double rtol, double atol,
                  bool equal_nan);

/* The error is absolute where both magnitudes are under 1, and otherwise relative to their sum.
 * NaN matches NaN. */
bool ts_close_to (TsScope *s, TsTensor *x, TsTensor *other, double eps);

TsTensor *ts_matmul (TsScope *s, TsTensor *x, TsTensor *other);

/* x times the transposed weight, plus the bias unless that is NULL. */
TsTensor *ts_linear (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias);

/* A matrix [m, n] times a vector [n], or times each row of [b, n], which gives [b, m]. */
TsTensor *ts_matvec (TsScope *s, TsTensor *matrix, TsTensor *vectors);

TsTensor *ts_dot (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_mv (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_mm (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_bmm (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_outer (TsScope *s, TsTensor *x, TsTensor *other);
TsTensor *ts_tril (TsScope *s, TsTensor *x, int64_t offset);
TsTensor *ts_tril_ (TsScope *s, TsTensor *x, int64_t offset);
TsTensor *ts_triu (TsScope *s, TsTensor *x, int64_t offset);
TsTensor *ts_triu_ (TsScope *s, TsTensor *x, int64_t offset);
TsTensor *ts_diag_mask (TsScope *s, TsTensor *x, int64_t offset);
TsTensor *ts_diag_mask_ (TsScope *s, TsTensor *x, int64_t offset);

/* A matrix's diagonal, or the matrix with a vector on its diagonal. */
TsTensor *ts_diag (TsScope *s, TsTensor *x, int64_t offset);

TsTensor *ts_trace (TsScope *s, TsTensor *x, int64_t offset);

/* `equation` is such as "bij,bjk->bik". Operands are multiplied from left to right. */
TsTensor *ts_einsum (TsScope *s, const char *equation, TsTensor *const *operands, int n);

/* Sums over the pairs of x's `dims` and the other's `other_dims`. */
TsTensor *ts_tensordot (TsScope *s, TsTensor *x, TsTensor *other, TsInts dims, TsInts other_dims);

TsTensor *ts_addmm (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, double beta, double alpha);
TsTensor *ts_baddbmm (TsScope *s, TsTensor *x, TsTensor *a, TsTensor *b, double beta, double alpha);

/* The distinct elements in order or, if `dims` has an axis, the distinct slices along it. Unless
 * NULL, `inverse` gets the place of each among them, and `counts` how often each occurs. */
TsTensor *ts_unique (TsScope *s, TsTensor *x, TsInts dims, TsTensor **inverse, TsTensor **counts);

/* `weights` may be NULL. */
TsTensor *ts_bincount (TsScope *s, TsTensor *x, TsTensor *weights, int64_t least_length);

/* Where `low` equals `high`, the range is the data's own. */
TsTensor *ts_histc (TsScope *s, TsTensor *x, int64_t bins, double low, double high);

/* `sorted` is one row for all the values, or has a row for each of theirs. */
TsTensor *ts_searchsorted (TsScope *s, TsTensor *sorted, TsTensor *values, bool right);

TsTensor *ts_isin (TsScope *s, TsTensor *x, TsTensor *choices);

TsTensor *ts_nansum (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);
TsTensor *ts_nanmean (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);

/* `q` is a number or a vector, whose axis then comes first. `interpolation` is "linear", "lower",
 * "higher", "nearest" or "midpoint". */
TsTensor *ts_quantile (TsScope *s, TsTensor *x, TsTensor *q, TsInts dims, bool keepdim,
                       const char *interpolation, bool skips_nan);

/* `may_multiply` allows a quicker way for p = 2 and many rows, which is less exact near 0. */
TsTensor *ts_cdist (TsScope *s, TsTensor *x, TsTensor *other, double p, bool may_multiply);

TsTensor *ts_cosine_similarity (TsScope *s, TsTensor *x, TsTensor *other, int64_t dim, double eps);

/* `before` and `after`, unless NULL, are joined to x first. */
TsTensor *ts_diff (TsScope *s, TsTensor *x, int64_t n, int64_t dim, TsTensor *before,
                   TsTensor *after);

/* The kth smallest, counting from 1. `indices` may be NULL. */
TsTensor *ts_kthvalue (TsScope *s, TsTensor *x, int64_t k, int64_t dim, bool keepdim,
                       TsTensor **indices);

TsTensor *ts_kron (TsScope *s, TsTensor *x, TsTensor *other);

/* Along the axis in `dims` or, without one, the first of size 3. */
TsTensor *ts_cross (TsScope *s, TsTensor *x, TsTensor *other, TsInts dims);

/* The last axis as the diagonals of matrices, which are the result's last two axes. */
TsTensor *ts_diag_embed (TsScope *s, TsTensor *x, int64_t offset);
