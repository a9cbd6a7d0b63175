/* The Train and Graph pages, driven by their actions and judged by what they show. */
#include "gui/harness.h"
#include "training/training.h"
#include "ui/graph/graph-canvas.h"
#include "ui/graph/node-panel.h"
#include "ui/train/plot.h"
#include "ui/train/run-table.h"
#include "ui/train/watch.h"
#include "ui/view/tensor-view.h"

#include <math.h>

static const char model[] = "w1 = param(randn(8, 4) * 0.5)\n"
                            "w2 = param(randn(3, 8) * 0.5)\n"
                            "def forward(x):\n"
                            "    hidden = relu(linear(x, w1))\n"
                            "    return linear(dropout(hidden, 0.1, training), w2)\n"
                            "def loss(output, y):\n"
                            "    return cross_entropy(output, y)\n";

static TsTraining *
training (Gui *gui)
{
  return ts_training_get (gui->document);
}

static void
act (Gui *gui, const char *action, const char *text)
{
  gui_activate (gui, action, text ? g_variant_new_string (text) : NULL);
}

static void
rewind_to (Gui *gui, int64_t step)
{
  gui_activate (gui, "train-rewind", g_variant_new_int64 (step));
}

static void
open_text (Gui *gui, const char *name, const char *text)
{
  g_assert_true (g_file_set_contents (gui_path (name), text, -1, NULL));
  gui_open (gui, gui_path (name));
}

/* The names x and y are all that it takes to choose the data. */
static void
set_up (Gui *gui, const char *script)
{
  write_files ("x = sin(arange(400.0) ** 2).reshape(100, 4)\n"
               "save('data.npz', x=x, y=x[:, :3].argmax(1))");
  gui_open (gui, gui_path ("data.npz"));
  open_text (gui, "model.tscript", script);
  wait_until (gui_shows (gui->window, "def forward"));
  act (gui, "train-set", "device=cpu");
  act (gui, "train-set", "batch=16");
  act (gui, "train-set", "lr=0.02");
  act (gui, "train-set", "steps=200");
}

static double
get_metric (Gui *gui, const char *run, const char *series, int64_t step)
{
  int64_t at;
  double value;

  g_assert_true (
      ts_run_find_value (ts_run_list_find (training (gui)->runs, run), series, step, &at, &value));
  g_assert_cmpint (at, ==, step);
  return value;
}

static TsArray *
get_shown (Gui *gui, GType holder)
{
  wait_until (gui_find (gui->window, holder)
              && gui_find (gui_find (gui->window, holder), TS_TYPE_TENSOR_VIEW));
  return ts_tensor_view_get_array (gui_find (gui_find (gui->window, holder), TS_TYPE_TENSOR_VIEW));
}

static double
read_first (const TsArray *array)
{
  double value;

  ts_array_read_flat (array, 0, 1, TS_PART_REAL, &value);
  return value;
}

static double
read_tensor (TsTensor *tensor)
{
  g_autoptr (TsArray) array = ts_array_new_from_tensor (tensor, NULL);

  return read_first (array);
}

static double
read_step (Gui *gui, const char *name)
{
  return read_tensor (
      ts_tensor_map_lookup (ts_transport_get_step (training (gui)->transport)->tensors, name));
}

#define wait_for_text(gui, text) wait_until (gui_shows ((gui)->window, text))

static void
test_train_save_reopen (Gui *gui)
{
  set_up (gui, model);
  act (gui, "train-play", NULL);
  double last = get_metric (gui, "run-1", TS_SERIES_LOSS, 200);
  g_assert_cmpfloat (last, <, get_metric (gui, "run-1", TS_SERIES_LOSS, 1) / 2);
  wait_until (gui_find (gui->window, TS_TYPE_PLOT)
              && gui_count_pixels (gui_find (gui->window, TS_TYPE_PLOT), 0x1C71D8) > 100);

  rewind_to (gui, 120);
  double weight = read_first (get_shown (gui, TS_TYPE_WATCH));
  g_assert_cmpfloat (weight, ==, read_step (gui, "w1"));
  gui_save (gui, gui_path ("p.tscope"));
  act (gui, "train-play", NULL);
  double unbroken = get_metric (gui, "run-1", TS_SERIES_LOSS, 400);

  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
  wait_until (ts_transport_get_step (training (gui)->transport));
  settle ();
  g_assert_cmpint (ts_transport_get_position (training (gui)->transport), ==, 120);
  g_assert_cmpfloat (read_first (get_shown (gui, TS_TYPE_WATCH)), ==, weight);
  g_assert_cmpfloat (get_metric (gui, "run-1", TS_SERIES_LOSS, 200), ==, last);
  g_assert_false (ts_draft_is_modified (gui->document->draft));
  act (gui, "train-play", NULL);
  g_assert_cmpfloat (get_metric (gui, "run-1", TS_SERIES_LOSS, 400), ==, unbroken);
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_stepping (Gui *gui)
{
  static const char *const moves[] = { "Forward: linear",
                                       "Forward: relu",
                                       "Forward: dropout",
                                       "Forward: linear",
                                       "Forward: cross_entropy",
                                       "Backward: cross_entropy",
                                       "Backward: linear",
                                       "Backward: w2",
                                       "Backward: dropout",
                                       "Backward: relu",
                                       "Backward: linear",
                                       "Backward: w1",
                                       "Update: w1",
                                       "Update: w2",
                                       "Forward: linear" };

  set_up (gui, model);
  for (size_t i = 0; i < G_N_ELEMENTS (moves); i++) {
    act (gui, "train-step-operation", NULL);
    wait_for_text (gui, moves[i]);
    if (i == 1)
      g_assert_cmpfloat (read_first (get_shown (gui, TS_TYPE_NODE_PANEL)), ==,
                         read_step (gui, "hidden"));
    if (i == 7)
      g_assert_cmpfloat (read_first (get_shown (gui, TS_TYPE_NODE_PANEL)), ==,
                         read_step (gui, "w2.grad"));
  }
  g_assert_nonnull (gui_find (gui->window, TS_TYPE_GRAPH_CANVAS));
  g_assert_cmpint (ts_transport_get_position (training (gui)->transport), ==, 2);

  act (gui, "train-step-back", NULL);
  wait_for_text (gui, "Update: w2");
  act (gui, "train-step-batch", NULL);
  g_assert_cmpint (ts_transport_get_position (training (gui)->transport), ==, 2);
  act (gui, "train-step-epoch", NULL);
  g_assert_cmpint (ts_transport_get_position (training (gui)->transport), ==, 5);

  act (gui, "graph-search", "dropout");
  act (gui, "graph-breakpoint", NULL);
  act (gui, "train-play", NULL);
  wait_for_text (gui, "Forward: dropout");
  act (gui, "train-play", NULL);
  wait_for_text (gui, "Backward: dropout");
  g_assert_cmpint (ts_transport_get_position (training (gui)->transport), ==, 6);

  act (gui, "train-clear-breakpoints", NULL);
  act (gui, "train-play", NULL);
  act (gui, "train-reset", NULL);
  act (gui, "train-play", NULL);
  g_assert_cmpfloat (get_metric (gui, "run-1", TS_SERIES_LOSS, 200), ==,
                     get_metric (gui, "run-2", TS_SERIES_LOSS, 200));
}

static void
test_rewind_and_branch (Gui *gui)
{
  set_up (gui, model);
  act (gui, "train-play", NULL);
  wait_until (gui_find (gui->window, TS_TYPE_PLOT));
  g_signal_emit_by_name (gui_find (gui->window, TS_TYPE_PLOT), "picked", 77.0);
  settle ();
  g_assert_cmpfloat (read_step (gui, "loss"), ==, get_metric (gui, "run-1", TS_SERIES_LOSS, 77));
  g_assert_cmpint (ts_transport_get_evaluation (training (gui)->transport, NULL)->step, ==, 77);
  wait_for_text (gui, "Branch from Here");

  act (gui, "train-branch", NULL);
  g_assert_cmpfloat (get_metric (gui, "run-1 from=77", TS_SERIES_LOSS, 200), ==,
                     get_metric (gui, "run-1", TS_SERIES_LOSS, 200));

  act (gui, "train-show-run", "run-1");
  rewind_to (gui, 77);
  act (gui, "train-set", "lr=0.005");
  act (gui, "train-branch", NULL);
  g_assert_cmpfloat (get_metric (gui, "run-1 lr=0.005", TS_SERIES_LOSS, 77), ==,
                     get_metric (gui, "run-1", TS_SERIES_LOSS, 77));
  g_assert_cmpfloat (get_metric (gui, "run-1 lr=0.005", TS_SERIES_LOSS, 78), !=,
                     get_metric (gui, "run-1", TS_SERIES_LOSS, 78));
  g_assert_cmpfloat (get_metric (gui, "run-1", TS_SERIES_RATE, 200), ==, 0.02);

  act (gui, "train-tab", "runs");
  wait_for_text (gui, "0.02 → 0.005");
  g_assert_false (gui_shows (gui_find (gui->window, TS_TYPE_RUN_TABLE), "batch"));
  act (gui, "train-delete-run", "run-1");
  g_assert_null (ts_run_list_find (training (gui)->runs, "run-1"));
  act (gui, "train-undo-delete", NULL);
  act (gui, "train-show-run", "run-1");
  rewind_to (gui, 150);
  g_assert_cmpfloat (read_step (gui, "loss"), ==, get_metric (gui, "run-1", TS_SERIES_LOSS, 150));
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_rate_changed_while_playing (Gui *gui)
{
  GActionGroup *window = G_ACTION_GROUP (gui->window);
  double rate = 0;

  set_up (gui, model);
  act (gui, "train-set", "steps=1000000000");
  g_action_group_activate_action (window, "train-toggle", NULL);
  wait_until (ts_transport_get_step (training (gui)->transport));
  g_action_group_activate_action (window, "train-set", g_variant_new_string ("lr=0.001"));

  TsRun *run = ts_transport_get_run (training (gui)->transport);
  wait_until (ts_run_find_value (run, TS_SERIES_RATE, G_MAXINT64, NULL, &rate) && rate == 0.001);
  act (gui, "train-toggle", NULL);

  g_autoptr (GArray) changes = ts_run_dup_changes (run);
  int64_t step = g_array_index (changes, TsSettingsChange, 1).step;
  rewind_to (gui, step - 1);
  rewind_to (gui, step + 1);
  g_assert_cmpfloat (read_step (gui, "loss"), ==,
                     get_metric (gui, "run-1", TS_SERIES_LOSS, step + 1));
  g_assert_false (ts_transport_get_step (training (gui)->transport)->approximate);
}

static void
test_non_finite (Gui *gui)
{
  set_up (gui, "w = param(ones(4))\n"
               "def forward(x):\n    return log(w) + x\n"
               "def loss(output, y):\n    return output.mean()\n");
  act (gui, "train-set", "lr=0.1");
  act (gui, "train-play", NULL);
  wait_for_text (gui, "model.tscript:3:12: log made NaN at [0]");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL));
  g_assert_true (isnan (read_first (get_shown (gui, TS_TYPE_NODE_PANEL))));
  wait_until (gui_count_pixels (gui_find (gui->window, TS_TYPE_GRAPH_CANVAS), 0xE01B24) > 100);

  rewind_to (gui, ts_transport_get_position (training (gui)->transport) - 3);
  g_assert_false (gui_shows (gui->window, "log made NaN"));
  GtkEditable *rate = GTK_EDITABLE (gui_find_id (gui->window, "rate_entry"));
  g_assert_cmpstr (gtk_editable_get_text (rate), ==, "0.1");
  gtk_editable_set_text (rate, "0.0001");
  g_signal_emit_by_name (rate, "activate");
  settle ();
  g_assert_true (isfinite (get_metric (gui, "run-1 lr=0.0001", TS_SERIES_LOSS, 200)));
}

static void
test_non_finite_gradient (Gui *gui)
{
  set_up (gui, "w = param(zeros(4))\n"
               "def forward(x):\n    inner = w * 2\n    return sqrt(inner) + x\n"
               "def loss(output, y):\n    return output.mean()\n");
  act (gui, "train-play", NULL);
  wait_for_text (gui, "model.tscript:4:12: the gradient of sqrt made inf at [0]");
  wait_for_text (gui, "inner.grad");
  g_assert_true (isinf (read_first (get_shown (gui, TS_TYPE_NODE_PANEL))));
}

static void
test_mistake_in_the_model (Gui *gui)
{
  g_autoptr (GString) wrong = g_string_new (model);

  g_string_replace (wrong, "randn(8, 4)", "randn(8, 5)", 1);
  set_up (gui, wrong->str);
  act (gui, "train-play", NULL);
  wait_for_text (gui, "model.tscript:4:19: linear");
  g_assert_true (gui_shows (gui_find_id (gui->window, "model_panel"), "linear: "));
  g_assert_cmpuint (ts_run_list_get_runs (training (gui)->runs)->len, ==, 0);

  open_text (gui, "model.tscript", model);
  act (gui, "train-play", NULL);
  g_assert_null (ts_transport_get_problem (training (gui)->transport));
  g_assert_cmpint (ts_run_get_n_steps (ts_run_list_find (training (gui)->runs, "run-1")), ==, 200);
}

static void
test_failure_after_some_steps (Gui *gui)
{
  set_up (gui, "w = param(ones(4))\n"
               "def forward(x):\n    assert w[0] < 1.1\n    return x * 0 - w\n"
               "def loss(output, y):\n    return output.mean()\n");
  act (gui, "train-set", "lr=0.03");
  act (gui, "train-play", NULL);
  wait_for_text (gui, "step 5: model.tscript:3:");
  g_assert_cmpint (ts_transport_get_step (training (gui)->transport)->number, ==, 4);
}

static void
test_table_without_code (Gui *gui)
{
  g_autoptr (GString) table = g_string_new ("length,<b>weight,kind\n");

  for (int i = 0; i < 60; i++)
    g_string_append_printf (table, "%d,%d,%s\n", i * 7 % 60, 9000 + i * 50, i < 30 ? "a&b" : "c");
  open_text (gui, "plants.csv", table->str);
  act (gui, "page", "train");
  wait_for_text (gui, "length, <b>weight");
  act (gui, "train-set", "steps=300");
  act (gui, "train-play", NULL);

  const TsEvaluation *evaluation = ts_transport_get_evaluation (training (gui)->transport, NULL);
  g_assert_cmpfloat (get_metric (gui, "run-1", TS_SERIES_TEST_ACCURACY, 300), >, 0.9);
  g_assert_cmpstrv (evaluation->classes, ((const char *[]){ "a&b", "c", NULL }));
  g_assert_nonnull (evaluation->regions);

  act (gui, "train-preset", "autoencoder");
  act (gui, "train-play", NULL);
  g_assert_cmpfloat (get_metric (gui, "run-2", TS_SERIES_LOSS, 300), <,
                     get_metric (gui, "run-2", TS_SERIES_LOSS, 1) / 2);
  act (gui, "train-preset", "cnn");
  wait_for_text (gui, "a CNN needs pictures");
}

static void
test_examples (Gui *gui)
{
  static const char *const names[][2] = { { "fashion-mnist", "run-1" }, { "spirals", "run-2" } };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    double accuracy = 0;

    g_action_group_activate_action (G_ACTION_GROUP (gui->window), "train-example",
                                    g_variant_new_string (names[i][0]));
    wait_until (ts_run_list_find (training (gui)->runs, names[i][1]));
    wait_until (ts_run_find_value (ts_transport_get_run (training (gui)->transport),
                                   TS_SERIES_TEST_ACCURACY, G_MAXINT64, NULL, &accuracy)
                && accuracy > 0.75);
    act (gui, "train-pause", NULL);
  }
  wait_until (gui_find_id (gui->window, "regions"));
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_exports (Gui *gui)
{
  static const char *const exports[][3] = { { "train-export-log", "log.csv", "step,loss" },
                                            { "train-export-chart", "loss.svg", "<svg" },
                                            { "train-export-pytorch", "train.py", "def forward" } };

  set_up (gui, model);
  act (gui, "train-play", NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (exports); i++) {
    g_autofree char *text = NULL;

    act (gui, exports[i][0], gui_path (exports[i][1]));
    g_assert_true (g_file_get_contents (gui_path (exports[i][1]), &text, NULL, NULL));
    g_assert_nonnull (strstr (text, exports[i][2]));
  }
  act (gui, "train-import-log", gui_path ("log.csv"));
  g_assert_cmpfloat (get_metric (gui, "log", TS_SERIES_LOSS, 9), ==,
                     get_metric (gui, "run-1", TS_SERIES_LOSS, 9));

  act (gui, "train-export-weights", gui_path ("w.safetensors"));
  act (gui, "train-step-batch", NULL);
  double next = read_step (gui, "w2");
  act (gui, "train-choose-weights", gui_path ("w.safetensors"));
  act (gui, "train-step-batch", NULL);
  g_assert_cmpint (ts_transport_get_position (training (gui)->transport), ==, 1);
  g_assert_cmpfloat (read_step (gui, "w2"), ==, next);
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_failed_run (Gui *gui)
{
  set_up (gui, "w = param(ones(4))\n"
               "def forward(x):\n    return log(w) + x\n"
               "def loss(output, y):\n    return output.mean()\n");
  act (gui, "train-set", "lr=0.1");
  act (gui, "train-play", NULL);
  act (gui, "train-reset", NULL);
  g_assert_true (gui_shows (gui_find_id (gui->window, "sidebar"), "Failed at step"));
  act (gui, "page", "train");
  act (gui, "train-tab", "runs");
  wait_until (gui_shows (gui_find (gui->window, TS_TYPE_RUN_TABLE), "failed"));
}

/* The variable's diagram is still on show when the step's operation is to be selected. */
static void
test_from_variable_to_step (Gui *gui)
{
  set_up (gui, model);
  act (gui, "page", "graph");
  for (int i = 0; i < 3; i++) {
    gui_run (gui, "total = param(ones(2)).sum()");
    act (gui, "tensor-graph", "variable:total");
    for (int presses = 0; presses < 3; presses++)
      g_action_group_activate_action (G_ACTION_GROUP (gui->window), "train-step-operation", NULL);
    settle ();
    g_assert_true (gui_shows (gui_find (gui->window, TS_TYPE_NODE_PANEL), "def forward"));
  }
}

static void
test_graph_of_a_variable (Gui *gui)
{
  g_autofree char *dot = NULL;

  act (gui, "page", "graph");
  gui_run (gui, "k = param(tensor([2.0, -1.0])); h = (k * 3).relu(); total = (h * h).sum()");
  gui_run (gui, "total");
  act (gui, "page", "graph");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL));
  g_assert_cmpfloat (read_first (get_shown (gui, TS_TYPE_NODE_PANEL)), ==, 36);

  act (gui, "graph-search", "relu");
  g_assert_cmpfloat (read_first (get_shown (gui, TS_TYPE_NODE_PANEL)), ==, 6);
  act (gui, "graph-side", "gradient");
  wait_for_text (gui, "Call backward()");
  gui_run (gui, "total.backward()");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL)
              && read_first (get_shown (gui, TS_TYPE_NODE_PANEL)) == 12);

  act (gui, "graph-export", gui_path ("g.dot"));
  g_assert_true (g_file_get_contents (gui_path ("g.dot"), &dot, NULL, NULL));
  g_assert_nonnull (strstr (dot, "relu\\nh\\n2"));
}

static void
test_graph_of_commands (Gui *gui)
{
  g_autofree char *dot = NULL;

  write_files ("save('data.npz', left=ones(300, 300), right=eye(300))");
  gui_open (gui, gui_path ("data.npz"));
  gui_run (gui, "def squash(t):\n    return t.tanh()\n");
  gui_run (gui, "out = squash(left @ right)");
  act (gui, "page", "graph");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL));

  GtkWidget *panel = gui_find (gui->window, TS_TYPE_NODE_PANEL);
  g_assert_true (gui_shows (panel, "return t.tanh()"));
  act (gui, "graph-search", "matmul");
  g_assert_true (gui_shows (panel, "out = squash(left @ right)"));
  g_assert_true (gui_shows (panel, " µs") || gui_shows (panel, " ms"));

  act (gui, "graph-export", gui_path ("g.dot"));
  g_assert_true (g_file_get_contents (gui_path ("g.dot"), &dot, NULL, NULL));
  g_assert_nonnull (strstr (dot, "n0 [label=\"left"));
  g_assert_nonnull (strstr (dot, "n1 [label=\"right"));
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/train/save-reopen", test_train_save_reopen);
  gui_add ("/gui/train/stepping", test_stepping);
  gui_add ("/gui/train/rewind-and-branch", test_rewind_and_branch);
  gui_add ("/gui/train/rate-changed-while-playing", test_rate_changed_while_playing);
  gui_add ("/gui/train/non-finite", test_non_finite);
  gui_add ("/gui/train/non-finite-gradient", test_non_finite_gradient);
  gui_add ("/gui/train/mistake-in-the-model", test_mistake_in_the_model);
  gui_add ("/gui/train/failure-after-some-steps", test_failure_after_some_steps);
  gui_add ("/gui/train/table-without-code", test_table_without_code);
  gui_add ("/gui/train/examples", test_examples);
  gui_add ("/gui/train/exports", test_exports);
  gui_add ("/gui/train/failed-run", test_failed_run);
  gui_add ("/gui/graph/from-variable-to-step", test_from_variable_to_step);
  gui_add ("/gui/graph/variable", test_graph_of_a_variable);
  gui_add ("/gui/graph/commands", test_graph_of_commands);
  return g_test_run ();
}
