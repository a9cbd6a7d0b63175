#include "render/array/drawing.h"

#include <math.h>

#define UNITS_PER_INCH 96 /* which makes letters about 8 points */
#define PRINT_DPI 300
#define USUAL_FPS 10
#define MAX_FRAMES 1000000

/* `sides` are in pixels or inches, and the height is 0 if it is not given. */
static bool
parse_size (const char *text, double sides[2])
{
  g_auto (GStrv) parts = g_regex_split_simple ("x(?!$)|×", text, 0, 0);
  double per_inch = 0;

  for (int i = (int) g_strv_length (parts) - 1; i >= 0; i--) {
    per_inch = strstr (parts[i], "mm")   ? 25.4
               : strstr (parts[i], "cm") ? 2.54
               : strstr (parts[i], "in") ? 1
                                         : per_inch;
    sides[i] = g_ascii_strtod (parts[i], NULL) / (per_inch > 0 ? per_inch : 1);
  }
  return per_inch > 0;
}

bool
ts_export_follow_size (TsExport *export, GError **error)
{
  const char *text = export->spec.settings[TS_SET_SIZE];
  double sides[2] = { 0 };
  bool is_physical = text != NULL && parse_size (text, sides);
  double dpi =
      ts_view_setting_get_number (export->spec.settings[TS_SET_DPI], is_physical ? PRINT_DPI : 0);

  /* A bare picture has no text to keep readable, so its units are its pixels. */
  if (text != NULL || dpi > 0)
    export->resolution = dpi > 0 && export->style != TS_FRAME_BARE ? dpi / UNITS_PER_INCH : 1;
  export->dpi = dpi;
  for (int d = 0; d < 2; d++) {
    double pixels = text == NULL ? export->size[d] * MAX (export->resolution, 1)
                                 : sides[d] * (is_physical ? dpi : 1);

    if ((pixels < 1 && !(d == 1 && is_physical && sides[1] == 0)) || pixels > TS_MAX_EXPORT_SIDE) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   "size takes WxH, each from 1 to %d pixels, and “%s” makes %.0f",
                   TS_MAX_EXPORT_SIDE, text ?: export->spec.settings[TS_SET_DPI], pixels);
      return false;
    }
    if (text != NULL)
      export->size[d] =
          export->style == TS_FRAME_BARE ? round (pixels) : pixels / export->resolution;
  }
  return true;
}

bool
ts_export_draw (cairo_t *cr, const TsExport *export, const TsMonitor *monitor, GError **error)
{
  g_auto (TsDrawing) drawing = { 0 };

  return ts_drawing_init (&drawing, export, -1, monitor, error)
         && ts_drawing_make_page (&drawing).draw (cr, &drawing, error);
}

cairo_surface_t *
ts_export_image (const TsExport *export, const TsMonitor *monitor, GError **error)
{
  g_auto (TsDrawing) drawing = { 0 };

  if (!ts_drawing_init (&drawing, export, -1, monitor, error))
    return NULL;

  TsPage page = ts_drawing_make_page (&drawing);
  return ts_page_to_image (&page, error);
}

bool
ts_export_save (const char *path, const TsExport *export, const TsMonitor *monitor, GError **error)
{
  g_auto (TsDrawing) drawing = { 0 };

  if (!ts_drawing_init (&drawing, export, -1, monitor, error))
    return false;

  TsPage page = ts_drawing_make_page (&drawing);
  return ts_page_save (&page, path, error);
}

typedef struct {
  TsDrawing *drawing;
  int axis;
} Animation;

static bool
draw_frame (int64_t frame, uint32_t *pixels, gpointer data, GError **error)
{
  const Animation *animation = data;
  TsPage page = ts_drawing_make_page (animation->drawing);

  animation->drawing->export.spec.index[animation->axis] = frame;
  page.clear = false;

  cairo_surface_t *image = ts_page_to_image (&page, error);
  if (image == NULL)
    return false;
  cairo_surface_flush (image);
  memcpy (pixels, cairo_image_surface_get_data (image),
          (size_t) cairo_image_surface_get_stride (image) * cairo_image_surface_get_height (image));
  cairo_surface_destroy (image);
  return true;
}

static char *
name_frame (const char *path, int64_t frame, int64_t count)
{
  g_autoptr (GRegex) mark = g_regex_new ("%(\\d{0,2})d(?=[^/]*$)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  const char *dot = strrchr (path, '.') ?: path + strlen (path);
  int start = (int) (dot - path), end = start;
  int digits = MAX ((int) log10 ((double) MAX (count - 1, 1)) + 1, 3);

  if (g_regex_match (mark, path, 0, &match)) {
    g_match_info_fetch_pos (match, 0, &start, &end);
    digits = (int) g_ascii_strtoll (path + start + 1, NULL, 10);
  }
  return g_strdup_printf ("%.*s%s%0*" G_GINT64_FORMAT "%s", start, path, start == end ? "-" : "",
                          digits, frame, path + end);
}

bool
ts_export_animate (const char *path, const TsExport *export, int axis, const TsMonitor *monitor,
                   GError **error)
{
  g_autofree char *name = g_ascii_strdown (path, -1);
  g_auto (TsDrawing) drawing = { 0 };

  if (!ts_drawing_init (&drawing, export, axis, monitor, error))
    return false;

  const TsViewSpec *spec = &drawing.export.spec;
  int64_t count = drawing.export.scene->array->shape[axis];
  bool moves = ts_view_spec_has_slider (spec, axis) || spec->kind->has_crosshair;
  if (!moves || ts_axes_get_projection (spec->settings[TS_SET_REDUCE], axis) != TS_PROJECTION_NONE
      || count > MAX_FRAMES) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "axis %d cannot be animated: %s", axis,
                 count > MAX_FRAMES ? "it has more than a million slices"
                                    : "the view shows all of it at once");
    return false;
  }

  TsPage page = ts_drawing_make_page (&drawing);
  if (g_str_has_suffix (name, ".webm")) {
    double rate = ts_view_setting_get_number (spec->settings[TS_SET_FPS], USUAL_FPS);
    TsMovie movie = { ts_page_count_pixels (&page, page.width),
                      ts_page_count_pixels (&page, page.height),
                      count,
                      CLAMP (rate, 0.01, 1000),
                      draw_frame,
                      &(Animation){ &drawing, axis } };

    return ts_movie_save (&movie, path, monitor, error);
  }
  for (int64_t frame = 0; frame < count; frame++) {
    g_autofree char *numbered = name_frame (path, frame, count);

    drawing.export.spec.index[axis] = frame;
    if (!ts_monitor_update (monitor, (double) frame / (double) count, error)
        || !ts_page_save (&page, numbered, error))
      return false;
  }
  return true;
}
