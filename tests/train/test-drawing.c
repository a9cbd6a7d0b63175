/* Charts keep every spike, and graphs fold, lay out and export. */
#include "render/chart/chart.h"
#include "render/graph/draw.h"
#include "train/fixture.h"

#include <locale.h>

static void
test_extents (void)
{
  g_autoptr (TsCurve) curve = ts_curve_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (0);

  for (int i = 0; i < 9000; i++)
    ts_curve_append (curve, 2 * i, i % 1000 == 7 ? NAN : g_rand_double_range (random, -1, 1));
  for (int round = 0; round < 300; round++) {
    guint first = g_rand_int_range (random, 0, 9000),
          end = g_rand_int_range (random, (int) first, 9001);
    TsExtent fast = ts_curve_measure (curve, first, end), slow = TS_NO_EXTENT;

    for (guint i = first; i < end; i++)
      ts_extent_add (&slow, ts_curve_get_y (curve, i));
    g_assert_cmpmem (&fast, sizeof fast, &slow, sizeof slow);
    g_assert_cmpuint (ts_curve_find_nearest (curve, 2 * first + 0.9), ==, first);
  }
}

static void
test_smoothing (void)
{
  g_autoptr (TsCurve) curve = ts_curve_new ();

  ts_curve_append (curve, 1, 4);
  g_assert_cmpfloat (ts_curve_get_y (ts_curve_get_smoothed (curve, 0.5), 0), ==, 4);

  /* A line stays itself up to its last point, also as it grows. */
  for (int i = 2; i <= 3000; i++) {
    ts_curve_append (curve, i, i == 1500 ? NAN : 3 + i);
    if (i % 700 == 0)
      g_assert_cmpfloat_with_epsilon (ts_curve_get_y (ts_curve_get_smoothed (curve, 0.95), i - 1),
                                      3 + i, 1e-4);
  }
  g_assert_cmpfloat_with_epsilon (ts_curve_get_y (ts_curve_get_smoothed (curve, 0.95), 1502), 1506,
                                  1e-4);
  g_assert_cmpuint (ts_curve_get_length (ts_curve_get_gaps (curve)), ==, 1);

  /* A jump is half done where it happens, and noise is gone. */
  g_autoptr (TsCurve) jump = ts_curve_new ();
  for (int i = 0; i < 1000; i++)
    ts_curve_append (jump, i, (i >= 500) + (i % 2 ? 0.3 : -0.3));
  g_assert_cmpfloat_with_epsilon (ts_curve_get_y (ts_curve_get_smoothed (jump, 0.95), 500), 0.5,
                                  0.04);
  g_assert_cmpfloat_with_epsilon (ts_curve_get_y (ts_curve_get_smoothed (jump, 0.95), 800), 1,
                                  0.01);
}

static bool
is_inked (cairo_surface_t *image, double x, double y)
{
  const uint8_t *row =
      cairo_image_surface_get_data (image) + (ptrdiff_t) y * cairo_image_surface_get_stride (image);

  return ((const uint32_t *) row)[(int) x] >> 24 > 0x30;
}

static void
test_spike_in_a_million (void)
{
  g_autoptr (TsCurve) curve = ts_curve_new ();

  for (int i = 1; i <= 1000000; i++)
    ts_curve_append (curve, i, i == 345678 ? 100 : i == 700001 ? 0.01 : 1);
  for (int variant = 0; variant < 4; variant++) {
    cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 600, 300);
    cairo_t *cr = cairo_create (image);
    TsChart chart = { "Loss", &(TsChartLine){ "run", curve }, 1, .log_scale = variant % 2,
                      .smoothing = variant < 2 ? 0 : 0.99 };
    TsChartFrame frame = ts_chart_draw (cr, &chart, 600, 300);
    double x = ts_chart_frame_to_x (&frame, 345678), y = ts_chart_frame_to_y (&frame, 97);

    cairo_surface_flush (image);
    g_assert_true (is_inked (image, x, y));
    g_assert_false (is_inked (image, x + 5, y));
    g_assert_true (!chart.log_scale
                   || is_inked (image, ts_chart_frame_to_x (&frame, 700001),
                                ts_chart_frame_to_y (&frame, 0.011)));
    cairo_destroy (cr);
    cairo_surface_destroy (image);
  }
}

static void
test_awkward_curves (void)
{
  static const double cases[][3] = {
    { 0, 0, 0 }, { NAN, INFINITY, NAN }, { -1e308, 1e308, 0 }, { 5e-324, 0, -1 }
  };

  for (size_t i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsCurve) curve = ts_curve_new ();
    cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 200, 100);
    cairo_t *cr = cairo_create (image);

    for (int k = 0; k < 3; k++)
      ts_curve_append (curve, k + 1, cases[i / 2][k]);
    TsChartFrame frame =
        ts_chart_draw (cr,
                       &(TsChart){ "<b>", &(TsChartLine){ "&", curve }, 1, .log_scale = i % 2,
                                   .smoothing = 0.5, .hover = 2 },
                       200, 100);
    g_assert_cmpfloat (frame.scale.low, <, frame.scale.high);
    g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_destroy (cr);
    cairo_surface_destroy (image);
  }
}

static TsTrace *
trace_script (const char *text, const char *name)
{
  g_autoptr (TsTensor) root = evaluate_tensor (text);
  g_autoptr (TsTracer) tracer = ts_tracer_new ();

  ts_tracer_name (tracer, name, root);
  return ts_tracer_finish (tracer, root, NULL, NULL);
}

static void
assert_tidy (const TsDiagram *diagram)
{
  for (int i = 0; i < (int) diagram->boxes->len; i++) {
    const cairo_rectangle_t *area = &ts_diagram_get_box (diagram, i)->area;

    g_assert_cmpint (ts_diagram_find_box (diagram, area->x + 1, area->y + 1), ==, i);
    g_assert_cmpfloat (area->y + area->height, <, diagram->height);
  }
  for (guint i = 0; i < diagram->links->len; i++) {
    const TsLink *link = &g_array_index (diagram->links, TsLink, i);
    g_assert_cmpuint (link->points->len, >=, 8);
  }
}

static void
test_folding (void)
{
  g_autoptr (TsTrace) trace =
      trace_script ("def inner(h):\n    return h.sin().cos() * param(ones(2))\n"
                    "def block(h, i):\n    return inner(h) + sqrt(h * 0 + 7 - i)\n"
                    "def net(h):\n    for i in range(9):\n        h = block(h, i)\n    return h\n"
                    "net(param(ones(2)))",
                    "out");
  g_autoptr (TsDiagram) folded = ts_diagram_new (trace, &(TsGraphOptions){ 0 }, NULL, NULL);
  g_autoptr (TsDiagram) opened = ts_diagram_new (
      trace, &(TsGraphOptions){ .toggled = (const char *[]){ "net[0]/block[3]", NULL } }, NULL,
      NULL);
  g_autoptr (TsDiagram) whole =
      ts_diagram_new (trace, &(TsGraphOptions){ .unfold_all = true }, NULL, NULL);

  g_assert_cmpuint (folded->boxes->len, ==, 9);
  g_assert_cmpuint (opened->boxes->len, ==, 8 + 6);
  g_assert_cmpuint (whole->boxes->len, ==, trace->n_vertices);
  g_assert_cmpstr (ts_diagram_get_box (folded, 8)->title, ==, "block[8]");
  g_assert_cmpint (ts_diagram_get_box (folded, 8)->n_operations, ==, 8);
  g_assert_true (ts_diagram_get_box (folded, 8)->value_nan);
  g_assert_false (ts_diagram_get_box (folded, 7)->value_nan);
  g_assert_cmpint (ts_diagram_find_neighbour (folded, 4, 0, -1), ==, 3);
  assert_tidy (folded);
  assert_tidy (opened);
  assert_tidy (whole);
}

static void
test_long_links (void)
{
  g_autoptr (TsTrace) trace =
      trace_script ("h = w = param(ones(2))\nfor i in range(200):\n    h = (h * w).tanh()\nh", "h");
  g_autoptr (TsDiagram) diagram = ts_diagram_new (trace, &(TsGraphOptions){ 0 }, NULL, NULL);

  g_assert_cmpuint (diagram->boxes->len, ==, 401);
  g_assert_cmpuint (diagram->links->len, ==, 599);
  assert_tidy (diagram);
}

static void
test_too_many_nodes (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTrace) trace =
      trace_script ("h = param(ones(1))\nfor i in range(6000):\n    h = h + 1\nh", "h");

  g_assert_null (ts_diagram_new (trace, &(TsGraphOptions){ 0 }, NULL, &error));
  assert_contains (error->message, "6001 nodes");
}

static void
test_names_stay_text (void)
{
  g_autoptr (TsTrace) trace = trace_script ("param(ones(2)).exp()", "a\"]; b -> c [\\N&lt;");
  g_autoptr (TsDiagram) diagram = ts_diagram_new (trace, &(TsGraphOptions){ 0 }, NULL, NULL);
  g_autofree char *dot = ts_diagram_to_dot (diagram, false);

  assert_contains (dot, "label=\"exp\\na\\\"]; b -> c [\\\\N&amp;lt;\\n2\"");
}

/* The C library counts the changes of the process's locale. */
extern int locale_changes __asm__("_nl_msg_cat_cntr");

static void
test_locale_is_left_alone (void)
{
  g_assert_nonnull (setlocale (LC_NUMERIC, "C.UTF-8"));

  int before = locale_changes;
  test_folding ();
  g_assert_cmpint (locale_changes, ==, before);
  g_assert_nonnull (setlocale (LC_NUMERIC, "C"));
  g_assert_cmpint (locale_changes, >, before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chart/extents", test_extents);
  g_test_add_func ("/chart/smoothing", test_smoothing);
  g_test_add_func ("/chart/spike-in-a-million", test_spike_in_a_million);
  g_test_add_func ("/chart/awkward-curves", test_awkward_curves);
  g_test_add_func ("/graph/folding", test_folding);
  g_test_add_func ("/graph/long-links", test_long_links);
  g_test_add_func ("/graph/locale-is-left-alone", test_locale_is_left_alone);
  g_test_add_func ("/graph/too-many-nodes", test_too_many_nodes);
  g_test_add_func ("/graph/names-stay-text", test_names_stay_text);
  return g_test_run ();
}
