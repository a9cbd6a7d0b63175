#include "render/scene/scene.h"

#include "render/array/view-kind.h"

#include <math.h>

TsScene *
ts_scene_new (TsArray *array, TsLabels *labels, const TsViewSpec *spec)
{
  TsScene *scene = g_atomic_rc_box_new (TsScene);

  *scene = (TsScene){ *spec,
                      ts_array_ref (array),
                      ts_array_ref (array),
                      ts_array_ref (array),
                      ts_labels_ref (labels),
                      .order_axis = -1,
                      .lines_axis = -1 };
  return scene;
}

TsScene *
ts_scene_ref (TsScene *scene)
{
  return g_atomic_rc_box_acquire (scene);
}

static void
free_overlay (TsOverlay *overlay)
{
  g_clear_pointer (&overlay->array, ts_array_unref);
  g_clear_pointer (&overlay->moved, g_hash_table_unref);
  g_free (overlay->name);
  g_free (overlay->unit);
  g_free (overlay->title);
  g_free (overlay);
}

static void
free_points (TsPoints *points)
{
  for (int i = 0; i < 3; i++) {
    g_clear_pointer (&points->values[i], ts_array_unref);
    ts_axis_label_clear (&points->labels[i]);
  }
  ts_classes_clear (&points->classes);
  g_free (points->directions);
  g_free (points->shares[0]);
  g_free (points->shares[1]);
  g_free (points);
}

static void
clear_scene (gpointer data)
{
  TsScene *scene = data;

  ts_array_unref (scene->given);
  ts_array_unref (scene->projected);
  ts_array_unref (scene->array);
  ts_labels_unref (scene->labels);
  g_clear_pointer (&scene->overlay, free_overlay);
  g_clear_pointer (&scene->points, free_points);
  g_free (scene->columns);
  g_bytes_unref (scene->order);
}

void
ts_scene_unref (TsScene *scene)
{
  g_atomic_rc_box_release_full (scene, clear_scene);
}

void
ts_scene_adapt_spec (const TsScene *scene, TsViewSpec *spec)
{
  if (scene->lines_axis >= 0 && spec->kind == scene->spec.kind
      && spec->axes[TS_ROLE_COLUMNS] != scene->lines_axis)
    spec->axes[TS_ROLE_ROWS] = scene->lines_axis;
}

TsColouring
ts_scene_choose_colouring (const TsScene *scene, const TsViewSpec *spec, const TsMeasures *slice,
                           const TsMeasures *whole)
{
  const TsPoints *points = spec->kind->is_cloud ? scene->points : NULL;

  if (points == NULL)
    return ts_colouring_choose (spec, scene->array, slice, whole);
  if (!ts_points_have_range (points))
    return (TsColouring){ ts_value_scale_make (TS_SCALING_LINEAR, 0, 1, NAN),
                          spec->colormap ?: TS_COLORMAP_VIRIDIS, spec->reversed };
  return ts_colouring_choose (spec, points->values[TS_POINT_COLOUR], &points->measures,
                              &points->measures);
}

bool
ts_scene_verify (const TsScene *scene, GError **error)
{
  for (int i = 0; scene->points != NULL && i < 3; i++)
    if (scene->points->values[i] != NULL
        && !ts_array_verify (scene->points->values[i], NULL, error))
      return false;
  return ts_array_verify (scene->array, NULL, error)
         && (scene->overlay == NULL || ts_array_verify (scene->overlay->array, NULL, error));
}

int64_t
ts_scene_trace_index (const TsScene *scene, int axis, int64_t index)
{
  return scene != NULL && axis == scene->order_axis && scene->order != NULL
             ? ((const int64_t *) g_bytes_get_data (scene->order, NULL))[index]
             : index;
}

int
ts_overlay_get_place (const TsOverlay *overlay, double label)
{
  gpointer moved = g_hash_table_lookup (overlay->moved, &label);

  return moved != NULL ? GPOINTER_TO_INT (moved) - 1
                       : (int) fmod (fabs (label - 1), TS_N_LABEL_COLOURS);
}

uint32_t
ts_overlay_get_colour (const TsOverlay *overlay, double label)
{
  /* Any two differ by at least 70 in red, green or blue, and none is grey. */
  static const uint32_t palette[TS_N_LABEL_COLOURS] = {
    0xFF3B30, 0x00C8FF, 0xFFD600, 0x9B3BFF, 0x20E040, 0xFF7FD0, 0xFF8C00, 0x2050FF, 0xA8FF30,
    0xD00080, 0x40FFC0, 0xA05010, 0xA0A8FF, 0x008860, 0xFFC890, 0x602090, 0x90A000,
  };

  return palette[ts_overlay_get_place (overlay, label)];
}

int64_t
ts_classes_find (const TsClasses *classes, double value)
{
  for (guint i = 0; classes->values != NULL && i < classes->names->len; i++)
    if (classes->values[i] == value)
      return i;
  return classes->values == NULL && value >= 0 && value < classes->names->len ? (int64_t) value
                                                                              : -1;
}

void
ts_classes_clear (TsClasses *classes)
{
  g_clear_pointer (&classes->array, ts_array_unref);
  g_clear_pointer (&classes->names, g_ptr_array_unref);
  g_clear_pointer (&classes->values, g_free);
}

int64_t
ts_points_find_number (const TsPoints *points, const TsArray *array, const int64_t *index)
{
  int64_t number = 0;

  for (int i = 0; i < points->n_axes; i++)
    number = number * array->shape[points->axes[i]] + index[points->axes[i]];
  return number;
}

void
ts_points_find_index (const TsPoints *points, const TsArray *array, int64_t number, int64_t *index)
{
  for (int axis = 0; axis < array->rank; axis++)
    index[axis] = points->column < array->shape[axis] ? points->column : 0;
  for (int i = points->n_axes - 1; i >= 0; i--) {
    index[points->axes[i]] = number % array->shape[points->axes[i]];
    number /= array->shape[points->axes[i]];
  }
}

void
ts_points_read (const TsPoints *points, int which, int64_t first, int64_t count, double *values)
{
  const TsArray *array = points->values[which];

  if (array != NULL)
    ts_array_read_flat (array, first % ts_array_get_numel (array), count, TS_PART_MAGNITUDE,
                        values);
  for (int64_t i = 0; array == NULL && i < count; i++)
    values[i] = (double) (first % points->count + i);
}

bool
ts_points_have_range (const TsPoints *points)
{
  return points->values[TS_POINT_COLOUR] != NULL && points->classes.names == NULL;
}

bool
ts_points_have_key (const TsPoints *points)
{
  return points->values[TS_POINT_COLOUR] != NULL || points->count > TS_MAX_DOTS;
}
