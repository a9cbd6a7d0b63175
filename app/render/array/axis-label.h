/* What is known of one axis, or of some values that make one: the name, the unit, and where each
 * index lies. A label owns its fields, and starts as zeros. Any thread may call. */
#pragma once

#include <tensorscope.h>

#define TS_MAX_NAME_LENGTH 60

typedef struct {
  char *name, *unit; /* each may be NULL */
  double start, step;
  bool upward;   /* index 0 lies at the bottom of a picture */
  bool downward; /* its coordinates grow downwards, as depth does */

  /* One for each index, or NULL. If the positions are evenly spaced, there is a step too. */
  double *positions;
  GPtrArray *texts;
  bool is_ordered; /* the positions never turn back */
  int longest;     /* of the texts, in characters */

  /* For times such as "days since 1970-01-01". */
  GDateTime *epoch;
  double seconds; /* in one unit */
  bool is_clock;  /* they have no dates */
} TsAxisLabel;

void ts_axis_label_clear (TsAxisLabel *label);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsAxisLabel, ts_axis_label_clear)

/* The label of `count` indices: those that `indices` lists, or else every `step`th from `first`. */
TsAxisLabel ts_axis_label_pick (const TsAxisLabel *label, const int64_t *indices, int64_t first,
                                int64_t step, int64_t count);

/* One short line, or NULL for an empty one. */
char *ts_dup_short_text (const char *text);

/* Also makes it a time, if the unit has such a form. `calendar` may be NULL. */
void ts_axis_label_set_unit (TsAxisLabel *label, const char *unit, const char *calendar);

/* Takes the unit, or the kind of time, from the member that holds the values. */
void ts_axis_label_describe (TsAxisLabel *label, TsFile *file, const TsMember *member);

/* Takes `positions`. */
void ts_axis_label_set_positions (TsAxisLabel *label, double *positions, int64_t count);
void ts_axis_label_set_texts (TsAxisLabel *label, GPtrArray *texts);

/* Reads a vector as the positions, or if it holds words as the texts. */
bool ts_axis_label_read (TsAxisLabel *label, TsArray *vector, GError **error);

/* NaN in place of the number that stands for no time. */
double ts_axis_label_mend (const TsAxisLabel *label, double value);

/* NULL unless the label is of times, and can tell this one. */
GDateTime *ts_axis_label_dup_time (const TsAxisLabel *label, double position);

/* 'N' or 'E' for degrees of latitude or longitude, and else 0. */
char ts_axis_label_get_compass (const TsAxisLabel *label);

/* "12.5 mm", "45°N", "2020-03-01", or the text that has that number. */
char *ts_axis_label_print (const TsAxisLabel *label, double at);

/* "depth (m)", as for a figure; NULL if it has neither name nor unit. */
char *ts_axis_label_dup_title (const TsAxisLabel *label);
