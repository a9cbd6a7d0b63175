#include "ops/check.h"

#include <math.h>

TsDevice *
find_vulkan (void)
{
  g_autoptr (GError) error = NULL;
  TsDevice *device = ts_device_find ("vulkan", &error);

  if (!device && g_getenv ("CI"))
    g_assert_no_error (error);
  if (!device)
    g_test_skip (error->message);
  return device;
}

GStrv
read_lines (const char *name)
{
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "ops", name, NULL);

  g_file_get_contents (path, &text, NULL, &error);
  g_assert_no_error (error);

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line; line++)
    if (**line && **line != '#')
      g_strv_builder_add (kept, *line);
  return g_strv_builder_end (kept);
}

TsValue *
run_text (TsScript *script, const char *text)
{
  g_autoptr (GError) error = NULL;
  TsValue *value = ts_script_run (script, "case", text, &error);

  if (!value)
    g_test_fail_printf ("%s, in: %s", error->message, text);
  return value;
}

static void *
read_as (TsTensor *x, TsDType dtype)
{
  g_autoptr (GError) error = NULL;
  int64_t count = ts_tensor_get_numel (x);
  void *values = g_malloc_n (count + 1, 8);

  ts_tensor_read_into (x, dtype, values, 0, count, &error);
  g_assert_no_error (error);
  return values;
}

void
assert_close (const char *what, TsTensor *got, TsTensor *want, double tolerance)
{
  g_autofree char *got_shape = ts_shape_string (got), *want_shape = ts_shape_string (want);

  if (got->dtype != want->dtype
      || !ts_ints_equal (ts_tensor_get_shape (got), ts_tensor_get_shape (want))) {
    g_test_fail_printf ("%s is %s %s, not %s %s", what, ts_dtype_get_name (got->dtype), got_shape,
                        ts_dtype_get_name (want->dtype), want_shape);
    return;
  }

  bool exact = !ts_dtype_is_float (want->dtype);
  g_autofree double *a = read_as (got, TS_FLOAT64), *b = read_as (want, TS_FLOAT64);
  g_autofree int64_t *i = read_as (got, TS_INT64), *j = read_as (want, TS_INT64);
  int64_t count = ts_tensor_get_numel (want);
  double floor = 0;

  /* A huge value must not excuse the small ones beside it. */
  for (int64_t k = 0; k < count; k++)
    floor = fabs (b[k]) < 1e4 ? fmax (floor, fabs (b[k])) : floor;
  floor = floor > 0 ? floor / 10 : 1e-2;
  for (int64_t k = 0; k < count; k++) {
    bool close = isfinite (b[k]) ? fabs (a[k] - b[k]) <= tolerance * (fabs (b[k]) + floor)
                                 : a[k] == b[k] || (isnan (a[k]) && isnan (b[k]));

    if (exact ? i[k] != j[k] : !close) {
      g_test_fail_printf ("%s has %.9g at element %" G_GINT64_FORMAT ", not %.9g", what, a[k], k,
                          b[k]);
      return;
    }
  }
}
