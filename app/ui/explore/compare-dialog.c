#include "config.h"

#include "ui/explore/compare-dialog.h"

#include "ui/common/resources.h"

#include <glib/gi18n.h>

typedef struct {
  GtkWindow *parent;
  GtkDropDown *sides[2];
  GPtrArray *ids; /* of the files with several tensors, and then of every tensor */
  guint n_files;
} Choice;

static void
free_choice (gpointer data)
{
  g_ptr_array_unref (((Choice *) data)->ids);
  g_free (data);
}

static void
check_choice (AdwMessageDialog *dialog)
{
  const Choice *choice = g_object_get_data (G_OBJECT (dialog), "choice");
  guint a = gtk_drop_down_get_selected (choice->sides[0]),
        b = gtk_drop_down_get_selected (choice->sides[1]);

  adw_message_dialog_set_response_enabled (dialog, "compare",
                                           a != b && MAX (a, b) < choice->ids->len
                                               && (a < choice->n_files) == (b < choice->n_files));
}

static void
on_compare (AdwMessageDialog *dialog, const char *response, const Choice *choice)
{
  gtk_widget_activate_action (GTK_WIDGET (choice->parent), "win.compare", "(ss)",
                              choice->ids->pdata[gtk_drop_down_get_selected (choice->sides[0])],
                              choice->ids->pdata[gtk_drop_down_get_selected (choice->sides[1])]);
}

static void
list_candidates (TsDocument *document, Choice *choice, GtkStringList *titles)
{
  GListModel *sources = ts_file_list_get_sources (document->files),
             *entries = ts_document_get_entries (document);

  for (guint i = 0; i < g_list_model_get_n_items (sources); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (sources, i);

    if (source->file && !ts_file_is_single (source->file)) {
      gtk_string_list_take (titles, g_strdup_printf (_ ("All of %s"), source->name));
      g_ptr_array_add (choice->ids, g_strdup (source->id));
    }
  }
  choice->n_files = choice->ids->len;
  for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);

    gtk_string_list_append (titles, ts_entry_get_title (entry));
    g_ptr_array_add (choice->ids, g_strdup (ts_entry_get_id (entry)));
  }
}

/* Another file for a file; for a tensor, one of the same shape, and of the same name if possible.
 */
static guint
guess_partner (TsDocument *document, const Choice *choice, guint first)
{
  TsEntry *entry = ts_document_find_entry (document, choice->ids->pdata[first]);
  guint best = first;
  int best_score = -1;

  for (guint i = entry ? choice->n_files : 0; i < (entry ? choice->ids->len : choice->n_files);
       i++) {
    TsEntry *other = ts_document_find_entry (document, choice->ids->pdata[i]);
    int score = !entry ? 0
                       : 2 * ts_ints_equal (ts_entry_get_shape (entry), ts_entry_get_shape (other))
                             + g_str_equal (ts_entry_get_name (entry), ts_entry_get_name (other));

    if (i != first && score > best_score) {
      best = i;
      best_score = score;
    }
  }
  return best;
}

void
ts_compare_dialog_show (GtkWindow *parent, TsDocument *document, const char *id)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (TS_RESOURCES "/explore/compare-dialog.ui");
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  GObject *dialog = gtk_builder_get_object (builder, "dialog");
  Choice *choice = g_new (Choice, 1);
  guint first = 0;

  *choice = (Choice){ parent,
                      { GTK_DROP_DOWN (gtk_builder_get_object (builder, "a")),
                        GTK_DROP_DOWN (gtk_builder_get_object (builder, "b")) },
                      g_ptr_array_new_with_free_func (g_free) };
  g_object_set_data_full (dialog, "choice", choice, free_choice);
  list_candidates (document, choice, titles);
  g_ptr_array_find_with_equal_func (choice->ids, id, g_str_equal, &first);
  for (int i = 0; i < 2; i++) {
    gtk_drop_down_set_model (choice->sides[i], G_LIST_MODEL (titles));
    gtk_drop_down_set_selected (choice->sides[i],
                                i == 0 ? first : guess_partner (document, choice, first));
    g_signal_connect_object (choice->sides[i], "notify::selected", G_CALLBACK (check_choice),
                             dialog, G_CONNECT_SWAPPED);
  }
  check_choice (ADW_MESSAGE_DIALOG (dialog));
  g_signal_connect (dialog, "response::compare", G_CALLBACK (on_compare), choice);
  gtk_window_set_transient_for (GTK_WINDOW (dialog), parent);
  gtk_window_present (GTK_WINDOW (dialog));
}
