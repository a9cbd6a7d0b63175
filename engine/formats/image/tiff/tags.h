/* The directories of tags that a TIFF file is made of, and Exif data too. */
#pragma once

#include "formats/fields.h"

#include <tiff.h>

typedef struct {
  TsFields file;
  size_t size;
  size_t word; /* the size of an offset: 8 in a BigTIFF */
  uint64_t at;
} TsTiffDirectory;

/* One whose values are absent, or not within the file, has a count of 0. */
typedef struct {
  int id, type;
  uint64_t count;
  TsFields values;
} TsTiffTag;

/* False if the bytes do not start as a TIFF does. */
bool ts_tiff_open (TsTiffDirectory *first, const uint8_t *bytes, size_t size);

/* Where the next directory lies, or 0 after the last. */
uint64_t ts_tiff_get_next (const TsTiffDirectory *directory);

/* 0 unless all of the directory lies within the file. */
guint ts_tiff_count_tags (const TsTiffDirectory *directory);

TsTiffTag ts_tiff_get_tag (const TsTiffDirectory *directory, guint position);
TsTiffTag ts_tiff_find_tag (const TsTiffDirectory *directory, int id);

uint64_t ts_tiff_tag_get_integer (const TsTiffTag *tag, uint64_t position, uint64_t absent);
double ts_tiff_tag_get_real (const TsTiffTag *tag, uint64_t position); /* or NaN */
char *ts_tiff_tag_dup_text (const TsTiffTag *tag);                     /* valid UTF-8, or "" */

/* From 1, which is upright, to 8. */
int ts_tiff_get_orientation (const TsTiffDirectory *directory);
int ts_exif_get_orientation (const uint8_t *bytes, size_t size);
