#include "formats/fixtures.h"
#include "render/array/export.h"
#include "render/array/thumbnail.h"

#define SIDE 1000
#define ODD_ROW 333
#define ODD_COLUMN 778
#define ODD_AT (ODD_ROW * SIDE + ODD_COLUMN)
#define VIRIDIS_LOW 0x440154
#define VIRIDIS_HIGH 0xFDE725

typedef cairo_surface_t Image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Image, cairo_surface_destroy)

static Image *
render (TsArray *array, TsViewSpec spec, int width, int height)
{
  TsExport export = { array, spec, .style = TS_FRAME_BARE, .size = { width, height } };

  return ts_export_image (&export, NULL, NULL);
}

static uint32_t
get_pixel (Image *image, int x, int y)
{
  return ((uint32_t *) cairo_image_surface_get_data (
      image))[y * cairo_image_surface_get_width (image) + x];
}

static int
count_pixels (Image *image, uint32_t colour)
{
  int count = 0;

  for (int y = 0; y < cairo_image_surface_get_height (image); y++)
    for (int x = 0; x < cairo_image_surface_get_width (image); x++)
      count += get_pixel (image, x, y) == (0xFF000000 | colour);
  return count;
}

static TsViewSpec
grey (TsArray *array, double low, double high)
{
  TsViewSpec spec = ts_view_spec_choose (array);

  spec.colormap = TS_COLORMAP_GRAY;
  spec.range = TS_RANGE_FIXED;
  spec.low = low;
  spec.high = high;
  return spec;
}

static void
test_cells (void)
{
  g_autoptr (TsArray) array =
      make_array (TS_FLOAT32, TS_INTS (2, 3), VALUES (1, 5, NAN, INFINITY, -INFINITY, 3));
  g_autoptr (Image) image = render (array, ts_view_spec_choose (array), 30, 14);
  const uint32_t colours[] = { VIRIDIS_LOW, VIRIDIS_HIGH, TS_NAN_COLOUR, 0xFF2000,
                               TS_NEGINF_COLOUR };

  for (int i = 0; i < 5; i++) {
    g_assert_cmphex (get_pixel (image, i % 3 * 10, i / 3 * 7), ==, 0xFF000000 | colours[i]);
    g_assert_cmpint (count_pixels (image, colours[i]), ==, 70);
  }
}

static void
test_lone_values_survive (void)
{
  const struct {
    float value;
    uint32_t colour;
  } odd[] = { { NAN, TS_NAN_COLOUR },
              { INFINITY, TS_POSINF_COLOUR },
              { -INFINITY, TS_NEGINF_COLOUR },
              { 15, 0xFFFFFF },
              { -15, 0 } };
  const int sizes[][2] = { { 7, 3 }, { 100, 100 }, { 333, 171 }, { 700, 999 } };
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), noise);
  g_autoptr (TsArray) turned = ts_array_permute (array, (const int[]){ 1, 0 });

  for (size_t i = 0; i < G_N_ELEMENTS (odd); i++)
    for (size_t j = 0; j < G_N_ELEMENTS (sizes); j++) {
      int width = sizes[j][0], height = sizes[j][1];
      bool fortran = (i + j) % 2 == 1;

      ((float *) array->data)[ODD_AT] = odd[i].value;

      g_autoptr (Image) image =
          render (fortran ? turned : array, grey (array, -15, 15), width, height);
      g_assert_cmpint (count_pixels (image, odd[i].colour), ==, 1);
      g_assert_cmphex (get_pixel (image, (fortran ? ODD_ROW : ODD_COLUMN) * width / SIDE,
                                  (fortran ? ODD_COLUMN : ODD_ROW) * height / SIDE),
                       ==, 0xFF000000 | odd[i].colour);
    }
}

static double
noisy_ramp (int64_t i)
{
  return (double) (i % SIDE) / SIDE + 0.05 * noise (i);
}

static double
checks (int64_t i)
{
  return (double) ((i + i / SIDE) % 2);
}

static void
test_ordinary_data_keeps_its_look (void)
{
  g_autoptr (TsArray) ramp = generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), noisy_ramp);
  g_autoptr (TsArray) board = generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), checks);
  g_autoptr (Image) of_ramp = render (ramp, grey (ramp, 0, 1), 100, 100);
  g_autoptr (Image) of_board = render (board, grey (board, 0, 1), 100, 100);
  int astray = 0;

  for (int y = 0; y < 100; y++)
    for (int x = 0; x < 100; x++)
      astray += fabs ((get_pixel (of_ramp, x, y) & 0xFF) - 2.55 * (x + 0.5)) > 8;
  g_assert_cmpint (astray, <=, 1);
  g_assert_cmpint (count_pixels (of_board, 0x808080), ==, 100 * 100);
}

static double
wide_above_narrow (int64_t i)
{
  return noise (i) * (i < SIDE * SIDE / 2 ? 3 : 1);
}

static double
noise_beside_a_slope (int64_t i)
{
  return i % SIDE < SIDE / 4 ? noise (i) : 2.0 * (double) (i % SIDE) / SIDE;
}

/* How far the blue of some rows' first pixels lies from `middle`, on average. */
static double
measure_depth (Image *image, int first_row, int n_rows, int width, int middle)
{
  double sum = 0;

  for (int i = 0; i < n_rows * width; i++)
    sum += abs ((int) (get_pixel (image, i % width, first_row + i / width) & 0xFF) - middle);
  return sum / (n_rows * width);
}

static void
test_weights_show_their_size (void)
{
  g_autoptr (TsArray) weights =
      generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), wide_above_narrow);
  g_autoptr (TsArray) mixed =
      generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), noise_beside_a_slope);
  TsViewSpec spec = grey (weights, -12.8, 12.8);
  g_autoptr (Image) image = render (weights, spec, 100, 100);
  g_autoptr (Image) of_mixed = render (mixed, spec, 100, 100);
  g_autoptr (Image) thumbnail = ts_thumbnail_new (weights, NULL, 32, 32, false);

  /* The largest of 100 normal values is about 2.5 deviations, and here a unit is 10 levels. */
  g_assert_cmpfloat_with_epsilon (measure_depth (image, 0, 50, 100, 128), 77, 5);
  g_assert_cmpfloat_with_epsilon (measure_depth (image, 50, 50, 100, 128), 26, 2);
  g_assert_cmpfloat_with_epsilon (measure_depth (of_mixed, 0, 100, 25, 128), 10, 1);
  g_assert_cmpint (get_pixel (of_mixed, 75, 50) & 0xFF, ==, 128 + 15);
  g_assert_cmpfloat (measure_depth (thumbnail, 2, 12, 32, 221), >,
                     2 * measure_depth (thumbnail, 18, 12, 32, 221));

  spec.shrink = TS_SHRINK_MEAN;

  g_autoptr (Image) of_means = render (weights, spec, 100, 100);
  g_assert_cmpfloat (measure_depth (of_means, 0, 50, 100, 128), <, 4);
}

static double
spiked_ramp (int64_t i)
{
  return i == ODD_AT ? 1e9 : (double) (i % SIDE);
}

static void
test_spike_does_not_flatten_the_rest (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), spiked_ramp);
  TsViewSpec spec = ts_view_spec_choose (array);

  spec.colormap = TS_COLORMAP_GRAY;

  g_autoptr (Image) image = render (array, spec, 100, 100);
  g_assert_cmpint (count_pixels (image, 0xFFFFFF), ==, 1);
  g_assert_cmpint (get_pixel (image, 0, 0) & 0xFF, <, 5);
  g_assert_cmpint (get_pixel (image, 99, 0) & 0xFF, >, 160);
}

static void
test_marks_name_their_cell (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), spiked_ramp);
  TsViewSpec spec = ts_view_spec_choose (array);
  TsPlane plane = ts_plane_make (array, &spec);
  TsColouring colouring = { ts_value_scale_make (TS_SCALING_LINEAR, 0, 2000, NAN),
                            TS_COLORMAP_GRAY };
  g_autoptr (TsPicture) picture = ts_picture_new (&plane, &(TsCells){ .count = { SIDE, SIDE } },
                                                  (int64_t[]){ 90, 90 }, &colouring, false, NULL);

  g_assert_cmpuint (picture->marks->len, ==, 1);
  g_assert_true (ts_ints_equal ((TsInts){ g_array_index (picture->marks, TsMark, 0).cell, 2 },
                                TS_INTS (ODD_COLUMN, ODD_ROW)));
}

static guint
count_marks (double (*value) (int64_t))
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (SIDE, SIDE), value);
  TsViewSpec spec = ts_view_spec_choose (array);
  TsPlane plane = ts_plane_make (array, &spec);
  TsMeasures measures;

  g_assert_true (ts_measure (array, &spec, false, &measures, NULL, NULL));

  TsColouring colouring = ts_colouring_choose (&spec, array, &measures, &measures);
  g_autoptr (TsPicture) picture = ts_picture_new (&plane, &(TsCells){ .count = { SIDE, SIDE } },
                                                  (int64_t[]){ 500, 500 }, &colouring, false, NULL);
  return picture->marks->len;
}

static double
log_normal (int64_t i)
{
  return exp (1.2 * noise (i));
}

static double
long_tailed (int64_t i)
{
  double a = noise (i + SIDE * SIDE), b = noise (i + 2 * SIDE * SIDE),
         c = noise (i + 3 * SIDE * SIDE);

  return noise (i) / sqrt (a * a + b * b + c * c);
}

static double
spiked_log_normal (int64_t i)
{
  return i == ODD_AT ? 1e6 : log_normal (i);
}

/* Its rim leaves one bright cell in some pixels. */
static double
disc (int64_t i)
{
  return (hypot (i % SIDE - 300.0, (int) (i / SIDE) - 300.0) < 9.1) + 0.01 * noise (i);
}

static void
test_rings_are_for_lone_values (void)
{
  g_assert_cmpuint (count_marks (log_normal), ==, 0);
  g_assert_cmpuint (count_marks (long_tailed), ==, 0);
  g_assert_cmpuint (count_marks (disc), ==, 0);
  g_assert_cmpuint (count_marks (spiked_log_normal), ==, 1);
}

static void
test_lopsided_values_keep_their_range (void)
{
  g_autoptr (TsArray) array = make_array (TS_FLOAT64, TS_INTS (2, 2), VALUES (-2, 0, 28, 9));
  TsViewSpec spec = ts_view_spec_choose (array);
  TsMeasures measures;

  g_assert_true (ts_measure (array, &spec, false, &measures, NULL, NULL));

  TsColouring colouring = ts_colouring_choose (&spec, array, &measures, &measures);
  g_assert_true (colouring.colormap == TS_COLORMAP_VIRIDIS && colouring.scale.low == -2);
}

static void
test_two_signs_centre_on_zero (void)
{
  g_autoptr (TsArray) array = make_array (TS_FLOAT64, TS_INTS (2, 2), VALUES (-1, 0, 4, 2));
  TsViewSpec spec = ts_view_spec_choose (array);
  TsMeasures measures;

  g_assert_true (ts_measure (array, &spec, false, &measures, NULL, NULL));

  TsColouring colouring = ts_colouring_choose (&spec, array, &measures, &measures);
  g_assert_true (ts_colormap_is_diverging (colouring.colormap));
  g_assert_cmpfloat (ts_value_scale_place (&colouring.scale, 0), ==, 0.5);
  g_assert_cmpfloat (colouring.scale.high, ==, 4);
}

static void
test_colour_images (void)
{
  const double values[] = { 255, 0, 0, 0, 255, 0, 0, 0, 255, 10, 20, 30 };
  g_autoptr (TsArray) last = make_array (TS_UINT8, TS_INTS (2, 2, 3), values);
  g_autoptr (TsArray) first = ts_array_permute (last, (const int[]){ 2, 0, 1 });

  for (int i = 0; i < 2; i++) {
    g_autoptr (Image) image =
        render (i == 0 ? last : first, ts_view_spec_choose (i == 0 ? last : first), 2, 2);

    g_assert_cmphex (get_pixel (image, 1, 0), ==, 0xFF00FF00);
    g_assert_cmphex (get_pixel (image, 1, 1), ==, 0xFF0A141E);
  }
}

static void
test_views_suit_shapes (void)
{
  const struct {
    TsDType dtype;
    TsInts shape;
    const char *kind;
    int axes[TS_N_ROLES];
  } cases[] = {
    { TS_FLOAT32, TS_INTS (1, 768), "line", { -1, 1, -1, -1, -1 } },
    { TS_FLOAT32, TS_INTS (5000, 2), "line", { 1, 0, -1, -1, -1 } },
    { TS_FLOAT32, TS_INTS (128, 64, 1, 1), "heatmap", { 0, 1, -1, -1, -1 } },
    { TS_FLOAT64, TS_INTS (2, 5, 100, 100), "heatmap", { 2, 3, -1, -1, -1 } },
    { TS_UINT8, TS_INTS (1, 100, 100), "image", { 1, 2, -1, -1, -1 } },
    { TS_UINT8, TS_INTS (100, 100, 4), "image", { 0, 1, 2, -1, -1 } },
    { TS_UINT8, TS_INTS (100, 28, 28), "grid", { 1, 2, -1, 0, -1 } },
    { TS_FLOAT32, TS_INTS (64, 3, 7, 7), "grid", { 2, 3, 1, 0, -1 } },
    { TS_FLOAT32, TS_INTS (64, 32, 3, 3), "grid", { 2, 3, -1, 0, 1 } },
  };
  g_autoptr (GBytes) bytes = g_bytes_new_take (g_malloc0 (1 << 20), 1 << 20);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsArray) array = ts_array_new (bytes, 0, cases[i].dtype, cases[i].shape, NULL);
    TsViewSpec spec = ts_view_spec_choose (array);

    g_assert_cmpstr (spec.kind->name, ==, cases[i].kind);
    g_assert_cmpmem (spec.axes, sizeof spec.axes, cases[i].axes, sizeof spec.axes);
  }
}

static double
position (int64_t i)
{
  return (double) i;
}

static void
test_grid (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (11, 2, 5), position);
  TsViewSpec spec = ts_view_spec_choose (array);
  TsPlane plane = ts_plane_make (array, &spec);
  g_autoptr (Image) image =
      render (array, grey (array, 0, 256), (int) plane.size[0], (int) plane.size[1]);
  g_autofree char *description = NULL;
  int64_t cell[2];

  for (int64_t i = 0; i < 110; i++) {
    ts_plane_get_cell (&plane, (int64_t[]){ i / 10, i / 5 % 2, i % 5 }, cell);
    g_assert_cmphex (get_pixel (image, (int) cell[0], (int) cell[1]), ==,
                     0xFF000000 | i * 0x010101);
  }
  g_assert_cmphex (get_pixel (image, 5, 0), ==, 0);

  g_autoptr (TsArray) cut = ts_plane_cut (&plane, &(TsCells){ { 7, 1 }, { 2, 2 } }, &description);
  g_assert_cmpstr (description, ==, "[1:2, 1:2, 1:3]");
  assert_array (cut, TS_FLOAT32, TS_INTS (1, 1, 2), VALUES (16, 17));
}

static void
test_scales (void)
{
  const double ranges[][2] = {
    { 0, 1 },      { 5, 5 },   { 0, 0 },    { -1.7e308, 1.7e308 }, { 1e9, 1e9 + 1e-3 },
    { 0, 5e-324 }, { -7, -3 }, { NAN, NAN }
  };
  TsValueScale decades = ts_value_scale_make (TS_SCALING_LOG, -1, 100, 0.01);
  TsValueTick ticks[TS_MAX_VALUE_TICKS];

  g_assert_cmpfloat_with_epsilon (ts_value_scale_place (&decades, 1), 0.5, 1e-12);
  for (size_t i = 0; i < G_N_ELEMENTS (ranges); i++)
    for (TsScaling scaling = 0; scaling <= TS_SCALING_SYMLOG; scaling++) {
      TsValueScale scale = ts_value_scale_make (scaling, ranges[i][0], ranges[i][1], NAN);
      int count = ts_value_scale_get_ticks (&scale, 6, ticks);

      g_test_message ("%g to %g, %s", ranges[i][0], ranges[i][1], ts_scaling_names[scaling]);
      g_assert_cmpfloat (ts_value_scale_place (&scale, scale.high), ==, 1);
      g_assert_cmpint (count, >=, 1);
      for (int j = 0; j < count; j++)
        g_assert_cmpfloat_with_epsilon (
            ts_value_scale_place (&scale, g_ascii_strtod (ticks[j].text, NULL)), ticks[j].place,
            0.01);
    }
}

static void
test_zoom_holds_its_point (void)
{
  g_autoptr (TsArray) array = generate_array (TS_UINT8, TS_INTS (300, 400), position);
  TsViewSpec spec = ts_view_spec_choose (array);
  TsPlane plane = ts_plane_make (array, &spec);
  TsViewport viewport = { .zoom = 3 };
  TsFrame frame = ts_frame_make (&plane, &viewport, TS_FRAME_FULL, 800, 600, 0);

  ts_viewport_pin (&viewport, &plane, &frame, VALUES (120.5, 200.5), VALUES (300, 250));
  frame = ts_frame_make (&plane, &viewport, TS_FRAME_FULL, 800, 600, 0);
  g_assert_cmpfloat_with_epsilon (ts_frame_to_cell (&frame, 0, 300), 120.5, 0.05);
  g_assert_cmpfloat_with_epsilon (ts_frame_to_cell (&frame, 1, 250), 200.5, 0.05);
}

static double
three_levels (int64_t i)
{
  return (double) (i % 3);
}

/* A heatmap gives the cell at the point, and of three level lines the nearest is meant. */
static void
test_pointer_finds_its_element (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (10, 3), three_levels);
  const struct {
    const char *kind;
    int64_t index[2];
  } cases[] = { { "heatmap", { 0, 1 } }, { "line", { 4, 2 } } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    TsViewSpec spec = ts_view_spec_choose (array);
    TsColouring colouring = { ts_value_scale_make (TS_SCALING_LINEAR, 0, 2, NAN),
                              TS_COLORMAP_GRAY };
    int64_t index[TS_MAX_RANK];

    ts_view_spec_set_kind (&spec, array, ts_view_kind_find (cases[i].kind));

    TsPlane plane = ts_plane_make (array, &spec);
    TsFrame frame = ts_frame_make (&plane, &(TsViewport){ 0 }, TS_FRAME_BARE, 100, 100, 0);
    g_autoptr (TsPicture) picture =
        ts_picture_new (&plane, &frame.cells, (int64_t[]){ 100, 100 }, &colouring, false, NULL);
    TsFigure figure = { &plane, &frame, &colouring, .picture = picture };

    g_assert_true (spec.kind->find (&figure, VALUES (45, 5), index));
    g_assert_cmpmem (index, sizeof cases[i].index, cases[i].index, sizeof cases[i].index);
    g_assert_false (spec.kind->find (&figure, VALUES (101, 5), index));
  }
}

static void
test_files (void)
{
  static const char *const files[][2] = { { "f.png", "\x89PNG" },
                                          { "f.PDF", "%PDF" },
                                          { "f.svg", "<?xml" } };
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (4, 9, 9), noise);

  for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
    for (const TsViewKind *const *kind = ts_view_kinds; *kind != NULL; kind++) {
      TsExport export = { array, ts_view_spec_choose (array), .title = "<b>&",
                          .size = { 300, 240 } };
      g_autofree char *contents = NULL;

      ts_view_spec_set_kind (&export.spec, array, *kind);
      g_assert_true (ts_export_save (scratch_path (files[i][0]), &export, NULL, NULL));
      g_assert_true (g_file_get_contents (scratch_path (files[i][0]), &contents, NULL, NULL));
      g_assert_true (g_str_has_prefix (contents, files[i][1]));
      g_assert_null (strstr (contents, "<b>"));
    }
}

#define NAN_ROW_SPACING 25

static double
zero_with_nan_rows (int64_t i)
{
  return i / SIDE % NAN_ROW_SPACING == 12 ? NAN : 0;
}

static void
test_fractional_scale (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (2000, SIDE), zero_with_nan_rows);

  for (int quarters = 4; quarters <= 8; quarters++) {
    TsExport export = { array, grey (array, 0, 1), .style = TS_FRAME_BARE, .size = { 203, 407 },
                        .resolution = quarters / 4.0 };
    g_autoptr (Image) image = ts_export_image (&export, NULL, NULL);
    int n_rows = 0;

    for (int y = 1; y < cairo_image_surface_get_height (image) - 1; y++)
      n_rows +=
          get_pixel (image, 50, y) != 0xFF000000 && get_pixel (image, 50, y - 1) == 0xFF000000;
    g_assert_cmpint (n_rows, ==, 2000 / NAN_ROW_SPACING);
  }
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/render/arrays/cells", test_cells);
  g_test_add_func ("/render/arrays/lone-values-survive", test_lone_values_survive);
  g_test_add_func ("/render/arrays/ordinary-data-keeps-its-look",
                   test_ordinary_data_keeps_its_look);
  g_test_add_func ("/render/arrays/weights-show-their-size", test_weights_show_their_size);
  g_test_add_func ("/render/arrays/spike-does-not-flatten-the-rest",
                   test_spike_does_not_flatten_the_rest);
  g_test_add_func ("/render/arrays/marks-name-their-cell", test_marks_name_their_cell);
  g_test_add_func ("/render/arrays/rings-are-for-lone-values", test_rings_are_for_lone_values);
  g_test_add_func ("/render/arrays/lopsided-values-keep-their-range",
                   test_lopsided_values_keep_their_range);
  g_test_add_func ("/render/arrays/two-signs-centre-on-zero", test_two_signs_centre_on_zero);
  g_test_add_func ("/render/arrays/colour-images", test_colour_images);
  g_test_add_func ("/render/arrays/views-suit-shapes", test_views_suit_shapes);
  g_test_add_func ("/render/arrays/grid", test_grid);
  g_test_add_func ("/render/arrays/scales", test_scales);
  g_test_add_func ("/render/arrays/zoom-holds-its-point", test_zoom_holds_its_point);
  g_test_add_func ("/render/arrays/pointer-finds-its-element", test_pointer_finds_its_element);
  g_test_add_func ("/render/arrays/files", test_files);
  g_test_add_func ("/render/arrays/fractional-scale", test_fractional_scale);
  return g_test_run ();
}
