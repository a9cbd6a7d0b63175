#include "ui/view/view-model.h"

#include <glib/gi18n.h>
#include <math.h>

#define FRAME_MS 66

G_DEFINE_FINAL_TYPE (TsViewModel, ts_view_model, G_TYPE_OBJECT)

enum { SIGNAL_CHANGED, SIGNAL_MESSAGE, N_SIGNALS };
static guint signals[N_SIGNALS];

TsViewModel *
ts_view_model_new (void)
{
  return g_object_new (TS_TYPE_VIEW_MODEL, NULL);
}

void
ts_view_model_emit (TsViewModel *self, TsChange changes)
{
  g_signal_emit (self, signals[SIGNAL_CHANGED], 0, changes);
}

void
ts_view_model_say (TsViewModel *self, const char *text)
{
  g_signal_emit (self, signals[SIGNAL_MESSAGE], 0, text);
}

void
ts_view_model_follow (TsViewModel *self, GCallback callback, gpointer part)
{
  g_signal_connect_object (self, "changed", callback, part, G_CONNECT_SWAPPED);
}

bool
ts_view_model_has_numbers (TsViewModel *self)
{
  return self->array != NULL && self->array->element == TS_ELEMENT_NUMBER
         && ts_array_get_numel (self->array) > 0;
}

bool
ts_view_model_has_region (TsViewModel *self)
{
  return self->region.count[0] > 0 && self->region.count[1] > 0;
}

bool
ts_view_model_shows_all (TsViewModel *self)
{
  for (int axis = 0; axis < self->array->rank; axis++)
    if (self->array->shape[axis] > 1 && ts_view_spec_has_slider (&self->spec, axis))
      return false;
  return true;
}

static void
stop_work (TsViewModel *self)
{
  ts_worker_cancel (&self->slice_worker);
  ts_worker_cancel (&self->whole_worker);
  ts_worker_cancel (&self->region_worker);
  ts_worker_cancel (&self->histogram_worker);
  ts_worker_cancel (&self->search_worker);
}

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
    stop_work (self);
    self->whole.is_set = self->slice.is_set = self->selected.is_set = false;
    self->histogram.n_bins = 0;
    self->region = (TsCells){ 0 };
  }
  if (!kept) {
    ts_view_model_play (self, -1);
    self->spec = array != NULL ? ts_view_spec_choose (array) : (TsViewSpec){ 0 };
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
ts_view_model_set_array (TsViewModel *self, TsArray *array, bool keep_place)
{
  g_autoptr (TsArray) old = self->stored;
  g_autoptr (TsArray) other = array != NULL && keep_place && self->read_as != TS_DTYPE_AUTO
                                  ? ts_array_reinterpret (array, self->read_as, NULL)
                                  : NULL;

  self->stored = array != NULL ? ts_array_ref (array) : NULL;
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

  bool laid_out = old.kind != spec->kind || memcmp (old.axes, spec->axes, sizeof old.axes) != 0;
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

int
ts_view_model_get_profile_axis (TsViewModel *self)
{
  const int *axes = self->spec.axes;

  if (self->no_profile || !self->cursor.is_set || !ts_view_model_has_numbers (self)
      || self->array->rank < 2 || self->spec.kind == TS_VIEW_HISTOGRAM)
    return -1;
  if (self->profile_axis >= 0 && self->profile_axis < self->array->rank)
    return self->profile_axis;

  /* What the view does not already show is the most telling. */
  for (int axis = 0; axis < self->array->rank; axis++)
    if (ts_view_spec_has_slider (&self->spec, axis) && self->array->shape[axis] > 1)
      return axis;
  if (self->spec.kind == TS_VIEW_LINE)
    return -1;
  return self->spec.kind == TS_VIEW_TABLE || self->plane.tile_size[0] < 2 ? axes[TS_ROLE_ROWS]
                                                                          : axes[TS_ROLE_COLUMNS];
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
  if (self->spec.kind == TS_VIEW_LINE) {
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
  if (spec.kind == TS_VIEW_HISTOGRAM)
    ts_view_spec_set_kind (&spec, self->array,
                           self->array->rank > 1 ? TS_VIEW_HEATMAP : TS_VIEW_LINE);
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

typedef struct {
  TsArray *array;
  TsPart part;
  double value;
  TsSpot spot;
  TsSpot first; /* if the statistics have seen it */
  bool is_alone;
} Search;

static bool
search (gpointer data, const TsMonitor *monitor, GError **error)
{
  Search *s = data;
  double here = 0;

  if (s->spot.is_set)
    ts_array_read_line (s->array, s->spot.index, 0, 1, s->part, &here);

  bool on_one = s->spot.is_set && (isnan (s->value) ? isnan (here) : here == s->value);
  if (s->first.is_set && (!on_one || s->is_alone)) {
    s->spot = s->first;
    return true;
  }
  return ts_array_find_next (s->array, s->part, s->value, !on_one, s->spot.index, monitor, error);
}

static void
on_found (gpointer self, gpointer data, const GError *error)
{
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
  if (error != NULL)
    ts_view_model_say (self, _ ("There is no such value"));
  else
    ts_view_model_reveal (self, ((Search *) data)->spot.index);
}

static void
free_search (gpointer data)
{
  ts_array_unref (((Search *) data)->array);
  g_free (data);
}

void
ts_view_model_find (TsViewModel *self, double value)
{
  static const TsJobKind work = { search, on_found, free_search };

  if (!ts_view_model_has_numbers (self))
    return;

  Search job = { ts_array_ref (self->array), self->spec.part, value, self->cursor };
  const TsStatistics *all = &self->whole.measures.statistics;
  int kind = (value > 0) + 2 * (value < 0);
  int64_t count = (int64_t[]){ all->nan, all->posinf, all->neginf }[kind];

  /* A search would read a large file a second time. */
  job.first.is_set =
      self->whole.is_set && self->whole.measures.exact && !isfinite (value) && count > 0;
  job.is_alone = count == 1;
  memcpy (job.first.index, all->non_finite_index[kind], sizeof job.first.index);
  ts_worker_start (&self->search_worker, &work, self, g_memdup2 (&job, sizeof job));
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY);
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

double
ts_view_model_get_progress (TsViewModel *self)
{
  if (ts_worker_is_busy (&self->command_worker))
    return ts_worker_get_fraction (&self->command_worker);
  if (ts_worker_is_busy (&self->search_worker))
    return ts_worker_get_fraction (&self->search_worker);
  if (ts_worker_is_busy (&self->slice_worker) && self->slice_is_slow && self->playing < 0)
    return ts_worker_get_fraction (&self->slice_worker);
  return ts_worker_is_busy (&self->whole_worker) ? ts_worker_get_fraction (&self->whole_worker)
                                                 : -1;
}

void
ts_view_model_cancel (TsViewModel *self)
{
  if (ts_worker_is_busy (&self->command_worker))
    ts_worker_cancel (&self->command_worker);
  else if (ts_worker_is_busy (&self->search_worker))
    ts_worker_cancel (&self->search_worker);
  else
    stop_work (self);
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY | TS_CHANGE_FIGURES);
}

static void
ts_view_model_dispose (GObject *object)
{
  TsViewModel *self = TS_VIEW_MODEL (object);

  stop_work (self);
  g_clear_handle_id (&self->play_source, g_source_remove);
  g_clear_pointer (&self->array, ts_array_unref);
  g_clear_pointer (&self->stored, ts_array_unref);
  if (self->peer != NULL)
    g_steal_pointer (&self->peer)->peer = NULL;
  G_OBJECT_CLASS (ts_view_model_parent_class)->dispose (object);
}

static void
ts_view_model_class_init (TsViewModelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_view_model_dispose;
  signals[SIGNAL_CHANGED] = g_signal_new ("changed", TS_TYPE_VIEW_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                          NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[SIGNAL_MESSAGE] = g_signal_new ("message", TS_TYPE_VIEW_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                          NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ts_view_model_init (TsViewModel *self)
{
  self->read_as = TS_DTYPE_AUTO;
  self->playing = self->profile_axis = -1;
}
