/* Any step comes back bit for bit, whatever was done in between. */
#include "train/fixture.h"
#include "train/run/run-private.h"

#include <math.h>

static TsRun *
make_restless (const char *device, const char *more)
{
  g_autofree char *settings = g_strconcat ("lr=0.01 batch=16 device=", device, " ", more, NULL);

  return make_run (restless_model, make_blobs (0.2), settings);
}

static TsStep *
inspect (TsTrainer *trainer, int64_t number, TsInspectFlags flags)
{
  g_autoptr (GError) error = NULL;
  TsStep *step = ts_trainer_inspect (trainer, number, flags, NULL, &error);

  g_assert_no_error (error);
  g_assert_false (step->approximate);
  return step;
}

static void
test_watching_changes_nothing (gconstpointer device)
{
  if (!require_device (device))
    return;

  g_autoptr (TsRun) plain = make_restless (device, "validate-every=1000");
  g_autoptr (TsRun) watched = make_restless (device, "validate-every=2");
  g_autoptr (TsTensorMap) expected = finish_run (plain, 12);
  g_autoptr (TsTrainer) trainer = make_trainer (watched, true);

  for (int number = 1; number <= 12; number++) {
    ts_step_unref (inspect (trainer, number, number % 2 ? TS_INSPECT_TRACE : 0));
    ts_evaluation_unref (ts_trainer_evaluate (trainer, (number + 1) / 2, 5, NULL, NULL));
    train_until (trainer, number);
  }

  g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (trainer, 13, NULL, NULL);
  assert_same_tensors (weights, expected);
  assert_same_series (plain, watched, TS_SERIES_LOSS);
  g_assert_true (isfinite (get_metric (watched, TS_SERIES_TEST_LOSS, 12)));
}

static void
test_any_step_returns (gconstpointer device)
{
  static const char *const changes[] = { [4] = "lr=0.05",
                                         [7] = "batch=7 seed=3",
                                         [9] = "optimizer=sgd momentum=0.9",
                                         [12] = "optimizer=adam",
                                         [15] = NULL };
  if (!require_device (device))
    return;

  g_autoptr (TsRun) run = make_restless (device, "");
  g_autoptr (TsTrainer) first = make_trainer (run, false);
  g_autoptr (GPtrArray) seen = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_step_unref);

  for (int number = 1; number <= 15; number++) {
    change_settings (run, changes[number] ?: "");
    g_ptr_array_add (seen, inspect (first, number, 0));
    train_until (first, number);
    if (number % 4 == 0)
      g_assert_true (ts_trainer_checkpoint (first, NULL, NULL));
  }
  g_assert_cmpfloat (get_metric (run, TS_SERIES_RATE, 3), ==, 0.01);
  g_assert_cmpfloat (get_metric (run, TS_SERIES_RATE, 4), ==, 0.05);

  g_autoptr (TsTrainer) second = make_trainer (run, false);
  for (int i = 0; i < 15; i++) {
    int number = i * 7 % 15 + 1;
    const TsStep *then = seen->pdata[number - 1];
    g_autoptr (TsStep) now = inspect (second, number, i % 2 ? TS_INSPECT_TRACE : 0);

    g_assert_cmpfloat (now->loss, ==, get_metric (run, TS_SERIES_LOSS, number));
    assert_same_tensors (now->tensors, then->tensors);
    assert_same_tensors (now->updates, then->updates);
  }
}

static void
test_names (void)
{
  static const char model[] = "ws = [param(ones(4)), param(ones(4))]\n"
                              "def block(h, w):\n    features = h * w\n    return features + 1\n"
                              "def forward(x):\n"
                              "    x = x * 2\n"
                              "    for w in ws:\n        x = block(x, w)\n"
                              "    return x.sum(1)\n"
                              "def loss(output, y):\n    gap = output - y\n    return gap.sum()\n";
  g_autoptr (TsRun) run = make_run (model, make_data ("ones(3, 4)", "zeros(3)", 0), "");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  g_autoptr (TsStep) step = inspect (trainer, 1, 0);
  static const struct {
    const char *name;
    double first;
  } expected[] = { { "x", 1 },
                   { "forward[0].x", 4 },
                   { "block[0].features", 2 },
                   { "block[1].features", 3 },
                   { "output", 16 },
                   { "loss[0].gap", 16 },
                   { "loss", 48 },
                   { "ws.0.grad", 6 },
                   { "ws.1.grad", 9 },
                   { "output.grad", 1 },
                   { "block[1].features.grad", 1 } };

  for (size_t i = 0; i < G_N_ELEMENTS (expected); i++) {
    TsTensor *tensor = ts_tensor_map_lookup (step->tensors, expected[i].name);
    g_test_message ("%s", expected[i].name);
    g_assert_nonnull (tensor);
    g_assert_cmpfloat (get_element (tensor, 0), ==, expected[i].first);
  }
  g_assert_cmpint (ts_run_get_n_steps (run), ==, 0);
}

static void
test_branches (void)
{
  static const char *const changes[] = { "",         "lr=0.1",        "batch=5",
                                         "seed=1",   "optimizer=sgd", "shuffle=false",
                                         "clip=0.01" };
  g_autoptr (TsRun) parent = make_restless ("cpu", "");
  g_autoptr (TsTensorMap) expected = finish_run (parent, 20);
  g_autoptr (GError) error = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autoptr (TsRun) branch = ts_run_new_branch (parent, "branch", 11, NULL);

    g_assert_cmpint (ts_run_get_n_steps (branch), ==, 10);
    change_settings (branch, changes[i]);
    g_autoptr (TsTensorMap) weights = finish_run (branch, 20);
    g_autoptr (TsTensorMap) again = finish_run (branch, 20);
    g_assert_cmpfloat (get_metric (branch, TS_SERIES_LOSS, 10), ==,
                       get_metric (parent, TS_SERIES_LOSS, 10));
    g_assert_cmpint (have_same_bits (ts_tensor_map_lookup (weights, "w1"),
                                     ts_tensor_map_lookup (expected, "w1")),
                     ==, i == 0);
    assert_same_tensors (weights, again);
  }
  g_assert_null (ts_run_new_branch (parent, "late", 22, &error));
  assert_contains (error->message, "no step 22");
}

static void
test_change_of_device (void)
{
  if (!require_device ("vulkan"))
    return;

  g_autoptr (TsRun) run = make_restless ("cpu", "");
  ts_tensor_map_unref (finish_run (run, 4));
  change_settings (run, "device=vulkan");
  ts_tensor_map_unref (finish_run (run, 8));
  change_settings (run, "device=cpu");

  g_autoptr (TsTensorMap) weights = finish_run (run, 10);
  g_autoptr (TsTensorMap) replayed = finish_run (run, 10);
  assert_same_tensors (weights, replayed);
}

static void
test_missing_device (void)
{
  g_autoptr (TsRun) run = make_restless ("vulkan:99", "");

  ts_tensor_map_unref (finish_run (run, 2));
  TsSettings used = ts_run_get_settings (run, 1);
  g_assert_cmpstr (used.device, ==, "cpu");
}

static void
test_thinning (gconstpointer has_goal)
{
  static const char model[] = "w = param(zeros(25000))\n"
                              "def forward(x):\n    return w + x.sum()\n"
                              "def loss(output, y):\n    return output.square().mean()\n";
  g_autoptr (TsRun) run = make_run (model, make_blobs (0), "optimizer=sgd budget=1 batch=3");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  int64_t bytes = 0, previous = 1;

  if (has_goal)
    ts_run_set_goal (run, 180);
  for (int number = 1; number <= 180; number++) {
    train_until (trainer, number);
    g_assert_true (ts_trainer_checkpoint (trainer, NULL, NULL));
  }

  g_autoptr (GPtrArray) checkpoints = ts_run_dup_checkpoints (run);
  g_assert_cmpuint (checkpoints->len, ==, 9);
  g_assert_cmpint (((TsCheckpoint *) checkpoints->pdata[0])->position.step, ==, 1);
  for (guint i = 0; i < checkpoints->len; i++) {
    const TsCheckpoint *checkpoint = checkpoints->pdata[i];

    g_assert_cmpint (checkpoint->position.step - previous, <=,
                     has_goal ? 180 / 8 + 1 : 2 * 180 / 8);
    previous = checkpoint->position.step;
    bytes += checkpoint->bytes;
  }
  g_assert_cmpint (previous, ==, 181);
  g_assert_cmpint (bytes, <=, 1000000);
  ts_step_unref (inspect (trainer, 77, 0));
}

static void
test_forgetting (void)
{
  g_autoptr (TsRun) run = make_restless ("cpu", "");
  g_autoptr (TsTrainer) trainer =
      ts_trainer_new (run, &(TsTrainerOptions){ .forgets = true }, NULL, NULL);

  for (int number = 1; number <= 9; number++) {
    train_until (trainer, number);
    g_assert_true (ts_trainer_checkpoint (trainer, NULL, NULL));
  }

  g_autoptr (GPtrArray) checkpoints = ts_run_dup_checkpoints (run);
  g_autoptr (TsStep) step = inspect (trainer, 5, 0);
  g_assert_cmpuint (checkpoints->len, ==, 2);
  g_assert_cmpint (((TsCheckpoint *) checkpoints->pdata[1])->position.step, ==, 10);
  g_assert_cmpfloat (step->loss, ==, get_metric (run, TS_SERIES_LOSS, 5));
}

static void
test_approximate (void)
{
  g_autoptr (TsRun) run = make_restless ("cpu", "");

  ts_tensor_map_unref (finish_run (run, 5));
  TsSeries *losses = g_hash_table_lookup (run->series_by_name, TS_SERIES_LOSS);
  g_array_index (losses->values, double, 3) += 1e-7;

  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  ts_step_unref (inspect (trainer, 3, 0));
  g_autoptr (TsStep) step = ts_trainer_inspect (trainer, 5, 0, NULL, NULL);
  g_assert_true (step->approximate);
}

static void
cancel (TsMessageKind kind, const char *text, gpointer cancellable)
{
  if (g_str_equal (text, "7"))
    g_cancellable_cancel (cancellable);
}

static void
test_cancelled_within_a_step (void)
{
  g_autoptr (GString) model = g_string_new (restless_model);
  g_string_replace (model, "    noisy =", "    print(calls)\n    noisy =", 1);

  g_autoptr (GError) error = NULL;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (TsRun) whole = make_run (restless_model, make_blobs (0), "batch=16");
  g_autoptr (TsRun) run = make_run (model->str, make_blobs (0), "batch=16");
  g_autoptr (TsTrainer) trainer = ts_trainer_new (
      run, &(TsTrainerOptions){ .listener = cancel, .listener_data = cancellable }, NULL, NULL);

  g_assert_false (ts_trainer_train (trainer, 10, G_MAXDOUBLE, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (ts_run_get_n_steps (run), ==, 6);
  g_assert_null (ts_run_dup_failure (run));
  train_until (trainer, 10);
  ts_tensor_map_unref (finish_run (whole, 10));
  assert_same_series (run, whole, TS_SERIES_LOSS);
}

/* With no project, a state of this size waits in a file. Its tensors end off any alignment. */
static void
test_large_state_is_rewound (void)
{
  static const char model[] = "a, b = param(rand(20000003)), param(rand(15000001))\n"
                              "def forward(x):\n"
                              "    return x * a[-1] + b[-1]\n"
                              "def loss(output, y):\n"
                              "    return mse_loss(output, y)\n";
  g_autoptr (TsRun) run =
      make_run (model, make_data ("ones(4)", "zeros(4)", 0), "optimizer=sgd lr=0.1");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  g_autoptr (TsTensorMap) before = ts_trainer_dup_weights (trainer, 1, NULL, NULL);

  train_until (trainer, 2);
  g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 2), <, get_metric (run, TS_SERIES_LOSS, 1));

  g_autoptr (TsTensorMap) again = ts_trainer_dup_weights (trainer, 1, NULL, NULL);
  assert_same_tensors (before, again);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/replay/watching/cpu", "cpu", test_watching_changes_nothing);
  g_test_add_data_func ("/replay/watching/vulkan", "vulkan", test_watching_changes_nothing);
  g_test_add_data_func ("/replay/any-step/cpu", "cpu", test_any_step_returns);
  g_test_add_data_func ("/replay/any-step/vulkan", "vulkan", test_any_step_returns);
  g_test_add_func ("/replay/names", test_names);
  g_test_add_func ("/replay/branches", test_branches);
  g_test_add_func ("/replay/device/changed", test_change_of_device);
  g_test_add_func ("/replay/device/missing", test_missing_device);
  g_test_add_data_func ("/replay/thinning", NULL, test_thinning);
  g_test_add_data_func ("/replay/thinning-to-goal", "yes", test_thinning);
  g_test_add_func ("/replay/forgetting", test_forgetting);
  g_test_add_func ("/replay/approximate", test_approximate);
  g_test_add_func ("/replay/cancelled", test_cancelled_within_a_step);
  g_test_add_func ("/replay/large-state", test_large_state_is_rewound);
  return g_test_run ();
}
