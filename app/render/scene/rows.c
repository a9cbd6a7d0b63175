/* The rows and columns of a table, a heatmap or a line: their order, and which of them show. */
#include "render/scene/work.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_SORTED_ROWS (100 * 1000 * 1000)
#define MIN_SUMMED_ROWS 20
#define MAX_SUMMED_COLUMNS 2000
#define MAX_SUMMED_CELLS (INT64_C (1) << 28)

typedef struct {
  double key;
  int64_t row;
} Keyed;

static void
take (TsScene *scene, int axis, GBytes *indices)
{
  size_t size;
  const int64_t *list = g_bytes_get_data (indices, &size);
  g_autoptr (TsArray) old = scene->array;
  g_auto (TsAxisLabel) label = scene->labels->axes[axis];

  /* Without coordinates, a row or a column keeps its number. */
  if (label.step == 0 && label.positions == NULL && label.texts == NULL)
    label.step = axis != ts_array_get_column_axis (old);
  scene->array = ts_array_new_taken (old, axis, indices);
  scene->labels->axes[axis] =
      ts_axis_label_pick (&label, list, 0, 1, (int64_t) (size / sizeof *list));
  if (scene->overlay != NULL) {
    g_autoptr (TsArray) laid = scene->overlay->array;

    scene->overlay->array = ts_array_new_taken (laid, axis, indices);
  }
}

/* Gaps come last, and equals keep their order. */
static int
compare_rows (const void *first, const void *second)
{
  const Keyed *a = first, *b = second;
  int by_key = isnan (a->key) || isnan (b->key) ? !!isnan (a->key) - !!isnan (b->key)
                                                : (a->key > b->key) - (a->key < b->key);

  return by_key != 0 ? by_key : (a->row > b->row) - (a->row < b->row);
}

static bool
sort (const TsSceneWork *work, int axis, const double *keys, double sign, bool drops_gaps,
      GError **error)
{
  int64_t count = work->scene->array->shape[axis];
  g_autofree Keyed *rows = g_try_new (Keyed, count);
  g_autofree int64_t *order = g_try_new (int64_t, count);

  if (rows == NULL || order == NULL)
    return ts_refuse (error, "there is no memory to sort %" G_GINT64_FORMAT " rows", count);
  for (int64_t i = 0; i < count; i++)
    rows[i] = (Keyed){ drops_gaps && isinf (keys[i]) ? NAN : sign * keys[i], i };
  qsort (rows, count, sizeof *rows, compare_rows);
  while (drops_gaps && count > 0 && isnan (rows[count - 1].key))
    count--;
  if (count == 0)
    return ts_refuse (error, "none of the x values is a finite number");
  for (int64_t i = 0; i < count; i++)
    order[i] = rows[i].row;

  work->scene->order = g_bytes_new_take (g_steal_pointer (&order), count * sizeof (int64_t));
  work->scene->order_axis = axis;
  take (work->scene, axis, work->scene->order);
  return ts_monitor_update (work->monitor, 1, error);
}

static bool
sort_by_column (const TsSceneWork *work, GError **error)
{
  TsArray *array = work->scene->projected;
  int axis = array->rank == 1 ? 0 : work->spec->axes[TS_ROLE_ROWS];
  g_auto (TsPartner) key = { 0 };
  g_auto (TsClasses) classes = { 0 };
  int64_t column = 0;

  if (array->rank > 2 || axis < 0)
    return ts_refuse (error, "only a vector or a matrix can be sorted, and this has %d axes",
                      array->rank);
  if (array->shape[axis] > MAX_SORTED_ROWS)
    return ts_refuse (error, "at most 100 million rows can be sorted");
  if (array->rank == 1 && g_str_equal (work->settings[TS_SET_SORT], "0"))
    key.array = ts_array_ref (array);
  else if (!ts_open_partner (work, work->settings[TS_SET_SORT], array->rank == 2 ? 1 - axis : -1,
                             &key, &column, error)
           || (column < 0
               && (!ts_fit_vector (work, &key, axis, error)
                   || !ts_mark_partner (work, &key, error))))
    return false;
  if (!ts_read_classes (key.array, false, &classes, work->monitor, error))
    return false;

  g_autofree double *keys = g_new (double, array->shape[axis]);
  ts_array_read_flat (classes.array, 0, array->shape[axis], work->spec->part, keys);
  for (int64_t i = 0; ts_is_time_member (key.member) && i < array->shape[axis]; i++)
    keys[i] = keys[i] == (double) INT64_MIN ? NAN : keys[i];
  return ts_array_check (key.array, error)
         && sort (work, axis, keys, work->settings[TS_SET_DESCENDING] != NULL ? -1 : 1, false,
                  error);
}

/* The name of the first column of times in the table that the array is, or is a column of. */
static const char *
find_time_column (const TsSceneWork *work, int axis)
{
  const TsSceneOrder *order = work->order;
  const TsMember *member;
  int64_t size =
      order->cut != NULL ? ts_cut_find_axis (order->cut, axis)->size : order->array->shape[axis];

  if (order->file == NULL || !g_str_equal (ts_file_get_format_name (order->file), "CSV")
      || work->scene->labels->axes[axis].positions != NULL
      || work->scene->labels->axes[axis].step != 0
      || axis == ts_array_get_column_axis (order->array) || work->settings[TS_SET_INDICES] != NULL)
    return NULL;
  for (guint i = 0; (member = ts_file_get_extra (order->file, i)) != NULL; i++)
    if (ts_is_time_member (member) && member->shape.v[0] == size)
      return order->labels != NULL && order->labels->member == member ? NULL : member->name;
  return NULL;
}

static bool
turns_back (const double *positions, int64_t count)
{
  bool rises = false, falls = false;
  double last = NAN;

  for (int64_t i = 0; i < count; i++)
    if (isfinite (positions[i])) {
      rises |= positions[i] > last;
      falls |= positions[i] < last;
      last = positions[i];
    }
  return rises && falls;
}

/* A line runs through its points from left to right. */
static bool
set_x (const TsSceneWork *work, int column_axis, int64_t *column, GError **error)
{
  int axis = work->spec->axes[TS_ROLE_COLUMNS];
  const char *source = work->settings[TS_SET_X] ?: find_time_column (work, axis);
  TsAxisLabel *label = &work->scene->labels->axes[axis];
  g_auto (TsPartner) x = { 0 };

  if (source == NULL)
    return true;
  if (!ts_open_partner (work, source, column_axis, &x, column, error)
      || (*column < 0
          && (!ts_fit_vector (work, &x, axis, error) || !ts_mark_partner (work, &x, error))))
    return false;
  ts_describe_partner (&x, label);
  if (!ts_axis_label_read (label, x.array, error))
    return false;
  if (label->positions == NULL || label->is_ordered || x.array->shape[0] == 1)
    return true;
  if (label->epoch == NULL && turns_back (label->positions, x.array->shape[0]))
    work->scene->notice = N_ ("The points are joined in the order of x, not of the rows");
  return sort (work, axis, label->positions, 1, true, error);
}

static bool
list_named_columns (const TsSceneWork *work, int axis, GArray *columns, GError **error)
{
  const char *list = work->settings[TS_SET_Y];
  g_auto (GStrv) names = g_strsplit (list, ",", ts_find_column (work, axis, list) >= 0 ? 1 : -1);

  for (char **name = names; *name != NULL; name++) {
    int64_t column = ts_find_column (work, axis, names[1] != NULL ? g_strstrip (*name) : *name);

    if (column < 0)
      return ts_refuse (error, "there is no column “%s”", *name);
    g_array_append_val (columns, column);
  }
  return true;
}

/* Those that the user names; or else all but what is on an axis, and for lines all but words and
 * row numbers. */
static bool
choose_columns (const TsSceneWork *work, int axis, int64_t x_column, GError **error)
{
  TsScene *scene = work->scene;
  const TsViewKind *kind = work->spec->kind;
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autofree char *row_labels = ts_axes_dup_value (work->settings[TS_SET_COORDS], 1 - axis);
  int64_t label_column = row_labels != NULL ? ts_find_column (work, axis, row_labels) : -1;
  bool is_table = axis == ts_array_get_column_axis (scene->array);
  bool is_named = work->settings[TS_SET_Y] != NULL;
  int64_t first =
      kind->is_chart && is_table ? ts_table_count_index_columns (work->order->array) : 0;

  if (is_named && !list_named_columns (work, axis, columns, error))
    return false;
  for (int64_t i = first; !is_named && (is_table || x_column >= 0 || label_column >= 0)
                          && i < scene->array->shape[axis];
       i++)
    if (i != x_column && i != label_column
        && !(kind->is_chart && is_table && ts_array_count_words (scene->array, i) > 0))
      g_array_append_val (columns, i);

  int64_t most = kind->is_chart ? kind->roles[TS_ROLE_ROWS].most : G_MAXINT64;
  if (is_named && columns->len > most)
    return ts_refuse (error, "at most %d lines can be drawn", (int) most);
  if (!is_named
      && (columns->len == 0 || columns->len == scene->array->shape[axis]
          || (kind->is_chart && work->spec->axes[TS_ROLE_ROWS] != axis)))
    return true;

  g_autoptr (GBytes) indices = g_bytes_new (columns->data, columns->len * sizeof (int64_t));
  take (scene, axis, indices);
  scene->lines_axis = kind->is_chart && is_named ? axis : -1;
  return true;
}

bool
ts_wants_column_figures (const TsArray *array, const TsViewSpec *spec)
{
  int axis = spec->axes[TS_ROLE_COLUMNS];

  return spec->kind->is_table && array->rank == 2 && axis >= 0
         && array->element == TS_ELEMENT_NUMBER && array->shape[axis] <= MAX_SUMMED_COLUMNS
         && ts_array_get_numel (array) <= MAX_SUMMED_CELLS
         && (ts_array_get_column_axis (array) < 0 ? array->shape[1 - axis] >= MIN_SUMMED_ROWS
                                                  : ts_array_get_column_axis (array) == axis);
}

static bool
measure_columns (const TsSceneWork *work, GError **error)
{
  TsScene *scene = work->scene;
  int axis = work->spec->axes[TS_ROLE_COLUMNS];

  scene->columns = g_new0 (TsColumnFigures, scene->array->shape[axis]);
  for (int64_t i = 0; i < scene->array->shape[axis]; i++) {
    g_autoptr (TsArray) column = ts_array_select (scene->array, axis, i);
    const char *name = axis == ts_array_get_column_axis (scene->array)
                           ? ts_array_get_column_name (scene->array, i)
                           : NULL;
    const TsMember *member = name != NULL && work->order->file != NULL
                                 ? ts_file_find_column (work->order->file, name)
                                 : NULL;
    TsStatistics s;

    if (!ts_monitor_update (work->monitor, (double) i / (double) scene->array->shape[axis], error)
        || !ts_array_get_statistics (column, work->spec->part, &s,
                                     TS_MONITOR (ts_monitor_get_cancellable (work->monitor)),
                                     error))
      return false;
    scene->columns[i] = (TsColumnFigures){ s.min,
                                           s.max,
                                           s.mean,
                                           s.std,
                                           s.count - s.finite - s.posinf - s.neginf,
                                           ts_array_count_words (column, 0),
                                           member != NULL ? member->dtype : column->dtype };
  }
  return true;
}

bool
ts_arrange_rows (const TsSceneWork *work, GError **error)
{
  const TsViewSpec *spec = work->spec;
  int across = spec->axes[TS_ROLE_COLUMNS];
  bool is_line = spec->kind->is_chart && across >= 0,
       is_matrix = work->scene->array->rank == 2 && across >= 0;
  int column_axis = !is_matrix ? -1 : is_line ? 1 - across : across;
  int64_t x_column = -1;

  if (!is_line && !spec->kind->is_matrix)
    return true;
  if (is_line && !set_x (work, column_axis, &x_column, error))
    return false;
  if (column_axis >= 0 && !choose_columns (work, column_axis, x_column, error))
    return false;
  if (ts_wants_column_figures (work->scene->array, spec) && !measure_columns (work, error))
    return false;
  return is_line || work->settings[TS_SET_SORT] == NULL || sort_by_column (work, error);
}
