/* What the window saves, asks about and brings back. */
#include "gui/harness.h"
#include "ui/graph/graph-page.h"
#include "ui/view/tensor-view.h"

#include <glib/gstdio.h>

static void
reopen (Gui *gui)
{
  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
}

static void
test_undo (Gui *gui)
{
  static const char *const ids[][2] = { { "saved:a", "saved:b" }, { "variable:a", "variable:b" } };

  gui_run (gui, "a = tensor([3, 4])");
  gui_activate (gui, "tensor-keep", g_variant_new_string ("variable:a"));
  for (size_t i = 0; i < G_N_ELEMENTS (ids); i++) {
    ts_document_rename (gui->document, ts_document_find_entry (gui->document, ids[i][0]), "b");
    settle ();
    g_assert_null (ts_document_find_entry (gui->document, ids[i][0]));
    gui_activate (gui, "tensor-delete", g_variant_new_string (ids[i][1]));
    g_assert_null (ts_document_find_entry (gui->document, ids[i][1]));
  }
  for (int i = 0; i < 4; i++)
    gui_activate (gui, "undo", NULL);
  gui_assert_prints (gui, "(a + saved_a).tolist()", "[6, 8]");
}

static void
test_moved_link (Gui *gui)
{
  write_files ("save('a.npy', ones(2)); save('b.npy', ones(3))");
  gui_open (gui, gui_path ("a.npy"));
  gui_open (gui, gui_path ("b.npy"));
  gui_save (gui, gui_path ("p.tscope"));
  gui_restart (gui);
  g_assert_cmpint (g_rename ("a.npy", "moved.npy"), ==, 0);
  write_files ("save('b.npy', ones(4))");

  gui_open (gui, gui_path ("p.tscope"));
  TsSource *moved = ts_file_list_find (gui->document->files, "file:a.npy");
  g_assert_nonnull (moved->problem);
  g_assert_true (ts_file_list_find (gui->document->files, "file:b.npy")->has_changed);
  gui_assert_prints (gui, "len(b) * 11", "44");
  ts_file_list_relocate (gui->document->files, moved, gui_path ("moved.npy"));
  settle ();
  gui_activate (gui, "save", NULL);
  reopen (gui);
  g_assert_nonnull (ts_document_find_entry (gui->document, "file:a.npy/"));
  g_assert_false (ts_file_list_find (gui->document->files, "file:b.npy")->has_changed);
}

static void
test_sessions (Gui *gui)
{
  gui_run (gui, "a = ones(2, 2); b = zeros(3)");
  gui_activate (gui, "session", g_variant_new_string ("Other <one>"));
  gui_activate (gui, "tensor-select", g_variant_new_string ("variable:a"));
  gui_activate (gui, "page", g_variant_new_string ("graph"));
  gui_save (gui, gui_path ("p.tscope"));
  reopen (gui);
  g_assert_cmpstr (ts_sessions_get_current (gui->document->sessions), ==, "Other <one>");
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "variable:a");
  g_assert_nonnull (gui_find (gui->window, TS_TYPE_GRAPH_PAGE));
  gui_activate (gui, "session", g_variant_new_string ("Main"));
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "variable:b");
  g_assert_nonnull (gui_find_id (gui->window, "explore"));
  gui_activate (gui, "session-delete", NULL);
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "variable:a");
  gui_activate (gui, "undo", NULL);
  g_assert_cmpstr (ts_sessions_get_current (gui->document->sessions), ==, "Main");
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "variable:b");
}

static bool
has_stored (const char *path, TsShelf shelf)
{
  g_autoptr (TsProject) project = ts_project_open (path, TS_PROJECT_READ, NULL);
  g_autoptr (GPtrArray) tensors = ts_project_list_tensors (project, shelf, NULL);

  return tensors->len > 0;
}

static void
test_conflict_and_closing (Gui *gui)
{
  g_autoptr (TsTensor) theirs = ts_tensor_new_from_data (TS_INT8, TS_INTS (1), "\1", NULL);
  const char *path = gui_path ("p.tscope");

  gui_save (gui, path);
  TsProject *other = ts_project_open (path, TS_PROJECT_WRITE, NULL);
  g_assert_true (ts_project_put_tensor (other, TS_SHELF_SAVED, "theirs", theirs, NULL, NULL));
  ts_project_unref (other);

  gui_run (gui, "mine = ones(1)");
  gtk_window_close (GTK_WINDOW (gui->window));
  gui_answer ("save");
  gui_answer ("close");
  g_assert_true (gtk_widget_get_mapped (GTK_WIDGET (gui->window)));
  g_assert_true (has_stored (path, TS_SHELF_SAVED));

  gtk_window_close (GTK_WINDOW (gui->window));
  gui_answer ("save");
  gui_answer ("destroy");
  wait_until (!gui->window);
  g_assert_true (has_stored (path, TS_SHELF_VARIABLES));
}

static char *
dup_only_draft (void)
{
  g_autofree char *folder = ts_draft_dup_folder ();
  g_autoptr (GPtrArray) drafts = ts_project_list_drafts (folder);

  return drafts->len == 1 ? g_strdup (((TsDraftInfo *) drafts->pdata[0])->path) : NULL;
}

static bool
has_autosaved (TsDocument *document, const char *text)
{
  g_autofree char *variables = ts_project_dup_text (ts_draft_get_project (document->draft),
                                                    TS_TEXT_PROPERTY, "variables", NULL);

  return variables && strstr (variables, text) && !ts_job_any_awaited ();
}

/* A document that goes without being closed leaves what a crash would. */
static void
test_recovery (Gui *gui)
{
  TsDocument *lost = ts_document_new ();
  g_autoptr (TsTensor) x =
      ts_tensor_new_from_data (TS_INT32, TS_INTS (2), (int32_t[]){ 7, 9 }, NULL);

  ts_document_load (lost, NULL, TS_OPEN_PROJECT);
  wait_until (ts_document_is_loaded (lost));
  ts_workspace_add_variable (lost->workspace, "unsaved work", x);
  wait_until (has_autosaved (lost, "unsaved_work"));
  g_object_add_weak_pointer (G_OBJECT (lost), (gpointer *) &lost);
  g_object_unref (lost);
  wait_until (!lost);

  gui_restart (gui);
  g_assert_true (gui_shows (gui->window, "Recover"));
  g_autofree char *draft = dup_only_draft ();
  gui_activate (gui, "recover", g_variant_new_bytestring (draft));
  g_assert_true (ts_draft_is_modified (gui->document->draft));
  gui_assert_prints (gui, "unsaved_work.tolist()", "[7, 9]");
  gui_restart (gui);
  g_assert_false (g_file_test (draft, G_FILE_TEST_EXISTS));
}

static void
test_variables (Gui *gui)
{
  gui_run (gui, "w = param(ones(2)); params = [w]; y = (w * 3).sum(); y.backward()\n"
                "def make(k): return lambda v: k * v\n"
                "triple = make(3); origin = y.grad_fn");
  gui_save (gui, gui_path ("p.tscope"));
  g_assert_nonnull (strstr (gui->problems->str, "cannot hold these variables: origin."));
  reopen (gui);
  wait_until (gui_shows (gui->window, "Graphs are not saved"));
  gui_assert_prints (gui, "w.grad.tolist(), y.item(), y.requires_grad", "([3.0, 3.0], 6.0, False)");
  gui_assert_prints (gui, "triple(2)", "6");
  gui_assert_prints (gui, "with no_grad(): params[0] -= w.grad\nw.tolist()", "[-2.0, -2.0]");
}

/* It is too large to autosave, which must not take it out of a draft that has it already. */
static void
test_large_variable (Gui *gui)
{
  gui_run (gui, "large = zeros(2 ** 26 + 1, dtype=uint8)");
  wait_until (gui_shows (gui->window, "too large to recover"));
  gui_save (gui, gui_path ("p.tscope"));
  reopen (gui);
  gui_run (gui, "small = 12345");
  wait_until (has_autosaved (gui->document, "12345"));

  g_autoptr (GPtrArray) stored = ts_project_list_tensors (
      ts_draft_get_project (gui->document->draft), TS_SHELF_VARIABLES, NULL);
  g_assert_cmpuint (stored->len, ==, 1);
}

static GActionGroup *
wait_for_view (Gui *gui)
{
  wait_until (gui_find (gui->window, TS_TYPE_TENSOR_VIEW));

  TsTensorView *view = gui_find (gui->window, TS_TYPE_TENSOR_VIEW);
  wait_until (ts_tensor_view_get_array (view));
  return ts_tensor_view_get_actions (view);
}

static void
test_changed_view (Gui *gui)
{
  write_files ("save('a.npy', randn(5, 20, 20))");
  gui_open (gui, gui_path ("a.npy"));
  wait_for_view (gui);
  gui_save (gui, gui_path ("p.tscope"));
  g_assert_false (ts_sessions_has_unsaved_view (gui->document->sessions));
  reopen (gui);

  GActionGroup *view = wait_for_view (gui);
  g_assert_false (ts_sessions_has_unsaved_view (gui->document->sessions));
  g_action_group_activate_action (view, "colormap", g_variant_new_string ("magma"));
  gtk_window_close (GTK_WINDOW (gui->window));
  gui_answer ("save");
  wait_until (!gui->window);
  reopen (gui);

  g_autoptr (GVariant) colormap = g_action_group_get_action_state (wait_for_view (gui), "colormap");
  g_assert_cmpstr (g_variant_get_string (colormap, NULL), ==, "magma");
}

static void
test_comparison (Gui *gui)
{
  write_files (
      "a = randn(8, 64, 14, 14).round(); save('a.npy', a); a[5, 40, 3, 9] += 2; save('b.npy', a)");
  gui_open (gui, gui_path ("a.npy"));
  gui_open (gui, gui_path ("b.npy"));
  gui_run (gui, "marker = 1");
  gui_activate (gui, "compare", g_variant_new ("(ss)", "file:a.npy/", "file:b.npy/"));
  wait_until (gui_shows (gui->window, "[5, 40, 3, 9] = -2"));
  gui_save (gui, gui_path ("p.tscope"));
  reopen (gui);
  wait_until (gui_shows (gui->window, "[5, 40, 3, 9] = -2"));
  g_assert_true (gui_shows (gui->window, ">>> marker = 1"));
}

static void
test_starting_weights (Gui *gui)
{
  write_files ("save('start é.npz', w=ones(2))");
  gui_activate (gui, "page", g_variant_new_string ("train"));
  gui_activate (gui, "train-choose-weights", g_variant_new_string (gui_path ("start é.npz")));
  gui_save (gui, gui_path ("p.tscope"));
  reopen (gui);
  wait_until (gui_shows (gui->window, "start é.npz"));
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/project/undo", test_undo);
  gui_add ("/gui/project/moved-link", test_moved_link);
  gui_add ("/gui/project/sessions", test_sessions);
  gui_add ("/gui/project/conflict-and-closing", test_conflict_and_closing);
  gui_add ("/gui/project/recovery", test_recovery);
  gui_add ("/gui/project/variables", test_variables);
  gui_add ("/gui/project/large-variable", test_large_variable);
  gui_add ("/gui/project/changed-view", test_changed_view);
  gui_add ("/gui/project/comparison", test_comparison);
  gui_add ("/gui/project/starting-weights", test_starting_weights);
  return g_test_run ();
}
