/* Arrays that are worked out from others, and a table's columns as members. */
#include "formats/fixtures.h"

static TsStatistics
measure (TsArray *array)
{
  TsStatistics s;

  g_assert_true (ts_array_get_statistics (array, TS_PART_REAL, &s, NULL, NULL));
  return s;
}

static void
test_absent (void)
{
  g_autoptr (TsArray) floats =
      make_array (TS_FLOAT32, TS_INTS (5), VALUES (1, -999.9, NAN, 3, INFINITY));
  g_autoptr (TsArray) marked = ts_array_new_with_absent (floats, VALUES (-999.9, 1e300), 2, NULL);
  g_autoptr (TsArray) quiet = ts_array_new_with_absent (floats, VALUES (NAN), 1, NULL);
  g_autoptr (TsArray) integers = make_array (TS_INT16, TS_INTS (2), VALUES (-1, 7));
  g_autoptr (TsArray) marked_integers =
      ts_array_new_with_absent (integers, VALUES (-1, 7.5), 2, NULL);
  TsStatistics s = measure (marked);
  int64_t index = 0;

  g_assert_true (s.count == 5 && s.finite == 2 && s.nan == 1 && s.posinf == 1 && s.mean == 2);
  g_assert_true (ts_array_find_next (marked, TS_PART_REAL, NAN, true, &index, NULL, NULL));
  g_assert_cmpint (index, ==, 2);
  g_assert_cmpint (measure (quiet).nan, ==, 0);
  g_assert_cmpfloat (measure (marked_integers).mean, ==, 7);
}

static double
far_noise (int64_t i)
{
  return 1e6 + noise (i);
}

static double
sum_up (const double *values, int64_t count, TsProjection how)
{
  double min = INFINITY, max = -INFINITY, sum = 0, squares = 0;

  for (int64_t i = 0; i < count; i++) {
    min = fmin (min, values[i]);
    max = fmax (max, values[i]);
    sum += values[i];
  }
  for (int64_t i = 0; i < count; i++)
    squares += pow (values[i] - sum / (double) count, 2);
  return (double[]){ 0, max, min, sum / (double) count, sum, sqrt (squares / (double) count) }[how];
}

/* Every projection along every axis, in both orders of storage and over several blocks. */
static void
test_projections (void)
{
  g_autoptr (TsArray) stored = generate_array (TS_FLOAT64, TS_INTS (3, 17, 2500), far_noise);
  g_autoptr (TsArray) turned = ts_array_permute (stored, (const int[]){ 2, 1, 0 });
  double line[2500], got;

  for (int i = 0; i < 2 * 3 * 5; i++) {
    TsArray *array = i % 2 == 0 ? stored : turned;
    int axis = i / 2 % 3;
    TsProjection how = TS_PROJECTION_MAX + i / 6;
    g_autoptr (TsArray) projected = ts_array_new_projected (array, 1U << axis, how, TS_PART_REAL);

    g_assert_cmpint (projected->shape[axis], ==, 1);
    for (int64_t step = 0; step < 9; step++) {
      int64_t index[3];

      for (int a = 0; a < 3; a++)
        index[a] = (projected->shape[a] - 1) * step / 8;
      ts_array_read_line (array, index, axis, array->shape[axis], TS_PART_REAL, line);
      ts_array_read_line (projected, index, 0, 1, TS_PART_REAL, &got);

      double want = sum_up (line, array->shape[axis], how);
      g_assert_cmpfloat_with_epsilon (got, want, 1e-8 * fabs (want));
    }
  }
}

static void
test_projections_of_gaps (void)
{
  g_autoptr (TsArray) stored =
      make_array (TS_FLOAT32, TS_INTS (3, 3), VALUES (1, 9, 9, 9, NAN, 9, 3, 2, 9));
  g_autoptr (TsArray) marked = ts_array_new_with_absent (stored, VALUES (9), 1, NULL);
  g_autoptr (TsArray) bytes = make_array (TS_UINT8, TS_INTS (2, 2), VALUES (200, 0, 200, 0));
  g_autoptr (TsArray) sum = ts_array_new_projected (bytes, 1, TS_PROJECTION_SUM, TS_PART_REAL);
  g_autoptr (TsArray) deviation =
      ts_array_new_projected (bytes, 3, TS_PROJECTION_STD, TS_PART_REAL);

  for (TsProjection how = TS_PROJECTION_MAX; how <= TS_PROJECTION_STD; how++) {
    g_autoptr (TsArray) projected = ts_array_new_projected (marked, 1, how, TS_PART_REAL);
    double got[3];

    ts_array_read_flat (projected, 0, 3, TS_PART_REAL, got);
    g_assert_cmpfloat (got[0], ==, sum_up (VALUES (1, 3), 2, how));
    g_assert_true (isnan (got[1]) && !ts_is_absent (got[1]) && ts_is_absent (got[2]));
  }
  assert_array (sum, TS_FLOAT64, TS_INTS (1, 2), VALUES (400, 0));
  assert_array (deviation, TS_FLOAT64, TS_INTS (1, 1), VALUES (100));
}

static void
test_taken (void)
{
  g_autoptr (TsArray) table =
      read_source (write_file ("t.csv", BYTES ("a,b,c\n1,x,3\n4,y,6\n")), NULL);
  g_autoptr (GBytes) back = g_bytes_new ((int64_t[]){ 1, 0 }, 2 * sizeof (int64_t));
  g_autoptr (TsArray) rows = ts_array_new_taken (table, 0, back);
  g_autoptr (TsArray) columns = ts_array_new_taken (rows, 1, back);
  g_autoptr (TsArray) words = ts_array_new_text ((const char *[]){ "é", "longer" }, 2, NULL);
  g_autoptr (TsArray) turned = ts_array_new_taken (words, 0, back);

  assert_array (columns, TS_FLOAT64, TS_INTS (2, 2), VALUES (1, 4, 0, 1));
  g_assert_cmpstr (ts_array_get_column_name (columns, 0), ==, "b");
  g_assert_cmpstr (ts_array_get_label (columns, (int64_t[]){ 0, 0 }), ==, "y");
  assert_element (turned, TS_INTS (1), "é");
}

static void
test_columns_are_members (void)
{
  const char *path =
      write_file ("t.csv", BYTES ("id,mass,count,holed,ok,kind,day,clock\n"
                                  "9007199254740993,1.0,3,1,true,cat,1970-01-03,00:01:30\n"
                                  "2,2.0,4,,FALSE,é,,10:00:00\n"
                                  "3,3.0,5,2,true,,2000-01-01,23:00:00\n"));
  const char *const types[] = { "int64", "float64", "int64",         "float64",
                                "bool",  "str",     "datetime64[s]", "timedelta64[s]" };
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);
  g_autoptr (TsArray) matrix = read_source (path, NULL), ids = read_source (path, "id"),
                      kinds = read_source (path, "kind");

  g_assert_true (matrix->dtype == TS_FLOAT64
                 && ts_ints_equal (ts_array_get_shape (matrix), TS_INTS (3, 8)));
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    g_assert_cmpstr (ts_file_get_extra (file, i)->type_name, ==, types[i]);
  assert_element (ids, TS_INTS (0), "9007199254740993");
  assert_element (kinds, TS_INTS (1), "é");
  assert_element (kinds, TS_INTS (2), "");
  assert_source (path, "ok", TS_BOOL, TS_INTS (3), VALUES (1, 0, 1));
  assert_source (path, "day", TS_INT64, TS_INTS (3),
                 VALUES (172800, (double) INT64_MIN, 946684800));
  assert_source (path, "clock", TS_INT64, TS_INTS (3), VALUES (90, 36000, 82800));
}

static void
test_fine_times (void)
{
  const char *path = write_file (
      "t.csv", BYTES ("micro,nano\n2024-01-01 00:00:00.000001,2024-01-01 00:00:00.999999999\n"
                      "1969-12-31 23:59:59.25,2024-01-01 00:00:02\n"));
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);
  g_autoptr (TsArray) micro = read_source (path, "micro"), nano = read_source (path, "nano");

  g_assert_cmpstr (ts_file_get_extra (file, 0)->type_name, ==, "datetime64[us]");
  g_assert_cmpstr (ts_file_get_extra (file, 1)->type_name, ==, "datetime64[ns]");
  assert_element (micro, TS_INTS (0), "1704067200000001");
  assert_element (micro, TS_INTS (1), "-750000");
  assert_element (nano, TS_INTS (0), "1704067200999999999");
}

static void
test_column_named_like_its_file (void)
{
  const char *path = write_file ("rain.csv", BYTES ("day,rain\n1,5\n2,6\n"));
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);

  assert_contains (ts_file_get_warning (file), "the column of that name is “rain~1”");
  assert_source (path, "rain", TS_FLOAT64, TS_INTS (2, 2), VALUES (1, 5, 2, 6));
  assert_source (path, "rain~1", TS_INT64, TS_INTS (2), VALUES (5, 6));
  g_assert_cmpint (ts_file_get_column_number (file, ts_file_find_column (file, "rain")), ==, 1);
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/derived/absent", test_absent);
  g_test_add_func ("/derived/projections", test_projections);
  g_test_add_func ("/derived/projections-of-gaps", test_projections_of_gaps);
  g_test_add_func ("/derived/taken", test_taken);
  g_test_add_func ("/derived/columns-are-members", test_columns_are_members);
  g_test_add_func ("/derived/fine-times", test_fine_times);
  g_test_add_func ("/derived/column-named-like-its-file", test_column_named_like_its_file);
  return g_test_run ();
}
