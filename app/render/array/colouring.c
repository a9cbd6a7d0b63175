#include "render/array/colouring.h"

#include "render/array/view-kind.h"

#include <math.h>

#define SLOW_BYTES (48 << 20)
#define PAGE_SIZE 4096
#define BULK_FRACTION 0.001
/* An automatic range leaves out values that lie this many widths of the bulk beyond it, and then
 * ends HEADROOM widths beyond it, so that they still have a colour of their own. */
#define FAR_OUT 1.5
#define HEADROOM 0.5
#define FILTER_DEVIATIONS 4
/* Values that reach less far than this share to one side of zero have no use for a centre there. */
#define LOPSIDED_BELOW 0.2

/* About how many bytes are fetched for each element. */
static int64_t
get_cost (const TsArray *array)
{
  int64_t stride = PAGE_SIZE;

  for (int axis = 0; axis < array->rank; axis++)
    if (array->shape[axis] > 1)
      stride = MIN (stride, llabs (array->strides[axis]));
  return MAX (stride, 4);
}

bool
ts_array_is_slow (const TsArray *array)
{
  return ts_array_get_numel (array) > MAX (SLOW_BYTES / get_cost (array), TS_SAMPLE_SIZE);
}

static bool
measure_channels (TsArray *array, const TsViewSpec *spec, TsMeasures *m, GError **error)
{
  int axis = spec->axes[TS_ROLE_CHANNELS];

  for (int i = 0; i < MIN (array->shape[axis], TS_MAX_CHANNELS); i++) {
    g_autoptr (TsArray) channel = ts_array_select (array, axis, i);
    g_autoptr (TsArray) sample = ts_array_sample (channel, spec->part, 16 * TS_SAMPLE_SIZE);
    double *range = m->channels[i];
    TsStatistics s;

    if (!ts_array_get_statistics (sample, spec->part, &s, NULL, error)
        || !ts_array_get_quantiles (sample, spec->part, &s, BULK_FRACTION, &range[0], &range[1],
                                    NULL, error))
      return false;
    if (!(range[0] < range[1])) {
      range[0] = s.min;
      range[1] = s.max > s.min ? s.max : s.min + 1;
    }
  }
  return true;
}

bool
ts_measure (TsArray *array, const TsViewSpec *spec, bool sampled, TsMeasures *measures,
            const TsMonitor *monitor, GError **error)
{
  bool hurried = sampled && get_cost (array) > PAGE_SIZE / 8;
  g_autoptr (TsArray) sample =
      ts_array_sample (array, spec->part, TS_SAMPLE_SIZE / (hurried ? 8 : 1));
  TsArray *measured = sampled ? sample : array;
  TsMeasures m = { .exact = !sampled };
  TsStatistics of_sample;

  if (!ts_array_get_statistics (sample, spec->part, &of_sample, NULL, error)
      || !ts_array_get_quantiles (sample, spec->part, &of_sample, BULK_FRACTION, &m.bulk[0],
                                  &m.bulk[1], NULL, error)
      || !ts_array_get_statistics (measured, spec->part, &m.statistics, monitor, error))
    return false;
  if (spec->range == TS_RANGE_PERCENTILE
      && !ts_array_get_quantiles (measured, spec->part, &m.statistics, spec->percentile / 100,
                                  &m.percentiles[0], &m.percentiles[1], monitor, error))
    return false;
  if (ts_view_spec_is_composed (spec) && !measure_channels (array, spec, &m, error))
    return false;
  *measures = m;
  return true;
}

static bool
shows_phase (const TsViewSpec *spec, const TsArray *array)
{
  return ts_dtype_is_complex (array->dtype) && spec->part == TS_PART_PHASE;
}

static bool
shows_photos (const TsViewSpec *spec, const TsArray *array)
{
  return spec->kind->shows_photos || (spec->kind->has_crosshair && spec->sheet.is_scan)
         || spec->axes[TS_ROLE_CHANNELS] >= 0
         || (ts_view_kind_has_role (spec->kind, TS_ROLE_GRID) && array->dtype == TS_UINT8);
}

static bool
is_lopsided (double low, double high)
{
  return MIN (-low, high) < LOPSIDED_BELOW * MAX (-low, high);
}

static TsColormap
choose_colormap (const TsViewSpec *spec, const TsArray *array, const TsStatistics *whole,
                 const double bulk[2])
{
  if (spec->axes[TS_ROLE_CHANNELS] >= 0)
    return TS_COLORMAP_GRAY;
  if (spec->colormap != TS_COLORMAP_AUTO)
    return spec->colormap;
  if (shows_phase (spec, array))
    return TS_COLORMAP_TWILIGHT;
  if (shows_photos (spec, array))
    return TS_COLORMAP_GRAY;

  bool leans = is_lopsided (whole->min, whole->max)
               && (bulk[0] == bulk[1] || is_lopsided (bulk[0], bulk[1]))
               && spec->scaling == TS_SCALING_LINEAR;
  bool two_signed = (whole->min < 0 && whole->max > 0 && !leans) || ts_array_is_difference (array);
  if (spec->range == TS_RANGE_FIXED && is_lopsided (spec->low, spec->high))
    two_signed = false;
  if (ts_dtype_is_complex (array->dtype) && spec->part == TS_PART_MAGNITUDE)
    two_signed = false;
  return two_signed && spec->scaling != TS_SCALING_LOG ? TS_COLORMAP_COOLWARM : TS_COLORMAP_VIRIDIS;
}

static void
choose_automatic_range (const TsViewSpec *spec, const TsArray *array, const TsMeasures *slice,
                        const TsStatistics *whole, double range[2])
{
  double width = slice->bulk[1] - slice->bulk[0];

  if (shows_phase (spec, array)) {
    range[0] = -G_PI;
    range[1] = G_PI;
  } else if (array->dtype == TS_BOOL
             || (shows_photos (spec, array) && whole->min >= 0 && whole->max <= 1)) {
    range[0] = 0;
    range[1] = 1;
  } else if (shows_photos (spec, array) && array->dtype == TS_UINT8) {
    range[0] = 0;
    range[1] = G_MAXUINT8;
  } else if (ts_view_kind_has_role (spec->kind, TS_ROLE_GRID) && spec->axes[TS_ROLE_CHANNELS] >= 0
             && range[0] < 0 && range[1] > 0) {
    /* Colour filters: grey is zero, and a few large weights must not wash out the rest. */
    range[1] = MIN (MAX (-range[0], range[1]),
                    fabs (slice->statistics.mean) + FILTER_DEVIATIONS * slice->statistics.std);
    range[0] = -range[1];
  } else if (width > 0 && spec->scaling == TS_SCALING_LINEAR
             && ts_view_kind_has_colours (spec->kind)) {
    if (range[0] < slice->bulk[0] - FAR_OUT * width)
      range[0] = slice->bulk[0] - HEADROOM * width;
    if (range[1] > slice->bulk[1] + FAR_OUT * width)
      range[1] = slice->bulk[1] + HEADROOM * width;
    if (whole->min >= 0)
      range[0] = MAX (range[0], 0);
  }
}

static void
choose_channels (TsColouring *c, const TsViewSpec *spec, const TsArray *array,
                 const TsMeasures *slice)
{
  c->n_channels = (int) MIN (array->shape[spec->axes[TS_ROLE_CHANNELS]], TS_MAX_CHANNELS);
  for (int i = 0; i < c->n_channels; i++) {
    g_autofree char *given = ts_list_dup_item (spec->settings[TS_SET_CHANNEL_RANGES], i);
    double range[2] = { slice->channels[i][0], slice->channels[i][1] };

    if (!ts_parse_range (given, range) && spec->range == TS_RANGE_FIXED)
      memcpy (range, (double[]){ spec->low, spec->high }, sizeof range);
    c->channels[i] = (struct TsChannelColouring){
      ts_value_scale_make (spec->scaling, range[0], range[1], slice->statistics.least_magnitude),
      ts_choose_channel_colour (spec->settings[TS_SET_CHANNEL_COLOURS], i, c->n_channels, NULL)
    };
  }
}

static bool
scales_equal (const TsValueScale *a, const TsValueScale *b)
{
  return a->scaling == b->scaling && a->low == b->low && a->high == b->high
         && (a->scaling != TS_SCALING_SYMLOG || a->threshold == b->threshold);
}

bool
ts_colouring_equal (const TsColouring *a, const TsColouring *b)
{
  bool equal = a->colormap == b->colormap && a->reversed == b->reversed
               && scales_equal (&a->scale, &b->scale) && a->n_channels == b->n_channels;

  for (int i = 0; equal && i < a->n_channels; i++)
    equal = a->channels[i].colour == b->channels[i].colour
            && scales_equal (&a->channels[i].scale, &b->channels[i].scale);
  return equal;
}

TsColouring
ts_colouring_choose (const TsViewSpec *spec, const TsArray *array, const TsMeasures *slice,
                     const TsMeasures *whole)
{
  const TsStatistics *shown = &slice->statistics;
  TsStatistics all = whole->statistics;
  double range[2] = { shown->min, shown->max };

  /* A sample of the whole may have missed what the slice holds. */
  all.min = fmin (all.min, shown->min);
  all.max = fmax (all.max, shown->max);

  TsColouring c = { .colormap = choose_colormap (spec, array, &all, whole->bulk),
                    .reversed = spec->reversed };
  if (spec->range == TS_RANGE_AUTO)
    choose_automatic_range (spec, array, slice, &all, range);
  else if (spec->range == TS_RANGE_WHOLE)
    memcpy (range, (double[]){ all.min, all.max }, sizeof range);
  else if (spec->range == TS_RANGE_PERCENTILE)
    memcpy (range, slice->percentiles, sizeof range);
  else if (spec->range == TS_RANGE_FIXED)
    memcpy (range, (double[]){ spec->low, spec->high }, sizeof range);

  bool centred = ts_colormap_is_diverging (c.colormap) && ts_view_kind_has_colours (spec->kind)
                 && ((all.min < 0 && all.max > 0) || ts_array_is_difference (array));
  if (centred && spec->range != TS_RANGE_FIXED && spec->scaling != TS_SCALING_LOG) {
    range[1] = MAX (fabs (range[0]), fabs (range[1]));
    range[0] = -range[1];
  }

  /* A fixed range must mean the same on every slice. */
  double least = spec->range == TS_RANGE_FIXED || spec->range == TS_RANGE_WHOLE
                     ? all.least_magnitude
                     : shown->least_magnitude;
  c.scale = ts_value_scale_make (spec->scaling, range[0], range[1], least);
  c.clipped[0] = shown->min < c.scale.low;
  c.clipped[1] = shown->max > c.scale.high;
  if (ts_view_spec_is_composed (spec))
    choose_channels (&c, spec, array, slice);
  return c;
}

bool
ts_view_histogram_count (TsViewHistogram *histogram, TsArray *array, TsPart part,
                         const TsValueScale *scale, bool sampled, const TsMonitor *monitor,
                         GError **error)
{
  g_autoptr (TsArray) counted =
      sampled ? ts_array_sample (array, part, TS_SAMPLE_SIZE) : ts_array_ref (array);
  double first = ceil (scale->low), n_integers = floor (scale->high) - first + 1;
  bool integers = ts_dtype_is_integer (array->dtype) || array->dtype == TS_BOOL;
  int most =
      CLAMP ((int) sqrt ((double) ts_array_get_numel (array)) * 2, 12, TS_VIEW_HISTOGRAM_BINS);

  *histogram = (TsViewHistogram){ *scale, most, .exact = !sampled };
  if (integers && scale->scaling == TS_SCALING_LINEAR && n_integers >= 1 && n_integers < 1e6) {
    /* Each bin holds as many integers as the next. */
    double width = ceil (n_integers / TS_VIEW_HISTOGRAM_BINS);

    histogram->n_bins = (int) ceil (n_integers / width);
    histogram->scale = ts_value_scale_make (TS_SCALING_LINEAR, first - 0.5,
                                            first - 0.5 + width * histogram->n_bins, NAN);
  }
  for (int i = 0; i <= histogram->n_bins; i++)
    histogram->edges[i] =
        ts_value_scale_get_value (&histogram->scale, (double) i / histogram->n_bins);
  return ts_array_count_bins (counted, part, histogram->edges, histogram->n_bins, histogram->counts,
                              monitor, error);
}
