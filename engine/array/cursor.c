#include "array/cursor.h"

int64_t
ts_fill_strides (int rank, const int64_t *shape, int64_t item_size, int64_t *strides)
{
  for (int axis = rank - 1; axis >= 0; axis--) {
    strides[axis] = item_size;
    item_size *= shape[axis];
  }
  return item_size;
}

int64_t
ts_tile_find (const TsArray *array, int64_t position, TsIndexBox *tile)
{
  int64_t inner[TS_MAX_RANK], outer = 1;

  ts_fill_strides (array->rank, array->shape, 1, inner);
  for (int axis = 0; axis < array->rank; axis++) {
    int64_t side =
        array->by_tiles ? MIN (array->grain[axis], array->shape[axis]) : array->shape[axis];
    int64_t slab = outer * side * inner[axis];

    tile->start[axis] = position / slab * side;
    tile->count[axis] = MIN (side, array->shape[axis] - tile->start[axis]);
    position %= slab;
    outer *= tile->count[axis];
  }
  return position;
}

void
ts_array_find_index (const TsArray *array, int64_t position, int64_t *index)
{
  TsIndexBox tile;

  position = ts_tile_find (array, position, &tile);
  for (int axis = array->rank - 1; axis >= 0; axis--) {
    index[axis] = tile.start[axis] + position % tile.count[axis];
    position /= tile.count[axis];
  }
}

int64_t
ts_array_find_position (const TsArray *array, const int64_t *index)
{
  int64_t inner[TS_MAX_RANK], outer = 1, before = 0, within = 0;

  ts_fill_strides (array->rank, array->shape, 1, inner);
  for (int axis = 0; axis < array->rank; axis++) {
    int64_t side = array->by_tiles ? array->grain[axis] : MAX (array->shape[axis], 1);
    int64_t start = index[axis] / side * side, count = MIN (side, array->shape[axis] - start);

    before += outer * start * inner[axis];
    within = within * count + index[axis] - start;
    outer *= count;
  }
  return before + within;
}

void
ts_cursor_init (TsCursor *cursor, int rank, const int64_t *start, const int64_t *count,
                const int64_t *strides, int64_t position)
{
  int last = 0;

  cursor->shape[0] = 1;
  cursor->strides[0] = 0;
  cursor->offset = 0;
  cursor->left = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    cursor->offset += start != NULL ? start[axis] * strides[axis] : 0;
    cursor->left *= count[axis];
    if (count[axis] == 1)
      continue;
    if (cursor->shape[last] > 1 && strides[axis] == cursor->strides[last] * cursor->shape[last]) {
      cursor->shape[last] *= count[axis];
    } else {
      last += cursor->shape[last] > 1;
      cursor->shape[last] = count[axis];
      cursor->strides[last] = strides[axis];
    }
  }
  cursor->rank = last + 1;
  cursor->left -= position;
  for (int i = 0; i <= last; i++) {
    cursor->index[i] = position % cursor->shape[i];
    cursor->offset += cursor->index[i] * cursor->strides[i];
    position /= cursor->shape[i];
  }
}

void
ts_cursor_scatter (TsCursor *cursor, const void *items, int64_t count, int64_t item_size, void *to)
{
  const uint8_t *from = items;

  for (int64_t n; count > 0; count -= n, from += n * item_size) {
    uint8_t *place = (uint8_t *) to + cursor->offset;

    n = ts_cursor_advance (cursor, count);
    if (cursor->strides[0] == item_size)
      memcpy (place, from, n * item_size);
    else
      for (int64_t i = 0; i < n; i++)
        memcpy (place + i * cursor->strides[0], from + i * item_size, item_size);
  }
}
