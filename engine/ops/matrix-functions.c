/* Powers and norms of matrices, and the rest of torch.linalg. */
#include "ops/lapack-private.h"

#include <math.h>

#define TAYLOR_TERMS 16

TsTensor *
ts_matrix_power (TsScope *s, TsTensor *x, int64_t n)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 2, TS_MAX_RANK) || TS_ROWS (x) != TS_COLUMNS (x))
    return ts_fail (s, "the matrices must be square, but the shape is %s", TS_SHOW (x));

  TsTensor *power = NULL, *factor = n < 0 ? ts_inv (s, x) : x;
  for (; n != 0; n /= 2) {
    if (n % 2)
      power = power ? ts_matmul (s, power, factor) : ts_clone (s, factor);
    if (n / 2)
      factor = ts_matmul (s, factor, factor);
  }
  return power ?: ts_eye_beside (s, x, TS_ROWS (x));
}

/* The series converges quickly once the matrix is halved to a norm under 1/2. Squaring undoes that.
 */
TsTensor *
ts_matrix_exp (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  if (!ts_need_matrices (s, x, true) || ts_tensor_get_numel (x) == 0)
    return ts_clone (s, x);

  TsTensor *sums = ts_norm (s, ts_detach (s, x), 1, TS_INTS (-1), false);
  double norm = ts_item (
      s, ts_amax (s, ts_nan_to_num (s, sums, 0, ts_scalar (s, 0), NULL), TS_NO_INTS, false));
  int halvings = norm > 0.5 ? ilogb (norm) + 2 : 0;
  TsTensor *small = ts_mul (s, ts_to_dtype (s, x, ts_dtype_promote (x->dtype, TS_FLOAT64)),
                            ts_scalar (s, ldexp (1, -halvings)));
  TsTensor *one = ts_eye_beside (s, small, TS_ROWS (x)), *out = one;

  for (int k = TAYLOR_TERMS; k > 0; k--)
    out = ts_add (s, one, ts_div (s, ts_matmul (s, small, out), ts_integer (s, k)));
  while (halvings-- > 0)
    out = ts_matmul (s, out, out);
  return ts_to_dtype (s, out, x->dtype);
}

static bool
is_named (const TsValue *order, const char *name)
{
  return order->kind == TS_VALUE_STRING && g_str_equal (order->string, name);
}

static double
read_order (TsScope *s, const TsValue *order)
{
  return order->kind == TS_VALUE_STRING ? NAN : ts_item (s, ts_value_to_tensor (s, order, "ord"));
}

static double
read_p (TsScope *s, const TsValue *p)
{
  if (p->kind == TS_VALUE_STRING)
    return ts_choose (s, "p, if not a number,", p->string, (const char *[]){ "fro", NULL }) + 2;
  return p->kind == TS_VALUE_FLOAT ? p->number
         : p->kind == TS_VALUE_INT ? (double) p->integer
                                   : ts_item (s, ts_value_to_tensor (s, p, "p"));
}

TsTensor *
ts_matrix_norm (TsScope *s, TsTensor *x, const TsValue *order, TsInts dims, bool keepdim)
{
  TS_ENTER (s);

  TsInts axes = dims.n ? dims : TS_INTS (-2, -1);
  double p = read_order (s, order);
  if (!ts_need_matrices (s, x, false) || axes.n != 2)
    return ts_fail (s, "a matrix has two axes, not %s", ts_show (axes));
  if (is_named (order, "fro"))
    return ts_norm (s, x, 2, axes, keepdim);

  TsTensor *(*extreme) (TsScope *, TsTensor *, TsInts, bool) = isnan (p) ? ts_sum
                                                               : p > 0   ? ts_amax
                                                                         : ts_amin;
  if (fabs (p) == 1 || isinf (p))
    return extreme (s, ts_norm (s, x, 1, TS_INTS (axes.v[isinf (p) != 0]), true), axes, keepdim);
  if (fabs (p) != 2 && !is_named (order, "nuc"))
    return ts_fail (s, "a matrix's ord is 'fro', 'nuc', or 1, 2 or inf with either sign");

  uint64_t mask = ts_resolve_axes (s, axes, x->rank);
  if (ts_scope_failed (s))
    return NULL;

  TsTensor *matrices =
      ts_movedim (s, ts_movedim (s, x, g_bit_nth_msf (mask, -1), -1), g_bit_nth_lsf (mask, -1), -2);
  TsTensor *values = ts_svd (s, matrices, false, NULL, NULL);
  return ts_reshape_reduced (s, extreme (s, values, TS_INTS (-1), false), x, mask, keepdim);
}

static TsTensor *
take_norm (TsScope *s, TsTensor *x, const TsValue *order, TsInts dims, bool keepdim)
{
  int n = dims.n ?: x->rank;

  if (order->kind == TS_VALUE_NONE || is_named (order, "fro"))
    return ts_norm (s, x, 2, dims, keepdim);
  if (n == 2)
    return ts_matrix_norm (s, x, order, dims, keepdim);
  if (n != 1 || order->kind == TS_VALUE_STRING)
    return ts_fail (s, "ord is a number for a vector, or else needs a matrix; the shape is %s",
                    TS_SHOW (x));
  return ts_norm (s, x, read_order (s, order), dims, keepdim);
}

static TsTensor *
find_condition (TsScope *s, TsTensor *x, const TsValue *order)
{
  double p = order->kind == TS_VALUE_NONE ? 2 : read_order (s, order);

  if (fabs (p) != 2) {
    TsTensor *norm = ts_matrix_norm (s, x, order, TS_NO_INTS, false);

    return ts_mul (s, norm, ts_matrix_norm (s, ts_inv (s, x), order, TS_NO_INTS, false));
  }

  TsTensor *values = ts_svd (s, x, false, NULL, NULL), *top = ts_select (s, values, -1, -(p < 0));
  return ts_div (s, top, ts_select (s, values, -1, -(p > 0)));
}

static TsTensor *
multiply_all (TsScope *s, TsTensor *const *list, int n)
{
  TsTensor *out = n > 1 ? list[0] : ts_fail (s, "it takes at least two tensors");

  for (int i = 1; i < n; i++)
    out = ts_matmul (s, out, list[i]);
  return out;
}

TS_OP (linalg_matrix_power, "A:T, n:i", "A matrix times itself, or its inverse for a negative n.",
       "torch.linalg.matrix_power(ones(2, 2), 3)", "", ts_matrix_power (s, a[0].t, a[1].i));
TS_OP (matrix_power, "input:T, n:i", "The same as linalg_matrix_power.",
       "matrix_power(ones(2, 2), 3)", "", ts_matrix_power (s, a[0].t, a[1].i));
TS_OP (linalg_matrix_exp, "A:T", "The matrix exponential.", "torch.linalg.matrix_exp(eye(2))", "",
       ts_matrix_exp (s, a[0].t));
TS_OP (matrix_exp, "input:T", "The same as linalg_matrix_exp.", "matrix_exp(eye(2))", "",
       ts_matrix_exp (s, a[0].t));
TS_OP (linalg_cond, "A:T, p:v=None", "The condition number: A's norm times its inverse's.",
       "torch.linalg.cond(eye(2) + 1)", "", find_condition (s, a[0].t, a[1].v));

#undef FAMILY
#define FAMILY "Linear algebra"

TS_OP (linalg_norm, "input:T, ord:v=None, dim:I=None, keepdim:b=False, dtype:d=None",
       "A vector's or a matrix's norm.", "torch.linalg.norm(eye(2))", "",
       ts_to_dtype (s, a[0].t, a[4].dtype)
           ? take_norm (s, ts_to_dtype (s, a[0].t, a[4].dtype), a[1].v, a[2].ints, a[3].b)
           : NULL);
TS_OP (norm, "input:T, p:v=2, dim:I=None, keepdim:b=False", "The p-norm over axes.",
       "norm(tensor([3.0, 4]))", "",
       is_named (a[1].v, "nuc") ? ts_matrix_norm (s, a[0].t, a[1].v, a[2].ints, a[3].b)
                                : ts_norm (s, a[0].t, read_p (s, a[1].v), a[2].ints, a[3].b));
TS_OP (linalg_vector_norm, "input:T, ord:f=2, dim:I=None, keepdim:b=False, dtype:d=None",
       "The same as norm.", "torch.linalg.vector_norm(eye(2), 1)", "",
       ts_norm (s, ts_to_dtype (s, a[0].t, a[4].dtype), a[1].f, a[2].ints, a[3].b));
TS_OP (linalg_matrix_norm, "A:T, ord:v='fro', dim:I=None, keepdim:b=False",
       "A matrix's norm: 'fro', 'nuc', 2 for the largest singular value, 1 or inf.",
       "torch.linalg.matrix_norm(eye(2), 2)", "",
       ts_matrix_norm (s, a[0].t, a[1].v, a[2].ints, a[3].b));
TS_OP (linalg_multi_dot, "tensors:L", "The product of several matrices.",
       "torch.linalg.multi_dot([eye(2), eye(2), ones(2)])", "",
       multiply_all (s, a[0].list, a[0].n));
TS_OP (linalg_vecdot, "x:T, y:T, dim:i=-1", "Inner products along an axis, with x conjugated.",
       "torch.linalg.vecdot(eye(2), ones(2))", "",
       ts_sum (s, ts_mul (s, ts_conj (s, a[0].t), a[1].t), TS_INTS (a[2].i), false));
TS_OP (vdot, "input:T, other:T", "dot, with the first vector conjugated.", "vdot(ones(2), ones(2))",
       "", ts_dot (s, ts_conj (s, a[0].t), a[1].t));
TS_OP (linalg_cross, "input:T, other:T, dim:i=-1", "cross, along the last axis by default.",
       "torch.linalg.cross(eye(3), ones(3, 3))", "",
       ts_cross (s, a[0].t, a[1].t, TS_INTS (a[2].i)));
TS_OP (linalg_diagonal, "A:T, offset:i=0, dim1:i=-2, dim2:i=-1",
       "diagonal, of the last two axes by default.", "torch.linalg.diagonal(ones(2, 3, 3))", "",
       ts_diagonal (s, a[0].t, a[1].i, a[2].i, a[3].i));
TS_OP (linalg_matmul, "input:T, other:T", "The same as matmul.",
       "torch.linalg.matmul(eye(2), ones(2))", "", ts_matmul (s, a[0].t, a[1].t));
