/* All that one window has open. Its parts own their data; the document joins them, lists their
 * tensors as one, and knows which is selected. Main thread only.
 *
 * Signals:
 *   "entries-changed"    entries or sources have come, gone or been replaced
 *   "selection-changed"
 *   "loaded"             every load has ended */
#pragma once

#include "document/file-list.h"
#include "document/log-follower.h"
#include "document/run-list.h"
#include "document/saved-list.h"
#include "document/sessions.h"
#include "document/workspace.h"

#define TS_TYPE_DOCUMENT (ts_document_get_type ())
G_DECLARE_FINAL_TYPE (TsDocument, ts_document, TS, DOCUMENT, GObject)

struct _TsDocument {
  GObject parent;

  /* These last as long as the document. */
  TsJobs *jobs;
  TsMessages *messages;
  TsDraft *draft;
  TsDeviceChoice *devices;
  TsFileList *files;
  TsWorkspace *workspace;
  TsSavedList *saved;
  TsRunList *runs;
  TsLogFollower *logs;
  TsSessions *sessions;

  /*< private >*/
  GListStore *entries;
  GHashTable *by_id;
  TsEntry *selected;
  GHashTable *by_name;              /* commands.c; NULL until it is needed again */
  GPtrArray *undo_stack;            /* edits.c */
  int n_loads;                      /* load.c */
  TsStoredSessions loaded_sessions; /* load.c; until the files and variables are there too */
  TsJob *autosave;                  /* save.c */
  bool autosave_failed;
};

TsDocument *ts_document_new (void);

/* Stops all work, and throws the private copy away with whatever has not been saved. */
void ts_document_close (TsDocument *self);

/* True while it holds nothing, and stands for no project's file. */
bool ts_document_is_blank (TsDocument *self);

/* Every TsEntry: the files' members, the variables, then the saved tensors. */
GListModel *ts_document_get_entries (TsDocument *self);
TsEntry *ts_document_find_entry (TsDocument *self, const char *id); /* or NULL */

/* The entry chosen in the sidebar, or NULL. An id that no entry has changes nothing. */
TsEntry *ts_document_get_selected (TsDocument *self);
void ts_document_select (TsDocument *self, TsEntry *entry);
void ts_document_select_id (TsDocument *self, const char *id);

/* commands.c */

typedef void (*TsReplyFunc) (gpointer owner, const TsInterpreterReply *reply, const GError *error);

/* Runs a command of the console after those that wait, as a job of `owner`. */
void ts_document_run_command (TsDocument *self, const char *text, gpointer owner,
                              TsReplyFunc answer);

/* The same in a paused step. It takes the link, which may be NULL. */
void ts_document_run_command_in (TsDocument *self, TsStepLink *link, const char *text,
                                 gpointer owner, TsReplyFunc answer);

/* Every name that a command can use beside the built-in ones. The strings are lent. */
GPtrArray *ts_document_list_names (TsDocument *self);

/* What a command calls an entry; NULL if another tensor has taken its names. */
const char *ts_document_get_name_of (TsDocument *self, TsEntry *entry);

/* edits.c */

/* True for saved tensors, and for variables that are not items of a list. */
bool ts_document_can_edit (TsEntry *entry);
void ts_document_rename (TsDocument *self, TsEntry *entry, const char *name);
void ts_document_delete (TsDocument *self, TsEntry *entry);
void ts_document_delete_session (TsDocument *self);
void ts_document_undo (TsDocument *self);

/* load.c */

typedef enum { TS_OPEN_PROJECT, TS_OPEN_DRAFT } TsOpenMode;

/* Gives a blank document its project: a copy of `path`, a new one if that is NULL, or the draft at
 * `path`. On failure it reports the error and keeps, or makes, an empty one. */
void ts_document_load (TsDocument *self, const char *path, TsOpenMode mode);
bool ts_document_is_loaded (TsDocument *self);

/* save.c */

typedef void (*TsSavedFunc) (gpointer owner, const GError *error);

/* A job of `owner`. The errors are those of ts_project_save(). */
void ts_document_save (TsDocument *self, const char *path, bool overwrite, gpointer owner,
                       TsSavedFunc saved);

/* Has the draft written soon, so that a crash loses little. */
void ts_document_schedule_autosave (TsDocument *self);
