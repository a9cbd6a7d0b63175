/* PNG at its own depth and channel count, which gdk-pixbuf would not keep. */
#include "formats/image.h"

#include <png.h>

/* libpng reports errors by longjmp, so all that needs freeing lives here. */
typedef struct {
  png_structp png;
  png_infop info;
  GError **error;
  GBytes *contents;
  size_t offset;
  TsOutput *output;
  TsArray *pixels;
} Codec;

static void
on_error (png_structp png, const char *message)
{
  Codec *codec = png_get_error_ptr (png);

  ts_format_error (codec->error, "the PNG data is damaged: %s", message);
  png_longjmp (png, 1);
}

static void
on_warning (png_structp png, const char *message)
{
}

static void
read_bytes (png_structp png, uint8_t *to, size_t size)
{
  Codec *codec = png_get_io_ptr (png);
  const uint8_t *from = g_bytes_get_region (codec->contents, 1, codec->offset, size);

  if (from == NULL)
    png_error (png, "it is truncated");
  memcpy (to, from, size);
  codec->offset += size;
}

/* Fills in the shape as [channels, height, width], and decodes the pixels if `whole`. */
static bool
decode_guarded (Codec *codec, bool whole, int64_t shape[3], TsDType *dtype,
                const TsMonitor *monitor)
{
  png_structp png = codec->png;
  png_infop info = codec->info;
  void *data;

  if (setjmp (png_jmpbuf (png)))
    return false;
  png_set_read_fn (png, codec, read_bytes);
  png_read_info (png, info);
  if (png_get_color_type (png, info) == PNG_COLOR_TYPE_PALETTE)
    png_set_expand (png);
  png_set_packing (png);
  png_set_swap (png);

  int passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);
  shape[0] = png_get_channels (png, info);
  shape[1] = png_get_image_height (png, info);
  shape[2] = png_get_image_width (png, info);
  *dtype = png_get_bit_depth (png, info) == 16 ? TS_UINT16 : TS_UINT8;
  if (!ts_image_check_size (shape[2], shape[1], codec->error))
    return false;
  if (!whole)
    return true;

  codec->pixels =
      ts_array_allocate (*dtype, TS_INTS (shape[1], shape[2], shape[0]), &data, codec->error);
  if (codec->pixels == NULL)
    return false;
  for (int64_t row = 0; row < passes * shape[1]; row++) {
    if (!ts_monitor_update (monitor, (double) row / (double) (passes * shape[1]), codec->error))
      return false;
    png_read_row (png, (uint8_t *) data + row % shape[1] * codec->pixels->strides[0], NULL);
  }
  return true;
}

static bool
decode (GBytes *contents, int64_t shape[3], TsDType *dtype, TsArray **image,
        const TsMonitor *monitor, GError **error)
{
  Codec codec = { .error = error, .contents = contents };

  codec.png = png_create_read_struct (PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
  codec.info = png_create_info_struct (codec.png);

  bool decoded = decode_guarded (&codec, image != NULL, shape, dtype, monitor);
  if (decoded && image != NULL)
    *image = ts_image_from_pixels (codec.pixels);
  g_clear_pointer (&codec.pixels, ts_array_unref);
  png_destroy_read_struct (&codec.png, &codec.info, NULL);
  return decoded;
}

static TsArray *
read_image (gpointer contents, const TsMonitor *monitor, GError **error)
{
  TsArray *image = NULL;
  int64_t shape[3];
  TsDType dtype;

  decode (contents, shape, &dtype, &image, monitor, error);
  return image;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  int64_t shape[3];
  TsMember member = { .shape = { shape, 3 } };

  if (!decode (contents, shape, &member.dtype, NULL, monitor, error))
    return false;
  ts_file_add_member (file, &member, read_image, g_bytes_ref (contents),
                      (GDestroyNotify) g_bytes_unref);
  return true;
}

static void
write_bytes (png_structp png, uint8_t *bytes, size_t size)
{
  Codec *codec = png_get_io_ptr (png);

  if (!ts_output_write (codec->output, bytes, size, codec->error))
    png_longjmp (png, 1);
}

static void
flush_nothing (png_structp png)
{
}

static bool
encode_guarded (Codec *codec)
{
  static const int types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGB_ALPHA };
  const TsArray *pixels = codec->pixels;

  if (setjmp (png_jmpbuf (codec->png)))
    return false;
  png_set_write_fn (codec->png, codec, write_bytes, flush_nothing);
  png_set_IHDR (codec->png, codec->info, pixels->shape[1], pixels->shape[0],
                8 * (int) pixels->item_size, types[pixels->shape[2] - 1], PNG_INTERLACE_NONE,
                PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info (codec->png, codec->info);
  png_set_swap (codec->png);
  for (int64_t y = 0; y < pixels->shape[0]; y++) {
    png_write_row (codec->png, pixels->data + y * pixels->strides[0]);
    if (!ts_output_advance (codec->output, pixels->shape[1] * pixels->shape[2], codec->error))
      return false;
  }
  png_write_end (codec->png, NULL);
  return true;
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  g_autoptr (TsArray) pixels = ts_image_to_pixels (arrays[0], true, error);
  Codec codec = { .error = error, .output = output, .pixels = pixels };

  if (pixels == NULL)
    return false;
  codec.png = png_create_write_struct (PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
  codec.info = png_create_info_struct (codec.png);

  bool encoded = encode_guarded (&codec);
  png_destroy_write_struct (&codec.png, &codec.info);
  return encoded;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 8 && png_sig_cmp (bytes, 0, 8) == 0;
}

const TsFormat ts_png_format = { "PNG", "png", recognise, list, write_file };
