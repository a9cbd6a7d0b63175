/* Tensors in the database: the bytes of a .npy file, in chunks with checksums. */
#include "formats/numpy/npy.h"
#include "project/database.h"

#include <zlib.h>

#define CHUNK_BYTES (4 << 20)

typedef struct {
  TsProject *project;
  GCancellable *cancellable;
  int64_t id, number, size;
} Writer;

static bool
write_chunk (const void *bytes, size_t size, gpointer data, GError **error)
{
  Writer *writer = data;

  if (g_cancellable_set_error_if_cancelled (writer->cancellable, error))
    return false;
  ts_db_run (writer->project, "INSERT INTO chunks VALUES (?, ?, ?, ?)", "iiib", writer->id,
             writer->number++, (int64_t) crc32_z (0, bytes, size), bytes, size);
  writer->size += (int64_t) size;
  if (ts_db_failed (writer->project))
    g_propagate_error (error, g_error_copy (writer->project->error));
  return !ts_db_failed (writer->project);
}

int64_t
ts_db_write_array (TsProject *project, TsTensor *tensor, GCancellable *cancellable)
{
  g_autoptr (GString) shape = g_string_new ("[");
  GError *error = NULL;

  for (int axis = 0; axis < tensor->rank; axis++)
    g_string_append_printf (shape, "%s%" G_GINT64_FORMAT, axis ? ", " : "", tensor->shape[axis]);
  g_string_append_c (shape, ']');
  if (!ts_db_run (project, "INSERT INTO arrays (dtype, shape, size) VALUES (?, ?, 0)", "tt",
                  ts_dtype_get_name (tensor->dtype), shape->str))
    return 0;

  Writer writer = { project, cancellable, sqlite3_last_insert_rowid (project->sqlite) };
  if (!ts_npy_write_tensor (tensor, CHUNK_BYTES, write_chunk, &writer, &error))
    ts_db_take_error (project, error);
  ts_db_run (project, "UPDATE arrays SET size = ? WHERE id = ?", "ii", writer.size, writer.id);
  return writer.id;
}

static bool
compare_chunk (const void *bytes, size_t size, gpointer data, GError **error)
{
  Writer *writer = data;

  writer->size += (int64_t) size;
  if (ts_db_read_integer (
          writer->project,
          "SELECT data = ? FROM chunks WHERE array = ? AND number = ? AND crc32 = ?", "biii", bytes,
          size, writer->id, writer->number++, (int64_t) crc32_z (0, bytes, size)))
    return true;
  g_set_error_literal (error, TS_ERROR, TS_ERROR_PROJECT, "they differ");
  return false;
}

bool
ts_db_array_equals (TsProject *project, int64_t id, TsTensor *tensor)
{
  Writer writer = { project, NULL, id };
  g_autoptr (GError) error = NULL;

  return ts_npy_write_tensor (tensor, CHUNK_BYTES, compare_chunk, &writer, &error)
         && ts_db_read_integer (project,
                                "SELECT 1 FROM arrays WHERE id = ? AND dtype = ? AND size = ?",
                                "iti", id, ts_dtype_get_name (tensor->dtype), writer.size);
}

void
ts_db_read_array_info (TsProject *project, TsRows *rows, int column, TsStoredInfo *info)
{
  const char *text = ts_db_get_text (project, rows, column + 1);
  bool valid = *text == '[';

  info->dtype = ts_dtype_from_name (ts_db_get_text (project, rows, column));
  info->rank = 0;
  for (text += valid; valid && *text != ']'; text += strspn (text, ", ")) {
    char *end;
    int64_t length = g_ascii_strtoll (text, &end, 10);

    valid = end != text && length >= 0 && info->rank < TS_MAX_RANK;
    if (valid)
      info->shape[info->rank++] = length;
    text = end;
  }
  if (!valid || info->dtype == TS_DTYPE_AUTO)
    ts_db_damaged (project, "a tensor has no valid dtype and shape");
}

static GBytes *
read_chunks (TsProject *project, int64_t id, GCancellable *cancellable)
{
  g_autoptr (TsRows) rows = ts_db_query (
      project, "SELECT number, crc32, data FROM chunks WHERE array = ? ORDER BY number", "i", id);
  g_autoptr (TsSpool) spool = ts_spool_new ();
  GError *error = NULL;

  for (int64_t number = 0; ts_db_next (project, rows); number++) {
    const void *bytes = sqlite3_column_blob (rows, 2);
    size_t size = sqlite3_column_bytes (rows, 2);

    if (sqlite3_column_int64 (rows, 0) != number || size == 0
        || sqlite3_column_int64 (rows, 1) != (int64_t) crc32_z (0, bytes, size))
      ts_db_damaged (project, "chunk %" G_GINT64_FORMAT " of a tensor fails its checksum", number);
    else if (g_cancellable_set_error_if_cancelled (cancellable, &error)
             || !ts_spool_append (spool, bytes, size, &error))
      ts_db_take_error (project, error);
  }

  GBytes *bytes = ts_db_failed (project) ? NULL : ts_spool_finish (spool, &error);
  if (!bytes && !ts_db_failed (project))
    ts_db_take_error (project, error);
  return bytes;
}

/* A .npy cannot name every dtype, so the table has the last word. */
static TsArray *
interpret (TsProject *project, GBytes *bytes, const TsStoredInfo *info)
{
  g_autoptr (TsArray) array = ts_npy_read (bytes, NULL);

  if (!array || array->item_size != (int64_t) ts_dtype_get_size (info->dtype)
      || !ts_ints_equal (ts_array_get_shape (array), (TsInts){ info->shape, info->rank })) {
    ts_db_damaged (project, "a tensor's bytes do not match its dtype and shape");
    return NULL;
  }
  if (array->dtype == info->dtype)
    return g_steal_pointer (&array);

  GError *error = NULL;
  TsArray *other = ts_array_reinterpret (array, info->dtype, &error);
  if (!other)
    ts_db_take_error (project, error);
  return other;
}

TsTensor *
ts_db_read_array (TsProject *project, int64_t id, GCancellable *cancellable)
{
  g_autoptr (TsRows) rows =
      ts_db_query (project, "SELECT dtype, shape, size FROM arrays WHERE id = ?", "i", id);
  TsStoredInfo info;
  GError *error = NULL;

  if (!ts_db_next (project, rows)) {
    ts_db_damaged (project, "a tensor's values are missing");
    return NULL;
  }
  ts_db_read_array_info (project, rows, 0, &info);

  g_autoptr (GBytes) bytes = read_chunks (project, id, cancellable);
  if (bytes && (int64_t) g_bytes_get_size (bytes) != sqlite3_column_int64 (rows, 2))
    ts_db_damaged (project, "part of a tensor is missing");

  g_autoptr (TsArray) array = ts_db_failed (project) ? NULL : interpret (project, bytes, &info);
  TsTensor *tensor = array ? ts_array_to_tensor (array, TS_MONITOR (cancellable), &error) : NULL;
  if (error)
    ts_db_take_error (project, error);
  return tensor;
}

#define UNUSED_ARRAYS                                                                              \
  "DELETE FROM arrays WHERE NOT EXISTS (SELECT 1 FROM tensors WHERE array = arrays.id) "           \
  "AND NOT EXISTS (SELECT 1 FROM checkpoint_tensors WHERE array = arrays.id)"

void
ts_db_drop_array_if_unused (TsProject *project, int64_t id)
{
  if (ts_db_run (project, UNUSED_ARRAYS " AND id = ?", "i", id))
    ts_db_run (project, "DELETE FROM texts WHERE kind = 'columns' AND name = CAST (? AS TEXT)", "i",
               id);
}

void
ts_db_drop_unused (TsProject *project)
{
  ts_db_execute (project, "DELETE FROM tensors WHERE shelf = 'data' "
                          "AND name NOT IN (SELECT fingerprint FROM run_data);" UNUSED_ARRAYS
                          ";DELETE FROM texts WHERE kind = 'columns' AND CAST (name AS INTEGER) "
                          "NOT IN (SELECT id FROM arrays)");
}
