/* Views of arrays whose files name their axes. */
#include "formats/fixtures.h"
#include "render/array/export.h"

/* Names stand between spaces. One that starts with "^" runs upward. */
static TsLabels *
name_axes (const char *text)
{
  g_auto (GStrv) names = g_strsplit (text, " ", -1);
  int rank = (int) g_strv_length (names);
  TsLabels *labels = ts_labels_new_like (NULL, rank);

  for (int i = 0; i < rank; i++)
    labels->axes[i] =
        (TsAxisLabel){ g_strdup (names[i] + (*names[i] == '^')), .upward = *names[i] == '^' };
  return labels;
}

static double
count_up (int64_t position)
{
  return (double) position;
}

static void
test_first_views (void)
{
  const struct {
    const char *names;
    TsDType dtype;
    TsInts shape;
    const char *kind;
    int rows, columns, channels;
    const char *slice;
  } cases[] = {
    { "T Z C Y X", TS_UINT16, TS_INTS (2, 3, 2, 20, 30), "image", 3, 4, -1, "[0, 1, 0, :, :]" },
    { "Z C Y X", TS_UINT8, TS_INTS (4, 3, 20, 30), "image", 2, 3, 1, "[2, :, :, :]" },
    { "Z C Y X", TS_UINT16, TS_INTS (3, 4, 20, 30), "image", 2, 3, -1, "[1, 0, :, :]" },
    { "Z Y X", TS_UINT8, TS_INTS (3, 20, 30), "image", 1, 2, -1, "[1, :, :]" },
    { "x y z t", TS_FLOAT32, TS_INTS (20, 30, 9, 4), "image", 1, 0, -1, "[:, :, 4, 0]" },
    { "time lon lat", TS_FLOAT32, TS_INTS (3, 20, 30), "heatmap", 2, 1, -1, "[0, :, :]" },
    { "sample y x", TS_UINT8, TS_INTS (50, 28, 28), "grid", 1, 2, -1, "" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsArray) array = generate_array (cases[i].dtype, cases[i].shape, count_up);
    g_autoptr (TsLabels) labels = name_axes (cases[i].names);
    TsViewSpec spec = ts_view_spec_choose_labelled (array, labels);
    g_autofree char *slice = ts_view_spec_describe_slice (&spec, array);

    g_assert_cmpstr (spec.kind->name, ==, cases[i].kind);
    g_assert_cmpint (spec.axes[TS_ROLE_CHANNELS], ==, cases[i].channels);
    g_assert_cmpstr (slice, ==, cases[i].slice);
    ts_view_spec_set_kind (&spec, array, &ts_line_kind);
    ts_view_spec_set_kind (&spec, array, &ts_heatmap_kind);
    g_assert_cmpint (spec.axes[TS_ROLE_ROWS], ==, cases[i].rows);
    g_assert_cmpint (spec.axes[TS_ROLE_COLUMNS], ==, cases[i].columns);
  }
}

static cairo_surface_t *
render (TsArray *array, TsViewSpec spec)
{
  return ts_export_image (&(TsExport){ array, spec, .style = TS_FRAME_BARE, .size = { 40, 30 } },
                          NULL, NULL);
}

/* In either order of storage, shrunk or enlarged, it looks like its mirror image drawn downward. */
static void
test_upward_pictures (void)
{
  for (int i = 0; i < 4; i++) {
    int64_t side = i % 2 ? 10 : 120;
    g_autoptr (TsArray) stored = generate_array (TS_FLOAT32, TS_INTS (side, side), count_up);
    g_autoptr (TsArray) array = ts_array_permute (stored, (int[]){ i / 2, 1 - i / 2 });
    g_autoptr (TsArray) mirrored = ts_array_slice (array, 0, side - 1, side, -1);
    g_autoptr (TsLabels) labels = name_axes ("^y x");
    cairo_surface_t *got = render (array, ts_view_spec_choose_labelled (array, labels));
    cairo_surface_t *want = render (mirrored, ts_view_spec_choose (mirrored));

    g_assert_cmpmem (cairo_image_surface_get_data (got), 4800, cairo_image_surface_get_data (want),
                     4800);
    cairo_surface_destroy (got);
    cairo_surface_destroy (want);
  }
}

static void
test_upward_cells (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (10, 6), count_up);
  g_autoptr (TsLabels) labels = name_axes ("^y x");
  TsViewSpec spec = ts_view_spec_choose_labelled (array, labels);
  TsPlane plane = ts_plane_make (array, &spec);
  g_autofree char *description = NULL;
  g_autoptr (TsArray) block = ts_plane_cut (&plane, &(TsCells){ { 1, 0 }, { 2, 3 } }, &description);
  int64_t index[2], cell[2];

  g_assert_cmpstr (description, ==, "[7:10, 1:3]");
  assert_element (block, TS_INTS (0, 0), "43.0");
  g_assert_true (ts_plane_get_index (&plane, (int64_t[]){ 4, 9 }, index));
  g_assert_true (index[0] == 0 && index[1] == 4);
  ts_plane_get_cell (&plane, index, cell);
  g_assert_true (cell[0] == 4 && cell[1] == 9);
}

static void
test_positions (void)
{
  g_autoptr (TsFile) file = ts_file_open (
      g_test_get_filename (G_TEST_DIST, "formats", "samples", "imaging", "imagej.tif", NULL), NULL,
      NULL);
  g_autoptr (TsLabels) labels = ts_labels_read (file, ts_file_get_member (file, 0), NULL);
  g_autofree char *depth = ts_labels_dup_position (labels, 0, 1);

  g_assert_cmpstr (depth, ==, "2.5 µm");
  g_assert_null (ts_labels_dup_position (labels, 1, 1));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/labels/first-views", test_first_views);
  g_test_add_func ("/labels/upward-pictures", test_upward_pictures);
  g_test_add_func ("/labels/upward-cells", test_upward_cells);
  g_test_add_func ("/labels/positions", test_positions);
  return g_test_run ();
}
