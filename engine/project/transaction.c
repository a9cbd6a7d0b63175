/* Transactions. One that changes a project which writes through ends by saving it. */
#include "project/database.h"

void
ts_db_begin (TsProject *project, TsDbAccess access)
{
  g_rec_mutex_lock (&project->turn);
  if (access == TS_DB_WRITE && !project->writable)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_READ_ONLY, "the project is open for reading only");
  else if (access == TS_DB_WRITE && !ts_db_check_old_writer (project->lock, project->path, NULL))
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_BUSY, TS_DB_BUSY_MESSAGE);
  ts_db_execute (project, access == TS_DB_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
  project->changes_before = sqlite3_total_changes64 (project->sqlite);
}

bool
ts_db_end (TsProject *project, GError **error)
{
  bool changed =
      project->is_draft && sqlite3_total_changes64 (project->sqlite) != project->changes_before;

  if (changed)
    ts_db_execute (project, "UPDATE draft SET changed = 1 WHERE NOT changed");
  ts_db_execute (project, "COMMIT");
  if (!sqlite3_get_autocommit (project->sqlite))
    sqlite3_exec (project->sqlite, "ROLLBACK", NULL, NULL, NULL);

  /* After a full disk, SQLite leaves the undoing to the next read. Until then the file is not whole
   * without its journal. */
  if (project->error)
    sqlite3_exec (project->sqlite, "PRAGMA user_version", NULL, NULL, NULL);

  bool done = ts_db_check (project, error);
  if (done && changed) {
    g_mutex_lock (&project->mutex);
    project->has_changes = true;
    g_mutex_unlock (&project->mutex);
  }
  if (done && changed && project->writes_through) {
    g_autofree char *origin = ts_project_dup_path (project);
    done = ts_project_save (project, origin, false, NULL, error);
  }
  g_rec_mutex_unlock (&project->turn);
  return done;
}

GStrv
ts_db_list (TsProject *project, const char *sql, const char *argument, GError **error)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  ts_db_begin (project, TS_DB_READ);
  TsRows *rows = ts_db_query (project, sql, argument ? "t" : "", argument);
  while (ts_db_next (project, rows))
    g_strv_builder_add (names, ts_db_get_text (project, rows, 0));
  sqlite3_finalize (rows);
  return ts_db_end (project, error) ? g_strv_builder_end (names) : NULL;
}
