#include "render/array/page.h"

#include "render/array/pen.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <zlib.h>

#define PNG_HEADER_SIZE 33

static bool
check_cairo (cairo_status_t status, GError **error)
{
  if (status != CAIRO_STATUS_SUCCESS && (error == NULL || *error == NULL))
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "cannot draw: %s",
                 cairo_status_to_string (status));
  return status == CAIRO_STATUS_SUCCESS;
}

static bool
draw_page (cairo_surface_t *surface, const TsPage *page, double scale, GError **error)
{
  cairo_t *cr = cairo_create (surface);

  if (!page->clear) {
    cairo_set_source_rgb (cr, 1, 1, 1);
    cairo_paint (cr);
  }

  cairo_scale (cr, scale, scale);

  bool drawn = page->draw (cr, page->data, error) && check_cairo (cairo_status (cr), error);
  cairo_destroy (cr);
  return drawn;
}

static double
get_resolution (const TsPage *page)
{
  return page->resolution > 0 ? page->resolution : 1;
}

int
ts_page_count_pixels (const TsPage *page, double length)
{
  return (int) MAX (length * get_resolution (page) + (page->dpi > 0 ? 0.5 : 0), 1);
}

cairo_surface_t *
ts_page_to_image (const TsPage *page, GError **error)
{
  double scale = get_resolution (page);
  cairo_surface_t *image =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, ts_page_count_pixels (page, page->width),
                                  ts_page_count_pixels (page, page->height));

  cairo_surface_set_device_scale (image, scale, scale);
  if (draw_page (image, page, 1, error))
    return image;
  cairo_surface_destroy (image);
  return NULL;
}

typedef struct {
  const TsPage *page;
  const char *name; /* in lower case */
  GError *error;
  GString *bytes; /* that Cairo has written */
} Writer;

static cairo_status_t
write_bytes (void *data, const unsigned char *bytes, unsigned int size)
{
  Writer *writer = data;

  g_string_append_len (writer->bytes, (const char *) bytes, size);
  return CAIRO_STATUS_SUCCESS;
}

/* Cairo does not write the chunk that gives a PNG its pixels to a metre. */
static void
insert_density (GString *png, double dpi)
{
  uint32_t per_metre = GUINT32_TO_BE ((uint32_t) MIN (dpi / 0.0254 + 0.5, G_MAXINT32));
  uint8_t chunk[21] = { 0, 0, 0, 9, 'p', 'H', 'Y', 's', [16] = 1 };

  memcpy (chunk + 8, &per_metre, 4);
  memcpy (chunk + 12, &per_metre, 4);

  uint32_t sum = GUINT32_TO_BE ((uint32_t) crc32 (0, chunk + 4, 13));
  memcpy (chunk + 17, &sum, 4);
  g_string_insert_len (png, PNG_HEADER_SIZE, (const char *) chunk, sizeof chunk);
}

static void
write_png (Writer *writer)
{
  cairo_surface_t *image = ts_page_to_image (writer->page, &writer->error);

  if (image == NULL)
    return;
  if (check_cairo (cairo_surface_write_to_png_stream (image, write_bytes, writer), &writer->error)
      && writer->page->dpi > 0)
    insert_density (writer->bytes, writer->page->dpi);
  cairo_surface_destroy (image);
}

static void
write_vectors (Writer *writer, bool pdf)
{
  const TsPage *page = writer->page;
  double points = page->dpi > 0 ? get_resolution (page) * 72 / page->dpi : 1;
  cairo_surface_t *surface =
      (pdf ? cairo_pdf_surface_create_for_stream : cairo_svg_surface_create_for_stream) (
          write_bytes, writer, page->width * points, page->height * points);
  g_autoptr (GString) texts = g_string_new (NULL);

  if (!pdf) {
    cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PT);
    cairo_surface_set_user_data (surface, &ts_svg_text_key, texts, NULL);
  }
  draw_page (surface, page, points, &writer->error);
  cairo_surface_finish (surface);
  check_cairo (cairo_surface_status (surface), &writer->error);
  cairo_surface_destroy (surface);

  const char *end = !pdf ? g_strrstr (writer->bytes->str, "</svg>") : NULL;
  if (end != NULL)
    g_string_insert (writer->bytes, end - writer->bytes->str, texts->str);
}

static bool
produce (TsSinkFunc sink, gpointer sink_data, gpointer data, GError **error)
{
  Writer *writer = data;
  g_autoptr (GString) bytes = writer->bytes = g_string_new (NULL);

  if (g_str_has_suffix (writer->name, ".png"))
    write_png (writer);
  else if (g_str_has_suffix (writer->name, ".svg") || g_str_has_suffix (writer->name, ".pdf"))
    write_vectors (writer, g_str_has_suffix (writer->name, ".pdf"));
  else
    g_set_error_literal (&writer->error, TS_ERROR, TS_ERROR_ARGUMENT,
                         "the name must end in .png, .svg or .pdf");
  if (writer->error == NULL)
    return sink (bytes->str, bytes->len, sink_data, error);
  g_propagate_error (error, writer->error);
  return false;
}

bool
ts_page_save (const TsPage *page, const char *path, GError **error)
{
  g_autofree char *name = g_ascii_strdown (path, -1);

  return ts_replace_file (path, produce, &(Writer){ page, name }, error);
}
