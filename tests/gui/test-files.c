/* Containers in the window: their attributes, their members that cannot be read, and stacks. */
#include "gui/harness.h"
#include "ui/sidebar/sidebar.h"
#include "ui/view/attribute-list.h"
#include "ui/view/tensor-view.h"

static void
open_bytes (Gui *gui, const char *name, const void *bytes, size_t size)
{
  g_assert_true (g_file_set_contents (gui_path (name), bytes, (gssize) size, NULL));
  gui_open (gui, gui_path (name));
}

static void
open_scaled_fits (Gui *gui)
{
  static const char *const cards[][2] = {
    { "SIMPLE", "T" }, { "BITPIX", "8" },   { "NAXIS", "2" },    { "NAXIS1", "2" },
    { "NAXIS2", "2" }, { "BSCALE", "0.5" }, { "BUNIT", "'Jy'" }, { "OBJECT", "'<b>M&1'" },
  };
  g_autoptr (GString) file = g_string_new (NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (cards); i++)
    g_string_append_printf (file, "%-8s= %20s%50s", cards[i][0], cards[i][1], "");
  g_string_append_printf (file, "%-*s%-2880s", 2880 - (int) file->len, "END", "\1\2\3\5");
  open_bytes (gui, "sky.fits", file->str, file->len);
}

static void
test_attributes_and_stored_numbers (Gui *gui)
{
  open_scaled_fits (gui);

  TsTensorView *view = gui_find (gui->window, TS_TYPE_TENSOR_VIEW);
  GActionGroup *actions = ts_tensor_view_get_actions (view);
  wait_until (gui_shows (view, "2 × 2 · Jy"));
  ts_tensor_view_reveal (view, TS_INTS (1, 1));
  wait_until (gui_shows (view, "[1, 1] = 2.5 Jy"));

  g_assert_false (gui_shows (view, "<b>M&1"));
  g_action_group_activate_action (actions, "attributes", NULL);
  wait_until (gui_shows (view, "<b>M&1"));

  g_action_group_activate_action (actions, "raw", NULL);
  wait_until (gui_shows (view, "[1, 1] = 5"));
  g_assert_cmpint (ts_tensor_view_get_array (view)->dtype, ==, TS_UINT8);

  gui_run (gui, "plain = eye(3)");
  wait_until (gui_shows (view, "Mean"));
  g_assert_false (gui_shows (view, "Attributes"));
  g_assert_false (g_action_group_get_action_enabled (actions, "raw"));
}

static void
test_positions (Gui *gui)
{
  gui_open (gui,
            g_test_get_filename (G_TEST_DIST, "formats", "samples", "imaging", "brain.nii", NULL));

  TsTensorView *view = gui_find (gui->window, TS_TYPE_TENSOR_VIEW);
  wait_until (gui_shows (view, "8 mm") && gui_shows (view, "Rows: y"));
  ts_tensor_view_reveal (view, TS_INTS (1, 2, 3));
  wait_until (gui_shows (view, "x 2 mm, y 6 mm, z 12 mm"));
}

static void
test_only_attributes (Gui *gui)
{
  static const char pickle[] = "\x80\x02}(U\x05"
                               "epochK\x07U\x04noteU\x06<i>&amu.";

  open_bytes (gui, "settings.pkl", pickle, sizeof pickle - 1);
  wait_until (gui_find (gui->window, TS_TYPE_ATTRIBUTE_LIST) != NULL);
  wait_until (gui_shows (gui->window, "epoch") && gui_shows (gui->window, "<i>&am"));
  g_assert_true (gui_shows (gui_find (gui->window, TS_TYPE_SIDEBAR), "Attributes only"));
  gui_activate (gui, "file-close", g_variant_new_string ("file:settings.pkl"));
  wait_until (!gui_shows (gui->window, "epoch"));
}

static void
test_stack_is_offered (Gui *gui)
{
  GListModel *sources = ts_file_list_get_sources (gui->document->files);

  write_files ("for i in [8, 9, 10]:\n    save(f'epoch{i}.npz', w=eye(3) * i, odd=ones(i))");
  ts_window_open (gui->window, (const char *[]){ gui_path ("."), NULL }, TS_GROUP_COMPARE);
  wait_until (gui_shows (gui->window, "3 files are alike"));
  g_assert_cmpuint (g_list_model_get_n_items (sources), ==, 3);

  gui_activate (gui, "file-stack", g_variant_new_string ("file:epoch9.npz"));
  g_assert_cmpuint (g_list_model_get_n_items (sources), ==, 1);
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "file:epoch*.npz/w");
  gui_assert_prints (gui, "w[:, 0, 0].tolist()", "[8.0, 9.0, 10.0]");

  /* The member that does not stack says why, in the sidebar and when it is chosen. */
  wait_until (gui_shows (gui_find (gui->window, TS_TYPE_SIDEBAR), "not alike"));
  gui_activate (gui, "tensor-select", g_variant_new_string ("file:epoch*.npz/odd"));
  wait_until (gui_shows (gui_find (gui->window, TS_TYPE_TENSOR_VIEW), "epoch9.npz is float32"));
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/files/attributes-and-stored-numbers", test_attributes_and_stored_numbers);
  gui_add ("/files/positions", test_positions);
  gui_add ("/files/only-attributes", test_only_attributes);
  gui_add ("/files/stack-is-offered", test_stack_is_offered);
  return g_test_run ();
}
