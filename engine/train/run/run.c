#include "train/data/dataset-private.h"
#include "train/model/tracked.h"
#include "train/run/run-private.h"

#define LOCK(run) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(run)->mutex)

static void
free_series (gpointer data)
{
  TsSeries *series = data;

  g_array_unref (series->steps);
  g_array_unref (series->values);
  g_free (series->name);
  g_free (series);
}

static void
clear_era (gpointer era)
{
  g_free (((TsEra *) era)->file);
  g_free (((TsEra *) era)->script);
}

TsRun *
ts_run_new_empty (const char *name)
{
  TsRun *run = g_atomic_rc_box_new0 (TsRun);
  TsSettingsChange first = { 1, ts_settings_default () };

  g_mutex_init (&run->mutex);
  run->id = g_uuid_string_random ();
  run->name = g_strdup (name);
  run->changes = g_array_new (FALSE, FALSE, sizeof first);
  g_array_append_val (run->changes, first);
  run->eras = g_array_new (FALSE, FALSE, sizeof (TsEra));
  g_array_set_clear_func (run->eras, clear_era);
  run->series = g_ptr_array_new_with_free_func (free_series);
  run->series_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  run->checkpoints = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_checkpoint_unref);
  return run;
}

TsRun *
ts_run_new (const char *name, const char *file, const char *script, TsDataset *data,
            const TsSettings *settings)
{
  TsRun *run = ts_run_new_empty (name);

  run->file = g_strdup (file);
  run->script = g_strdup (script);
  run->data = ts_dataset_ref (data);
  run->split = ts_dataset_get_split (data);
  run->input_names = g_strdupv ((GStrv) ts_dataset_get_input_names (data));
  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++) {
    run->parts[i].label = g_strdup (ts_dataset_get_part (data, i)->label);
    run->parts[i].source = g_strdup (ts_dataset_get_part (data, i)->source);
    run->parts[i].columns = g_strdup (ts_dataset_get_columns (data, i));
  }
  ts_run_change_settings (run, settings);
  return run;
}

/* The number of rows at or before the step. */
static guint
count_rows_until (const TsSeries *series, int64_t step)
{
  guint low = 0, high = series->steps->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index (series->steps, int64_t, middle) <= step)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
copy_past (TsRun *run, const TsRun *parent, int64_t step)
{
  g_array_set_size (run->changes, 0);
  for (guint i = 0; i < parent->changes->len; i++)
    if (g_array_index (parent->changes, TsSettingsChange, i).step <= step)
      g_array_append_val (run->changes, g_array_index (parent->changes, TsSettingsChange, i));

  for (guint i = 0; i < parent->series->len; i++) {
    const TsSeries *series = parent->series->pdata[i];
    ts_run_append_rows (run, series->name, series->width, (int64_t *) series->steps->data,
                        (double *) series->values->data, count_rows_until (series, step - 1));
  }
  for (guint i = 0; i < parent->checkpoints->len; i++) {
    TsCheckpoint *checkpoint = parent->checkpoints->pdata[i];
    if (checkpoint->position.step <= step)
      g_ptr_array_add (run->checkpoints, ts_checkpoint_ref (checkpoint));
  }
  for (guint i = 0; i < parent->eras->len; i++) {
    const TsEra *era = &g_array_index (parent->eras, TsEra, i);
    if (era->end <= step)
      g_array_append_vals (run->eras,
                           &(TsEra){ era->end, g_strdup (era->file), g_strdup (era->script) }, 1);
  }
  ts_run_weigh_checkpoints (run);
  run->n_steps = step - 1;
}

TsRun *
ts_run_new_branch (TsRun *parent, const char *name, int64_t step, GError **error)
{
  if (!ts_run_check_step (parent, step, error))
    return NULL;

  const char *file, *script = ts_run_get_script_at (parent, step, &file);
  LOCK (parent);
  TsRun *run = ts_run_new_empty (name);
  run->file = g_strdup (file);
  run->script = g_strdup (script);
  run->parent = g_strdup (parent->name);
  run->branch_step = step;
  run->goal = parent->goal;
  run->split = parent->split;
  run->input_names = g_strdupv (parent->input_names);
  run->data = parent->data ? ts_dataset_ref (parent->data) : NULL;
  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++)
    run->parts[i] =
        (TsDataRecord){ g_strdup (parent->parts[i].label), g_strdup (parent->parts[i].source),
                        g_strdup (parent->parts[i].fingerprint),
                        g_strdup (parent->parts[i].columns) };
  copy_past (run, parent, step);
  return run;
}

TsRun *
ts_run_new_edited_branch (TsRun *parent, const char *name, int64_t step, const char *file,
                          const char *script, GError **error)
{
  TsRun *run = ts_run_new_branch (parent, name, step, error);

  if (run && !g_str_equal (script, run->script)) {
    g_array_append_vals (run->eras, &(TsEra){ step, run->file, run->script }, 1);
    run->file = g_strdup (file);
    run->script = g_strdup (script);
    run->awaits_carry_over = true;
  }
  return run;
}

bool
ts_run_awaits_carry_over (TsRun *run)
{
  LOCK (run);
  return run->awaits_carry_over;
}

void
ts_run_finish_carry_over (TsRun *run, TsCheckpoint *checkpoint)
{
  LOCK (run);
  guint last = run->checkpoints->len - 1;

  if (((TsCheckpoint *) run->checkpoints->pdata[last])->position.step == checkpoint->position.step)
    g_ptr_array_remove_index (run->checkpoints, last);
  g_ptr_array_add (run->checkpoints, ts_checkpoint_ref (checkpoint));
  ts_run_weigh_checkpoints (run);
  run->awaits_carry_over = false;
  run->revision++;
}

const char *
ts_run_get_script_at (TsRun *run, int64_t step, const char **file)
{
  LOCK (run);
  TsEra found = { 0, run->file, run->script };

  for (guint i = run->eras->len; i-- > 0;)
    if (step < g_array_index (run->eras, TsEra, i).end
        || (run->awaits_carry_over && i == run->eras->len - 1))
      found = g_array_index (run->eras, TsEra, i);
  if (file)
    *file = found.file;
  return found.script;
}

bool
ts_run_check_step (TsRun *run, int64_t step, GError **error)
{
  LOCK (run);

  if (!run->script)
    g_set_error (error, TS_ERROR, TS_ERROR_TRAIN,
                 "the run '%s' is an imported log, with no model to replay", run->name);
  else if (step < 1 || step > run->n_steps + 1)
    g_set_error (error, TS_ERROR, TS_ERROR_TRAIN,
                 "the run '%s' has no step %" G_GINT64_FORMAT ": it has taken %" G_GINT64_FORMAT
                 ", and they count from 1",
                 run->name, step, run->n_steps);
  else
    return true;
  return false;
}

TsRun *
ts_run_ref (TsRun *run)
{
  return g_atomic_rc_box_acquire (run);
}

static void
clear_run (gpointer data)
{
  TsRun *run = data;

  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++) {
    g_free (run->parts[i].label);
    g_free (run->parts[i].source);
    g_free (run->parts[i].fingerprint);
    g_free (run->parts[i].columns);
  }
  g_clear_pointer (&run->data, ts_dataset_unref);
  g_array_unref (run->eras);
  g_array_unref (run->changes);
  g_hash_table_unref (run->series_by_name);
  g_ptr_array_unref (run->series);
  g_ptr_array_unref (run->checkpoints);
  g_strfreev (run->input_names);
  g_free (run->id);
  g_free (run->name);
  g_free (run->file);
  g_free (run->script);
  g_free (run->parent);
  g_free (run->failure);
  g_mutex_clear (&run->mutex);
}

void
ts_run_unref (TsRun *run)
{
  g_atomic_rc_box_release_full (run, clear_run);
}

static void
replace_text (TsRun *run, char **field, const char *text)
{
  LOCK (run);

  g_free (*field);
  *field = g_strdup (text);
  run->revision++;
}

char *
ts_run_dup_name (TsRun *run)
{
  LOCK (run);
  return g_strdup (run->name);
}

void
ts_run_set_name (TsRun *run, const char *name)
{
  replace_text (run, &run->name, name);
}

const char *
ts_run_get_file (TsRun *run)
{
  return run->file;
}

const char *
ts_run_get_script (TsRun *run)
{
  return run->script;
}

const char *
ts_run_get_parent (TsRun *run, int64_t *step)
{
  if (step)
    *step = run->branch_step;
  return run->parent;
}

uint64_t
ts_run_get_revision (TsRun *run)
{
  LOCK (run);
  return run->revision;
}

TsDataset *
ts_run_dup_dataset (TsRun *run)
{
  LOCK (run);
  return run->data ? ts_dataset_ref (run->data) : NULL;
}

const char *
ts_run_get_data_label (TsRun *run, TsDataPart part)
{
  return run->parts[part].label;
}

const char *const *
ts_run_get_input_names (TsRun *run)
{
  return (const char *const *) run->input_names;
}

const char *
ts_run_get_part_name (TsRun *run, TsDataPart part)
{
  int input = ts_data_part_get_input (part);

  return run->input_names && input >= 0 && input < (int) g_strv_length (run->input_names)
             ? run->input_names[input]
             : ts_data_part_get_name (part);
}

double
ts_run_get_split (TsRun *run)
{
  return run->split;
}

bool
ts_run_set_dataset (TsRun *run, TsDataset *data, GError **error)
{
  g_autoptr (TsDataset) before = ts_run_dup_dataset (run);

  for (TsDataPart i = 0; i < TS_MOST_DATA_PARTS; i++) {
    const char *known = before ? ts_dataset_get_fingerprint (before, i) : run->parts[i].fingerprint;

    if (g_strcmp0 (known, ts_dataset_get_fingerprint (data, i)) != 0) {
      g_autofree char *name = ts_run_dup_name (run);
      g_set_error (error, TS_ERROR, TS_ERROR_TRAIN,
                   "%s is not the %s that the run '%s' had, so a replay would be wrong",
                   ts_dataset_get_part (data, i)->label ?: "nothing", ts_run_get_part_name (run, i),
                   name);
      return false;
    }
  }

  LOCK (run);
  g_clear_pointer (&run->data, ts_dataset_unref);
  run->data = ts_dataset_ref (data);
  return true;
}

int64_t
ts_run_get_n_steps (TsRun *run)
{
  LOCK (run);
  return run->n_steps;
}

void
ts_run_set_n_steps (TsRun *run, int64_t n_steps)
{
  LOCK (run);

  run->n_steps = n_steps;
  g_clear_pointer (&run->failure, g_free);
  run->revision++;
}

int64_t
ts_run_get_goal (TsRun *run)
{
  LOCK (run);
  return run->goal;
}

void
ts_run_set_goal (TsRun *run, int64_t step)
{
  LOCK (run);

  run->revision += run->goal != step;
  run->goal = step;
}

bool
ts_run_is_queued (TsRun *run)
{
  LOCK (run);
  return run->is_queued;
}

void
ts_run_set_queued (TsRun *run, bool is_queued)
{
  LOCK (run);

  run->revision += run->is_queued != is_queued;
  run->is_queued = is_queued;
}

char *
ts_run_dup_failure (TsRun *run)
{
  LOCK (run);
  return g_strdup (run->failure);
}

void
ts_run_set_failure (TsRun *run, const char *message)
{
  replace_text (run, &run->failure, message);
}

TsSettings
ts_run_get_settings (TsRun *run, int64_t step)
{
  LOCK (run);
  guint i = run->changes->len - 1;

  while (i > 0 && g_array_index (run->changes, TsSettingsChange, i).step > step)
    i--;
  return g_array_index (run->changes, TsSettingsChange, i).settings;
}

GArray *
ts_run_dup_changes (TsRun *run)
{
  LOCK (run);
  return g_array_copy (run->changes);
}

void
ts_run_change_settings (TsRun *run, const TsSettings *settings)
{
  LOCK (run);
  TsSettingsChange change = { run->n_steps + 1, *settings };
  TsSettingsChange *changes = (TsSettingsChange *) run->changes->data;
  guint kept = run->changes->len;

  if (ts_settings_equal (&changes[kept - 1].settings, settings))
    return;
  kept -= changes[kept - 1].step == change.step;
  bool differs = kept == 0 || !ts_settings_equal (&changes[kept - 1].settings, settings);
  g_array_set_size (run->changes, kept);
  if (differs)
    g_array_append_val (run->changes, change);
  run->revision++;
}

bool
ts_run_append_rows (TsRun *run, const char *name, guint width, const int64_t *steps,
                    const double *values, guint count)
{
  LOCK (run);
  TsSeries *series = g_hash_table_lookup (run->series_by_name, name);

  if (count == 0)
    return true;
  for (guint i = 1; i < count; i++)
    if (steps[i] < steps[i - 1] || (steps[i] == steps[i - 1] && run->script))
      return false;

  if (!series) {
    series = g_new (TsSeries, 1);
    *series = (TsSeries){ g_strdup (name), width, g_array_new (FALSE, FALSE, sizeof (int64_t)),
                          g_array_new (FALSE, FALSE, sizeof (double)) };
    g_ptr_array_add (run->series, series);
    g_hash_table_insert (run->series_by_name, series->name, series);
  } else if (series->width != width
             || count_rows_until (series, steps[0] - (run->script != NULL)) < series->steps->len) {
    return false;
  }
  g_array_append_vals (series->steps, steps, count);
  g_array_append_vals (series->values, values, count * width);
  run->revision++;
  return true;
}

void
ts_run_insert_row (TsRun *run, const char *name, guint width, int64_t step, const double *values)
{
  if (ts_run_append_rows (run, name, width, &step, values, 1))
    return;

  LOCK (run);
  TsSeries *series = g_hash_table_lookup (run->series_by_name, name);
  guint place = count_rows_until (series, step);

  if (series->width == width && place == count_rows_until (series, step - 1)) {
    g_array_insert_val (series->steps, place, step);
    g_array_insert_vals (series->values, place * width, values, width);
    run->revision++;
  }
}

void
ts_run_append (TsRun *run, const char *name, int64_t step, double value)
{
  ts_run_append_rows (run, name, 1, &step, &value, 1);
}

void
ts_run_append_means (TsRun *run, const char *prefix, int64_t step, const GArray *means)
{
  for (guint i = 0; i < means->len; i++) {
    const TsMean *mean = &g_array_index (means, TsMean, i);
    g_autofree char *name = g_strconcat (prefix, mean->name, NULL);

    ts_run_append (run, name, step, mean->sum / mean->weight);
  }
}

GStrv
ts_run_dup_series_names (TsRun *run)
{
  LOCK (run);
  GStrv names = g_new0 (char *, run->series->len + 1);

  for (guint i = 0; i < run->series->len; i++)
    names[i] = g_strdup (((TsSeries *) run->series->pdata[i])->name);
  return names;
}

guint
ts_run_read_series (TsRun *run, const char *name, guint first, GArray *steps, GArray *values)
{
  LOCK (run);
  const TsSeries *series = g_hash_table_lookup (run->series_by_name, name);

  if (series && first < series->steps->len) {
    guint count = series->steps->len - first;
    g_array_append_vals (steps, &g_array_index (series->steps, int64_t, first), count);
    g_array_append_vals (values,
                         &g_array_index (series->values, double, (size_t) first * series->width),
                         count * series->width);
  }
  return series ? series->width : 0;
}

bool
ts_run_find_value (TsRun *run, const char *name, int64_t step, int64_t *at, double *value)
{
  LOCK (run);
  const TsSeries *series = g_hash_table_lookup (run->series_by_name, name);
  size_t rows = series ? count_rows_until (series, step) : 0;

  if (rows && at)
    *at = g_array_index (series->steps, int64_t, rows - 1);
  if (rows && value)
    *value = g_array_index (series->values, double, (rows - 1) * series->width);
  return rows > 0;
}

char *
ts_run_find_free_name (const char *stem, const char *const *taken)
{
  for (int number = 1;; number++) {
    g_autofree char *name = g_strdup_printf ("%s-%d", stem, number);
    if (!g_strv_contains (taken, name))
      return g_steal_pointer (&name);
  }
}
