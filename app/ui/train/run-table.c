#include "ui/train/run-table.h"

#include "common/list-update.h"
#include "jobs/later.h"
#include "ui/common/resources.h"
#include "ui/train/run-name-cell.h"

#include <glib/gi18n.h>

#define MOST_CHARACTERS 24
#define COLUMN "run-column"

/* While runs gain steps, their rows move and new metrics get columns no more often than this. */
#define SETTLING_MS 2000

struct _TsRunTable {
  AdwBin parent_instance;
  TsTraining *training;
  GtkColumnView *view;
  GtkEditable *filter;
  GtkWidget *no_match;
  GListStore *store;
  TsRunRows *rows;
};

G_DEFINE_FINAL_TYPE (TsRunTable, ts_run_table, ADW_TYPE_BIN)

static void rebuild (gpointer data);

/* Not at once, since one of its own buttons may be the cause. */
static void
invalidate (TsRunTable *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    ts_call_later (self, rebuild, 0);
}

static void
show_cell (GtkWidget *cell, TsRunRow *row)
{
  if (TS_IS_RUN_NAME_CELL (cell)) {
    ts_run_name_cell_show (TS_RUN_NAME_CELL (cell), row);
    return;
  }

  g_autofree char *text = ts_run_row_dup_text (row, g_object_get_data (G_OBJECT (cell), COLUMN));
  bool is_long = g_utf8_strlen (text, -1) > MOST_CHARACTERS;
  if (!g_str_equal (text, gtk_label_get_text (GTK_LABEL (cell))))
    g_object_set (cell, "label", text, "tooltip-text", is_long ? text : NULL, "ellipsize",
                  is_long ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "width-chars",
                  is_long ? MOST_CHARACTERS : -1, NULL);
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *item, TsRunTable *self)
{
  const TsRunColumn *column = g_object_get_data (G_OBJECT (factory), COLUMN);
  GtkWidget *cell;

  if (g_str_equal (column->key, "name")) {
    cell = ts_run_name_cell_new (self->training);
    g_signal_connect_object (cell, "expanded", G_CALLBACK (invalidate), self, G_CONNECT_SWAPPED);
  } else {
    cell = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "max-width-chars", MOST_CHARACTERS, NULL);
    g_object_set_data (G_OBJECT (cell), COLUMN, (gpointer) column);
  }
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, cell);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *cell = gtk_list_item_get_child (item);

  g_signal_connect_object (gtk_list_item_get_item (item), "changed", G_CALLBACK (show_cell), cell,
                           G_CONNECT_SWAPPED);
  show_cell (cell, gtk_list_item_get_item (item));
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  if (gtk_list_item_get_item (item))
    g_signal_handlers_disconnect_by_data (gtk_list_item_get_item (item),
                                          gtk_list_item_get_child (item));
}

static void
free_column (gpointer data)
{
  g_free (((TsRunColumn *) data)->key);
  g_free (data);
}

static GtkColumnViewColumn *
new_column (TsRunTable *self, const TsRunColumn *wanted)
{
  TsRunColumn *own =
      g_memdup2 (&(TsRunColumn){ g_strdup (wanted->key), NULL, wanted->is_result }, sizeof *own);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new ((GCompareDataFunc) ts_run_row_compare, own, NULL));
  GtkColumnViewColumn *column = gtk_column_view_column_new (wanted->title, factory);

  g_object_set_data_full (G_OBJECT (factory), COLUMN, own, free_column);
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), self);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cell), NULL);
  gtk_column_view_column_set_sorter (column, sorter);
  return column;
}

/* Lends the column of that fact, or gives NULL. */
static GtkColumnViewColumn *
find_column (TsRunTable *self, const char *key)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++) {
    g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);
    const TsRunColumn *own =
        g_object_get_data (G_OBJECT (gtk_column_view_column_get_factory (column)), COLUMN);

    if (g_str_equal (own->key, key))
      return column;
  }
  return NULL;
}

/* Those that stay keep their cells, and their part in the order. */
static void
update_columns (TsRunTable *self)
{
  g_autoptr (GArray) wanted = ts_run_columns_list (ts_run_list_get_runs (self->training->runs));
  GListModel *columns = gtk_column_view_get_columns (self->view);

  for (guint i = 0; i < wanted->len; i++) {
    const TsRunColumn *own = &g_array_index (wanted, TsRunColumn, i);
    g_autoptr (GtkColumnViewColumn) present = g_list_model_get_item (columns, i + 1);
    GtkColumnViewColumn *known = find_column (self, own->key);
    g_autoptr (GtkColumnViewColumn) column = known ? g_object_ref (known) : new_column (self, own);

    if (column != present)
      gtk_column_view_insert_column (self->view, i + 1, column);
  }
  while (g_list_model_get_n_items (columns) > wanted->len + 1) {
    g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, wanted->len + 1);

    gtk_column_view_remove_column (self->view, column);
  }
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer sorter)
{
  return gtk_sorter_compare (sorter, *(gpointer const *) a, *(gpointer const *) b);
}

static void
list_rows (TsRunTable *self)
{
  g_autoptr (GPtrArray) rows =
      ts_run_rows_list (self->rows, self->training, gtk_editable_get_text (self->filter),
                        compare_rows, gtk_column_view_get_sorter (self->view));

  for (guint i = 0; i < rows->len; i++)
    g_signal_emit_by_name (rows->pdata[i], "changed");
  ts_list_store_update (self->store, rows, NULL);
  gtk_widget_set_visible (self->no_match, rows->len == 0);
}

static void
rebuild (gpointer data)
{
  update_columns (data);
  list_rows (data);
}

static void
on_changed (TsRunTable *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->store)); i++) {
    g_autoptr (TsRunRow) row = g_list_model_get_item (G_LIST_MODEL (self->store), i);

    ts_run_row_refresh (row);
  }
  ts_call_later (self, rebuild, SETTLING_MS);
}

static void
stop_rebuilding (TsRunTable *self)
{
  ts_call_cancel (self, rebuild);
}

static void
on_sort (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsRunTable *self = data;
  const char *key = g_variant_get_string (parameter, NULL);

  update_columns (self);
  gtk_column_view_sort_by_column (self->view, find_column (self, key + (*key == '-')),
                                  *key == '-' ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void
on_draw_listed (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsRunTable *self = data;
  GPtrArray *all = ts_run_list_get_runs (self->training->runs);
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();

  for (guint i = 0; i < all->len; i++)
    if (ts_run_matches (all->pdata[i], gtk_editable_get_text (self->filter)))
      g_ptr_array_add (listed, all->pdata[i]);
  ts_run_list_set_all_shown (self->training->runs, all, false);
  ts_run_list_set_all_shown (self->training->runs, listed, true);
}

void
ts_run_table_attach (TsRunTable *self, TsTraining *training, GActionMap *window)
{
  static const GActionEntry actions[] = { { "train-sort-runs", on_sort, "s" },
                                          { "train-draw-listed", on_draw_listed } };
  g_autoptr (GPropertyAction) filter =
      g_property_action_new ("train-filter-runs", self->filter, "text");
  g_autoptr (GtkNoSelection) model =
      gtk_no_selection_new (g_object_ref (G_LIST_MODEL (self->store)));
  g_autoptr (GtkColumnViewColumn) names = new_column (self, &(TsRunColumn){ "name", _ ("run") });

  self->training = training;
  gtk_column_view_append_column (self->view, names);
  gtk_column_view_set_model (self->view, GTK_SELECTION_MODEL (model));
  g_action_map_add_action (window, G_ACTION (filter));
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);

  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed",
                           G_CALLBACK (invalidate), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->filter, "search-changed", G_CALLBACK (invalidate), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (invalidate), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "unmap", G_CALLBACK (stop_rebuilding), NULL);
  g_signal_connect_after (self, "map", G_CALLBACK (invalidate), NULL);
}

static void
ts_run_table_finalize (GObject *object)
{
  g_object_unref (TS_RUN_TABLE (object)->store);
  ts_run_rows_free (TS_RUN_TABLE (object)->rows);
  G_OBJECT_CLASS (ts_run_table_parent_class)->finalize (object);
}

static void
ts_run_table_class_init (TsRunTableClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_run_table_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/run-table.ui");
  gtk_widget_class_bind_template_child (widget_class, TsRunTable, view);
  gtk_widget_class_bind_template_child (widget_class, TsRunTable, filter);
  gtk_widget_class_bind_template_child (widget_class, TsRunTable, no_match);
}

static void
ts_run_table_init (TsRunTable *self)
{
  self->store = g_list_store_new (TS_TYPE_RUN_ROW);
  self->rows = ts_run_rows_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}
