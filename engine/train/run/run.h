/* The record of a training run: its model, data, settings, metrics and checkpoints. It only grows,
 * though the rows before a failure are filled in afterwards.
 * Counted; any thread may use it while a trainer writes to it, and no call waits long. */
#pragma once

#include "train/data/dataset.h"
#include "train/model/settings.h"

typedef struct TsRun TsRun;

/* `file` is what messages call the script. */
TsRun *ts_run_new (const char *name, const char *file, const char *script, TsDataset *data,
                   const TsSettings *settings);

/* A run with the same past that takes `step`, from 1 to one past the last, as its next. */
TsRun *ts_run_new_branch (TsRun *parent, const char *name, int64_t step, GError **error);

/* The same, with another script from that step on. Its first trainer carries the parameters, the
 * model's other state and the optimiser's moments over by name and shape, with a notice of what is
 * new or dropped. Until then it cannot be stored. */
TsRun *ts_run_new_edited_branch (TsRun *parent, const char *name, int64_t step, const char *file,
                                 const char *script, GError **error);

TsRun *ts_run_ref (TsRun *run);
void ts_run_unref (TsRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsRun, ts_run_unref)

/* The first of "STEM-1", "STEM-2"... that is not taken. */
char *ts_run_find_free_name (const char *stem, const char *const *taken);

char *ts_run_dup_name (TsRun *run);
void ts_run_set_name (TsRun *run, const char *name);
const char *ts_run_get_file (TsRun *run);   /* of a TensorBoard log, its path */
const char *ts_run_get_script (TsRun *run); /* NULL for an imported log, which cannot be replayed */

/* The script that took a step, which in a branch may be from before an edit. `file` may be NULL. */
const char *ts_run_get_script_at (TsRun *run, int64_t step, const char **file);

/* The name that the parent had, or NULL, and the branch's first step of its own. */
const char *ts_run_get_parent (TsRun *run, int64_t *step);

/* The only size of batch that the script takes, by its `traced_batch_size`; or 0 for any. An epoch
 * then has no short last batch. */
int64_t ts_script_find_fixed_batch (const char *text);
int64_t ts_run_count_epoch_steps (TsRun *run, int64_t batch); /* the run must have its data */

/* Grows with every change. */
uint64_t ts_run_get_revision (TsRun *run);

/* The data. A run read from a project has none until it is given some. */
TsDataset *ts_run_dup_dataset (TsRun *run);
const char *ts_run_get_data_label (TsRun *run, TsDataPart part); /* or NULL */
const char *const *ts_run_get_input_names (TsRun *run);          /* or NULL */
double ts_run_get_split (TsRun *run);

/* Refuses data other than that which the run was trained on. Reads all of it. */
bool ts_run_set_dataset (TsRun *run, TsDataset *data, GError **error);

int64_t ts_run_get_n_steps (TsRun *run); /* that are done */

/* Whether the step can be replayed or taken: it is from 1 to one past the last. */
bool ts_run_check_step (TsRun *run, int64_t step, GError **error);

/* The step to stop after, as last asked for. */
int64_t ts_run_get_goal (TsRun *run);
void ts_run_set_goal (TsRun *run, int64_t step);

/* Whether it waits its turn to be trained up to its goal, as the runs of a sweep do. */
bool ts_run_is_queued (TsRun *run);
void ts_run_set_queued (TsRun *run, bool is_queued);

/* Why the next step could not be taken, or NULL. */
char *ts_run_dup_failure (TsRun *run);
void ts_run_set_failure (TsRun *run, const char *message);

typedef struct {
  int64_t step; /* the first that has them */
  TsSettings settings;
} TsSettingsChange;

TsSettings ts_run_get_settings (TsRun *run, int64_t step);
GArray *ts_run_dup_changes (TsRun *run); /* of TsSettingsChange, from step 1 */

/* Takes effect with the next step. Not while a trainer is at work on the run. */
void ts_run_change_settings (TsRun *run, const TsSettings *settings);

/* Metrics. A series has a row of `width` numbers for some of the steps, in order. In an
 * imported log a step may have several. */

#define TS_SERIES_LOSS "loss"
#define TS_SERIES_RATE "lr"
#define TS_SERIES_ACCURACY "accuracy"
#define TS_SERIES_TEST_LOSS "test_loss"
#define TS_SERIES_TEST_ACCURACY "test_accuracy"
#define TS_SERIES_TEST_MAE "test_mae"
#define TS_SERIES_TEST_RMSE "test_rmse"

/* Before the name of any metric, for its mean over the validation data. */
#define TS_SERIES_TEST "test_"

/* These are followed by the name of a parameter or, for the middle two, of an activation. */
#define TS_SERIES_GRAD_NORM "grad_norm/"
#define TS_SERIES_UPDATE_RATIO "update_ratio/"
#define TS_SERIES_DEAD "dead/"
#define TS_SERIES_ACTIVATION "activation_rms/"
#define TS_SERIES_HISTOGRAM "histogram/" /* least, greatest, then the share in each bin */
#define TS_SERIES_BINS 32

GStrv ts_run_dup_series_names (TsRun *run);

/* Appends the rows from number `first` on: their int64 steps and their double values. Returns the
 * series' width, or 0 if there is no such series. */
guint ts_run_read_series (TsRun *run, const char *name, guint first, GArray *steps, GArray *values);

/* The first number of the last row at or before `step`. Either result may be NULL. */
bool ts_run_find_value (TsRun *run, const char *name, int64_t step, int64_t *at, double *value);

/* The log as CSV: a row a step, a column for each series of single numbers. */
char *ts_run_to_csv (TsRun *run);

/* A run of metrics alone, from a CSV log with a header. Steps come from a column named step,
 * iteration or epoch, or else count the rows. */
TsRun *ts_run_import_log (const char *path, GError **error);
