/* How long a frame takes for a chart of a million points, and for a graph of 2,000 nodes. */
#include "render/chart/chart.h"
#include "render/graph/draw.h"

#include <stdio.h>

#define WIDTH 1200
#define HEIGHT 700
#define N_FRAMES 20

static const char network[] = "def block(h):\n"
                              "    a = linear(layer_norm(h, (8,)), param(randn(8, 8))).gelu()\n"
                              "    return h + linear(a * 0.5, param(randn(8, 8))).tanh()\n"
                              "h = param(randn(4, 8))\n"
                              "for i in range(222):\n    h = block(h)\n"
                              "h.sum()";

static void
time_chart (cairo_t *cr)
{
  g_autoptr (TsCurve) curve = ts_curve_new ();
  TsChart chart = { "Loss", &(TsChartLine){ "run", curve }, 1, .smoothing = 0.95 };

  for (int i = 1; i <= 1000000; i++)
    ts_curve_append (curve, i, 1 / sqrt (i) + g_random_double ());
  ts_chart_draw (cr, &chart, WIDTH, HEIGHT);

  g_autoptr (GTimer) timer = g_timer_new ();
  for (int i = 0; i < N_FRAMES; i++)
    ts_chart_draw (cr, &chart, WIDTH, HEIGHT);
  printf ("chart of a million points: %.1f ms a frame\n",
          g_timer_elapsed (timer, NULL) * 1000 / N_FRAMES);
}

static void
time_graph (cairo_t *cr)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (TsValue) root = ts_script_run (script, "bench", network, NULL);
  g_autoptr (TsTracer) tracer = ts_tracer_new ();
  g_autoptr (TsTrace) trace = ts_tracer_finish (tracer, root->tensor, NULL, NULL);
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (TsDiagram) diagram =
      ts_diagram_new (trace, &(TsGraphOptions){ .unfold_all = true }, NULL, NULL);
  const double zooms[] = { 1, 0.4, HEIGHT / diagram->height };

  printf ("graph of %u nodes: laid out in %.2f s\n", diagram->boxes->len,
          g_timer_elapsed (timer, NULL));
  for (size_t z = 0; z < G_N_ELEMENTS (zooms); z++) {
    g_timer_start (timer);
    for (int i = 0; i < N_FRAMES; i++) {
      cairo_identity_matrix (cr);
      cairo_translate (cr, WIDTH / 2.0, 0);
      cairo_scale (cr, zooms[z], zooms[z]);
      cairo_translate (cr, -ts_diagram_get_box (diagram, 10 * i)->area.x,
                       -ts_diagram_get_box (diagram, 10 * i)->area.y);
      ts_diagram_draw (cr, diagram, &(TsGraphLook){ TS_COLOUR_BY_MEMORY, .selected = -1 });
    }
    printf ("  at zoom %.3f: %.1f ms a frame\n", zooms[z],
            g_timer_elapsed (timer, NULL) * 1000 / N_FRAMES);
  }
}

int
main (void)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (image);

  time_chart (cr);
  time_graph (cr);
  cairo_destroy (cr);
  cairo_surface_destroy (image);
  return 0;
}
