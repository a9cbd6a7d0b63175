/* Making arrays and views of them. */
#include "array/array-private.h"
#include "array/cursor.h"
#include "array/derived.h"

#include <inttypes.h>

G_DEFINE_BOXED_TYPE (TsArray, ts_array, ts_array_ref, ts_array_unref)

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

/* An axis that steps along one of the source's has the side of its blocks. */
static void
find_grain (TsArray *array)
{
  const TsArraySource *source = array->source;
  int64_t strides[TS_MAX_RANK];

  if (source->block[0] == 0 || source->kind->is_stream)
    return;
  array->block_size = ts_fill_strides (source->rank, source->block, source->item_size, strides);
  ts_fill_strides (source->rank, source->shape, source->item_size, strides);
  for (int axis = 0; axis < array->rank; axis++) {
    int64_t stride = MAX (llabs (array->strides[axis]), 1);

    array->grain[axis] = MAX (array->shape[axis], 1);
    for (int i = source->rank - 1; i >= 0 && strides[i] > 0 && strides[i] <= stride; i--)
      array->grain[axis] = MAX (source->block[i] * strides[i] / stride, 1);
  }
}

TsArray *
ts_array_new_from_source (TsArraySource *source, const TsLayout *layout, GError **error)
{
  if (!ts_layout_check (layout, ts_array_source_get_size (source), error))
    return NULL;

  TsArray *array = g_atomic_rc_box_new0 (TsArray);
  int outer_rank = layout->rank - layout->field_rank;

  array->element = layout->element;
  array->dtype = layout->element == TS_ELEMENT_NUMBER ? layout->dtype : TS_DTYPE_AUTO;
  array->item_size = get_item_size (layout);
  array->swapped = layout->swapped && array->item_size > 1;
  array->rank = layout->rank;
  array->source = ts_array_source_ref (source);
  array->offset = layout->offset;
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
  find_grain (array);
  return array;
}

TsArray *
ts_array_new_from_layout (GBytes *bytes, const TsLayout *layout, GError **error)
{
  size_t size;
  const uint8_t *data = g_bytes_get_data (bytes, &size);
  g_autoptr (TsArraySource) source = ts_array_source_new_memory (bytes);
  TsArray *array = ts_array_new_from_source (source, layout, error);

  if (array != NULL)
    array->data = layout->offset < (int64_t) size ? data + layout->offset : (const uint8_t *) "";
  return array;
}

bool
ts_layout_set_shape (TsLayout *layout, TsInts shape, GError **error)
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
  if (!ts_layout_set_shape (&layout, shape, error))
    return NULL;
  return ts_array_new_from_layout (bytes, &layout, error);
}

TsArray *
ts_array_allocate (TsDType dtype, TsInts shape, void **data, GError **error)
{
  TsLayout layout = { .dtype = dtype };
  int64_t size;

  if (!ts_layout_set_shape (&layout, shape, error) || !ts_layout_get_end (&layout, &size, error))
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

TsArray *
ts_array_new_text (const char *const *strings, int64_t count, GError **error)
{
  TsLayout layout = { TS_ELEMENT_UCS4, .item_size = sizeof (gunichar), .rank = 1,
                      .shape = { count } };
  int64_t size;

  for (int64_t i = 0; i < count; i++)
    layout.item_size =
        MAX (layout.item_size, g_utf8_strlen (strings[i], -1) * (int64_t) sizeof (gunichar));

  uint8_t *items =
      ts_layout_get_end (&layout, &size, error) ? ts_allocate_bytes (MAX (size, 1), error) : NULL;
  if (items == NULL)
    return NULL;
  memset (items, 0, size);
  for (int64_t i = 0; i < count; i++) {
    gunichar *to = (gunichar *) (items + i * layout.item_size);

    for (const char *at = strings[i]; *at != '\0'; at = g_utf8_next_char (at))
      *to++ = g_utf8_get_char (at);
  }

  g_autoptr (GBytes) bytes = g_bytes_new_take (items, size);
  return ts_array_new_from_layout (bytes, &layout, error);
}

static TsArray *
dup_view (TsArray *array)
{
  TsArray *view = g_atomic_rc_box_dup (sizeof *array, array);

  view->source = ts_array_source_ref (view->source);
  if (view->cancellable != NULL)
    g_object_ref (view->cancellable);
  if (view->name != NULL)
    g_ref_string_acquire (view->name);
  view->by_tiles = false;
  if (view->columns != NULL)
    view->columns = g_atomic_rc_box_acquire (view->columns);
  return view;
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

  g_clear_pointer (&array->source, ts_array_source_unref);
  g_clear_object (&array->cancellable);
  g_clear_pointer (&array->name, g_ref_string_release);
  g_clear_pointer (&array->columns, ts_columns_unref);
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
ts_array_verify (const TsArray *array, const TsMonitor *monitor, GError **error)
{
  const TsMonitor *own = TS_MONITOR (array->cancellable);

  if (g_cancellable_set_error_if_cancelled (array->cancellable, error))
    return false;
  if (ts_array_source_verify (array->source, monitor != NULL ? monitor : own, error))
    return true;
  if (array->name != NULL && ts_array_source_has_failed (array->source))
    g_prefix_error (error, "%s: ", array->name);
  return false;
}

bool
ts_array_check (const TsArray *array, GError **error)
{
  const TsArraySourceKind *kind = array->source->kind;

  return ts_array_verify (array, NULL, error)
         && (kind->check == NULL || kind->check (array->source, error));
}

TsArray *
ts_array_with_cancellable (TsArray *array, GCancellable *cancellable)
{
  TsArray *view = dup_view (array);

  if (cancellable != NULL)
    g_set_object (&view->cancellable, cancellable);
  return view;
}

TsArray *
ts_array_with_name (TsArray *array, const char *name)
{
  TsArray *view = dup_view (array);

  g_clear_pointer (&view->name, g_ref_string_release);
  view->name = g_ref_string_new (name);
  return view;
}

bool
ts_array_is_chunked (const TsArray *array)
{
  return array->block_size > 0;
}

void
ts_array_copy_grain (TsArray *view, const TsArray *from)
{
  view->block_size = from->block_size;
  memcpy (view->grain, from->grain, sizeof view->grain);
}

TsArray *
ts_array_restride (TsArray *array, int64_t offset, TsInts shape, const int64_t *strides)
{
  TsArray *view = dup_view (array);

  view->rank = shape.n;
  for (int axis = 0; axis < shape.n; axis++) {
    view->shape[axis] = shape.v[axis];
    view->strides[axis] = strides[axis];
  }
  view->column_axis = -1;
  g_clear_pointer (&view->columns, ts_columns_unref);
  view->block_size = 0;
  find_grain (view);
  if (ts_array_get_numel (view) == 0)
    return view;
  view->offset += offset;
  if (view->data != NULL)
    view->data += offset;
  return view;
}

TsArray *
ts_array_slice (TsArray *array, int axis, int64_t start, int64_t count, int64_t step)
{
  TsArray *view = dup_view (array);

  view->shape[axis] = count;
  if (count > 1) {
    view->strides[axis] *= step;
    view->grain[axis] = step != 0 ? MAX (view->grain[axis] / llabs (step), 1) : count;
  }
  if (axis == view->column_axis) {
    view->first_column += start * view->column_step;
    view->column_step *= count > 1 ? step : 1;
  }
  if (ts_array_get_numel (view) == 0)
    return view;
  view->offset += start * array->strides[axis];
  if (view->data != NULL)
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
    view->grain[i] = view->grain[i + 1];
  }
  if (axis <= view->column_axis)
    view->column_axis = axis == view->column_axis ? -1 : view->column_axis - 1;
}

TsArray *
ts_array_select (TsArray *array, int axis, int64_t index)
{
  TsArray *view = ts_array_slice (array, axis, index, 1, 1);

  drop_axis (view, axis);
  return view;
}

TsArray *
ts_array_insert_axis (TsArray *array, int axis)
{
  TsArray *view = dup_view (array);

  for (int i = view->rank++; i > axis; i--) {
    view->shape[i] = view->shape[i - 1];
    view->strides[i] = view->strides[i - 1];
    view->grain[i] = view->grain[i - 1];
  }
  view->shape[axis] = view->grain[axis] = 1;
  view->strides[axis] = 0;
  view->column_axis += axis <= view->column_axis;
  return view;
}

TsArray *
ts_array_permute (TsArray *array, const int *axes)
{
  TsArray *view = dup_view (array);

  for (int i = 0; i < array->rank; i++) {
    view->shape[i] = array->shape[axes[i]];
    view->strides[i] = array->strides[axes[i]];
    view->grain[i] = array->grain[axes[i]];
    if (axes[i] == array->column_axis)
      view->column_axis = i;
  }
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

TsArray *
ts_array_sort_for_pass (TsArray *array, int *axes, const TsMonitor *monitor)
{
  g_autoptr (TsArray) sorted = ts_array_sort_axes (array, axes);
  TsArray *view = ts_array_with_cancellable (sorted, ts_monitor_get_cancellable (monitor));

  view->by_tiles = ts_array_is_chunked (view);
  return view;
}

TsArray *
ts_array_follow_pass (TsArray *array, TsArray *sorted, const int *axes)
{
  g_autoptr (TsArray) permuted = ts_array_permute (array, axes);
  TsArray *view = ts_array_with_cancellable (permuted, sorted->cancellable);

  if (ts_array_is_chunked (sorted))
    ts_array_copy_grain (view, sorted);
  else
    ts_array_copy_grain (sorted, view);
  view->by_tiles = sorted->by_tiles = ts_array_is_chunked (sorted);
  return view;
}

void
ts_array_unravel (const TsArray *sorted, const int *axes, int64_t position, int64_t *index)
{
  int64_t in_sorted[TS_MAX_RANK];

  ts_array_find_index (sorted, position, in_sorted);
  for (int i = 0; i < sorted->rank; i++)
    index[axes[i]] = in_sorted[i];
}

TsArray *
ts_array_reinterpret (TsArray *array, TsDType dtype, GError **error)
{
  int64_t size = (int64_t) ts_dtype_get_size (dtype);

  if (array->source->kind->is_computed) {
    ts_format_error (error, "a difference, or an array of scaled values, has no bytes of its own");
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
      view->shape[axis] = view->grain[axis] = 1;
    }

    int64_t length = axis < 0 ? 1 : view->shape[axis] * view->item_size;
    if (axis < 0 || length % size != 0) {
      ts_format_error (error, "rows of %" PRId64 " bytes do not divide into %s values", length,
                       ts_dtype_get_name (dtype));
      return NULL;
    }
    view->shape[axis] = length / size;
    view->strides[axis] = size;
    view->grain[axis] = MAX (view->grain[axis] * view->item_size / size, 1);
  }
  view->element = TS_ELEMENT_NUMBER;
  view->dtype = dtype;
  view->item_size = size;
  view->column_axis = -1;
  g_clear_pointer (&view->columns, ts_columns_unref);
  return g_steal_pointer (&view);
}
