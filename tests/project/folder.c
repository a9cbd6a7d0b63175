#include "project/folder.h"

#include <sqlite3.h>

const char *
in_folder (const char *name)
{
  const char *path = scratch_path (name);
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0755);
  return path;
}

TsProject *
open_project (const char *path, TsProjectMode mode)
{
  g_autoptr (GError) error = NULL;
  TsProject *project = ts_project_open (path, mode, &error);

  g_assert_no_error (error);
  return project;
}

TsProject *
new_draft (const char *path)
{
  g_autoptr (GError) error = NULL;
  TsProject *draft = ts_project_new_draft (in_folder ("drafts"), path, NULL, &error);

  g_assert_no_error (error);
  return draft;
}

void
save_draft (TsProject *draft, const char *path)
{
  g_autoptr (GError) error = NULL;

  ts_project_save (draft, path, false, NULL, &error);
  g_assert_no_error (error);
}

void
put (TsProject *project, const char *name, const char *script)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensor) tensor = evaluate_tensor (script);

  ts_project_put_tensor (project, TS_SHELF_SAVED, name, tensor, NULL, &error);
  g_assert_no_error (error);
}

void
assert_holds (TsProject *project, const char *name, const char *script)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensor) expected = evaluate_tensor (script);
  g_autoptr (TsTensor) tensor = ts_project_dup_tensor (project, TS_SHELF_SAVED, name, NULL, &error);

  g_assert_no_error (error);
  g_assert_true (have_same_bits (tensor, expected));
}

void
put_run (TsProject *project, TsRun *run)
{
  g_autoptr (GError) error = NULL;

  ts_project_put_run (project, run, NULL, &error);
  g_assert_no_error (error);
}

TsRun *
load_run (TsProject *project, const char *name)
{
  g_autoptr (GError) error = NULL;
  TsRun *run = ts_project_dup_run (project, name, &error);

  g_assert_no_error (error);
  ts_project_load_run_data (project, run, NULL, NULL, &error);
  g_assert_no_error (error);
  return run;
}

GBytes *
read_bytes (const char *path)
{
  char *bytes;
  gsize size;

  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  return g_bytes_new_take (bytes, size);
}

void
write_bytes (const char *path, const void *bytes, gssize size)
{
  g_assert_true (
      g_file_set_contents_full (path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

void
run_sql (const char *path, const char *sql)
{
  sqlite3 *sqlite;

  g_assert_cmpint (sqlite3_open (path, &sqlite), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (sqlite, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (sqlite);
}
