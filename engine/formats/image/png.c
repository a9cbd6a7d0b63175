/* PNG at its own depth and channel count, which gdk-pixbuf would not keep. */
#include "formats/image/image.h"
#include "formats/image/tiff/tags.h"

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
  bool wants_indices, has_palette;
} Codec;

typedef struct {
  GBytes *contents;
  int orientation;
  bool wants_indices; /* into the palette, in place of its colours */
} Image;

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
  codec->has_palette = png_get_color_type (png, info) == PNG_COLOR_TYPE_PALETTE;
  if (codec->has_palette && !codec->wants_indices)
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
decode (Codec *codec, bool whole, int64_t shape[3], TsDType *dtype, const TsMonitor *monitor)
{
  codec->png = png_create_read_struct (PNG_LIBPNG_VER_STRING, codec, on_error, on_warning);
  codec->info = png_create_info_struct (codec->png);

  bool decoded = decode_guarded (codec, whole, shape, dtype, monitor);
  png_destroy_read_struct (&codec->png, &codec->info, NULL);
  return decoded;
}

static TsArray *
read_image (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Image *image = data;
  Codec codec = { .error = error,
                  .contents = image->contents,
                  .wants_indices = image->wants_indices };
  int64_t shape[3];
  TsDType dtype;
  bool decoded = decode (&codec, true, shape, &dtype, monitor);
  g_autoptr (TsArray) pixels = codec.pixels;

  return decoded ? ts_image_from_pixels (pixels, image->orientation) : NULL;
}

static Image *
dup_image (Image image)
{
  g_bytes_ref (image.contents);
  return g_memdup2 (&image, sizeof image);
}

static void
free_image (gpointer image)
{
  g_bytes_unref (((Image *) image)->contents);
  g_free (image);
}

/* libpng knows nothing of animation, and reaches Exif data that follows the pixels only by decoding
 * them. */
static bool
read_chunks (Image *image, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (image->contents, &size);

  for (size_t at = 8, length; at + 12 <= size; at += 12 + length) {
    length = MIN (png_get_uint_32 (bytes + at), size - at - 12);
    if (memcmp (bytes + at + 4, "eXIf", 4) == 0)
      image->orientation = ts_exif_get_orientation (bytes + at + 8, length);
    if (memcmp (bytes + at + 4, "fdAT", 4) == 0)
      return ts_image_refuse_frames (error);
  }
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  int64_t shape[3];
  TsMember member = { .shape = { shape, 3 } };
  Codec codec = { .error = error, .contents = contents };
  Image image = { contents, 1 };

  if (!decode (&codec, false, shape, &member.dtype, monitor) || !read_chunks (&image, error))
    return false;
  ts_image_turn_shape (shape, image.orientation);
  ts_file_add_member (file, &member, read_image, dup_image (image), free_image);
  if (!codec.has_palette)
    return true;

  image.wants_indices = true;
  member.name = "indices";
  shape[0] = 1;
  ts_file_add_extra (file, &member, read_image, dup_image (image), free_image);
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
  g_autoptr (TsArray) pixels = ts_image_to_pixels (arrays[0], true, output->exact, error);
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
