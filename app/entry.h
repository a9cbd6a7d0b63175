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
TsDType ts_entry_get_dtype (TsEntry *self);       /* TS_DTYPE_AUTO for text */
TsInts ts_entry_get_shape (TsEntry *self);

/* The values as a host tensor with no history, which must not be changed. May read a file, so it is
 * not for the main thread. */
TsTensor *ts_entry_read_tensor (TsEntry *self, GCancellable *cancellable, GError **error);

/* A variable's own tensor, with its graph and gradient; NULL for other entries. The console may
 * change it at any time, so it is for functions given to ts_document_run_async() alone. */
TsTensor *ts_entry_get_variable (TsEntry *self);
