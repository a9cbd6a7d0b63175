/* Logs out to CSV and in from it. */
#include "formats/fixtures.h"
#include "train/fixture.h"

static TsRun *
import_text (const char *text, GError **error)
{
  return ts_run_import_log (write_file ("other.csv", text, strlen (text)), error);
}

static void
test_round_trip (void)
{
  g_autoptr (TsRun) run = make_run (restless_model, make_blobs (0.2), "validate-every=4");
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);

  train_until (trainer, 12);
  g_autofree char *text = ts_run_to_csv (run);
  g_autoptr (TsRun) copy = import_text (text, NULL);
  g_assert_true (g_str_has_prefix (text, "step,loss,lr,accuracy,test_loss,test_accuracy,"));
  assert_same_series (run, copy, TS_SERIES_LOSS);
  assert_same_series (run, copy, TS_SERIES_TEST_LOSS);
  assert_same_series (run, copy, TS_SERIES_GRAD_NORM "head.1");
}

static void
test_other_logs (void)
{
  static const char *const same[] = {
    "step,loss,val_loss\n1,0.5,\n2,0.25,0.75\n",
    "\xef\xbb\xbfStep;Train/Loss;Validation Loss\r\n1;0,5;\r\n2;0,25;0,75\r\n\r\n",
    "epoch,step,train_loss,val_loss\n0,1,0.5,\n0,2,0.25,\n0,2,,0.75\n",
    "loss\tval_loss\tnote\n0.5\t\tslow\n0.25\t0.75\tfast",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (same); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (TsRun) run = import_text (same[i], &error);

    g_assert_no_error (error);
    g_assert_cmpint (ts_run_get_n_steps (run), ==, 2);
    g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 1), ==, 0.5);
    g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 2), ==, 0.25);
    g_assert_cmpfloat (get_metric (run, TS_SERIES_TEST_LOSS, 2), ==, 0.75);
    g_assert_false (ts_run_find_value (run, TS_SERIES_TEST_LOSS, 1, NULL, NULL));
    g_assert_null (ts_run_new_branch (run, "branch", 1, &error));
    assert_contains (error->message, "imported log");
  }
}

static void
test_nan_cells (void)
{
  g_autoptr (TsRun) run = import_text ("step,loss,val_loss\n1,0.5,\n2,nan,NA\n3,inf,NaN\n", NULL);
  g_autofree char *text = ts_run_to_csv (run);

  g_assert_cmpstr (text, ==, "step,loss,test_loss\n1,0.5,\n2,nan,\n3,inf,nan\n");
}

static void
test_nothing_is_dropped (void)
{
  g_autoptr (TsRun) run = import_text ("epoch,loss,loss\n0,3,6\n0,nan,5\n1,1,4\n", NULL);
  g_autofree char *text = ts_run_to_csv (run);

  g_assert_cmpstr (text, ==, "step,loss,loss (column 3)\n0,3.0,6.0\n0,nan,5.0\n1,1.0,4.0\n");
}

static void
test_bad_logs (void)
{
  static const char *const cases[][2] = { { "1,2\n3,4\n", "with a header" },
                                          { "step,loss\n5,1\n2,1\n", "row 2 has 2 after 5" },
                                          { "step,loss\n0.5,1\n", "whole numbers" } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (import_text (cases[i][0], &error));
    assert_contains (error->message, "other.csv");
    assert_contains (error->message, cases[i][1]);
  }
}

static void
test_headings_stay_text (void)
{
  g_autoptr (TsRun) run = import_text ("step,loss,\"=SUM(1,\"\"a\"\")\"\n1,2,3\n", NULL);
  g_autofree char *text = ts_run_to_csv (run);

  g_assert_cmpstr (text, ==, "step,loss,\"'=SUM(1,\"\"a\"\")\"\n1,2.0,3.0\n");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/logs/round-trip", test_round_trip);
  g_test_add_func ("/logs/other", test_other_logs);
  g_test_add_func ("/logs/bad", test_bad_logs);
  g_test_add_func ("/logs/nan-cells", test_nan_cells);
  g_test_add_func ("/logs/nothing-is-dropped", test_nothing_is_dropped);
  g_test_add_func ("/logs/headings", test_headings_stay_text);
  return g_test_run ();
}
