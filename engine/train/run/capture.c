/* The state of the model and the optimiser as a checkpoint, and back.
 *
 * A large tensor is neither copied nor restored while it is *steady*: still as one of the run's
 * checkpoints has it. So frozen weights are kept once. */
#include "train/run/trainer-private.h"

#define SPOOLED_STATE (1 << 27) /* bytes; from here on a run with no project keeps it on disk */

typedef enum { COPY, COPY_TO_HOST, FOR_RUN, BORROW } Purpose;

typedef struct {
  TsTensor *live;
  uint64_t version;
  TsPiece *piece;
} Steady;

static void
free_steady (gpointer data)
{
  Steady *steady = data;

  ts_tensor_unref (steady->live);
  ts_piece_unref (steady->piece);
  g_free (steady);
}

static GHashTable *
new_steady_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_steady);
}

static void
note_steady (GHashTable *table, const char *key, TsTensor *live, TsPiece *piece)
{
  Steady steady = { ts_tensor_ref (live), ts_tensor_get_version (live), ts_piece_ref (piece) };

  g_hash_table_insert (table, g_strdup (key), g_memdup2 (&steady, sizeof steady));
}

static TsPiece *
find_steady (const TsTrainer *t, const char *key, const TsTensor *live)
{
  const Steady *steady = t->steady ? g_hash_table_lookup (t->steady, key) : NULL;

  return steady && steady->live == live && steady->version == ts_tensor_get_version (live)
             ? steady->piece
             : NULL;
}

/* What the top level and the optimiser made keeps its memory for good. */
static bool
is_worth_tracking (const char *key, int64_t bytes)
{
  return bytes >= TS_LARGE_TENSOR && !g_str_has_prefix (key, "variable/")
         && !g_str_equal (key, "optimizer/updates");
}

static bool
may_borrow (const TsTrainer *t, const char *key, Purpose purpose)
{
  if (purpose == FOR_RUN) /* a GPU may be lost */
    return t->device == ts_device_get_cpu ();
  return purpose == BORROW
         && (g_str_has_prefix (key, "optimizer/")
             || (!t->changes_weights && ts_tensor_map_lookup (t->model->parameters, key)));
}

static TsPiece *
make_piece (TsTrainer *t, const char *key, TsTensor *live, Purpose purpose)
{
  TsPiece *steady = find_steady (t, key, live);
  GError *error = NULL;

  if (steady)
    return ts_piece_ref (steady);
  if (is_worth_tracking (key, ts_tensor_count_bytes (live)) && may_borrow (t, key, purpose))
    return ts_piece_new_borrowing (live);

  TsTensor *copy = purpose == COPY || purpose == BORROW
                       ? ts_clone (t->s, live)
                       : ts_scope_take (t->s, ts_tensor_dup_to_host (live, &error));
  if (error)
    ts_scope_take_error (t->s, error);
  return copy ? ts_piece_new (copy) : NULL;
}

static TsCheckpoint *
capture (TsTrainer *t, Purpose purpose)
{
  if (ts_scope_failed (t->s))
    return NULL;

  g_autoptr (TsTensorMap) live = ts_tensor_map_new ();
  g_autoptr (GHashTable) steady = new_steady_table ();
  g_autofree char *variables = ts_model_describe_state (t->model, live);
  guint mark = ts_scope_mark (t->s);
  GError *error = NULL;

  ts_optimizer_describe_state (t->optimizer, live);
  if (t->fast_convolution)
    ts_tensor_map_take (
        live, TS_FAST_CONVOLUTION_KEY,
        ts_tensor_new_from_data (TS_BOOL, TS_NO_INTS, &t->fast_convolution, &error));
  if (error || (purpose == FOR_RUN && !ts_device_wait (t->device, &error)))
    return ts_scope_take_error (t->s, error);
  t->position.optimizer = ts_optimizer_get_kind (t->optimizer);
  ts_trainer_set_grad_mode (t, false);

  g_autoptr (TsCheckpoint) checkpoint = ts_checkpoint_new (t->position, variables);
  for (const char *const *key = ts_tensor_map_get_names (live); *key; key++) {
    TsTensor *tensor = ts_tensor_map_lookup (live, *key);
    TsPiece *piece = ts_scope_failed (t->s) ? NULL : make_piece (t, *key, tensor, purpose);

    if (piece)
      ts_checkpoint_take_piece (checkpoint, *key, piece);
    if (piece && purpose == FOR_RUN && is_worth_tracking (*key, ts_piece_get_bytes (piece)))
      note_steady (steady, *key, tensor, piece);
  }
  ts_scope_release (t->s, mark);
  if (ts_scope_failed (t->s))
    return NULL;
  if (purpose == FOR_RUN) {
    g_clear_pointer (&t->steady, g_hash_table_unref);
    g_clear_pointer (&t->borrowing, ts_checkpoint_unref);
    t->steady = g_steal_pointer (&steady);
    t->borrowing = ts_checkpoint_ref (checkpoint);
  }
  return g_steal_pointer (&checkpoint);
}

TsCheckpoint *
ts_trainer_capture (TsTrainer *t, bool to_host)
{
  return capture (t, to_host ? COPY_TO_HOST : COPY);
}

TsCheckpoint *
ts_trainer_capture_for_run (TsTrainer *t)
{
  return capture (t, FOR_RUN);
}

TsCheckpoint *
ts_trainer_borrow_state (TsTrainer *t)
{
  return capture (t, BORROW);
}

void
ts_trainer_secure (TsTrainer *t)
{
  if (!t->borrowing || ts_scope_failed (t->s))
    return;

  const GPtrArray *pieces = t->borrowing->pieces;
  int64_t bytes = 0, start = g_get_monotonic_time ();
  GError *error = NULL;

  for (guint i = 0; i < pieces->len; i++)
    bytes += ts_piece_is_borrowing (pieces->pdata[i]) ? ts_piece_get_bytes (pieces->pdata[i]) : 0;
  if (t->store && bytes >= TS_LARGE_STATE)
    t->store (t->run, t->store_data);
  else if (bytes >= SPOOLED_STATE)
    ts_pieces_spool (pieces);
  for (guint i = 0; i < pieces->len; i++)
    if (!ts_piece_own (pieces->pdata[i], &error)) {
      ts_scope_take_error (t->s, error);
      return;
    }
  g_clear_pointer (&t->borrowing, ts_checkpoint_unref);
  t->checkpoint_cost += (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
}

static GHashTable *
index_memory (const TsModel *model)
{
  GHashTable *memory = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < model->origins->len; i++) {
    const TsOrigin *origin = &g_array_index (model->origins, TsOrigin, i);

    if (origin->memory)
      g_hash_table_insert (memory, origin->key, origin->memory);
  }
  return memory;
}

/* A large tensor goes straight into `live`, which then stands for it in `state`. So the pieces are
 * never all in memory at once. */
static void
load_piece (TsTrainer *t, const char *key, TsPiece *piece, TsTensor *live, TsTensorMap *state)
{
  GError *error = NULL;

  if (live && (find_steady (t, key, live) == piece || ts_piece_borrows (piece, live))) {
    ts_tensor_map_add (state, key, live);
    return;
  }

  g_autoptr (TsTensor) tensor = ts_piece_dup_tensor (piece, &error);
  if (!tensor) {
    ts_scope_take_error (t->s, error);
  } else if (live && ts_ints_equal (ts_tensor_get_shape (live), ts_tensor_get_shape (tensor))) {
    g_autoptr (TsTensorMap) one = ts_tensor_map_new ();

    ts_tensor_map_add (one, key, tensor);
    ts_restore_tensor (t->s, live, one, key);
    ts_tensor_map_add (state, key, live);
  } else {
    ts_tensor_map_add (state, key, tensor);
  }
}

static void
load_pieces (TsTrainer *t, TsCheckpoint *checkpoint, bool of_optimizer, TsTensorMap *state)
{
  g_autoptr (GHashTable) memory = of_optimizer ? NULL : index_memory (t->model);
  g_autoptr (TsCheckpoint) kept = ts_run_dup_checkpoint_before (t->run, checkpoint->position.step);

  t->steady = t->steady ?: new_steady_table ();
  for (guint i = 0; i < checkpoint->names->len && !ts_scope_failed (t->s); i++) {
    const char *key = checkpoint->names->pdata[i];
    TsPiece *piece = checkpoint->pieces->pdata[i];
    guint mark = ts_scope_mark (t->s);

    if (g_str_has_prefix (key, "optimizer/") != of_optimizer)
      continue;

    TsTensor *live = !is_worth_tracking (key, ts_piece_get_bytes (piece)) ? NULL
                     : of_optimizer ? ts_optimizer_make_moment (t->s, t->optimizer, key)
                                    : g_hash_table_lookup (memory, key);
    load_piece (t, key, piece, live, state);
    if (live && checkpoint == kept && ts_tensor_map_lookup (state, key) == live
        && !ts_scope_failed (t->s))
      note_steady (t->steady, key, live, piece);
    ts_scope_release (t->s, mark);
  }
}

void
ts_trainer_restore (TsTrainer *t, TsCheckpoint *checkpoint, TsDevice *device)
{
  TsScope *s = t->s;
  g_autoptr (TsTensorMap) state = ts_tensor_map_new ();
  int64_t step = checkpoint->position.step;

  ts_trainer_secure (t);
  if (device != t->device || t->script != ts_run_get_script_at (t->run, step, NULL)
      || !ts_model_can_restore (t->model, checkpoint->variables)) {
    bool was_quiet = t->quiet;
    t->quiet = true;
    ts_trainer_build (t, device, step);
    t->quiet = was_quiet;
  }
  t->in_place = false;
  t->n_pending = 0;
  if (ts_scope_failed (s))
    return;

  guint mark = ts_scope_mark (s);
  t->fast_convolution = g_ptr_array_find_with_equal_func (
      checkpoint->names, TS_FAST_CONVOLUTION_KEY, g_str_equal, NULL);
  ts_trainer_set_grad_mode (t, false);
  load_pieces (t, checkpoint, false, state);
  if (ts_scope_failed (s))
    return;
  ts_model_restore_state (t->model, state, checkpoint->variables, step);
  ts_optimizer_follow (t->optimizer, t->model->parameters);
  load_pieces (t, checkpoint, true, state);
  ts_optimizer_restore_state (s, t->optimizer, checkpoint->position.optimizer, state);
  ts_trainer_clear_alarms (t);
  ts_scope_release (s, mark);

  if (checkpoint->position.offset >= ts_dataset_count_training (t->data))
    ts_fail (s, "the checkpoint's place in the data is past its end");
  t->position = checkpoint->position;
  t->in_place = !ts_scope_failed (s);
}
