/* The private copy of the project that a document works on, and whether it has been saved. Main
 * thread only.
 *
 * Signals:
 *   "replaced"          there is another project
 *   "changed"           a part of the document has something new to write
 *   "modified-changed"  ts_draft_is_modified() or the path may have changed */
#pragma once

#include <tensorscope.h>

#define TS_TYPE_DRAFT (ts_draft_get_type ())
G_DECLARE_FINAL_TYPE (TsDraft, ts_draft, TS, DRAFT, GObject)

/* Where private copies are kept. */
char *ts_draft_dup_folder (void);

/* NULL until one is loaded. It reads and writes a file, so hand it to another thread. */
TsProject *ts_draft_get_project (TsDraft *self);

/* Takes the project, and throws the one before it away. */
void ts_draft_replace (TsDraft *self, TsProject *project);

char *ts_draft_dup_path (TsDraft *self); /* of the project's file; NULL before the first save */

void ts_draft_mark_modified (TsDraft *self);

/* For what is not by itself work to save, such as opening a file: it is a change only in a project
 * that has a file, or other changes. */
void ts_draft_mark_touched (TsDraft *self);

bool ts_draft_is_modified (TsDraft *self);

/* Counts every change. A save says how many of them it has held. */
guint ts_draft_count_changes (TsDraft *self);
void ts_draft_mark_saved (TsDraft *self, guint n_changes);

/* What one part of a document has to put into the draft, as it was at one moment. */
typedef struct {
  gpointer part, data;
  bool (*write) (gpointer data, TsProject *project, GCancellable *cancellable, GError **error);

  /* On the main thread, once all parts are written; `is_saved` if also to the project's file. */
  void (*written) (gpointer part, gpointer data, bool is_saved);
  GDestroyNotify free;
} TsSnapshot;
