#include "ui/view/view-measures.h"

#include <math.h>

/* Looking at a slice of a larger array in chunks does not start to unpack all the others. */
#define MEASURED_UNASKED (INT64_C (1) << 30)

typedef struct {
  TsArray *array;
  TsArray *whole; /* to be sampled as well, or NULL */
  TsViewSpec spec;
  bool sampled, is_whole, whole_is_slow;
  TsMeasures measures, of_whole;
  TsValueScale scale;
  TsViewHistogram histogram;
} Job;

/* Takes `array`. */
static Job *
new_job (TsViewModel *self, TsArray *array, bool sampled)
{
  Job *job = g_new0 (Job, 1);

  job->array = array;
  job->spec = self->spec;
  job->sampled = sampled;
  return job;
}

static void
free_job (gpointer data)
{
  Job *job = data;

  ts_array_unref (job->array);
  g_clear_pointer (&job->whole, ts_array_unref);
  g_free (job);
}

static bool
measure (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  TsViewSpec plain = { .part = job->spec.part };

  return ts_measure (job->array, &job->spec, job->sampled, &job->measures, monitor, error)
         && (job->whole == NULL
             || ts_measure (job->whole, &plain, job->whole_is_slow, &job->of_whole, monitor,
                            error));
}

static bool
count_bins (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_view_histogram_count (&job->histogram, job->array, job->spec.part, &job->scale,
                                  job->sampled, monitor, error);
}

static void
on_counted (gpointer data, gpointer job, const GError *error)
{
  TsViewModel *self = data;

  if (error != NULL)
    return;
  self->histogram = ((Job *) job)->histogram;
  ts_view_model_emit (self, TS_CHANGE_FIGURES);
}

static void
update_histogram (TsViewModel *self, bool values_changed)
{
  static const TsJobKind work = { count_bins, on_counted, free_job };
  TsViewSpec spec = self->spec;
  const TsMeasures *slice = &self->slice.measures;

  /* Beside a picture it spans the values, so that the range can be dragged within it. */
  if (!spec.kind->is_histogram)
    spec = (TsViewSpec){ &ts_heatmap_kind,
                         { -1, -1, -1, -1, -1 },
                         .part = spec.part,
                         .colormap = TS_COLORMAP_VIRIDIS,
                         .scaling = spec.scaling };

  TsValueScale scale = ts_colouring_choose (&spec, self->array, slice, slice).scale;
  const TsValueScale *old = &self->counted_scale;
  if (self->slice_only
      || (!values_changed && old->scaling == scale.scaling && old->low == scale.low
          && old->high == scale.high))
    return;

  self->counted_scale = scale;
  if (self->slice_is_slow)
    ts_worker_cancel (&self->histogram_worker);
  for (int exact = !self->slice_is_slow;
       exact <= (slice->exact && (self->playing < 0 || !self->slice_is_slow)); exact++) {
    Job *job = new_job (self, ts_view_spec_slice (&self->spec, self->array), !exact);

    job->scale = scale;
    ts_worker_queue (&self->histogram_worker, &work, self, job);
  }
}

static void
widen (TsMeasures *to, const TsMeasures *from)
{
  to->statistics.min = fmin (to->statistics.min, from->statistics.min);
  to->statistics.max = fmax (to->statistics.max, from->statistics.max);
  to->statistics.least_magnitude =
      fmin (to->statistics.least_magnitude, from->statistics.least_magnitude);
  to->bulk[0] = fmin (to->bulk[0], from->bulk[0]);
  to->bulk[1] = fmax (to->bulk[1], from->bulk[1]);
  to->percentiles[0] = fmin (to->percentiles[0], from->percentiles[0]);
  to->percentiles[1] = fmax (to->percentiles[1], from->percentiles[1]);
  for (int i = 0; i < TS_MAX_CHANNELS; i++) {
    to->channels[i][0] = fmin (to->channels[i][0], from->channels[i][0]);
    to->channels[i][1] = fmax (to->channels[i][1], from->channels[i][1]);
  }
}

/* True if the colours of the cells change. */
static bool
choose_colours (TsViewModel *self)
{
  TsMeasures slice = self->slice.measures,
             whole = self->whole.is_set ? self->whole.measures : slice;
  TsColouring old = self->colouring;

  if (self->peer != NULL && self->peer->slice.is_set) {
    widen (&slice, &self->peer->slice.measures);
    widen (&whole, self->peer->whole.is_set ? &self->peer->whole.measures : &slice);
  }
  self->colouring = ts_scene_choose_colouring (self->scene, &self->spec, &slice, &whole);
  return !ts_colouring_equal (&old, &self->colouring);
}

void
ts_view_model_recolour (TsViewModel *self, TsChange changes)
{
  TsViewModel *peer = self->peer;

  if (self->slice.is_set) {
    if (choose_colours (self))
      changes |= TS_CHANGE_PICTURE;
    update_histogram (self, false);
  }
  ts_view_model_emit (self, changes | TS_CHANGE_FIGURES);
  if (peer != NULL && peer->slice.is_set && choose_colours (peer))
    ts_view_model_emit (peer, TS_CHANGE_PICTURE | TS_CHANGE_FIGURES);
}

static void
on_whole_measured (gpointer data, gpointer job, const GError *error)
{
  TsViewModel *self = data;

  if (!ts_view_model_verify (self))
    return;
  if (error == NULL)
    self->whole = (TsKnown){ true, ((Job *) job)->measures };
  ts_view_model_recolour (self, TS_CHANGE_ACTIVITY);
}

bool
ts_view_model_can_measure_all (TsViewModel *self)
{
  return ts_view_model_has_numbers (self) && !self->slice_only && self->whole.is_set
         && !self->whole.measures.exact && !ts_worker_is_busy (&self->whole_worker)
         && !ts_worker_is_busy (&self->slice_worker);
}

static void
measure_whole (TsViewModel *self)
{
  static const TsJobKind work = { measure, on_whole_measured, free_job };

  if (self->slice_only || self->whole.measures.exact || ts_worker_is_busy (&self->whole_worker))
    return;

  Job *job = new_job (self, ts_array_ref (self->array), false);
  job->spec.range = TS_RANGE_AUTO;
  ts_worker_start (&self->whole_worker, &work, self, job);
}

void
ts_view_model_measure_all (TsViewModel *self)
{
  if (ts_view_model_has_numbers (self))
    measure_whole (self);
  ts_view_model_emit (self, TS_CHANGE_ACTIVITY | TS_CHANGE_FIGURES);
}

static bool
waits_to_be_asked (const TsScene *scene)
{
  return ts_array_is_chunked (scene->projected)
         && ts_array_get_numel (scene->given) > MEASURED_UNASKED / scene->given->item_size;
}

static void start_slice (TsViewModel *self, bool sampled, bool with_whole);

static void
on_slice_measured (gpointer data, gpointer result, const GError *error)
{
  TsViewModel *self = data;
  const Job *job = result;
  bool is_newest = !ts_worker_is_busy (&self->slice_worker);

  if (!ts_view_model_verify (self) || error != NULL)
    return;
  self->slice = (TsKnown){ true, job->measures };
  if ((job->is_whole || job->whole != NULL) && !self->whole.measures.exact) {
    self->whole = (TsKnown){ true, job->is_whole ? job->measures : job->of_whole };
    /* Newer data may be waiting, and will need measuring too. */
    self->whole.measures.exact &= is_newest;
  }
  if (is_newest && job->sampled)
    start_slice (self, false, false);
  else if (is_newest && !waits_to_be_asked (self->scene))
    measure_whole (self);
  update_histogram (self, true);
  ts_view_model_recolour (self, TS_CHANGE_PICTURE | TS_CHANGE_ACTIVITY);
}

static void
start_slice (TsViewModel *self, bool sampled, bool with_whole)
{
  static const TsJobKind work = { measure, on_slice_measured, free_job };
  Job *job = new_job (self, ts_view_spec_slice (&self->spec, self->array), sampled);

  job->is_whole = ts_view_model_shows_all (self);
  job->whole_is_slow = ts_array_is_slow (self->base);
  if (with_whole && !job->is_whole && !self->slice_only)
    job->whole = ts_array_ref (self->array);
  ts_worker_queue (&self->slice_worker, &work, self, job);
}

void
ts_view_model_measure_slice (TsViewModel *self, bool afresh)
{
  if (!ts_view_model_has_numbers (self)) {
    ts_view_model_emit (self, TS_CHANGE_PICTURE);
    return;
  }

  g_autoptr (TsArray) slice = ts_view_spec_slice (&self->spec, self->array);
  bool was_slow = self->slice_is_slow;

  self->slice_is_slow = ts_array_is_slow (slice);
  if (was_slow || !self->slice.is_set) {
    ts_worker_cancel (&self->slice_worker);
    ts_worker_cancel (&self->histogram_worker);
  }
  start_slice (self, self->slice_is_slow && self->playing < 0, afresh || !self->whole.is_set);
}

static void
on_region_measured (gpointer data, gpointer job, const GError *error)
{
  TsViewModel *self = data;

  if (!ts_view_model_verify (self))
    return;
  self->selected = (TsKnown){ error == NULL, ((Job *) job)->measures };
  ts_view_model_emit (self, TS_CHANGE_FIGURES);
}

void
ts_view_model_measure_region (TsViewModel *self)
{
  static const TsJobKind work = { measure, on_region_measured, free_job };
  g_autofree char *description = NULL;
  g_autoptr (TsArray) region = ts_view_model_has_numbers (self) && ts_view_model_has_region (self)
                                   ? ts_plane_cut (&self->plane, &self->region, &description)
                                   : NULL;

  ts_worker_cancel (&self->region_worker);
  self->selected.is_set &= region != NULL;
  for (int exact = region != NULL && !ts_array_is_slow (region); region != NULL && exact <= 1;
       exact++) {
    Job *job = new_job (self, ts_array_ref (region), !exact);

    job->spec.range = TS_RANGE_AUTO;
    job->spec.axes[TS_ROLE_CHANNELS] = -1;
    ts_worker_queue (&self->region_worker, &work, self, job);
  }
}
