/* The same values in another dtype, layout or place. */
#include "ops/define.h"

#define FAMILY "Types and devices"

/* Backward itself brings a gradient to the input's dtype and device. */
static TsTensor *
record_copy (TsScope *s, const char *operation, TsTensor *copy, TsTensor *x)
{
  return copy == x ? x : TS_RECORD (s, copy, operation, ts_same_gradient, TS_INPUTS (x));
}

TsTensor *
ts_to_dtype (TsScope *s, TsTensor *x, TsDType dtype)
{
  TS_ENTER_AS (s, "to");
  if (ts_dtype_is_complex (x->dtype) && dtype == TS_BOOL)
    return ts_ne (s, x, ts_integer (s, 0));
  return record_copy (s, "to", dtype == TS_DTYPE_AUTO ? x : ts_prim_cast (s, x, dtype), x);
}

TsTensor *
ts_to_device (TsScope *s, TsTensor *x, TsDevice *device)
{
  TS_ENTER_AS (s, "to");
  if (device == ts_tensor_get_device (x))
    return x;
  return record_copy (s, "to", ts_prim_move (s, x, device), x);
}

TsTensor *
ts_place_loaded (TsScope *s, TsTensor *x)
{
  return x && ts_tensor_is_lazy (x) ? x : ts_to_device (s, x, ts_scope_get_device (s));
}

TsTensor *
ts_contiguous (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);
  return record_copy (s, "contiguous", ts_prim_contiguous (s, x), x);
}

TsTensor *
ts_clone (TsScope *s, TsTensor *x)
{
  int order[TS_MAX_RANK];

  TS_ENTER (s);
  ts_tensor_get_order (x, order);
  return record_copy (s, "clone", ts_prim_copy_new (s, x, x->dtype, order), x);
}

static TsTensor *
convert_to (TsScope *s, const TsArg *a)
{
  TsDevice *device = a[3].device;
  TsDType dtype = TS_DTYPE_AUTO;
  GError *error = NULL;

  for (const TsValue *v = a[1].v, *next = a[2].v; v; v = g_steal_pointer (&next))
    if (v->kind == TS_VALUE_DTYPE)
      dtype = v->dtype;
    else if (v->kind == TS_VALUE_TENSOR) {
      dtype = v->tensor->dtype;
      device = v->tensor->storage->device;
    } else if (v->kind == TS_VALUE_STRING && !(device = ts_device_find (v->string, &error)))
      return ts_scope_take_error (s, error);
    else if (v->kind != TS_VALUE_STRING && v->kind != TS_VALUE_NONE)
      return ts_fail (s, "give a dtype, a device or a tensor, not %s", ts_value_get_type_name (v));

  /* The CPU can make any conversion, so it does those of tensors that come from it or go to it. */
  if (device == ts_device_get_cpu ())
    return ts_to_dtype (s, ts_to_device (s, a[0].t, device), dtype);

  TsTensor *x = ts_to_dtype (s, a[0].t, dtype);
  return device ? ts_to_device (s, x, device) : x;
}

TS_OP (to, "input:T, target:v=None, dtype:v=None, device:D=None, non_blocking:b=False",
       "The tensor in a dtype, on a device, or as another tensor is.", "arange(3).to(float16)",
       "A cast; C to, cast; D move, cast; E toCPU, toGPU; N move", convert_to (s, a));
TS_OP (type_as, "input:T, other:T", "The tensor in another's dtype.", "arange(3).type_as(ones(1))",
       "", ts_to_dtype (s, a[0].t, a[1].t->dtype));
TS_OP (cpu, "input:T", "The tensor on the CPU.", "ones(3).cpu()", "E toCPU",
       ts_to_device (s, a[0].t, ts_device_get_cpu ()));
TS_OP (contiguous, "input:T", "The tensor in row-major order, copied if it is not already.",
       "iota(2, 3).T.contiguous()", "A toRowMajor", ts_contiguous (s, a[0].t));
TS_OP (clone, "input:T", "A copy, through which gradients flow.", "arange(3).clone()",
       "E clone; N copy", ts_clone (s, a[0].t));

#define CAST(name, dtype, text)                                                                    \
  TS_DESCRIBE (as_##dtype, "Tensor." name, false, "input:T", "The tensor as " text ".",            \
               "tensor([0, 1.5, 3])." name "()", "", ts_to_dtype (s, a[0].t, dtype))

CAST ("float", TS_FLOAT32, "float32");
CAST ("double", TS_FLOAT64, "float64");
CAST ("half", TS_FLOAT16, "float16");
CAST ("bfloat16", TS_BFLOAT16, "bfloat16");
CAST ("long", TS_INT64, "int64");
CAST ("int", TS_INT32, "int32");
CAST ("short", TS_INT16, "int16");
CAST ("char", TS_INT8, "int8");
CAST ("byte", TS_UINT8, "uint8");
CAST ("bool", TS_BOOL, "bool");
