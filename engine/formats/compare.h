/* How far two arrays, or two files of them, are apart. B is the reference, as in numpy.isclose.
 * Any thread may call. */
#pragma once

#include "formats/file.h"

typedef struct {
  double rtol, atol;
} TsTolerance;

#define TS_DEFAULT_TOLERANCE ((TsTolerance){ .rtol = 1e-5, .atol = 1e-8 })

typedef struct {
  int64_t count;
  int64_t mismatched; /* what numpy.isclose (a, b, rtol, atol, equal_nan=True) rejects */
  int64_t non_finite; /* those of them where either side is NaN or infinite */
  /* Over the pairs of finite values; NaN where they are not defined, as for text. */
  double max_abs, mean_abs;
  double max_rel; /* |a - b| / |b|, where b is not zero */
  double cosine;
  /* The first non-finite mismatch, else the mismatch furthest apart, else the pair furthest apart.
   * Set if `count` is not zero. */
  int64_t worst_index[TS_MAX_RANK];
} TsDifference;

/* The shapes must be equal. The dtypes may differ. The words of two tables are compared as words,
 * and count only among the mismatches. */
bool ts_compare_arrays (TsArray *a, TsArray *b, TsTolerance tolerance, TsDifference *difference,
                        const TsMonitor *monitor, GError **error);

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
} TsComparison;

bool ts_comparison_has_figures (const TsComparison *comparison);

/* Pairs members by name and returns a TsComparison for each, worst first. A member that is given
 * stands for its whole file. Two single arrays are paired whatever their names. */
GPtrArray *ts_compare_files (TsFile *a, const TsMember *member_a, TsFile *b,
                             const TsMember *member_b, TsTolerance tolerance,
                             const TsMonitor *monitor, GError **error);
