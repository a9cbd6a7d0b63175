/* What goes by the singular values: the pseudoinverse, the rank and least squares. */
#include "ops/lapack-private.h"

#include <float.h>

#define MM(a, b) ts_matmul (s, a, b)
#define H(x) ts_adjoint (s, x)

/* Which of x's singular values are not taken for 0. */
static TsTensor *
find_significant (TsScope *s, TsTensor *x, TsTensor *values, TsTensor *atol, TsTensor *rtol)
{
  if (ts_scope_failed (s))
    return NULL;

  double epsilon = ts_compute_type (x->dtype) == TS_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
  TsTensor *usual = ts_scalar (s, epsilon * (double) MAX (TS_ROWS (x), TS_COLUMNS (x)));
  atol = atol ?: ts_scalar (s, 0);
  if (!rtol)
    rtol = ts_where (s, ts_gt (s, atol, ts_integer (s, 0)), ts_scalar (s, 0), usual);

  TsTensor *largest = ts_slice (s, values, -1, 0, 1, 1);
  return ts_gt (
      s, values,
      ts_maximum (s, ts_unsqueeze (s, atol, -1), ts_mul (s, ts_unsqueeze (s, rtol, -1), largest)));
}

/* By hand, since the way through the singular vectors fails where two values are equal. */
static TsTensor *
pinv_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *x = ts_flow_input (s, f, 0), *p = ts_flow_output (s, f), *gh = H (f->g);
  TsTensor *left = MM (gh, MM (p, H (p))), *right = MM (MM (H (p), p), gh);

  left = ts_sub (s, left, MM (x, MM (p, left)));
  right = ts_sub (s, right, MM (MM (right, p), x));
  return ts_sub (s, ts_add (s, left, right), H (MM (MM (p, gh), p)));
}

TsTensor *
ts_pinv (TsScope *s, TsTensor *x, TsTensor *atol, TsTensor *rtol)
{
  TS_ENTER (s);

  TsTensor *u = NULL, *vh = NULL, *values = ts_svd (s, ts_detach (s, x), false, &u, &vh);
  TsTensor *inverses = ts_where (s, find_significant (s, x, values, atol, rtol),
                                 ts_reciprocal (s, values), ts_integer (s, 0));
  TsTensor *out = MM (ts_mul (s, H (vh), ts_unsqueeze (s, inverses, -2)), H (u));
  if (out && out->rank != x->rank)
    return ts_fail (s, "a tolerance is one number, or one for each matrix of %s", TS_SHOW (x));
  return TS_RECORD (s, ts_detach (s, out), "pinv", pinv_gradient, TS_INPUTS (x));
}

TsTensor *
ts_matrix_rank (TsScope *s, TsTensor *x, TsTensor *atol, TsTensor *rtol)
{
  TS_ENTER (s);

  TsTensor *values = ts_svd (s, ts_detach (s, x), false, NULL, NULL);
  return ts_sum (s, find_significant (s, x, values, atol, rtol), TS_INTS (-1), false);
}

/* Every driver goes by the singular values, and gives the fields that it gives in PyTorch. */
static TsValue *
fit_least_squares (TsScope *s, const TsArg *a)
{
  static const char *const names[] = { "solution", "residuals", "rank", "singular_values" };
  enum { GELSY, GELS, GELSD };
  int driver = ts_choose (s, "driver", a[3].s ?: "gelsy",
                          (const char *[]){ "gelsy", "gels", "gelsd", "gelss", NULL });
  bool are_vectors = ts_holds_vectors (a[0].t, a[1].t);
  TsTensor *x = a[0].t, *b = are_vectors ? ts_unsqueeze (s, a[1].t, -1) : a[1].t;

  if (!ts_need_system (s, x, b, false))
    return NULL;

  TsTensor *solution = MM (ts_pinv (s, x, NULL, a[2].t), b);
  TsTensor *values = ts_svd (s, ts_detach (s, x), false, NULL, NULL);
  TsTensor *kept = find_significant (s, x, values, NULL, a[2].t);
  TsTensor *rank = ts_sum (s, kept, TS_INTS (-1), false);
  TsTensor *none = ts_new_zeros (s, values, TS_INTS (0)), *residuals = none;
  if (driver != GELSY && TS_ROWS (x) > TS_COLUMNS (x) && !ts_is_any (s, ts_logical_not (s, kept)))
    residuals =
        ts_sum (s, ts_square (s, ts_abs (s, ts_sub (s, MM (x, solution), b))), TS_INTS (-2), false);
  return ts_value_new_named (s, names,
                             TS_LIST (are_vectors ? ts_select (s, solution, -1, 0) : solution,
                                      residuals,
                                      driver == GELS ? ts_new_zeros (s, rank, TS_INTS (0)) : rank,
                                      driver >= GELSD ? values : none));
}

/* The whole of a Hermitian matrix, from its lower triangle. */
static TsTensor *
complete (TsScope *s, TsTensor *x, bool hermitian)
{
  return hermitian && ts_need_matrices (s, x, true)
             ? ts_add (s, ts_tril (s, x, 0), H (ts_tril (s, x, -1)))
             : x;
}

TS_OP (linalg_lstsq, "A:T, B:T, rcond:T=None, driver:s=None",
       "(solution, residuals, rank, singular_values) of least squares.",
       "torch.linalg.lstsq(rand(5, 2), rand(5)).solution", "", fit_least_squares (s, a));
TS_OP (linalg_pinv, "A:T, rcond:T=None, hermitian:b=False, atol:T=None, rtol:T=None",
       "The pseudoinverse.", "torch.linalg.pinv(ones(3, 2))", "",
       ts_pinv (s, complete (s, a[0].t, a[2].b), a[3].t, a[4].t ?: a[1].t));
TS_OP (pinverse, "input:T, rcond:T=1e-15", "The older form of linalg_pinv.", "pinverse(rand(3, 2))",
       "", ts_pinv (s, a[0].t, NULL, a[1].t));
TS_OP (linalg_matrix_rank, "A:T, tol:T=None, hermitian:b=False, atol:T=None, rtol:T=None",
       "How many singular values are not about 0.", "torch.linalg.matrix_rank(ones(3, 2))", "",
       ts_matrix_rank (s, complete (s, a[0].t, a[2].b), a[3].t ?: a[1].t, a[4].t));
