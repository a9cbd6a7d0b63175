/* The parts of tensorscope-cli train that one run and a sweep share. */
#pragma once

#include "cli/report.h"

#define MOST_SETTINGS 32
#define UNSET G_MININT64

/* The flags, and the run that is at hand. */
typedef struct {
  TsCli *cli;
  TsDataFlags data;
  char *settings[MOST_SETTINGS];
  char *init, *log, *weights, *project_path, *name, *resume, *preset;
  GStrv sweep;
  gint64 steps, epochs, at;
  double split;
  gboolean no_shuffle, queue;

  TsProject *project;
  TsRun *run;
  TsTrainer *trainer;
} Job;

/* Gives the run its settings and its last step, which becomes `steps`. */
void ts_train_set_goal (Job *job, TsSettings *settings);

/* Makes the trainer, which gives a new run its starting weights. */
bool ts_train_start_trainer (Job *job, GError **error);

/* The same, and stores the run. */
bool ts_train_make_trainer (Job *job, GError **error);

/* Trains up to `steps`, and writes the outputs however that ends. */
bool ts_train_carry_out (Job *job, GError **error);

/* train-sweep.c: queues a run like the one at hand for each combination, and trains them. */
bool ts_train_sweep (Job *job, const TsSettings *settings, GError **error);

/* Trains all that waits in the project's queue. */
bool ts_train_queue (Job *job, GError **error);
