/* Tables and masks in the window: what it says of them, keeps of them and trains on. */
#include "gui/harness.h"
#include "training/training.h"
#include "ui/view/tensor-view.h"

static TsEntry *
open_text (Gui *gui, const char *name, const char *text)
{
  g_assert_true (g_file_set_contents (gui_path (name), text, -1, NULL));
  gui_open (gui, gui_path (name));
  return ts_document_find_entry (gui->document, gui_get_selected_id (gui));
}

static void
test_kept_table (Gui *gui)
{
  open_text (gui, "sites.csv", "site,rain\nLima,1\nOslo,2\nTotal,3\n");
  wait_until (gui_shows (gui_find (gui->window, TS_TYPE_TENSOR_VIEW), "sums up others"));
  gui_activate (gui, "tensor-keep", g_variant_new_string (gui_get_selected_id (gui)));
  gui_save (gui, gui_path ("p.tscope"));

  g_autoptr (TsArray) shown = ts_entry_read_array (
      ts_document_find_entry (gui->document, "saved:sites"), TS_MONITOR (NULL), NULL);
  g_autofree char *source = g_strconcat (gui_path ("p.tscope"), ":sites", NULL);
  g_autoptr (TsArray) stored = ts_source_read (source, NULL, NULL);

  g_assert_cmpstr (ts_array_get_column_name (shown, 1), ==, "rain");
  g_assert_cmpstr (ts_array_get_label (stored, (int64_t[]){ 1, 0 }), ==, "Oslo");
}

static void
test_training_and_test_tables (Gui *gui)
{
  static const char *const kinds[] = { "ant", "cat", "dog" };
  g_autoptr (GString) table = g_string_new (",size,other,kind\n");
  TsTraining *training = ts_training_get (gui->document);
  double accuracy;

  for (int i = 0; i < 60; i++)
    g_string_append_printf (table, "%d,%d,%d,%s\n", i, i % 3 * 10 + i % 2, i % 7, kinds[i % 3]);

  TsEntry *test =
      open_text (gui, "test.csv", "kind,other,size\ndog,1,20\ncat,2,10\ndog,3,21\nbee,1,0\n");
  open_text (gui, "train.csv", table->str);
  gui_activate (gui, "page", g_variant_new_string ("train"));
  wait_until (gui_shows (gui->window, "size, other"));

  const TsPick *picks = ts_recipe_editor_get_recipe (training->editor)->picks;
  g_assert_cmpuint (picks[TS_DATA_X].columns->len, ==, 2);
  for (int part = TS_DATA_X; part <= TS_DATA_Y; part++) {
    g_autoptr (GArray) columns = ts_pick_dup_like_columns (&picks[part], test);

    ts_recipe_editor_set_pick (training->editor, TS_DATA_TEST_X + part, (TsPick){ test, columns });
  }
  gui_activate (gui, "train-set", g_variant_new_string ("steps=300"));
  gui_activate (gui, "train-set", g_variant_new_string ("lr=0.01"));
  gui_activate (gui, "train-play", NULL);

  /* All but the bee, which training never saw. */
  g_assert_true (ts_run_find_value (ts_run_list_find (training->runs, "run-1"),
                                    TS_SERIES_TEST_ACCURACY, 300, NULL, &accuracy));
  g_assert_cmpfloat (accuracy, ==, 0.75);
  wait_until (gui_shows (gui->window, "such as “bee”"));
}

static void
test_column_of_words_as_targets (Gui *gui)
{
  g_autoptr (TsRecipe) recipe = ts_recipe_new ();
  g_autoptr (GError) error = NULL;
  TsEntry *table = open_text (gui, "pets.csv", "size,kind\n1,dog\n2,cat\n");
  TsFile *file = ts_entry_get_file (table);
  g_autoptr (TsEntry) kind =
      ts_entry_new_member ("pets.csv", file, ts_file_find_column (file, "kind"));

  ts_pick_set (&recipe->picks[TS_DATA_X], (TsPick){ table });
  ts_pick_set (&recipe->picks[TS_DATA_Y], (TsPick){ kind });

  g_autoptr (TsDataset) data = ts_recipe_load_data (recipe, NULL, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpint (ts_dataset_get_part (data, TS_DATA_Y)->tensor->rank, ==, 1);
  g_assert_cmpstrv (ts_dataset_get_classes (data), ((const char *[]){ "cat", "dog", NULL }));
}

static void
test_mask_indices (Gui *gui)
{
  gui_open (gui, g_test_get_filename (G_TEST_DIST, "formats", "samples", "palette.png", NULL));
  g_assert_cmpstr (gui_get_selected_id (gui), ==, "file:palette.png/");
  wait_until (gui_shows (gui->window, "indices"));
  gui_assert_prints (gui, "int(indices.sum()), palette.shape[0]", "(3, 3)");
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/tables/kept-table", test_kept_table);
  gui_add ("/tables/training-and-test-tables", test_training_and_test_tables);
  gui_add ("/tables/column-of-words-as-targets", test_column_of_words_as_targets);
  gui_add ("/tables/mask-indices", test_mask_indices);
  return g_test_run ();
}
