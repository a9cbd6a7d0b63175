#include "ui/view/attribute-list.h"

#include "common/signals.h"
#include "document/attributes.h"
#include "ui/view/view-model.h"

#include <glib/gi18n.h>

#define SEARCH_FROM_ROWS 12

struct _TsAttributeList {
  GtkBox parent_instance;

  GtkWidget *search, *empty;
  GtkListView *list;
  GListStore *rows;
  TsFile *file;
  TsLabels *labels;
  bool is_stale;
};

G_DEFINE_FINAL_TYPE (TsAttributeList, ts_attribute_list, GTK_TYPE_BOX)

static void
update_rows (TsAttributeList *self)
{
  if (!self->is_stale || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  const char *query = gtk_editable_get_text (GTK_EDITABLE (self->search));
  g_autoptr (GPtrArray) rows = self->file != NULL
                                   ? ts_list_attributes (self->file, self->labels, query)
                                   : g_ptr_array_new ();

  self->is_stale = false;
  g_list_store_splice (self->rows, 0, g_list_model_get_n_items (G_LIST_MODEL (self->rows)),
                       rows->pdata, rows->len);
  gtk_widget_set_visible (self->search, *query != '\0' || rows->len >= SEARCH_FROM_ROWS);
  gtk_widget_set_visible (self->empty, *query != '\0' && rows->len == 0);
}

static void
renew (TsAttributeList *self)
{
  self->is_stale = true;
  update_rows (self);
}

void
ts_attribute_list_show (TsAttributeList *self, TsFile *file, TsLabels *labels)
{
  g_autoptr (TsFile) old_file = self->file;
  g_autoptr (TsLabels) old_labels = self->labels;

  self->file = file != NULL ? ts_file_ref (file) : NULL;
  self->labels = ts_labels_ref (labels);
  if (file != old_file || labels != old_labels)
    renew (self);
}

static void
copy_value (GtkWidget *widget, const TsAttribute *row)
{
  g_autofree char *text = row != NULL && row->value != NULL ? ts_attribute_dup_text (row) : NULL;

  if (text == NULL)
    return;

  g_autofree char *news = g_strdup_printf (_ ("Copied “%.80s”"), row->name);
  g_autofree char *valid = g_utf8_make_valid (news, -1);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  g_signal_emit_by_name (gtk_widget_get_ancestor (widget, TS_TYPE_ATTRIBUTE_LIST), "message",
                         valid);
}

static void
on_copy (GtkWidget *button, GtkListItem *item)
{
  copy_value (button, gtk_list_item_get_item (item));
}

static void
on_activated (TsAttributeList *self, guint position)
{
  g_autoptr (TsAttribute) row = g_list_model_get_item (G_LIST_MODEL (self->rows), position);

  copy_value (GTK_WIDGET (self), row);
}

static void
set_up_item (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *grid = gtk_grid_new ();
  GtkWidget *name = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, "single-line-mode", TRUE, NULL);
  GtkWidget *value =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "lines", 4, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *copy = g_object_new (GTK_TYPE_BUTTON, "icon-name", "edit-copy-symbolic", "has-frame",
                                  FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                  _ ("Copy the Value"), "can-focus", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (copy), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Copy the Value"), -1);
  g_signal_connect_object (copy, "clicked", G_CALLBACK (on_copy), item, 0);
  gtk_grid_attach (GTK_GRID (grid), name, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), value, 0, 1, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), copy, 1, 0, 1, 2);
  gtk_list_item_set_child (item, grid);
}

static void
bind_item (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  const TsAttribute *row = gtk_list_item_get_item (item);
  GtkGrid *grid = GTK_GRID (gtk_list_item_get_child (item));
  GtkWidget *name = gtk_grid_get_child_at (grid, 0, 0), *value = gtk_grid_get_child_at (grid, 0, 1);
  g_autofree char *text = row->value != NULL ? ts_attribute_dup_summary (row) : NULL;
  g_autofree char *title =
      g_utf8_substring (row->name, 0, MIN (g_utf8_strlen (row->name, -1), 200));

  gtk_label_set_text (GTK_LABEL (name), title);
  gtk_widget_set_tooltip_text (name, text != NULL && strlen (title) > 28 ? title : NULL);
  gtk_widget_set_css_classes (name, text != NULL ? (const char *[]){ "caption", "dim-label", NULL }
                                                 : (const char *[]){ "heading", NULL });
  gtk_label_set_text (GTK_LABEL (value), text ?: "");
  gtk_widget_set_visible (value, text != NULL);
  gtk_widget_set_visible (gtk_grid_get_child_at (grid, 1, 0), text != NULL);
  gtk_list_item_set_activatable (item, text != NULL);
}

static void
ts_attribute_list_finalize (GObject *object)
{
  TsAttributeList *self = TS_ATTRIBUTE_LIST (object);

  g_object_unref (self->rows);
  g_clear_pointer (&self->file, ts_file_unref);
  ts_labels_unref (self->labels);
  G_OBJECT_CLASS (ts_attribute_list_parent_class)->finalize (object);
}

static void
ts_attribute_list_class_init (TsAttributeListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_attribute_list_finalize;
  ts_add_text_signal (TS_TYPE_ATTRIBUTE_LIST, "message");
  gtk_widget_class_set_css_name (widget_class, "attributelist");
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "attribute-list.ui");
  gtk_widget_class_bind_template_child (widget_class, TsAttributeList, search);
  gtk_widget_class_bind_template_child (widget_class, TsAttributeList, empty);
  gtk_widget_class_bind_template_child (widget_class, TsAttributeList, list);
  gtk_widget_class_bind_template_callback (widget_class, update_rows);
  gtk_widget_class_bind_template_callback (widget_class, renew);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, set_up_item);
  gtk_widget_class_bind_template_callback (widget_class, bind_item);
}

static void
ts_attribute_list_init (TsAttributeList *self)
{
  self->rows = g_list_store_new (TS_TYPE_ATTRIBUTE);
  gtk_widget_init_template (GTK_WIDGET (self));

  g_autoptr (GtkNoSelection) model =
      gtk_no_selection_new (G_LIST_MODEL (g_object_ref (self->rows)));
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (model));
}
