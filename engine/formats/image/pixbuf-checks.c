/* gdk-pixbuf turns any picture into one frame of 8-bit RGB without a word. These checks read the
 * headers first, and refuse a file of which that would lose something. */
#include "formats/image/image.h"
#include "formats/image/tiff/tags.h"

static bool
inspect_jpeg (TsPixbufInput *input, const uint8_t *bytes, size_t size, GError **error)
{
  bool has_exif = false;

  for (size_t at = 2, length; at + 10 <= size && bytes[at] == 0xFF && bytes[at + 1] != 0xDA;
       at += length) {
    uint8_t marker = bytes[at + 1];

    length = marker == 0xFF ? 1 : 2 + (size_t) (bytes[at + 2] << 8 | bytes[at + 3]);
    if (marker == 0xE1 && !has_exif && length > 10 && memcmp (bytes + at + 4, "Exif", 4) == 0) {
      input->orientation = ts_exif_get_orientation (bytes + at + 4, MIN (length, size - at) - 4);
      has_exif = true;
    }
    if ((marker & 0xF0) == 0xC0 && (marker == 0xC0 || marker % 4 != 0) && bytes[at + 9] == 4)
      return ts_format_error (
          error, "it is a JPEG in CMYK, which would be turned into RGB; save it as TIFF");
  }
  return true;
}

static bool
inspect_webp (TsPixbufInput *input, const uint8_t *bytes, size_t size, GError **error)
{
  int n_frames = 0;

  for (size_t at = 12, length; at + 8 <= size; at += 8 + length + length % 2) {
    length = MIN (ts_read_le (bytes + at + 4, 4), size - at - 8);
    if (memcmp (bytes + at, "EXIF", 4) == 0)
      input->orientation = ts_exif_get_orientation (bytes + at + 8, length);
    n_frames += memcmp (bytes + at, "ANMF", 4) == 0;
  }
  return n_frames < 2 || ts_image_refuse_frames (error);
}

static bool
check_gif (const uint8_t *bytes, size_t size, GError **error)
{
  size_t at = 13 + ((bytes[10] & 0x80) != 0 ? 6 << (bytes[10] & 7) : 0);

  for (int n_frames = 0; at + 11 < size && (bytes[at] == ',' || bytes[at] == '!'); at++) {
    if (bytes[at] == ',' && ++n_frames > 1)
      return ts_image_refuse_frames (error);
    at += bytes[at] == '!' ? 2 : 11 + ((bytes[at + 9] & 0x80) != 0 ? 6 << (bytes[at + 9] & 7) : 0);
    while (at < size && bytes[at] != 0)
      at += 1 + bytes[at];
  }
  return true;
}

/* The header is a letter, a digit, the width, the height and the greatest value. */
static bool
check_pnm (TsFile *file, const uint8_t *bytes, size_t size, GError **error)
{
  g_autofree char *header = g_strndup ((const char *) bytes, MIN (size, 4096));
  char *at = header + 2;
  guint64 number = 0;

  for (int i = 0; i < 3; i++) {
    while (g_ascii_isspace (*at) || *at == '#')
      at += *at == '#' ? strcspn (at, "\r\n") : 1;
    number = g_ascii_strtoull (at, &at, 10);
  }
  if (number > 0 && number < G_MAXUINT8)
    ts_file_warn (file, "its values of 0 to %d are scaled to 0 to 255", (int) number);
  return number <= G_MAXUINT8
         || ts_format_error (error, "it has 16-bit values, which cannot be read without crushing "
                                    "them to 8 bits; save it as PNG");
}

bool
ts_pixbuf_inspect (TsFile *file, TsPixbufInput *input, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (input->contents, &size);

  input->orientation = 1;
  if (g_str_equal (input->type, "avif") || g_str_equal (input->type, "jxl"))
    ts_file_warn (file, "it is read as one frame of 8-bit RGB, whatever its own depth and colours");
  if (size < 13)
    return true;
  if (memcmp (bytes, "\xff\xd8", 2) == 0)
    return inspect_jpeg (input, bytes, size, error);
  if (memcmp (bytes, "RIFF", 4) == 0)
    return inspect_webp (input, bytes, size, error);
  if (memcmp (bytes, "GIF8", 4) == 0)
    return check_gif (bytes, size, error);
  if (bytes[0] == 'P' && bytes[1] != '\0' && strchr ("2356", bytes[1]) != NULL)
    return check_pnm (file, bytes, size, error);
  return true;
}
