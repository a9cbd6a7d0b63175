/* Format version 1, as docs/project-file.md specifies it. A change here is a new version, with a
 * step that brings every older file up to it. */
#include "project/database.h"

static const char schema[] =
    "CREATE TABLE arrays ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  dtype TEXT NOT NULL, shape TEXT NOT NULL, size INTEGER NOT NULL);"
    "CREATE TABLE chunks ("
    "  array INTEGER NOT NULL REFERENCES arrays ON DELETE CASCADE,"
    "  number INTEGER NOT NULL, crc32 INTEGER NOT NULL, data BLOB NOT NULL,"
    "  PRIMARY KEY (array, number));"
    "CREATE TABLE tensors ("
    "  id INTEGER PRIMARY KEY, shelf TEXT NOT NULL, name TEXT NOT NULL,"
    "  array INTEGER NOT NULL REFERENCES arrays, UNIQUE (shelf, name));"
    "CREATE TABLE links ("
    "  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, uri TEXT NOT NULL, relative TEXT,"
    "  size INTEGER NOT NULL, modified INTEGER NOT NULL);"
    "CREATE TABLE texts ("
    "  id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL,"
    "  UNIQUE (kind, name));"
    "CREATE TABLE runs ("
    "  id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, name TEXT NOT NULL UNIQUE,"
    "  created INTEGER NOT NULL, file TEXT, script TEXT, parent TEXT, branch_step INTEGER,"
    "  split REAL NOT NULL, steps INTEGER NOT NULL, goal INTEGER NOT NULL, failure TEXT);"
    "CREATE TABLE run_data ("
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, part TEXT NOT NULL,"
    "  label TEXT NOT NULL, fingerprint TEXT NOT NULL, uri TEXT, relative TEXT, member TEXT,"
    "  PRIMARY KEY (run, part));"
    "CREATE TABLE settings ("
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, step INTEGER NOT NULL,"
    "  key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (run, step, key));"
    "CREATE TABLE metrics ("
    "  id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    "  name TEXT NOT NULL, first INTEGER NOT NULL, count INTEGER NOT NULL,"
    "  width INTEGER NOT NULL, crc32 INTEGER NOT NULL, steps BLOB NOT NULL, data BLOB NOT NULL,"
    "  UNIQUE (run, name, first));"
    "CREATE TABLE checkpoints ("
    "  id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    "  step INTEGER NOT NULL, epoch INTEGER NOT NULL, used INTEGER NOT NULL,"
    "  counter INTEGER NOT NULL, optimizer TEXT NOT NULL, variables TEXT NOT NULL,"
    "  size INTEGER NOT NULL, UNIQUE (run, step));"
    "CREATE TABLE checkpoint_tensors ("
    "  checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,"
    "  name TEXT NOT NULL, array INTEGER NOT NULL REFERENCES arrays,"
    "  PRIMARY KEY (checkpoint, name));"
    "CREATE INDEX tensors_by_array ON tensors (array);"
    "CREATE INDEX checkpoint_tensors_by_array ON checkpoint_tensors (array);";

static void
create_tables (TsProject *project)
{
  g_autofree char *marks = g_strdup_printf ("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                            TS_PROJECT_APPLICATION_ID, TS_PROJECT_VERSION);

  ts_db_execute (project, "PRAGMA page_size = 16384; BEGIN IMMEDIATE");
  ts_db_execute (project, schema);
  ts_db_execute (project, marks);
  ts_db_execute (project, "COMMIT");
}

void
ts_db_prepare_schema (TsProject *project, bool create)
{
  if (create && ts_db_read_integer (project, "PRAGMA page_count", "") == 0)
    create_tables (project);

  int64_t version = ts_db_read_integer (project, "PRAGMA user_version", "");
  if (ts_db_read_integer (project, "PRAGMA application_id", "") != TS_PROJECT_APPLICATION_ID
      || version < 1)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT, "this is not a Tensorscope project");
  if (version > TS_PROJECT_VERSION)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT,
                "a newer Tensorscope wrote this project, in format %" G_GINT64_FORMAT
                "; this one reads formats up to %d",
                version, TS_PROJECT_VERSION);
  project->is_draft =
      ts_db_read_integer (project, "SELECT 1 FROM sqlite_schema WHERE name = 'draft'", "");
}
