#include "formats/image/tiff-tags.h"

#define MAX_TAGS 4096

static bool
holds (const TsTiffDirectory *d, uint64_t at, uint64_t size)
{
  return at <= d->size && size <= d->size - at;
}

/* Zero past the end. */
static uint64_t
read_number (const TsTiffDirectory *d, uint64_t at, size_t size)
{
  uint64_t value = 0;

  for (size_t i = 0; holds (d, at, size) && i < size; i++)
    value = value << 8 | d->bytes[at + (d->big_endian ? i : size - 1 - i)];
  return value;
}

static uint64_t
count_tags (const TsTiffDirectory *d)
{
  return MIN (read_number (d, d->at, d->word == 8 ? 8 : 2), MAX_TAGS);
}

static uint64_t
locate_entry (const TsTiffDirectory *d, uint64_t i)
{
  return d->at + (d->word == 8 ? 8 : 2) + i * (4 + 2 * d->word);
}

bool
ts_tiff_open (TsTiffDirectory *first, const uint8_t *bytes, size_t size)
{
  if (size < 8 || (memcmp (bytes, "II", 2) != 0 && memcmp (bytes, "MM", 2) != 0))
    return false;
  *first = (TsTiffDirectory){ bytes, size, bytes[0] == 'M' };

  uint64_t version = read_number (first, 2, 2);
  first->word = version == 43 ? 8 : 4;
  first->at = read_number (first, first->word, first->word);
  return (version == 42 || version == 43) && first->at != 0 && count_tags (first) > 0;
}

bool
ts_tiff_next (TsTiffDirectory *directory)
{
  directory->at =
      read_number (directory, locate_entry (directory, count_tags (directory)), directory->word);
  return directory->at != 0 && count_tags (directory) > 0;
}

static const uint8_t *
find_values (const TsTiffDirectory *d, int tag, size_t *item_size, size_t *size)
{
  for (uint64_t i = 0; i < count_tags (d); i++) {
    uint64_t entry = locate_entry (d, i), at = entry + 4 + d->word;

    if (read_number (d, entry, 2) != (uint64_t) tag)
      continue;

    uint64_t type = read_number (d, entry + 2, 2), count = read_number (d, entry + 4, d->word);
    *item_size = type == 3 || type == 8 ? 2 : type == 4 || type == 9 ? 4 : type == 16 ? 8 : 1;
    *size = MIN (count, d->size) * *item_size;
    if (*size > d->word)
      at = read_number (d, at, d->word);
    return *size > 0 && holds (d, at, *size) ? d->bytes + at : NULL;
  }
  return NULL;
}

const uint8_t *
ts_tiff_find (const TsTiffDirectory *directory, int tag, size_t *size)
{
  size_t item_size;

  return find_values (directory, tag, &item_size, size);
}

uint64_t
ts_tiff_get (const TsTiffDirectory *directory, int tag, uint64_t absent)
{
  size_t item_size, size;
  const uint8_t *values = find_values (directory, tag, &item_size, &size);

  return values != NULL ? read_number (directory, values - directory->bytes, item_size) : absent;
}

int
ts_exif_get_orientation (const uint8_t *bytes, size_t size)
{
  size_t start = size > 6 && memcmp (bytes, "Exif\0\0", 6) == 0 ? 6 : 0;
  TsTiffDirectory directory;
  uint64_t orientation = ts_tiff_open (&directory, bytes + start, size - start)
                             ? ts_tiff_get (&directory, TS_TIFF_ORIENTATION, 1)
                             : 1;

  return orientation >= 1 && orientation <= 8 ? (int) orientation : 1;
}
