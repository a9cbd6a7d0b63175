/* Reasoning about strides. */
#include "core/tensor-private.h"

static bool
is_dense_in (const TsTensor *tensor, const int *order)
{
  int64_t expected = 1;

  for (int i = tensor->rank - 1; i >= 0; i--) {
    int axis = order ? order[i] : i;

    if (tensor->shape[axis] != 1 && tensor->strides[axis] != expected)
      return ts_tensor_get_numel (tensor) == 0;
    expected *= tensor->shape[axis];
  }
  return true;
}

bool
ts_tensor_is_contiguous (const TsTensor *tensor)
{
  return is_dense_in (tensor, NULL);
}

bool
ts_tensor_is_dense (const TsTensor *tensor)
{
  int order[TS_MAX_RANK];

  ts_tensor_get_order (tensor, order);
  return is_dense_in (tensor, order);
}

void
ts_tensor_get_order (const TsTensor *tensor, int *order)
{
  int places[TS_MAX_RANK], n = 0;

  for (int axis = 0; axis < tensor->rank; axis++) {
    order[axis] = axis;
    if (tensor->shape[axis] <= 1 || tensor->strides[axis] == 0)
      continue;

    int i = n;
    places[n++] = axis;
    for (; i > 0 && ABS (tensor->strides[order[places[i - 1]]]) < ABS (tensor->strides[axis]); i--)
      order[places[i]] = order[places[i - 1]];
    order[places[i]] = axis;
  }
}

/* Walks both shapes from the inside. A run of old axes that merge into one can be cut anew. */
bool
ts_tensor_find_strides (const TsTensor *tensor, TsInts shape, int64_t *strides)
{
  bool empty = ts_tensor_get_numel (tensor) == 0;
  int64_t left = 1, stride = 1; /* of the current run */
  int old = tensor->rank - 1;

  for (int axis = shape.n - 1; axis >= 0; axis--) {
    while (!empty && left % shape.v[axis] != 0) {
      if (tensor->shape[old] != 1) {
        if (left == 1)
          stride = tensor->strides[old];
        else if (tensor->strides[old] != stride * left)
          return false;
        left *= tensor->shape[old];
      }
      old--;
    }
    strides[axis] = stride;
    stride *= MAX (shape.v[axis], 1);
    left /= MAX (shape.v[axis], 1);
  }
  return true;
}

void
ts_find_extent (int rank, const int64_t *shape, const int64_t *strides, int64_t offset,
                int64_t *low, int64_t *high)
{
  *low = *high = offset;
  for (int i = 0; i < rank; i++)
    *(strides[i] < 0 ? low : high) += (shape[i] - 1) * strides[i];
}
