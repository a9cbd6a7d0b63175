#include "training/runner.h"

#include "render/chart/evaluation.h"
#include "training/breakpoints.h"
#include "training/order-private.h"

#define SLICE_SECONDS 0.1
#define LIVE_BATCHES 4
#define PAUSED_BATCHES 16
#define PAUSED_SECONDS 4 /* a slow model is evaluated on fewer batches, to take about this long */

/* While it plays, each kind of look at the run takes at most this share of the time. */
#define LOOKING_SHARE 0.01

struct TsRunner {
  GAsyncQueue *turn; /* holds one token while nobody uses the rest */
  TsRun *run;
  TsTrainer *trainer;
  bool is_announced; /* the run is known to the document, or fit to be */
  TsOrder *order;    /* the one under way */
};

static void
publish (TsRunner *runner, TsReport news)
{
  ts_order_publish (runner->order, runner->is_announced ? runner->run : NULL, news);
}

static void
hear_message (TsMessageKind kind, const char *text, gpointer runner)
{
  ts_order_add_message (((TsRunner *) runner)->order, kind, text);
}

/* The goal is the next multiple of the recipe's steps, so that Play always has some to take. */
static void
follow_recipe (TsRun *run, const TsRecipe *recipe)
{
  int64_t n_steps = ts_run_get_n_steps (run), goal = (n_steps / recipe->steps + 1) * recipe->steps;
  TsSettings before = ts_run_get_settings (run, n_steps + 1), settings = recipe->settings;

  settings.horizon = settings.schedule == TS_SCHEDULE_CONSTANT                   ? 0
                     : before.horizon > n_steps && goal == ts_run_get_goal (run) ? before.horizon
                                                                                 : goal;
  ts_run_set_goal (run, goal);
  ts_run_change_settings (run, &settings);
}

static bool
load_data (TsRunner *runner, GError **error)
{
  const TsOrderSpec *order = &runner->order->spec;
  GCancellable *cancellable = runner->order->cancellable;

  if (ts_project_load_run_data (order->project, order->run, NULL, cancellable, error))
    return true;
  if (!order->data_hint)
    return false;
  g_clear_error (error);

  bool found =
      ts_project_find_run_data (order->project, order->run, order->data_hint, cancellable, error);
  publish (runner, (TsReport){ .found_data = found });
  return found;
}

/* What fails here is tried again, and reported, when the document stores its runs. */
static void
store_checkpoint (TsRun *run, gpointer data)
{
  TsRunner *runner = data;

  if (runner->is_announced && !g_cancellable_is_cancelled (runner->order->cancellable))
    ts_project_put_run (runner->order->spec.project, run, NULL, NULL);
}

static bool
turn_to_branch (TsRunner *runner, GError **error)
{
  const TsOrderSpec *order = &runner->order->spec;

  runner->is_announced = false;
  ts_run_unref (runner->run);
  runner->run = ts_run_ref (order->run);
  if (!load_data (runner, error)
      || !ts_trainer_turn_to_branch (runner->trainer, order->run, runner->order->cancellable,
                                     error))
    g_clear_pointer (&runner->trainer, ts_trainer_free);
  runner->is_announced = !order->is_unlisted;
  return runner->trainer != NULL;
}

static bool
prepare (TsRunner *runner, GError **error)
{
  const TsOrderSpec *order = &runner->order->spec;
  const TsRecipe *recipe = order->recipe;
  g_autoptr (TsTensorMap) weights = NULL;

  if (runner->trainer && runner->run == order->run)
    return true;
  if (runner->trainer && runner->run == order->parent)
    return turn_to_branch (runner, error);
  g_clear_pointer (&runner->trainer, ts_trainer_free);
  g_clear_pointer (&runner->run, ts_run_unref);
  runner->is_announced = order->run && !order->is_unlisted;

  if (order->run) {
    runner->run = ts_run_ref (order->run);
    if (!load_data (runner, error))
      return false;
  } else {
    g_autoptr (TsDataset) data =
        ts_recipe_load_data (recipe, order->project, runner->order->cancellable, error);
    if (!data || !(weights = ts_recipe_load_weights (recipe, runner->order->cancellable, error)))
      return false;
    if (!recipe->weights && ts_tensor_map_get_size (weights) == 0)
      g_clear_pointer (&weights, ts_tensor_map_unref);
    if (ts_dataset_get_notice (data))
      hear_message (TS_MESSAGE_NOTICE, ts_dataset_get_notice (data), runner);
    runner->run = ts_run_new (order->name, recipe->file, recipe->script, data, &recipe->settings);
  }

  /* Another run's weights may be those of the script before an edit. */
  runner->trainer = (recipe && recipe->weights ? ts_trainer_new : ts_trainer_new_lenient) (
      runner->run,
      &(TsTrainerOptions){ .diagnostics = true,
                           .weights = weights,
                           .listener = hear_message,
                           .listener_data = runner },
      runner->order->cancellable, error);
  if (runner->trainer)
    ts_trainer_set_store (runner->trainer, store_checkpoint, runner);
  return runner->trainer != NULL;
}

static bool
is_pausing (TsRunner *runner)
{
  LOCK (runner->order);
  return runner->order->pausing;
}

static TsRunnerView
get_view (TsRunner *runner)
{
  LOCK (runner->order);
  return runner->order->view;
}

static TsInspectFlags
choose_flags (TsRunner *runner, bool needs_trace)
{
  return (get_view (runner).wants_trace || needs_trace ? TS_INSPECT_TRACE : 0)
         | (runner->order->spec.strict ? TS_INSPECT_STRICT : 0);
}

static GStrv
dup_watched (TsRunner *runner)
{
  LOCK (runner->order);
  return g_strdupv (runner->order->watched);
}

static TsStep *
inspect (TsRunner *runner, int64_t number, bool needs_trace, GError **error)
{
  g_auto (GStrv) watched = dup_watched (runner);
  TsFocus focus = { TS_USUAL_ROOM, (const char *const *) watched, runner->order->spec.vertex };

  return ts_trainer_inspect_within (runner->trainer, number, choose_flags (runner, needs_trace),
                                    &focus, runner->order->cancellable, error);
}

/* Takes the step. */
static void
publish_step (TsRunner *runner, TsStep *step)
{
  g_auto (GStrv) watched = dup_watched (runner);
  GHashTable *answers = ts_answers_new ();

  ts_answers_find (answers, runner->trainer, step, watched, runner->order->cancellable, NULL);
  publish (runner, (TsReport){ .step = step, .answers = answers });
}

static bool
show_step (TsRunner *runner, int64_t number, bool needs_trace, GError **error)
{
  TsStep *step = inspect (runner, number, needs_trace, error);

  if (step)
    publish_step (runner, step);
  return step != NULL;
}

/* What goes wrong here goes wrong in validation too, which reports it. */
static void
show_evaluation (TsRunner *runner, int64_t number, int n_batches)
{
  int64_t limit = n_batches * ts_run_get_settings (runner->run, number).batch;
  TsEvaluation *evaluation =
      ts_trainer_evaluate (runner->trainer, number, limit, runner->order->evaluating, NULL);

  bool dark = get_view (runner).dark;
  if (evaluation)
    publish (runner, (TsReport){ .evaluation = evaluation,
                                 .pictures = ts_picture_worst_samples (evaluation, dark) });
}

/* A new run whose first step cannot even be computed is a mistake in the script, and is dropped. */
static bool
train (TsRunner *runner, int64_t last, GError **error)
{
  int64_t next = ts_run_get_n_steps (runner->run) + 1;

  g_mutex_lock (&runner->order->mutex);
  g_autoptr (TsRecipe) recipe = g_steal_pointer (&runner->order->new_recipe);
  g_mutex_unlock (&runner->order->mutex);
  if (recipe)
    follow_recipe (runner->run, recipe);

  bool trained =
      ts_trainer_train (runner->trainer, last ?: ts_run_get_goal (runner->run),
                        next == 1 ? 0 : SLICE_SECONDS, runner->order->cancellable, error);
  runner->is_announced |= trained || g_error_matches (*error, TS_ERROR, TS_ERROR_NON_FINITE);
  publish (runner, (TsReport){ 0 });
  return trained;
}

static bool
hits_breakpoint (const TsOrderSpec *order, const TsTrace *trace)
{
  for (int i = 0; i < trace->n_vertices; i++) {
    g_autofree char *key = ts_vertex_dup_key (&trace->vertices[i]);
    if (g_strv_contains ((const char *const *) order->breakpoints, key))
      return true;
  }
  return false;
}

static double
now (void)
{
  return (double) g_get_monotonic_time () / G_USEC_PER_SEC;
}

typedef struct {
  double due, began, cost;
} Look;

static bool
is_due (Look *look)
{
  look->began = now ();
  return look->began >= look->due;
}

/* By the lesser of the last two costs, so that one slow look does not freeze the picture. */
static void
postpone (Look *look)
{
  double cost = now () - look->began;

  look->due = now () + MAX (0.25, MIN (cost, look->cost) / LOOKING_SHARE);
  look->cost = cost;
}

/* Every step is laid open before it is taken. */
static bool
play_watchfully (TsRunner *runner, GError **error)
{
  Look due = { 0 };

  while (ts_run_get_n_steps (runner->run) < ts_run_get_goal (runner->run) && !is_pausing (runner)) {
    int64_t next = ts_run_get_n_steps (runner->run) + 1;
    g_autoptr (TsStep) step = inspect (runner, next, true, error);

    if (!step)
      return false;

    bool halts = step->fault.message || hits_breakpoint (&runner->order->spec, step->trace);
    if (!halts && runner->is_announced && is_due (&due)) {
      publish_step (runner, g_steal_pointer (&step));
      postpone (&due);
    }
    if (!train (runner, next, error))
      return false;
    if (halts)
      break;
  }
  return true;
}

static bool
play (TsRunner *runner, GError **error)
{
  Look step_due = { 0 }, evaluation_due = { 0 };

  while (ts_run_get_n_steps (runner->run) < ts_run_get_goal (runner->run)) {
    int64_t next = ts_run_get_n_steps (runner->run) + 1;

    /* Pausing takes one more step, which the trainer can then show with no replay. */
    if (is_pausing (runner))
      return train (runner, next, error);
    /* The first evaluation says which figures there are to show. */
    if (next > 1 && (evaluation_due.due == 0 || get_view (runner).wants_evaluation)
        && is_due (&evaluation_due)) {
      show_evaluation (runner, next, LIVE_BATCHES);
      postpone (&evaluation_due);
    }
    if (next > 1 && is_due (&step_due)) {
      show_step (runner, next, false, NULL);
      postpone (&step_due);
    }
    if (!train (runner, 0, error))
      return false;
  }
  return true;
}

static int64_t
find_end_of_epoch (TsRunner *runner, int64_t after)
{
  int64_t length =
      ts_run_count_epoch_steps (runner->run, ts_run_get_settings (runner->run, after + 1).batch);

  return (after / length + 1) * length;
}

static bool
export_weights (TsRunner *runner, GError **error)
{
  g_autoptr (TsTensorMap) weights = ts_trainer_dup_weights (
      runner->trainer, runner->order->spec.step, runner->order->cancellable, error);

  return weights
         && ts_tensor_map_save (weights, runner->order->spec.path, runner->order->cancellable,
                                error);
}

static bool
export_step (TsRunner *runner, GError **error)
{
  const TsOrder *order = runner->order;
  g_autoptr (TsStep) step =
      ts_trainer_inspect (runner->trainer, order->spec.step, 0, order->cancellable, error);

  return step && ts_tensor_map_save (step->tensors, order->spec.path, order->cancellable, error);
}

/* Returns the step to show. */
static int64_t
advance (TsRunner *runner, GError **error)
{
  const TsOrderSpec *order = &runner->order->spec;
  int64_t last =
      order->kind == TS_ORDER_EPOCH ? find_end_of_epoch (runner, order->step) : order->step;

  if (order->kind != TS_ORDER_PLAY
      && (!order->takes_steps || last <= ts_run_get_n_steps (runner->run)))
    return last;

  follow_recipe (runner->run, order->recipe);
  if (order->kind == TS_ORDER_PLAY)
    (order->strict || order->breakpoints[0] ? play_watchfully : play) (runner, error);
  while (order->kind != TS_ORDER_PLAY && ts_run_get_n_steps (runner->run) < last
         && train (runner, last, error) && !is_pausing (runner))
    continue;
  return ts_run_get_n_steps (runner->run) + g_error_matches (*error, TS_ERROR, TS_ERROR_NON_FINITE);
}

static void
carry_out (TsRunner *runner, GError **error)
{
  const TsOrderSpec *order = &runner->order->spec;

  if (!prepare (runner, error))
    return;
  if (order->kind == TS_ORDER_EXPORT || order->kind == TS_ORDER_EXPORT_STEP) {
    (order->kind == TS_ORDER_EXPORT ? export_weights : export_step) (runner, error);
    return;
  }

  int64_t number = advance (runner, error);
  bool needs_trace = number > ts_run_get_n_steps (runner->run)
                     || (order->kind == TS_ORDER_PLAY && (order->strict || order->breakpoints[0]));
  if (number == 0 || !runner->is_announced)
    return;

  /* First, so that the model is left at the step on show. */
  if (order->kind == TS_ORDER_PLAY && !*error)
    ts_trainer_checkpoint (runner->trainer, runner->order->cancellable, NULL);

  double start = now ();
  if (show_step (runner, number, needs_trace, *error ? NULL : error) && !order->skips_evaluation)
    show_evaluation (runner, number,
                     (int) CLAMP (2 * PAUSED_SECONDS / (now () - start), 1, PAUSED_BATCHES));
}

static bool
take_turn (TsRunner *runner, TsOrder *order, GError **error)
{
  while (!g_async_queue_timeout_pop (runner->turn, G_USEC_PER_SEC / 20))
    if (g_cancellable_set_error_if_cancelled (order->cancellable, error))
      return false;
  runner->order = order;
  return true;
}

static void
end_turn (TsRunner *runner)
{
  runner->order = NULL;
  g_async_queue_push (runner->turn, runner);
}

bool
ts_runner_ask (TsRunner *runner, TsProject *project, TsRun *run, int64_t step, TsQuestion *question,
               const TsAsker *asker, GCancellable *cancellable, GError **error)
{
  g_autofree TsOrder *order = g_new (TsOrder, 1);

  *order = (TsOrder){ runner, { .project = project, .run = run }, cancellable };
  if (!take_turn (runner, order, error))
    return false;
  g_mutex_init (&order->mutex);

  bool is_asked = prepare (runner, error)
                  && ts_trainer_ask (runner->trainer, step, question, 1, asker, cancellable, error);
  end_turn (runner);
  ts_report_clear (&order->report);
  g_mutex_clear (&order->mutex);
  return is_asked;
}

static void
cancel_evaluation (GCancellable *cancellable, gpointer evaluating)
{
  g_cancellable_cancel (evaluating);
}

bool
ts_order_carry_out (gpointer data, const TsMonitor *monitor, GError **error)
{
  TsOrder *order = data;
  gulong handler = g_cancellable_connect (monitor->cancellable, G_CALLBACK (cancel_evaluation),
                                          order->evaluating, NULL);

  order->cancellable = monitor->cancellable;
  if (take_turn (order->runner, order, error)) {
    carry_out (order->runner, error);
    publish (order->runner, (TsReport){ 0 });
    end_turn (order->runner);
  }
  g_cancellable_disconnect (monitor->cancellable, handler);
  return *error == NULL;
}

TsRunner *
ts_runner_new (void)
{
  TsRunner *runner = g_rc_box_new0 (TsRunner);

  runner->turn = g_async_queue_new ();
  end_turn (runner);
  return runner;
}

TsRunner *
ts_runner_ref (TsRunner *runner)
{
  return g_rc_box_acquire (runner);
}

static void
clear_runner (gpointer data)
{
  TsRunner *runner = data;

  g_async_queue_unref (runner->turn);
  g_clear_pointer (&runner->trainer, ts_trainer_free);
  g_clear_pointer (&runner->run, ts_run_unref);
}

void
ts_runner_unref (TsRunner *runner)
{
  g_rc_box_release_full (runner, clear_runner);
}

TsOrder *
ts_order_new (TsRunner *runner, TsOrderSpec spec)
{
  TsOrder *order = g_new (TsOrder, 1);

  *order = (TsOrder){ g_rc_box_acquire (runner), spec, .evaluating = g_cancellable_new () };
  g_mutex_init (&order->mutex);
  return order;
}

void
ts_order_free (gpointer data)
{
  TsOrder *order = data;

  ts_report_clear (&order->report);
  g_clear_pointer (&order->new_recipe, ts_recipe_free);
  g_object_unref (order->evaluating);
  g_mutex_clear (&order->mutex);
  ts_runner_unref (order->runner);
  g_clear_pointer (&order->spec.run, ts_run_unref);
  g_clear_pointer (&order->spec.parent, ts_run_unref);
  g_strfreev (order->watched);
  ts_project_unref (order->spec.project);
  ts_recipe_free (order->spec.recipe);
  g_free (order->spec.name);
  g_free (order->spec.path);
  g_free (order->spec.data_hint);
  g_strfreev (order->spec.breakpoints);
  g_free (order);
}
