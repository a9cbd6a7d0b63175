/* Making arrays and views of them. */
#include "array/array-private.h"
#include "array/mapping.h"

#include <inttypes.h>

G_DEFINE_BOXED_TYPE (TsArray, ts_array, ts_array_ref, ts_array_unref)

bool
ts_format_error (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  /* Messages quote what files hold. */
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  g_set_error_literal (error, TS_ERROR, TS_ERROR_FORMAT, valid);
  return false;
}

static int64_t
get_item_size (const TsLayout *layout)
{
  return layout->element == TS_ELEMENT_NUMBER ? (int64_t) ts_dtype_get_size (layout->dtype)
                                              : layout->item_size;
}

bool
ts_layout_get_end (const TsLayout *layout, int64_t *end, GError **error)
{
  int outer_rank = layout->rank - layout->field_rank;
  int64_t field_size = get_item_size (layout), records = 1, span = 1;
  bool negative = false, overflow = false, empty = false;

  for (int axis = 0; axis < layout->rank; axis++) {
    int64_t size = layout->shape[axis];
    int64_t *product = axis < outer_rank ? &records : &field_size;

    negative |= size < 0;
    empty |= size == 0;
    /* Strides and counts must fit even if another axis is empty. */
    overflow |= __builtin_mul_overflow (*product, MAX (size, 1), product);
    overflow |= __builtin_mul_overflow (span, MAX (size, 1), &span);
  }
  overflow |= span > INT64_C (1) << 58;
  overflow = overflow
             || __builtin_mul_overflow (records - 1, MAX (layout->record_size, field_size), end)
             || __builtin_add_overflow (*end, field_size, end)
             || __builtin_add_overflow (*end, layout->offset, end) || *end > INT64_C (1) << 61;
  if (negative || overflow) {
    g_autofree char *shape = ts_ints_to_string ((TsInts){ layout->shape, layout->rank });

    return ts_format_error (error, "the shape %s %s", shape,
                            negative ? "has a negative size" : "is too large for any file");
  }
  if (empty)
    *end = 0;
  return true;
}

bool
ts_layout_check (const TsLayout *layout, int64_t size, GError **error)
{
  int64_t end;

  if (!ts_layout_get_end (layout, &end, error))
    return false;
  if (end <= size)
    return true;

  g_autofree char *shape = ts_ints_to_string ((TsInts){ layout->shape, layout->rank });
  return ts_format_error (
      error, "it is truncated: the shape %s needs %" PRId64 " bytes, but there are only %" PRId64,
      shape, end, size);
}

TsArray *
ts_array_new_from_layout (GBytes *bytes, const TsLayout *layout, GError **error)
{
  size_t size;
  const uint8_t *data = g_bytes_get_data (bytes, &size);

  if (!ts_layout_check (layout, (int64_t) size, error))
    return NULL;

  TsArray *array = g_atomic_rc_box_new0 (TsArray);
  int outer_rank = layout->rank - layout->field_rank;

  array->element = layout->element;
  array->dtype = layout->element == TS_ELEMENT_NUMBER ? layout->dtype : TS_DTYPE_AUTO;
  array->item_size = get_item_size (layout);
  array->swapped = layout->swapped && array->item_size > 1;
  array->rank = layout->rank;
  array->bytes = g_bytes_ref (bytes);
  array->data = layout->offset < (int64_t) size ? data + layout->offset : (const uint8_t *) "";
  array->column_axis = -1;
  memcpy (array->shape, layout->shape, sizeof array->shape);

  int64_t stride = array->item_size;
  for (int axis = layout->rank - 1; axis >= outer_rank; axis--) {
    array->strides[axis] = stride;
    stride *= MAX (layout->shape[axis], 1);
  }
  stride = MAX (stride, layout->record_size);
  for (int i = 0; i < outer_rank; i++) {
    int axis = layout->fortran ? i : outer_rank - 1 - i;

    array->strides[axis] = stride;
    if (i + 1 < outer_rank)
      stride *= MAX (layout->shape[axis], 1);
  }
  return array;
}

static bool
set_shape (TsLayout *layout, TsInts shape, GError **error)
{
  if (shape.n > TS_MAX_RANK)
    return ts_format_error (error, "the shape has %d axes, and the limit is %d", shape.n,
                            TS_MAX_RANK);
  layout->rank = shape.n;
  for (int axis = 0; axis < shape.n; axis++)
    layout->shape[axis] = shape.v[axis];
  return true;
}

TsArray *
ts_array_new (GBytes *bytes, int64_t offset, TsDType dtype, TsInts shape, GError **error)
{
  TsLayout layout = { .dtype = dtype, .offset = offset };

  g_return_val_if_fail (offset >= 0, NULL);
  if (!set_shape (&layout, shape, error))
    return NULL;
  return ts_array_new_from_layout (bytes, &layout, error);
}

TsArray *
ts_array_allocate (TsDType dtype, TsInts shape, void **data, GError **error)
{
  TsLayout layout = { .dtype = dtype };
  int64_t size;

  if (!set_shape (&layout, shape, error) || !ts_layout_get_end (&layout, &size, error))
    return NULL;
  *data = g_try_malloc0 (MAX (size, 1));
  if (*data == NULL) {
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "there is no memory for %" PRId64 " bytes",
                 size);
    return NULL;
  }

  g_autoptr (GBytes) bytes = g_bytes_new_take (*data, size);
  return ts_array_new_from_layout (bytes, &layout, error);
}

static TsArray *
dup_view (TsArray *array)
{
  TsArray *view = g_atomic_rc_box_dup (sizeof *array, array);

  if (view->bytes != NULL)
    g_bytes_ref (view->bytes);
  if (view->columns != NULL)
    view->columns = g_atomic_rc_box_acquire (view->columns);
  view->operands[0] = view->operands[1] = NULL;
  return view;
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

  /* It keeps the strides of `a`, which say in what order it is quickest to read. */
  TsArray *difference = dup_view (a);
  bool complex = ts_dtype_is_complex (a->dtype) || ts_dtype_is_complex (b->dtype);

  g_clear_pointer (&difference->bytes, g_bytes_unref);
  difference->data = NULL;
  difference->swapped = false;
  difference->dtype = complex ? TS_COMPLEX128 : TS_FLOAT64;
  difference->item_size = (int64_t) ts_dtype_get_size (difference->dtype);
  difference->operands[0] = ts_array_ref (a);
  difference->operands[1] = ts_array_ref (b);
  return difference;
}

TsArray *
ts_array_ref (TsArray *array)
{
  return g_atomic_rc_box_acquire (array);
}

static void
clear_array (gpointer data)
{
  TsArray *array = data;

  g_clear_pointer (&array->bytes, g_bytes_unref);
  g_clear_pointer (&array->columns, ts_columns_unref);
  g_clear_pointer (&array->operands[0], ts_array_unref);
  g_clear_pointer (&array->operands[1], ts_array_unref);
}

void
ts_array_unref (TsArray *array)
{
  g_atomic_rc_box_release_full (array, clear_array);
}

TsInts
ts_array_get_shape (const TsArray *array)
{
  return (TsInts){ array->shape, array->rank };
}

int64_t
ts_array_get_numel (const TsArray *array)
{
  int64_t count = 1;

  for (int axis = 0; axis < array->rank; axis++)
    count *= array->shape[axis];
  return count;
}

const char *
ts_array_get_type_name (const TsArray *array)
{
  static const char *const names[] = { NULL, "str", "bytes", "void" };

  return array->element == TS_ELEMENT_NUMBER ? ts_dtype_get_name (array->dtype)
                                             : names[array->element];
}

bool
ts_array_require_numbers (const TsArray *array, GError **error)
{
  return array->element == TS_ELEMENT_NUMBER
         || ts_format_error (error, "it holds %s, not numbers",
                             array->element == TS_ELEMENT_RAW ? "raw bytes" : "text");
}

bool
ts_array_check (const TsArray *array, GError **error)
{
  if (array->data == NULL)
    return ts_array_check (array->operands[0], error) && ts_array_check (array->operands[1], error);
  return ts_mapping_check (array->data, error);
}

TsArray *
ts_array_slice (TsArray *array, int axis, int64_t start, int64_t count, int64_t step)
{
  TsArray *view = dup_view (array);

  view->shape[axis] = count;
  if (count > 1)
    view->strides[axis] *= step;
  if (axis == view->column_axis) {
    view->first_column += start * view->column_step;
    view->column_step *= count > 1 ? step : 1;
  }
  if (array->data == NULL)
    for (int i = 0; i < 2; i++)
      view->operands[i] = ts_array_slice (array->operands[i], axis, start, count, step);
  else if (ts_array_get_numel (view) > 0)
    view->data += start * array->strides[axis];
  return view;
}

static void
drop_axis (TsArray *view, int axis)
{
  view->rank--;
  for (int i = axis; i < view->rank; i++) {
    view->shape[i] = view->shape[i + 1];
    view->strides[i] = view->strides[i + 1];
  }
  if (axis <= view->column_axis)
    view->column_axis = axis == view->column_axis ? -1 : view->column_axis - 1;
  if (view->data == NULL)
    for (int i = 0; i < 2; i++)
      drop_axis (view->operands[i], axis);
}

TsArray *
ts_array_select (TsArray *array, int axis, int64_t index)
{
  TsArray *view = ts_array_slice (array, axis, index, 1, 1);

  drop_axis (view, axis);
  return view;
}

TsArray *
ts_array_permute (TsArray *array, const int *axes)
{
  TsArray *view = dup_view (array);

  for (int i = 0; i < array->rank; i++) {
    view->shape[i] = array->shape[axes[i]];
    view->strides[i] = array->strides[axes[i]];
    if (axes[i] == array->column_axis)
      view->column_axis = i;
  }
  if (array->data == NULL)
    for (int i = 0; i < 2; i++)
      view->operands[i] = ts_array_permute (array->operands[i], axes);
  return view;
}

TsArray *
ts_array_sort_axes (TsArray *array, int *axes)
{
  for (int axis = 0; axis < array->rank; axis++) {
    int i = axis;

    for (; i > 0 && llabs (array->strides[axes[i - 1]]) < llabs (array->strides[axis]); i--)
      axes[i] = axes[i - 1];
    axes[i] = axis;
  }
  return ts_array_permute (array, axes);
}

void
ts_array_unravel (const TsArray *sorted, const int *axes, int64_t position, int64_t *index)
{
  for (int i = sorted->rank - 1; i >= 0; i--) {
    index[axes[i]] = position % sorted->shape[i];
    position /= sorted->shape[i];
  }
}

TsArray *
ts_array_reinterpret (TsArray *array, TsDType dtype, GError **error)
{
  int64_t size = (int64_t) ts_dtype_get_size (dtype);

  if (array->data == NULL) {
    ts_format_error (error, "a difference has no bytes of its own");
    return NULL;
  }

  g_autoptr (TsArray) view = dup_view (array);
  if (size != array->item_size) {
    int axis = -1;

    for (int i = 0; i < view->rank; i++)
      if (view->strides[i] == view->item_size && (axis < 0 || view->shape[i] > 1))
        axis = i;
    if (axis < 0 && view->rank < TS_MAX_RANK) {
      axis = view->rank++;
      view->shape[axis] = 1;
    }

    int64_t length = axis < 0 ? 1 : view->shape[axis] * view->item_size;
    if (axis < 0 || length % size != 0) {
      ts_format_error (error, "rows of %" PRId64 " bytes do not divide into %s values", length,
                       ts_dtype_get_name (dtype));
      return NULL;
    }
    view->shape[axis] = length / size;
    view->strides[axis] = size;
  }
  view->element = TS_ELEMENT_NUMBER;
  view->dtype = dtype;
  view->item_size = size;
  view->column_axis = -1;
  g_clear_pointer (&view->columns, ts_columns_unref);
  return g_steal_pointer (&view);
}
