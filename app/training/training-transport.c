/* The transport: what the runner is asked to do, and where in the run that leaves us. */
#include "training/training-private.h"

#include <glib/gi18n.h>

void
ts_training_set_problem (TsTraining *self, const char *text)
{
  g_free (self->problem);
  self->problem = text ? g_utf8_make_valid (text, -1) : NULL;
}

static void
tell_view (TsTraining *self)
{
  if (self->runner)
    ts_runner_set_view (
        self->runner,
        (TsRunnerView){ self->watched[true]
                            || (self->is_busy && self->doing.landing != TS_LAND_WHOLE),
                        self->n_figures > 0, self->dark });
}

static void hear_report (const TsReport *report, gpointer data);

static void
start (TsTraining *self, TsWish wish)
{
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (self->breakpoints, NULL);

  self->runner = self->runner ?: ts_runner_new (hear_report, self);
  self->doing = wish;
  self->is_busy = true;
  self->is_pausing = self->is_stale = self->has_arrived = false;
  tell_view (self);
  ts_runner_start (self->runner, (TsOrder){ .kind = wish.kind,
                                            .project = ts_project_ref (self->project),
                                            .run = self->run ? ts_run_ref (self->run) : NULL,
                                            .recipe = ts_recipe_copy (self->recipe),
                                            .name = ts_training_find_free_name (self, "run"),
                                            .step = wish.step,
                                            .takes_steps = wish.takes_steps,
                                            .path = wish.path,
                                            .breakpoints = g_strdupv ((char **) keys),
                                            .strict = self->strict });
}

static void
drop_waiting (TsTraining *self)
{
  g_clear_pointer (&self->waiting.path, g_free);
  self->is_waiting = false;
}

static void
request (TsTraining *self, TsWish wish)
{
  if (wish.kind == TS_ORDER_SHOW)
    self->position = wish.step;
  if (self->is_busy) {
    drop_waiting (self);
    self->waiting = wish;
    self->is_waiting = true;
    ts_runner_hurry (self->runner);
  } else if (self->project) {
    start (self, wish);
  }
  ts_training_emit (self, "changed");
}

static void
set_step (TsTraining *self, TsStep *step)
{
  g_clear_pointer (&self->step, ts_step_unref);
  g_clear_pointer (&self->moves, g_array_unref);
  self->step = step ? ts_step_ref (step) : NULL;
  self->moves = step && step->trace ? ts_trace_list_moves (step->trace) : NULL;
  self->move = -1;
}

static void
set_evaluation (TsTraining *self, TsEvaluation *evaluation, GPtrArray *pictures)
{
  g_clear_pointer (&self->evaluation, ts_evaluation_unref);
  g_clear_pointer (&self->pictures, g_ptr_array_unref);
  self->evaluation = evaluation ? ts_evaluation_ref (evaluation) : NULL;
  self->pictures = evaluation ? g_ptr_array_ref (pictures) : NULL;
  ts_training_emit (self, "evaluation-changed");
}

void
ts_training_leave_run (TsTraining *self)
{
  if (self->is_busy && self->doing.kind != TS_ORDER_EXPORT)
    ts_runner_cancel (self->runner);
  self->is_stale = true;
  drop_waiting (self);
  g_clear_pointer (&self->run, ts_run_unref);
  self->position = 0;
  ts_training_set_problem (self, NULL);
  set_step (self, NULL);
  set_evaluation (self, NULL, NULL);
  ts_training_emit (self, "step-changed");
}

/* The first move after `after` that makes the fault or has a breakpoint; -1 if there is none. */
static int
find_break (TsTraining *self, int after, bool at_breakpoints)
{
  const TsFault *fault = self->step ? &self->step->fault : NULL;

  for (int i = after + 1; fault && self->moves && i < (int) self->moves->len; i++) {
    const TsMove *move = &g_array_index (self->moves, TsMove, i);
    const TsVertex *v = &self->step->trace->vertices[move->vertex];
    bool is_fault = fault->message && move->phase == fault->phase
                    && (move->phase == TS_PHASE_FORWARD ? move->vertex >= fault->vertex
                                                        : move->vertex == fault->vertex);

    if (is_fault || (at_breakpoints && ts_training_has_breakpoint (self, v)))
      return i;
  }
  return -1;
}

static void
land (TsTraining *self)
{
  TsLanding landing = self->doing.landing;

  if (self->moves && landing == TS_LAND_FIRST)
    self->move = 0;
  else if (self->moves && landing == TS_LAND_LAST)
    self->move = (int) self->moves->len - 1;
  else
    self->move = find_break (self, -1, landing == TS_LAND_BREAK && !self->step->fault.message);
}

static void
finish (TsTraining *self, const GError *error)
{
  bool is_news = ts_error_is_news (error);

  self->is_busy = false;
  if (self->doing.kind == TS_ORDER_EXPORT && !error)
    ts_document_toast (self->document, "%s", _ ("Weights exported"));
  else if (self->doing.kind == TS_ORDER_EXPORT)
    ts_document_report (self->document, error);
  else if (is_news && !self->is_stale)
    ts_training_set_problem (self, error->message);
  ts_training_store (self);

  if (self->is_waiting) {
    self->is_waiting = false;
    start (self, self->waiting);
    self->waiting.path = NULL;
  } else if (!self->is_stale && self->doing.kind != TS_ORDER_EXPORT) {
    if (error && self->run)
      self->position = self->step ? self->step->number : ts_run_get_n_steps (self->run);
    if (self->move >= 0 && self->doing.takes_steps)
      ts_training_emit (self, "halted");
    if (!error)
      ts_training_refresh (self);
  }
}

static void
hear_report (const TsReport *report, gpointer data)
{
  TsTraining *self = data;

  if (report->printed) {
    g_autofree char *lines = g_strconcat (report->printed->str, "\n", NULL);
    g_signal_emit_by_name (self->document, "output", lines);
  }
  if (report->notice)
    ts_document_toast (self->document, "%s", report->notice->str);

  if (!self->is_stale && report->run && !self->run) {
    self->run = ts_run_ref (report->run);
    self->data_edited = false;
    ts_training_add_run (self, report->run);
  }
  if (!self->is_stale && report->step) {
    set_step (self, report->step);
    self->has_arrived = true;
    if (!self->is_waiting || self->waiting.kind != TS_ORDER_SHOW)
      self->position = report->step->number;
    land (self);
    ts_training_emit (self, "step-changed");
  }
  if (!self->is_stale && report->evaluation)
    set_evaluation (self, report->evaluation, report->pictures);

  if (report->done)
    finish (self, report->error);
  else if (self->doing.takes_steps)
    ts_training_store_soon (self);
  ts_training_emit (self, "changed");
}

void
ts_training_refresh (TsTraining *self)
{
  bool is_enough = self->step && (self->step->trace || !self->watched[true]);
  bool is_free = !self->is_busy || self->is_stale
                 || (self->doing.kind != TS_ORDER_EXPORT && self->has_arrived
                     && !ts_training_is_playing (self));

  if (self->run && ts_run_get_script (self->run) && !self->is_waiting && !is_enough && is_free
      && (self->watched[false] || self->watched[true]))
    request (self, (TsWish){ TS_ORDER_SHOW,
                             CLAMP (self->position, 1, ts_training_get_last_position (self)) });
}

/* False if something is still missing. A changed model or changed data starts a new run. */
static bool
get_ready (TsTraining *self)
{
  const TsRecipe *recipe = self->recipe;

  if (!ts_training_starts_anew (self)) {
    ts_training_set_problem (self, NULL);
    return true;
  }
  if (self->is_busy && !self->run && !self->is_stale)
    return false;

  ts_training_leave_run (self);
  if (!ts_pick_is_set (&recipe->picks[TS_DATA_X]) || !ts_pick_is_set (&recipe->picks[TS_DATA_Y]))
    ts_training_set_problem (self, _ ("Choose the inputs and the targets first."));
  else if (!*recipe->script)
    ts_training_set_problem (self, _ ("Choose a preset, or write a model, first."));
  ts_training_emit (self, "runs-changed");
  ts_training_emit (self, "changed");
  return !self->problem;
}

static void
move_to (TsTraining *self, int move)
{
  self->move = move;
  ts_training_emit (self, "step-changed");
  ts_training_emit (self, "changed");
  ts_training_emit (self, "halted");
}

void
ts_training_play (TsTraining *self)
{
  self->plays_after_preset = self->preset_job != NULL;
  if (self->preset_job || ts_training_is_playing (self) || !get_ready (self))
    return;

  bool has_breaks = self->strict || g_hash_table_size (self->breakpoints) > 0;
  int next = self->move >= 0 && !self->is_busy ? find_break (self, self->move, true) : -1;
  if (next >= 0)
    move_to (self, next);
  else
    request (self, (TsWish){ TS_ORDER_PLAY, 0, true, has_breaks ? TS_LAND_BREAK : TS_LAND_WHOLE });
}

void
ts_training_pause (TsTraining *self)
{
  self->plays_after_preset = false;
  drop_waiting (self);
  if (self->is_busy && (self->is_pausing || !self->doing.takes_steps))
    ts_runner_cancel (self->runner);
  else if (self->is_busy)
    ts_runner_pause (self->runner);
  self->is_pausing = true;
  ts_training_emit (self, "changed");
}

void
ts_training_reset (TsTraining *self)
{
  ts_training_leave_run (self);
  ts_training_emit (self, "runs-changed");
  ts_training_emit (self, "changed");
}

static void
step_on (TsTraining *self, TsOrderKind kind, TsLanding landing)
{
  if (ts_training_is_playing (self)) {
    ts_training_pause (self);
    return;
  }
  if (!get_ready (self))
    return;

  /* A step that failed is tried again, perhaps with other settings. */
  int64_t from = self->run ? MIN (self->position, ts_run_get_n_steps (self->run)) : 0;
  request (self, (TsWish){ kind, from + (kind == TS_ORDER_SHOW), true, landing });
}

void
ts_training_step_batch (TsTraining *self)
{
  step_on (self, TS_ORDER_SHOW, TS_LAND_WHOLE);
}

void
ts_training_step_epoch (TsTraining *self)
{
  step_on (self, TS_ORDER_EPOCH, TS_LAND_WHOLE);
}

void
ts_training_step_operation (TsTraining *self, bool backwards)
{
  int count = self->moves ? (int) self->moves->len : 0;
  int next = backwards && self->move < 0 ? count - 1 : self->move + (backwards ? -1 : 1);
  TsLanding landing = backwards ? TS_LAND_LAST : TS_LAND_FIRST;

  if (ts_training_is_playing (self) || (self->position == 0 && !backwards)
      || (!backwards && self->move >= 0 && next == count))
    step_on (self, TS_ORDER_SHOW, TS_LAND_FIRST);
  else if (!self->run)
    return;
  else if (!self->moves || self->step->number != self->position)
    request (self, (TsWish){ TS_ORDER_SHOW, self->position, true, landing });
  else if (next >= 0)
    move_to (self, next);
  else if (self->position > 1)
    request (self, (TsWish){ TS_ORDER_SHOW, self->position - 1, true, landing });
}

void
ts_training_rewind (TsTraining *self, int64_t step)
{
  if (self->run && ts_run_get_script (self->run))
    request (self,
             (TsWish){ TS_ORDER_SHOW, CLAMP (step, 1, ts_training_get_last_position (self)) });
}

void
ts_training_branch (TsTraining *self)
{
  g_autoptr (GError) error = NULL;

  if (!self->run)
    return;

  g_autofree char *stem = ts_run_dup_name (self->run);
  g_autofree char *name = ts_training_find_free_name (self, stem);
  g_autoptr (TsRun) branch =
      ts_run_new_branch (self->run, name, ts_training_get_position (self), &error);

  ts_document_report (self->document, error);
  if (!branch)
    return;
  ts_training_leave_run (self);
  self->run = ts_run_ref (branch);
  self->position = ts_run_get_n_steps (branch);
  ts_training_add_run (self, branch);
  request (self, (TsWish){ TS_ORDER_PLAY, 0, true, TS_LAND_BREAK });
}

void
ts_training_export_weights (TsTraining *self, const char *path, int64_t step)
{
  if (self->run)
    request (self, (TsWish){ TS_ORDER_EXPORT, step, .path = g_strdup (path) });
}

bool
ts_training_is_playing (TsTraining *self)
{
  if (self->is_waiting)
    return self->waiting.kind == TS_ORDER_PLAY;
  return self->is_busy && !self->is_stale && self->doing.kind == TS_ORDER_PLAY;
}

bool
ts_training_is_busy (TsTraining *self)
{
  return self->is_busy || self->preset_job;
}

int64_t
ts_training_get_position (TsTraining *self)
{
  return self->run && ts_training_is_playing (self) ? ts_run_get_n_steps (self->run)
                                                    : self->position;
}

int64_t
ts_training_get_last_position (TsTraining *self)
{
  g_autofree char *failure = self->run ? ts_run_dup_failure (self->run) : NULL;

  return self->run ? MAX (1, ts_run_get_n_steps (self->run) + (failure != NULL)) : 0;
}

TsStep *
ts_training_get_step (TsTraining *self)
{
  return self->step;
}

const TsMove *
ts_training_get_move (TsTraining *self, int *number, int *count)
{
  if (number)
    *number = self->move + 1;
  if (count)
    *count = self->moves ? (int) self->moves->len : 0;
  return self->moves && self->move >= 0 ? &g_array_index (self->moves, TsMove, self->move) : NULL;
}

TsEvaluation *
ts_training_get_evaluation (TsTraining *self, GPtrArray **pictures)
{
  if (pictures)
    *pictures = self->pictures;
  return self->evaluation;
}

const char *
ts_training_get_problem (TsTraining *self)
{
  return self->problem;
}

void
ts_training_set_watched (TsTraining *self, bool by_graph, bool watched)
{
  self->watched[by_graph] = watched;
  tell_view (self);
  ts_training_refresh (self);
}

void
ts_training_count_figure (TsTraining *self, bool shown)
{
  self->n_figures += shown ? 1 : -1;
  tell_view (self);
}

void
ts_training_set_dark (TsTraining *self, bool dark)
{
  self->dark = dark;
  tell_view (self);
}

bool
ts_training_has_breakpoint (TsTraining *self, const TsVertex *vertex)
{
  g_autofree char *key = g_hash_table_size (self->breakpoints) ? ts_vertex_dup_key (vertex) : NULL;

  return key && g_hash_table_contains (self->breakpoints, key);
}

void
ts_training_toggle_breakpoint (TsTraining *self, const TsVertex *vertex)
{
  g_autofree char *key = ts_vertex_dup_key (vertex);

  if (!g_hash_table_remove (self->breakpoints, key))
    g_hash_table_add (self->breakpoints, g_steal_pointer (&key));
  if (ts_training_is_playing (self))
    request (self, (TsWish){ TS_ORDER_PLAY, 0, true, TS_LAND_BREAK });
  ts_training_emit (self, "changed");
}

void
ts_training_clear_breakpoints (TsTraining *self)
{
  g_hash_table_remove_all (self->breakpoints);
  ts_training_emit (self, "changed");
}

void
ts_training_set_strict (TsTraining *self, bool strict)
{
  self->strict = strict;
  if (ts_training_is_playing (self))
    request (self, (TsWish){ TS_ORDER_PLAY, 0, true, TS_LAND_BREAK });
}
