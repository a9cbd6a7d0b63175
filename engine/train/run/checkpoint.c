#include "train/run/checkpoint.h"

#include "train/run/run-private.h"

#define MOST_CHECKPOINTS 1000

/* An automatic budget has room for this many checkpoints, within these sizes in bytes. */
#define USUAL_CHECKPOINTS 8
#define LEAST_BUDGET INT64_C (256000000)
#define MOST_BUDGET INT64_C (8000000000)

TsCheckpoint *
ts_checkpoint_new (TsPosition position, const char *variables)
{
  TsCheckpoint *checkpoint = g_atomic_rc_box_new0 (TsCheckpoint);

  checkpoint->position = position;
  checkpoint->variables = g_strdup (variables);
  checkpoint->names = g_ptr_array_new_with_free_func (g_free);
  checkpoint->pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_piece_unref);
  return checkpoint;
}

void
ts_checkpoint_take_piece (TsCheckpoint *checkpoint, const char *name, TsPiece *piece)
{
  g_ptr_array_add (checkpoint->names, g_strdup (name));
  g_ptr_array_add (checkpoint->pieces, piece);
  checkpoint->bytes += ts_piece_get_bytes (piece);
}

TsCheckpoint *
ts_checkpoint_ref (TsCheckpoint *checkpoint)
{
  return g_atomic_rc_box_acquire (checkpoint);
}

static void
clear_checkpoint (gpointer data)
{
  TsCheckpoint *checkpoint = data;

  g_ptr_array_unref (checkpoint->names);
  g_ptr_array_unref (checkpoint->pieces);
  g_free (checkpoint->variables);
}

void
ts_checkpoint_unref (TsCheckpoint *checkpoint)
{
  g_atomic_rc_box_release_full (checkpoint, clear_checkpoint);
}

TsTensorMap *
ts_checkpoint_dup_tensors (TsCheckpoint *checkpoint, GError **error)
{
  g_autoptr (TsTensorMap) tensors = ts_tensor_map_new ();

  for (guint i = 0; i < checkpoint->pieces->len; i++) {
    TsTensor *tensor = ts_piece_dup_tensor (checkpoint->pieces->pdata[i], error);

    if (!tensor)
      return NULL;
    ts_tensor_map_take (tensors, checkpoint->names->pdata[i], tensor);
  }
  return g_steal_pointer (&tensors);
}

static int64_t
step_of (const TsRun *run, guint index)
{
  return ((TsCheckpoint *) run->checkpoints->pdata[index])->position.step;
}

void
ts_run_weigh_checkpoints (TsRun *run)
{
  guint count = run->checkpoints->len;
  g_autoptr (GHashTable) shared = g_hash_table_new (NULL, NULL);

  run->checkpoint_bytes = 0;
  for (guint k = MAX (count, 2) - 2; k < count; k++) {
    const GPtrArray *pieces = ((TsCheckpoint *) run->checkpoints->pdata[k])->pieces;

    for (guint i = 0; i < pieces->len; i++)
      if (g_hash_table_add (shared, pieces->pdata[i]) && k == count - 1)
        run->checkpoint_bytes += ts_piece_get_bytes (pieces->pdata[i]);
  }
}

/* How many checkpoints like the latest fit the budget. What they share is not counted. */
static guint
count_places (const TsRun *run)
{
  int64_t budget =
      g_array_index (run->changes, TsSettingsChange, run->changes->len - 1).settings.budget;
  int64_t each = MAX (run->checkpoint_bytes, 1);
  int64_t room = budget == TS_BUDGET_AUTO
                     ? CLAMP (USUAL_CHECKPOINTS * each, LEAST_BUDGET, MOST_BUDGET)
                     : budget * 1000000;

  return CLAMP (room / each, 2, MOST_CHECKPOINTS);
}

/* No replay leads to the first step of an edited script. */
static bool
is_seam (const TsRun *run, guint index)
{
  for (guint i = 0; i < run->eras->len; i++)
    if (g_array_index (run->eras, TsEra, i).end == step_of (run, index))
      return true;
  return false;
}

static int64_t
find_final_spacing (const TsRun *run)
{
  return run->checkpoints->len && run->goal > 0 ? (run->goal - 1) / (count_places (run) - 1) + 1
                                                : G_MAXINT64;
}

/* The one whose loss leaves the shortest stretch to replay. Those of the final spacing go last.
 * 0 if none can go. */
static guint
find_least_needed (const TsRun *run)
{
  int64_t spacing = find_final_spacing (run), least = G_MAXINT64;
  guint best = 0;

  for (guint i = 1; i + 1 < run->checkpoints->len; i++) {
    int64_t need = step_of (run, i + 1) - step_of (run, i - 1)
                   + ((step_of (run, i) - 1) % spacing == 0 ? run->n_steps : 0);

    if (need < least && !is_seam (run, i)) {
      best = i;
      least = need;
    }
  }
  return best;
}

void
ts_run_add_checkpoint (TsRun *run, TsCheckpoint *checkpoint)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);

  if (run->checkpoints->len
      && step_of (run, run->checkpoints->len - 1) >= checkpoint->position.step)
    return;
  g_ptr_array_add (run->checkpoints, ts_checkpoint_ref (checkpoint));
  ts_run_weigh_checkpoints (run);
  for (guint i; run->checkpoints->len > count_places (run) && (i = find_least_needed (run));)
    g_ptr_array_remove_index (run->checkpoints, i);
  run->revision++;
}

void
ts_run_forget_checkpoints (TsRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);

  for (guint i; (i = find_least_needed (run));)
    g_ptr_array_remove_index (run->checkpoints, i);
}

GPtrArray *
ts_run_dup_checkpoints (TsRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);
  GPtrArray *copy = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_checkpoint_unref);

  for (guint i = 0; i < run->checkpoints->len; i++)
    g_ptr_array_add (copy, ts_checkpoint_ref (run->checkpoints->pdata[i]));
  return copy;
}

TsCheckpoint *
ts_run_dup_checkpoint_before (TsRun *run, int64_t step)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);

  for (guint i = run->checkpoints->len; i-- > 0;)
    if (step_of (run, i) <= step)
      return ts_checkpoint_ref (run->checkpoints->pdata[i]);
  return NULL;
}

int64_t
ts_run_get_checkpoint_spacing (TsRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);

  return run->checkpoints->len ? MAX (1, run->n_steps / count_places (run)) : 1;
}

int64_t
ts_run_get_final_checkpoint_spacing (TsRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);

  return find_final_spacing (run);
}
