/* Taking new steps: when to read them back, validate and make a checkpoint, and how to stop. */
#include "core/scope-private.h"
#include "train/run/trainer-private.h"

#define SETTLE_SECONDS 0.1

/* A checkpoint is made after this much computing, or more if it would cost over a twentieth. */
#define CHECKPOINT_SECONDS 0.2
#define CHECKPOINT_COST_FACTOR 20

/* What a large one is taken to cost at least, since much of its writing goes on after the call. */
#define DISK_BYTES_A_SECOND 2e8

static double
now (void)
{
  return (double) g_get_monotonic_time () / G_USEC_PER_SEC;
}

static void
hear (TsMessageKind kind, const char *text, gpointer data)
{
  TsTrainer *t = data;

  if (t->options.listener && !(t->quiet && kind == TS_MESSAGE_PRINT))
    t->options.listener (kind, text, t->options.listener_data);
}

static void
add_checkpoint (TsTrainer *t)
{
  double start = now ();
  g_autoptr (TsCheckpoint) latest = ts_run_dup_checkpoint_before (t->run, t->position.step);

  if (latest && latest->position.step == t->position.step)
    return;
  g_clear_pointer (&latest, ts_checkpoint_unref);

  g_autoptr (TsCheckpoint) checkpoint = ts_trainer_capture_for_run (t);
  if (checkpoint)
    ts_run_add_checkpoint (t->run, checkpoint);
  if (t->options.forgets)
    ts_run_forget_checkpoints (t->run);
  t->since_checkpoint = 0;
  t->checkpoint_cost = now () - start;
}

static guint
count_given (const TsTensorMap *tensors, const TsTensorMap *weights)
{
  guint count = 0;

  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++)
    count += ts_tensor_map_lookup (tensors, *name) != NULL;
  return count;
}

/* Parameters that the first pass makes must be there to be given their weights. If a pass without
 * an update makes none of them, it is undone. */
static void
make_late_parameters (TsTrainer *t, const TsTensorMap *weights)
{
  g_autoptr (TsTensorMap) tensors = ts_model_dup_tensors (t->model);
  guint n_given = count_given (t->model->parameters, weights);
  TsPass pass;

  if (count_given (tensors, weights) == ts_tensor_map_get_size (weights)
      || !ts_model_may_make_parameters (t->model))
    return;

  g_autoptr (TsCheckpoint) start = ts_trainer_capture (t, false);
  if (!start)
    return;
  t->quiet = true;
  ts_pass_begin (t, &pass);
  ts_pass_forward (t, &pass, NULL, NULL);
  ts_pass_end (t, &pass);
  if (ts_scope_check (t->s, NULL) && count_given (t->model->parameters, weights) > n_given) {
    ts_optimizer_inherit_gradients (t->s, t->optimizer);
    ts_model_cut_history (t->model);
    t->position.counter = ts_scope_get_random (t->s).counter;
  } else {
    ts_trainer_restore (t, start, t->device);
  }
}

static TsTrainer *
new_trainer (TsRun *run, const TsTrainerOptions *options, bool lenient, GCancellable *cancellable,
             GError **error)
{
  if (!ts_run_check_step (run, 1, error))
    return NULL;

  g_autoptr (TsTrainer) t = g_new0 (TsTrainer, 1);
  g_autoptr (TsCheckpoint) first = ts_run_dup_checkpoint_before (run, 1);

  t->run = ts_run_ref (run);
  t->data = ts_run_dup_dataset (run);
  g_assert (t->data);
  t->fixed_batch = ts_script_find_fixed_batch (ts_run_get_script (run));
  t->options = *options;
  t->s = ts_scope_new (NULL);
  ts_scope_set_listener (t->s, hear, t);
  ts_scope_set_cancellable (t->s, cancellable);

  if (!first && ts_run_get_n_steps (run) == 0) {
    ts_trainer_build (t, ts_trainer_choose_device (t, 1), 1);
    t->fast_convolution = true;

    g_autoptr (TsTensorMap) weights =
        options->weights && !ts_scope_failed (t->s)
            ? ts_model_choose_weights (t->model, options->weights, lenient)
            : NULL;
    if (weights)
      make_late_parameters (t, weights);
    if (weights && !ts_scope_failed (t->s)) {
      ts_model_load_weights (t->model, weights, lenient);
      ts_optimizer_load_moments (t->s, t->optimizer, weights);
    }
    if (!ts_scope_failed (t->s) && !t->model->began_from_weights)
      ts_model_check_self_made (t->model);
    add_checkpoint (t);
    t->in_place = true;
  }
  if (ts_run_awaits_carry_over (run))
    ts_trainer_carry_over (t);
  t->options.weights = NULL;
  return ts_scope_check (t->s, error) ? g_steal_pointer (&t) : NULL;
}

TsTrainer *
ts_trainer_new (TsRun *run, const TsTrainerOptions *options, GCancellable *cancellable,
                GError **error)
{
  return new_trainer (run, options, false, cancellable, error);
}

TsTrainer *
ts_trainer_new_lenient (TsRun *run, const TsTrainerOptions *options, GCancellable *cancellable,
                        GError **error)
{
  return new_trainer (run, options, true, cancellable, error);
}

bool
ts_trainer_turn_to_branch (TsTrainer *t, TsRun *branch, GCancellable *cancellable, GError **error)
{
  int64_t first = ts_run_get_n_steps (branch) + 1;
  const char *script = ts_run_get_script_at (branch, t->position.step, NULL);

  ts_trainer_enter (t, cancellable);
  ts_trainer_secure (t);
  g_clear_pointer (&t->recent, ts_checkpoint_unref);
  if (t->position.step > first || g_strcmp0 (script, t->script) != 0)
    ts_trainer_dismantle (t);
  t->script = script;
  ts_run_unref (t->run);
  t->run = ts_run_ref (branch);
  if (ts_run_awaits_carry_over (branch))
    ts_trainer_carry_over (t);
  return ts_scope_check (t->s, error);
}

void
ts_trainer_free (TsTrainer *t)
{
  ts_trainer_dismantle (t);
  g_clear_pointer (&t->recent, ts_checkpoint_unref);
  ts_scope_free (t->s);
  ts_dataset_unref (t->data);
  ts_run_unref (t->run);
  g_free (t);
}

void
ts_trainer_set_store (TsTrainer *t, TsStoreFunc store, gpointer data)
{
  t->store = store;
  t->store_data = data;
}

bool
ts_trainer_is_approximate (TsTrainer *t)
{
  return t->approximate;
}

static double
estimate_checkpoint_cost (TsTrainer *t)
{
  const TsTensorMap *parameters = t->model->parameters;
  int copies = t->settings.optimizer != TS_OPTIMIZER_SGD ? 3 : t->settings.momentum > 0 ? 2 : 1;
  int64_t bytes = 0;

  for (guint i = 0; i < ts_tensor_map_get_size (parameters); i++)
    if (ts_tensor_get_requires_grad (ts_tensor_map_get_tensors (parameters)[i]))
      bytes += copies * ts_tensor_count_bytes (ts_tensor_map_get_tensors (parameters)[i]);
  return MAX (t->checkpoint_cost,
              bytes >= TS_LARGE_STATE ? (double) bytes / DISK_BYTES_A_SECOND : 0);
}

static bool
checkpoint_is_due (TsTrainer *t)
{
  double least = MAX (CHECKPOINT_SECONDS, CHECKPOINT_COST_FACTOR * estimate_checkpoint_cost (t));
  int64_t final_spacing = ts_run_get_final_checkpoint_spacing (t->run);
  bool is_final = (t->position.step - 1) % final_spacing == 0;

  if (t->since_checkpoint < least && !is_final)
    return false;

  g_autoptr (TsCheckpoint) latest = ts_run_dup_checkpoint_before (t->run, t->position.step);
  if (!latest)
    return true;

  /* One that will outlast the thinning is made on its very step, if such ones are not too dear. */
  int64_t since = t->position.step - latest->position.step;
  if (is_final && t->since_checkpoint * (double) final_spacing >= least * (double) since)
    return true;
  return t->since_checkpoint >= least && since >= ts_run_get_checkpoint_spacing (t->run);
}

/* After each epoch, but no more often than every 25 steps and no less than every 500. */
static bool
validation_is_due (TsTrainer *t, int64_t step)
{
  if (ts_dataset_count_validation (t->data) == 0)
    return false;

  int64_t count = ts_trainer_count_usable (t, ts_dataset_count_training (t->data));
  int64_t epoch = MAX (1, (count + t->settings.batch - 1) / t->settings.batch);
  int64_t interval = t->settings.validate_every ?: MIN (500, (24 / epoch + 1) * epoch);
  return step % interval == 0 || step == ts_run_get_goal (t->run);
}

static bool
diagnosis_is_due (const TsTrainer *t, int64_t step)
{
  int64_t interval = step <= 5 ? 1 : step <= 100 ? 10 : step <= 10000 ? 50 : 200;

  return t->options.diagnostics && step % interval == 0;
}

/* A device that stands in is written down, so that a replay uses it too. */
static void
record_device (TsTrainer *t)
{
  TsSettings settings = ts_run_get_settings (t->run, t->position.step);
  TsDevice *device = ts_trainer_choose_device (t, t->position.step);

  if (device) {
    g_strlcpy (settings.device, ts_device_get_info (device)->name, sizeof settings.device);
    ts_run_change_settings (t->run, &settings);
  }
}

static void
report_spent_schedule (TsTrainer *t, int64_t step)
{
  const TsSettings *settings = &t->settings;

  if (settings->lr > 0 && step > settings->horizon && ts_settings_get_rate (settings, step) == 0)
    ts_scope_notice (t->s,
                     "The schedule has reached its horizon, step %" G_GINT64_FORMAT ", so the "
                     "rate is 0 and later steps learn nothing; give it a later horizon",
                     settings->horizon);
}

/* Returns the first step that was not finite, or 0. */
static int64_t
take_steps (TsTrainer *t, int64_t last, double deadline)
{
  double settled = now ();
  int64_t bad = 0;

  while (!bad && !ts_scope_failed (t->s) && t->position.step <= last) {
    int64_t step = t->position.step;

    /* The last step is the one most likely to be looked at next. */
    if (step == last && t->options.diagnostics && !t->options.unattended
        && !(bad = ts_trainer_settle (t)))
      ts_trainer_remember (t);
    if (bad)
      break;

    ts_trainer_secure (t);

    double clock = now ();
    t->quiet = false;
    if (diagnosis_is_due (t, step))
      bad = ts_trainer_take_diagnosed_step (t);
    else
      ts_pass_take (t);
    t->quiet = true;
    t->step_cost = now () - clock;
    t->since_checkpoint += t->step_cost;
    if (bad || ts_scope_failed (t->s))
      break;

    report_spent_schedule (t, step);

    bool validate = validation_is_due (t, step), checkpoint = checkpoint_is_due (t);
    if (validate || checkpoint || t->careful || t->n_pending == TS_MOST_PENDING
        || now () - settled > SETTLE_SECONDS) {
      bad = ts_trainer_settle (t);
      settled = now ();
    }
    if (!bad && checkpoint)
      add_checkpoint (t);
    t->quiet = false;
    if (!bad && validate)
      ts_trainer_validate (t);
    t->quiet = true;
    if (now () >= deadline)
      break;
  }
  return bad ?: ts_trainer_settle (t);
}

static GError *
explain_non_finite (TsTrainer *t, int64_t number, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (TsStep) step = ts_trainer_inspect_within (
      t, number, TS_INSPECT_TRACE, &(TsFocus){ .vertex = -1 }, cancellable, &error);

  if (!step)
    return error;
  if (step->fault.message)
    return g_error_new_literal (TS_ERROR, TS_ERROR_NON_FINITE, step->fault.message);
  return g_error_new (TS_ERROR, TS_ERROR_NON_FINITE,
                      "step %" G_GINT64_FORMAT ": the loss or an update was not finite, but a "
                      "replay of the step is",
                      number);
}

static GError *
try_steps (TsTrainer *t, int64_t last, double seconds, GCancellable *cancellable)
{
  GError *error = NULL;

  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, ts_run_get_n_steps (t->run) + 1);
  if (!ts_scope_failed (t->s))
    record_device (t);

  int64_t bad = take_steps (t, last, now () + seconds);
  ts_scope_check (t->s, &error);
  if (t->options.diagnostics && (bad || g_error_matches (error, TS_ERROR, TS_ERROR_SCRIPT))) {
    ts_trainer_diagnose_last_steps (t);
    ts_scope_check (t->s, NULL);
  }
  if (bad) {
    g_clear_error (&error);
    return explain_non_finite (t, bad, cancellable);
  }
  if (error)
    g_prefix_error (&error, "step %" G_GINT64_FORMAT ": ", ts_run_get_n_steps (t->run) + 1);
  return error;
}

bool
ts_trainer_train (TsTrainer *t, int64_t last, double seconds, GCancellable *cancellable,
                  GError **error)
{
  if (last <= ts_run_get_n_steps (t->run))
    return true;

  GError *failure = try_steps (t, last, seconds, cancellable);

  /* A GPU reports a bad label late and without its place, so look for the step again, slowly. */
  if (g_error_matches (failure, TS_ERROR, TS_ERROR_DEVICE) && t->device
      && t->device != ts_device_get_cpu ()) {
    int64_t first = ts_run_get_n_steps (t->run) + 1;

    g_clear_error (&failure);
    ts_device_wait (t->device, NULL);
    t->careful = true;
    t->in_place = false;
    failure = try_steps (t, MIN (last, first + TS_MOST_PENDING), G_MAXDOUBLE, cancellable);
    t->careful = false;
  }
  if (!failure)
    return true;
  if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    ts_run_set_failure (t->run, failure->message);
  g_propagate_error (error, failure);
  return false;
}

bool
ts_trainer_checkpoint (TsTrainer *t, GCancellable *cancellable, GError **error)
{
  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, ts_run_get_n_steps (t->run) + 1);
  add_checkpoint (t);
  return ts_scope_check (t->s, error);
}
