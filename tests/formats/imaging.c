#include "formats/imaging.h"

const char *
imaging_sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "samples", "imaging", name, NULL);
}

TsFile *
open_imaging_sample (const char *name)
{
  g_autoptr (GError) error = NULL;
  TsFile *file = ts_file_open (imaging_sample (name), NULL, &error);

  g_assert_no_error (error);
  return file;
}

double
ramp (int64_t position)
{
  return (double) (position * 7 % 101);
}

void
assert_ramp (const char *path, const char *member, TsDType dtype, TsInts shape)
{
  g_autoptr (TsArray) wanted = generate_array (TS_FLOAT64, shape, ramp);

  assert_source (path, member, dtype, shape, (const double *) wanted->data);
}

void
assert_attribute (TsFile *file, const char *member, const char *name, const char *text)
{
  GVariant *value = ts_file_get_attribute (file, ts_file_find_member (file, member, NULL), name);

  g_assert_nonnull (value);

  g_autofree char *got = ts_attribute_to_text (value);
  g_assert_cmpstr (got, ==, text);
}

void
assert_axis (TsFile *file, const char *member, int axis, TsAxis wanted)
{
  const TsAxis *got = ts_file_get_axis (file, ts_file_find_member (file, member, NULL), axis);

  g_assert_nonnull (got);
  g_assert_cmpstr (got->name, ==, wanted.name);
  g_assert_cmpstr (got->unit, ==, wanted.unit);
  g_assert_cmpfloat (got->start, ==, wanted.start);
  g_assert_cmpfloat (got->step, ==, wanted.step);
  g_assert_cmpint (got->upward, ==, wanted.upward);
}

const char *
alter_sample (const char *name, size_t size, size_t at, const void *patch, size_t patch_size)
{
  g_autofree char *bytes = NULL;
  size_t length;

  g_assert_true (g_file_get_contents (imaging_sample (name), &bytes, &length, NULL));
  g_assert_cmpuint (MAX (size, at + patch_size), <=, length);
  memcpy (bytes + at, patch, patch_size);
  return write_file (name, bytes, size > 0 ? size : length);
}
