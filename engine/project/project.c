/* Opening a project in place or as a draft. */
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

TsProject *
ts_project_open (const char *path, TsProjectMode mode, GError **error)
{
  if (mode == TS_PROJECT_READ || !ts_db_is_behind_portal (path))
    return ts_db_open_in_place (path, mode, error);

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

static bool
copy_origin (TsProject *draft, const char *path, char **stamp, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (TsProject) origin = ts_db_open_in_place (path, TS_PROJECT_READ, error);

  if (!origin)
    return false;
  *stamp = ts_db_dup_stamp (path);
  ts_db_set_origin (draft, path, false);

  /* Reading first holds off a writer for the whole copy. */
  ts_db_begin (origin, TS_DB_READ);
  if (ts_db_read_integer (origin, "SELECT count (*) FROM sqlite_schema", ""))
    ts_db_copy_pages (origin, draft, cancellable);
  return ts_db_end (origin, error);
}

TsProject *
ts_project_new_draft (const char *folder, const char *path, GCancellable *cancellable,
                      GError **error)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *file = g_strconcat (folder, "/", id, TS_DRAFT_SUFFIX, NULL);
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
  ts_db_record_origin (project, path, stamp);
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

    if (!g_str_has_suffix (name, TS_DRAFT_SUFFIX) || g_stat (path, &status) != 0)
      continue;

    g_autoptr (TsProject) project = ts_db_open_in_place (path, TS_PROJECT_WRITE, NULL);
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
