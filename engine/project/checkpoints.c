/* Checkpoints in the database. They share the arrays of tensors that have not changed, within a run
 * and with other runs. */
#include "project/database.h"
#include "train/run/run-private.h"

/* From this size on, a tensor is looked for among those that runs began from. */
#define WORTH_SHARING (1 << 16)

/* Where a piece is. */
typedef struct {
  TsProject *project;
  int64_t array;
} Place;

static Place *
new_place (TsProject *project, int64_t array)
{
  return g_memdup2 (&(Place){ ts_project_ref (project), array }, sizeof (Place));
}

static void
free_place (gpointer place)
{
  ts_project_unref (((Place *) place)->project);
  g_free (place);
}

static TsTensor *
load_place (gpointer data, GError **error)
{
  Place *place = data;

  ts_db_begin (place->project, TS_DB_READ);
  g_autoptr (TsTensor) tensor = ts_db_read_array (place->project, place->array, NULL);
  return ts_db_end (place->project, error) ? g_steal_pointer (&tensor) : NULL;
}

static const TsPieceStore store = { load_place, free_place };

/* 0 if the project does not have the piece yet. */
static int64_t
find_array (TsProject *project, TsPiece *piece, GHashTable *written)
{
  const Place *place = g_hash_table_lookup (written, piece) ?: ts_piece_get_store_data (piece);

  return place && place->project == project ? place->array : 0;
}

/* Frozen weights are the same in every run that starts from them, and in every branch. */
static int64_t
find_equal_array (TsProject *project, const char *name, TsTensor *tensor)
{
  g_autoptr (TsRows) rows =
      ts_db_query (project,
                   "SELECT DISTINCT array FROM runs JOIN checkpoints ON run = runs.id AND step = 1 "
                   "CROSS JOIN checkpoint_tensors ON checkpoint = checkpoints.id "
                   "AND checkpoint_tensors.name = ?",
                   "t", name);

  while (ts_db_next (project, rows))
    if (ts_db_array_equals (project, sqlite3_column_int64 (rows, 0), tensor))
      return sqlite3_column_int64 (rows, 0);
  return 0;
}

static int64_t
write_piece (TsProject *project, const char *name, TsPiece *piece, GHashTable *written)
{
  int64_t array = find_array (project, piece, written);
  GError *error = NULL;

  if (array || ts_db_failed (project))
    return array;

  g_autoptr (TsTensor) tensor = ts_piece_dup_tensor (piece, &error);
  if (!tensor) {
    ts_db_take_error (project, error);
    return 0;
  }
  array =
      ts_piece_get_bytes (piece) >= WORTH_SHARING ? find_equal_array (project, name, tensor) : 0;
  array = array ?: ts_db_write_array (project, tensor, NULL);
  g_hash_table_insert (written, ts_piece_ref (piece), new_place (project, array));
  return array;
}

/* While a run was deleted, the run that it shared a checkpoint with may have thinned that out. */
static bool
still_exists (TsProject *project, const TsCheckpoint *checkpoint, GHashTable *written)
{
  for (guint i = 0; i < checkpoint->pieces->len; i++) {
    int64_t array = find_array (project, checkpoint->pieces->pdata[i], written);

    if (array && !ts_db_read_integer (project, "SELECT 1 FROM arrays WHERE id = ?", "i", array))
      return false;
  }
  return true;
}

static void
write_checkpoint (TsProject *project, int64_t run_id, TsCheckpoint *checkpoint, GHashTable *written)
{
  const TsPosition *at = &checkpoint->position;
  g_autofree char *optimizer =
      ts_settings_dup_text (&(TsSettings){ .optimizer = at->optimizer }, "optimizer");

  if (!still_exists (project, checkpoint, written))
    return;
  ts_db_run (project, "INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", "iiiiitti",
             run_id, at->step, at->epoch, at->offset, (int64_t) at->counter, optimizer,
             checkpoint->variables, checkpoint->bytes);

  int64_t id = sqlite3_last_insert_rowid (project->sqlite);
  for (guint i = 0; i < checkpoint->names->len; i++) {
    const char *name = checkpoint->names->pdata[i];

    ts_db_run (project, "INSERT INTO checkpoint_tensors VALUES (?, ?, ?)", "iti", id, name,
               write_piece (project, name, checkpoint->pieces->pdata[i], written));
  }
}

/* `wanted` are the arrays of checkpoints that are about to be written. */
static void
delete_checkpoint (TsProject *project, int64_t id, GHashTable *wanted)
{
  g_autoptr (GArray) arrays = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (TsRows) rows =
      ts_db_query (project, "SELECT array FROM checkpoint_tensors WHERE checkpoint = ?", "i", id);

  while (ts_db_next (project, rows))
    g_array_append_vals (arrays, &(int64_t){ sqlite3_column_int64 (rows, 0) }, 1);
  ts_db_run (project, "DELETE FROM checkpoints WHERE id = ?", "i", id);
  for (guint i = 0; i < arrays->len; i++)
    if (!g_hash_table_contains (wanted, &g_array_index (arrays, int64_t, i)))
      ts_db_drop_array_if_unused (project, g_array_index (arrays, int64_t, i));
}

static void
add_arrays (GHashTable *arrays, const TsCheckpoint *checkpoint)
{
  for (guint i = 0; i < checkpoint->pieces->len; i++) {
    Place *place = ts_piece_get_store_data (checkpoint->pieces->pdata[i]);

    if (place)
      g_hash_table_add (arrays, &place->array);
  }
}

GHashTable *
ts_db_write_checkpoints (TsProject *project, int64_t run_id, GPtrArray *checkpoints)
{
  GHashTable *written =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_piece_unref, free_place);
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) missing = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GArray) thinned = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (TsRows) rows =
      ts_db_query (project, "SELECT id, step FROM checkpoints WHERE run = ?", "i", run_id);

  for (guint i = 0; i < checkpoints->len; i++)
    g_hash_table_add (missing, &((TsCheckpoint *) checkpoints->pdata[i])->position.step);
  while (ts_db_next (project, rows)) {
    int64_t id = sqlite3_column_int64 (rows, 0), step = sqlite3_column_int64 (rows, 1);
    if (!g_hash_table_remove (missing, &step))
      g_array_append_val (thinned, id);
  }

  for (guint i = 0; i < checkpoints->len; i++)
    if (g_hash_table_contains (missing, &((TsCheckpoint *) checkpoints->pdata[i])->position.step))
      add_arrays (wanted, checkpoints->pdata[i]);
  for (guint i = 0; i < thinned->len; i++)
    delete_checkpoint (project, g_array_index (thinned, int64_t, i), wanted);
  for (guint i = 0; i < checkpoints->len && !ts_db_failed (project); i++) {
    TsCheckpoint *checkpoint = checkpoints->pdata[i];
    if (g_hash_table_contains (missing, &checkpoint->position.step))
      write_checkpoint (project, run_id, checkpoint, written);
  }
  return written;
}

void
ts_db_release_checkpoints (GHashTable *written)
{
  GHashTableIter iter;
  gpointer piece, place;

  for (g_hash_table_iter_init (&iter, written); g_hash_table_iter_next (&iter, &piece, &place);)
    ts_piece_take_store (piece, &store,
                         new_place (((Place *) place)->project, ((Place *) place)->array));
}

/* `pieces` are those of the run so far, by their arrays. */
static void
read_pieces (TsProject *project, int64_t id, TsCheckpoint *checkpoint, GHashTable *pieces)
{
  g_autoptr (TsRows) rows = ts_db_query (project,
                                         "SELECT name, array, size FROM checkpoint_tensors "
                                         "LEFT JOIN arrays ON id = array WHERE checkpoint = ?",
                                         "i", id);

  while (ts_db_next (project, rows)) {
    int64_t array = sqlite3_column_int64 (rows, 1);
    TsPiece *piece = g_hash_table_lookup (pieces, &array);

    if (piece) {
      ts_piece_ref (piece);
    } else {
      Place *place = new_place (project, array);

      piece = ts_piece_new_stored (CLAMP (sqlite3_column_int64 (rows, 2), 0, INT64_C (1) << 40),
                                   &store, place);
      g_hash_table_insert (pieces, &place->array, piece);
    }
    ts_checkpoint_take_piece (checkpoint, ts_db_get_text (project, rows, 0), piece);
  }
}

void
ts_db_read_checkpoints (TsProject *project, int64_t run_id, TsRun *run)
{
  g_autoptr (GHashTable) pieces = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (TsRows) rows = ts_db_query (project,
                                         "SELECT id, step, epoch, used, counter, optimizer, "
                                         "variables FROM checkpoints WHERE run = ? ORDER BY step",
                                         "i", run_id);

  while (ts_db_next (project, rows)) {
    TsSettings named = ts_settings_default ();
    bool known =
        ts_settings_set_text (&named, "optimizer", ts_db_get_text (project, rows, 5), NULL);
    TsPosition at = { sqlite3_column_int64 (rows, 1), sqlite3_column_int64 (rows, 2),
                      sqlite3_column_int64 (rows, 3), sqlite3_column_int64 (rows, 4),
                      named.optimizer };

    if (!known || at.step < 1 || at.step - 1 > run->n_steps || at.epoch < 0 || at.epoch >= at.step
        || at.offset < 0)
      ts_db_damaged (project, "a checkpoint of the run '%s' has no valid place", run->name);

    TsCheckpoint *checkpoint = ts_checkpoint_new (at, ts_db_get_text (project, rows, 6));
    read_pieces (project, sqlite3_column_int64 (rows, 0), checkpoint, pieces);
    g_ptr_array_add (run->checkpoints, checkpoint);
  }
  ts_run_weigh_checkpoints (run);
}
