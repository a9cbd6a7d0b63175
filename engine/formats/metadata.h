/* What a file says of itself and its arrays beside their values. The file owns all of it. */
#pragma once

#include "formats/file.h"

/* The named texts and numbers of a member, such as `units`, or with NULL those of the file, such as
 * `epoch`. It is an "a{sv}" in the file's order. A value is a string, a boolean, an int64, a uint64
 * or a double, or an array of one of these. Those of an inner group are the file's, under names
 * such as "entry/title". */
GVariant *ts_file_dup_attributes (TsFile *file, const TsMember *member);

guint ts_file_count_attributes (TsFile *file, const TsMember *member);

/* One of them, or NULL. */
GVariant *ts_file_get_attribute (TsFile *file, const TsMember *member, const char *name);

/* An attribute's value on one line, without quotes round a lone string. */
char *ts_attribute_to_text (GVariant *value);

typedef struct {
  const char *name;        /* "time"; each string may be NULL */
  const char *unit;        /* of the positions: "mm" */
  const char *coordinates; /* the member that lists the position of each index */
  double start, step;      /* without one, index i is at start + i * step, unless step is 0 */
  bool upward;             /* in a picture, index 0 of this axis belongs at the bottom */
} TsAxis;

/* NULL if the file says nothing of that axis. */
const TsAxis *ts_file_get_axis (TsFile *file, const TsMember *member, int axis);

/* The vector that an axis's `coordinates` names. NULL, with no error, if there is none. */
TsArray *ts_file_read_coordinates (TsFile *file, const TsMember *member, int axis,
                                   const TsMonitor *monitor, GError **error);
