/* Bringing a step back, and naming its tensors. */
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

  g_autoptr (TsCheckpoint) kept = ts_run_dup_checkpoint_before (t->run, t->position.step);
  if (!kept || kept->position.step != t->position.step)
    t->recent = ts_trainer_capture (t, false);
}

/* The project may since have dropped a piece that `recent` shares with an old checkpoint. */
static void
go_back_to (TsTrainer *t, TsCheckpoint *start, TsCheckpoint *stored)
{
  ts_trainer_restore (t, start, ts_trainer_choose_device (t, start->position.step));
  if (start != t->recent)
    return;
  if (stored && !ts_scope_check (t->s, NULL))
    ts_trainer_restore (t, stored, ts_trainer_choose_device (t, stored->position.step));
  else if (start->bytes >= TS_LARGE_STATE)
    g_clear_pointer (&t->recent, ts_checkpoint_unref);
}

void
ts_trainer_seek (TsTrainer *t, int64_t step)
{
  GError *error = NULL;

  if (!ts_run_check_step (t->run, step, &error)) {
    ts_scope_take_error (t->s, error);
    return;
  }
  if (t->script != ts_run_get_script_at (t->run, t->position.step, NULL))
    t->in_place = false;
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
    go_back_to (t, start, stored);
  while (t->position.step < step && !ts_scope_failed (t->s)) {
    ts_pass_take (t);
    if (t->n_pending == TS_MOST_PENDING)
      ts_trainer_settle (t);
  }
  ts_trainer_settle (t);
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

TsTensorMap *
ts_pass_dup_start (TsTrainer *t, TsPass *pass, guint *n_batch)
{
  g_autoptr (TsTensorMap) variables = ts_model_dup_tensors (t->model);
  TsTensorMap *start = ts_tensor_map_new ();

  for (int i = 0; i < pass->inputs.count; i++)
    ts_tensor_map_add (start, pass->inputs.names ? pass->inputs.names[i] : "x",
                       pass->inputs.tensors[i]);
  ts_tensor_map_add (start, ts_tensor_map_lookup (start, "y") ? "loss[0].y" : "y", pass->y);
  *n_batch = ts_tensor_map_get_size (start);
  for (const char *const *name = ts_tensor_map_get_names (variables); *name; name++)
    ts_tensor_map_add (start, *name, ts_tensor_map_lookup (variables, *name));
  return start;
}

TsTensorMap *
ts_pass_forward_by_name (TsTrainer *t, TsPass *pass, const TsTensorMap *start, guint n_batch)
{
  g_autoptr (GArray) output_locals = ts_script_locals_new ();
  g_autoptr (GArray) loss_locals = ts_script_locals_new ();
  const char *const *names = ts_tensor_map_get_names (start);
  TsTensorMap *live = ts_tensor_map_new ();

  ts_scope_set_flags (t->s, ts_scope_get_flags (t->s) | TS_SCOPE_TRACE);
  ts_pass_forward (t, pass, output_locals, loss_locals);
  ts_trainer_set_grad_mode (t, true);

  /* A parameter that the step has just made takes its name from whatever had it before. */
  const TsTensorMap *parameters = t->model->parameters;
  for (guint i = 0; names[i]; i++) {
    TsTensor *tensor = ts_tensor_map_get_tensors (start)[i];
    TsTensor *p = ts_tensor_map_lookup (parameters, names[i]);

    if (!p || p == tensor || i < n_batch)
      ts_tensor_map_add (live, names[i], tensor);
  }
  for (const char *const *name = ts_tensor_map_get_names (parameters); *name; name++)
    ts_tensor_map_add (live, *name, ts_tensor_map_lookup (parameters, *name));
  if (pass->output)
    add_output (live, pass->output);
  ts_tensor_map_add (live, "loss", pass->loss);
  add_locals (live, output_locals, "forward[0].", false);
  add_locals (live, loss_locals, "loss[0].", true);
  return live;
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
