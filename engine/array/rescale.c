#include "array/rescale.h"

#include "array/computed.h"

#include <math.h>

typedef struct {
  TsRescaling rescaling;
  TsDType dtype;
  int n_marks;
  uint64_t marks[TS_MAX_FILLS]; /* the bits of the fills */
} Plan;

static bool
is_signed (TsDType dtype)
{
  return dtype == TS_INT8 || dtype == TS_INT16 || dtype == TS_INT32 || dtype == TS_INT64;
}

/* Each unsigned dtype comes just before its signed one. */
static TsDType
swap_signedness (TsDType dtype)
{
  return is_signed (dtype) ? dtype - 1 : dtype + 1;
}

static TsDType
get_number_dtype (const TsRescaling *rescaling, TsDType stored)
{
  return rescaling->is_unsigned && is_signed (stored) ? swap_signedness (stored) : stored;
}

static double
get_half_range (TsDType dtype)
{
  return ldexp (1, 8 * (int) ts_dtype_get_size (dtype) - 1);
}

static bool
is_scaled (const TsRescaling *rescaling)
{
  return rescaling->scale != 1 || rescaling->offset != 0;
}

/* A fill that the dtype cannot hold marks nothing. Integers may be written with either sign. */
static int
list_marks (const TsRescaling *rescaling, TsDType stored, uint64_t *marks)
{
  size_t size = ts_dtype_get_size (stored);
  int count = 0;

  for (int i = 0; i < rescaling->n_fills; i++) {
    long double fill = rescaling->fills[i], half = get_half_range (stored);
    double rounded = (double) fill, back;
    uint64_t bits = 0;

    if (ts_dtype_is_float (stored)) {
      ts_dtype_convert (&bits, stored, 1, &rounded, TS_FLOAT64, 1, 1);
      ts_dtype_convert (&back, TS_FLOAT64, 1, &bits, stored, 1, 1);
      if (!isnan (back) && isinf (back) == isinf (rounded))
        marks[count++] = bits;
    } else if (ts_dtype_is_integer (stored) && fill == floorl (fill)
               && fill >= (is_signed (stored) ? -half : 0)
               && fill < (is_signed (get_number_dtype (rescaling, stored)) ? half : 2 * half)) {
      bits = fill < 0 ? (uint64_t) (int64_t) fill : (uint64_t) fill;
      marks[count++] = size < 8 ? bits & ((UINT64_C (1) << 8 * size) - 1) : bits;
    }
  }
  return count;
}

TsDType
ts_rescaling_get_dtype (const TsRescaling *rescaling, TsDType stored)
{
  uint64_t marks[TS_MAX_FILLS];

  if (stored == TS_DTYPE_AUTO || stored == TS_BOOL)
    return stored;

  TsDType dtype = get_number_dtype (rescaling, stored);
  bool has_marks = list_marks (rescaling, stored, marks) > 0;

  if (!is_scaled (rescaling) && (!has_marks || !ts_dtype_is_integer (dtype)))
    return dtype;
  if (ts_dtype_is_complex (dtype))
    return rescaling->single ? dtype : TS_COMPLEX128;
  if (!has_marks && ts_dtype_is_integer (dtype) && rescaling->scale == 1
      && rescaling->offset == (is_signed (dtype) ? 1 : -1) * get_half_range (dtype))
    return swap_signedness (dtype);
  if (!is_scaled (rescaling))
    return ts_dtype_get_size (dtype) <= 2 ? TS_FLOAT32 : TS_FLOAT64;
  return rescaling->single ? TS_FLOAT32 : TS_FLOAT64;
}

bool
ts_rescaling_applies (const TsRescaling *rescaling, TsDType stored)
{
  uint64_t marks[TS_MAX_FILLS];

  return stored != TS_DTYPE_AUTO && stored != TS_BOOL
         && (is_scaled (rescaling) || get_number_dtype (rescaling, stored) != stored
             || list_marks (rescaling, stored, marks) > 0);
}

#define MARK_MISSING(type)                                                                         \
  _Pragma ("omp simd") for (int64_t i = 0; i < count; i++) values[i] =                             \
      ((const type *) stored)[i] == (type) mark ? NAN : values[i]

static void
mark_missing (const void *stored, int64_t size, uint64_t mark, int64_t count, double *values)
{
  if (size == 1)
    MARK_MISSING (uint8_t);
  else if (size == 2)
    MARK_MISSING (uint16_t);
  else if (size == 4)
    MARK_MISSING (uint32_t);
  else
    MARK_MISSING (uint64_t);
}

static void
rescale (const TsElementRun *run, const TsArray *array, const TsArray *unused, gconstpointer data,
         void *items)
{
  const Plan *plan = data;
  const TsRescaling *r = &plan->rescaling;
  bool is_complex = ts_dtype_is_complex (array->dtype);
  TsDType wide = is_complex ? TS_COMPLEX128 : TS_FLOAT64;
  int64_t count = run->count, size = array->item_size;
  double values[2 * TS_RUN_LENGTH];

  uint64_t copied[2 * TS_RUN_LENGTH];
  void *stored = ts_dtype_is_integer (plan->dtype) ? items : copied;

  ts_element_run_copy (run, array, stored);
  if (ts_dtype_is_integer (plan->dtype)) {
    for (int64_t i = 0; is_scaled (r) && i < count; i++)
      ((uint8_t *) items)[(i + 1) * size - 1] ^= 0x80;
    return;
  }

  ts_dtype_convert (values, wide, 1, stored, get_number_dtype (r, array->dtype), 1, count);
  for (int i = 0; i < plan->n_marks; i++)
    mark_missing (stored, size, plan->marks[i], count, values);
  for (int64_t i = 0; is_scaled (r) && i < count * (1 + is_complex); i++)
    values[i] = values[i] * r->scale + (is_complex && i % 2 == 1 ? 0 : r->offset);
  ts_dtype_convert (items, plan->dtype, 1, values, wide, 1, count);
}

TsArray *
ts_array_new_rescaled (TsArray *stored, const TsRescaling *rescaling)
{
  if (!ts_rescaling_applies (rescaling, stored->dtype))
    return ts_array_ref (stored);

  Plan *plan = g_new (Plan, 1);
  plan->rescaling = *rescaling;
  plan->dtype = ts_rescaling_get_dtype (rescaling, stored->dtype);
  plan->n_marks = list_marks (rescaling, stored->dtype, plan->marks);
  return ts_array_new_computed (stored, NULL, plan->dtype, rescale, plan);
}
