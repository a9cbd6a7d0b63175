/* Reading and writing at positions that a tensor holds. */
#include "ops/complex-private.h"
#include "ops/gather-private.h"

#define FAMILY "Indexing"

typedef struct {
  int axis;
  bool wrap, add;
} Lookup;

static TsTensor *place_along (TsScope *s, TsTensor *x, TsTensor *index, TsTensor *items,
                              Lookup lookup);

static TsTensor *
gather_gradient (TsScope *s, TsFlow *f)
{
  Lookup lookup = *(const Lookup *) f->attributes;
  TsTensor *zeros =
      ts_expand (s, ts_new_zeros (s, f->g, TS_NO_INTS), TS_SHAPE (ts_flow_like (f, 0)));

  lookup.add = true;
  return place_along (s, zeros, ts_flow_input (s, f, 1), f->g, lookup);
}

static TsTensor *
pick_along (TsScope *s, TsTensor *x, TsTensor *index, Lookup lookup)
{
  if (ts_is_complex (x) && !ts_tensor_is_lazy (x))
    return TS_BY_PARTS (s, x, pick_along (s, part, index, lookup));
  return TS_RECORD (s, ts_prim_gather (s, x, lookup.axis, index, lookup.wrap), "gather",
                    gather_gradient, TS_INPUTS (x, index), TS_ATTRIBUTES (lookup));
}

static TsTensor *
scatter_gradient (TsScope *s, TsFlow *f)
{
  Lookup lookup = *(const Lookup *) f->attributes;
  TsTensor *index = ts_flow_input (s, f, 1);

  if (f->input == 2)
    return pick_along (s, f->g, index, lookup);
  if (lookup.add)
    return f->g;
  return place_along (s, f->g, index,
                      ts_expand (s, ts_new_zeros (s, f->g, TS_NO_INTS), TS_SHAPE (index)), lookup);
}

static TsTensor *
place_along (TsScope *s, TsTensor *x, TsTensor *index, TsTensor *items, Lookup lookup)
{
  if (ts_is_complex (x)) {
    TsTensor *real = place_along (s, ts_real (s, x), index, ts_real (s, items), lookup);

    return ts_complex (s, real, place_along (s, ts_imag (s, x), index, ts_imag (s, items), lookup));
  }
  return TS_RECORD (s, ts_prim_scatter (s, x, lookup.axis, index, items, lookup.wrap, lookup.add),
                    lookup.add ? "scatter_add" : "scatter", scatter_gradient,
                    TS_INPUTS (x, index, items), TS_ATTRIBUTES (lookup));
}

/* A vector of positions on one axis, spread over x's other axes. */
static TsTensor *
spread (TsScope *s, TsTensor *x, int axis, TsTensor *positions)
{
  if (ts_scope_failed (s))
    return NULL;

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  shape.v[axis] = ts_tensor_get_numel (positions);
  return ts_expand (s, ts_lay_along (s, ts_to_dtype (s, positions, TS_INT64), axis, x->rank),
                    TS_AS_INTS (shape));
}

TsTensor *
ts_pick_slices (TsScope *s, TsTensor *x, int axis, TsTensor *index, bool wrap)
{
  TsTensor *picked = pick_along (s, x, spread (s, x, axis, index), (Lookup){ axis, wrap });

  return picked && index->rank != 1 ? ts_unflatten (s, picked, axis, TS_SHAPE (index)) : picked;
}

TsTensor *
ts_place_slices (TsScope *s, TsTensor *x, int axis, TsTensor *index, TsTensor *items, bool wrap,
                 bool add)
{
  TsTensor *positions = spread (s, x, axis, index);

  return place_along (s, x, positions, ts_reshape (s, items, TS_SHAPE (positions)),
                      (Lookup){ axis, wrap, add });
}

/* The part of x that `index` covers, on every axis but `skipped`. */
static TsTensor *
cover (TsScope *s, TsTensor *x, const char *what, TsTensor *index, int skipped)
{
  TsTensor *part = x;

  if (!ts_need_index (s, index, "the index"))
    return NULL;
  for (int i = 0; i < MAX (x->rank, index->rank) && part; i++)
    if (x->rank != index->rank || (i != skipped && index->shape[i] > x->shape[i]))
      return ts_fail (s, "an index of shape %s does not fit %s of shape %s", TS_SHOW (index), what,
                      TS_SHOW (x));
    else if (i != skipped && index->shape[i] < x->shape[i])
      part = ts_narrow (s, part, i, 0, index->shape[i]);
  return part;
}

static TsTensor *
with_an_axis (TsScope *s, TsTensor *x)
{
  return x && x->rank == 0 ? ts_unsqueeze (s, x, 0) : x;
}

TsTensor *
ts_gather (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index)
{
  TS_ENTER (s);
  if (x->rank == 0 || index->rank == 0)
    return ts_reshape (s, ts_gather (s, with_an_axis (s, x), dim, with_an_axis (s, index)),
                       TS_SHAPE (index));

  int axis = ts_resolve_axis (s, dim, x->rank);
  return pick_along (s, cover (s, x, "the input", index, axis), index, (Lookup){ axis });
}

static TsTensor *
scatter (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source, bool add)
{
  if (!source || !ts_need_same_dtype (s, x, source->is_number ? NULL : source))
    return NULL;
  if (x->rank == 0 || index->rank == 0)
    return ts_reshape (s,
                       scatter (s, with_an_axis (s, x), dim, with_an_axis (s, index), source, add),
                       TS_SHAPE (x));

  Lookup lookup = { ts_resolve_axis (s, dim, x->rank), false, add };
  TsTensor *part = cover (s, x, "the input", index, lookup.axis);

  if (source->rank == 0)
    source = ts_expand (s, source->is_number ? ts_new_full (s, x, TS_NO_INTS, source) : source,
                        TS_SHAPE (index));

  TsTensor *changed =
      place_along (s, part, index, cover (s, source, "the source", index, -1), lookup);
  if (part == x)
    return changed;

  TsTensor *out = ts_clone (s, x);
  return ts_copy_ (s, cover (s, out, "the input", index, lookup.axis), changed) ? out : NULL;
}

TsTensor *
ts_scatter (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source)
{
  TS_ENTER (s);
  return scatter (s, x, dim, index, source, false);
}

TsTensor *
ts_scatter_add (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source)
{
  TS_ENTER (s);
  return scatter (s, x, dim, index, source, true);
}

static int
check_slices (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index)
{
  ts_need_rank (s, x, "the input", 1, TS_MAX_RANK);
  ts_need_rank (s, index, "the index", 0, 1);
  ts_need_index (s, index, "the index");
  return ts_resolve_axis (s, dim, x->rank);
}

TsTensor *
ts_index_select (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index)
{
  TS_ENTER (s);

  int axis = check_slices (s, x, dim, index);
  return ts_pick_slices (s, x, axis, with_an_axis (s, index), false);
}

TsTensor *
ts_index_add (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source)
{
  TS_ENTER (s);

  int axis = check_slices (s, x, dim, index);
  TsTensor *positions = ts_need_same_dtype (s, x, source) ? spread (s, x, axis, index) : NULL;

  if (positions && !ts_ints_equal (TS_SHAPE (positions), TS_SHAPE (source)))
    return ts_fail (s, "the source must have shape %s, not %s", TS_SHOW (positions),
                    TS_SHOW (source));
  return place_along (s, x, positions, source, (Lookup){ axis, false, true });
}

TsTensor *
ts_embedding (TsScope *s, TsTensor *ids, TsTensor *weight)
{
  TS_ENTER (s);
  ts_need_rank (s, weight, "the weight", 2, 2);
  return ts_need_index (s, ids, "the input") ? ts_pick_slices (s, weight, 0, ids, false) : NULL;
}

TsTensor *
ts_find_true (TsScope *s, TsTensor *mask)
{
  mask = ts_flatten (s, mask, 0, -1);

  /* Each true element goes to its rank among them, and the others to a spare place in front. */
  TsTensor *ranks = ts_mul (s, ts_cumsum (s, mask, 0), mask);
  int64_t count = (int64_t) ts_item (s, ts_sum (s, mask, TS_NO_INTS, false));
  TsTensor *positions = ts_scope_failed (s) ? NULL : ts_count_to (s, mask->shape[0], mask);

  return ts_narrow (
      s, ts_scatter (s, ts_new_zeros (s, ranks, TS_INTS (count + 1)), 0, ranks, positions), 0, 1,
      count);
}

TsTensor *
ts_nonzero (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsShape steps = { x->rank };
  for (int i = x->rank - 1; i >= 0; i--)
    steps.v[i] = i == x->rank - 1 ? 1 : steps.v[i + 1] * x->shape[i + 1];
  return TS_COMPUTE (s, "i, step, size -> fmod(i / step, size)",
                     ts_unsqueeze (s, ts_find_true (s, ts_to_dtype (s, x, TS_BOOL)), 1),
                     ts_upload_ints (s, TS_AS_INTS (steps), x),
                     ts_upload_ints (s, TS_SHAPE (x), x));
}

static TsValue *
call_nonzero_or_tuple (TsScope *s, const TsArg *a)
{
  TsTensor *coordinates = ts_nonzero (s, a[0].t);

  return a[1].b ? ts_unbind (s, coordinates, 1) : ts_value_new_tensor (coordinates);
}

/* The row `padding` takes no gradient. */
static TsTensor *
embed_with_padding (TsScope *s, TsTensor *ids, TsTensor *weight, int64_t padding)
{
  TsTensor *rows = ts_embedding (s, ids, weight);

  if (!rows || padding < -weight->shape[0] || padding >= weight->shape[0])
    return ts_fail (s, "padding_idx %" PRId64 " is no row of %s", padding, TS_SHOW (weight));

  TsTensor *is_padding =
      ts_eq (s, ids, ts_integer (s, padding < 0 ? padding + weight->shape[0] : padding));
  return ts_where (s, ts_unsqueeze (s, is_padding, -1), ts_detach (s, rows), rows);
}

TS_OP (gather, "input:T, dim:i, index:T",
       "For each element of index, the input's element there along dim.",
       "gather(iota(2, 3), 1, tensor([[2], [0]]))", "D gather",
       ts_gather (s, a[0].t, a[1].i, a[2].t));
TS_OP_ (scatter, "input:T, dim:i, index:T, src:T",
        "A copy with src written where index points along dim; the last write wins.",
        "scatter(zeros(2, 3), 1, tensor([[2], [0]]), 1.0)", "D scatter",
        ts_scatter (s, a[0].t, a[1].i, a[2].t, a[3].t));
TS_OP_ (scatter_add, "input:T, dim:i, index:T, src:T",
        "A copy with src added where index points along dim.",
        "scatter_add(zeros(3), 0, tensor([0, 2, 2]), ones(3))", "",
        ts_scatter_add (s, a[0].t, a[1].i, a[2].t, a[3].t));
TS_OP (index_select, "input:T, dim:i, index:T", "The slices at some positions of one axis.",
       "index_select(iota(2, 3), 1, tensor([2, 0]))", "",
       ts_index_select (s, a[0].t, a[1].i, a[2].t));
TS_OP_ (index_add, "input:T, dim:i, index:T, source:T",
        "A copy with slices added at some positions of one axis.",
        "index_add(zeros(3, 2), 0, tensor([2, 2]), ones(2, 2))", "",
        ts_index_add (s, a[0].t, a[1].i, a[2].t, a[3].t));
TS_OP (embedding, "input:T, weight:T, padding_idx:i=None",
       "The weight's row for each id. The row padding_idx is not trained.",
       "embedding(tensor([1, 1, 0]), randn(2, 3))", "",
       a[2].given ? embed_with_padding (s, a[0].t, a[1].t, a[2].i)
                  : ts_embedding (s, a[0].t, a[1].t));
TS_OP (nonzero, "input:T, as_tuple:b=False",
       "The coordinates of the elements that are not 0, one to a row.", "nonzero(eye(3))",
       "A nonZero", call_nonzero_or_tuple (s, a));
