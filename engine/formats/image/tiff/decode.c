#include "formats/image/tiff/decode.h"

#include "array/chunked.h"
#include "array/cursor.h"
#include "core/library.h"
#include "formats/image/image.h"

#include <tiffio.h>

/* clang-format off */
#define FUNCTIONS(F)                                                                               \
  F (TIFFClientOpenExt) F (TIFFClose) F (TIFFIsCODECConfigured) F (TIFFOpenOptionsAlloc)           \
  F (TIFFOpenOptionsFree) F (TIFFOpenOptionsSetErrorHandlerExtR)                                   \
  F (TIFFOpenOptionsSetMaxSingleMemAlloc) F (TIFFOpenOptionsSetWarningHandlerExtR)                 \
  F (TIFFReadFromUserBuffer) F (TIFFReadRGBAImageOriented) F (TIFFSetField) F (TIFFSetSubDirectory)\
  F (TIFFStripSize64) F (TIFFTileSize64)
/* clang-format on */
TS_DEFINE_LIBRARY (tiff, TS_SONAME_TIFF, FUNCTIONS)

typedef struct {
  const TsTiffPage *page;
  TIFF *handle;
  uint64_t position;
  char *complaint; /* libtiff's first */
  TsDType dtype;
  int64_t item_size, row_length; /* of a segment, in elements */
  int64_t stored_row_size, n_rows;
  uint8_t *stored, *elements; /* a segment, as libtiff gives it and as we do */
} Decoder;

static void
clear_decoder (Decoder *decoder)
{
  if (decoder->handle != NULL)
    tiff.TIFFClose (decoder->handle);
  g_free (decoder->complaint);
  g_free (decoder->stored);
  g_free (decoder->elements);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Decoder, clear_decoder)

static tmsize_t
on_read (thandle_t data, void *bytes, tmsize_t size)
{
  Decoder *decoder = data;
  const TsTiffDirectory *d = &decoder->page->directory;
  uint64_t at = MIN (decoder->position, d->size), count = MIN ((uint64_t) size, d->size - at);

  memcpy (bytes, d->file.bytes + at, count);
  decoder->position += count;
  return (tmsize_t) count;
}

static toff_t
on_size (thandle_t data)
{
  return ((Decoder *) data)->page->directory.size;
}

static toff_t
on_seek (thandle_t data, toff_t offset, int whence)
{
  Decoder *decoder = data;

  decoder->position = offset
                      + (whence == SEEK_CUR   ? decoder->position
                         : whence == SEEK_END ? on_size (data)
                                              : 0);
  return decoder->position;
}

static int
on_close (thandle_t data)
{
  return 0;
}

G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *handle, void *data, const char *module, const char *format, va_list arguments)
{
  Decoder *decoder = data;

  if (decoder->complaint == NULL)
    decoder->complaint = g_strdup_vprintf (format, arguments);
  return 1;
}

/* These codecs only warn of damaged data, and make up the rest. */
G_GNUC_PRINTF (4, 0)
static int
on_warning (TIFF *handle, void *data, const char *module, const char *format, va_list arguments)
{
  if (module != NULL
      && (g_str_equal (module, "JPEGLib") || g_str_equal (module, "LibJpeg")
          || g_str_has_prefix (module, "Fax")))
    on_error (handle, data, module, format, arguments);
  return 1;
}

static bool
check (Decoder *decoder, bool succeeded, GError **error)
{
  g_autofree char *complaint =
      g_utf8_make_valid (decoder->complaint != NULL ? decoder->complaint : "", -1);

  return (succeeded && decoder->complaint == NULL)
         || ts_format_error (error, "it is damaged%s%s", *complaint != '\0' ? ": " : "", complaint);
}

/* A handle is for one thread and is quick to make: it reads the one directory, without the list of
 * its segments. */
static bool
open_page (Decoder *decoder, GError **error)
{
  const TsTiffPage *page = decoder->page;

  if (!load_tiff (error))
    return false;
  if (!tiff.TIFFIsCODECConfigured (page->compression)) {
    const char *name = ts_tiff_get_compression_name (page->compression);

    return ts_format_error (error, "it has the compression %d (%s), which libtiff cannot read",
                            page->compression, name != NULL ? name : "unknown");
  }

  TIFFOpenOptions *options = tiff.TIFFOpenOptionsAlloc ();
  tiff.TIFFOpenOptionsSetErrorHandlerExtR (options, on_error, decoder);
  tiff.TIFFOpenOptionsSetWarningHandlerExtR (options, on_warning, decoder);
  tiff.TIFFOpenOptionsSetMaxSingleMemAlloc (options, TS_MAX_CHUNK_SIZE);
  decoder->handle = tiff.TIFFClientOpenExt ("TIFF", "rhOcm", decoder, on_read, on_read, on_seek,
                                            on_close, on_size, NULL, NULL, options);
  tiff.TIFFOpenOptionsFree (options);
  if (decoder->handle == NULL || !tiff.TIFFSetSubDirectory (decoder->handle, page->directory.at))
    return check (decoder, false, error);

  /* It also complains of tags that it then passes over. */
  g_clear_pointer (&decoder->complaint, g_free);
  if (page->compression == COMPRESSION_JPEG && page->kind.photometric == PHOTOMETRIC_YCBCR
      && page->kind.shape[TS_TIFF_PLANES] == 1)
    tiff.TIFFSetField (decoder->handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);

  uint64_t size = (page->is_tiled ? tiff.TIFFTileSize64 : tiff.TIFFStripSize64) (decoder->handle);
  return page->needs_colour
         || size == (uint64_t) (page->segment[TS_TIFF_ROWS] * decoder->stored_row_size)
         || ts_format_error (error, "it is damaged: its tags disagree on the size of a page");
}

/* Samples that are not whole bytes are packed from the highest bit down, and each row anew. libtiff
 * has reversed those of three bytes in a big-endian file. */
static void
widen_row (const Decoder *decoder, const uint8_t *row, uint8_t *elements)
{
  int bits = decoder->page->kind.bits, held = 0;
  uint64_t word = 0, sign = (uint64_t) (decoder->page->kind.format == SAMPLEFORMAT_INT)
                            << (bits - 1);

  for (int64_t i = 0; i < decoder->row_length; i++) {
    for (; held < bits; held += 8)
      word = word << 8 | *row++;
    held -= bits;

    uint64_t value = bits == 24 && decoder->page->directory.file.big_endian
                         ? ts_read_le (row - 3, 3)
                         : word >> held & ((UINT64_C (1) << bits) - 1);
    value = (value ^ sign) - sign;
    memcpy (elements + i * decoder->item_size, &value, decoder->item_size);
  }
}

static void
widen (const Decoder *decoder, int64_t n_rows)
{
  bool is_short = decoder->dtype == TS_COMPLEX64;

  if (ts_dtype_is_complex (decoder->dtype))
    ts_dtype_convert (decoder->elements, is_short ? TS_FLOAT32 : TS_FLOAT64, 1, decoder->stored,
                      is_short ? TS_INT16 : TS_INT32, 1, 2 * n_rows * decoder->row_length);
  else
    for (int64_t row = 0; row < n_rows; row++)
      widen_row (decoder, decoder->stored + row * decoder->stored_row_size,
                 decoder->elements + row * decoder->row_length * decoder->item_size);
}

/* GDAL leaves out segments that hold only its value for no data. */
static void
fill_absent (const Decoder *decoder)
{
  TsTiffTag tag = ts_tiff_find_tag (&decoder->page->directory, TIFFTAG_GDAL_NODATA);
  g_autofree char *text = ts_tiff_tag_dup_text (&tag);
  double value = g_ascii_strtod (text, NULL);

  ts_dtype_convert (decoder->elements, decoder->dtype, 1, &value, TS_FLOAT64, 0,
                    decoder->n_rows * decoder->row_length);
}

static bool
decode_colours (Decoder *decoder, GError **error)
{
  const int64_t *shape = decoder->page->kind.shape;
  int64_t width = shape[TS_TIFF_COLUMNS], height = shape[TS_TIFF_ROWS], n = shape[TS_TIFF_SAMPLES];
  int orientation = ts_tiff_get_orientation (&decoder->page->directory);
  g_autofree uint32_t *pixels = ts_image_check_size (width, height, error)
                                    ? ts_allocate_bytes (4 * width * height, error)
                                    : NULL;

  if (pixels == NULL
      || !check (
          decoder,
          tiff.TIFFReadRGBAImageOriented (decoder->handle, width, height, pixels, orientation, 1),
          error))
    return false;
  for (int64_t i = 0; i < width * height; i++)
    memcpy (decoder->elements + i * n, &pixels[i], n);
  return true;
}

/* `place` counts segments along each axis. */
static bool
decode_segment (Decoder *decoder, const int64_t *place, GError **error)
{
  const TsTiffPage *page = decoder->page;
  int64_t number = 0, counts[TS_TIFF_RANK], n_rows = decoder->n_rows;

  if (page->needs_colour)
    return decode_colours (decoder, error);
  for (int axis = 0; axis < TS_TIFF_RANK; axis++) {
    counts[axis] = (page->kind.shape[axis] - 1) / page->segment[axis] + 1;
    number = number * counts[axis] + place[axis];
  }

  uint64_t end = page->directory.size, offset = ts_tiff_tag_get_integer (&page->offsets, number, 0);
  uint64_t size = ts_tiff_tag_get_integer (&page->sizes, number, G_MAXUINT64);
  uint64_t found = offset < end ? MIN (size, end - offset) : 0;
  if (offset == 0 || size == 0) {
    fill_absent (decoder);
    return true;
  }

  /* The last strip is short, and libtiff counts strips as if the page had no depth. */
  if (!page->is_tiled) {
    n_rows = MIN (n_rows, page->kind.shape[TS_TIFF_ROWS] - place[TS_TIFF_ROWS] * n_rows);
    number = place[TS_TIFF_PLANES] * counts[TS_TIFF_ROWS] + place[TS_TIFF_ROWS];
  }

  /* libtiff may write to its input. No codec makes data much larger. */
  uint8_t *out = decoder->stored != NULL ? decoder->stored : decoder->elements;
  uint64_t taken = MIN (found, (uint64_t) (16 * n_rows * decoder->stored_row_size + (1 << 20)));
  g_autofree void *in = g_memdup2 (page->directory.file.bytes + MIN (offset, end), taken);
  bool is_decoded = in != NULL
                    && tiff.TIFFReadFromUserBuffer (decoder->handle, number, in, (tmsize_t) taken,
                                                    out, n_rows * decoder->stored_row_size);
  if (found < size && !check (decoder, is_decoded, NULL))
    return ts_format_error (error, "it is truncated: the file ends before its pixels do");
  if (is_decoded && decoder->stored != NULL)
    widen (decoder, n_rows);
  return check (decoder, is_decoded, error);
}

/* Copies what the segment and the box share. */
static void
place_segment (const Decoder *decoder, const int64_t *place, const int64_t *start,
               const int64_t *shape, void *items)
{
  const int64_t *segment = decoder->page->segment;
  int64_t in_segment[TS_TIFF_RANK], in_box[TS_TIFF_RANK], count[TS_TIFF_RANK];
  int64_t segment_strides[TS_TIFF_RANK], strides[TS_TIFF_RANK], item_size = decoder->item_size;
  TsCursor from, to;

  for (int axis = 0; axis < TS_TIFF_RANK; axis++) {
    int64_t corner = place[axis] * segment[axis], first = MAX (corner, start[axis]);
    int64_t end = MIN (corner + segment[axis], start[axis] + shape[axis]);

    in_segment[axis] = first - corner;
    in_box[axis] = first - start[axis];
    count[axis] = MIN (end, decoder->page->kind.shape[axis]) - first;
  }
  ts_fill_strides (TS_TIFF_RANK, segment, item_size, segment_strides);
  ts_fill_strides (TS_TIFF_RANK, shape, item_size, strides);
  ts_cursor_init (&from, TS_TIFF_RANK, in_segment, count, segment_strides, 0);
  ts_cursor_init (&to, TS_TIFF_RANK, in_box, count, strides, 0);
  while (from.left > 0) {
    const uint8_t *run = decoder->elements + from.offset;
    int64_t length = ts_cursor_advance (&from, from.strides[0] == item_size ? from.left : 1);

    ts_cursor_scatter (&to, run, length, item_size, items);
  }
}

static bool
prepare (Decoder *decoder, GError **error)
{
  const TsTiffPage *page = decoder->page;
  TsChunkGrid grid = { TS_TIFF_RANK, (int64_t) ts_dtype_get_size (decoder->dtype) };

  memcpy (grid.chunk, page->segment, sizeof page->segment);
  if (!ts_chunk_grid_check (&grid, error))
    return false;
  decoder->item_size = grid.item_size;
  decoder->n_rows = page->segment[TS_TIFF_DEPTH] * page->segment[TS_TIFF_ROWS];
  decoder->row_length = page->segment[TS_TIFF_COLUMNS] * page->segment[TS_TIFF_SAMPLES];
  decoder->stored_row_size = (decoder->row_length * page->kind.bits + 7) / 8;

  /* Zeros, since a codec may stop short. */
  bool is_narrow = page->kind.bits != 8 * decoder->item_size;
  decoder->elements = g_try_malloc0_n (decoder->n_rows, decoder->row_length * decoder->item_size);
  decoder->stored = is_narrow ? g_try_malloc0_n (decoder->n_rows, decoder->stored_row_size) : NULL;
  if (decoder->elements == NULL || (is_narrow && decoder->stored == NULL))
    return ts_format_error (error, "there is not enough memory for one of its strips or tiles");
  return open_page (decoder, error);
}

bool
ts_tiff_page_decode (const TsTiffPage *page, const int64_t start[TS_TIFF_RANK],
                     const int64_t shape[TS_TIFF_RANK], void *items, GError **error)
{
  g_auto (Decoder) decoder = { page, .dtype = ts_tiff_page_get_dtype (page) };
  int64_t first[TS_TIFF_RANK], last[TS_TIFF_RANK], place[TS_TIFF_RANK];

  if (!ts_tiff_page_check (page, error) || !prepare (&decoder, error))
    return false;
  for (int axis = 0; axis < TS_TIFF_RANK; axis++) {
    first[axis] = place[axis] = start[axis] / page->segment[axis];
    last[axis] =
        (MIN (start[axis] + shape[axis], page->kind.shape[axis]) - 1) / page->segment[axis];
  }
  for (int axis = 0; axis >= 0;) {
    if (!decode_segment (&decoder, place, error))
      return false;
    place_segment (&decoder, place, start, shape, items);
    for (axis = TS_TIFF_RANK - 1; axis >= 0 && place[axis]++ == last[axis]; axis--)
      place[axis] = first[axis];
  }
  return true;
}
