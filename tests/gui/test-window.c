#include "gui/harness.h"
#include "ui/common/script-view.h"
#include "ui/console/console.h"
#include "ui/graph/graph-page.h"
#include "ui/sidebar/sidebar.h"
#include "ui/view/compare-view.h"
#include "ui/view/tensor-view.h"

#define VIRIDIS_LOW 0x440154
#define VIRIDIS_HIGH 0xfde725

/* Three quarters of the field are at the top of the range, and the rest at the bottom. */
static void
wait_for_field (Gui *gui)
{
  wait_until (gui_find (gui->window, TS_TYPE_TENSOR_VIEW));

  GtkWidget *view = gui_find (gui->window, TS_TYPE_TENSOR_VIEW);
  wait_until (gui_count_pixels (view, VIRIDIS_HIGH) > 20000);
  g_assert_cmpfloat_with_epsilon ((double) gui_count_pixels (view, VIRIDIS_HIGH)
                                      / gui_count_pixels (view, VIRIDIS_LOW),
                                  3, 0.3);
}

static void
test_open_save_reopen (Gui *gui)
{
  write_files ("x = ones(200, 200); x[:100, :100] = 0; save('field.npy', x)");
  gui_open (gui, gui_path ("field.npy"));
  wait_for_field (gui);
  g_assert_false (ts_draft_is_modified (gui->document->draft));
  gui_assert_prints (gui, "int(field.sum())", "30000");

  gui_activate (gui, "tensor-keep", g_variant_new_string (""));
  gui_run (gui, "w = param(arange(3.0)); parts = [w * 2, (-inf, 'é', None, int8)]\n"
                "def twice(v, f=abs): return 2 * f(v)\n"
                "def peek(): return load('field.npy')");
  gui_activate (gui, "tensor-select", g_variant_new_string ("saved:field"));
  g_assert_true (ts_draft_is_modified (gui->document->draft));
  gui_save (gui, gui_path ("p.tscope"));
  g_assert_false (ts_draft_is_modified (gui->document->draft));

  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "saved:field");
  wait_for_field (gui);
  g_assert_true (gui_shows (gui->window, "def twice"));
  g_assert_false (ts_draft_is_modified (gui->document->draft));
  gui_assert_prints (gui,
                     "w.requires_grad, twice(parts[0]).tolist(), parts[1][:3], parts[1][3] == int8",
                     "(True, [0.0, 4.0, 8.0], (-inf, 'é', None), True)");
  gui_assert_prints (gui, "equal(field, saved_field) + 41", "42");
  gui_assert_prints (gui, "peek()", "cannot reach files");
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_bad_input (Gui *gui)
{
  static const char *const names[] = { "missing.npy", "cut <b>.npy", "foreign.tscope",
                                       "gone.tscript" };

  gui_run (gui, "kept = arange(4)");
  g_assert_true (g_file_set_contents ("cut <b>.npy", "\x93NUMPY\x01", -1, NULL));
  g_assert_true (g_file_set_contents ("foreign.tscope", "not a project at all", -1, NULL));
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    if (g_str_has_suffix (names[i], ".tscope"))
      gui_restart (gui);
    gui_open (gui, gui_path (names[i]));
    wait_until (gui_shows (gui->window, names[i]));
    if (i < 2)
      gui_assert_prints (gui, "kept.tolist()", "[0, 1, 2, 3]");
  }
  gui_assert_prints (gui, "ones(2) @ ones(3)", "console:1:9: matmul");
}

static void
test_console_stops (Gui *gui)
{
  g_action_group_activate_action (
      G_ACTION_GROUP (gui->window), "console-run",
      g_variant_new_string ("n = 0\nwhile True: n += 1; print('turn', n)"));
  wait_until (gui_shows (gui->window, "\nturn "));
  gui_activate (gui, "console-stop", NULL);
  g_assert_true (gui_shows (gui->window, "Stopped"));
  gui_assert_prints (gui, "n > 0", "True");
  gui_assert_prints (gui, ">>> def f():\n...     return 3\n>>> f()\n3\nold output\n>>> f() * 111",
                     "333");
}

static void
test_keywords_complete (Gui *gui)
{
  GtkSourceView *input = gui_find_id (gui_find (gui->window, TS_TYPE_CONSOLE), "input");

  gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (input)),
                            "conv2d(x, abs(k), pad", -1);
  g_assert_cmpstr (ts_script_view_get_topic (input)->name, ==, "conv2d");
  ts_script_view_complete (input);
  g_assert_true (gui_shows (input, "conv2d(x, abs(k), padding="));
}

static void
test_folder_and_script (Gui *gui)
{
  g_assert_cmpint (g_mkdir_with_parents ("out", 0700), ==, 0);
  write_files ("save('out/a.npy', ones(2)); save('out/b.csv', ones(3, 2))");
  g_assert_true (g_file_set_contents ("out/notes.md", "no tensor", -1, NULL));
  g_assert_true (g_file_set_contents ("s.tscript", "\ufeffn = 1\r\nm = n + 1\r\n", -1, NULL));
  gui_open (gui, gui_path ("out"));
  g_assert_cmpuint (g_list_model_get_n_items (ts_document_get_entries (gui->document)), ==, 2 + 2);
  g_assert_nonnull (ts_document_find_entry (gui->document, "file:b.csv/1"));
  g_assert_true (g_str_has_prefix (gtk_window_get_title (GTK_WINDOW (gui->window)), "a.npy"));

  /* A script waits to be read. */
  gui_open (gui, gui_path ("s.tscript"));
  g_assert_true (gui_shows (gui_find_id (gui->window, "input"), "m = n + 1"));
  gui_assert_prints (gui, "m", "unknown name");
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_model_with_table (Gui *gui)
{
  g_assert_true (g_file_set_contents ("t.csv", "width,height,kind\n1,2,0\n3,4,1\n", -1, NULL));
  g_assert_true (g_file_set_contents ("m.tscript", "def forward(x): return x", -1, NULL));
  ts_window_open (gui->window, (const char *[]){ gui_path ("m.tscript"), gui_path ("t.csv"), NULL },
                  TS_GROUP_OFFER);
  wait_until (gui_shows (gui->window, "def forward"));
  gtk_stack_set_visible_child_name (gui_find_id (gui->window, "setup_tabs"), "data");
  wait_until (gui_shows (gui->window, "width, height"));
}

static void
test_flood_of_toasts (Gui *gui)
{
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", TRUE, NULL);
  for (int i = 0; i < 20; i++) {
    ts_messages_toast (gui->document->messages, "news <%d>", i);
    gui_wait_for_frame (gui);
  }
  wait_until (gui_shows (gui->window, "news <19>"));
  g_assert_false (gui_shows (gui->window, "news <18>"));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
}

static void
test_members_in_console (Gui *gui)
{
  write_files ("save('ref.npz', w=ones(3), b=zeros(2)); save('port.safetensors', w=ones(3) * 2)");
  ts_window_open (gui->window,
                  (const char *[]){ gui_path ("ref.npz"), gui_path ("port.safetensors"), NULL },
                  TS_GROUP_COMPARE);
  wait_until (gui_find (gui->window, TS_TYPE_COMPARE_VIEW));
  gui_assert_prints (gui, "(port_w - w).tolist()", "[1.0, 1.0, 1.0]");
  gui_run (gui, "b.add_(5)");
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "variable:b");
  g_assert_null (gui_find (gui->window, TS_TYPE_COMPARE_VIEW));
  gui_assert_prints (gui, "b.tolist(), ref_b.tolist()", "([5.0, 5.0], [0.0, 0.0])");
}

static void
test_reload (Gui *gui)
{
  write_files ("save('live.npz', a=ones(2), b=zeros(4, 4))");
  gui_open (gui, gui_path ("live.npz:b"));
  write_files ("save('live.npz', c=ones(1), b=ones(5, 4))");
  wait_until (gui_shows (gui_find (gui->window, TS_TYPE_SIDEBAR), "5×4"));
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "file:live.npz/b");
  gui_assert_prints (gui, "int(b.sum())", "20");
}

static void
test_many_tensors (Gui *gui)
{
  enum { N = 10000 };
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (TsTensor) one =
      ts_tensor_new_from_data (TS_FLOAT32, TS_INTS (1), (float[]){ 1 }, NULL);
  g_autofree TsTensor **tensors = g_new (TsTensor *, N);

  for (int i = 0; i < N; i++) {
    g_ptr_array_add (names, g_strdup_printf ("layers.%d.part%d.weight", i / 100, i % 100));
    tensors[i] = one;
  }
  g_assert_true (ts_save ("big.safetensors", (const char **) names->pdata, tensors, N, NULL, NULL));
  gui_open (gui, gui_path ("big.safetensors"));

  GtkWidget *sidebar = gui_find (gui->window, TS_TYPE_SIDEBAR);
  GListModel *rows =
      G_LIST_MODEL (gtk_list_view_get_model (gui_find (sidebar, GTK_TYPE_LIST_VIEW)));
  g_assert_cmpuint (g_list_model_get_n_items (rows), ==, 3 + 100 + 100);
  ts_sidebar_start_search (TS_SIDEBAR (sidebar));
  gtk_widget_child_focus (sidebar, GTK_DIR_TAB_FORWARD);
  g_assert_true (gtk_widget_is_ancestor (gtk_root_get_focus (GTK_ROOT (gui->window)),
                                         gui_find (sidebar, GTK_TYPE_LIST_VIEW)));
  gtk_editable_set_text (gui_find_id (sidebar, "search"), "PART7. s.42.");
  wait_until (g_list_model_get_n_items (rows) == 3);
  g_signal_emit_by_name (gui_find_id (sidebar, "search"), "activate");
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "file:big.safetensors/layers.42.part7.weight");
}

static void
test_examples (Gui *gui)
{
  gui_activate (gui, "example", g_variant_new_string ("simulation"));
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "variable:wave");
  gui_assert_prints (gui, "isnan(wave).nonzero().tolist()", "[[5, 377, 141]]");
  gui_activate (gui, "example", g_variant_new_string ("convolution"));
  g_assert_nonnull (gui_find (gui->window, TS_TYPE_GRAPH_PAGE));
  gui_assert_prints (gui, "features.grad.shape", "(4, 48, 48)");
}

/* A tooltip's timer holds such a weak reference, and must not find a popover without a surface. */
static void
test_popovers_end_with_the_window (Gui *gui)
{
  GtkMenuButton *button = gui_find (gui->window, GTK_TYPE_MENU_BUTTON);

  gtk_menu_button_popup (button);

  g_autoptr (GObject) kept = g_object_ref (G_OBJECT (gtk_menu_button_get_popover (button)));
  gpointer watched = kept;

  g_object_add_weak_pointer (kept, &watched);
  gui_restart (gui);
  g_assert_null (watched);
}

static void
test_problems_fit (Gui *gui)
{
  int least;

  for (int i = 0; i < 3; i++) {
    g_autofree char *text = g_strnfill (2000, (char) ('a' + i));

    ts_messages_problem (gui->document->messages, text);
  }
  gui_wait_for_frame (gui);
  gtk_widget_measure (GTK_WIDGET (gui->window), GTK_ORIENTATION_VERTICAL, -1, &least, NULL, NULL,
                      NULL);
  g_assert_cmpint (least, <=, 768);
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/window/open-save-reopen", test_open_save_reopen);
  gui_add ("/gui/window/bad-input", test_bad_input);
  gui_add ("/gui/window/console-stops", test_console_stops);
  gui_add ("/gui/window/keywords-complete", test_keywords_complete);
  gui_add ("/gui/window/folder-and-script", test_folder_and_script);
  gui_add ("/gui/window/model-with-table", test_model_with_table);
  gui_add ("/gui/window/flood-of-toasts", test_flood_of_toasts);
  gui_add ("/gui/window/members-in-console", test_members_in_console);
  gui_add ("/gui/window/reload", test_reload);
  gui_add ("/gui/window/many-tensors", test_many_tensors);
  gui_add ("/gui/window/examples", test_examples);
  gui_add ("/gui/window/popovers-end-with-the-window", test_popovers_end_with_the_window);
  gui_add ("/gui/window/problems-fit", test_problems_fit);
  return g_test_run ();
}
