/* The kernels that put values in their places: sort and scatter. */
#include "cpu/kernels/variant.h"

#include <string.h>

#define SCATTER_COLUMNS 64

typedef struct {
  const TsAxisCommand *c;
  int64_t *spare; /* half a row for each worker */
} Sorting;

typedef struct {
  const T *row;
  bool is_descending;
  int64_t *spare;
} Ordering;

INLINE bool
precedes (const Ordering *ordering, int64_t i, int64_t j)
{
  T low = ordering->row[ordering->is_descending ? j : i];
  T high = ordering->row[ordering->is_descending ? i : j];

  return (low < high) | (is_nan (high) & !is_nan (low));
}

/* Fills in the order of the `n` elements from `first`, by merging; false if it was interrupted,
 * which the C library's sort cannot be. */
static bool
sort_run (const Ordering *ordering, int64_t *positions, int64_t first, int64_t n)
{
  int64_t half = n / 2, *left = ordering->spare;

  if (n == 1) {
    *positions = first;
    return true;
  }
  if (!sort_run (ordering, positions, first, half)
      || !sort_run (ordering, positions + half, first + half, n - half))
    return false;
  memcpy (left, positions, half * sizeof *left);
  for (int64_t i = 0, j = half, at = 0; i < half; at++) {
    bool takes_right = j < n && precedes (ordering, positions[j], left[i]);

    positions[at] = takes_right ? positions[j++] : left[i++];
    if (is_interrupted_at (at))
      return false;
  }
  return true;
}

static void
sort_rows (void *data, TsCpuWorker *worker)
{
  const Sorting *sorting = data;
  const TsAxisCommand *c = sorting->c;

  for (int64_t row; ts_cpu_take_task (worker, &row);)
    sort_run (&(Ordering){ (const T *) ts_tensor_get_data (c->x) + row * c->length,
                           c->reduction == TS_REDUCE_MAX,
                           sorting->spare + worker->index * (c->length / 2 + 8) },
              (int64_t *) ts_tensor_get_data (c->out) + row * c->length, 0, c->length);
}

bool
KERNEL (sort) (const TsAxisCommand *c, GError **error)
{
  int64_t cost = c->outer * c->length * 32;
  int64_t n_spare = ts_cpu_count_workers (c->outer, cost) * (c->length / 2 + 8);
  g_auto (TsCpuBuffer) spare = { 0 };

  if (!ts_cpu_buffer_allocate (&spare, (double) n_spare, sizeof (int64_t), error))
    return false;
  ts_cpu_share (c->outer, cost, sort_rows, &(Sorting){ c, spare.data });
  return true;
}

/* A task owns some columns of the table, so no two write to one place. */
static void
scatter_band (void *data, int64_t task)
{
  const TsIndexCommand *c = data;
  const int64_t *shape = c->index->shape, *is = c->index->strides;
  const int64_t *ts = c->table->strides, *vs = c->items->strides;
  int64_t n_bands = ts_ceil_div (shape[2], SCATTER_COLUMNS), outer = task / n_bands;
  int64_t column = task % n_bands * SCATTER_COLUMNS, length = c->table->shape[1];
  int64_t width = MIN (SCATTER_COLUMNS, shape[2] - column);
  const int64_t *index = (int64_t *) ts_tensor_get_data (c->index) + outer * is[0] + column * is[2];
  const T *items = (T *) ts_tensor_get_data (c->items) + outer * vs[0] + column * vs[2];
  T *table = (T *) ts_tensor_get_data (c->table) + outer * ts[0] + column * ts[2];
  bool whole_rows = c->add && is[2] == 0 && ts[2] == 1 && vs[2] == 1;

  for (int64_t j = 0; j < shape[1] && !is_interrupted_at (j); j++)
    for (int64_t i = 0; i < (whole_rows ? 1 : width); i++) {
      int64_t at = index[j * is[1] + i * is[2]];
      T *to = table + (at < 0 ? at + length : at) * ts[1] + i * ts[2];
      const T *from = items + j * vs[1] + i * vs[2];

      if (whole_rows)
        EACH (k, width)
          to[k] += from[k];
      else
        *to = c->add ? *to + *from : *from;
    }
}

bool
KERNEL (scatter) (const TsIndexCommand *c, GError **error)
{
  if (!ts_cpu_check_indices (c, error))
    return false;
  ts_cpu_run (c->index->shape[0] * ts_ceil_div (c->index->shape[2], SCATTER_COLUMNS),
              ts_tensor_get_numel (c->index), scatter_band, (void *) c);
  return true;
}
