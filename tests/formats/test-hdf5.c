#include "formats/scientific.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>

static void
test_filters (void)
{
  static const char *const names[] = {
    "none",   "gzip", "lzf",   "szip",       "mixed",           "blosc",
    "lz4",    "zstd", "bzip2", "bitshuffle", "bare_bitshuffle", "contiguous",
    "growing"
  };
  const char *path = scientific_sample ("filters.h5");

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    assert_ramp (path, names[i], TS_INT32, TS_INTS (9, 13));
  assert_ramp (path, "skipped", TS_INT32, TS_INTS (4));
  assert_source (path, "holes", TS_INT16, TS_INTS (2, 3), VALUES (7, 7, 7, 7, 7, 1));
  assert_source (path, "unwritten", TS_INT16, TS_INTS (2), VALUES (7, 7));
  assert_refused (path, "zfp", "filter 32013");
  assert_refused (path, "damaged", "the chunk at [1, 0]: it is damaged");
}

static void
test_mapping (void)
{
  g_autoptr (TsFile) file = open_path (scientific_sample ("filters.h5"));
  g_autoptr (TsArray) contiguous = ts_file_open_member (
      file, ts_file_find_member (file, "contiguous", NULL), TS_ACCESS_RANDOM, NULL, NULL);
  g_autoptr (TsArray) chunked = ts_file_open_member (file, ts_file_find_member (file, "gzip", NULL),
                                                     TS_ACCESS_RANDOM, NULL, NULL);

  g_assert_nonnull (contiguous->data);
  g_assert_true (ts_array_is_chunked (chunked));
}

static void
test_types (void)
{
  const char *path = scientific_sample ("types.h5");
  g_autoptr (TsFile) file = open_path (path);

  assert_ramp (path, "half", TS_FLOAT16, TS_INTS (3));
  assert_ramp (path, "long", TS_FLOAT64, TS_INTS (3));
  assert_ramp (path, "colour", TS_INT16, TS_INTS (2));
  assert_contains (ts_file_find_member (file, "colour", NULL)->note, "7 is BLUE");
  assert_source (path, "mask", TS_BOOL, TS_INTS (3), VALUES (0, 1, 1));
  assert_source (path, "scalar", TS_FLOAT64, TS_NO_INTS, VALUES (2.5));
  assert_ramp (path, "wave", TS_COMPLEX64, TS_INTS (3));
  assert_ramp (path, "table.id", TS_INT16, TS_INTS (4));
  assert_ramp (path, "table.v", TS_FLOAT32, TS_INTS (4, 2));
  assert_ramp (path, "table.in.x", TS_UINT8, TS_INTS (4, 3));
  assert_ramp (path, "packed.v", TS_FLOAT32, TS_INTS (4, 2));
  assert_ramp (path, "packed.in.x", TS_UINT8, TS_INTS (4, 3));
  assert_ramp (path, "people.age", TS_UINT8, TS_INTS (2));
  assert_text (path, "people.name", TS_INTS (0), "Zoë");
  assert_refused (path, "ragged", "different lengths");
}

static void
test_labels (void)
{
  g_autoptr (TsFile) file = open_path (scientific_sample ("types.h5"));

  assert_file_attribute (file, "name", "Zoë");
  assert_file_attribute (file, "g/title", "é");
  assert_file_attribute (file, "g/done", "true");
  assert_file_attribute (file, "g/words", "[a, bc]");
  assert_file_attribute (file, "g/big", "9223372036854775809");
  assert_file_attribute (file, "g/n7", "[7.0, 0.5]");
  assert_axis (file, "g/image", 0, (TsAxis){ "row" });
  assert_axis (file, "g/image", 1, (TsAxis){ "x", "mm" });
  assert_axis (file, "nexus/counts", 0, (TsAxis){ "angle" });
  g_assert_null (ts_file_get_attribute (file, ts_file_find_member (file, "g/x", NULL), "CLASS"));
}

static void
test_links (void)
{
  const char *path = scientific_sample ("types.h5");
  g_autoptr (TsFile) file = open_path (path);

  assert_ramp (path, "alias/image", TS_FLOAT32, TS_INTS (2, 3));
  g_assert_null (ts_file_find_member (file, "g/root/half", NULL));
  assert_contains (ts_file_get_warning (file), "dangling");
}

/* The file that "far" names does exist. */
static void
test_other_files (void)
{
  const char *path = scratch_path ("inner/links.h5");
  static const char *const kinds[] = { "link", "stored", "virtual" };

  g_mkdir_with_parents (scratch_path ("inner"), 0700);
  g_assert_cmpint (rename (copy_sample ("links.h5", 0), path), ==, 0);
  g_assert_cmpint (rename (copy_sample ("filters.h5", 0), scratch_path ("inner/filters.h5")), ==,
                   0);
  copy_sample ("filters.h5", 0);
  assert_ramp (path, "near/virtual", TS_INT32, TS_INTS (1, 9, 13));
  assert_ramp (path, "near/link", TS_INT32, TS_INTS (9, 13));
  assert_ramp (path, "moved", TS_INT32, TS_INTS (9, 13));
  assert_source (path, "near/stored", TS_UINT8, TS_INTS (3), VALUES ('H', 'D', 'F'));
  for (size_t i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autofree char *far = g_strconcat ("far/", kinds[i], NULL);
    g_autofree char *gone = g_strconcat ("gone/", kinds[i], NULL);

    assert_refused (path, far, "outside its folder");
    assert_refused (path, gone, "gone.h5, which is missing");
  }

  g_autoptr (TsFile) file = open_path (path);
  g_assert_true (g_strv_contains (ts_file_get_sources (file), scratch_path ("inner/filters.h5")));
}

static void
test_writers (void)
{
  const char *path = copy_sample ("filters.h5", 0);
  g_autoptr (TsFile) file = open_path (path);
  int fd = open (path, O_RDWR);

  g_assert_cmpint (flock (fd, LOCK_EX | LOCK_NB), ==, 0);
  assert_ramp (path, "gzip", TS_INT32, TS_INTS (9, 13));
  close (fd);
  assert_ramp (scientific_sample ("live.h5"), "x", TS_FLOAT32, TS_INTS (5));
  assert_refused (scientific_sample ("unclosed.h5"), "x", "another program is writing it");

  g_autoptr (GError) error = NULL;
  assert_refused (copy_sample ("filters.h5", 100), "gzip", "truncated");
  g_assert_null (ts_file_read (file, ts_file_find_member (file, "gzip", NULL), NULL, &error));
  assert_contains (error->message, "while in use");
}

static void
test_gzipped (void)
{
  g_autoptr (GMappedFile) plain = g_mapped_file_new (scientific_sample ("filters.h5"), FALSE, NULL);
  g_autoptr (GBytes) packed =
      deflate_bytes (G_ZLIB_COMPRESSOR_FORMAT_GZIP, g_mapped_file_get_contents (plain),
                     g_mapped_file_get_length (plain));
  const char *path =
      write_file ("x.h5.gz", g_bytes_get_data (packed, NULL), g_bytes_get_size (packed));

  assert_ramp (path, "lzf", TS_INT32, TS_INTS (9, 13));
  assert_ramp (path, "contiguous", TS_INT32, TS_INTS (9, 13));
}

/* The main thread has started the first copy of the program, as it lists the files. */
static void
test_crash (void)
{
  g_autoptr (TsFile) file = open_path (scientific_sample ("filters.h5"));
  g_autofree char *children = NULL;
  siginfo_t end;

  if (!g_file_get_contents ("/proc/thread-self/children", &children, NULL, NULL)) {
    g_test_skip ("this kernel does not list a thread's children");
    return;
  }

  pid_t server = (pid_t) g_ascii_strtoll (children, NULL, 10);
  g_assert_cmpint (server, >, 1);
  kill (server, SIGKILL);
  waitid (P_PID, server, &end, WEXITED | WNOWAIT);

  g_autoptr (TsArray) array =
      ts_file_read (file, ts_file_find_member (file, "lz4", NULL), NULL, NULL);
  assert_element (array, TS_INTS (0, 1), "7");
}

/* HDF5 1.10 goes round for ever in a heap whose first object has no size. */
static void
test_hang (void)
{
  g_autofree char *bytes = NULL;
  size_t size;

  g_assert_true (g_file_get_contents (scientific_sample ("types.h5"), &bytes, &size, NULL));
  memset ((char *) memmem (bytes, size, "GCOL", 4) + 16, 0, 16);

  g_autoptr (TsFile) file = open_path (write_file ("x.h5", bytes, size));
  g_autoptr (TsArray) image =
      ts_file_read (file, ts_file_find_member (file, "g/image", NULL), NULL, NULL);
  g_autoptr (GError) error = NULL;

  assert_element (image, TS_INTS (0, 1), "7.0");
  assert_file_attribute (file, "g/n7", "[7.0, 0.5]");
  assert_file_attribute (file, "g/title", "(cannot be read)");
  g_assert_null (
      ts_file_read (file, ts_file_find_member (file, "people.name", NULL), NULL, &error));
  assert_contains (error->message, "damaged");
}

static void
test_damage (void)
{
  assert_survives_damage ("live.h5", 151);
  assert_survives_damage ("four.nc", 97);
}

static void
test_writing (void)
{
  for (TsDType dtype = 0; dtype < TS_N_DTYPES; dtype++) {
    const double *values = dtype == TS_BOOL ? VALUES (1, 0, 0, 1) : VALUES (1, 2, 4, 8);
    g_autoptr (TsArray) array = make_array (dtype, TS_INTS (2, 2), values);
    g_autoptr (TsArray) scalar = make_array (dtype, TS_NO_INTS, values);
    g_autoptr (TsArray) empty = make_array (dtype, TS_INTS (0, 2), values);
    const char *path = scratch_path ("x.h5");
    bool is_widened = ts_dtype_is_float (dtype) && array->item_size == 1 && dtype != TS_FLOAT8_E5M2;
    TsDType written = is_widened ? TS_FLOAT32 : dtype;

    g_assert_true (ts_save_arrays (path, (const char *[]){ "a/b/é", "a/s", "e" },
                                   (TsArray *[]){ array, scalar, empty }, 3, NULL, NULL));
    assert_source (path, "a/b/é", written, TS_INTS (2, 2), values);
    assert_source (path, "a/s", written, TS_NO_INTS, values);
    assert_source (path, "e", written, TS_INTS (0, 2), values);
  }
}

static void
test_writing_names (void)
{
  static const char *const pairs[][2] = {
    { "a", "a/b" }, { "a/b", "a" }, { "a//b", "c" }, { "", "c" }
  };
  g_autoptr (TsArray) array = make_array (TS_INT8, TS_INTS (1), VALUES (1));
  const char *texts =
      write_npy ("t.npy", 1, "{'descr':'<U1','fortran_order':False,'shape':(2,)}", U"aé", 8);
  g_autoptr (TsArray) words = read_source (texts, NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (pairs); i++)
    g_assert_false (ts_save_arrays (scratch_path ("x.h5"), pairs[i], (TsArray *[]){ array, array },
                                    2, NULL, NULL));
  assert_text (save_array ("words.h5", words), NULL, TS_INTS (1), "é");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/hdf5/filters", test_filters);
  g_test_add_func ("/formats/hdf5/mapping", test_mapping);
  g_test_add_func ("/formats/hdf5/types", test_types);
  g_test_add_func ("/formats/hdf5/labels", test_labels);
  g_test_add_func ("/formats/hdf5/links", test_links);
  g_test_add_func ("/formats/hdf5/other-files", test_other_files);
  g_test_add_func ("/formats/hdf5/writers", test_writers);
  g_test_add_func ("/formats/hdf5/gzipped", test_gzipped);
  g_test_add_func ("/formats/hdf5/crash", test_crash);
  g_test_add_func ("/formats/hdf5/hang", test_hang);
  g_test_add_func ("/formats/hdf5/damage", test_damage);
  g_test_add_func ("/formats/hdf5/writing", test_writing);
  g_test_add_func ("/formats/hdf5/writing-names", test_writing_names);
  return g_test_run ();
}
