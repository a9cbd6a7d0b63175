/* Walking through an array's positions in runs of one stride.
 *
 * An array that is stored in chunks is cut into tiles of its `grain`, so that each lies in one
 * block. A pass takes the tiles in row-major order, and the elements of each likewise. */
#pragma once

#include "array/array.h"

typedef struct {
  int64_t start[TS_MAX_RANK], count[TS_MAX_RANK];
} TsIndexBox;

/* Finds the tile of the `position`th element of a pass, and returns its position in that tile. */
int64_t ts_tile_find (const TsArray *array, int64_t position, TsIndexBox *tile);

/* Between an index and a position, in the order in which ts_array_read_flat() counts. */
void ts_array_find_index (const TsArray *array, int64_t position, int64_t *index);
int64_t ts_array_find_position (const TsArray *array, const int64_t *index);

/* Goes through a box in row-major order, in runs that are as long as they can be. */
typedef struct {
  int rank;
  int64_t shape[TS_MAX_RANK + 1], strides[TS_MAX_RANK + 1],
      index[TS_MAX_RANK + 1]; /* inner first */
  int64_t offset;             /* of the next run, whose stride is strides[0] */
  int64_t left;               /* elements up to the end of the box */
} TsCursor;

/* Starts at the `position`th element. `start` may be NULL for zeros. No count may be zero. */
void ts_cursor_init (TsCursor *cursor, int rank, const int64_t *start, const int64_t *count,
                     const int64_t *strides, int64_t position);

/* Returns the length of the run at the cursor, at most `limit`, and moves past it. */
static inline int64_t
ts_cursor_advance (TsCursor *cursor, int64_t limit)
{
  int64_t count = MIN (limit, cursor->shape[0] - cursor->index[0]);

  cursor->left -= count;
  cursor->index[0] += count;
  cursor->offset += count * cursor->strides[0];
  for (int i = 0; i + 1 < cursor->rank && cursor->index[i] == cursor->shape[i]; i++) {
    cursor->offset += cursor->strides[i + 1] - cursor->shape[i] * cursor->strides[i];
    cursor->index[i] = 0;
    cursor->index[i + 1]++;
  }
  return count;
}

/* Copies `count` items that lie side by side to the cursor's next places in `to`. */
void ts_cursor_scatter (TsCursor *cursor, const void *items, int64_t count, int64_t item_size,
                        void *to);

/* The strides of a row-major array. Returns its size. */
int64_t ts_fill_strides (int rank, const int64_t *shape, int64_t item_size, int64_t *strides);
