/* Named tensors, and the project as one more format of files that hold them. */
#include "array/array-private.h"
#include "array/literal.h"
#include "formats/format.h"
#include "project/database.h"

static const char *
name_shelf (TsShelf shelf)
{
  return (const char *[]){ "saved", "variable", "data" }[shelf];
}

int64_t
ts_db_find_tensor (TsProject *project, TsShelf shelf, const char *name)
{
  return ts_db_read_integer (project, "SELECT array FROM tensors WHERE shelf = ? AND name = ?",
                             "tt", name_shelf (shelf), name);
}

static int64_t
require_tensor (TsProject *project, TsShelf shelf, const char *name)
{
  int64_t array = ts_db_find_tensor (project, shelf, name);

  if (!array)
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no tensor '%s'", name);
  return array;
}

static void
require_free_name (TsProject *project, TsShelf shelf, const char *name)
{
  ts_db_require_name (project, name);
  if (ts_db_find_tensor (project, shelf, name))
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_EXISTS, "there already is a tensor '%s'", name);
}

static void
free_info (gpointer info)
{
  g_free (((TsStoredInfo *) info)->name);
  g_free (info);
}

GPtrArray *
ts_project_list_tensors (TsProject *project, TsShelf shelf, GError **error)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (free_info);

  ts_db_begin (project, TS_DB_READ);
  TsRows *rows = ts_db_query (project,
                              "SELECT name, dtype, shape FROM tensors LEFT JOIN arrays "
                              "ON arrays.id = array WHERE shelf = ? ORDER BY tensors.id",
                              "t", name_shelf (shelf));
  while (ts_db_next (project, rows)) {
    TsStoredInfo *info = g_new0 (TsStoredInfo, 1);

    info->name = g_strdup (ts_db_get_text (project, rows, 0));
    ts_db_read_array_info (project, rows, 1, info);
    g_ptr_array_add (list, info);
  }
  sqlite3_finalize (rows);
  return ts_db_end (project, error) ? g_steal_pointer (&list) : NULL;
}

void
ts_db_put_tensor (TsProject *project, TsShelf shelf, const char *name, TsTensor *tensor,
                  GCancellable *cancellable)
{
  int64_t old = ts_db_find_tensor (project, shelf, name);

  ts_db_require_name (project, name);
  ts_db_run (project,
             "INSERT INTO tensors (shelf, name, array) VALUES (?, ?, ?) "
             "ON CONFLICT (shelf, name) DO UPDATE SET array = excluded.array",
             "tti", name_shelf (shelf), name, ts_db_write_array (project, tensor, cancellable));
  ts_db_drop_array_if_unused (project, old);
}

bool
ts_project_put_tensor (TsProject *project, TsShelf shelf, const char *name, TsTensor *tensor,
                       GCancellable *cancellable, GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  ts_db_put_tensor (project, shelf, name, tensor, cancellable);
  return ts_db_end (project, error);
}

TsTensor *
ts_project_dup_tensor (TsProject *project, TsShelf shelf, const char *name,
                       GCancellable *cancellable, GError **error)
{
  ts_db_begin (project, TS_DB_READ);
  g_autoptr (TsTensor) tensor =
      ts_db_read_array (project, require_tensor (project, shelf, name), cancellable);
  return ts_db_end (project, error) ? g_steal_pointer (&tensor) : NULL;
}

/* Columns are kept under the array's number, so they follow it through renaming and undoing. */
bool
ts_project_put_array (TsProject *project, TsShelf shelf, const char *name, TsArray *array,
                      GCancellable *cancellable, GError **error)
{
  g_autoptr (TsTensor) tensor = ts_array_to_lazy_tensor (array, TS_MONITOR (cancellable), error);
  g_autofree char *columns = ts_array_describe_columns (array);

  if (!tensor)
    return false;
  ts_db_begin (project, TS_DB_WRITE);
  ts_db_put_tensor (project, shelf, name, tensor, cancellable);

  g_autoptr (TsLiteral) legible =
      columns ? ts_literal_parse (columns, strlen (columns), NULL) : NULL;
  if (columns && !legible)
    ts_db_fail (project, TS_ERROR, TS_ERROR_PROJECT, "'%s' has too many different words to keep",
                name);
  if (columns)
    ts_db_run (project, "INSERT OR REPLACE INTO texts (kind, name, text) VALUES ('columns', ?, ?)",
               "it", ts_db_find_tensor (project, shelf, name), columns);
  return ts_db_end (project, error);
}

TsArray *
ts_project_dup_array (TsProject *project, TsShelf shelf, const char *name,
                      GCancellable *cancellable, GError **error)
{
  ts_db_begin (project, TS_DB_READ);
  int64_t id = require_tensor (project, shelf, name);
  g_autoptr (TsTensor) tensor = ts_db_read_array (project, id, cancellable);
  g_autoptr (TsArray) array = tensor ? ts_array_new_sharing_tensor (tensor, NULL) : NULL;
  g_autofree char *columns = ts_db_read_text (
      project, "SELECT text FROM texts WHERE kind = 'columns' AND name = CAST (? AS TEXT)", "i",
      id);

  if (array && columns && !ts_array_restore_columns (array, columns))
    ts_db_damaged (project, "the column names of '%s' do not fit it", name);
  return ts_db_end (project, error) ? g_steal_pointer (&array) : NULL;
}

bool
ts_project_rename_tensor (TsProject *project, TsShelf shelf, const char *from, const char *to,
                          GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  require_tensor (project, shelf, from);
  if (!g_str_equal (from, to)) {
    require_free_name (project, shelf, to);
    ts_db_run (project, "UPDATE tensors SET name = ? WHERE shelf = ? AND name = ?", "ttt", to,
               name_shelf (shelf), from);
  }
  return ts_db_end (project, error);
}

bool
ts_project_delete_tensor (TsProject *project, TsShelf shelf, const char *name, int64_t *ticket,
                          GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  int64_t array = require_tensor (project, shelf, name);
  ts_db_run (project, "DELETE FROM tensors WHERE shelf = ? AND name = ?", "tt", name_shelf (shelf),
             name);
  if (ticket)
    *ticket = array;
  else
    ts_db_drop_array_if_unused (project, array);
  return ts_db_end (project, error);
}

bool
ts_project_restore_tensor (TsProject *project, TsShelf shelf, const char *name, int64_t ticket,
                           GError **error)
{
  ts_db_begin (project, TS_DB_WRITE);
  require_free_name (project, shelf, name);
  if (!ts_db_run (
          project,
          "INSERT INTO tensors (shelf, name, array) SELECT ?, ?, id FROM arrays WHERE id = ?",
          "tti", name_shelf (shelf), name, ticket))
    ts_db_fail (project, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "the values of '%s' are gone", name);
  return ts_db_end (project, error);
}

typedef struct {
  TsProject *project;
  char *name;
} Member;

static void
free_member (gpointer data)
{
  Member *member = data;

  ts_project_unref (member->project);
  g_free (member->name);
  g_free (member);
}

/* A format's errors give the cause alone. */
static void
drop_file_name (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);
  size_t length = strlen (name) + strlen (": ");

  if (error && *error && g_str_has_prefix ((*error)->message, name)
      && strlen ((*error)->message) > length)
    memmove ((*error)->message, (*error)->message + length,
             strlen ((*error)->message) - length + 1);
}

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  Member *member = data;
  TsArray *array = ts_project_dup_array (member->project, TS_SHELF_SAVED, member->name,
                                         monitor ? monitor->cancellable : NULL, error);

  drop_file_name (error, member->project->path);
  return array;
}

static bool
list_members (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsProject) project = ts_project_open (ts_file_get_path (file), TS_PROJECT_READ, error);
  g_autoptr (GPtrArray) list =
      project ? ts_project_list_tensors (project, TS_SHELF_SAVED, error) : NULL;

  drop_file_name (error, ts_file_get_path (file));
  for (guint i = 0; list && i < list->len; i++) {
    const TsStoredInfo *info = list->pdata[i];
    Member member = { ts_project_ref (project), g_strdup (info->name) };

    ts_file_add_member (file,
                        &(TsMember){ .name = info->name,
                                     .dtype = info->dtype,
                                     .shape = { info->shape, info->rank } },
                        read_member, g_memdup2 (&member, sizeof member), free_member);
  }
  return list != NULL;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 72 && memcmp (bytes, "SQLite format 3", 16) == 0
         && memcmp (bytes + 68, "TSCP", 4) == 0;
}

__attribute__ ((constructor)) static void
register_format (void)
{
  static const TsFormat format = {
    .name = "tscope", .extensions = "tscope", .recognise = recognise, .list = list_members
  };

  ts_format_register (&format);
}
