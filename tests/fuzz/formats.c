/* Opens bytes as a file with each of the EXTENSIONS, and reads all that it lists. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <tensorscope.h>
#include <unistd.h>

#define MAX_FUZZED_ELEMENTS 100000
#define MAX_FUZZED_BYTES 10000000

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
exercise_array (TsArray *array)
{
  int64_t count = ts_array_get_numel (array), last[TS_MAX_RANK];
  g_autoptr (GString) text = g_string_new (NULL);
  TsStatistics statistics;

  if (count == 0 || count > MAX_FUZZED_ELEMENTS || array->item_size > MAX_FUZZED_BYTES / count)
    return;
  for (int axis = 0; axis < array->rank; axis++)
    last[axis] = array->shape[axis] - 1;
  ts_array_append_element (array, last, text);
  g_assert_true (g_utf8_validate (text->str, -1, NULL));
  g_free (ts_array_to_text (array, NULL));
  if (ts_array_get_statistics (array, TS_PART_MAGNITUDE, &statistics, NULL, NULL))
    g_assert_true (statistics.finite + statistics.nan + statistics.posinf + statistics.neginf
                   == count);
}

static void
exercise_metadata (TsFile *file, const TsMember *member)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (file, member);
  g_autofree char *text = ts_attribute_to_text (attributes);

  g_assert_true (g_utf8_validate (text, -1, NULL));
}

static void
exercise_path (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsFile) file = ts_file_open (path, NULL, &error);

  g_assert_true (file != NULL || g_utf8_validate (error->message, -1, NULL));
  if (file != NULL)
    exercise_metadata (file, NULL);
  for (guint i = 0; file != NULL && i < MIN (ts_file_get_n_members (file), 50); i++) {
    const TsMember *member = ts_file_get_member (file, i);
    g_autoptr (TsArray) array = ts_file_open_member (file, member, TS_ACCESS_ONE_PASS, NULL, NULL);

    exercise_metadata (file, member);
    g_assert_true (g_utf8_validate (member->name, -1, NULL));
    if (array == NULL)
      continue;
    g_assert_true (ts_ints_equal (member->shape, ts_array_get_shape (array)));
    g_assert_true (member->dtype == array->dtype);
    exercise_array (array);
  }
}

/* A file lives in memory, behind a link that gives it its name. Returns its descriptor. */
static int
make_file (const char *path, const uint8_t *data, size_t size)
{
  int fd = memfd_create ("input", 0);
  g_autofree char *target = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_true (write (fd, data, size) == (ssize_t) size);
  unlink (path);
  g_assert_true (symlink (target, path) == 0);
  return fd;
}

static void
exercise_file (const char *path, const uint8_t *data, size_t size)
{
  int fd = make_file (path, data, size);

  exercise_path (path);
  unlink (path);
  close (fd);
}

/* The bytes up to the first zero are a Zarr array's metadata, and the rest its first chunk. */
static void
exercise_store (const char *folder, const uint8_t *data, size_t size)
{
  static const char *const names[] = { "zarr.json", "0.0", "c.0.0" };
  size_t length = strnlen ((const char *) data, size), start = MIN (length + 1, size);
  char *paths[G_N_ELEMENTS (names)];
  int fds[G_N_ELEMENTS (names)];

  mkdir (folder, 0700);
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    paths[i] = g_build_filename (folder, names[i], NULL);
    fds[i] = i == 0 ? make_file (paths[i], data, length)
                    : make_file (paths[i], data + start, size - start);
  }
  exercise_path (folder);
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    unlink (paths[i]);
    close (fds[i]);
    g_free (paths[i]);
  }
  rmdir (folder);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_auto (GStrv) extensions = g_strsplit (EXTENSIONS, " ", -1);

  for (char **extension = extensions; *extension != NULL; extension++) {
    g_autofree char *path =
        g_strdup_printf ("%s/fuzz-%d.%s", g_get_tmp_dir (), getpid (), *extension);

    (strcmp (*extension, "zarr") == 0 ? exercise_store : exercise_file) (path, data, size);
  }
  return 0;
}
