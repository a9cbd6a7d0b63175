#include "ui/sidebar/sidebar-row.h"

#include "render/array/thumbnail.h"
#include "ui/common/resources.h"

#include <adwaita.h>

#define THUMBNAIL_SIZE 28
#define INDENT 10
#define SHORT_NAME 14 /* fits the narrowest sidebar */

/* A larger tensor keeps its icon: reading it would hold up the view. */
#define MAX_THUMBNAIL_ELEMENTS (32 << 20)

struct _TsSidebarRow {
  GtkBox parent;
  GtkImage *picture, *arrow;
  GtkLabel *label, *detail;
  GtkWidget *warning;
  TsRow *row;
  TsJobs *jobs;
  TsJob *drawing;
};

G_DEFINE_FINAL_TYPE (TsSidebarRow, ts_sidebar_row, GTK_TYPE_BOX)

typedef struct {
  TsEntry *entry;
  int size;
  bool is_dark;
  GdkTexture *texture;
} Drawing;

/* An entry never changes, so it keeps its own thumbnails. */
static const char *
get_thumbnail_key (bool is_dark)
{
  return is_dark ? "ts-dark-thumbnail" : "ts-light-thumbnail";
}

static bool
draw_thumbnail (gpointer data, const TsMonitor *monitor, GError **error)
{
  Drawing *drawing = data;
  g_autoptr (TsArray) array = ts_entry_read_array (drawing->entry, monitor, error);
  TsFile *file = ts_entry_get_file (drawing->entry);
  g_autoptr (TsLabels) labels =
      file ? ts_labels_read (file, ts_entry_get_member (drawing->entry), monitor->cancellable)
           : NULL;
  cairo_surface_t *image =
      array ? ts_thumbnail_new (array, labels, drawing->size, drawing->size, drawing->is_dark)
            : NULL;

  if (!image)
    return array != NULL;
  cairo_surface_flush (image);

  size_t stride = cairo_image_surface_get_stride (image);
  g_autoptr (GBytes) pixels =
      g_bytes_new_with_free_func (cairo_image_surface_get_data (image), stride * drawing->size,
                                  (GDestroyNotify) cairo_surface_destroy, image);
  drawing->texture =
      gdk_memory_texture_new (drawing->size, drawing->size, GDK_MEMORY_DEFAULT, pixels, stride);
  return true;
}

static void
show_texture (TsSidebarRow *self, GdkTexture *texture)
{
  gtk_image_set_from_paintable (self->picture, GDK_PAINTABLE (texture));
  gtk_image_set_pixel_size (self->picture, THUMBNAIL_SIZE);
}

static void
finish_thumbnail (gpointer self, gpointer data, const GError *error)
{
  Drawing *drawing = data;

  if (!drawing->texture)
    return;
  g_object_set_data_full (G_OBJECT (drawing->entry), get_thumbnail_key (drawing->is_dark),
                          g_object_ref (drawing->texture), g_object_unref);
  show_texture (self, drawing->texture);
}

static void
free_drawing (gpointer data)
{
  Drawing *drawing = data;

  g_object_unref (drawing->entry);
  g_clear_object (&drawing->texture);
  g_free (drawing);
}

/* A list keeps many more widgets than it shows, so only those on screen ask for a thumbnail. */
static void
update_thumbnail (TsSidebarRow *self)
{
  static const TsJobKind kind = { draw_thumbnail, finish_thumbnail, free_drawing };
  TsEntry *entry = self->row ? self->row->entry : NULL;
  bool is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  GdkTexture *texture =
      entry ? g_object_get_data (G_OBJECT (entry), get_thumbnail_key (is_dark)) : NULL;

  ts_job_abandon (self->drawing);
  if (texture) {
    show_texture (self, texture);
  } else if (entry && gtk_widget_get_mapped (GTK_WIDGET (self))
             && ts_entry_get_size (entry) <= MAX_THUMBNAIL_ELEMENTS) {
    Drawing drawing = { g_object_ref (entry),
                        THUMBNAIL_SIZE * gtk_widget_get_scale_factor (GTK_WIDGET (self)), is_dark };

    ts_job_track (ts_jobs_start (self->jobs, TS_LANE_THUMBNAILS, &kind, self,
                                 g_memdup2 (&drawing, sizeof drawing), NULL),
                  &self->drawing);
  }
}

void
ts_sidebar_row_set_row (TsSidebarRow *self, TsRow *row, TsJobs *jobs)
{
  static const char *const icons[] = {
    [TS_ROW_FILE] = "ts-layers-symbolic",
    [TS_ROW_GROUP] = "folder-symbolic",
    [TS_ROW_TENSOR] = "ts-explore-symbolic",
    [TS_ROW_RUN] = "ts-train-symbolic",
  };
  GtkWidget *widget = GTK_WIDGET (self);

  g_set_object (&self->row, row);
  g_set_object (&self->jobs, jobs);
  ts_job_abandon (self->drawing);
  if (!row)
    return;

  bool is_section = row->kind == TS_ROW_SECTION;
  gtk_widget_set_css_classes (widget, (const char *[]){ is_section ? "section" : "item", NULL });
  gtk_widget_set_margin_start (widget, row->depth * INDENT);
  gtk_widget_set_visible (GTK_WIDGET (self->picture), !is_section);
  gtk_image_set_pixel_size (self->picture, 16);
  gtk_image_set_from_icon_name (self->picture, icons[row->kind]);
  gtk_label_set_text (self->label, row->label);
  gtk_label_set_text (self->detail, row->detail ? row->detail : "");
  gtk_widget_set_visible (GTK_WIDGET (self->detail), row->detail != NULL);
  gtk_widget_set_visible (self->warning, row->warning != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->arrow), row->can_expand);
  gtk_image_set_from_icon_name (self->arrow,
                                row->is_expanded ? "pan-down-symbolic" : "pan-end-symbolic");

  const char *name = row->entry ? ts_entry_get_name (row->entry) : row->label;
  bool is_cut = strlen (name) > SHORT_NAME;
  g_autofree char *path = row->source ? ts_path_dup_display (row->source->path) : NULL;
  gtk_widget_set_tooltip_text (widget, row->warning ? row->warning
                                       : path       ? path
                                       : is_cut     ? name
                                                    : NULL);
  update_thumbnail (self);
}

TsRow *
ts_sidebar_row_get_row (TsSidebarRow *self)
{
  return self->row;
}

static void
ts_sidebar_row_dispose (GObject *object)
{
  ts_sidebar_row_set_row (TS_SIDEBAR_ROW (object), NULL, NULL);
  G_OBJECT_CLASS (ts_sidebar_row_parent_class)->dispose (object);
}

static void
ts_sidebar_row_class_init (TsSidebarRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_sidebar_row_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/sidebar/sidebar-row.ui");
  gtk_widget_class_bind_template_child (widget_class, TsSidebarRow, picture);
  gtk_widget_class_bind_template_child (widget_class, TsSidebarRow, label);
  gtk_widget_class_bind_template_child (widget_class, TsSidebarRow, detail);
  gtk_widget_class_bind_template_child (widget_class, TsSidebarRow, warning);
  gtk_widget_class_bind_template_child (widget_class, TsSidebarRow, arrow);
}

static void
ts_sidebar_row_init (TsSidebarRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_size_request (GTK_WIDGET (self->picture), THUMBNAIL_SIZE, THUMBNAIL_SIZE);
  g_signal_connect (self, "map", G_CALLBACK (update_thumbnail), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (update_thumbnail), self, G_CONNECT_SWAPPED);
}
