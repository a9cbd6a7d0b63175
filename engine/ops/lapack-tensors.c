#include "ops/lapack-private.h"

bool
ts_need_matrices (TsScope *s, TsTensor *x, bool square)
{
  if (!ts_need_rank (s, x, "the input", 2, TS_MAX_RANK - 1)
      || (!ts_is_complex (x) && !ts_need_float (s, x, "the input")))
    return false;
  return !square || TS_ROWS (x) == TS_COLUMNS (x)
         || ts_fail (s, "the matrices must be square, but the shape is %s", TS_SHOW (x));
}

TsTensor *
ts_lapack_new (TsScope *s, TsTensor *a, TsDType dtype, int64_t rows, int64_t columns)
{
  if (ts_scope_failed (s))
    return NULL;

  TsShape shape = ts_shape_from ((TsInts){ a->shape, a->rank - 2 });
  if (columns >= 0)
    shape.v[shape.n++] = columns;
  shape.v[shape.n++] = rows;

  TsTensor *x = ts_prim_new (s, ts_device_get_cpu (), dtype, TS_AS_INTS (shape), NULL);
  return columns >= 0 ? ts_detach (s, ts_transpose (s, x, -2, -1)) : x;
}

TsTensor *
ts_lapack_take (TsScope *s, TsTensor *x)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDType dtype = ts_is_complex (x) ? TS_COMPLEX128 : TS_FLOAT64;
  TsTensor *copy = ts_lapack_new (s, x, dtype, TS_ROWS (x), TS_COLUMNS (x));
  ts_prim_place (s, dtype, &x, 1);
  return ts_prim_copy (s, copy, x) ? copy : NULL;
}

bool
ts_lapack_call (TsScope *s, TsLapackCall call)
{
  GError *error = NULL;

  if (ts_scope_failed (s))
    return false;

  /* Its work arrays take up to about five times the matrix. */
  const TsTensor *a = call.tensors[0];
  size_t size = MIN (ts_tensor_get_numel (a), TS_ROWS (a) * TS_COLUMNS (a));
  return (s->host->backend->claim (5 * size * ts_dtype_get_size (a->dtype), &error)
          && ts_lapack_run (&call, s->cancellable, &error))
         || ts_scope_take_error (s, error);
}

TsTensor *
ts_lapack_give (TsScope *s, TsTensor *result, TsTensor *like)
{
  if (ts_scope_failed (s))
    return NULL;
  if (ts_is_complex (result))
    return ts_prim_copy_new (s, result, ts_dtype_promote (like->dtype, TS_COMPLEX64), NULL);
  result = ts_prim_copy_new (
      s, result, ts_is_complex (like) ? ts_compute_type (like->dtype) : like->dtype, NULL);
  return ts_prim_move (s, result, like->storage->device);
}

TsTensor *
ts_eye_beside (TsScope *s, TsTensor *x, int64_t n)
{
  if (ts_scope_failed (s))
    return NULL;

  TsShape shape = ts_shape_from ((TsInts){ x->shape, x->rank - 1 });
  shape.v[shape.n - 1] = n;
  return ts_diag_embed (s, ts_new_full (s, x, TS_AS_INTS (shape), ts_integer (s, 1)), 0);
}

TsValue *
ts_value_new_named (TsScope *s, const char *const *names, TsTensor *const *tensors, int n)
{
  TsValue *tuple = ts_scope_failed (s) ? NULL : ts_value_new_tensors (tensors, n);

  if (tuple)
    tuple->fields = names;
  return tuple;
}

bool
ts_need_system (TsScope *s, TsTensor *a, TsTensor *b, bool square)
{
  if (!ts_need_matrices (s, a, square) || !ts_need_matrices (s, b, false)
      || !ts_need_same_dtype (s, a, b))
    return false;
  return TS_ROWS (a) == TS_ROWS (b)
         || ts_fail (s, "the shapes %s and %s are not the two sides of the same equations",
                     TS_SHOW (a), TS_SHOW (b));
}

bool
ts_holds_vectors (const TsTensor *a, const TsTensor *b)
{
  return b->rank == 1
         || (a->rank > 1 && ts_ints_equal (TS_SHAPE (b), (TsInts){ a->shape, a->rank - 1 }));
}
