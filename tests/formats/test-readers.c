/* safetensors, IDX, gzip, ChAI, EDDL and images. */
#include "formats/fixtures.h"

#define ENTRY(name, dtype, shape, offsets)                                                         \
  "\"" name "\":{\"dtype\":\"" dtype "\",\"shape\":" shape ",\"data_offsets\":" offsets "}"

static const char *
sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "samples", name, NULL);
}

static const char *
write_safetensors (const char *name, const char *header, const char *data, size_t size)
{
  uint64_t length = strlen (header);
  g_autoptr (GString) file = g_string_new_len ((const char *) &length, sizeof length);

  g_string_append_len (g_string_append (file, header), data, (gssize) size);
  return write_file (name, file->str, file->len);
}

static void
test_safetensors (void)
{
  const char *path = write_safetensors (
      "m.safetensors",
      "{\"__metadata__\":null," ENTRY ("a\\ud83d\\ude00", "F8_E4M3", "[]", "[0,1]") "," ENTRY (
          "b", "F32", "[1,1]",
          "[1,5]") "," ENTRY ("packed", "F4", "[2]",
                              "[5,6]") "," ENTRY ("cut", "F32", "[2]",
                                                  "[6,14]") "," ENTRY ("odd", "F32", "[2]",
                                                                       "[0,4]") "} ",
      BYTES ("\x3c\0\0\xc0\x3f\x21"));
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);

  assert_source (path, "a😀", TS_FLOAT8_E4M3FN, TS_NO_INTS, VALUES (1.5));
  assert_source (path, "b", TS_FLOAT32, TS_INTS (1, 1), VALUES (1.5));
  assert_source (path, "packed", TS_UINT8, TS_INTS (1), VALUES (0x21));
  assert_contains (ts_file_find_member (file, "packed", NULL)->note, "F4 tensor of shape (2,)");
  assert_refused (path, "cut", "truncated");
  assert_refused (path, "odd", "needs 8 bytes");
  assert_contains (ts_file_get_warning (file), "2 of 5");
}

static void
test_safetensors_refusals (void)
{
  assert_refused (write_file ("a.safetensors", BYTES ("\0\0\0\0\0\0\4\0{}")), NULL, "the limit is");
  assert_refused (write_file ("b.safetensors", BYTES ("\x40\0\0\0\0\0\0\0{}")), NULL, "truncated");
  assert_refused (write_safetensors ("c.safetensors", "{\"a\":}", "", 0), NULL,
                  "a value is expected at byte 5");
  assert_refused (
      write_safetensors ("d.safetensors", "{" ENTRY ("w", "F32", "[9]", "[0,36]") "}", "1234", 4),
      NULL, "truncated");
}

static void
test_repeated_names (void)
{
  const char *path = write_safetensors (
      "r", "{" ENTRY ("w", "U8", "[]", "[0,1]") "," ENTRY ("w", "U8", "[]", "[1,2]") "}", "\1\2",
      2);

  assert_source (path, "w", TS_UINT8, TS_NO_INTS, VALUES (1));
  assert_source (path, "w~1", TS_UINT8, TS_NO_INTS, VALUES (2));
}

static void
test_shards (void)
{
  const char *path = write_file (
      "model.safetensors.index.json",
      BYTES ("{\"metadata\": {\"total_size\": 2.5e3}, \"weight_map\": {\"a\": \"1.safetensors\", "
             "\"b\": \"2.safetensors\", "
             "\"c\": \"3.safetensors\", \"d\": \"../1.safetensors\", \"e\": \"1.safetensors\"}}"));

  assert_refused (path, NULL, "1.safetensors: No such file");
  write_safetensors ("1.safetensors", "{" ENTRY ("a", "U8", "[]", "[0,1]") "}", "\1", 1);
  write_safetensors ("2.safetensors", "{" ENTRY ("b", "U8", "[]", "[0,1]") "}", "\2", 1);
  assert_source (path, "a", TS_UINT8, TS_NO_INTS, VALUES (1));
  assert_source (path, "b", TS_UINT8, TS_NO_INTS, VALUES (2));
  assert_refused (path, "c", "3.safetensors: No such file");
  assert_refused (path, "d", "outside the index's folder");
  assert_refused (path, "e", "does not hold it");
  assert_refused (write_file ("config.json", BYTES ("{\"layers\": 12}")), NULL, "weight_map");

  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);
  g_assert_cmpuint (g_strv_length ((char **) ts_file_get_sources (file)), ==, 4);
}

static void
test_idx (void)
{
  assert_source (write_file ("labels-idx1-ubyte", BYTES ("\0\0\x08\1\0\0\0\2\7\xff")), NULL,
                 TS_UINT8, TS_INTS (2), VALUES (7, 255));
  assert_source (sample ("numbers-idx2-short.gz"), NULL, TS_INT16, TS_INTS (2, 3),
                 VALUES (-2, -1, 0, 1, 2, 3));
  assert_refused (write_file ("cut-idx1-ubyte", BYTES ("\0\0\x08\1\0\0\0\3\7")), NULL, "truncated");
}

static void
test_gzip (void)
{
  g_autofree char *bytes = NULL;
  size_t size;

  assert_source (sample ("table.csv.gz"), NULL, TS_FLOAT64, TS_INTS (1, 2), VALUES (1, 2));
  g_assert_true (g_file_get_contents (sample ("table.csv.gz"), &bytes, &size, NULL));
  assert_refused (write_file ("cut.csv.gz", bytes, size - 10), NULL, "truncated");
  bytes[size - 6] ^= 1;
  assert_refused (write_file ("damaged.csv.gz", bytes, size), NULL, "damaged");
}

#define ONE "\1\0\0\0\0\0\0\0"
#define TWO "\2\0\0\0\0\0\0\0"

static void
test_chdata (void)
{
  const char *records =
      write_file ("c.chdata", BYTES (ONE ONE "\0\0\xc0\x3f" ONE ONE "\0\0\0\x40"));

  assert_source (write_file ("a.chdata", BYTES (ONE ONE "\0\0\0\0\0\0\xf8\x3f")), NULL, TS_FLOAT64,
                 TS_INTS (1), VALUES (1.5));
  assert_source (write_file ("b.chdata", BYTES (ONE TWO "\x10\0\0\0\0\0\0\0\0\x3e\0\x40")), NULL,
                 TS_FLOAT16, TS_INTS (2), VALUES (1.5, 2));
  assert_source (records, "0", TS_FLOAT32, TS_INTS (1), VALUES (1.5));
  assert_source (records, "1", TS_FLOAT32, TS_INTS (1), VALUES (2));
  assert_refused (write_file ("d.chdata", BYTES (ONE TWO "\0\0\0")), NULL, "truncated");
  assert_refused (write_file ("e.chdata", BYTES ("\7\0\0\0\0\0\0\0")), NULL, "rank of 7");
}

static void
test_eddl (void)
{
  assert_source (write_file ("a.bin", BYTES ("\1\0\0\0\1\0\0\0\0\0\xc0\x3f")), NULL, TS_FLOAT32,
                 TS_INTS (1), VALUES (1.5));
  assert_refused (write_file ("b.bin", BYTES ("\1\0\0\0\2\0\0\0\0\0\xc0\x3f")), NULL, "truncated");
  assert_refused (write_file ("c.bin", BYTES ("\1\0\0\0\0\0\0\0more")), NULL, "only 8 of 12 bytes");
  assert_refused (write_file ("pytorch_model.bin", BYTES ("\x80\x02\x8a\x0al")), NULL,
                  "pickle ends early");
}

static void
test_images (void)
{
  g_autoptr (TsArray) gif = read_source (sample ("orange.gif"), NULL);
  g_autofree char *bytes = NULL;
  size_t size;

  assert_source (sample ("deep.png"), NULL, TS_UINT16, TS_INTS (1, 2, 3),
                 VALUES (0, 10000, 20000, 30000, 40000, 50000));
  assert_source (sample ("palette.png"), NULL, TS_UINT8, TS_INTS (3, 2, 3),
                 VALUES (10, 40, 10, 40, 10, 40, 20, 50, 20, 50, 20, 50, 30, 60, 30, 60, 30, 60));
  assert_element (gif, TS_INTS (1, 2, 4), "100");
  g_assert_true (g_file_get_contents (sample ("deep.png"), &bytes, &size, NULL));
  assert_refused (write_file ("cut.png", bytes, 50), NULL, "truncated");
  assert_refused (write_file ("words.jpg", BYTES ("not a picture")), NULL, "JPEG");
}

static void
test_orientations (void)
{
  /* Of the stored rows 0 1 2 and 3 4 5. */
  static const int upright[8][6] = {
    { 0, 1, 2, 3, 4, 5 }, { 2, 1, 0, 5, 4, 3 }, { 5, 4, 3, 2, 1, 0 }, { 3, 4, 5, 0, 1, 2 },
    { 0, 3, 1, 4, 2, 5 }, { 3, 0, 4, 1, 5, 2 }, { 5, 2, 4, 1, 3, 0 }, { 2, 5, 1, 4, 0, 3 },
  };

  for (int i = 0; i < 10; i++) {
    int orientation = i < 8 ? i + 1 : 7;
    g_autofree char *name = g_strdup_printf ("turned-%d.%s", orientation,
                                             i < 8    ? "png"
                                             : i == 8 ? "tif"
                                                      : "jpg");
    g_autoptr (TsFile) file = ts_file_open (sample (name), NULL, NULL);
    g_autoptr (TsArray) image = read_source (sample (name), NULL);
    double values[6];

    g_assert_true (ts_ints_equal (ts_file_get_member (file, 0)->shape, ts_array_get_shape (image)));
    g_assert_cmpint (image->shape[1], ==, orientation > 4 ? 3 : 2);
    ts_array_read_flat (image, 0, 6, TS_PART_REAL, values);
    for (int k = 0; k < 6; k++)
      g_assert_cmpfloat_with_epsilon (values[k], 40 * upright[orientation - 1][k], 3);
  }
}

static void
test_palette_indices (void)
{
  g_autoptr (TsFile) file = ts_file_open (sample ("palette.png"), NULL, NULL);

  assert_source (sample ("palette.png"), "indices", TS_UINT8, TS_INTS (1, 2, 3),
                 VALUES (0, 1, 0, 1, 0, 1));
  g_assert_true (ts_file_is_single (file));
  g_assert_cmpuint (ts_file_get_n_members (file), ==, 1);
  g_assert_false (ts_file_stands_for (file, ts_file_get_extra (file, 0)));
  assert_refused (sample ("deep.png"), "indices", "no member");
}

static void
test_images_lose_nothing (void)
{
  static const char *const cases[][2] = {

    { "frames.png", "animation" },
    { "frames.gif", "animation" },

    { "cmyk.jpg", "CMYK" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (sample (cases[i][0]), NULL, cases[i][1]);
  assert_refused (write_file ("deep.pgm", BYTES ("P5\n2 1\n65535\n\1\2\3\4")), NULL, "16-bit");
  assert_source (sample ("faint.tif"), NULL, TS_UINT8, TS_INTS (4, 1, 1), VALUES (200, 100, 50, 3));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/readers/safetensors", test_safetensors);
  g_test_add_func ("/formats/readers/safetensors-refusals", test_safetensors_refusals);
  g_test_add_func ("/formats/readers/repeated-names", test_repeated_names);
  g_test_add_func ("/formats/readers/shards", test_shards);
  g_test_add_func ("/formats/readers/idx", test_idx);
  g_test_add_func ("/formats/readers/gzip", test_gzip);
  g_test_add_func ("/formats/readers/chdata", test_chdata);
  g_test_add_func ("/formats/readers/eddl", test_eddl);
  g_test_add_func ("/formats/readers/images", test_images);
  g_test_add_func ("/formats/readers/orientations", test_orientations);
  g_test_add_func ("/formats/readers/palette-indices", test_palette_indices);
  g_test_add_func ("/formats/readers/images-lose-nothing", test_images_lose_nothing);
  return g_test_run ();
}
