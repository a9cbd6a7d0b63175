#include "config.h"

#include "common/signals.h"
#include "training/breakpoints.h"
#include "training/transport-private.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (TsTransport, ts_transport, G_TYPE_OBJECT)

void
ts_transport_advance (TsTransport *self, TsTransportEvent event)
{
  self->state = ts_transport_state_after (self->state, event);
}

void
ts_transport_set_problem (TsTransport *self, const char *text)
{
  g_free (self->problem);
  self->problem = text ? g_utf8_make_valid (text, -1) : NULL;
}

static TsRunnerView
get_view (TsTransport *self)
{
  TsLanding landing = self->doing.landing;
  bool needs_moves = landing == TS_LAND_SAME ? self->moves != NULL : landing != TS_LAND_WHOLE;

  return (TsRunnerView){ self->watched[true] || needs_moves, self->n_figures > 0, self->dark };
}

static void
tell_view (TsTransport *self)
{
  if (self->job)
    ts_order_set_view (self->order, get_view (self));
}

static void
set_step (TsTransport *self, TsStep *step)
{
  g_clear_pointer (&self->step, ts_step_unref);
  g_clear_pointer (&self->answers, g_hash_table_unref);
  g_clear_pointer (&self->moves, g_array_unref);
  self->step = step ? ts_step_ref (step) : NULL;
  self->moves = step && step->trace ? ts_trace_list_moves (step->trace) : NULL;
  self->move = -1;
}

static void
set_evaluation (TsTransport *self, TsEvaluation *evaluation, GPtrArray *pictures)
{
  g_clear_pointer (&self->evaluation, ts_evaluation_unref);
  g_clear_pointer (&self->pictures, g_ptr_array_unref);
  self->evaluation = evaluation ? ts_evaluation_ref (evaluation) : NULL;
  self->pictures = evaluation ? g_ptr_array_ref (pictures) : NULL;
  g_signal_emit_by_name (self, "evaluation-changed");
}

static void
land (TsTransport *self, TsStep *step, GHashTable *answers)
{
  TsLanding landing = self->doing.landing;
  bool at_breakpoints = landing == TS_LAND_BREAK && !step->fault.message;
  int move = self->move;
  bool had_moves = self->moves != NULL;

  set_step (self, step);
  self->answers = g_hash_table_ref (answers);
  ts_transport_advance (self, TS_TRANSPORT_ON_ARRIVAL);
  if (!self->next || self->next->kind != TS_ORDER_SHOW)
    self->position = step->number;
  if (self->moves && landing == TS_LAND_SAME && had_moves)
    self->move = MIN (move, (int) self->moves->len - 1);
  else if (self->moves && landing == TS_LAND_FIRST)
    self->move = self->moves->len > 0 ? 0 : -1;
  else if (self->moves && landing == TS_LAND_LAST)
    self->move = (int) self->moves->len - 1;
  else
    self->move = ts_find_break (step, self->moves, -1, at_breakpoints ? self->breakpoints : NULL);
  g_signal_emit_by_name (self, "step-changed");
}

static void
leave_run (TsTransport *self, TsRun *next)
{
  g_autoptr (TsRun) before = self->run;

  self->run = next ? ts_run_ref (next) : NULL;
  self->position = 0;
  self->vertex = -1;
  g_clear_pointer (&self->branch, ts_run_unref);
  ts_transport_set_problem (self, NULL);
  set_step (self, NULL);
  set_evaluation (self, NULL, NULL);
  if (before)
    ts_run_list_note_progress (self->document->runs, before);
}

/* A toast has one line, so a list is also left in the console. */
static void
give_notice (TsMessages *messages, GString *notice)
{
  g_autofree char *lines =
      strchr (notice->str, '\n') ? g_strconcat (notice->str, "\n", NULL) : NULL;

  if (lines)
    ts_messages_print (messages, lines);
  g_string_replace (notice, "\n", " · ", 0);
  ts_messages_toast (messages, "%s", notice->str);
}

static void
hear_report (gpointer owner, gpointer order)
{
  TsTransport *self = owner;
  TsDocument *document = self->document;
  g_auto (TsReport) report = ts_order_take_report (order);

  if (report.printed)
    ts_messages_print (document->messages, g_string_append_c (report.printed, '\n')->str);
  if (report.notice)
    give_notice (document->messages, report.notice);
  if (!report.run)
    return;
  if (report.run == self->branch) {
    ts_run_list_add (document->runs, report.run);
    leave_run (self, report.run);
    g_signal_emit_by_name (self, "run-changed");
  }
  if (!self->run) {
    self->run = ts_run_ref (report.run);
    ts_recipe_editor_accept_data (self->editor, self->data_edition);
    ts_run_list_add (document->runs, report.run);
  }
  if (report.found_data)
    ts_run_list_store_again (document->runs, report.run);
  ts_run_list_note_progress (document->runs, report.run);
  if (report.step)
    land (self, report.step, report.answers);
  if (report.evaluation)
    set_evaluation (self, report.evaluation, report.pictures);
  g_signal_emit_by_name (self, "changed");
}

static void
start_next (TsTransport *self)
{
  g_autofree TsRequest *next = g_steal_pointer (&self->next);

  ts_transport_request (self, *next);
}

static void
finish_order (gpointer owner, gpointer order, const GError *error)
{
  TsTransport *self = owner;
  TsDeviceChoice *devices = self->document->devices;

  ts_transport_advance (self, TS_TRANSPORT_ON_END);
  g_clear_pointer (&self->branch, ts_run_unref);
  if (ts_error_is_news (error))
    ts_transport_set_problem (self, error->message);

  /* If the device has been lost, the choice turns to the CPU, as the run does. */
  if (g_error_matches (error, TS_ERROR, TS_ERROR_DEVICE))
    ts_device_choice_request (devices, ts_device_choice_get_name (devices));

  if (self->next) {
    start_next (self);
    return;
  }
  if (error)
    self->position = self->step  ? self->step->number
                     : self->run ? ts_run_get_n_steps (self->run)
                                 : 0;
  if (self->move >= 0 && self->doing.takes_steps)
    g_signal_emit_by_name (self, "halted");
  if (!error || self->has_new_focus)
    ts_transport_refresh (self);
  g_signal_emit_by_name (self, "changed");
}

TsOrderSpec
ts_transport_specify (TsTransport *self, TsRequest request)
{
  TsDocument *document = self->document;
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (self->breakpoints, NULL);

  return (TsOrderSpec){ .kind = request.kind,
                        .project = ts_project_ref (ts_draft_get_project (document->draft)),
                        .run = self->run ? ts_run_ref (self->run) : NULL,
                        .recipe = ts_recipe_copy (ts_recipe_editor_get_recipe (self->editor)),
                        .name = ts_run_list_find_free_name (document->runs, "run"),
                        .step = request.step,
                        .takes_steps = request.takes_steps,
                        .data_hint = g_strdup (ts_run_list_get_data_hint (document->runs)),
                        .breakpoints = g_strdupv ((char **) keys),
                        .strict = self->strict,
                        .vertex = self->vertex,
                        .skips_evaluation = request.landing == TS_LAND_SAME && self->evaluation
                                            && self->evaluation->step == request.step };
}

/* False, with the problem set, if the recipe lacks something that a run needs. */
static bool
check_recipe (TsTransport *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->editor);
  const char *lack = NULL;
  g_autofree char *input = NULL;

  for (int i = MIN ((int) recipe->n_required, ts_recipe_count_inputs (recipe)); i-- > 1;)
    if (!ts_pick_is_set (&recipe->picks[ts_data_part_for_input (i, false)])) {
      g_free (input);
      input = g_strdup_printf (_ ("Choose a tensor for “%s” first."), recipe->names[i]);
    }
  if (!ts_draft_get_project (self->document->draft))
    lack = _ ("There is no project to keep a run in yet.");
  else if (!ts_pick_is_set (&recipe->picks[TS_DATA_X])
           || !ts_pick_is_set (&recipe->picks[TS_DATA_Y]))
    lack = _ ("Choose the inputs and the targets first.");
  else if (!*recipe->script)
    lack = _ ("Choose a preset, or write a model, first.");
  else
    lack = input;
  if (lack)
    ts_transport_set_problem (self, lack);
  return lack == NULL;
}

static void
start (TsTransport *self, TsRequest request)
{
  static const TsJobKind kind = { ts_order_carry_out, finish_order, ts_order_free, hear_report };

  self->doing = request;
  self->has_new_focus = false;
  if (request.kind == TS_ORDER_PLAY)
    self->vertex = -1;

  TsOrderSpec spec = ts_transport_specify (self, request);
  spec.parent = g_steal_pointer (&self->trunk);
  if (self->branch) {
    ts_run_unref (spec.run);
    spec.run = ts_run_ref (self->branch);
    spec.is_unlisted = true;
  }
  self->order = ts_order_new (self->runner, spec);
  ts_order_set_watched (self->order, self->texts);
  ts_order_set_view (self->order, get_view (self));
  ts_job_track (
      ts_jobs_start (self->document->jobs, TS_LANE_TRAINING, &kind, self, self->order, NULL),
      &self->job);
  self->data_edition = ts_recipe_editor_get_data_edition (self->editor);
  ts_transport_advance (self, request.kind == TS_ORDER_PLAY ? TS_TRANSPORT_ON_PLAY
                              : request.takes_steps         ? TS_TRANSPORT_ON_STEP
                                                            : TS_TRANSPORT_ON_REWIND);
}

void
ts_transport_request (TsTransport *self, TsRequest request)
{
  if (request.kind == TS_ORDER_SHOW)
    self->position = request.step;
  if (self->job || (!self->run && ts_recipe_editor_is_fitting (self->editor))) {
    g_free (self->next);
    self->next = g_memdup2 (&request, sizeof request);
    if (self->job)
      ts_order_hurry (self->order);
  } else if (self->run || check_recipe (self)) {
    start (self, request);
  }
  g_signal_emit_by_name (self, "changed");
}

void
ts_transport_stop (TsTransport *self)
{
  ts_job_abandon (self->job);
  ts_transport_advance (self, TS_TRANSPORT_ON_END);
  g_clear_pointer (&self->next, g_free);
  g_clear_pointer (&self->trunk, ts_run_unref);
  g_clear_pointer (&self->branch, ts_run_unref);
}

void
ts_transport_set_run (TsTransport *self, TsRun *run)
{
  ts_transport_stop (self);
  leave_run (self, run);
}

TsAnswer
ts_transport_get_answer (TsTransport *self, const char *text)
{
  TsTensor *tensor = self->step ? ts_tensor_map_lookup (self->step->tensors, text) : NULL;
  const TsAnswer *answer = self->answers ? g_hash_table_lookup (self->answers, text) : NULL;

  return answer ? *answer : (TsAnswer){ ts_tensor_is_outline (tensor) ? NULL : tensor };
}

/* Whether something has come to be looked at that the step on show does not have. */
static bool
lacks_values (TsTransport *self)
{
  const TsTrace *trace = self->step->trace;
  int vertex = trace && self->vertex < trace->n_vertices ? self->vertex : -1;

  for (char **text = self->texts; self->has_new_focus && text && *text; text++) {
    TsAnswer answer = ts_transport_get_answer (self, *text);

    if (!answer.tensor && !answer.text)
      return true;
  }
  return self->has_new_focus && vertex >= 0
         && (ts_tensor_is_outline (trace->vertices[vertex].value)
             || ts_tensor_is_outline (trace->attention[vertex]));
}

void
ts_transport_refresh (TsTransport *self)
{
  bool is_enough =
      self->step && (self->step->trace || !self->watched[true]) && !lacks_values (self);
  bool is_free = self->state == TS_TRANSPORT_IDLE || self->state == TS_TRANSPORT_EVALUATING;
  int64_t step = CLAMP (self->position, 1, ts_transport_get_last_position (self));

  if (self->run && ts_run_get_script (self->run) && !self->next && !is_enough && is_free
      && (self->watched[false] || self->watched[true]))
    ts_transport_request (
        self,
        (TsRequest){ TS_ORDER_SHOW, step, false,
                     self->step && self->step->number == step ? TS_LAND_SAME : TS_LAND_WHOLE });
}

TsRun *
ts_transport_get_run (TsTransport *self)
{
  return self->run;
}

bool
ts_transport_starts_anew (TsTransport *self)
{
  return !self->run || ts_recipe_editor_differs (self->editor, self->run);
}

TsTransportState
ts_transport_get_state (TsTransport *self)
{
  return self->state;
}

bool
ts_transport_is_playing (TsTransport *self)
{
  return self->next ? self->next->kind == TS_ORDER_PLAY
                    : self->state == TS_TRANSPORT_PLAYING || self->state == TS_TRANSPORT_PAUSING;
}

bool
ts_transport_is_busy (TsTransport *self)
{
  return self->state != TS_TRANSPORT_IDLE || ts_recipe_editor_is_fitting (self->editor);
}

int64_t
ts_transport_get_position (TsTransport *self)
{
  return self->run && ts_transport_is_playing (self) ? ts_run_get_n_steps (self->run)
                                                     : self->position;
}

int64_t
ts_transport_get_last_position (TsTransport *self)
{
  g_autofree char *failure = self->run ? ts_run_dup_failure (self->run) : NULL;

  return self->run ? MAX (1, ts_run_get_n_steps (self->run) + (failure != NULL)) : 0;
}

TsStep *
ts_transport_get_step (TsTransport *self)
{
  return self->step;
}

const TsMove *
ts_transport_get_move (TsTransport *self, int *number, int *count)
{
  if (number)
    *number = self->move + 1;
  if (count)
    *count = self->moves ? (int) self->moves->len : 0;
  return self->moves && self->move >= 0 ? &g_array_index (self->moves, TsMove, self->move) : NULL;
}

TsEvaluation *
ts_transport_get_evaluation (TsTransport *self, GPtrArray **pictures)
{
  if (pictures)
    *pictures = self->pictures;
  return self->evaluation;
}

const char *
ts_transport_get_problem (TsTransport *self)
{
  return self->problem;
}

void
ts_transport_set_watched (TsTransport *self, bool by_graph, bool watched)
{
  self->watched[by_graph] = watched;
  tell_view (self);
  ts_transport_refresh (self);
}

void
ts_transport_count_figure (TsTransport *self, bool shown)
{
  self->n_figures += shown ? 1 : -1;
  tell_view (self);
}

void
ts_transport_set_dark (TsTransport *self, bool dark)
{
  self->dark = dark;
  tell_view (self);
}

static void
on_recipe_changed (TsTransport *self)
{
  if (self->job && (!self->run || self->branch || !ts_transport_starts_anew (self)))
    ts_order_set_recipe (self->order, ts_recipe_editor_get_recipe (self->editor));

  /* What waited for a preset does not outlast it. */
  if (self->next && !self->job && ts_recipe_editor_get_preset (self->editor) < 0)
    g_clear_pointer (&self->next, g_free);
  g_signal_emit_by_name (self, "changed");
}

static void
on_model_edited (TsTransport *self)
{
  if (!self->run)
    ts_transport_set_problem (self, NULL);
}

static void
on_fitted (TsTransport *self, const char *problem)
{
  ts_transport_set_problem (self, problem);
  if (self->next && !self->job && !problem)
    start_next (self);
  else if (!self->job)
    g_clear_pointer (&self->next, g_free);
  g_signal_emit_by_name (self, "changed");
}

static void
on_runs_changed (TsTransport *self)
{
  if (self->run
      && !g_ptr_array_find (ts_run_list_get_runs (self->document->runs), self->run, NULL)) {
    ts_transport_set_run (self, NULL);
    g_signal_emit_by_name (self, "run-changed");
  }
}

static void
on_project_replaced (TsTransport *self)
{
  ts_transport_set_run (self, NULL);
  g_signal_emit_by_name (self, "run-changed");
}

static void
on_data_found (TsTransport *self)
{
  if (!self->run || self->step || self->job)
    return;

  g_autofree char *failure = ts_run_dup_failure (self->run);
  ts_transport_set_problem (self, failure);
  ts_transport_refresh (self);
  g_signal_emit_by_name (self, "changed");
}

TsTransport *
ts_transport_new (TsDocument *document, TsRecipeEditor *editor)
{
  TsTransport *self = g_object_new (TS_TYPE_TRANSPORT, NULL);
  GConnectFlags swapped = G_CONNECT_SWAPPED;

  self->document = document;
  self->editor = editor;
  g_signal_connect_object (editor, "changed", G_CALLBACK (on_recipe_changed), self, swapped);
  g_signal_connect_object (editor, "model-edited", G_CALLBACK (on_model_edited), self, swapped);
  g_signal_connect_object (editor, "fitted", G_CALLBACK (on_fitted), self, swapped);
  g_signal_connect_object (document->runs, "changed", G_CALLBACK (on_runs_changed), self, swapped);
  g_signal_connect_object (document->runs, "data-found", G_CALLBACK (on_data_found), self, swapped);
  g_signal_connect_object (document->draft, "replaced", G_CALLBACK (on_project_replaced), self,
                           swapped);
  return self;
}

static void
ts_transport_finalize (GObject *object)
{
  TsTransport *self = TS_TRANSPORT (object);

  set_step (self, NULL);
  g_clear_pointer (&self->evaluation, ts_evaluation_unref);
  g_clear_pointer (&self->pictures, g_ptr_array_unref);
  g_clear_pointer (&self->run, ts_run_unref);
  g_clear_pointer (&self->trunk, ts_run_unref);
  g_clear_pointer (&self->branch, ts_run_unref);
  g_strfreev (self->texts);
  ts_runner_unref (self->runner);
  g_hash_table_unref (self->breakpoints);
  g_free (self->next);
  g_free (self->problem);
  G_OBJECT_CLASS (ts_transport_parent_class)->finalize (object);
}

static void
announce_step (TsTransport *self)
{
  g_signal_emit_by_name (self, "step-changed");
}

static void
ts_transport_class_init (TsTransportClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_transport_finalize;
  ts_add_signals (TS_TYPE_TRANSPORT, "changed", "step-changed", "evaluation-changed", "halted");

  /* Another run has another step. */
  g_signal_new_class_handler ("run-changed", TS_TYPE_TRANSPORT, G_SIGNAL_RUN_FIRST,
                              G_CALLBACK (announce_step), NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ts_transport_init (TsTransport *self)
{
  self->runner = ts_runner_new ();
  self->breakpoints = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->move = self->vertex = -1;
}
