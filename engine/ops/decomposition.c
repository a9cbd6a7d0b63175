/* A matrix as a product of simpler ones.
 *
 * Each factor has a node of its own, whose gradient decomposes the matrix again. So nothing is kept
 * that could be changed in place, and the gradient has a gradient too. */
#include "ops/lapack-private.h"

#include <math.h>

#define MM(a, b) ts_matmul (s, a, b)
#define H(x) ts_adjoint (s, x)
#define AS_ROW(x) ts_unsqueeze (s, x, -2)
#define AS_COLUMN(x) ts_unsqueeze (s, x, -1)
#define DIAGONAL(x) ts_diagonal (s, x, 0, -2, -1)

static TsTensor *
finish (TsScope *s, TsTensor *factor, TsTensor *x, const char *name, TsGradient gradient, int which)
{
  return TS_RECORD (s, ts_lapack_give (s, factor, x), name, gradient, TS_INPUTS (x),
                    TS_ATTRIBUTES (which));
}

static int
get_which (const TsFlow *f)
{
  return *(const int *) f->attributes;
}

static TsTensor *
skew (TsScope *s, TsTensor *x)
{
  return ts_sub (s, x, H (x));
}

/* x[i, j] / (values[j] - values[i]), and 0 on the diagonal. */
static TsTensor *
divide_by_gaps (TsScope *s, TsTensor *x, TsTensor *values)
{
  if (ts_scope_failed (s))
    return NULL;

  TsTensor *places = ts_count_to (s, TS_COLUMNS (x), x), *zero = ts_integer (s, 0);
  TsTensor *is_on = ts_eq (s, AS_COLUMN (places), places);
  TsTensor *gaps = ts_sub (s, AS_ROW (values), AS_COLUMN (values));
  return ts_where (s, is_on, zero, ts_div (s, x, ts_where (s, is_on, ts_integer (s, 1), gaps)));
}

/* What the gradient g of the left vectors gives, before it is multiplied by vh. */
static TsTensor *
follow_vectors (TsScope *s, TsTensor *g, TsTensor *u, TsTensor *values, bool with_phase)
{
  TsTensor *inner = MM (H (u), g), *turn = skew (s, inner);
  TsTensor *core = ts_mul (s, divide_by_gaps (s, turn, ts_square (s, values)), AS_ROW (values));

  if (with_phase)
    core = ts_add (s, core,
                   ts_diag_embed (s, ts_div (s, DIAGONAL (turn), ts_add (s, values, values)), 0));

  TsTensor *out = MM (u, core);
  if (!out || TS_ROWS (u) == TS_COLUMNS (u))
    return out;
  return ts_add (s, out, ts_div (s, ts_sub (s, g, MM (u, inner)), AS_ROW (values)));
}

static TsTensor *
svd_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *u = NULL, *vh = NULL, *values = ts_svd (s, ts_flow_input (s, f, 0), false, &u, &vh);

  if (ts_scope_failed (s))
    return NULL;
  if (get_which (f) == 1)
    return MM (ts_mul (s, u, AS_ROW (f->g)), vh);

  TsTensor *g = ts_narrow (s, get_which (f) == 0 ? f->g : H (f->g), -1, 0, TS_COLUMNS (u));
  if (get_which (f) == 0)
    return MM (follow_vectors (s, g, u, values, ts_is_complex (u)), vh);
  return MM (u, H (follow_vectors (s, g, H (vh), values, false)));
}

TsTensor *
ts_svd (TsScope *s, TsTensor *x, bool full_matrices, TsTensor **u, TsTensor **vh)
{
  TS_ENTER (s);

  TsTensor *a = ts_need_matrices (s, x, false) ? ts_lapack_take (s, x) : NULL;
  if (!a)
    return NULL;

  int64_t m = TS_ROWS (a), n = TS_COLUMNS (a), k = MIN (m, n);
  TsLapackCall call = { TS_LAPACK_SVD, { a, ts_lapack_new (s, a, TS_FLOAT64, k, -1) } };
  if (u && k == 0 && full_matrices) {
    call.tensors[2] = ts_eye_beside (s, a, m);
    call.tensors[3] = ts_eye_beside (s, a, n);
  } else if (u) {
    call.tensors[2] = ts_lapack_new (s, a, a->dtype, m, full_matrices ? m : k);
    call.tensors[3] = ts_lapack_new (s, a, a->dtype, full_matrices ? n : k, n);
  }
  ts_lapack_call (s, call);
  if (u) {
    *u = finish (s, call.tensors[2], x, "svd", svd_gradient, 0);
    *vh = finish (s, call.tensors[3], x, "svd", svd_gradient, 2);
  }
  return finish (s, call.tensors[1], x, "svd", svd_gradient, 1);
}

static TsTensor *
eigh_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *v = NULL, *values = ts_eigh (s, ts_flow_input (s, f, 0), &v);

  if (get_which (f) == 0)
    return MM (ts_mul (s, v, AS_ROW (f->g)), H (v));

  TsTensor *core = divide_by_gaps (s, skew (s, MM (H (v), f->g)), ts_add (s, values, values));
  return MM (MM (v, core), H (v));
}

TsTensor *
ts_eigh (TsScope *s, TsTensor *x, TsTensor **vectors)
{
  TS_ENTER (s);

  TsTensor *a =
      ts_need_matrices (s, x, true) ? ts_lapack_take (s, ts_tril (s, ts_detach (s, x), 0)) : NULL;
  TsTensor *values = a ? ts_lapack_new (s, a, TS_FLOAT64, TS_ROWS (a), -1) : NULL;
  ts_lapack_call (s, (TsLapackCall){ TS_LAPACK_EIGH, { a, values }, .values_only = !vectors });
  if (vectors)
    *vectors = finish (s, a, x, "eigh", eigh_gradient, 1);
  return finish (s, values, x, "eigh", eigh_gradient, 0);
}

static TsTensor *
eig_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *v = NULL, *values = ts_eig (s, ts_flow_input (s, f, 0), &v), *core;

  if (get_which (f) == 0) {
    core = ts_diag_embed (s, f->g, 0);
  } else {
    TsTensor *inner = MM (H (v), f->g);
    TsTensor *stretch = MM (H (v), ts_mul (s, v, AS_ROW (ts_real (s, DIAGONAL (inner)))));

    core = divide_by_gaps (s, ts_sub (s, inner, stretch), ts_conj (s, values));
  }
  return ts_solve (s, H (v), MM (core, H (v)));
}

TsTensor *
ts_eig (TsScope *s, TsTensor *x, TsTensor **vectors)
{
  TS_ENTER (s);

  TsTensor *a = ts_need_matrices (s, x, true) ? ts_lapack_take (s, x) : NULL;
  if (!a)
    return NULL;

  TsTensor *values = ts_lapack_new (s, a, TS_COMPLEX128, TS_ROWS (a), -1);
  TsTensor *v = ts_lapack_new (s, a, TS_COMPLEX128, TS_ROWS (a), TS_ROWS (a));
  ts_lapack_call (s, (TsLapackCall){ TS_LAPACK_EIG, { a, values, v } });
  if (vectors)
    *vectors = finish (s, v, x, "eig", eig_gradient, 1);
  return finish (s, values, x, "eig", eig_gradient, 0);
}

/* The lower triangle, with its diagonal halved. */
static TsTensor *
take_lower_half (TsScope *s, TsTensor *x)
{
  return ts_div (s, ts_add (s, ts_tril (s, x, 0), ts_tril (s, x, -1)), ts_integer (s, 2));
}

/* x times the inverse of r's adjoint, for an upper triangle r. */
static TsTensor *
divide_by_adjoint (TsScope *s, TsTensor *x, TsTensor *r)
{
  return H (ts_solve_triangular (s, r, H (x), true));
}

static TsTensor *
qr_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *x = ts_flow_input (s, f, 0), *q = NULL, *r = ts_qr (s, x, false, &q);
  bool is_of_q = get_which (f) == 0;

  if (ts_scope_failed (s))
    return NULL;
  if (!ts_ints_equal (TS_SHAPE (f->g), TS_SHAPE (is_of_q ? q : r)))
    return ts_scope_take_error (s, g_error_new (TS_ERROR, TS_ERROR_AUTOGRAD,
                                                "a tall matrix's complete QR has no gradient"));

  int64_t m = TS_ROWS (x), n = TS_COLUMNS (x);
  TsTensor *core = is_of_q ? ts_neg (s, MM (H (q), f->g)) : MM (f->g, H (r));
  if (m >= n) {
    TsTensor *half = take_lower_half (s, H (core)), *out = MM (q, ts_add (s, half, H (half)));

    return divide_by_adjoint (s, is_of_q ? ts_add (s, out, f->g) : out, r);
  }

  TsTensor *out = MM (q, take_lower_half (s, skew (s, H (core))));
  out = divide_by_adjoint (s, out, ts_narrow (s, r, -1, 0, m));
  out = ts_pad (s, out, TS_INTS (0, n - m), "constant", 0);
  return is_of_q ? out : ts_add (s, out, MM (q, f->g));
}

TsTensor *
ts_qr (TsScope *s, TsTensor *x, bool complete, TsTensor **q)
{
  TS_ENTER (s);

  TsTensor *a = ts_need_matrices (s, x, false) ? ts_lapack_take (s, x) : NULL;
  if (!a)
    return NULL;

  int64_t m = TS_ROWS (a), k = complete ? m : MIN (m, TS_COLUMNS (a));
  TsTensor *basis = complete && TS_COLUMNS (a) == 0 ? ts_eye_beside (s, a, m)
                                                    : ts_lapack_new (s, a, a->dtype, m, k);
  ts_lapack_call (s, (TsLapackCall){ TS_LAPACK_QR, { a, basis } });
  *q = finish (s, basis, x, "qr", qr_gradient, 0);
  return finish (s, ts_triu (s, ts_narrow (s, a, -2, 0, k), 0), x, "qr", qr_gradient, 1);
}

static TsTensor *
cholesky_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *upper = H (ts_flow_output (s, f)), *inner = ts_tril (s, MM (upper, f->g), 0);
  TsTensor *core = ts_div (s, ts_add (s, inner, H (ts_tril (s, inner, -1))), ts_integer (s, 2));

  return divide_by_adjoint (s, ts_solve_triangular (s, upper, core, true), upper);
}

TsTensor *
ts_cholesky (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsTensor *a = ts_need_matrices (s, x, true) ? ts_lapack_take (s, x) : NULL;
  ts_lapack_call (s, (TsLapackCall){ TS_LAPACK_CHOLESKY, { a } });
  return finish (s, ts_tril (s, a, 0), x, "cholesky", cholesky_gradient, 0);
}

static TsValue *
list_svd (TsScope *s, TsTensor *x, bool full, bool gives_v)
{
  static const char *const names[][3] = { { "U", "S", "Vh" }, { "U", "S", "V" } };
  TsTensor *u = NULL, *vh = NULL, *values = ts_svd (s, x, full, &u, &vh);

  return ts_value_new_named (s, names[gives_v], TS_LIST (u, values, gives_v ? H (vh) : vh));
}

static TsValue *
list_eigen (TsScope *s, TsTensor *(*decompose) (TsScope *, TsTensor *, TsTensor **), TsTensor *x)
{
  static const char *const names[] = { "eigenvalues", "eigenvectors" };
  TsTensor *vectors = NULL, *values = decompose (s, x, &vectors);

  return ts_value_new_named (s, names, TS_LIST (values, vectors));
}

static TsValue *
list_qr (TsScope *s, TsTensor *x, const char *mode)
{
  static const char *const names[] = { "Q", "R" };
  int choice = ts_choose (s, "mode", mode, (const char *[]){ "reduced", "complete", "r", NULL });
  TsTensor *q = NULL, *r = ts_qr (s, x, choice == 1, &q);

  return ts_value_new_named (s, names,
                             TS_LIST (choice == 2 ? ts_new_zeros (s, x, TS_INTS (0)) : q, r));
}

static TsTensor *
bring_down (TsScope *s, TsTensor *x, const char *triangle)
{
  int choice = ts_choose (s, "UPLO", triangle, (const char *[]){ "L", "U", NULL });

  return ts_need_matrices (s, x, true) && choice == 1 ? H (x) : x;
}

static TsTensor *
factor_either_way (TsScope *s, TsTensor *x, bool upper)
{
  return upper ? H (ts_cholesky (s, bring_down (s, x, "U"))) : ts_cholesky (s, x);
}

TS_OP (linalg_svd, "A:T, full_matrices:b=True", "(U, S, Vh), with A = U @ diag(S) @ Vh.",
       "torch.linalg.svd(rand(3, 2))", "", list_svd (s, a[0].t, a[1].b, false));
TS_OP (svd, "input:T, some:b=True", "(U, S, V): the older form of linalg_svd.", "svd(rand(3, 2))",
       "", list_svd (s, a[0].t, !a[1].b, true));
TS_OP (linalg_svdvals, "A:T", "The singular values, largest first.",
       "torch.linalg.svdvals(rand(3, 2))", "", ts_svd (s, a[0].t, false, NULL, NULL));
TS_OP (linalg_eigh, "A:T, UPLO:s='L'", "A symmetric matrix's (eigenvalues, eigenvectors).",
       "torch.linalg.eigh(ones(2, 2))", "",
       list_eigen (s, ts_eigh, bring_down (s, a[0].t, a[1].s)));
TS_OP (linalg_eigvalsh, "A:T, UPLO:s='L'", "A symmetric matrix's eigenvalues, smallest first.",
       "torch.linalg.eigvalsh(ones(2, 2))", "", ts_eigh (s, bring_down (s, a[0].t, a[1].s), NULL));
TS_OP (linalg_eig, "A:T", "Any square matrix's (eigenvalues, eigenvectors), which are complex.",
       "torch.linalg.eig(rand(2, 2))", "", list_eigen (s, ts_eig, a[0].t));
TS_OP (linalg_eigvals, "A:T", "Any square matrix's eigenvalues, which are complex.",
       "torch.linalg.eigvals(rand(2, 2))", "", ts_eig (s, a[0].t, NULL));
TS_OP (linalg_qr, "A:T, mode:s='reduced'", "(Q, R): orthonormal columns times an upper triangle.",
       "torch.linalg.qr(rand(3, 2))", "", list_qr (s, a[0].t, a[1].s));
TS_OP (linalg_cholesky, "A:T, upper:b=False", "The lower triangle L with A = L @ L.mH.",
       "torch.linalg.cholesky(eye(2) + 1)", "", factor_either_way (s, a[0].t, a[1].b));
TS_OP (cholesky, "input:T, upper:b=False", "The same as linalg_cholesky.", "cholesky(eye(2) + 1)",
       "", factor_either_way (s, a[0].t, a[1].b));
