#include "formats/imaging.h"

static const char *
pillow_sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "samples", name, NULL);
}

static void
assert_warning (const char *path, const char *part)
{
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);

  g_assert_nonnull (file);
  assert_contains (ts_file_get_warning (file), part);
}

static void
test_storage (void)
{
  assert_ramp (imaging_sample ("strips.tif"), NULL, TS_UINT16, TS_INTS (2, 7, 5));
  assert_ramp (imaging_sample ("tiles.tif"), NULL, TS_FLOAT32, TS_INTS (1, 18, 20));
  assert_ramp (imaging_sample ("shaped.tif"), NULL, TS_INT32, TS_INTS (2, 3, 2, 5));
  assert_ramp (imaging_sample ("planes.tif"), NULL, TS_UINT8, TS_INTS (3, 4, 5));
  assert_ramp (imaging_sample ("twelve.tif"), NULL, TS_UINT16, TS_INTS (1, 4, 5));
  assert_ramp (imaging_sample ("palette.tif"), NULL, TS_UINT8, TS_INTS (1, 4, 5));
  assert_ramp (imaging_sample ("palette.tif"), "colormap", TS_UINT16, TS_INTS (3, 256));
}

static void
test_pillow (void)
{
  assert_source (pillow_sample ("deep.tif"), NULL, TS_UINT16, TS_INTS (1, 2, 3),
                 VALUES (0, 10000, 20000, 30000, 40000, 50000));
  assert_source (pillow_sample ("float.tif"), NULL, TS_FLOAT32, TS_INTS (1, 2, 3),
                 VALUES (0, 1, 2, 3, 4, 5));
  assert_source (pillow_sample ("frames.tif"), NULL, TS_UINT8, TS_INTS (2, 2, 3),
                 VALUES (0, 40, 80, 120, 160, 200, 200, 160, 120, 80, 40, 0));

  g_autoptr (TsArray) inks = read_source (pillow_sample ("cmyk.tif"), NULL);
  assert_element (inks, TS_INTS (3, 0, 1), "215");
}

static void
test_samples_come_before_the_height (void)
{
  g_autoptr (TsFile) file = open_imaging_sample ("colours.tif");
  g_autoptr (TsArray) array =
      ts_file_open_member (file, ts_file_get_member (file, 0), TS_ACCESS_RANDOM, NULL, NULL);
  g_autoptr (TsArray) stored = ts_array_permute (array, (const int[]){ 0, 2, 3, 1 });
  g_autoptr (TsArray) wanted = generate_array (TS_FLOAT64, TS_INTS (2, 4, 5, 3), ramp);

  g_assert_false (ts_array_is_chunked (array));
  assert_array (stored, TS_UINT16, TS_INTS (2, 4, 5, 3), (const double *) wanted->data);
}

static void
test_dialects (void)
{
  g_autoptr (TsFile) imagej = open_imaging_sample ("imagej.tif");
  g_autoptr (TsFile) ome = open_imaging_sample ("cells.ome.tif");
  g_autoptr (TsFile) shaped = open_imaging_sample ("shaped.tif");

  assert_ramp (imaging_sample ("imagej.tif"), NULL, TS_UINT16, TS_INTS (3, 2, 4, 5));
  assert_axis (imagej, NULL, 0, (TsAxis){ "Z", "um", .step = 2.5 });
  assert_axis (imagej, NULL, 3, (TsAxis){ "X", "um", .step = 0.25 });
  assert_ramp (imaging_sample ("cells.ome.tif"), NULL, TS_UINT16, TS_INTS (3, 2, 4, 5));
  assert_axis (ome, NULL, 0, (TsAxis){ "C" });
  assert_axis (ome, NULL, 3, (TsAxis){ "X", "µm", .step = 0.5 });
  assert_attribute (shaped, NULL, "description", "a <b>");
}

static void
test_further_series (void)
{
  g_autoptr (TsArray) previews = read_source (imaging_sample ("previews.tif"), "1");

  assert_ramp (imaging_sample ("previews.tif"), NULL, TS_UINT8, TS_INTS (3, 4, 5));
  g_assert_true (ts_ints_equal (ts_array_get_shape (previews), TS_INTS (3, 2, 3)));
  assert_ramp (imaging_sample ("loop.tif"), NULL, TS_UINT8, TS_INTS (1, 4, 5));
  assert_ramp (imaging_sample ("loop.tif"), "stack", TS_UINT8, TS_INTS (3, 4, 5));
  assert_warning (imaging_sample ("loop.tif"), "first of 3");
}

static void
test_several_files (void)
{
  g_autoptr (TsFile) file = open_imaging_sample ("part-a.ome.tif");

  g_assert_cmpuint (g_strv_length ((char **) ts_file_get_sources (file)), ==, 2);
  assert_ramp (imaging_sample ("part-a.ome.tif"), NULL, TS_UINT8, TS_INTS (3, 4, 5));
  assert_ramp (imaging_sample ("part-b.ome.tif"), NULL, TS_UINT8, TS_INTS (3, 4, 5));
  assert_warning (alter_sample ("part-a.ome.tif", 0, 0, "", 0), "2 of an image's 3 planes");
}

static void
test_damage (void)
{
  g_autofree uint8_t *bytes = NULL;
  size_t size;

  assert_refused (imaging_sample ("wavelets.tif"), NULL, "JPEG 2000");
  assert_refused (alter_sample ("strips.tif", 20, 0, "", 0), NULL, "truncated");
  assert_warning (alter_sample ("imagej.tif", 500, 0, "", 0), "do not fill the shape");
  g_assert_true (g_file_get_contents (imaging_sample ("tiles.tif"), (char **) &bytes, &size, NULL));
  assert_refused (alter_sample ("tiles.tif", size - 9, 0, "", 0), NULL, "truncated");
  assert_refused (alter_sample ("tiles.tif", 0, size - 20, BYTES ("damage")), NULL, "damaged");

  /* Its tiles become 65,552 wide and high. */
  for (uint8_t *entry = bytes + 10; entry < bytes + 10 + 12L * bytes[9]; entry += 12)
    entry[9] |= entry[0] == 1 && (entry[1] == 0x42 || entry[1] == 0x43);
  assert_refused (write_file ("wide.tif", bytes, size), NULL, "far larger");

  /* The first directory, at 8, names itself as the next. */
  g_clear_pointer (&bytes, g_free);
  g_assert_true (
      g_file_get_contents (imaging_sample ("twelve.tif"), (char **) &bytes, &size, NULL));
  assert_warning (alter_sample ("twelve.tif", 0, 10 + 12 * bytes[8], BYTES ("\x08\0\0\0")),
                  "circle");
}

static double
signed_ramp (int64_t position)
{
  return ramp (position) - 50;
}

static void
test_writing (void)
{
  static const TsDType dtypes[] = { TS_BOOL,    TS_UINT8,    TS_INT8,    TS_UINT16,   TS_INT64,
                                    TS_FLOAT16, TS_BFLOAT16, TS_FLOAT64, TS_COMPLEX64 };
  const TsInts shapes[] = { TS_INTS (2, 3, 5, 11), TS_INTS (5, 6, 7), TS_INTS (9), { 0 } };

  for (size_t i = 0; i < G_N_ELEMENTS (dtypes); i++)
    for (size_t j = 0; j < G_N_ELEMENTS (shapes); j++) {
      g_autoptr (TsArray) array = generate_array (dtypes[i], shapes[j], signed_ramp);
      double values[2 * 3 * 5 * 11];

      ts_array_read_flat (array, 0, ts_array_get_numel (array), TS_PART_REAL, values);
      assert_source (save_array ("exact.tif", array), NULL,
                     dtypes[i] == TS_BFLOAT16 ? TS_FLOAT32 : dtypes[i], shapes[j], values);
    }
}

static void
test_saving_keeps_pictures (void)
{
  g_autoptr (TsArray) picture = make_array (TS_FLOAT32, TS_INTS (1, 2), VALUES (0, 1));
  g_autoptr (TsArray) field = make_array (TS_FLOAT32, TS_INTS (1, 2), VALUES (-0.5, NAN));

  assert_source (save_array ("picture.tif", picture), NULL, TS_UINT8, TS_INTS (3, 1, 2),
                 VALUES (0, 255, 0, 255, 0, 255));
  assert_source (save_array ("field.tif", field), NULL, TS_FLOAT32, TS_INTS (1, 1, 2),
                 VALUES (-0.5, NAN));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/tiff/storage", test_storage);
  g_test_add_func ("/formats/tiff/pillow", test_pillow);
  g_test_add_func ("/formats/tiff/samples-come-before-the-height",
                   test_samples_come_before_the_height);
  g_test_add_func ("/formats/tiff/dialects", test_dialects);
  g_test_add_func ("/formats/tiff/further-series", test_further_series);
  g_test_add_func ("/formats/tiff/several-files", test_several_files);
  g_test_add_func ("/formats/tiff/damage", test_damage);
  g_test_add_func ("/formats/tiff/writing", test_writing);
  g_test_add_func ("/formats/tiff/saving-keeps-pictures", test_saving_keeps_pictures);
  return g_test_run ();
}
