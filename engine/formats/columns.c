/* The names and labels of a table's columns. */
#include "formats/array-private.h"

static void
free_labels (gpointer labels)
{
  if (labels != NULL)
    g_ptr_array_unref (labels);
}

TsColumns *
ts_columns_new (guint count)
{
  TsColumns *columns = g_atomic_rc_box_new (TsColumns);

  columns->names = g_ptr_array_new_with_free_func (g_free);
  columns->labels = g_ptr_array_new_with_free_func (free_labels);
  g_ptr_array_set_size (columns->names, (int) count);
  g_ptr_array_set_size (columns->labels, (int) count);
  return columns;
}

static void
clear_columns (gpointer data)
{
  TsColumns *columns = data;

  g_ptr_array_unref (columns->names);
  g_ptr_array_unref (columns->labels);
}

void
ts_columns_unref (TsColumns *columns)
{
  g_atomic_rc_box_release_full (columns, clear_columns);
}

void
ts_array_set_columns (TsArray *array, TsColumns *columns)
{
  array->columns = g_atomic_rc_box_acquire (columns);
  array->column_axis = 1;
  array->column_step = 1;
}

int
ts_array_get_column_axis (const TsArray *array)
{
  return array->column_axis;
}

const char *
ts_array_get_column_name (const TsArray *array, int64_t column)
{
  if (array->column_axis < 0)
    return NULL;
  return array->columns->names->pdata[array->first_column + column * array->column_step];
}

const char *
ts_array_get_label (const TsArray *array, const int64_t *index)
{
  if (array->columns == NULL || array->data == NULL)
    return NULL;

  int64_t column = array->column_axis < 0 ? 0 : index[array->column_axis];
  const GPtrArray *labels =
      array->columns->labels->pdata[array->first_column + column * array->column_step];
  double code;

  if (labels == NULL)
    return NULL;
  ts_array_read_line (array, index, 0, 1, TS_PART_REAL, &code);
  return code >= 0 && code < labels->len ? labels->pdata[(guint) code] : NULL;
}
