/* A part of an array, named by an index of integers and slices as in NumPy. A plain value. */
#pragma once

#include "render/array/labels.h"

typedef struct {
  int rank; /* of the whole */
  struct TsCutAxis {
    int64_t size; /* in the whole */
    int64_t start, count, step;
    bool is_dropped;
  } axes[TS_MAX_RANK];
} TsCut;

/* "" is all of the array. An index that is no index gives an error of the domain G_OPTION_ERROR. */
bool ts_cut_parse (TsCut *cut, const char *index, TsInts shape, GError **error);

/* An axis may also have the size 1, which stands for all indices. */
TsArray *ts_cut_apply (const TsCut *cut, TsArray *whole);

/* Coordinates and texts follow their indices. */
TsLabels *ts_cut_apply_to_labels (const TsCut *cut, const TsLabels *labels);

/* The whole's axis that is the part's `axis`. */
const struct TsCutAxis *ts_cut_find_axis (const TsCut *cut, int axis);
