/* What the kinds of view share in giving axes their roles. */
#pragma once

#include "render/array/view-kind.h"

/* The axes that a view can make use of, last first: those longer than 1, then the others, then -1.
 */
typedef struct {
  int axes[TS_MAX_RANK + TS_N_ROLES];
  int64_t sizes[TS_MAX_RANK + TS_N_ROLES];
  int n_long;
} TsCandidates;

TsCandidates ts_list_candidates (const TsArray *array);

/* Which candidate holds colours: 0 if they come last, 2 if first, else -1. Floats in threes are as
 * often something else, so unless the user `asked` for an image they must be shaped like one. */
int ts_find_channels (const TsArray *array, const TsCandidates *c, bool asked);

/* Gives the channels to that candidate, if it is not -1, and the rows and columns to the first two
 * others. */
void ts_place_sheet (int axes[TS_N_ROLES], const TsCandidates *c, int channels);
