#include "jobs/later.h"
#include "ui/view/setting-controls.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-dialogs.h"
#include "ui/view/view-export.h"

#include <glib/gi18n.h>
#include <math.h>

#define PREVIEW_PIXELS 1100
#define PREVIEW_MS 60

/* In the order of the list. The last two are only there if a slider is. */
typedef enum { PDF, SVG, PNG, WEBM, FRAMES } Format;

typedef struct {
  TsTensorView *view; /* which closes the dialog when it goes */
  GtkPicture *preview;
  GtkLabel *caption;
  GtkEditable *width, *height;
  AdwComboRow *format, *along;
  GtkWidget *fps;
  int axes[TS_MAX_RANK]; /* that `along` lists */
  TsWorker worker;
} Dialog;

typedef struct {
  TsViewExport figure;
  cairo_surface_t *image;
  double pixels[2], dpi;
} Preview;

static Dialog *
get_dialog (gpointer window)
{
  return g_object_get_data (window, "dialog");
}

/* The same layout as the export's, with as many pixels as the dialog has use for. */
static bool
draw_preview (gpointer data, const TsMonitor *monitor, GError **error)
{
  Preview *p = data;
  TsExport *export = &p->figure.export;
  double resolution = export->resolution;

  export->resolution = PREVIEW_PIXELS / MAX (export->size[0], export->size[1]);
  if (!ts_view_export_prepare (&p->figure, monitor, error)
      || (p->image = ts_export_image (export, monitor, error)) == NULL)
    return false;
  p->dpi = export->dpi;
  p->pixels[0] = export->size[0] * resolution;
  p->pixels[1] =
      (export->size[1] ?: round (cairo_image_surface_get_height (p->image) / export->resolution))
      * resolution;
  return true;
}

static void
on_previewed (gpointer window, gpointer data, const GError *error)
{
  const Dialog *d = get_dialog (window);
  const Preview *p = data;
  g_autoptr (GdkTexture) texture = error == NULL ? ts_texture_new_from_image (p->image) : NULL;
  g_autofree char *text =
      error != NULL ? g_strdup (error->message)
      : p->dpi > 0  ? g_strdup_printf (_ ("%.0f × %.0f mm · %.0f × %.0f pixels"),
                                       p->pixels[0] / p->dpi * 25.4, p->pixels[1] / p->dpi * 25.4,
                                       p->pixels[0], p->pixels[1])
                    : g_strdup_printf (_ ("%.0f × %.0f pixels"), p->pixels[0], p->pixels[1]);

  gtk_picture_set_paintable (d->preview, GDK_PAINTABLE (texture));
  gtk_label_set_text (d->caption, text);
}

static void
free_preview (gpointer data)
{
  Preview *p = data;

  ts_view_export_clear (&p->figure);
  g_clear_pointer (&p->image, cairo_surface_destroy);
  g_free (p);
}

static void
start_preview (gpointer window)
{
  static const TsJobKind work = { draw_preview, on_previewed, free_preview };
  Dialog *d = get_dialog (window);
  g_autoptr (GError) error = NULL;

  if (d->view->model->array == NULL)
    return;

  Preview *p = g_new0 (Preview, 1);
  if (ts_view_export_init (&p->figure, d->view, &error)) {
    ts_worker_start (&d->worker, &work, window, p);
    return;
  }
  ts_worker_cancel (&d->worker);
  on_previewed (window, p, error);
  free_preview (p);
}

static void
on_model_changed (gpointer window, TsChange changes)
{
  if (changes & (TS_CHANGE_SPEC | TS_CHANGE_VIEWPORT))
    ts_call_later (window, start_preview, PREVIEW_MS);
}

/* A height counts only beside a width. */
static void
on_size_typed (gpointer window)
{
  const Dialog *d = get_dialog (window);
  g_autofree char *width =
      g_strstrip (g_strdelimit (g_strdup (gtk_editable_get_text (d->width)), ",", '.'));
  g_autofree char *height =
      g_strstrip (g_strdelimit (g_strdup (gtk_editable_get_text (d->height)), ",", '.'));
  g_autofree char *size = *width != '\0' || *height != '\0'
                              ? g_strconcat (width, *height != '\0' ? "x" : "", height, "mm", NULL)
                              : NULL;
  bool is_valid = ts_view_model_set_setting (d->view->model, TS_SET_SIZE, size, NULL);

  (is_valid ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (GTK_WIDGET (d->width),
                                                                       "error");
}

static void
show_size (const Dialog *d, const char *size)
{
  g_autofree char *numbers =
      size != NULL && g_str_has_suffix (size, "mm") ? g_strndup (size, strlen (size) - 2) : NULL;
  g_auto (GStrv) sides = g_strsplit (numbers ?: "", "x", 2);

  gtk_editable_set_text (d->width, sides[0] ?: "");
  gtk_editable_set_text (d->height, sides[0] != NULL && sides[1] != NULL ? sides[1] : "");
}

static void
on_format (gpointer window)
{
  const Dialog *d = get_dialog (window);
  Format format = adw_combo_row_get_selected (d->format);

  gtk_widget_set_visible (GTK_WIDGET (d->along),
                          format >= WEBM
                              && g_list_model_get_n_items (adw_combo_row_get_model (d->along)) > 1);
  gtk_widget_set_visible (d->fps, format == WEBM);
}

static void
on_save (gpointer window)
{
  static const char *const extensions[] = { "pdf", "svg", "png", "webm", "png" };
  const Dialog *d = get_dialog (window);
  TsTensorView *view = d->view;
  Format format = adw_combo_row_get_selected (d->format);
  int axis = format >= WEBM ? d->axes[adw_combo_row_get_selected (d->along)] : -1;

  gtk_window_destroy (window);
  if (axis >= 0)
    gtk_widget_activate_action (GTK_WIDGET (view), "view.export-movie-as", "(is)", axis,
                                extensions[format]);
  else
    gtk_widget_activate_action (GTK_WIDGET (view), "view.export", "s", extensions[format]);
}

static void
list_sliders (Dialog *d)
{
  const TsViewModel *model = d->view->model;
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  int count = 0;

  for (int axis = 0; axis < model->array->rank; axis++)
    if (model->array->shape[axis] > 1 && ts_view_spec_has_slider (&model->spec, axis)) {
      gtk_string_list_take (names, ts_labels_dup_title (ts_view_model_get_labels (model), axis));
      d->axes[count++] = axis;
    }
  adw_combo_row_set_model (d->along, G_LIST_MODEL (names));
  if (count == 0)
    gtk_string_list_splice (GTK_STRING_LIST (adw_combo_row_get_model (d->format)), WEBM, 2, NULL);
}

void
ts_figure_dialog_show (TsTensorView *view, bool for_movie)
{
  g_autoptr (GtkBuilder) b = gtk_builder_new_from_resource (TS_VIEW_RESOURCES "figure-dialog.ui");
  GObject *window = gtk_builder_get_object (b, "dialog");
  const TsViewKind *kind = view->model->spec.kind;
  Dialog *d = g_new0 (Dialog, 1);

  *d = (Dialog){ view,
                 GTK_PICTURE (gtk_builder_get_object (b, "preview")),
                 GTK_LABEL (gtk_builder_get_object (b, "caption")),
                 GTK_EDITABLE (gtk_builder_get_object (b, "width")),
                 GTK_EDITABLE (gtk_builder_get_object (b, "height")),
                 ADW_COMBO_ROW (gtk_builder_get_object (b, "format")),
                 ADW_COMBO_ROW (gtk_builder_get_object (b, "along")),
                 GTK_WIDGET (gtk_builder_get_object (b, "fps")) };
  g_object_set_data_full (window, "dialog", d, g_free);
  g_object_set (gtk_builder_get_object (b, "x-label"), "visible", !kind->is_table, NULL);
  g_object_set (gtk_builder_get_object (b, "y-label"), "visible", !kind->is_table, NULL);
  g_object_set (gtk_builder_get_object (b, "bar-label"), "visible", ts_view_kind_has_colours (kind),
                NULL);
  list_sliders (d);
  show_size (d, view->model->spec.settings[TS_SET_SIZE]);
  if (for_movie && g_list_model_get_n_items (adw_combo_row_get_model (d->along)) > 0)
    adw_combo_row_set_selected (d->format, WEBM);
  on_format (window);
  g_signal_connect_object (d->format, "notify::selected", G_CALLBACK (on_format), window,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (d->width, "changed", G_CALLBACK (on_size_typed), window,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (d->height, "changed", G_CALLBACK (on_size_typed), window,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_builder_get_object (b, "save"), "clicked", G_CALLBACK (on_save),
                           window, G_CONNECT_SWAPPED);
  ts_view_model_follow (view->model, G_CALLBACK (on_model_changed), window);
  ts_view_dialog_present (view, b);
  start_preview (window);
}
