#include "formats/scientific.h"

#define MAX_DAMAGED_ELEMENTS 100000

const char *
scientific_sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "samples", "scientific", name, NULL);
}

TsFile *
open_path (const char *path)
{
  g_autoptr (GError) error = NULL;
  TsFile *file = ts_file_open (path, NULL, &error);

  g_assert_no_error (error);
  return file;
}

const char *
copy_sample (const char *name, size_t cut)
{
  g_autofree char *bytes = NULL;
  size_t size;

  g_assert_true (g_file_get_contents (scientific_sample (name), &bytes, &size, NULL));
  return write_file (name, bytes, size - cut);
}

void
assert_file_attribute (TsFile *file, const char *name, const char *text)
{
  GVariant *value = ts_file_get_attribute (file, NULL, name);
  g_autofree char *got = value != NULL ? ts_attribute_to_text (value) : NULL;

  g_assert_cmpstr (got, ==, text);
}

void
assert_text (const char *path, const char *member, TsInts index, const char *text)
{
  g_autoptr (TsArray) array = read_source (path, member);

  assert_element (array, index, text);
}

static void
read_all (const char *path, GError **error)
{
  g_autoptr (TsFile) file = ts_file_open (path, NULL, error);

  for (guint i = 0; file != NULL && i < ts_file_get_n_members (file); i++) {
    const TsMember *member = ts_file_get_member (file, i);
    double count = 1;

    for (int axis = 0; axis < member->shape.n; axis++)
      count *= (double) member->shape.v[axis];

    G_GNUC_UNUSED g_autoptr (TsArray) array =
        count <= MAX_DAMAGED_ELEMENTS
            ? ts_file_read (file, member, NULL, *error == NULL ? error : NULL)
            : NULL;
  }
}

void
assert_survives_damage (const char *name, size_t step)
{
  const char *path = scratch_path (name);
  g_autofree char *bytes = NULL;
  size_t size, n_failures = 0;

  g_assert_true (g_file_get_contents (scientific_sample (name), &bytes, &size, NULL));
  for (size_t at = 0; at < size; at += step) {
    g_autoptr (GError) error = NULL;

    bytes[at] = (char) ~bytes[at];
    g_assert_true (g_file_set_contents_full (path, bytes, (gssize) size, G_FILE_SET_CONTENTS_NONE,
                                             0600, NULL));
    bytes[at] = (char) ~bytes[at];
    read_all (path, &error);
    n_failures += error != NULL;
    g_assert_true (error == NULL || g_str_has_prefix (error->message, path));
  }
  g_assert_cmpuint (n_failures, >, 0);
}
