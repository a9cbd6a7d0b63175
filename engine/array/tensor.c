/* Tensors from arrays. */
#include "array/array-private.h"
#include "array/mapping.h"

/* True if a tensor can use the array's bytes as they lie. */
static bool
is_usable (const TsArray *array)
{
  if (array->data == NULL || array->swapped || array->dtype == TS_BOOL
      || (uintptr_t) array->data % array->item_size != 0)
    return false;
  for (int axis = 0; axis < array->rank; axis++)
    if (array->strides[axis] < 0 || array->strides[axis] % array->item_size != 0)
      return false;
  return true;
}

/* The array's bytes mapped once more, if it is large and usable. */
static GBytes *
map_privately (TsArray *array, int64_t *strides)
{
  int64_t size = array->item_size, span = size;

  if (!is_usable (array) || ts_array_get_numel (array) < TS_MAP_FROM_BYTES / size)
    return NULL;
  for (int axis = 0; axis < array->rank; axis++) {
    strides[axis] = array->strides[axis] / size;
    span += (array->shape[axis] - 1) * array->strides[axis];
  }
  return ts_map_again (array->data, span);
}

TsTensor *
ts_array_to_tensor (TsArray *array, const TsMonitor *monitor, GError **error)
{
  TsInts shape = ts_array_get_shape (array);
  int64_t strides[TS_MAX_RANK];

  if (!ts_array_require_numbers (array, error)
      || (array->data != NULL && !ts_array_check (array, error)))
    return NULL;

  if (array->data == NULL && !ts_array_is_difference (array)
      && ts_array_get_numel (array) >= TS_MAP_FROM_BYTES / array->item_size) {
    g_autoptr (TsArray) unpacked = ts_array_unpack (array, monitor, error);

    return unpacked != NULL ? ts_array_to_tensor (unpacked, monitor, error) : NULL;
  }

  GBytes *mapped = map_privately (array, strides);
  if (mapped != NULL)
    return ts_tensor_new_wrapping (array->dtype, shape, strides,
                                   (void *) g_bytes_get_data (mapped, NULL),
                                   (GDestroyNotify) g_bytes_unref, mapped, error);

  g_autoptr (TsTensor) tensor = ts_tensor_new (array->dtype, shape, error);
  if (tensor == NULL)
    return NULL;

  g_autoptr (TsArray) view =
      ts_array_with_cancellable (array, ts_monitor_get_cancellable (monitor));
  int64_t count = ts_array_get_numel (array), step = ts_array_get_copy_step (array);
  uint8_t *data = ts_tensor_get_data (tensor);
  for (int64_t done = 0; done < count; done += step) {
    if (!ts_monitor_update (monitor, (double) done / (double) count, error))
      return NULL;
    ts_array_copy_flat (view, done, MIN (step, count - done), data + done * array->item_size);
  }
  return ts_array_check (view, error) ? g_steal_pointer (&tensor) : NULL;
}

bool
ts_array_suits_mapping (TsArray *array)
{
  int64_t strides[TS_MAX_RANK];
  g_autoptr (GBytes) mapped = map_privately (array, strides);

  return mapped != NULL;
}
