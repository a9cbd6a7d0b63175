/* The names, units and coordinates that the user gives to axes. */
#include "render/scene/work.h"

int
ts_parse_axis (const char *text, const TsLabels *labels, int rank, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  int64_t number;

  if (rank > 0 && g_ascii_string_to_signed (text, 10, -rank, rank - 1, &number, NULL))
    return (int) (number + rank) % rank;
  for (int axis = 0; axis < rank; axis++) {
    const char *name = ts_labels_get_name (labels, axis);

    if (name != NULL && g_ascii_strcasecmp (name, text) == 0)
      return axis;
    if (name != NULL)
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : ": ", name);
  }
  ts_refuse (error, "there is no axis “%s”; the array has %d%s", text, rank, names->str);
  return -1;
}

bool
ts_resolve_axes (const char **lines, const TsLabels *labels, int rank, GError **error)
{
  g_auto (GStrv) items = g_strsplit (*lines ?: "", "\n", -1);
  const char *resolved = NULL;

  for (char **item = items; *item != NULL; item++) {
    g_auto (GStrv) halves = g_strsplit (*item, ":", 2);
    int axis = ts_parse_axis (g_strstrip (halves[0]), labels, rank, error);

    if (axis < 0)
      return false;
    resolved = ts_axes_set_value (resolved, axis, halves[1]);
  }
  *lines = resolved;
  return true;
}

/* A list of one item is for all axes, unless it is of names. */
static char *
dup_item (const TsViewSpec *spec, TsViewSetting setting, int axis)
{
  const char *list = spec->settings[setting];
  bool is_shared = list != NULL && strchr (list, ',') == NULL && setting != TS_SET_NAMES;

  return ts_list_dup_item (list, is_shared ? 0 : axis);
}

static void
follow_spec (TsAxisLabel *label, const TsViewSpec *spec, int axis)
{
  g_autofree char *name = dup_item (spec, TS_SET_NAMES, axis);
  g_autofree char *unit = dup_item (spec, TS_SET_UNITS, axis);
  g_autofree char *step = dup_item (spec, TS_SET_SPACING, axis);
  g_autofree char *start = dup_item (spec, TS_SET_START, axis);

  if (name != NULL) {
    g_free (label->name);
    label->name = ts_dup_short_text (name);
  }
  if (unit != NULL)
    ts_axis_label_set_unit (label, unit, NULL);
  if (step != NULL || start != NULL
      || (unit != NULL && label->positions == NULL && label->texts == NULL)) {
    g_clear_pointer (&label->positions, g_free);
    g_clear_pointer (&label->texts, g_ptr_array_unref);
    label->step = ts_view_setting_get_number (step, label->step != 0 ? label->step : 1);
    label->start = ts_view_setting_get_number (start, label->start);
  }
}

TsLabels *
ts_labels_follow_spec (TsLabels *labels, TsInts shape, const TsViewSpec *spec, GError **error)
{
  for (TsViewSetting setting = TS_SET_NAMES; setting <= TS_SET_START; setting++) {
    g_auto (GStrv) items = g_strsplit (spec->settings[setting] ?: "", ",", -1);
    int count = (int) g_strv_length (items);

    if (count > 1 && count != shape.n && *items[count - 1] != '\0') {
      g_autofree char *text = ts_ints_to_string (shape);

      ts_refuse (error, "%s has %d items, but the shape %s has %d axes; an item may be left empty",
                 ts_view_settings[setting].name, count, text, shape.n);
      return NULL;
    }
  }

  TsLabels *followed = ts_labels_copy (labels, shape);
  for (int axis = 0; axis < shape.n; axis++)
    follow_spec (&followed->axes[axis], spec, axis);
  return followed;
}

/* "the,cat,sat" or "0,10,50". */
static void
read_list (TsAxisLabel *label, char **items, guint count)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autofree double *positions = g_new (double, count);
  bool are_numbers = true;

  for (guint i = 0; i < count; i++) {
    g_autofree char *valid = g_strstrip (g_utf8_make_valid (items[i], -1));
    char *end;

    positions[i] = g_ascii_strtod (valid, &end);
    are_numbers &= end != valid && *end == '\0';
    g_ptr_array_add (texts, ts_dup_short_text (valid) ?: g_strdup (""));
  }
  if (are_numbers)
    ts_axis_label_set_positions (label, g_steal_pointer (&positions), count);
  else
    ts_axis_label_set_texts (label, texts);
}

static bool
add_coordinates (const TsSceneWork *work, int axis, const char *source, GError **error)
{
  TsAxisLabel *label = &work->scene->labels->axes[axis];
  const TsArray *array = work->order->array;
  g_auto (GStrv) items = g_strsplit (source, ",", -1);
  guint count = g_strv_length (items);
  g_auto (TsPartner) partner = { 0 };
  g_autoptr (GError) cause = NULL;
  int64_t column;

  if (count > 1 && count == array->shape[axis]) {
    read_list (label, items, count);
    return true;
  }
  if (!ts_open_partner (work, source, array->rank == 2 ? 1 - axis : -1, &partner, &column,
                        &cause)) {
    g_autofree char *shape = ts_ints_to_string (ts_array_get_shape (array));

    if (count > 1)
      return ts_refuse (error,
                        "the list has %u items, but axis %d of the shape %s has %" G_GINT64_FORMAT,
                        count, axis, shape, array->shape[axis]);
    g_propagate_error (error, g_steal_pointer (&cause));
    return false;
  }
  if (column < 0 && !ts_fit_vector (work, &partner, axis, error))
    return false;

  g_autofree char *name = g_steal_pointer (&label->name);
  g_autofree char *unit = dup_item (work->spec, TS_SET_UNITS, axis);
  ts_describe_partner (&partner, label);
  if (unit != NULL)
    ts_axis_label_set_unit (label, unit, NULL);
  if (!ts_axis_label_read (label, partner.array, error))
    return false;
  if (name != NULL || label->texts != NULL) {
    g_free (label->name);
    label->name = g_steal_pointer (&name);
  }
  return true;
}

bool
ts_add_coordinates (const TsSceneWork *work, GError **error)
{
  for (int axis = 0; axis < work->order->array->rank; axis++) {
    g_autofree char *source = ts_axes_dup_value (work->settings[TS_SET_COORDS], axis);

    if (source != NULL && work->scene->array->shape[axis] == work->order->array->shape[axis]
        && !add_coordinates (work, axis, source, error))
      return false;
  }
  return true;
}
