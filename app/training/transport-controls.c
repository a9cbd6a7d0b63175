/* What each control of the transport asks for. */
#include "config.h"

#include "training/breakpoints.h"
#include "training/transport-private.h"

#include <glib/gi18n.h>

void
ts_transport_select_run (TsTransport *self, TsRun *run, int64_t step)
{
  g_autofree char *failure = run ? ts_run_dup_failure (run) : NULL;

  if (run == self->run) {
    if (step != G_MAXINT64 && step != ts_transport_get_position (self))
      ts_transport_rewind (self, step);
    return;
  }
  ts_transport_set_run (self, run);
  if (run) {
    self->position = CLAMP (step, 1, ts_transport_get_last_position (self));
    ts_transport_set_problem (self, failure);
    ts_recipe_editor_fill (self->editor, run);
    ts_run_list_set_shown (self->document->runs, run, true);
    ts_transport_refresh (self);
  }
  g_signal_emit_by_name (self, "run-changed");
}

void
ts_transport_reset (TsTransport *self)
{
  ts_transport_set_run (self, NULL);
  g_signal_emit_by_name (self, "run-changed");
}

/* A changed model or changed data starts a new run. False while one is being made. */
static bool
get_ready (TsTransport *self)
{
  if (!ts_transport_starts_anew (self))
    ts_transport_set_problem (self, NULL);
  else if (self->job && !self->run)
    return false;
  else
    ts_transport_reset (self);
  return true;
}

static void
move_to (TsTransport *self, int move)
{
  self->move = move;
  g_signal_emit_by_name (self, "step-changed");
  g_signal_emit_by_name (self, "changed");
  g_signal_emit_by_name (self, "halted");
}

static void
request_play (TsTransport *self)
{
  bool has_breaks = self->strict || g_hash_table_size (self->breakpoints) > 0;

  ts_transport_request (
      self, (TsRequest){ TS_ORDER_PLAY, 0, true, has_breaks ? TS_LAND_BREAK : TS_LAND_WHOLE });
}

void
ts_transport_play (TsTransport *self)
{
  bool is_pausing = self->state == TS_TRANSPORT_PAUSING && !self->next;

  if ((ts_transport_is_playing (self) && !is_pausing) || !get_ready (self))
    return;

  int next = self->move >= 0 && !self->job
                 ? ts_find_break (self->step, self->moves, self->move, self->breakpoints)
                 : -1;
  if (next >= 0)
    move_to (self, next);
  else
    request_play (self);
}

void
ts_transport_pause (TsTransport *self)
{
  TsTransportState before = self->state;

  g_clear_pointer (&self->next, g_free);
  ts_transport_advance (self, TS_TRANSPORT_ON_PAUSE);
  if (self->job && self->state != before)
    ts_order_pause (self->order);
  else
    ts_job_cancel (self->job);
  g_signal_emit_by_name (self, "changed");
}

static void
step_on (TsTransport *self, TsOrderKind kind, TsLanding landing)
{
  if (ts_transport_is_playing (self)) {
    ts_transport_pause (self);
    return;
  }
  if (!get_ready (self))
    return;

  /* A step that failed is tried again, perhaps with other settings. */
  int64_t from = self->run ? MIN (self->position, ts_run_get_n_steps (self->run)) : 0;
  ts_transport_request (self, (TsRequest){ kind, from + (kind == TS_ORDER_SHOW), true, landing });
}

void
ts_transport_step_batch (TsTransport *self)
{
  step_on (self, TS_ORDER_SHOW, TS_LAND_WHOLE);
}

void
ts_transport_step_epoch (TsTransport *self)
{
  step_on (self, TS_ORDER_EPOCH, TS_LAND_WHOLE);
}

static bool
can_replay (TsTransport *self)
{
  return self->run && ts_run_get_script (self->run);
}

void
ts_transport_step_operation (TsTransport *self, bool backwards)
{
  int count = self->moves ? (int) self->moves->len : 0;
  int next = backwards && self->move < 0 ? count - 1 : self->move + (backwards ? -1 : 1);
  TsLanding landing = backwards ? TS_LAND_LAST : TS_LAND_FIRST;

  if (ts_transport_is_playing (self)
      || (!backwards
          && (!can_replay (self) || self->position == 0 || (self->moves && next == count))))
    step_on (self, TS_ORDER_SHOW, TS_LAND_FIRST);
  else if (!can_replay (self) || self->position == 0)
    return;
  else if (!self->moves || self->step->number != self->position)
    ts_transport_request (self, (TsRequest){ TS_ORDER_SHOW, self->position, true, landing });
  else if (next >= 0)
    move_to (self, next);
  else if (self->position > 1)
    ts_transport_request (self, (TsRequest){ TS_ORDER_SHOW, self->position - 1, true, landing });
}

void
ts_transport_rewind (TsTransport *self, int64_t step)
{
  if (can_replay (self))
    ts_transport_request (
        self, (TsRequest){ TS_ORDER_SHOW, CLAMP (step, 1, ts_transport_get_last_position (self)) });
}

void
ts_transport_branch (TsTransport *self)
{
  TsDocument *document = self->document;
  g_autoptr (GError) error = NULL;

  if (!self->run)
    return;

  g_autofree char *stem = ts_run_dup_name (self->run);
  g_autofree char *name = ts_run_list_find_free_name (document->runs, stem);
  g_autoptr (TsRun) branch =
      ts_run_new_branch (self->run, name, MAX (ts_transport_get_position (self), 1), &error);

  ts_messages_report (document->messages, error);
  if (!branch)
    return;
  if (ts_transport_starts_anew (self)) {
    g_autofree char *text =
        g_strdup_printf (_ ("“%s” has the script and the data of “%s”, without your edits. To "
                            "train with those, pause it and press New Run."),
                         name, stem);

    ts_messages_problem (document->messages, text);
  }
  ts_run_list_add (document->runs, branch);
  ts_transport_set_run (self, branch);
  self->position = ts_run_get_n_steps (branch);
  request_play (self);
  g_signal_emit_by_name (self, "run-changed");
}

static void
finish_export (gpointer self, gpointer order, const GError *error)
{
  TsMessages *messages = TS_TRANSPORT (self)->document->messages;

  ts_messages_report (messages, error);
  if (!error)
    ts_messages_toast (messages, "%s", _ ("Weights exported"));
}

/* It waits on the lane, where no later request can take its place. */
void
ts_transport_export_weights (TsTransport *self, const char *path, int64_t step)
{
  static const TsJobKind kind = { ts_order_carry_out, finish_export, ts_order_free };

  if (!self->run)
    return;
  if (self->state == TS_TRANSPORT_PLAYING)
    ts_transport_pause (self);

  TsOrderSpec spec = ts_transport_specify (self, (TsRequest){ TS_ORDER_EXPORT, step });
  spec.path = g_strdup (path);
  ts_jobs_start (self->document->jobs, TS_LANE_TRAINING, &kind, self,
                 ts_order_new (self->runner, spec), _ ("Exporting the weights"));
}

bool
ts_transport_has_breakpoint (TsTransport *self, const TsVertex *vertex)
{
  return ts_breakpoints_contain (self->breakpoints, vertex);
}

static void
follow_breaks (TsTransport *self)
{
  if (self->state == TS_TRANSPORT_PLAYING && ts_transport_is_playing (self))
    request_play (self);
  g_signal_emit_by_name (self, "changed");
}

void
ts_transport_toggle_breakpoint (TsTransport *self, const TsVertex *vertex)
{
  g_autofree char *key = ts_vertex_dup_key (vertex);

  if (!g_hash_table_remove (self->breakpoints, key))
    g_hash_table_add (self->breakpoints, g_steal_pointer (&key));
  follow_breaks (self);
}

void
ts_transport_clear_breakpoints (TsTransport *self)
{
  g_hash_table_remove_all (self->breakpoints);
  follow_breaks (self);
}

GHashTable *
ts_transport_get_breakpoints (TsTransport *self)
{
  return self->breakpoints;
}

void
ts_transport_set_strict (TsTransport *self, bool strict)
{
  self->strict = strict;
  follow_breaks (self);
}
