/* Views that keep every element: reshaping, reordering and broadcasting. */
#include "ops/define.h"

#define FAMILY "Shape"

static TsTensor *
reshape_gradient (TsScope *s, TsFlow *f)
{
  return ts_reshape (s, f->g, TS_SHAPE (ts_flow_like (f, 0)));
}

TsTensor *
ts_reshape (TsScope *s, TsTensor *x, TsInts shape)
{
  TS_ENTER (s);
  if (!ts_need_room (s, shape.n))
    return NULL;

  TsShape sizes = ts_shape_from (shape);
  int64_t count = ts_tensor_get_numel (x), known;
  GError *error = NULL;
  int open = 0;

  while (open < sizes.n && sizes.v[open] != -1)
    open++;
  if (open < sizes.n)
    sizes.v[open] = 1;
  if (!ts_shape_count (TS_AS_INTS (sizes), &known, NULL) && !ts_shape_count (shape, &known, &error))
    return ts_scope_take_error (s, error);
  if (open < sizes.n ? known == 0 || count % known != 0 : known != count)
    return ts_fail (s, "the %" PRId64 " elements of shape %s do not fit the shape %s", count,
                    TS_SHOW (x), ts_show (shape));
  if (open < sizes.n)
    sizes.v[open] = count / known;
  return TS_RECORD_VIEW (s, ts_prim_reshape (s, x, TS_AS_INTS (sizes)), "reshape", reshape_gradient,
                         TS_INPUTS (x));
}

/* Replaces the axes from `first` up to `end` by others. */
static TsTensor *
splice (TsScope *s, TsTensor *x, int first, int end, TsInts sizes)
{
  TsShape shape = { 0 };

  if (first < 0 || !ts_need_room (s, x->rank - (end - first) + sizes.n))
    return NULL;
  for (int i = 0; i < first; i++)
    shape.v[shape.n++] = x->shape[i];
  for (int i = 0; i < sizes.n; i++)
    shape.v[shape.n++] = sizes.v[i];
  for (int i = end; i < x->rank; i++)
    shape.v[shape.n++] = x->shape[i];
  return ts_reshape (s, x, TS_AS_INTS (shape));
}

TsTensor *
ts_flatten (TsScope *s, TsTensor *x, int64_t start_dim, int64_t end_dim)
{
  TS_ENTER (s);

  int first = ts_resolve_axis (s, start_dim, x->rank), last = ts_resolve_axis (s, end_dim, x->rank);
  int64_t size = 1;

  if (first > last || last < 0)
    return ts_fail (s, "start_dim %d comes after end_dim %d", first, last);
  for (int i = first; i <= last && i < x->rank; i++)
    size *= x->shape[i];
  return splice (s, x, first, MIN (last + 1, x->rank), TS_INTS (size));
}

TsTensor *
ts_unflatten (TsScope *s, TsTensor *x, int64_t dim, TsInts sizes)
{
  TS_ENTER (s);

  int axis =
      ts_need_rank (s, x, "the input", 1, TS_MAX_RANK) ? ts_resolve_axis (s, dim, x->rank) : -1;
  /* A vector of the axis's length works out any -1, even if the tensor is empty. */
  TsTensor *line =
      axis < 0 ? NULL
               : ts_reshape (s, ts_expand (s, ts_integer (s, 0), TS_INTS (x->shape[axis])), sizes);
  return line ? splice (s, x, axis, axis + 1, TS_SHAPE (line)) : NULL;
}

TsTensor *
ts_squeeze (TsScope *s, TsTensor *x, TsInts dims)
{
  TS_ENTER (s);

  uint64_t axes = ts_resolve_axes (s, dims, x->rank);
  TsShape shape = { 0 };

  for (int i = 0; i < x->rank; i++)
    if (x->shape[i] != 1 || !(axes >> i & 1))
      shape.v[shape.n++] = x->shape[i];
  return ts_reshape (s, x, TS_AS_INTS (shape));
}

TsTensor *
ts_unsqueeze (TsScope *s, TsTensor *x, int64_t dim)
{
  TS_ENTER (s);

  int axis = ts_resolve_axis (s, dim, x->rank + 1);
  return splice (s, x, axis, axis, TS_INTS (1));
}

TsTensor *
ts_unsqueeze_as (TsScope *s, TsTensor *x, TsTensor *other)
{
  TS_ENTER (s);

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  while (shape.n < other->rank)
    shape.v[shape.n++] = 1;
  return ts_reshape (s, x, TS_AS_INTS (shape));
}

static TsTensor *
permute_gradient (TsScope *s, TsFlow *f)
{
  const int *order = f->attributes;
  TsShape inverse = { f->g->rank };

  for (int i = 0; i < inverse.n; i++)
    inverse.v[order[i]] = i;
  return ts_permute (s, f->g, TS_AS_INTS (inverse));
}

TsTensor *
ts_permute (TsScope *s, TsTensor *x, TsInts dims)
{
  int order[TS_MAX_RANK] = { 0 };

  TS_ENTER (s);
  if (dims.n != x->rank)
    return ts_fail (s, "the order %s does not suit the %d axes of shape %s", ts_show (dims),
                    x->rank, TS_SHOW (x));
  ts_resolve_axes (s, dims, x->rank);
  for (int i = 0; i < dims.n; i++)
    order[i] = ts_resolve_axis (s, dims.v[i], x->rank);
  return TS_RECORD_VIEW (s, ts_prim_permute (s, x, order), "permute", permute_gradient,
                         TS_INPUTS (x), TS_ATTRIBUTES (order));
}

TsTensor *
ts_transpose (TsScope *s, TsTensor *x, int64_t dim0, int64_t dim1)
{
  TS_ENTER (s);

  int a = ts_resolve_axis (s, dim0, x->rank), b = ts_resolve_axis (s, dim1, x->rank);
  TsShape order = { x->rank };

  for (int i = 0; i < x->rank; i++)
    order.v[i] = i == a ? b : i == b ? a : i;
  return ts_permute (s, x, TS_AS_INTS (order));
}

TsTensor *
ts_movedim (TsScope *s, TsTensor *x, int64_t source, int64_t destination)
{
  TS_ENTER (s);

  int from = ts_resolve_axis (s, source, x->rank), to = ts_resolve_axis (s, destination, x->rank);
  TsShape order = { x->rank };

  for (int i = 0, next = 0; i < x->rank; i++) {
    next += next == from;
    order.v[i] = i == to ? from : next++;
  }
  return ts_permute (s, x, TS_AS_INTS (order));
}

TsTensor *
ts_T (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsShape order = { x->rank };
  for (int i = 0; i < x->rank; i++)
    order.v[i] = x->rank - 1 - i;
  return ts_permute (s, x, TS_AS_INTS (order));
}

static TsTensor *
expand_gradient (TsScope *s, TsFlow *f)
{
  return ts_sum_to (s, f->g, TS_SHAPE (ts_flow_like (f, 0)));
}

TsTensor *
ts_expand (TsScope *s, TsTensor *x, TsInts shape)
{
  TS_ENTER (s);

  TsTensor *view = ts_need_room (s, shape.n) ? ts_prim_alias (s, x) : NULL;
  bool fits = shape.n >= x->rank;
  GError *error = NULL;
  int64_t count;

  if (!view)
    return NULL;
  view->rank = shape.n;
  for (int i = 0, own = x->rank - shape.n; i < shape.n && fits; i++, own++) {
    bool kept = own >= 0 && (shape.v[i] == -1 || shape.v[i] == x->shape[own]);

    fits = kept || own < 0 || x->shape[own] == 1;
    view->shape[i] = kept ? x->shape[own] : shape.v[i];
    view->strides[i] = kept ? x->strides[own] : 0;
  }
  if (!fits)
    return ts_fail (s, "the shape %s does not broadcast to %s", TS_SHOW (x), ts_show (shape));
  if (!ts_shape_count (TS_SHAPE (view), &count, &error))
    return ts_scope_take_error (s, error);
  return TS_RECORD_VIEW (s, view, "expand", expand_gradient, TS_INPUTS (x));
}

TsTensor *
ts_broadcast_along (TsScope *s, TsTensor *vector, TsTensor *other, TsInts dims)
{
  TS_ENTER (s);
  if (vector->rank > 1 && other->rank == 1)
    return ts_broadcast_along (s, other, vector, dims);
  if (!ts_need_rank (s, vector, "the vector", 1, 1)
      || !ts_need_rank (s, other, "the other tensor", 1, TS_MAX_RANK))
    return NULL;

  int axis = dims.n == 1 ? ts_resolve_axis (s, dims.v[0], other->rank) : -1, matches = dims.n;
  for (int i = 0; i < other->rank && dims.n == 0; i++)
    if (other->shape[i] == vector->shape[0]) {
      axis = i;
      matches++;
    }
  if (matches != 1)
    return ts_fail (s,
                    "%d axes of shape %s fit the vector's length of %" PRId64 "; name one with dim",
                    matches, TS_SHOW (other), vector->shape[0]);
  return ts_expand (s, ts_lay_along (s, vector, axis, other->rank), TS_SHAPE (other));
}

TS_OP (reshape, "input:T, *shape:I", "The same elements in another shape; one size may be -1.",
       "arange(6).reshape(2, -1)", "A reshape; C reshape; E reshape_",
       ts_reshape (s, a[0].t, a[1].ints));
TS_OP (view, "input:T, *shape:I", "The same as reshape: it copies where the strides demand it.",
       "arange(6).view(2, 3)", "D view", ts_reshape (s, a[0].t, a[1].ints));
TS_OP (reshape_as, "input:T, other:T", "The same elements in another tensor's shape.",
       "arange(6).reshape_as(ones(3, 2))", "", ts_reshape (s, a[0].t, TS_SHAPE (a[1].t)));
TS_OP (view_as, "input:T, other:T", "The same as reshape_as.", "arange(6).view_as(ones(3, 2))",
       "D viewAs", ts_reshape (s, a[0].t, TS_SHAPE (a[1].t)));
TS_OP (flatten, "input:T, start_dim:i=0, end_dim:i=-1", "Merges a run of axes into one.",
       "iota(2, 2, 3).flatten(1)", "C flatten; D flatten", ts_flatten (s, a[0].t, a[1].i, a[2].i));
TS_OP (unflatten, "input:T, dim:i, sizes:I", "Cuts one axis into several.",
       "arange(6).unflatten(0, (2, 3))", "D unflatten",
       ts_unflatten (s, a[0].t, a[1].i, a[2].ints));
TS_OP (squeeze, "input:T, *dim:I=None", "Drops axes of size 1.", "ones(1, 3, 1).squeeze()",
       "A squeeze; D squeeze", ts_squeeze (s, a[0].t, a[1].ints));
TS_OP (unsqueeze, "input:T, dim:i", "Inserts an axis of size 1.", "arange(3).unsqueeze(1)",
       "A unsqueeze; D unsqueeze", ts_unsqueeze (s, a[0].t, a[1].i));
TS_OP (unsqueeze_as, "input:T, other:T",
       "Adds trailing axes of size 1, up to another tensor's rank.",
       "unsqueeze_as(arange(3), ones(3, 2))", "D unsqueezeAs", ts_unsqueeze_as (s, a[0].t, a[1].t));
TS_OP (permute, "input:T, *dims:I", "Reorders the axes.", "iota(2, 3, 4).permute(2, 0, 1)",
       "A transpose", ts_permute (s, a[0].t, a[1].ints));
TS_OP (transpose, "input:T, dim0:i, dim1:i", "Swaps two axes.", "iota(2, 3).transpose(0, 1)",
       "A transpose; D transpose", ts_transpose (s, a[0].t, a[1].i, a[2].i));
TS_OP (movedim, "input:T, source:i, destination:i", "Moves one axis to another place.",
       "iota(2, 3, 4).movedim(0, -1)", "", ts_movedim (s, a[0].t, a[1].i, a[2].i));
TS_OP (T, "input:T", "x.T: reverses the order of all axes.", "iota(2, 3).T", "A transposeDefault",
       ts_T (s, a[0].t));
TS_OP (t, "input:T", "The transpose of a matrix.", "iota(2, 3).t()", "",
       ts_need_rank (s, a[0].t, "the input", 0, 2) ? ts_T (s, a[0].t) : NULL);
TS_OP (expand, "input:T, *size:I", "Broadcasts without copying; -1 keeps a size.",
       "arange(3).expand(2, -1)", "D expand", ts_expand (s, a[0].t, a[1].ints));
TS_OP (broadcast_to, "input:T, size:I", "The same as expand.", "broadcast_to(arange(3), (2, 3))",
       "A broadcastTo", ts_expand (s, a[0].t, a[1].ints));
TS_OP (expand_as, "input:T, other:T", "Broadcasts to another tensor's shape.",
       "arange(3).expand_as(ones(2, 3))", "D expandAs", ts_expand (s, a[0].t, TS_SHAPE (a[1].t)));
TS_OP (broadcast_along, "vector:T, other:T, dim:I=None",
       "Stretches a vector along the other tensor's axis of the same length.",
       "broadcast_along(arange(3), ones(3, 2))", "E broadcast",
       ts_broadcast_along (s, a[0].t, a[1].t, a[2].ints));

TsTensor *
ts_lay_along (TsScope *s, TsTensor *vector, int axis, int rank)
{
  TsShape shape = { rank };

  if (ts_scope_failed (s))
    return NULL;
  for (int i = 0; i < rank; i++)
    shape.v[i] = i == axis ? ts_tensor_get_numel (vector) : 1;
  return ts_reshape (s, vector, TS_AS_INTS (shape));
}
