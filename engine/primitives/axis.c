/* The primitives that work along one axis: reduce, scan, sort, gather, scatter and row kernels. */
#include "core/lazy.h"
#include "primitives/primitives.h"

static int64_t
multiply (const int64_t *sizes, int from, int to)
{
  int64_t product = 1;

  for (int i = from; i < to; i++)
    product *= sizes[i];
  return product;
}

static TsTensor *
as_three_axes (TsScope *s, TsTensor *x, int axis)
{
  if (ts_scope_failed (s))
    return NULL;
  return ts_prim_reshape (s, x,
                          TS_INTS (multiply (x->shape, 0, axis), x->shape[axis],
                                   multiply (x->shape, axis + 1, x->rank)));
}

/* Waits for a GPU's verdict on the indices, unless the scope would rather hear of it later. */
static void
check_indices (TsScope *s, TsDevice *device)
{
  GError *error = NULL;

  if (!ts_scope_failed (s) && !(s->flags & TS_SCOPE_DEFER_CHECKS)
      && !ts_device_wait (device, &error))
    ts_scope_take_error (s, error);
}

TsTensor *
ts_prim_reduce (TsScope *s, TsReduction reduction, TsTensor *x, uint64_t axes)
{
  if (ts_scope_failed (s))
    return NULL;

  bool positions = reduction >= TS_REDUCE_ARGMAX;
  TsAxisCommand c = { reduction, ts_compute_type (x->dtype), 1, 1, 1 };
  TsDevice *device = ts_prim_place (s, c.compute, &x, 1);
  int order[TS_MAX_RANK] = { 0 }, n = 0;

  if (!x)
    return NULL;
  if (positions && (axes & (axes - 1))) {
    for (int reduced = 0; reduced < 2; reduced++)
      for (int axis = 0; axis < x->rank; axis++)
        if ((int) (axes >> axis & 1) == reduced)
          order[n++] = axis;
  } else
    ts_tensor_get_order (x, order);

  /* Take the innermost run of reduced axes. Any further out wait for another pass. */
  TsShape shape = ts_shape_from (ts_tensor_get_shape (x));
  uint64_t left = 0;
  for (int i = x->rank - 1; i >= 0; i--) {
    int64_t size = x->shape[order[i]];
    bool reduced = axes >> order[i] & 1;

    if (reduced && c.outer == 1) {
      c.length *= size;
      shape.v[order[i]] = 1;
    } else if (c.length == 1)
      c.inner *= size;
    else {
      c.outer *= size;
      left |= (uint64_t) (reduced && size != 1) << order[i];
    }
  }
  c.x = ts_prim_contiguous (s, ts_prim_permute (s, x, order));
  c.out = ts_prim_new (s, device, positions ? TS_INT64 : c.compute, TS_AS_INTS (shape), order);
  if (c.length == 0)
    ts_prim_copy (s, c.out, ts_prim_number (s, TS_BOOL, &(bool){ reduction == TS_REDUCE_PROD }));
  else if (c.outer * c.inner > 0)
    TS_DISPATCH (s, device, reduce, &c);
  if (left)
    return ts_prim_reduce (s, reduction, c.out, left);
  return ts_scope_failed (s) ? NULL : c.out;
}

static TsDevice *
prepare_axis (TsScope *s, TsAxisCommand *c, TsTensor *x, int axis, bool positions)
{
  TsInts shape = ts_tensor_get_shape (x);

  c->compute = ts_compute_type (x->dtype);
  c->outer = multiply (x->shape, 0, axis);
  c->length = x->shape[axis];
  c->inner = multiply (x->shape, axis + 1, x->rank);

  TsDevice *device = ts_prim_place (s, c->compute, &x, 1);
  c->x = ts_prim_prepare (s, x, c->compute);
  c->out = ts_prim_new (s, device, positions ? TS_INT64 : c->compute, shape, NULL);
  return device;
}

TsTensor *
ts_prim_scan (TsScope *s, TsReduction reduction, TsTensor *x, int axis)
{
  TsAxisCommand c = { reduction };

  if (ts_scope_failed (s))
    return NULL;

  TsDevice *device = prepare_axis (s, &c, x, axis, false);
  if (ts_tensor_get_numel (x) > 0)
    TS_DISPATCH (s, device, scan, &c);
  return ts_scope_failed (s) ? NULL : c.out;
}

TsTensor *
ts_prim_argsort (TsScope *s, TsTensor *x, bool descending)
{
  TsAxisCommand c = { descending ? TS_REDUCE_MAX : TS_REDUCE_MIN };

  if (ts_scope_failed (s))
    return NULL;

  TsDevice *device = prepare_axis (s, &c, x, x->rank - 1, true);
  if (ts_tensor_get_numel (x) > 0)
    TS_DISPATCH (s, device, sort, &c);
  return ts_scope_failed (s) ? NULL : c.out;
}

static bool
prepare_index (TsScope *s, TsIndexCommand *c, TsTensor *table, int axis, TsTensor *index,
               TsTensor *items)
{
  c->table = as_three_axes (s, table, axis);
  c->index = as_three_axes (s, ts_prim_cast (s, index, TS_INT64), axis);
  c->items = as_three_axes (s, items, axis);
  c->operation = s->operation;
  if (ts_scope_failed (s) || ts_tensor_get_numel (index) == 0)
    return false;
  if (table->shape[axis] == 0)
    return ts_fail (s, "any index is out of range for axis %d, of size 0", axis);
  return true;
}

/* True if the index is the same across each slice of the axis. */
static bool
picks_slices (const TsTensor *index, int axis)
{
  for (int i = 0; i < index->rank; i++)
    if (i != axis && index->shape[i] > 1 && index->strides[i] != 0)
      return false;
  return ts_tensor_get_numel (index) > 0;
}

/* The index along the axis, in range and on the host. */
static TsTensor *
list_positions (TsScope *s, TsTensor *index, int axis, int64_t length, bool wrap)
{
  TsTensor *line = ts_prim_alias (s, index);
  GError *error = NULL;

  line->rank = 1;
  line->shape[0] = index->shape[axis];
  line->strides[0] = index->strides[axis];
  line = ts_prim_copy_new (s, ts_prim_move (s, line, ts_device_get_cpu ()), TS_INT64, NULL);

  int64_t *positions = line ? ts_tensor_get_data (line) : NULL;
  for (int64_t i = 0; positions && i < line->shape[0]; i++) {
    if (positions[i] >= length || positions[i] < (wrap ? -length : 0)) {
      ts_set_index_error (&error, positions[i], length);
      return ts_scope_take_error (s, error);
    }
    positions[i] += positions[i] < 0 ? length : 0;
  }
  return line;
}

/* Reads only the slices that are picked from a lazy tensor. */
static TsTensor *
read_slices (TsScope *s, TsTensor *x, int axis, TsTensor *index, bool wrap)
{
  TsTensor *positions = list_positions (s, index, axis, x->shape[axis], wrap);
  int order[TS_MAX_RANK] = { axis };
  GError *error = NULL;

  for (int i = 1; i < x->rank; i++)
    order[i] = i - (i <= axis);

  TsTensor *view = ts_prim_permute (s, x, order);
  TsTensor *out = ts_prim_new (s, x->storage->device, x->dtype, ts_tensor_get_shape (index), order);
  if (out
      && !x->storage->lazy->pick (view, ts_tensor_get_data (positions), positions->shape[0],
                                  ts_tensor_get_data (out), s->cancellable, &error))
    return ts_scope_take_error (s, error);
  return ts_prim_contiguous (s, out);
}

TsTensor *
ts_prim_gather (TsScope *s, TsTensor *x, int axis, TsTensor *index, bool wrap)
{
  if (ts_scope_failed (s))
    return NULL;
  if (ts_tensor_is_unread (x) && picks_slices (index, axis))
    return read_slices (s, x, axis, index, wrap);

  TsIndexCommand c = { .wrap = wrap };
  TsTensor *placed[] = { x, index };
  TsDevice *device = ts_prim_place (s, x->dtype, placed, 2);
  TsTensor *out = ts_prim_new (s, device, x->dtype, ts_tensor_get_shape (index), NULL);

  if (prepare_index (s, &c, placed[0], axis, placed[1], out)) {
    TS_DISPATCH (s, device, gather, &c);
    check_indices (s, device);
  }
  return ts_scope_failed (s) ? NULL : out;
}

TsTensor *
ts_prim_scatter (TsScope *s, TsTensor *x, int axis, TsTensor *index, TsTensor *items, bool wrap,
                 bool add)
{
  if (ts_scope_failed (s))
    return NULL;

  TsIndexCommand c = { .wrap = wrap, .add = add };
  TsDType compute = ts_compute_type (x->dtype);
  TsTensor *placed[] = { x, index, items };
  TsDevice *device = ts_prim_place (s, compute, placed, 3);
  TsTensor *out = ts_prim_copy_new (s, placed[0], compute, NULL);

  if (prepare_index (s, &c, out, axis, placed[1], ts_prim_cast (s, placed[2], compute))) {
    TS_DISPATCH (s, device, scatter, &c);
    check_indices (s, device);
  }
  return ts_prim_cast (s, out, x->dtype);
}

bool
ts_prim_has_rows (TsTensor *x, int64_t length)
{
  return x->dtype == TS_FLOAT32 && ts_tensor_get_numel (x) > 0 && length <= TS_MAX_ROW_LENGTH;
}

TsTensor *
ts_prim_rows (TsScope *s, TsRowsCommand *c, bool want_extra)
{
  if (ts_scope_failed (s))
    return NULL;

  bool labelled = c->kernel >= TS_ROWS_CROSS_ENTROPY;
  TsTensor *placed[] = { c->x, c->a, c->b, c->c };
  TsDevice *device = ts_prim_place (s, TS_FLOAT32, placed, 4);
  TsShape shape = ts_shape_from (ts_tensor_get_shape (c->x));

  c->rows = ts_tensor_get_numel (c->x) / c->length;
  c->operation = s->operation;
  for (int i = 0; i < 4; i++)
    if (placed[i] && labelled && i == 2)
      c->gradient_row = placed[i]->rank ? placed[i]->strides[0] : 0;
    else if (placed[i])
      placed[i] = ts_prim_prepare (s, placed[i], labelled && i == 1 ? TS_INT64 : TS_FLOAT32);
  c->x = placed[0];
  c->a = placed[1];
  c->b = placed[2];
  c->c = placed[3];

  TsShape pairs = { 2, { c->rows, 2 } }, column = { 1, { c->rows } };
  TsShape *extra = labelled ? &column : c->kernel == TS_ROWS_NORM ? &pairs : &shape;
  TsShape *out = c->kernel == TS_ROWS_CROSS_ENTROPY ? &pairs : &shape;

  c->out = ts_prim_new (s, device, TS_FLOAT32, TS_AS_INTS (*out), NULL);
  c->extra = want_extra ? ts_prim_new (s, device, TS_FLOAT32, TS_AS_INTS (*extra), NULL) : NULL;
  TS_DISPATCH (s, device, rows, c);
  if (c->kernel == TS_ROWS_CROSS_ENTROPY)
    check_indices (s, device);
  return ts_scope_failed (s) ? NULL : c->out;
}

TsTensor *
ts_prim_random (TsScope *s, TsDevice *device, TsDType compute, TsInts shape, bool normal)
{
  TsDevice *before = s->device;

  s->device = device;
  device = ts_prim_place (s, compute, NULL, 0);
  s->device = before;

  TsRandomCommand c = { s->random, normal, ts_prim_new (s, device, compute, shape, NULL) };
  if (c.out && ts_tensor_get_numel (c.out) > 0)
    TS_DISPATCH (s, device, random, &c);
  s->random.counter++;
  return ts_scope_failed (s) ? NULL : c.out;
}
