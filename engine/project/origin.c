/* A draft's origin: the file that it is a copy of, and that it is saved to. */
#include "array/stamp.h"
#include "project/database.h"

#include <glib/gstdio.h>

#define PAGES_AT_ONCE 1024

/* SQLite counts its commits in the header, which a clock can miss. */
char *
ts_db_dup_stamp (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  TsStamp stamp;
  uint32_t commits = 0;

  if (!file || !ts_stamp_take (path, &stamp))
    return NULL;
  if (g_mapped_file_get_length (file) >= 28)
    memcpy (&commits, g_mapped_file_get_contents (file) + 24, sizeof commits);
  return g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%09d %u", stamp.size,
                          stamp.modified / 1000000000, (int) (stamp.modified % 1000000000),
                          commits);
}

void
ts_db_set_origin (TsProject *project, const char *origin, bool has_changes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&project->mutex);

  g_free (project->origin);
  project->origin = g_strdup (origin);
  project->has_changes = has_changes;
}

void
ts_db_record_origin (TsProject *project, const char *path, const char *stamp)
{
  g_autofree char *origin = path ? g_canonicalize_filename (path, NULL) : NULL;
  g_autofree char *uri = origin ? g_filename_to_uri (origin, NULL, NULL) : NULL;

  ts_db_run (project, "REPLACE INTO draft VALUES (1, ?, ?, 0)", "tt", uri, stamp);
  ts_db_set_origin (project, origin, false);
}

TsProject *
ts_db_open_in_place (const char *path, TsProjectMode mode, GError **error)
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
    ts_db_set_origin (project, origin,
                      ts_db_read_integer (project, "SELECT changed FROM draft", ""));
  }
  project->discarded = is_new && ts_db_failed (project);
  return ts_db_check (project, error) ? g_steal_pointer (&project) : NULL;
}

void
ts_db_copy_pages (TsProject *from, TsProject *to, GCancellable *cancellable)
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
