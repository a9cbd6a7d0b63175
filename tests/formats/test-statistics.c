#include "formats/fixtures.h"

#define ROWS 1500
#define COLUMNS 1501

static TsStatistics
measure (TsArray *array)
{
  TsStatistics statistics;

  g_assert_true (ts_array_get_statistics (array, TS_PART_MAGNITUDE, &statistics, NULL, NULL));
  return statistics;
}

static double
offset_noise (int64_t i)
{
  return i == 5 || i == 2000000 ? NAN
         : i == 1100000         ? INFINITY
         : i == 7 * COLUMNS + 9 ? 1e9 - 50
                                : 1e9 + noise (i);
}

static void
test_small (void)
{
  g_autoptr (TsArray) array =
      make_array (TS_FLOAT16, TS_INTS (2, 4), VALUES (NAN, 4, -INFINITY, 0, -2, 6, INFINITY, NAN));
  g_autoptr (TsArray) nothing = ts_array_slice (array, 1, 0, 0, 1);
  TsStatistics s = measure (array);

  g_assert_cmpmem (((int64_t[]){ s.count, s.finite, s.zeros, s.nan, s.posinf, s.neginf }), 48,
                   ((int64_t[]){ 8, 4, 1, 2, 1, 1 }), 48);
  g_assert_cmpmem (((double[]){ s.min, s.max, s.mean, s.std, s.least_magnitude }), 40,
                   ((double[]){ -2, 6, 2, sqrt (10), 2 }), 40);
  g_assert_true (ts_ints_equal ((TsInts){ s.max_index, 2 }, TS_INTS (1, 1)));
  g_assert_true (isnan (measure (nothing).mean));
}

/* A large mean ruins a sum of squares. */
static void
test_large_and_offset (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT64, TS_INTS (ROWS, COLUMNS), offset_noise);
  g_autoptr (TsArray) turned = ts_array_permute (array, (const int[]){ 1, 0 });
  TsStatistics s = measure (turned);
  double sum = 0, squares = 0, count = ROWS * COLUMNS - 3;

  for (int64_t i = 0; i < ROWS * COLUMNS; i++) {
    double x = ((const double *) array->data)[i] - 1e9;

    sum += isfinite (x) ? x : 0;
    squares += isfinite (x) ? x * x : 0;
  }
  g_assert_cmpint (s.nan, ==, 2);
  g_assert_cmpint (s.posinf, ==, 1);
  g_assert_cmpfloat_with_epsilon (s.mean, 1e9 + sum / count, 3e-7);
  g_assert_cmpfloat_with_epsilon (s.std, sqrt (squares / count - sum * sum / count / count), 1e-9);
  g_assert_true (ts_ints_equal ((TsInts){ s.min_index, 2 }, TS_INTS (9, 7)));
  for (int kind = 0; kind < 2; kind++) {
    int64_t first[2];

    g_assert_true (
        ts_array_find_next (turned, TS_PART_REAL, kind ? INFINITY : NAN, true, first, NULL, NULL));
    g_assert_cmpmem (s.non_finite_index[kind], sizeof first, first, sizeof first);
  }
}

static void
test_extreme_magnitudes (void)
{
  g_autoptr (TsArray) huge =
      make_array (TS_FLOAT64, TS_INTS (4), VALUES (1.5e308, 1.5e308, -1.5e308, -1.5e308));
  g_autoptr (TsArray) tiny = make_array (TS_FLOAT64, TS_INTS (2), VALUES (1e-200, -1e-200));
  g_autoptr (GBytes) bytes =
      g_bytes_new ((int64_t[]){ INT64_MAX - 1, INT64_MAX, INT64_MAX - 2 }, 24);
  g_autoptr (TsArray) wide = ts_array_new (bytes, 0, TS_INT64, TS_INTS (3), NULL);

  g_assert_cmpfloat (measure (huge).std, ==, 1.5e308);
  g_assert_cmpfloat (measure (tiny).std, ==, 1e-200);
  g_assert_cmpint (measure (wide).max_index[0], ==, 1);
  g_assert_cmpint (measure (wide).min_index[0], ==, 2);
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
heavy_tails (int64_t i)
{
  return i % 3 == 0 ? 0 : noise (i) / noise (i + 1000000);
}

static void
test_quantiles (void)
{
  enum { COUNT = 50001 };
  g_autoptr (TsArray) array = generate_array (TS_FLOAT64, TS_INTS (COUNT), heavy_tails);
  g_autofree double *sorted = g_memdup2 (array->data, COUNT * sizeof (double));
  TsStatistics s = measure (array);
  const double fractions[] = { 0, 0.001, 0.25, 0.45 };

  qsort (sorted, COUNT, sizeof *sorted, compare_doubles);
  for (size_t i = 0; i < G_N_ELEMENTS (fractions); i++) {
    int rank = (int) (fractions[i] * (COUNT - 1));
    double low, high;

    g_assert_true (
        ts_array_get_quantiles (array, TS_PART_REAL, &s, fractions[i], &low, &high, NULL, NULL));
    g_assert_cmpfloat (low, ==, sorted[rank]);
    g_assert_cmpfloat (high, ==, sorted[COUNT - 1 - rank]);
  }
}

static void
test_bins (void)
{
  g_autoptr (TsArray) array =
      make_array (TS_FLOAT32, TS_INTS (8), VALUES (0.5, 1, 9, 10, 99, 1000, 1001, NAN));
  int64_t counts[3];

  g_assert_true (
      ts_array_count_bins (array, TS_PART_REAL, VALUES (1, 10, 100, 1000), 3, counts, NULL, NULL));
  g_assert_true (ts_ints_equal ((TsInts){ counts, 3 }, TS_INTS (2, 2, 1)));
}

static void
test_find_next (void)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT64, TS_INTS (ROWS, COLUMNS), offset_noise);
  const int64_t expected[] = { 5, 2000000, 5 };
  g_autoptr (GError) error = NULL;
  int64_t index[2];

  for (size_t i = 0; i < G_N_ELEMENTS (expected); i++) {
    g_assert_true (ts_array_find_next (array, TS_PART_REAL, NAN, i == 0, index, NULL, NULL));
    g_assert_cmpint (index[0] * COLUMNS + index[1], ==, expected[i]);
  }
  g_assert_false (ts_array_find_next (array, TS_PART_REAL, -INFINITY, false, index, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

static void
test_cancelling (void)
{
  g_autoptr (TsArray) array = make_array (TS_INT8, TS_INTS (1), VALUES (1));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  TsStatistics s;

  g_cancellable_cancel (cancellable);
  g_assert_false (
      ts_array_get_statistics (array, TS_PART_REAL, &s, TS_MONITOR (cancellable), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_difference (void)
{
  g_autoptr (TsArray) a =
      make_array (TS_FLOAT32, TS_INTS (2, 3), VALUES (1, NAN, INFINITY, 4, NAN, 7));
  g_autoptr (TsArray) stored =
      make_array (TS_FLOAT64, TS_INTS (3, 2), VALUES (0.5, 4, NAN, 5, INFINITY, 9));
  g_autoptr (TsArray) b = ts_array_permute (stored, (const int[]){ 1, 0 });
  g_autoptr (TsArray) difference = ts_array_new_difference (a, b, NULL);
  g_autoptr (TsArray) row = ts_array_select (difference, 0, 1);
  TsDifference d;

  assert_array (difference, TS_FLOAT64, TS_INTS (2, 3), VALUES (0.5, 0, 0, 0, NAN, -2));
  assert_source (save_array ("row.npy", row), NULL, TS_FLOAT64, TS_INTS (3), VALUES (0, NAN, -2));

  g_assert_true (ts_compare_arrays (a, b, (TsTolerance){ .rtol = 0.25 }, &d, NULL, NULL));
  g_assert_cmpint (d.mismatched, ==, 2);
  g_assert_cmpint (d.non_finite, ==, 1);
  g_assert_cmpfloat (d.max_abs, ==, 2);
  g_assert_cmpfloat (d.max_rel, ==, 1);
  g_assert_cmpfloat_with_epsilon (d.cosine, 79.5 / sqrt (66 * 97.25), 1e-15);
  g_assert_true (ts_ints_equal ((TsInts){ d.worst_index, 2 }, TS_INTS (1, 1)));
}

static void
test_wide_integers_differ (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new ((int64_t[]){ INT64_MAX, INT64_MAX - 3 }, 16);
  g_autoptr (TsArray) a = ts_array_new (bytes, 0, TS_INT64, TS_INTS (1), NULL);
  g_autoptr (TsArray) b = ts_array_new (bytes, 8, TS_INT64, TS_INTS (1), NULL);
  TsDifference d;

  g_assert_true (ts_compare_arrays (a, b, TS_DEFAULT_TOLERANCE, &d, NULL, NULL));
  g_assert_cmpfloat (d.max_abs, ==, 3);
}

static TsFile *
make_file (const char *name, const char *const *names, const double *values, guint count)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);

  /* A value of -1 stands for a tensor of another shape. */
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (arrays,
                     make_array (TS_FLOAT64, TS_INTS (values[i] == -1 ? 0 : 1), &values[i]));
  g_assert_true (
      ts_save_arrays (scratch_path (name), names, (TsArray **) arrays->pdata, count, NULL, NULL));
  return ts_file_open (scratch_path (name), NULL, NULL);
}

static void
test_files (void)
{
  static const char *const in_a[] = { "equal", "close", "near", "far", "nan", "shape", "left" };
  static const char *const in_b[] = { "right", "shape", "nan", "far", "near", "close", "equal" };
  static const char *const order[] = { "nan",  "far",   "near",  "shape",
                                       "left", "right", "close", "equal" };
  g_autoptr (TsFile) a = make_file ("a.npz", in_a, VALUES (1, 1 + 1e-7, 2, 100, NAN, -1, 1), 7);
  g_autoptr (TsFile) b = make_file ("b.safetensors", in_b, VALUES (1, 1, 1, 1, 1, 1, 1), 7);
  g_autoptr (TsFile) single = make_file ("c.npy", NULL, VALUES (2), 1);
  g_autoptr (GPtrArray) rows =
      ts_compare_files (a, NULL, b, NULL, TS_DEFAULT_TOLERANCE, NULL, NULL);
  g_autoptr (GPtrArray) one = ts_compare_files (
      single, NULL, a, ts_file_find_member (a, "near", NULL), TS_DEFAULT_TOLERANCE, NULL, NULL);

  g_assert_cmpuint (rows->len, ==, G_N_ELEMENTS (order));
  for (guint i = 0; i < rows->len; i++)
    g_assert_cmpstr (((TsComparison *) rows->pdata[i])->name, ==, order[i]);
  g_assert_cmpuint (one->len, ==, 1);
  g_assert_cmpint (((TsComparison *) one->pdata[0])->match, ==, TS_MATCH_EQUAL);
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/statistics/small", test_small);
  g_test_add_func ("/formats/statistics/large-and-offset", test_large_and_offset);
  g_test_add_func ("/formats/statistics/extreme-magnitudes", test_extreme_magnitudes);
  g_test_add_func ("/formats/statistics/quantiles", test_quantiles);
  g_test_add_func ("/formats/statistics/bins", test_bins);
  g_test_add_func ("/formats/statistics/find-next", test_find_next);
  g_test_add_func ("/formats/statistics/cancelling", test_cancelling);
  g_test_add_func ("/formats/statistics/difference", test_difference);
  g_test_add_func ("/formats/statistics/wide-integers-differ", test_wide_integers_differ);
  g_test_add_func ("/formats/statistics/files", test_files);
  return g_test_run ();
}
