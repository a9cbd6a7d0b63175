#include "render/array/axis-label.h"

#include "render/array/value-scale.h"

#include <math.h>

#define FIRST_GREGORIAN_YEAR 1583
#define MAX_POSITIONS (64 << 20)
#define MAX_TEXTS (1 << 20)
#define EVEN_WITHIN 0.02 /* of a step, for coordinates that were rounded */

void
ts_axis_label_clear (TsAxisLabel *label)
{
  g_free (label->name);
  g_free (label->unit);
  g_free (label->positions);
  g_clear_pointer (&label->texts, g_ptr_array_unref);
  g_clear_pointer (&label->epoch, g_date_time_unref);
  *label = (TsAxisLabel){ 0 };
}

TsAxisLabel
ts_axis_label_pick (const TsAxisLabel *label, const int64_t *indices, int64_t first, int64_t step,
                    int64_t count)
{
  TsAxisLabel picked = { g_strdup (label->name),
                         g_strdup (label->unit),
                         label->start + (double) first * label->step,
                         (double) step * label->step,
                         label->upward,
                         label->downward,
                         .epoch = label->epoch != NULL ? g_date_time_ref (label->epoch) : NULL,
                         .seconds = label->seconds,
                         .is_clock = label->is_clock };

  if (label->texts != NULL) {
    g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

    for (int64_t i = 0; i < count; i++)
      g_ptr_array_add (texts,
                       g_strdup (label->texts->pdata[indices ? indices[i] : first + i * step]));
    ts_axis_label_set_texts (&picked, texts);
  } else if (count > 0 && (label->positions != NULL || (indices != NULL && label->step != 0))) {
    double *positions = g_new (double, count);

    for (int64_t i = 0; i < count; i++) {
      int64_t at = indices != NULL ? indices[i] : first + i * step;

      positions[i] = label->positions != NULL ? label->positions[at]
                                              : label->start + (double) at * label->step;
    }
    ts_axis_label_set_positions (&picked, positions, count);
  }
  return picked;
}

char *
ts_dup_short_text (const char *text)
{
  if (text == NULL || *text == '\0')
    return NULL;
  return g_strdelimit (
      g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), TS_MAX_NAME_LENGTH)), "\r\n\t",
      ' ');
}

/* The CF conventions' "UNIT since DATE [TIME]", in UTC. Other calendars have no dates of ours. */
static void
parse_epoch (TsAxisLabel *axis, const char *unit, const char *calendar)
{
  g_autoptr (GRegex) form = g_regex_new (
      "^\\s*((?:milli|micro|nano)?second|minute|hour|day)s?\\s+since\\s+(\\d{4})-(\\d\\d?)-(\\d\\d?"
      ")"
      "(?:[ T](\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.0*)?)?)?\\s*(Z|UTC|\\+00:?00)?\\s*$",
      G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int numbers[6];

  if (!g_regex_match (form, unit, 0, &match)
      || (calendar != NULL
          && !g_regex_match_simple ("^(standard|(proleptic_)?gregorian)$", calendar,
                                    G_REGEX_CASELESS, 0)))
    return;
  for (int i = 0; i < 6; i++) {
    g_autofree char *digits = g_match_info_fetch (match, i + 2);

    numbers[i] = digits != NULL ? (int) g_ascii_strtoll (digits, NULL, 10) : 0;
  }

  static const struct {
    const char *start;
    double seconds;
  } units[] = { { "nan", 1e-9 }, { "mic", 1e-6 }, { "mil", 1e-3 }, { "sec", 1 },
                { "min", 60 },   { "hou", 3600 }, { "day", 86400 } };
  g_autofree char *word = g_match_info_fetch (match, 1);
  for (size_t i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strncasecmp (word, units[i].start, 3) == 0)
      axis->seconds = units[i].seconds;
  if (numbers[0] >= FIRST_GREGORIAN_YEAR)
    axis->epoch = g_date_time_new_utc (numbers[0], numbers[1], numbers[2], numbers[3], numbers[4],
                                       numbers[5]);
}

void
ts_axis_label_set_unit (TsAxisLabel *label, const char *unit, const char *calendar)
{
  bool is_micron =
      unit != NULL
      && g_regex_match_simple ("^(um|microns?|micromet(er|re)s?|\\\\u00B5m|μm)$", unit, 0, 0);

  g_free (label->unit);
  g_clear_pointer (&label->epoch, g_date_time_unref);
  label->is_clock = false;
  label->unit = g_strcmp0 (unit, "1") != 0 ? ts_dup_short_text (is_micron ? "µm" : unit) : NULL;
  if (unit != NULL)
    parse_epoch (label, unit, calendar);
}

static const char *
get_text (TsFile *file, const TsMember *member, const char *name)
{
  GVariant *value = ts_file_get_attribute (file, member, name);

  return value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
             ? g_variant_get_string (value, NULL)
             : NULL;
}

/* NumPy's "datetime64[ms]". */
static void
parse_time_type (TsAxisLabel *label, const char *type_name)
{
  static const struct {
    const char *end;
    double seconds;
  } units[] = { { "[ns]", 1e-9 }, { "[us]", 1e-6 }, { "[ms]", 1e-3 }, { "[s]", 1 },
                { "[m]", 60 },    { "[h]", 3600 },  { "[D]", 86400 }, { "[W]", 604800 } };

  for (size_t i = 0; label->epoch == NULL && i < G_N_ELEMENTS (units); i++)
    if (g_str_has_suffix (type_name, units[i].end)) {
      label->epoch = g_date_time_new_from_unix_utc (0);
      label->seconds = units[i].seconds;
      label->is_clock = g_str_has_prefix (type_name, "timedelta");
    }
}

void
ts_axis_label_describe (TsAxisLabel *label, TsFile *file, const TsMember *member)
{
  const char *positive = get_text (file, member, "positive");

  ts_axis_label_set_unit (label,
                          get_text (file, member, "units") ?: get_text (file, member, "BUNIT"),
                          get_text (file, member, "calendar"));
  parse_time_type (label, member->type_name);
  label->downward = positive != NULL ? g_ascii_strcasecmp (positive, "down") == 0
                                     : g_regex_match_simple ("^(depth.*|p?lev|pres(sure)?)$",
                                                             label->name ?: "", G_REGEX_CASELESS, 0)
                                           || g_regex_match_simple ("^(h?Pa|[md]bar|millibars?)$",
                                                                    label->unit ?: "", 0, 0);
}

void
ts_axis_label_set_positions (TsAxisLabel *label, double *positions, int64_t count)
{
  double step = count > 1 ? (positions[count - 1] - positions[0]) / (double) (count - 1) : 0;
  bool is_even = true;

  g_free (label->positions);
  g_clear_pointer (&label->texts, g_ptr_array_unref);
  label->positions = positions;
  label->is_ordered = step != 0 && isfinite (step);
  for (int64_t i = 1; label->is_ordered && i < count; i++) {
    label->is_ordered = (positions[i] - positions[i - 1]) / step >= 0;
    is_even &= fabs ((positions[i] - positions[0]) / step - (double) i) <= EVEN_WITHIN;
  }
  label->start = positions[0];
  label->step = label->is_ordered && is_even ? step : 0;
}

void
ts_axis_label_set_texts (TsAxisLabel *label, GPtrArray *texts)
{
  g_clear_pointer (&label->positions, g_free);
  g_clear_pointer (&label->texts, g_ptr_array_unref);
  label->texts = g_ptr_array_ref (texts);
  label->start = label->step = 0;
  label->longest = 0;
  for (guint i = 0; i < texts->len; i++)
    label->longest = MAX (label->longest, (int) g_utf8_strlen (texts->pdata[i], -1));
}

double
ts_axis_label_mend (const TsAxisLabel *label, double value)
{
  return label->epoch != NULL && value == (double) INT64_MIN ? NAN : value;
}

static void
read_texts (TsAxisLabel *label, TsArray *vector)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int64_t i = 0; i < vector->shape[0]; i++) {
    if (vector->element == TS_ELEMENT_NUMBER)
      g_string_assign (text, ts_array_get_label (vector, &i) ?: "");
    else
      ts_array_append_element (vector, &i, g_string_truncate (text, 0));
    g_ptr_array_add (texts, ts_dup_short_text (text->str) ?: g_strdup (""));
  }
  ts_axis_label_set_texts (label, texts);
}

bool
ts_axis_label_read (TsAxisLabel *label, TsArray *vector, GError **error)
{
  bool has_words = vector->element != TS_ELEMENT_NUMBER || ts_array_count_words (vector, 0) > 0;
  int64_t count = vector->shape[0], most = has_words ? MAX_TEXTS : MAX_POSITIONS;

  if (count == 0 || count > most) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "an axis takes from 1 to %" G_GINT64_FORMAT " %s, not %" G_GINT64_FORMAT, most,
                 has_words ? "labels" : "coordinates", count);
    return false;
  }
  if (has_words) {
    read_texts (label, vector);
  } else {
    double *positions = g_new (double, count);

    ts_array_read_flat (vector, 0, count, TS_PART_REAL, positions);
    for (int64_t i = 0; i < count; i++)
      positions[i] = ts_axis_label_mend (label, positions[i]);
    ts_axis_label_set_positions (label, positions, count);
  }
  if (ts_array_check (vector, error))
    return true;
  ts_axis_label_clear (label);
  return false;
}

GDateTime *
ts_axis_label_dup_time (const TsAxisLabel *label, double position)
{
  /* A count of days in float32 is good to about a second. */
  double grain = label->seconds > 1 ? 1 : 1e-3;
  double seconds = round (position * label->seconds / grain) * grain;
  g_autoptr (GDateTime) time = label->epoch != NULL && fabs (seconds) < 1e12
                                       && !(label->is_clock && (seconds < 0 || seconds >= 86400))
                                   ? g_date_time_add (label->epoch, llround (seconds * 1e3) * 1000)
                                   : NULL;

  return time != NULL && g_date_time_get_year (time) >= FIRST_GREGORIAN_YEAR
             ? g_steal_pointer (&time)
             : NULL;
}

char
ts_axis_label_get_compass (const TsAxisLabel *label)
{
  if (label->unit == NULL || !g_str_has_prefix (label->unit, "degree"))
    return 0;
  return g_str_has_suffix (label->unit, "north") || g_str_has_suffix (label->unit, "N")  ? 'N'
         : g_str_has_suffix (label->unit, "east") || g_str_has_suffix (label->unit, "E") ? 'E'
                                                                                         : 0;
}

static char *
print_time (GDateTime *time, bool is_clock)
{
  int milliseconds = g_date_time_get_microsecond (time) / 1000;
  g_autofree char *text = g_date_time_format (
      time, is_clock                                                      ? "%T"
            : g_date_time_get_seconds (time) != 0                         ? "%F %T"
            : g_date_time_get_hour (time) + g_date_time_get_minute (time) ? "%F %R"
                                                                          : "%F");

  return milliseconds != 0 ? g_strdup_printf ("%s.%03d", text, milliseconds)
                           : g_steal_pointer (&text);
}

char *
ts_axis_label_print (const TsAxisLabel *label, double at)
{
  g_autoptr (GDateTime) time = ts_axis_label_dup_time (label, at);
  char number[TS_NUMBER_TEXT_SIZE], compass = ts_axis_label_get_compass (label);

  if (label->texts != NULL && at >= 0 && at < label->texts->len)
    return g_strdup (label->texts->pdata[(guint) at]);
  if (time != NULL)
    return print_time (time, label->is_clock);
  if (label->is_clock)
    return g_strconcat (ts_print_number (number, at * label->seconds, 10), " s", NULL);
  if (compass != 0)
    return g_strconcat (ts_print_number (number, fabs (at), 6), "°",
                        compass == 'N' ? (at < 0 ? "S" : "N") : (at < 0 ? "W" : "E"), NULL);
  return g_strjoin (" ", ts_print_number (number, at, at == floor (at) ? 15 : 6), label->unit,
                    NULL);
}

char *
ts_axis_label_dup_title (const TsAxisLabel *label)
{
  const char *unit =
      label->epoch == NULL && ts_axis_label_get_compass (label) == 0 ? label->unit : NULL;

  return label->name != NULL && unit != NULL ? g_strdup_printf ("%s (%s)", label->name, unit)
                                             : g_strdup (label->name ?: unit);
}
