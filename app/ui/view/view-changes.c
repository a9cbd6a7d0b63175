/* Changes a view model, and starts the preparing and measuring that each change calls for. */
#include "jobs/later.h"
#include "render/scene/prepare.h"
#include "ui/view/view-measures.h"
#include "ui/view/view-scene.h"

#define FRAME_MS 66

/* A marked cell follows the sliders, and goes if the array no longer has it. */
static void
mend_spot (TsViewModel *self, TsSpot *spot)
{
  for (int axis = 0; axis < self->array->rank; axis++) {
    if (ts_view_spec_has_slider (&self->spec, axis))
      spot->index[axis] = self->plane.spec.index[axis];
    spot->is_set &= spot->index[axis] >= 0 && spot->index[axis] < self->array->shape[axis];
  }
}

static void
settle_spec (TsViewModel *self)
{
  ts_view_spec_mend (&self->spec, self->base);
  ts_scene_adapt_spec (self->scene, &self->spec);
  self->plane = ts_plane_make_in (self->scene, &self->spec);
  mend_spot (self, &self->cursor);
  mend_spot (self, &self->pointer);
  if (self->playing >= 0
      && (self->playing >= self->array->rank || self->array->shape[self->playing] == 1
          || !ts_view_spec_has_slider (&self->spec, self->playing)))
    ts_view_model_play (self, -1);
}

/* Takes the scene, which is NULL if nothing is to show. */
static void
show_scene (TsViewModel *self, TsScene *scene, bool is_kept)
{
  g_autoptr (TsScene) old = self->scene;
  bool same_shape =
      is_kept && ts_ints_equal (ts_array_get_shape (old->array), ts_array_get_shape (scene->array));
  bool same_look = same_shape && ts_scene_suits (&old->spec, &scene->spec)
                   && (old->points == NULL) == (scene->points == NULL);
  bool same_values = same_shape && old->array == scene->array && !same_look
                     && !self->spec.kind->is_cloud && self->slice.is_set;

  self->scene = scene;
  self->array = scene != NULL ? scene->array : NULL;
  if (!same_values) {
    ts_worker_cancel (&self->whole_worker);
    ts_worker_cancel (&self->search_worker);
    self->whole.measures.exact = false;
  }
  if (!same_shape || !(same_look || same_values)) {
    ts_view_model_stop_work (self);
    self->whole.is_set = self->slice.is_set = self->selected.is_set = false;
    self->histogram.n_bins = 0;
  }
  if (!same_shape)
    self->region = (TsCells){ 0 };
  if (scene != NULL)
    settle_spec (self);
  if (scene != NULL && !same_values) {
    ts_view_model_measure_slice (self, true);
    ts_view_model_measure_region (self);
  }
  ts_view_model_emit (self, same_look ? TS_CHANGE_DATA : TS_CHANGE_ALL);
}

static TsScene *
new_plain_scene (TsViewModel *self)
{
  TsViewSpec spec = self->spec;

  memset (spec.settings, 0, TS_N_SCENE_SETTINGS * sizeof *spec.settings);
  return ts_scene_new (self->base, self->read_as == TS_DTYPE_AUTO ? self->labels : NULL, &spec);
}

/* Takes back what was asked for since the scene that shows: the tensors first, since the rest may
 * be sound. If nothing was, it is the data that no longer suits the settings. */
static void
give_up_scene (TsViewModel *self)
{
  const char *const *shown = self->scene->spec.settings;
  TsViewSpec spec = self->spec;
  bool has_changed = false;

  ts_worker_cancel (&self->scene_worker);
  for (int round = 0; round < 3 && !has_changed; round++)
    for (TsViewSetting i = 0; i < TS_N_SCENE_SETTINGS; i++) {
      const char *value = round < 2 ? shown[i] : NULL;

      if (spec.settings[i] != value && (round == 1 || ts_view_settings[i].names_tensor)) {
        spec.settings[i] = value;
        has_changed = true;
      }
    }
  if (has_changed)
    ts_view_model_set_spec (self, &spec);
  else
    show_scene (self, new_plain_scene (self), true);
}

typedef struct {
  TsSceneRequest *request;
  TsScene *scene;
} Preparation;

static bool
prepare (gpointer data, const TsMonitor *monitor, GError **error)
{
  Preparation *job = data;

  return (job->scene = ts_scene_request_run (job->request, monitor, error)) != NULL;
}

static void
on_prepared (gpointer data, gpointer result, const GError *error)
{
  TsViewModel *self = data;
  Preparation *job = result;

  if (error == NULL) {
    ts_scene_adapt_spec (job->scene, &self->ordered);
    show_scene (self, g_steal_pointer (&job->scene), true);
  } else if (!ts_worker_is_busy (&self->scene_worker)) {
    if (self->complaint != g_intern_string (error->message) || self->scene->given == self->base)
      ts_view_model_say (self, error->message);
    self->complaint = g_intern_string (error->message);
    give_up_scene (self);
  }
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
}

static void
free_preparation (gpointer data)
{
  Preparation *job = data;

  ts_scene_request_free (job->request);
  g_clear_pointer (&job->scene, ts_scene_unref);
  g_free (job);
}

/* A stream of new data gives a stream of scenes, where new settings abandon the last. */
static void
order_scene (TsViewModel *self, bool is_new_data)
{
  static const TsJobKind work = { prepare, on_prepared, free_preparation };
  Preparation job = { ts_scene_request_new (self) };

  self->ordered = self->spec;
  g_clear_pointer (&self->partners, g_ptr_array_unref);
  self->partners = ts_view_model_list_partners (self);
  (is_new_data ? ts_worker_queue : ts_worker_start) (&self->scene_worker, &work, self,
                                                     g_memdup2 (&job, sizeof job));
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
}

static void
follow_spec (TsViewModel *self)
{
  bool is_plain = self->scene->array == self->base
                  && self->scene->labels == (self->read_as == TS_DTYPE_AUTO ? self->labels : NULL);

  if (ts_scene_suits (&self->ordered, &self->spec))
    return;
  if (!is_plain || !ts_view_model_wants_plain_scene (self)) {
    order_scene (self, false);
    return;
  }
  ts_worker_cancel (&self->scene_worker);
  self->ordered = self->spec;
}

static void
show_array (TsViewModel *self, TsArray *array, bool keep_place)
{
  g_autoptr (TsArray) old = self->base;
  bool kept = keep_place && old != NULL && array != NULL && old->rank == array->rank
              && old->element == array->element;

  self->base = array != NULL ? ts_array_ref (array) : NULL;
  if (!kept) {
    ts_view_model_play (self, -1);
    self->spec = array != NULL ? ts_view_spec_choose_labelled (
                     array, self->read_as == TS_DTYPE_AUTO ? self->labels : NULL)
                               : (TsViewSpec){ &ts_heatmap_kind };
    self->viewport = (TsViewport){ 0 };
    self->cursor = self->pointer = (TsSpot){ 0 };
    self->plane = (TsPlane){ 0 };
    self->profile_axis = -1;
  }
  if (kept)
    ts_view_spec_mend (&self->spec, array);

  bool is_plain = array == NULL || ts_view_model_wants_plain_scene (self);
  if (is_plain || !kept) {
    ts_worker_cancel (&self->scene_worker);
    g_clear_pointer (&self->partners, g_ptr_array_unref);
    self->ordered = self->spec;
    show_scene (self, array != NULL ? new_plain_scene (self) : NULL, kept);
  }
  if (!is_plain && self->base == array) {
    ts_scene_adapt_spec (self->scene, &self->spec);
    order_scene (self, true);
  }
}

static void
check_partners (gpointer data)
{
  TsViewModel *self = data;

  if (self->base != NULL && !ts_view_model_has_current_partners (self))
    order_scene (self, true);
  ts_view_model_emit (self, TS_CHANGE_ENTRIES);
}

static void
on_entries_changed (TsViewModel *self)
{
  ts_call_later (self, check_partners, 0);
}

void
ts_view_model_set_entries (TsViewModel *self, GListModel *entries)
{
  g_return_if_fail (self->entries == NULL);
  self->entries = g_object_ref (entries);
  g_signal_connect_object (entries, "items-changed", G_CALLBACK (on_entries_changed), self,
                           G_CONNECT_SWAPPED);
}

void
ts_view_model_cancel (TsViewModel *self)
{
  if (ts_worker_is_busy (&self->command_worker))
    ts_worker_cancel (&self->command_worker);
  else if (ts_worker_is_busy (&self->search_worker))
    ts_worker_cancel (&self->search_worker);
  else if (ts_worker_is_busy (&self->scene_worker))
    give_up_scene (self);
  else
    ts_view_model_stop_work (self);
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY | TS_CHANGE_FIGURES);
}

void
ts_view_model_set_array (TsViewModel *self, TsArray *array, TsLabels *labels, bool keep_place)
{
  g_autoptr (TsLabels) old_labels = self->labels;
  g_autoptr (TsArray) old = self->stored;
  g_autoptr (TsArray) other = array != NULL && keep_place && self->read_as != TS_DTYPE_AUTO
                                  ? ts_array_reinterpret (array, self->read_as, NULL)
                                  : NULL;

  self->stored = array != NULL ? ts_array_ref (array) : NULL;
  self->labels = labels != NULL && array != NULL && ts_labels_fit (labels, array)
                     ? ts_labels_ref (labels)
                     : NULL;
  if (other == NULL)
    self->read_as = TS_DTYPE_AUTO;
  show_array (self, other != NULL ? other : array, keep_place);
}

bool
ts_view_model_set_read_as (TsViewModel *self, TsDType dtype, GError **error)
{
  if (dtype == self->read_as)
    return true;

  g_autoptr (TsArray) array = dtype != TS_DTYPE_AUTO
                                  ? ts_array_reinterpret (self->stored, dtype, error)
                                  : ts_array_ref (self->stored);
  if (array == NULL)
    return false;
  self->read_as = dtype;
  show_array (self, array, false);
  return true;
}

void
ts_view_model_set_spec (TsViewModel *self, const TsViewSpec *spec)
{
  TsViewSpec old = self->spec;

  if (self->array == NULL)
    return;
  self->spec = *spec;
  settle_spec (self);
  spec = &self->spec;

  bool laid_out = old.kind != spec->kind || old.upward != spec->upward
                  || memcmp (old.axes, spec->axes, sizeof old.axes) != 0;
  bool moved = laid_out || old.part != spec->part, repainted = old.as_stored != spec->as_stored;
  for (int axis = 0; axis < self->array->rank; axis++)
    if (old.index[axis] != spec->index[axis])
      *(spec->kind->has_crosshair && !ts_view_spec_picks_one (spec, self->array, axis) ? &repainted
                                                                                       : &moved) =
          true;
  for (TsViewSetting i = TS_N_SCENE_SETTINGS; i < TS_N_PICTURE_SETTINGS; i++)
    repainted |= old.settings[i] != spec->settings[i];

  bool needs_percentiles = spec->range == TS_RANGE_PERCENTILE
                           && (old.range != spec->range || old.percentile != spec->percentile);
  bool recoloured = old.colormap != spec->colormap || old.reversed != spec->reversed
                    || old.scaling != spec->scaling || old.range != spec->range
                    || old.low != spec->low || old.high != spec->high || old.shrink != spec->shrink
                    || old.percentile != spec->percentile;
  TsChange changes = TS_CHANGE_SPEC;

  follow_spec (self);
  if (old.settings[TS_SET_ORIGIN] != spec->settings[TS_SET_ORIGIN])
    self->region = (TsCells){ 0 };
  if (laid_out) {
    self->viewport = (TsViewport){ 0 };
    self->region = (TsCells){ 0 };
    self->slice.is_set = false;
    self->histogram.n_bins = 0;
    changes |= TS_CHANGE_LAYOUT | TS_CHANGE_VIEWPORT;
  }
  if (old.part != spec->part) {
    ts_worker_cancel (&self->whole_worker);
    self->whole.measures.exact = false;
  }
  if (moved || needs_percentiles) {
    ts_view_model_measure_slice (self, old.part != spec->part);
    ts_view_model_measure_region (self);
    ts_view_model_emit (self, changes | TS_CHANGE_SELECTION | TS_CHANGE_POINTER);
  } else if (recoloured || repainted) {
    ts_view_model_recolour (
        self, changes | (repainted ? TS_CHANGE_SELECTION : 0)
                  | (repainted || old.shrink != spec->shrink ? TS_CHANGE_PICTURE : 0));
  } else if (memcmp (old.settings, spec->settings, sizeof old.settings) != 0) {
    ts_view_model_emit (self, changes);
  }
}

bool
ts_view_model_set_setting (TsViewModel *self, TsViewSetting setting, const char *text,
                           GError **error)
{
  TsViewSpec spec = self->spec;
  const char **value = &spec.settings[setting];

  if (!ts_view_setting_parse (setting, text, value, error)
      || (ts_view_settings[setting].is_per_axis && self->base != NULL
          && !ts_resolve_axes (value, ts_view_model_get_labels (self), self->base->rank, error)))
    return false;
  ts_view_model_set_spec (self, &spec);
  return true;
}

void
ts_view_model_set_index (TsViewModel *self, int axis, int64_t position)
{
  TsViewSpec spec = self->spec;

  if (axis < 0 || axis >= TS_MAX_RANK)
    return;
  spec.index[axis] = position;
  ts_view_model_set_spec (self, &spec);
}

void
ts_view_model_set_viewport (TsViewModel *self, TsViewport viewport)
{
  if (ts_viewport_equal (&self->viewport, &viewport))
    return;
  self->viewport = viewport;
  ts_view_model_emit (self, TS_CHANGE_VIEWPORT);
}

static bool
move_spot (TsViewModel *self, TsSpot *spot, const int64_t *index)
{
  TsSpot old = *spot;

  *spot = (TsSpot){ 0 };
  if (index != NULL && self->array != NULL) {
    spot->is_set = true;
    memcpy (spot->index, index == spot->index ? old.index : index,
            self->array->rank * sizeof *index);
    mend_spot (self, spot);
  }
  return old.is_set != spot->is_set
         || (spot->is_set && memcmp (old.index, spot->index, sizeof old.index) != 0);
}

void
ts_view_model_set_pointer (TsViewModel *self, const int64_t *index)
{
  TsSpot old = self->pointer;

  /* A side of a volume shows elements of other slices. */
  move_spot (self, &self->pointer, index);
  if (self->pointer.is_set && self->spec.kind->has_crosshair)
    memcpy (self->pointer.index, index, self->array->rank * sizeof *index);
  if (old.is_set != self->pointer.is_set
      || memcmp (old.index, self->pointer.index, sizeof old.index) != 0)
    ts_view_model_emit (self, TS_CHANGE_POINTER);
}

void
ts_view_model_point_anywhere (TsViewModel *self, const TsSpot *spot)
{
  self->pointer = *spot;
  ts_view_model_emit (self, TS_CHANGE_POINTER);
}

void
ts_view_model_set_cursor (TsViewModel *self, const int64_t *index)
{
  TsViewSpec spec = self->spec;

  if (index != NULL && self->array != NULL && spec.kind->has_crosshair) {
    for (int axis = 0; axis < self->array->rank; axis++)
      spec.index[axis] = self->array->shape[axis] > 1 ? index[axis] : spec.index[axis];
    ts_view_model_set_spec (self, &spec);
  }
  if (move_spot (self, &self->cursor, index))
    ts_view_model_emit (self, TS_CHANGE_SELECTION);
}

void
ts_view_model_set_region (TsViewModel *self, const TsCells *region)
{
  TsCells kept = { 0 };

  for (int d = 0; region != NULL && self->array != NULL && !self->spec.kind->is_cloud && d < 2;
       d++) {
    kept.start[d] = CLAMP (region->start[d], 0, self->plane.size[d]);
    kept.count[d] = CLAMP (region->count[d], 0, self->plane.size[d] - kept.start[d]);
  }
  if (memcmp (&kept, &self->region, sizeof kept) == 0)
    return;
  self->region = kept;
  ts_view_model_measure_region (self);
  ts_view_model_emit (self, TS_CHANGE_SELECTION);
}

void
ts_view_model_select_between (TsViewModel *self, const int64_t from[2], const int64_t to[2])
{
  TsCells region;

  for (int d = 0; d < 2; d++) {
    region.start[d] = MAX (MIN (from[d], to[d]), 0);
    region.count[d] = MAX (from[d], to[d]) + 1 - region.start[d];
  }
  if (self->spec.kind->is_chart) {
    region.start[1] = 0;
    region.count[1] = self->plane.size[1];
  }
  ts_view_model_set_region (self, &region);
}

void
ts_view_model_reveal (TsViewModel *self, const int64_t *index)
{
  TsViewSpec spec = self->spec;

  if (self->array == NULL)
    return;
  if (spec.kind->is_histogram)
    ts_view_spec_set_kind (&spec, self->base,
                           self->array->rank > 1 ? &ts_heatmap_kind : &ts_line_kind);
  for (int axis = 0; axis < self->array->rank; axis++)
    if (ts_view_spec_has_slider (&spec, axis) && self->array->shape[axis] > 1)
      spec.index[axis] = index[axis];
  ts_view_model_play (self, -1);
  ts_view_model_set_spec (self, &spec);
  ts_view_model_set_pointer (self, NULL);
  ts_view_model_set_cursor (self, index);
  if (self->cursor.is_set)
    ts_view_model_emit (self, TS_CHANGE_REVEAL);
}

/* No slice is skipped: the next waits until this one has been shown. */
static gboolean
play_next (gpointer data)
{
  TsViewModel *self = data;
  int axis = self->playing;

  if (!self->is_drawing && !ts_worker_is_busy (&self->slice_worker))
    ts_view_model_set_index (self, axis,
                             (self->spec.index[axis] + 1) % MAX (self->array->shape[axis], 1));
  return G_SOURCE_CONTINUE;
}

void
ts_view_model_play (TsViewModel *self, int axis)
{
  if (self->array == NULL || axis < 0 || axis >= self->array->rank || self->array->shape[axis] == 1
      || !ts_view_spec_has_slider (&self->spec, axis))
    axis = -1;
  if (axis == self->playing)
    return;
  g_clear_handle_id (&self->play_source, g_source_remove);
  self->playing = axis;
  if (axis >= 0)
    self->play_source = g_timeout_add (FRAME_MS, play_next, self);
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
}
