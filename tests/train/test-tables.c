/* Training and test tables: their columns, their words, and finding them again for a stored run. */
#include "formats/fixtures.h"
#include "train/data/dataset-private.h"

static TsArray *
read_table (const char *text)
{
  static int count;
  g_autofree char *name = g_strdup_printf ("%d.csv", count++);

  return read_source (write_file (name, text, strlen (text)), NULL);
}

static TsDataset *
make_data (const char *const texts[TS_N_DATA_PARTS], GError **error)
{
  TsDataChoice choices[TS_N_DATA_PARTS] = { 0 };

  for (int i = 0; i < TS_N_DATA_PARTS; i++)
    choices[i] = (TsDataChoice){ { .source = "somewhere" }, read_table (texts[i]) };

  TsDataset *data = ts_dataset_new_from_tables (choices, 0, NULL, error);
  for (int i = 0; i < TS_N_DATA_PARTS; i++)
    ts_array_unref (choices[i].array);
  return data;
}

static void
assert_part (TsDataset *data, TsDataPart part, TsInts shape, const double *values)
{
  g_autoptr (TsArray) array =
      ts_array_new_from_tensor (ts_dataset_get_part (data, part)->tensor, NULL);

  assert_array (array, TS_FLOAT64, shape, values);
}

#define X ",size,colour\n7,1.5,red\n2,2.5,blue\n5,3.5,green\n"
#define Y ",label\n7,dog\n2,cat\n5,eel\n"
#define TEST_X "colour,note,size\nred,1,4.5\nblack,2,5.5\n"

static void
test_codes_and_columns_agree (void)
{
  g_autoptr (TsDataset) data =
      make_data ((const char *[]){ X, Y, TEST_X, "label\neel\nant\n" }, NULL);

  assert_part (data, TS_DATA_X, TS_INTS (3, 2), VALUES (1.5, 2, 2.5, 0, 3.5, 1));
  assert_part (data, TS_DATA_Y, TS_INTS (3, 1), VALUES (1, 0, 2));
  assert_part (data, TS_DATA_TEST_X, TS_INTS (2, 2), VALUES (4.5, 2, 5.5, 3));
  assert_part (data, TS_DATA_TEST_Y, TS_INTS (2, 1), VALUES (2, 3));
  g_assert_cmpstrv (ts_dataset_get_classes (data),
                    ((const char *[]){ "cat", "dog", "eel", "ant", NULL }));
  assert_contains (ts_dataset_get_notice (data), "x: its first column has no name");
  assert_contains (ts_dataset_get_notice (data), "test-x: its columns are taken by name");
  assert_contains (ts_dataset_get_notice (data), "such as “ant”");

  /* What cannot be had from its file alone must go into the project. */
  g_assert_nonnull (ts_dataset_get_part (data, TS_DATA_X)->source);
  g_assert_null (ts_dataset_get_part (data, TS_DATA_TEST_Y)->source);
}

static void
test_odd_partners (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsDataset) numerals = make_data (
      (const char *[]){ "a,b\n1,2\n3,4\n5,6\n", "k\nother\n7\nother\n", "B,a\n8,9\n", "k\n7\n" },
      NULL);

  assert_part (numerals, TS_DATA_TEST_X, TS_INTS (1, 2), VALUES (9, 8));
  assert_part (numerals, TS_DATA_TEST_Y, TS_INTS (1, 1), VALUES (0));
  assert_contains (ts_dataset_get_notice (numerals), "“B” is taken for the column “b”");
  g_assert_null (make_data ((const char *[]){ X, Y, "size\n1\n", "label\ncat\n" }, &error));
  g_assert_cmpstr (error->message, ==, "test-x lacks the column “colour” of x");
}

static void
test_chosen_columns (void)
{
  g_autoptr (TsArray) training = read_table ("a,b,label\n1,2,dog\n3,4,cat\n");
  g_autoptr (TsArray) test = read_table ("label,b,a\ndog,6,5\n");
  g_autoptr (GArray) inputs = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) target = g_array_new (FALSE, FALSE, sizeof (int64_t));

  g_array_append_vals (inputs, (int64_t[]){ 0, 1 }, 2);
  g_array_append_vals (target, (int64_t[]){ 2 }, 1);

  g_autoptr (TsDataset) data =
      ts_dataset_new_from_tables ((TsDataChoice[]){ { .array = training, .columns = inputs },
                                                    { .array = training, .columns = target },
                                                    { .array = test, .columns = inputs },
                                                    { .array = test } },
                                  0, NULL, NULL);
  assert_part (data, TS_DATA_Y, TS_INTS (2), VALUES (1, 0));
  assert_part (data, TS_DATA_TEST_X, TS_INTS (1, 2), VALUES (5, 6));
  assert_part (data, TS_DATA_TEST_Y, TS_INTS (1), VALUES (1));
}

static bool
recovers (const char *text, const char *training_text, TsInts shape, const double *values)
{
  g_autoptr (TsArray) table = read_table (text);
  g_autoptr (TsArray) training = training_text ? read_table (training_text) : NULL;
  g_autoptr (TsTensor) had = ts_tensor_new_from_data (TS_FLOAT64, shape, values, NULL);
  g_autofree char *fingerprint = ts_tensor_dup_fingerprint (had, NULL, NULL);
  g_autoptr (TsTensor) found = ts_table_recover_tensor (table, training, fingerprint, NULL);

  return found != NULL;
}

static void
test_stored_runs_find_their_data (void)
{
  g_assert_true (recovers (X, NULL, TS_INTS (3, 2), VALUES (1.5, 2, 2.5, 0, 3.5, 1)));
  g_assert_true (recovers (TEST_X, X, TS_INTS (2, 2), VALUES (4.5, 2, 5.5, 3)));
  g_assert_false (recovers (X, NULL, TS_INTS (3, 2), VALUES (1.5, 2, 2.5, 0, 3.5, 0)));

  /* As the first release read them. */
  g_assert_true (recovers (Y, NULL, TS_INTS (3, 2), VALUES (7, 1, 2, 0, 5, 2)));
  g_assert_true (recovers ("t,k,v\n9:59,-,1\n10:00,K,2\n10:01,Na,3\n", NULL, TS_INTS (3, 3),
                           VALUES (2, NAN, 1, 0, 0, 2, 1, NAN, 3)));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/train/tables/codes-and-columns-agree", test_codes_and_columns_agree);
  g_test_add_func ("/train/tables/odd-partners", test_odd_partners);
  g_test_add_func ("/train/tables/chosen-columns", test_chosen_columns);
  g_test_add_func ("/train/tables/stored-runs-find-their-data", test_stored_runs_find_their_data);
  return g_test_run ();
}
