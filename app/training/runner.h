/* Training and replay, on the training lane. A runner keeps the model between orders. An order is
 * one job, and leaves what there is to see in a report. The functions are for the main thread. */
#pragma once

#include "training/answer.h"
#include "training/recipe.h"

typedef struct TsRunner TsRunner;
typedef struct TsOrder TsOrder;

typedef enum {
  TS_ORDER_SHOW,        /* bring `step` back; take it, and those before, if they are new */
  TS_ORDER_EPOCH,       /* the same for the first end of an epoch after `step` */
  TS_ORDER_PLAY,        /* train until the run's goal, a break or ts_order_pause() */
  TS_ORDER_EXPORT,      /* write the weights of `step` to `path` */
  TS_ORDER_EXPORT_STEP, /* or all its tensors */
} TsOrderKind;

typedef struct {
  TsOrderKind kind;
  TsProject *project;
  TsRun *run;       /* or NULL, to make one */
  TsRun *parent;    /* if the run is a new branch of this one */
  bool is_unlisted; /* the document is to hear of that branch only once it has taken a step */
  TsRecipe *recipe; /* of the run to make; for another, the settings of its new steps */
  char *name;       /* of the run to make */
  int64_t step;
  bool takes_steps; /* without it, the step after the last is only looked at */
  char *path;
  char *data_hint;   /* where to look if the run's data has moved, or NULL */
  GStrv breakpoints; /* as ts_vertex_dup_key() gives them */
  bool strict;       /* break on any non-finite value */
  int vertex;        /* that is looked at, or -1 */
  bool skips_evaluation;
} TsOrderSpec;

/* What has happened since the last report was taken. Each part is NULL if it has no news. */
typedef struct {
  TsRun *run; /* which has gained steps, or been made */
  TsStep *step;
  GHashTable
      *answers; /* with the step: a TsAnswer for each watched text that is not its tensor's name */
  TsEvaluation *evaluation;
  GPtrArray *pictures; /* of the evaluation's worst samples */
  GString *printed, *notice;
  bool found_data; /* by the hint */
} TsReport;

void ts_report_clear (TsReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsReport, ts_report_clear)

/* What the window shows. */
typedef struct {
  bool wants_trace, wants_evaluation, dark;
} TsRunnerView;

TsRunner *ts_runner_new (void);
TsRunner *ts_runner_ref (TsRunner *runner);
void ts_runner_unref (TsRunner *runner);

/* As ts_trainer_ask(), between orders. This alone is for other threads than the main one. */
bool ts_runner_ask (TsRunner *runner, TsProject *project, TsRun *run, int64_t step,
                    TsQuestion *question, const TsAsker *asker, GCancellable *cancellable,
                    GError **error);

/* Takes all that `spec` holds. The next two are the `work` and the `free` of its job. */
TsOrder *ts_order_new (TsRunner *runner, TsOrderSpec spec);
bool ts_order_carry_out (gpointer data, const TsMonitor *monitor, GError **error);
void ts_order_free (gpointer data);

TsOrderKind ts_order_get_kind (const TsOrder *order);
TsReport ts_order_take_report (TsOrder *order);

/* Both end the order after the step under way; the second with no evaluation, since another order
 * waits. */
void ts_order_pause (TsOrder *order);
void ts_order_hurry (TsOrder *order);

/* These apply from the next step on. */
void ts_order_set_recipe (TsOrder *order, const TsRecipe *recipe);
void ts_order_set_watched (TsOrder *order, GStrv texts); /* names, and expressions */
void ts_order_set_view (TsOrder *order, TsRunnerView view);
