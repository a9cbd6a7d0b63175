/* The connection to a project's file, and statements on it. Private to the project.
 *
 * As in a scope, the first error sticks and later calls do nothing, so work is written straight
 * through and checked once:
 *
 *   ts_db_begin (project, TS_DB_WRITE);
 *   ts_db_run (project, "DELETE FROM links WHERE name = ?", "t", name);
 *   return ts_db_end (project, error);
 *
 * The letters name the arguments: t text or NULL, i int64_t, d double, b a pointer and a size_t. */
#pragma once

#include "project/project.h"
#include "train/run/run.h"

#include <sqlite3.h>

#define TS_DB_BUSY_MESSAGE                                                                         \
  "another program is writing to this project; try again when it has finished"

#define TS_PROJECT_APPLICATION_ID 0x54534350 /* "TSCP" */
#define TS_DRAFT_SUFFIX ".tscope-draft"

struct TsProject {
  gatomicrefcount ref_count;
  char *path;
  sqlite3 *sqlite;
  int lock; /* a descriptor that holds the writer's lock, or -1 */
  bool writable, is_draft;

  GRecMutex turn; /* held from ts_db_begin() to ts_db_end() */
  GError *error;
  int64_t changes_before;

  GMutex mutex; /* for the rest, which may be read without waiting */
  char *origin;
  bool has_changes, discarded;

  /* A CLI's stand-in for a file behind the document portal: a draft saved as it changes. */
  bool writes_through;
};

typedef enum { TS_DB_READ, TS_DB_WRITE } TsDbAccess;

/* Opens the file, and takes the writer's lock if `writable`. It does not look inside. */
TsProject *ts_db_open (const char *path, bool writable, bool create, GError **error);

/* Takes the lock that only one writer of a file can hold. Returns a descriptor, or -1. */
int ts_db_lock (const char *path, bool create, GError **error);

/* Fails while version 0.1 is writing to the file of that descriptor. */
bool ts_db_check_old_writer (int lock, const char *path, GError **error);

void ts_db_begin (TsProject *project, TsDbAccess access);

/* Commits, or rolls back and gives the error. */
bool ts_db_end (TsProject *project, GError **error);

/* Moves the error out, for work outside a transaction. */
bool ts_db_check (TsProject *project, GError **error);

static inline bool
ts_db_failed (const TsProject *project)
{
  return project->error != NULL;
}

/* Both keep only the first error. Messages get the file's name in front. */
void ts_db_fail (TsProject *project, GQuark domain, int code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
void ts_db_take_error (TsProject *project, GError *error);
#define ts_db_damaged(project, ...)                                                                \
  ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT, "the project is damaged: " __VA_ARGS__)

typedef sqlite3_stmt TsRows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsRows, sqlite3_finalize)

/* Arguments must outlive the rows. */
TsRows *ts_db_query (TsProject *project, const char *sql, const char *types, ...);
bool ts_db_next (TsProject *project, TsRows *rows);

/* Never NULL, and always valid UTF-8: anything else marks the project as damaged. */
const char *ts_db_get_text (TsProject *project, TsRows *rows, int column);
char *ts_db_dup_optional_text (TsProject *project, TsRows *rows, int column);

/* Returns how many rows it changed. */
int64_t ts_db_run (TsProject *project, const char *sql, const char *types, ...);

/* The first column of the first row; 0, or NULL, if there is none. */
int64_t ts_db_read_integer (TsProject *project, const char *sql, const char *types, ...);
char *ts_db_read_text (TsProject *project, const char *sql, const char *types, ...);

/* The first column of every row, in a transaction of its own. */
GStrv ts_db_list (TsProject *project, const char *sql, const char *argument, GError **error);

/* Refuses a name that could not be read back. */
void ts_db_require_name (TsProject *project, const char *name);

/* Several statements with no arguments. */
void ts_db_execute (TsProject *project, const char *sql);

/* origin.c. A file's stamp changes whenever the file does. */
TsProject *ts_db_open_in_place (const char *path, TsProjectMode mode, GError **error);
char *ts_db_dup_stamp (const char *path);
void ts_db_copy_pages (TsProject *from, TsProject *to, GCancellable *cancellable);
void ts_db_set_origin (TsProject *project, const char *origin, bool has_changes);

/* Writes down that the draft is now the same as `path`. */
void ts_db_record_origin (TsProject *project, const char *path, const char *stamp);

/* schema.c. Makes the tables in an empty file if `create`, and refuses what is not a project. */
void ts_db_prepare_schema (TsProject *project, bool create);

/* arrays.c. Tensors by number. */
int64_t ts_db_write_array (TsProject *project, TsTensor *tensor, GCancellable *cancellable);
TsTensor *ts_db_read_array (TsProject *project, int64_t id, GCancellable *cancellable);
bool ts_db_array_equals (TsProject *project, int64_t id, TsTensor *tensor);
void ts_db_drop_array_if_unused (TsProject *project, int64_t id);
void ts_db_drop_unused (TsProject *project);

/* Fills in all but the name from the columns dtype and shape, which start at `column`. */
void ts_db_read_array_info (TsProject *project, TsRows *rows, int column, TsStoredInfo *info);

/* tensors.c. Within a transaction; 0 if there is no such tensor. */
int64_t ts_db_find_tensor (TsProject *project, TsShelf shelf, const char *name);
void ts_db_put_tensor (TsProject *project, TsShelf shelf, const char *name, TsTensor *tensor,
                       GCancellable *cancellable);

/* paths.c. Paths are kept as URIs, and also relative to the project. */
char *ts_db_locate (TsProject *project, const char *uri, const char *relative);
char *ts_relate_uri (const char *project_path, const char *uri);
void ts_db_relate_paths (TsProject *project, TsProject *before, const char *project_path);

/* checkpoints.c. Within a transaction. Writing returns what ts_db_release_checkpoints() takes. */
GHashTable *ts_db_write_checkpoints (TsProject *project, int64_t run_id, GPtrArray *checkpoints);
void ts_db_read_checkpoints (TsProject *project, int64_t run_id, TsRun *run);

/* After the commit: the checkpoints that were written no longer need their tensors in memory. */
void ts_db_release_checkpoints (GHashTable *written);

/* run-data.c. Within a transaction. */
int64_t ts_db_find_run (TsProject *project, const TsRun *run); /* 0 if it was never put */
void ts_db_write_run_data (TsProject *project, int64_t run_id, TsRun *run, bool embed,
                           GCancellable *cancellable);
void ts_db_read_run_data (TsProject *project, int64_t run_id, TsRun *run);

/* portal.c. The document portal shows a file without its neighbours, so SQLite's journal would be
 * lost. */
bool ts_db_is_behind_portal (const char *path);
