/* Telling runs apart, and which of them belong together. Any thread may call. */
#pragma once

#include "train/run/run.h"

/* Lends the name of the run's series that stands for `metric`: that itself or, in a log from
 * elsewhere, one such as "Loss/train" for "loss". NULL if there is none. */
const char *ts_run_find_metric (TsRun *run, const char *metric);

/* What the runs have logged for each step as a whole, each once, with loss first. A name stands for
 * its TS_SERIES_TEST twin too. */
GStrv ts_runs_list_metrics (TsRun *const *runs, guint count);

/* A run's fact: a setting's key, a series' name for its last value, or "name", "steps", "status",
 * "model", "x", "y", "split" or "origin". NULL if it has none such. `number` gets the last value,
 * or NaN if that is no number. A setting that changed reads "0.01 → 0.001". */
char *ts_run_dup_fact (TsRun *run, const char *key, double *number);

/* Orders by a fact, numbers by value. A run that lacks it comes last, either way. */
int ts_run_compare_by (TsRun *a, TsRun *b, const char *key, bool descending);

/* Whether each word of `filter` holds. One is a test of a fact, such as lr=0.01, test_loss<0.5 or
 * optimizer!=sgd, or else text in the name or the status. */
bool ts_run_matches (TsRun *run, const char *filter);

/* Arrays of the runs that differ only in their seed, in the order of their first. A run without
 * such kin is a group of its own. Logs from elsewhere go by "seed" and a number in their names. */
GPtrArray *ts_runs_group_by_seed (TsRun *const *runs, guint count);

/* The first run's name, without its seed if there are several. */
char *ts_run_group_dup_name (const GPtrArray *group);

/* A metric at one step, over those runs of a group that have it there. */
typedef struct {
  int64_t step, n_runs;
  double mean, std, min, max; /* std divides by n_runs - 1, and is 0 for one run */
} TsSpread;

GArray *ts_run_group_measure (const GPtrArray *group, const char *metric); /* of TsSpread */

/* A row for each group, metric and step. `metrics` is NULL for all. */
char *ts_run_groups_to_csv (const GPtrArray *groups, const char *const *metrics);
