/* A non-finite value is traced to the operation that made it, and a trace shows whole operations.
 */
#include "train/fixture.h"

/* The body of forward() starts on line 4. Step N's batch is sample N - 1: four times that number.
 */
static TsRun *
make_case (const char *body, const char *x, const char *settings)
{
  g_autofree char *model = g_strdup_printf ("w = param(ones(4))\n"
                                            "mask = tensor([0, 0, -inf, -inf])\n"
                                            "def forward(x):\n    %s\n"
                                            "def loss(output, y):\n    return output.sum()\n",
                                            body);
  g_autofree char *all = g_strconcat ("optimizer=sgd lr=0 batch=1 shuffle=false ", settings, NULL);

  return make_run (model, make_data (x ?: "arange(8.0).unsqueeze(1).repeat(1, 4)", "zeros(8)", 0),
                   all);
}

static const struct {
  const char *body, *x, *settings, *message;
  TsPhase phase;
} cases[] = {
  { "return exp(sqrt(2 - x) * w)", NULL, "",
    "step 4: model.tscript:4:16: sqrt made NaN at [0, 0]" },
  { "a = softmax(x * w + mask, 1)\n    return log(3 - x) * a", NULL, "",
    "step 4: model.tscript:5:12: log made -inf at [0, 0]" },
  { "a = (sqrt(1 - x) * w).masked_fill(mask < 0, -inf)\n    return softmax(a, 1)", NULL, "",
    "step 3: model.tscript:4:10: sqrt made NaN" },
  { "a = (x * w).masked_fill(x > 4, -inf)\n    return softmax(a, 1)", NULL, "",
    "step 6: model.tscript:5:12: softmax made NaN" },
  { "a = exp(x * 20) + mask\n    return softmax(a * w.detach(), 1) * w", NULL, "",
    "step 6: model.tscript:4:9: exp made inf" },
  { "a = where(x < 0, log(x - 100), 0)\n    return a + w / (x - 2)", NULL, "",
    "step 3: model.tscript:5:18: div made inf" },
  { "return x * w", "x = ones(8, 4); x[5, 2] = nan; x", "",
    "the batch's x holds NaN at [0, 2], from sample 5 of the data" },
  { "h = w * (3 - x)\n    return 2 * sqrt(h)", NULL, "",
    "step 4: model.tscript:5:16: the gradient of sqrt made inf at [0, 0], so w.grad is not finite",
    TS_PHASE_BACKWARD },
  { "return w * x * 1e10", NULL, "lr=1e30",
    "step 2: model.tscript:1:5: the sgd update of w made -inf", TS_PHASE_UPDATE },
  { "return w * x * 1e22", NULL, "optimizer=adam",
    "step 2: model.tscript:1:5: the square of w.grad overflowed and made inf at [0]",
    TS_PHASE_UPDATE },
  { "return w * x", NULL, "optimizer=adamw lr=1e39", "the adamw update of w made",
    TS_PHASE_UPDATE },
  { "return w * x * 1e22", NULL, "clip=1",
    "step 2: model.tscript:1:5: the squares of w.grad overflowed in the norm", TS_PHASE_UPDATE },
  { "e = exp((x * w * 30).masked_fill(mask < 0, -inf))\n    return e / e.sum()", NULL, "",
    "step 4: model.tscript:4:9: exp made inf at [0, 0]" },
  { "e = (x * w + mask.flip(0)) * -2e38\n    return softmax(-e.abs(), 1)", NULL, "",
    "step 3: model.tscript:4:32: mul made -inf at [0, 2]" },
  { "e = x * w * 30\n    e += mask\n    e.exp_()\n    return e / e.sum()", NULL, "",
    "step 4: model.tscript:6:7: exp_ made inf" },
  { "e = x * 1e38 + w\n    e[:, 2:] = -inf\n    return softmax(e, 1)", NULL, "",
    "step 5: model.tscript:4:11: mul made inf" },
};

static void
test_origins (gconstpointer device)
{
  if (!require_device (device))
    return;

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autofree char *settings = g_strconcat ("device=", device, " ", cases[i].settings, NULL);
    g_autoptr (TsRun) run = make_case (cases[i].body, cases[i].x, settings);
    g_autoptr (TsTrainer) trainer = make_trainer (run, i % 2);

    g_assert_false (ts_trainer_train (trainer, 8, G_MAXDOUBLE, NULL, &error));
    g_assert_error (error, TS_ERROR, TS_ERROR_NON_FINITE);
    assert_contains (error->message, cases[i].message);

    g_autoptr (TsStep) step =
        ts_trainer_inspect (trainer, ts_run_get_n_steps (run) + 1, TS_INSPECT_TRACE, NULL, NULL);
    g_assert_cmpstr (step->fault.message, ==, error->message);
    g_assert_cmpint (step->fault.phase, ==, cases[i].phase);
    g_assert_cmpint (step->fault.vertex, >=, 0);
  }
}

static void
test_recovery (void)
{
  g_autoptr (TsRun) run = make_case ("return w * x * 1e10", NULL, "lr=1e30");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  g_assert_false (ts_trainer_train (trainer, 8, G_MAXDOUBLE, NULL, NULL));
  change_settings (run, "lr=0");
  train_until (trainer, 8);
  g_assert_null (ts_run_dup_failure (run));
  g_assert_cmpfloat_with_epsilon (get_metric (run, TS_SERIES_LOSS, 8), 28e10, 1e5);
}

static void
test_strict (void)
{
  g_autoptr (TsRun) run =
      make_case ("return softmax(x * w + mask, 1) + where(x < 0, sqrt(1 - x), 0)", NULL, "");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  TsInspectFlags strict = TS_INSPECT_TRACE | TS_INSPECT_STRICT;

  train_until (trainer, 8);
  g_autoptr (TsStep) clean = ts_trainer_inspect (trainer, 2, strict, NULL, NULL);
  g_autoptr (TsStep) lenient = ts_trainer_inspect (trainer, 3, TS_INSPECT_TRACE, NULL, NULL);
  g_autoptr (TsStep) caught = ts_trainer_inspect (trainer, 3, strict, NULL, NULL);
  g_assert_null (clean->fault.message);
  g_assert_null (lenient->fault.message);
  assert_contains (caught->fault.message, "sqrt made NaN");
}

static void
test_masks (void)
{
  static const char *const masks[] = {
    "a = a.masked_fill(mask < 0, float('-inf')) / 2",
    "a.masked_fill_(mask < 0, -inf)",
    "a += mask",
    "a = a.masked_fill(mask < 0, -3.4e38) + mask.clamp(min=-3.4e38)",
    "a[:, 2:] = -inf",
    "a[0, mask < 0] = -inf",
    "a = a - full((4, 4), inf).triu(1)",
    "a = a + log(tril(ones(4, 4)))",
    "a = a + pad(zeros(2), (0, 2), value=-inf)",
    "a = log_softmax(where(mask < 0, tensor(-inf), a), 1).T.T",
  };

  /* A step's trace hears the calls; the console's has only the graph. */
  for (size_t i = 0; i < G_N_ELEMENTS (masks); i++) {
    g_autofree char *body =
        g_strconcat ("a = x * w\n    ", masks[i], "\n    return softmax(a, 1)", NULL);
    g_autoptr (TsRun) run = make_case (body, NULL, "");
    g_autoptr (TsTrainer) trainer = make_trainer (run, false);
    g_autoptr (TsStep) step = ts_trainer_inspect (trainer, 1, TS_INSPECT_TRACE, NULL, NULL);
    g_autofree char *text = g_strconcat (ts_run_get_script (run), "forward(ones(1, 4))", NULL);
    g_autoptr (TsScope) s = ts_scope_new (NULL);
    g_autoptr (TsScript) script = ts_script_new (s, 0);
    g_autoptr (TsTracer) tracer = ts_tracer_new ();

    ts_scope_set_flags (s, TS_SCOPE_TRACE);
    g_autoptr (TsValue) result = ts_script_run (script, "console", text, NULL);
    g_autoptr (TsTrace) trace = ts_tracer_finish (tracer, result->tensor, NULL, NULL);
    g_test_message ("%s", masks[i]);
    g_assert_cmpint (ts_trace_find_non_finite (step->trace), ==, -1);
    g_assert_cmpint (ts_trace_find_non_finite (trace), ==, -1);
  }
}

static void
test_trace (void)
{
  g_autoptr (TsRun) run = make_case ("a, b = (x * w / 2).chunk(2, 1)\n"
                                     "    h = layer_norm(a + b, (2,))\n"
                                     "    return linear(h, w.reshape(2, 2))",
                                     NULL, "lr=0.5");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  g_autoptr (TsStep) step = ts_trainer_inspect (trainer, 1, TS_INSPECT_TRACE, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < step->trace->n_vertices; i++) {
    const TsVertex *v = &step->trace->vertices[i];

    g_string_append_printf (text, "%s=%s(", v->name ?: "", v->operation ?: "");
    for (int k = 0; k < v->n_inputs; k++)
      g_string_append_printf (text, "%d,", v->inputs[k]);
    g_string_append_printf (text, "%s) ", v->numbers ?: "");
    g_assert_cmpint (v->grad != NULL, ==, i > 0);
  }
  g_assert_cmpstr (text->str, ==,
                   "x=() w=() =mul(0,1,) =div(2,2) a=chunk(3,) b=chunk(3,) =add(4,5,) "
                   "h=layer_norm(6,) =reshape(1,) output=linear(7,8,) loss=sum(9,) ");
  g_assert_cmpfloat (get_element (step->trace->vertices[1].value, 0), ==, 1);
  g_assert_cmpint (step->trace->vertices[3].bytes, ==, 16);
  g_assert_cmpint (step->trace->vertices[8].bytes, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/faults/origins/cpu", "cpu", test_origins);
  g_test_add_data_func ("/faults/origins/vulkan", "vulkan", test_origins);
  g_test_add_func ("/faults/recovery", test_recovery);
  g_test_add_func ("/faults/strict", test_strict);
  g_test_add_func ("/faults/masks", test_masks);
  g_test_add_func ("/faults/trace", test_trace);
  return g_test_run ();
}
