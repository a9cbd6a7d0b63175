/* What the user asked to open, sorted into files to list and scripts to read. It looks at the disk,
 * so it is not for the main thread. */
#pragma once

#include <tensorscope.h>

typedef struct {
  GPtrArray *sources; /* FILE or FILE:MEMBER */
  GPtrArray *scripts; /* each is its path, then its text */
  GPtrArray *logs;    /* TensorBoard's event files, and folders with some */
  char *timeline; /* the last of the sources that is a folder's checkpoints as one stack, or NULL */

  /* The pattern of a stack, or NULL, and its files. Unless it is among the sources, it is one that
   * could be offered. */
  char *stack;
  GStrv frames;
} TsLocations;

void ts_locations_init (TsLocations *self);
void ts_locations_clear (TsLocations *self);

/* A folder stands for its files, logs and timeline, and too many to list one by one for their
 * stack. It goes on after an error, and gives the first. */
bool ts_locations_sort (TsLocations *self, const char *const *given, GError **error);

/* One stack: of several files, of a folder or a pattern, or of the series that one file is part of.
 */
bool ts_locations_stack (TsLocations *self, const char *const *given, GError **error);

bool ts_path_has_extension (const char *path, const char *extension);
