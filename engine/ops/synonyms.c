/* PyTorch's other spellings of what the operations do already. */
#include "ops/define.h"

#include <float.h>
#include <math.h>

#define FAMILY "Shape"

TS_OP (mT, "input:T", "x.mT: swaps the last two axes.", "iota(2, 2, 3).mT", "",
       ts_need_rank (s, a[0].t, "the input", 2, TS_MAX_RANK) ? ts_transpose (s, a[0].t, -2, -1)
                                                             : NULL);
TS_OP (swapaxes, "input:T, axis0:i, axis1:i", "The same as transpose.", "iota(2, 3).swapaxes(0, 1)",
       "", ts_transpose (s, a[0].t, a[1].i, a[2].i));
TS_OP (moveaxis, "input:T, source:i, destination:i", "The same as movedim.",
       "iota(2, 3).moveaxis(0, 1)", "", ts_movedim (s, a[0].t, a[1].i, a[2].i));
TS_OP (ravel, "input:T", "The elements as one axis.", "iota(2, 3).ravel()", "",
       ts_flatten (s, a[0].t, 0, -1));

#undef FAMILY
#define FAMILY "Joining and padding"

/* Joins along the first axis, or the second if `sideways` and there is one. */
static TsTensor *
join_as_matrices (TsScope *s, const TsArg *a, bool sideways)
{
  g_autofree TsTensor **parts = g_new (TsTensor *, a->n);

  for (int i = 0; i < a->n; i++)
    for (parts[i] = a->list[i]; parts[i] && parts[i]->rank < 2 - sideways;)
      parts[i] = ts_unsqueeze (s, parts[i], 0);
  return ts_cat (s, parts, a->n, sideways && a->n > 0 && parts[0] && parts[0]->rank > 1);
}

TS_OP (concat, "tensors:L, dim:i=0", "The same as cat.", "concat([ones(2), zeros(3)])", "",
       ts_cat (s, a[0].list, a[0].n, a[1].i));
TS_OP (concatenate, "tensors:L, dim:i=0", "The same as cat.", "concatenate([ones(2), zeros(3)])",
       "", ts_cat (s, a[0].list, a[0].n, a[1].i));
TS_OP (flipud, "input:T", "Reverses the first axis.", "flipud(iota(2, 2))", "",
       ts_flip (s, a[0].t, TS_INTS (0)));
TS_OP (fliplr, "input:T", "Reverses the second axis.", "fliplr(iota(2, 2))", "",
       ts_flip (s, a[0].t, TS_INTS (1)));
TS_OP (hstack, "tensors:L", "Joins matrices side by side, and vectors end to end.",
       "hstack([eye(2), eye(2)])", "", join_as_matrices (s, a, true));
TS_OP (vstack, "tensors:L", "Joins matrices one below another; a vector is a row.",
       "vstack([eye(2), ones(2)])", "", join_as_matrices (s, a, false));

#undef FAMILY
#define FAMILY "Indexing"

TsTensor *
ts_take_along_dim (TsScope *s, TsTensor *x, TsTensor *index, TsInts dims)
{
  TS_ENTER (s);
  if (dims.n == 0)
    return ts_gather (s, ts_flatten (s, x, 0, -1), 0, ts_flatten (s, index, 0, -1));

  int axis = ts_resolve_axis (s, dims.v[0], x->rank);
  TsShape shape = { x->rank };
  if (dims.n > 1 || !ts_need_rank (s, index, "the index", x->rank, x->rank))
    return ts_fail (s, "dim is one axis, or None");
  for (int i = 0; i < x->rank; i++)
    shape.v[i] = i == axis ? -1 : x->shape[i] == 1 ? index->shape[i] : x->shape[i];
  return ts_gather (s, ts_expand (s, x, TS_AS_INTS (shape)), axis,
                    ts_expand (s, index, TS_AS_INTS (shape)));
}

TS_OP (argwhere, "input:T", "The same as nonzero.", "argwhere(eye(2))", "", ts_nonzero (s, a[0].t));
TS_OP (take_along_dim, "input:T, indices:T, dim:I=None", "gather, where the other axes broadcast.",
       "x = rand(2, 3); take_along_dim(x, x.argsort(1), 1)", "",
       ts_take_along_dim (s, a[0].t, a[1].t, a[2].ints));

#undef FAMILY
#define FAMILY "Element-wise"

TS_OP_ (multiply, "input:T, other:T", "The same as mul.", "multiply(ones(2), 3)", "",
        ts_mul (s, a[0].t, a[1].t));
TS_OP_ (true_divide, "input:T, other:T", "input / other.", "true_divide(ones(2), 3)", "",
        ts_div (s, a[0].t, a[1].t));
TS_OP (isposinf, "input:T", "True where x is inf.", "isposinf(tensor([1, inf]))", "",
       ts_eq (s, a[0].t, ts_scalar (s, INFINITY)));
TS_OP (isneginf, "input:T", "True where x is -inf.", "isneginf(tensor([1, -inf]))", "",
       ts_eq (s, a[0].t, ts_scalar (s, -INFINITY)));

#undef FAMILY
#define FAMILY "Creation"

static TsTensor *
construct (TsScope *s, const TsValue *data, TsDType dtype)
{
  return data->kind == TS_VALUE_TENSOR ? ts_to_dtype (s, data->tensor, dtype)
                                       : ts_tensor_from_value (s, data, dtype);
}

static TsTensor *
construct_typed (TsScope *s, const TsValue *data, TsDType dtype)
{
  return ts_value_is_number (data) ? ts_fail (s, "it takes a list of values; for sizes, use zeros")
                                   : construct (s, data, dtype);
}

static TsTensor *
take_as_tensor (TsScope *s, const TsArg *a)
{
  TsTensor *x = construct (s, a[0].v, a[1].dtype);

  return a[2].given ? ts_to_device (s, x, a[2].device) : x;
}

TS_OP (as_tensor, "data:v, dtype:d=None, device:D=None",
       "As tensor, but a tensor is not copied without need.", "as_tensor([1, 2])", "",
       take_as_tensor (s, a));
TS_OP (Tensor, "data:v", "A float32 tensor from nested lists; and the type, for isinstance.",
       "Tensor([1, 2])", "", construct_typed (s, a[0].v, TS_FLOAT32));
TS_OP (FloatTensor, "data:v", "A float32 tensor from nested lists.", "FloatTensor([1, 2])", "",
       construct_typed (s, a[0].v, TS_FLOAT32));
TS_OP (BoolTensor, "data:v", "A bool tensor from nested lists.", "BoolTensor([True])", "",
       construct_typed (s, a[0].v, TS_BOOL));
TS_OP (LongTensor, "data:v", "An int64 tensor from nested lists.", "LongTensor([1, 2])", "",
       construct_typed (s, a[0].v, TS_INT64));

#undef FAMILY
#define FAMILY "Types and devices"

static char *
name_device (const TsArg *a)
{
  return g_strdup (ts_device_get_info (a->device)->name);
}

static TsValue *
describe_floats (TsScope *s, TsDType dtype)
{
  static const char *const fields[] = { "bits", "eps", "max", "min", "tiny" };
  static const double limits[TS_N_DTYPES][3] = {
    [TS_FLOAT16] = { 0x1p-10, 65504, 0x1p-14 },
    [TS_BFLOAT16] = { 0x1p-7, 0x1.FEp127, FLT_MIN },
    [TS_FLOAT32] = { FLT_EPSILON, FLT_MAX, FLT_MIN },
    [TS_FLOAT64] = { DBL_EPSILON, DBL_MAX, DBL_MIN },
  };

  dtype = dtype == TS_DTYPE_AUTO ? TS_FLOAT32 : dtype;
  if (limits[dtype][0] == 0)
    return ts_fail (s, "it takes float16, bfloat16, float32 or float64, not %s",
                    ts_dtype_get_name (dtype));

  const double numbers[] = { limits[dtype][0], limits[dtype][1], -limits[dtype][1],
                             limits[dtype][2] };
  TsValue *info = ts_value_new_ints (TS_INTS (8 * (int64_t) ts_dtype_get_size (dtype)));
  for (size_t i = 0; i < G_N_ELEMENTS (numbers); i++)
    ts_value_take_item (info, ts_value_new_float (numbers[i]));
  info->fields = fields;
  return info;
}

static TsValue *
describe_integers (TsScope *s, TsDType dtype)
{
  static const char *const fields[] = { "bits", "max", "min" };

  if (dtype == TS_BOOL || dtype > TS_INT64)
    return ts_fail (s, "it takes an integer dtype up to int64, not %s", ts_dtype_get_name (dtype));

  int bits = 8 * (int) ts_dtype_get_size (dtype);
  bool is_signed = *ts_dtype_get_name (dtype) != 'u';
  int64_t largest = (int64_t) (UINT64_MAX >> (64 - bits + is_signed));
  TsValue *info = ts_value_new_ints (TS_INTS (bits, largest, is_signed ? -largest - 1 : 0));
  info->fields = fields;
  return info;
}

TS_METHOD (type, "input:T, dtype:d", "The tensor in a dtype.", "arange(3).type(float32)", "",
           ts_to_dtype (s, a[0].t, a[1].dtype));
TS_OP (device, "name:D", "The device of that name, which is a string here.", "device('cpu')", "",
       name_device (a));
TS_OP (finfo, "dtype:d=None", "A floating-point dtype's bits, eps, max, min and tiny.",
       "finfo(float16).max", "", describe_floats (s, a[0].dtype));
TS_OP (iinfo, "dtype:d", "An integer dtype's bits, max and min.", "iinfo(int8).min", "",
       describe_integers (s, a[0].dtype));
TS_OP (nelement, "input:T", "The same as numel.", "eye(2).nelement()", "",
       ts_tensor_get_numel (a[0].t));
TS_OP (is_tensor, "obj:v", "Whether a value is a tensor.", "is_tensor([1])", "",
       (bool) (a[0].v->kind == TS_VALUE_TENSOR));
TS_OP (cuda_is_available, "", "False: the GPU is the device 'vulkan' here.",
       "torch.cuda.is_available()", "", (bool) false);
