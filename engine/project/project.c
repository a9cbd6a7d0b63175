/* Opening a project in place or as a draft, and saving a draft. */
#include "project/database.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define DRAFT_SUFFIX ".tscope-draft"
#define SNAPSHOT_INFIX ".saving-"
#define PAGES_AT_ONCE 1024

/* Changes whenever the file does: SQLite counts its commits in the header, which a clock can miss.
 */
static char *
dup_stamp (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  GStatBuf status;
  uint32_t commits = 0;

  if (!file || g_stat (path, &status) != 0)
    return NULL;
  if (g_mapped_file_get_length (file) >= 28)
    memcpy (&commits, g_mapped_file_get_contents (file) + 24, sizeof commits);
  return g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%09ld %u",
                          (int64_t) status.st_size, (int64_t) status.st_mtim.tv_sec,
                          status.st_mtim.tv_nsec, commits);
}

static void
set_origin (TsProject *project, const char *origin, bool has_changes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&project->mutex);

  g_free (project->origin);
  project->origin = g_strdup (origin);
  project->has_changes = has_changes;
}

/* Writes down that the draft is now the same as `path`. */
static void
record_origin (TsProject *project, const char *path, const char *stamp)
{
  g_autofree char *origin = path ? g_canonicalize_filename (path, NULL) : NULL;
  g_autofree char *uri = origin ? g_filename_to_uri (origin, NULL, NULL) : NULL;

  ts_db_run (project, "REPLACE INTO draft VALUES (1, ?, ?, 0)", "tt", uri, stamp);
  set_origin (project, origin, false);
}

static TsProject *
open_in_place (const char *path, TsProjectMode mode, GError **error)
{
  bool is_new = mode == TS_PROJECT_CREATE && !g_file_test (path, G_FILE_TEST_EXISTS);
  g_autoptr (TsProject) project =
      ts_db_open (path, mode != TS_PROJECT_READ, mode == TS_PROJECT_CREATE, error);

  if (!project)
    return NULL;
  ts_db_prepare_schema (project, mode == TS_PROJECT_CREATE);
  if (project->is_draft) {
    g_autofree char *uri = ts_db_read_text (project, "SELECT origin FROM draft", "");
    g_autofree char *origin = uri ? g_filename_from_uri (uri, NULL, NULL) : NULL;
    set_origin (project, origin, ts_db_read_integer (project, "SELECT changed FROM draft", ""));
  }
  project->discarded = is_new && ts_db_failed (project);
  return ts_db_check (project, error) ? g_steal_pointer (&project) : NULL;
}

TsProject *
ts_project_open (const char *path, TsProjectMode mode, GError **error)
{
  if (mode == TS_PROJECT_READ || !ts_db_is_behind_portal (path))
    return open_in_place (path, mode, error);

  GStatBuf status;
  bool is_new = mode == TS_PROJECT_CREATE && (g_stat (path, &status) != 0 || status.st_size == 0);
  g_autofree char *folder = g_build_filename (g_get_user_cache_dir (), "tensorscope", NULL);
  g_autoptr (TsProject) project = ts_project_new_draft (folder, is_new ? NULL : path, NULL, error);

  if (!project)
    return NULL;
  project->discarded = true;
  project->writes_through = true;
  return !is_new || ts_project_save (project, path, true, NULL, error) ? g_steal_pointer (&project)
                                                                       : NULL;
}

static void
copy_pages (TsProject *from, TsProject *to, GCancellable *cancellable)
{
  sqlite3_backup *backup = sqlite3_backup_init (to->sqlite, "main", from->sqlite, "main");
  int status = backup ? SQLITE_OK : sqlite3_errcode (to->sqlite);
  GError *error = NULL;

  while (status == SQLITE_OK && !g_cancellable_set_error_if_cancelled (cancellable, &error))
    status = sqlite3_backup_step (backup, PAGES_AT_ONCE);
  sqlite3_backup_finish (backup);
  if (error)
    ts_db_take_error (to, error);
  else if (status == SQLITE_FULL)
    ts_db_fail (to, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "the disk is full");
  else if (status != SQLITE_DONE)
    ts_db_fail (to, TS_ERROR, TS_ERROR_PROJECT, "cannot copy the project: %s",
                sqlite3_errstr (status));
}

static bool
copy_origin (TsProject *draft, const char *path, char **stamp, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (TsProject) origin = open_in_place (path, TS_PROJECT_READ, error);

  if (!origin)
    return false;
  *stamp = dup_stamp (path);
  set_origin (draft, path, false);

  /* Reading first holds off a writer for the whole copy. */
  ts_db_begin (origin, TS_DB_READ);
  if (ts_db_read_integer (origin, "SELECT count (*) FROM sqlite_schema", ""))
    copy_pages (origin, draft, cancellable);
  return ts_db_end (origin, error);
}

TsProject *
ts_project_new_draft (const char *folder, const char *path, GCancellable *cancellable,
                      GError **error)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *file = g_strconcat (folder, "/", id, DRAFT_SUFFIX, NULL);
  g_autofree char *stamp = NULL;

  g_mkdir_with_parents (folder, 0700);
  g_autoptr (TsProject) project = ts_db_open (file, true, true, error);
  if (!project)
    return NULL;

  project->discarded = true;
  if (path && !copy_origin (project, path, &stamp, cancellable, error))
    return NULL;
  ts_db_prepare_schema (project, !path);
  ts_db_execute (project, "DROP TABLE IF EXISTS draft; CREATE TABLE draft "
                          "(id INTEGER PRIMARY KEY, origin TEXT, stamp TEXT, changed INTEGER)");
  project->is_draft = true;
  record_origin (project, path, stamp);
  if (!ts_db_check (project, error))
    return NULL;
  project->discarded = false;
  return g_steal_pointer (&project);
}

static void
free_draft_info (gpointer data)
{
  TsDraftInfo *info = data;

  g_free (info->path);
  g_free (info->origin);
  g_free (info);
}

static int
compare_drafts (gconstpointer a, gconstpointer b)
{
  int64_t left = (*(TsDraftInfo *const *) a)->modified,
          right = (*(TsDraftInfo *const *) b)->modified;

  return (left < right) - (left > right);
}

GPtrArray *
ts_project_list_drafts (const char *folder)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (free_draft_info);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    GStatBuf status;

    if (!g_str_has_suffix (name, DRAFT_SUFFIX) || g_stat (path, &status) != 0)
      continue;

    g_autoptr (TsProject) project = open_in_place (path, TS_PROJECT_WRITE, NULL);
    if (project && project->has_changes) {
      TsDraftInfo info = { g_steal_pointer (&path), ts_project_dup_path (project),
                           status.st_mtime };
      g_ptr_array_add (list, g_memdup2 (&info, sizeof info));
    } else if (project) {
      ts_project_discard_draft (project);
    }
  }
  g_ptr_array_sort (list, compare_drafts);
  return list;
}

void
ts_project_discard_draft (TsProject *project)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&project->mutex);

  project->discarded = project->is_draft;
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

static int
stop_if_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

/* A copy without the draft's own table and without what was deleted. Nobody else sees the file
 * until it is whole, so it needs no journal. */
static bool
write_snapshot (TsProject *project, const char *file, const char *path, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (TsProject) copy = ts_db_open (file, true, false, error);

  if (!copy)
    return false;
  set_origin (copy, path, false);
  ts_db_execute (copy, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  if (!ts_db_failed (copy))
    copy_pages (project, copy, cancellable);
  ts_db_execute (copy, "DROP TABLE IF EXISTS draft");
  ts_db_relate_paths (copy, project, path);
  ts_db_drop_unused (copy);

  /* Compacting rewrites the whole file, so it waits until a tenth is to be won. */
  sqlite3_progress_handler (copy->sqlite, 100, stop_if_cancelled, cancellable);
  if (ts_db_read_integer (copy, "PRAGMA freelist_count", "") * 10
      > ts_db_read_integer (copy, "PRAGMA page_count", ""))
    ts_db_execute (copy, "VACUUM");
  return !g_cancellable_set_error_if_cancelled (cancellable, error) && ts_db_check (copy, error);
}

static bool
fail_to_save (const char *path, GError **error)
{
  int code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: cannot save the project: %s",
               path, g_strerror (code));
  return false;
}

static bool
put_in_place (int fd, const char *file, const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *journal = g_strconcat (target, "-journal", NULL);
  GStatBuf old;

  if (g_stat (target, &old) == 0)
    fchmod (fd, old.st_mode & 0777);
  if (fsync (fd) != 0)
    return false;

  /* A journal that a killed writer left would be played into the new file. Opening the old one
   * plays it there instead. */
  if (g_file_test (journal, G_FILE_TEST_EXISTS)) {
    g_autoptr (TsProject) mended = open_in_place (target, TS_PROJECT_READ, NULL);
    g_unlink (journal);
  }
  if (g_rename (file, target) != 0)
    return false;

  int directory = open (folder, O_RDONLY | O_CLOEXEC);
  if (directory >= 0) {
    fsync (directory);
    close (directory);
  }
  return true;
}

/* A snapshot that nobody holds the lock of was left by a writer that was killed. */
static void
remove_abandoned_snapshots (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *base = g_path_get_basename (target);
  g_autofree char *prefix = g_strconcat (base, SNAPSHOT_INFIX, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    if (!g_str_has_prefix (name, prefix) || strlen (name) != strlen (prefix) + strlen ("XXXXXX"))
      continue;

    g_autofree char *file = g_build_filename (folder, name, NULL);
    int lock = ts_db_lock (file, false, NULL);
    if (lock >= 0) {
      g_unlink (file);
      close (lock);
    }
  }
}

static bool
replace_file (TsProject *project, const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *resolved = realpath (path, NULL);
  const char *target = resolved ?: path;
  g_autofree char *file = g_strconcat (target, SNAPSHOT_INFIX "XXXXXX", NULL);

  remove_abandoned_snapshots (target);
  int fd = g_mkstemp_full (file, O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0)
    return fail_to_save (path, error);

  bool done = write_snapshot (project, file, path, cancellable, error)
              && (put_in_place (fd, file, target) || fail_to_save (path, error));
  close (fd);
  if (!done)
    g_unlink (file);
  return done;
}

static bool
check_unchanged (TsProject *project, const char *path, GError **error)
{
  g_autofree char *origin = ts_project_dup_path (project);
  g_autofree char *origin_file = origin ? realpath (origin, NULL) : NULL;
  g_autofree char *file = realpath (path, NULL);

  if (!file || g_strcmp0 (origin_file, file) != 0)
    return true;

  g_autofree char *then = ts_db_read_text (project, "SELECT stamp FROM draft", "");
  g_autofree char *now = dup_stamp (path);
  if (g_strcmp0 (then, now) != 0)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                "the file has changed on disk since it was opened");
  return ts_db_check (project, error);
}

static bool
save_draft (TsProject *project, const char *path, GCancellable *cancellable, GError **error)
{
  if (!replace_file (project, path, cancellable, error))
    return false;

  g_autofree char *stamp = dup_stamp (path);
  ts_db_execute (project, "BEGIN IMMEDIATE");
  ts_db_relate_paths (project, project, path);
  record_origin (project, path, stamp);
  ts_db_execute (project, "COMMIT");
  if (!sqlite3_get_autocommit (project->sqlite))
    sqlite3_exec (project->sqlite, "ROLLBACK", NULL, NULL, NULL);
  return ts_db_check (project, error);
}

bool
ts_project_save (TsProject *project, const char *path, bool overwrite, GCancellable *cancellable,
                 GError **error)
{
  g_return_val_if_fail (project->is_draft, false);

  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&project->turn);
  bool exists = g_file_test (path, G_FILE_TEST_EXISTS);
  int lock = exists ? ts_db_lock (path, false, error) : -1;

  if (exists && lock < 0)
    return false;

  bool done = (overwrite || check_unchanged (project, path, error))
              && save_draft (project, path, cancellable, error);
  if (exists)
    close (lock);
  return done;
}
