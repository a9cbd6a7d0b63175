#include "formats/fixtures.h"

#include <ftw.h>
#include <locale.h>
#include <stdio.h>

static char *root;

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *walk)
{
  return remove (path);
}

static void
remove_root (void)
{
  nftw (root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* G_TEST_OPTION_ISOLATE_DIRS would do this, but leaks as it does. */
static const char *
get_root (void)
{
  if (root == NULL) {
    root = g_dir_make_tmp ("tensorscope-test-XXXXXX", NULL);
    g_assert_cmpint (atexit (remove_root), ==, 0);
  }
  return root;
}

void
fixtures_init (int *argc, char ***argv)
{
  g_setenv ("XDG_CACHE_HOME", get_root (), TRUE);
  g_test_init (argc, argv, NULL);
  (void) setlocale (LC_ALL, "C.UTF-8");
}

const char *
scratch_path (const char *name)
{
  g_autofree char *folder = g_build_filename (get_root (), g_test_get_path (), NULL);
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_mkdir_with_parents (folder, 0700);
  return g_intern_string (path);
}

const char *
write_file (const char *name, const void *bytes, size_t size)
{
  const char *path = scratch_path (name);

  g_assert_true (g_file_set_contents (path, bytes, (gssize) size, NULL));
  return path;
}

const char *
write_npy (const char *name, int version, const char *header, const void *data, size_t size)
{
  g_autoptr (GString) file = g_string_new_len (BYTES ("\x93NUMPY\0\0"));
  uint32_t length = strlen (header) + 1;

  file->str[6] = (char) version;
  g_string_append_len (file, (const char *) &length, version == 1 ? 2 : 4);
  g_string_append_printf (file, "%s\n", header);
  g_string_append_len (file, data, (gssize) size);
  return write_file (name, file->str, file->len);
}

const char *
save_array (const char *name, TsArray *array)
{
  g_autoptr (GError) error = NULL;

  ts_save_arrays (scratch_path (name), NULL, &array, 1, NULL, &error);
  g_assert_no_error (error);
  return scratch_path (name);
}

GBytes *
deflate_bytes (GZlibCompressorFormat framing, const void *bytes, size_t size)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (framing, 1);
  size_t room = size + size / 8 + 128, read, written;
  char *packed = g_malloc (room);

  g_assert_cmpint (g_converter_convert (G_CONVERTER (compressor), bytes, size, packed, room,
                                        G_CONVERTER_INPUT_AT_END, &read, &written, NULL),
                   ==, G_CONVERTER_FINISHED);
  return g_bytes_new_take (packed, written);
}

static int64_t
count_elements (TsInts shape)
{
  int64_t count = 1;

  for (int axis = 0; axis < shape.n; axis++)
    count *= shape.v[axis];
  return count;
}

TsArray *
make_array (TsDType dtype, TsInts shape, const double *values)
{
  size_t size = count_elements (shape) * ts_dtype_get_size (dtype);
  void *data = g_malloc (size + 1);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);

  ts_dtype_convert (data, dtype, 1, values, TS_FLOAT64, 1, count_elements (shape));
  return ts_array_new (bytes, 0, dtype, shape, NULL);
}

TsArray *
generate_array (TsDType dtype, TsInts shape, double (*value) (int64_t position))
{
  int64_t count = count_elements (shape);
  g_autofree double *values = g_new (double, count);

  for (int64_t i = 0; i < count; i++)
    values[i] = value (i);
  return make_array (dtype, shape, values);
}

double
noise (int64_t position)
{
  uint64_t bits = (position + 1) * UINT64_C (0x9E3779B97F4A7C15);

  bits = (bits ^ bits >> 30) * UINT64_C (0xBF58476D1CE4E5B9);
  bits = (bits ^ bits >> 27) * UINT64_C (0x94D049BB133111EB);
  return sqrt (-2 * log (((bits >> 32) + 0.5) / 0x1p32))
         * cos (2 * G_PI * (uint32_t) bits / 0x1p32);
}

static TsArray *
try_source (const char *path, const char *member, GError **error)
{
  g_autofree char *source = g_strjoin (":", path, member, NULL);

  return ts_source_read (source, NULL, error);
}

TsArray *
read_source (const char *path, const char *member)
{
  g_autoptr (GError) error = NULL;
  TsArray *array = try_source (path, member, &error);

  g_assert_no_error (error);
  return array;
}

void
assert_array (TsArray *array, TsDType dtype, TsInts shape, const double *values)
{
  g_autofree char *got_shape = ts_ints_to_string (ts_array_get_shape (array));
  g_autofree char *wanted_shape = ts_ints_to_string (shape);
  int64_t count = count_elements (shape);
  g_autofree double *got = g_new (double, count + 1);

  g_assert_cmpstr (ts_array_get_type_name (array), ==, ts_dtype_get_name (dtype));
  g_assert_cmpstr (got_shape, ==, wanted_shape);
  ts_array_read_flat (array, 0, count, TS_PART_REAL, got);
  for (int64_t i = 0; i < count; i++)
    if (!isnan (got[i]) || !isnan (values[i]))
      g_assert_cmpfloat (got[i], ==, values[i]);
}

void
assert_source (const char *path, const char *member, TsDType dtype, TsInts shape,
               const double *values)
{
  g_autoptr (TsArray) array = read_source (path, member);

  assert_array (array, dtype, shape, values);
}

void
assert_element (TsArray *array, TsInts index, const char *text)
{
  g_autoptr (GString) got = g_string_new (NULL);

  ts_array_append_element (array, index.v, got);
  g_assert_cmpstr (got->str, ==, text);
}

void
assert_contains (const char *text, const char *part)
{
  if (text == NULL || strstr (text, part) == NULL)
    g_error ("“%s” does not hold “%s”", text != NULL ? text : "(nothing)", part);
}

void
assert_refused (const char *path, const char *member, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsArray) array = try_source (path, member, &error);

  if (array != NULL)
    g_error ("%s was read, though “%s” was expected", path, cause);
  g_assert_true (g_str_has_prefix (error->message, path));
  assert_contains (error->message + strlen (path), cause);
}
