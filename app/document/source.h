/* A file that the document has open, or that a project links to and could not be opened.
 *
 * Only the file list changes a source. */
#pragma once

#include "common/entry.h"

#define TS_TYPE_SOURCE (ts_source_get_type ())
G_DECLARE_FINAL_TYPE (TsSource, ts_source, TS, SOURCE, GObject)

struct _TsSource {
  GObject parent;
  char *name; /* unique in the document, and the name of the project's link */
  char *id;
  char *path;
  TsFile *file; /* NULL if it is not open */
  GListStore *entries;
  char *problem;    /* why it is not open, or no longer as it is shown */
  bool has_changed; /* since the project was saved */
  GObject *watcher;
};

TsSource *ts_source_new (const char *name, const char *path);

/* Lists the members of `file`, which replaces any earlier one. */
void ts_source_set_file (TsSource *self, TsFile *file);

/* Whether its path is a pattern, and whether it is a folder. For a missing one, the name tells. */
bool ts_source_is_stack (TsSource *self);
bool ts_source_is_folder (TsSource *self);

/* The entry to show first, which is not merely the positions along an axis; NULL if it has none. */
TsEntry *ts_source_get_main_entry (TsSource *self);

void ts_source_set_problem (TsSource *self, const char *problem);
