/* How an array is shown: the kind of view, what each axis does, and the colours. A plain value. */
#pragma once

#include "render/array/colormap.h"
#include "render/array/value-scale.h"

#include <tensorscope.h>

#define TS_MAX_SERIES 12

typedef enum {
  TS_VIEW_HEATMAP,
  TS_VIEW_IMAGE,
  TS_VIEW_GRID,
  TS_VIEW_LINE,
  TS_VIEW_HISTOGRAM,
  TS_VIEW_TABLE,
} TsViewKind;

/* An axis with no role is on a slider. A line runs along the columns, and each row is a line. */
typedef enum {
  TS_ROLE_ROWS,
  TS_ROLE_COLUMNS,
  TS_ROLE_CHANNELS,
  TS_ROLE_GRID,
  TS_ROLE_GRID_COLUMNS, /* without it, the grid's axis wraps round */
  TS_N_ROLES,
} TsRole;

typedef enum {
  TS_RANGE_AUTO,
  TS_RANGE_SLICE,
  TS_RANGE_WHOLE,
  TS_RANGE_PERCENTILE,
  TS_RANGE_FIXED,
} TsRangeMode;

/* What a pixel shows of the many cells that it covers. */
typedef enum {
  TS_SHRINK_AUTO, /* their mean, unless they cancel, or one is not finite or stands out */
  TS_SHRINK_MEAN,
  TS_SHRINK_MAX,
  TS_SHRINK_MIN,
} TsShrink;

typedef struct {
  TsViewKind kind;
  int axes[TS_N_ROLES]; /* -1 for none */
  int64_t index[TS_MAX_RANK];
  TsPart part;
  TsColormap colormap;
  bool reversed;
  TsScaling scaling;
  TsRangeMode range;
  double percentile; /* cut from each end */
  double low, high;  /* of a fixed range */
  TsShrink shrink;
} TsViewSpec;

/* Lasting names, in the order of each enumeration. They end with NULL. */
extern const char *const ts_view_kind_names[],
    *const ts_role_names[], *const ts_part_names[], *const ts_scaling_names[],
                                                        *const ts_range_names[],
                                                            *const ts_shrink_names[];

/* The view that suits the array's shape and type. It reads no elements. */
TsViewSpec ts_view_spec_choose (const TsArray *array);

bool ts_view_kind_suits (TsViewKind kind, const TsArray *array);
bool ts_view_kind_has_role (TsViewKind kind, TsRole role);

/* Changes the kind, keeping the rows and columns where it can. */
void ts_view_spec_set_kind (TsViewSpec *spec, const TsArray *array, TsViewKind kind);

bool ts_view_spec_can_assign (const TsViewSpec *spec, const TsArray *array, TsRole role, int axis);

/* Gives `role` to `axis`, or to none if -1. The role that the axis had goes to the role's old axis.
 */
void ts_view_spec_assign (TsViewSpec *spec, const TsArray *array, TsRole role, int axis);

/* Drops whatever does not fit the array, as after a reload or from a saved state. */
void ts_view_spec_mend (TsViewSpec *spec, const TsArray *array);

bool ts_view_spec_has_slider (const TsViewSpec *spec, int axis);

/* All that the view shows at its sliders' places. It has the array's rank. */
TsArray *ts_view_spec_slice (const TsViewSpec *spec, TsArray *array);

/* "[3, :, :]", or "" if no axis is on a slider. */
char *ts_view_spec_describe_slice (const TsViewSpec *spec, const TsArray *array);
