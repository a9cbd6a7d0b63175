#include "ops/aliasing.h"

#include "ops/define.h"
#include "primitives/nominal.h"

#include <string.h>

#define IS_ONE_OF(text, ...) g_strv_contains ((const char *const[]){ __VA_ARGS__, NULL }, text)

/* What the arguments of a call say about one tensor of its result. */
typedef struct {
  const TsTensor *out;
  TsTensor *first, *of_its_shape, *of_its_rank;
  bool may_share; /* an argument has its storage, or is a function, which could return anything */
} Kin;

void
ts_aliasing_prepare (TsScope *s, const TsOp *op, TsTensor *x)
{
  if (!x->storage->nominal && !x->storage->is_false_view)
    return;
  if (IS_ONE_OF (op->name, "requires_grad_", "squeeze_", "unsqueeze_")
      || !(g_str_has_suffix (op->name, "_") || g_str_equal (op->name, "setitem")))
    return;
  if (x->storage->is_false_view)
    ts_scope_notice (s, "view had to copy a tensor whose axes are out of order, so a change to "
                        "the view does not reach that tensor");
  ts_nominal_realize (s, x, g_str_equal (op->name, "reshape_"));
}

static void
find_kin (Kin *kin, TsValue *const *args, guint n_args, bool in_list)
{
  for (guint i = 0; i < n_args; i++) {
    TsTensor *x = args[i]->kind == TS_VALUE_TENSOR ? args[i]->tensor : NULL;

    if (ts_value_is_sequence (args[i]) && !in_list)
      find_kin (kin, (TsValue **) args[i]->items->pdata, args[i]->items->len, true);
    kin->may_share |= x ? x->storage == kin->out->storage : args[i]->kind == TS_VALUE_OBJECT;
    kin->first = kin->first ?: x;
    if (x && !kin->of_its_rank && x->rank == kin->out->rank)
      kin->of_its_rank = x;
    if (x && !kin->of_its_shape && ts_ints_equal (TS_SHAPE (x), TS_SHAPE (kin->out)))
      kin->of_its_shape = x;
  }
}

static bool
is_channels_last (const int *order, int rank)
{
  for (int i = 1; i < rank; i++)
    if (order[i] != i % (rank - 1) + 1)
      return false;
  return rank == 4 || rank == 5;
}

static bool
has_axes_in_order (const TsTensor *x)
{
  int order[TS_MAX_RANK];

  ts_tensor_get_order (x, order);
  for (int i = 0; i < x->rank; i++)
    if (order[i] != i)
      return false;
  return true;
}

/* In PyTorch an element-wise result is laid out like its operand, an image stays channels-last if
 * it was, and all else is row-major. A tensor that is row-major here is never said to be otherwise
 * unless its operand is, too. */
static void
find_nominal_order (const TsOp *op, const Kin *kin, int *order)
{
  bool by_element =
      (IS_ONE_OF (op->family, "Element-wise", "Types and devices", "Creation", "Random")
       && !g_str_equal (op->name, "masked_fill"))
      || IS_ONE_OF (op->name, "flip", "scaled_dot_product_attention");
  bool on_images = IS_ONE_OF (op->family, "Convolution and pooling", "Images")
                   || IS_ONE_OF (op->name, "batch_norm", "group_norm", "cat", "pad");
  const TsTensor *like = by_element ? kin->of_its_shape : on_images ? kin->of_its_rank : NULL;

  if (like && (!ts_tensor_is_contiguous (kin->out) || has_axes_in_order (like))) {
    TsTensor twin = ts_nominal_get (like);

    ts_tensor_get_order (&twin, order);
    if (by_element || is_channels_last (order, like->rank))
      return;
  }
  for (int i = 0; i < kin->out->rank; i++)
    order[i] = i;
}

/* `out` is x in another shape, or made contiguous. Returns it, or the copy that PyTorch makes. */
static TsTensor *
settle_reshaped (TsScope *s, const TsOp *op, TsTensor *out, TsTensor *x)
{
  TsTensor twin = ts_nominal_get (x);
  int64_t strides[TS_MAX_RANK];
  bool is_view = ts_tensor_find_strides (&twin, TS_SHAPE (out), strides)
                 && (!g_str_equal (op->name, "contiguous") || ts_tensor_is_contiguous (&twin));

  if (is_view && out->storage != x->storage && x->storage->nominal)
    ts_nominal_stand_in (s, out, x, strides);
  if (!is_view && out->storage == x->storage)
    out = ts_clone (s, out);
  if (out && !is_view)
    out->storage->is_false_view = g_str_has_prefix (op->name, "view");
  return out;
}

static bool
is_broadcast (const TsTensor *x)
{
  for (int i = 0; i < x->rank; i++)
    if (x->strides[i] == 0 && x->shape[i] > 1)
      return true;
  return false;
}

static TsTensor *
settle (TsScope *s, const TsOp *op, TsValue *const *args, int n_args, TsTensor *out)
{
  Kin kin = { out };
  int order[TS_MAX_RANK];

  if (ts_tensor_get_numel (out) <= 1 && !out->storage->nominal)
    return out;
  find_kin (&kin, args, n_args, false);
  if (kin.first && (kin.first->storage->nominal || !kin.may_share) && ts_tensor_get_numel (out) > 0
      && IS_ONE_OF (op->name, "reshape", "view", "reshape_as", "view_as", "flatten", "contiguous"))
    out = settle_reshaped (s, op, out, kin.first);
  if (!out || (out->storage->nominal && ts_nominal_join (out))
      || (out == kin.out && kin.may_share && !out->storage->nominal))
    return out;

  /* Nearly every result ends here. */
  if (!out->storage->nominal
      && (is_broadcast (out)
          || (ts_tensor_is_contiguous (out)
              && !(kin.of_its_shape && kin.of_its_shape->storage->nominal))))
    return out;

  bool is_result = out == kin.out && !out->storage->nominal;
  if (out->storage->nominal || !ts_tensor_is_whole (out))
    out = ts_clone (s, out);
  if (!is_result || g_str_equal (op->name, "contiguous"))
    kin.of_its_shape = kin.of_its_rank = NULL;
  if (out) {
    find_nominal_order (op, &kin, order);
    ts_nominal_declare (out, order);
  }
  return out;
}

TsValue *
ts_aliasing_settle (TsScope *s, const TsOp *op, TsValue *const *args, int n_args, TsValue *result)
{
  for (guint i = 0; result && result->kind == TS_VALUE_TUPLE && i < result->items->len; i++) {
    TsValue *item = ts_value_get_item (result, i);

    result->items->pdata[i] = ts_aliasing_settle (s, op, args, n_args, item);
  }
  if (!result || result->kind != TS_VALUE_TENSOR)
    return result;

  TsTensor *settled = settle (s, op, args, n_args, result->tensor);
  if (!settled || settled == result->tensor)
    return result;
  ts_value_unref (result);
  return ts_value_new_tensor (settled);
}

TsTensor *
ts_aliasing_get_grad (TsTensor *x)
{
  TsTensor *grad = ts_tensor_get_grad (x), twin = ts_nominal_get (x);
  int order[TS_MAX_RANK];

  ts_tensor_get_order (&twin, order);
  if (grad && grad->storage->nominal)
    ts_nominal_join (grad);
  else if (grad && ts_storage_count_users (grad->storage) == 1 && ts_tensor_is_whole (grad)
           && !ts_tensor_is_contiguous (grad))
    ts_nominal_declare (grad, order);
  return grad;
}
