#include "ops/lapack-private.h"

#define MM(a, b) ts_matmul (s, a, b)
#define H(x) ts_adjoint (s, x)
#define PER_MATRIX(x) ts_unsqueeze (s, ts_unsqueeze (s, x, -1), -1)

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
    return ts_mul (s, PER_MATRIX (ts_mul (s, f->g, ts_conj (s, det))), H (ts_inv_unchecked (s, x)));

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
  return ts_mul (s, PER_MATRIX (f->g), H (ts_inv_unchecked (s, ts_flow_input (s, f, 0))));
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

TS_OP (linalg_det, "A:T", "The determinant.", "torch.linalg.det(eye(2) + 1)", "",
       ts_det (s, a[0].t));
TS_OP (det, "input:T", "The same as linalg_det.", "det(eye(2) + 1)", "", ts_det (s, a[0].t));
TS_OP (linalg_slogdet, "A:T", "(sign, logabsdet) of the determinant, without overflow.",
       "torch.linalg.slogdet(eye(2) + 1)", "", list_slogdet (s, a[0].t));
TS_OP (slogdet, "input:T", "The same as linalg_slogdet.", "slogdet(eye(2) + 1)", "",
       list_slogdet (s, a[0].t));
TS_OP (logdet, "input:T", "The logarithm of the determinant.", "logdet(eye(2) + 1)", "",
       take_logdet (s, a[0].t));
