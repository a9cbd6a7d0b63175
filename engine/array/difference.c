/* The array that subtracts one array from another as it is read. */
#include "array/computed.h"

#include <math.h>

/* Two 64-bit integers can differ and yet be the same double. */
static long double
read_exactly (const TsArray *array, const TsElementRun *run, int64_t i)
{
  int64_t value;

  ts_array_copy_flat (array, run->start + i * run->step, 1, &value);
  return array->dtype == TS_UINT64 ? (long double) (uint64_t) value : (long double) value;
}

static bool
is_wide_integer (const TsArray *array)
{
  return array->dtype == TS_INT64 || array->dtype == TS_UINT64;
}

static const GPtrArray *
get_words (const TsArray *array, const TsElementRun *run, int64_t i)
{
  return ts_array_get_words (array, ts_array_find_column (array, run->start + i * run->step));
}

static void
subtract_part (const TsElementRun *run, const TsArray *a, const TsArray *b, TsPart part,
               double *gaps, int64_t stride)
{
  bool wide = is_wide_integer (a) && is_wide_integer (b), have_words = ts_arrays_have_words (a, b);
  double values[TS_RUN_LENGTH], others[TS_RUN_LENGTH];

  ts_element_run_read (run, a, part, values);
  ts_element_run_read (run, b, part, others);
  for (int64_t i = 0; i < run->count; i++) {
    double x = values[i], y = others[i], *gap = &gaps[i * stride];

    if (have_words && isfinite (x) && isfinite (y)
        && ts_subtract_words (get_words (a, run, i), x, get_words (b, run, i), y, gap))
      continue;
    if (wide && MAX (fabs (x), fabs (y)) >= 0x1p53)
      *gap = (double) (read_exactly (a, run, i) - read_exactly (b, run, i));
    else
      *gap = x == y || (isnan (x) && isnan (y)) ? 0 : x - y;
  }
}

static bool
is_either_complex (const TsArray *a, const TsArray *b)
{
  return ts_dtype_is_complex (a->dtype) || ts_dtype_is_complex (b->dtype);
}

static void
subtract (const TsElementRun *run, const TsArray *a, const TsArray *b, gconstpointer data,
          void *items)
{
  bool is_complex = is_either_complex (a, b);

  subtract_part (run, a, b, TS_PART_REAL, items, is_complex ? 2 : 1);
  if (is_complex)
    subtract_part (run, a, b, TS_PART_IMAGINARY, (double *) items + 1, 2);
}

TsArray *
ts_array_new_difference (TsArray *a, TsArray *b, GError **error)
{
  if (!ts_array_require_numbers (a, error) || !ts_array_require_numbers (b, error))
    return NULL;
  if (!ts_ints_equal (ts_array_get_shape (a), ts_array_get_shape (b))) {
    g_autofree char *shape_a = ts_ints_to_string (ts_array_get_shape (a));
    g_autofree char *shape_b = ts_ints_to_string (ts_array_get_shape (b));

    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "the shapes %s and %s differ", shape_a,
                 shape_b);
    return NULL;
  }
  return ts_array_new_computed (a, b, is_either_complex (a, b) ? TS_COMPLEX128 : TS_FLOAT64,
                                subtract, NULL);
}

bool
ts_array_is_difference (const TsArray *array)
{
  return ts_array_get_compute_func (array) == subtract;
}
