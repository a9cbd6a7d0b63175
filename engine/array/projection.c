/* The array that sums another up along some axes. */
#include "array/blockwise.h"
#include "array/cursor.h"
#include "array/derived.h"

#include <math.h>

#define LINE 2048
#define WORK_PER_BLOCK (INT64_C (1) << 23) /* elements read */
#define MIN_BLOCK 512
#define MAX_BLOCK (INT64_C (1) << 15)
#define MAX_TILED_BLOCK (INT64_C (1) << 20)

typedef struct {
  uint32_t axes;
  TsProjection how;
  TsPart part;
  TsDType dtype;
  int order[TS_MAX_RANK]; /* the operand's axes, from the one whose elements lie furthest apart */
} Plan;

/* For a deviation, the sums are of the distances from the first value, which keeps them small. */
typedef struct {
  double value, squares, first, count;
} Tally;

#define FOLD(statement)                                                                            \
  for (int64_t i = 0; i < count; i++, t += step) {                                                 \
    double x = values[i];                                                                          \
                                                                                                   \
    if (!ts_is_absent (x)) {                                                                       \
      statement;                                                                                   \
      t->count++;                                                                                  \
    }                                                                                              \
  }

static void
fold (TsProjection how, const double *values, int64_t count, Tally *t, int64_t step)
{
  if (how == TS_PROJECTION_MAX)
    FOLD (t->value = t->count == 0 || x > t->value || isnan (x) ? x : t->value)
  else if (how == TS_PROJECTION_MIN)
    FOLD (t->value = t->count == 0 || x < t->value || isnan (x) ? x : t->value)
  else if (how == TS_PROJECTION_STD)
    FOLD (t->first = t->count == 0 ? x : t->first; t->value += x - t->first;
          t->squares += (x - t->first) * (x - t->first))
  else
    FOLD (t->value += x)
}

static double
finish (TsProjection how, const Tally *t)
{
  if (t->count == 0)
    return ts_absent ();

  double mean = t->value / t->count, variance = t->squares / t->count - mean * mean;
  if (how == TS_PROJECTION_STD)
    return variance < 0 ? 0 : sqrt (variance);
  return how == TS_PROJECTION_MEAN ? mean : t->value;
}

/* Goes through the operand in the order of storage, a line at a time. */
static void
fill_block (const TsArray *array, const TsRegion *region, void *items, gconstpointer data,
            GCancellable *cancellable)
{
  const Plan *plan = data;
  int64_t steps[TS_MAX_RANK], ends[TS_MAX_RANK], index[TS_MAX_RANK];
  int64_t size = ts_fill_strides (array->rank, region->count, 1, steps);
  g_autofree Tally *tallies = g_new0 (Tally, size);
  int inner = plan->order[array->rank - 1], turned = 0;
  double values[LINE];

  for (int axis = 0; axis < array->rank; axis++) {
    bool is_projected = plan->axes >> axis & 1;

    index[axis] = region->start[axis];
    ends[axis] = is_projected ? array->shape[axis] : index[axis] + region->count[axis];
    steps[axis] *= !is_projected;
  }
  while (turned >= 0 && !g_cancellable_is_cancelled (cancellable)) {
    int64_t count = MIN (ends[inner] - index[inner], LINE), at = 0;

    for (int axis = 0; axis < array->rank; axis++)
      at += (index[axis] - region->start[axis]) * steps[axis];
    ts_array_read_line (array, index, inner, count, plan->part, values);
    fold (plan->how, values, count, tallies + at, steps[inner]);

    index[inner] += count - 1;
    for (turned = array->rank - 1;
         turned >= 0 && ++index[plan->order[turned]] == ends[plan->order[turned]]; turned--)
      index[plan->order[turned]] = region->start[plan->order[turned]];
  }

  for (int64_t done = 0; done < size; done += LINE) {
    int64_t count = MIN (size - done, LINE);

    for (int64_t i = 0; i < count; i++)
      values[i] = finish (plan->how, &tallies[done + i]);
    ts_dtype_convert ((uint8_t *) items + done * ts_dtype_get_size (plan->dtype), plan->dtype, 1,
                      values, TS_FLOAT64, 1, count);
  }
}

static TsDType
choose_dtype (const TsArray *array, TsProjection how)
{
  bool picks = how == TS_PROJECTION_MAX || how == TS_PROJECTION_MIN;

  if (ts_dtype_is_float (array->dtype))
    return array->item_size <= 4 ? TS_FLOAT32 : TS_FLOAT64;
  return picks && !ts_dtype_is_complex (array->dtype) && array->item_size <= 4 ? array->dtype
                                                                               : TS_FLOAT64;
}

static void
order_axes (TsArray *array, int *order)
{
  int sorted[TS_MAX_RANK], count = 0;

  ts_array_unref (ts_array_sort_axes (array, sorted));
  for (int is_long = 0; is_long < 2; is_long++)
    for (int i = 0; i < array->rank; i++)
      if ((array->shape[sorted[i]] > 1) == is_long)
        order[count++] = sorted[i];
}

TsArray *
ts_array_new_projected (TsArray *array, uint32_t axes, TsProjection how, TsPart part)
{
  Plan plan = { axes, how, part, choose_dtype (array, how) };
  TsLayout layout = { .dtype = plan.dtype,
                      .item_size = (int64_t) ts_dtype_get_size (plan.dtype),
                      .rank = array->rank };
  int64_t depth = 1, block[TS_MAX_RANK];

  order_axes (array, plan.order);
  for (int axis = 0; axis < array->rank; axis++) {
    layout.shape[axis] = axes >> axis & 1 ? 1 : array->shape[axis];
    depth *= array->shape[axis] / layout.shape[axis];
  }

  /* A block covers whole tiles of the operand, so that each is decoded once. */
  bool is_tiled = ts_array_is_chunked (array);
  int64_t room = CLAMP (WORK_PER_BLOCK / depth, MIN_BLOCK, MAX_BLOCK), size = 1;
  for (int i = array->rank - 1; i >= 0; i--) {
    int axis = plan.order[i];

    block[axis] = CLAMP (MIN (is_tiled ? array->grain[axis] : 1, MAX_TILED_BLOCK / size), 1,
                         layout.shape[axis]);
    size *= block[axis];
  }
  for (int i = array->rank - 1; i >= 0; i--) {
    int axis = plan.order[i];
    int64_t side = MIN (block[axis] * MAX (room / size, 1), layout.shape[axis]);

    size = size / block[axis] * side;
    block[axis] = side;
  }

  TsArray *projected = ts_array_new_blockwise (array, &layout, block, fill_block,
                                               g_memdup2 (&plan, sizeof plan), g_free);
  projected->block_size = size * depth * array->item_size;
  return projected;
}
