/* An expression over a run's past steps, computed by replay: a few steps first, then those between.
 * It works in short turns, so the transport can rewind meanwhile. Main thread only.
 *
 * Signal "changed": it has more points, or has ended. */
#pragma once

#include "training/transport.h"

#define TS_TYPE_PAST (ts_past_get_type ())
G_DECLARE_FINAL_TYPE (TsPast, ts_past, TS, PAST, GObject)

typedef struct {
  int64_t step;
  TsSurvey survey;
} TsPastPoint;

/* Of the transport's run, which it pauses, from `first` to `last` as far as that has them. NULL if
 * there is no run to replay. It stops when the transport turns to another. */
TsPast *ts_past_new (TsTransport *transport, const char *text, int64_t first, int64_t last);

const GArray *ts_past_get_points (TsPast *self); /* by step */
bool ts_past_is_busy (TsPast *self);
double ts_past_get_fraction (TsPast *self);
const char *ts_past_get_problem (TsPast *self); /* or NULL */

/* The points so far stay. */
void ts_past_cancel (TsPast *self);
