#include "render/array/cut.h"

#include <inttypes.h>

static bool
parse_item (struct TsCutAxis *axis, const char *item, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (item, ":", -1);
  guint n_parts = g_strv_length (parts);
  int64_t size = axis->size, numbers[3] = { 0, 0, 1 };
  bool given[3] = { false }, valid = n_parts >= 1 && n_parts <= 3;

  for (guint i = 0; valid && i < n_parts; i++) {
    given[i] = *g_strstrip (parts[i]) != '\0';
    valid = given[i] ? g_ascii_string_to_signed (parts[i], 10, -G_MAXINT64, G_MAXINT64, &numbers[i],
                                                 NULL)
                     : n_parts > 1;
  }
  if (!valid || numbers[2] == 0) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--index takes integers and slices, such as '3,:,10:20', not “%s”", item);
    return false;
  }
  if (n_parts == 1 && (numbers[0] < -size || numbers[0] >= size)) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "the index %" PRId64 " is out of range for an axis of size %" PRId64, numbers[0],
                 size);
    return false;
  }
  if (n_parts == 1) {
    *axis = (struct TsCutAxis){ size, (numbers[0] + size) % size, 1, 1, true };
    return true;
  }

  int64_t step = numbers[2], low = step > 0 ? 0 : -1, high = size + low, ends[2];
  for (int i = 0; i < 2; i++)
    ends[i] = given[i]                 ? CLAMP (numbers[i] + (numbers[i] < 0 ? size : 0), low, high)
              : (i == 0) == (step > 0) ? low
                                       : high;

  int64_t span = step > 0 ? ends[1] - ends[0] : ends[0] - ends[1];
  *axis = (struct TsCutAxis){ size, MAX (ends[0], 0), span > 0 ? (span - 1) / llabs (step) + 1 : 0,
                              step };
  return true;
}

bool
ts_cut_parse (TsCut *cut, const char *index, TsInts shape, GError **error)
{
  g_autofree char *text = g_strstrip (g_strdelimit (g_strdup (index), "[]", ' '));
  g_auto (GStrv) items = g_strsplit (text, ",", -1);
  int count = (int) g_strv_length (items), n_used = 0;

  count -= count > 1 && *g_strstrip (items[count - 1]) == '\0';
  for (int i = 0; i < count; i++)
    n_used += strcmp (g_strstrip (items[i]), "...") != 0;
  if (count - n_used > 1) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--index takes at most one “...”");
    return false;
  }
  if (n_used > shape.n) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "the index has %d items, but the array has %d axes", n_used, shape.n);
    return false;
  }

  cut->rank = shape.n;
  for (int axis = 0; axis < shape.n; axis++)
    cut->axes[axis] = (struct TsCutAxis){ shape.v[axis], 0, shape.v[axis], 1 };
  for (int i = 0, axis = 0; i < count; i++)
    if (strcmp (items[i], "...") == 0)
      axis += shape.n - n_used;
    else if (!parse_item (&cut->axes[axis++], items[i], error))
      return false;
  return true;
}

TsArray *
ts_cut_apply (const TsCut *cut, TsArray *whole)
{
  TsArray *array = ts_array_ref (whole);

  for (int axis = cut->rank - 1; axis >= 0; axis--) {
    const struct TsCutAxis *a = &cut->axes[axis];
    g_autoptr (TsArray) wider = array;
    bool is_shared = whole->shape[axis] != a->size;

    array = a->is_dropped ? ts_array_select (wider, axis, is_shared ? 0 : a->start)
            : is_shared   ? ts_array_ref (wider)
                          : ts_array_slice (wider, axis, a->start, a->count, a->step);
  }
  return array;
}

TsLabels *
ts_cut_apply_to_labels (const TsCut *cut, const TsLabels *labels)
{
  TsLabels *part = ts_labels_new_like (labels, cut->rank);

  part->rank = 0;
  for (int axis = 0; axis < cut->rank; axis++) {
    const struct TsCutAxis *a = &cut->axes[axis];

    if (!a->is_dropped)
      part->axes[part->rank++] =
          ts_axis_label_pick (ts_labels_get_axis (labels, axis), NULL, a->start, a->step, a->count);
  }
  return part;
}

const struct TsCutAxis *
ts_cut_find_axis (const TsCut *cut, int axis)
{
  const struct TsCutAxis *a = cut->axes;

  for (int kept = 0; a->is_dropped || kept < axis; a++)
    kept += !a->is_dropped;
  return a;
}
