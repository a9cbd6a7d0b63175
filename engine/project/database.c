#include "project/database.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define BUSY_MILLISECONDS 10000

/* Past the end of any database, since on SMB nobody else can read a locked byte. */
#define LOCKED_BYTE ((off_t) 1 << 62)

static void
set_system_error (GError **error, const char *path, const char *what, int code)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: %s: %s", path, what,
               g_strerror (code));
}

static void
set_busy_error (GError **error, const char *path)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY, "%s: " TS_DB_BUSY_MESSAGE, path);
}

/* Version 0.1 locks byte 0 instead, and cannot see our lock. Even a shared lock there would, on
 * SMB, keep our own writes out. So it may begin at any time, and we ask before every write. */
bool
ts_db_check_old_writer (int lock, const char *path, GError **error)
{
  struct flock old = { .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1 };

  if (fcntl (lock, F_OFD_GETLK, &old) != 0 || old.l_type == F_UNLCK)
    return true;
  set_busy_error (error, path);
  return false;
}

/* SQLite's own locks last for a transaction. This one lasts as long as the descriptor, and ends
 * with the process however that ends. */
int
ts_db_lock (const char *path, bool create, GError **error)
{
  struct flock lock = {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = LOCKED_BYTE, .l_len = 1
  };
  struct stat opened, named;
  int fd = open (path, O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);

  if (fd < 0) {
    set_system_error (error, path, "cannot write to the project", errno);
    return -1;
  }

  bool taken = fcntl (fd, F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES);
  if (taken || !ts_db_check_old_writer (fd, path, NULL) || fstat (fd, &opened) != 0
      || stat (path, &named) != 0 || opened.st_ino != named.st_ino) {
    set_busy_error (error, path);
    close (fd);
    return -1;
  }
  return fd;
}

/* SQLite knows a full disk only by a failed write, and no quota at all. */
static bool
has_no_room (TsProject *project, int code)
{
  int cause = sqlite3_system_errno (project->sqlite);

  return ((code & 0xff) == SQLITE_IOERR || (code & 0xff) == SQLITE_CANTOPEN)
         && (cause == ENOSPC || cause == EDQUOT);
}

static void
fail_as_sqlite (TsProject *project)
{
  int code = sqlite3_extended_errcode (project->sqlite);

  if (code == SQLITE_READONLY_DIRECTORY || code == SQLITE_READONLY_ROLLBACK)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED, "%s",
                code == SQLITE_READONLY_DIRECTORY
                    ? "cannot write to the project, because its folder is read-only"
                    : "a write to the project was cut short, and undoing it needs permission to "
                      "write; copy the project and its -journal file to a folder of your own");
  else if (code == SQLITE_READONLY_DBMOVED)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT,
                "another program has replaced or moved the file");
  else if ((code & 0xff) == SQLITE_FULL || has_no_room (project, code))
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "the disk is full");
  else if ((code & 0xff) == SQLITE_BUSY)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_BUSY, "another program is using this project");
  else if ((code & 0xff) == SQLITE_NOTADB)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT, "this is not a Tensorscope project");
  else if ((code & 0xff) == SQLITE_IOERR || (code & 0xff) == SQLITE_CANTOPEN)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT, "%s: %s", sqlite3_errmsg (project->sqlite),
                g_strerror (sqlite3_system_errno (project->sqlite) ?: errno));
  else if ((code & 0xff) == SQLITE_NOMEM || (code & 0xff) == SQLITE_READONLY
           || (code & 0xff) == SQLITE_TOOBIG)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT, "%s", sqlite3_errmsg (project->sqlite));
  else
    ts_db_damaged (project, "%s", sqlite3_errmsg (project->sqlite));
}

/* A stranger's file must not run code of its own through a trigger, a view or its schema. */
static void
distrust (sqlite3 *sqlite)
{
  sqlite3_db_config (sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config (sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config (sqlite, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_db_config (sqlite, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
}

static int
open_following_links (const char *path, int flags, int mode)
{
  return open (path, flags & ~O_NOFOLLOW, mode);
}

/* SQLite resolves links itself and then opens with O_NOFOLLOW, which the document portal answers
 * with ELOOP for every file. */
static gpointer
let_sqlite_through_portal (gpointer unused)
{
  sqlite3_vfs *files = sqlite3_vfs_find (NULL);

  files->xSetSystemCall (files, "open", (sqlite3_syscall_ptr) open_following_links);
  return NULL;
}

TsProject *
ts_db_open (const char *path, bool writable, bool create, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  g_autoptr (TsProject) project = g_new0 (TsProject, 1);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  g_once (&once, let_sqlite_through_portal, NULL);
  g_atomic_ref_count_init (&project->ref_count);
  g_rec_mutex_init (&project->turn);
  g_mutex_init (&project->mutex);
  project->path = g_strdup (path);
  project->writable = writable;
  project->lock = writable ? ts_db_lock (path, create, error) : -1;
  if (writable && project->lock < 0)
    return NULL;
  if (g_file_test (path, G_FILE_TEST_IS_DIR) || access (path, R_OK) != 0) {
    set_system_error (error, path, "cannot open the project",
                      g_file_test (path, G_FILE_TEST_IS_DIR) ? EISDIR : errno);
    return NULL;
  }

  /* A reader asks to write too, or it could not undo what a killed writer left half done. SQLite
   * settles for reading where writing is not allowed. The portal has no record locks, and needs
   * none, since a file there is only read or replaced whole. */
  if (sqlite3_open_v2 (absolute, &project->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                       ts_db_is_behind_portal (path) ? "unix-none" : NULL)
      != SQLITE_OK) {
    fail_as_sqlite (project);
  } else {
    distrust (project->sqlite);
    sqlite3_busy_timeout (project->sqlite, BUSY_MILLISECONDS);
    ts_db_execute (project, "PRAGMA cell_size_check = ON");
  }
  return ts_db_check (project, error) ? g_steal_pointer (&project) : NULL;
}

TsProject *
ts_project_ref (TsProject *project)
{
  g_atomic_ref_count_inc (&project->ref_count);
  return project;
}

void
ts_project_unref (TsProject *project)
{
  if (!g_atomic_ref_count_dec (&project->ref_count))
    return;

  sqlite3_close (project->sqlite);
  if (project->discarded) {
    g_autofree char *moved_to = realpath (project->path, NULL);

    g_unlink (moved_to ?: project->path);
    g_unlink (project->path);
  }
  if (project->lock >= 0)
    close (project->lock);
  g_rec_mutex_clear (&project->turn);
  g_mutex_clear (&project->mutex);
  g_clear_error (&project->error);
  g_free (project->origin);
  g_free (project->path);
  g_free (project);
}

void
ts_db_take_error (TsProject *project, GError *error)
{
  g_autofree char *origin = ts_project_dup_path (project);

  if (project->error) {
    g_error_free (error);
    return;
  }
  project->error = error;
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    g_autofree char *name = g_filename_display_name (origin ?: project->path);
    g_prefix_error (&project->error, "%s: ", name);
  }
}

void
ts_db_fail (TsProject *project, GQuark domain, int code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  ts_db_take_error (project, g_error_new_literal (domain, code, valid));
}

bool
ts_db_check (TsProject *project, GError **error)
{
  if (!project->error)
    return true;
  g_propagate_error (error, g_steal_pointer (&project->error));
  return false;
}

void
ts_db_execute (TsProject *project, const char *sql)
{
  if (!project->error && sqlite3_exec (project->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
    fail_as_sqlite (project);
}

static int
bind (TsRows *rows, int index, char type, va_list *args)
{
  if (type == 'i')
    return sqlite3_bind_int64 (rows, index, va_arg (*args, int64_t));
  if (type == 'd')
    return sqlite3_bind_double (rows, index, va_arg (*args, double));
  if (type == 't')
    return sqlite3_bind_text (rows, index, va_arg (*args, const char *), -1, SQLITE_STATIC);

  const void *bytes = va_arg (*args, const void *);
  return sqlite3_bind_blob64 (rows, index, bytes, va_arg (*args, size_t), SQLITE_STATIC);
}

static TsRows *
prepare (TsProject *project, const char *sql, const char *types, va_list *args)
{
  TsRows *rows = NULL;

  if (project->error)
    return NULL;

  int status = sqlite3_prepare_v2 (project->sqlite, sql, -1, &rows, NULL);
  for (int i = 0; types[i] && status == SQLITE_OK; i++)
    status = bind (rows, i + 1, types[i], args);
  if (status != SQLITE_OK)
    fail_as_sqlite (project);
  return rows;
}

#define PREPARE(rows)                                                                              \
  va_list args;                                                                                    \
  va_start (args, types);                                                                          \
  g_autoptr (TsRows) rows = prepare (project, sql, types, &args);                                  \
  va_end (args)

TsRows *
ts_db_query (TsProject *project, const char *sql, const char *types, ...)
{
  PREPARE (rows);
  return g_steal_pointer (&rows);
}

bool
ts_db_next (TsProject *project, TsRows *rows)
{
  int status = project->error ? SQLITE_DONE : sqlite3_step (rows);

  if (status != SQLITE_ROW && status != SQLITE_DONE)
    fail_as_sqlite (project);
  return status == SQLITE_ROW;
}

const char *
ts_db_get_text (TsProject *project, TsRows *rows, int column)
{
  const char *text = (const char *) sqlite3_column_text (rows, column);

  if (text && g_utf8_validate (text, sqlite3_column_bytes (rows, column), NULL))
    return text;
  ts_db_damaged (project, "a value of '%s' is not text", sqlite3_column_name (rows, column));
  return "";
}

char *
ts_db_dup_optional_text (TsProject *project, TsRows *rows, int column)
{
  return sqlite3_column_type (rows, column) == SQLITE_NULL
             ? NULL
             : g_strdup (ts_db_get_text (project, rows, column));
}

int64_t
ts_db_run (TsProject *project, const char *sql, const char *types, ...)
{
  PREPARE (rows);
  ts_db_next (project, rows);
  return project->error ? 0 : sqlite3_changes64 (project->sqlite);
}

int64_t
ts_db_read_integer (TsProject *project, const char *sql, const char *types, ...)
{
  PREPARE (rows);
  return ts_db_next (project, rows) ? sqlite3_column_int64 (rows, 0) : 0;
}

char *
ts_db_read_text (TsProject *project, const char *sql, const char *types, ...)
{
  PREPARE (rows);
  return ts_db_next (project, rows) ? ts_db_dup_optional_text (project, rows, 0) : NULL;
}

void
ts_db_require_name (TsProject *project, const char *name)
{
  if (!*name || !g_utf8_validate (name, -1, NULL))
    ts_db_fail (project, TS_ERROR, TS_ERROR_ARGUMENT, "a name must be UTF-8 text, and not empty");
}

char *
ts_project_dup_path (TsProject *project)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&project->mutex);

  return g_strdup (project->origin ?: project->is_draft ? NULL : project->path);
}

bool
ts_project_has_changes (TsProject *project)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&project->mutex);

  return project->has_changes;
}
