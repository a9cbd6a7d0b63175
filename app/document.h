/* All that one window has open: files, variables and the project. For the main thread only.
 *
 * Signals:
 *   "toast" (const char *text)
 *   "variables-changed"  after each command of the console, which may have changed gradients too
 *   "runs-changed"       the project's runs are different, or another project has been opened
 *   "show-run" (const char *name)  a run was chosen in the sidebar
 *   "save-state"         each page should now call ts_document_set_state()
 *   "restore-state"      a project or session was opened; each page reads ts_document_get_state()
 *   "closing"            stop all work on the project before returning
 * Properties: "device", "selected" and "modified". */
#pragma once

#include "entry.h"

#include <json-glib/json-glib.h>

typedef struct TsProject TsProject;

#define TS_TYPE_DOCUMENT (ts_document_get_type ())
G_DECLARE_FINAL_TYPE (TsDocument, ts_document, TS, DOCUMENT, GObject)

TsDocument *ts_document_new (void);

/* Every TsEntry: the files' members, the variables, then the saved tensors. */
GListModel *ts_document_get_entries (TsDocument *self);
GListModel *ts_document_get_variables (TsDocument *self);
TsEntry *ts_document_find_entry (TsDocument *self, const char *id); /* or NULL */

/* The entry chosen in the sidebar, or NULL. */
TsEntry *ts_document_get_selected (TsDocument *self);
void ts_document_select (TsDocument *self, TsEntry *entry);

/* Lists a file of tensors, adds its members and watches it. The first member is selected. */
void ts_document_open_file_async (TsDocument *self, const char *source, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer data);

/* Gives the file's TsEntry list, which the document owns. */
GListModel *ts_document_open_file_finish (TsDocument *self, GAsyncResult *result, GError **error);

/* Makes a host tensor a variable of the console, under `name` or the next free name like it. */
void ts_document_add_variable (TsDocument *self, const char *name, TsTensor *tensor);

/* Calls `func` on the console's thread, after the commands that wait there, with the console's
 * scope. It returns through the task, whose source is the document. */
typedef void (*TsDocumentFunc) (GTask *task, TsScope *s, gpointer task_data);
void ts_document_run_async (TsDocument *self, TsDocumentFunc func, gpointer task_data,
                            GDestroyNotify free_task_data, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer data);

TsDevice *ts_document_get_device (TsDocument *self);

/* The private copy of the project, which exists from the first "restore-state" on. It reads and
 * writes a file, so hand it to another thread. */
TsProject *ts_document_get_project (TsDocument *self);

/* Says that the project or the session has changed since it was saved. */
void ts_document_mark_modified (TsDocument *self);

/* Lists the runs again, marks the project modified and then emits "runs-changed". */
void ts_document_runs_changed (TsDocument *self);

void ts_document_toast (TsDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A page's part of the session, under a name of its own. What is read may come from a stranger's
 * file, or be NULL. Setting takes the object. */
JsonObject *ts_document_get_state (TsDocument *self, const char *page);
void ts_document_set_state (TsDocument *self, const char *page, JsonObject *state);
