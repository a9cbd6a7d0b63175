/* A checkpoint's overview, and a folder of checkpoints as a timeline. */
#include "gui/harness.h"
#include "ui/explore/drift-card.h"
#include "ui/explore/overview-page.h"
#include "ui/explore/overview-table.h"
#include "ui/view/tensor-view.h"

/* In epoch i, every weight of layer k is i * (k + 1). The last has a NaN. */
static void
write_checkpoints (void)
{
  write_files ("for i in [8, 9, 10]:\n"
               "    state = {f'net.{k}.{part}': ones(2, 50) * i * (k + 1)\n"
               "             for k in range(6) for part in ['weight', 'bias']}\n"
               "    state['net.4.bias'][1, 1] = nan if i == 10 else i * 5\n"
               "    save(f'epoch_{i}.safetensors', **state)");
}

static bool
lists (Gui *gui, const char *text)
{
  gpointer table = gui_find (gui->window, TS_TYPE_OVERVIEW_TABLE);

  return table && gui_shows (table, text);
}

static void
tell (Gui *gui, const char *action, GVariant *parameter)
{
  g_assert_true (gtk_widget_activate_action_variant (gui_find (gui->window, TS_TYPE_OVERVIEW_PAGE),
                                                     action, parameter));
}

static void
choose_first_row (Gui *gui)
{
  g_signal_emit_by_name (
      gui_find (gui_find (gui->window, TS_TYPE_OVERVIEW_TABLE), GTK_TYPE_COLUMN_VIEW), "activate",
      0);
}

static void
test_overview (Gui *gui)
{
  write_checkpoints ();
  gui_open (gui, gui_path ("epoch_10.safetensors"));
  wait_until (gui_shows (gui->window, "12 tensors · 1200 values · 1 NaN or Inf"));
  wait_until (lists (gui, "2×50") && lists (gui, "38.9")
              && gui_shows (gui->window, "Across 3 Files"));
  g_assert_null (gui_find (gui->window, TS_TYPE_DRIFT_CARD));

  tell (gui, "overview.fold", NULL);
  wait_until (!lists (gui, "2×50") && lists (gui, "2 tensors"));
  tell (gui, "overview.sort", g_variant_new_string ("-bad"));
  choose_first_row (gui);
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "file:epoch_10.safetensors/net.4.bias");

  gui_activate (gui, "file-overview", g_variant_new_string ("file:epoch_10.safetensors"));
  tell (gui, "overview.search", g_variant_new_string ("2.weight"));
  wait_until (lists (gui, "net.2.weight") && !lists (gui, "net.4.bias"));
  gui_save (gui, gui_path ("p.tscope"));
  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
  wait_until (lists (gui, "38.9"));

  gui_open (gui, gui_path ("epoch_9.safetensors:net.1.bias"));
  wait_until (gui_find (gui->window, TS_TYPE_TENSOR_VIEW));
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_timeline (Gui *gui)
{
  write_checkpoints ();
  gui_open (gui, gui_path ("."));
  wait_until (lists (gui, "25%") && gui_shows (gui->window, "1 NaN or Inf"));
  g_assert_cmpuint (g_list_model_get_n_items (ts_file_list_get_sources (gui->document->files)), ==,
                    1);

  gpointer card = gui_find (gui->window, TS_TYPE_DRIFT_CARD);
  wait_until (gui_count_pixels (card, 0xE66100) > 5);
  gtk_range_set_value (gui_find (card, GTK_TYPE_SCALE), 2);
  wait_until (gui_shows (card, "epoch_9") && lists (gui, "12.5%") && lists (gui, "54"));
  g_assert_false (gui_shows (gui->window, "1 NaN or Inf"));

  gui_activate (gui, "file-close", g_variant_new_string ("file:epoch_*.safetensors"));
  wait_until (!gui_find (gui->window, TS_TYPE_OVERVIEW_PAGE));
  g_assert_cmpstr (gui->problems->str, ==, "");
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/overview/file", test_overview);
  gui_add ("/gui/overview/timeline", test_timeline);
  return g_test_run ();
}
