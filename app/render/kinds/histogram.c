/* How often each value occurs in all of an array. */
#include "render/array/view-kind.h"

#include <glib/gi18n.h>
#include <math.h>

static TsFit
fit (const TsArray *array)
{
  return array->rank > 0 ? TS_FIT_POSSIBLE : TS_FIT_NOT;
}

static void
draw (TsPen *pen, const TsFigure *figure)
{
  const TsViewHistogram *histogram = figure->histogram;
  const TsFrame *frame = figure->frame;
  int64_t most = 1;

  if (histogram == NULL)
    return;
  for (int i = 0; i < histogram->n_bins; i++)
    most = MAX (most, histogram->counts[i]);

  TsValueScale counts = ts_value_scale_make (TS_SCALING_LINEAR, 0, 1.05 * most, NAN);
  double width = frame->extent[0] / histogram->n_bins, gap = width >= 5 ? 1 : 0;

  if (frame->style < TS_FRAME_NONE) {
    g_autofree char *quantity = ts_labels_dup_quantity (figure->labels);

    if (histogram->exact)
      ts_figure_draw_value_axis (pen, figure, &counts, 1, _ ("count"));
    ts_figure_draw_value_axis (pen, figure, &histogram->scale, 0, quantity);
    ts_figure_draw_spines (pen, frame);
  }
  ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, 0), 0.9);
  for (int i = 0; i < histogram->n_bins; i++) {
    /* A single value among millions still gets a bar. */
    double height =
        MAX (ts_value_scale_place (&counts, (double) histogram->counts[i]) * frame->extent[1], 2);

    if (histogram->counts[i] > 0)
      ts_pen_fill (pen, frame->origin[0] + i * width, frame->origin[1] + frame->extent[1] - height,
                   width - gap, height);
  }
}

const TsViewKind ts_histogram_kind = {
  .name = "histogram",
  .label = N_ ("Histogram"),
  .fit = fit,
  .options = TS_OPTION_RANGE,
  .is_chart = true,
  .is_histogram = true,
  .lay_out = ts_frame_lay_out_chart,
  .draw = draw,
};
