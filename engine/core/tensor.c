#include "core/autograd.h"
#include "core/nominal.h"
#include "core/primitives.h"

#include <string.h>

/* Leaves room to multiply a count by an element's size, and to add two, without overflow. */
#define MAX_ELEMENTS ((int64_t) 1 << 56)

static void
storage_unref (TsStorage *storage)
{
  if (!g_atomic_int_dec_and_test (&storage->ref_count))
    return;
  if (storage->release)
    storage->release (storage->owner);
  else if (storage->size > 0)
    storage->device->backend->free (storage->device, storage);
  g_clear_pointer (&storage->nominal, ts_nominal_free);
  g_free (storage);
}

void
ts_tensor_set_storage (TsTensor *tensor, TsStorage *storage)
{
  g_atomic_int_inc (&storage->ref_count);
  storage_unref (tensor->storage);
  tensor->storage = storage;
}

void
ts_storage_hold (TsStorage *storage)
{
  g_atomic_int_inc (&storage->ref_count);
  g_atomic_int_inc (&storage->n_held);
}

void
ts_storage_let_go (TsStorage *storage)
{
  g_atomic_int_add (&storage->n_held, -1);
  storage_unref (storage);
}

int
ts_storage_count_users (const TsStorage *storage)
{
  return g_atomic_int_get (&storage->ref_count) - g_atomic_int_get (&storage->n_held);
}

void *
ts_storage_get_data (TsStorage *storage)
{
  if (g_atomic_int_get (&storage->n_held) > 0)
    storage->device->backend->catch_up ();
  return storage->data;
}

TsShape
ts_shape_from (TsInts ints)
{
  TsShape shape = { .n = ints.n };

  g_assert (ints.n <= TS_MAX_RANK);
  for (int i = 0; i < ints.n; i++)
    shape.v[i] = ints.v[i];
  return shape;
}

bool
ts_shape_count (TsInts shape, int64_t *count, GError **error)
{
  const char *fault = NULL;
  int64_t product = 1;
  bool empty = false;

  if (shape.n > TS_MAX_RANK) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "a tensor has at most %d axes, not %d",
                 TS_MAX_RANK, shape.n);
    return false;
  }
  for (int i = 0; i < shape.n && !fault; i++) {
    empty |= shape.v[i] == 0;
    if (shape.v[i] < 0)
      fault = "has a negative size";
    else if (__builtin_mul_overflow (product, MAX (shape.v[i], 1), &product)
             || product > MAX_ELEMENTS)
      fault = "is too large";
  }
  if (fault) {
    g_autofree char *text = ts_ints_to_string (shape);

    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "the shape %s %s", text, fault);
    return false;
  }
  *count = empty ? 0 : product;
  return true;
}

static TsTensor *
new_over (TsStorage storage, TsDType dtype, TsInts shape, const int *order)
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
  return new_over (storage, dtype, shape, order);
}

TsTensor *
ts_tensor_new (TsDType dtype, TsInts shape, GError **error)
{
  return ts_tensor_new_on (ts_device_get_cpu (), dtype, shape, NULL, error);
}

TsTensor *
ts_tensor_new_from_data (TsDType dtype, TsInts shape, const void *data, GError **error)
{
  TsTensor *tensor = ts_tensor_new (dtype, shape, error);

  if (tensor && tensor->storage->size > 0)
    memcpy (tensor->storage->data, data, tensor->storage->size);
  return tensor;
}

static void
release_nothing (gpointer owner)
{
}

TsTensor *
ts_tensor_new_wrapping (TsDType dtype, TsInts shape, const int64_t *strides, void *data,
                        GDestroyNotify release, gpointer owner, GError **error)
{
  TsStorage storage = { .device = ts_device_get_cpu (), .data = data, .owner = owner };
  int64_t count, low, high = -1;

  storage.release = release ? release : release_nothing;
  if (!ts_shape_count (shape, &count, error)) {
    storage.release (owner);
    return NULL;
  }

  TsTensor *tensor = new_over (storage, dtype, shape, NULL);
  if (strides)
    memcpy (tensor->strides, strides, shape.n * sizeof *strides);
  if (count > 0)
    ts_find_extent (shape.n, tensor->shape, tensor->strides, 0, &low, &high);
  tensor->storage->size = (high + 1) * ts_dtype_get_size (dtype);
  return tensor;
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

TsTensor *
ts_tensor_dup_to_host (TsTensor *tensor, GError **error)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *copy = ts_prim_contiguous (s, ts_prim_move (s, tensor, ts_device_get_cpu ()));

  if (copy && copy->storage == tensor->storage)
    copy = ts_prim_copy_new (s, copy, copy->dtype, NULL);
  return ts_scope_check (s, error) ? ts_tensor_ref (copy) : NULL;
}

TsTensor *
ts_tensor_ref (TsTensor *tensor)
{
  g_atomic_int_inc (&tensor->ref_count);
  return tensor;
}

void
ts_tensor_unref (TsTensor *tensor)
{
  if (!g_atomic_int_dec_and_test (&tensor->ref_count))
    return;
  if (tensor->is_in_family)
    ts_nominal_leave (tensor);
  g_clear_pointer (&tensor->node, ts_node_unref);
  g_clear_pointer (&tensor->base, ts_tensor_unref);
  storage_unref (tensor->storage);
  g_free (tensor);
}

TsInts
ts_tensor_get_shape (const TsTensor *tensor)
{
  return (TsInts){ tensor->shape, tensor->rank };
}

int64_t
ts_tensor_get_numel (const TsTensor *tensor)
{
  int64_t count = 1;

  for (int i = 0; i < tensor->rank; i++)
    count *= tensor->shape[i];
  return count;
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

void *
ts_tensor_get_data (const TsTensor *tensor)
{
  if (tensor->storage->device != ts_device_get_cpu ())
    return NULL;
  if (tensor->storage->size == 0)
    return tensor->storage->data;
  return (char *) ts_storage_get_data (tensor->storage)
         + tensor->offset * ts_dtype_get_size (tensor->dtype);
}

int64_t
ts_tensor_read_into (TsTensor *tensor, TsDType dtype, void *buffer, int64_t offset,
                     int64_t capacity, GError **error)
{
  int64_t count = ts_tensor_get_numel (tensor);

  if (offset < 0 || capacity < offset || count > capacity - offset) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "read_into: %" PRId64 " values do not fit at offset %" PRId64
                 " of a buffer of %" PRId64,
                 count, offset, capacity);
    return -1;
  }
  if (count == 0)
    return 0;

  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *host = ts_prim_contiguous (s, ts_prim_move (s, tensor, ts_device_get_cpu ()));
  if (!ts_scope_check (s, error))
    return -1;
  ts_dtype_convert ((char *) buffer + offset * ts_dtype_get_size (dtype), dtype, 1,
                    ts_tensor_get_data (host), host->dtype, 1, count);
  return count;
}

bool
ts_ints_equal (TsInts a, TsInts b)
{
  return a.n == b.n && (a.n == 0 || memcmp (a.v, b.v, a.n * sizeof *a.v) == 0);
}
