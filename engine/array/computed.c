#include "array/computed.h"

#include "array/cursor.h"

/* Its one axis runs through the operands, whose axes are in the order in which `a` is stored. */
typedef struct {
  TsArraySource source;
  TsArray *a, *b;
  TsComputeFunc compute;
  gpointer data;
} Computed;

void
ts_element_run_read (const TsElementRun *run, const TsArray *operand, TsPart part, double *values)
{
  if (part == TS_PART_IMAGINARY && !ts_dtype_is_complex (operand->dtype))
    memset (values, 0, run->count * sizeof *values);
  else if (run->index != NULL)
    ts_array_read_line (operand, run->index, run->axis, run->count, part, values);
  else
    ts_array_read_flat (operand, run->start, run->count, part, values);
}

void
ts_element_run_copy (const TsElementRun *run, const TsArray *operand, void *elements)
{
  if (run->index != NULL)
    ts_array_copy_line (operand, run->index, run->axis, run->count, elements);
  else
    ts_array_copy_flat (operand, run->start, run->count, elements);
}

/* The longest run that the operands can read in one call. */
static TsElementRun
find_run (const TsArray *array, int64_t start, int64_t count, int64_t step, int64_t *index)
{
  int64_t stride = 1;

  if (step == 1 || count == 1)
    return (TsElementRun){ NULL, 0, start, count, 1 };
  ts_array_find_index (array, start, index);
  for (int axis = array->rank - 1; axis >= 0; stride *= array->shape[axis--])
    if (stride == step && array->shape[axis] > 1)
      return (TsElementRun){ index, axis, start, MIN (count, array->shape[axis] - index[axis]),
                             step };
  return (TsElementRun){ NULL, 0, start, 1, 1 };
}

static const TsArray *
lend_cancellable (const TsArray *array, GCancellable *cancellable, TsArray *copy)
{
  if (array == NULL || array->data != NULL || cancellable == NULL)
    return array;
  *copy = *array;
  copy->cancellable = cancellable;
  return copy;
}

static bool
read_computed (TsArraySource *source, const TsRegion *region, void *items,
               GCancellable *cancellable, GError **error)
{
  const Computed *self = (Computed *) source;
  TsArray copies[2];
  const TsArray *a = lend_cancellable (self->a, cancellable, &copies[0]);
  const TsArray *b = lend_cancellable (self->b, cancellable, &copies[1]);
  int64_t index[TS_MAX_RANK];
  double values[2 * TS_RUN_LENGTH];
  TsElementRun run;

  for (int64_t done = 0; done < region->count[0]; done += run.count) {
    run = find_run (a, region->start[0] + done * region->step[0],
                    MIN (TS_RUN_LENGTH, region->count[0] - done), region->step[0], index);
    self->compute (&run, a, b, self->data, values);
    memcpy ((uint8_t *) items + done * source->item_size, values, run.count * source->item_size);
  }
  return true;
}

static bool
verify_computed (TsArraySource *source, const TsMonitor *monitor, GError **error)
{
  const Computed *self = (Computed *) source;

  return ts_array_verify (self->a, monitor, error)
         && (self->b == NULL || ts_array_verify (self->b, monitor, error));
}

static bool
check_computed (TsArraySource *source, GError **error)
{
  const Computed *self = (Computed *) source;

  return ts_array_check (self->a, error) && (self->b == NULL || ts_array_check (self->b, error));
}

static bool
has_failed (TsArraySource *source)
{
  const Computed *self = (Computed *) source;

  return ts_array_source_has_failed (self->a->source)
         || (self->b != NULL && ts_array_source_has_failed (self->b->source));
}

static void
prefetch_computed (TsArraySource *source, int64_t offset)
{
  const Computed *self = (Computed *) source;
  int64_t index[TS_MAX_RANK];

  ts_array_find_index (self->a, offset / source->item_size, index);
  ts_array_prefetch (self->a, index);
  if (self->b != NULL)
    ts_array_prefetch (self->b, index);
}

static void
clear_computed (TsArraySource *source)
{
  Computed *self = (Computed *) source;

  ts_array_unref (self->a);
  g_clear_pointer (&self->b, ts_array_unref);
  g_free (self->data);
}

static const TsArraySourceKind kind = { .read = read_computed,
                                        .verify = verify_computed,
                                        .check = check_computed,
                                        .has_failed = has_failed,
                                        .prefetch = prefetch_computed,
                                        .clear = clear_computed,
                                        .is_computed = true };

TsArray *
ts_array_new_computed (TsArray *a, TsArray *b, TsDType dtype, TsComputeFunc compute, gpointer data)
{
  Computed *self = ts_array_source_new (&kind, sizeof *self);
  int axes[TS_MAX_RANK];

  self->a = ts_array_sort_axes (a, axes);
  self->b = b != NULL ? ts_array_permute (b, axes) : NULL;
  self->compute = compute;
  self->data = data;
  self->source.rank = 1;
  self->source.item_size = (int64_t) ts_dtype_get_size (dtype);
  self->source.shape[0] = ts_array_get_numel (a);

  /* A new view of `a`, for its shape, grain and column names, is moved onto the new source. */
  TsArray *array = ts_array_with_cancellable (a, NULL);
  if (b != NULL && a->block_size == 0)
    ts_array_copy_grain (array, b);
  ts_array_source_unref (array->source);
  g_clear_pointer (&array->name, g_ref_string_release);
  array->source = &self->source;
  array->offset = 0;
  array->data = NULL;
  array->swapped = false;
  array->element = TS_ELEMENT_NUMBER;
  array->dtype = dtype;
  array->item_size = self->source.item_size;
  for (int64_t i = a->rank - 1, stride = array->item_size; i >= 0; i--) {
    array->strides[axes[i]] = stride;
    stride *= MAX (a->shape[axes[i]], 1);
  }
  return array;
}

TsComputeFunc
ts_array_get_compute_func (const TsArray *array)
{
  return array->source->kind == &kind ? ((Computed *) array->source)->compute : NULL;
}
