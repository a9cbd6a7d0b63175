/* From a variable or the training step to a diagram: it traces, and lays out, on other threads.
 *
 * Signals:
 *   "laid-out" (TsDiagram *diagram, TsStep *step)     the step is NULL for a variable
 *   "message" (const char *title, const char *text)   there is no diagram; the title may be NULL
 *   "moved"                                           the same step, perhaps at another move */
#pragma once

#include "training/training.h"

#define TS_TYPE_GRAPH_SOURCE (ts_graph_source_get_type ())
G_DECLARE_FINAL_TYPE (TsGraphSource, ts_graph_source, TS, GRAPH_SOURCE, GObject)

/* The page reads the fields. */
struct _TsGraphSource {
  GObject parent;
  TsTraining *training;
  char *variable; /* NULL for the training step */

  /* The newest trace, and the step that it is of. */
  TsTrace *trace;
  TsStep *step;

  bool unfold_all;
  GPtrArray *toggled; /* the calls that are not folded, or unfolded, as they began */

  TsJob *tracing, *laying_out;
  bool needs_layout;
};

TsGraphSource *ts_graph_source_new (TsTraining *training);

/* These three take effect with the next refresh or layout. */
void ts_graph_source_choose (TsGraphSource *self, const char *variable);
void ts_graph_source_toggle (TsGraphSource *self, const char *call);
void ts_graph_source_unfold_all (TsGraphSource *self, bool unfolds);

/* Traces again, if somebody looks. The variable must exist. */
void ts_graph_source_refresh (TsGraphSource *self, bool is_watched);
void ts_graph_source_lay_out (TsGraphSource *self);

/* The caller frees its `toggled`. */
TsGraphOptions ts_graph_source_get_options (TsGraphSource *self);
