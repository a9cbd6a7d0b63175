/* What the rest of the library needs of patterns. */
#pragma once

#include "array/stamp.h"
#include "formats/stack.h"

/* As ts_stamp_take(), but a pattern has a stamp that sums up its files. */
bool ts_path_take_stamp (const char *path, TsStamp *stamp);

/* What the files' names start with, or else their folder's name: "frame". */
char *ts_pattern_dup_stem (const char *pattern);

/* How many bytes all the names start with, and then end with. Neither cuts a number or a character.
 */
void ts_find_common_ends (const char *const *names, size_t *start, size_t *end);

/* Makes each character plain in a pattern, and appends it. */
void ts_pattern_append_plain (GString *pattern, const char *text, size_t length);

/* For qsort() of paths. */
int ts_compare_naturally (const void *a, const void *b);
