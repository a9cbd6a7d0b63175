/* Files outside the project. A place is kept twice: as a URI, which survives any file name, and
 * relative to the project, so that a folder can move or go to another machine as a whole. */
#include "array/stamp.h"
#include "project/database.h"

#include <errno.h>

static char *
dup_project_uri (const char *project_path)
{
  g_autofree char *absolute = ts_path_dup_lasting (project_path);

  return g_filename_to_uri (absolute, NULL, NULL);
}

char *
ts_relate_uri (const char *project_path, const char *uri)
{
  g_autofree char *base = project_path && uri ? dup_project_uri (project_path) : NULL;
  size_t shared = 0;

  if (!base)
    return NULL;
  for (size_t i = 0; base[i] && base[i] == uri[i]; i++)
    if (base[i] == '/')
      shared = i + 1;

  GString *relative = g_string_new ("./");
  for (const char *c = base + shared; *c; c++)
    if (*c == '/')
      g_string_append (relative, "../");
  return g_string_free (g_string_append (relative, uri + shared), FALSE);
}

/* The file beside the project wins: a copied folder should use its own data. */
char *
ts_db_locate (TsProject *project, const char *uri, const char *relative)
{
  g_autofree char *project_path = ts_project_dup_path (project);
  g_autofree char *base = project_path && relative ? dup_project_uri (project_path) : NULL;
  g_autofree char *near_uri =
      base ? g_uri_resolve_relative (base, relative, G_URI_FLAGS_ENCODED, NULL) : NULL;
  g_autofree char *near = near_uri ? g_filename_from_uri (near_uri, NULL, NULL) : NULL;

  if (near && g_file_test (near, G_FILE_TEST_EXISTS))
    return ts_path_dup_lasting (near);

  g_autofree char *far = g_filename_from_uri (uri, NULL, NULL);
  return far ? ts_path_dup_lasting (far) : g_strdup ("");
}

static void
locate_in_sql (sqlite3_context *context, int n_args, sqlite3_value **args)
{
  const char *uri = (const char *) sqlite3_value_text (args[0]);
  g_autofree char *path = uri ? ts_db_locate (sqlite3_user_data (context), uri,
                                              (const char *) sqlite3_value_text (args[1]))
                              : NULL;

  sqlite3_result_text (context, path ? g_filename_to_uri (path, NULL, NULL) : NULL, -1, g_free);
}

static void
relate_in_sql (sqlite3_context *context, int n_args, sqlite3_value **args)
{
  sqlite3_result_text (context,
                       ts_relate_uri ((const char *) sqlite3_value_text (args[0]),
                                      (const char *) sqlite3_value_text (args[1])),
                       -1, g_free);
}

/* Finds each file from where `before` is, and relates it to where the project will be. */
void
ts_db_relate_paths (TsProject *project, TsProject *before, const char *project_path)
{
  int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;

  sqlite3_create_function (project->sqlite, "locate", 2, flags, before, locate_in_sql, NULL, NULL);
  sqlite3_create_function (project->sqlite, "relate", 2, flags, NULL, relate_in_sql, NULL, NULL);
  ts_db_execute (project, "UPDATE links SET uri = coalesce (locate (uri, relative), uri);"
                          "UPDATE run_data SET uri = coalesce (locate (uri, relative), uri)");
  ts_db_run (project, "UPDATE links SET relative = relate (?, uri)", "t", project_path);
  ts_db_run (project, "UPDATE run_data SET relative = relate (?, uri)", "t", project_path);
}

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
    link->state = !ts_stamp_take (link->path, &stamp) ? TS_LINK_MISSING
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
  if (!ts_stamp_take (path, &stamp))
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
