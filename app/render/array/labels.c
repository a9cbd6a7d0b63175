#include "render/array/labels.h"

#include <glib/gi18n.h>

#define MAX_POSITIONS (4 << 20)

TsLabels *
ts_labels_new_like (const TsLabels *like, int rank)
{
  TsLabels *labels = g_atomic_rc_box_alloc0 (sizeof *labels + rank * sizeof *labels->axes);

  labels->rank = rank;
  labels->quantity = like != NULL ? g_strdup (like->quantity) : NULL;
  labels->unit = like != NULL ? g_strdup (like->unit) : NULL;
  return labels;
}

TsLabels *
ts_labels_copy (const TsLabels *labels, TsInts shape)
{
  TsLabels *copy = ts_labels_new_like (labels, shape.n);

  for (int axis = 0; axis < shape.n; axis++)
    copy->axes[axis] =
        ts_axis_label_pick (ts_labels_get_axis (labels, axis), NULL, 0, 1, shape.v[axis]);
  return copy;
}

static void
read_axis (TsAxisLabel *label, TsFile *file, const TsMember *member, int axis,
           GCancellable *cancellable)
{
  const TsAxis *given = ts_file_get_axis (file, member, axis);

  if (given == NULL)
    return;

  const TsMember *list =
      given->coordinates != NULL ? ts_file_find_member (file, given->coordinates, NULL) : NULL;
  g_autoptr (TsArray) vector =
      member->shape.v[axis] <= MAX_POSITIONS
          ? ts_file_read_coordinates (file, member, axis, TS_MONITOR (cancellable), NULL)
          : NULL;

  *label = (TsAxisLabel){ ts_dup_short_text (given->name), NULL, given->start, given->step,
                          given->upward };
  if (list != NULL)
    ts_axis_label_describe (label, file, list);
  if (given->unit != NULL && label->unit == NULL)
    ts_axis_label_set_unit (label, given->unit, NULL);
  if (vector != NULL)
    ts_axis_label_read (label, vector, NULL);
}

TsLabels *
ts_labels_read (TsFile *file, const TsMember *member, GCancellable *cancellable)
{
  TsLabels *labels = ts_labels_new_like (NULL, MIN (member->shape.n, TS_MAX_RANK));
  GVariant *long_name = ts_file_get_attribute (file, member, "long_name");
  g_auto (TsAxisLabel) values = { 0 };

  ts_axis_label_describe (&values, file, member);
  labels->file = ts_file_ref (file);
  labels->member = member;
  labels->unit = g_steal_pointer (&values.unit);
  if (long_name != NULL && g_variant_is_of_type (long_name, G_VARIANT_TYPE_STRING))
    labels->quantity = ts_dup_short_text (g_variant_get_string (long_name, NULL));
  else if (!ts_file_stands_for (file, member) && (labels->unit != NULL || ts_file_is_single (file)))
    labels->quantity = ts_dup_short_text (member->name);
  for (int axis = 0; axis < labels->rank; axis++)
    read_axis (&labels->axes[axis], file, member, axis, cancellable);

  /* North is up, whichever way the latitudes are stored. */
  int north = ts_labels_find_axis (labels, "lat latitude");
  const double *degrees = north >= 0 ? labels->axes[north].positions : NULL;
  if (degrees != NULL)
    labels->axes[north].upward = degrees[0] < degrees[member->shape.v[north] - 1];
  return labels;
}

TsLabels *
ts_labels_ref (TsLabels *labels)
{
  return labels != NULL ? g_atomic_rc_box_acquire (labels) : NULL;
}

static void
clear_labels (gpointer data)
{
  TsLabels *labels = data;

  for (int axis = 0; axis < labels->rank; axis++)
    ts_axis_label_clear (&labels->axes[axis]);
  g_free (labels->quantity);
  g_clear_pointer (&labels->file, ts_file_unref);
  g_free (labels->unit);
}

void
ts_labels_unref (TsLabels *labels)
{
  if (labels != NULL)
    g_atomic_rc_box_release_full (labels, clear_labels);
}

bool
ts_labels_fit (const TsLabels *labels, const TsArray *array)
{
  return labels->member != NULL ? ts_ints_equal (labels->member->shape, ts_array_get_shape (array))
                                : labels->rank == array->rank;
}

const TsAxisLabel *
ts_labels_get_axis (const TsLabels *labels, int axis)
{
  static const TsAxisLabel none;

  return labels != NULL && axis >= 0 && axis < labels->rank ? &labels->axes[axis] : &none;
}

const char *
ts_labels_get_name (const TsLabels *labels, int axis)
{
  return ts_labels_get_axis (labels, axis)->name;
}

char *
ts_labels_dup_quantity (const TsLabels *labels)
{
  return labels != NULL ? ts_axis_label_dup_title (&(TsAxisLabel){ labels->quantity, labels->unit })
                        : NULL;
}

char *
ts_labels_dup_title (const TsLabels *labels, int axis)
{
  return g_strdup (ts_labels_get_name (labels, axis)) ?: g_strdup_printf (_ ("Axis %d"), axis);
}

char *
ts_labels_dup_position (const TsLabels *labels, int axis, int64_t index)
{
  const TsAxisLabel *label = ts_labels_get_axis (labels, axis);
  bool counts = label->start == 0 && label->step == 1 && label->unit == NULL;

  if (label->texts != NULL)
    return g_strdup (label->texts->pdata[index]);
  if (label->positions == NULL && (label->step == 0 || counts))
    return NULL;
  return ts_axis_label_print (label, label->positions != NULL
                                         ? label->positions[index]
                                         : label->start + (double) index * label->step);
}

int
ts_labels_find_axis (const TsLabels *labels, const char *names)
{
  g_auto (GStrv) words = g_strsplit (names, " ", -1);

  for (int axis = 0; labels != NULL && axis < labels->rank; axis++)
    for (char **word = words; labels->axes[axis].name != NULL && *word != NULL; word++)
      if (g_ascii_strcasecmp (labels->axes[axis].name, *word) == 0)
        return axis;
  return -1;
}
