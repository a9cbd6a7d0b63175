/* Compressed streams that are read in blocks: a deflated npz member and a gzipped npy. */
#include "formats/fixtures.h"

#include <unistd.h>

#define CACHE_LIMIT (256 << 10)
#define SHAPE TS_INTS (500, 700)
#define COUNT (500 * 700)

static double
value_at (int64_t position)
{
  return position == 300000 ? NAN : round (noise (position) * 16);
}

static GBytes *
make_npy (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, SHAPE, value_at);
  g_autoptr (GFile) file = g_file_new_for_path (save_array ("plain.npy", array));

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

static GByteArray *
gzip (GBytes *npy)
{
  return g_bytes_unref_to_array (deflate_bytes (
      G_ZLIB_COMPRESSOR_FORMAT_GZIP, g_bytes_get_data (npy, NULL), g_bytes_get_size (npy)));
}

static void
append_words (GByteArray *bytes, const uint32_t *words, guint count)
{
  g_byte_array_append (bytes, (const uint8_t *) words, 4 * count);
}

/* An archive of "x.npy". The deflated bytes and their checksum are those of a gzip stream. */
static GByteArray *
zip (GBytes *npy)
{
  g_autoptr (GByteArray) gzipped = gzip (npy);
  GByteArray *archive = g_byte_array_new ();
  uint32_t size = gzipped->len - 18, sizes[4] = { 0, size, g_bytes_get_size (npy), 5 };

  memcpy (&sizes[0], gzipped->data + gzipped->len - 8, 4);
  g_byte_array_append (archive, (const uint8_t *) "PK\3\4\24\0\0\0\10\0\0\0\0\0", 14);
  append_words (archive, sizes, 4);
  g_byte_array_append (archive, (const uint8_t *) "x.npy", 5);
  g_byte_array_append (archive, gzipped->data + 10, size);
  g_byte_array_append (archive, (const uint8_t *) "PK\1\2\24\0\24\0\0\0\10\0\0\0\0\0", 16);
  append_words (archive, sizes, 4);
  g_byte_array_append (archive, (const uint8_t[14]){ 0 }, 14);
  g_byte_array_append (archive, (const uint8_t *) "x.npyPK\5\6\0\0\0\0\1\0\1\0", 17);
  append_words (archive, (const uint32_t[]){ 51, 35 + size }, 2);
  return g_byte_array_append (archive, (const uint8_t *) "\0", 2);
}

typedef struct {
  const char *name;
  GByteArray *(*pack) (GBytes *npy);
} Kind;

static const char *
write_packed (const Kind *kind, bool damaged)
{
  g_autoptr (GBytes) npy = make_npy ();
  g_autoptr (GByteArray) packed = kind->pack (npy);

  if (damaged)
    packed->data[packed->len / 2] ^= 0x10;
  return write_file (kind->name, packed->data, packed->len);
}

static TsArray *
open_blocks (const char *path, TsAccess access, GError **error)
{
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);

  return ts_file_open_member (file, ts_file_get_member (file, 0), access, NULL, error);
}

static void
assert_same (TsArray *a, TsArray *b)
{
  g_autofree float *left = g_new (float, COUNT), *right = g_new (float, COUNT);
  int64_t count = ts_array_get_numel (a);

  ts_array_copy_flat (a, 0, count, left);
  ts_array_copy_flat (b, 0, count, right);
  g_assert_true (ts_array_check (a, NULL));
  g_assert_true (memcmp (left, right, count * sizeof (float)) == 0);
}

static void
test_values (gconstpointer kind)
{
  g_autoptr (TsArray) array = open_blocks (write_packed (kind, false), TS_ACCESS_ONE_PASS, NULL);
  g_autoptr (TsArray) plain = read_source (scratch_path ("plain.npy"), NULL);
  TsStatistics got, want;

  g_assert_null (array->data);
  g_assert_false (ts_array_is_difference (array));
  g_assert_true (ts_array_get_statistics (array, TS_PART_REAL, &got, NULL, NULL));
  g_assert_true (ts_array_get_statistics (plain, TS_PART_REAL, &want, NULL, NULL));
  g_assert_true (got.mean == want.mean && got.std == want.std && got.nan == 1);
  g_assert_cmpint (ts_block_cache_get_size (), >, 0);
  g_assert_cmpint (ts_block_cache_get_size (), <=, CACHE_LIMIT);

  g_autoptr (TsArray) backwards = ts_array_slice (array, 0, 499, 100, -5);
  g_autoptr (TsArray) plain_backwards = ts_array_slice (plain, 0, 499, 100, -5);
  assert_same (backwards, plain_backwards);

  /* Every column needs every block, which no cache of this size can serve. */
  g_autoptr (TsArray) turned = ts_array_permute (array, (int[]){ 1, 0 });
  g_autoptr (TsArray) plain_turned = ts_array_permute (plain, (int[]){ 1, 0 });
  assert_same (turned, plain_turned);
}

static void
test_whole (gconstpointer kind)
{
  g_autoptr (TsFile) file = ts_file_open (write_packed (kind, false), NULL, NULL);
  g_autoptr (TsArray) array = ts_file_read (file, ts_file_get_member (file, 0), NULL, NULL);
  g_autoptr (TsTensor) tensor = ts_file_load (file, NULL, NULL, NULL);
  g_autoptr (TsArray) plain = read_source (scratch_path ("plain.npy"), NULL);

  g_assert_true (memcmp (array->data, plain->data, COUNT * sizeof (float)) == 0);
  g_assert_true (memcmp (ts_tensor_get_data (tensor), plain->data, COUNT * sizeof (float)) == 0);
}

static void
assert_damage (bool succeeded, GError **error, const char *path)
{
  g_assert_false (succeeded);
  g_assert_error (*error, TS_ERROR, TS_ERROR_FORMAT);
  assert_contains ((*error)->message, path);
  g_assert_true (strstr ((*error)->message, "damaged") || strstr ((*error)->message, "truncated"));
  g_clear_error (error);
}

static void
test_damage (gconstpointer kind)
{
  const char *path = write_packed (kind, true);
  g_autoptr (TsArray) plain = read_source (scratch_path ("plain.npy"), NULL);
  g_autoptr (GError) error = NULL;
  TsStatistics statistics;
  TsDifference difference;

  assert_damage (open_blocks (path, TS_ACCESS_RANDOM, &error), &error, path);
  for (int use = 0; use < 5; use++) {
    g_autoptr (TsArray) array = open_blocks (path, TS_ACCESS_ONE_PASS, NULL);
    g_autoptr (TsArray) first_row = ts_array_select (array, 0, 0);

    assert_damage (
        use == 0   ? ts_array_get_statistics (array, TS_PART_REAL, &statistics, NULL, &error)
        : use == 1 ? ts_compare_arrays (plain, array, (TsTolerance){ 0 }, &difference, NULL, &error)
        : use == 2 ? ts_save_arrays (scratch_path ("out.npy"), NULL, &array, 1, NULL, &error)
        : use == 3 ? ts_array_to_text (first_row, &error) != NULL
                   : ts_array_to_tensor (first_row, NULL, &error) != NULL,
        &error, path);
  }
  g_assert_false (g_file_test (scratch_path ("out.npy"), G_FILE_TEST_EXISTS));
}

static void
test_truncated_in_use (gconstpointer kind)
{
  const char *path = write_packed (kind, false);
  g_autoptr (TsArray) array = open_blocks (path, TS_ACCESS_RANDOM, NULL);
  g_autoptr (GError) error = NULL;
  TsStatistics statistics;

  g_assert_cmpint (truncate (path, 5000), ==, 0);
  assert_damage (ts_array_get_statistics (array, TS_PART_REAL, &statistics, NULL, &error), &error,
                 path);
}

static void
cancel_midway (double fraction, gpointer cancellable)
{
  if (fraction > 0.3)
    g_cancellable_cancel (cancellable);
}

static void
test_cancelling (gconstpointer kind)
{
  g_autoptr (TsArray) array = open_blocks (write_packed (kind, false), TS_ACCESS_ONE_PASS, NULL);
  g_autoptr (TsArray) plain = read_source (scratch_path ("plain.npy"), NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (
      ts_array_verify (array, &(TsMonitor){ cancellable, cancel_midway, cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_autoptr (TsArray) view = ts_array_with_cancellable (array, cancellable);
  double last;
  ts_array_read_flat (view, COUNT - 1, 1, TS_PART_REAL, &last);
  g_assert_false (ts_array_verify (view, NULL, NULL));

  /* Other readers lose nothing. */
  assert_same (array, plain);
}

int
main (int argc, char **argv)
{
  static const Kind kinds[] = { { "x.npy.gz", gzip }, { "x.npz", zip } };
  static const struct {
    const char *name;
    GTestDataFunc run;
  } tests[] = {
    { "values", test_values },         { "whole", test_whole },
    { "damage", test_damage },         { "truncated-in-use", test_truncated_in_use },
    { "cancelling", test_cancelling },
  };

  fixtures_init (&argc, &argv);
  ts_block_cache_set_limit (CACHE_LIMIT);
  for (size_t i = 0; i < G_N_ELEMENTS (tests); i++)
    for (size_t k = 0; k < G_N_ELEMENTS (kinds); k++) {
      g_autofree char *path =
          g_strjoin ("/", "/formats/blocks", tests[i].name, kinds[k].name, NULL);

      g_test_add_data_func (path, &kinds[k], tests[i].run);
    }
  return g_test_run ();
}
