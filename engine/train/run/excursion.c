/* Running the model without taking a step. Few models change a weight outside the optimiser, so the
 * large ones are not copied for the way back. One that does is replayed, and copied from then on.
 */
#include "train/run/trainer-private.h"

TsExcursion
ts_trainer_leave (TsTrainer *t)
{
  ts_trainer_secure (t);

  TsExcursion excursion = { ts_trainer_borrow_state (t), ts_scope_mark (t->s) };
  if (excursion.state)
    t->in_place = false;
  return excursion;
}

static bool
is_spoilt (const TsCheckpoint *state)
{
  for (guint i = 0; i < state->pieces->len; i++)
    if (ts_piece_is_spoilt (state->pieces->pdata[i]))
      return true;
  return false;
}

void
ts_trainer_come_back (TsTrainer *t, TsExcursion excursion)
{
  g_autoptr (TsCheckpoint) state = excursion.state;
  GCancellable *cancellable = ts_scope_get_cancellable (t->s);
  GError *error = NULL;
  bool was_quiet = t->quiet;

  ts_scope_release (t->s, excursion.mark);
  if (!state)
    return;
  ts_scope_check (t->s, &error);
  if (is_spoilt (state)) {
    t->changes_weights = t->quiet = true;
    ts_trainer_seek (t, state->position.step);
    t->quiet = was_quiet;
  } else if (!g_error_matches (error, TS_ERROR, TS_ERROR_DEVICE)) {
    /* This is quick, and spares the next call a replay. */
    ts_scope_set_cancellable (t->s, NULL);
    ts_trainer_restore (t, state, t->device);
    ts_scope_set_cancellable (t->s, cancellable);
  }
  if (error) {
    ts_scope_check (t->s, NULL);
    ts_scope_take_error (t->s, error);
  }
}
