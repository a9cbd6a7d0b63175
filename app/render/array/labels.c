#include "render/array/labels.h"

#include "render/array/value-scale.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_POSITIONS (4 << 20)
#define MAX_NAME_LENGTH 40
#define FIRST_GREGORIAN_YEAR 1583

static TsLabels *
new_labels (int rank)
{
  TsLabels *labels = g_atomic_rc_box_alloc0 (sizeof *labels + rank * sizeof *labels->axes);

  labels->rank = rank;
  return labels;
}

/* One short line, or NULL for an empty one. */
static char *
dup_short (const char *text)
{
  if (text == NULL || *text == '\0')
    return NULL;
  return g_strdelimit (g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_NAME_LENGTH)),
                       "\r\n\t", ' ');
}

static const char *
get_text (TsFile *file, const TsMember *member, const char *name)
{
  GVariant *value = ts_file_get_attribute (file, member, name);

  return value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
             ? g_variant_get_string (value, NULL)
             : NULL;
}

/* The CF conventions' "UNIT since DATE [TIME]", in UTC. Other calendars have no dates of ours. */
static void
parse_epoch (TsAxisLabel *axis, const char *unit, const char *calendar)
{
  g_autoptr (GRegex) form = g_regex_new (
      "^\\s*(second|minute|hour|day)s?\\s+since\\s+(\\d{4})-(\\d\\d?)-(\\d\\d?)"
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

  g_autofree char *word = g_match_info_fetch (match, 1);
  char initial = g_ascii_tolower (*word);
  axis->seconds = initial == 's' ? 1 : initial == 'm' ? 60 : initial == 'h' ? 3600 : 86400;
  if (numbers[0] >= FIRST_GREGORIAN_YEAR)
    axis->epoch = g_date_time_new_utc (numbers[0], numbers[1], numbers[2], numbers[3], numbers[4],
                                       numbers[5]);
}

static void
read_positions (TsAxisLabel *label, TsFile *file, const TsMember *member, int axis,
                GCancellable *cancellable)
{
  int64_t count = member->shape.v[axis];
  g_autoptr (TsArray) list =
      count > 0 && count <= MAX_POSITIONS
          ? ts_file_read_coordinates (file, member, axis, TS_MONITOR (cancellable), NULL)
          : NULL;

  if (list == NULL)
    return;
  label->positions = g_new (double, count);
  ts_array_read_flat (list, 0, count, TS_PART_REAL, label->positions);
  if (!ts_array_check (list, NULL))
    g_clear_pointer (&label->positions, g_free);
}

static void
read_axis (TsAxisLabel *label, TsFile *file, const TsMember *member, int axis,
           GCancellable *cancellable)
{
  const TsAxis *given = ts_file_get_axis (file, member, axis);

  if (given == NULL)
    return;

  const TsMember *list =
      given->coordinates != NULL ? ts_file_find_member (file, given->coordinates, NULL) : NULL;
  const char *unit = given->unit ?: list != NULL ? get_text (file, list, "units") : NULL;

  *label = (TsAxisLabel){ dup_short (given->name), dup_short (unit), given->start, given->step,
                          .upward = given->upward };
  read_positions (label, file, member, axis, cancellable);
  if (unit != NULL)
    parse_epoch (label, unit, list != NULL ? get_text (file, list, "calendar") : NULL);
}

TsLabels *
ts_labels_read (TsFile *file, const TsMember *member, GCancellable *cancellable)
{
  TsLabels *labels = new_labels (MIN (member->shape.n, TS_MAX_RANK));
  const char *unit = get_text (file, member, "units") ?: get_text (file, member, "BUNIT");

  labels->file = ts_file_ref (file);
  labels->member = member;
  labels->unit = g_strcmp0 (unit, "1") != 0 ? dup_short (unit) : NULL;
  for (int axis = 0; axis < labels->rank; axis++)
    read_axis (&labels->axes[axis], file, member, axis, cancellable);

  /* North is up, whichever way the latitudes are stored. */
  int north = ts_labels_find_axis (labels, "lat latitude");
  const double *degrees = north >= 0 ? labels->axes[north].positions : NULL;
  if (degrees != NULL)
    labels->axes[north].upward = degrees[0] < degrees[member->shape.v[north] - 1];
  return labels;
}

TsLabels *
ts_labels_dup_names (const TsLabels *labels, const int *axes, int count)
{
  TsLabels *names = labels != NULL ? new_labels (count) : NULL;

  for (int i = 0; names != NULL && i < count; i++) {
    names->axes[i].name = g_strdup (labels->axes[axes != NULL ? axes[i] : i].name);
    names->axes[i].upward = labels->axes[axes != NULL ? axes[i] : i].upward;
  }
  return names;
}

TsLabels *
ts_labels_ref (TsLabels *labels)
{
  return labels != NULL ? g_atomic_rc_box_acquire (labels) : NULL;
}

static void
clear_labels (gpointer data)
{
  TsLabels *labels = data;

  for (TsAxisLabel *axis = labels->axes; axis < labels->axes + labels->rank; axis++) {
    g_free (axis->name);
    g_free (axis->unit);
    g_free (axis->positions);
    g_clear_pointer (&axis->epoch, g_date_time_unref);
  }
  g_clear_pointer (&labels->file, ts_file_unref);
  g_free (labels->unit);
}

void
ts_labels_unref (TsLabels *labels)
{
  if (labels != NULL)
    g_atomic_rc_box_release_full (labels, clear_labels);
}

bool
ts_labels_fit (const TsLabels *labels, const TsArray *array)
{
  return labels->member != NULL ? ts_ints_equal (labels->member->shape, ts_array_get_shape (array))
                                : labels->rank == array->rank;
}

static const TsAxisLabel *
get_axis (const TsLabels *labels, int axis)
{
  static const TsAxisLabel none;

  return labels != NULL && axis >= 0 && axis < labels->rank ? &labels->axes[axis] : &none;
}

const char *
ts_labels_get_name (const TsLabels *labels, int axis)
{
  return get_axis (labels, axis)->name;
}

char *
ts_labels_dup_title (const TsLabels *labels, int axis)
{
  return g_strdup (ts_labels_get_name (labels, axis)) ?: g_strdup_printf (_ ("Axis %d"), axis);
}

static char *
print_time (const TsAxisLabel *axis, double position)
{
  double seconds = round (position * axis->seconds);
  g_autoptr (GDateTime) time = axis->epoch != NULL && fabs (seconds) < 1e12
                                   ? g_date_time_add_seconds (axis->epoch, seconds)
                                   : NULL;

  if (time == NULL || g_date_time_get_year (time) < FIRST_GREGORIAN_YEAR)
    return NULL;
  return g_date_time_format (time, g_date_time_get_second (time) != 0 ? "%F %T"
                                   : g_date_time_get_hour (time) + g_date_time_get_minute (time)
                                       ? "%F %R"
                                       : "%F");
}

char *
ts_labels_dup_position (const TsLabels *labels, int axis, int64_t index)
{
  const TsAxisLabel *label = get_axis (labels, axis);
  bool counts = label->start == 0 && label->step == 1 && label->unit == NULL;
  char number[TS_NUMBER_TEXT_SIZE];

  if (label->positions == NULL && (label->step == 0 || counts))
    return NULL;

  double at = label->positions != NULL ? label->positions[index]
                                       : label->start + (double) index * label->step;
  char *time = print_time (label, at);
  if (time != NULL)
    return time;

  bool is_north = g_strcmp0 (label->unit, "degrees_north") == 0;
  if (is_north || g_strcmp0 (label->unit, "degrees_east") == 0)
    return g_strconcat (ts_print_number (number, fabs (at), 6), "°",
                        is_north ? (at < 0 ? "S" : "N") : (at < 0 ? "W" : "E"), NULL);
  return g_strjoin (" ", ts_print_number (number, at, at == floor (at) ? 15 : 6), label->unit,
                    NULL);
}

int
ts_labels_find_axis (const TsLabels *labels, const char *names)
{
  g_auto (GStrv) words = g_strsplit (names, " ", -1);

  for (int axis = 0; labels != NULL && axis < labels->rank; axis++)
    for (char **word = words; labels->axes[axis].name != NULL && *word != NULL; word++)
      if (g_ascii_strcasecmp (labels->axes[axis].name, *word) == 0)
        return axis;
  return -1;
}
