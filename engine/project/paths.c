/* Files outside the project. A place is kept twice: as a URI, which survives any file name, and
 * relative to the project, so that a folder can move or go to another machine as a whole. */
#include "formats/stack.h"
#include "project/database.h"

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

  if (near && ts_path_exists (near))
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
