/* torch.linalg, computed by LAPACK on the CPU. The last two axes are matrices, and any before them
 * a batch. */
#pragma once

#include "core/value.h"

/* Returns the singular values. `u` and `vh` are both NULL, or both receive their factor. */
TsTensor *ts_svd (TsScope *s, TsTensor *x, bool full_matrices, TsTensor **u, TsTensor **vh);

/* These return the eigenvalues. `vectors` may be NULL. ts_eigh() reads the lower triangle. */
TsTensor *ts_eigh (TsScope *s, TsTensor *x, TsTensor **vectors);
TsTensor *ts_eig (TsScope *s, TsTensor *x, TsTensor **vectors);

/* Returns the triangular factor. */
TsTensor *ts_qr (TsScope *s, TsTensor *x, bool complete, TsTensor **q);

/* The lower factor. */
TsTensor *ts_cholesky (TsScope *s, TsTensor *x);

/* The matrices x with a @ x = b. */
TsTensor *ts_solve (TsScope *s, TsTensor *a, TsTensor *b);
TsTensor *ts_solve_triangular (TsScope *s, TsTensor *a, TsTensor *b, bool upper);

TsTensor *ts_inv (TsScope *s, TsTensor *x);
TsTensor *ts_det (TsScope *s, TsTensor *x);

/* Returns the logarithm of the determinant's magnitude. */
TsTensor *ts_slogdet (TsScope *s, TsTensor *x, TsTensor **sign);

/* Singular values count as 0 up to `atol`, or `rtol` times the largest. Either may be NULL. */
TsTensor *ts_pinv (TsScope *s, TsTensor *x, TsTensor *atol, TsTensor *rtol);
TsTensor *ts_matrix_rank (TsScope *s, TsTensor *x, TsTensor *atol, TsTensor *rtol);

TsTensor *ts_matrix_power (TsScope *s, TsTensor *x, int64_t n);
TsTensor *ts_matrix_exp (TsScope *s, TsTensor *x);

/* `order` is "fro", "nuc", or 1, 2 or infinity with either sign. No dims means the last two. */
TsTensor *ts_matrix_norm (TsScope *s, TsTensor *x, const TsValue *order, TsInts dims, bool keepdim);
