#include "render/array/settings.h"

#include <math.h>

#define DIGITS "(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d\\d?)?"
#define NUMBER "[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d{1,3})?"
#define POSITIVE "(?=[0.]*[1-9])" DIGITS
#define LIST(item) "\\s*(" item ")?\\s*(,\\s*(" item ")?\\s*)*"
#define LINES(line) line "(\n" line ")*"
#define SCALES "linear|log|symlog"
#define MAX_LENGTH 100000

const char *const ts_projection_names[] = { "none", "max", "min", "mean", "sum", "std", NULL };

const char *const ts_channel_colour_names[] = { "red",     "green",  "blue",   "gray", "cyan",
                                                "magenta", "yellow", "orange", "off",  NULL };

const TsViewSettingInfo ts_view_settings[] = {
  [TS_SET_MISSING] = { "missing", "V[,V...]", "Fill values, to treat as absent",
                       LIST (NUMBER "|nan|[-+]?inf") },
  [TS_SET_QUIET_NAN] = { "quiet-nan", NULL, "Treat NaN as absent, as for land or a mask" },
  [TS_SET_REDUCE] = { "reduce", "AXIS:max|min|mean|sum|std", "Project along an axis",
                      LINES (".+:(max|min|mean|sum|std)"), .is_per_axis = true },
  [TS_SET_NAMES] = { "names", "NAME,NAME...", "The names of the axes" },
  [TS_SET_UNITS] = { "units", "UNIT,UNIT...", "The units of the axes" },
  [TS_SET_SPACING] = { "spacing", "STEP,STEP...", "The distance between cells along each axis",
                       LIST ("-?" POSITIVE) },
  [TS_SET_START] = { "start", "AT,AT...", "Where index 0 of each axis lies", LIST (NUMBER) },
  [TS_SET_COORDS] = { "coords", "AXIS:SOURCE", "An axis's coordinates or text labels",
                      LINES ("[^:\n]+:.+"), .is_per_axis = true, .names_tensor = true },
  [TS_SET_OVERLAY] = { "overlay", "SOURCE", "Labels or a second field to lay over the picture",
                       .names_tensor = true },
  [TS_SET_OVERLAY_AS] = { "overlay-as", "labels|field", "What the overlay is, if not by its values",
                          "labels|field" },
  [TS_SET_X] = { "x", "COLUMN|SOURCE", "The x of a scatter plot or a line", .names_tensor = true },
  [TS_SET_Y] = { "y", "COLUMN[,COLUMN...]", "The y of a scatter plot, or the columns to draw",
                 .names_tensor = true },
  [TS_SET_COLOUR_BY] = { "color-by", "COLUMN|SOURCE", "What colours the points of a scatter plot",
                         .names_tensor = true },
  [TS_SET_X_SCALE] = { "x-scale", SCALES, "Of a scatter plot", SCALES },
  [TS_SET_Y_SCALE] = { "y-scale", SCALES, "Of a scatter plot", SCALES },
  [TS_SET_SORT] = { "sort", "COLUMN", "Order the rows of a table or a heatmap" },
  [TS_SET_DESCENDING] = { "descending", NULL, "Sort from the largest down" },
  [TS_SET_ASPECT] = { "aspect", "auto|equal|square|fill|RATIO", "The shape of the picture",
                      "auto|equal|square|fill|" POSITIVE },
  [TS_SET_ORIGIN] = { "origin", "upper|lower", "Where row 0 lies", "upper|lower" },
  [TS_SET_INDICES] = { "indices", NULL, "Count indices along the axes, not coordinates" },
  [TS_SET_OUTLINE] = { "outline", NULL, "Draw the overlay as outlines or contours" },
  [TS_SET_OVERLAY_COLORMAP] = { "overlay-colormap", "NAME", "Of a field that is laid over",
                                "(viridis|magma|inferno|plasma|cividis|gr[ae]y|coolwarm|rdbu|"
                                "berlin|"
                                "twilight)(_r)?" },
  [TS_SET_OVERLAY_RANGE] = { "overlay-range", "LO:HI", "Of a field that is laid over",
                             NUMBER ":" NUMBER },
  [TS_SET_CHANNEL_COLOURS] = { "channel-colors", "green,magenta,off,#RRGGBB...",
                               "The colour of each channel of a composite",
                               LIST ("red|green|blue|gray|cyan|magenta|yellow|orange|off|"
                                     "#[0-9a-f]{6}") },
  [TS_SET_CHANNEL_RANGES] = { "channel-ranges", "LO:HI,LO:HI...",
                              "The range of each channel of a composite",
                              LIST (NUMBER ":" NUMBER) },
  [TS_SET_OPACITY] = { "opacity", "0..1", "Of the overlay", "0\\.?\\d*|\\.\\d+|1(\\.0*)?" },
  [TS_SET_RINGS] = { "rings", "on|off", "Whether lone spikes, NaN and infinities get a ring",
                     "on|off" },
  [TS_SET_NO_CROSSHAIR] = { "no-crosshair", NULL, "Leave the crosshair out of three slices" },
  [TS_SET_SCALE_BAR] = { "scale-bar", NULL, "Draw a scale bar" },
  [TS_SET_SCALE_BAR_LENGTH] = { "scale-bar-length", "LENGTH", "In the unit of the columns",
                                POSITIVE },
  [TS_SET_TITLE] = { "title", "TEXT", "The figure's title" },
  [TS_SET_X_LABEL] = { "x-label", "TEXT", "Under the plot" },
  [TS_SET_Y_LABEL] = { "y-label", "TEXT", "Beside the plot" },
  [TS_SET_BAR_LABEL] = { "bar-label", "TEXT", "Beside the colour bar" },
  [TS_SET_FONT] = { "font", "FAMILY", "The figure's typeface" },
  [TS_SET_SIZE] = { "size", "WxH|WxHmm|Wmm", "In pixels (900x700), or in mm, cm or in",
                    "\\s*\\d+\\s*[x×]\\s*\\d+\\s*(px)?|\\s*(" POSITIVE
                    "\\s*(mm|cm|in)?\\s*[x×]\\s*)?" POSITIVE "\\s*(mm|cm|in)" },
  [TS_SET_DPI] = { "dpi", "DPI", "Pixels to an inch (300 for a size in mm)", POSITIVE },
  [TS_SET_FPS] = { "fps", "RATE", "A movie's frames a second (10)", POSITIVE },
};

static bool
has_rising_ranges (const char *list)
{
  g_auto (GStrv) items = g_strsplit (list, ",", -1);

  for (char **item = items; *item != NULL; item++)
    if (*g_strstrip (*item) != '\0' && !ts_parse_range (*item, (double[2]){ 0 }))
      return false;
  return true;
}

bool
ts_view_setting_parse (TsViewSetting setting, const char *text, const char **value, GError **error)
{
  const TsViewSettingInfo *info = &ts_view_settings[setting];
  const char *pattern = info->argument != NULL ? info->pattern : "on";
  g_autofree char *whole = g_strdup_printf ("^(%s)\\z", pattern ?: "(?s).*");

  if (text == NULL || *text == '\0') {
    *value = NULL;
    return true;
  }
  if (strlen (text) > MAX_LENGTH) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s takes at most %d bytes",
                 info->name, MAX_LENGTH);
    return false;
  }
  if (!g_regex_match_simple (whole, text, G_REGEX_CASELESS | G_REGEX_RAW, 0)
      || ((setting == TS_SET_OVERLAY_RANGE || setting == TS_SET_CHANNEL_RANGES)
          && !has_rising_ranges (text))) {
    g_autofree char *shown = g_strdelimit (g_utf8_make_valid (text, -1), "\n", ',');

    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s takes %s, not “%s”",
                 info->name, info->argument ?: "no value", shown);
    return false;
  }

  g_autofree char *plain = pattern != NULL && !info->is_per_axis ? g_ascii_strdown (text, -1)
                           : info->names_tensor                  ? g_strdup (text)
                                                                 : g_utf8_make_valid (text, -1);
  *value = g_intern_string (plain);
  return true;
}

double
ts_view_setting_get_number (const char *value, double otherwise)
{
  char *end = NULL;
  double number = value != NULL ? g_ascii_strtod (value, &end) : 0;

  return end != value ? number : otherwise;
}

double
ts_get_overlay_opacity (const char *const *settings)
{
  return ts_view_setting_get_number (settings[TS_SET_OPACITY],
                                     settings[TS_SET_OUTLINE] != NULL ? 1 : 0.5);
}

bool
ts_parse_range (const char *text, double range[2])
{
  char *colon = NULL, *end = NULL;
  double low = text != NULL ? g_ascii_strtod (text, &colon) : 0;
  double high = colon != text && *colon == ':' ? g_ascii_strtod (colon + 1, &end) : 0;

  if (end == NULL || end == colon + 1 || *end != '\0' || !isfinite (low) || !isfinite (high)
      || low >= high)
    return false;
  range[0] = low;
  range[1] = high;
  return true;
}

char *
ts_list_dup_item (const char *list, int position)
{
  g_auto (GStrv) items = g_strsplit (list ?: "", ",", position + 2);

  return position < (int) g_strv_length (items) && *g_strstrip (items[position]) != '\0'
             ? g_strdup (items[position])
             : NULL;
}

const char *
ts_list_set_item (const char *list, int position, const char *item)
{
  g_autoptr (GString) text = g_string_new (NULL);
  size_t used = 0;

  for (int i = 0; i < TS_MAX_RANK; i++) {
    g_autofree char *part = i == position ? g_strdup (item) : ts_list_dup_item (list, i);

    if (part != NULL && *part != '\0')
      used = g_string_append (text, g_strdelimit (part, ",", ';'))->len;
    g_string_append_c (text, ',');
  }
  return used > 0 ? g_intern_string (g_string_truncate (text, used)->str) : NULL;
}

char *
ts_axes_dup_value (const char *lines, int axis)
{
  char start[16];
  size_t length = g_snprintf (start, sizeof start, "%d:", axis);

  for (const char *line = lines; line != NULL && *line != '\0';) {
    size_t size = strcspn (line, "\n");

    if (g_str_has_prefix (line, start))
      return g_strndup (line + length, size - length);
    line += size + (line[size] == '\n');
  }
  return NULL;
}

int
ts_axes_list (const char *lines, int axes[TS_MAX_RANK])
{
  g_auto (GStrv) items = g_strsplit (lines ?: "", "\n", -1);
  uint32_t seen = 0;
  int count = 0;
  guint64 axis;

  for (char **item = items; *item != NULL; item++)
    if (g_ascii_string_to_unsigned (g_strdelimit (*item, ":", '\0'), 10, 0, TS_MAX_RANK - 1, &axis,
                                    NULL)
        && (seen >> axis & 1) == 0) {
      seen |= 1U << axis;
      axes[count++] = (int) axis;
    }
  return count;
}

const char *
ts_axes_set_value (const char *lines, int axis, const char *value)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *with_axis = g_strdup_printf ("%s\n%d:", lines ?: "", axis);
  int axes[TS_MAX_RANK], count = ts_axes_list (with_axis, axes);

  for (int i = 0; i < count; i++) {
    g_autofree char *part = axes[i] == axis ? g_strdup (value) : ts_axes_dup_value (lines, axes[i]);

    if (part != NULL && *part != '\0')
      g_string_append_printf (text, "%s%d:%s", text->len > 0 ? "\n" : "", axes[i],
                              g_strdelimit (part, "\n", ' '));
  }
  return text->len > 0 ? g_intern_string (text->str) : NULL;
}

TsProjection
ts_axes_get_projection (const char *lines, int axis)
{
  g_autofree char *name = ts_axes_dup_value (lines, axis);

  for (TsProjection how = 0; name != NULL && ts_projection_names[how] != NULL; how++)
    if (g_ascii_strcasecmp (name, ts_projection_names[how]) == 0)
      return how;
  return TS_PROJECTION_NONE;
}

uint32_t
ts_choose_channel_colour (const char *list, int channel, int n_channels, char **name)
{
  static const uint32_t colours[] = { 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFFFF, 0x00FFFF,
                                      0xFF00FF, 0xFFFF00, 0xFF8000, 0 };
  /* Green and magenta stay apart for those who confuse red with green. */
  const char *usual =
      n_channels == 2 ? (channel == 0 ? "green" : "magenta") : ts_channel_colour_names[channel];
  g_autofree char *item = ts_list_dup_item (list, channel) ?: g_strdup (usual);
  uint32_t colour = *item == '#' ? (uint32_t) g_ascii_strtoull (item + 1, NULL, 16) : 0;

  for (size_t i = 0; i < G_N_ELEMENTS (colours); i++)
    colour = g_str_equal (item, ts_channel_colour_names[i]) ? colours[i] : colour;
  if (name != NULL)
    *name = g_steal_pointer (&item);
  return colour;
}

TsArray *
ts_mark_missing (TsArray *array, const char *list, bool with_nan, GError **error)
{
  g_auto (GStrv) items = g_strsplit (list ?: "", ",", -1);
  g_autofree double *fills = g_new (double, g_strv_length (items) + 1);
  int count = 0;

  for (char **item = items; *item != NULL; item++)
    if (*g_strstrip (*item) != '\0')
      fills[count++] = g_ascii_strtod (*item, NULL);
  if (with_nan && ts_dtype_is_float (array->dtype))
    fills[count++] = NAN;
  return count > 0 ? ts_array_new_with_absent (array, fills, count, error) : ts_array_ref (array);
}
