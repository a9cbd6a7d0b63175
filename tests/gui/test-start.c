/* What a new window leaves for later, and that nobody can tell. */
#include "gui/harness.h"
#include "ui/view/tensor-view-private.h"
#include "ui/window/window-private.h"

static void
test_picture_needs_little (Gui *gui)
{
  g_autofree char *maps = NULL;

  write_files ("save('a.npy', rand(40, 40))");
  ts_window_open (gui->window, (const char *[]){ gui_path ("a.npy"), NULL }, TS_GROUP_OFFER);
  settle ();

  TsTensorView *view = gui_find (gui->window, TS_TYPE_TENSOR_VIEW);
  wait_until (ts_view_canvas_get_picture (view->canvas) && gui_shows (view, "Mean"));
  g_assert_null (gui->window->train);
  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  g_assert_null (strstr (maps, "libgvc"));
  g_assert_null (strstr (maps, "libdnnl"));
}

static void
test_window_comes_up (Gui *gui)
{
  TsWindow *window = ts_window_new (gtk_window_get_application (GTK_WINDOW (gui->window)));

  write_files ("save('a.npy', rand(40, 40))");
  ts_window_open (window, (const char *[]){ gui_path ("a.npy"), NULL }, TS_GROUP_OFFER);
  ts_window_present (window);
  wait_until (gui_shows (window->sidebar, "a.npy") && gui_find (window, TS_TYPE_CONSOLE)
              && ts_device_choice_list (window->document->devices));
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_close (GTK_WINDOW (window));
  wait_until (!window);
}

static void
test_actions_are_there (Gui *gui)
{
  g_auto (GStrv) names = g_action_group_list_actions (G_ACTION_GROUP (gui->window));
  g_auto (GStrv) comparing =
      g_action_group_list_actions (ts_explore_page_get_actions (gui->window->explore, "compare"));

  g_assert_true (g_strv_contains ((const char *const *) names, "graph-fold"));
  g_assert_true (g_strv_contains ((const char *const *) names, "train-play"));
  g_assert_true (g_strv_contains ((const char *const *) comparing, "swap"));

  gui_restart (gui);
  g_assert_true (g_action_group_has_action (G_ACTION_GROUP (gui->window), "train-toggle"));

  gui_restart (gui);
  g_action_group_activate_action (G_ACTION_GROUP (gui->window), "train-edit-line",
                                  g_variant_new_int64 (1));
  g_assert_cmpstr (adw_view_stack_get_visible_child_name (gui->window->pages), ==, "train");

  gui_restart (gui);
  g_action_group_change_action_state (G_ACTION_GROUP (gui->window), "graph-colour",
                                      g_variant_new_string ("time"));

  g_autoptr (GVariant) colour =
      g_action_group_get_action_state (G_ACTION_GROUP (gui->window), "graph-colour");
  g_assert_cmpstr (g_variant_get_string (colour, NULL), ==, "time");
}

static void
test_late_graph_has_selection (Gui *gui)
{
  gui_run (gui, "squares = param(ones(3)) ** 2");
  write_files ("save('a.npy', rand(4))");
  gui_open (gui, gui_path ("a.npy"));
  g_assert_null (gui->window->graph);
  gui_activate (gui, "page", g_variant_new_string ("graph"));
  wait_until (gui_shows (gui->window->graph, "pow"));

  gui_restart (gui);
  gui_run (gui, "squares = param(ones(3)) ** 2");
  gui_activate (gui, "tensor-graph", g_variant_new_string (gui_get_selected_id (gui)));
  wait_until (gui_shows (gui->window->graph, "pow"));
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/start/picture-needs-little", test_picture_needs_little);
  gui_add ("/gui/start/window-comes-up", test_window_comes_up);
  gui_add ("/gui/start/actions-are-there", test_actions_are_there);
  gui_add ("/gui/start/late-graph-has-selection", test_late_graph_has_selection);
  return g_test_run ();
}
