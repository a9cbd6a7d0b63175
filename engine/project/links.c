/* The files that a project refers to, and does not hold. */
#include "formats/stack/pattern.h"
#include "project/database.h"

#include <errno.h>

static void
free_link (gpointer data)
{
  TsLinkInfo *link = data;

  g_free (link->name);
  g_free (link->path);
  g_free (link);
}

GPtrArray *
ts_project_list_links (TsProject *project, GError **error)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (free_link);

  ts_db_begin (project, TS_DB_READ);
  TsRows *rows = ts_db_query (
      project, "SELECT name, uri, relative, size, modified FROM links ORDER BY id", "");
  while (ts_db_next (project, rows)) {
    TsLinkInfo *link = g_new (TsLinkInfo, 1);
    g_autofree char *relative = ts_db_dup_optional_text (project, rows, 2);
    TsStamp stamp;

    link->name = g_strdup (ts_db_get_text (project, rows, 0));
    link->path = ts_db_locate (project, ts_db_get_text (project, rows, 1), relative);
    link->state = !ts_path_take_stamp (link->path, &stamp) ? TS_LINK_MISSING
                  : stamp.size == sqlite3_column_int64 (rows, 3)
                          && stamp.modified == sqlite3_column_int64 (rows, 4)
                      ? TS_LINK_INTACT
                      : TS_LINK_CHANGED;
    g_ptr_array_add (list, link);
  }
  sqlite3_finalize (rows);
  return ts_db_end (project, error) ? g_steal_pointer (&list) : NULL;
}

bool
ts_project_put_link (TsProject *project, const char *name, const char *path, GError **error)
{
  g_autofree char *absolute = ts_path_dup_lasting (path);
  g_autofree char *uri = g_filename_to_uri (absolute, NULL, NULL);
  g_autofree char *project_path = ts_project_dup_path (project);
  g_autofree char *relative = ts_relate_uri (project_path, uri);
  TsStamp stamp;

  ts_db_begin (project, TS_DB_WRITE);
  ts_db_require_name (project, name);
  if (!ts_path_take_stamp (path, &stamp))
    ts_db_fail (project, G_IO_ERROR, g_io_error_from_errno (errno), "cannot link to %s: %s", path,
                g_strerror (errno));
  ts_db_run (project,
             "INSERT INTO links (name, uri, relative, size, modified) VALUES (?1, ?2, ?3, ?4, ?5) "
             "ON CONFLICT (name) DO UPDATE SET uri = ?2, relative = ?3, size = ?4, modified = ?5 "
             "WHERE uri != ?2 OR size != ?4 OR modified != ?5",
             "tttii", name, uri, relative, stamp.size, stamp.modified);
  return ts_db_end (project, error);
}

bool
ts_project_delete_link (TsProject *project, const char *name, GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  if (!ts_db_run (project, "DELETE FROM links WHERE name = ?", "t", name))
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no link '%s'", name);
  return ts_db_end (project, error);
}
