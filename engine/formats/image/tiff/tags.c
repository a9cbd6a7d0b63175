#include "formats/image/tiff/tags.h"

#include <math.h>

#define MAX_TAGS 4096
#define MAX_TEXT (256 << 20)

static bool
holds (const TsTiffDirectory *d, uint64_t at, uint64_t size)
{
  return at <= d->size && size <= d->size - at;
}

/* Zero past the end. */
static uint64_t
read_number (const TsTiffDirectory *d, uint64_t at, size_t size)
{
  return holds (d, at, size) ? ts_fields_get_unsigned (d->file, at, size) : 0;
}

static uint64_t
locate_entry (const TsTiffDirectory *d, uint64_t position)
{
  return d->at + (d->word == 8 ? 8 : 2) + position * (4 + 2 * d->word);
}

guint
ts_tiff_count_tags (const TsTiffDirectory *d)
{
  uint64_t count = d->at >= 8 ? read_number (d, d->at, d->word == 8 ? 8 : 2) : 0;

  return count <= MAX_TAGS && locate_entry (d, count) <= d->size ? count : 0;
}

bool
ts_tiff_open (TsTiffDirectory *first, const uint8_t *bytes, size_t size)
{
  if (size < 8 || (memcmp (bytes, "II", 2) != 0 && memcmp (bytes, "MM", 2) != 0))
    return false;
  *first = (TsTiffDirectory){ { bytes, bytes[0] == 'M' }, size };

  uint64_t version = read_number (first, 2, 2);
  first->word = version == TIFF_VERSION_BIG ? 8 : 4;
  first->at = read_number (first, first->word, first->word);
  return version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG;
}

uint64_t
ts_tiff_get_next (const TsTiffDirectory *d)
{
  return read_number (d, locate_entry (d, ts_tiff_count_tags (d)), d->word);
}

static size_t
get_type_size (int type)
{
  static const uint8_t sizes[] = { 0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8 };

  return type < (int) sizeof sizes ? sizes[type] : 0;
}

TsTiffTag
ts_tiff_get_tag (const TsTiffDirectory *d, guint position)
{
  uint64_t entry = locate_entry (d, position), at = entry + 4 + d->word;
  TsTiffTag tag = { (int) read_number (d, entry, 2), (int) read_number (d, entry + 2, 2) };
  uint64_t count = read_number (d, entry + 4, d->word);
  uint64_t size = MIN (count, d->size + 1) * get_type_size (tag.type);

  if (size > d->word)
    at = read_number (d, at, d->word);
  if (size > 0 && holds (d, at, size)) {
    tag.count = count;
    tag.values = (TsFields){ d->file.bytes + at, d->file.big_endian };
  }
  return tag;
}

TsTiffTag
ts_tiff_find_tag (const TsTiffDirectory *d, int id)
{
  for (guint i = 0, count = ts_tiff_count_tags (d); i < count; i++)
    if (read_number (d, locate_entry (d, i), 2) == (uint64_t) id)
      return ts_tiff_get_tag (d, i);
  return (TsTiffTag){ id };
}

uint64_t
ts_tiff_tag_get_integer (const TsTiffTag *tag, uint64_t position, uint64_t absent)
{
  size_t size = get_type_size (tag->type);

  return position < tag->count && size > 0
             ? ts_fields_get_unsigned (tag->values, position * size, size)
             : absent;
}

double
ts_tiff_tag_get_real (const TsTiffTag *tag, uint64_t position)
{
  size_t size = get_type_size (tag->type), at = position * size;

  if (position >= tag->count)
    return NAN;
  if (tag->type == TIFF_RATIONAL)
    return (double) ts_fields_get_unsigned (tag->values, at, 4)
           / (double) ts_fields_get_unsigned (tag->values, at + 4, 4);
  return tag->type == TIFF_FLOAT || tag->type == TIFF_DOUBLE
             ? ts_fields_get_real (tag->values, at, size)
             : (double) ts_tiff_tag_get_integer (tag, position, 0);
}

char *
ts_tiff_tag_dup_text (const TsTiffTag *tag)
{
  const char *text = tag->count > 0 ? (const char *) tag->values.bytes : "";

  return g_utf8_make_valid (text, (gssize) strnlen (text, MIN (tag->count, MAX_TEXT)));
}

int
ts_tiff_get_orientation (const TsTiffDirectory *directory)
{
  TsTiffTag tag = ts_tiff_find_tag (directory, TIFFTAG_ORIENTATION);
  uint64_t orientation = ts_tiff_tag_get_integer (&tag, 0, 1);

  return orientation >= 1 && orientation <= 8 ? (int) orientation : 1;
}

int
ts_exif_get_orientation (const uint8_t *bytes, size_t size)
{
  size_t start = size > 6 && memcmp (bytes, "Exif\0\0", 6) == 0 ? 6 : 0;
  TsTiffDirectory directory;

  return ts_tiff_open (&directory, bytes + start, size - start)
             ? ts_tiff_get_orientation (&directory)
             : 1;
}
