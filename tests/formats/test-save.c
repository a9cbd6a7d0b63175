#include "formats/fixtures.h"

#include <glib/gstdio.h>

static const double powers[] = { 1, 2, 4, 8, 16, 32 };

static void
assert_not_saved (const char *name, TsArray *array, const TsMonitor *monitor, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *contents = NULL;
  const char *path = write_file (name, BYTES ("before"));

  g_assert_false (ts_save_arrays (path, NULL, &array, 1, monitor, &error));
  assert_contains (error->message, name);
  assert_contains (error->message, cause);
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "before");

  g_autoptr (GDir) folder = g_dir_open (scratch_path (""), 0, NULL);
  for (const char *entry; (entry = g_dir_read_name (folder)) != NULL;)
    g_assert_false (g_str_has_prefix (entry, "."));
}

static void
test_every_dtype (void)
{
  static const char *const names[] = { "t.npy", "t.npz", "t.safetensors" };

  for (TsDType dtype = TS_UINT8; dtype < TS_N_DTYPES; dtype++)
    for (size_t i = 0; i < G_N_ELEMENTS (names) - (dtype == TS_COMPLEX128); i++) {
      g_autoptr (TsArray) array = make_array (dtype, TS_INTS (2, 3), powers);
      g_autoptr (TsArray) turned = ts_array_permute (array, (const int[]){ 1, 0 });

      assert_source (save_array (names[i], turned), NULL, dtype, TS_INTS (3, 2),
                     VALUES (1, 8, 2, 16, 4, 32));
    }
}

static void
test_named_tensors (void)
{
  static const char *const files[] = { "t.npz", "t.safetensors" }, *const names[] = { "a/\"é\":\n",
                                                                                      "wide" };
  g_autoptr (TsTensor) narrow = ts_tensor_new_from_data (TS_UINT8, TS_INTS (3), "\1\2\3", NULL);
  g_autoptr (TsTensor) wide = ts_tensor_new_from_data (TS_FLOAT64, TS_INTS (6), powers, NULL);
  TsTensor *tensors[] = { narrow, wide };
  g_autoptr (GError) error = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (files); i++) {
    g_assert_true (ts_save (scratch_path (files[i]), names, tensors, 2, NULL, NULL));
    assert_source (scratch_path (files[i]), names[0], TS_UINT8, TS_INTS (3), VALUES (1, 2, 3));

    g_autoptr (TsArray) read = read_source (scratch_path (files[i]), "wide");
    assert_array (read, TS_FLOAT64, TS_INTS (6), powers);
    g_assert_cmpuint ((uintptr_t) read->data % 8, ==, 0);
  }
  g_assert_false (ts_save (scratch_path ("t.npy"), names, tensors, 2, NULL, &error));
  assert_contains (error->message, "holds one array, not 2");
}

static void
test_fixed_types (void)
{
  g_autoptr (TsArray) array = make_array (TS_INT16, TS_INTS (2, 3), powers);
  g_autoptr (TsArray) tenth = make_array (TS_FLOAT64, TS_INTS (1), VALUES (0.1));

  assert_source (save_array ("t.chdata", array), NULL, TS_FLOAT64, TS_INTS (2, 3), powers);
  assert_source (save_array ("t.bin", array), NULL, TS_FLOAT32, TS_INTS (2, 3), powers);
  assert_source (save_array ("t.raw", array), NULL, TS_UINT8, TS_INTS (12),
                 VALUES (1, 0, 2, 0, 4, 0, 8, 0, 16, 0, 32, 0));
  assert_not_saved ("tenth.bin", tenth, NULL, "would round 0.1");
}

static void
test_images (void)
{
  g_autoptr (TsArray) colour = make_array (TS_UINT8, TS_INTS (3, 1, 2), powers);
  g_autoptr (TsArray) deep = make_array (TS_UINT16, TS_INTS (1, 2), VALUES (300, 65535));
  g_autoptr (TsArray) unit = make_array (TS_FLOAT32, TS_INTS (1, 3), VALUES (0, 0.2, 1));
  g_autoptr (TsArray) negative = make_array (TS_FLOAT32, TS_INTS (1, 2), VALUES (-1, 1));
  g_autoptr (TsArray) grey = make_array (TS_UINT8, TS_INTS (1, 1), VALUES (128));

  assert_source (save_array ("c.png", colour), NULL, TS_UINT8, TS_INTS (3, 1, 2), powers);
  assert_source (save_array ("c.bmp", colour), NULL, TS_UINT8, TS_INTS (3, 1, 2), powers);
  assert_source (save_array ("d.png", deep), NULL, TS_UINT16, TS_INTS (1, 1, 2),
                 VALUES (300, 65535));
  assert_source (save_array ("u.png", unit), NULL, TS_UINT8, TS_INTS (1, 1, 3),
                 VALUES (0, 51, 255));
  assert_source (save_array ("g.JPG", grey), NULL, TS_UINT8, TS_INTS (3, 1, 1),
                 VALUES (128, 128, 128));
  assert_not_saved ("n.png", negative, NULL, "from -1 to 1");
}

static void
test_failure_loses_nothing (void)
{
  g_autoptr (TsArray) cube = make_array (TS_FLOAT64, TS_INTS (1, 2, 3), powers);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  assert_not_saved ("t.npy", cube, TS_MONITOR (cancellable), "cancelled");
  assert_not_saved ("t.csv", cube, NULL, "at most 2 axes");
  assert_not_saved ("t.xlsx", cube, NULL, ".npy .npz");
}

static void
test_replacing_keeps_links_and_modes (void)
{
  g_autoptr (TsArray) array = make_array (TS_FLOAT64, TS_INTS (6), powers);
  const char *target = save_array ("target.npy", array);
  g_autoptr (TsArray) mapped = read_source (target, NULL);
  g_autoptr (TsArray) part = ts_array_slice (mapped, 0, 5, 2, -2);
  GStatBuf status;

  g_assert_no_errno (g_chmod (target, 0640));
  g_assert_no_errno (symlink (target, scratch_path ("link.npy")));
  save_array ("link.npy", part);
  assert_source (target, NULL, TS_FLOAT64, TS_INTS (2), VALUES (32, 8));
  g_assert_no_errno (g_stat (target, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
  assert_array (mapped, TS_FLOAT64, TS_INTS (6), powers);
}

static void
test_truncation_while_mapped (void)
{
  g_autoptr (TsArray) original = generate_array (TS_FLOAT32, TS_INTS (3000000), noise);
  const char *path = save_array ("t.npy", original);
  g_autoptr (TsArray) mapped = read_source (path, NULL);
  g_autoptr (GError) error = NULL;
  TsStatistics statistics;

  g_assert_true (ts_array_check (mapped, NULL));
  g_assert_no_errno (truncate (path, 0));
  g_assert_true (ts_array_get_statistics (mapped, TS_PART_REAL, &statistics, NULL, NULL));
  g_assert_cmpint (statistics.zeros, ==, 3000000);
  g_assert_null (ts_array_to_tensor (mapped, NULL, &error));
  assert_contains (error->message, "t.npy was truncated");
  assert_not_saved ("copy.npy", mapped, NULL, "was truncated");
}

/* The file is sparse, so this takes no room. */
static void
test_large_tensor_is_mapped (void)
{
  const int64_t count = INT64_C (3) << 30;
  const char *path = write_npy (
      "t.npy", 1, "{'descr': '|u1', 'fortran_order': False, 'shape': (3221225472,)}", "", 0);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (truncate (path, count + 4096));

  g_autoptr (TsTensor) tensor = ts_source_load (path, NULL, NULL);
  volatile uint8_t *last = (uint8_t *) ts_tensor_get_data (tensor) + count - 1;
  *last = 7;

  g_autoptr (TsArray) array = read_source (path, NULL);
  assert_element (array, TS_INTS (count - 1), "0");
  g_assert_true (ts_check_mapped_tensors (NULL));
  g_assert_no_errno (truncate (path, 0));
  g_assert_cmpint (*last, ==, 0);
  g_assert_false (ts_check_mapped_tensors (&error));
  assert_contains (error->message, "t.npy was truncated");
  g_assert_true (ts_check_mapped_tensors (NULL));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/save/every-dtype", test_every_dtype);
  g_test_add_func ("/formats/save/named-tensors", test_named_tensors);
  g_test_add_func ("/formats/save/fixed-types", test_fixed_types);
  g_test_add_func ("/formats/save/images", test_images);
  g_test_add_func ("/formats/save/failure-loses-nothing", test_failure_loses_nothing);
  g_test_add_func ("/formats/save/replacing-keeps-links-and-modes",
                   test_replacing_keeps_links_and_modes);
  g_test_add_func ("/formats/save/truncation-while-mapped", test_truncation_while_mapped);
  g_test_add_func ("/formats/save/large-tensor-is-mapped", test_large_tensor_is_mapped);
  return g_test_run ();
}
