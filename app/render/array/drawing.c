#include "render/array/drawing.h"

#include "render/array/table.h"
#include "render/scene/prepare.h"

#include <math.h>

#define PADDING 4
#define VECTOR_RESOLUTION 3
#define MAX_VECTOR_PIXELS 2e7
#define USUAL_HEIGHT 0.72 /* of the width */
#define MOST_HEIGHT 1.3

static char *
name_axis (const TsScene *scene, int axis)
{
  return g_strdup (ts_labels_get_name (scene->labels, axis)) ?: g_strdup_printf ("axis %d", axis);
}

static GString *
append_place (GString *text, const TsScene *scene, const TsViewSpec *spec, int axis)
{
  g_autofree char *name = name_axis (scene, axis);
  g_autofree char *position = ts_labels_dup_position (scene->labels, axis, spec->index[axis])
                                  ?: g_strdup_printf ("%" G_GINT64_FORMAT, spec->index[axis]);

  g_string_append_printf (text, ", %s = %s", name, position);
  return text;
}

static const char *
get_title (const TsDrawing *drawing, char **made)
{
  const TsExport *e = &drawing->export;
  const char *own = e->spec.settings[TS_SET_TITLE], *title = own ?: e->title;

  if (title == NULL && e->name != NULL)
    title = *made = ts_describe_view (e->name, e->scene, &e->spec);
  if (e->style != TS_FRAME_FULL || title == NULL || title[strspn (title, " ")] == '\0')
    return NULL;
  if (own != NULL && drawing->animated >= 0)
    title = *made = g_string_free (
        append_place (g_string_new (own), e->scene, &e->spec, drawing->animated), FALSE);
  return title;
}

char *
ts_describe_view (const char *name, const TsScene *scene, const TsViewSpec *spec)
{
  g_autoptr (GString) places = g_string_new (NULL);
  g_autoptr (GString) projections = g_string_new (NULL);
  g_autofree char *slice = ts_view_spec_describe_slice (spec, scene->array);
  const char *lines = spec->settings[TS_SET_REDUCE];
  int projected[TS_MAX_RANK], count = ts_axes_list (lines, projected);
  bool are_known = true;

  for (int i = 0; i < count; i++) {
    g_autofree char *over = name_axis (scene, projected[i]);

    g_string_append_printf (projections, ", %s over %s",
                            ts_projection_names[ts_axes_get_projection (lines, projected[i])],
                            over);
  }
  for (int axis = 0; axis < scene->array->rank; axis++)
    if (scene->array->shape[axis] > 1 && ts_view_spec_has_slider (spec, axis)
        && ts_axes_get_projection (lines, axis) == TS_PROJECTION_NONE) {
      append_place (places, scene, spec, axis);
      are_known &= ts_labels_get_name (scene->labels, axis) != NULL;
    }
  return g_strconcat (name, are_known ? places->str : slice, projections->str, NULL);
}

static TsFigure
make_figure (const TsDrawing *drawing, const TsPlane *plane, const TsFrame *frame)
{
  const TsExport *e = &drawing->export;

  return (TsFigure){ .plane = plane,
                     .frame = frame,
                     .colouring = &drawing->colouring,
                     .statistics = &drawing->measures.statistics,
                     .font_family = e->spec.settings[TS_SET_FONT],
                     .resolution = plane->resolution,
                     .dark = e->dark,
                     .labels = e->scene->labels,
                     .is_print = e->style != TS_FRAME_NONE,
                     .above = drawing->above };
}

static TsFrame
lay_out (const TsDrawing *drawing, const TsPlane *plane, bool has_title)
{
  const TsExport *e = &drawing->export;
  TsViewport viewport = e->viewport;

  return e->spec.kind->lay_out (plane, &viewport,
                                &(TsFrameRoom){ e->style, e->size[0], e->size[1],
                                                has_title ? TS_FIGURE_TITLE_HEIGHT : 0,
                                                drawing->has_margins ? &drawing->margins : NULL });
}

static bool
count_bins (const TsDrawing *drawing, TsViewHistogram *histogram, GError **error)
{
  const TsExport *e = &drawing->export;

  return !e->spec.kind->is_histogram
         || ts_view_histogram_count (histogram, e->scene->array, e->spec.part,
                                     &drawing->colouring.scale, false, drawing->monitor, error);
}

/* Draws the figure without its picture, and sees how far its labels reach round the plot. */
static TsFrame
measure_margins (TsDrawing *drawing, const TsPlane *plane, bool has_title)
{
  cairo_surface_t *record = cairo_recording_surface_create (CAIRO_CONTENT_COLOR_ALPHA, NULL);
  cairo_t *cr = cairo_create (record);
  TsFrame frame = lay_out (drawing, plane, has_title);
  TsFigure figure = make_figure (drawing, plane, &frame);
  double start[2], size[2];

  figure.histogram = &drawing->histogram;
  ts_figure_draw (cr, &figure);
  cairo_destroy (cr);
  cairo_recording_surface_ink_extents (record, &start[0], &start[1], &size[0], &size[1]);
  cairo_surface_destroy (record);
  for (int d = 0; d < 2; d++) {
    double before = frame.origin[d] - start[d];
    double after = start[d] + size[d] - frame.origin[d] - frame.extent[d] - frame.beyond;
    TsMargins *m = &drawing->margins;

    /* The ticks change with the plot's size, so a second look can only widen them. */
    m->before[d] = MAX (size[d] > 0 ? ceil (MAX (before, 0)) + PADDING : PADDING, m->before[d]);
    m->after[d] = MAX (size[d] > 0 ? ceil (MAX (after, 0)) + PADDING : PADDING, m->after[d]);
  }
  drawing->above = drawing->margins.before[1] - PADDING;
  drawing->has_margins = true;
  return lay_out (drawing, plane, has_title);
}

/* Without a height, the page ends where the plot does, unless that would make it very tall. */
static void
fit_page (TsDrawing *drawing)
{
  TsExport *e = &drawing->export;
  TsPlane plane = ts_plane_make_in (e->scene, &e->spec);
  g_autofree char *made = NULL;
  bool has_title = get_title (drawing, &made) != NULL, needs_height = e->size[1] == 0;
  double aspect = ts_plane_get_aspect (&plane) * (double) plane.size[1] / (double) plane.size[0];
  bool has_shape = ts_frame_keeps_aspect (&plane) && e->viewport.zoom == 0;

  if (needs_height)
    e->size[1] =
        round (e->size[0] * (e->style == TS_FRAME_BARE && has_shape ? aspect : USUAL_HEIGHT));
  e->size[1] = CLAMP (e->size[1], 1e-3, TS_MAX_EXPORT_SIDE);
  if (e->style != TS_FRAME_FULL || e->spec.kind->is_table
      || ts_array_get_numel (e->scene->array) == 1)
    return;
  if (needs_height && has_shape && aspect > 0.4 && aspect < 3)
    e->size[1] = round (e->size[0] * MIN (aspect + 0.3, MOST_HEIGHT));
  measure_margins (drawing, &plane, has_title);
  /* The first plot is small, and an upright label may have reached above it. */
  drawing->margins.before[1] = PADDING;

  TsFrame frame = measure_margins (drawing, &plane, has_title);
  if (needs_height)
    e->size[1] = frame.extent[1] + frame.beyond + drawing->margins.before[1]
                 + drawing->margins.after[1] + (has_title ? TS_FIGURE_TITLE_HEIGHT : 0);
}

static bool
choose_colours (TsDrawing *drawing, int animated, GError **error)
{
  const TsExport *e = &drawing->export;
  TsArray *array = e->scene->array;
  g_autoptr (TsArray) slice = ts_array_ref (array);

  for (int axis = 0; axis < array->rank; axis++)
    if (axis != animated && ts_view_spec_picks_one (&e->spec, array, axis)) {
      g_autoptr (TsArray) wider = slice;

      slice = ts_array_slice (wider, axis, e->spec.index[axis], 1, 1);
    }
  if (!e->spec.kind->is_cloud
      && !ts_measure (slice, &e->spec, false, &drawing->measures, drawing->monitor, error))
    return false;
  drawing->colouring =
      e->colouring != NULL
          ? *e->colouring
          : ts_scene_choose_colouring (e->scene, &e->spec, &drawing->measures, &drawing->measures);
  return true;
}

bool
ts_drawing_init (TsDrawing *drawing, const TsExport *export, int animated, const TsMonitor *monitor,
                 GError **error)
{
  TsExport *e = &drawing->export;
  TsArray *array = export->scene != NULL ? export->scene->array : export->array;
  bool is_table = export->spec.kind->is_table && export->style == TS_FRAME_FULL;

  *drawing = (TsDrawing){ *export, .animated = animated, .monitor = monitor };
  e->scene = export->scene != NULL ? ts_scene_ref (export->scene) : NULL;
  if ((array->element != TS_ELEMENT_NUMBER && !is_table) || ts_array_get_numel (array) == 0) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "there is nothing to draw: it %s",
                 array->element != TS_ELEMENT_NUMBER ? "holds no numbers" : "is empty");
    return false;
  }
  if (e->spec.kind->is_table && !is_table)
    ts_view_spec_set_kind (&e->spec, array, &ts_heatmap_kind);
  if (e->scene == NULL)
    e->scene = ts_scene_prepare (&(TsSceneOrder){ array, e->labels, e->spec }, monitor, error);
  if (e->scene == NULL)
    return false;
  ts_scene_adapt_spec (e->scene, &e->spec);
  for (int axis = 0; axis < array->rank; axis++)
    e->spec.index[axis] = MIN (e->spec.index[axis], e->scene->array->shape[axis] - 1);
  if (!is_table
      && (!choose_colours (drawing, animated, error)
          || !count_bins (drawing, &drawing->histogram, error)))
    return false;
  fit_page (drawing);
  return true;
}

void
ts_drawing_clear (TsDrawing *drawing)
{
  g_clear_pointer (&drawing->export.scene, ts_scene_unref);
}

static bool
draw_table (cairo_t *cr, const TsDrawing *drawing, const TsPlane *plane, GError **error)
{
  const TsExport *e = &drawing->export;
  g_auto (TsPen) pen = ts_pen_make (cr, e->spec.settings[TS_SET_FONT], e->dark);
  const char *title = e->spec.settings[TS_SET_TITLE];
  double top = title != NULL ? TS_FIGURE_TITLE_HEIGHT + PADDING : 0, first[2];

  for (int d = 0; d < 2; d++)
    first[d] = floor (CLAMP (e->viewport.centre[d], 0, 1) * (double) plane->size[d] + 1e-6);

  TsTableBlock block = {
    *plane, ts_table_make_frame (plane, 0, first, e->size[0], e->size[1] - top).cells
  };
  ts_plane_hold (&block.plane);
  ts_table_block_read (&block);

  TsFrame frame = ts_table_make_frame (plane, block.longest, first, e->size[0], e->size[1] - top);
  ts_pen_set_font (&pen, 13, true);
  ts_pen_use_ink (&pen, 1);
  ts_pen_write (&pen, title ?: "", e->size[0] / 2, top / 2, 0.5, 0.5, e->size[0]);
  cairo_translate (cr, 0, top);
  ts_table_draw (&pen, &(TsTable){ plane, &frame, &block });
  ts_table_block_clear (&block);
  return ts_array_check (plane->array, error);
}

static bool
draw (cairo_t *cr, gpointer data, GError **error)
{
  const TsDrawing *drawing = data;
  const TsExport *e = &drawing->export;
  const TsMonitor *quiet = TS_MONITOR (ts_monitor_get_cancellable (drawing->monitor));
  TsPlane plane = ts_plane_make_in (e->scene, &e->spec);
  g_autofree char *made = NULL;
  const char *title = get_title (drawing, &made);
  g_autoptr (TsPicture) picture = NULL;
  TsStatistics statistics = drawing->measures.statistics;
  int64_t pixels[2];

  if (e->spec.kind->is_table)
    return draw_table (cr, drawing, &plane, error);
  plane.resolution = e->resolution > 0 ? e->resolution : 1;
  if (ts_draws_vectors (cr) && e->dpi == 0 && e->style != TS_FRAME_BARE)
    plane.resolution =
        CLAMP (floor (sqrt (MAX_VECTOR_PIXELS / e->size[0] / e->size[1])), 1, VECTOR_RESOLUTION);

  TsFrame frame = lay_out (drawing, &plane, title != NULL);
  TsFigure figure = make_figure (drawing, &plane, &frame);
  ts_frame_count_pixels (&frame, plane.resolution, pixels);
  if (e->spec.kind->load != NULL)
    picture = ts_picture_new (&plane, &frame.cells, pixels, &drawing->colouring, false,
                              quiet->cancellable);

  /* A frame's legend counts its own bad values. */
  g_autoptr (TsArray) slice = ts_view_spec_slice (&e->spec, e->scene->array);
  if ((drawing->animated >= 0 && statistics.nan + statistics.posinf + statistics.neginf > 0
       && !ts_array_get_statistics (slice, e->spec.part, &statistics, quiet, error))
      || !ts_monitor_update (quiet, 1, error) || !ts_scene_verify (e->scene, error)
      || !ts_array_check (e->scene->array, error))
    return false;

  figure.statistics = &statistics;
  figure.picture = picture;
  figure.histogram = &drawing->histogram;
  figure.title = title;
  ts_figure_draw (cr, &figure);
  return true;
}

TsPage
ts_drawing_make_page (TsDrawing *drawing)
{
  const TsExport *e = &drawing->export;

  return (TsPage){
    e->size[0],    e->size[1],
    e->resolution, e->style == TS_FRAME_BARE && (e->spec.kind->options & TS_OPTION_SHRINK) != 0,
    draw,          drawing,
    e->dpi
  };
}
