/* A project: one SQLite file of tensors, links, scripts, sessions and runs. docs/project-file.md
 * specifies it.
 *
 * Any thread may call any function; calls on one project take turns. Each call is one transaction,
 * so it happens whole or not at all. All of them may wait for the disk. Errors are
 * TS_ERROR_PROJECT unless stated, and name the file. */
#pragma once

#include "array/array.h"

#define TS_PROJECT_VERSION 1

typedef struct TsProject TsProject;

typedef enum {
  TS_PROJECT_READ,
  TS_PROJECT_WRITE,  /* one writer at a time: a second gets G_IO_ERROR_BUSY */
  TS_PROJECT_CREATE, /* as WRITE, and makes the file if there is none */
} TsProjectMode;

/* Works on the file in place. A foreign or newer file is refused, untouched. */
TsProject *ts_project_open (const char *path, TsProjectMode mode, GError **error);

TsProject *ts_project_ref (TsProject *project);
void ts_project_unref (TsProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsProject, ts_project_unref)

/* Drafts: private copies that outlive a crash. */

/* Starts a draft in `folder`, which is created: a copy of `path`, or empty if that is NULL. */
TsProject *ts_project_new_draft (const char *folder, const char *path, GCancellable *cancellable,
                                 GError **error);

typedef struct {
  char *path;       /* of the draft, for ts_project_open() with TS_PROJECT_WRITE */
  char *origin;     /* the file it was copied from or last saved to; NULL if none */
  int64_t modified; /* Unix time */
} TsDraftInfo;

/* The drafts in `folder` that nobody has open and that hold unsaved changes, newest first, as
 * TsDraftInfo. Those with nothing unsaved are deleted. */
GPtrArray *ts_project_list_drafts (const char *folder);

/* Has the draft's file deleted when the last reference goes. Never waits. */
void ts_project_discard_draft (TsProject *project);

/* The file that the project stands for: its own, or a draft's origin. NULL for a new draft.
 * Never waits. */
char *ts_project_dup_path (TsProject *project);

/* Whether a draft has been written to since it was made or saved. Never waits. */
bool ts_project_has_changes (TsProject *project);

/* Writes a compact snapshot beside `path`, syncs it and renames it into place; `path` becomes the
 * draft's origin. If `path` is the origin and changed on disk meanwhile, fails with
 * G_IO_ERROR_WRONG_ETAG unless `overwrite`. While another program writes to it, G_IO_ERROR_BUSY.
 * Where it cannot be written, G_IO_ERROR_READ_ONLY or G_IO_ERROR_PERMISSION_DENIED. */
bool ts_project_save (TsProject *project, const char *path, bool overwrite,
                      GCancellable *cancellable, GError **error);

/* For a draft whose disk is full: goes on as a hidden file in the folder of the path `beside`. It
 * is still listed with the drafts of its first folder. */
bool ts_project_move_draft (TsProject *project, const char *beside, GCancellable *cancellable,
                            GError **error);

/* Tensors. Each shelf has its own names. A missing name is G_IO_ERROR_NOT_FOUND. */

typedef enum {
  TS_SHELF_SAVED,     /* the members of the project as a file */
  TS_SHELF_VARIABLES, /* the console's */
  TS_SHELF_DATA,      /* what runs train on, named by fingerprint */
} TsShelf;

typedef struct {
  char *name;
  TsDType dtype;
  int rank;
  int64_t shape[TS_MAX_RANK];
} TsStoredInfo;

/* TsStoredInfo in the order of saving. Reads no values. */
GPtrArray *ts_project_list_tensors (TsProject *project, TsShelf shelf, GError **error);

/* Replaces a tensor of that name. */
bool ts_project_put_tensor (TsProject *project, TsShelf shelf, const char *name, TsTensor *tensor,
                            GCancellable *cancellable, GError **error);
TsTensor *ts_project_dup_tensor (TsProject *project, TsShelf shelf, const char *name,
                                 GCancellable *cancellable, GError **error);

/* The same, with a table's column names and words. */
bool ts_project_put_array (TsProject *project, TsShelf shelf, const char *name, TsArray *array,
                           GCancellable *cancellable, GError **error);
TsArray *ts_project_dup_array (TsProject *project, TsShelf shelf, const char *name,
                               GCancellable *cancellable, GError **error);

/* G_IO_ERROR_EXISTS if `to` is taken. */
bool ts_project_rename_tensor (TsProject *project, TsShelf shelf, const char *from, const char *to,
                               GError **error);

/* `ticket`, if not NULL, brings the tensor back for as long as the project stays open. */
bool ts_project_delete_tensor (TsProject *project, TsShelf shelf, const char *name, int64_t *ticket,
                               GError **error);
bool ts_project_restore_tensor (TsProject *project, TsShelf shelf, const char *name, int64_t ticket,
                                GError **error);

/* Links to outside files. */

/* The absolute path to read a file or folder by. For one from the document portal that is its real
 * path, if the portal tells it and it can be seen from here: that outlasts the login, and has the
 * file's neighbours. It may be read-only. Links are stored so. */
char *ts_path_dup_lasting (const char *path);

typedef enum { TS_LINK_INTACT, TS_LINK_CHANGED, TS_LINK_MISSING } TsLinkState;

typedef struct {
  char *name;
  char *path;        /* where it is now: a file that moved along with the project is followed */
  TsLinkState state; /* by its size and time of change, against those at linking */
} TsLinkInfo;

GPtrArray *ts_project_list_links (TsProject *project, GError **error); /* of TsLinkInfo */

/* Adds a link, or points one again, and accepts the file as it is now. */
bool ts_project_put_link (TsProject *project, const char *name, const char *path, GError **error);
bool ts_project_delete_link (TsProject *project, const char *name, GError **error);

/* Named texts. */

typedef enum {
  TS_TEXT_SCRIPT,
  TS_TEXT_SESSION, /* a JSON object */
  TS_TEXT_PROPERTY /* a fact about the whole project, such as "session", the one last in use */
} TsTextKind;

/* The names, in the order of first saving. */
GStrv ts_project_list_texts (TsProject *project, TsTextKind kind, GError **error);

/* Storing the text that is already there is no change. */
bool ts_project_put_text (TsProject *project, TsTextKind kind, const char *name, const char *text,
                          GError **error);
char *ts_project_dup_text (TsProject *project, TsTextKind kind, const char *name, GError **error);
bool ts_project_rename_text (TsProject *project, TsTextKind kind, const char *from, const char *to,
                             GError **error);
bool ts_project_delete_text (TsProject *project, TsTextKind kind, const char *name, GError **error);

/* The names of the runs, oldest first. project/runs.h reads and writes them. */
GStrv ts_project_list_runs (TsProject *project, GError **error);
