#include "formats/scientific.h"

static void
test_version (gconstpointer name)
{
  const char *path = scientific_sample (name);
  g_autoptr (TsFile) file = open_path (path);

  g_assert_cmpuint (ts_file_get_n_members (file), ==, 5);
  assert_source (path, "air", TS_FLOAT64, TS_INTS (2, 3),
                 VALUES (200, NAN, 207, 210.5, 214, 217.5));
  assert_ramp (path, "air@raw", TS_INT16, TS_INTS (2, 3));
  assert_ramp (path, "n", TS_INT32, TS_INTS (3, 2));
  assert_source (path, "level", TS_UINT8, TS_INTS (2), VALUES (255, 1));
  assert_source (path, "short", TS_FLOAT64, TS_INTS (2), VALUES (5, NAN));
  assert_file_attribute (file, "title", "Weather");
  assert_attribute (file, "air", "units", "K");
  assert_axis (file, "air", 0, (TsAxis){ "time" });
  assert_axis (file, "air", 1, (TsAxis){ "lat", "degrees_north", .upward = true });
  assert_axis (file, "n", 1, (TsAxis){ "n" });

  g_autoptr (TsArray) latitudes =
      ts_file_read_coordinates (file, ts_file_find_member (file, "air", NULL), 1, NULL, NULL);
  assert_array (latitudes, TS_FLOAT32, TS_INTS (3), VALUES (0, 7, 14));
}

static void
test_one_record_variable (void)
{
  const char *path = scientific_sample ("unpadded.nc");

  assert_ramp (path, "only", TS_INT8, TS_INTS (2, 3));
  assert_text (path, "names", TS_INTS (1), "def");
}

static void
test_damage (void)
{
  const char *path = copy_sample ("cdf1.nc", 4);

  assert_refused (path, "short", "truncated");
  assert_ramp (path, "lat", TS_FLOAT32, TS_INTS (3));
  assert_refused (write_file ("x.nc", BYTES ("CDF\1\0\0")), NULL, "truncated");
  assert_survives_damage ("cdf1.nc", 1);
  assert_survives_damage ("cdf5.nc", 1);
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_data_func ("/formats/netcdf/classic", "cdf1.nc", test_version);
  g_test_add_data_func ("/formats/netcdf/wide-offsets", "cdf2.nc", test_version);
  g_test_add_data_func ("/formats/netcdf/wide-sizes", "cdf5.nc", test_version);
  g_test_add_data_func ("/formats/netcdf/four", "four.nc", test_version);
  g_test_add_func ("/formats/netcdf/one-record-variable", test_one_record_variable);
  g_test_add_func ("/formats/netcdf/damage", test_damage);
  return g_test_run ();
}
