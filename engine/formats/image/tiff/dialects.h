/* TIFF knows only pages. Each program notes in its own way which array they make. */
#pragma once

#include "formats/image/tiff/series.h"

#define TS_TIFF_MAX_SERIES 10000

typedef struct {
  TsFile *file;
  GBytes *contents;
  const TsMonitor *monitor;
  TsTiffPage first;
  char *description; /* of the first page */
  GArray *offsets;   /* of the directories */
  GPtrArray *series;
} TsTiffListing;

/* False if there is no such page. */
bool ts_tiff_listing_get_page (const TsTiffListing *listing, uint64_t position, TsTiffPage *page);

/* Each adds the series if the file is of its dialect. Notes that do not fit the pages give a
 * warning and no series. */
void ts_tiff_list_shaped (TsTiffListing *listing); /* tifffile's, and ours */
void ts_tiff_list_ome (TsTiffListing *listing);
void ts_tiff_list_imagej (TsTiffListing *listing);
void ts_tiff_list_zeiss (TsTiffListing *listing);
void ts_tiff_list_metamorph (TsTiffListing *listing);

/* For any file: a stack of each kind of page, with the reduced ones last. */
void ts_tiff_list_stacks (TsTiffListing *listing);
