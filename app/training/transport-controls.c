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

static GStrv
list_names (const GPtrArray *runs)
{
  GStrv names = g_new0 (char *, runs->len + 1);

  for (guint i = 0; i < runs->len; i++)
    names[i] = ts_run_dup_name (runs->pdata[i]);
  return names;
}

bool
ts_transport_has_edits (TsTransport *self)
{
  return can_replay (self)
         && !g_str_equal (ts_run_get_script (self->run),
                          ts_recipe_editor_get_recipe (self->editor)->script);
}

void
ts_transport_branch (TsTransport *self)
{
  TsDocument *document = self->document;
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->editor);
  g_autoptr (GError) error = NULL;

  if (!self->run)
    return;

  int64_t step = MAX (ts_transport_get_position (self), 1);
  g_autoptr (TsRun) parent = ts_run_ref (self->run);
  g_auto (GStrv) taken = list_names (ts_run_list_get_runs (document->runs));
  g_autofree char *name = ts_run_name_branch (parent, step, &recipe->settings, recipe->script,
                                              (const char *const *) taken);
  g_autoptr (TsRun) branch =
      ts_run_new_edited_branch (parent, name, step, recipe->file, recipe->script, &error);

  ts_messages_report (document->messages, error);
  if (!branch)
    return;
  if (ts_recipe_editor_has_other_data (self->editor)) {
    g_autofree char *text = g_strdup_printf (
        _ ("“%s” goes on with the old data and weights. To train with those that you "
           "chose, pause it and press New Run."),
        name);

    ts_messages_problem (document->messages, text);
  }

  /* An edit may not even run, and then the old run stays on show. */
  if (!g_str_equal (ts_run_get_script_at (parent, step, NULL), recipe->script)) {
    ts_transport_stop (self);
    ts_transport_set_problem (self, NULL);
    self->branch = g_steal_pointer (&branch);
  } else {
    ts_run_list_add (document->runs, branch);
    ts_transport_set_run (self, branch);
    self->position = ts_run_get_n_steps (branch);
  }
  self->trunk = g_steal_pointer (&parent);
  request_play (self);
  g_signal_emit_by_name (self, "run-changed");
}

static void
finish_export (gpointer self, gpointer order, const GError *error)
{
  TsMessages *messages = TS_TRANSPORT (self)->document->messages;

  ts_messages_report (messages, error);
  if (!error)
    ts_messages_toast (messages, "%s",
                       ts_order_get_kind (order) == TS_ORDER_EXPORT ? _ ("Weights exported")
                                                                    : _ ("Step exported"));
}

/* It waits on the lane, where no later request can take its place. */
static void
start_export (TsTransport *self, TsRequest request, const char *path, const char *label)
{
  static const TsJobKind kind = { ts_order_carry_out, finish_export, ts_order_free };

  if (!self->run)
    return;
  if (self->state == TS_TRANSPORT_PLAYING)
    ts_transport_pause (self);

  TsOrderSpec spec = ts_transport_specify (self, request);
  spec.path = g_strdup (path);
  ts_jobs_start (self->document->jobs, TS_LANE_TRAINING, &kind, self,
                 ts_order_new (self->runner, spec), label);
}

void
ts_transport_export_weights (TsTransport *self, const char *path, int64_t step)
{
  start_export (self, (TsRequest){ TS_ORDER_EXPORT, step }, path, _ ("Exporting the weights"));
}

void
ts_transport_export_step (TsTransport *self, const char *path)
{
  start_export (self,
                (TsRequest){ TS_ORDER_EXPORT_STEP, MAX (1, ts_transport_get_position (self)) },
                path, _ ("Exporting the step"));
}

void
ts_transport_watch (TsTransport *self, GStrv texts)
{
  if (self->texts && g_strv_equal ((const char *const *) self->texts, (const char *const *) texts))
    return;
  g_strfreev (self->texts);
  self->texts = g_strdupv (texts);
  self->has_new_focus = true;
  if (self->job)
    ts_order_set_watched (self->order, texts);
  ts_transport_refresh (self);
}

void
ts_transport_look_at (TsTransport *self, int vertex)
{
  self->has_new_focus |= vertex != self->vertex;
  self->vertex = vertex;
  ts_transport_refresh (self);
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
