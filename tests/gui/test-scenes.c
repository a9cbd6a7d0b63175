/* Overlays, volumes, points and tables in the window, and what a project keeps of them. */
#include "formats/fixtures.h"
#include "gui/harness.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-export.h"

static TsTensorView *
wait_for_view (Gui *gui)
{
  wait_until (gui_find (gui->window, TS_TYPE_TENSOR_VIEW) != NULL && is_settled ());
  return gui_find (gui->window, TS_TYPE_TENSOR_VIEW);
}

static void
act (TsTensorView *view, const char *detailed)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;

  g_assert_true (g_action_parse_detailed_name (detailed, &name, &target, NULL));
  g_action_group_activate_action (ts_tensor_view_get_actions (view), name, target);
  settle ();
}

static void
assert_reads (TsTensorView *view, const char *text)
{
  g_assert_cmpstr (ts_readout_get_text (view->readout), ==, text);
}

static double
position (int64_t i)
{
  return (double) i;
}

static double
label (int64_t i)
{
  return i % 100 < 50 ? 0 : 7;
}

static TsTensorView *
open_volume (Gui *gui)
{
  g_autoptr (TsArray) volume = generate_array (TS_FLOAT32, TS_INTS (4, 80, 100), position);
  g_autoptr (TsArray) labels = generate_array (TS_UINT8, TS_INTS (4, 80, 100), label);
  const char *paths[] = { save_array ("my scan.npy", volume), save_array ("labels.npy", labels),
                          NULL };

  ts_window_open (gui->window, paths, TS_GROUP_COMPARE);

  TsTensorView *view = wait_for_view (gui);
  wait_until (view->model->scene != NULL && view->model->scene->overlay != NULL && is_settled ());
  return view;
}

static void
test_labels_over_a_volume (Gui *gui)
{
  TsTensorView *view = open_volume (gui);

  act (view, "opacity::1");
  wait_until (
      gui_count_pixels (view->canvas, ts_overlay_get_colour (view->model->scene->overlay, 7))
      > 1000);
  act (view, "names::z,y,x");
  act (view, "spacing('2,1,0.5')");
  act (view, "units::um");
  act (view, "kind::slices");
  act (view, "go-to('3, 0, 60')");
  assert_reads (view, "[3, 0, 60] = 24060.0  ·  labels = 7  ·  z 6 µm, y 0 µm, x 30 µm");
  g_assert_cmpint (view->model->spec.index[2], ==, 60);

  /* Pointing at the side that lies to the right reads another slice. */
  TsFrame frame;
  int64_t index[3];
  act (view, "zoom-fit");
  g_assert_true (ts_view_canvas_get_frame (view->canvas, &frame));
  g_assert_true (ts_view_canvas_find (
      view->canvas, VALUES (frame.origin[0] + frame.extent[0] + 9, frame.origin[1] + 1), index));
  g_assert_true (index[0] == 0 && index[1] == 0 && index[2] == 60);

  act (view, "kind::heatmap");
  act (view, "reduce('z:mean')");
  assert_reads (view, "[:, 0, 60] = 12060.0  ·  labels = 7  ·  y 0 µm, x 30 µm");
  g_assert_true (gui_shows (view, "Mean of 4 slices"));

  g_autofree char *state = ts_tensor_view_dup_state (view);
  gui_save (gui, gui_path ("p.tscope"));
  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
  view = wait_for_view (gui);
  wait_until (view->model->scene != NULL && view->model->scene->overlay != NULL && is_settled ());

  g_autofree char *restored = ts_tensor_view_dup_state (view);
  g_assert_cmpstr (restored, ==, state);
  act (view, "reduce('')");
  g_assert_cmpint (view->model->plane.spec.index[0], ==, 3);
}

static void
test_wrong_pairing (Gui *gui)
{
  gui_run (gui, "b = ones(3, 4); a = randn(5, 6)");
  ts_document_select_id (gui->document, "variable:a");

  TsTensorView *view = wait_for_view (gui);
  act (view, "overlay('variable:b')");
  wait_until (gui_shows (gui->window, "of shape (3, 4), does not go with the shape (5, 6)"));
  g_assert_null (view->model->spec.settings[TS_SET_OVERLAY]);

  /* An overlay follows its variable. */
  gui_run (gui, "b = ones(5, 6)");
  ts_document_select_id (gui->document, "variable:a");
  settle ();
  act (view, "overlay('variable:b')");
  g_assert_true (view->model->scene->overlay->has_labels);
  gui_run (gui, "b = b / 2");
  ts_document_select_id (gui->document, "variable:a");
  wait_until (view->model->scene->overlay != NULL && !view->model->scene->overlay->has_labels);
}

static void
assert_command_draws_the_same (TsTensorView *view)
{
  g_autofree char *program =
      g_test_build_filename (G_TEST_BUILT, "../app/cli/tensorscope-cli", NULL);
  g_autofree char *unsaved = NULL, *command = ts_tensor_view_dup_command (view, &unsaved);
  g_autofree char *line = g_strconcat (program, command + strlen ("tensorscope-cli"), NULL);
  int status;

  g_test_message ("%s", command);
  g_assert_null (unsaved);
  g_assert_true (g_spawn_command_line_sync (line, NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  act (view, "export-to::window.png");

  g_autoptr (TsArray) ours = read_source ("window.png", NULL),
                      theirs = read_source ("figure.png", NULL);
  g_autoptr (TsArray) gaps = ts_array_new_difference (ours, theirs, NULL);
  TsStatistics s;
  g_assert_true (ts_array_get_statistics (gaps, TS_PART_REAL, &s, NULL, NULL));
  g_assert_cmpint (s.zeros, ==, s.count);
}

static void
test_command_and_dialogs (Gui *gui)
{
  static const char *const commands[] = { "step(2)",    "outline",          "transpose",
                                          "zoom-in",    "pan((30.0, 0.0))", "title(\"It's $5\")",
                                          "size::90mm", "dpi::100",         "scale-bar" };
  TsTensorView *view = open_volume (gui);

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    act (view, commands[i]);
  assert_command_draws_the_same (view);
  act (view, "kind::slices");
  assert_command_draws_the_same (view);

  act (view, "export-movie");
  wait_until (gui_shows (view->dialog, "90 × ") && gui_shows (view->dialog, "Frames a Second"));
  act (view, "export-movie-to((0, 'a.webm'))");
  g_assert_true (g_file_test ("a.webm", G_FILE_TEST_EXISTS));

  act (view, "edit-axes");
  wait_until (gui_find_id (view->dialog, "missing") != NULL);
  gtk_editable_set_text (gui_find_id (view->dialog, "missing"), "0, 1");
  wait_until (view->model->whole.is_set && view->model->whole.measures.statistics.min == 2);
  ts_document_select_id (gui->document, "file:labels.npy/");
  wait_until (view->dialog == NULL);
}

static void
test_points_and_rows (Gui *gui)
{
  gui_open (gui,
            write_file ("t.csv", BYTES ("mass,size,kind\n1,9,cat\n2,3,dog\n3,5,cat\n4,1,dog\n")));

  TsTensorView *view = wait_for_view (gui);
  act (view, "sort-by(int64 1)");
  wait_until (g_strcmp0 (ts_table_view_get_text (view->table, 0, 0), "4") == 0);
  act (view, "go-to('0, 2')");
  assert_reads (view, "[3, 2] kind = 1.0 (dog)");
  act (view, "sort-by(int64 1)");
  wait_until (g_strcmp0 (ts_table_view_get_text (view->table, 0, 1), "9") == 0);

  TsFrame frame;
  int64_t index[2];
  act (view, "kind::scatter");
  wait_until (is_settled () && ts_view_canvas_get_picture (view->canvas) != NULL);
  g_assert_true (ts_view_canvas_get_frame (view->canvas, &frame));
  g_assert_true (ts_view_canvas_find (view->canvas,
                                      VALUES (frame.origin[0] + frame.extent[0] * 26 / 27,
                                              frame.origin[1] + frame.extent[1] * 26 / 27),
                                      index));
  ts_view_model_set_cursor (view->model, index);
  settle ();
  assert_reads (view, "[3, :]  mass = 4, size = 1, kind = dog");
  assert_command_draws_the_same (view);
  act (view, "show-row");
  assert_reads (view, "[3, 1] size = 1.0");
  g_assert_true (view->model->spec.kind->is_table);
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/scenes/labels-over-a-volume", test_labels_over_a_volume);
  gui_add ("/scenes/wrong-pairing", test_wrong_pairing);
  gui_add ("/scenes/command-and-dialogs", test_command_and_dialogs);
  gui_add ("/scenes/points-and-rows", test_points_and_rows);
  return g_test_run ();
}
