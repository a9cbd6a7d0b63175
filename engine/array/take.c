/* The array of some of another's slices, in any order. */
#include "array/blockwise.h"
#include "array/derived.h"

#define BLOCK_BYTES (64 << 10)

typedef struct {
  int axis;
  GBytes *indices;
} Plan;

static void
free_plan (gpointer plan)
{
  g_bytes_unref (((Plan *) plan)->indices);
  g_free (plan);
}

static void
fill_block (const TsArray *array, const TsRegion *region, void *items, gconstpointer data,
            GCancellable *cancellable)
{
  const Plan *plan = data;
  const int64_t *indices = g_bytes_get_data (plan->indices, NULL);
  int last = array->rank - 1, turned = 0;
  int64_t run = plan->axis == last ? 1 : region->count[last];
  int64_t within[TS_MAX_RANK] = { 0 }, index[TS_MAX_RANK];

  for (uint8_t *to = items; turned >= 0; to += run * array->item_size) {
    for (int axis = 0; axis <= last; axis++)
      index[axis] = region->start[axis] + within[axis];
    index[plan->axis] = indices[index[plan->axis]];
    ts_array_copy_line (array, index, last, run, to);

    within[last] += run - 1;
    for (turned = last; turned >= 0 && ++within[turned] == region->count[turned]; turned--)
      within[turned] = 0;
  }
}

static void
take_columns (TsArray *taken, const TsArray *array, const int64_t *indices)
{
  g_autoptr (TsColumns) columns = ts_columns_new ((guint) taken->shape[array->column_axis]);

  for (guint i = 0; i < columns->names->len; i++) {
    GPtrArray *words = (GPtrArray *) ts_array_get_words (array, indices[i]);

    columns->names->pdata[i] = g_strdup (ts_array_get_column_name (array, indices[i]));
    columns->labels->pdata[i] = words != NULL ? g_ptr_array_ref (words) : NULL;
  }
  ts_array_set_columns (taken, columns);
  taken->column_axis = array->column_axis;
}

TsArray *
ts_array_new_taken (TsArray *array, int axis, GBytes *indices)
{
  TsLayout layout = { array->element, array->dtype, .item_size = array->item_size,
                      .rank = array->rank };
  int64_t block[TS_MAX_RANK], room = BLOCK_BYTES / MAX (array->item_size, 1);

  memcpy (layout.shape, array->shape, sizeof layout.shape);
  layout.shape[axis] = (int64_t) (g_bytes_get_size (indices) / sizeof (int64_t));
  for (int i = array->rank - 1; i >= 0; i--) {
    block[i] = CLAMP (room, 1, layout.shape[i]);
    room /= block[i];
  }

  Plan plan = { axis, g_bytes_ref (indices) };
  TsArray *taken = ts_array_new_blockwise (array, &layout, block, fill_block,
                                           g_memdup2 (&plan, sizeof plan), free_plan);
  if (array->column_axis == axis) {
    take_columns (taken, array, g_bytes_get_data (indices, NULL));
  } else if (array->columns != NULL) {
    taken->columns = g_atomic_rc_box_acquire (array->columns);
    taken->column_axis = array->column_axis;
    taken->first_column = array->first_column;
    taken->column_step = array->column_step;
  }
  return taken;
}
