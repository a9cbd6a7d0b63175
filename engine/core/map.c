/* The map primitive: broadcasting, merging of axes, and copies. */
#include "core/primitives.h"

#include <string.h>

#define MAX_OPERANDS (TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS)

bool
ts_broadcast_shape (TsScope *s, TsTensor *const *tensors, int n, TsShape *shape)
{
  shape->n = 0;
  if (ts_scope_failed (s))
    return false;
  for (int i = 0; i < n; i++)
    if (tensors[i])
      shape->n = MAX (shape->n, tensors[i]->rank);
  for (int axis = 0; axis < shape->n; axis++) {
    TsTensor *giver = NULL;

    shape->v[axis] = 1;
    for (int i = 0; i < n; i++) {
      int own = tensors[i] ? axis - (shape->n - tensors[i]->rank) : -1;

      if (own < 0 || tensors[i]->shape[own] == 1)
        continue;
      if (giver && tensors[i]->shape[own] != shape->v[axis])
        return ts_fail (s, "the shapes %s and %s do not broadcast", TS_SHOW (giver),
                        TS_SHOW (tensors[i]));
      giver = tensors[i];
      shape->v[axis] = giver->shape[own];
    }
  }
  return true;
}

static int64_t
get_broadcast_stride (const TsTensor *x, int axis, int rank)
{
  int own = x ? axis - (rank - x->rank) : -1;

  return own < 0 || x->shape[own] == 1 ? 0 : x->strides[own];
}

/* Takes the axes in the output's memory order, and merges those that all operands let merge. */
static void
merge_axes (TsMapCommand *c, TsTensor *const *tensors, int n, const TsTensor *out)
{
  int order[TS_MAX_RANK];

  ts_tensor_get_order (out, order);
  c->rank = 0;
  for (int i = 0; i < out->rank; i++) {
    int64_t size = out->shape[order[i]], strides[MAX_OPERANDS];
    bool merges = c->rank > 0;

    if (size == 1)
      continue;
    for (int k = 0; k < n; k++) {
      strides[k] = get_broadcast_stride (tensors[k], order[i], out->rank);
      merges = merges && c->operands[k].strides[c->rank - 1] == strides[k] * size;
    }
    if (merges)
      c->shape[c->rank - 1] *= size;
    else
      c->shape[c->rank++] = size;
    for (int k = 0; k < n; k++)
      c->operands[k].strides[c->rank - 1] = strides[k];
  }
  if (c->rank == 0) {
    c->shape[c->rank++] = 1;
    for (int k = 0; k < n; k++)
      c->operands[k].strides[0] = 1;
  }
}

/* `tensors` are the inputs and then the outputs, all on `device`. */
static bool
dispatch (TsScope *s, TsDevice *device, const TsFormula *formula, TsDType compute,
          TsTensor *const *tensors, TsTensor *alarm, bool are_new)
{
  int n = formula->n_inputs + formula->n_outputs;
  TsMapCommand c;

  if (ts_scope_failed (s))
    return false;
  c.formula = formula;
  c.compute = compute;
  c.alarm = alarm;
  c.count = ts_tensor_get_numel (tensors[formula->n_inputs]);
  if (c.count == 0)
    return true;
  merge_axes (&c, tensors, n, tensors[formula->n_inputs]);
  for (int k = 0; k < n; k++) {
    TsTensor *x = tensors[k];
    TsOperand *operand = &c.operands[k];
    bool number = !x || (x->is_number && k < formula->n_inputs);

    operand->storage = number ? NULL : x->storage;
    operand->dtype = number ? compute : x->dtype;
    operand->offset = number ? 0 : x->offset;
    operand->number.int64 = 0;
    if (x && number)
      ts_dtype_convert (&operand->number, compute, 1, x->storage->data, x->dtype, 1, 1);
  }
  TS_DISPATCH_IF (s, device, map, &c, are_new);
  return !ts_scope_failed (s);
}

static void
take_used_inputs (const TsFormula *formula, TsTensor *const *inputs, TsTensor **tensors)
{
  for (int i = 0; i < formula->n_inputs; i++)
    tensors[i] = formula->used_inputs & 1U << i ? inputs[i] : NULL;
}

bool
ts_formula_run (TsScope *s, const TsFormula *formula, TsDType compute, TsTensor *const *inputs,
                TsTensor *const *outputs, TsTensor *alarm)
{
  TsTensor *tensors[MAX_OPERANDS + 1] = { NULL }, **placed = tensors + formula->n_inputs;
  int n = formula->n_inputs + formula->n_outputs;
  guint mark = ts_scope_mark (s);
  TsShape shape;

  if (ts_scope_failed (s))
    return false;
  take_used_inputs (formula, inputs, tensors);
  memcpy (placed, outputs, formula->n_outputs * sizeof (TsTensor *));
  if (!ts_broadcast_shape (s, tensors, n, &shape))
    return false;
  for (int i = 0; i < formula->n_outputs; i++)
    if (!ts_ints_equal (TS_AS_INTS (shape), ts_tensor_get_shape (outputs[i])))
      return ts_fail (s, "values of shape %s do not fit into a tensor of shape %s",
                      ts_show (TS_AS_INTS (shape)), TS_SHOW (outputs[i]));
  tensors[n] = alarm;

  TsDevice *device = ts_prim_place (s, compute, tensors, n + 1);
  dispatch (s, device, formula, compute, tensors, tensors[n], false);
  for (int i = 0; i < formula->n_outputs; i++) {
    if (placed[i] != outputs[i])
      ts_prim_copy (s, outputs[i], placed[i]);
    outputs[i]->storage->version++;
  }
  if (tensors[n] != alarm)
    ts_prim_copy (s, alarm, tensors[n]);
  ts_scope_release (s, mark);
  return !ts_scope_failed (s);
}

TsTensor *
ts_prim_map (TsScope *s, const TsFormula *formula, TsDType compute, TsDType dtype,
             TsTensor *const *inputs)
{
  TsTensor *tensors[MAX_OPERANDS] = { NULL };
  int n = formula->n_inputs, order[TS_MAX_RANK];
  const int *layout = NULL;
  TsShape shape;

  if (!ts_broadcast_shape (s, inputs, n, &shape))
    return NULL;
  for (int i = 0; i < n && !layout; i++)
    if (inputs[i] && ts_ints_equal (ts_tensor_get_shape (inputs[i]), TS_AS_INTS (shape))) {
      ts_tensor_get_order (inputs[i], order);
      layout = order;
    }
  memcpy (tensors, inputs, n * sizeof (TsTensor *));

  TsDevice *device = ts_prim_place (s, dtype > TS_INT64 ? dtype : compute, tensors, n);
  take_used_inputs (formula, tensors, tensors);
  tensors[n] = ts_prim_new (s, device, dtype, TS_AS_INTS (shape), layout);
  return dispatch (s, device, formula, compute, tensors, NULL, true) ? tensors[n] : NULL;
}

/* The same memory as integers, which every back end can move. A complex number is two of them. */
static TsTensor *
view_as_bits (TsScope *s, TsTensor *x, int part)
{
  static const TsDType by_size[] = {
    [1] = TS_UINT8, [2] = TS_INT16, [4] = TS_INT32, [8] = TS_INT64
  };
  int parts = ts_dtype_is_complex (x->dtype) ? 2 : 1;
  TsTensor *view = ts_prim_alias (s, x);

  if (!view)
    return NULL;
  view->dtype = by_size[ts_dtype_get_size (x->dtype) / parts];
  view->offset = x->offset * parts + part;
  for (int i = 0; i < x->rank; i++)
    view->strides[i] *= parts;
  return view;
}

/* Complex numbers are not computed on, so they convert on the host, in a plain pass. */
static TsTensor *
convert_on_host (TsScope *s, TsTensor *x, TsDType dtype)
{
  x = ts_prim_contiguous (s, ts_prim_move (s, x, ts_device_get_cpu ()));

  TsTensor *out = x ? ts_prim_new (s, x->storage->device, dtype, ts_tensor_get_shape (x), NULL) : x;
  if (out)
    ts_dtype_convert (ts_tensor_get_data (out), dtype, 1, ts_tensor_get_data (x), x->dtype, 1,
                      ts_tensor_get_numel (x));
  return out;
}

static bool
copy (TsScope *s, TsTensor *to, TsTensor *from, bool is_new)
{
  const TsFormula *identity = ts_formula_get ("x -> x");

  if (ts_scope_failed (s))
    return false;

  TsDevice *device = to->storage->device;
  bool complex = ts_dtype_is_complex (to->dtype) || ts_dtype_is_complex (from->dtype);
  bool unusual = complex || !device->backend->supports (to->dtype)
                 || (!from->is_number && !device->backend->supports (from->dtype));

  if (from->storage == to->storage)
    from = ts_prim_copy_new (s, from, from->dtype, NULL);
  else if (unusual && from->dtype != to->dtype)
    from = convert_on_host (s, from, to->dtype);
  if (from && (unusual || !from->is_number))
    from = ts_prim_move (s, from, device);
  if (!from)
    return false;
  if (unusual) {
    GCancellable *cancellable = s->cancellable;

    /* Once the real parts are written, the imaginary ones must be too. */
    for (int part = 0; part < (ts_dtype_is_complex (to->dtype) ? 2 : 1); part++) {
      dispatch (s, device, identity, TS_INT64,
                (TsTensor *[]){ view_as_bits (s, from, part), view_as_bits (s, to, part) }, NULL,
                is_new);
      s->cancellable = NULL;
    }
    s->cancellable = cancellable;
    return !ts_scope_failed (s);
  }

  /* Computing in the destination's type would round a float before it is truncated or compared. */
  bool by_source = to->dtype <= TS_INT64 && from->dtype > TS_INT64;
  TsDType compute = ts_compute_type (by_source ? from->dtype : to->dtype);
  if (by_source && from->is_number) {
    int64_t bits = 0;

    ts_dtype_convert (&bits, to->dtype, 1, from->storage->data, from->dtype, 1, 1);
    from = ts_prim_number (s, to->dtype, &bits);
    compute = TS_INT64;
  }
  return dispatch (s, device, identity, compute, (TsTensor *[]){ from, to }, NULL, is_new);
}

bool
ts_prim_copy (TsScope *s, TsTensor *to, TsTensor *from)
{
  return copy (s, to, from, false);
}

TsTensor *
ts_prim_copy_new (TsScope *s, TsTensor *x, TsDType dtype, const int *order)
{
  if (ts_scope_failed (s))
    return NULL;

  TsDevice *device = x->storage->device;
  if (dtype != x->dtype && !x->is_number)
    device = ts_prim_place (s, dtype, &x, 1);

  TsTensor *out = x ? ts_prim_new (s, device, dtype, ts_tensor_get_shape (x), order) : NULL;
  return copy (s, out, x, true) ? out : NULL;
}
