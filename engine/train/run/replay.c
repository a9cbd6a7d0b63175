/* Bringing a step back, and laying it open. */
#include "train/inspect/fault.h"
#include "train/run/trainer-private.h"

void
ts_trainer_enter (TsTrainer *t, GCancellable *cancellable)
{
  ts_scope_set_cancellable (t->s, cancellable);
  t->quiet = true;

  /* A careful pass is looking for the cause of a failure, and must meet it again. */
  if (!t->careful)
    ts_trainer_leave_lost_device (t);
}

void
ts_trainer_remember (TsTrainer *t)
{
  if (t->recent && t->recent->position.step == t->position.step)
    return;
  g_clear_pointer (&t->recent, ts_checkpoint_unref);
  t->recent = ts_trainer_capture (t, false);
}

void
ts_trainer_seek (TsTrainer *t, int64_t step)
{
  GError *error = NULL;

  if (!ts_run_check_step (t->run, step, &error)) {
    ts_scope_take_error (t->s, error);
    return;
  }
  if (t->in_place && t->position.step == step)
    return;

  g_autoptr (TsCheckpoint) stored = ts_run_dup_checkpoint_before (t->run, step);
  TsCheckpoint *start = stored;
  if (t->recent && t->recent->position.step <= step
      && (!start || t->recent->position.step >= start->position.step))
    start = t->recent;
  if (!start) {
    ts_fail (t->s, "the run has no checkpoint before step %" G_GINT64_FORMAT, step);
    return;
  }

  if (!t->in_place || t->position.step > step || t->position.step < start->position.step)
    ts_trainer_restore (t, start, ts_trainer_choose_device (t, start->position.step));
  while (t->position.step < step && !ts_scope_failed (t->s)) {
    ts_pass_take (t);
    if (t->n_pending == TS_MOST_PENDING)
      ts_trainer_settle (t);
  }
  ts_trainer_settle (t);
}

static void
clear_step (gpointer data)
{
  TsStep *step = data;

  g_clear_pointer (&step->samples, ts_tensor_unref);
  g_clear_pointer (&step->tensors, ts_tensor_map_unref);
  g_clear_pointer (&step->updates, ts_tensor_map_unref);
  g_clear_pointer (&step->trace, ts_trace_unref);
  g_free (step->fault.message);
}

TsStep *
ts_step_ref (TsStep *step)
{
  return g_atomic_rc_box_acquire (step);
}

void
ts_step_unref (TsStep *step)
{
  g_atomic_rc_box_release_full (step, clear_step);
}

static TsTensor *
dup_snapshot (TsTrainer *t, TsTensor *tensor)
{
  GError *error = NULL;

  if (!tensor || ts_scope_failed (t->s))
    return NULL;
  return ts_tensor_dup_to_host (tensor, &error) ?: ts_scope_take_error (t->s, error);
}

/* Snapshots each tensor of `live` that `values` lacks. */
static void
add_values (TsTrainer *t, TsTensorMap *values, const TsTensorMap *live)
{
  for (const char *const *name = ts_tensor_map_get_names (live); *name; name++)
    if (!ts_tensor_map_lookup (values, *name))
      ts_tensor_map_take (values, *name, dup_snapshot (t, ts_tensor_map_lookup (live, *name)));
}

static void
add_gradients (TsTrainer *t, TsStep *step, const TsTensorMap *live)
{
  for (const char *const *name = ts_tensor_map_get_names (live); *name; name++) {
    g_autofree char *key = g_strconcat (*name, ".grad", NULL);
    TsTensor *grad = ts_tensor_get_grad (ts_tensor_map_lookup (live, *name));
    ts_tensor_map_take (step->tensors, key, dup_snapshot (t, grad));
  }
}

/* A local whose name is taken by another tensor, as after `x = relu(x)`, gets its function's. */
static void
add_locals (TsTensorMap *live, GArray *locals, const char *prefix, bool always)
{
  for (guint i = 0; i < locals->len; i++) {
    const TsScriptLocal *local = &g_array_index (locals, TsScriptLocal, i);
    TsTensor *known = ts_tensor_map_lookup (live, local->name);
    g_autofree char *long_name = g_strconcat (prefix, local->name, NULL);

    if (known != local->tensor)
      ts_tensor_map_add (live,
                         known || (always && !strchr (local->name, '[')) ? long_name : local->name,
                         local->tensor);
  }
}

static void
add_output (TsTensorMap *live, const TsValue *output)
{
  TsValuePart part;

  if (output->kind == TS_VALUE_TENSOR)
    ts_tensor_map_add (live, "output", output->tensor);
  for (guint cursor = 0; ts_value_next_part (output, &cursor, &part);) {
    g_autofree char *name = ts_value_dup_part_name (output, "output", &part);
    if (part.value->kind == TS_VALUE_TENSOR)
      ts_tensor_map_add (live, name, part.value->tensor);
  }
}

static void
name_all (TsTracer *tracer, const TsTensorMap *live)
{
  for (const char *const *name = ts_tensor_map_get_names (live); *name; name++)
    ts_tracer_name (tracer, *name, ts_tensor_map_lookup (live, *name));
}

/* A parameter that the step has just made takes its name from whatever had it before. */
static void
add_variables (TsTrainer *t, TsStep *step, TsTensorMap *live, const TsTensorMap *before,
               const TsTensorMap *values)
{
  const TsTensorMap *parameters = t->model->parameters;

  for (const char *const *name = ts_tensor_map_get_names (before); *name; name++) {
    TsTensor *tensor = ts_tensor_map_lookup (before, *name);
    TsTensor *p = ts_tensor_map_lookup (parameters, *name);

    if (!p || p == tensor || name < ts_tensor_map_get_names (before) + step->n_batch_tensors) {
      ts_tensor_map_add (live, *name, tensor);
      ts_tensor_map_add (step->tensors, *name, ts_tensor_map_lookup (values, *name));
    }
  }
  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++)
    ts_tensor_map_add (live, *name, ts_tensor_map_lookup (parameters, *name));
}

/* Gathers every named tensor into `live`, and their values into the step. */
static void
inspect_forward (TsTrainer *t, TsPass *pass, TsStep *step, TsTensorMap *live, TsTracer *tracer)
{
  g_autoptr (GArray) output_locals = ts_script_locals_new ();
  g_autoptr (GArray) loss_locals = ts_script_locals_new ();
  g_autoptr (TsTensorMap) variables = ts_model_dup_tensors (t->model);
  g_autoptr (TsTensorMap) before = ts_tensor_map_new ();
  g_autoptr (TsTensorMap) values = ts_tensor_map_new ();

  for (int i = 0; i < pass->inputs.count; i++)
    ts_tensor_map_add (before, pass->inputs.names ? pass->inputs.names[i] : "x",
                       pass->inputs.tensors[i]);
  ts_tensor_map_add (before, ts_tensor_map_lookup (before, "y") ? "loss[0].y" : "y", pass->y);
  step->n_batch_tensors = ts_tensor_map_get_size (before);
  for (const char *const *name = ts_tensor_map_get_names (variables); *name; name++)
    ts_tensor_map_add (before, *name, ts_tensor_map_lookup (variables, *name));
  add_values (t, values, before);

  if (tracer) {
    name_all (tracer, before);
    ts_scope_set_flags (t->s, ts_scope_get_flags (t->s) | TS_SCOPE_TRACE);
    ts_tracer_listen (tracer, t->model->script, t->device);
  }
  ts_pass_forward (t, pass, output_locals, loss_locals);
  ts_script_set_hooks (t->model->script, NULL, NULL);
  ts_trainer_set_grad_mode (t, true);
  if (ts_scope_failed (t->s))
    return;

  add_variables (t, step, live, before, values);
  add_output (live, pass->output);
  ts_tensor_map_add (live, "loss", pass->loss);
  add_locals (live, output_locals, "forward[0].", false);
  add_locals (live, loss_locals, "loss[0].", true);
  add_values (t, step->tensors, live);
  if (tracer)
    name_all (tracer, live);
}

static void
add_updates (TsTrainer *t, TsStep *step)
{
  TsScope *s = t->s;
  const TsTensorMap *parameters = t->model->parameters;

  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++) {
    TsTensor *after = ts_scope_take (s, dup_snapshot (t, ts_tensor_map_lookup (parameters, *name)));
    ts_tensor_map_add (step->updates, *name,
                       ts_sub (s, after, ts_tensor_map_lookup (step->tensors, *name)));
  }
}

static void
inspect_pass (TsTrainer *t, TsPass *pass, TsStep *step, TsInspectFlags flags)
{
  TsScope *s = t->s;
  g_autoptr (TsTensorMap) live = ts_tensor_map_new ();
  g_autoptr (TsTracer) tracer = flags & TS_INSPECT_TRACE ? ts_tracer_new () : NULL;
  g_autoptr (GHashTable) senders = NULL;
  GError *error = NULL;

  step->epoch = t->position.epoch + 1;
  step->samples = dup_snapshot (t, pass->rows);
  inspect_forward (t, pass, step, live, tracer);
  if (ts_scope_failed (s))
    return;

  if (tracer)
    senders = ts_backward_watched (s, pass->loss);
  else
    ts_backward (s, pass->loss, NULL, TS_BACKWARD_KEEP_GRADS);
  ts_optimizer_inherit_gradients (s, t->optimizer);
  add_gradients (t, step, live);
  if (tracer && !ts_scope_failed (s)
      && !(step->trace =
               ts_tracer_finish (tracer, pass->loss, ts_scope_get_cancellable (s), &error)))
    ts_scope_take_error (s, error);

  ts_pass_update (t, pass);
  add_updates (t, step);
  step->loss = ts_item (s, ts_tensor_map_lookup (step->tensors, "loss"));
  if (!tracer || ts_scope_failed (s))
    return;

  ts_step_find_fault (step, tracer, senders, t->model->parameters, t->optimizer, &t->settings);
  int vertex = flags & TS_INSPECT_STRICT ? ts_trace_find_non_finite (step->trace) : -1;
  if (!step->fault.message && vertex >= 0)
    ts_step_blame_vertex (step, vertex);
  ts_step_add_fault_origin (step, ts_run_get_script (t->run));
}

TsStep *
ts_trainer_inspect (TsTrainer *t, int64_t number, TsInspectFlags flags, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (TsStep) step = g_atomic_rc_box_new0 (TsStep);
  bool was_careful = t->careful;
  TsPass pass;

  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, number);
  ts_trainer_remember (t);
  if (!ts_scope_check (t->s, error))
    return NULL;

  *step = (TsStep){ .number = number,
                    .tensors = ts_tensor_map_new (),
                    .updates = ts_tensor_map_new (),
                    .fault = { .vertex = -1, .receiver = -1 } };
  t->careful = true;
  ts_pass_begin (t, &pass);
  if (!ts_scope_failed (t->s))
    inspect_pass (t, &pass, step, flags);
  ts_pass_end (t, &pass);
  t->careful = was_careful;

  /* Looking at the step after the last does not add it to the run. */
  if (number > ts_run_get_n_steps (t->run)) {
    t->n_pending = 0;
    t->in_place = false;
  }
  ts_trainer_settle (t);
  step->approximate = t->approximate;
  if (ts_scope_check (t->s, error))
    return g_steal_pointer (&step);
  g_prefix_error (error, "step %" G_GINT64_FORMAT ": ", number);
  return NULL;
}

TsTensorMap *
ts_trainer_dup_weights (TsTrainer *t, int64_t step, GCancellable *cancellable, GError **error)
{
  ts_trainer_enter (t, cancellable);
  ts_trainer_seek (t, step);
  if (!ts_scope_check (t->s, error))
    return NULL;

  g_autoptr (TsTensorMap) tensors = ts_model_dup_saved_tensors (t->model);
  return ts_tensor_map_dup_to_host (tensors, error);
}
