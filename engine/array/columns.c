/* The names and labels of a table's columns. */
#include "array/array-private.h"
#include "array/derived.h"
#include "array/literal.h"

static void
free_labels (gpointer labels)
{
  if (labels != NULL)
    g_ptr_array_unref (labels);
}

TsColumns *
ts_columns_new (guint count)
{
  TsColumns *columns = g_atomic_rc_box_new0 (TsColumns);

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
  for (guint column = 0; column < columns->labels->len; column++)
    columns->has_labels |= columns->labels->pdata[column] != NULL;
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

const GPtrArray *
ts_array_get_words (const TsArray *array, int64_t column)
{
  if (array->columns == NULL || (array->source->kind->is_computed && !array->source->keeps_words))
    return NULL;
  return array->columns->labels->pdata[array->first_column + column * array->column_step];
}

guint
ts_array_count_words (const TsArray *array, int64_t column)
{
  const GPtrArray *words = ts_array_get_words (array, column);

  return words != NULL ? words->len : 0;
}

const char *
ts_array_get_word (const TsArray *array, int64_t column, guint code)
{
  return ts_find_word (ts_array_get_words (array, column), code);
}

const char *
ts_find_word (const GPtrArray *words, double code)
{
  return words != NULL && code >= 0 && code < words->len ? words->pdata[(guint) code] : NULL;
}

int64_t
ts_array_find_column (const TsArray *array, int64_t position)
{
  if (array->column_axis < 0)
    return 0;
  for (int axis = array->column_axis + 1; axis < array->rank; axis++)
    position /= array->shape[axis];
  return position % array->shape[array->column_axis];
}

bool
ts_arrays_have_words (const TsArray *a, const TsArray *b)
{
  return a->columns != NULL && b->columns != NULL
         && (a->columns->has_labels || b->columns->has_labels);
}

bool
ts_subtract_words (const GPtrArray *words_a, double a, const GPtrArray *words_b, double b,
                   double *gap)
{
  if (words_a == NULL && words_b == NULL)
    return false;
  *gap = g_strcmp0 (ts_find_word (words_a, a), ts_find_word (words_b, b)) != 0;
  return true;
}

char *
ts_array_describe_columns (const TsArray *array)
{
  if (array->rank != 2 || array->column_axis != 1)
    return NULL;

  GString *json = g_string_new ("[");
  for (int64_t column = 0; column < array->shape[1]; column++) {
    const char *name = ts_array_get_column_name (array, column);
    const GPtrArray *words = ts_array_get_words (array, column);

    g_string_append (json, column > 0 ? ", {" : "{");
    if (name != NULL)
      ts_literal_append_string (g_string_append (json, "\"name\": "), name);
    if (words != NULL) {
      g_string_append (json, name != NULL ? ", \"words\": [" : "\"words\": [");
      for (guint i = 0; i < words->len; i++)
        ts_literal_append_string (g_string_append (json, i > 0 ? ", " : ""), words->pdata[i]);
      g_string_append_c (json, ']');
    }
    g_string_append_c (json, '}');
  }
  return g_string_free (g_string_append_c (json, ']'), FALSE);
}

bool
ts_array_restore_columns (TsArray *array, const char *json)
{
  g_autoptr (TsLiteral) list = ts_literal_parse (json, strlen (json), NULL);

  if (list == NULL || list->kind != TS_LITERAL_LIST || array->rank != 2
      || list->n_items != array->shape[1])
    return false;

  g_autoptr (TsColumns) columns = ts_columns_new (list->n_items);
  for (guint column = 0; column < list->n_items; column++) {
    const TsLiteral *name = ts_literal_lookup (&list->items[column], "name", TS_LITERAL_STRING);
    const TsLiteral *words = ts_literal_lookup (&list->items[column], "words", TS_LITERAL_LIST);

    if (name != NULL)
      columns->names->pdata[column] = g_utf8_make_valid (name->string, -1);
    if (words != NULL)
      columns->labels->pdata[column] = g_ptr_array_new_with_free_func (g_free);
    for (guint i = 0; words != NULL && i < words->n_items; i++) {
      if (words->items[i].kind != TS_LITERAL_STRING)
        return false;
      g_ptr_array_add (columns->labels->pdata[column],
                       g_utf8_make_valid (words->items[i].string, -1));
    }
  }
  ts_array_set_columns (array, columns);
  return true;
}
