/* Products and positions that build vectors and matrices out of others. */
#include "ops/define.h"

#define FAMILY "Linear algebra"

TsTensor *
ts_kron (TsScope *s, TsTensor *x, TsTensor *other)
{
  TS_ENTER (s);

  int rank = MAX (x->rank, other->rank);
  TsShape left = { 2 * rank }, right = { 2 * rank };
  if (!ts_need_room (s, 2 * rank))
    return NULL;
  for (int i = 0, at = 0; i < rank; i++, at += 2) {
    left.v[at] = i < rank - x->rank ? 1 : x->shape[i - rank + x->rank];
    right.v[at + 1] = i < rank - other->rank ? 1 : other->shape[i - rank + other->rank];
    left.v[at + 1] = right.v[at] = 1;
  }

  TsTensor *out =
      ts_mul (s, ts_reshape (s, x, TS_AS_INTS (left)), ts_reshape (s, other, TS_AS_INTS (right)));
  for (int i = 0; i < rank; i++)
    out = ts_flatten (s, out, i, i + 1);
  return out;
}

TsTensor *
ts_cross (TsScope *s, TsTensor *x, TsTensor *other, TsInts dims)
{
  TS_ENTER (s);

  int axis = dims.n ? ts_resolve_axis (s, dims.v[0], x->rank) : 0;
  while (dims.n == 0 && axis < x->rank && x->shape[axis] != 3)
    axis++;
  if (dims.n > 1 || axis < 0 || axis >= x->rank || other->rank != x->rank || x->shape[axis] != 3
      || other->shape[axis] != 3)
    return ts_fail (s, "the shapes %s and %s need the same rank, and an axis of size 3",
                    TS_SHOW (x), TS_SHOW (other));

  TsInts back = TS_INTS (-1), along = TS_INTS (axis);
  return ts_roll (s,
                  ts_sub (s, ts_mul (s, x, ts_roll (s, other, back, along)),
                          ts_mul (s, ts_roll (s, x, back, along), other)),
                  back, along);
}

TsTensor *
ts_diag_embed (TsScope *s, TsTensor *x, int64_t offset)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 1, TS_MAX_RANK - 1) || offset < -INT32_MAX
      || offset > INT32_MAX)
    return ts_fail (s, "the offset %" PRId64 " is too large", offset);

  TsTensor *rows = ts_pad (s, x, TS_INTS (MAX (-offset, 0), MAX (offset, 0)), "constant", 0);
  TsTensor *places = rows ? ts_count_to (s, rows->shape[x->rank - 1], x) : NULL;
  TsTensor *is_on =
      ts_eq (s, ts_add (s, ts_unsqueeze (s, places, 1), ts_integer (s, offset)), places);
  return ts_where (s, is_on, ts_unsqueeze (s, rows, -1), ts_new_zeros (s, x, TS_NO_INTS));
}

static TsTensor *
find_triangle (TsScope *s, const TsArg *a, bool is_upper)
{
  TsTensor *mask =
      (is_upper ? ts_triu : ts_tril) (s, ts_ones (s, TS_INTS (a[0].i, a[1].i), TS_BOOL), a[2].i);

  return ts_contiguous (s, ts_T (s, ts_nonzero (s, mask)));
}

TS_OP (kron, "input:T, other:T", "The Kronecker product.", "kron(eye(2), ones(2, 2))", "",
       ts_kron (s, a[0].t, a[1].t));
TS_OP (cross, "input:T, other:T, dim:I=None", "The cross product of vectors of three.",
       "cross(eye(3)[0], eye(3)[1], 0)", "", ts_cross (s, a[0].t, a[1].t, a[2].ints));
TS_OP (inner, "input:T, other:T", "Multiplies, and sums over both last axes.",
       "inner(eye(2), ones(2))", "",
       a[0].t->rank &&a[1].t->rank ? ts_tensordot (s, a[0].t, a[1].t, TS_INTS (-1), TS_INTS (-1))
                                   : ts_mul (s, a[0].t, a[1].t));
TS_OP (diag_embed, "input:T, offset:i=0", "Matrices whose diagonals are the last axis.",
       "diag_embed(ones(2, 2))", "", ts_diag_embed (s, a[0].t, a[1].i));
TS_OP (tril_indices, "row:i, col:i, offset:i=0, device:D=None",
       "The rows and columns of a matrix's lower triangle.", "tril_indices(3, 3)", "",
       find_triangle (s, a, false));
TS_OP (triu_indices, "row:i, col:i, offset:i=0, device:D=None",
       "The rows and columns of a matrix's upper triangle.", "triu_indices(3, 3, 1)", "",
       find_triangle (s, a, true));
