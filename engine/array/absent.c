/* The array in which fill values read as absent. */
#include "array/computed.h"
#include "array/derived.h"

#include <math.h>

typedef struct {
  TsDType dtype;
  int count;
  double fills[];
} Plan;

static void
mark_absent (const TsElementRun *run, const TsArray *array, const TsArray *unused,
             gconstpointer data, void *items)
{
  const Plan *plan = data;
  bool has_words = array->columns != NULL && array->columns->has_labels;
  double values[TS_RUN_LENGTH];

  ts_element_run_read (run, array, TS_PART_REAL, values);
  for (const double *fill = plan->fills; fill < plan->fills + plan->count; fill++)
    for (int64_t i = 0; i < run->count; i++)
      if (isnan (*fill)
              ? isnan (values[i])
              : values[i] == *fill
                    && !(has_words
                         && ts_array_get_words (
                             array, ts_array_find_column (array, run->start + i * run->step))))
        values[i] = ts_absent ();
  ts_dtype_convert (items, plan->dtype, 1, values, TS_FLOAT64, 1, run->count);
}

TsArray *
ts_array_new_with_absent (TsArray *array, const double *fills, int count, GError **error)
{
  if (!ts_array_require_numbers (array, error))
    return NULL;
  if (ts_dtype_is_complex (array->dtype)) {
    ts_format_error (error, "complex numbers can have no fill value");
    return NULL;
  }

  Plan *plan = g_malloc (sizeof *plan + count * sizeof *fills);
  bool is_float = ts_dtype_is_float (array->dtype);

  plan->dtype = array->item_size <= (is_float ? 4 : 2) ? TS_FLOAT32 : TS_FLOAT64;
  plan->count = count;
  for (int i = 0; i < count; i++) {
    double stored, rounded = fills[i];

    if (is_float) {
      ts_dtype_convert (&stored, array->dtype, 1, &fills[i], TS_FLOAT64, 1, 1);
      ts_dtype_convert (&rounded, TS_FLOAT64, 1, &stored, array->dtype, 1, 1);
    }
    /* A fill that overflows the dtype marks nothing. */
    plan->fills[i] = isfinite (rounded) ? rounded : fills[i];
  }

  TsArray *marked = ts_array_new_computed (array, NULL, plan->dtype, mark_absent, plan);
  marked->source->keeps_words = true;
  return marked;
}
