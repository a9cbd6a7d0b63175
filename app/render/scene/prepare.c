#include "render/scene/work.h"

#define PROJECTING_STEPS 32

static bool
depends_on_axes (const TsViewSpec *spec)
{
  return spec->kind->is_cloud || spec->kind->is_table || spec->kind == &ts_line_kind
         || spec->settings[TS_SET_SORT] != NULL || spec->settings[TS_SET_Y] != NULL
         || spec->settings[TS_SET_COORDS] != NULL;
}

bool
ts_scene_is_plain (const TsSceneOrder *order)
{
  const TsViewSpec *spec = &order->spec;
  bool is_table =
      ts_array_get_column_axis (order->array) >= 0
      || (order->file != NULL && g_str_equal (ts_file_get_format_name (order->file), "CSV"));

  if (ts_array_get_numel (order->array) == 0)
    return true;
  for (TsViewSetting setting = 0; setting < TS_N_SCENE_SETTINGS; setting++)
    if (spec->settings[setting] != NULL)
      return false;
  return !spec->kind->is_cloud && !(spec->kind == &ts_line_kind && is_table)
         && !ts_wants_column_figures (order->array, spec);
}

bool
ts_scene_suits (const TsViewSpec *made_for, const TsViewSpec *spec)
{
  const TsViewSpec *a = made_for, *b = spec;

  if (memcmp (a->settings, b->settings, TS_N_SCENE_SETTINGS * sizeof *a->settings) != 0
      || a->part != b->part || (a->kind->is_cloud && a->percentile != b->percentile)
      || (a->settings[TS_SET_OVERLAY] != NULL
          && (a->kind->is_chart != b->kind->is_chart
              || a->axes[TS_ROLE_CHANNELS] != b->axes[TS_ROLE_CHANNELS]))
      || (a->kind->is_chart && a->settings[TS_SET_INDICES] != b->settings[TS_SET_INDICES]))
    return false;
  return (!depends_on_axes (a) && !depends_on_axes (b))
         || (a->kind == b->kind && memcmp (a->axes, b->axes, sizeof a->axes) == 0);
}

/* Works out the slice that shows first, so that the wait has a progress bar. */
static bool
project_first_slice (const TsSceneWork *work, GError **error)
{
  g_autoptr (TsArray) slice = ts_view_spec_slice (work->spec, work->scene->array);
  int64_t total = ts_array_get_numel (slice),
          step = (total + PROJECTING_STEPS - 1) / PROJECTING_STEPS;
  g_autoptr (TsArray) read =
      ts_array_with_cancellable (slice, ts_monitor_get_cancellable (work->monitor));

  if (total > ts_block_cache_get_limit () / 2 / slice->item_size)
    return true;

  g_autofree void *items = g_malloc (step * slice->item_size);
  for (int64_t done = 0; done < total; done += step) {
    if (!ts_monitor_update (work->monitor, (double) done / (double) total, error))
      return false;
    ts_array_copy_flat (read, done, MIN (step, total - done), items);
  }
  return ts_array_verify (read, work->monitor, error);
}

static bool
add_projections (const TsSceneWork *work, GError **error)
{
  TsScene *scene = work->scene;
  const TsScene *old = work->order->previous;
  bool is_done =
      old != NULL && old->given == scene->given && old->spec.part == work->spec->part
      && memcmp (old->spec.settings, work->settings, TS_SET_NAMES * sizeof *work->settings) == 0;
  g_autoptr (TsArray) marked = ts_mark_missing (scene->given, work->settings[TS_SET_MISSING],
                                                work->settings[TS_SET_QUIET_NAN] != NULL, error);

  if (marked == NULL)
    return false;
  ts_array_unref (scene->projected);
  ts_array_unref (scene->array);
  scene->projected =
      is_done ? ts_array_ref (old->projected) : ts_project (marked, work->spec, false);
  scene->array = ts_array_ref (scene->projected);
  for (int axis = 0; axis < marked->rank; axis++)
    if (scene->array->shape[axis] != marked->shape[axis]) {
      char *name = g_steal_pointer (&scene->labels->axes[axis].name);

      ts_axis_label_clear (&scene->labels->axes[axis]);
      scene->labels->axes[axis].name = name;
    }
  return is_done || work->settings[TS_SET_REDUCE] == NULL || project_first_slice (work, error);
}

TsScene *
ts_scene_prepare (const TsSceneOrder *order, const TsMonitor *monitor, GError **error)
{
  const TsViewSpec *spec = &order->spec;

  if (ts_scene_is_plain (order))
    return ts_scene_new (order->array, order->labels, spec);

  g_autoptr (TsLabels) labels =
      ts_labels_follow_spec (order->labels, ts_array_get_shape (order->array), spec, error);
  if (labels == NULL)
    return NULL;

  g_autoptr (TsScene) scene = ts_scene_new (order->array, labels, spec);
  TsSceneWork work = { order, spec, spec->settings, scene, monitor };
  bool has_numbers = order->array->element == TS_ELEMENT_NUMBER;
  bool is_overlaid = spec->settings[TS_SET_OVERLAY] != NULL && has_numbers && !spec->kind->is_chart
                     && !spec->kind->is_cloud;
  if ((has_numbers && !add_projections (&work, error)) || !ts_add_coordinates (&work, error)
      || (is_overlaid && !ts_add_overlay (&work, error)) || !ts_arrange_rows (&work, error)
      || (spec->kind->is_cloud && !ts_add_points (&work, error)))
    return NULL;
  ts_scene_adapt_spec (scene, &scene->spec);
  return g_steal_pointer (&scene);
}
