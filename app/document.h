/* All that one window has open: files, variables and the project. For the main thread only.
 *
 * Signals:
 *   "toast" (const char *text)    news
 *   "problem" (const char *text)  an error, to stay in view until it is dismissed
 *   "undoable" (const char *text) a change was made that ts_document_undo() takes back
 *   "entries-changed"    entries or sources have come, gone or been replaced
 *   "variables-changed"  after each command of the console, which may have changed gradients too
 *   "sessions-changed"
 *   "output" (const char *text)   whole lines that a command has printed
 *   "save-state"         each page should now call ts_document_set_state()
 *   "restore-state"      a project or session was opened; each page reads ts_document_get_state()
 *   "closing"            stop all work on the project before returning
 * Properties: "device", "selected" and "modified". */
#pragma once

#include "jobs.h"
#include "kernel.h"
#include "source.h"

#include <json-glib/json-glib.h>

#define TS_TYPE_DOCUMENT (ts_document_get_type ())
G_DECLARE_FINAL_TYPE (TsDocument, ts_document, TS, DOCUMENT, GObject)

TsDocument *ts_document_new (void);

/* Stops all work, and throws the private copy away with whatever has not been saved. */
void ts_document_close (TsDocument *self);

TsJobs *ts_document_get_jobs (TsDocument *self);

/* True while it holds nothing, and stands for no project's file. */
bool ts_document_is_blank (TsDocument *self);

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

/* For such a function alone. */
TsJournal *ts_document_get_journal (TsDocument *self);

TsDevice *ts_document_get_device (TsDocument *self);

/* The private copy of the project, which exists from the first "restore-state" on. It reads and
 * writes a file, so hand it to another thread. */
TsProject *ts_document_get_project (TsDocument *self);

/* Says that the project or the session has changed since it was saved. */
void ts_document_mark_modified (TsDocument *self);

void ts_document_toast (TsDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A page's part of the session, under a name of its own. What is read may come from a stranger's
 * file, or be NULL. Setting takes the object. */
JsonObject *ts_document_get_state (TsDocument *self, const char *page);
void ts_document_set_state (TsDocument *self, const char *page, JsonObject *state);

void ts_document_report (TsDocument *self, const GError *error); /* unless NULL, or cancelled */

/* Opens "auto", "cpu" or "vulkan:N" on another thread. The list is NULL until the first is open. */
void ts_document_choose_device (TsDocument *self, const char *name);
TsDevice *const *ts_document_get_devices (TsDocument *self);

/* Files. */

GListModel *ts_document_get_sources (TsDocument *self);
TsSource *ts_document_find_source (TsDocument *self, const char *id); /* or NULL */
void ts_document_close_source (TsDocument *self, TsSource *source);

/* Reads a source from `path` from now on. */
void ts_document_relocate_source (TsDocument *self, TsSource *source, const char *path);

/* The console. */

typedef void (*TsReplyFunc) (const TsKernelReply *reply, const GError *error, gpointer owner);

/* Runs a command after those that wait. `owner` is an object that lives until it is answered. */
void ts_document_run_command (TsDocument *self, const char *text, GCancellable *cancellable,
                              TsReplyFunc answer, gpointer owner);

/* Every name that a command can use beside the built-in ones. The strings are lent. */
GPtrArray *ts_document_list_names (TsDocument *self);

/* What a command calls an entry; NULL if another tensor has taken its names. */
const char *ts_document_get_name_of (TsDocument *self, TsEntry *entry);

/* Saved tensors and variables. */

GListModel *ts_document_get_saved (TsDocument *self);

/* Copies a list of TsEntry into the project, each under its name or the next free one like it. */
void ts_document_keep (TsDocument *self, GListModel *entries);

/* True for saved tensors, and for variables that are not items of a list. */
bool ts_document_can_edit (TsEntry *entry);
void ts_document_rename (TsDocument *self, TsEntry *entry, const char *name);
void ts_document_delete (TsDocument *self, TsEntry *entry);
void ts_document_undo (TsDocument *self);

/* The project. */

typedef enum { TS_OPEN_PROJECT, TS_OPEN_DRAFT } TsOpenMode;

/* Gives a blank document its project: a copy of `path`, a new one if that is NULL, or the draft at
 * `path`. On failure it reports the error and keeps, or makes, an empty one. */
void ts_document_load (TsDocument *self, const char *path, TsOpenMode mode);

/* Whether every load has ended. The signal "loaded" says when. */
bool ts_document_is_loaded (TsDocument *self);

/* The errors are those of ts_project_save(). */
void ts_document_save_async (TsDocument *self, const char *path, bool overwrite,
                             GAsyncReadyCallback callback, gpointer data);
bool ts_document_save_finish (TsDocument *self, GAsyncResult *result, GError **error);

char *ts_document_dup_path (TsDocument *self); /* NULL before the first save */
bool ts_document_is_modified (TsDocument *self);

/* The names of the variables that no project can hold, as a list to show; or NULL. */
const char *ts_document_get_unsavable (TsDocument *self);

/* Where private copies are kept. */
char *ts_document_dup_draft_folder (void);

/* Sessions: named sets of the pages' states. There is always one. */

const char *ts_document_get_session (TsDocument *self);
GPtrArray *ts_document_list_sessions (TsDocument *self); /* the strings are lent */

/* Whether what is on screen differs from the session in the project's file. Looking around does not
 * make a project modified, so closing asks this as well. */
bool ts_document_has_unsaved_view (TsDocument *self);

/* Turns to the session of that name. A new one starts as a copy of the present one. */
void ts_document_switch_session (TsDocument *self, const char *name);

/* Both apply to the present session. The name must be free, and the last one is not deleted.
 * Deleting can be undone. */
void ts_document_rename_session (TsDocument *self, const char *name);
void ts_document_delete_session (TsDocument *self);
