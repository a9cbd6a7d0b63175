/* The model, the optimiser and the data on one device. */
#include "array/array.h"
#include "train/run/trainer-private.h"

void
ts_trainer_set_grad_mode (TsTrainer *t, bool record)
{
  ts_scope_set_flags (t->s, (record ? 0 : TS_SCOPE_NO_GRAD)
                                | (t->options.no_fallback ? TS_SCOPE_NO_FALLBACK : 0)
                                | (t->fast_convolution ? TS_SCOPE_FAST_CONVOLUTION : 0)
                                | (t->careful ? 0 : TS_SCOPE_DEFER_CHECKS));
}

/* The first wait may only be reporting a bad index, which it does once. */
static bool
check_device (TsDevice *device, GError **error)
{
  return ts_device_wait (device, NULL) || ts_device_wait (device, error);
}

void
ts_trainer_leave_lost_device (TsTrainer *t)
{
  if (t->device && !check_device (t->device, NULL)) {
    g_clear_pointer (&t->recent, ts_checkpoint_unref);
    ts_trainer_dismantle (t);
  }
}

TsDevice *
ts_trainer_choose_device (TsTrainer *t, int64_t step)
{
  TsSettings settings = ts_run_get_settings (t->run, step);

  if (t->options.device)
    return t->options.device;
  if (g_strcmp0 (settings.device, t->absent_device) == 0)
    return ts_device_get_cpu ();
  if (t->device && g_str_equal (ts_device_get_info (t->device)->name, settings.device))
    return t->device;

  g_autoptr (GError) error = NULL;
  TsDevice *device = ts_device_find (settings.device, &error);
  if (device && (device == t->device || check_device (device, &error)))
    return device;
  if (t->options.no_fallback)
    return ts_scope_take_error (t->s, g_steal_pointer (&error));

  g_autofree char *notice =
      g_strdup_printf ("The run's device %s is not here, so the CPU stands in", settings.device);
  t->absent_device = g_intern_string (settings.device);
  ts_scope_say (t->s, TS_MESSAGE_NOTICE, notice);
  return ts_device_get_cpu ();
}

static TsTensor *
keep (TsTensor *tensor)
{
  return tensor ? ts_tensor_ref (tensor) : NULL;
}

/* float64 is not for a GPU, and data that would crowd the model out goes there batch by batch. */
static TsTensor *
place_part (TsTrainer *t, TsTensor *part)
{
  if (!part || part->dtype == TS_FLOAT64
      || (uint64_t) ts_tensor_get_numel (part) * MAX (4, ts_dtype_get_size (part->dtype))
             > ts_device_get_info (t->device)->memory / 8)
    return part;
  return ts_to_device (t->s, part, t->device);
}

TsTensor *
ts_trainer_gather (TsTrainer *t, TsDataPart part, TsTensor *rows)
{
  TsScope *s = t->s;
  TsTensor *all = t->parts[part];
  TsTensor *batch = ts_index_select (s, all, 0, ts_to_device (s, rows, ts_tensor_get_device (all)));

  return all->dtype == TS_FLOAT64 ? batch : ts_to_device (s, batch, t->device);
}

TsInputs
ts_trainer_gather_inputs (TsTrainer *t, TsDataPart part, TsTensor *rows)
{
  TsInputs inputs = { .names = ts_dataset_get_input_names (t->data) };

  inputs.count = inputs.names ? (int) g_strv_length ((GStrv) inputs.names) : 1;
  for (int i = 0; i < inputs.count; i++)
    inputs.tensors[i] =
        ts_trainer_gather (t, ts_data_part_for_input (i, ts_data_part_is_test (part)), rows);
  return inputs;
}

bool
ts_trainer_check_data (TsTrainer *t)
{
  GError *error = NULL;

  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++) {
    TsTensor *part = ts_dataset_get_part (t->data, i)->tensor;

    /* Whatever else went wrong came of this. */
    if (part && !ts_tensor_check_file (part, &error)) {
      ts_scope_check (t->s, NULL);
      ts_scope_take_error (t->s, error);
      return false;
    }
  }
  return true;
}

void
ts_trainer_dismantle (TsTrainer *t)
{
  g_clear_pointer (&t->steady, g_hash_table_unref);
  g_clear_pointer (&t->borrowing, ts_checkpoint_unref);
  g_clear_pointer (&t->optimizer, ts_optimizer_free);
  g_clear_pointer (&t->model, ts_model_free);
  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++)
    g_clear_pointer (&t->parts[i], ts_tensor_unref);
  g_clear_pointer (&t->order, ts_tensor_unref);
  g_clear_pointer (&t->losses, ts_tensor_unref);
  g_clear_pointer (&t->hits, ts_tensor_unref);
  g_clear_pointer (&t->alarms, ts_tensor_unref);
  for (int i = 0; i < TS_MOST_PENDING; i++)
    g_clear_pointer (&t->tracked[i], g_array_unref);
  t->device = NULL;
  t->in_place = false;
}

void
ts_trainer_build (TsTrainer *t, TsDevice *device, int64_t step)
{
  TsScope *s = t->s;
  const char *file, *script = ts_run_get_script_at (t->run, step, &file);
  TsSettings first = ts_run_get_settings (t->run, 1);
  TsDType real = device == ts_device_get_cpu () ? TS_FLOAT64 : TS_FLOAT32;
  guint mark = ts_scope_mark (s);

  ts_trainer_dismantle (t);
  if (ts_scope_failed (s))
    return;
  t->device = device;
  t->fast_convolution = false; /* the top level must come out the same for every run */
  ts_scope_set_device (s, device);
  ts_scope_set_random (s, (TsRandom){ first.seed, 0 });
  ts_trainer_set_grad_mode (t, true);
  t->model = ts_model_new (s, file, script);
  t->script = script;
  t->fixed_batch = ts_script_find_fixed_batch (script);
  t->position = (TsPosition){ .step = 1, .counter = ts_scope_get_random (s).counter };

  ts_trainer_set_grad_mode (t, false);
  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++)
    t->parts[i] = keep (place_part (t, ts_dataset_get_part (t->data, i)->tensor));
  t->losses = keep (ts_zeros (s, TS_INTS (TS_MOST_PENDING), real));
  t->hits = keep (ts_zeros (s, TS_INTS (TS_MOST_PENDING), TS_INT64));
  t->alarms = keep (ts_zeros (s, TS_INTS (TS_MOST_PENDING), TS_INT32));
  ts_scope_release (s, mark);

  if (ts_scope_failed (s))
    ts_trainer_dismantle (t);
  else
    t->optimizer = ts_optimizer_new (t->model->parameters, first.optimizer);
}

void
ts_trainer_clear_alarms (TsTrainer *t)
{
  guint mark = ts_scope_mark (t->s);

  ts_copy_ (t->s, t->alarms, ts_zeros_like (t->s, t->alarms));
  ts_scope_release (t->s, mark);
}
