/* How a run's data falls into batches. */
#include "core/scope-private.h"
#include "script/origin.h"
#include "train/run/trainer-private.h"

int64_t
ts_script_find_fixed_batch (const char *text)
{
  g_autoptr (TsValue) size = ts_script_dup_declared (text, "traced_batch_size");

  return size && size->kind == TS_VALUE_INT ? size->integer : 0;
}

int64_t
ts_run_count_epoch_steps (TsRun *run, int64_t batch)
{
  g_autoptr (TsDataset) data = ts_run_dup_dataset (run);

  return ts_script_find_fixed_batch (ts_run_get_script (run))
             ? MAX (1, ts_dataset_count_training (data) / batch)
             : ts_dataset_count_epoch_steps (data, batch);
}

int64_t
ts_trainer_count_usable (TsTrainer *t, int64_t n_samples)
{
  if (!t->fixed_batch)
    return n_samples;
  if (t->settings.batch != t->fixed_batch)
    ts_fail (t->s, "%s takes only batches of %" G_GINT64_FORMAT ", so that must be the batch size",
             ts_run_get_file (t->run), t->fixed_batch);
  else if (n_samples < t->fixed_batch)
    ts_fail (t->s,
             "%s takes only batches of %" G_GINT64_FORMAT ", but there are %" G_GINT64_FORMAT
             " samples",
             ts_run_get_file (t->run), t->fixed_batch, n_samples);
  return n_samples - n_samples % t->fixed_batch;
}
