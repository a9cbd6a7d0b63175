/* Systems of linear equations, inverses and determinants. */
#include "ops/lapack-private.h"

#include <float.h>

#define MM(a, b) ts_matmul (s, a, b)
#define H(x) ts_adjoint (s, x)
#define PER_MATRIX(x) ts_unsqueeze (s, ts_unsqueeze (s, x, -1), -1)

typedef enum { CHECKED, UNCHECKED, UPPER } System;

static TsTensor *solve (TsScope *s, TsTensor *a, TsTensor *b, System system);

static TsTensor *
solve_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *adjoint = H (ts_flow_input (s, f, 0));

  if (!f->memo[0])
    f->memo[0] = *(const System *) f->attributes == UPPER
                     ? ts_solve_triangular (s, adjoint, f->g, false)
                     : solve (s, adjoint, f->g, UNCHECKED);
  return f->input ? f->memo[0] : ts_neg (s, MM (f->memo[0], H (ts_flow_output (s, f))));
}

static bool
need_system (TsScope *s, TsTensor *a, TsTensor *b, bool square)
{
  if (!ts_need_matrices (s, a, square) || !ts_need_matrices (s, b, false)
      || !ts_need_same_dtype (s, a, b))
    return false;
  return TS_ROWS (a) == TS_ROWS (b)
         || ts_fail (s, "the shapes %s and %s are not the two sides of the same equations",
                     TS_SHOW (a), TS_SHOW (b));
}

static TsTensor *
solve (TsScope *s, TsTensor *a, TsTensor *b, System system)
{
  TsTensor *pair[] = { a, b };

  if (!need_system (s, a, b, true) || !ts_broadcast_matrices (s, pair, 2))
    return NULL;

  TsLapackCall call = { system == UPPER ? TS_LAPACK_SOLVE_UPPER : TS_LAPACK_SOLVE,
                        { ts_lapack_take (s, pair[0]), ts_lapack_take (s, pair[1]) },
                        .allows_singular = system == UNCHECKED };
  ts_lapack_call (s, call);
  return TS_RECORD (s, ts_lapack_give (s, call.tensors[1], a), "solve", solve_gradient,
                    TS_INPUTS (pair[0], pair[1]), TS_ATTRIBUTES (system));
}

TsTensor *
ts_solve (TsScope *s, TsTensor *a, TsTensor *b)
{
  TS_ENTER (s);
  return solve (s, a, b, CHECKED);
}

/* A lower triangle read backwards is an upper one. */
TsTensor *
ts_solve_triangular (TsScope *s, TsTensor *a, TsTensor *b, bool upper)
{
  TS_ENTER (s);
  if (!need_system (s, a, b, true))
    return NULL;
  if (upper)
    return solve (s, ts_triu (s, a, 0), b, UPPER);
  a = ts_flip (s, a, TS_INTS (-2, -1));
  return ts_flip (s, ts_solve_triangular (s, a, ts_flip (s, b, TS_INTS (-2)), true), TS_INTS (-2));
}

static TsTensor *
invert (TsScope *s, TsTensor *x, System system)
{
  return ts_need_matrices (s, x, true) ? solve (s, x, ts_eye_beside (s, x, TS_ROWS (x)), system)
                                       : NULL;
}

TsTensor *
ts_inv (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return invert (s, x, CHECKED);
}

/* A vector for each matrix, in double precision, whose product is the determinant. */
static TsTensor *
find_pivots (TsScope *s, TsTensor *x)
{
  TsTensor *a = ts_need_matrices (s, x, true) ? ts_lapack_take (s, x) : NULL;
  TsTensor *pivots = a ? ts_lapack_new (s, a, a->dtype, TS_ROWS (a), -1) : NULL;

  return ts_lapack_call (s, (TsLapackCall){ TS_LAPACK_DETERMINANT, { a, pivots } }) ? pivots : NULL;
}

/* The cofactors. A singular matrix has no inverse to find them by, but has singular values. */
static TsTensor *
det_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *x = ts_flow_input (s, f, 0), *det = ts_flow_output (s, f), *u = NULL, *vh = NULL;

  if (!ts_is_any (s, ts_logical_not (s, det))
      || ts_is_any (s, ts_logical_not (s, ts_isfinite (s, det))))
    return ts_mul (s, PER_MATRIX (ts_mul (s, f->g, ts_conj (s, det))),
                   H (invert (s, x, UNCHECKED)));

  TsTensor *values = ts_svd (s, x, false, &u, &vh);
  TsTensor *is_on = values ? ts_to_dtype (s, ts_eye_beside (s, x, TS_ROWS (x)), TS_BOOL) : NULL;
  TsTensor *others = ts_prod (
      s, ts_where (s, is_on, ts_integer (s, 1), ts_unsqueeze (s, values, -2)), TS_INTS (-1), false);
  TsTensor *phase = ts_mul (s, f->g, ts_conj (s, ts_det (s, MM (u, vh))));
  return ts_mul (s, PER_MATRIX (phase), MM (ts_mul (s, u, ts_unsqueeze (s, others, -2)), vh));
}

TsTensor *
ts_det (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsTensor *product = ts_prod (s, find_pivots (s, x), TS_INTS (-1), false);
  return TS_RECORD (s, ts_lapack_give (s, product, x), "det", det_gradient, TS_INPUTS (x));
}

static TsTensor *
logarithm_gradient (TsScope *s, TsFlow *f)
{
  return ts_mul (s, PER_MATRIX (f->g), H (invert (s, ts_flow_input (s, f, 0), UNCHECKED)));
}

static TsTensor *
phase_gradient (TsScope *s, TsFlow *f)
{
  TsFlow turned = *f;

  turned.g = ts_complex (s, ts_integer (s, 0),
                         ts_imag (s, ts_mul (s, f->g, ts_conj (s, ts_flow_output (s, f)))));
  return logarithm_gradient (s, &turned);
}

TsTensor *
ts_slogdet (TsScope *s, TsTensor *x, TsTensor **sign)
{
  TS_ENTER (s);

  TsTensor *pivots = find_pivots (s, x);
  TsTensor *signs =
      ts_is_complex (x) ? ts_apply_complex (s, "sgn", &pivots, 1) : ts_sign (s, pivots);
  *sign = TS_RECORD (s, ts_lapack_give (s, ts_prod (s, signs, TS_INTS (-1), false), x), "slogdet",
                     ts_is_complex (x) ? phase_gradient : NULL, TS_INPUTS (x));

  TsTensor *total = ts_sum (s, ts_log (s, ts_abs (s, pivots)), TS_INTS (-1), false);
  return TS_RECORD (s, ts_lapack_give (s, total, x), "slogdet", logarithm_gradient, TS_INPUTS (x));
}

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

/* Whether b is one vector, or one for each of a's matrices. */
static bool
holds_vectors (const TsTensor *a, const TsTensor *b)
{
  return b->rank == 1
         || (a->rank > 1 && ts_ints_equal (TS_SHAPE (b), (TsInts){ a->shape, a->rank - 1 }));
}

static TsTensor *
solve_as_asked (TsScope *s, TsTensor *a, TsTensor *b, bool left)
{
  if (!left)
    return need_system (s, a, a, true) && ts_need_matrices (s, b, false)
               ? H (ts_solve (s, H (a), H (b)))
               : NULL;
  return holds_vectors (a, b) ? ts_select (s, ts_solve (s, a, ts_unsqueeze (s, b, -1)), -1, 0)
                              : ts_solve (s, a, b);
}

static TsTensor *
solve_triangle_as_asked (TsScope *s, const TsArg *a)
{
  TsTensor *x = a[0].t;
  bool upper = a[2].b;

  if (!ts_need_matrices (s, x, true) || !ts_need_matrices (s, a[1].t, false))
    return NULL;
  if (a[4].b)
    x = ts_add (s, upper ? ts_triu (s, x, 1) : ts_tril (s, x, -1),
                ts_eye_beside (s, x, TS_ROWS (x)));
  return a[3].b ? ts_solve_triangular (s, x, a[1].t, upper)
                : H (ts_solve_triangular (s, H (x), H (a[1].t), !upper));
}

static TsTensor *
solve_by_factor (TsScope *s, TsTensor *b, TsTensor *factor, bool upper)
{
  if (!ts_need_matrices (s, factor, true))
    return NULL;

  TsTensor *lower = upper ? H (factor) : factor;
  b = b ?: ts_eye_beside (s, factor, TS_ROWS (factor));
  return ts_solve_triangular (s, H (lower), ts_solve_triangular (s, lower, b, false), true);
}

/* Every driver goes by the singular values, and gives the fields that it gives in PyTorch. */
static TsValue *
fit_least_squares (TsScope *s, const TsArg *a)
{
  static const char *const names[] = { "solution", "residuals", "rank", "singular_values" };
  enum { GELSY, GELS, GELSD };
  int driver = ts_choose (s, "driver", a[3].s ?: "gelsy",
                          (const char *[]){ "gelsy", "gels", "gelsd", "gelss", NULL });
  bool are_vectors = holds_vectors (a[0].t, a[1].t);
  TsTensor *x = a[0].t, *b = are_vectors ? ts_unsqueeze (s, a[1].t, -1) : a[1].t;

  if (!need_system (s, x, b, false))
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

static TsValue *
list_slogdet (TsScope *s, TsTensor *x)
{
  static const char *const names[] = { "sign", "logabsdet" };
  TsTensor *sign = NULL, *logarithm = ts_slogdet (s, x, &sign);

  return ts_value_new_named (s, names, TS_LIST (sign, logarithm));
}

static TsTensor *
take_logdet (TsScope *s, TsTensor *x)
{
  TsTensor *sign = NULL, *logarithm = ts_slogdet (s, x, &sign);

  return ts_add (s, logarithm, ts_log (s, sign));
}

/* The whole of a Hermitian matrix, from its lower triangle. */
static TsTensor *
complete (TsScope *s, TsTensor *x, bool hermitian)
{
  return hermitian && ts_need_matrices (s, x, true)
             ? ts_add (s, ts_tril (s, x, 0), H (ts_tril (s, x, -1)))
             : x;
}

TS_OP (linalg_solve, "A:T, B:T, left:b=True", "The X with A @ X = B.",
       "torch.linalg.solve(eye(2) + 1, ones(2))", "", solve_as_asked (s, a[0].t, a[1].t, a[2].b));
TS_OP (linalg_solve_triangular, "A:T, B:T, upper:b, left:b=True, unitriangular:b=False",
       "The X with A @ X = B, from one triangle of A.",
       "torch.linalg.solve_triangular(ones(2, 2), eye(2), upper=True)", "",
       solve_triangle_as_asked (s, a));
TS_OP (cholesky_solve, "input:T, input2:T, upper:b=False",
       "Solves for the right side input, given the matrix's Cholesky factor.",
       "cholesky_solve(ones(2, 1), 2 * eye(2))", "", solve_by_factor (s, a[0].t, a[1].t, a[2].b));
TS_OP (cholesky_inverse, "input:T, upper:b=False", "A matrix's inverse, from its Cholesky factor.",
       "cholesky_inverse(2 * eye(2))", "", solve_by_factor (s, NULL, a[0].t, a[1].b));
TS_OP (linalg_lstsq, "A:T, B:T, rcond:T=None, driver:s=None",
       "(solution, residuals, rank, singular_values) of least squares.",
       "torch.linalg.lstsq(rand(5, 2), rand(5)).solution", "", fit_least_squares (s, a));
TS_OP (linalg_inv, "A:T", "The inverse.", "torch.linalg.inv(eye(2) + 1)", "", ts_inv (s, a[0].t));
TS_OP (inverse, "input:T", "The same as linalg_inv.", "inverse(eye(2) + 1)", "",
       ts_inv (s, a[0].t));
TS_OP (linalg_pinv, "A:T, rcond:T=None, hermitian:b=False, atol:T=None, rtol:T=None",
       "The pseudoinverse.", "torch.linalg.pinv(ones(3, 2))", "",
       ts_pinv (s, complete (s, a[0].t, a[2].b), a[3].t, a[4].t ?: a[1].t));
TS_OP (pinverse, "input:T, rcond:T=1e-15", "The older form of linalg_pinv.", "pinverse(rand(3, 2))",
       "", ts_pinv (s, a[0].t, NULL, a[1].t));
TS_OP (linalg_matrix_rank, "A:T, tol:T=None, hermitian:b=False, atol:T=None, rtol:T=None",
       "How many singular values are not about 0.", "torch.linalg.matrix_rank(ones(3, 2))", "",
       ts_matrix_rank (s, complete (s, a[0].t, a[2].b), a[3].t ?: a[1].t, a[4].t));
TS_OP (linalg_det, "A:T", "The determinant.", "torch.linalg.det(eye(2) + 1)", "",
       ts_det (s, a[0].t));
TS_OP (det, "input:T", "The same as linalg_det.", "det(eye(2) + 1)", "", ts_det (s, a[0].t));
TS_OP (linalg_slogdet, "A:T", "(sign, logabsdet) of the determinant, without overflow.",
       "torch.linalg.slogdet(eye(2) + 1)", "", list_slogdet (s, a[0].t));
TS_OP (slogdet, "input:T", "The same as linalg_slogdet.", "slogdet(eye(2) + 1)", "",
       list_slogdet (s, a[0].t));
TS_OP (logdet, "input:T", "The logarithm of the determinant.", "logdet(eye(2) + 1)", "",
       take_logdet (s, a[0].t));
