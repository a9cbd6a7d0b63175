#include "formats/image/tiff/page.h"

#define MAX_SIDE G_MAXINT32
#define MAX_NUMEL (INT64_C (1) << 50)
#define MAX_SPARE_TILE (1 << 24) /* elements, however small the page */
#define UNEQUAL_BITS (-1)

static const struct {
  const char *name;
  bool is_refused;
  int codes[4];
} compressions[] = {
  { "none", false, { COMPRESSION_NONE } },
  { "CCITT", false, { COMPRESSION_CCITTRLE, COMPRESSION_CCITTFAX3, COMPRESSION_CCITTFAX4 } },
  { "LZW", false, { COMPRESSION_LZW } },
  { "JPEG", false, { COMPRESSION_OJPEG, COMPRESSION_JPEG } },
  { "Deflate", false, { COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE } },
  { "PackBits", false, { COMPRESSION_PACKBITS } },
  { "LERC", false, { COMPRESSION_LERC } },
  { "LZMA", false, { COMPRESSION_LZMA } },
  { "Zstandard", false, { COMPRESSION_ZSTD } },
  { "WebP", false, { COMPRESSION_WEBP } },
  { "JPEG 2000", true, { COMPRESSION_JP2000, 33003, 33004, 33005 } },
  { "JPEG XL", true, { 50002, 52546 } },
  { "JPEG XR", true, { 22610, 34934 } },
  { "PNG", true, { 34933 } },
  { "LogLuv", true, { COMPRESSION_SGILOG, COMPRESSION_SGILOG24 } },
};

static int
find_compression (int code)
{
  for (int i = 0; code != 0 && i < (int) G_N_ELEMENTS (compressions); i++)
    for (size_t j = 0; j < G_N_ELEMENTS (compressions[i].codes); j++)
      if (compressions[i].codes[j] == code)
        return i;
  return -1;
}

const char *
ts_tiff_get_compression_name (int compression)
{
  int row = find_compression (compression);

  return row >= 0 ? compressions[row].name : NULL;
}

static int64_t
get_number (const TsTiffDirectory *directory, int id, int64_t absent)
{
  TsTiffTag tag = ts_tiff_find_tag (directory, id);

  return (int64_t) MIN (ts_tiff_tag_get_integer (&tag, 0, absent), MAX_SIDE);
}

static int
get_bits (const TsTiffDirectory *directory, int64_t n_samples)
{
  TsTiffTag tag = ts_tiff_find_tag (directory, TIFFTAG_BITSPERSAMPLE);
  uint64_t bits = ts_tiff_tag_get_integer (&tag, 0, 1);

  /* Zeiss writes an offset there even where two numbers would fit. */
  if (tag.count == 2 && tag.type == TIFF_SHORT
      && (bits > 128 || ts_tiff_tag_get_integer (&tag, 1, 0) != bits)) {
    uint64_t at = ts_fields_get_unsigned (tag.values, 0, 4);

    if (at + 4 <= directory->size)
      tag.values.bytes = directory->file.bytes + at;
    bits = ts_tiff_tag_get_integer (&tag, 0, 1);
  }
  for (int64_t i = 1; i < MIN (n_samples, 4); i++)
    if (ts_tiff_tag_get_integer (&tag, i, bits) != bits)
      return UNEQUAL_BITS;
  return (int) MIN (bits, G_MAXUINT16);
}

static void
read_segments (TsTiffPage *page)
{
  const TsTiffDirectory *d = &page->directory;
  int64_t *segment = page->segment, tile_width = get_number (d, TIFFTAG_TILEWIDTH, 0);
  int64_t rows = get_number (d, TIFFTAG_ROWSPERSTRIP, 0), height = page->kind.shape[TS_TIFF_ROWS];

  page->is_tiled = tile_width > 0;
  page->offsets = ts_tiff_find_tag (d, TIFFTAG_STRIPOFFSETS);
  page->sizes = ts_tiff_find_tag (d, TIFFTAG_STRIPBYTECOUNTS);
  memcpy (segment, page->kind.shape, sizeof page->segment);
  segment[TS_TIFF_PLANES] = segment[TS_TIFF_DEPTH] = 1;
  segment[TS_TIFF_ROWS] = rows > 0 ? MIN (rows, height) : height;
  if (!page->is_tiled)
    return;

  TsTiffTag offsets = ts_tiff_find_tag (d, TIFFTAG_TILEOFFSETS);
  segment[TS_TIFF_DEPTH] = MAX (get_number (d, TIFFTAG_TILEDEPTH, 1), 1);
  segment[TS_TIFF_ROWS] = MAX (get_number (d, TIFFTAG_TILELENGTH, 1), 1);
  segment[TS_TIFF_COLUMNS] = tile_width;
  if (offsets.count > 0) {
    page->offsets = offsets;
    page->sizes = ts_tiff_find_tag (d, TIFFTAG_TILEBYTECOUNTS);
  }
}

/* Old JPEG, and colours that are stored once for several pixels. */
static bool
needs_colour (const TsTiffPage *page)
{
  if (page->kind.photometric != PHOTOMETRIC_YCBCR || page->compression == COMPRESSION_JPEG)
    return page->compression == COMPRESSION_OJPEG;

  TsTiffTag subsampling = ts_tiff_find_tag (&page->directory, TIFFTAG_YCBCRSUBSAMPLING);
  return page->compression == COMPRESSION_OJPEG || ts_tiff_tag_get_integer (&subsampling, 0, 2) > 1;
}

bool
ts_tiff_page_read (TsTiffPage *page, const TsTiffDirectory *d)
{
  int64_t n_samples = get_number (d, TIFFTAG_SAMPLESPERPIXEL, 1), numel = 1;
  bool is_planar = get_number (d, TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE;
  TsTiffKind *kind = &page->kind;

  *page = (TsTiffPage){ *d, .compression = (int) get_number (d, TIFFTAG_COMPRESSION, 1) };
  kind->bits = get_bits (d, n_samples);
  kind->format = (int) get_number (d, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  kind->photometric = (int) get_number (d, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  kind->is_reduced =
      (get_number (d, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
  page->needs_colour = needs_colour (page);
  is_planar &= !page->needs_colour;
  kind->shape[TS_TIFF_PLANES] = is_planar ? n_samples : 1;
  kind->shape[TS_TIFF_DEPTH] = get_number (d, TIFFTAG_IMAGEDEPTH, 1);
  kind->shape[TS_TIFF_ROWS] = get_number (d, TIFFTAG_IMAGELENGTH, 0);
  kind->shape[TS_TIFF_COLUMNS] = get_number (d, TIFFTAG_IMAGEWIDTH, 0);
  kind->shape[TS_TIFF_SAMPLES] = is_planar ? 1 : n_samples;
  for (int axis = 0; axis < TS_TIFF_RANK; axis++)
    if (__builtin_mul_overflow (numel, kind->shape[axis], &numel) || numel < 1 || numel > MAX_NUMEL)
      return false;

  TsDType dtype = ts_tiff_page_get_dtype (page);
  read_segments (page);
  if (page->needs_colour)
    memcpy (page->segment, kind->shape, sizeof page->segment);
  page->is_plain = page->compression == COMPRESSION_NONE && !page->needs_colour
                   && dtype != TS_DTYPE_AUTO && kind->bits == 8 * (int) ts_dtype_get_size (dtype)
                   && get_number (d, TIFFTAG_FILLORDER, 1) == FILLORDER_MSB2LSB;
  return true;
}

TsDType
ts_tiff_page_get_dtype (const TsTiffPage *page)
{
  static const TsDType unsigned_types[] = { TS_UINT8, TS_UINT16, TS_UINT32, TS_UINT64 };
  static const TsDType signed_types[] = { TS_INT8, TS_INT16, TS_INT32, TS_INT64 };
  int bits = page->kind.bits, width = (bits > 8) + (bits > 16) + (bits > 32);
  bool is_integer = bits > 0 && (bits <= 32 || bits == 64);

  switch (page->kind.format) {
  case SAMPLEFORMAT_UINT:
  case SAMPLEFORMAT_VOID:
    return bits == 1 ? TS_BOOL : is_integer ? unsigned_types[width] : TS_DTYPE_AUTO;
  case SAMPLEFORMAT_INT:
    return is_integer ? signed_types[width] : TS_DTYPE_AUTO;
  case SAMPLEFORMAT_IEEEFP:
    return bits == 16   ? TS_FLOAT16
           : bits == 32 ? TS_FLOAT32
           : bits == 64 ? TS_FLOAT64
                        : TS_DTYPE_AUTO;
  case SAMPLEFORMAT_COMPLEXINT:
    return bits == 32 ? TS_COMPLEX64 : bits == 64 ? TS_COMPLEX128 : TS_DTYPE_AUTO;
  case SAMPLEFORMAT_COMPLEXIEEEFP:
    return bits == 64 ? TS_COMPLEX64 : bits == 128 ? TS_COMPLEX128 : TS_DTYPE_AUTO;
  default:
    return TS_DTYPE_AUTO;
  }
}

int64_t
ts_tiff_page_get_numel (const TsTiffPage *page)
{
  int64_t numel = 1;

  for (int axis = 0; axis < TS_TIFF_RANK; axis++)
    numel *= page->kind.shape[axis];
  return numel;
}

int64_t
ts_tiff_page_count_segments (const TsTiffPage *page)
{
  int64_t count = 1;

  for (int axis = 0; axis < TS_TIFF_RANK; axis++)
    count *= (page->kind.shape[axis] - 1) / page->segment[axis] + 1;
  return count;
}

static double
measure_segment (const TsTiffPage *page)
{
  double numel = 1;

  for (int axis = 0; axis < TS_TIFF_RANK; axis++)
    numel *= (double) page->segment[axis];
  return numel;
}

bool
ts_tiff_page_check (const TsTiffPage *page, GError **error)
{
  int row = find_compression (page->compression);

  if (row >= 0 && compressions[row].is_refused)
    return ts_format_error (error, "it is compressed as %s, which cannot be read",
                            compressions[row].name);
  if (page->kind.bits == UNEQUAL_BITS)
    return ts_format_error (error,
                            "the samples of its pixels differ in width, which cannot be read");
  if (ts_tiff_page_get_dtype (page) == TS_DTYPE_AUTO
      || (page->needs_colour
          && (page->kind.bits != 8 || page->kind.format != SAMPLEFORMAT_UINT
              || page->kind.shape[TS_TIFF_SAMPLES] > 4 || page->kind.shape[TS_TIFF_DEPTH] > 1)))
    return ts_format_error (error, "its %d-bit %s cannot be read", page->kind.bits,
                            page->kind.format == SAMPLEFORMAT_IEEEFP ? "floats" : "samples");
  if (measure_segment (page) > MAX (MAX_SPARE_TILE, 16 * (double) ts_tiff_page_get_numel (page)))
    return ts_format_error (error, "it is damaged: its tiles are far larger than its pages");
  if (!page->needs_colour && (int64_t) page->offsets.count < ts_tiff_page_count_segments (page))
    return ts_format_error (error,
                            "it is truncated or damaged: the list of a page's %s is incomplete",
                            page->is_tiled ? "tiles" : "strips");
  return true;
}

int64_t
ts_tiff_page_locate (const TsTiffPage *page)
{
  const int64_t *shape = page->kind.shape, *segment = page->segment;
  uint64_t start = ts_tiff_tag_get_integer (&page->offsets, 0, 0), end = start;
  int64_t row_size = shape[TS_TIFF_COLUMNS] * shape[TS_TIFF_SAMPLES] * (page->kind.bits / 8);
  int64_t count = ts_tiff_page_count_segments (page);

  if (!page->is_plain || page->is_tiled || start == 0 || start > page->directory.size)
    return -1;
  for (int64_t i = 0, row = 0; i < count; i++) {
    int64_t rows = MIN (segment[TS_TIFF_ROWS], shape[TS_TIFF_ROWS] - row);

    if (ts_tiff_tag_get_integer (&page->offsets, i, 0) != end)
      return -1;
    end += rows * row_size;
    row = (row + rows) % shape[TS_TIFF_ROWS];
  }
  return (int64_t) start;
}

bool
ts_tiff_page_is_whole (const TsTiffPage *page)
{
  uint64_t last = page->offsets.count - 1, size = page->directory.size;
  uint64_t start = ts_tiff_tag_get_integer (&page->offsets, last, 0);

  return start <= size && ts_tiff_tag_get_integer (&page->sizes, last, 0) <= size - start;
}
