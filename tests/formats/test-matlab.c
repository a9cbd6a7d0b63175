#include "formats/scientific.h"

static void
test_matrices (gconstpointer name)
{
  const char *path = scientific_sample (name);
  g_autoptr (TsFile) file = open_path (path);
  g_autoptr (TsArray) z = read_source (path, "z");
  double imaginary;

  assert_ramp (path, "z", TS_COMPLEX128, TS_INTS (2, 3));
  ts_array_read_flat (z, 4, 1, TS_PART_IMAGINARY, &imaginary);
  g_assert_cmpfloat (imaginary, ==, 2);
  assert_ramp (path, "sparse", TS_FLOAT64, TS_INTS (2, 3));
  assert_file_attribute (file, "rows", "[ab, c]");
}

static void
test_containers (gconstpointer name)
{
  const char *path = scientific_sample (name);
  g_autoptr (TsFile) file = open_path (path);

  test_matrices (name);
  assert_ramp (path, "cube", TS_FLOAT32, TS_INTS (2, 3, 4));
  assert_source (path, "mask", TS_BOOL, TS_INTS (1, 2), VALUES (0, 1));
  assert_source (path, "s.inner.n", TS_INT16, TS_INTS (1, 1), VALUES (5));
  assert_source (path, "c.0", TS_FLOAT64, TS_INTS (1, 1), VALUES (1));
  assert_ramp (path, "c.1", TS_FLOAT32, TS_INTS (2, 3));
  assert_file_attribute (file, "c.2", "Zoë");
  assert_source (path, "c.3", TS_FLOAT64, TS_INTS (0, 3), NULL);
  assert_ramp (path, "many.f.1", TS_FLOAT32, TS_INTS (2, 3));
}

static void
test_narrow (void)
{
  assert_ramp (scientific_sample ("narrow.mat"), "x", TS_FLOAT64, TS_INTS (1, 3));
}

static void
test_refusals (void)
{
  const char *path = copy_sample ("v7.mat", 5);

  assert_refused (path, "s", "truncated");
  assert_ramp (path, "cube", TS_FLOAT32, TS_INTS (2, 3, 4));
  assert_refused (scientific_sample ("v73.mat"), "object", "MATLAB object");
  assert_refused (write_file ("x.mat", BYTES ("# Created by Octave\n")), NULL, "save -v7");
  assert_survives_damage ("v4.mat", 1);
  assert_survives_damage ("v5.mat", 1);
  assert_survives_damage ("v7.mat", 1);
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_data_func ("/formats/matlab/4", "v4.mat", test_matrices);
  g_test_add_data_func ("/formats/matlab/5", "v5.mat", test_containers);
  g_test_add_data_func ("/formats/matlab/7", "v7.mat", test_containers);
  g_test_add_data_func ("/formats/matlab/7.3", "v73.mat", test_containers);
  g_test_add_func ("/formats/matlab/narrow", test_narrow);
  g_test_add_func ("/formats/matlab/refusals", test_refusals);
  return g_test_run ();
}
