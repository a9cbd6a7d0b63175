/* Saving a draft: a snapshot beside the file, synced and renamed into its place. */
#include "project/database.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define SNAPSHOT_INFIX ".saving-"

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
  ts_db_set_origin (copy, path, false);
  ts_db_execute (copy, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  if (!ts_db_failed (copy))
    ts_db_copy_pages (project, copy, cancellable);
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
    g_autoptr (TsProject) mended = ts_db_open_in_place (target, TS_PROJECT_READ, NULL);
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
replace_file (TsProject *project, const char *path, int lock, GCancellable *cancellable,
              GError **error)
{
  g_autofree char *resolved = realpath (path, NULL);
  const char *target = resolved ?: path;
  g_autofree char *file = g_strconcat (target, SNAPSHOT_INFIX "XXXXXX", NULL);

  remove_abandoned_snapshots (target);
  int fd = g_mkstemp_full (file, O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0)
    return fail_to_save (path, error);

  bool done = write_snapshot (project, file, path, cancellable, error)
              && (lock < 0 || ts_db_check_old_writer (lock, path, error))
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
  g_autofree char *now = ts_db_dup_stamp (path);
  if (g_strcmp0 (then, now) != 0)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                "the file has changed on disk since it was opened");
  return ts_db_check (project, error);
}

static bool
record_saving (TsProject *project, const char *path, GError **error)
{
  g_autofree char *stamp = ts_db_dup_stamp (path);

  ts_db_execute (project, "BEGIN IMMEDIATE");
  ts_db_relate_paths (project, project, path);
  ts_db_record_origin (project, path, stamp);
  ts_db_execute (project, "COMMIT");
  if (!sqlite3_get_autocommit (project->sqlite))
    sqlite3_exec (project->sqlite, "ROLLBACK", NULL, NULL, NULL);
  return ts_db_check (project, error);
}

static bool
save_draft (TsProject *project, const char *path, int lock, GCancellable *cancellable,
            GError **error)
{
  return replace_file (project, path, lock, cancellable, error)
         && (record_saving (project, path, NULL)
             || (ts_project_move_draft (project, path, NULL, error)
                 && record_saving (project, path, error)));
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
              && save_draft (project, path, lock, cancellable, error);
  if (exists)
    close (lock);
  return done;
}
