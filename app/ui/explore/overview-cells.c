#include "ui/explore/overview-cells.h"

#include "render/array/pen.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define INDENT 14
#define BAR 3

char *
ts_format_count (double count)
{
  static const char *const units[] = { "k", "M", "G", "T" };
  size_t unit = 0;

  if (count < 10000)
    return g_strdup_printf ("%.0f", count);
  for (count /= 1000; count >= 999.5 && unit + 1 < G_N_ELEMENTS (units); count /= 1000)
    unit++;
  return g_strdup_printf ("%.3g %s", count, units[unit]);
}

static void
draw_histogram (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const float *bins = data;
  g_auto (TsPen) pen =
      ts_pen_make (cr, NULL, adw_style_manager_get_dark (adw_style_manager_get_default ()));

  ts_pen_use_colour (&pen, ts_pen_get_series_colour (&pen, 0), 0.85);
  for (int i = 0; i < TS_OVERVIEW_BINS; i++) {
    double bar = ceil ((double) bins[i] * (height - 4));

    cairo_rectangle (cr, i * BAR, height - 2 - bar, BAR, bar);
  }
  cairo_fill (cr);
}

static GtkWidget *
new_name_cell (void)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_IMAGE, "accessible-role",
                                               GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                "single-line-mode", TRUE, "hexpand", TRUE, "width-chars", 16,
                                "max-width-chars", 16, NULL));
  return box;
}

GtkWidget *
ts_overview_cell_new (const char *key)
{
  if (g_str_equal (key, "name"))
    return new_name_cell ();
  if (!g_str_equal (key, "histogram"))
    return g_object_new (GTK_TYPE_LABEL, "xalign",
                         g_str_equal (key, "dtype") || g_str_equal (key, "shape") ? 0.0 : 1.0,
                         NULL);

  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", BAR * TS_OVERVIEW_BINS,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  float *bins = g_new0 (float, TS_OVERVIEW_BINS);

  g_object_set_data (G_OBJECT (area), "bins", bins);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw_histogram, bins, g_free);
  return area;
}

static void
show_name (GtkWidget *box, const TsOverviewCell *cell)
{
  const TsOverviewRow *row = cell->row;
  GtkWidget *icon = gtk_widget_get_first_child (box), *label = gtk_widget_get_last_child (box);
  bool names_weight = row->weight && (!cell->is_in_tree || !row->parent->weight);
  g_autofree char *owner =
      names_weight ? g_strdup_printf (_ ("  of %s"), row->weight->name) : g_strdup ("");
  g_autofree char *markup = g_markup_printf_escaped (
      row->children ? "<b>%s</b><span alpha='60%%'>%s</span>" : "%s<span alpha='60%%'>%s</span>",
      cell->is_in_tree || row->weight ? row->label : row->name, owner);
  g_autofree char *tip =
      g_strconcat (row->name, owner, row->problem ? "\n" : NULL, row->problem, NULL);

  gtk_widget_set_margin_start (box, cell->is_in_tree ? INDENT * row->depth : 0);
  gtk_widget_set_visible (icon, cell->is_in_tree || row->problem);
  gtk_image_set_from_icon_name (GTK_IMAGE (icon), row->problem      ? "dialog-warning-symbolic"
                                                  : !row->children  ? NULL
                                                  : cell->is_folded ? "pan-end-symbolic"
                                                                    : "pan-down-symbolic");
  gtk_label_set_markup (GTK_LABEL (label), markup);
  gtk_widget_set_css_classes (label, (const char *[]){ row->figures.bad ? "error" : NULL, NULL });
  gtk_widget_set_tooltip_text (box, tip);
}

static char *
describe_shape (const TsOverviewRow *row)
{
  GString *text = g_string_new (NULL);

  if (row->children)
    g_string_printf (text, ngettext ("%u tensor", "%u tensors", row->n_tensors), row->n_tensors);
  for (int axis = 0; axis < row->shape.n; axis++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, axis ? "×" : "", row->shape.v[axis]);
  return g_string_free (text, FALSE);
}

static char *
describe (const char *key, const TsOverviewCell *cell)
{
  double number = ts_overview_row_get_number (cell->row, key, cell->place);
  char text[TS_NUMBER_TEXT_SIZE];

  if (g_str_equal (key, "dtype"))
    return g_strdup (cell->row->type_name ?: "");
  if (g_str_equal (key, "shape"))
    return describe_shape (cell->row);
  if (isnan (number))
    return g_strdup ("");
  if (g_str_equal (key, "size") || g_str_equal (key, "bad"))
    return ts_format_count (number);
  if (number != 0 && (g_str_equal (key, "zeros") || g_str_equal (key, "drift")))
    return number < 0.001 ? g_strdup ("<0.1%")
                          : g_strconcat (ts_print_number (text, 100 * number, 3), "%", NULL);
  return g_strdup (ts_print_number (text, number, 3));
}

void
ts_overview_cell_show (GtkWidget *widget, const char *key, const TsOverviewCell *cell)
{
  const TsFigures *figures = &cell->row->figures;

  if (GTK_IS_BOX (widget)) {
    show_name (widget, cell);
  } else if (GTK_IS_DRAWING_AREA (widget)) {
    float *bins = g_object_get_data (G_OBJECT (widget), "bins");

    for (int i = 0; i < TS_OVERVIEW_BINS; i++)
      bins[i] = figures->n_finite > 1 ? figures->bins[i] : 0;
    gtk_widget_queue_draw (widget);
  } else {
    g_autofree char *text = describe (key, cell);
    bool is_dim =
        g_str_equal (text, "0") || g_str_equal (key, "dtype") || g_str_equal (key, "shape");

    gtk_label_set_text (GTK_LABEL (widget), text);
    gtk_widget_set_css_classes (widget, (const char *[]){ is_dim                     ? "dim-label"
                                                          : g_str_equal (key, "bad") ? "error"
                                                                                     : NULL,
                                                          NULL });
  }
}
