#include "core/lazy.h"
#include "core/tensor-private.h"

#include <string.h>

void *
ts_storage_get_data (TsStorage *storage)
{
  if (g_atomic_int_get (&storage->n_held) > 0)
    storage->device->backend->catch_up ();
  return storage->data;
}

TsTensor *
ts_tensor_new_over (TsStorage storage, TsDType dtype, TsInts shape, const int *order)
{
  TsTensor *tensor = g_new0 (TsTensor, 1);
  int64_t stride = 1;

  storage.ref_count = 1;
  tensor->ref_count = 1;
  tensor->storage = g_memdup2 (&storage, sizeof storage);
  tensor->dtype = dtype;
  tensor->rank = shape.n;
  for (int i = shape.n - 1; i >= 0; i--) {
    int axis = order ? order[i] : i;

    tensor->shape[axis] = shape.v[axis];
    tensor->strides[axis] = stride;
    stride *= MAX (shape.v[axis], 1);
  }
  return tensor;
}

TsTensor *
ts_tensor_new_on (TsDevice *device, TsDType dtype, TsInts shape, const int *order, GError **error)
{
  static max_align_t nothing;
  TsStorage storage = { .device = device, .data = &nothing };
  int64_t count;

  if (!ts_shape_count (shape, &count, error))
    return NULL;
  storage.size = count * ts_dtype_get_size (dtype);
  if (count > 0 && !device->backend->allocate (device, &storage, error))
    return NULL;
  return ts_tensor_new_over (storage, dtype, shape, order);
}

TsTensor *
ts_tensor_new_alias (const TsTensor *tensor)
{
  TsTensor *alias = g_new0 (TsTensor, 1);

  alias->ref_count = 1;
  alias->dtype = tensor->dtype;
  alias->rank = tensor->rank;
  alias->offset = tensor->offset;
  alias->is_number = tensor->is_number;
  memcpy (alias->shape, tensor->shape, tensor->rank * sizeof (int64_t));
  memcpy (alias->strides, tensor->strides, tensor->rank * sizeof (int64_t));
  alias->storage = tensor->storage;
  g_atomic_int_inc (&tensor->storage->ref_count);
  return alias;
}

TsDevice *
ts_tensor_get_device (const TsTensor *tensor)
{
  return tensor->storage->device;
}

bool
ts_tensor_shares_storage (const TsTensor *a, const TsTensor *b)
{
  return a->storage == b->storage;
}

uint64_t
ts_tensor_get_version (const TsTensor *tensor)
{
  return tensor->storage->version;
}

bool
ts_tensor_is_lazy (const TsTensor *tensor)
{
  return tensor->storage->lazy != NULL;
}

void *
ts_tensor_get_data (const TsTensor *tensor)
{
  if (!tensor->storage->device->is_host)
    return NULL;
  if (tensor->storage->size == 0)
    return tensor->storage->data;
  if (tensor->storage->lazy && !tensor->storage->lazy->fill (tensor, NULL, NULL))
    return NULL;
  return (char *) ts_storage_get_data (tensor->storage)
         + tensor->offset * ts_dtype_get_size (tensor->dtype);
}
