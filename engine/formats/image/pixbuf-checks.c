/* gdk-pixbuf turns any picture into one frame of 8-bit RGB without a word. These checks read the
 * headers first, and refuse a file of which that would lose something. */
#include "formats/image/image.h"
#include "formats/image/tiff-tags.h"

#include <inttypes.h>

#define MAX_PREVIEWS 64
#define ADVICE "; save its values with numpy.save"

enum { WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK = 5, YCBCR };
enum { ASSOCIATED_ALPHA = 1 };

static bool
has_more_pages (TsTiffDirectory directory)
{
  size_t size;
  const char *description = (const char *) ts_tiff_find (&directory, TS_TIFF_DESCRIPTION, &size);

  /* ImageJ and tifffile may put a whole stack behind one directory. */
  if (ts_tiff_get (&directory, TS_TIFF_DEPTH, 1) > 1
      || (description != NULL
          && (g_strstr_len (description, (gssize) size, "\"truncated\": true") != NULL
              || (g_strstr_len (description, (gssize) size, "\nimages=") != NULL
                  && g_strstr_len (description, (gssize) size, "\nimages=1\n") == NULL))))
    return true;
  if ((ts_tiff_get (&directory, TS_TIFF_SUBFILE_TYPE, 0) & 1) != 0)
    return true; /* only a preview comes first */
  for (int i = 0; ts_tiff_next (&directory); i++)
    if (i == MAX_PREVIEWS || (ts_tiff_get (&directory, TS_TIFF_SUBFILE_TYPE, 0) & 1) == 0)
      return true;
  return false;
}

static bool
check_tiff (const TsTiffDirectory *d, GError **error)
{
  uint64_t bits = ts_tiff_get (d, TS_TIFF_BITS, 1), samples = ts_tiff_get (d, TS_TIFF_SAMPLES, 1);
  uint64_t format = ts_tiff_get (d, TS_TIFF_SAMPLE_FORMAT, 1);
  uint64_t colours = ts_tiff_get (d, TS_TIFF_PHOTOMETRIC, samples > 2 ? RGB : BLACK_IS_ZERO);

  if (bits > 8 || (format != 1 && format != 4))
    return ts_format_error (error,
                            "it is a TIFF of %" PRIu64 "-bit %s, which cannot be read without "
                            "crushing them to 8 bits" ADVICE,
                            bits,
                            format == 2   ? "signed integers"
                            : format == 3 ? "floats"
                            : format > 4  ? "complex numbers"
                                          : "integers");
  if (has_more_pages (*d))
    return ts_format_error (error, "it is a TIFF of several pages, of which only the first could "
                                   "be read" ADVICE);
  if (colours > PALETTE && colours != YCBCR)
    return ts_format_error (error, "it is a TIFF %s, which would be turned into RGB" ADVICE,
                            colours == CMYK ? "in CMYK" : "in a colour space such as Lab");

  uint64_t kept = colours == RGB ? 4 : colours == YCBCR ? 3 : colours == BLACK_IS_ZERO ? 2 : 1;
  return samples <= kept
         || ts_format_error (
             error, "it is a TIFF of %" PRIu64 " channels, of which some would be lost" ADVICE,
             samples);
}

/* Sets a tag in a copy of the file. */
static void
patch (GBytes **contents, const TsTiffDirectory *d, int tag, uint8_t value)
{
  size_t size, file_size;
  const uint8_t *place = ts_tiff_find (d, tag, &size);
  uint8_t *copy = g_bytes_unref_to_data (*contents, &file_size), *at = copy + (place - d->bytes);

  memset (at, 0, size);
  at[d->big_endian ? size - 1 : 0] = value;
  *contents = g_bytes_new_take (copy, file_size);
}

/* libtiff multiplies colours by their alpha unless it is told that they already are, and turns only
 * some orientations upright. So it gets a file that asks for neither. */
static bool
inspect_tiff (TsFile *file, TsPixbufInput *input, const TsTiffDirectory *d, GError **error)
{
  if (!check_tiff (d, error))
    return false;

  uint64_t bits = ts_tiff_get (d, TS_TIFF_BITS, 1);
  uint64_t colours = ts_tiff_get (d, TS_TIFF_PHOTOMETRIC, BLACK_IS_ZERO);
  if (bits > 1 && colours == WHITE_IS_ZERO)
    ts_file_warn (file, "it stores white as 0, and is read with white as 255");
  else if (bits > 1 && bits < 8 && colours != PALETTE)
    ts_file_warn (file, "its values of 0 to %d are scaled to 0 to 255", (1 << bits) - 1);
  input->orientation = ts_exif_get_orientation (d->bytes, d->size);
  if (input->orientation != 1)
    patch (&input->contents, d, TS_TIFF_ORIENTATION, 1);
  if (ts_tiff_get (d, TS_TIFF_EXTRA_SAMPLES, ASSOCIATED_ALPHA) != ASSOCIATED_ALPHA)
    patch (&input->contents, d, TS_TIFF_EXTRA_SAMPLES, ASSOCIATED_ALPHA);
  return true;
}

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
      return ts_format_error (error, "it is a JPEG in CMYK, which would be turned into RGB" ADVICE);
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
ts_pixbuf_inspect (TsFile *file, GBytes *contents, TsPixbufInput *input, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  TsTiffDirectory directory;

  input->contents = g_bytes_ref (contents);
  input->orientation = 1;
  if (g_str_equal (input->type, "avif") || g_str_equal (input->type, "jxl"))
    ts_file_warn (file, "it is read as one frame of 8-bit RGB, whatever its own depth and colours");
  if (size < 13)
    return true;
  if (ts_tiff_open (&directory, bytes, size))
    return inspect_tiff (file, input, &directory, error);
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
