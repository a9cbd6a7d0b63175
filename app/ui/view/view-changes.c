/* Changes a view model, and starts the measuring that each change calls for. */
#include "ui/view/view-measures.h"

#define FRAME_MS 66

/* A marked cell follows the sliders, and goes if the array no longer has it. */
static void
mend_spot (TsViewModel *self, TsSpot *spot)
{
  for (int axis = 0; axis < self->array->rank; axis++) {
    if (ts_view_spec_has_slider (&self->spec, axis))
      spot->index[axis] = self->spec.index[axis];
    spot->is_set &= spot->index[axis] >= 0 && spot->index[axis] < self->array->shape[axis];
  }
}

static void
settle_spec (TsViewModel *self)
{
  ts_view_spec_mend (&self->spec, self->array);
  self->plane = ts_plane_make (self->array, &self->spec);
  mend_spot (self, &self->cursor);
  mend_spot (self, &self->pointer);
  if (self->playing >= 0
      && (self->playing >= self->array->rank
          || !ts_view_spec_has_slider (&self->spec, self->playing)))
    ts_view_model_play (self, -1);
}

static void
show_array (TsViewModel *self, TsArray *array, bool keep_place)
{
  g_autoptr (TsArray) old = self->array;
  bool kept = keep_place && old != NULL && array != NULL && old->rank == array->rank
              && old->element == array->element;
  bool same_shape = kept && ts_ints_equal (ts_array_get_shape (old), ts_array_get_shape (array));

  self->array = array != NULL ? ts_array_ref (array) : NULL;
  ts_worker_cancel (&self->whole_worker);
  ts_worker_cancel (&self->search_worker);
  self->whole.measures.exact = false;
  if (!same_shape) {
    ts_view_model_stop_work (self);
    self->whole.is_set = self->slice.is_set = self->selected.is_set = false;
    self->histogram.n_bins = 0;
    self->region = (TsCells){ 0 };
  }
  if (!kept) {
    ts_view_model_play (self, -1);
    self->spec = array != NULL
                     ? ts_view_spec_choose_labelled (array, ts_view_model_get_labels (self))
                     : (TsViewSpec){ &ts_heatmap_kind };
    self->viewport = (TsViewport){ 0 };
    self->cursor = self->pointer = (TsSpot){ 0 };
    self->plane = (TsPlane){ 0 };
    self->profile_axis = -1;
  }
  if (array != NULL) {
    settle_spec (self);
    ts_view_model_measure_slice (self, true);
    ts_view_model_measure_region (self);
  }
  ts_view_model_emit (self, same_shape ? TS_CHANGE_DATA : TS_CHANGE_ALL);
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
  bool moved =
      laid_out || old.part != spec->part || memcmp (old.index, spec->index, sizeof old.index) != 0;
  bool needs_percentiles = spec->range == TS_RANGE_PERCENTILE
                           && (old.range != spec->range || old.percentile != spec->percentile);
  bool recoloured = old.colormap != spec->colormap || old.reversed != spec->reversed
                    || old.scaling != spec->scaling || old.range != spec->range
                    || old.low != spec->low || old.high != spec->high || old.shrink != spec->shrink
                    || old.percentile != spec->percentile;
  TsChange changes = TS_CHANGE_SPEC;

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
  } else if (recoloured) {
    ts_view_model_recolour (self, changes | (old.shrink != spec->shrink ? TS_CHANGE_PICTURE : 0));
  }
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
  if (move_spot (self, &self->pointer, index))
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
  if (move_spot (self, &self->cursor, index))
    ts_view_model_emit (self, TS_CHANGE_SELECTION);
}

void
ts_view_model_set_region (TsViewModel *self, const TsCells *region)
{
  TsCells kept = { 0 };

  for (int d = 0; region != NULL && self->array != NULL && d < 2; d++) {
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
    ts_view_spec_set_kind (&spec, self->array,
                           self->array->rank > 1 ? &ts_heatmap_kind : &ts_line_kind);
  for (int axis = 0; axis < self->array->rank; axis++)
    if (ts_view_spec_has_slider (&spec, axis))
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
  if (self->array == NULL || axis < 0 || axis >= self->array->rank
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
