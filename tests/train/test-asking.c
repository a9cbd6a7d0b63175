/* Questions to a step, and steps that are too large to keep whole. */
#include "fixture.h"

#include <math.h>

/* Its weights are large enough not to be copied for the way back. */
static const char model[] =
    "layers = [param(randn(5000, 4) * 0.1), param(randn(3, 5000) * 0.1)]\n"
    "seen = zeros(1)\n"
    "@module('net.0')\n"
    "def first(x):\n"
    "    return linear(x, layers[0])\n"
    "def mix(x):\n"
    "    rows = x.reshape(-1, 1, 4, 1).expand(-1, 1, 4, 16).contiguous()\n"
    "    masked = scaled_dot_product_attention(rows, rows, rows, ones(4, 4).tril().bool())\n"
    "    fused = scaled_dot_product_attention(rows, rows, rows, is_causal=True)\n"
    "    return (fused + masked).mean(-1).flatten(1)\n"
    "def forward(x):\n"
    "    seen.add_(1)\n"
    "    hidden = dropout(first(mix(x)).relu(), 0.5, training)\n"
    "    return linear(hidden, layers[1])\n"
    "def loss(output, y):\n"
    "    return cross_entropy(output, y)\n";

static TsQuestion
ask (TsTrainer *trainer, int64_t step, const char *text)
{
  g_autoptr (GError) error = NULL;
  TsQuestion question = { text };

  ts_trainer_ask (trainer, step, &question, 1, NULL, NULL, &error);
  g_assert_no_error (error);
  return question;
}

static void
assert_answer (TsTrainer *trainer, int64_t step, const char *text, const char *expected)
{
  g_auto (TsQuestion) question = ask (trainer, step, text);

  g_assert_no_error (question.error);

  g_autofree char *shown = ts_value_to_string (question.answer, NULL);
  if (!g_str_equal (shown, expected))
    g_error ("%s gives %s, not %s", text, shown, expected);
}

static void
test_answers (gconstpointer device)
{
  static const char *const truths[] = {
    "forward(x) == output",
    "loss(forward(x), y) == loss",
    "seen == 2",
    "net.0 == first(net.0.x)",
    "hidden.std(0).shape == (5000,)",
    "(layers[1].grad - output.grad.T @ hidden).abs() < 1e-5",
    "layers.1.grad == layers[1].grad",
    "layers.0.exp_avg_sq >= 0",
    "layers.0.exp_avg.abs().max() > 0",
    "(mix[0].attention_weights - mix[0].attention_weights_2).abs() < 1e-5",
    "(mix[0].attention_weights_2 @ mix[0].rows - mix[0].fused).abs() < 1e-5",
    "f'net.0 {net.0.ndim}' == 'net' + '.0 2'",
  };

  if (!require_device (device))
    return;

  g_autofree char *settings = g_strconcat ("batch=8 device=", device, NULL);
  g_autoptr (TsRun) run = make_run (model, make_blobs (0), settings);
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);

  train_until (trainer, 5);
  for (size_t i = 0; i < G_N_ELEMENTS (truths); i++) {
    g_autofree char *text = g_strdup_printf ("bool(tensor(%s).all())", truths[i]);

    assert_answer (trainer, 3, text, "True");
  }

  g_auto (TsQuestion) sum = ask (trainer, 3, "layers.1 + layers.1.update");
  g_auto (TsQuestion) next = ask (trainer, 4, "layers[1]");
  g_assert_cmpfloat_with_epsilon (get_element (sum.answer->tensor, 7),
                                  get_element (next.answer->tensor, 7), 1e-7);

  g_auto (TsQuestion) wrong = ask (trainer, 3, "net.0.x + hiden");
  assert_contains (wrong.error->message, "console:1:11: unknown name 'hiden'");

  g_auto (TsQuestion) absent = ask (trainer, 3, "layers.0.sum() + net.7.x");
  g_assert_cmpstr (absent.error->message, ==, "the step has no tensor net.7.x; after net comes 0");
}

static void
test_changes_nothing (void)
{
  static const char *const meddling[] = {
    "seen.add_(9); x.zero_(); hidden.zero_()",
    "layers.pop(); forward = None; del loss",
    "forward(x * 2).sum().backward()",
    "layers.0.exp_avg.zero_(); randn(5); 1 / 0",
    "with no_grad(): layers[0].zero_()",
    "layers[1].data.mul_(2); layers[0].requires_grad_(False)",
  };
  g_autoptr (TsRun) plain = make_run (model, make_blobs (0.2), "batch=8");
  g_autoptr (TsRun) run = make_run (model, make_blobs (0.2), "batch=8");
  g_autoptr (TsTensorMap) expected = finish_run (plain, 7);
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);

  for (int i = 0; i < (int) G_N_ELEMENTS (meddling); i++) {
    G_GNUC_UNUSED g_auto (TsQuestion) question = ask (trainer, i + 1, meddling[i]);

    train_until (trainer, i + 1);
  }
  train_until (trainer, 7);

  g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (trainer, 8, NULL, NULL);
  assert_same_tensors (weights, expected);
  assert_same_series (run, plain, TS_SERIES_LOSS);
}

static void
test_failed_step (void)
{
  g_autoptr (TsRun) run = make_run ("w = param(ones(3, 4))\n"
                                    "def forward(x):\n"
                                    "    early = linear(x, w)\n"
                                    "    late = early @ early\n"
                                    "    return late\n"
                                    "def loss(output, y): return output.sum()\n",
                                    make_blobs (0), "batch=8");
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);
  g_auto (TsQuestion) late = ask (trainer, 1, "late");

  assert_answer (trainer, 1, "early.shape", "(8, 3)");
  assert_contains (late.error->message, "The step stops at");
}

static void
test_within_room (void)
{
  g_autoptr (TsRun) run = make_run (model, make_blobs (0), "batch=8");
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);

  train_until (trainer, 3);

  g_autoptr (TsStep) whole = ts_trainer_inspect (trainer, 2, TS_INSPECT_TRACE, NULL, NULL);
  int chosen = 0;
  while (g_strcmp0 (whole->trace->vertices[chosen].name, "layers.1") != 0)
    chosen++;

  TsFocus focus = { 0, (const char *[]){ "hidden.grad", NULL }, chosen };
  g_autoptr (TsStep) lean =
      ts_trainer_inspect_within (trainer, 2, TS_INSPECT_TRACE, &focus, NULL, NULL);
  g_assert_cmpstrv (ts_tensor_map_get_names (lean->tensors),
                    ts_tensor_map_get_names (whole->tensors));
  for (const char *const *name =
           (const char *[]){ "hidden.grad", "layers.1", "layers.1.grad", "x", NULL };
       *name; name++)
    g_assert_true (have_same_bits (ts_tensor_map_lookup (lean->tensors, *name),
                                   ts_tensor_map_lookup (whole->tensors, *name)));
  g_assert_true (have_same_bits (ts_tensor_map_lookup (lean->updates, "layers.1"),
                                 ts_tensor_map_lookup (whole->updates, "layers.1")));
  g_assert_true (ts_tensor_is_outline (ts_tensor_map_lookup (lean->tensors, "hidden")));
  g_assert_true (ts_tensor_is_outline (ts_tensor_map_lookup (lean->tensors, "layers.0.grad")));
  g_assert_true (ts_tensor_is_outline (ts_tensor_map_lookup (lean->updates, "layers.0")));

  int n_attentions = 0;
  for (int i = 0; i < whole->trace->n_vertices; i++) {
    const TsVertex *a = &whole->trace->vertices[i], *b = &lean->trace->vertices[i];

    g_assert_true (ts_ints_equal (ts_tensor_get_shape (a->value), ts_tensor_get_shape (b->value)));
    g_assert_cmpfloat (a->value_survey.rms, ==, b->value_survey.rms);
    g_assert_cmpfloat (a->grad_survey.rms, ==, b->grad_survey.rms);
    n_attentions += whole->trace->attention[i] != NULL;
  }
  g_assert_cmpint (n_attentions, ==, 2);
}

static void
test_plan (void)
{
  g_autoptr (TsRun) run = make_run (restless_model, make_blobs (0), "batch=8");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  for (int step = 20; step <= 100; step += 20) {
    train_until (trainer, step);
    ts_trainer_checkpoint (trainer, NULL, NULL);
  }

  g_autoptr (GArray) few = ts_run_plan_replay (run, 10, 90, 12);
  g_autoptr (GArray) all = ts_run_plan_replay (run, 10, 90, 100);
  int64_t sum = 0;
  g_assert_cmpint (g_array_index (few, int64_t, 0), >, 10);
  g_assert_cmpint (g_array_index (few, int64_t, few->len - 1), ==, 90);
  g_assert_cmpint (few->len, ==, 12);
  for (guint i = 0; i < all->len; i++)
    sum += g_array_index (all, int64_t, i);
  g_assert_cmpint (all->len, ==, 81);
  g_assert_cmpint (sum, ==, INT64_C (81) * 50);
  for (int most = 1; most < 81; most++) {
    g_autoptr (GArray) steps = ts_run_plan_replay (run, 1, 81, most);
    g_autoptr (GHashTable) seen = g_hash_table_new (g_int64_hash, g_int64_equal);

    for (guint i = 0; i < steps->len; i++)
      g_hash_table_add (seen, &g_array_index (steps, int64_t, i));
    g_assert_cmpint (g_hash_table_size (seen), ==, most);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/asking/answers/cpu", "cpu", test_answers);
  g_test_add_data_func ("/asking/answers/vulkan", "vulkan", test_answers);
  g_test_add_func ("/asking/changes-nothing", test_changes_nothing);
  g_test_add_func ("/asking/failed-step", test_failed_step);
  g_test_add_func ("/asking/within-room", test_within_room);
  g_test_add_func ("/asking/plan", test_plan);
  return g_test_run ();
}
