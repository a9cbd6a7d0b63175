/* Branches with an edited script, their names, and the difference between scripts. */
#include "fixture.h"

static const char model[] =
    "w = param(randn(3, 4))\n"
    "spare = param(zeros(2))\n"
    "b = param(zeros(3))\n"
    "scale = tensor(1.0)\n"
    "noise = randn(3)\n"
    "mean = zeros(3)\n"
    "calls = 0\n"
    "def forward(x):\n"
    "    global calls\n"
    "    calls += 1\n"
    "    scores = dropout(linear(x, w), 0.2, training) * scale + noise + b\n"
    "    mean.add_(scores.mean(0).detach())\n"
    "    return scores\n"
    "def loss(output, y):\n"
    "    return cross_entropy(output, y)\n";

static void
hear (TsMessageKind kind, const char *text, gpointer heard)
{
  g_string_append (heard, text);
}

static TsTrainer *
branch (TsRun *parent, int64_t step, const char *script, TsRun **run, GString *heard)
{
  g_autoptr (GError) error = NULL;

  *run = ts_run_new_edited_branch (parent, "edited", step, "edited.tscript", script, &error);
  g_assert_no_error (error);

  TsTrainer *trainer = ts_trainer_new (
      *run, &(TsTrainerOptions){ .listener = hear, .listener_data = heard }, NULL, &error);
  g_assert_no_error (error);
  return trainer;
}

static void
test_harmless_edit (void)
{
  const char *const scripts[] = { model, restless_model };

  for (int i = 0; i < 4; i++) {
    g_autoptr (TsRun) parent = make_run (scripts[i % 2], make_blobs (0), "batch=16 budget=0");
    g_autoptr (TsTensorMap) expected = finish_run (parent, 9);
    g_autofree char *script = g_strconcat ("# a remark\n", scripts[i % 2], NULL);
    g_autoptr (GString) heard = g_string_new (NULL);
    g_autoptr (TsRun) run = NULL;
    g_autoptr (TsTrainer) trainer = branch (parent, i < 2 ? 6 : 1, script, &run, heard);

    train_until (trainer, 9);
    assert_same_series (run, parent, TS_SERIES_LOSS);

    g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (trainer, 10, NULL, NULL);
    assert_same_tensors (weights, expected);
    g_assert_null (strstr (heard->str, "New"));
  }
}

static void
test_carry_over (void)
{
  g_autoptr (TsRun) parent = make_run (model, make_blobs (0), "batch=16 budget=0");
  g_autoptr (TsTrainer) old = make_trainer (parent, false);
  g_autoptr (GString) script = g_string_new (model);
  g_autoptr (GString) heard = g_string_new (NULL);
  g_autoptr (TsRun) run = NULL;

  train_until (old, 8);
  g_string_replace (script, "spare = param(zeros(2))", "gain = param(randn(7))", 1);
  g_string_replace (script, "param(zeros(3))", "param(zeros(1))", 1);
  g_string_replace (script, "tensor(1.0)", "tensor(0.5)", 1);

  g_autoptr (TsTrainer) trainer = branch (parent, 5, script->str, &run, heard);
  assert_contains (heard->str, "3 tensors carried over\nNew: gain\n");
  assert_contains (heard->str, "b (1,), was (3,)\nDropped: spare");
  for (int step = 6; step <= 10; step += 2) {
    train_until (trainer, step);
    ts_trainer_checkpoint (trainer, NULL, NULL);
  }

  g_auto (TsQuestion) before = {
    "cat([w.flatten(), w.exp_avg.flatten(), noise, mean, tensor([calls])])"
  };
  g_auto (TsQuestion) after = before;
  ts_trainer_ask (old, 5, &before, 1, NULL, NULL, NULL);
  ts_trainer_ask (trainer, 5, &after, 1, NULL, NULL, NULL);
  g_assert_true (have_same_bits (before.answer->tensor, after.answer->tensor));

  /* Each step comes back under the script that took it. */
  for (int64_t i = 0; i < 10; i++) {
    int64_t number = i * 7 % 10 + 1;
    g_autoptr (TsStep) step = ts_trainer_inspect (trainer, number, 0, NULL, NULL);

    g_assert_cmpfloat (step->loss, ==, get_metric (run, TS_SERIES_LOSS, number));
    g_assert_cmpfloat (get_element (ts_tensor_map_lookup (step->tensors, "scale"), 0), ==,
                       number < 5 ? 1 : 0.5);
  }
}

static void
test_difference (void)
{
  static const char *const cases[][3] = {
    { "a\n", "a\r\n", "" },
    { "", "a = 1", "@@ -0,0 +1,1 @@ a\n+a = 1\n" },
    { "@module(\"net.1\")\ndef f(x):\n  a\n  b\n  c\n  d\n  e\n  f\n  g\n  h\nz = 1\n",
      "@module(\"net.1\")\ndef f(x):\n  a\n  B\n  c\n  d\n  e\n  f\n  g\n  h\n",
      "@@ -2,5 +2,5 @@ net.1\n def f(x):\n   a\n-  b\n+  B\n   c\n   d\n"
      "@@ -9,3 +9,2 @@ z\n   g\n   h\n-z = 1\n" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *difference = ts_scripts_compare (cases[i][0], cases[i][1]);

    g_assert_cmpstr (difference, ==, cases[i][2]);
  }
}

static void
assert_name (const char *parent, const char *changes, const char *script, const char *expected)
{
  static const char *const taken[] = { "a lr=0.5", "a lr=0.5 from=1", NULL };
  g_autoptr (TsRun) run = make_run (model, make_blobs (0), "");
  TsSettings settings = parse_settings (changes);

  ts_run_set_name (run, parent);

  g_autofree char *name = ts_run_name_branch (run, 1, &settings, script, taken);
  g_assert_cmpstr (name, ==, expected);
}

static void
test_names (void)
{
  g_autoptr (GString) script = g_string_new (model);

  g_string_replace (script, "0.2", "0.3", 1);
  assert_name ("a", "", model, "a from=1");
  assert_name ("a lr=1 seed=2", "lr=0.1", model, "a seed=2 lr=0.1");
  assert_name ("a", "lr=0.5", model, "a lr=0.5 from=1 (2)");
  assert_name ("a edit=loss", "clip=2", script->str, "a edit=forward clip=2.0");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/editing/harmless", test_harmless_edit);
  g_test_add_func ("/editing/carry-over", test_carry_over);
  g_test_add_func ("/editing/difference", test_difference);
  g_test_add_func ("/editing/names", test_names);
  return g_test_run ();
}
