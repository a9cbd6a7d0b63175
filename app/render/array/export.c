#include "render/array/export.h"

#include "render/array/page.h"

bool
ts_export_draw (cairo_t *cr, const TsExport *export, const TsMonitor *monitor, GError **error)
{
  TsViewSpec spec = export->spec;

  if (export->array->element != TS_ELEMENT_NUMBER || ts_array_get_numel (export->array) == 0) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "there is nothing to draw: it %s",
                 export->array->element != TS_ELEMENT_NUMBER ? "holds no numbers" : "is empty");
    return false;
  }
  if (spec.kind->is_table)
    ts_view_spec_set_kind (&spec, export->array, &ts_heatmap_kind);

  g_autoptr (TsArray) slice = ts_view_spec_slice (&spec, export->array);
  TsMeasures measures;
  if (!ts_measure (slice, &spec, false, &measures, monitor, error))
    return false;

  TsPlane plane = ts_plane_make (export->array, &spec);
  TsViewport viewport = export->viewport;
  TsFrame frame = ts_frame_make (&plane, &viewport, export->style, export->size[0], export->size[1],
                                 export->title != NULL ? TS_FIGURE_TITLE_HEIGHT : 0);
  TsColouring colouring = export->colouring != NULL
                              ? *export->colouring
                              : ts_colouring_choose (&spec, export->array, &measures, &measures);
  g_autoptr (TsPicture) picture = NULL;
  TsViewHistogram histogram;
  int64_t pixels[2];

  ts_frame_count_pixels (&frame, MAX (export->resolution, 1), pixels);
  if (spec.kind->is_histogram
      && !ts_view_histogram_count (&histogram, slice, spec.part, &colouring.scale, false, monitor,
                                   error))
    return false;
  if (spec.kind->load != NULL)
    picture = ts_picture_new (&plane, &frame.cells, pixels, &colouring, false,
                              monitor != NULL ? monitor->cancellable : NULL);
  if (!ts_monitor_update (monitor, 1, error) || !ts_array_check (export->array, error))
    return false;

  ts_figure_draw (cr, &(TsFigure){ .plane = &plane,
                                   .frame = &frame,
                                   .colouring = &colouring,
                                   .statistics = &measures.statistics,
                                   .picture = picture,
                                   .histogram = &histogram,
                                   .title = export->title,
                                   .resolution = export->resolution,
                                   .dark = export->dark,
                                   .labels = export->labels });
  return true;
}

typedef struct {
  const TsExport *export;
  const TsMonitor *monitor;
} Drawing;

static bool
draw (cairo_t *cr, gpointer data, GError **error)
{
  const Drawing *drawing = data;

  return ts_export_draw (cr, drawing->export, drawing->monitor, error);
}

static TsPage
make_page (Drawing *drawing)
{
  const TsExport *e = drawing->export;

  return (
      TsPage){ e->size[0],    e->size[1],
               e->resolution, e->style == TS_FRAME_BARE && ts_view_kind_has_colours (e->spec.kind),
               draw,          drawing };
}

cairo_surface_t *
ts_export_image (const TsExport *export, const TsMonitor *monitor, GError **error)
{
  TsPage page = make_page (&(Drawing){ export, monitor });

  return ts_page_to_image (&page, error);
}

bool
ts_export_save (const char *path, const TsExport *export, const TsMonitor *monitor, GError **error)
{
  TsPage page = make_page (&(Drawing){ export, monitor });

  return ts_page_save (&page, path, error);
}
