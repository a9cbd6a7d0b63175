/* Reasoning about strides. */
#include "core/tensor-private.h"

#include <string.h>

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

bool
ts_tensor_is_whole (const TsTensor *tensor)
{
  return ts_tensor_is_dense (tensor)
         && tensor->storage->size
                == ts_tensor_get_numel (tensor) * ts_dtype_get_size (tensor->dtype);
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

/* The axes of two layouts of one shape, by falling stride in the first. Those that merge in both
 * are one. */
typedef struct {
  int n;
  int64_t sizes[TS_MAX_RANK], from[TS_MAX_RANK], to[TS_MAX_RANK];
} Axes;

static bool
pair_axes (Axes *axes, const TsTensor *from, const TsTensor *to)
{
  int order[TS_MAX_RANK];

  ts_tensor_get_order (from, order);
  axes->n = 0;
  for (int i = 0; i < from->rank; i++) {
    int64_t size = from->shape[order[i]], a = from->strides[order[i]], b = to->strides[order[i]];
    int last = axes->n - 1;

    if (size == 1)
      continue;
    if (a <= 0)
      return false;
    if (last < 0 || axes->from[last] != a * size || axes->to[last] != b * size)
      axes->sizes[last = axes->n++] = 1;
    axes->sizes[last] *= size;
    axes->from[last] = a;
    axes->to[last] = b;
  }
  return true;
}

static bool
find_position (const Axes *axes, int64_t distance, int64_t *position)
{
  for (int k = 0; k < axes->n; k++) {
    position[k] = distance / axes->from[k];
    distance %= axes->from[k];
  }
  return distance == 0;
}

/* Each of the view's axes moves evenly through the positions, as long as none runs over an end. */
bool
ts_tensor_restride (TsTensor *view, const TsTensor *from, const TsTensor *to)
{
  int64_t first[TS_MAX_RANK], next[TS_MAX_RANK], below[TS_MAX_RANK] = { 0 },
                                                 above[TS_MAX_RANK] = { 0 };
  int64_t strides[TS_MAX_RANK] = { 0 }, offset = to->offset, distance = view->offset - from->offset;
  Axes axes;

  if (ts_tensor_get_numel (view) == 0) {
    view->offset = offset;
    return true;
  }
  if (!pair_axes (&axes, from, to) || !find_position (&axes, distance, first))
    return false;
  for (int i = 0; i < view->rank; i++) {
    if (view->shape[i] == 1) {
      strides[i] = 1;
      continue;
    }
    if (!find_position (&axes, distance + view->strides[i], next))
      return false;
    for (int k = 0; k < axes.n; k++) {
      (next[k] < first[k] ? below : above)[k] += (next[k] - first[k]) * (view->shape[i] - 1);
      strides[i] += (next[k] - first[k]) * axes.to[k];
    }
  }
  for (int k = 0; k < axes.n; k++) {
    if (first[k] + below[k] < 0 || first[k] + above[k] >= axes.sizes[k])
      return false;
    offset += first[k] * axes.to[k];
  }
  view->offset = offset;
  memcpy (view->strides, strides, sizeof strides);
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
