/* Which of a script's variables are trained and saved, and what it is told when one is not. */
#include "train/fixture.h"
#include "train/run/run-private.h"

#define LOSS "\ndef loss(output, y):\n    return output.sum()\n"
#define PLAIN "w = param(ones(4))\ndef forward(x):\n    return x * w" LOSS

static void
hear (TsMessageKind kind, const char *text, gpointer heard)
{
  g_string_append_printf (heard, "%s\n", text);
}

/* Each step takes a quarter from a weight whose gradient is the sum of x. */
static TsRun *
make_case (const char *script)
{
  return make_run (script, make_data ("ones(1, 4)", "zeros(1)", 0), "optimizer=sgd lr=0.25");
}

/* The weights after three steps as "name=first value", and then all that was said. */
static char *
describe_training (TsRun *run, const TsTensorMap *start, bool lenient)
{
  g_autoptr (GString) heard = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  TsTrainerOptions options = { .weights = start, .listener = hear, .listener_data = heard };
  g_autoptr (TsTrainer) trainer =
      (lenient ? ts_trainer_new_lenient : ts_trainer_new) (run, &options, NULL, &error);

  if (!trainer || !ts_trainer_train (trainer, 3, G_MAXDOUBLE, NULL, &error))
    return g_strconcat ("error: ", error->message, NULL);

  g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (trainer, 4, NULL, NULL);
  GString *text = g_string_new (NULL);
  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++)
    g_string_append_printf (text, "%s=%g ", *name,
                            get_element (ts_tensor_map_lookup (weights, *name), 0));
  g_string_append_printf (text, "| %s.", heard->str);
  return g_string_free (text, FALSE);
}

static void
assert_training (const char *script, const TsTensorMap *start, bool lenient, const char *expected)
{
  g_autoptr (TsRun) run = make_case (script);
  g_autofree char *text = describe_training (run, start, lenient);

  if (!g_pattern_match_simple (expected, text))
    g_error ("'%s' is not '%s', for\n%s", text, expected, script);
}

static void
test_outcomes (void)
{
  static const char *const cases[][2] = {
    { "def layer(unused=1):\n    spare = param(ones(4))\n    v = param(ones(4))\n"
      "    return lambda x: x * v\n"
      "layers = [layer()]\ndef forward(x, b=param(zeros(4))):\n    return layers[0](x) + b",
      "layers.0.v=0.25 forward.b=-0.75 | ." },
    { "f = (lambda v: lambda: v)(param(ones(4)))\nws = [f()]\ndef forward(x):\n    return x * f()",
      "ws.0=0.25 | ." },
    { "w = ones(4, requires_grad=True)\nt = w.view(2, 2).T\ndef forward(x):\n    return t",
      "w=0.25 | ." },
    { "w = param(ones(4))\nmean = zeros(4)\n"
      "def forward(x):\n    global mean\n    mean = mean + 1\n    return x * w",
      "w=0.25 mean=3 | ." },
    { "a, b = param(ones(4)), param(zeros(4))\n"
      "def forward(x):\n    global a, b\n    a, b = b, a\n    return x * a",
      "b=-0.5 a=0.75 | ." },
    { "w = param(ones(4))\n"
      "def forward(x):\n    global w\n    h = x * w\n    w = param(w)\n    return h",
      "w=0.25 | ." },
    { "w = param(ones(4))\nn = [0]\ndef forward(x):\n    n[0] += 1\n"
      "    w.requires_grad = n[0] == 1\n    return x * w + param(zeros(1))",
      "w=0.75 | model.tscript:6:20: no variable keeps this parameter*" },
    { "w, b = param(ones(4)), param(ones(4))\n"
      "def forward(x):\n    global w\n    w = w.detach()\n    return x * w + b",
      "w=1 b=0.25 | model.tscript:1:8: the parameter w was replaced by a plain tensor*" },
    { "w = param(ones(4))\nt = ones(4).requires_grad_()\n"
      "def forward(x):\n    return grad((t * t * w).sum(), t, create_graph=True)[0]",
      "w=-0.5 t=1 | model.tscript:2:13: t is an input of grad(), so it is not trained*" },
    { "w = param(ones(4)) * 0.01\ndef forward(x):\n    return x * w",
      "error: model.tscript:1:20: w is computed from a parameter*write param(x * 0.01)*" },
    { "def make():\n    return param(ones(4)).double()\nws, b = [make()], param(ones(4))\n"
      "def forward(x):\n    return x * ws[0] + b",
      "error: step 1: model.tscript:2:27: ws.0 is computed from a parameter*" },
    { "w = param(ones(4))\nh = zeros(4)\n"
      "def forward(x):\n    global h\n    h = h + x[0] * w\n    return h",
      "error: step 2: model.tscript:5:11: h is kept from an earlier step*.detach()*" },
    { "w, log = param(ones(4)), []\n"
      "def forward(x):\n    log.extend([w.sum()] * 40)\n    return x * w + log[0]",
      "error: step 2: model.tscript:3:19: log.0 is kept from an earlier step*" },
    { "w, log = param(ones(4)), []\n"
      "def forward(x):\n    log.extend([w.sum()] * 40)\n    return x * w + log[len(log) // 120 - "
      "1]",
      "error: step 3: model.tscript:3:19: an item of a list is kept from an earlier step*" },
    { "w = param(ones(4))\nteacher = w.clone()\n"
      "def forward(x):\n    with no_grad():\n        teacher.add_(w)\n    return x * w",
      "w=0.25 teacher=3.25 | ." },
    { "chain = param(ones(4))\nfor i in range(30000):\n    chain = [chain]\n"
      "def forward(x):\n    w = chain\n    for i in range(30000):\n        w = w[0]\n"
      "    return x * w",
      "#30000=0.25 | ." },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *script = g_strconcat (cases[i][0], LOSS, NULL);
    assert_training (script, NULL, false, cases[i][1]);
  }
}

/* From "name=script;name=script". */
static TsTensorMap *
make_weights (const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, "=;", -1);
  TsTensorMap *weights = ts_tensor_map_new ();

  for (char **word = words; *word; word += 2)
    ts_tensor_map_take (weights, word[0], evaluate_tensor (word[1]));
  return weights;
}

static void
test_starting_weights (void)
{
  static const char three[] = "w, b, c = [param(ones(4)) for i in range(3)]\n"
                              "def forward(x):\n    return x * w + b + c" LOSS;
  static const char late[] = "w = None\ndef forward(x):\n    global w\n"
                             "    if w is None:\n        w = param(ones(4))\n    return x * w" LOSS;
  static const char counting[] = "def make():\n    return param(ones(4))\nw, n = make(), zeros(1)\n"
                                 "def forward(x):\n    n.add_(1)\n    return x * w" LOSS;
  g_autoptr (TsTensorMap) weights = make_weights ("w=ones(4) * 5;b=ones(3);old=ones(2)");

  assert_training (three, weights, false, "error: *'b' with the shape (3,)*");
  assert_training (three, weights, true,
                   "w=4.25 b=0.25 c=0.25 | *New*: c; of another shape*: b; not in*: old\n.");
  assert_training (PLAIN, weights, false, "w=4.25 | *not used: b, old\n.");
  assert_training (late, weights, false, "w=4.25 | *not used: b, old\n.");
  assert_training (counting, weights, false, "w=4.25 n=3 | *");
}

static void
test_finding_starting_weights (void)
{
  static const char script[] = "w, same, other = param(randn(4)), ones(2), ones(2)\n"
                               "def forward(x):\n    return x * w" LOSS;
  g_autoptr (TsTensorMap) given = make_weights ("w=ones(4) * 5;same=ones(2);other=zeros(2)");
  g_autoptr (TsTensorMap) expected = make_weights ("w=ones(4) * 5;other=zeros(2)");

  for (int is_given = 0; is_given < 2; is_given++) {
    g_autoptr (TsRun) run = make_case (script);

    g_free (describe_training (run, is_given ? given : NULL, false));
    g_autoptr (TsRun) branch = ts_run_new_branch (run, "branch", 1, NULL);
    change_settings (branch, "seed=7");

    g_autoptr (TsTensorMap) found = ts_run_dup_starting_weights (branch, NULL, NULL);
    if (is_given)
      assert_same_tensors (found, expected);
    else
      g_assert_cmpuint (ts_tensor_map_get_size (found), ==, 0);
  }
}

/* The project was written by the first release. Its runs took four steps as make_case() does. */
static void
test_stored_runs (void)
{
  static const struct {
    const char *name, *said;
    double fifth_loss;
    guint n_given;
  } cases[] = {
    { "plain", "", 0 },
    { "given", "", 16, 1 },
    { "closure", "*:2:9: f.v is not trained, because the version that began this run*", 4 },
    { "counter", "*did not keep f.count, so the steps after it may differ*", 4 },
    { "frozen", "*did not keep which tensors were frozen*", 3 },
    { "aliases", "*did not keep which variables shared their memory*", 16 },
    { "history", "*:5:14: last is kept from an earlier step*", 0 },
  };
  g_autoptr (TsProject) project =
      ts_project_open (g_test_get_filename (G_TEST_DIST, "train", "first-release.tscope", NULL),
                       TS_PROJECT_READ, NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsRun) run = ts_project_dup_run (project, cases[i].name, NULL);
    g_autoptr (TsTensorMap) given = ts_run_dup_starting_weights (run, NULL, NULL);
    g_autoptr (GString) heard = g_string_new (NULL);

    g_test_message ("%s", cases[i].name);
    g_assert_cmpuint (ts_tensor_map_get_size (given), ==, cases[i].n_given);
    g_assert_true (ts_project_load_run_data (project, run, NULL, NULL, NULL));

    g_autoptr (TsTrainer) trainer = ts_trainer_new (
        run, &(TsTrainerOptions){ .listener = hear, .listener_data = heard }, NULL, NULL);
    train_until (trainer, 7);
    g_assert_true (ts_trainer_checkpoint (trainer, NULL, NULL));
    g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 5), ==, cases[i].fifth_loss);
    for (int number = 7; number > 4; number--) {
      g_autoptr (TsStep) step = ts_trainer_inspect (trainer, number, 0, NULL, NULL);
      g_assert_cmpfloat (step->loss, ==, get_metric (run, TS_SERIES_LOSS, number));
    }
    if (!g_pattern_match_simple (cases[i].said, heard->str))
      g_error ("'%s' is not '%s'", heard->str, cases[i].said);
  }
}

static void
test_damaged_description (void)
{
  static const char *const values[] = {
    "[\"same\", 0]",
    "[\"global\", \"gone\"]",
    "[\"function\", \"9:9\"]",
    "[\"method\", \"gone\"]",
    "[\"fields\", \"a b\", [\"literal\", \"1\"]]",
    "[\"source\", \"ones(3)\"]",
    "[\"view\", \"w\", {\"dtype\": \"float32\", \"shape\": [4], \"strides\": [1], \"offset\": 1}]",
    "[\"view\", \"w\", {\"dtype\": \"float32\", \"shape\": [2], \"strides\": [-1], \"offset\": 0}]",
    "[\"view\", \"w\", {\"dtype\": \"float64\", \"shape\": [4], \"strides\": [1], \"offset\": 0}]",
    "7",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (values); i++) {
    g_autoptr (TsRun) run = make_case (PLAIN);

    ts_trainer_free (make_trainer (run, false));
    TsCheckpoint *first = run->checkpoints->pdata[0];
    g_free (first->variables);
    first->variables = g_strdup_printf ("{\"lists\": {}, \"globals\": {\"v\": %s}}", values[i]);

    g_autofree char *text = describe_training (run, NULL, false);
    assert_contains (text, "record of 'v' is damaged");
  }
}

static void
test_messages (void)
{
  static const char script[] = "w = param(ones(4))\n"
                               "def forward(x):\n    print(training)\n    return x * w" LOSS;
  g_autoptr (TsRun) run = make_run (script, make_data ("ones(2, 4)", "zeros(2)", 0.5),
                                    "validate-every=2 schedule=linear horizon=2");
  g_autofree char *text = describe_training (run, NULL, false);

  assert_contains (text, "| True\nTrue\nFalse\nTrue\nThe schedule has reached its horizon, step 2");
}

static void
test_accuracy (void)
{
  static const struct {
    const char *loss;
    double accuracy;
  } cases[] = {
    { "binary_cross_entropy_with_logits (output.double() / 2, y.double())", 0.75 },
    { "[F.binary_cross_entropy_with_logits][0](output, y)", 0.75 },
    { "binary_cross_entropy(output.sigmoid(), y)", 0.75 },
    { "binary_cross_entropy(output.clamp(0.01, 0.99), y)", 0.5 },
    { "mse_loss(output, y)  # binary_cross_entropy_with_logits(output, y)", -1 },
    { "mse_loss(output, y) + binary_cross_entropy_with_logits(y * w[0], y)", -1 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *script = g_strconcat ("w = param(ones(1))\ndef forward(x):\n    return x * w\n"
                                           "def loss(output, y):\n    return ",
                                           cases[i].loss, NULL);
    g_autoptr (TsRun) run =
        make_run (script, make_data ("tensor([-1.0, 0.2, 2, 3])", "tensor([0.0, 1, 1, 0])", 0), "");
    double accuracy = -1;

    ts_tensor_map_unref (finish_run (run, 1));
    ts_run_find_value (run, TS_SERIES_ACCURACY, 1, NULL, &accuracy);
    g_assert_cmpfloat (accuracy, ==, cases[i].accuracy);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/variables/outcomes", test_outcomes);
  g_test_add_func ("/variables/starting-weights/given", test_starting_weights);
  g_test_add_func ("/variables/starting-weights/found", test_finding_starting_weights);
  g_test_add_func ("/variables/stored-runs", test_stored_runs);
  g_test_add_func ("/variables/damaged", test_damaged_description);
  g_test_add_func ("/variables/messages", test_messages);
  g_test_add_func ("/variables/accuracy", test_accuracy);
  return g_test_run ();
}
