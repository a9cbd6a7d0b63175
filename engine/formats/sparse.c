#include "formats/sparse.h"

/* `length` values that lie side by side both in the dense array and among the stored ones. */
typedef struct {
  int64_t position, value;
} Run;

typedef struct {
  TsArraySource source;
  TsArray *values;
  Run *runs;
  int64_t n_runs, length;
} Sparse;

static void
add_value (void *total, const void *value, TsDType dtype)
{
  TsDType wide =
      ts_dtype_is_float (dtype) || ts_dtype_is_complex (dtype) ? TS_COMPLEX128 : TS_INT64;
  union {
    double parts[2];
    uint64_t integer;
  } a, b;

  ts_dtype_convert (&a, wide, 1, total, dtype, 1, 1);
  ts_dtype_convert (&b, wide, 1, value, dtype, 1, 1);
  if (wide == TS_INT64) {
    a.integer += b.integer;
  } else {
    a.parts[0] += b.parts[0];
    a.parts[1] += b.parts[1];
  }
  ts_dtype_convert (total, dtype, 1, &a, wide, 1, 1);
}

/* The first run that ends after `position`. */
static const Run *
find_run (const Sparse *self, int64_t position)
{
  int64_t low = 0, high = self->n_runs;

  while (low < high) {
    int64_t middle = (low + high) / 2;

    if (self->runs[middle].position + self->length <= position)
      low = middle + 1;
    else
      high = middle;
  }
  return self->runs + low;
}

static bool
read_sparse (TsArraySource *source, const TsRegion *region, void *items, GCancellable *cancellable,
             GError **error)
{
  const Sparse *self = (Sparse *) source;
  const Run *end = self->runs + self->n_runs;
  int64_t size = source->item_size, step = region->step[0];

  memset (items, 0, region->count[0] * size);
  for (int64_t i = 0; i < region->count[0]; i++) {
    int64_t position = region->start[0] + i * step;
    const Run *first = find_run (self, position), *run = first;
    double total[2], value[2];

    for (; run < end && run->position <= position; run++) {
      ts_array_copy_flat (self->values, run->value + position - run->position, 1,
                          run == first ? total : value);
      if (run != first)
        add_value (total, value, self->values->dtype);
    }
    if (run != first)
      memcpy ((uint8_t *) items + i * size, total, size);
    else if (step > 0) /* passes over the zeros before the next run */
      i += run < end ? (run->position - position - 1) / step : region->count[0];
  }
  return true;
}

static bool
check_sparse (TsArraySource *source, GError **error)
{
  return ts_array_check (((Sparse *) source)->values, error);
}

static void
clear_sparse (TsArraySource *source)
{
  g_clear_pointer (&((Sparse *) source)->values, ts_array_unref);
  g_free (((Sparse *) source)->runs);
}

/* -1 unless it lies from 0 to before `limit`. */
static int64_t
read_index (const TsArray *indices, int64_t position, int64_t limit)
{
  int64_t stored, index;

  ts_array_copy_flat (indices, position, 1, &stored);
  ts_dtype_convert (&index, TS_INT64, 1, &stored, indices->dtype, 1, 1);
  return index >= 0 && index < limit ? index : -1;
}

static int64_t
multiply (const int64_t *sizes, int count)
{
  int64_t product = 1;

  for (int i = 0; i < count; i++)
    product *= sizes[i];
  return product;
}

/* The values' axes from `first` on must be the dense array's from `axis` on. */
static bool
match_rest (const TsArray *values, int first, TsInts shape, int64_t axis)
{
  return first <= values->rank && axis <= shape.n
         && ts_ints_equal ((TsInts){ values->shape + first, values->rank - first },
                           (TsInts){ shape.v + axis, shape.n - (int) axis });
}

static bool
place_by_coordinates (Sparse *self, const TsSparse *sparse, TsInts shape)
{
  const TsArray *indices = sparse->indices;
  int64_t numel = multiply (shape.v, shape.n), count = sparse->values->shape[0];
  bool is_flat = sparse->kind == TS_SPARSE_FLAT;
  int64_t n_axes = is_flat ? 1 : indices->shape[0];

  if (is_flat)
    shape = (TsInts){ &numel, 1 };
  if (indices->rank != (is_flat ? 1 : 2) || indices->shape[indices->rank - 1] != count
      || !match_rest (sparse->values, 1, shape, n_axes))
    return false;
  self->length = multiply (shape.v + n_axes, shape.n - (int) n_axes);
  for (int64_t slot = 0; slot < count; slot++) {
    int64_t position = 0;

    for (int axis = 0; axis < n_axes; axis++) {
      int64_t index = read_index (indices, axis * count + slot, shape.v[axis]);

      if (index < 0)
        return false;
      position = position * shape.v[axis] + index;
    }
    self->runs[self->n_runs++] = (Run){ position * self->length, slot * self->length };
  }
  return true;
}

static bool
place_by_lines (Sparse *self, const TsSparse *sparse, TsInts shape)
{
  const TsArray *values = sparse->values, *starts = sparse->starts;
  int batch = starts->rank - 1, along = sparse->kind == TS_SPARSE_COLUMNS;

  if (batch < 0 || !match_rest (values, batch + (sparse->in_blocks ? 3 : 1), shape, batch + 2)
      || !ts_ints_equal ((TsInts){ starts->shape, batch }, (TsInts){ shape.v, batch })
      || !ts_ints_equal ((TsInts){ values->shape, batch }, (TsInts){ shape.v, batch })
      || !ts_ints_equal ((TsInts){ values->shape, batch + 1 },
                         ts_array_get_shape (sparse->indices)))
    return false;

  const int64_t *sides = shape.v + batch;
  const int64_t *block = sparse->in_blocks ? values->shape + batch + 1 : (const int64_t[]){ 1, 1 };
  int64_t rest = multiply (sides + 2, shape.n - batch - 2), n_slots = values->shape[batch];
  int64_t n_lines = sides[along] / block[along], n_across = sides[!along] / block[!along];

  if (starts->shape[batch] != n_lines + 1)
    return false;
  self->length = block[1] * rest;
  for (int64_t matrix = 0; matrix < multiply (shape.v, batch); matrix++)
    for (int64_t line = 0, slot = 0; line < n_lines; line++) {
      int64_t end = read_index (starts, matrix * (n_lines + 1) + line + 1, n_slots + 1);

      if (end < slot)
        return false;
      for (; slot < end; slot++) {
        int64_t number = matrix * n_slots + slot, at[2];

        at[along] = line;
        at[!along] = read_index (sparse->indices, number, n_across);
        if (at[!along] < 0)
          return false;
        for (int64_t i = 0; i < block[0]; i++) {
          int64_t row = matrix * sides[0] + at[0] * block[0] + i;

          self->runs[self->n_runs++] = (Run){ (row * sides[1] + at[1] * block[1]) * rest,
                                              (number * block[0] + i) * self->length };
        }
      }
    }
  return true;
}

static int
compare_runs (const void *first, const void *second)
{
  const Run *a = first, *b = second;
  int64_t order = a->position != b->position ? a->position - b->position : a->value - b->value;

  return (order > 0) - (order < 0);
}

static bool
place_values (Sparse *self, const TsSparse *sparse, TsInts shape, GError **error)
{
  int64_t count = ts_array_get_numel (sparse->values);
  bool by_lines = sparse->kind >= TS_SPARSE_ROWS;

  if (!ts_dtype_is_integer (sparse->indices->dtype) || sparse->values->rank == 0
      || (by_lines && !ts_dtype_is_integer (sparse->starts->dtype)))
    return ts_format_error (error, "it is damaged: its indices are not integers");
  if (MAX (count, by_lines ? ts_array_get_numel (sparse->starts) : 0) > TS_MAX_SPARSE_VALUES)
    return ts_format_error (error, "it is sparse, with more than %d values or rows, the limit",
                            TS_MAX_SPARSE_VALUES);
  self->runs = ts_allocate_bytes ((count + 1) * (int64_t) sizeof (Run), error);
  if (self->runs == NULL)
    return false;
  if (count > 0 && !(by_lines ? place_by_lines : place_by_coordinates) (self, sparse, shape))
    return ts_format_error (error, "it is damaged: its indices do not fit its values and shape");
  return ts_array_check (sparse->indices, error)
         && (!by_lines || ts_array_check (sparse->starts, error));
}

TsArray *
ts_array_new_sparse (const TsSparse *sparse, TsInts shape, const TsMonitor *monitor, GError **error)
{
  static const TsArraySourceKind kind = {
    .read = read_sparse, .check = check_sparse, .clear = clear_sparse, .is_computed = true
  };
  Sparse *self = ts_array_source_new (&kind, sizeof *self);
  g_autoptr (TsArraySource) source = &self->source;
  TsLayout layout = { .dtype = sparse->values->dtype };
  int64_t size;

  if (!ts_array_require_numbers (sparse->values, error)
      || !ts_layout_set_shape (&layout, shape, error) || !ts_layout_get_end (&layout, &size, error)
      || !place_values (self, sparse, shape, error) || !ts_monitor_update (monitor, 0.5, error))
    return NULL;
  self->values = ts_array_unpack (sparse->values, monitor, error);
  if (self->values == NULL)
    return NULL;
  qsort (self->runs, self->n_runs, sizeof (Run), compare_runs);
  source->rank = 1;
  source->item_size = self->values->item_size;
  source->shape[0] = size / source->item_size;
  return ts_array_new_from_source (source, &layout, error);
}
