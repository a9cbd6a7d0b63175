/* One tensor that the document can show: a file's member, a variable or a saved tensor.
 *
 * An entry never changes, so any thread may use it. When its data changes, the document replaces
 * it by another with the same id. */
#pragma once

#include <tensorscope.h>

typedef enum {
  TS_ENTRY_MEMBER,
  TS_ENTRY_VARIABLE,
  TS_ENTRY_SAVED,
} TsEntryKind;

#define TS_TYPE_ENTRY (ts_entry_get_type ())
G_DECLARE_FINAL_TYPE (TsEntry, ts_entry, TS, ENTRY, GObject)

TsEntryKind ts_entry_get_kind (TsEntry *self);
const char *ts_entry_get_id (TsEntry *self);      /* the same when the project is reopened */
const char *ts_entry_get_name (TsEntry *self);    /* "conv1" */
const char *ts_entry_get_title (TsEntry *self);   /* "weights.npz › conv1"; also a property */
const char *ts_entry_get_summary (TsEntry *self); /* "float32  32×3×5×5"; also a property */
const char *ts_entry_get_path (TsEntry *self);    /* of a member's file, or NULL */
TsInts ts_entry_get_shape (TsEntry *self);

/* The values as a host tensor with no history, which must not be changed. May read a file, so it is
 * not for the main thread. */
TsTensor *ts_entry_read_tensor (TsEntry *self, GCancellable *cancellable, GError **error);

/* A variable's own tensor, with its graph and gradient; NULL for other entries. The console may
 * change it at any time, so it is for functions given to ts_document_run_async() alone. */
TsTensor *ts_entry_get_variable (TsEntry *self);

/* The values as they lie in their file, if they have one. Not for the main thread either. */
TsArray *ts_entry_read_array (TsEntry *self, const TsMonitor *monitor, GError **error);

/* A member's file and its place there; NULL for other entries. */
TsFile *ts_entry_get_file (TsEntry *self);
const TsMember *ts_entry_get_member (TsEntry *self);
const char *ts_entry_get_source_name (TsEntry *self);

/* True for one column of a table, whose matrix is an entry too. */
bool ts_entry_is_column (TsEntry *self);

/* The number of elements, as a float since a file's header may claim any. */
double ts_entry_get_size (TsEntry *self);

/* Whether its name or summary contains each of the case-folded words. */
bool ts_entry_matches (TsEntry *self, const char *const *words);

/* `source_name` is what the document calls the file. */
TsEntry *ts_entry_new_member (const char *source_name, TsFile *file, const TsMember *member);
TsEntry *ts_entry_new_variable (const char *name, TsTensor *variable, TsTensor *values);
TsEntry *ts_entry_new_saved (TsProject *project, const TsStoredInfo *info);

/* Whether a variable's entry still shows `variable` as it is now. */
bool ts_entry_is_current (TsEntry *self, TsTensor *variable);
