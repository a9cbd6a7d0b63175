/* What a file says of an array's axes and values, read so that showing it reads nothing. Immutable
 * and counted. Wherever labels are taken, NULL stands for none. */
#pragma once

#include <tensorscope.h>

typedef struct {
  char *name, *unit; /* each may be NULL */
  double start, step;
  double *positions; /* one for each index, in place of those two; or NULL */
  bool upward;

  /* For times such as "days since 1970-01-01". */
  GDateTime *epoch;
  double seconds; /* in one unit */
} TsAxisLabel;

typedef struct {
  TsFile *file; /* NULL, with the member, for labels that stand for no member */
  const TsMember *member;
  char *unit; /* of the values, or NULL */
  int rank;
  TsAxisLabel axes[];
} TsLabels;

/* Reads the coordinates, so it is not for the main thread. Those that it cannot read are left out.
 */
TsLabels *ts_labels_read (TsFile *file, const TsMember *member, GCancellable *cancellable);

/* Just the names and directions of some axes, for an array that is made from the member. `axes`
 * is NULL for the first `count`. */
TsLabels *ts_labels_dup_names (const TsLabels *labels, const int *axes, int count);

TsLabels *ts_labels_ref (TsLabels *labels);
void ts_labels_unref (TsLabels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsLabels, ts_labels_unref)

/* A member may read as another shape than its header gave. */
bool ts_labels_fit (const TsLabels *labels, const TsArray *array);

/* NULL if the axis has none. */
const char *ts_labels_get_name (const TsLabels *labels, int axis);

/* Its name, or else "Axis 2". */
char *ts_labels_dup_title (const TsLabels *labels, int axis);

/* Where an index lies: "12.5 mm", "45°N" or "2020-03-01". NULL if only the index is known. */
char *ts_labels_dup_position (const TsLabels *labels, int axis, int64_t index);

/* The first axis that has one of the names, which stand between spaces, in any case; or -1. */
int ts_labels_find_axis (const TsLabels *labels, const char *names);
