/* Scripts, sessions and properties. */
#include "project/database.h"

static const char *
name_kind (TsTextKind kind)
{
  return (const char *[]){ "script", "session", "property" }[kind];
}

static void
fail_as_missing (TsProject *project, TsTextKind kind, const char *name)
{
  ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no %s '%s'", name_kind (kind),
              name);
}

static char *
read_text (TsProject *project, TsTextKind kind, const char *name)
{
  return ts_db_read_text (project, "SELECT text FROM texts WHERE kind = ? AND name = ?", "tt",
                          name_kind (kind), name);
}

GStrv
ts_project_list_texts (TsProject *project, TsTextKind kind, GError **error)
{
  return ts_db_list (project, "SELECT name FROM texts WHERE kind = ? ORDER BY id", name_kind (kind),
                     error);
}

bool
ts_project_put_text (TsProject *project, TsTextKind kind, const char *name, const char *text,
                     GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  ts_db_begin (project, TS_DB_WRITE);
  ts_db_require_name (project, name);
  ts_db_run (project,
             "INSERT INTO texts (kind, name, text) VALUES (?, ?, ?) ON CONFLICT (kind, name) "
             "DO UPDATE SET text = excluded.text WHERE text != excluded.text",
             "ttt", name_kind (kind), name, valid);
  return ts_db_end (project, error);
}

char *
ts_project_dup_text (TsProject *project, TsTextKind kind, const char *name, GError **error)
{
  ts_db_begin (project, TS_DB_READ);
  g_autofree char *text = read_text (project, kind, name);
  if (!text)
    fail_as_missing (project, kind, name);
  return ts_db_end (project, error) ? g_steal_pointer (&text) : NULL;
}

bool
ts_project_rename_text (TsProject *project, TsTextKind kind, const char *from, const char *to,
                        GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  ts_db_require_name (project, to);

  g_autofree char *taken = g_str_equal (from, to) ? NULL : read_text (project, kind, to);
  if (taken)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_EXISTS, "there already is a %s '%s'",
                name_kind (kind), to);
  if (!ts_db_run (project, "UPDATE texts SET name = ? WHERE kind = ? AND name = ?", "ttt", to,
                  name_kind (kind), from))
    fail_as_missing (project, kind, from);
  return ts_db_end (project, error);
}

bool
ts_project_delete_text (TsProject *project, TsTextKind kind, const char *name, GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  if (!ts_db_run (project, "DELETE FROM texts WHERE kind = ? AND name = ?", "tt", name_kind (kind),
                  name))
    fail_as_missing (project, kind, name);
  return ts_db_end (project, error);
}
