/* Where a graph begins, and which of its tensors keep a gradient. */
#include "ops/define.h"

TsTensor *
ts_detach (TsScope *s, TsTensor *x)
{
  return ts_prim_alias (s, x);
}

TsTensor *
ts_requires_grad_ (TsScope *s, TsTensor *x, bool requires_grad)
{
  TS_ENTER (s);

  bool tracked = ts_tensor_get_requires_grad (x);
  if (requires_grad && !tracked
      && (ts_dtype_is_complex (x->dtype)
          || ts_need_float (s, x, "a tensor that requires a gradient")))
    ts_tensor_make_leaf (x, s->site);
  else if (!requires_grad && tracked && ts_node_is_leaf (x->node))
    g_clear_pointer (&x->node, ts_node_unref);
  else if (!requires_grad && tracked)
    ts_fail (s, "only a leaf can stop requiring a gradient; use detach()");
  return ts_scope_failed (s) ? NULL : x;
}

TsTensor *
ts_param (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  TsTensor *copy =
      ts_requires_grad_ (s, ts_prim_copy_new (s, x, ts_result_type (&x, 1), NULL), true);
  if (copy)
    copy->is_parameter = true;
  return copy;
}

bool
ts_retain_grad (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  if (!ts_tensor_get_requires_grad (x))
    return ts_fail (s, "the tensor does not require a gradient");
  x->node->retains_grad = true;
  return true;
}
