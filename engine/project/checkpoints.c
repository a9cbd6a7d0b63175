/* Checkpoints in the database. A branch shares the arrays of those that it inherits. */
#include "project/database.h"
#include "train/run/run-private.h"

/* Where a checkpoint's tensors are. */
typedef struct {
  TsProject *project;
  GPtrArray *names;
  GArray *arrays;
} Place;

typedef struct {
  TsCheckpoint *checkpoint;
  Place *place;
} Written;

static Place *
new_place (TsProject *project)
{
  Place *place = g_new (Place, 1);

  *place = (Place){ ts_project_ref (project), g_ptr_array_new_with_free_func (g_free),
                    g_array_new (FALSE, FALSE, sizeof (int64_t)) };
  return place;
}

static void
add_to_place (Place *place, const char *name, int64_t array)
{
  g_ptr_array_add (place->names, g_strdup (name));
  g_array_append_val (place->arrays, array);
}

static void
free_place (gpointer data)
{
  Place *place = data;

  ts_project_unref (place->project);
  g_ptr_array_unref (place->names);
  g_array_unref (place->arrays);
  g_free (place);
}

static TsTensorMap *
load_place (gpointer data, GError **error)
{
  Place *place = data;
  g_autoptr (TsTensorMap) tensors = ts_tensor_map_new ();

  ts_db_begin (place->project, TS_DB_READ);
  for (guint i = 0; i < place->names->len; i++)
    ts_tensor_map_take (
        tensors, place->names->pdata[i],
        ts_db_read_array (place->project, g_array_index (place->arrays, int64_t, i), NULL));
  return ts_db_end (place->project, error) ? g_steal_pointer (&tensors) : NULL;
}

static const TsCheckpointStore store = { load_place, free_place };

static void
free_written (gpointer data)
{
  Written *written = data;

  ts_checkpoint_unref (written->checkpoint);
  g_clear_pointer (&written->place, free_place);
  g_free (written);
}

static Place *
write_arrays (TsProject *project, TsCheckpoint *checkpoint)
{
  GError *error = NULL;
  g_autoptr (TsTensorMap) tensors = ts_checkpoint_dup_tensors (checkpoint, &error);
  Place *place = new_place (project);

  if (!tensors)
    ts_db_take_error (project, error);
  for (guint i = 0; tensors && i < ts_tensor_map_get_size (tensors); i++)
    add_to_place (place, ts_tensor_map_get_names (tensors)[i],
                  ts_db_write_array (project, ts_tensor_map_get_tensors (tensors)[i], NULL));
  return place;
}

/* While a run was deleted, the run that it shared a checkpoint with may have thinned that out. */
static bool
still_exists (TsProject *project, const Place *place)
{
  for (guint i = 0; i < place->arrays->len; i++)
    if (!ts_db_read_integer (project, "SELECT 1 FROM arrays WHERE id = ?", "i",
                             g_array_index (place->arrays, int64_t, i)))
      return false;
  return true;
}

static void
write_checkpoint (TsProject *project, int64_t run_id, TsCheckpoint *checkpoint, GPtrArray *written)
{
  const TsPosition *at = &checkpoint->position;
  Place *place = ts_checkpoint_get_store_data (checkpoint);
  g_autofree char *optimizer =
      ts_settings_dup_text (&(TsSettings){ .optimizer = at->optimizer }, "optimizer");

  if (!place || place->project != project) {
    Written item = { ts_checkpoint_ref (checkpoint), place = write_arrays (project, checkpoint) };
    g_ptr_array_add (written, g_memdup2 (&item, sizeof item));
  } else if (!still_exists (project, place)) {
    return;
  }

  ts_db_run (project, "INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", "iiiiitti",
             run_id, at->step, at->epoch, at->offset, (int64_t) at->counter, optimizer,
             checkpoint->variables, checkpoint->bytes);
  int64_t id = sqlite3_last_insert_rowid (project->sqlite);
  for (guint i = 0; i < place->names->len; i++)
    ts_db_run (project, "INSERT INTO checkpoint_tensors VALUES (?, ?, ?)", "iti", id,
               place->names->pdata[i], g_array_index (place->arrays, int64_t, i));
}

static Place *
read_place (TsProject *project, int64_t id)
{
  g_autoptr (TsRows) rows = ts_db_query (
      project, "SELECT name, array FROM checkpoint_tensors WHERE checkpoint = ?", "i", id);
  Place *place = new_place (project);

  while (ts_db_next (project, rows))
    add_to_place (place, ts_db_get_text (project, rows, 0), sqlite3_column_int64 (rows, 1));
  return place;
}

static void
delete_checkpoint (TsProject *project, int64_t id)
{
  Place *place = read_place (project, id);

  ts_db_run (project, "DELETE FROM checkpoints WHERE id = ?", "i", id);
  for (guint i = 0; i < place->arrays->len; i++)
    ts_db_drop_array_if_unused (project, g_array_index (place->arrays, int64_t, i));
  free_place (place);
}

GPtrArray *
ts_db_write_checkpoints (TsProject *project, int64_t run_id, GPtrArray *checkpoints)
{
  GPtrArray *written = g_ptr_array_new_with_free_func (free_written);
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

  for (guint i = 0; i < thinned->len; i++)
    delete_checkpoint (project, g_array_index (thinned, int64_t, i));
  for (guint i = 0; i < checkpoints->len && !ts_db_failed (project); i++) {
    TsCheckpoint *checkpoint = checkpoints->pdata[i];
    if (g_hash_table_contains (missing, &checkpoint->position.step))
      write_checkpoint (project, run_id, checkpoint, written);
  }
  return written;
}

void
ts_db_release_checkpoints (GPtrArray *written)
{
  for (guint i = 0; i < written->len; i++) {
    Written *item = written->pdata[i];
    ts_checkpoint_take_store (item->checkpoint, &store, g_steal_pointer (&item->place));
  }
}

void
ts_db_read_checkpoints (TsProject *project, int64_t run_id, TsRun *run)
{
  g_autoptr (TsRows) rows =
      ts_db_query (project,
                   "SELECT id, step, epoch, used, counter, optimizer, "
                   "variables, size FROM checkpoints WHERE run = ? ORDER BY step",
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

    TsCheckpoint *checkpoint = ts_checkpoint_new (at, ts_db_get_text (project, rows, 6), NULL);
    checkpoint->bytes = sqlite3_column_int64 (rows, 7);
    ts_checkpoint_take_store (checkpoint, &store,
                              read_place (project, sqlite3_column_int64 (rows, 0)));
    g_ptr_array_add (run->checkpoints, checkpoint);
  }
}
