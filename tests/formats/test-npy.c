#include "formats/fixtures.h"

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"

static const double counting[] = { 0, 1, 2, 3, 4, 5 };

static const char *
sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "samples", name, NULL);
}

static void
test_header_spellings (void)
{
  static const char *const headers[] = {
    HEADER ("'<f8'", "(2, 3)"),
    HEADER ("'=f8'", "(2L, 3L)"),
    HEADER ("'float64'", "(np.int64(2), np.int64(3))"),
    "{\"shape\":[2,3],\"fortran_order\":false,\"descr\":\"f8\"}",
    "{u'descr': u'<f8', u'fortran_order': False, u'shape': (2, 3,)}     ",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (headers); i++)
    for (int version = 1; version <= 3; version++)
      assert_source (write_npy ("été: 2.NPY", version, headers[i], counting, sizeof counting), NULL,
                     TS_FLOAT64, TS_INTS (2, 3), counting);
}

static void
test_layouts (void)
{
  assert_source (write_npy ("f", 1, "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3)}",
                            counting, sizeof counting),
                 NULL, TS_FLOAT64, TS_INTS (2, 3), VALUES (0, 2, 4, 1, 3, 5));
  assert_source (write_npy ("s", 1, HEADER ("'>i2'", "()"), BYTES ("\xff\xfe")), NULL, TS_INT16,
                 TS_NO_INTS, VALUES (-2));
  assert_source (write_npy ("e", 1, HEADER ("'<f4'", "(0, 5000000000)"), "", 0), NULL, TS_FLOAT32,
                 TS_INTS (0, 5000000000), NULL);
  assert_source (write_npy ("b", 1, HEADER ("'|b1'", "(2,)"), BYTES ("\0\xff")), NULL, TS_BOOL,
                 TS_INTS (2), VALUES (0, 1));
}

static void
test_unusual_numbers (void)
{
  assert_source (write_npy ("a", 1, HEADER ("'<V2'", "(1,)"), BYTES ("\xc0\x3f")), NULL,
                 TS_BFLOAT16, TS_INTS (1), VALUES (1.5));
  assert_source (write_npy ("b", 1, HEADER ("'<f1'", "(1,)"), BYTES ("\x3e")), NULL, TS_FLOAT8_E5M2,
                 TS_INTS (1), VALUES (1.5));
  assert_source (write_npy ("c", 1, HEADER ("'<f16'", "(1,)"),
                            BYTES ("\0\0\0\0\0\0\0\xc0\xff\xbf\0\0\0\0\0\0")),
                 NULL, TS_FLOAT64, TS_INTS (1), VALUES (-1.5));
  assert_source (write_npy ("d", 1, HEADER ("'<M8[s]'", "(1,)"), BYTES ("\x3c\0\0\0\0\0\0\0")),
                 NULL, TS_INT64, TS_INTS (1), VALUES (60));

  g_autoptr (TsArray) unknown =
      read_source (write_npy ("e", 1, HEADER ("'<V1'", "(1,)"), BYTES ("\x3c")), NULL);
  g_autoptr (TsArray) known = ts_array_reinterpret (unknown, TS_FLOAT8_E4M3FN, NULL);
  assert_array (known, TS_FLOAT8_E4M3FN, TS_INTS (1), VALUES (1.5));
}

static void
test_complex (void)
{
  const char *paths[] = { write_npy ("a", 1, HEADER ("'>c8'", "(1,)"),
                                     BYTES ("\x40\x40\0\0\xc0\x80\0\0")),
                          write_npy ("b", 1, HEADER ("'<c4'", "(1,)"), BYTES ("\0\x42\0\xc4")) };
  const double parts[] = { 5, atan2 (-4, 3), 3, -4 };

  for (size_t i = 0; i < G_N_ELEMENTS (paths); i++)
    for (TsPart part = 0; part <= TS_PART_IMAGINARY; part++) {
      g_autoptr (TsArray) array = read_source (paths[i], NULL);
      double value;

      ts_array_read_flat (array, 0, 1, part, &value);
      g_assert_cmpfloat (value, ==, parts[part]);
    }
}

static void
test_text (void)
{
  g_autoptr (TsArray) wide = read_source (
      write_npy ("u", 1, HEADER ("'>U2'", "(1,)"), BYTES ("\0\0\0\xe9\0\0\0\0")), NULL);
  g_autoptr (TsArray) narrow =
      read_source (write_npy ("s", 1, HEADER ("'|S2'", "(2,)"), BYTES ("ab\xff\0")), NULL);
  g_autoptr (TsArray) again = read_source (save_array ("again.npy", wide), NULL);
  g_autoptr (GError) error = NULL;

  assert_element (again, TS_INTS (0), "é");
  assert_element (narrow, TS_INTS (0), "ab");
  assert_element (narrow, TS_INTS (1), "\ufffd");
  g_assert_null (ts_array_to_tensor (wide, NULL, &error));
  assert_contains (error->message, "text, not numbers");
}

static void
test_records (void)
{
  const char *path = write_npy ("r.npy", 1,
                                HEADER ("[(('Title', 'gr\xf6\xdf"
                                        "e'), '|u1'), ('', '|V1'), ('p', [('xy', '|i1', (2,))])]",
                                        "(2,)"),
                                BYTES ("\1_\2\3\4_\5\6"));
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);

  g_assert_cmpuint (ts_file_get_n_members (file), ==, 2);
  assert_source (path, "größe", TS_UINT8, TS_INTS (2), VALUES (1, 4));
  assert_source (path, "p.xy", TS_INT8, TS_INTS (2, 2), VALUES (2, 3, 5, 6));
  assert_refused (path, NULL, "it holds größe, p.xy");
  assert_refused (path, "q", "no member “q”");
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { HEADER ("'<f8'", "(7,)"), "truncated" },
    { HEADER ("'<f8'", "(-1, 2)"), "negative" },
    { HEADER ("'<f8'", "(1099511627776, 1099511627776)"), "too large" },
    { HEADER ("'<f8'", "(0, 1099511627776, 1099511627776)"), "too large" },
    { HEADER ("'<f8'", "(4294967296, 2147483648)"), "too large" },
    { HEADER ("'<f8'", "(1.5,)"), "not an integer" },
    { HEADER ("'<f8'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"),
      "the limit is 32" },
    { HEADER ("'|O'", "(1,)"), "pickle is damaged" },
    { HEADER ("[('a', '<f8'), ('b', '|O')]", "(1,)"), "pickle is damaged" },
    { HEADER ("'<q9'", "(1,)"), "unknown dtype, “<q9”" },
    { HEADER ("'<f8'", "((((((((((((((((((((((((((((((((((((((((((("), "nests too deeply" },
    { "{'descr': '<f8', 'shape': (1,)}", "fortran_order" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (write_npy ("bad.npy", 1, cases[i][0], counting, sizeof counting), NULL,
                    cases[i][1]);
  assert_refused (write_npy ("new.npy", 4, HEADER ("'<f8'", "()"), counting, 8), NULL, "version 4");
  assert_refused (write_file ("empty.npy", "", 0), NULL, "empty");
  assert_refused (write_file ("words.npy", BYTES ("some words of prose")), NULL, "not a .npy file");
  assert_refused (write_file ("lfs.npy", BYTES ("version https://git-lfs.example")), NULL,
                  "git lfs pull");
  assert_refused (scratch_path ("absent.npy"), NULL, "No such file");
  g_assert_no_errno (g_mkdir_with_parents (scratch_path ("empty"), 0700));
  assert_refused (scratch_path ("empty"), NULL, "folder");
}

static void
test_trailing_bytes (void)
{
  g_autoptr (TsFile) file = ts_file_open (
      write_npy ("t", 1, HEADER ("'<f8'", "(2,)"), counting, sizeof counting), NULL, NULL);

  assert_contains (ts_file_get_warning (file), "32 bytes after the array");
}

static void
test_numpy_archives (void)
{
  for (int i = 0; i < 2; i++) {
    const char *path = sample (i == 0 ? "stored.npz" : "deflated.npz");
    g_autoptr (TsArray) names = read_source (path, "names");

    assert_source (path, "layer/0.w", TS_FLOAT32, TS_INTS (2, 3), counting);
    assert_source (path, "größe", TS_INT16, TS_INTS (2, 3), counting);
    assert_source (path, "none", TS_FLOAT64, TS_INTS (0, 2), NULL);
    assert_source (path, "records.v", TS_FLOAT64, TS_INTS (2), VALUES (2.5, 4.5));
    assert_element (names, TS_INTS (1), "bc");
    assert_refused (path, "objects", "pickled");
  }
}

static void
test_damaged_archives (void)
{
  g_autofree char *bytes = NULL;
  size_t size;

  g_assert_true (g_file_get_contents (sample ("deflated.npz"), &bytes, &size, NULL));
  assert_refused (write_file ("cut.npz", bytes, size / 2), "names", "truncated");

  char *first_entry = memmem (bytes, size, "PK\1\2", 4);
  first_entry[16] ^= 1;
  assert_refused (write_file ("crc.npz", bytes, size), "layer/0.w", "checksum");
  first_entry[10] = 14;
  assert_refused (write_file ("lzma.npz", bytes, size), "layer/0.w", "other than deflate");
  assert_source (scratch_path ("lzma.npz"), "größe", TS_INT16, TS_INTS (2, 3), counting);
}

/* More than the 65,535 entries that plain ZIP can count. */
static void
test_many_members (void)
{
  enum { COUNT = 66000 };
  g_autoptr (TsArray) one = make_array (TS_UINT8, TS_INTS (1), VALUES (7));
  g_autofree TsArray **arrays = g_new (TsArray *, COUNT);

  for (int i = 0; i < COUNT; i++)
    arrays[i] = one;
  g_assert_true (ts_save_arrays (scratch_path ("many.npz"), NULL, arrays, COUNT, NULL, NULL));

  g_autoptr (TsArray) last = read_source (scratch_path ("many.npz"), "arr_65999");
  assert_array (last, TS_UINT8, TS_INTS (1), VALUES (7));
  g_assert_cmpuint ((uintptr_t) last->data % 64, ==, 0);
}

static bool
collect (const void *bytes, size_t size, gpointer spool, GError **error)
{
  g_assert_cmpuint (size, <=, 50);
  return ts_spool_append (spool, bytes, size, error);
}

static void
test_stream (void)
{
  g_autoptr (TsTensor) tensor =
      ts_tensor_new_from_data (TS_FLOAT64, TS_INTS (3, 2), counting, NULL);
  g_autoptr (TsSpool) spool = ts_spool_new ();

  g_assert_true (ts_npy_write_tensor (tensor, 50, collect, spool, NULL));

  g_autoptr (GBytes) bytes = ts_spool_finish (spool, NULL);
  g_autoptr (TsArray) array = ts_npy_read (bytes, NULL);
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, 128 + sizeof counting);
  assert_array (array, TS_FLOAT64, TS_INTS (3, 2), counting);
}

static void
test_spool_outgrows_memory (void)
{
  enum { PIECE = 1 << 20, COUNT = 70 };
  g_autoptr (TsSpool) spool = ts_spool_new ();
  g_autofree uint8_t *piece = g_malloc (PIECE);

  for (int i = 0; i < COUNT; i++)
    g_assert_true (ts_spool_append (spool, memset (piece, i, PIECE), PIECE, NULL));

  g_autoptr (GBytes) bytes = ts_spool_finish (spool, NULL);
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, COUNT * PIECE);
  for (int i = 0; i < COUNT; i++)
    g_assert_cmpint (((const uint8_t *) g_bytes_get_data (bytes, NULL))[i * PIECE + 5], ==, i);
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/npy/header-spellings", test_header_spellings);
  g_test_add_func ("/formats/npy/layouts", test_layouts);
  g_test_add_func ("/formats/npy/unusual-numbers", test_unusual_numbers);
  g_test_add_func ("/formats/npy/complex", test_complex);
  g_test_add_func ("/formats/npy/text", test_text);
  g_test_add_func ("/formats/npy/records", test_records);
  g_test_add_func ("/formats/npy/refusals", test_refusals);
  g_test_add_func ("/formats/npy/trailing-bytes", test_trailing_bytes);
  g_test_add_func ("/formats/npy/numpy-archives", test_numpy_archives);
  g_test_add_func ("/formats/npy/damaged-archives", test_damaged_archives);
  g_test_add_func ("/formats/npy/many-members", test_many_members);
  g_test_add_func ("/formats/npy/stream", test_stream);
  g_test_add_func ("/formats/npy/spool-outgrows-memory", test_spool_outgrows_memory);
  return g_test_run ();
}
