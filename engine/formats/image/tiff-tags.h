/* The directories of tags that a TIFF file is made of, and Exif data too. */
#pragma once

#include "formats/file-private.h"

enum {
  TS_TIFF_SUBFILE_TYPE = 254,
  TS_TIFF_BITS = 258,
  TS_TIFF_PHOTOMETRIC = 262,
  TS_TIFF_DESCRIPTION = 270,
  TS_TIFF_ORIENTATION = 274,
  TS_TIFF_SAMPLES = 277,
  TS_TIFF_EXTRA_SAMPLES = 338,
  TS_TIFF_SAMPLE_FORMAT = 339,
  TS_TIFF_DEPTH = 32997,
};

typedef struct {
  const uint8_t *bytes;
  size_t size;
  bool big_endian;
  size_t word; /* the size of an offset: 8 in a BigTIFF */
  uint64_t at;
} TsTiffDirectory;

/* Both return false if there is no such directory. */
bool ts_tiff_open (TsTiffDirectory *first, const uint8_t *bytes, size_t size);
bool ts_tiff_next (TsTiffDirectory *directory);

/* A tag's values as they lie in the bytes, with their `size` in all; NULL if it is absent. */
const uint8_t *ts_tiff_find (const TsTiffDirectory *directory, int tag, size_t *size);

/* The first of a tag's whole numbers. */
uint64_t ts_tiff_get (const TsTiffDirectory *directory, int tag, uint64_t absent);

/* From 1, which is upright, to 8. */
int ts_exif_get_orientation (const uint8_t *bytes, size_t size);
