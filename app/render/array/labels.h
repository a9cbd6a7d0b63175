/* What a file says of an array's axes and values, read so that showing it reads nothing. Immutable
 * and counted. Wherever labels are taken, NULL stands for none. */
#pragma once

#include "render/array/axis-label.h"

typedef struct {
  TsFile *file; /* NULL, with the member, for labels that stand for no member */
  const TsMember *member;
  char *quantity, *unit; /* of the values; each may be NULL */
  int rank;
  TsAxisLabel axes[];
} TsLabels;

/* Reads the coordinates, so it is not for the main thread. Those that it cannot read are left out.
 */
TsLabels *ts_labels_read (TsFile *file, const TsMember *member, GCancellable *cancellable);

/* For the caller to fill in: they tell of the same values as `like`, and nothing of any axis. */
TsLabels *ts_labels_new_like (const TsLabels *like, int rank);

/* Likewise, but they start with the same axes. */
TsLabels *ts_labels_copy (const TsLabels *labels, TsInts shape);

TsLabels *ts_labels_ref (TsLabels *labels);
void ts_labels_unref (TsLabels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsLabels, ts_labels_unref)

/* A member may read as another shape than its header gave. */
bool ts_labels_fit (const TsLabels *labels, const TsArray *array);

/* An empty one if there is none. */
const TsAxisLabel *ts_labels_get_axis (const TsLabels *labels, int axis);

/* "temperature (K)"; NULL if nothing is known of the values. */
char *ts_labels_dup_quantity (const TsLabels *labels);

/* NULL if the axis has none. */
const char *ts_labels_get_name (const TsLabels *labels, int axis);

/* Its name, or else "Axis 2". */
char *ts_labels_dup_title (const TsLabels *labels, int axis);

/* Where an index lies: "12.5 mm", "45°N", "2020-03-01" or its text. NULL if only the index is
 * known. */
char *ts_labels_dup_position (const TsLabels *labels, int axis, int64_t index);

/* The first axis that has one of the names, which stand between spaces, in any case; or -1. */
int ts_labels_find_axis (const TsLabels *labels, const char *names);
