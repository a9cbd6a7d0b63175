/* Changing tensors in place, and what that does to their histories and to those of their views. */
#include "ops/complex-private.h"

#include <string.h>

#define FAMILY "In place"

TsTensor *
ts_record_view (TsScope *s, TsTensor *view, const TsRecord *record)
{
  TsTensor *x = record->inputs[0];

  if (!ts_record (s, view, record))
    return NULL;
  view->is_number = false;
  if (ts_is_recording (s) && view->storage == x->storage) {
    view->base = ts_tensor_ref (x->base ? x->base : x);
    view->base_history = view->base->history;
    if (view->node)
      view->node->is_view = true;
  }
  return view;
}

/* Where each element of a view lies in its base, counted row-major. Found by numbering the base's
 * elements in a block of memory like its own, and looking at that through the view. */
static TsTensor *
find_positions (TsScope *s, TsTensor *base, TsTensor *view)
{
  if (ts_scope_failed (s))
    return NULL;

  int64_t low = 0, high = 0, count = ts_tensor_get_numel (base);

  if (count > 0)
    ts_find_extent (base->rank, base->shape, base->strides, base->offset, &low, &high);

  TsTensor *block =
      ts_prim_new (s, base->storage->device, TS_INT64, TS_INTS (high + 1 - low), NULL);
  TsTensor *twins[] = { ts_prim_alias (s, block), ts_prim_alias (s, block) };
  if (!block)
    return NULL;
  for (int i = 0; i < 2; i++) {
    const TsTensor *like = i ? view : base;

    twins[i]->rank = like->rank;
    twins[i]->offset = like->offset - low;
    memcpy (twins[i]->shape, like->shape, sizeof like->shape);
    memcpy (twins[i]->strides, like->strides, sizeof like->strides);
  }
  ts_prim_copy (s, twins[0], ts_prim_reshape (s, ts_count_to (s, count, base), TS_SHAPE (base)));
  return ts_flatten (s, twins[1], 0, -1);
}

static bool
overlaps_itself (const TsTensor *x)
{
  int order[TS_MAX_RANK];
  int64_t reach = 0;

  ts_tensor_get_order (x, order);
  for (int i = x->rank - 1; i >= 0 && ts_tensor_get_numel (x) > 0; i--) {
    int64_t stride = ABS (x->strides[order[i]]), size = x->shape[order[i]];

    if (size > 1 && stride <= reach)
      return true;
    reach += (size - 1) * stride;
  }
  return false;
}

/* The part of `whole`, a tensor of the base's shape, that `view` is of the base. Working on that
 * alone keeps the gradient of a loop over the elements linear. NULL if no strides show it, or if
 * the gradient is being recorded in turn. */
static TsTensor *
find_part (TsScope *s, TsTensor *whole, TsTensor *base, TsTensor *view)
{
  TsTensor *part = ts_is_recording (s) || ts_is_complex (base) != ts_is_complex (view)
                           || overlaps_itself (view) || overlaps_itself (base)
                       ? NULL
                       : ts_prim_alias (s, view);

  if (!part || !whole || !ts_tensor_restride (part, base, whole))
    return NULL;
  part->dtype = whole->dtype;
  ts_tensor_set_storage (part, whole->storage);
  return part;
}

bool
ts_add_through_view (TsScope *s, TsTensor *total, TsTensor *base, TsTensor *view, TsTensor *g)
{
  TsTensor *part = find_part (s, total, base, view);

  if (part)
    ts_formula_run (s, ts_formula_get ("a, b -> a + b"), ts_compute_type (part->dtype),
                    (TsTensor *[]){ part, g }, &part, NULL);
  return part != NULL;
}

/* A complex tensor and a view of its parts can be related only as real numbers. */
static TsTensor *
as_reals (TsScope *s, TsTensor *x)
{
  return ts_is_complex (x) ? ts_view_as_real (s, x) : x;
}

/* The reverse, from a row of reals. */
static TsTensor *
shape_like (TsScope *s, TsTensor *reals, TsTensor *like)
{
  reals = ts_reshape (s, reals, TS_SHAPE (as_reals (s, like)));
  return ts_is_complex (like) ? ts_view_as_complex (s, reals) : reals;
}

static TsTensor *
view_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *base = ts_flow_like (f, 0),
           *total = f->partial ?: ts_new_zeros (s, base, TS_SHAPE (base));

  if (ts_add_through_view (s, total, base, f->node->value, f->g))
    return ts_scope_failed (s) ? NULL : total;

  TsTensor *zeros = ts_flatten (s, ts_zeros_like (s, as_reals (s, base)), 0, -1);
  TsTensor *positions = find_positions (s, as_reals (s, base), as_reals (s, f->node->value));

  return shape_like (
      s, ts_scatter_add (s, zeros, 0, positions, ts_flatten (s, as_reals (s, f->g), 0, -1)), base);
}

void
ts_renew_view (TsTensor *view)
{
  view->base->node->view_gradient = view_gradient;
  view->base_history = view->base->history - 1;
  g_clear_pointer (&ts_tensor_get_node (view)->site, ts_site_unref);
}

/* The inputs are the base as it was, and what was written into one view of it. */
static TsTensor *
overwrite_gradient (TsScope *s, TsFlow *f)
{
  TsTensor *base = f->node->value, *view = f->node->saved[0];
  guint mark = ts_scope_mark (s);

  /* Later sums run in memory order, so both gradients are always row-major. */
  bool is_ready =
      f->input == 1 || ts_is_recording (s) || (f->may_reuse_g && ts_tensor_is_contiguous (f->g));
  TsTensor *whole = is_ready ? f->g : ts_prim_copy_new (s, f->g, f->g->dtype, NULL);
  TsTensor *part = find_part (s, whole, base, view);

  /* No view of g may be left, or the other input could not reuse it. */
  if (part && f->input == 1)
    return ts_scope_keep (s, mark, ts_prim_copy_new (s, part, part->dtype, NULL));
  if (part)
    return ts_prim_copy (s, part, ts_scalar (s, 0)) ? whole : NULL;

  TsTensor *g = ts_flatten (s, as_reals (s, f->g), 0, -1);
  TsTensor *positions = find_positions (s, as_reals (s, base), as_reals (s, view));

  if (f->input == 1)
    return shape_like (s, ts_gather (s, g, 0, positions), view);
  return shape_like (s, ts_scatter (s, g, 0, positions, ts_scalar (s, 0)), base);
}

static void
rewrite_history (TsScope *s, TsTensor *x, TsTensor *source, bool was_tracked)
{
  TsTensor *base = x->base ? x->base : x, *after = ts_prim_alias (s, base);

  if (x->base || (was_tracked && !ts_tensor_get_requires_grad (source)))
    TS_RECORD (s, after, s->operation, overwrite_gradient, TS_INPUTS (base, source),
               .saved = { x });
  else
    TS_RECORD (s, after, s->operation, ts_same_gradient, TS_INPUTS (source));
  if (!after || !after->node)
    return;
  after->node->view_gradient = view_gradient;
  after->node->retains_grad = base->node && base->node->retains_grad;
  g_clear_pointer (&base->node, ts_node_unref);
  base->node = g_steal_pointer (&after->node);
  base->history++;
}

TsTensor *
ts_copy_ (TsScope *s, TsTensor *x, TsTensor *source)
{
  TS_ENTER (s);

  TsNode *root = ts_tensor_get_node (x->base ? x->base : x);
  TsShape shape;

  while (source && source->rank > x->rank && source->shape[0] == 1)
    source = ts_squeeze (s, source, TS_INTS (0));
  if (!ts_broadcast_shape (s, TS_LIST (x, source), &shape))
    return NULL;
  if (!ts_ints_equal (TS_AS_INTS (shape), ts_tensor_get_shape (x)))
    return ts_fail (s, "values of shape %s do not fit into a tensor of shape %s", TS_SHOW (source),
                    TS_SHOW (x));
  if (ts_is_complex (source) && !ts_is_complex (x))
    ts_scope_notice (s, "complex values went into a real tensor, without their imaginary parts");
  if (overlaps_itself (x))
    return ts_fail (s,
                    "several elements of the tensor share one place in memory; clone() it first");
  if (ts_is_recording (s) && root && ts_node_is_leaf (root))
    return ts_fail (s, "a leaf that requires a gradient can change in place only under no_grad()");
  if (!ts_prim_copy (s, x, source))
    return NULL;
  x->storage->version++;
  rewrite_history (s, x, source, root && root->requires_grad);
  return ts_scope_failed (s) ? NULL : x;
}

TsTensor *
ts_preserve (TsScope *s, TsTensor *x, TsTensor *const *others, int n_others)
{
  if (ts_scope_failed (s))
    return NULL;

  bool needed = ts_tensor_get_requires_grad (x) || s->flags & TS_SCOPE_TRACE;
  for (int i = 0; i < n_others; i++)
    needed |= others[i] && ts_tensor_get_requires_grad (others[i]);
  return needed && ts_is_recording (s) ? ts_clone (s, x) : x;
}

TsTensor *
ts_store_result (TsScope *s, TsTensor *x, TsTensor *result)
{
  if (ts_scope_failed (s))
    return NULL;
  if ((result->dtype > TS_INT64 && x->dtype <= TS_INT64)
      || (ts_is_complex (result) && !ts_is_complex (x))
      || (result->dtype > TS_BOOL && x->dtype == TS_BOOL))
    return ts_fail (s, "the result is %s, which a tensor of %s cannot hold",
                    ts_dtype_get_name (result->dtype), ts_dtype_get_name (x->dtype));
  if (result->rank > x->rank)
    return ts_fail (s, "the result has shape %s, but the tensor %s", TS_SHOW (result), TS_SHOW (x));
  return ts_copy_ (s, x, result);
}

TsTensor *
ts_fill_ (TsScope *s, TsTensor *x, TsTensor *value)
{
  TS_ENTER (s);
  return ts_need_rank (s, value, "the value", 0, 0) ? ts_copy_ (s, x, value) : NULL;
}

/* Gives x the geometry and history of `view`, a reshaped x. */
static TsTensor *
become (TsScope *s, TsTensor *x, TsTensor *view)
{
  if (ts_scope_failed (s))
    return NULL;
  if (view->storage != x->storage)
    return ts_fail (s, "the tensor's strides cannot show it in the shape %s", TS_SHOW (view));
  if (x->node && ts_node_is_leaf (x->node))
    return ts_fail (s, "a leaf that requires a gradient cannot change its shape");
  if (!ts_is_recording (s) && ts_tensor_get_requires_grad (x))
    return ts_fail (s, "a tensor with a history cannot change its shape under no_grad()");
  x->rank = view->rank;
  memcpy (x->shape, view->shape, sizeof x->shape);
  memcpy (x->strides, view->strides, sizeof x->strides);
  g_clear_pointer (&x->node, ts_node_unref);
  x->node = g_steal_pointer (&view->node);
  if (x->node)
    x->node->view_gradient = view_gradient;
  return x;
}

TsTensor *
ts_reshape_ (TsScope *s, TsTensor *x, TsInts shape)
{
  TS_ENTER (s);
  return become (s, x, ts_reshape (s, x, shape));
}

TS_OP (copy_, "input:T, src:T",
       "Overwrites a tensor with another's values, broadcast and converted.",
       "zeros(2, 3).copy_(arange(3))", "E copy; N operator=", ts_copy_ (s, a[0].t, a[1].t));
TS_OP (fill_, "input:T, value:T", "Sets every element.", "zeros(2, 3).fill_(7)", "E fill_",
       ts_fill_ (s, a[0].t, a[1].t));
TS_OP (zero_, "input:T", "Sets every element to 0.", "ones(2, 3).zero_()", "",
       ts_fill_ (s, a[0].t, ts_integer (s, 0)));
TS_OP (reshape_, "input:T, *shape:I", "Changes the tensor's own shape, without copying.",
       "arange(6).reshape_(2, 3)", "E reshape_", ts_reshape_ (s, a[0].t, a[1].ints));
TS_OP (squeeze_, "input:T, dim:I=None", "Drops axes of size 1 from the tensor's own shape.",
       "ones(1, 3).squeeze_()", "", become (s, a[0].t, ts_squeeze (s, a[0].t, a[1].ints)));
TS_OP (unsqueeze_, "input:T, dim:i", "Inserts an axis of size 1 into the tensor's own shape.",
       "ones(3).unsqueeze_(0)", "", become (s, a[0].t, ts_unsqueeze (s, a[0].t, a[1].i)));
