/* The settings of a view that are kept as the text that the user typed. Each has one name, as a
 * flag of `render`, an action of the window and a key of a session. A value is an interned string,
 * so that equal values are the same pointer, or NULL if it is not set. Any thread may call. */
#pragma once

#include <tensorscope.h>

typedef enum {
  /* What is read: these make the scene. */
  TS_SET_MISSING,
  TS_SET_QUIET_NAN,
  TS_SET_REDUCE,
  TS_SET_NAMES,
  TS_SET_UNITS,
  TS_SET_SPACING,
  TS_SET_START,
  TS_SET_COORDS,
  TS_SET_OVERLAY,
  TS_SET_OVERLAY_AS,
  TS_SET_X,
  TS_SET_Y,
  TS_SET_COLOUR_BY,
  TS_SET_X_SCALE,
  TS_SET_Y_SCALE,
  TS_SET_SORT,
  TS_SET_DESCENDING,

  /* How the picture is made. */
  TS_SET_ASPECT,
  TS_SET_ORIGIN,
  TS_SET_INDICES,
  TS_SET_OUTLINE,
  TS_SET_OVERLAY_COLORMAP,
  TS_SET_OVERLAY_RANGE,
  TS_SET_CHANNEL_COLOURS,
  TS_SET_CHANNEL_RANGES,

  /* How it is drawn. */
  TS_SET_OPACITY,
  TS_SET_RINGS,
  TS_SET_NO_CROSSHAIR,
  TS_SET_SCALE_BAR,
  TS_SET_SCALE_BAR_LENGTH,
  TS_SET_TITLE,
  TS_SET_X_LABEL,
  TS_SET_Y_LABEL,
  TS_SET_BAR_LABEL,
  TS_SET_FONT,
  TS_SET_SIZE,
  TS_SET_DPI,
  TS_SET_FPS,
  TS_N_VIEW_SETTINGS,
} TsViewSetting;

#define TS_N_SCENE_SETTINGS TS_SET_ASPECT
#define TS_N_PICTURE_SETTINGS TS_SET_OPACITY
#define TS_MAX_CHANNELS 8

typedef struct {
  const char *name;
  const char
      *argument; /* its form, for help and messages; NULL for a switch, whose value is "on" */
  const char *help;
  const char *pattern; /* a regular expression that a value matches; NULL for any */
  bool is_per_axis;    /* a line of AXIS:VALUE for each axis that has one */
  bool names_tensor;
} TsViewSettingInfo;

extern const TsViewSettingInfo ts_view_settings[TS_N_VIEW_SETTINGS];

/* In the order of TsProjection. Ends with NULL. */
extern const char *const ts_projection_names[];

/* NULL and "" unset it. The error is of the domain G_OPTION_ERROR, and starts with the name. */
bool ts_view_setting_parse (TsViewSetting setting, const char *text, const char **value,
                            GError **error);

double ts_view_setting_get_number (const char *value, double otherwise);

double ts_get_overlay_opacity (const char *const *settings);

/* Reads "LO:HI". False, with `range` unchanged, unless both are finite and LO is below HI. */
bool ts_parse_range (const char *text, double range[2]);

/* An item of a list with commas; NULL if it is empty or there is none. */
char *ts_list_dup_item (const char *list, int position);
const char *ts_list_set_item (const char *list, int position, const char *item);

/* The same for a setting that is per axis, and whose axes are numbers. */
char *ts_axes_dup_value (const char *lines, int axis);
const char *ts_axes_set_value (const char *lines, int axis, const char *value);
int ts_axes_list (const char *lines, int axes[TS_MAX_RANK]); /* in the order that they were set */

TsProjection ts_axes_get_projection (const char *lines, int axis);

/* The names that a channel's colour may have beside #RRGGBB. Ends with NULL. */
extern const char *const ts_channel_colour_names[];

/* As 0xRRGGBB; black if the channel is hidden. `name` may be NULL, or gets the colour's name. */
uint32_t ts_choose_channel_colour (const char *list, int channel, int n_channels, char **name);

/* The array in which the values of the setting `missing`, and perhaps NaN, read as absent. */
TsArray *ts_mark_missing (TsArray *array, const char *list, bool with_nan, GError **error);

static inline int64_t
ts_count_absent (const TsStatistics *s)
{
  return s->count - s->finite - s->nan - s->posinf - s->neginf;
}
