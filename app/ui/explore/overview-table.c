#include "ui/explore/overview-table.h"

#include "common/list-update.h"
#include "training/name-groups.h"
#include "ui/explore/overview-cells.h"

#include <glib/gi18n.h>

static const struct {
  const char *key, *title;
} columns[] = {
  { "name", N_ ("name") },
  { "dtype", N_ ("dtype") },
  { "shape", N_ ("shape") },
  { "size", N_ ("size") },
  { "drift", N_ ("drift") },
  { "rms", N_ ("RMS") },
  { "min", N_ ("min") },
  { "max", N_ ("max") },
  { "zeros", N_ ("zeros") },
  { "bad", N_ ("NaN, Inf") },
  { "histogram", N_ ("histogram") },
};

struct _TsOverviewTable {
  AdwBin parent_instance;
  GtkColumnView *view;
  GtkColumnViewColumn *columns[G_N_ELEMENTS (columns)];
  GListStore *store;
  TsFileSurvey *survey;
  GHashTable *items;  /* by row: a plain object with the data "row", for the store */
  GHashTable *folded; /* names */
  GHashTable *bound;  /* of GtkListItem */
  char *search;
  bool is_tree, is_folded;
};

G_DEFINE_FINAL_TYPE (TsOverviewTable, ts_overview_table, ADW_TYPE_BIN)

static void
show_cell (TsOverviewTable *self, GtkListItem *item)
{
  GtkWidget *widget = gtk_list_item_get_child (item);
  const TsOverviewRow *row = g_object_get_data (gtk_list_item_get_item (item), "row");

  ts_overview_cell_show (widget, g_object_get_data (G_OBJECT (widget), "key"),
                         &(TsOverviewCell){ row, self->survey->place, self->is_tree,
                                            g_hash_table_contains (self->folded, row->name) });
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *item, gpointer key)
{
  GtkWidget *widget = ts_overview_cell_new (key);

  g_object_set_data (G_OBJECT (widget), "key", key);
  gtk_list_item_set_child (item, widget);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, TsOverviewTable *self)
{
  g_hash_table_add (self->bound, item);
  show_cell (self, item);
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *item, TsOverviewTable *self)
{
  g_hash_table_remove (self->bound, item);
}

static void
list_tree (TsOverviewTable *self, const TsOverviewRow *module, GPtrArray *rows)
{
  for (guint i = 0; i < module->children->len; i++) {
    TsOverviewRow *row = module->children->pdata[i];

    g_ptr_array_add (rows, row);
    if (row->children && !g_hash_table_contains (self->folded, row->name))
      list_tree (self, row, rows);
  }
}

GPtrArray *
ts_overview_table_dup_found (TsOverviewTable *self)
{
  GPtrArray *rows = g_ptr_array_new ();

  for (guint i = 0; self->survey && i < self->survey->overview->tensors->len; i++) {
    TsOverviewRow *row = self->survey->overview->tensors->pdata[i];
    g_autofree char *name =
        g_strjoin (" ", row->name, row->weight ? row->weight->name : NULL, NULL);

    if (!*self->search || ts_name_matches (name, self->search))
      g_ptr_array_add (rows, row);
  }
  return rows;
}

/* GTK does not say which column sorts. So its sorter is asked about two objects, and the column
 * that answers leaves its key on the first. */
static int
answer_probe (gconstpointer probe, gconstpointer other, gpointer key)
{
  g_object_set_data ((GObject *) probe, "key", key);
  return -1;
}

static GPtrArray *
list_rows (TsOverviewTable *self)
{
  g_autoptr (GObject) probe = g_object_new (G_TYPE_OBJECT, NULL);
  GtkOrdering order = gtk_sorter_compare (gtk_column_view_get_sorter (self->view), probe, self);
  const char *key = g_object_get_data (probe, "key");

  self->is_tree = self->survey && !key && !*self->search;

  GPtrArray *rows = self->is_tree ? g_ptr_array_new () : ts_overview_table_dup_found (self);
  if (self->is_tree)
    list_tree (self, self->survey->overview->root, rows);
  else if (key && self->survey)
    ts_overview_sort (rows, key, order == GTK_ORDERING_LARGER, self->survey->place);
  return rows;
}

static void
show_cells (TsOverviewTable *self)
{
  g_autoptr (GList) bound = g_hash_table_get_keys (self->bound);

  for (GList *item = bound; item; item = item->next)
    show_cell (self, item->data);
}

static void
rebuild (TsOverviewTable *self)
{
  g_autoptr (GPtrArray) items = list_rows (self);

  for (guint i = 0; i < items->len; i++) {
    GObject *item = g_hash_table_lookup (self->items, items->pdata[i]);

    if (!item) {
      g_hash_table_insert (self->items, items->pdata[i], item = g_object_new (G_TYPE_OBJECT, NULL));
      g_object_set_data (item, "row", items->pdata[i]);
    }
    items->pdata[i] = item;
  }
  ts_list_store_update (self->store, items, NULL);
  show_cells (self);
}

static void
rebuild_from_top (TsOverviewTable *self)
{
  g_list_store_remove_all (self->store);
  rebuild (self);
}

/* Sorted rows wait for the last figure, so that they do not jump about. */
static void
on_measured (TsOverviewTable *self)
{
  if (!self->is_tree && ts_file_survey_get_fraction (self->survey) == 1)
    rebuild_from_top (self);
  else
    show_cells (self);
}

static void
on_activated (TsOverviewTable *self, guint position)
{
  g_autoptr (GObject) item = g_list_model_get_item (G_LIST_MODEL (self->store), position);
  const TsOverviewRow *row = g_object_get_data (item, "row");

  if (row->member) {
    g_signal_emit_by_name (self, "chosen", row->member);
    return;
  }
  if (!g_hash_table_remove (self->folded, row->name))
    g_hash_table_add (self->folded, g_strdup (row->name));
  rebuild (self);
}

/* Everything is folded but the way down to the layers. */
static void
fold (TsOverviewTable *self)
{
  g_autoptr (GPtrArray) layers =
      self->survey && self->is_folded ? ts_overview_list_layers (self->survey->overview) : NULL;

  g_hash_table_remove_all (self->folded);
  for (guint i = 0; layers && i < self->survey->overview->tensors->len; i++)
    for (TsOverviewRow *row = self->survey->overview->tensors->pdata[i]; (row = row->parent);)
      g_hash_table_add (self->folded, g_strdup (row->name));
  for (guint i = 0; layers && i < layers->len; i++)
    for (TsOverviewRow *row = layers->pdata[i]; (row = row->parent);)
      g_hash_table_remove (self->folded, row->name);
}

void
ts_overview_table_set_folded (TsOverviewTable *self, bool is_folded)
{
  self->is_folded = is_folded;
  fold (self);
  rebuild_from_top (self);
}

void
ts_overview_table_set_survey (TsOverviewTable *self, TsFileSurvey *survey)
{
  g_list_store_remove_all (self->store);
  g_hash_table_remove_all (self->bound);
  g_hash_table_remove_all (self->items);
  if (self->survey)
    g_signal_handlers_disconnect_by_data (self->survey, self);
  g_set_object (&self->survey, survey);
  if (!survey)
    return;
  g_signal_connect_object (survey, "changed", G_CALLBACK (on_measured), self, G_CONNECT_SWAPPED);
  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    if (g_str_equal (columns[i].key, "drift"))
      gtk_column_view_column_set_visible (self->columns[i], survey->place >= 0);
  fold (self);
  rebuild (self);
}

void
ts_overview_table_set_search (TsOverviewTable *self, const char *text)
{
  g_free (self->search);
  self->search = g_strdup (text);
  rebuild_from_top (self);
}

void
ts_overview_table_sort (TsOverviewTable *self, const char *key)
{
  GtkColumnViewColumn *column = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    if (g_str_equal (columns[i].key, key + (*key == '-'))
        && gtk_column_view_column_get_sorter (self->columns[i]))
      column = self->columns[i];
  gtk_column_view_sort_by_column (self->view, column,
                                  *key == '-' ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void
ts_overview_table_finalize (GObject *object)
{
  TsOverviewTable *self = TS_OVERVIEW_TABLE (object);

  g_clear_object (&self->survey);
  g_object_unref (self->store);
  g_hash_table_unref (self->items);
  g_hash_table_unref (self->folded);
  g_hash_table_unref (self->bound);
  g_free (self->search);
  G_OBJECT_CLASS (ts_overview_table_parent_class)->finalize (object);
}

static void
ts_overview_table_class_init (TsOverviewTableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_overview_table_finalize;
  g_signal_new ("chosen", TS_TYPE_OVERVIEW_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static GtkColumnViewColumn *
add_column (TsOverviewTable *self, const char *key, const char *title)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (title, factory);
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new (answer_probe, (gpointer) key, NULL));

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), (gpointer) key);
  g_signal_connect_object (factory, "bind", G_CALLBACK (bind_cell), self, 0);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (unbind_cell), self, 0);
  g_object_set (column, "expand", g_str_equal (key, "name"), "sorter",
                g_strv_contains (ts_overview_get_keys (), key) ? sorter : NULL, NULL);
  gtk_column_view_append_column (self->view, column);
  return column;
}

/* Over the ends of their numbers. */
static void
align_headings (TsOverviewTable *self)
{
  GtkWidget *heading =
      gtk_widget_get_first_child (gtk_widget_get_first_child (GTK_WIDGET (self->view)));

  for (size_t i = 0; heading && i < G_N_ELEMENTS (columns); i++) {
    if (g_strv_contains (ts_overview_get_keys () + 2, columns[i].key))
      gtk_widget_set_direction (gtk_widget_get_first_child (heading), GTK_TEXT_DIR_RTL);
    heading = gtk_widget_get_next_sibling (heading);
  }
}

static void
ts_overview_table_init (TsOverviewTable *self)
{
  self->store = g_list_store_new (G_TYPE_OBJECT);
  self->items = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->bound = g_hash_table_new (NULL, NULL);
  self->search = g_strdup ("");

  g_autoptr (GtkNoSelection) model =
      gtk_no_selection_new (g_object_ref (G_LIST_MODEL (self->store)));
  self->view = g_object_new (GTK_TYPE_COLUMN_VIEW, "model", model, "reorderable", FALSE,
                             "single-click-activate", TRUE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "overview");
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "numeric");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Tensors"), -1);
  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    self->columns[i] = add_column (self, columns[i].key, _ (columns[i].title));
  align_headings (self);
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activated), self);
  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed",
                           G_CALLBACK (rebuild_from_top), self, G_CONNECT_SWAPPED);
}
