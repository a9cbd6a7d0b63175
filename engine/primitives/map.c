/* The map primitive: a formula over tensors. */
#include "primitives/primitives.h"

#include <string.h>

static void
take_used_inputs (const TsFormula *formula, TsTensor *const *inputs, TsTensor **tensors)
{
  for (int i = 0; i < formula->n_inputs; i++)
    tensors[i] = formula->used_inputs & 1U << i ? inputs[i] : NULL;
}

static bool
has_complex (TsTensor *const *tensors, int n)
{
  for (int i = 0; i < n; i++)
    if (tensors[i] && ts_dtype_is_complex (tensors[i]->dtype))
      return true;
  return false;
}

static bool
run_on_parts (TsScope *s, const TsFormula *formula, TsDType compute, TsTensor **tensors,
              TsTensor *alarm)
{
  int n = formula->n_inputs;

  if (!has_complex (tensors, n) || !has_complex (tensors + n, 1))
    return ts_fail (s, TS_NOT_FOR_COMPLEX);
  for (int i = 0; i < n + formula->n_outputs; i++)
    if (has_complex (tensors + i, 1))
      tensors[i] = ts_prim_view_as_pairs (s, tensors[i]);
  return ts_formula_run (s, formula, compute, tensors, tensors + n, alarm);
}

bool
ts_formula_run (TsScope *s, const TsFormula *formula, TsDType compute, TsTensor *const *inputs,
                TsTensor *const *outputs, TsTensor *alarm)
{
  TsTensor *tensors[TS_MAX_OPERANDS + 1] = { NULL }, **placed = tensors + formula->n_inputs;
  int n = formula->n_inputs + formula->n_outputs;
  guint mark = ts_scope_mark (s);
  TsShape shape;

  if (ts_scope_failed (s))
    return false;
  take_used_inputs (formula, inputs, tensors);
  memcpy (placed, outputs, formula->n_outputs * sizeof (TsTensor *));
  if (has_complex (tensors, n)) {
    run_on_parts (s, formula, compute, tensors, alarm);
    ts_scope_release (s, mark);
    return !ts_scope_failed (s);
  }
  if (!ts_broadcast_shape (s, tensors, n, &shape))
    return false;
  for (int i = 0; i < formula->n_outputs; i++)
    if (!ts_ints_equal (TS_AS_INTS (shape), ts_tensor_get_shape (outputs[i])))
      return ts_fail (s, "values of shape %s do not fit into a tensor of shape %s",
                      ts_show (TS_AS_INTS (shape)), TS_SHOW (outputs[i]));
  for (int i = 0; i < formula->n_outputs; i++)
    ts_prim_fill (s, outputs[i]);
  tensors[n] = alarm;

  TsDevice *device = ts_prim_place (s, compute, tensors, n + 1);
  ts_prim_dispatch_map (s, device, formula, compute, tensors, tensors[n], false);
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
  TsTensor *tensors[TS_MAX_OPERANDS] = { NULL };
  int n = formula->n_inputs, order[TS_MAX_RANK];
  const int *layout = NULL;
  TsShape shape;

  if (!ts_broadcast_shape (s, inputs, n, &shape))
    return NULL;
  if (has_complex (inputs, n))
    return ts_fail (s, TS_NOT_FOR_COMPLEX);
  for (int i = 0; i < n && !layout; i++)
    if (inputs[i] && ts_ints_equal (ts_tensor_get_shape (inputs[i]), TS_AS_INTS (shape))) {
      ts_tensor_get_order (inputs[i], order);
      layout = order;
    }
  memcpy (tensors, inputs, n * sizeof (TsTensor *));

  TsDevice *device = ts_prim_place (s, dtype > TS_INT64 ? dtype : compute, tensors, n);
  take_used_inputs (formula, tensors, tensors);
  tensors[n] = ts_prim_new (s, device, dtype, TS_AS_INTS (shape), layout);
  return ts_prim_dispatch_map (s, device, formula, compute, tensors, NULL, true) ? tensors[n]
                                                                                 : NULL;
}
