#include "ui/view/comparison-table.h"

#include "ui/view/tensor-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

typedef enum {
  COLUMN_NAME,
  COLUMN_RESULT,
  COLUMN_MAX_ABS,
  COLUMN_MAX_REL,
  COLUMN_COSINE,
  COLUMN_SHAPE,
  N_COLUMNS
} Column;

/* An item is a GtkStringObject of the name, with one of these attached. */
typedef struct {
  TsMatch match;
  double keys[N_COLUMNS];
  int64_t mismatched, non_finite, count;
  char *shape, *problem;
} Row;

struct _TsComparisonTable {
  AdwBin parent_instance;

  GListStore *store;
  GtkStringFilter *filter;
  GtkColumnView *view;
};

G_DEFINE_FINAL_TYPE (TsComparisonTable, ts_comparison_table, ADW_TYPE_BIN)

static guint activate_signal;

static void
free_row (gpointer data)
{
  Row *row = data;

  g_free (row->shape);
  g_free (row->problem);
  g_free (row);
}

static char *
describe_members (const TsMember *a, const TsMember *b)
{
  const TsMember *first = a != NULL ? a : b, *second = b != NULL ? b : a;

  g_assert (first != NULL);

  bool one_type = strcmp (first->type_name, second->type_name) == 0;
  bool one_shape = ts_ints_equal (first->shape, second->shape);
  g_autofree char *shape_a = ts_describe_shape (first->shape);
  g_autofree char *shape_b = ts_describe_shape (second->shape);

  return g_strconcat (first->type_name, one_type ? "" : " | ", one_type ? "" : second->type_name,
                      " · ", shape_a, one_shape ? "" : " | ", one_shape ? "" : shape_b, NULL);
}

static gpointer
new_item (const TsComparison *c, guint rank)
{
  const TsDifference *d = &c->difference;
  bool known = ts_comparison_has_figures (c);
  GtkStringObject *item = gtk_string_object_new (c->name);
  Row row = { c->match,
              { 0, rank, known ? d->max_abs : NAN, known ? d->max_rel : NAN,
                known ? d->cosine : NAN, d->count },
              d->mismatched,
              d->non_finite,
              d->count,
              describe_members (c->a, c->b),
              g_strdup (c->problem) };

  g_object_set_data_full (G_OBJECT (item), "row", g_memdup2 (&row, sizeof row), free_row);
  return item;
}

void
ts_comparison_table_set_rows (TsComparisonTable *self, GPtrArray *comparisons)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; comparisons != NULL && i < comparisons->len; i++)
    g_ptr_array_add (items, new_item (comparisons->pdata[i], i));
  g_list_store_splice (self->store, 0, g_list_model_get_n_items (G_LIST_MODEL (self->store)),
                       items->pdata, items->len);
}

void
ts_comparison_table_search (TsComparisonTable *self, const char *text)
{
  gtk_string_filter_set_search (self->filter, text);
}

static const char *
get_name (TsComparisonTable *self, guint position)
{
  g_autoptr (GtkStringObject) item =
      g_list_model_get_item (G_LIST_MODEL (gtk_column_view_get_model (self->view)), position);

  return item != NULL ? gtk_string_object_get_string (item) : NULL;
}

const char *
ts_comparison_table_step (TsComparisonTable *self, const char *name, int step)
{
  for (guint i = 0; name != NULL && get_name (self, i) != NULL; i++)
    if (strcmp (get_name (self, i), name) == 0)
      return get_name (self, i + step);
  return NULL;
}

static char *
describe_result (const Row *row)
{
  static const char *const words[] = {
    [TS_MATCH_OTHER_SHAPE] = N_ ("Shapes differ"), [TS_MATCH_UNREADABLE] = N_ ("Cannot be read"),
    [TS_MATCH_ONLY_IN_A] = N_ ("Only in A"),       [TS_MATCH_ONLY_IN_B] = N_ ("Only in B"),
    [TS_MATCH_CLOSE] = N_ ("Within tolerance"),    [TS_MATCH_EQUAL] = N_ ("Equal"),
  };

  if (row->match != TS_MATCH_DIFFERENT)
    return g_strdup (_ (words[row->match]));
  if (row->non_finite > 0)
    return g_strdup_printf (_ ("%'lld of %'lld, %'lld not finite"), (long long) row->mismatched,
                            (long long) row->count, (long long) row->non_finite);
  return g_strdup_printf (_ ("%'lld of %'lld"), (long long) row->mismatched,
                          (long long) row->count);
}

static void
setup_cell (GtkSignalListItemFactory *factory, GtkListItem *item, gpointer data)
{
  Column column = GPOINTER_TO_INT (data);
  GtkLabel *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);

  if (column == COLUMN_NAME || column == COLUMN_SHAPE) {
    gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_MIDDLE);
    gtk_label_set_width_chars (label, 14);
  }
  gtk_list_item_set_child (item, GTK_WIDGET (label));
}

static void
bind_cell (GtkSignalListItemFactory *factory, GtkListItem *item, gpointer data)
{
  Column column = GPOINTER_TO_INT (data);
  GtkWidget *label = gtk_list_item_get_child (item);
  const Row *row = g_object_get_data (gtk_list_item_get_item (item), "row");
  g_autofree char *result = column == COLUMN_RESULT ? describe_result (row) : NULL;
  char number[TS_NUMBER_TEXT_SIZE];
  const char *text =
      column == COLUMN_NAME     ? gtk_string_object_get_string (gtk_list_item_get_item (item))
      : column == COLUMN_RESULT ? result
      : column == COLUMN_SHAPE  ? row->shape
      : isnan (row->keys[column])
          ? "–"
          : ts_print_number (number, row->keys[column], column == COLUMN_COSINE ? 7 : 3);
  const char *style = column == COLUMN_SHAPE             ? "dim-label"
                      : column != COLUMN_RESULT          ? NULL
                      : row->match == TS_MATCH_DIFFERENT ? "error"
                      : row->match < TS_MATCH_CLOSE      ? "warning"
                                                         : "dim-label";

  gtk_label_set_text (GTK_LABEL (label), text);
  gtk_widget_set_tooltip_text (label, column == COLUMN_RESULT ? row->problem
                                      : column == COLUMN_NAME || column == COLUMN_SHAPE ? text
                                                                                        : NULL);
  gtk_widget_set_css_classes (label, (const char *[]){ "numeric", style, NULL });
}

static int
compare_items (gconstpointer a, gconstpointer b, gpointer data)
{
  Column column = GPOINTER_TO_INT (data);

  if (column == COLUMN_NAME)
    return CLAMP (strverscmp (gtk_string_object_get_string ((gpointer) a),
                              gtk_string_object_get_string ((gpointer) b)),
                  -1, 1);

  /* The first click puts the worst on top. */
  double sign = column == COLUMN_RESULT || column == COLUMN_COSINE ? 1 : -1;
  double x =
      fmin (sign * ((Row *) g_object_get_data ((gpointer) a, "row"))->keys[column], INFINITY);
  double y =
      fmin (sign * ((Row *) g_object_get_data ((gpointer) b, "row"))->keys[column], INFINITY);
  return (x > y) - (x < y);
}

static void
add_column (TsComparisonTable *self, Column which, const char *title)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (title, factory);
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new (compare_items, GINT_TO_POINTER (which), NULL));

  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), GINT_TO_POINTER (which));
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), GINT_TO_POINTER (which));
  gtk_column_view_column_set_sorter (column, sorter);
  gtk_column_view_column_set_expand (column, TRUE);
  gtk_column_view_append_column (self->view, column);
}

static void
on_activate (TsComparisonTable *self, guint position)
{
  g_signal_emit (self, activate_signal, 0, get_name (self, position));
}

static void
ts_comparison_table_class_init (TsComparisonTableClass *klass)
{
  activate_signal = g_signal_new ("activate", TS_TYPE_COMPARISON_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ts_comparison_table_init (TsComparisonTable *self)
{
  const char *titles[N_COLUMNS] = {
    _ ("Name"),         _ ("Out of Tolerance"), _ ("Max Absolute"),
    _ ("Max Relative"), _ ("Cosine"),           _ ("Type and Shape")
  };

  self->store = g_list_store_new (GTK_TYPE_STRING_OBJECT);
  self->filter =
      gtk_string_filter_new (gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, NULL, "string"));
  self->view = g_object_new (GTK_TYPE_COLUMN_VIEW, "single-click-activate", TRUE, "reorderable",
                             FALSE, NULL);

  GtkFilterListModel *found =
      gtk_filter_list_model_new (G_LIST_MODEL (self->store), GTK_FILTER (self->filter));
  GtkSortListModel *sorted = gtk_sort_list_model_new (
      G_LIST_MODEL (found), g_object_ref (gtk_column_view_get_sorter (self->view)));
  g_autoptr (GtkNoSelection) rows = gtk_no_selection_new (G_LIST_MODEL (sorted));

  gtk_column_view_set_model (self->view, GTK_SELECTION_MODEL (rows));
  for (Column column = 0; column < N_COLUMNS; column++)
    add_column (self, column, titles[column]);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                   "vexpand", TRUE, NULL));
}
