#include "ui/train/run-name-cell.h"

#include "common/signals.h"
#include "render/array/pen.h"
#include "ui/common/resources.h"

#include <glib/gi18n.h>

#define INDENT 22
#define MOST_CHARACTERS 36

struct _TsRunNameCell {
  GtkBox parent_instance;
  GtkCheckButton *check;
  GtkWidget *button, *swatch, *arrow;
  GtkLabel *name, *status;
  GtkMenuButton *more;
  TsTraining *training;
  TsRunRow *row;
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsRunNameCell, ts_run_name_cell, GTK_TYPE_BOX)

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  TsRunNameCell *self = data;
  TsPen pen = { cr, NULL, adw_style_manager_get_dark (adw_style_manager_get_default ()) };

  ts_pen_use_colour (&pen, ts_pen_get_series_colour (&pen, self->row ? self->row->colour : 0), 1);
  cairo_arc (cr, width / 2.0, height / 2.0, 5, 0, 2 * G_PI);
  cairo_fill (cr);
}

static void
on_toggled (TsRunNameCell *self)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_ref (self->row->runs);

  if (!self->is_updating)
    ts_run_list_set_all_shown (self->training->runs, runs,
                               gtk_check_button_get_active (self->check));
}

static void
on_clicked (TsRunNameCell *self)
{
  g_autofree char *name = ts_run_row_dup_name (self->row);

  self->row->is_expanded = !self->row->is_expanded;
  if (self->row->runs->len > 1)
    g_signal_emit_by_name (self, "expanded");
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "win.train-show-run", "s", name);
}

static void
add_item (GMenu *menu, const char *label, const char *action, const char *name)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target (item, action, "s", name);
  g_menu_append_item (menu, item);
}

static void
make_menu (GtkMenuButton *button, gpointer data)
{
  TsRunRow *row = TS_RUN_NAME_CELL (data)->row;
  g_autofree char *name = ts_run_dup_name (row->runs->pdata[0]);
  g_autoptr (GMenu) menu = g_menu_new ();

  if (row->runs->len == 1) {
    add_item (menu, _ ("_Rename…"), "win.train-rename-run", name);
    add_item (menu, _ ("_Delete"), "win.train-delete-run", name);
  } else {
    add_item (menu, _ ("_Delete All Its Seeds"), "win.train-delete-group", name);
  }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

/* Returns the first failure, or NULL. */
static char *
show_status (TsRunNameCell *self)
{
  const GPtrArray *runs = self->row->runs;
  guint n_failed = 0, n_queued = 0;
  char *first = NULL;

  for (guint i = 0; i < runs->len; i++) {
    g_autofree char *failure = ts_run_dup_failure (runs->pdata[i]);

    n_failed += failure != NULL;
    n_queued += ts_run_is_queued (runs->pdata[i]);
    first = first ?: g_steal_pointer (&failure);
  }

  g_autofree char *text = runs->len == 1 ? g_strdup (n_failed   ? _ ("failed")
                                                     : n_queued ? _ ("queued")
                                                                : "")
                          : n_failed ? g_strdup_printf (_ ("%u of %u failed"), n_failed, runs->len)
                          : n_queued ? g_strdup_printf (_ ("%u of %u queued"), n_queued, runs->len)
                                     : g_strdup_printf (_ ("%u seeds"), runs->len);
  gtk_label_set_text (self->status, text);
  gtk_widget_set_css_classes (
      GTK_WIDGET (self->status),
      (const char *[]){ "caption", n_failed ? "error" : "dim-label", NULL });
  return first;
}

void
ts_run_name_cell_show (TsRunNameCell *self, TsRunRow *row)
{
  g_set_object (&self->row, row);

  g_autofree char *name = ts_run_row_dup_name (row);
  g_autofree char *failure = show_status (self);
  g_autofree char *spoken = g_strjoin (": ", name, failure, NULL);
  g_autofree char *overlay = g_strdup_printf (_ ("Draw %s in the Charts"), name);
  bool is_group = row->runs->len > 1;
  guint n_shown = 0;

  for (guint i = 0; i < row->runs->len; i++)
    n_shown += ts_run_list_is_shown (self->training->runs, row->runs->pdata[i]);
  self->is_updating = true;
  gtk_check_button_set_active (self->check, n_shown == row->runs->len);
  gtk_check_button_set_inconsistent (self->check, n_shown > 0 && n_shown < row->runs->len);
  self->is_updating = false;

  gtk_label_set_text (self->name, name);
  gtk_label_set_width_chars (self->name,
                             g_utf8_strlen (name, -1) > MOST_CHARACTERS ? MOST_CHARACTERS : -1);
  gtk_label_set_ellipsize (self->name, g_utf8_strlen (name, -1) > MOST_CHARACTERS
                                           ? PANGO_ELLIPSIZE_MIDDLE
                                           : PANGO_ELLIPSIZE_NONE);
  gtk_widget_set_margin_start (GTK_WIDGET (self), row->is_member ? INDENT : 0);
  gtk_widget_set_visible (self->arrow, is_group);
  gtk_image_set_from_icon_name (GTK_IMAGE (self->arrow),
                                row->is_expanded ? "pan-down-symbolic" : "pan-end-symbolic");
  gtk_button_set_has_frame (
      GTK_BUTTON (self->button),
      !(is_group && row->is_expanded)
          && g_ptr_array_find (row->runs, ts_transport_get_run (self->training->transport), NULL));
  gtk_widget_set_tooltip_text (self->button, failure
                                                 ?: g_utf8_strlen (name, -1) > MOST_CHARACTERS
                                                    ? name
                                                    : NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  spoken, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->check), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  overlay, -1);
  gtk_widget_queue_draw (self->swatch);
}

GtkWidget *
ts_run_name_cell_new (TsTraining *training)
{
  TsRunNameCell *self = g_object_new (TS_TYPE_RUN_NAME_CELL, NULL);

  self->training = training;
  return GTK_WIDGET (self);
}

static void
ts_run_name_cell_finalize (GObject *object)
{
  g_clear_object (&TS_RUN_NAME_CELL (object)->row);
  G_OBJECT_CLASS (ts_run_name_cell_parent_class)->finalize (object);
}

static void
ts_run_name_cell_class_init (TsRunNameCellClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_run_name_cell_finalize;
  ts_add_signals (TS_TYPE_RUN_NAME_CELL, "expanded");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/train/run-name-cell.ui");
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, check);
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, button);
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, swatch);
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, arrow);
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, name);
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, status);
  gtk_widget_class_bind_template_child (widget_class, TsRunNameCell, more);
}

static void
ts_run_name_cell_init (TsRunNameCell *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->swatch), draw_swatch, self, NULL);
  gtk_menu_button_set_create_popup_func (self->more, make_menu, self, NULL);
  g_signal_connect_swapped (self->check, "toggled", G_CALLBACK (on_toggled), self);
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (on_clicked), self);
}
