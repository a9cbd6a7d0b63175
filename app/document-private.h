/* What the document's files share. */
#pragma once

#include "document.h"
#include "list-update.h"

struct _TsDocument {
  GObject parent;
  TsJobs *jobs;
  TsDevice *device;
  TsDevice *const *devices;

  GListStore *sources, *variables, *saved;
  GListStore *entries; /* those of the three, gathered */
  GHashTable *by_id;
  GHashTable *by_name; /* for the console; NULL until it is needed again */
  TsEntry *selected;

  TsKernel *kernel;
  TsVariables *captured;
  GMutex output_lock;
  GString *output; /* printed, and not yet shown */

  TsProject *project;
  GHashTable *stored_variables; /* name → the TsEntry last written; for the project's lane */
  int n_loads;
  bool is_closed;
  guint changes, saved_changes;
  guint autosave_source;
  bool told_of_size; /* that a variable is too large to autosave */
  GPtrArray *undo_stack;

  JsonObject *sessions;        /* name → page → state */
  JsonObject *loaded_sessions; /* a project's, until its files and variables are there too */
  JsonObject *saved_session;   /* the present one as the project's file has it, or NULL */
  char *session;
};

/* Gathers the entries again after one of the three lists has changed. */
void ts_document_update_entries (TsDocument *self);
void ts_document_select_id (TsDocument *self, const char *id);

/* Name → TsEntry, for all but variables. A tensor goes by its own name, unless an earlier one has
 * that, and also by its file's and its own. */
GHashTable *ts_document_get_names (TsDocument *self);

void ts_document_init_console (TsDocument *self);
void ts_document_restore_variables (TsDocument *self, const char *json);

/* Changes the variables on the console's thread, lists them anew, and then calls `done`. */
typedef struct {
  bool (*work) (TsKernel *kernel, gpointer data, GError **error);
  void (*done) (TsDocument *self, gpointer data, const GError *error);
  GDestroyNotify free;
} TsKernelJob;

void ts_document_use_kernel (TsDocument *self, const TsKernelJob *job, gpointer data,
                             const char *label, GCancellable *cancellable);

void ts_document_open_link (TsDocument *self, const TsLinkInfo *link);

/* Lists `infos` as the saved tensors. Entries whose names remain are kept. */
void ts_document_set_saved (TsDocument *self, GPtrArray *infos);

/* Takes `sessions`, which may be empty, and emits "restore-state". */
void ts_document_set_sessions (TsDocument *self, JsonObject *sessions, const char *current);

/* Says that `json` is the present session as the project's file has it. */
void ts_document_note_session_saved (TsDocument *self, const char *json);

/* Brings back a deleted session and turns to it. False if its name has been taken. */
bool ts_document_restore_session (TsDocument *self, const char *name, JsonObject *session);
void ts_document_offer_session_undo (TsDocument *self, const char *name, JsonObject *session);

void ts_document_schedule_autosave (TsDocument *self);

/* Says that the variables have just been read from the project. Only while it loads, when nothing
 * is being saved. */
void ts_document_note_variables_stored (TsDocument *self);

/* Counts as a change only in a project that has a file: looking at files is not work to save. */
void ts_document_mark_links_changed (TsDocument *self);

/* Ends one part of a load. */
void ts_document_end_load (TsDocument *self);
