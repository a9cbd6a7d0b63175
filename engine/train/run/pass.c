/* One step: batch, forward, backward, update. Training, replay and inspection all go through here,
 * which is why they give the same bits. */
#include "core/backend.h"
#include "core/scope-private.h"
#include "train/run/trainer-private.h"

#include <math.h>

static void
prepare_order (TsTrainer *t)
{
  const TsSettings *settings = &t->settings;
  GError *error = NULL;

  if (t->order && t->order_shuffled == settings->shuffle
      && (!settings->shuffle
          || (t->order_epoch == t->position.epoch && t->order_seed == settings->seed)))
    return;

  g_clear_pointer (&t->order, ts_tensor_unref);
  TsTensor *order =
      ts_dataset_dup_order (t->data, settings->shuffle, settings->seed, t->position.epoch, &error);
  if (!order)
    ts_scope_take_error (t->s, error);
  order = ts_scope_take (t->s, order);
  if (ts_tensor_get_device (t->parts[TS_DATA_X]) == ts_tensor_get_device (t->parts[TS_DATA_Y]))
    order = ts_to_device (t->s, order, ts_tensor_get_device (t->parts[TS_DATA_X]));

  t->order = order ? ts_tensor_ref (order) : NULL;
  t->order_shuffled = settings->shuffle;
  t->order_epoch = t->position.epoch;
  t->order_seed = settings->seed;
}

void
ts_trainer_move (TsTrainer *t)
{
  TsDevice *device = ts_trainer_choose_device (t, t->position.step);

  ts_trainer_secure (t);
  if (device == t->device)
    return;
  ts_trainer_settle (t);

  g_autoptr (TsCheckpoint) state = ts_trainer_capture (t, true);
  if (state)
    ts_trainer_restore (t, state, device);
}

void
ts_pass_begin (TsTrainer *t, TsPass *pass)
{
  TsScope *s = t->s;

  *pass = (TsPass){ .mark = ts_scope_mark (s) };
  ts_trainer_move (t);
  if (ts_scope_failed (s))
    return;

  t->in_place = false;
  t->settings = ts_run_get_settings (t->run, t->position.step);
  ts_scope_set_random (s, (TsRandom){ t->settings.seed, t->position.counter });
  ts_trainer_set_grad_mode (t, true);
  ts_script_set_step (t->model->script, t->position.step);
  prepare_order (t);

  int64_t left =
      ts_trainer_count_usable (t, ts_dataset_count_training (t->data)) - t->position.offset;
  pass->rows = ts_narrow (s, t->order, 0, t->position.offset, MIN (t->settings.batch, left));
  pass->inputs = ts_trainer_gather_inputs (t, TS_DATA_X, pass->rows);
  pass->y = ts_trainer_gather (t, TS_DATA_Y, pass->rows);
}

void
ts_pass_forward (TsTrainer *t, TsPass *pass, GArray *output_locals, GArray *loss_locals)
{
  if (ts_scope_failed (t->s))
    return;
  pass->output = ts_model_forward (t->model, &pass->inputs, output_locals);
  pass->loss = ts_model_loss (t->model, pass->output, pass->y, loss_locals);
  if (!pass->loss)
    return;
  ts_model_check_history (t->model, pass->loss);
  ts_model_find_parameters (t->model, pass->loss);
  ts_optimizer_follow (t->optimizer, t->model->parameters);
  if (!ts_tensor_get_requires_grad (pass->loss))
    ts_fail (t->s, "%s: the loss has no gradient: it does not depend on any parameter",
             t->model->file);
}

static bool
has_shape_without (const TsTensor *scores, int axis, const TsTensor *y)
{
  for (int i = 0; i < y->rank; i++)
    if (scores->shape[i + (i >= axis)] != y->shape[i])
      return false;
  return true;
}

/* The axis of classes: the last, or the second as in PyTorch's losses; -1 if there is none. */
static int
find_class_axis (const TsTensor *scores, const TsTensor *y)
{
  if (scores->rank == 2 && y->rank == 2 && scores->shape[0] == y->shape[0] && y->shape[1] == 1)
    return 1;
  if (scores->rank != y->rank + 1)
    return -1;
  return has_shape_without (scores, y->rank, y) ? y->rank
         : has_shape_without (scores, 1, y)     ? 1
                                                : -1;
}

/* Only the loss can tell a logit from a probability or a plain estimate. */
static bool
is_single_score (TsTrainer *t, const TsTensor *scores, const TsTensor *y)
{
  return ts_dataset_count_labels (t->data) == 2
         && ts_tensor_get_numel (scores) == ts_tensor_get_numel (y)
         && t->model->output_kind != TS_OUTPUT_UNKNOWN;
}

TsTensor *
ts_trainer_guess (TsTrainer *t, TsValue *output, TsTensor **labels, int64_t *n_classes)
{
  int64_t n_labels = ts_dataset_count_labels (t->data);
  TsTensor *const *classified = t->model->classified;

  if (ts_scope_failed (t->s) || n_labels == 0)
    return NULL;
  if (classified[0])
    *labels = ts_scope_take (t->s, ts_tensor_ref (classified[1]));

  TsTensor *y = *labels, *scores = classified[0] ?: ts_output_find_scores (output, y);
  if (!scores)
    return NULL;
  if (is_single_score (t, scores, y)) {
    TsTensor *middle = ts_scalar (t->s, t->model->output_kind == TS_OUTPUT_LOGIT ? 0 : 0.5);

    if (n_classes)
      *n_classes = 2;
    return ts_reshape (t->s, ts_to_dtype (t->s, ts_gt (t->s, scores, middle), TS_INT64),
                       ts_tensor_get_shape (y));
  }

  int axis = classified[0] ? MIN (1, y->rank) : find_class_axis (scores, y);
  if (axis < 0 || scores->shape[axis] < MAX (2, n_labels))
    return NULL;
  if (n_classes)
    *n_classes = scores->shape[axis];
  return ts_reshape (t->s, ts_argmax (t->s, scores, TS_INTS (axis), false),
                     ts_tensor_get_shape (y));
}

static void
note_results (TsTrainer *t, TsPass *pass, int row)
{
  TsScope *s = t->s;
  TsTensor *loss = ts_reshape (s, pass->loss, TS_NO_INTS);
  bool is_new = t->position.step > ts_run_get_n_steps (t->run);
  TsTensor *labels = pass->y;
  TsTensor *guess = is_new ? ts_trainer_guess (t, pass->output, &labels, NULL) : NULL;

  ts_copy_ (s, ts_select (s, t->losses, 0, row), ts_to_dtype (s, loss, t->losses->dtype));
  g_clear_pointer (&t->tracked[row], g_array_unref);
  if (is_new && t->model->tracked->len > 0) {
    t->tracked[row] = t->model->tracked;
    t->model->tracked = ts_tracked_new ();
  }
  t->n_guesses[row] = guess ? ts_tensor_get_numel (guess) : 0;
  if (guess)
    ts_copy_ (s, ts_select (s, t->hits, 0, row),
              ts_sum (s, ts_eq (s, guess, ts_to_dtype (s, labels, TS_INT64)), TS_NO_INTS, false));
}

void
ts_pass_update (TsTrainer *t, TsPass *pass)
{
  TsScope *s = t->s;
  int row = t->n_pending;
  GError *error = NULL;

  if (ts_scope_failed (s))
    return;
  g_assert (row < TS_MOST_PENDING);
  ts_trainer_set_grad_mode (t, false);
  t->rates[row] = ts_settings_get_rate (&t->settings, t->position.step);
  note_results (t, pass, row);
  ts_optimizer_step (s, t->optimizer, &t->settings, t->rates[row],
                     ts_narrow (s, t->alarms, 0, row, 1));
  if (!ts_scope_failed (s) && !ts_device_flush (t->device, &error)) {
    t->n_pending = 0; /* any of them may be the cause */
    ts_scope_take_error (s, error);
  }
  if (ts_scope_failed (s))
    return;

  if (t->n_pending++ == 0)
    t->first_pending = t->position.step;
  t->position.step++;
  t->position.counter = ts_scope_get_random (s).counter;
  t->position.offset += pass->rows->shape[0];
  if (t->position.offset == ts_trainer_count_usable (t, ts_dataset_count_training (t->data))) {
    t->position.offset = 0;
    t->position.epoch++;
  }
  t->in_place = true;
}

void
ts_pass_end (TsTrainer *t, TsPass *pass)
{
  if (t->in_place && pass->loss)
    ts_model_cut_history (t->model);
  g_clear_pointer (&pass->output, ts_value_unref);
  ts_scope_release (t->s, pass->mark);
}

static void
find_gradients (TsTrainer *t, TsPass *pass)
{
  const TsBackend *backend = t->device->backend;
  GError *error = NULL;

  if (backend->begin_step)
    backend->begin_step (t->position.offset > 0 && pass->rows->shape[0] < t->settings.batch);
  t->s->is_unseen = true;
  ts_pass_forward (t, pass, NULL, NULL);
  t->s->is_unseen = false;
  if (!ts_scope_failed (t->s))
    ts_backward (t->s, pass->loss, NULL, TS_BACKWARD_RELEASE);
  if (backend->end_step && !backend->end_step (&error))
    ts_scope_take_error (t->s, error);
  ts_optimizer_inherit_gradients (t->s, t->optimizer);
}

void
ts_pass_take (TsTrainer *t)
{
  TsPass pass;

  ts_pass_begin (t, &pass);
  if (!ts_scope_failed (t->s))
    find_gradients (t, &pass);
  ts_pass_update (t, &pass);
  ts_pass_end (t, &pass);
}

static bool
read_back (TsTrainer *t, TsTensor *tensor, double *values)
{
  GError *error = NULL;

  if (ts_tensor_read_into (tensor, TS_FLOAT64, values, 0, TS_MOST_PENDING, &error) >= 0)
    return true;
  ts_scope_take_error (t->s, error);
  t->in_place = false;
  return false;
}

void
ts_trainer_compare_with_log (TsTrainer *t, int64_t step, double loss)
{
  double logged;

  if (t->approximate || !ts_run_find_value (t->run, TS_SERIES_LOSS, step, NULL, &logged)
      || logged == loss)
    return;

  g_autofree char *notice = g_strdup_printf (
      "The replay is approximate: step %" G_GINT64_FORMAT " does not give the "
      "logged loss exactly, %s",
      step,
      t->model->may_lack_state ? "since the run's checkpoints lack some of the model's state"
                               : "so the machine or the kernels have changed");
  t->approximate = true;
  ts_scope_say (t->s, TS_MESSAGE_NOTICE, notice);
}

/* They come before the accuracy, so that the script's own takes its place. */
static void
log_tracked (TsTrainer *t, int row, int64_t step)
{
  g_autoptr (GArray) means = g_array_new (FALSE, FALSE, sizeof (TsMean));

  ts_tracked_add_up (t->s, t->tracked[row], 1, means);
  ts_run_append_means (t->run, "", step, means);
}

int64_t
ts_trainer_settle (TsTrainer *t)
{
  double losses[TS_MOST_PENDING], hits[TS_MOST_PENDING], alarms[TS_MOST_PENDING];
  int64_t n_steps = ts_run_get_n_steps (t->run), last = n_steps, bad = 0;
  int count = t->n_pending;
  bool has_stale_alarm = false;

  t->n_pending = 0;
  if (!ts_trainer_check_data (t)) {
    t->in_place = false;
    return 0;
  }
  if (count == 0 || !read_back (t, t->losses, losses) || !read_back (t, t->hits, hits)
      || !read_back (t, t->alarms, alarms))
    return 0;

  for (int row = 0; row < count && !bad; row++) {
    int64_t step = t->first_pending + row;

    if (step <= n_steps) {
      ts_trainer_compare_with_log (t, step, losses[row]);
      if (alarms[row] != 0) /* it was let pass when the step was taken, and must not stop another */
        has_stale_alarm = true;
    } else if (!isfinite (losses[row]) || alarms[row] != 0) {
      bad = step;
      t->in_place = false;
    } else {
      ts_run_append (t->run, TS_SERIES_LOSS, step, losses[row]);
      ts_run_append (t->run, TS_SERIES_RATE, step, t->rates[row]);
      if (t->tracked[row])
        log_tracked (t, row, step);
      if (t->n_guesses[row])
        ts_run_append (t->run, TS_SERIES_ACCURACY, step, hits[row] / (double) t->n_guesses[row]);
      last = step;
    }
  }
  if (has_stale_alarm)
    ts_trainer_clear_alarms (t);
  if (last > n_steps)
    ts_run_set_n_steps (t->run, last);
  return bad;
}
