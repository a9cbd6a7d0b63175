#include "training/runner.h"

#include "render/chart/evaluation.h"

#define SLICE_SECONDS 0.1
#define LIVE_BATCHES 4
#define PAUSED_BATCHES 16
#define MOST_PRINTED 65536

/* While it plays, each kind of look at the run takes at most this share of the time. */
#define LOOKING_SHARE 0.01

struct TsRunner {
  TsReportFunc hear;
  gpointer data;
  GThreadPool *thread;
  GCancellable *cancellable;
  GCancellable *evaluating; /* cancelled too when another order waits */

  /* The thread's own. */
  TsOrder order;
  TsRun *run;
  TsTrainer *trainer;
  bool is_announced;

  GMutex mutex;
  TsReport report;
  guint idle;
  bool pausing;
  TsRunnerView view;
  TsRecipe *new_recipe;
};

#define LOCK(runner) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(runner)->mutex)

char *
ts_vertex_dup_key (const TsVertex *v)
{
  if (v->kind != TS_VERTEX_OPERATION || !v->site)
    return g_strdup (v->name ?: "");
  return g_strdup_printf ("%s:%d:%d:%s", v->site->call, v->site->line, v->site->column,
                          v->operation);
}

static void
clear_report (TsReport *report)
{
  g_clear_pointer (&report->run, ts_run_unref);
  g_clear_pointer (&report->step, ts_step_unref);
  g_clear_pointer (&report->evaluation, ts_evaluation_unref);
  g_clear_pointer (&report->pictures, g_ptr_array_unref);
  if (report->printed)
    g_string_free (report->printed, TRUE);
  if (report->notice)
    g_string_free (report->notice, TRUE);
  g_clear_error (&report->error);
}

static gboolean
deliver (gpointer data)
{
  TsRunner *runner = data;

  g_mutex_lock (&runner->mutex);
  TsReport report = runner->report;
  runner->report = (TsReport){ 0 };
  runner->idle = 0;
  g_mutex_unlock (&runner->mutex);

  runner->hear (&report, runner->data);
  clear_report (&report);
  return G_SOURCE_REMOVE;
}

/* Takes what `news` holds. Newer news replaces what the main loop has not yet taken. */
static void
publish (TsRunner *runner, TsReport news)
{
  LOCK (runner);
  TsReport *report = &runner->report;

  if (!report->run && runner->is_announced)
    report->run = ts_run_ref (runner->run);
  if (news.step) {
    g_clear_pointer (&report->step, ts_step_unref);
    report->step = news.step;
  }
  if (news.evaluation) {
    g_clear_pointer (&report->evaluation, ts_evaluation_unref);
    g_clear_pointer (&report->pictures, g_ptr_array_unref);
    report->evaluation = news.evaluation;
    report->pictures = news.pictures;
  }
  report->done = news.done;
  report->error = news.error;
  if (!runner->idle)
    runner->idle = g_idle_add (deliver, runner);
}

static void
hear_message (TsMessageKind kind, const char *text, gpointer data)
{
  TsRunner *runner = data;
  LOCK (runner);
  GString **lines = kind == TS_MESSAGE_PRINT ? &runner->report.printed : &runner->report.notice;

  *lines = *lines ?: g_string_new (NULL);
  if ((*lines)->len < MOST_PRINTED)
    g_string_append_printf (*lines, "%s%s", (*lines)->len ? "\n" : "", text);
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
prepare (TsRunner *runner, GError **error)
{
  const TsOrder *order = &runner->order;
  const TsRecipe *recipe = order->recipe;
  g_autoptr (TsTensorMap) weights = NULL;

  if (runner->trainer && runner->run == order->run)
    return true;
  g_clear_pointer (&runner->trainer, ts_trainer_free);
  g_clear_pointer (&runner->run, ts_run_unref);
  runner->is_announced = order->run != NULL;

  if (order->run) {
    runner->run = ts_run_ref (order->run);
    if (!ts_project_load_run_data (order->project, order->run, NULL, runner->cancellable, error))
      return false;
  } else {
    g_autoptr (TsDataset) data =
        ts_recipe_load_data (recipe, order->project, runner->cancellable, error);
    if (!data
        || (recipe->weights
            && !(weights = ts_tensor_map_load (recipe->weights, runner->cancellable, error))))
      return false;
    runner->run = ts_run_new (order->name, recipe->file, recipe->script, data, &recipe->settings);
  }
  runner->trainer = ts_trainer_new (runner->run,
                                    &(TsTrainerOptions){ .diagnostics = true,
                                                         .weights = weights,
                                                         .listener = hear_message,
                                                         .listener_data = runner },
                                    runner->cancellable, error);
  return runner->trainer != NULL;
}

static bool
is_pausing (TsRunner *runner)
{
  LOCK (runner);
  return runner->pausing;
}

static TsRunnerView
get_view (TsRunner *runner)
{
  LOCK (runner);
  return runner->view;
}

static TsInspectFlags
choose_flags (TsRunner *runner, bool needs_trace)
{
  return (get_view (runner).wants_trace || needs_trace ? TS_INSPECT_TRACE : 0)
         | (runner->order.strict ? TS_INSPECT_STRICT : 0);
}

static bool
show_step (TsRunner *runner, int64_t number, bool needs_trace, GError **error)
{
  TsStep *step = ts_trainer_inspect (runner->trainer, number, choose_flags (runner, needs_trace),
                                     runner->cancellable, error);

  publish (runner, (TsReport){ .step = step });
  return step != NULL;
}

/* What goes wrong here goes wrong in validation too, which reports it. */
static void
show_evaluation (TsRunner *runner, int64_t number, int n_batches)
{
  int64_t limit = n_batches * ts_run_get_settings (runner->run, number).batch;
  TsEvaluation *evaluation =
      ts_trainer_evaluate (runner->trainer, number, limit, runner->evaluating, NULL);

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

  g_mutex_lock (&runner->mutex);
  g_autoptr (TsRecipe) recipe = g_steal_pointer (&runner->new_recipe);
  g_mutex_unlock (&runner->mutex);
  if (recipe)
    follow_recipe (runner->run, recipe);

  bool trained = ts_trainer_train (runner->trainer, last ?: ts_run_get_goal (runner->run),
                                   next == 1 ? 0 : SLICE_SECONDS, runner->cancellable, error)
                 && ts_check_mapped_tensors (error);
  runner->is_announced |= trained || g_error_matches (*error, TS_ERROR, TS_ERROR_NON_FINITE);
  publish (runner, (TsReport){ 0 });
  return trained;
}

static bool
hits_breakpoint (const TsOrder *order, const TsTrace *trace)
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
    g_autoptr (TsStep) step = ts_trainer_inspect (
        runner->trainer, next, choose_flags (runner, true), runner->cancellable, error);

    if (!step || !train (runner, next, error))
      return false;
    if (step->fault.message || hits_breakpoint (&runner->order, step->trace))
      break;
    if (is_due (&due)) {
      publish (runner, (TsReport){ .step = g_steal_pointer (&step) });
      postpone (&due);
    }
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
  g_autoptr (TsDataset) data = ts_run_dup_dataset (runner->run);
  int64_t length =
      ts_dataset_count_epoch_steps (data, ts_run_get_settings (runner->run, after + 1).batch);

  return (after / length + 1) * length;
}

static bool
export_weights (TsRunner *runner, GError **error)
{
  g_autoptr (TsTensorMap) weights =
      ts_trainer_dup_weights (runner->trainer, runner->order.step, runner->cancellable, error);

  return weights && ts_tensor_map_save (weights, runner->order.path, runner->cancellable, error);
}

/* Returns the step to show. */
static int64_t
advance (TsRunner *runner, GError **error)
{
  const TsOrder *order = &runner->order;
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
  const TsOrder *order = &runner->order;

  if (!prepare (runner, error))
    return;
  if (order->kind == TS_ORDER_EXPORT) {
    export_weights (runner, error);
    return;
  }

  int64_t number = advance (runner, error);
  bool needs_trace = number > ts_run_get_n_steps (runner->run)
                     || (order->kind == TS_ORDER_PLAY && (order->strict || order->breakpoints[0]));
  if (number == 0 || !runner->is_announced
      || !show_step (runner, number, needs_trace, *error ? NULL : error))
    return;
  show_evaluation (runner, number, PAUSED_BATCHES);
  if (order->kind == TS_ORDER_PLAY && !*error)
    ts_trainer_checkpoint (runner->trainer, runner->cancellable, NULL);
}

static void
work (gpointer data, gpointer unused)
{
  TsRunner *runner = data;
  TsOrder *order = &runner->order;
  GError *error = NULL;

  carry_out (runner, &error);
  ts_project_unref (order->project);
  g_clear_pointer (&order->run, ts_run_unref);
  ts_recipe_free (order->recipe);
  g_free (order->name);
  g_free (order->path);
  g_strfreev (order->breakpoints);
  publish (runner, (TsReport){ .done = true, .error = error });
}

TsRunner *
ts_runner_new (TsReportFunc hear, gpointer data)
{
  TsRunner *runner = g_new0 (TsRunner, 1);

  runner->hear = hear;
  runner->data = data;
  runner->thread = g_thread_pool_new (work, NULL, 1, TRUE, NULL);
  g_mutex_init (&runner->mutex);
  return runner;
}

void
ts_runner_free (TsRunner *runner)
{
  ts_runner_cancel (runner);
  g_thread_pool_free (runner->thread, FALSE, TRUE);
  g_clear_handle_id (&runner->idle, g_source_remove);
  clear_report (&runner->report);
  g_clear_pointer (&runner->trainer, ts_trainer_free);
  g_clear_pointer (&runner->run, ts_run_unref);
  g_clear_pointer (&runner->new_recipe, ts_recipe_free);
  g_clear_object (&runner->cancellable);
  g_clear_object (&runner->evaluating);
  g_mutex_clear (&runner->mutex);
  g_free (runner);
}

void
ts_runner_start (TsRunner *runner, TsOrder order)
{
  LOCK (runner);

  g_clear_object (&runner->cancellable);
  g_clear_pointer (&runner->new_recipe, ts_recipe_free);
  g_clear_object (&runner->evaluating);
  runner->cancellable = g_cancellable_new ();
  runner->evaluating = g_cancellable_new ();
  runner->pausing = false;
  runner->order = order;
  g_thread_pool_push (runner->thread, runner, NULL);
}

void
ts_runner_pause (TsRunner *runner)
{
  LOCK (runner);
  runner->pausing = true;
}

void
ts_runner_hurry (TsRunner *runner)
{
  ts_runner_pause (runner);
  g_cancellable_cancel (runner->evaluating);
}

void
ts_runner_cancel (TsRunner *runner)
{
  g_cancellable_cancel (runner->evaluating);
  g_cancellable_cancel (runner->cancellable);
}

void
ts_runner_set_recipe (TsRunner *runner, const TsRecipe *recipe)
{
  LOCK (runner);

  g_clear_pointer (&runner->new_recipe, ts_recipe_free);
  runner->new_recipe = ts_recipe_copy (recipe);
}

void
ts_runner_set_view (TsRunner *runner, TsRunnerView view)
{
  LOCK (runner);

  runner->view = view;
}
