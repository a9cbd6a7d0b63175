/* The coordinates along one side of a plane, and their ticks. A place counts cells from the left or
 * the top, so the middle of the first is 0.5. A plain value that borrows its label. */
#pragma once

#include "render/array/axis-label.h"
#include "render/array/value-scale.h"

typedef struct {
  const TsAxisLabel *label; /* NULL in a ruler of zeros, which counts indices */
  int64_t count;
  bool is_flipped;  /* the last index comes first */
  bool is_measured; /* each place has a coordinate */
  bool is_uneven;   /* and cells differ in size */
  double ends[2];   /* the coordinates of the outer edges */
} TsRuler;

/* `label` may be NULL. */
TsRuler ts_ruler_make (const TsAxisLabel *label, int64_t count, bool is_flipped);

/* For a ruler that is measured. */
double ts_ruler_get_coordinate (const TsRuler *ruler, double place);
double ts_ruler_find_place (const TsRuler *ruler, double coordinate);

/* Between a place and its distance from the start, in cells of the mean size. */
double ts_ruler_stretch (const TsRuler *ruler, double place);
double ts_ruler_unstretch (const TsRuler *ruler, double distance);

/* The mean size of a cell of `a`, over that of `b`. False, with the ratio of the bare numbers, if
 * their units cannot be compared. */
bool ts_ruler_compare (const TsRuler *a, const TsRuler *b, double *ratio);

/* Round coordinates or times for an axis that is `length` units long. `day` gets a new string if
 * the ticks are times that do not tell their date. */
int ts_list_ticks (const TsAxisLabel *label, const TsValueScale *scale, double length,
                   bool is_across, TsValueTick ticks[TS_MAX_VALUE_TICKS], char **day);
