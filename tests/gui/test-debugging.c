/* A network of modules in the window: its inputs, a paused step's console, Watch and an edit. */
#include "gui/harness.h"
#include "training/name-groups.h"
#include "training/training.h"
#include "ui/graph/node-panel.h"
#include "ui/train/past-charts.h"
#include "ui/train/script-diff.h"
#include "ui/train/watch.h"
#include "ui/view/tensor-view-private.h"

#define wait_for_text(gui, text) wait_until (gui_shows ((gui)->window, text))

static const char model[] =
    "w = param(randn(3, 4) * 0.5)\n"
    "left = tensor(30.0)\n"
    "@module('net.mix')\n"
    "def mix(x):\n"
    "    rows = x[:, None, :, None].expand(-1, 1, 4, 16)\n"
    "    return scaled_dot_product_attention(rows, rows, rows).mean((1, 3))\n"
    "@module('net.head')\n"
    "def head(x):\n"
    "    # net.py:7: return self.fc(x) / root\n"
    "    return linear(x, w) / left.sub_(1).sqrt()\n"
    "def forward(features, gate, scale=1):\n"
    "    hidden = mix(features * gate)\n"
    "    return {'logits': head(hidden) * scale}\n"
    "def loss(output, y):\n"
    "    return cross_entropy(output['logits'], y)\n";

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
play (Gui *gui, const char *script, const char *steps)
{
  write_files ("x = sin(arange(400.0) ** 2).reshape(100, 4)\n"
               "save('data.npz', gate=rand(100, 1), features=x, labels=x[:, :3].argmax(1))");
  gui_open (gui, gui_path ("data.npz"));
  g_assert_true (g_file_set_contents (gui_path ("model.tscript"), script, -1, NULL));
  gui_open (gui, gui_path ("model.tscript"));
  wait_for_text (gui, "def forward");
  act (gui, "train-set", "device=cpu");
  act (gui, "train-set", "batch=20");
  act (gui, "train-set", steps);
  act (gui, "train-play", NULL);
}

static TsArray *
get_shown (Gui *gui, GType holder)
{
  gpointer widget = gui_find (gui->window, holder);
  gpointer view = widget ? gui_find (widget, TS_TYPE_TENSOR_VIEW) : NULL;

  return view ? ts_tensor_view_get_array (view) : NULL;
}

static void
test_named_inputs (Gui *gui)
{
  play (gui, model, "steps=5");
  g_action_group_change_action_state (G_ACTION_GROUP (gui->window), "train-setup",
                                      g_variant_new_boolean (TRUE));
  act (gui, "train-setup-tab", "data");
  wait_for_text (gui, "Input “gate”");
  wait_for_text (gui, "Its default");

  TsRun *run = ts_transport_get_run (training (gui)->transport);
  g_assert_cmpstrv (ts_run_get_input_names (run), ((const char *[]){ "features", "gate", NULL }));
  g_assert_nonnull (ts_transport_get_evaluation (training (gui)->transport, NULL)->confusion);
  g_assert_cmpint (ts_transport_get_evaluation (training (gui)->transport, NULL)->n_worst, >, 0);

  /* The picks follow their names into an edited script, also those of a stored run. */
  gui_save (gui, gui_path ("p.tscope"));
  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
  wait_until (ts_transport_get_step (training (gui)->transport));

  g_autoptr (GString) script = g_string_new (model);
  g_string_replace (script, "features, gate", "gate, features", 1);
  ts_recipe_editor_set_script (training (gui)->editor, "model.tscript", script->str);
  act (gui, "train-play", NULL);

  const TsStep *step = ts_transport_get_step (training (gui)->transport);
  g_assert_cmpint (ts_run_list_get_runs (training (gui)->runs)->len, ==, 2);
  g_assert_cmpint (ts_tensor_map_lookup (step->tensors, "gate")->shape[1], ==, 1);
}

static void
test_ask_watch_and_plot (Gui *gui)
{
  play (gui, model, "steps=20");
  gui_activate (gui, "train-rewind", g_variant_new_int64 (7));
  gui_assert_prints (gui, "left.item()", "24.0");
  gui_assert_prints (gui, "twice = lambda t: 2 * t * left", "");
  gui_assert_prints (gui, "k = 3", "");
  gui_assert_prints (gui, "kept = twice(k); print(kept.item(), net.mix.shape)", "144.0 (20, 4)");
  gui_assert_prints (gui, "w = w * 0", "yours is “my_w”");
  gui_assert_prints (gui, "hidden * 2", "20×4");
  wait_until (get_shown (gui, TS_TYPE_WATCH) && get_shown (gui, TS_TYPE_WATCH)->shape[0] == 20);

  act (gui, "train-pin", "left * 2");
  gui_activate (gui, "train-rewind", g_variant_new_int64 (11));

  double value;
  ts_tensor_read_into (ts_transport_get_answer (training (gui)->transport, "left * 2").tensor,
                       TS_FLOAT64, &value, 0, 1, NULL);
  g_assert_cmpfloat (value, ==, 40);
  act (gui, "train-pin", "hiden");
  wait_for_text (gui, "unknown name 'hiden'");

  act (gui, "train-plot", "hidden.std()");
  wait_until (gui_count_pixels (gui_find (gui->window, TS_TYPE_PAST_CHARTS), 0x1C71D8) > 100);
  act (gui, "train-plot", "hidden.shape");
  wait_for_text (gui, "must give a number");

  act (gui, "page", "explore");
  gui_assert_prints (gui, "kept.item()", "144.0");
  gui_assert_prints (gui, "left", "unknown name");
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_embedding (Gui *gui)
{
  play (gui, model, "steps=20");
  act (gui, "train-unpin", "w");
  act (gui, "train-unpin", "w.grad");
  act (gui, "train-pin", "hidden");
  wait_until (get_shown (gui, TS_TYPE_WATCH) && get_shown (gui, TS_TYPE_WATCH)->shape[0] == 20);

  TsTensorView *view = gui_find (gui_find (gui->window, TS_TYPE_WATCH), TS_TYPE_TENSOR_VIEW);
  GActionGroup *actions = ts_tensor_view_get_actions (view);
  g_action_group_activate_action (actions, "kind", g_variant_new_string ("scatter"));
  wait_until (view->model->scene->points && view->model->scene->points->classes.names);
  g_assert_cmpint (view->model->scene->points->count, ==, 20);
  g_action_group_activate_action (actions, "go-to", g_variant_new_string ("13, 0"));
  wait_for_text (gui, "features[13]");
}

static void
test_mend (Gui *gui)
{
  play (gui, model, "steps=40");
  wait_for_text (gui, "net.py:7: return self.fc(x) / root");
  g_assert_true (gui_shows (gui_find (gui->window, TS_TYPE_NODE_PANEL), "net.head"));
  act (gui, "graph-search", "scaled_dot");
  act (gui, "graph-side", "attention");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL) && get_shown (gui, TS_TYPE_NODE_PANEL)->rank == 4
              && get_shown (gui, TS_TYPE_NODE_PANEL)->shape[3] == 4);

  g_autoptr (GString) script = g_string_new (model);
  g_string_replace (script, ".sqrt()", ".clamp(1).sqrt()", 1);
  gui_activate (gui, "train-edit-line", g_variant_new_int64 (10));
  g_assert_null (gui_find (gui->window, TS_TYPE_WATCH));
  ts_recipe_editor_set_script (training (gui)->editor, "model.tscript", script->str);
  wait_for_text (gui, "Continue with Edits");
  act (gui, "train-branch", NULL);
  g_assert_cmpint (
      ts_run_get_n_steps (ts_run_list_find (training (gui)->runs, "run-1 edit=net.head")), ==, 40);

  act (gui, "train-tab", "runs");
  wait_until (gui_find (gui->window, TS_TYPE_SCRIPT_DIFF)
              && gui_shows (gui_find (gui->window, TS_TYPE_SCRIPT_DIFF),
                            "+    return linear(x, w) / left.sub_(1).clamp"));
  act (gui, "train-tab", "parameters");
  act (gui, "train-find-parameter", "zzz");
  wait_for_text (gui, "No parameter or activation has that name");
}

/* Its activations are too large to keep all. */
static void
test_replay_for_the_rest (Gui *gui)
{
  play (gui,
        "w = param(ones(1))\n"
        "def forward(features):\n"
        "    first = features[:1, :1].expand(4200, 4200) * w\n"
        "    second = first + 1\n"
        "    return second.mean()\n"
        "def loss(output, y): return output\n",
        "steps=1");

  TsTransport *transport = training (gui)->transport;
  g_assert_true (ts_tensor_is_outline (
      ts_tensor_map_lookup (ts_transport_get_step (transport)->tensors, "second")));
  act (gui, "train-pin", "second");
  g_assert_false (ts_tensor_is_outline (ts_transport_get_answer (transport, "second").tensor));
  wait_until (get_shown (gui, TS_TYPE_WATCH) && get_shown (gui, TS_TYPE_WATCH)->rank == 2);

  act (gui, "page", "graph");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL));
  act (gui, "graph-search", "second");
  wait_for_text (gui, "add ·");
  wait_until (get_shown (gui, TS_TYPE_NODE_PANEL)
              && get_shown (gui, TS_TYPE_NODE_PANEL)->shape[0] == 4200);
}

static void
assert_groups (GStrv names, const char *search, const char *expected)
{
  g_autoptr (GPtrArray) groups = ts_group_names ((const char *const *) names, search, 6);
  g_autoptr (GString) labels = g_string_new (NULL);

  for (guint i = 0; i < groups->len; i++)
    g_string_append_printf (labels, "%s ",
                            ((TsNameGroup *) groups->pdata[i])->label
                                + ts_name_groups_measure_stem (groups));
  g_assert_cmpstr (labels->str, ==, expected);
}

static void
test_groups (void)
{
  g_auto (GStrv) names = g_strsplit (
      "t.wte.w t.h.1 t.h.1.a.w t.h.1.a.b t.h.1.m.w t.h.10.a.w t.h.10.a.b t.h.10.m.w t.ln.w t.ln.b",
      " ", -1);

  assert_groups (names, "", "wte.w h.1 h.10 ln ");
  assert_groups (names, "h.1 ", "h.1 h.1.a.w h.1.a.b h.1.m.w ");
  assert_groups (names, "A. W", "h.1.a.w h.10.a.w ");
  assert_groups (names, "zzz", "");
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  g_test_add_func ("/gui/debugging/groups", test_groups);
  gui_add ("/gui/debugging/named-inputs", test_named_inputs);
  gui_add ("/gui/debugging/ask-watch-and-plot", test_ask_watch_and_plot);
  gui_add ("/gui/debugging/embedding", test_embedding);
  gui_add ("/gui/debugging/mend", test_mend);
  gui_add ("/gui/debugging/replay-for-the-rest", test_replay_for_the_rest);
  return g_test_run ();
}
