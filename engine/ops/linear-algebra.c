/* Matrix products, and the parts of a matrix. */
#include "ops/complex-private.h"

#define FAMILY "Linear algebra"

static TsTensor *
flip_matrix (TsScope *s, TsTensor *x)
{
  return ts_transpose (s, x, -2, -1);
}

static TsTensor *product_gradient (TsScope *s, TsFlow *f);

static TsTensor *
multiply_complex (TsScope *s, TsTensor *a, TsTensor *b, TsTensor *bias)
{
  TsTensor *b_real = ts_real (s, b), *b_imag = ts_imag (s, b);
  TsTensor *by_real = TS_BY_PARTS (s, a, ts_multiply (s, part, b_real, NULL, NULL));
  TsTensor *by_imag = TS_BY_PARTS (s, a, ts_multiply (s, part, b_imag, NULL, NULL));
  TsTensor *real = ts_sub (s, ts_real (s, by_real), ts_imag (s, by_imag));
  TsTensor *out = ts_complex (s, real, ts_add (s, ts_imag (s, by_real), ts_real (s, by_imag)));

  return bias ? ts_add (s, out, bias) : out;
}

TsTensor *
ts_multiply (TsScope *s, TsTensor *a, TsTensor *b, TsTensor *bias, TsTensor *like)
{
  if (ts_scope_failed (s))
    return NULL;
  if (ts_is_complex (a))
    return multiply_complex (s, a, b, bias);

  int last = a->rank - 1;
  if (like && !bias && like->strides[last - 1] == 1 && like->strides[last] > 1
      && like->shape[last - 1] > 1 && like->shape[last] > 1)
    return flip_matrix (
        s, ts_multiply (s, flip_matrix (s, b), flip_matrix (s, a), NULL, flip_matrix (s, like)));
  return TS_RECORD (s, ts_prim_product (s, a, b, bias, like), "matmul", product_gradient,
                    TS_INPUTS (a, b, bias));
}

static TsTensor *
product_gradient (TsScope *s, TsFlow *f)
{
  if (f->input == 0)
    return ts_multiply (s, f->g, flip_matrix (s, ts_flow_input (s, f, 1)), NULL,
                        ts_flow_like (f, 0));
  if (f->input == 1)
    return ts_multiply (s, flip_matrix (s, ts_flow_input (s, f, 0)), f->g, NULL,
                        ts_flow_like (f, 1));
  return f->g;
}

/* All of x's leading axes as the rows of one matrix. */
static TsTensor *
multiply_rows (TsScope *s, TsTensor *x, TsTensor *matrix, TsTensor *bias)
{
  if (ts_scope_failed (s))
    return NULL;
  if (x->rank == 2)
    return ts_multiply (s, x, matrix, bias, NULL);

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  shape.v[shape.n - 1] = matrix->shape[1];
  x = x->rank == 1 ? ts_unsqueeze (s, x, 0) : ts_flatten (s, x, 0, -2);
  return ts_reshape (s, ts_multiply (s, x, matrix, bias, NULL), TS_AS_INTS (shape));
}

bool
ts_broadcast_matrices (TsScope *s, TsTensor **matrices, int n)
{
  TsTensor *leading[3] = { NULL };
  TsShape batch;

  for (int i = 0; i < n; i++)
    if ((leading[i] = ts_prim_alias (s, matrices[i])))
      leading[i]->rank -= 2;
  if (!ts_broadcast_shape (s, leading, n, &batch))
    return false;
  batch.v[batch.n++] = -1;
  batch.v[batch.n++] = -1;
  for (int i = 0; i < n; i++)
    if (!ts_ints_equal (TS_SHAPE (leading[i]), (TsInts){ batch.v, batch.n - 2 }))
      matrices[i] = ts_expand (s, matrices[i], TS_AS_INTS (batch));
  return !ts_scope_failed (s);
}

static bool
need_factors (TsScope *s, TsTensor *a, TsTensor *b, int a_rank, int b_rank)
{
  ts_need_rank (s, a, "the first operand", MAX (a_rank, 1), a_rank ? a_rank : TS_MAX_RANK);
  ts_need_rank (s, b, "the second operand", MAX (b_rank, 1), b_rank ? b_rank : TS_MAX_RANK);
  return ts_need_same_dtype (s, a, b);
}

TsTensor *
ts_matmul (TsScope *s, TsTensor *x, TsTensor *other)
{
  TS_ENTER (s);
  if (!need_factors (s, x, other, 0, 0))
    return NULL;

  int64_t columns = x->shape[x->rank - 1], rows = other->shape[MAX (other->rank - 2, 0)];
  if (columns != rows)
    return ts_fail (
        s, "the shapes %s and %s do not multiply: %" PRId64 " columns meet %" PRId64 " rows",
        TS_SHOW (x), TS_SHOW (other), columns, rows);
  if (x->rank == 1 && other->rank == 1)
    return ts_to_dtype (s, ts_sum (s, ts_mul (s, x, other), TS_NO_INTS, false), x->dtype);
  if (other->rank == 1)
    return ts_squeeze (s, ts_matmul (s, x, ts_unsqueeze (s, other, 1)), TS_INTS (-1));
  if (other->rank == 2)
    return multiply_rows (s, x, other, NULL);
  if (x->rank == 1)
    return ts_squeeze (s, ts_matmul (s, ts_unsqueeze (s, x, 0), other), TS_INTS (-2));

  TsTensor *pair[] = { x, other };
  return ts_broadcast_matrices (s, pair, 2) ? ts_multiply (s, pair[0], pair[1], NULL, NULL) : NULL;
}

TsTensor *
ts_linear (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 1, TS_MAX_RANK)
      || !ts_need_rank (s, weight, "the weight", 1, 2) || !ts_need_same_dtype (s, x, weight)
      || !ts_need_same_dtype (s, x, bias))
    return NULL;
  if (x->shape[x->rank - 1] != weight->shape[weight->rank - 1])
    return ts_fail (s, "the input has %" PRId64 " features, but the weight takes %" PRId64,
                    x->shape[x->rank - 1], weight->shape[weight->rank - 1]);
  if (bias && bias->rank == 1 && weight->rank == 2 && bias->shape[0] != 1
      && bias->shape[0] != weight->shape[0])
    return ts_fail (s,
                    "the bias has %" PRId64 " elements, but the weight makes %" PRId64 " features",
                    bias->shape[0], weight->shape[0]);
  if (weight->rank == 2 && (!bias || ts_ints_equal (TS_SHAPE (bias), (TsInts){ weight->shape, 1 })))
    return multiply_rows (s, x, ts_T (s, weight), bias);

  TsTensor *out = ts_matmul (s, x, ts_T (s, weight));
  return bias ? ts_add (s, out, bias) : out;
}

TsTensor *
ts_matvec (TsScope *s, TsTensor *matrix, TsTensor *vectors)
{
  TS_ENTER (s);
  return need_factors (s, matrix, vectors, 2, 0) ? ts_linear (s, vectors, matrix, NULL) : NULL;
}

#define RANKED(name, a_rank, b_rank, help, arguments, origins)                                     \
  TsTensor *ts_##name (TsScope *s, TsTensor *x, TsTensor *other)                                   \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return need_factors (s, x, other, a_rank, b_rank) ? ts_matmul (s, x, other) : NULL;            \
  }                                                                                                \
  TS_OP (name, "input:T, other:T", help, #name arguments, origins, ts_##name (s, a[0].t, a[1].t))

RANKED (dot, 1, 1, "The inner product of two vectors.", "(arange(3), arange(3))", "D dot");
RANKED (mv, 2, 1, "A matrix times a vector.", "(iota(2, 3), arange(3))", "C matvecmulFast");
RANKED (mm, 2, 2, "A matrix times a matrix.", "(iota(2, 3), iota(3, 2))", "E mult2D");
RANKED (bmm, 3, 3, "The products of two batches of matrices.", "(iota(2, 1, 3), iota(2, 3, 2))",
        "");

TsTensor *
ts_outer (TsScope *s, TsTensor *x, TsTensor *other)
{
  TS_ENTER (s);
  ts_need_rank (s, x, "the first operand", 1, 1);
  ts_need_rank (s, other, "the second operand", 1, 1);
  return ts_mul (s, ts_unsqueeze (s, x, 1), other);
}

TS_OP (matmul, "input:T, other:T", "a @ b: the matrix product; leading axes broadcast.",
       "iota(2, 3) @ iota(3, 2)", "D matmul; E mult2D", ts_matmul (s, a[0].t, a[1].t));
TS_OP (linear, "input:T, weight:T, bias:T=None", "input @ weight.T + bias.",
       "linear(ones(2, 3), randn(4, 3), zeros(4))", "", ts_linear (s, a[0].t, a[1].t, a[2].t));
TS_OP (matvec, "matrix:T, vectors:T", "A matrix times a vector, or times each row of a batch.",
       "matvec(iota(2, 3), iota(4, 3))", "C matvecmul", ts_matvec (s, a[0].t, a[1].t));
TS_OP (outer, "input:T, vec2:T", "The outer product of two vectors.", "outer(arange(3), arange(4))",
       "", ts_outer (s, a[0].t, a[1].t));

/* Keeps the elements whose column less their row is from `low` to `high`. */
static TsTensor *
keep_band (TsScope *s, TsTensor *x, int64_t low, int64_t high)
{
  if (!ts_need_rank (s, x, "the input", 2, TS_MAX_RANK))
    return NULL;

  TsTensor *rows = ts_unsqueeze (s, ts_count_to (s, x->shape[x->rank - 2], x), 1);
  TsTensor *inputs[] = { rows, ts_count_to (s, x->shape[x->rank - 1], x), ts_integer (s, low),
                         ts_integer (s, high) };
  TsTensor *kept =
      ts_prim_map (s, ts_formula_get ("i, j, low, high -> (j - i >= low) * (j - i <= high)"),
                   TS_INT64, TS_BOOL, inputs);

  return ts_where (s, kept, x, ts_prim_number (s, TS_BOOL, &(bool){ false }));
}

#define BAND(name, parameter, low, high, help, origins)                                            \
  TsTensor *ts_##name (TsScope *s, TsTensor *x, int64_t offset)                                    \
  {                                                                                                \
    TS_ENTER (s);                                                                                  \
    return keep_band (s, x, low, high);                                                            \
  }                                                                                                \
  TsTensor *ts_##name##_ (TsScope *s, TsTensor *x, int64_t offset)                                 \
  {                                                                                                \
    TS_IN_PLACE (ts_##name (s, x, offset), NULL);                                                  \
  }                                                                                                \
  TS_OP_ (name, "input:T, " parameter ":i=0", help, #name "(ones(3, 3))", origins,                 \
          ts_##name (s, a[0].t, a[1].i))

BAND (tril, "diagonal", INT64_MIN, offset, "Zeroes all above a diagonal.", "");
BAND (triu, "diagonal", offset, INT64_MAX, "Zeroes all below a diagonal.", "");
BAND (diag_mask, "offset", offset, offset, "Zeroes all but one diagonal.", "E diag");

TsTensor *
ts_diag (TsScope *s, TsTensor *x, int64_t offset)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 1, 2) || x->rank == 2)
    return ts_clone (s, ts_diagonal (s, x, offset, 0, 1));

  int64_t size = x->shape[0] + (int64_t) MIN (ABS ((double) offset), 0x1p60);
  TsTensor *out = ts_new_zeros (s, x, TS_INTS (size, size));
  return ts_copy_ (s, ts_diagonal (s, out, offset, 0, 1), x) ? out : NULL;
}

TsTensor *
ts_trace (TsScope *s, TsTensor *x, int64_t offset)
{
  TS_ENTER (s);
  ts_need_rank (s, x, "the input", 2, 2);
  return ts_sum (s, ts_diagonal (s, x, offset, 0, 1), TS_NO_INTS, false);
}

TS_OP (diag, "input:T, diagonal:i=0",
       "A matrix's diagonal, or the matrix with a vector on its diagonal.", "diag(arange(1, 4))",
       "", ts_diag (s, a[0].t, a[1].i));
TS_OP (trace, "input:T, offset:i=0", "The sum of a diagonal.", "trace(iota(3, 3), 1)", "E trace",
       ts_trace (s, a[0].t, a[1].i));
