/* Round coordinates along an axis: numbers, degrees, and times by the calendar. */
#include "render/array/ruler.h"

#include <math.h>

#define HOUR 3600.0
#define DAY (24 * HOUR)
#define MONTH (30.44 * DAY)
#define NUMBER_PITCH 58
#define DATE_PITCH 74
#define MONTH_PITCH 54
#define LINE_PITCH 30

static double
choose_time_step (double least)
{
  static const double steps[] = { 1,        2,         5,         10,        15,
                                  30,       60,        120,       300,       600,
                                  900,      1800,      HOUR,      2 * HOUR,  3 * HOUR,
                                  6 * HOUR, 12 * HOUR, DAY,       2 * DAY,   7 * DAY,
                                  14 * DAY, MONTH,     2 * MONTH, 3 * MONTH, 6 * MONTH };

  for (size_t i = 0; least > 0.5 && i < G_N_ELEMENTS (steps); i++)
    if (steps[i] >= least)
      return steps[i];
  return least <= 0.5 ? ts_round_step_up (MAX (least, 1e-3))
                      : 12 * MONTH * MAX (ts_round_step_up (least / (12 * MONTH)), 1);
}

/* The `n`th round time, from the last one that is not after `first`. NULL past the calendar. */
static GDateTime *
find_round_time (GDateTime *first, double step, int n)
{
  int year = g_date_time_get_year (first), month = g_date_time_get_month (first);

  if (step >= MONTH) {
    int months = (int) lround (step / MONTH), at = ((12 * year + month - 1) / months + n) * months;

    return g_date_time_new_utc (at / 12, at % 12 + 1, 1, 0, 0, 0);
  }

  g_autoptr (GDateTime) midnight =
      g_date_time_new_utc (year, month, g_date_time_get_day_of_month (first), 0, 0, 0);
  GTimeSpan span = llround (step * 1e6);
  return g_date_time_add (midnight, (g_date_time_difference (first, midnight) / span + n) * span);
}

static int
list_times (const TsAxisLabel *label, const TsValueScale *scale, GDateTime *first, double length,
            bool is_across, TsValueTick *ticks, char **day)
{
  double span = (scale->high - scale->low) * label->seconds;
  double pitch = !is_across                               ? LINE_PITCH
                 : span * MONTH_PITCH / length > 14 * DAY ? MONTH_PITCH
                                                          : DATE_PITCH;
  double step = choose_time_step (span / CLAMP (length / pitch, 2, 12));
  bool tells_date = label->is_clock;
  int count = 0;

  for (int n = 0; n < TS_MAX_VALUE_TICKS; n++) {
    g_autoptr (GDateTime) time = find_round_time (first, step, n);
    double at =
        time != NULL ? g_date_time_difference (time, label->epoch) / 1e6 / label->seconds : NAN;
    double place = ts_value_scale_place (scale, at);

    if (!(place > -1e-6 && place < 1 + 1e-6))
      continue;

    bool is_date = !label->is_clock && g_date_time_get_hour (time) == 0
                   && g_date_time_get_minute (time) == 0 && g_date_time_get_seconds (time) == 0;
    g_autofree char *text = g_date_time_format (time, step >= 12 * MONTH ? "%Y"
                                                      : step >= MONTH    ? "%Y-%m"
                                                      : is_date          ? "%F"
                                                      : step >= 60       ? "%R"
                                                      : step >= 1        ? "%T"
                                                                         : "%T.%f");
    tells_date |= is_date;
    ticks[count].place = place;
    g_strlcpy (ticks[count++].text, text, sizeof "00:00:00.000");
  }
  if (!tells_date)
    *day = g_date_time_format (first, "%F");
  return count;
}

/* Over a wide span, degrees go by parts of a right angle. */
static int
list_degrees (const TsValueScale *scale, int wanted, TsValueTick *ticks)
{
  double least = (scale->high - scale->low) / wanted;
  double step = least <= 15 ? 15 : least <= 30 ? 30 : least <= 60 ? 60 : least <= 100 ? 90 : 180;
  double first = ceil (scale->low / step) * step;
  int count = 0;

  for (; count < TS_MAX_VALUE_TICKS && first + count * step <= scale->high; count++) {
    ticks[count].place = ts_value_scale_place (scale, first + count * step);
    ts_print_number (ticks[count].text, first + count * step, 6);
  }
  return count;
}

int
ts_list_ticks (const TsAxisLabel *label, const TsValueScale *scale, double length, bool is_across,
               TsValueTick ticks[TS_MAX_VALUE_TICKS], char **day)
{
  g_autoptr (GDateTime) first =
      ts_axis_label_dup_time (label, label->is_clock ? MAX (scale->low, 0) : scale->low);
  bool is_long = label->is_clock && scale->high * label->seconds > 1.1 * DAY;
  char compass = ts_axis_label_get_compass (label);

  if (first != NULL && !is_long)
    return list_times (label, scale, first, length, is_across, ticks, day);

  int wanted = (int) (length / (is_across ? NUMBER_PITCH : LINE_PITCH) + 1);
  int count =
      compass != 0 && (scale->high - scale->low) / wanted > 10 && scale->high - scale->low < 800
          ? list_degrees (scale, wanted, ticks)
          : ts_value_scale_get_ticks (scale, wanted, ticks);
  for (int i = 0; i < count && (compass != 0 || label->is_clock); i++) {
    double at = g_ascii_strtod (ticks[i].text, NULL);
    g_autofree char *text =
        compass != 0 && at == 0 ? g_strdup ("0°") : ts_axis_label_print (label, at);

    g_strlcpy (ticks[i].text, text, sizeof ticks[i].text);
  }
  return count;
}
