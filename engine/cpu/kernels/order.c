/* The kernels that put values in their places: sort and scatter. */
#include "cpu/kernels/variant.h"

#include <stdlib.h>

#define SCATTER_COLUMNS 64

typedef struct {
  const T *row;
  int sign;
} Ordering;

static int
compare_positions (const void *a, const void *b, void *data)
{
  const Ordering *ordering = data;
  int64_t i = *(const int64_t *) a, j = *(const int64_t *) b;
  T x = ordering->row[i], y = ordering->row[j];
  int order = (x > y) - (x < y) + is_nan (x) - is_nan (y);

  return order ? order * ordering->sign : (i > j) - (i < j);
}

static void
sort_row (void *data, int64_t row)
{
  const TsAxisCommand *c = data;
  int64_t *positions = (int64_t *) ts_tensor_get_data (c->out) + row * c->length;
  Ordering ordering = { (const T *) ts_tensor_get_data (c->x) + row * c->length,
                        c->reduction == TS_REDUCE_MAX ? -1 : 1 };

  for (int64_t i = 0; i < c->length; i++)
    positions[i] = i;
  qsort_r (positions, c->length, sizeof *positions, compare_positions, &ordering);
}

bool
KERNEL (sort) (const TsAxisCommand *c, GError **error)
{
  ts_cpu_run (c->outer, c->outer * c->length * 32, sort_row, (void *) c);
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

  for (int64_t j = 0; j < shape[1]; j++)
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
