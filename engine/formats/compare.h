/* How far two files of arrays are apart. B is the reference. Any thread may call. */
#pragma once

#include "array/compare.h"
#include "formats/file.h"

/* In the order of a report. */
typedef enum {
  TS_MATCH_DIFFERENT,
  TS_MATCH_OTHER_SHAPE,
  TS_MATCH_UNREADABLE,
  TS_MATCH_ONLY_IN_A,
  TS_MATCH_ONLY_IN_B,
  TS_MATCH_CLOSE,
  TS_MATCH_EQUAL,
} TsMatch;

typedef struct {
  const char *name;
  TsMatch match;
  const TsMember *a, *b;   /* borrowed from the files; NULL on the side that lacks it */
  TsDifference difference; /* set if ts_comparison_has_figures */
  char *problem;           /* why it is unreadable */
  guint place;             /* in the order of the files */
} TsComparison;

bool ts_comparison_has_figures (const TsComparison *comparison);

/* Pairs members by name and returns a TsComparison for each, worst first. A member that is given
 * stands for its whole file. Two single arrays are paired whatever their names. */
GPtrArray *ts_compare_files (TsFile *a, const TsMember *member_a, TsFile *b,
                             const TsMember *member_b, TsTolerance tolerance,
                             const TsMonitor *monitor, GError **error);

/* Of the rows whose values or shapes differ, the first in file A's order; or NULL. In records of
 * two networks, that is the layer at which they part. */
const TsComparison *ts_comparisons_find_first (const GPtrArray *rows);
