#include "config.h"

#include "ui/common/actions.h"
#include "ui/common/dialogs.h"
#include "ui/common/resources.h"
#include "ui/train/experiments.h"

#include <glib/gi18n.h>

#define TRAINING "predict-training"

typedef struct {
  GtkWidget *page;
  TsTraining *training;
  GPtrArray *choices; /* a GtkDropDown for each input */
} Form;

static void
free_form (gpointer form)
{
  g_ptr_array_unref (((Form *) form)->choices);
  g_free (form);
}

static void
predict_to (GtkWidget *page, const char *const *paths, gpointer ids)
{
  ts_training_predict (g_object_get_data (G_OBJECT (page), TRAINING), ids, paths[0]);
}

static void
on_predict (AdwMessageDialog *dialog, const char *response, const Form *form)
{
  GStrv ids = g_new0 (char *, form->choices->len + 1);

  for (guint i = 0; i < form->choices->len; i++) {
    TsEntry *entry = gtk_drop_down_get_selected_item (form->choices->pdata[i]);

    ids[i] = g_strdup (entry ? ts_entry_get_id (entry) : "");
  }
  ts_choose_files (form->page,
                   &(TsChooser){ TS_CHOOSE_SAVE, _ ("Save Predictions"), "predictions.npz",
                                 "npz npy csv safetensors",
                                 (const char *[]){ "npz", "npy", "csv", "safetensors", NULL } },
                   predict_to, ids, (GDestroyNotify) g_strfreev);
}

static void
check (GObject *dialog)
{
  const Form *form = g_object_get_data (dialog, "form");
  bool is_whole = true;

  for (guint i = 0; i < form->choices->len; i++)
    is_whole &= gtk_drop_down_get_selected_item (form->choices->pdata[i]) != NULL;
  adw_message_dialog_set_response_enabled (ADW_MESSAGE_DIALOG (dialog), "predict", is_whole);
}

/* The last open tensor of the input's name or, failing that, whose samples are like the run's. */
static void
guess (GtkDropDown *choice)
{
  GListModel *entries = gtk_drop_down_get_model (choice);
  const char *name = g_object_get_data (G_OBJECT (choice), "input");
  const TsTensor *like = g_object_get_data (G_OBJECT (choice), "like");
  int best = 0;

  for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
    TsInts shape = ts_entry_get_shape (entry);
    int score = g_str_has_suffix (ts_entry_get_name (entry), name)
                + 2
                      * (like && shape.n > 0
                         && ts_ints_equal ((TsInts){ shape.v + 1, shape.n - 1 },
                                           (TsInts){ like->shape + 1, like->rank - 1 }));

    if (score >= best)
      gtk_drop_down_set_selected (choice, i);
    best = MAX (best, score);
  }
}

static void
on_opened (gpointer choice, TsSource *source, gpointer unused)
{
  guess (choice);
}

static void
open_files (GtkWidget *choice, const char *const *paths, gpointer document)
{
  ts_file_list_open (TS_DOCUMENT (document)->files, paths[0], choice, on_opened, NULL, NULL);
}

static void
on_open (GtkWidget *choice)
{
  TsTraining *training = g_object_get_data (G_OBJECT (choice), TRAINING);

  ts_choose_files (choice, &(TsChooser){ TS_CHOOSE_ONE, _ ("Open New Data") }, open_files,
                   training->document, NULL);
}

static void
add_input (Form *form, GObject *dialog, GtkGrid *grid, int input, const char *name)
{
  g_autoptr (TsDataset) data =
      ts_run_dup_dataset (ts_transport_get_run (form->training->transport));
  g_autoptr (GtkListItemFactory) items =
      gtk_builder_list_item_factory_new_from_resource (NULL, TS_RESOURCES "/train/entry-item.ui");
  GtkWidget *choice =
      gtk_drop_down_new (g_object_ref (ts_document_get_entries (form->training->document)),
                         gtk_property_expression_new (TS_TYPE_ENTRY, NULL, "title"));
  GtkWidget *open = g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-open-symbolic",
                                  "tooltip-text", _ ("Open a File"), NULL);

  g_object_set (choice, "factory", items, "enable-search", TRUE, "hexpand", TRUE, NULL);
  g_object_set_data (G_OBJECT (choice), TRAINING, form->training);
  g_object_set_data_full (G_OBJECT (choice), "input", g_strdup (name), g_free);
  if (data)
    g_object_set_data_full (
        G_OBJECT (choice), "like",
        ts_tensor_ref (ts_dataset_get_part (data, ts_data_part_for_input (input, false))->tensor),
        (GDestroyNotify) ts_tensor_unref);
  gtk_accessible_update_property (GTK_ACCESSIBLE (choice), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (open), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Open a File"), -1);
  gtk_grid_attach (grid, g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, NULL), 0,
                   input, 1, 1);
  gtk_grid_attach (grid, choice, 1, input, 1, 1);
  gtk_grid_attach (grid, open, 2, input, 1, 1);
  g_ptr_array_add (form->choices, choice);
  guess (GTK_DROP_DOWN (choice));
  g_signal_connect_object (choice, "notify::selected-item", G_CALLBACK (check), dialog,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (open, "clicked", G_CALLBACK (on_open), choice, G_CONNECT_SWAPPED);
}

static void
ask (GtkWidget *page, TsTraining *training)
{
  TsRun *run = ts_transport_get_run (training->transport);
  const char *const *names = ts_run_get_input_names (run) ?: (const char *const[]){ "x", NULL };
  g_autofree char *name = ts_run_dup_name (run);
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 8,
                                  "width-request", 380, NULL);
  GtkWidget *widget =
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (page)), _ ("Predict"), NULL);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (widget);
  Form *form = g_memdup2 (&(Form){ page, training, g_ptr_array_new () }, sizeof *form);

  g_object_set_data_full (G_OBJECT (dialog), "form", form, free_form);
  adw_message_dialog_format_body (
      dialog, _ ("Runs “%s” on new data, with the weights that it had after %ld steps"), name,
      (long) ts_training_get_weights_step (training) - 1);
  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "predict", _ ("_Predict…"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "predict", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "predict");
  adw_message_dialog_set_extra_child (dialog, grid);
  for (int i = 0; names[i]; i++)
    add_input (form, G_OBJECT (dialog), GTK_GRID (grid), i, names[i]);
  check (G_OBJECT (dialog));
  g_signal_connect (dialog, "response::predict", G_CALLBACK (on_predict), form);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_action (GSimpleAction *action, GVariant *text, gpointer page)
{
  TsTraining *training = g_object_get_data (page, TRAINING);
  g_auto (GStrv) lines = g_strsplit (g_variant_get_string (text, NULL), "\n", -1);

  if (*lines)
    ts_training_predict (training, (const char *const *) lines + 1, lines[0]);
  else
    ask (page, training);
}

static void
enable (TsTraining *training, GActionMap *window)
{
  TsRun *run = ts_transport_get_run (training->transport);

  ts_enable_action (window, "train-predict", run && ts_run_get_script (run));
}

static void
show_predictions (GActionGroup *window, const char *path)
{
  g_action_group_activate_action (window, "open-path", g_variant_new_bytestring (path));
}

void
ts_predict_action_add (GtkWidget *page, TsTraining *training, GActionMap *window)
{
  g_object_set_data (G_OBJECT (page), TRAINING, training);
  g_action_map_add_action_entries (window, &(GActionEntry){ "train-predict", on_action, "s" }, 1,
                                   page);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (enable), window, 0);
  g_signal_connect_object (training, "predicted", G_CALLBACK (show_predictions), window,
                           G_CONNECT_SWAPPED);
  enable (training, window);
}
