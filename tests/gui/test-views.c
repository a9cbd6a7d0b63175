/* The tensor view and the compare view, in windows of their own. */
#include "document/file-watcher.h"
#include "formats/fixtures.h"
#include "gui/harness.h"
#include "ui/view/compare-view-private.h"
#include "ui/view/tensor-view-private.h"

#include <sys/stat.h>

#define SIDE 1500
#define NAN_AT (SIDE * SIDE + 700 * SIDE + 31)

static gpointer
show (GtkWidget *widget)
{
  gtk_window_present (g_object_new (GTK_TYPE_WINDOW, "child", widget, "default-width", 900,
                                    "default-height", 640, NULL));
  wait_until (gtk_widget_get_width (widget) > 0);
  return widget;
}

static void
close_window (gpointer widget)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (widget));

  g_object_add_weak_pointer (widget, &widget);
  gtk_window_destroy (window);
  wait_until (widget == NULL);
}

static void
act (GActionGroup *actions, const char *detailed)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;

  g_assert_true (g_action_parse_detailed_name (detailed, &name, &target, NULL));
  g_action_group_activate_action (actions, name, target);
  settle ();
}

static void
wait_for_picture (TsTensorView *view)
{
  wait_until (is_settled () && ts_view_canvas_get_picture (view->canvas) != NULL);
}

static double
position (int64_t i)
{
  return (double) i;
}

static double
ramp_with_nan (int64_t i)
{
  return i == NAN_AT ? NAN : i % SIDE + 0.1;
}

static void
test_finds_the_nan (Gui *gui)
{
  TsTensorView *view = show (ts_tensor_view_new ());
  GActionGroup *actions = ts_tensor_view_get_actions (view);
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (2, SIDE, SIDE), ramp_with_nan);

  ts_tensor_view_set_array (view, array, "<b>field");
  wait_for_picture (view);
  g_assert_true (gui_shows (view, "<b>field"));
  g_assert_true (gui_shows (view, "float32 · 2 × 1500 × 1500"));
  g_assert_cmpint (view->model->whole.measures.statistics.nan, ==, 1);
  g_assert_cmpint (gui_count_pixels (view->canvas, TS_NAN_COLOUR), ==, 0);

  act (actions, "step(1)");
  wait_until (gui_count_pixels (view->canvas, TS_NAN_COLOUR) > 0);

  act (actions, "step(-1)");
  act (actions, "find::nan");
  g_assert_cmpstr (ts_readout_get_text (view->readout), ==, "[1, 700, 31] = nan");
  wait_until (gui_count_pixels (view->canvas, TS_NAN_COLOUR) > 50);

  act (actions, "go-to('0, -1, 3')");
  g_assert_cmpstr (ts_readout_get_text (view->readout), ==, "[0, 1499, 3] = 3.1");
  act (actions, "profile(2)");
  g_assert_cmpfloat (ts_profile_get_line (view->profile)->slice.measures.statistics.max, ==,
                     (float) 1499.1);
  close_window (view);
}

/* A panel that has just appeared can be a few pixels high when it is told what to show. */
static void
test_reveal_before_layout (Gui *gui)
{
  TsTensorView *view = show (ts_tensor_view_new ());
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (40, 10), position);
  GtkWidget *canvas = GTK_WIDGET (view->canvas);
  TsFrame frame;

  ts_tensor_view_set_array (view, array, "x");
  wait_for_picture (view);

  int height = gtk_widget_get_height (canvas);
  gtk_widget_set_margin_bottom (canvas, height - 20);
  wait_until (gtk_widget_get_height (canvas) < height / 2);
  ts_tensor_view_reveal (view, TS_INTS (0, 8));
  ts_tensor_view_set_array (view, array, "x");
  gtk_widget_set_margin_bottom (canvas, 0);
  wait_until (gtk_widget_get_height (canvas) > height / 2);
  settle ();
  g_assert_true (ts_view_canvas_get_frame (view->canvas, &frame));
  g_assert_cmpint (frame.cells.start[0] + frame.cells.count[0], >, 8);
  g_assert_cmpint (frame.cells.start[1], ==, 0);
  g_assert_cmpint (frame.cells.count[1], >, 8);
  close_window (view);
}

static void
test_ranges (Gui *gui)
{
  TsTensorView *view = show (ts_tensor_view_new ());
  GActionGroup *actions = ts_tensor_view_get_actions (view);
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (2, 101, 101), position);
  const TsValueScale *scale = &view->model->colouring.scale;

  ts_tensor_view_set_array (view, array, "x");
  wait_for_picture (view);
  act (actions, "set-percentile(10.0)");
  g_assert_cmpfloat (scale->low, ==, 1020);
  act (actions, "lock");
  act (actions, "step(1)");
  g_assert_cmpfloat (scale->high, ==, 9180);
  act (actions, "lock");
  g_assert_cmpfloat (scale->low, ==, 10201);
  act (actions, "range::whole");
  g_assert_cmpfloat (scale->low, ==, 0);

  GtkEditable *high = gui_find_id (view, "high");
  gtk_editable_set_text (high, "2,5");
  g_signal_emit_by_name (high, "activate");
  g_assert_cmpfloat (scale->high, ==, 2.5);
  gtk_editable_set_text (high, "-1");
  g_signal_emit_by_name (high, "activate");
  g_assert_cmpfloat (scale->high, ==, 2.5);
  g_assert_true (gtk_widget_has_css_class (GTK_WIDGET (high), "error"));

  act (actions, "play(0)");
  wait_until (view->model->spec.index[0] == 0);
  close_window (view);
}

static void
keep (TsArray **kept, TsTensor *tensor, const char *index)
{
  g_assert_cmpstr (index, ==, "[1, 2:4, 1:3]");
  *kept = ts_array_new_from_tensor (tensor, NULL);
}

static void
test_region (Gui *gui)
{
  TsTensorView *view = show (ts_tensor_view_new ());
  GActionGroup *actions = ts_tensor_view_get_actions (view);
  g_autoptr (TsArray) array = generate_array (TS_INT32, TS_INTS (2, 5, 10), position);
  g_autoptr (TsArray) kept = NULL;
  g_auto (GValue) copied = G_VALUE_INIT;

  g_signal_connect_swapped (view, "keep-region", G_CALLBACK (keep), &kept);
  ts_tensor_view_set_array (view, array, "x");
  act (actions, "kind::table");
  act (actions, "step(1)");
  wait_until (g_strcmp0 (ts_table_view_get_text (view->table, 4, 2), "92") == 0);

  act (actions, "select-region((@x 2, @x 1, @x 2, @x 2))");
  g_assert_cmpfloat (view->model->selected.measures.statistics.mean, ==, 76.5);
  act (actions, "keep");
  assert_array (kept, TS_INT32, TS_INTS (2, 2), VALUES (71, 72, 81, 82));
  act (actions, "copy");
  gdk_content_provider_get_value (
      gdk_clipboard_get_content (gtk_widget_get_clipboard (GTK_WIDGET (view))),
      g_value_init (&copied, G_TYPE_STRING), NULL);
  g_assert_cmpstr (g_value_get_string (&copied), ==, "71\t72\n81\t82\n");

  g_action_group_activate_action (actions, "export-data-to",
                                  g_variant_new_string (gui_path ("part.npy")));
  settle ();
  assert_source (gui_path ("part.npy"), NULL, TS_INT32, TS_INTS (2, 2), VALUES (71, 72, 81, 82));
  g_action_group_activate_action (actions, "export-to",
                                  g_variant_new_string (gui_path ("figure.png")));
  settle ();

  g_autoptr (TsArray) figure = read_source (gui_path ("figure.png"), NULL);
  g_assert_cmpint (figure->shape[2], >=, 1280);
  close_window (view);
}

static void
test_state (Gui *gui)
{
  static const char *const commands[] = { "kind::heatmap", "rows(0)",
                                          "step(2)",       "colormap::magma",
                                          "scale::symlog", "set-range((1.0, 9.0))",
                                          "zoom-in",       "go-to('4, 2, 6')" };
  static const char *const unfit[] = {
    "", "[]",
    "{\"kind\": 3, \"rows\": 31, \"columns\": 31, \"index\": [99, -5, \"x\"], \"zoom\": 1e300, "
    "\"cursor\": [99, 0, 0]}"
  };
  TsTensorView *view = show (ts_tensor_view_new ());
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (20, 20, 20), position);

  ts_tensor_view_set_array (view, array, "x");
  wait_for_picture (view);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    act (ts_tensor_view_get_actions (view), commands[i]);

  g_autofree char *state = ts_tensor_view_dup_state (view);
  ts_tensor_view_set_array (view, array, "y");
  g_assert_cmpstr (view->model->spec.kind->name, ==, "grid");
  for (size_t i = 0; i < G_N_ELEMENTS (unfit); i++) {
    ts_tensor_view_restore_state (view, unfit[i]);
    wait_for_picture (view);
    g_assert_false (view->model->cursor.is_set);
  }
  ts_tensor_view_restore_state (view, state);

  g_autofree char *restored = ts_tensor_view_dup_state (view);
  g_assert_cmpstr (restored, ==, state);
  g_assert_cmpfloat (view->model->viewport.zoom, >, 0);
  close_window (view);
}

/* Every kind of view of every odd shape, in both sizes, draws without a warning. */
static void
test_odd_shapes (Gui *gui)
{
  const TsInts shapes[] = { TS_NO_INTS, TS_INTS (0, 3), TS_INTS (5), TS_INTS (1, 1, 1),
                            TS_INTS (2, 1, 3, 2, 2, 2, 2, 4) };
  TsTensorView *view = show (ts_tensor_view_new ());

  for (size_t i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autoptr (TsArray) array =
        generate_array (i % 2 == 0 ? TS_COMPLEX64 : TS_BOOL, shapes[i], position);

    ts_tensor_view_set_compact (view, i % 2 == 1);
    ts_tensor_view_set_array (view, array, "x");
    for (const TsViewKind *const *kind = ts_view_kinds; *kind != NULL; kind++) {
      g_action_group_activate_action (ts_tensor_view_get_actions (view), "kind",
                                      g_variant_new_string ((*kind)->name));
      act (ts_tensor_view_get_actions (view), "select-all");
      cairo_surface_destroy (gui_capture (view));
      g_assert_true ((view->model->spec.kind == *kind) == ts_view_kind_suits (*kind, array));
    }
  }
  close_window (view);
}

static void
reload (TsTensorView *view, TsFile *file)
{
  ts_tensor_view_set_member (view, file, ts_file_get_member (file, 0), "x");
}

static void
fail (TsTensorView *view, const char *message)
{
  ts_tensor_view_set_message (view, "x", message);
}

static void
test_live_reload (Gui *gui)
{
  TsTensorView *view = show (ts_tensor_view_new ());
  g_autoptr (TsArray) first = generate_array (TS_FLOAT32, TS_INTS (2, 100, 100), noise);
  g_autoptr (TsArray) longer = generate_array (TS_FLOAT32, TS_INTS (3, 100, 100), position);
  const char *path = save_array ("x.npy", first);
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);
  g_autoptr (TsFileWatcher) watcher = ts_file_watcher_new (file);

  g_signal_connect_swapped (watcher, "reloaded", G_CALLBACK (reload), view);
  g_signal_connect_swapped (watcher, "failed", G_CALLBACK (fail), view);
  reload (view, file);
  wait_for_picture (view);
  act (ts_tensor_view_get_actions (view), "go-to('1, 2, 3')");

  g_assert_no_errno (truncate (path, 200));
  act (ts_tensor_view_get_actions (view), "zoom-in");

  double zoom = view->model->viewport.zoom;
  wait_until (gui_shows (view, "truncated"));
  save_array ("x.npy", longer);
  wait_until (strcmp (ts_readout_get_text (view->readout), "[1, 2, 3] = 10203.0") == 0);
  g_assert_cmpfloat (view->model->viewport.zoom, ==, zoom);

  save_array ("x.npy", first);
  wait_until (view->model->array->shape[0] == 2);
  g_assert_cmpint (view->model->spec.index[0], ==, 1);
  g_clear_object (&watcher);
  close_window (view);
}

static void
count_call (int *count)
{
  ++*count;
}

/* Notices arrive in order, so the second file's reload shows that the first's was dealt with. */
static void
test_reloads_only_changes (Gui *gui)
{
  g_autoptr (TsArray) array = generate_array (TS_FLOAT32, TS_INTS (4), position);
  g_autoptr (TsFile) same = ts_file_open (save_array ("same.npy", array), NULL, NULL);
  g_autoptr (TsFile) other = ts_file_open (save_array ("other.npy", array), NULL, NULL);
  int n_same = 0, n_other = 0;

  save_array ("other.npy", array);

  g_autoptr (TsFileWatcher) first = ts_file_watcher_new (same);
  g_autoptr (TsFileWatcher) second = ts_file_watcher_new (other);
  g_signal_connect_swapped (first, "reloaded", G_CALLBACK (count_call), &n_same);
  g_signal_connect_swapped (second, "reloaded", G_CALLBACK (count_call), &n_other);
  wait_until (n_other > 0);

  g_assert_no_errno (chmod (ts_file_get_path (same), 0400));
  for (int before = n_other; n_other < before + 2;) {
    int seen = n_other;

    save_array ("other.npy", array);
    wait_until (n_other > seen);
  }
  g_assert_cmpint (n_same, ==, 0);
}

static double
position_with_fault (int64_t i)
{
  return i == 10203 ? 1e6 : (double) i;
}

static void
test_compare (Gui *gui)
{
  static const char *const names[] = { "same", "bad", "extra" };
  TsCompareView *view = show (ts_compare_view_new ());
  GActionGroup *actions = ts_compare_view_get_actions (view);
  g_autoptr (TsArray) good = generate_array (TS_FLOAT32, TS_INTS (2, 100, 100), position);
  g_autoptr (TsArray) bad = generate_array (TS_FLOAT64, TS_INTS (2, 100, 100), position_with_fault);
  TsTensorView *panes[TS_PANE_ALL];

  g_assert_true (
      ts_save_arrays (gui_path ("a.npz"), names, (TsArray *[]){ good, bad, good }, 3, NULL, NULL));
  g_assert_true (ts_save_arrays (gui_path ("b.safetensors"), names, (TsArray *[]){ good, good }, 2,
                                 NULL, NULL));

  g_autoptr (TsFile) a = ts_file_open (gui_path ("a.npz"), NULL, NULL);
  g_autoptr (TsFile) b = ts_file_open (gui_path ("b.safetensors"), NULL, NULL);
  ts_compare_view_set_sides (view, &(TsCompareSide){ "port", .file = a },
                             &(TsCompareSide){ "reference", .file = b });
  wait_until (gui_shows (view, "2 of 3 tensors differ") && gui_shows (view, "Only in A"));
  g_assert_null (ts_comparison_table_step (view->table, "bad", -1));

  act (actions, "open::bad");
  for (TsPane pane = 0; pane < TS_PANE_ALL; pane++)
    panes[pane] = ts_tensor_pair_get_view (view->pair, pane);
  g_assert_cmpstr (ts_readout_get_text (panes[TS_PANE_B]->readout), ==, "[1, 2, 3] = 10203.0");
  g_assert_cmpstr (ts_readout_get_text (panes[TS_PANE_DIFFERENCE]->readout), ==,
                   "[1, 2, 3] = 989797.0");

  wait_for_picture (panes[TS_PANE_B]);
  act (ts_tensor_view_get_actions (panes[TS_PANE_B]), "zoom-in");
  act (ts_tensor_view_get_actions (panes[TS_PANE_B]), "range::slice");
  g_assert_cmpfloat (panes[TS_PANE_DIFFERENCE]->model->viewport.zoom, >, 0);
  g_assert_cmpfloat (panes[TS_PANE_B]->model->colouring.scale.high, ==, 1e6);

  act (actions, "flip");
  act (actions, "flip");
  g_assert_cmpfloat (gtk_widget_get_opacity (GTK_WIDGET (panes[TS_PANE_A])), ==, 0);
  g_assert_cmpfloat (gtk_widget_get_opacity (GTK_WIDGET (panes[TS_PANE_B])), ==, 1);

  act (actions, "next");
  g_assert_true (gui_shows (view, "no tensor of that name"));
  act (actions, "back");
  act (actions, "set-tolerance((0.0, 1e7))");
  g_assert_true (gui_shows (view, "1 of 3 tensors differs"));

  g_autoptr (JsonObject) state = json_object_new ();
  act (actions, "open::bad");
  ts_compare_view_save_state (view, state);
  close_window (view);
  view = show (ts_compare_view_new ());
  ts_compare_view_set_sides (view, &(TsCompareSide){ "port", .file = a },
                             &(TsCompareSide){ "reference", .file = b });
  ts_compare_view_restore_state (view, state);
  wait_until (gui_shows (view, "0 of 20000 out of tolerance") && gui_shows (view, "port › bad"));
  g_assert_cmpint (view->pane, ==, TS_PANE_B);
  close_window (view);
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/views/finds-the-nan", test_finds_the_nan);
  gui_add ("/views/reveal-before-layout", test_reveal_before_layout);
  gui_add ("/views/ranges", test_ranges);

  gui_add ("/views/region", test_region);
  gui_add ("/views/state", test_state);
  gui_add ("/views/odd-shapes", test_odd_shapes);
  gui_add ("/views/live-reload", test_live_reload);
  gui_add ("/views/reloads-only-changes", test_reloads_only_changes);
  gui_add ("/views/compare", test_compare);
  return g_test_run ();
}
