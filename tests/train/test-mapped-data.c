/* A mapped file that is rewritten fails the work that used it, and no other. */
#include "formats/fixtures.h"

#include <unistd.h>

static const char model[] = "w = param(ones(1))\nn = [0]\n"
                            "def forward(x):\n    n[0] += 1\n    print(n[0])\n    return x * w\n"
                            "def loss(output, y):\n    return output.sum()\n";

/* The file is sparse, so it takes no room. */
static TsTensor *
map_tensor (const char *name)
{
  const char *path = write_npy (
      name, 1, "{'descr': '|u1', 'fortran_order': False, 'shape': (4096, 65536)}", "", 0);

  g_assert_no_errno (truncate (path, (256 << 20) + 4096));
  return ts_source_load (path, NULL, NULL);
}

static void
change_file (const char *name)
{
  g_assert_no_errno (truncate (scratch_path (name), (256 << 20) + 8192));
}

static void
change_in_step_5 (TsMessageKind kind, const char *text, gpointer name)
{
  if (name && g_str_equal (text, "5"))
    change_file (name);
}

static TsRun *
make_mapped_run (const char *name)
{
  g_autoptr (TsTensor) x = map_tensor (name);
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *y = ts_zeros (s, TS_INTS (4096), TS_FLOAT32);
  g_autoptr (TsDataset) data =
      ts_dataset_new ((TsDataInput[TS_N_DATA_PARTS]){ { x }, { y } }, 0, NULL);
  TsSettings settings = ts_settings_default ();

  settings.batch = 1;
  return ts_run_new ("run", "model.tscript", model, data, &settings);
}

static void
test_training (void)
{
  g_autoptr (TsRun) run = make_mapped_run ("a.npy");
  g_autoptr (TsRun) other = make_mapped_run ("b.npy");
  TsTrainerOptions options = { .listener = change_in_step_5 };
  g_autoptr (TsTrainer) bystander = ts_trainer_new (other, &options, NULL, NULL);
  g_autoptr (GError) error = NULL;
  int64_t logged = 0;

  options.listener_data = "a.npy";
  g_autoptr (TsTrainer) trainer = ts_trainer_new (run, &options, NULL, NULL);
  g_assert_true (ts_trainer_train (trainer, 4, G_MAXDOUBLE, NULL, NULL));
  g_assert_false (ts_trainer_train (trainer, 9, G_MAXDOUBLE, NULL, &error));
  assert_contains (error->message, "a.npy was truncated or rewritten");
  g_assert_cmpint (ts_run_get_n_steps (run), ==, 4);
  ts_run_find_value (run, TS_SERIES_LOSS, 9, &logged, NULL);
  g_assert_cmpint (logged, ==, 4);

  g_assert_false (ts_trainer_train (trainer, 9, G_MAXDOUBLE, NULL, NULL));
  g_assert_null (ts_trainer_inspect (trainer, 2, 0, NULL, NULL));
  g_assert_true (ts_trainer_train (bystander, 9, G_MAXDOUBLE, NULL, NULL));

  g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (bystander, 10, NULL, NULL);
  g_assert_true (ts_tensor_map_save (weights, scratch_path ("w.npz"), NULL, NULL));
}

static void
test_scripts (void)
{
  static const char *const users[] = { "x[0].sum()", "cat([row, row])", "row", "print(row[0])",
                                       "total.backward()" };
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (TsTensor) x = map_tensor ("x.npy");
  g_autoptr (TsValue) value = ts_value_new_tensor (x);

  ts_scope_set_listener (s, change_in_step_5, NULL);
  ts_script_set_global (script, "x", value);
  g_autoptr (TsValue) before =
      ts_script_run (script, "t", "row = x[3]; total = (row * param(ones(1))).sum()", NULL);
  g_assert_nonnull (before);
  change_file ("x.npy");
  for (size_t i = 0; i < G_N_ELEMENTS (users); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (TsValue) unrelated = ts_script_run (script, "t", "ones(3) + total.item()", NULL);

    g_assert_nonnull (unrelated);
    g_assert_null (ts_script_run (script, "t", users[i], &error));
    assert_contains (error->message, "x.npy was truncated or rewritten");
  }
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/mapped-data/training", test_training);
  g_test_add_func ("/mapped-data/scripts", test_scripts);
  return g_test_run ();
}
