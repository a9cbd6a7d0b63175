/* What the trainer and the project file see of a run. */
#pragma once

#include "train/run/checkpoint.h"

typedef struct {
  char *name;
  guint width;
  GArray *steps;  /* int64_t */
  GArray *values; /* double */
} TsSeries;

typedef struct {
  char *label, *source, *fingerprint;
  char *columns; /* see ts_dataset_get_columns() */
} TsDataRecord;

/* A script that the run had before it was branched with an edited one. */
typedef struct {
  int64_t end; /* the first step that is not its own */
  char *file, *script;
} TsEra;

struct TsRun {
  /* Set before the run is shared. */
  char *id;
  char *file, *script, *parent;
  GArray *eras; /* of TsEra, by step */
  int64_t branch_step;
  double split;
  GStrv input_names;
  TsDataRecord parts[TS_MOST_DATA_PARTS]; /* with fingerprints only if read from a project */

  GMutex mutex;
  uint64_t revision;
  char *name, *failure;
  int64_t n_steps, goal;
  bool is_queued;
  TsDataset *data;
  GArray *changes;
  GPtrArray *series, *checkpoints;
  GHashTable *series_by_name;
  int64_t checkpoint_bytes; /* that the latest does not share with the one before */
  bool awaits_carry_over;   /* from the last era's script to its own, by its first trainer */
};

/* With a new identity, default settings and no model. */
TsRun *ts_run_new_empty (const char *name);

/* Adds `count` rows. False, with nothing added, if the width is not the series' own or the steps do
 * not rise. */
bool ts_run_append_rows (TsRun *run, const char *name, guint width, const int64_t *steps,
                         const double *values, guint count);

/* Adds a row among the others, unless the step has one. */
void ts_run_insert_row (TsRun *run, const char *name, guint width, int64_t step,
                        const double *values);
void ts_run_append (TsRun *run, const char *name, int64_t step, double value);

/* A row for each TsMean, with `prefix` before its name. */
void ts_run_append_means (TsRun *run, const char *prefix, int64_t step, const GArray *means);

/* metrics.c: another program's name in lower case, with "_" between its words; and our own name for
 * what it stands for, or NULL. */
char *ts_metric_dup_plain (const char *heading);
const char *ts_metric_find_own_name (const char *name);

/* Appends a cell of CSV that stays text in a spreadsheet. */
void ts_log_append_text (GString *text, const char *name);

/* Call after appending the step's metrics. Clears the failure. */
void ts_run_set_n_steps (TsRun *run, int64_t n_steps);

/* What messages call a part of the data. */
const char *ts_run_get_part_name (TsRun *run, TsDataPart part);

/* For the one who holds the mutex, or the only reference, after changing the checkpoints. */
void ts_run_weigh_checkpoints (TsRun *run);

/* Ends `awaits_carry_over`, with the edited script's first checkpoint. */
void ts_run_finish_carry_over (TsRun *run, TsCheckpoint *checkpoint);
bool ts_run_awaits_carry_over (TsRun *run);
