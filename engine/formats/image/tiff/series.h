/* A series: pages of one kind that make one array. Its elements are those of the pages, one page
 * after the other, in a shape that the writer's own notes give. Errors give just the cause. */
#pragma once

#include "formats/image/tiff/page.h"

#define TS_TIFF_MAX_PAGES 1000000

/* Where a page's directory lies. */
typedef struct {
  uint64_t at; /* 0 for a page that is missing, and reads as zeros */
  char *path;  /* a GRefString if it is in another file */
} TsTiffPlace;

typedef struct {
  GBytes *contents;
  TsTiffPage key; /* a page of this file that the others are like */
  GArray *places;
  bool is_run; /* one directory stands for all pages, whose elements follow those of the first */
  int rank;
  int64_t shape[TS_MAX_RANK];
  char axes[TS_MAX_RANK + 1]; /* a letter each, or Q for one with no name */

  bool is_described; /* its shape is the writer's */
  struct {
    double step;
    char *unit;
  } spacing[4]; /* along X, Y, Z and T */
  GVariantBuilder attributes;
} TsTiffSeries;

/* With no pages or axes yet. */
TsTiffSeries *ts_tiff_series_new (GBytes *contents, const TsTiffPage *key);
TsTiffSeries *ts_tiff_series_ref (TsTiffSeries *series);
void ts_tiff_series_unref (TsTiffSeries *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTiffSeries, ts_tiff_series_unref)

void ts_tiff_series_add_page (TsTiffSeries *series, uint64_t at);

/* An axis of size 1 is left out. */
void ts_tiff_series_add_axis (TsTiffSeries *series, char letter, int64_t size);

/* Ends the shape with the axes of the key page. */
void ts_tiff_series_add_page_axes (TsTiffSeries *series);

/* `letter` is X, Y, Z or T. A step that is not positive is ignored. */
void ts_tiff_series_set_spacing (TsTiffSeries *series, char letter, double step, const char *unit);

/* Takes a floating value. */
void ts_tiff_series_add_attribute (TsTiffSeries *series, const char *name, GVariant *value);

/* The array, in the series' shape. It is mapped if the pages allow that. */
TsArray *ts_tiff_series_open (TsTiffSeries *series, GError **error);

/* The offsets of a file's directories, as uint64_t. `flaw` is set if the chain breaks off. */
GArray *ts_tiff_list_directories (const TsTiffDirectory *first, const char **flaw,
                                  const TsMonitor *monitor, GError **error);
