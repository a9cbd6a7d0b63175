/* Broadcasting operands against each other, and merging their axes for the map primitive. */
#include "primitives/primitives.h"

#include <string.h>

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
    int64_t size = out->shape[order[i]], strides[TS_MAX_OPERANDS];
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

bool
ts_prim_dispatch_map (TsScope *s, TsDevice *device, const TsFormula *formula, TsDType compute,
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
