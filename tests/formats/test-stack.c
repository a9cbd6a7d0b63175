/* Like files taken as one. */
#include "formats/fixtures.h"

#include <glib/gstdio.h>
#include <sys/resource.h>

static const char *
save_frame (const char *name, double value)
{
  g_autoptr (TsArray) array = make_array (TS_FLOAT32, TS_INTS (2), VALUES (value, -value));

  return save_array (name, array);
}

static void
test_natural_order (void)
{
  save_frame ("step_100.npy", 3);
  save_frame ("step_9.npy", 1);
  save_frame ("step_10.npy", 2);
  write_file ("notes.txt", BYTES ("1 2"));
  write_file ("._step_9.npy", BYTES ("x"));
  assert_source (scratch_path ("step_*.npy"), NULL, TS_FLOAT32, TS_INTS (3, 2),
                 VALUES (1, -1, 2, -2, 3, -3));
  assert_source (scratch_path (""), NULL, TS_FLOAT32, TS_INTS (3, 2), VALUES (1, -1, 2, -2, 3, -3));
  assert_source (scratch_path ("step_{100,9}.npy"), NULL, TS_FLOAT32, TS_INTS (2, 2),
                 VALUES (3, -3, 1, -1));

  g_autoptr (TsFile) file = ts_file_open (scratch_path ("step_*.npy"), NULL, NULL);
  const TsMember *member = ts_file_get_member (file, 0);
  g_autoptr (TsArray) steps = ts_file_read_coordinates (file, member, 0, NULL, NULL);
  g_autofree char *names = ts_attribute_to_text (ts_file_get_attribute (file, NULL, "files"));
  g_assert_cmpstr (member->name, ==, "step");
  assert_array (steps, TS_INT64, TS_INTS (3), VALUES (9, 10, 100));
  g_assert_cmpstr (names, ==, "[step_9.npy, step_10.npy, step_100.npy]");

  g_assert_true (ts_file_is_current (file));
  save_frame ("step_101.npy", 4);
  g_assert_false (ts_file_is_current (file));
}

static void
test_unlike_files (void)
{
  g_autoptr (TsArray) longer = make_array (TS_FLOAT32, TS_INTS (3), VALUES (1, 2, 3));
  g_autoptr (TsArray) wider = make_array (TS_FLOAT64, TS_INTS (2), VALUES (1, 2));

  save_frame ("a1.npy", 1);
  save_array ("a2.npy", longer);
  save_array ("a3.npy", wider);
  write_file ("a4.npy", BYTES ("\x93NUMPY"));
  assert_refused (scratch_path ("a*.npy"), NULL, "a2.npy is float32 (3,), but ");
  assert_refused (scratch_path ("a{1,3}.npy"), NULL, "a3.npy is float64 (2,), but ");
  assert_refused (scratch_path ("a{1,4}.npy"), NULL, "a4.npy: ");
  assert_refused (scratch_path ("a{1,5}.npy"), NULL, "a5.npy: No such file");
  assert_refused (scratch_path ("b*.npy"), NULL, "no file has such a name");
  assert_refused (scratch_path ("a[1].npy"), NULL, "No such file");
}

static void
test_members (void)
{
  for (int epoch = 1; epoch <= 3; epoch++) {
    g_autoptr (TsArray) w = make_array (TS_INT32, TS_INTS (1, 2), VALUES (epoch, 0));
    g_autofree char *name = g_strdup_printf ("epoch%d.npz", epoch);

    g_assert_true (ts_save_arrays (scratch_path (name), (const char *[]){ "w", "gone" },
                                   (TsArray *[]){ w, w }, epoch < 3 ? 2 : 1, NULL, NULL));
  }

  g_autoptr (TsArray) w = ts_source_read (scratch_path ("epoch*.npz:w"), NULL, NULL);
  assert_array (w, TS_INT32, TS_INTS (3, 1, 2), VALUES (1, 0, 2, 0, 3, 0));
  assert_refused (scratch_path ("epoch*.npz"), "gone", "epoch3.npz lacks it");
}

static void
assert_names (const char *pattern, const char *const *paths, const char *title)
{
  g_auto (GStrv) named = ts_pattern_expand (pattern);
  g_autofree char *shown = ts_pattern_dup_title (pattern);

  g_assert_cmpstrv (named, paths);
  g_assert_cmpstr (shown, ==, title);
}

static void
test_naming (void)
{
  g_mkdir_with_parents (scratch_path ("[x]{a,b}*/run1"), 0700);
  g_mkdir_with_parents (scratch_path ("[x]{a,b}*/run2"), 0700);

  const char *a = save_frame ("[x]{a,b}*/é[1],_10.npy", 1);
  const char *b = save_frame ("[x]{a,b}*/é[1],_11.npy", 1);
  const char *c = save_frame ("[x]{a,b}*/é[1],_110.npy", 1);
  const char *one = save_frame ("[x]{a,b}*/run1/w.npy", 1);
  const char *two = save_frame ("[x]{a,b}*/run2/w.npy", 1);
  g_autofree char *all = ts_pattern_for_files ((const char *[]){ c, a, b, NULL });
  g_autofree char *some = ts_pattern_for_files ((const char *[]){ c, a, NULL });
  g_autofree char *runs = ts_pattern_for_files ((const char *[]){ one, two, NULL });

  assert_names (all, (const char *[]){ a, b, c, NULL }, "é[1],_*.npy");
  assert_names (some, (const char *[]){ a, c, NULL }, "é[1],_*.npy");
  assert_names (runs, (const char *[]){ one, two, NULL }, "run*/w.npy");

  save_frame ("[x]{a,b}*/é[1],_best.npy", 1);
  g_autofree char *series = ts_pattern_for_series (b);
  assert_names (series, (const char *[]){ a, b, c, NULL }, "é[1],_*.npy");
  g_assert_null (ts_pattern_for_series (one));
}

static void
test_many_files (void)
{
  struct rlimit old, few;
  TsStatistics figures;

  for (int i = 0; i < 1000; i++) {
    g_autofree char *name = g_strdup_printf ("%d.npy", i);

    write_npy (name, 1, "{'descr': '<i4', 'fortran_order': False, 'shape': ()}", &i, sizeof i);
  }
  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &old));
  few = (struct rlimit){ 64, old.rlim_max };
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &few));

  g_autoptr (TsArray) stack = ts_source_open_array (scratch_path ("*.npy"), NULL, NULL);
  g_assert_true (ts_array_get_statistics (stack, TS_PART_REAL, &figures, NULL, NULL));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &old));
  g_assert_cmpfloat (figures.mean, ==, 499.5);
  assert_element (stack, TS_INTS (123), "123");
}

static void
test_large_frames (void)
{
  g_autoptr (TsArray) all = generate_array (TS_FLOAT32, TS_INTS (2, 3, 301, 400), noise);
  g_autoptr (TsArray) first = ts_array_select (all, 0, 0);
  g_autoptr (TsArray) second = ts_array_select (all, 0, 1);
  g_autoptr (GError) error = NULL;
  TsDifference difference;

  save_array ("1.npy", first);
  save_array ("2.npy", second);

  g_autoptr (TsArray) stack = ts_source_open_array (scratch_path ("*.npy"), NULL, NULL);
  g_autoptr (TsArray) late = ts_source_open_array (scratch_path ("*.npy"), NULL, NULL);
  g_assert_true (ts_compare_arrays (stack, all, (TsTolerance){ 0 }, &difference, NULL, NULL));
  g_assert_cmpint (difference.mismatched, ==, 0);

  save_array ("2.npy", first);
  g_assert_null (ts_array_to_tensor (late, NULL, &error));
  assert_contains (error->message, "2.npy has changed since the stack was opened");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/stack/natural-order", test_natural_order);
  g_test_add_func ("/stack/unlike-files", test_unlike_files);
  g_test_add_func ("/stack/members", test_members);
  g_test_add_func ("/stack/naming", test_naming);
  g_test_add_func ("/stack/many-files", test_many_files);
  g_test_add_func ("/stack/large-frames", test_large_frames);
  return g_test_run ();
}
