/* Systems of linear equations, and inverses. */
#include "ops/lapack-private.h"

#define MM(a, b) ts_matmul (s, a, b)
#define H(x) ts_adjoint (s, x)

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

static TsTensor *
solve (TsScope *s, TsTensor *a, TsTensor *b, System system)
{
  TsTensor *pair[] = { a, b };

  if (!ts_need_system (s, a, b, true) || !ts_broadcast_matrices (s, pair, 2))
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
  if (!ts_need_system (s, a, b, true))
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

TsTensor *
ts_inv_unchecked (TsScope *s, TsTensor *x)
{
  return invert (s, x, UNCHECKED);
}

static TsTensor *
solve_as_asked (TsScope *s, TsTensor *a, TsTensor *b, bool left)
{
  if (!left)
    return ts_need_system (s, a, a, true) && ts_need_matrices (s, b, false)
               ? H (ts_solve (s, H (a), H (b)))
               : NULL;
  return ts_holds_vectors (a, b) ? ts_select (s, ts_solve (s, a, ts_unsqueeze (s, b, -1)), -1, 0)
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
TS_OP (linalg_inv, "A:T", "The inverse.", "torch.linalg.inv(eye(2) + 1)", "", ts_inv (s, a[0].t));
TS_OP (inverse, "input:T", "The same as linalg_inv.", "inverse(eye(2) + 1)", "",
       ts_inv (s, a[0].t));
