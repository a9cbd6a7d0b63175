/* Measures a slice, and from that chooses its range and colormap. Any thread may call. */
#pragma once

#include "render/array/view-spec.h"

#define TS_SAMPLE_SIZE 16384

typedef struct {
  TsStatistics statistics; /* its counts and places are the sample's, unless it is exact */
  double bulk[2];          /* between which nearly all values lie */
  double percentiles[2];   /* set for TS_RANGE_PERCENTILE */
  double channels[TS_MAX_CHANNELS][2]; /* the bulk of each, if they are composed */
  bool exact;
} TsMeasures;

/* True if reading all of it takes long enough for a sample to be worth showing first. */
bool ts_array_is_slow (const TsArray *array);

/* Measures all of an array, or with `sampled` a sample of it. Fails if it is cancelled. */
bool ts_measure (TsArray *array, const TsViewSpec *spec, bool sampled, TsMeasures *measures,
                 const TsMonitor *monitor, GError **error);

typedef struct {
  TsValueScale scale;
  TsColormap colormap;
  bool reversed;
  bool clipped[2]; /* some values lie below the range, or above it */

  /* Where channels are composed, in place of all that. */
  int n_channels;
  struct TsChannelColouring {
    TsValueScale scale;
    uint32_t colour;
  } channels[TS_MAX_CHANNELS];
} TsColouring;

/* True if they colour all cells alike. */
bool ts_colouring_equal (const TsColouring *a, const TsColouring *b);

/* `whole` measures the whole array, and keeps the colormap the same from slice to slice. */
TsColouring ts_colouring_choose (const TsViewSpec *spec, const TsArray *array,
                                 const TsMeasures *slice, const TsMeasures *whole);

#define TS_VIEW_HISTOGRAM_BINS 96

typedef struct {
  TsValueScale scale; /* on which the bins are evenly spaced */
  int n_bins;
  double edges[TS_VIEW_HISTOGRAM_BINS + 1];
  int64_t counts[TS_VIEW_HISTOGRAM_BINS];
  bool exact;
} TsViewHistogram;

/* Small ranges of integers get a bin for each. */
bool ts_view_histogram_count (TsViewHistogram *histogram, TsArray *array, TsPart part,
                              const TsValueScale *scale, bool sampled, const TsMonitor *monitor,
                              GError **error);
