/* A page: the picture that one directory of a TIFF describes. It is stored in segments, which are
 * strips of rows or tiles, each compressed alone. Errors give just the cause. */
#pragma once

#include "formats/image/tiff/tags.h"

/* The axes of a page, in the order of storage. A pixel's samples lie along the first if each has a
 * plane of its own, and else along the last. */
enum {
  TS_TIFF_PLANES,
  TS_TIFF_DEPTH,
  TS_TIFF_ROWS,
  TS_TIFF_COLUMNS,
  TS_TIFF_SAMPLES,
  TS_TIFF_RANK
};

/* Pages of one kind, byte for byte, form a stack. */
typedef struct {
  int64_t shape[TS_TIFF_RANK];
  int32_t bits, format, photometric;
  int32_t is_reduced; /* a preview, a level of a pyramid or a mask */
} TsTiffKind;

typedef struct {
  TsTiffDirectory directory;
  TsTiffKind kind;
  int64_t segment[TS_TIFF_RANK];
  TsTiffTag offsets, sizes; /* of the segments */
  int compression;
  bool is_tiled;
  bool is_plain;     /* the bytes of a segment are its elements */
  bool needs_colour; /* only libtiff's conversion of the whole page to RGB can read it */
} TsTiffPage;

/* False if the directory describes no picture. */
bool ts_tiff_page_read (TsTiffPage *page, const TsTiffDirectory *directory);

/* Fails if the page's samples or compression cannot be read. */
bool ts_tiff_page_check (const TsTiffPage *page, GError **error);

/* TS_DTYPE_AUTO if there is none. */
TsDType ts_tiff_page_get_dtype (const TsTiffPage *page);

int64_t ts_tiff_page_get_numel (const TsTiffPage *page);
int64_t ts_tiff_page_count_segments (const TsTiffPage *page);

/* Where the elements start if they lie in the file just as in an array, and else -1. */
int64_t ts_tiff_page_locate (const TsTiffPage *page);

/* False if its last segment ends past the end of the file. */
bool ts_tiff_page_is_whole (const TsTiffPage *page);

/* NULL for one of no well-known name. */
const char *ts_tiff_get_compression_name (int compression);
