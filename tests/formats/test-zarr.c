#include "formats/archive/zip.h"
#include "formats/scientific.h"

/* Returns the folder that the entries went to. */
static const char *
unzip_sample (const char *name)
{
  g_autoptr (GMappedFile) mapping = g_mapped_file_new (scientific_sample (name), FALSE, NULL);
  g_autoptr (GBytes) archive = g_mapped_file_get_bytes (mapping);
  g_autoptr (GArray) entries = ts_zip_list (archive, NULL);

  g_mkdir_with_parents (scratch_path ("store"), 0700);
  for (guint i = 0; i < entries->len; i++) {
    const TsZipEntry *entry = &g_array_index (entries, TsZipEntry, i);
    g_autofree char *path = g_strconcat ("store/", entry->name, NULL);
    g_autoptr (GBytes) bytes = ts_packed_read (&entry->packed, NULL, NULL);

    if (g_str_has_suffix (path, "/"))
      g_mkdir_with_parents (scratch_path (path), 0700);
    else
      write_file (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  }
  return scratch_path ("store");
}

static void
assert_store (const char *path, guint n_ramps)
{
  g_autoptr (TsFile) file = open_path (path);

  for (guint i = 0; i < ts_file_get_n_members (file); i++)
    if (g_str_has_prefix (ts_file_get_member (file, i)->name, "ramps/")) {
      assert_ramp (path, ts_file_get_member (file, i)->name, TS_INT32, TS_INTS (5, 7));
      n_ramps--;
    }
  g_assert_cmpuint (n_ramps, ==, 0);
  assert_source (path, "holes", TS_FLOAT32, TS_INTS (2, 3), VALUES (NAN, NAN, NAN, NAN, NAN, 1));
  assert_source (path, "scalar", TS_COMPLEX64, TS_NO_INTS, VALUES (1));
  assert_ramp (path, "table.v", TS_FLOAT64, TS_INTS (2));
  assert_text (path, "words", TS_INTS (0), "Zoë");
  assert_text (path, "words", TS_INTS (2), "?");
  assert_source (path, "air", TS_FLOAT32, TS_INTS (3), VALUES (0, NAN, 14));
  assert_axis (file, "air", 0, (TsAxis){ "lat", "degrees_north", .upward = true });
}

static void
test_version_2 (void)
{
  const char *path = scientific_sample ("v2.zarr.zip");
  g_autoptr (TsFile) file = open_path (path);

  assert_store (path, 11);
  unzip_sample ("v2.zarr.zip");
  assert_store (scratch_path ("store/v2"), 11);
  assert_source (path, "bits", TS_BOOL, TS_INTS (3), VALUES (0, 1, 1));
  assert_ramp (path, "lat", TS_INT16, TS_INTS (3));
  assert_refused (path, "unknown", "“base64”");
  assert_file_attribute (file, "odd", "nan");
  assert_file_attribute (file, "deep.a.1", "b");
}

static void
test_version_3 (void)
{
  g_autoptr (TsFile) file = open_path (scientific_sample ("v3.zarr.zip"));

  assert_store (scientific_sample ("v3.zarr.zip"), 6);
  assert_store (unzip_sample ("v3.zarr.zip"), 6);
  assert_axis (file, "ramps/plain", 1, (TsAxis){ "x", "micrometer", .step = 3 });
  assert_ramp (scratch_path ("store/ramps/sharded"), NULL, TS_INT32, TS_INTS (5, 7));
  assert_ramp (scratch_path ("store/ramps/sharded/zarr.json"), NULL, TS_INT32, TS_INTS (5, 7));
}

static void
test_damage (void)
{
  const char *path = unzip_sample ("v3.zarr.zip");
  char junk[200] = "junk";

  write_file ("store/ramps/plain/c/1/1", junk, 0);
  write_file ("store/ramps/sharded/c/0/1", junk, sizeof junk);
  write_file ("store/ramps/index_first/c/0/0", junk, 4);
  write_file ("store/holes/zarr.json", BYTES ("{\"shape\": [2"));
  write_file ("store/air/zarr.json", BYTES ("{\"shape\": [2], \"data_type\": \"x4\"}"));
  g_assert_cmpint (symlink ("..", scratch_path ("store/ramps/loop")), ==, 0);
  assert_refused (path, "ramps/plain", "zstd");
  assert_refused (path, "ramps/sharded", "checksum");
  assert_refused (path, "ramps/index_first", "truncated");
  assert_refused (path, "air", "“x4” is not supported");
  assert_refused (path, "holes", "zarr.json");
  assert_refused (path, "ramps/loop/air", "no member");
  assert_ramp (path, "ramps/turned", TS_INT32, TS_INTS (5, 7));
  assert_survives_damage ("v3.zarr.zip", 101);
}

static void
test_removed_in_use (void)
{
  g_autoptr (TsFile) file = open_path (unzip_sample ("v3.zarr.zip"));
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (rename (scratch_path ("store"), scratch_path ("elsewhere")), ==, 0);
  g_assert_false (ts_file_is_current (file));
  g_assert_null (ts_file_read (file, ts_file_find_member (file, "holes", NULL), NULL, &error));
  assert_contains (error->message, "while in use");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/zarr/version-2", test_version_2);
  g_test_add_func ("/formats/zarr/version-3", test_version_3);
  g_test_add_func ("/formats/zarr/damage", test_damage);
  g_test_add_func ("/formats/zarr/removed-in-use", test_removed_in_use);
  return g_test_run ();
}
