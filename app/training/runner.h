/* The thread that trains and replays. It takes one order at a time, and leaves what there is to
 * see in a report, of which at most one waits. The functions are for the main thread. */
#pragma once

#include "training/recipe.h"

typedef struct TsRunner TsRunner;

typedef enum {
  TS_ORDER_SHOW,   /* bring `step` back; take it, and those before, if they are new */
  TS_ORDER_EPOCH,  /* the same for the first end of an epoch after `step` */
  TS_ORDER_PLAY,   /* train until the run's goal, a break or ts_runner_pause() */
  TS_ORDER_EXPORT, /* write the weights of `step` to `path` */
} TsOrderKind;

typedef struct {
  TsOrderKind kind;
  TsProject *project;
  TsRun *run;       /* or NULL, to make one */
  TsRecipe *recipe; /* of the run to make; for another, the settings of its new steps */
  char *name;       /* of the run to make */
  int64_t step;
  bool takes_steps; /* without it, the step after the last is only looked at */
  char *path;
  GStrv breakpoints; /* as ts_vertex_dup_key() gives them */
  bool strict;       /* break on any non-finite value */
} TsOrder;

typedef struct {
  TsRun *run;
  TsStep *step; /* these are NULL if there is no new one */
  TsEvaluation *evaluation;
  GPtrArray *pictures; /* of the evaluation's worst samples */
  GString *printed, *notice;

  bool done;
  GError *error;
} TsReport;

/* What the window shows. */
typedef struct {
  bool wants_trace, wants_evaluation, dark;
} TsRunnerView;

/* The report is lent for the call. */
typedef void (*TsReportFunc) (const TsReport *report, gpointer data);

TsRunner *ts_runner_new (TsReportFunc hear, gpointer data);

/* Cancels the order under way and waits for the thread. Nothing more is reported. */
void ts_runner_free (TsRunner *runner);

/* Takes all that the order holds. The order before it must be done. */
void ts_runner_start (TsRunner *runner, TsOrder order);

/* All three end the order: after the step under way; the same, but with no evaluation, since
 * another order waits; or at once. */
void ts_runner_pause (TsRunner *runner);
void ts_runner_hurry (TsRunner *runner);
void ts_runner_cancel (TsRunner *runner);

/* These apply from the next step on, also to the order under way. */
void ts_runner_set_recipe (TsRunner *runner, const TsRecipe *recipe);
void ts_runner_set_view (TsRunner *runner, TsRunnerView view);

/* What stays the same of a vertex from step to step. */
char *ts_vertex_dup_key (const TsVertex *vertex);
