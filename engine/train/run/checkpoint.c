#include "train/run/checkpoint.h"

#include "train/run/run-private.h"

#define MOST_CHECKPOINTS 1000

TsCheckpoint *
ts_checkpoint_new (TsPosition position, const char *variables, TsTensorMap *tensors)
{
  TsCheckpoint *checkpoint = g_atomic_rc_box_new0 (TsCheckpoint);

  checkpoint->position = position;
  checkpoint->variables = g_strdup (variables);
  g_mutex_init (&checkpoint->mutex);
  if (tensors) {
    checkpoint->tensors = ts_tensor_map_ref (tensors);
    checkpoint->bytes = ts_tensor_map_count_bytes (tensors);
  }
  return checkpoint;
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

  if (checkpoint->store)
    checkpoint->store->free (checkpoint->store_data);
  g_clear_pointer (&checkpoint->tensors, ts_tensor_map_unref);
  g_mutex_clear (&checkpoint->mutex);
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
  g_mutex_lock (&checkpoint->mutex);
  TsTensorMap *tensors = checkpoint->tensors ? ts_tensor_map_ref (checkpoint->tensors) : NULL;
  g_mutex_unlock (&checkpoint->mutex);

  return tensors ?: checkpoint->store->load (checkpoint->store_data, error);
}

void
ts_checkpoint_take_store (TsCheckpoint *checkpoint, const TsCheckpointStore *store, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&checkpoint->mutex);

  if (checkpoint->store) {
    store->free (data);
    return;
  }
  checkpoint->store = store;
  checkpoint->store_data = data;
  g_clear_pointer (&checkpoint->tensors, ts_tensor_map_unref);
}

gpointer
ts_checkpoint_get_store_data (TsCheckpoint *checkpoint)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&checkpoint->mutex);

  return checkpoint->store_data;
}

static int64_t
step_of (const TsRun *run, guint index)
{
  return ((TsCheckpoint *) run->checkpoints->pdata[index])->position.step;
}

/* How many checkpoints like the latest fit the budget. */
static guint
count_places (const TsRun *run)
{
  const TsCheckpoint *latest = run->checkpoints->pdata[run->checkpoints->len - 1];
  const TsSettingsChange *now =
      &g_array_index (run->changes, TsSettingsChange, run->changes->len - 1);

  return CLAMP (now->settings.budget * 1000000 / MAX (latest->bytes, 1), 2, MOST_CHECKPOINTS);
}

static int64_t
find_final_spacing (const TsRun *run)
{
  return run->checkpoints->len && run->goal > 0 ? (run->goal - 1) / (count_places (run) - 1) + 1
                                                : G_MAXINT64;
}

/* The one whose loss leaves the shortest stretch to replay. Those of the final spacing go last. */
static guint
find_least_needed (const TsRun *run)
{
  int64_t spacing = find_final_spacing (run), least = G_MAXINT64;
  guint best = 1;

  for (guint i = 1; i + 1 < run->checkpoints->len; i++) {
    int64_t need = step_of (run, i + 1) - step_of (run, i - 1)
                   + ((step_of (run, i) - 1) % spacing == 0 ? run->n_steps : 0);

    best = need < least ? i : best;
    least = MIN (least, need);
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
  while (run->checkpoints->len > count_places (run))
    g_ptr_array_remove_index (run->checkpoints, find_least_needed (run));
  run->revision++;
}

void
ts_run_forget_checkpoints (TsRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);

  if (run->checkpoints->len > 2)
    g_ptr_array_remove_range (run->checkpoints, 1, run->checkpoints->len - 2);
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
