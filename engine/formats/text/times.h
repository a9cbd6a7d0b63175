/* Dates and times of day, as people and programs write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
  TS_TIMES_NONE, /* the words are no times */
  TS_TIMES_SURE,
  TS_TIMES_MONTH_FIRST, /* these three are guesses: another order would do as well */
  TS_TIMES_DAY_FIRST,
  TS_TIMES_YEAR_FIRST,
  TS_TIMES_MIXED, /* they are dates, but no one order of day and month fits them all */
} TsTimes;

bool ts_is_time (const char *word);

/* Gives each word a key that rises with time, or NaN for one such as "unknown" among them. Where
 * the order of day and month is open, one in which the words rise wins, and then `day_first`. */
TsTimes ts_read_times (const char *const *words, guint count, bool day_first, double *keys);

/* The key of 1 January 1970. Keys count seconds. */
#define TS_KEY_OF_1970 (719163 * 86400.0)

typedef enum {
  TS_TIME_PARTIAL, /* such as "Monday" or "5 March", which is no one moment */
  TS_TIME_DATE,    /* with its year */
  TS_TIME_CLOCK,   /* with no day */
} TsTimeForm;

/* Also gives the part of a second that the word ends with, unless it is no time. */
TsTimeForm ts_get_time_form (const char *word, double *fraction);
