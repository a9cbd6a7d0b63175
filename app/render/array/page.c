#include "render/array/page.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

static bool
check_cairo (cairo_status_t status, GError **error)
{
  if (status != CAIRO_STATUS_SUCCESS && (error == NULL || *error == NULL))
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "cannot draw: %s",
                 cairo_status_to_string (status));
  return status == CAIRO_STATUS_SUCCESS;
}

static bool
draw_page (cairo_surface_t *surface, const TsPage *page, GError **error)
{
  cairo_t *cr = cairo_create (surface);

  if (!page->clear) {
    cairo_set_source_rgb (cr, 1, 1, 1);
    cairo_paint (cr);
  }

  bool drawn = page->draw (cr, page->data, error) && check_cairo (cairo_status (cr), error);
  cairo_destroy (cr);
  return drawn;
}

cairo_surface_t *
ts_page_to_image (const TsPage *page, GError **error)
{
  double scale = MAX (page->resolution, 1);
  cairo_surface_t *image = cairo_image_surface_create (
      CAIRO_FORMAT_ARGB32, (int) (page->width * scale), (int) (page->height * scale));

  cairo_surface_set_device_scale (image, scale, scale);
  if (draw_page (image, page, error))
    return image;
  cairo_surface_destroy (image);
  return NULL;
}

typedef struct {
  const TsPage *page;
  const char *name; /* in lower case */
  TsSinkFunc sink;
  gpointer sink_data;
  GError *error;
} Writer;

static cairo_status_t
write_bytes (void *data, const unsigned char *bytes, unsigned int size)
{
  Writer *writer = data;

  return writer->error == NULL && writer->sink (bytes, size, writer->sink_data, &writer->error)
             ? CAIRO_STATUS_SUCCESS
             : CAIRO_STATUS_WRITE_ERROR;
}

static void
write_png (Writer *writer)
{
  cairo_surface_t *image = ts_page_to_image (writer->page, &writer->error);

  if (image == NULL)
    return;
  check_cairo (cairo_surface_write_to_png_stream (image, write_bytes, writer), &writer->error);
  cairo_surface_destroy (image);
}

static void
write_vectors (Writer *writer, bool pdf)
{
  const TsPage *page = writer->page;
  cairo_surface_t *surface =
      pdf ? cairo_pdf_surface_create_for_stream (write_bytes, writer, page->width, page->height)
          : cairo_svg_surface_create_for_stream (write_bytes, writer, page->width, page->height);
  g_autoptr (GError) error = NULL;

  if (!draw_page (surface, page, &error) && writer->error == NULL)
    writer->error = g_steal_pointer (&error);
  cairo_surface_finish (surface);
  check_cairo (cairo_surface_status (surface), &writer->error);
  cairo_surface_destroy (surface);
}

static bool
produce (TsSinkFunc sink, gpointer sink_data, gpointer data, GError **error)
{
  Writer *writer = data;

  writer->sink = sink;
  writer->sink_data = sink_data;
  if (g_str_has_suffix (writer->name, ".png"))
    write_png (writer);
  else if (g_str_has_suffix (writer->name, ".svg") || g_str_has_suffix (writer->name, ".pdf"))
    write_vectors (writer, g_str_has_suffix (writer->name, ".pdf"));
  else
    g_set_error_literal (&writer->error, TS_ERROR, TS_ERROR_ARGUMENT,
                         "the name must end in .png, .svg or .pdf");
  if (writer->error == NULL)
    return true;
  g_propagate_error (error, writer->error);
  return false;
}

bool
ts_page_save (const TsPage *page, const char *path, GError **error)
{
  g_autofree char *name = g_ascii_strdown (path, -1);

  return ts_replace_file (path, produce, &(Writer){ page, name }, error);
}
