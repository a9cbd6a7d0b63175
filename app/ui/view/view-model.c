#include "ui/view/view-model.h"

G_DEFINE_FINAL_TYPE (TsViewModel, ts_view_model, G_TYPE_OBJECT)

enum { SIGNAL_CHANGED, SIGNAL_MESSAGE, SIGNAL_FAILED, N_SIGNALS };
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

bool
ts_view_model_verify (TsViewModel *self)
{
  g_autoptr (GError) error = NULL;

  if (self->scene == NULL || ts_scene_verify (self->scene, &error))
    return true;
  g_signal_emit (self, signals[SIGNAL_FAILED], 0, error->message);
  return false;
}

void
ts_view_model_follow (TsViewModel *self, GCallback callback, gpointer part)
{
  g_signal_connect_object (self, "changed", callback, part, G_CONNECT_SWAPPED);
}

TsLabels *
ts_view_model_get_labels (const TsViewModel *self)
{
  return self->scene != NULL ? self->scene->labels : NULL;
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
    if (ts_view_spec_picks_one (&self->spec, self->array, axis))
      return false;
  return true;
}

void
ts_view_model_stop_work (TsViewModel *self)
{
  ts_worker_cancel (&self->slice_worker);
  ts_worker_cancel (&self->whole_worker);
  ts_worker_cancel (&self->region_worker);
  ts_worker_cancel (&self->histogram_worker);
  ts_worker_cancel (&self->search_worker);
}

int
ts_view_model_get_profile_axis (TsViewModel *self)
{
  const int *axes = self->spec.axes;

  if (self->no_profile || !self->cursor.is_set || !ts_view_model_has_numbers (self)
      || self->array->rank < 2 || self->spec.kind->is_histogram
      || (self->spec.kind->has_crosshair && self->profile_axis < 0))
    return -1;
  if (self->profile_axis >= 0 && self->profile_axis < self->array->rank)
    return self->profile_axis;

  if (self->spec.kind->is_cloud)
    return axes[TS_ROLE_COLUMNS] >= 0 && self->array->shape[axes[TS_ROLE_COLUMNS]] > 3
                   && ts_array_get_column_axis (self->array) < 0
               ? axes[TS_ROLE_COLUMNS]
               : -1;

  /* What the view does not already show is the most telling. */
  for (int axis = 0; axis < self->array->rank; axis++)
    if (ts_view_spec_has_slider (&self->spec, axis) && self->array->shape[axis] > 1)
      return axis;
  if (self->spec.kind->is_chart)
    return -1;
  return self->spec.kind->is_table || self->plane.tile_size[0] < 2 ? axes[TS_ROLE_ROWS]
                                                                   : axes[TS_ROLE_COLUMNS];
}

double
ts_view_model_get_progress (TsViewModel *self)
{
  if (ts_worker_is_busy (&self->command_worker))
    return ts_worker_get_fraction (&self->command_worker);
  if (ts_worker_is_busy (&self->search_worker))
    return ts_worker_get_fraction (&self->search_worker);
  if (ts_worker_is_busy (&self->scene_worker))
    return ts_worker_get_fraction (&self->scene_worker);
  if (ts_worker_is_busy (&self->slice_worker) && self->slice_is_slow && self->playing < 0)
    return ts_worker_get_fraction (&self->slice_worker);
  return ts_worker_is_busy (&self->whole_worker) ? ts_worker_get_fraction (&self->whole_worker)
                                                 : -1;
}

static void
ts_view_model_dispose (GObject *object)
{
  TsViewModel *self = TS_VIEW_MODEL (object);

  ts_view_model_stop_work (self);
  g_clear_handle_id (&self->play_source, g_source_remove);
  ts_worker_cancel (&self->scene_worker);
  self->array = NULL;
  g_clear_pointer (&self->scene, ts_scene_unref);
  g_clear_pointer (&self->base, ts_array_unref);
  g_clear_pointer (&self->partners, g_ptr_array_unref);
  g_clear_object (&self->entries);
  g_clear_pointer (&self->stored, ts_array_unref);
  g_clear_pointer (&self->labels, ts_labels_unref);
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
  signals[SIGNAL_FAILED] = g_signal_new ("failed", TS_TYPE_VIEW_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[SIGNAL_MESSAGE] = g_signal_new ("message", TS_TYPE_VIEW_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                          NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ts_view_model_init (TsViewModel *self)
{
  self->spec.kind = &ts_heatmap_kind;
  self->read_as = TS_DTYPE_AUTO;
  self->playing = self->profile_axis = -1;
}
