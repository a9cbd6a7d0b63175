/* Arrays from tensors. */
#include "array/array-private.h"
#include "array/lazy.h"
#include "core/lazy.h"

TsArray *
ts_array_new_sharing_tensor (TsTensor *tensor, GError **error)
{
  if (ts_tensor_get_device (tensor) != ts_device_get_cpu ())
    return ts_array_new_from_tensor (tensor, error);
  if (ts_tensor_is_unread (tensor))
    return ts_lazy_tensor_dup_array (tensor);
  if (ts_tensor_is_lazy (tensor) && !tensor->storage->lazy->fill (tensor, NULL, error))
    return NULL;

  /* These bytes only keep the tensor alive: the strides say where its elements are. */
  int64_t item_size = (int64_t) ts_dtype_get_size (tensor->dtype);
  const uint8_t *data = ts_tensor_get_data (tensor);
  TsArray *array = g_atomic_rc_box_new0 (TsArray);

  array->data = data != NULL ? data : (const uint8_t *) "";

  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (
      array->data, 0, (GDestroyNotify) ts_tensor_unref, ts_tensor_ref (tensor));
  array->source = ts_array_source_new_memory (bytes);
  array->dtype = tensor->dtype;
  array->item_size = item_size;
  array->rank = tensor->rank;
  array->column_axis = -1;
  for (int axis = 0; axis < tensor->rank; axis++) {
    array->shape[axis] = tensor->shape[axis];
    array->strides[axis] = tensor->strides[axis] * item_size;
  }
  return array;
}

TsArray *
ts_array_new_from_tensor (TsTensor *tensor, GError **error)
{
  g_autoptr (TsTensor) snapshot = ts_tensor_dup_to_host (tensor, error);

  return snapshot != NULL ? ts_array_new_sharing_tensor (snapshot, error) : NULL;
}
