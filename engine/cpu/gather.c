#include "cpu/cpu.h"

#include <string.h>

#define ROWS_PER_TASK 32

bool
ts_cpu_check_indices (const TsIndexCommand *c, GError **error)
{
  const int64_t *index = ts_tensor_get_data (c->index), *strides = c->index->strides;
  int64_t length = c->table->shape[1], sizes[3];

  for (int i = 0; i < 3; i++)
    sizes[i] = strides[i] == 0 ? 1 : c->index->shape[i];
  for (int64_t o = 0; o < sizes[0]; o++)
    for (int64_t j = 0; j < sizes[1]; j++)
      for (int64_t i = 0; i < sizes[2]; i++) {
        int64_t at = index[o * strides[0] + j * strides[1] + i * strides[2]];

        if (at >= length || at < (c->wrap ? -length : 0))
          return ts_set_index_error (error, at, length);
      }
  return true;
}

static inline void
copy_element (char *to, const char *from, int64_t size)
{
  if (size == 4)
    memcpy (to, from, 4);
  else if (size == 8)
    memcpy (to, from, 8);
  else
    memcpy (to, from, size);
}

static void
gather_rows (void *data, int64_t task)
{
  const TsIndexCommand *c = data;
  const int64_t *shape = c->index->shape, *is = c->index->strides;
  const int64_t *ts = c->table->strides, *os = c->items->strides;
  const int64_t *indices = ts_tensor_get_data (c->index);
  const char *table = ts_tensor_get_data (c->table);
  char *items = ts_tensor_get_data (c->items);
  int64_t size = (int64_t) ts_dtype_get_size (c->table->dtype), length = c->table->shape[1];
  int64_t end = MIN ((task + 1) * ROWS_PER_TASK, shape[0] * shape[1]);
  bool whole_rows = shape[2] > 1 && is[2] == 0 && ts[2] == 1 && os[2] == 1;

  /* The rows of a batch lie anywhere in the data, so asking for all at once hides the waits. */
  for (int64_t row = task * ROWS_PER_TASK;
       row < end && (whole_rows || shape[2] == 1) && shape[0] == 1; row++)
    for (int64_t i = 0; i < MIN (size * shape[2], 1024); i += 64)
      __builtin_prefetch (table + indices[row * is[1]] * ts[1] * size + i, 0, 2);
  for (int64_t row = task * ROWS_PER_TASK; row < end; row++) {
    int64_t o = row / shape[1], j = row % shape[1];

    for (int64_t i = 0; i < (whole_rows ? 1 : shape[2]); i++) {
      int64_t at = indices[o * is[0] + j * is[1] + i * is[2]];

      at += at < 0 ? length : 0;
      copy_element (items + (o * os[0] + j * os[1] + i * os[2]) * size,
                    table + (o * ts[0] + at * ts[1] + i * ts[2]) * size,
                    whole_rows ? size * shape[2] : size);
    }
  }
}

bool
ts_cpu_gather (const TsIndexCommand *c, GError **error)
{
  const int64_t *shape = c->index->shape;

  if (!ts_cpu_check_indices (c, error))
    return false;
  ts_cpu_run (ts_ceil_div (shape[0] * shape[1], ROWS_PER_TASK), ts_tensor_get_numel (c->index),
              gather_rows, (void *) c);
  return true;
}
