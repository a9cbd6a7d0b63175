/* x[index] and x[index] = value. Integers, slices, None and ... make a view. Tensors and lists then
 * pick from that view, as positions along one flattened axis. */
#include "ops/define.h"
#include "ops/gather-private.h"

#define FAMILY "Indexing"

typedef struct {
  TsTensor *view;
  int n_picks;
  struct {
    TsTensor *index; /* integers for one axis, or a mask for as many as it has */
    int axis, n_axes;
  } picks[TS_MAX_RANK];
} Subscript;

static TsTensor *
as_pick (TsScope *s, const TsValue *item)
{
  if (ts_value_is_sequence (item) || item->kind == TS_VALUE_BOOL)
    return ts_tensor_from_value (
        s, item, ts_value_is_sequence (item) && item->items->len == 0 ? TS_INT64 : TS_DTYPE_AUTO);
  if (item->kind == TS_VALUE_TENSOR
      && (item->tensor->rank > 0 || !ts_dtype_is_integer (item->tensor->dtype)))
    return item->tensor;
  return NULL;
}

static TsTensor *
apply_slice (TsScope *s, TsTensor *x, int axis, const TsValue *slice)
{
  int64_t parts[3] = { 0, 0, 1 };

  for (int i = 2; i >= 0; i--)
    if (ts_value_get_item (slice, i)->kind != TS_VALUE_NONE)
      ts_value_to_int (s, ts_value_get_item (slice, i), "a slice's bound", &parts[i]);
    else if (i < 2)
      parts[i] = (i == 0) == (parts[2] > 0) ? INT64_MIN : INT64_MAX;
  return ts_slice (s, x, axis, parts[0], parts[1], parts[2]);
}

static int
add_pick (TsScope *s, Subscript *sub, int axis, TsTensor *index)
{
  if (index->dtype == TS_BOOL && index->rank == 0) {
    sub->view = ts_unsqueeze (s, sub->view, axis);
    index = ts_unsqueeze (s, index, 0);
  }
  if (ts_scope_failed (s)
      || (index->dtype != TS_BOOL && !ts_need_index (s, index, "an index tensor")))
    return 0;

  int n_axes = index->dtype == TS_BOOL ? index->rank : 1;
  TsInts covered = { sub->view->shape + axis, n_axes };
  if (index->dtype == TS_BOOL && !ts_ints_equal (covered, TS_SHAPE (index)))
    ts_fail (s, "a mask of shape %s does not fit axes of sizes %s", TS_SHOW (index),
             ts_show (covered));
  sub->picks[sub->n_picks].index = index;
  sub->picks[sub->n_picks].axis = axis;
  sub->picks[sub->n_picks++].n_axes = n_axes;
  return n_axes;
}

static bool
resolve (TsScope *s, TsTensor *x, const TsValue *index, Subscript *sub)
{
  bool several = index->kind == TS_VALUE_TUPLE;
  int n = several ? (int) index->items->len : 1, taken = 0, ellipses = 0;
  TsTensor *picks[2 * TS_MAX_RANK];

  if (n > 2 * TS_MAX_RANK)
    return ts_fail (s, "%d indices are too many for the shape %s", n, TS_SHOW (x));
  for (int i = 0; i < n; i++) {
    const TsValue *item = several ? ts_value_get_item (index, i) : index;

    picks[i] = as_pick (s, item);
    ellipses += item->kind == TS_VALUE_ELLIPSIS;
    taken +=
        picks[i] && picks[i]->dtype == TS_BOOL ? picks[i]->rank : item->kind > TS_VALUE_ELLIPSIS;
  }
  if (ellipses > 1)
    return ts_fail (s, "an index can hold only one '...'");
  if (taken > x->rank)
    return ts_fail (s, "%d indices are too many for the shape %s", taken, TS_SHOW (x));
  sub->view = x;
  for (int i = 0, axis = 0; i < n && !ts_scope_failed (s); i++) {
    const TsValue *item = several ? ts_value_get_item (index, i) : index;
    int64_t position;

    if (picks[i])
      axis += add_pick (s, sub, axis, picks[i]);
    else if (item->kind == TS_VALUE_ELLIPSIS)
      axis += x->rank - taken;
    else if (item->kind == TS_VALUE_NONE)
      sub->view = ts_unsqueeze (s, sub->view, axis++);
    else if (item->kind == TS_VALUE_SLICE)
      sub->view = apply_slice (s, sub->view, axis++, item);
    else if (ts_value_to_int (s, item, "an index", &position))
      sub->view = ts_select (s, sub->view, axis, position);
  }
  return !ts_scope_failed (s);
}

/* Brings the picked axes of the view together, at `*axis` where they already touch and otherwise in
 * front, and returns the positions along those `*n_axes` axes taken as one. */
static TsTensor *
merge_picks (TsScope *s, Subscript *sub, int *axis, int *n_axes)
{
  TsTensor *positions = NULL, *view = sub->view;
  TsShape order = { 0 };
  uint64_t picked = 0;

  for (int i = 0; i < sub->n_picks; i++) {
    TsTensor *index = sub->picks[i].index;
    int64_t size = 1;

    for (int k = sub->picks[i].axis; k < sub->picks[i].axis + sub->picks[i].n_axes; k++) {
      size *= view->shape[k];
      order.v[order.n++] = k;
      picked |= (uint64_t) 1 << k;
    }
    if (index->dtype == TS_BOOL)
      index = ts_find_true (s, index);
    else if (sub->n_picks > 1) /* looking an index up checks its range and wraps it */
      index = ts_pick_slices (s, ts_count_to (s, size, view), 0, index, true);
    positions = i ? TS_COMPUTE (s, "outer, size, i -> outer * size + i", positions,
                                ts_integer (s, size), index)
                  : index;
  }
  *n_axes = order.n;
  *axis = (int) order.v[0];
  if (order.v[order.n - 1] - order.v[0] >= order.n) {
    for (int k = 0; k < view->rank; k++)
      if (!(picked >> k & 1))
        order.v[order.n++] = k;
    sub->view = ts_permute (s, view, TS_AS_INTS (order));
    *axis = 0;
  }
  return ts_scope_failed (s) ? NULL : positions;
}

TsTensor *
ts_getitem (TsScope *s, TsTensor *x, const TsValue *index)
{
  Subscript sub = { 0 };
  int axis, n_axes;

  TS_ENTER_AS (s, "index");
  if (!resolve (s, x, index, &sub))
    return NULL;
  if (sub.n_picks == 0)
    return sub.view == x ? ts_reshape (s, x, TS_SHAPE (x)) : sub.view;

  TsTensor *positions = merge_picks (s, &sub, &axis, &n_axes);
  return ts_pick_slices (s, ts_flatten (s, sub.view, axis, axis + n_axes - 1), axis, positions,
                         true);
}

TsTensor *
ts_setitem (TsScope *s, TsTensor *x, const TsValue *index, TsTensor *value)
{
  Subscript sub = { 0 };
  int axis, n_axes;

  TS_ENTER_AS (s, "index");
  if (!resolve (s, x, index, &sub))
    return NULL;
  if (sub.n_picks == 0)
    return ts_copy_ (s, sub.view, value) ? x : NULL;
  if (sub.n_picks == 1 && sub.picks[0].index->dtype == TS_BOOL && value->rank == 0) {
    TsTensor *mask = sub.picks[0].index;

    for (int i = sub.picks[0].axis + sub.picks[0].n_axes; i < sub.view->rank; i++)
      mask = ts_unsqueeze (s, mask, -1);
    return ts_copy_ (s, sub.view, ts_masked_fill (s, sub.view, mask, value)) ? x : NULL;
  }

  TsTensor *positions = merge_picks (s, &sub, &axis, &n_axes);
  TsTensor *flat = ts_flatten (s, sub.view, axis, axis + n_axes - 1);
  TsShape shape = { 0 };

  if (!flat || !ts_need_same_dtype (s, x, NULL)
      || !ts_need_room (s, flat->rank - 1 + positions->rank))
    return NULL;
  for (int i = 0; i < flat->rank; i++)
    for (int k = 0; k < (i == axis ? positions->rank : 1); k++)
      shape.v[shape.n++] = i == axis ? positions->shape[k] : flat->shape[i];

  TsTensor *items = ts_copy_ (s, ts_new_zeros (s, x, TS_AS_INTS (shape)), value);
  TsTensor *changed = ts_place_slices (s, flat, axis, positions, items, true, false);
  return ts_copy_ (s, sub.view, ts_reshape (s, changed, TS_SHAPE (sub.view))) ? x : NULL;
}

TsTensor *
ts_masked_select (TsScope *s, TsTensor *x, TsTensor *mask)
{
  TsShape shape;

  TS_ENTER (s);
  if (mask->dtype != TS_BOOL)
    return ts_fail (s, "the mask must be bool, not %s", ts_dtype_get_name (mask->dtype));
  ts_broadcast_shape (s, TS_LIST (x, mask), &shape);
  return ts_pick_slices (s, ts_flatten (s, ts_expand (s, x, TS_AS_INTS (shape)), 0, -1), 0,
                         ts_find_true (s, ts_expand (s, mask, TS_AS_INTS (shape))), false);
}

static TsTensor *
read_item (TsScope *s, const TsArg *a)
{
  s->operation = "index";
  return ts_getitem (s, a[0].t, a[1].v);
}

static TsTensor *
write_item (TsScope *s, const TsArg *a)
{
  s->operation = "index";

  TsTensor *value = ts_value_is_sequence (a[2].v) ? ts_tensor_from_value (s, a[2].v, a[0].t->dtype)
                                                  : ts_value_to_tensor (s, a[2].v, "the value");
  return ts_setitem (s, a[0].t, a[1].v, value);
}

TS_OP (getitem, "input:T, index:v",
       "x[index]: integers, slices with any step, None, ..., lists, index tensors and masks.",
       "iota(3, 4)[::-1, [0, 2]]", "A select, apply; C slice; D slice; E select; N operator()",
       read_item (s, a));
TS_OP (setitem, "input:T, index:v, value:v", "x[index] = value.",
       "x = zeros(2, 3); x[0, 1:] = 7; x", "E set_select; N operator()", write_item (s, a));
TS_OP (masked_select, "input:T, mask:T", "The elements where the mask is True.",
       "masked_select(arange(5), arange(5) > 2)", "", ts_masked_select (s, a[0].t, a[1].t));
