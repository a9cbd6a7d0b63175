/* How an array is shown: the kind of view, what each axis does, and the colours. A plain value. */
#pragma once

#include "render/array/colormap.h"
#include "render/array/labels.h"
#include "render/array/settings.h"
#include "render/array/value-scale.h"

#include <tensorscope.h>

typedef struct TsViewKind TsViewKind; /* see view-kind.h */

/* An axis with no role is on a slider. */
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

/* The axes that a file names as a picture's own. The last three may be -1. */
typedef struct {
  bool is_known;
  int rows, columns, channels;
  int stains;   /* channels of any number, which need not be red, green and blue */
  int depth;    /* the third axis of a volume */
  bool is_scan; /* its values are brightness */
} TsSheet;

typedef struct {
  const TsViewKind *kind;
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
  const char *settings[TS_N_VIEW_SETTINGS];
  bool as_stored; /* coordinates that fall do not turn their axis round */

  /* From the array's labels. */
  TsSheet sheet;
  uint32_t upward; /* a bit for each axis whose index 0 lies at the bottom of a picture */
} TsViewSpec;

/* Lasting names, in the order of each enumeration. They end with NULL. */
extern const char *const ts_role_names[];
extern const char *const ts_part_names[];
extern const char *const ts_scaling_names[];
extern const char *const ts_range_names[];
extern const char *const ts_shrink_names[];

/* A setting that takes one of a list of names. Each is an action, and a key of a session. */
typedef struct {
  const char *name;
  const char *const *names;
  size_t offset; /* of its enumeration in a TsViewSpec */
} TsViewChoice;

/* Ends with one that has no name. */
extern const TsViewChoice ts_view_choices[];

#define TS_VIEW_CHOSEN(spec, choice) G_STRUCT_MEMBER (guint, spec, (choice)->offset)

/* The view that suits the array's shape and type. It reads no elements. */
TsViewSpec ts_view_spec_choose (const TsArray *array);

/* The same, but axes with such names as x, y, z and time take their usual roles. */
TsViewSpec ts_view_spec_choose_labelled (const TsArray *array, const TsLabels *labels);

/* Gives the axes the roles that the kind would. `asked`: the user chose it. */
void ts_view_spec_place_axes (TsViewSpec *spec, const TsArray *array, bool asked);

/* Changes the kind, keeping the rows and columns where it can. NULL, or a kind that does not suit
 * the array, changes nothing. */
void ts_view_spec_set_kind (TsViewSpec *spec, const TsArray *array, const TsViewKind *kind);

bool ts_view_spec_can_assign (const TsViewSpec *spec, const TsArray *array, TsRole role, int axis);

/* Gives `role` to `axis`, or to none if -1. The role that the axis had goes to the role's old axis.
 */
void ts_view_spec_assign (TsViewSpec *spec, const TsArray *array, TsRole role, int axis);

/* Drops whatever does not fit the array, as after a reload or from a saved state. */
void ts_view_spec_mend (TsViewSpec *spec, const TsArray *array);

bool ts_view_spec_has_slider (const TsViewSpec *spec, int axis);

/* The slider along which a view with a crosshair looks from the side; -1 in any other view. */
int ts_view_spec_get_depth (const TsViewSpec *spec, const TsArray *array);

/* True if the view shows just one of the many indices of that axis. */
bool ts_view_spec_picks_one (const TsViewSpec *spec, const TsArray *array, int axis);

/* False for a setting that only other kinds of view obey. */
bool ts_view_setting_applies (TsViewSetting setting, const TsViewSpec *spec);

/* True if each channel has a colour and a range of its own. */
bool ts_view_spec_is_composed (const TsViewSpec *spec);

/* All that the view shows at its sliders' places. It has the array's rank. */
TsArray *ts_view_spec_slice (const TsViewSpec *spec, TsArray *array);

/* "[3, :, :]", or "" if no axis is on a slider. */
char *ts_view_spec_describe_slice (const TsViewSpec *spec, const TsArray *array);
