#include "config.h"

#include "training/queue.h"

#include "common/signals.h"

#include <glib/gi18n.h>

#define SLICE_SECONDS 0.2

/* What lasts from one slice to the next. Counted, and touched only on the lane. */
typedef struct {
  TsRun *run;
  TsTrainer *trainer;
} Bench;

struct _TsQueue {
  GObject parent;
  TsDocument *document;
  Bench *bench;
  TsJob *slice;
  bool is_running;
  guint n_done, n_failed; /* since it was last empty */
};

G_DEFINE_FINAL_TYPE (TsQueue, ts_queue, G_TYPE_OBJECT)

static void
clear_bench (gpointer data)
{
  Bench *bench = data;

  g_clear_pointer (&bench->trainer, ts_trainer_free);
  g_clear_pointer (&bench->run, ts_run_unref);
}

typedef struct {
  Bench *bench;
  TsProject *project;
  TsRun *run;
} Slice;

/* The run before most likely had the same data. */
static bool
take_up (const Slice *slice, GCancellable *cancellable, GError **error)
{
  Bench *bench = slice->bench;
  g_autoptr (TsDataset) own = ts_run_dup_dataset (slice->run);
  g_autoptr (TsDataset) known = !own && bench->run ? ts_run_dup_dataset (bench->run) : NULL;

  clear_bench (bench);
  bench->run = ts_run_ref (slice->run);
  if (known)
    ts_run_set_dataset (slice->run, known, NULL);
  return ts_project_load_run_data (slice->project, slice->run, NULL, cancellable, error)
         && (bench->trainer = ts_trainer_new (
                 slice->run, &(TsTrainerOptions){ .diagnostics = true, .unattended = true },
                 cancellable, error));
}

static bool
train_slice (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Slice *slice = data;
  Bench *bench = slice->bench;
  int64_t goal = ts_run_get_goal (slice->run);

  if (((bench->trainer && bench->run == slice->run) || take_up (slice, monitor->cancellable, error))
      && ts_trainer_train (bench->trainer, goal, SLICE_SECONDS, monitor->cancellable, error)
      && (ts_run_get_n_steps (slice->run) < goal
          || ts_trainer_checkpoint (bench->trainer, monitor->cancellable, error))
      && ts_run_get_n_steps (slice->run) < goal)
    return true;
  g_clear_pointer (&bench->trainer, ts_trainer_free);
  return *error == NULL;
}

static void
free_slice (gpointer data)
{
  Slice *slice = data;

  g_atomic_rc_box_release_full (slice->bench, clear_bench);
  ts_project_unref (slice->project);
  ts_run_unref (slice->run);
  g_free (slice);
}

static void go_on (TsQueue *self);

static void
finish_slice (gpointer owner, gpointer data, const GError *error)
{
  TsQueue *self = owner;
  TsRun *run = ((Slice *) data)->run;
  bool has_failed = ts_error_is_news (error);
  bool is_done = has_failed || ts_run_get_n_steps (run) >= ts_run_get_goal (run);

  if (has_failed)
    ts_run_set_failure (run, error->message);
  if (is_done)
    ts_run_set_queued (run, false);
  self->n_done += is_done;
  self->n_failed += has_failed;
  ts_run_list_note_progress (self->document->runs, run);
  if (has_failed && self->n_failed == self->n_done && !ts_queue_get_next (self, NULL))
    ts_messages_report (self->document->messages, error); /* most likely, it is what ended all */
  go_on (self);
  if (is_done)
    g_signal_emit_by_name (self, "run-done");
}

static void
tell_end (TsQueue *self)
{
  TsMessages *messages = self->document->messages;

  if (self->n_failed > 0)
    ts_messages_toast (messages, _ ("The sweep is over: %u of %u runs failed"), self->n_failed,
                       self->n_done);
  else if (self->n_done > 0)
    ts_messages_toast (messages, "%s", _ ("The sweep is done"));
  self->n_done = self->n_failed = 0;
}

static void
go_on (TsQueue *self)
{
  static const TsJobKind kind = { train_slice, finish_slice, free_slice };
  TsRun *run = ts_queue_get_next (self, NULL);

  if (!run && self->is_running)
    tell_end (self);
  self->is_running &= run != NULL;
  if (self->is_running && !self->slice) {
    Slice slice = { g_atomic_rc_box_acquire (self->bench),
                    ts_project_ref (ts_draft_get_project (self->document->draft)),
                    ts_run_ref (run) };

    ts_job_track (ts_jobs_start (self->document->jobs, TS_LANE_TRAINING, &kind, self,
                                 g_memdup2 (&slice, sizeof slice), NULL),
                  &self->slice);
  }
  g_signal_emit_by_name (self, "changed");
}

void
ts_queue_set_running (TsQueue *self, bool is_running)
{
  self->is_running = is_running;
  if (!is_running)
    ts_job_cancel (self->slice);
  go_on (self);
}

bool
ts_queue_is_running (TsQueue *self)
{
  return self->is_running;
}

TsRun *
ts_queue_get_next (TsQueue *self, guint *count)
{
  GPtrArray *runs = ts_run_list_get_runs (self->document->runs);
  TsRun *next = NULL;
  guint n = 0;

  for (guint i = 0; i < runs->len; i++)
    if (ts_run_is_queued (runs->pdata[i]) && n++ == 0)
      next = runs->pdata[i];
  if (count)
    *count = n;
  return next;
}

void
ts_queue_clear (TsQueue *self)
{
  GPtrArray *runs = ts_run_list_get_runs (self->document->runs);

  for (guint i = 0; i < runs->len; i++) {
    ts_run_set_queued (runs->pdata[i], false);
    ts_run_list_note_progress (self->document->runs, runs->pdata[i]);
  }
  self->n_done = self->n_failed = 0;
  ts_queue_set_running (self, false);
  g_signal_emit_by_name (self, "run-done");
}

typedef struct {
  TsProject *project;
  TsRecipe *recipe;
  char *stem;
  GArray *points;
  GPtrArray *runs;
} Sweep;

static TsRun *
make_run (const Sweep *sweep, const TsSweepPoint *point, TsDataset *data)
{
  const TsRecipe *recipe = sweep->recipe;
  g_autofree char *name = g_strconcat (sweep->stem, " ", point->suffix, NULL);
  TsSettings settings = point->settings;

  if (settings.schedule == TS_SCHEDULE_CONSTANT || settings.horizon == 0)
    settings.horizon = settings.schedule == TS_SCHEDULE_CONSTANT ? 0 : recipe->steps;

  TsRun *run = ts_run_new (name, recipe->file, recipe->script, data, &settings);
  ts_run_set_goal (run, recipe->steps);
  ts_run_set_queued (run, true);
  return run;
}

/* Only a trainer puts starting weights into a run. The first also shows whether the script runs. */
static bool
make_runs (gpointer job, const TsMonitor *monitor, GError **error)
{
  const Sweep *sweep = job;
  g_autoptr (TsDataset) data =
      ts_recipe_load_data (sweep->recipe, sweep->project, monitor->cancellable, error);
  g_autoptr (TsTensorMap) weights =
      data ? ts_recipe_load_weights (sweep->recipe, monitor->cancellable, error) : NULL;

  for (guint i = 0; weights && i < sweep->points->len; i++) {
    TsRun *run = make_run (sweep, &g_array_index (sweep->points, TsSweepPoint, i), data);
    TsTrainerOptions options = { .weights = ts_tensor_map_get_size (weights) ? weights : NULL };

    g_ptr_array_add (sweep->runs, run);
    if (i > 0 && !options.weights)
      continue;

    g_autoptr (TsTrainer) trainer =
        (sweep->recipe->weights ? ts_trainer_new : ts_trainer_new_lenient) (
            run, &options, monitor->cancellable, error);
    if (!trainer || !ts_monitor_update (monitor, (double) i / sweep->points->len, error))
      return false;
  }
  return weights != NULL;
}

static void
queue_runs (gpointer owner, gpointer job, const GError *error)
{
  TsQueue *self = owner;

  ts_messages_report (self->document->messages, error);
  if (error)
    return;
  ts_run_list_add_all (self->document->runs, ((Sweep *) job)->runs);
  ts_queue_set_running (self, true);
}

static void
free_sweep (gpointer job)
{
  Sweep *sweep = job;

  ts_project_unref (sweep->project);
  ts_recipe_free (sweep->recipe);
  g_array_unref (sweep->points);
  g_ptr_array_unref (sweep->runs);
  g_free (sweep->stem);
  g_free (sweep);
}

void
ts_queue_add_sweep (TsQueue *self, const TsRecipe *recipe, const char *stem,
                    const char *const *axes)
{
  static const TsJobKind kind = { make_runs, queue_runs, free_sweep };
  TsProject *project = ts_draft_get_project (self->document->draft);
  TsSettings settings = recipe->settings;
  g_autoptr (GError) error = NULL;

  if (!project || !*recipe->script || !ts_pick_is_set (&recipe->picks[TS_DATA_X])
      || !ts_pick_is_set (&recipe->picks[TS_DATA_Y])) {
    ts_messages_problem (self->document->messages,
                         _ ("Choose the inputs, the targets and a model before a sweep."));
    return;
  }
  settings.horizon = 0;

  GArray *points = ts_sweep_expand (&settings, axes, &error);
  ts_messages_report (self->document->messages, error);
  if (!points)
    return;

  Sweep sweep = { ts_project_ref (project), ts_recipe_copy (recipe), g_strdup (stem), points,
                  g_ptr_array_new_with_free_func ((GDestroyNotify) ts_run_unref) };
  ts_jobs_start (self->document->jobs, TS_LANE_TRAINING, &kind, self,
                 g_memdup2 (&sweep, sizeof sweep), _ ("Preparing the sweep"));
}

char *
ts_queue_find_free_stem (TsQueue *self)
{
  GPtrArray *runs = ts_run_list_get_runs (self->document->runs);
  g_auto (GStrv) taken = g_new0 (char *, runs->len + 1);

  for (guint i = 0; i < runs->len; i++) {
    taken[i] = ts_run_dup_name (runs->pdata[i]);
    taken[i][strcspn (taken[i], " ")] = '\0';
  }
  return ts_run_find_free_name ("sweep", (const char *const *) taken);
}

TsQueue *
ts_queue_new (TsDocument *document)
{
  TsQueue *self = g_object_new (TS_TYPE_QUEUE, NULL);

  self->document = document;
  return self;
}

static void
ts_queue_finalize (GObject *object)
{
  g_atomic_rc_box_release_full (TS_QUEUE (object)->bench, clear_bench);
  G_OBJECT_CLASS (ts_queue_parent_class)->finalize (object);
}

static void
ts_queue_class_init (TsQueueClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_queue_finalize;
  ts_add_signals (TS_TYPE_QUEUE, "changed", "run-done");
}

static void
ts_queue_init (TsQueue *self)
{
  self->bench = g_atomic_rc_box_new0 (Bench);
}
