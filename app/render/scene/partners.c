/* Finding the other tensors that a view's settings name. */
#include "render/scene/work.h"

#define COLUMNS_IN_ERROR 12

bool
ts_partner_open_member (TsPartner *partner, TsFile *file, const TsMember *member,
                        const TsMonitor *monitor, GError **error)
{
  *partner = (TsPartner){ ts_file_open_member (file, member, TS_ACCESS_RANDOM, monitor, error),
                          g_strdup (member->name), ts_file_ref (file), member };
  return partner->array != NULL;
}

void
ts_partner_clear (TsPartner *partner)
{
  g_clear_pointer (&partner->array, ts_array_unref);
  g_clear_pointer (&partner->file, ts_file_unref);
  g_free (partner->name);
  *partner = (TsPartner){ 0 };
}

bool
ts_refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (TS_ERROR, TS_ERROR_ARGUMENT, format, arguments));
  va_end (arguments);
  return false;
}

bool
ts_refuse_partner (const TsSceneWork *work, const TsPartner *partner, GError **error,
                   const char *format, ...)
{
  g_autofree char *theirs = ts_ints_to_string (ts_array_get_shape (partner->array));
  g_autofree char *ours = ts_ints_to_string (ts_array_get_shape (work->order->array));
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return ts_refuse (error, "“%s”, of shape %s, does not go with the shape %s: %s", partner->name,
                    theirs, ours, reason);
}

static const char *
get_column_name (const TsSceneWork *work, int axis, int64_t column)
{
  const GPtrArray *texts = work->scene->labels->axes[axis].texts;

  if (texts != NULL)
    return texts->pdata[column];
  return axis == ts_array_get_column_axis (work->scene->projected)
             ? ts_array_get_column_name (work->scene->projected, column)
             : NULL;
}

int64_t
ts_find_column (const TsSceneWork *work, int axis, const char *text)
{
  int64_t count = axis >= 0 ? work->scene->projected->shape[axis] : 0, number;
  bool has_names = axis >= 0
                   && (axis == ts_array_get_column_axis (work->scene->projected)
                       || work->scene->labels->axes[axis].texts != NULL);

  for (int64_t column = 0; has_names && column < count; column++)
    if (g_strcmp0 (get_column_name (work, axis, column), text) == 0)
      return column;
  return count > 0 && g_ascii_string_to_signed (text, 10, -count, count - 1, &number, NULL)
             ? (number + count) % count
             : -1;
}

bool
ts_is_time_member (const TsMember *member)
{
  return member != NULL
         && (g_str_has_prefix (member->type_name, "datetime64")
             || g_str_has_prefix (member->type_name, "timedelta64"));
}

bool
ts_open_column (const TsSceneWork *work, int axis, int64_t column, TsPartner *partner,
                GError **error)
{
  TsArray *array = work->scene->projected;
  TsFile *file = work->order->file;
  const char *name = get_column_name (work, axis, column);
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, column);
  const TsMember *member = file != NULL && axis == ts_array_get_column_axis (array)
                                   && (name != NULL || work->order->cut == NULL)
                               ? ts_file_find_column (file, name ?: number)
                               : NULL;

  if (member != NULL && ts_is_time_member (member) && array->rank == 2)
    return ts_partner_open_member (partner, file, member, work->monitor, error)
           && ts_fit_vector (work, partner, 1 - axis, error);
  *partner = (TsPartner){ ts_array_select (array, axis, column),
                          g_strdup (name) ?: g_strconcat ("column ", number, NULL) };
  return true;
}

/* With the columns that there are, since a slip in a column's name is likelier than a lost file. */
static bool
refuse_name (const TsSceneWork *work, const char *text, int axis, GError **error)
{
  int64_t count = axis >= 0 ? work->scene->projected->shape[axis] : 0;
  g_autoptr (GString) names = g_string_new (NULL);

  for (int64_t i = 0; i < MIN (count, COLUMNS_IN_ERROR); i++)
    if (get_column_name (work, axis, i) != NULL)
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "; the columns are ",
                              get_column_name (work, axis, i));
  if (names->len == 0 && count > 0)
    g_string_printf (names, "; the columns are 0 to %" G_GINT64_FORMAT, count - 1);
  else if (count > COLUMNS_IN_ERROR)
    g_string_append (names, "…");
  return ts_refuse (error, "there is no %s “%s”%s", count > 0 ? "column or tensor" : "tensor", text,
                    names->str);
}

bool
ts_open_partner (const TsSceneWork *work, const char *text, int axis, TsPartner *partner,
                 int64_t *column, GError **error)
{
  const TsSceneOrder *order = work->order;
  const TsMember *member =
      order->file != NULL
          ? ts_file_find_column (order->file, text) ?: ts_file_find_member (order->file, text, NULL)
          : NULL;
  g_autoptr (GError) cause = NULL;

  *column = ts_find_column (work, axis, text);
  if (*column >= 0)
    return ts_open_column (work, axis, *column, partner, error);
  if (member != NULL)
    return ts_partner_open_member (partner, order->file, member, work->monitor, error);
  if (order->open != NULL && order->open (text, partner, order->data, work->monitor, &cause))
    return true;
  if (cause == NULL)
    return refuse_name (work, text, axis, error);
  g_propagate_error (error, g_steal_pointer (&cause));
  return false;
}

TsArray *
ts_drop_single_axes (TsArray *array, int least_rank)
{
  TsArray *squeezed = ts_array_ref (array);

  for (int axis = array->rank - 1; axis >= 0; axis--)
    if (array->shape[axis] == 1 && squeezed->rank > least_rank) {
      g_autoptr (TsArray) wider = squeezed;

      squeezed = ts_array_select (wider, axis, 0);
    }
  return squeezed;
}

bool
ts_fit_vector (const TsSceneWork *work, TsPartner *partner, int axis, GError **error)
{
  g_autoptr (TsArray) vector = ts_drop_single_axes (partner->array, 1);
  const struct TsCutAxis *cut =
      work->order->cut != NULL ? ts_cut_find_axis (work->order->cut, axis) : NULL;
  int64_t size = work->order->array->shape[axis];
  bool is_uncut = vector->rank == 1 && cut != NULL && vector->shape[0] == cut->size;

  if (!is_uncut && (vector->rank != 1 || vector->shape[0] != size))
    return ts_refuse_partner (work, partner, error,
                              "it must have one value for each of the %" G_GINT64_FORMAT
                              " indices of axis %d",
                              size, axis);
  ts_array_unref (partner->array);
  partner->array = is_uncut ? ts_array_slice (vector, 0, cut->start, cut->count, cut->step)
                            : g_steal_pointer (&vector);
  return true;
}

bool
ts_mark_partner (const TsSceneWork *work, TsPartner *partner, GError **error)
{
  TsArray *array = partner->array;

  if (array->element != TS_ELEMENT_NUMBER || array->dtype == TS_BOOL
      || ts_dtype_is_complex (array->dtype) || ts_is_time_member (partner->member))
    return true;
  partner->array = ts_mark_missing (array, work->settings[TS_SET_MISSING],
                                    work->settings[TS_SET_QUIET_NAN] != NULL, error);
  ts_array_unref (array);
  return partner->array != NULL;
}

void
ts_describe_partner (const TsPartner *partner, TsAxisLabel *label)
{
  ts_axis_label_clear (label);
  label->name = ts_dup_short_text (partner->name);
  if (partner->file != NULL)
    ts_axis_label_describe (label, partner->file, partner->member);
}
