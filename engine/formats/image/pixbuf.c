/* JPEG and gdk-pixbuf's other formats, which it gives as 8-bit RGB or RGBA. */
#include "formats/image/image.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

#define CHUNK 4096

static bool
is_jpeg (const uint8_t *bytes, size_t size)
{
  return size >= 11 && memcmp (bytes, "\xff\xd8\xff", 3) == 0
         && (memcmp (bytes + 6, "JFIF", 4) == 0 || memcmp (bytes + 6, "Exif", 4) == 0);
}

static const char *
find_type (const char *extension)
{
  g_autoptr (GSList) formats = gdk_pixbuf_get_formats ();

  for (GSList *item = formats; item != NULL; item = item->next) {
    g_auto (GStrv) extensions = gdk_pixbuf_format_get_extensions (item->data);
    g_autofree char *name = gdk_pixbuf_format_get_name (item->data);

    if (g_strv_contains ((const char *const *) extensions, extension))
      return g_intern_string (name);
  }
  return g_intern_string (extension);
}

static void
on_size_prepared (GdkPixbufLoader *loader, int width, int height, gpointer too_large)
{
  if (*(GError **) too_large == NULL && !ts_image_check_size (width, height, too_large))
    gdk_pixbuf_loader_set_size (loader, 0, 0);
}

/* Unless `whole`, it stops as soon as the size and channels are known. */
static GdkPixbuf *
load (const TsPixbufInput *image, bool whole, const TsMonitor *monitor, GError **error)
{
  size_t size, done = 0;
  const uint8_t *bytes = g_bytes_get_data (image->contents, &size);
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (image->type, error);
  g_autoptr (GError) too_large = NULL;
  g_autoptr (GError) cause = NULL;

  if (loader == NULL)
    return NULL;
  g_signal_connect (loader, "size-prepared", G_CALLBACK (on_size_prepared), &too_large);
  while (done < size && too_large == NULL
         && (whole || gdk_pixbuf_loader_get_pixbuf (loader) == NULL)
         && ts_monitor_update (monitor, (double) done / (double) size, &cause)
         && gdk_pixbuf_loader_write (loader, bytes + done, MIN (CHUNK, size - done), &cause))
    done += CHUNK;
  gdk_pixbuf_loader_close (loader, done >= size && cause == NULL ? &cause : NULL);

  GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf (loader);
  if (too_large != NULL)
    g_propagate_error (error, g_steal_pointer (&too_large));
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  else if (pixbuf == NULL)
    ts_format_error (error, "it holds no image");
  else
    return g_object_ref (pixbuf);
  return NULL;
}

static TsArray *
read_image (gpointer image, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GdkPixbuf) pixbuf = load (image, true, monitor, error);

  if (pixbuf == NULL)
    return NULL;

  int64_t height = gdk_pixbuf_get_height (pixbuf), stride = gdk_pixbuf_get_rowstride (pixbuf);
  void *data;
  g_autoptr (TsArray) pixels = ts_array_allocate (
      TS_UINT8, TS_INTS (height, gdk_pixbuf_get_width (pixbuf), gdk_pixbuf_get_n_channels (pixbuf)),
      &data, error);

  if (pixels == NULL)
    return NULL;
  for (int64_t y = 0; y < height; y++)
    memcpy ((uint8_t *) data + y * pixels->strides[0], gdk_pixbuf_read_pixels (pixbuf) + y * stride,
            pixels->strides[0]);
  return ts_image_from_pixels (pixels, ((TsPixbufInput *) image)->orientation);
}

static void
free_image (gpointer image)
{
  g_bytes_unref (((TsPixbufInput *) image)->contents);
  g_free (image);
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autofree char *extension = ts_path_dup_extension (ts_file_get_listed_name (file));
  bool jpeg = is_jpeg (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents));
  TsPixbufInput image = { jpeg ? "jpeg" : find_type (extension), contents };
  bool is_whole = ts_pixbuf_inspect (file, &image, error);
  g_autoptr (GdkPixbuf) pixbuf = is_whole ? load (&image, false, monitor, error) : NULL;

  if (pixbuf == NULL)
    return false;

  int64_t shape[] = { gdk_pixbuf_get_n_channels (pixbuf), gdk_pixbuf_get_height (pixbuf),
                      gdk_pixbuf_get_width (pixbuf) };
  TsMember member = { .dtype = TS_UINT8, .shape = { shape, 3 } };

  ts_image_turn_shape (shape, image.orientation);
  g_bytes_ref (contents);
  ts_file_add_member (file, &member, read_image, g_memdup2 (&image, sizeof image), free_image);
  return true;
}

static gboolean
write_bytes (const char *bytes, gsize size, GError **error, gpointer output)
{
  return ts_output_write (output, bytes, size, error);
}

bool
ts_pixbuf_write (TsOutput *output, TsArray *pixels, GError **error)
{
  bool jpeg = g_str_has_prefix (output->extension, "jp");
  bool tiff = g_str_has_prefix (output->extension, "tif");
  int64_t channels = pixels->shape[2], out_channels = channels % 2 == 0 ? 4 : 3;
  uint8_t *rgb;

  if (output->exact && (jpeg || channels != out_channels))
    return ts_format_error (error, "a .%s file would change the %s; use .png", output->extension,
                            jpeg ? "values" : "number of channels");
  if (out_channels == 4 && !tiff)
    return ts_format_error (error, "a .%s file has no alpha channel; use .png", output->extension);

  g_autoptr (TsArray) colours = ts_array_allocate (
      TS_UINT8, TS_INTS (pixels->shape[0], pixels->shape[1], out_channels), (void **) &rgb, error);
  if (colours == NULL)
    return false;
  for (int64_t i = 0; i < pixels->shape[0] * pixels->shape[1]; i++)
    for (int64_t c = 0; c < out_channels; c++)
      rgb[i * out_channels + c] = pixels->data[i * channels + (channels > 2 ? c : c / 3)];

  g_autoptr (GdkPixbuf) pixbuf = gdk_pixbuf_new_from_data (
      rgb, GDK_COLORSPACE_RGB, out_channels == 4, 8, (int) pixels->shape[1], (int) pixels->shape[0],
      (int) colours->strides[0], NULL, NULL);
  return gdk_pixbuf_save_to_callback (pixbuf, write_bytes, output, find_type (output->extension),
                                      error, jpeg ? "quality" : NULL, "100", NULL);
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  g_autoptr (TsArray) pixels = ts_image_to_pixels (arrays[0], false, output->exact, error);

  return pixels != NULL && ts_pixbuf_write (output, pixels, error);
}

const TsFormat ts_pixbuf_format = { "image", "jpg jpeg bmp", is_jpeg, list, write_file };
const TsFormat ts_pixbuf_read_only_format = { "image",
                                              "gif ico pbm pgm pnm ppm tga webp avif jxl xbm xpm",
                                              NULL, list };
