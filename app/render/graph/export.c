#include "render/graph/export.h"

#include "render/array/page.h"

#include <math.h>

#define LONGEST_SIDE 32000.0
#define MOST_PIXELS 1e8

typedef struct {
  const TsDiagram *diagram;
  TsGraphLook look;
} Drawing;

bool
ts_graph_can_export (const char *path)
{
  return g_regex_match_simple ("\\.(svg|png|pdf|dot)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool
draw (cairo_t *cr, gpointer data, GError **error)
{
  const Drawing *drawing = data;

  ts_diagram_draw (cr, drawing->diagram, &drawing->look);
  cairo_translate (cr, 8, drawing->diagram->height - 6);
  ts_diagram_draw_legend (cr, drawing->diagram, &drawing->look);
  return true;
}

bool
ts_graph_export (TsTrace *trace, const TsGraphOptions *options, TsColourBy colour_by,
                 const char *path, GCancellable *cancellable, GError **error)
{
  TsGraphOptions light = { options->unfold_all, options->toggled };
  g_autoptr (TsDiagram) diagram = ts_diagram_new (trace, &light, cancellable, error);

  if (!diagram)
    return false;
  if (g_ascii_strcasecmp (strrchr (path, '.') ?: "", ".dot") == 0) {
    g_autofree char *dot = ts_diagram_to_dot (diagram, false);
    return g_file_set_contents (path, dot, -1, error);
  }

  double width = MAX (diagram->width, TS_GRAPH_LEGEND_WIDTH + 16);
  double height = diagram->height + TS_GRAPH_LEGEND_HEIGHT;
  double resolution = MIN (LONGEST_SIDE / MAX (width, height), sqrt (MOST_PIXELS / width / height));
  if (resolution < 1 && g_ascii_strcasecmp (strrchr (path, '.') ?: "", ".png") == 0) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "%s: the graph is %.0f by %.0f pixels, too large for PNG: use SVG or DOT", path,
                 width, height);
    return false;
  }
  return ts_page_save (&(TsPage){ (int) width, (int) height, MIN (2, resolution), .draw = draw,
                                  .data = &(Drawing){ diagram, { colour_by, .selected = -1 } } },
                       path, error);
}
