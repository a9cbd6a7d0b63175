/* transport.c gives orders to the runner and follows them. transport-controls.c decides which order
 * a control stands for, and calls it. */
#pragma once

#include "training/runner.h"
#include "training/transport.h"

/* Where to stand within a step once it has arrived. */
typedef enum {
  TS_LAND_WHOLE,
  TS_LAND_FIRST,
  TS_LAND_LAST,
  TS_LAND_BREAK,
  TS_LAND_SAME, /* it is the step on show again, for more of its tensors */
} TsLanding;

typedef struct {
  TsOrderKind kind;
  int64_t step;
  bool takes_steps;
  TsLanding landing;
} TsRequest;

struct _TsTransport {
  GObject parent;
  TsDocument *document;
  TsRecipeEditor *editor;
  TsRunner *runner;
  TsRun *run;
  TsRun *trunk;  /* of a new branch, until its first order has been given */
  TsRun *branch; /* an edited one, which becomes the run once it has taken a step */

  /* Unless the state is IDLE, one request is under way. Of those that come meanwhile, or while a
   * preset writes the script, the latest waits. */
  TsTransportState state;
  TsRequest doing, *next;
  TsJob *job;
  TsOrder *order;     /* the job's data, for as long as there is a job */
  guint data_edition; /* that the order was given */

  int64_t position;
  TsStep *step;
  GHashTable *answers;
  GArray *moves;
  int move; /* -1 for the whole step */
  TsEvaluation *evaluation;
  GPtrArray *pictures;
  char *problem;

  /* What is looked at, and whether the step was brought back without knowing of it. */
  GStrv texts;
  int vertex;
  bool has_new_focus;

  GHashTable *breakpoints;
  bool strict, dark, watched[2];
  int n_figures;
};

void ts_transport_request (TsTransport *self, TsRequest request);
void ts_transport_advance (TsTransport *self, TsTransportEvent event);
void ts_transport_set_problem (TsTransport *self, const char *text);

/* Abandons the order under way, and any that waits. */
void ts_transport_stop (TsTransport *self);

/* Ends all that it does for the present run, and turns to `run`, which may be NULL. The caller
 * emits "run-changed". */
void ts_transport_set_run (TsTransport *self, TsRun *run);

/* Brings back the step at the position, if a page looks at it and it is not there. */
void ts_transport_refresh (TsTransport *self);

TsOrderSpec ts_transport_specify (TsTransport *self, TsRequest request);
