#include "formats/text/times.h"

#include <math.h>
#include <string.h>

#define DAY 86400.0
#define LEAP_YEAR 2000 /* for a date without a year */

typedef enum { MONTH_FIRST, DAY_FIRST, YEAR_FIRST, N_ORDERS } Order;

/* The pieces of a word, before it is known which number is the day. */
typedef struct {
  int numbers[3], digits[3], n_numbers;
  int month, weekday; /* by name, from 1 */
  bool month_leads, has_clock, has_seconds;
  char separator;
  double seconds, fraction; /* the first includes the second */
} Pieces;

static const char *const months[] = { "january",  "february", "march",  "april",     "may",
                                      "june",     "july",     "august", "september", "october",
                                      "november", "december", NULL };
static const char *const weekdays[] = { "monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL };

static int
find_name (const char *const *names, const char *text, size_t length)
{
  for (int i = 0; length >= 3 && names[i] != NULL; i++)
    if ((length <= 4 || length == strlen (names[i]))
        && g_ascii_strncasecmp (text, names[i], length) == 0)
      return i + 1;
  return 0;
}

static int
read_digits (const char **at, int *value)
{
  int count = 0;

  for (*value = 0; g_ascii_isdigit (**at); ++*at)
    if (count++ < 9)
      *value = *value * 10 + (**at - '0');
  return count;
}

static bool
skip (const char **at, const char *text)
{
  bool found =
      g_ascii_tolower (**at) == *text && g_ascii_strncasecmp (*at, text, strlen (text)) == 0;

  *at += found ? strlen (text) : 0;
  return found;
}

/* Takes an "AM" or a "PM" into the hour. */
static bool
read_half_of_day (const char **at, int *hour)
{
  const char *next = *at;

  if (!skip (&next, " "))
    skip (&next, "\u202f");

  bool is_late = skip (&next, "pm") || skip (&next, "p.m.");
  if (*hour > 12 || (!is_late && !skip (&next, "am") && !skip (&next, "a.m.")))
    return false;
  *hour = *hour % 12 + 12 * is_late;
  *at = next;
  return true;
}

/* The seconds by which "+01:00" is ahead. A zone that is only named counts as none. */
static double
read_zone (const char **at)
{
  const char *next = *at + (**at == ' ');
  size_t letters = strspn (next, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  int hours, minutes = 0;

  if (letters > 0 && letters <= 4 && strchr ("ZCT", next[letters - 1]) != NULL
      && !g_ascii_isalpha (next[letters]) && find_name (months, next, letters) == 0)
    *at = next += letters;
  if (*next != '+' && *next != '-')
    return 0;

  int sign = *next++ == '-' ? -1 : 1, digits = read_digits (&next, &hours);
  if (digits == 4) {
    minutes = hours % 100;
    hours /= 100;
  } else if (skip (&next, ":")) {
    read_digits (&next, &minutes);
  }
  *at = next;
  return sign * (hours * 3600.0 + minutes * 60.0);
}

static bool
read_clock (const char **at, int hour, Pieces *p)
{
  int minute = 0, second = 0;
  double fraction = 0;

  if (p->has_clock || (skip (at, ":") && read_digits (at, &minute) != 2) || minute > 59)
    return false;
  p->has_seconds = skip (at, ":");
  if (p->has_seconds && (read_digits (at, &second) != 2 || second > 60))
    return false;
  if ((**at == '.' || **at == ',') && g_ascii_isdigit ((*at)[1]))
    for (int place = 1; g_ascii_isdigit (*++*at); place++)
      fraction += (**at - '0') * pow (10, -place);
  read_half_of_day (at, &hour);

  /* Only a date has a zone: "9:00-10:00" is a span. */
  double zone = read_zone (at);
  p->has_clock = true;
  p->fraction = fraction;
  p->seconds = hour * 3600.0 + minute * 60 + second + fraction - (p->n_numbers > 0 ? zone : 0);
  return true;
}

static bool
read_number (const char **at, Pieces *p)
{
  int value, digits = read_digits (at, &value), hour = value;
  const char *ahead = *at;

  if (**at == ':' || read_half_of_day (&ahead, &hour))
    return read_clock (at, value, p);
  if (p->n_numbers == 3 || digits == 3 || digits > 4)
    return false;
  p->numbers[p->n_numbers] = value;
  p->digits[p->n_numbers++] = digits;
  if (!skip (at, "st") && !skip (at, "nd") && !skip (at, "rd"))
    skip (at, "th");
  return true;
}

static bool
read_name (const char **at, Pieces *p)
{
  const char *name = *at;

  while (g_ascii_isalpha (**at))
    ++*at;

  size_t length = *at - name;
  int month = find_name (months, name, length), weekday = find_name (weekdays, name, length);
  if (length == 1 && *name == 'Q' && **at >= '1' && **at <= '4')
    month = 3 * (*(*at)++ - '1') + 1;
  if (month > 0 && p->month == 0) {
    p->month = month;
    p->month_leads = p->n_numbers == 0;
    return true;
  }
  p->weekday = MAX (p->weekday, weekday);
  return weekday > 0
         || (p->n_numbers > 1 && (length == 1 ? *name == 'T' : strncmp (name, "at ", 3) == 0));
}

static bool
split (const char *at, Pieces *p)
{
  *p = (Pieces){ 0 };
  while (*at != '\0') {
    if (strchr (" -/.,", *at) != NULL) {
      p->separator = (char) (p->separator != '\0' || *at == ' ' || *at == ',' ? p->separator : *at);
      at++;
    } else if (!(g_ascii_isdigit (*at) ? read_number (&at, p)
                                       : g_ascii_isalpha (*at) && read_name (&at, p))) {
      return false;
    }
  }
  return true;
}

/* Which of the numbers is the year, the month and the day; -1 for none. */
typedef struct {
  int year, month, day;
} Places;

static bool
place_numbers (const Pieces *p, Order order, Places *at)
{
  const int *digits = p->digits;
  int count = p->n_numbers, day = order == MONTH_FIRST;

  if (p->month > 0) {
    /* A spreadsheet's Jan-24 is a month of 2024, and its 24-Jan a day. */
    bool year_leads = digits[0] == 4 || (count == 1 && p->month_leads && p->separator == '-');

    *at = year_leads ? (Places){ 0, -1, count > 1 ? 1 : -1 }
                     : (Places){ count > 1 ? 1 : -1, -1, count > 0 ? 0 : -1 };
    return count < 3;
  }
  if (count == 2 && (digits[0] == 4 || digits[1] == 4)) {
    *at = (Places){ digits[1] == 4, digits[0] == 4, -1 };
    return p->separator != '\0';
  }
  if (count < 2 || p->separator == '\0' || (count == 2 && !p->has_clock))
    return false;
  if (digits[0] == 4 || order == YEAR_FIRST) {
    *at = (Places){ 0, 1, 2 };
    return count == 3 && (digits[0] == 4 || (p->separator == '-' && digits[2] == 2));
  }
  *at = (Places){ count == 3 ? 2 : -1, !day, day };

  /* With points the day comes first, and 1.2.10 is a version. */
  return p->separator != '.' || (order == DAY_FIRST && (digits[2] == 4 || digits[1] == 2));
}

static double
get_key (const Pieces *p, Order order)
{
  Places at;
  GDate date;

  if (p->n_numbers == 0 && p->month == 0)
    return p->has_clock || p->weekday > 0 ? p->weekday * DAY + p->seconds : NAN;
  if (!place_numbers (p, order, &at) || (at.year >= 0 && p->digits[at.year] < 2))
    return NAN;

  int year = at.year < 0 ? LEAP_YEAR : p->numbers[at.year];
  int month = at.month < 0 ? p->month : p->numbers[at.month];
  int day = at.day < 0 ? 1 : p->numbers[at.day];
  if (at.year >= 0 && p->digits[at.year] == 2)
    year += year < 69 ? 2000 : 1900;
  if (day > 31 || month > 12 || !g_date_valid_dmy (day, month, year))
    return NAN;
  g_date_clear (&date, 1);
  g_date_set_dmy (&date, day, month, year);
  return g_date_get_julian (&date) * DAY + p->seconds;
}

static bool
get_keys (const char *word, double keys[N_ORDERS])
{
  Pieces pieces;
  bool is_split = split (word, &pieces), any = false;

  for (Order order = 0; order < N_ORDERS; order++) {
    keys[order] = is_split ? get_key (&pieces, order) : NAN;
    any |= !isnan (keys[order]);
  }
  return any;
}

bool
ts_is_time (const char *word)
{
  double keys[N_ORDERS];

  return get_keys (word, keys);
}

TsTimeForm
ts_get_time_form (const char *word, double *fraction)
{
  Pieces p;
  Places at;

  if (!split (word, &p))
    return TS_TIME_PARTIAL;
  *fraction = p.fraction;
  if (p.n_numbers == 0 && p.month == 0)
    return p.has_clock && p.weekday == 0 ? TS_TIME_CLOCK : TS_TIME_PARTIAL;
  return place_numbers (&p, DAY_FIRST, &at) && at.year >= 0 ? TS_TIME_DATE : TS_TIME_PARTIAL;
}

static bool
lacks_seconds (const char *word, Pieces *p)
{
  return split (word, p) && p->has_clock && !p->has_seconds && p->n_numbers == 0
         && p->month + p->weekday == 0;
}

/* A stopwatch's 59:30 is no time of day, and comes before its 1:05:00. */
static void
rescale_stopwatch (const char *const *words, guint count, double *keys)
{
  bool is_stopwatch = false;
  Pieces p;

  for (guint i = 0; i < count && !is_stopwatch; i++)
    is_stopwatch = keys[i] > DAY && keys[i] < 3 * DAY && lacks_seconds (words[i], &p);
  for (guint i = 0; i < count && is_stopwatch; i++)
    if (lacks_seconds (words[i], &p))
      keys[i] = floor (keys[i]) / 60 + fmod (keys[i], 1);
}

/* How one order of day, month and year does on the words so far. */
typedef struct {
  bool fails, falls;
  double last;
} Trial;

TsTimes
ts_read_times (const char *const *words, guint count, bool day_first, double *keys)
{
  Trial trials[N_ORDERS] = { 0 };
  bool differ[N_ORDERS][N_ORDERS] = { 0 }, is_sure = true;
  guint n_others = 0;
  double all[N_ORDERS];
  int best = -1;

  for (guint i = 0; i < count; i++) {
    if (!get_keys (words[i], all)) {
      if (strpbrk (words[i], "0123456789") != NULL || ++n_others * 2 >= count)
        return TS_TIMES_NONE;
      continue;
    }
    for (int a = 0; a < N_ORDERS; a++) {
      trials[a] = (Trial){ trials[a].fails || isnan (all[a]),
                           trials[a].falls || all[a] < trials[a].last, all[a] };
      for (int b = 0; b < N_ORDERS; b++)
        differ[a][b] |= all[a] != all[b];
    }
  }

  for (int i = 0; i < N_ORDERS; i++) {
    int order = day_first && i < YEAR_FIRST ? !i : i;

    if (!trials[order].fails && (best < 0 || (trials[best].falls && !trials[order].falls)))
      best = order;
  }
  if (best < 0)
    return TS_TIMES_MIXED;
  for (int order = 0; order < N_ORDERS; order++)
    is_sure &= trials[order].fails || !differ[best][order];
  for (guint i = 0; i < count; i++) {
    get_keys (words[i], all);
    keys[i] = all[best];
  }
  rescale_stopwatch (words, count, keys);
  return is_sure ? TS_TIMES_SURE : (TsTimes) (TS_TIMES_MONTH_FIRST + best);
}
