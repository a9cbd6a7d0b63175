/* Opening a project in place or as a draft. */
#include "project/database.h"

#include <glib/gstdio.h>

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
