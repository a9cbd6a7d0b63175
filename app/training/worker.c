#include "training/worker.h"

#include "render/chart/evaluation.h"

#define SLICE_SECONDS 0.1
#define LIVE_SAMPLES 500
#define PAUSED_SAMPLES 2000
#define MOST_PRINTED 65536

/* While it plays, each kind of look at the run takes at most this share of the time. */
#define LOOKING_SHARE 0.02

struct TsWorker {
  TsReportFunc hear;
  gpointer data;
  GThreadPool *thread;
  GCancellable *cancellable;

  /* The thread's own. */
  TsOrder order;
  TsRun *run;
  TsTrainer *trainer;
  bool is_announced;

  GMutex mutex;
  TsReport report;
  guint idle;
  bool pausing, wants_trace, dark;
  TsRecipe *new_recipe;
};

#define LOCK(worker) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(worker)->mutex)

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
  TsWorker *worker = data;

  g_mutex_lock (&worker->mutex);
  TsReport report = worker->report;
  worker->report = (TsReport){ 0 };
  worker->idle = 0;
  g_mutex_unlock (&worker->mutex);

  worker->hear (&report, worker->data);
  clear_report (&report);
  return G_SOURCE_REMOVE;
}

/* Takes what `news` holds. Newer news replaces what the main loop has not yet taken. */
static void
publish (TsWorker *worker, TsReport news)
{
  LOCK (worker);
  TsReport *report = &worker->report;

  if (!report->run && worker->is_announced)
    report->run = ts_run_ref (worker->run);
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
  if (!worker->idle)
    worker->idle = g_idle_add (deliver, worker);
}

static void
hear_message (TsMessageKind kind, const char *text, gpointer data)
{
  TsWorker *worker = data;
  LOCK (worker);
  GString **lines = kind == TS_MESSAGE_PRINT ? &worker->report.printed : &worker->report.notice;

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
prepare (TsWorker *worker, GError **error)
{
  const TsOrder *order = &worker->order;
  const TsRecipe *recipe = order->recipe;
  g_autoptr (TsTensorMap) weights = NULL;

  if (worker->trainer && worker->run == order->run)
    return true;
  g_clear_pointer (&worker->trainer, ts_trainer_free);
  g_clear_pointer (&worker->run, ts_run_unref);
  worker->is_announced = order->run != NULL;

  if (order->run) {
    worker->run = ts_run_ref (order->run);
    if (!ts_project_load_run_data (order->project, order->run, NULL, worker->cancellable, error))
      return false;
  } else {
    g_autoptr (TsDataset) data =
        ts_recipe_load_data (recipe, order->project, worker->cancellable, error);
    if (!data
        || (recipe->weights
            && !(weights = ts_tensor_map_load (recipe->weights, worker->cancellable, error))))
      return false;
    worker->run = ts_run_new (order->name, recipe->file, recipe->script, data, &recipe->settings);
  }
  worker->trainer = ts_trainer_new (worker->run,
                                    &(TsTrainerOptions){ .diagnostics = true,
                                                         .weights = weights,
                                                         .listener = hear_message,
                                                         .listener_data = worker },
                                    worker->cancellable, error);
  return worker->trainer != NULL;
}

static bool
is_pausing (TsWorker *worker)
{
  LOCK (worker);
  return worker->pausing;
}

static TsInspectFlags
choose_flags (TsWorker *worker, bool needs_trace)
{
  LOCK (worker);

  return (worker->wants_trace || needs_trace ? TS_INSPECT_TRACE : 0)
         | (worker->order.strict ? TS_INSPECT_STRICT : 0);
}

static bool
show_step (TsWorker *worker, int64_t number, bool needs_trace, GError **error)
{
  TsStep *step = ts_trainer_inspect (worker->trainer, number, choose_flags (worker, needs_trace),
                                     worker->cancellable, error);

  publish (worker, (TsReport){ .step = step });
  return step != NULL;
}

/* What goes wrong here goes wrong in validation too, which reports it. */
static void
show_evaluation (TsWorker *worker, int64_t number, int64_t limit)
{
  TsEvaluation *evaluation =
      ts_trainer_evaluate (worker->trainer, number, limit, worker->cancellable, NULL);

  g_mutex_lock (&worker->mutex);
  bool dark = worker->dark;
  g_mutex_unlock (&worker->mutex);
  if (evaluation)
    publish (worker, (TsReport){ .evaluation = evaluation,
                                 .pictures = ts_picture_worst_samples (evaluation, dark) });
}

/* A new run whose first step cannot even be computed is a mistake in the script, and is dropped. */
static bool
train (TsWorker *worker, int64_t last, GError **error)
{
  int64_t next = ts_run_get_n_steps (worker->run) + 1;

  g_mutex_lock (&worker->mutex);
  g_autoptr (TsRecipe) recipe = g_steal_pointer (&worker->new_recipe);
  g_mutex_unlock (&worker->mutex);
  if (recipe)
    follow_recipe (worker->run, recipe);

  bool trained = ts_trainer_train (worker->trainer, last ?: ts_run_get_goal (worker->run),
                                   next == 1 ? 0 : SLICE_SECONDS, worker->cancellable, error)
                 && ts_check_mapped_tensors (error);
  worker->is_announced |= trained || g_error_matches (*error, TS_ERROR, TS_ERROR_NON_FINITE);
  publish (worker, (TsReport){ 0 });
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

static bool
is_due (double *due)
{
  if (now () < *due)
    return false;
  *due = now ();
  return true;
}

/* `due` holds the time at which the look began. */
static void
postpone (double *due)
{
  *due = now () + MAX (0.25, (now () - *due) / LOOKING_SHARE);
}

/* Every step is laid open before it is taken. */
static bool
play_watchfully (TsWorker *worker, GError **error)
{
  double due = 0;

  while (ts_run_get_n_steps (worker->run) < ts_run_get_goal (worker->run) && !is_pausing (worker)) {
    int64_t next = ts_run_get_n_steps (worker->run) + 1;
    g_autoptr (TsStep) step = ts_trainer_inspect (
        worker->trainer, next, choose_flags (worker, true), worker->cancellable, error);

    if (!step || !train (worker, next, error))
      return false;
    if (step->fault.message || hits_breakpoint (&worker->order, step->trace))
      break;
    if (is_due (&due)) {
      publish (worker, (TsReport){ .step = g_steal_pointer (&step) });
      postpone (&due);
    }
  }
  return true;
}

static bool
play (TsWorker *worker, GError **error)
{
  double step_due = 0, evaluation_due = 0;

  while (ts_run_get_n_steps (worker->run) < ts_run_get_goal (worker->run)) {
    int64_t next = ts_run_get_n_steps (worker->run) + 1;

    /* Pausing takes one more step, which the trainer can then show with no replay. */
    if (is_pausing (worker))
      return train (worker, next, error);
    if (next > 1 && is_due (&evaluation_due)) {
      show_evaluation (worker, next, LIVE_SAMPLES);
      postpone (&evaluation_due);
    }
    if (next > 1 && is_due (&step_due)) {
      show_step (worker, next, false, NULL);
      postpone (&step_due);
    }
    if (!train (worker, 0, error))
      return false;
  }
  return true;
}

static int64_t
find_end_of_epoch (TsWorker *worker, int64_t after)
{
  g_autoptr (TsDataset) data = ts_run_dup_dataset (worker->run);
  int64_t length =
      ts_dataset_count_epoch_steps (data, ts_run_get_settings (worker->run, after + 1).batch);

  return (after / length + 1) * length;
}

static bool
export_weights (TsWorker *worker, GError **error)
{
  g_autoptr (TsTensorMap) weights =
      ts_trainer_dup_weights (worker->trainer, worker->order.step, worker->cancellable, error);

  return weights && ts_tensor_map_save (weights, worker->order.path, worker->cancellable, error);
}

/* Returns the step to show. */
static int64_t
advance (TsWorker *worker, GError **error)
{
  const TsOrder *order = &worker->order;
  int64_t last =
      order->kind == TS_ORDER_EPOCH ? find_end_of_epoch (worker, order->step) : order->step;

  if (order->kind != TS_ORDER_PLAY
      && (!order->takes_steps || last <= ts_run_get_n_steps (worker->run)))
    return last;

  follow_recipe (worker->run, order->recipe);
  if (order->kind == TS_ORDER_PLAY)
    (order->strict || order->breakpoints[0] ? play_watchfully : play) (worker, error);
  while (order->kind != TS_ORDER_PLAY && ts_run_get_n_steps (worker->run) < last
         && train (worker, last, error) && !is_pausing (worker))
    continue;
  return ts_run_get_n_steps (worker->run) + g_error_matches (*error, TS_ERROR, TS_ERROR_NON_FINITE);
}

static void
carry_out (TsWorker *worker, GError **error)
{
  const TsOrder *order = &worker->order;

  if (!prepare (worker, error))
    return;
  if (order->kind == TS_ORDER_EXPORT) {
    export_weights (worker, error);
    return;
  }

  int64_t number = advance (worker, error);
  bool needs_trace = number > ts_run_get_n_steps (worker->run)
                     || (order->kind == TS_ORDER_PLAY && (order->strict || order->breakpoints[0]));
  if (number == 0 || !worker->is_announced
      || !show_step (worker, number, needs_trace, *error ? NULL : error))
    return;
  if (order->kind == TS_ORDER_PLAY || !is_pausing (worker))
    show_evaluation (worker, number, PAUSED_SAMPLES);
  if (order->kind == TS_ORDER_PLAY && !*error)
    ts_trainer_checkpoint (worker->trainer, worker->cancellable, NULL);
}

static void
work (gpointer data, gpointer unused)
{
  TsWorker *worker = data;
  TsOrder *order = &worker->order;
  GError *error = NULL;

  carry_out (worker, &error);
  ts_project_unref (order->project);
  g_clear_pointer (&order->run, ts_run_unref);
  ts_recipe_free (order->recipe);
  g_free (order->name);
  g_free (order->path);
  g_strfreev (order->breakpoints);
  publish (worker, (TsReport){ .done = true, .error = error });
}

TsWorker *
ts_worker_new (TsReportFunc hear, gpointer data)
{
  TsWorker *worker = g_new0 (TsWorker, 1);

  worker->hear = hear;
  worker->data = data;
  worker->thread = g_thread_pool_new (work, NULL, 1, TRUE, NULL);
  g_mutex_init (&worker->mutex);
  return worker;
}

void
ts_worker_free (TsWorker *worker)
{
  ts_worker_cancel (worker);
  g_thread_pool_free (worker->thread, FALSE, TRUE);
  g_clear_handle_id (&worker->idle, g_source_remove);
  clear_report (&worker->report);
  g_clear_pointer (&worker->trainer, ts_trainer_free);
  g_clear_pointer (&worker->run, ts_run_unref);
  g_clear_pointer (&worker->new_recipe, ts_recipe_free);
  g_clear_object (&worker->cancellable);
  g_mutex_clear (&worker->mutex);
  g_free (worker);
}

void
ts_worker_start (TsWorker *worker, TsOrder order)
{
  LOCK (worker);

  g_clear_object (&worker->cancellable);
  g_clear_pointer (&worker->new_recipe, ts_recipe_free);
  worker->cancellable = g_cancellable_new ();
  worker->pausing = false;
  worker->order = order;
  g_thread_pool_push (worker->thread, worker, NULL);
}

void
ts_worker_pause (TsWorker *worker)
{
  LOCK (worker);
  worker->pausing = true;
}

void
ts_worker_cancel (TsWorker *worker)
{
  g_cancellable_cancel (worker->cancellable);
}

void
ts_worker_set_recipe (TsWorker *worker, const TsRecipe *recipe)
{
  LOCK (worker);

  g_clear_pointer (&worker->new_recipe, ts_recipe_free);
  worker->new_recipe = ts_recipe_copy (recipe);
}

void
ts_worker_set_view (TsWorker *worker, bool wants_trace, bool dark)
{
  LOCK (worker);

  worker->wants_trace = wants_trace;
  worker->dark = dark;
}
