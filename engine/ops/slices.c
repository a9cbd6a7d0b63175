/* Views of a part of a tensor, and cutting a tensor into such views. */
#include "ops/define.h"

#include <string.h>

#define FAMILY "Indexing"
#define MAX_PIECES (1 << 20)

/* Along `axis`, every `step`th element from `start`. */
typedef struct {
  enum { CUT_SLICE, CUT_SELECT, CUT_WINDOWS, CUT_DIAGONAL } kind;
  int axis, other_axis;
  int64_t start, step, length, window;
} Cut;

static void
drop_axis (TsTensor *view, int axis)
{
  view->rank--;
  memmove (view->shape + axis, view->shape + axis + 1, (view->rank - axis) * sizeof (int64_t));
  memmove (view->strides + axis, view->strides + axis + 1, (view->rank - axis) * sizeof (int64_t));
}

static void
append_axis (TsTensor *view, int64_t size, int64_t stride)
{
  view->shape[view->rank] = size;
  view->strides[view->rank++] = stride;
}

static TsTensor *cut_gradient (TsScope *s, TsFlow *f);

static TsTensor *
apply_cut (TsScope *s, TsTensor *x, Cut cut)
{
  static const char *const names[] = { "slice", "select", "unfold", "diagonal" };
  TsTensor *view = ts_prim_alias (s, x);

  if (!view)
    return NULL;

  int64_t stride = x->strides[cut.axis];
  if (cut.kind == CUT_DIAGONAL) {
    if (cut.length > 0)
      view->offset += cut.start < 0 ? -cut.start * stride : cut.start * x->strides[cut.other_axis];
    drop_axis (view, MAX (cut.axis, cut.other_axis));
    drop_axis (view, MIN (cut.axis, cut.other_axis));
    append_axis (view, cut.length, stride + x->strides[cut.other_axis]);
  } else {
    view->offset += cut.length > 0 ? cut.start * stride : 0;
    view->shape[cut.axis] = cut.length;
    view->strides[cut.axis] = cut.length > 1 ? stride * cut.step : stride;
  }
  if (cut.kind == CUT_SELECT)
    drop_axis (view, cut.axis);
  if (cut.kind == CUT_WINDOWS)
    append_axis (view, cut.window, stride);
  return TS_RECORD_VIEW (s, view, names[cut.kind], cut_gradient, TS_INPUTS (x),
                         TS_ATTRIBUTES (cut));
}

static void
add_into (TsScope *s, TsTensor *part, TsTensor *g)
{
  if (ts_is_recording (s))
    ts_add_ (s, part, g);
  else if (part)
    ts_formula_run (s, ts_formula_get ("a, b -> a + b"), ts_compute_type (part->dtype),
                    (TsTensor *[]){ part, g }, &part, NULL);
}

static const Cut *
get_cut (const GArray *siblings, guint index)
{
  return g_array_index (siblings, TsSibling, index).node->attributes;
}

/* Whether the cuts, from the last to the first, make up all of x, as those of a split do. */
static bool
are_all_pieces (const GArray *siblings, const TsTensor *x)
{
  int axis = get_cut (siblings, 0)->axis;
  int64_t end = x->shape[axis];

  for (guint i = 0; i < siblings->len; i++) {
    const Cut *cut = get_cut (siblings, i);

    if (cut->kind > CUT_SELECT || cut->axis != axis || cut->step != 1
        || cut->start + cut->length != end)
      return false;
    end = cut->start;
  }
  return end == 0;
}

/* The whole, laid out like x, if the pieces' gradients already lie in it. */
static TsTensor *
find_whole (TsScope *s, const GArray *siblings, TsTensor *x)
{
  const TsTensor *first = g_array_index (siblings, TsSibling, siblings->len - 1).g;
  int64_t stride = x->strides[get_cut (siblings, 0)->axis];

  for (guint i = 0; i < siblings->len; i++) {
    const TsSibling *piece = &g_array_index (siblings, TsSibling, i);
    const TsTensor *g = piece->g;

    if (g->storage != first->storage || g->dtype != x->dtype
        || g->offset != first->offset + get_cut (siblings, i)->start * stride
        || memcmp (g->strides, piece->node->value->strides, g->rank * sizeof (int64_t)) != 0)
      return NULL;
  }

  TsTensor *whole = ts_tensor_is_dense (x) ? ts_prim_alias (s, (TsTensor *) first) : NULL;
  if (whole) {
    whole->rank = x->rank;
    memcpy (whole->shape, x->shape, sizeof x->shape);
    memcpy (whole->strides, x->strides, sizeof x->strides);
  }
  return whole;
}

/* The gradient of a tensor that was split, without zeros to add to. NULL if it was not. */
static TsTensor *
join_pieces (TsScope *s, TsFlow *f)
{
  g_autoptr (GArray) siblings = ts_flow_list_siblings (f);
  TsTensor *x = ts_flow_like (f, 0);
  int order[TS_MAX_RANK];

  if (siblings->len < 2 || !are_all_pieces (siblings, x))
    return NULL;

  TsTensor *whole = find_whole (s, siblings, x);
  if (!whole) {
    ts_tensor_get_order (x, order);
    whole = ts_prim_new (s, x->storage->device, x->dtype, TS_SHAPE (x), order);
    for (guint i = 0; i < siblings->len; i++)
      ts_prim_copy (s, apply_cut (s, whole, *get_cut (siblings, i)),
                    g_array_index (siblings, TsSibling, i).g);
  }
  ts_flow_drop_siblings (f, siblings);
  return whole;
}

/* The gradient is added to the same cut of the input's. Windows that overlap go in turns. */
static TsTensor *
cut_gradient (TsScope *s, TsFlow *f)
{
  Cut cut = *(const Cut *) f->attributes;
  TsTensor *total = f->partial || !f->pass ? NULL : join_pieces (s, f);

  if (total || ts_scope_failed (s))
    return ts_scope_failed (s) ? NULL : total;
  total = f->partial ? f->partial : ts_zeros_like (s, ts_flow_like (f, 0));
  if (cut.kind != CUT_WINDOWS)
    add_into (s, apply_cut (s, total, cut), f->g);
  for (int64_t at = 0; cut.kind == CUT_WINDOWS && at < cut.window && !ts_scope_failed (s);
       at += cut.step) {
    int64_t width = MIN (cut.step, cut.window - at);

    add_into (s, ts_narrow (s, apply_cut (s, total, cut), -1, at, width),
              ts_narrow (s, f->g, -1, at, width));
  }
  return ts_scope_failed (s) ? NULL : total;
}

static int
find_axis (TsScope *s, TsTensor *x, int64_t dim)
{
  return ts_need_rank (s, x, "the input", 1, TS_MAX_RANK) ? ts_resolve_axis (s, dim, x->rank) : -1;
}

static int64_t
clip_bound (int64_t bound, int64_t size, bool backwards)
{
  bound = bound < 0 ? MAX (bound, -size - 1) + size : bound;
  return CLAMP (bound, -(int64_t) backwards, size - backwards);
}

TsTensor *
ts_slice (TsScope *s, TsTensor *x, int64_t dim, int64_t start, int64_t stop, int64_t step)
{
  TS_ENTER (s);

  int axis = find_axis (s, x, dim);
  if (axis < 0 || step == 0)
    return ts_fail (s, "a slice's step cannot be 0");
  step = MAX (step, -INT64_MAX);
  start = clip_bound (start, x->shape[axis], step < 0);
  stop = clip_bound (stop, x->shape[axis], step < 0);

  int64_t span = step < 0 ? start - stop : stop - start;
  return apply_cut (
      s, x, (Cut){ CUT_SLICE, axis, 0, start, step, span > 0 ? (span - 1) / ABS (step) + 1 : 0 });
}

TsTensor *
ts_narrow (TsScope *s, TsTensor *x, int64_t dim, int64_t start, int64_t length)
{
  TS_ENTER (s);

  int axis = find_axis (s, x, dim);
  if (axis < 0)
    return NULL;

  int64_t size = x->shape[axis], first = start < 0 ? start + size : start;
  if (first < 0 || first > size || length < 0 || length > size - first)
    return ts_fail (s,
                    "%" PRId64 " elements from %" PRId64 " do not fit in axis %d, of size %" PRId64,
                    length, start, axis, size);
  return apply_cut (s, x, (Cut){ CUT_SLICE, axis, 0, first, 1, length });
}

TsTensor *
ts_select (TsScope *s, TsTensor *x, int64_t dim, int64_t index)
{
  TS_ENTER (s);

  int axis = find_axis (s, x, dim);
  if (axis < 0)
    return NULL;
  if (index >= x->shape[axis] || index < -x->shape[axis])
    return ts_fail (s, "index %" PRId64 " is out of range for an axis of size %" PRId64, index,
                    x->shape[axis]);
  return apply_cut (s, x,
                    (Cut){ CUT_SELECT, axis, 0, index < 0 ? index + x->shape[axis] : index, 1, 1 });
}

TsTensor *
ts_unfold (TsScope *s, TsTensor *x, int64_t dim, int64_t size, int64_t step)
{
  TS_ENTER (s);

  int axis = find_axis (s, x, dim);
  if (axis < 0 || !ts_need_room (s, x->rank + 1))
    return NULL;
  if (size < 1 || size > x->shape[axis] || step < 1)
    return ts_fail (
        s, "windows of %" PRId64 " in steps of %" PRId64 " do not suit an axis of size %" PRId64,
        size, step, x->shape[axis]);

  int64_t count = (x->shape[axis] - size) / step + 1;
  if ((double) ts_tensor_get_numel (x) / (double) x->shape[axis] * (double) count * (double) size
      > 0x1p56)
    return ts_fail (s, "so many windows of %" PRId64 " are too large", size);
  return apply_cut (s, x,
                    (Cut){ CUT_WINDOWS, axis, 0, 0, MIN (step, x->shape[axis]), count, size });
}

TsTensor *
ts_diagonal (TsScope *s, TsTensor *x, int64_t offset, int64_t dim1, int64_t dim2)
{
  TS_ENTER (s);
  ts_need_rank (s, x, "the input", 2, TS_MAX_RANK);
  ts_resolve_axes (s, TS_INTS (dim1, dim2), x->rank);

  int row = ts_resolve_axis (s, dim1, x->rank), column = ts_resolve_axis (s, dim2, x->rank);
  if (column < 0)
    return NULL;
  offset = CLAMP (offset, -x->shape[row], x->shape[column]);

  int64_t length = MIN (x->shape[row] + MIN (offset, 0), x->shape[column] - MAX (offset, 0));
  return apply_cut (s, x, (Cut){ CUT_DIAGONAL, row, column, offset, 1, length });
}

TsValue *
ts_split_sizes (TsScope *s, TsTensor *x, TsInts sizes, int64_t dim)
{
  TS_ENTER_AS (s, "split");

  g_autoptr (TsValue) pieces = ts_value_new_sequence (TS_VALUE_TUPLE);
  int axis = find_axis (s, x, dim);
  int64_t start = 0;
  double total = 0;

  for (int i = 0; i < sizes.n; i++)
    total += (double) sizes.v[i];
  if (axis >= 0 && total != (double) x->shape[axis])
    return ts_fail (s, "the sizes %s do not add up to the axis's %" PRId64, ts_show (sizes),
                    x->shape[axis]);
  for (int i = 0; i < sizes.n; start += sizes.v[i++]) {
    TsTensor *piece = ts_narrow (s, x, axis, start, sizes.v[i]);

    if (!piece)
      return NULL;
    ts_value_take_item (pieces, ts_value_new_tensor (piece));
  }
  return ts_scope_failed (s) ? NULL : g_steal_pointer (&pieces);
}

static TsValue *
cut_evenly (TsScope *s, TsTensor *x, int axis, int64_t size, bool drop)
{
  if (axis < 0 || size < 1)
    return ts_fail (s, "the pieces cannot have size %" PRId64, size);
  size = MIN (size, MAX (x->shape[axis], 1));
  if (x->shape[axis] / size > MAX_PIECES)
    return ts_fail (s, "%" PRId64 " pieces are more than the limit of %d", x->shape[axis] / size,
                    MAX_PIECES);

  TsValue *pieces = ts_value_new_sequence (TS_VALUE_TUPLE);
  for (int64_t at = 0; at < MAX (x->shape[axis], !drop); at += size) {
    Cut cut = { drop ? CUT_SELECT : CUT_SLICE, axis, 0, at, 1, MIN (size, x->shape[axis] - at) };

    ts_value_take_item (pieces, ts_value_new_tensor (apply_cut (s, x, cut)));
  }
  return pieces;
}

TsValue *
ts_split (TsScope *s, TsTensor *x, int64_t size, int64_t dim)
{
  TS_ENTER (s);
  return cut_evenly (s, x, find_axis (s, x, dim), size, false);
}

TsValue *
ts_unbind (TsScope *s, TsTensor *x, int64_t dim)
{
  TS_ENTER (s);
  return cut_evenly (s, x, find_axis (s, x, dim), 1, true);
}

TsValue *
ts_chunk (TsScope *s, TsTensor *x, int64_t chunks, int64_t dim)
{
  TS_ENTER (s);

  int axis = find_axis (s, x, dim);
  if (axis < 0 || chunks < 1)
    return ts_fail (s, "the number of chunks cannot be %" PRId64, chunks);
  return cut_evenly (s, x, axis, (MAX (x->shape[axis], 1) - 1) / chunks + 1, false);
}

TS_OP (narrow, "input:T, dim:i, start:i, length:i", "A run of one axis.",
       "arange(6).narrow(0, 1, 3)", "", ts_narrow (s, a[0].t, a[1].i, a[2].i, a[3].i));
TS_OP (select, "input:T, dim:i, index:i", "Fixes one index, and drops its axis.",
       "iota(2, 3).select(1, -1)", "A slice", ts_select (s, a[0].t, a[1].i, a[2].i));
TS_METHOD (unfold, "input:T, dimension:i, size:i, step:i",
           "Sliding windows along one axis, as a new last axis.", "arange(5).unfold(0, 3, 1)", "",
           ts_unfold (s, a[0].t, a[1].i, a[2].i, a[3].i));
TS_OP (diagonal, "input:T, offset:i=0, dim1:i=0, dim2:i=1",
       "A diagonal of two axes, as a new last axis.", "iota(3, 3).diagonal(1)", "D diagonal",
       ts_diagonal (s, a[0].t, a[1].i, a[2].i, a[3].i));
TS_OP (split, "input:T, split_size_or_sections:I, dim:i=0",
       "Pieces of one length, or of the lengths listed.", "split(arange(5), [2, 3])",
       "A chunk; D split",
       ts_value_is_sequence (a[1].v) ? ts_split_sizes (s, a[0].t, a[1].ints, a[2].i)
                                     : ts_split (s, a[0].t, a[1].ints.v[0], a[2].i));
TS_OP (chunk, "input:T, chunks:i, dim:i=0", "At most so many pieces of equal length.",
       "chunk(arange(6), 3)", "", ts_chunk (s, a[0].t, a[1].i, a[2].i));
TS_OP (unbind, "input:T, dim:i=0", "Every slice along an axis, without that axis.",
       "unbind(iota(2, 3))", "A slices; D unstack", ts_unbind (s, a[0].t, a[1].i));
