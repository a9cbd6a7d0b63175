/* What a step computes: updates, batches, metrics, and what bad input leaves behind. */
#include "train/fixture.h"

#include <math.h>

static const char parabola[] = "w = param(tensor([1.0, -2.0]).double())\n"
                               "def forward(x):\n    return w * w\n"
                               "def loss(output, y):\n    return output.sum()\n";

static const char perceptron[] = "w1, b1 = param(randn(16, 4) * 0.5), param(zeros(16))\n"
                                 "w2 = param(randn(3, 16) * 0.2)\n"
                                 "def forward(x):\n"
                                 "    hidden = relu(linear(x, w1, b1))\n"
                                 "    return linear(hidden, w2)\n"
                                 "def loss(output, y):\n"
                                 "    return cross_entropy(output, y)\n";

/* torch.optim's formulas, written out for the parabola. */
static void
follow_formulas (const TsSettings *c, int n_steps, double w[2])
{
  double m[2] = { 0 }, v[2] = { 0 };

  for (int t = 1; t <= n_steps; t++) {
    double scale = c->clip ? MIN (1, c->clip / (2 * hypot (w[0], w[1]) + 1e-6)) : 1;

    for (int i = 0; i < 2; i++) {
      double g = 2 * w[i] * scale;

      if (c->optimizer == TS_OPTIMIZER_ADAMW)
        w[i] *= 1 - c->lr * c->weight_decay;
      else
        g += c->weight_decay * w[i];
      if (c->optimizer == TS_OPTIMIZER_SGD) {
        m[i] = c->momentum * m[i] + g;
        w[i] -= c->lr * m[i];
      } else {
        m[i] = c->beta1 * m[i] + (1 - c->beta1) * g;
        v[i] = c->beta2 * v[i] + (1 - c->beta2) * g * g;
        w[i] -=
            c->lr * m[i] / (1 - pow (c->beta1, t)) / (sqrt (v[i] / (1 - pow (c->beta2, t))) + 1e-8);
      }
    }
  }
}

static void
test_optimizers (void)
{
  static const char *const cases[] = {
    "optimizer=sgd lr=0.1",
    "optimizer=sgd lr=0.05 momentum=0.9 weight-decay=0.1",
    "optimizer=sgd lr=0.1 clip=3",
    "optimizer=adam lr=0.1",
    "optimizer=adam lr=0.1 weight-decay=5 beta1=0.5 beta2=0.9 clip=4",
    "optimizer=adamw lr=0.1 weight-decay=0.3",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    TsSettings settings = parse_settings (cases[i]);
    g_autoptr (TsRun) run = make_run (parabola, make_blobs (0), cases[i]);
    g_autoptr (TsTensorMap) weights = finish_run (run, 7);
    double w[2] = { 1, -2 };

    follow_formulas (&settings, 7, w);
    for (int k = 0; k < 2; k++)
      g_assert_cmpfloat_with_epsilon (get_element (ts_tensor_map_lookup (weights, "w"), k), w[k],
                                      1e-12);
  }
}

static void
test_schedules (void)
{
  static const struct {
    const char *settings;
    int64_t step;
    double rate;
  } cases[] = {
    { "lr=2", 1000, 2 },
    { "lr=2 warmup=4", 1, 0.5 },
    { "lr=2 warmup=4", 5, 2 },
    { "lr=2 schedule=cosine horizon=10", 1, 2 },
    { "lr=2 schedule=cosine horizon=10", 6, 1 },
    { "lr=2 schedule=cosine horizon=10", 50, 0 },
    { "lr=2 schedule=linear horizon=14 warmup=4", 13, 0.4 },
    { "lr=2 schedule=step horizon=8", 4, 2 },
    { "lr=2 schedule=step horizon=8", 5, 0.2 },
    { "lr=2 schedule=step horizon=8", 7, 0.02 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    TsSettings settings = parse_settings (cases[i].settings);
    g_assert_cmpfloat_with_epsilon (ts_settings_get_rate (&settings, cases[i].step), cases[i].rate,
                                    1e-12);
  }
}

static void
test_bad_settings (void)
{
  static const char *const cases[][2] = { { "lr", "0,001" },       { "lr", "-1" },
                                          { "lr", "nan" },         { "lr", "" },
                                          { "batch", "0" },        { "batch", "1.5" },
                                          { "optimizer", "lion" }, { "beta2", "1" } };
  TsSettings settings = ts_settings_default (), original = settings;

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_false (ts_settings_set_text (&settings, cases[i][0], cases[i][1], &error));
    assert_contains (error->message, cases[i][0]);
    g_assert_true (ts_settings_equal (&settings, &original));
  }
  g_assert_true (ts_settings_set_text (&settings, "optimizer", " AdamW ", NULL));
  g_assert_cmpint (settings.optimizer, ==, TS_OPTIMIZER_ADAMW);
}

static void
test_batches (void)
{
  g_autoptr (TsRun) run =
      make_run (parabola, make_data ("arange(25).byte()", "arange(25)", 0.2), "batch=8");
  g_autoptr (TsDataset) data = ts_run_dup_dataset (run);
  g_autoptr (TsTensor) held_out = ts_dataset_dup_validation_rows (data, NULL);
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  int visits[25] = { 0 };
  double firsts[2];

  train_until (trainer, 6);
  for (int number = 1; number <= 6; number++) {
    g_autoptr (TsStep) step = ts_trainer_inspect (trainer, number, 0, NULL, NULL);
    TsTensor *x = ts_tensor_map_lookup (step->tensors, "x");

    g_assert_cmpint (step->epoch, ==, (number + 2) / 3);
    g_assert_cmpint (x->dtype, ==, TS_UINT8);
    g_assert_cmpint (x->shape[0], ==, number % 3 ? 8 : 4);
    g_assert_true (have_same_bits (step->samples, ts_tensor_map_lookup (step->tensors, "y")));
    for (int i = 0; i < x->shape[0]; i++)
      visits[(int) get_element (x, i)]++;
    if (number % 3 == 1)
      firsts[number / 3] = get_element (x, 0) * 25 + get_element (x, 1);
  }
  g_assert_cmpfloat (firsts[0], !=, firsts[1]);
  g_assert_cmpint (held_out->shape[0], ==, 5);
  for (int i = 0; i < 5; i++)
    visits[(int) get_element (held_out, i)] += 2;
  for (int i = 0; i < 25; i++)
    g_assert_cmpint (visits[i], ==, 2);
}

static void
test_learns (gconstpointer device)
{
  if (!require_device (device))
    return;

  g_autofree char *settings =
      g_strconcat ("lr=0.02 batch=20 validate-every=50 device=", device, NULL);
  g_autoptr (TsRun) run = make_run (perceptron, make_blobs (0.2), settings);
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  train_until (trainer, 100);
  g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 100), <,
                     get_metric (run, TS_SERIES_LOSS, 1) / 4);
  g_assert_cmpfloat (get_metric (run, TS_SERIES_ACCURACY, 100), >=, 0.95);

  g_autoptr (TsEvaluation) evaluation = ts_trainer_evaluate (trainer, 101, 1000, NULL, NULL);
  double right = 0, losses = 0;
  for (int64_t i = 0; i < 3; i++)
    right += get_element (evaluation->confusion, i * 4);
  g_assert_cmpint (evaluation->n_worst, ==, 10);
  for (int i = 0; i < 10; i++) {
    losses += evaluation->worst[i].loss;
    g_assert_cmpfloat (evaluation->worst[i].loss, <=, evaluation->worst[MAX (i - 1, 0)].loss);
  }
  g_assert_cmpfloat (right / 10, ==, get_metric (run, TS_SERIES_TEST_ACCURACY, 100));
  g_assert_cmpfloat_with_epsilon (losses / 10, get_metric (run, TS_SERIES_TEST_LOSS, 100), 1e-5);
}

static void
test_diagnostics (void)
{
  static const char model[] = "w = param(tensor([-1.0, -1.0, -1.0, 3.0]))\n"
                              "def forward(x):\n    units = relu(x * w)\n    return units\n"
                              "def loss(output, y):\n    return output.sum()\n";
  g_autoptr (TsRun) run =
      make_run (model, make_data ("ones(2, 4)", "zeros(2)", 0), "optimizer=sgd lr=0.5");
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) row = g_array_new (FALSE, FALSE, sizeof (double));

  train_until (trainer, 1);
  g_assert_cmpfloat (get_metric (run, TS_SERIES_DEAD "units", 1), ==, 0.75);
  g_assert_cmpfloat (get_metric (run, TS_SERIES_GRAD_NORM "w", 1), ==, 2);
  g_assert_cmpfloat_with_epsilon (get_metric (run, TS_SERIES_UPDATE_RATIO "w", 1), 1 / sqrt (12),
                                  1e-6);
  g_assert_cmpuint (ts_run_read_series (run, TS_SERIES_HISTOGRAM "w", 0, steps, row), ==, 34);
  g_assert_cmpmem (row->data, 34 * sizeof (double), ((double[34]){ -1, 3, 0.75, [33] = 0.25 }),
                   34 * sizeof (double));
}

static void
test_bad_models (void)
{
  static const char *const cases[][2] = {
    { "w = param(ones(1))\ndef forward(x):\n    return x", "must define loss(output, y)" },
    { "w = param(ones(1))\ndef loss(o, y):\n    return o", "must define forward(x)" },
    { "def forward(x):\n    return x\ndef loss(o, y):\n    return o", "nothing to train" },
    { "w = load('secret.npy')", "model.tscript:1" },
    { "w = param(ones(4))\ndef forward(x):\n    x * w\ndef loss(o, y):\n    return o",
      "step 1: model.tscript: forward() returns nothing" },
    { "w = param(ones(4))\ndef forward(x):\n    return x * w\ndef loss(o, y):\n    return o",
      "one number, not the shape (50, 4)" },
    { "w = param(ones(4))\ndef forward(x):\n    return x\ndef loss(o, y):\n    return o.sum()",
      "does not depend on any parameter" },
    { "w = param(ones(5, 5))\ndef forward(x):\n    return x @ w\ndef loss(o, y):\n    return o",
      "step 1: model.tscript:3:" },
    { "w = param(ones(1))\ndef forward(x):\n    return w + ones(10 ** 7, 10 ** 7)\n"
      "def loss(o, y):\n    return o",
      "memory" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (TsRun) run = make_run (cases[i][0], make_blobs (0), "");
    g_autoptr (TsTrainer) trainer = ts_trainer_new (run, &(TsTrainerOptions){ 0 }, NULL, &error);

    g_assert_false (trainer && ts_trainer_train (trainer, 1, 1, NULL, &error));
    assert_contains (error->message, cases[i][1]);
  }
}

static void
test_unequal_counts (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensor) x = evaluate_tensor ("ones(5, 2)");
  g_autoptr (TsTensor) y = evaluate_tensor ("ones(4)");

  g_assert_null (
      ts_dataset_new ((TsDataInput[TS_N_DATA_PARTS]){ { x, "a.npy" }, { y } }, 0, &error));
  g_assert_cmpstr (error->message, ==, "a.npy has 5 samples, but y has 4");
}

static void
test_label_out_of_range (gconstpointer device)
{
  if (!require_device (device))
    return;

  g_autoptr (GError) error = NULL;
  g_autofree char *settings = g_strconcat ("batch=2 shuffle=false device=", device, NULL);
  g_autoptr (TsRun) run =
      make_run (perceptron, make_data ("ones(12, 4)", "(arange(12) == 8) * 7", 0), settings);
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  g_assert_false (ts_trainer_train (trainer, 6, G_MAXDOUBLE, NULL, &error));
  assert_contains (error->message, "step 5: model.tscript:7:");
  g_assert_cmpint (ts_run_get_n_steps (run), ==, 4);

  g_autofree char *failure = ts_run_dup_failure (run);
  g_autoptr (TsStep) step = ts_trainer_inspect (trainer, 4, 0, NULL, NULL);
  g_assert_cmpstr (failure, ==, error->message);
  g_assert_cmpfloat (step->loss, ==, get_metric (run, TS_SERIES_LOSS, 4));
}

static void
test_weights_in_groups (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensorMap) both = ts_tensor_map_new ();
  g_autoptr (TsRun) run = make_run (parabola, make_blobs (0), "");
  g_autofree char *source =
      g_test_build_filename (G_TEST_DIST, "formats/checkpoints/training.ckpt:model", NULL);

  ts_tensor_map_take (both, "model.w", evaluate_tensor ("ones(2)"));
  ts_tensor_map_take (both, "ema.w", evaluate_tensor ("tensor([3.0, 4.0])"));
  g_assert_null (ts_trainer_new (run, &(TsTrainerOptions){ .weights = both }, NULL, &error));
  assert_contains (error->message, "both 'model' and 'ema'");

  g_autoptr (TsTensorMap) one = ts_tensor_map_load (source, NULL, NULL);
  g_assert_cmpuint (ts_tensor_map_get_size (one), ==, 7);
  g_assert_nonnull (ts_tensor_map_lookup (one, "0.weight"));
}

static void
test_starting_weights (void)
{
  static const char *const cases[][3] = { { "w", "tensor([3.0, 4.0])", NULL },
                                          { "state_dict.module.w", "tensor([3.0, 4.0])", NULL },
                                          { "v", "ones(2)", "have no 'w'" },
                                          { "w", "ones(3)", "(3,), but the model's is (2,)" } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (TsTensorMap) weights = ts_tensor_map_new ();
    g_autoptr (TsRun) run = make_run (parabola, make_blobs (0), "");

    ts_tensor_map_take (weights, cases[i][0], evaluate_tensor (cases[i][1]));
    g_autoptr (TsTrainer) trainer =
        ts_trainer_new (run, &(TsTrainerOptions){ .weights = weights }, NULL, &error);
    if (cases[i][2]) {
      assert_contains (error->message, cases[i][2]);
    } else {
      train_until (trainer, 1);
      g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 1), ==, 25);
    }
  }
}

static void
test_single_logit (void)
{
  static const char model[] = "w = param(tensor([1.0, 0.0]))\n"
                              "def forward(x):\n    return x @ w\n"
                              "def loss(output, y):\n"
                              "    return binary_cross_entropy_with_logits(output, y)\n";
  g_autoptr (TsRun) run = make_run (
      model,
      make_data ("tensor([[-1.0, 0], [0.2, 1], [2, 0], [3, 1]])", "tensor([0.0, 1, 1, 0])", 0), "");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  train_until (trainer, 1);
  g_autoptr (TsEvaluation) evaluation = ts_trainer_evaluate (trainer, 1, 4, NULL, NULL);
  g_autoptr (TsTensor) confusion = evaluate_tensor ("tensor([[1, 1], [0, 2]])");
  g_assert_cmpfloat (get_metric (run, TS_SERIES_ACCURACY, 1), ==, 0.75);
  g_assert_true (have_same_bits (evaluation->confusion, confusion));
  g_assert_cmpint (evaluation->regions->shape[2], ==, 2);
}

static void
note_counters (TsMessageKind kind, const char *text, gpointer notes)
{
  TsDeviceCounters counters = ts_device_get_counters (ts_device_find ("vulkan", NULL));

  g_array_append_val (notes, counters);
}

/* Losses are read back by the clock, so some steps do wait; the quietest one is the steady one. */
static void
test_steady_step (void)
{
  if (!require_device ("vulkan"))
    return;

  g_autoptr (GString) model = g_string_new (perceptron);
  g_string_replace (model, "    hidden =", "    print()\n    hidden =", 1);

  g_autoptr (GArray) notes = g_array_new (FALSE, FALSE, sizeof (TsDeviceCounters));
  g_autoptr (TsRun) run = make_run (model->str, make_blobs (0), "batch=2 device=vulkan");
  g_autoptr (TsTrainer) trainer = ts_trainer_new (
      run,
      &(TsTrainerOptions){ .no_fallback = true, .listener = note_counters, .listener_data = notes },
      NULL, NULL);
  TsDeviceCounters least = { .dispatches = G_MAXINT, .submits = G_MAXINT, .waits = G_MAXINT };

  train_until (trainer, 24);
  const TsDeviceCounters *at = (TsDeviceCounters *) notes->data;
  for (int i = 5; i < 24; i++) {
    least.dispatches = MIN (least.dispatches, at[i].dispatches - at[i - 1].dispatches);
    least.submits = MIN (least.submits, at[i].submits - at[i - 1].submits);
    least.waits = MIN (least.waits, at[i].waits - at[i - 1].waits);
  }
  g_assert_cmpuint (at[23].allocations, ==, at[4].allocations);
  g_assert_cmpuint (least.waits, ==, 0);
  g_assert_cmpuint (least.submits, ==, 1);
  g_assert_cmpuint (least.dispatches, <=, 25);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/train/optimizers", test_optimizers);
  g_test_add_func ("/train/schedules", test_schedules);
  g_test_add_func ("/train/batches", test_batches);
  g_test_add_data_func ("/train/learns/cpu", "cpu", test_learns);
  g_test_add_data_func ("/train/learns/vulkan", "vulkan", test_learns);
  g_test_add_func ("/train/diagnostics", test_diagnostics);
  g_test_add_func ("/train/single-logit", test_single_logit);
  g_test_add_func ("/train/starting-weights", test_starting_weights);
  g_test_add_func ("/train/weights-in-groups", test_weights_in_groups);
  g_test_add_func ("/train/steady-step", test_steady_step);
  g_test_add_func ("/train/bad/settings", test_bad_settings);
  g_test_add_func ("/train/bad/models", test_bad_models);
  g_test_add_func ("/train/bad/counts", test_unequal_counts);
  g_test_add_data_func ("/train/bad/label/cpu", "cpu", test_label_out_of_range);
  g_test_add_data_func ("/train/bad/label/vulkan", "vulkan", test_label_out_of_range);
  return g_test_run ();
}
